//! SARIF 2.1.0.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::Report;
use crate::change::Change;
use crate::rules::{Rule, Severity};
use crate::text::printable;

const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Breaking => "error",
        Severity::Risky => "warning",
        _ => "note",
    }
}

/// Escapes square brackets, which would make a link, and braces, which would make a placeholder.
fn message(text: &str) -> Value {
    let text = printable(text).replace('{', "{{").replace('}', "}}");
    let text = if text.contains("](") { text.replace('[', "\\[").replace(']', "\\]") } else { text };
    json!({"text": text})
}

fn location(file: &str, region: Option<Value>) -> Value {
    let path = utf8_percent_encode(&file.replace('\\', "/"), ESCAPED_IN_PATHS).to_string();
    let uri = if path.starts_with('/') { format!("file://{path}") } else { path };
    let mut physical = json!({"artifactLocation": {"uri": uri}});
    if let Some(region) = region {
        physical["region"] = region;
    }
    json!({"physicalLocation": physical})
}

fn rule(rule: Rule) -> Value {
    json!({
        "id": rule.id(),
        "shortDescription": message(rule.description()),
        "fullDescription": message(rule.rationale()),
        "help": message(rule.advice()),
        "defaultConfiguration": {"level": level(rule.default_severity())},
    })
}

fn result(change: &Change) -> Value {
    let region = change.location.map(|at| {
        json!({"startLine": at.line.max(1), "startColumn": at.column.max(1), "endColumn": at.end_column.max(1)})
    });
    let mut proof = change.failing_call().map_or(String::new(), |call| format!(". {call} now fails"));
    proof.extend(change.recorded_calls_label().map(|cost| format!(". It {cost}")));
    let scope = if change.primitive.is_prompt_or_resource() {
        Some(change.primitive.id())
    } else {
        change.scope.as_deref()
    };
    let identity = format!("{} {}", change.acceptance().target, scope.unwrap_or(""));
    let accepted = change.accepted.iter();
    json!({
        "ruleId": change.rule.id(),
        "ruleIndex": Rule::ALL.iter().position(|&rule| rule == change.rule),
        // Some viewers show a suppressed result all the same.
        "level": if change.accepted.is_some() { "note" } else { level(change.severity) },
        "message": message(&format!("{}: {}{proof}", change.subject(), change.summary)),
        "locations": Vec::from_iter(change.file.as_ref().map(|file| location(file, region))),
        "partialFingerprints": {"toolwatchChange/v1": identity.trim_end()},
        "suppressions": Vec::from_iter(accepted.map(|reason| json!({
            "kind": if change.takes_comments { "inSource" } else { "external" },
            "justification": reason,
        }))),
        "properties": {"severity": change.severity.id(), "tool": change.tool, "primitive": change.primitive.id(), "param": change.param},
    })
}

pub(super) fn render(report: &Report) -> String {
    let errors = report.errors.iter().map(|error| {
        let region = error.line.map(|line| json!({"startLine": line}));
        let locations = Vec::from_iter(error.file.as_ref().map(|file| location(file, region)));
        json!({"level": "error", "message": message(&error.message), "locations": locations})
    });
    let unread = report.unread.iter().map(|unread| {
        let text = message(&format!("not read: {}", unread.message));
        json!({"level": "warning", "message": text, "locations": [location(&unread.file, None)]})
    });
    let notes = report.notes.iter().map(|note| json!({"level": "note", "message": message(note)}));
    let mut run = json!({
        "tool": {"driver": {
            "name": "toolwatch",
            "version": env!("CARGO_PKG_VERSION"),
            "rules": Vec::from_iter(Rule::ALL.iter().copied().map(rule)),
        }},
        "invocations": [{
            "executionSuccessful": report.errors.is_empty(),
            "toolExecutionNotifications": Vec::from_iter(errors.chain(unread).chain(notes)),
        }],
        "columnKind": "unicodeCodePoints",
        "properties": {"baseline": report.baseline, "filesCompared": report.files_compared},
    });
    run["results"] = report.in_order().into_iter().map(result).collect();
    let mut log = json!({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0"});
    log["runs"] = Value::Array(vec![run]);
    super::json::inert(&log)
}
