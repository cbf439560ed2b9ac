//! The JSON report: a superset of `shadow schema-watch --format json`.

use std::cmp::Reverse;

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::Report;
use super::tokens::{CountedTools, TOKENIZER};
use crate::calls::CallCount;
use crate::change::{Change, Unread};
use crate::rules::Severity;
use crate::text::{chars_with_hidden, is_unprintable};

#[derive(Serialize)]
struct JsonReport<'r> {
    tools_old: usize,
    tools_new: usize,
    tokens_old: Option<usize>,
    tokens_new: Option<usize>,
    tokenizer: Option<&'static str>,
    breaking: usize,
    risky: usize,
    additive: usize,
    neutral: usize,
    unused: usize,
    baseline: &'r str,
    files_compared: usize,
    notes: &'r [String],
    changes: Vec<JsonChange<'r>>,
    errors: Value,
    unread: Value,
}

#[derive(Serialize)]
pub(super) struct JsonChange<'r> {
    tool: &'r str,
    primitive: &'r str,
    param: Option<&'r str>,
    rule: &'r str,
    severity: &'r str,
    kind: String,
    path: &'r str,
    summary: &'r str,
    rationale: &'r str,
    note: Option<&'r str>,
    details: &'r Map<String, Value>,
    before: &'r Value,
    after: &'r Value,
    before_label: &'r str,
    after_label: &'r str,
    scope: Option<&'r str>,
    file: Option<&'r str>,
    tool_file: Option<&'r str>,
    line: Option<usize>,
    column: Option<usize>,
    witness: Option<&'r Value>,
    calls: Option<Value>,
    accepted: bool,
    reason: Option<&'r str>,
}

pub(super) fn entry<'r>(report: &'r Report, change: &'r Change) -> JsonChange<'r> {
    let (before_label, after_label) = report.labels_of(change);
    JsonChange {
        tool: &change.tool,
        primitive: change.primitive.id(),
        param: change.param.as_deref(),
        rule: change.rule.id(),
        severity: change.severity.id(),
        kind: change.rule.kind(),
        path: &change.path,
        summary: &change.summary,
        rationale: change.rule.rationale(),
        note: change.note.as_deref(),
        details: &change.details,
        before: &change.before,
        after: &change.after,
        before_label,
        after_label,
        scope: change.scope.as_deref(),
        file: change.file.as_deref(),
        tool_file: change.tool_file.as_deref().or(change.file.as_deref()),
        line: change.location.map(|at| at.line),
        column: change.location.map(|at| at.column),
        witness: change.witness.as_ref(),
        calls: change.calls.as_ref().map(CallCount::to_json),
        accepted: change.accepted.is_some(),
        reason: change.accepted.as_deref(),
    }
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
    let tokens = report.tokens.as_ref().map(CountedTools::totals);
    inert(&JsonReport {
        tools_old: report.tools_old,
        tools_new: report.tools_new,
        tokens_old: tokens.map(|[old, _]| old),
        tokens_new: tokens.map(|[_, new]| new),
        tokenizer: tokens.and(Some(TOKENIZER)),
        breaking: report.count(Severity::Breaking),
        risky: report.count(Severity::Risky),
        additive: report.count(Severity::Additive),
        neutral: report.count(Severity::Neutral),
        unused: report.unused.changes,
        baseline: &report.baseline,
        files_compared: report.files_compared,
        notes: &report.notes,
        changes: changes.into_iter().map(|change| entry(report, change)).collect(),
        errors: report.errors.iter().map(error_json).collect(),
        unread: report.unread.iter().map(unread_json).collect(),
    })
}

/// Indented JSON that is safe to print on a terminal or in a CI log. Hidden and control characters, and the `##`
/// that opens a CI command, are written as `\u` escapes. They occur only in strings, so the data stays the same.
pub(crate) fn inert(document: &impl Serialize) -> String {
    let text = serde_json::to_string_pretty(document).unwrap_or_default();
    let mut safe = String::with_capacity(text.len() + 1);
    for line in text.split_inclusive('\n') {
        let is_plain = line.is_ascii() && memchr::memchr2(b'#', 0x7f, line.as_bytes()).is_none();
        if is_plain {
            safe.push_str(line);
            continue;
        }
        for (c, is_hidden) in chars_with_hidden(line) {
            if is_hidden || (c != '\n' && is_unprintable(c)) || (c == '#' && safe.ends_with('#')) {
                for unit in c.encode_utf16(&mut [0; 2]) {
                    safe += &format!("\\u{unit:04x}");
                }
            } else {
                safe.push(c);
            }
        }
    }
    safe + "\n"
}
