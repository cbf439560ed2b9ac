//! GitHub Actions annotations.

use std::cmp::Reverse;

use super::cards::weight;
use super::{Report, acceptance_line, standing, tally_text};
use crate::change::Change;
use crate::rules::{Rule, Severity};
use crate::text::{clip, count, printable};

/// How many annotations of each level GitHub shows for one step.
const SHOWN: usize = 10;

/// The lines as the escaped text of one workflow command.
fn escaped(lines: &[String]) -> String {
    lines.iter().map(|line| printable(line).replace('%', "%25")).collect::<Vec<_>>().join("%0A")
}

/// `::level key=value,…::text`. A property with no value is left out.
fn command(level: &str, properties: &[(&str, Option<String>)], lines: &[String]) -> String {
    let stated = properties.iter().filter_map(|(key, value)| {
        let value = escaped(std::slice::from_ref(value.as_ref()?)).replace(':', "%3A").replace(',', "%2C");
        Some(format!("{key}={value}"))
    });
    format!("::{level} {}::{}\n", stated.collect::<Vec<_>>().join(","), escaped(lines))
}

fn level(change: &Change) -> &'static str {
    match weight(change) {
        Some(Severity::Breaking) => "error",
        Some(Severity::Risky) => "warning",
        _ => "notice",
    }
}

/// Says how many annotations GitHub will not show.
fn overflow_note(report: &Report, changes: &[&Change]) -> Option<String> {
    let levels =
        [("error", report.errors.len()), ("warning", report.unread.len()), ("notice", report.notes.len())];
    let totals = levels
        .map(|(name, others)| (name, others + changes.iter().filter(|change| level(change) == name).count()));
    if totals.iter().all(|&(_, total)| total <= SHOWN) {
        return None;
    }
    let hidden = totals.into_iter().filter_map(|(name, total)| {
        // This note is one of the notices.
        let hidden = (total + usize::from(name == "notice")).saturating_sub(SHOWN);
        (hidden > 0).then(|| count(hidden, &format!("more {name}")))
    });
    Some(format!(
        "GitHub shows {SHOWN} annotations of each level. The log and the job summary have {}.",
        Vec::from_iter(hidden).join(" and ")
    ))
}

fn annotation(report: &Report, change: &Change) -> String {
    let mut lines = vec![format!("{}: {}", change.subject(), change.summary)];
    lines.extend(change.note.clone());
    lines.extend(change.failing_call().map(|call| format!("{} now fails", clip(&call, 400))));
    lines.extend(change.recorded_calls_label());
    match &change.accepted {
        Some(reason) => lines.push(format!("Accepted: {reason}")),
        None if report.is_failure(change) => {
            let (place, line) = acceptance_line(change);
            lines.extend([format!("If this is intended, add to {place}:"), line]);
        }
        None => {}
    }
    let at = if change.file.is_some() { change.location } else { None };
    let properties = [
        ("file", change.file.clone()),
        ("line", at.map(|at| at.line.to_string())),
        ("col", at.map(|at| at.column.to_string())),
        ("endColumn", at.map(|at| at.end_column.to_string())),
        ("title", Some(format!("{} ({})", change.rule, change.severity))),
    ];
    command(level(change), &properties, &lines)
}

pub(super) fn render(report: &Report) -> String {
    let mut text = String::new();
    for error in &report.errors {
        let line = error.line.map(|line| line.to_string());
        let properties =
            [("file", error.file.clone()), ("line", line), ("title", Some("not compared".to_owned()))];
        text += &command("error", &properties, std::slice::from_ref(&error.message));
    }
    for unread in &report.unread {
        let properties = [("file", Some(unread.file.clone())), ("title", Some("not read".to_owned()))];
        let mut lines = vec![unread.to_string()];
        if let Some((place, line)) = report.acceptance_line_of_unread(unread) {
            lines.extend([format!("If this edit is intended, add to {place}:"), line]);
        }
        text += &command("warning", &properties, &lines);
    }
    let mut changes = report.in_order();
    // GitHub shows only the first few, so removed tools come first. Stale names come last: each follows from
    // another change.
    changes.sort_by_key(|change| {
        Reverse((
            weight(change),
            change.rule == Rule::ToolRemoved,
            change.rule != Rule::StaleReference,
            change.severity,
        ))
    });
    for note in overflow_note(report, &changes).iter().chain(&report.notes) {
        text += &command("notice", &[("title", Some("toolwatch".to_owned()))], std::slice::from_ref(note));
    }
    text.extend(changes.into_iter().map(|change| annotation(report, change)));
    let totals = match tally_text(report.changes.iter().map(standing)) {
        totals if totals.is_empty() => report.when_empty().to_owned(),
        totals => totals + ".",
    };
    text + &printable(&format!("toolwatch: {totals} {}", report.coverage())) + "\n"
}
