//! `textDocument/hover`. A tool's name shows its card, which lists all its changes. A finding shows why it matters.

use std::cmp::Reverse;

use tower_lsp::lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind, Position};

use super::Request;
use super::fix::Chosen;
use crate::change::Change;
use crate::report::markdown::{badge, block, code, heading, literal, sentence, value};
use crate::report::{Format, Report, UNCHANGED};
use crate::rules::Severity;
use crate::server::checked::findings_in;
use crate::text::{FileRange, Span, clip};

/// A shared definition can reach hundreds of tools.
const MAX_EXPLAINED: usize = 3;
const MAX_LISTED: usize = 100;
const MAX_CALL_LENGTH: usize = 400;

pub(super) fn hover(request: &Request, position: Position) -> Option<Hover> {
    let (locator, results) = (request.project.locator(), &request.results);
    // How many recorded calls a change breaks is known only after the search.
    let has_recorded_calls = !results.workspace.policy().settings.calls.is_empty();
    let findings = if has_recorded_calls { results.complete() } else { results.so_far() };
    let cursor = Span::at(locator.buffer(request.file).offset(position));
    let is_at_cursor = |range: FileRange| range.file == request.file && locator.span(range).touches(cursor);

    let (mut tool_name, mut of_tool) = (None, Vec::new());
    if let Some(file) = findings.file(request.file) {
        let mut tools = Vec::new();
        for tool in &file.pair.new.tools {
            let name = file.pair.new.name_range(tool);
            // In source code, the name of an unchanged tool is left to the language's own server.
            let is_ours =
                || !file.pair.is_code() || file.findings.iter().any(|finding| finding.concerns(tool));
            if is_at_cursor(name) && is_ours() {
                tool_name.get_or_insert(name);
                tools.push(tool);
            }
        }
        let about_tools =
            file.findings.iter().filter(|finding| tools.iter().any(|tool| finding.concerns(tool)));
        of_tool.extend(about_tools.map(|finding| (file, finding)));
    }
    let mut at_cursor: Vec<Chosen<'_>> = findings_in(&findings.files, request.file)
        .filter(|(_, finding)| is_at_cursor(finding.range))
        .collect();
    // "Old calls still pass" is true of a new parameter as such, and false if a provider refuses it.
    if at_cursor.iter().any(|(_, finding)| finding.severity >= Severity::Risky) {
        at_cursor.retain(|(_, finding)| finding.severity >= Severity::Risky);
    }
    at_cursor.truncate(MAX_EXPLAINED);
    let range = tool_name.or(at_cursor.first().map(|(_, finding)| finding.range))?;

    let mut sections = Vec::new();
    // While the text does not parse, nobody knows that the tool is unchanged.
    if tool_name.is_some() && of_tool.is_empty() && request.project.is_compared_as_is(request.file) {
        sections.push(UNCHANGED.to_owned());
    }
    let is_plain = request.session.capabilities().only_plain_text;
    if !of_tool.is_empty() {
        let (changes, labels) = (changes_with_witnesses(request, &of_tool), request.project.state.labels());
        sections.push(if is_plain { plain_card(changes, labels) } else { markdown_card(&changes, &labels) });
    }
    for change in changes_with_witnesses(request, &at_cursor) {
        sections.push(if is_plain { plain_explanation(&change) } else { markdown_explanation(&change) });
    }
    if sections.is_empty() {
        return None;
    }
    let kind = if is_plain { MarkupKind::PlainText } else { MarkupKind::Markdown };
    let contents = HoverContents::Markup(MarkupContent { kind, value: sections.join("\n\n---\n\n") });
    Some(Hover { contents, range: Some(locator.range(range)) })
}

fn changes_with_witnesses(request: &Request, findings: &[Chosen<'_>]) -> Vec<Change> {
    let mut changes = Vec::new();
    for &(file, finding) in findings {
        let mut witness = None;
        if changes.len() < MAX_LISTED && finding.is_problem() {
            witness = request.results.with_analysis(file.pair.file, &request.cancellation, |analysis| {
                analysis.with_witnesses(analysis.find(finding)).pop()?.witness
            });
        }
        changes.push(Change { witness, ..Change::of(&file.pair, finding) });
    }
    changes
}

/// `labels` name the two sides, unless the file states its versions.
fn markdown_card(changes: &[Change], labels: &(String, String)) -> String {
    let mut changes: Vec<&Change> = changes.iter().collect();
    changes.sort_by_key(|change| Reverse((change.accepted.is_none(), change.severity)));
    let labels = changes.first().and_then(|first| first.labels.as_ref()).unwrap_or(labels);
    let mut text = format!("{}\n\n", heading(&changes, labels));
    for change in changes.iter().take(MAX_LISTED) {
        text += &markdown_list_item(change);
    }
    if changes.len() > MAX_LISTED {
        text += &format!("- and {} more\n", changes.len() - MAX_LISTED);
    }
    text
}

fn markdown_list_item(change: &Change) -> String {
    let mut lines = vec![format!("{} {}", badge(change), sentence(&change.summary))];
    let (before, after) = (value(&change.before), value(&change.after));
    // The first line of a rename has both names already.
    if before != after && !change.is_rename() {
        lines.push(format!("{before} → {after}"));
    }
    if let Some(note) = &change.note {
        lines.push(sentence(note));
    }
    if let Some(call) = change.failing_call() {
        lines.push(format!("{} now fails", code(&clip(&call, MAX_CALL_LENGTH))));
    }
    if let Some(label) = change.recorded_calls_label() {
        lines.push(literal(&label));
    }
    if let Some(reason) = &change.accepted {
        lines.push(format!("Accepted: {}", literal(reason)));
    }
    format!("- {}\n", lines.join("  \n  "))
}

fn markdown_explanation(change: &Change) -> String {
    let mut text =
        format!("{} · {} · {}\n\n", badge(change), code(change.rule.id()), code(&change.subject()));
    text += &format!("{}\n\n", sentence(change.rule.rationale()));
    if let Some(call) = change.failing_call() {
        text += &block("text", &[format!("{} now fails", clip(&call, MAX_CALL_LENGTH))]);
        text += "\n";
    }
    if let Some(label) = change.recorded_calls_label() {
        text += &format!("It {}.\n\n", literal(&label));
    }
    text + &format!("**The safe way:** {}\n", sentence(change.rule.advice()))
}

fn plain_card(changes: Vec<Change>, labels: (String, String)) -> String {
    Report { baseline: labels.0.clone(), labels, ..Report::from(changes) }.render(Format::Terminal)
}

fn plain_explanation(change: &Change) -> String {
    let mut text = format!("{change}\n{}\n", change.rule.rationale());
    if let Some(call) = change.failing_call() {
        text += &format!("{call} now fails\n");
    }
    if let Some(label) = change.recorded_calls_label() {
        text += &format!("It {label}.\n");
    }
    text + &format!("The safe way: {}\n", change.rule.advice())
}
