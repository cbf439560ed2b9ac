//! GitHub's Markdown, for pull requests and job summaries. Hovers use its escaping too.

use super::{Report, standing, tally_text, value_text};
use crate::change::Change;
use crate::text::{clip, printable};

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
            // GitHub makes these into links after it has read the Markdown, so no escape helps.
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

/// A summary, whose names stand in backticks.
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

fn row(change: &Change) -> String {
    let mut lines = vec![sentence(&change.summary)];
    lines.extend(change.note.as_deref().map(sentence));
    lines.extend(change.failing_call().map(|call| format!("{} now fails", code(&clip(&call, 400)))));
    lines.extend(change.cost().as_deref().map(literal));
    lines.extend(change.accepted.iter().map(|reason| format!("Accepted: {}", literal(reason))));
    let why = format!(
        "<details><summary>{}</summary>{} {}</details>",
        change.rule,
        sentence(change.rule.rationale()),
        sentence(change.rule.advice())
    );
    let place = change.place().map_or(String::new(), |place| code(&place));
    let (before, after) = (value(&change.before), value(&change.after));
    format!("| {} | {}{why} | {before} | {after} | {place} |\n", badge(change), lines.join("<br>"))
}

pub(super) fn render(report: &Report) -> String {
    let totals = match tally_text(report.changes.iter().map(standing)) {
        totals if totals.is_empty() => report.when_empty().to_owned(),
        totals => format!("**{totals}.**"),
    };
    let mut text = format!("## Tool contract changes\n\n{totals} {}\n", literal(&report.coverage()));
    for error in &report.errors {
        text += &format!("\n> **Not compared:** {}\n", sentence(&error.to_string()));
    }
    for unread in &report.unread {
        text += &format!("\n> **Not read:** {}: {}\n", code(&unread.file), sentence(&unread.message));
    }
    for note in &report.notes {
        text += &format!("\n> **Note:** {}\n", sentence(note));
    }
    for card in report.cards() {
        text += &format!("\n### {}\n\n", heading(&card, report.labels_of(card[0])));
        text += "| Severity | Change | Before | After | Where |\n|---|---|---|---|---|\n";
        text.extend(card.into_iter().map(row));
    }
    for (place, lines) in report.acceptance_lines() {
        text +=
            &format!("\nIf these are intended, add to {}:\n\n{}", sentence(&place), block("yaml", &lines));
    }
    text
}
