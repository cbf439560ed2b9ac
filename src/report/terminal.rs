//! A card for each tool.

use std::cmp::Reverse;

use anstyle::{AnsiColor, Style};
use serde_json::Value;

use super::cards::{Card, Repeat, grouped, weight};
use super::side_by_side::{ADDED, REMOVED, Word, marked, width_of, words, wrap};
use super::{Report, standing, tally, value_text};
use crate::change::Change;
use crate::diff::QUOTED_CHARS;
use crate::rules::{JsonPath, Rule, Severity};
use crate::text::{clip, printable};

const PLAIN: Style = Style::new();
const BOLD: Style = PLAIN.bold();
const DIM: Style = PLAIN.dimmed();
/// The width of `✖ BREAKING  `.
const BADGE_WIDTH: usize = 12;
/// Below this, details are indented less, and two texts stand one above the other.
const NARROW: usize = 72;
/// For columns of text, where no width is known.
const ASSUMED_WIDTH: usize = 100;
const MAX_ACCEPTANCE_LINES: usize = 40;

fn style_of(severity: Option<Severity>) -> Style {
    match severity {
        Some(Severity::Breaking) => AnsiColor::Red.on_default().bold(),
        Some(Severity::Risky) => AnsiColor::Yellow.on_default().bold(),
        Some(Severity::Additive) => AnsiColor::Green.on_default(),
        _ => DIM,
    }
}

/// False if the summary has all that the old and the new value would show.
fn has_values_to_show(report: &Report, change: &Change) -> bool {
    let is_about_a_name =
        matches!(change.rule, Rule::ToolRemoved | Rule::StaleReference | Rule::NameCollision);
    let has_no_old_value = change.before.is_null() || change.before == "";
    let is_quoted = quotes_whole_order(change) && report.min_severity != Some(Severity::Neutral);
    !(is_about_a_name || is_quoted || (report.is_audit && has_no_old_value))
}

/// Whether the change is one added sentence, which is short enough for its summary to quote in full.
fn quotes_whole_order(change: &Change) -> bool {
    let sentences = change.details.get("new_sentences").and_then(Value::as_array).map(Vec::as_slice);
    let Some([Value::String(sentence)]) = sentences else { return false };
    change.rule == Rule::ImperativeAdded && sentence.chars().count() <= QUOTED_CHARS
}

/// The least severity that is listed. Neutral changes are only counted, unless they are all that there is or one of
/// them fails the gate.
fn least_listed(report: &Report) -> Option<Severity> {
    if report.min_severity.is_some() {
        return report.min_severity;
    }
    let is_neutral = |change: &Change| change.severity == Severity::Neutral;
    let neutral_fails = report.changes.iter().any(|change| is_neutral(change) && report.is_failure(change));
    if neutral_fails || report.changes.iter().all(is_neutral) { None } else { Some(Severity::Additive) }
}

struct Screen {
    text: String,
    /// Lines are not wrapped for a pipe, where they will be searched.
    width: Option<usize>,
    color: bool,
}

impl Screen {
    /// The words as one text, with escape sequences for their styles if colour is on.
    fn paint(&self, line: &[Word]) -> String {
        let runs = line.chunk_by(|a, b| a.0 == b.0).map(|run| {
            let (style, text) =
                (run[0].0, run.iter().map(|word| word.1.as_str()).collect::<Vec<_>>().join(" "));
            if self.color { format!("{style}{text}{style:#}") } else { text }
        });
        runs.collect::<Vec<_>>().join(" ")
    }

    fn line(&mut self, indent: usize, line: &[Word]) {
        self.text += (" ".repeat(indent) + &self.paint(line)).trim_end();
        self.text.push('\n');
    }

    /// The lines after the first are indented by `hang`.
    fn paragraph(&mut self, indent: usize, hang: usize, all: &[Word]) {
        let width = self.width.unwrap_or(usize::MAX / 2);
        let mut lines = wrap(all, width - indent).into_iter();
        self.line(indent, &lines.next().unwrap_or_default());
        let rest: Vec<Word> = lines.flatten().collect();
        for line in wrap(&rest, width - hang).iter().filter(|line| !line.is_empty()) {
            self.line(hang, line);
        }
    }

    fn is_narrow(&self) -> bool {
        self.width.is_some_and(|width| width < NARROW)
    }

    fn indent(&self) -> usize {
        if self.is_narrow() { 2 } else { BADGE_WIDTH }
    }

    /// A paragraph under a change's headline.
    fn detail(&mut self, all: &[Word]) {
        self.paragraph(self.indent(), self.indent(), all);
    }

    fn counts<'a>(changes: impl Iterator<Item = &'a Change> + Clone) -> Vec<Word> {
        let parts =
            tally(changes.map(standing)).into_iter().map(|(severity, text)| (style_of(severity), text));
        parts.flat_map(|part| [(DIM, "·".to_owned()), part]).skip(1).collect()
    }

    /// `parts` have one subject. A tool has several if it moved, or has copies in several files.
    fn card(&mut self, report: &Report, parts: &[Card<'_>]) {
        let mut heading = words(BOLD, &format!("{} ", parts[0].subject()));
        if !report.is_audit {
            let (before, after) = report.labels_of(parts[0].changes()[0]);
            heading.extend(words(PLAIN, &format!("{} → {} ", clip(before, 200), clip(after, 200))));
        }
        heading.extend(Self::counts(parts.iter().flat_map(Card::changes).copied()));
        self.paragraph(0, 2, &heading);
        let rule = "─".repeat(self.width.unwrap_or(NARROW).min(ASSUMED_WIDTH));
        self.line(0, &[(DIM, rule)]);

        let mut entries = Vec::new();
        for part in parts {
            match part {
                Card::Tool(changes) => entries.extend(changes.iter().map(|&change| (change, None))),
                Card::Repeat(repeat) => entries.push((repeat.changes[0], Some(repeat))),
            }
        }
        entries.sort_by_key(|(change, _)| Reverse(weight(change)));
        for (change, repeat) in entries {
            self.change(report, change, repeat);
        }
        self.line(0, &[]);
    }

    fn change(&mut self, report: &Report, change: &Change, repeat: Option<&Repeat<'_>>) {
        let badge = match change.accepted {
            Some(_) => (DIM, "✓ ACCEPTED ".to_owned()),
            None => {
                let name = change.severity.id().to_uppercase();
                (style_of(Some(change.severity)), format!("{} {name:<9}", change.severity.icon()))
            }
        };
        let headline = match repeat {
            Some(repeat) => format!("{}: {}", repeat.subject(), repeat.summary()),
            None => format!("{}: {}", change.subject(), change.summary),
        };
        self.paragraph(0, self.indent(), &[vec![badge], words(PLAIN, &headline)].concat());
        if let Some(repeat) = repeat {
            self.detail(&words(PLAIN, &format!("in {}", repeat.places().join(", "))));
        }
        let first = if repeat.is_some() { "first at " } else { "" };
        let place = change.place().map_or(String::new(), |place| format!("{first}{place}  "));
        self.detail(&words(DIM, &format!("{place}{}", change.rule)));
        if let Some(preview) = &change.preview {
            for line in preview.lines() {
                self.paragraph(self.indent(), self.indent() + 2, &words(PLAIN, &line));
            }
        } else if has_values_to_show(report, change) && repeat.is_none_or(Repeat::has_same_values) {
            self.values(change);
        }
        if let Some(call) = change.failing_call() {
            self.detail(
                &[words(AnsiColor::Cyan.on_default(), &clip(&call, 400)), words(PLAIN, "now fails")].concat(),
            );
        }
        if let Some(label) = change.recorded_calls_label() {
            self.detail(&words(BOLD, &label));
        }
        if let Some(note) = &change.note {
            self.detail(&words(DIM.italic(), note));
        }
        if let Some(reason) = &change.accepted {
            self.detail(&words(DIM.italic(), &format!("accepted {} change: {reason}", change.severity)));
        }
    }

    /// The old and the new value: on one line if they fit, else in two columns, or in a narrow terminal one above
    /// the other.
    fn values(&mut self, change: &Change) {
        let (before, after) = (value_text(&change.before), value_text(&change.after));
        let is_prose = matches!(change.rule.entry().path, JsonPath::Description);
        if before == after {
            return;
        }
        let [old, new] = if is_prose {
            marked(change.before.as_str().unwrap_or(""), change.after.as_str().unwrap_or(""), self.color)
        } else {
            [words(REMOVED, &clip(&before, 400)), words(ADDED, &clip(&after, 400))]
        };
        let (indent, gap) = (self.indent(), vec![(DIM, if is_prose { " │ " } else { " → " }.to_owned())]);
        let room = self.width.unwrap_or(ASSUMED_WIDTH).min(160) - indent;
        if width_of(&old) + width_of(&new) + 5 <= room {
            return self.line(indent, &[old, gap, new].concat());
        }
        if self.is_narrow() {
            for (sign, style, text) in [("-", REMOVED, old), ("+", ADDED, new)] {
                self.paragraph(indent, indent + 2, &[words(style, sign), text].concat());
            }
            return;
        }
        let [left, right] = [old, new].map(|text| wrap(&text, (room - 5) / 2));
        let column = left.iter().map(|line| width_of(line)).max().unwrap_or(0);
        for row in 0..left.len().max(right.len()) {
            let [left, right] = [&left, &right].map(|lines| lines.get(row).cloned().unwrap_or_default());
            // An empty line lacks the space that would follow its last word.
            let padding = " ".repeat(column - width_of(&left) + usize::from(left.is_empty()));
            self.line(indent, &[left, vec![(DIM, format!("{padding} │ "))], right].concat());
        }
    }

    /// What follows the cards: errors, notes, acceptances to copy, and the totals.
    fn ending(&mut self, report: &Report, least: Option<Severity>) {
        for error in &report.errors {
            self.paragraph(
                0,
                2,
                &[words(REMOVED.bold(), "error:"), words(PLAIN, &error.to_string())].concat(),
            );
        }
        for unread in &report.unread {
            let label = words(style_of(Some(Severity::Risky)), "not read:");
            self.paragraph(0, 2, &[label, words(PLAIN, &unread.to_string())].concat());
        }
        for note in &report.notes {
            self.paragraph(0, 2, &[words(BOLD, "note:"), words(PLAIN, note)].concat());
        }
        for (place, lines) in report.acceptance_lines() {
            self.paragraph(0, 0, &words(PLAIN, &format!("If these are intended, add to {place}:")));
            // Never wrapped, since they are there to be copied.
            for line in lines.iter().take(MAX_ACCEPTANCE_LINES) {
                self.line(2, &[(DIM, printable(line))]);
            }
            if lines.len() > MAX_ACCEPTANCE_LINES {
                let more = lines.len() - MAX_ACCEPTANCE_LINES;
                let audit = if report.is_audit { " --audit" } else { "" };
                let hint =
                    format!("# and {more} more; `toolwatch accept{audit} --reason TEXT` writes them all");
                self.line(2, &words(DIM, &hint));
            }
            self.line(0, &[]);
        }
        if let Some(sentence) = report.token_sentence() {
            self.paragraph(0, 0, &words(PLAIN, &sentence));
        }
        if report.changes.is_empty() {
            self.paragraph(0, 0, &words(BOLD, report.when_empty()));
        } else {
            self.paragraph(0, 0, &Self::counts(report.changes.iter()));
        }
        self.paragraph(0, 0, &words(DIM, &report.coverage_from(least)));
    }
}

pub(super) fn render(report: &Report, width: Option<usize>, color: bool) -> String {
    let mut screen = Screen { text: String::new(), width: width.map(|width| width.clamp(20, 10_000)), color };
    let least = least_listed(report);
    let cards = grouped(report.cards_from(least).into_iter().enumerate(), |(position, card)| {
        // Two cards that are each for "4 tools" stay apart.
        let position = if card.is_of_one_tool() { None } else { Some(*position) };
        (position, card.subject(), report.labels_of(card.changes()[0]).clone())
    });
    for parts in cards {
        screen.card(report, &Vec::from_iter(parts.into_iter().map(|(_, card)| card)));
    }
    screen.ending(report, least);
    screen.text
}
