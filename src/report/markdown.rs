//! GitHub's Markdown, for pull requests and job summaries. Hovers use its escaping too.

use super::cards::{Card, Repeat};
use super::{Report, standing, tally_text, value_text};
use crate::change::Change;
use crate::text::{clip, count, printable};

/// GitHub drops a job summary of more than 1 MiB whole. This leaves room for what a job adds.
const MAX_BYTES: usize = 900_000;

/// Text in which no character is markup, a link or a mention.
pub fn literal(text: &str) -> String {
    let text: Vec<char> = printable(text).chars().collect();
    let mut escaped = String::with_capacity(text.len());
    for (index, &c) in text.iter().enumerate() {
        let (before, after) = (&text[..index], text.get(index + 1).copied().unwrap_or(' '));
        let inside_word = before.last().is_some_and(|c| c.is_alphanumeric()) && after.is_alphanumeric();
        match c {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '_' if inside_word => escaped.push(c),
            // GitHub turns these into links after it has read the Markdown, so only a zero-width space prevents it.
            '@' | '#' if after.is_alphanumeric() => escaped.extend([c, '\u{200b}']),
            ':' if after == '/' => escaped += ":\u{200b}",
            '.' if before.ends_with(&['w'; 3]) => escaped += "\u{200b}.",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// A code span; or plain text, where a renderer could get the span wrong.
pub fn code(text: &str) -> String {
    let text = printable(text);
    let is_safe = !text.trim().is_empty() && !text.contains(['`', '<', '|', '\\']) && !text.contains("](");
    if is_safe { format!("`{text}`") } else { literal(&text) }
}

/// Text such as a summary: what stands in backticks becomes code, and the rest is escaped.
pub fn sentence(text: &str) -> String {
    if !text.matches('`').count().is_multiple_of(2) || text.contains("``") {
        return literal(text);
    }
    text.split('`')
        .enumerate()
        .map(|(index, part)| if index % 2 == 1 { code(part) } else { literal(part) })
        .collect()
}

/// A fenced block that nothing inside it can close.
pub fn block(language: &str, lines: &[String]) -> String {
    let body = lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n");
    let longest = body.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{body}\n{fence}\n")
}

/// An old or a new value, for a table cell.
pub fn value(value: &serde_json::Value) -> String {
    match clip(&value_text(value), 300) {
        text if text == "—" => text,
        // A code span does not wrap well.
        text if value.is_string() && text.len() > 30 && text.contains(' ') => literal(&text),
        text => code(&text),
    }
}

/// `✖ **breaking**`.
pub fn badge(change: &Change) -> String {
    match &change.accepted {
        Some(_) => format!("✓ accepted ({})", change.severity),
        None => format!("{} **{}**", change.severity.icon(), change.severity),
    }
}

/// `name  old → new · counts`.
pub fn heading(changes: &[&Change], (before, after): &(String, String)) -> String {
    let Some(first) = changes.first() else { return String::new() };
    let counts = tally_text(changes.iter().copied().map(standing));
    format!("{} {} → {} · {counts}", code(&first.subject()), literal(before), literal(after))
}

fn row(change: &Change, repeat: Option<&Repeat<'_>>) -> String {
    let mut lines = vec![sentence(&repeat.map_or_else(|| change.summary.clone(), Repeat::summary))];
    lines.extend(repeat.map(|repeat| {
        format!("In {}", Vec::from_iter(repeat.places().iter().map(|place| code(place))).join(", "))
    }));
    lines.extend(change.preview.iter().flat_map(|preview| preview.lines()).map(|line| sentence(&line)));
    lines.extend(change.note.as_deref().map(sentence));
    lines.extend(change.failing_call().map(|call| format!("{} now fails", code(&clip(&call, 400)))));
    lines.extend(change.recorded_calls_label().as_deref().map(literal));
    lines.extend(change.accepted.iter().map(|reason| format!("Accepted: {}", literal(reason))));
    let why = format!(
        "<details><summary>{}</summary>{} {}</details>",
        change.rule,
        sentence(change.rule.rationale()),
        sentence(change.rule.advice())
    );
    let place = change.place().map_or(String::new(), |place| code(&place));
    let [before, after] = [&change.before, &change.after].map(|side| {
        if repeat.is_none_or(Repeat::has_same_values) { value(side) } else { "various".to_owned() }
    });
    format!("| {} | {}{why} | {before} | {after} | {place} |\n", badge(change), lines.join("<br>"))
}

pub(super) fn render(report: &Report) -> String {
    let totals = if report.changes.is_empty() {
        report.when_empty().to_owned()
    } else {
        format!("**{}.**", tally_text(report.changes.iter().map(standing)))
    };
    let title = if report.is_audit { "Tool audit" } else { "Tool contract changes" };
    let mut text = format!("## {title}\n\n{totals} {}\n", literal(&report.coverage()));
    write_remarks(&mut text, report);
    if let Some(sentence) = report.token_sentence() {
        text += &format!("\n{sentence}\n");
    }
    let shown = write_tables(&mut text, report);
    let left_out = report.listed().count() - shown;
    if left_out > 0 {
        let rest = count(left_out, "more change");
        return format!("{text}\n**Too long to show in full.** `--format json` lists the {rest}.\n");
    }
    let mut acceptances = String::new();
    for (place, lines) in report.acceptance_lines() {
        acceptances +=
            &format!("\nIf these are intended, add to {}:\n\n{}", sentence(&place), block("yaml", &lines));
    }
    if text.len() + acceptances.len() > MAX_BYTES {
        return text + "\nIf these are intended, run `toolwatch accept --reason TEXT`.\n";
    }
    text + &acceptances
}

/// Writes the errors, unread files and notes, in up to half of the room.
fn write_remarks(text: &mut String, report: &Report) {
    let mut remarks = Vec::new();
    for error in &report.errors {
        remarks.push(format!("**Not compared:** {}", sentence(&error.to_string())));
    }
    for unread in &report.unread {
        remarks.push(format!("**Not read:** {}: {}", code(&unread.file), sentence(&unread.message)));
    }
    for note in &report.notes {
        remarks.push(format!("**Note:** {}", sentence(note)));
    }
    for (written, remark) in remarks.iter().enumerate() {
        if text.len() + remark.len() > MAX_BYTES / 2 {
            *text += &format!(
                "\n> And {} more such lines, which `--format json` lists.\n",
                remarks.len() - written
            );
            return;
        }
        *text += &format!("\n> {remark}\n");
    }
}

/// Writes a table for each card until the room is used up. Returns how many changes the tables show.
fn write_tables(text: &mut String, report: &Report) -> usize {
    let mut shown = 0;
    for card in report.cards() {
        let changes = card.changes();
        // A repeated change is one row, which stands for all.
        let (title, repeat, changes_per_row) = match &card {
            Card::Tool(_) if report.is_audit => {
                let counts = tally_text(changes.iter().copied().map(standing));
                (format!("{} · {counts}", code(&changes[0].subject())), None, 1)
            }
            Card::Tool(_) => (heading(changes, report.labels_of(changes[0])), None, 1),
            Card::Repeat(repeat) => {
                let counts = tally_text(changes.iter().copied().map(standing));
                (format!("{} · {counts}", literal(&repeat.subject())), Some(repeat), changes.len())
            }
        };
        let mut head = format!(
            "\n### {title}\n\n| Severity | Change | Before | After | Where |\n|---|---|---|---|---|\n"
        );
        for change in changes.iter().step_by(changes_per_row) {
            let addition = std::mem::take(&mut head) + &row(change, repeat);
            if text.len() + addition.len() > MAX_BYTES {
                return shown;
            }
            *text += &addition;
            shown += changes_per_row;
        }
    }
    shown
}
