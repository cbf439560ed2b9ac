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

fn row(change: &Change, repeat: Option<&Repeat<'_>>) -> String {
    let mut lines = vec![sentence(&repeat.map_or_else(|| change.summary.clone(), Repeat::summary))];
    lines.extend(repeat.map(|repeat| {
        format!("In {}", Vec::from_iter(repeat.places().iter().map(|place| code(place))).join(", "))
    }));
    lines.extend(change.preview.iter().flat_map(|preview| preview.lines()).map(|line| sentence(&line)));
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
    let [before, after] = [&change.before, &change.after].map(|own| {
        if repeat.is_none_or(Repeat::has_same_values) { value(own) } else { "various".to_owned() }
    });
    format!("| {} | {}{why} | {before} | {after} | {place} |\n", badge(change), lines.join("<br>"))
}

pub(super) fn render(report: &Report) -> String {
    let totals = match tally_text(report.changes.iter().map(standing)) {
        totals if totals.is_empty() => report.when_empty().to_owned(),
        totals => format!("**{totals}.**"),
    };
    let mut text = format!("## Tool contract changes\n\n{totals} {}\n", literal(&report.coverage()));
    let errors =
        report.errors.iter().map(|error| format!("**Not compared:** {}", sentence(&error.to_string())));
    let unread = report
        .unread
        .iter()
        .map(|unread| format!("**Not read:** {}: {}", code(&unread.file), sentence(&unread.message)));
    let mut remarks =
        errors.chain(unread).chain(report.notes.iter().map(|note| format!("**Note:** {}", sentence(note))));
    while let Some(remark) = remarks.next() {
        if text.len() + remark.len() > MAX_BYTES / 2 {
            text +=
                &format!("\n> And {} more such lines, which `--format json` lists.\n", remarks.count() + 1);
            break;
        }
        text += &format!("\n> {remark}\n");
    }
    let mut shown = 0;
    for card in report.cards() {
        let changes = card.changes();
        let rows: Box<dyn Iterator<Item = (String, usize)>> = match &card {
            Card::Tool(_) => Box::new(changes.iter().map(|change| (row(change, None), 1))),
            Card::Repeat(repeat) => Box::new([(row(changes[0], Some(repeat)), changes.len())].into_iter()),
        };
        let title = match &card {
            Card::Tool(_) => heading(changes, report.labels_of(changes[0])),
            Card::Repeat(repeat) => {
                format!(
                    "{} · {}",
                    literal(&repeat.subject()),
                    tally_text(changes.iter().copied().map(standing))
                )
            }
        };
        let mut head = format!(
            "\n### {title}\n\n| Severity | Change | Before | After | Where |\n|---|---|---|---|---|\n"
        );
        for (row, changes) in rows {
            if text.len() + head.len() + row.len() > MAX_BYTES {
                let rest = count(report.listed().count() - shown, "more change");
                return format!("{text}\n**Too long to show in full.** `--format json` lists the {rest}.\n");
            }
            text.extend([std::mem::take(&mut head), row]);
            shown += changes;
        }
    }
    let acceptances = report.acceptance_lines().into_iter().map(|(place, lines)| {
        format!("\nIf these are intended, add to {}:\n\n{}", sentence(&place), block("yaml", &lines))
    });
    match acceptances.collect::<String>() {
        all if text.len() + all.len() <= MAX_BYTES => text + &all,
        _ => text + "\nIf these are intended, run `toolwatch accept --reason TEXT`.\n",
    }
}
