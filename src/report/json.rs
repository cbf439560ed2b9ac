//! The JSON report: a superset of `shadow schema-watch --format json`.

use std::cmp::Reverse;
use std::fmt::Write;

use serde_json::{Value, json};

use super::Report;
use crate::calls::CallCount;
use crate::change::{Change, Unread};
use crate::rules::Severity;
use crate::text::{chars_with_hidden, is_unprintable};

fn change(report: &Report, change: &Change) -> Value {
    let (before_label, after_label) = report.labels_of(change);
    json!({
        "tool": change.tool,
        "param": change.param,
        "rule": change.rule.id(),
        "severity": change.severity.id(),
        "kind": change.rule.kind(),
        "path": change.path,
        "summary": change.summary,
        "rationale": change.rule.rationale(),
        "note": change.note,
        "details": change.details,
        "before": change.before,
        "after": change.after,
        "before_label": before_label,
        "after_label": after_label,
        "scope": change.scope,
        "file": change.file,
        "tool_file": change.tool_file.as_ref().or(change.file.as_ref()),
        "line": change.location.map(|at| at.line),
        "column": change.location.map(|at| at.column),
        "witness": change.witness,
        "calls": change.calls.as_ref().map(CallCount::to_json),
        "accepted": change.accepted.is_some(),
        "reason": change.accepted,
    })
}

pub(crate) fn error_json(error: &crate::Error) -> Value {
    json!({"file": error.file, "line": error.line, "message": error.message})
}

pub(crate) fn unread_json(unread: &Unread) -> Value {
    json!({"file": unread.file, "message": unread.message})
}

pub(super) fn render(report: &Report) -> String {
    let mut changes: Vec<&Change> = report.listed().collect();
    changes.sort_by_key(|change| (Reverse(change.severity), &change.tool, &change.path));
    let mut document = json!({
        "tools_old": report.tools_old,
        "tools_new": report.tools_new,
        "breaking": report.count(Severity::Breaking),
        "risky": report.count(Severity::Risky),
        "additive": report.count(Severity::Additive),
        "neutral": report.count(Severity::Neutral),
        "baseline": report.baseline,
        "files_compared": report.files_compared,
        "notes": report.notes,
    });
    // Moved in, since `json!` would copy them.
    document["changes"] = changes.into_iter().map(|one| change(report, one)).collect();
    document["errors"] = report.errors.iter().map(error_json).collect();
    document["unread"] = report.unread.iter().map(unread_json).collect();
    inert(&document)
}

/// Indented JSON that does nothing to a terminal or a CI log that it is printed in.
pub(crate) fn inert(document: &Value) -> String {
    let text = serde_json::to_string_pretty(document).unwrap_or_default();
    if text.bytes().all(|byte| byte < 0x7f) && !text.contains("##") {
        return text + "\n";
    }
    let mut safe = String::with_capacity(text.len() + 1);
    for (c, is_hidden) in chars_with_hidden(&text) {
        // These stand only inside strings, where an escape means the same.
        if is_hidden || (c != '\n' && is_unprintable(c)) || (c == '#' && safe.ends_with('#')) {
            c.encode_utf16(&mut [0; 2]).iter().for_each(|unit| _ = write!(safe, "\\u{unit:04x}"));
        } else {
            safe.push(c);
        }
    }
    safe + "\n"
}
