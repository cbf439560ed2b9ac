//! A card for each tool.

use anstyle::{AnsiColor, Style};

use super::cards::{Card, Repeat};
use super::side_by_side::{ADDED, REMOVED, Word, marked, width_of, words, wrap};
use super::{Report, standing, tally, value_text};
use crate::change::Change;
use crate::rules::{JsonPath, Severity};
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

    fn card(&mut self, report: &Report, card: &Card<'_>) {
        let changes = card.changes();
        let subject = match card {
            Card::Tool(_) => changes[0].subject(),
            Card::Repeat(repeat) => repeat.subject(),
        };
        let (before, after) = report.labels_of(changes[0]);
        let name = words(BOLD, &format!("{subject} "));
        let labels = words(PLAIN, &format!("{} → {} ", clip(before, 200), clip(after, 200)));
        self.paragraph(0, 2, &[name, labels, Self::counts(changes.iter().copied())].concat());
        let rule = "─".repeat(self.width.unwrap_or(NARROW).min(ASSUMED_WIDTH));
        self.line(0, &[(DIM, rule)]);
        match card {
            Card::Tool(_) => {
                for change in changes {
                    self.change(change, None);
                }
            }
            Card::Repeat(repeat) => self.change(changes[0], Some(repeat)),
        }
        self.line(0, &[]);
    }

    fn change(&mut self, change: &Change, repeat: Option<&Repeat<'_>>) {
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
        } else if repeat.is_none_or(Repeat::has_same_values) {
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
    fn ending(&mut self, report: &Report) {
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
                self.line(
                    2,
                    &words(
                        DIM,
                        &format!("# and {more} more; `toolwatch accept --reason TEXT` writes them all"),
                    ),
                );
            }
            self.line(0, &[]);
        }
        if report.changes.is_empty() {
            self.paragraph(0, 0, &words(BOLD, report.when_empty()));
        } else {
            self.paragraph(0, 0, &Self::counts(report.changes.iter()));
        }
        self.paragraph(0, 0, &words(DIM, &report.coverage()));
    }
}

pub(super) fn render(report: &Report, width: Option<usize>, color: bool) -> String {
    let mut screen = Screen { text: String::new(), width: width.map(|width| width.clamp(20, 10_000)), color };
    for card in report.cards() {
        screen.card(report, &card);
    }
    screen.ending(report);
    screen.text
}
