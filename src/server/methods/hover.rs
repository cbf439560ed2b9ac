//! `textDocument/hover`: a tool's card on its name, and the reasons on a finding.

use std::cmp::Reverse;

use tower_lsp::lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind, Position};

use crate::change::Change;
use crate::report::markdown::{badge, block, code, heading, literal, sentence, value};
use crate::report::{Format, Report, UNCHANGED};
use crate::server::review::Review;
use crate::server::session::Session;
use crate::text::{Span, clip};

/// A shared definition can reach hundreds of tools.
const MAX_EXPLAINED: usize = 3;
const MAX_LISTED: usize = 100;

fn values(change: &Change) -> Option<String> {
    let (before, after) = (value(&change.before), value(&change.after));
    (before != after).then(|| format!("{before} → {after}"))
}

fn item(change: &Change) -> String {
    let mut lines = vec![format!("{} {}", badge(change), sentence(&change.summary))];
    lines.extend(values(change).filter(|values| !change.summary.contains(values.as_str())));
    lines.extend(change.note.as_deref().map(sentence));
    lines.extend(change.failing_call().map(|call| format!("{} now fails", code(&clip(&call, 400)))));
    lines.extend(change.accepted.iter().map(|reason| format!("Accepted: {}", literal(reason))));
    format!("- {}\n", lines.join("  \n  "))
}

fn card(changes: &[Change], labels: &(String, String)) -> String {
    let mut changes: Vec<&Change> = changes.iter().collect();
    changes.sort_by_key(|change| Reverse((change.accepted.is_none(), change.severity)));
    let labels = changes.first().and_then(|first| first.labels.as_ref()).unwrap_or(labels);
    let mut text = format!("{}\n\n", heading(&changes, labels));
    text.extend(changes.iter().take(MAX_LISTED).map(|change| item(change)));
    text.extend((changes.len() > MAX_LISTED).then(|| format!("- and {} more\n", changes.len() - MAX_LISTED)));
    text
}

fn explanation(change: &Change) -> String {
    let mut text =
        format!("{} · {} · {}\n\n", badge(change), code(change.rule.id()), code(&change.subject()));
    text += &format!("{}\n\n", sentence(change.rule.rationale()));
    text.extend(
        change.failing_call().map(|call| block("text", &[format!("{} now fails", clip(&call, 400))]) + "\n"),
    );
    text + &format!("**The safe way:** {}\n", sentence(change.rule.advice()))
}

pub(super) fn hover(session: &Session, review: &Review, position: Position) -> Option<Hover> {
    let (analysis, at) = (review.analysis()?, Span::at(review.buffer.offset(position)));
    let is_here = |span: Span| review.carry(span).touches(at);
    let file = &analysis.versions.new;
    let tools: Vec<_> = file.tools.iter().filter(|tool| is_here(file.node(tool.name).span())).collect();
    let of_tools = analysis.findings.iter().filter(|finding| tools.iter().any(|tool| finding.concerns(tool)));
    let listed = analysis.changes_of(of_tools, true);
    let here: Vec<_> =
        analysis.findings.iter().filter(|finding| is_here(finding.span)).take(MAX_EXPLAINED).collect();
    let explained = analysis.changes_of(here.iter().copied(), true);
    // Of a text that does not parse, nobody knows that it is unchanged.
    let is_unchanged = !tools.is_empty() && listed.is_empty() && review.pending_edits.is_none();
    let span =
        tools.first().map(|tool| file.node(tool.name).span()).or(here.first().map(|finding| finding.span))?;

    let mut parts = Vec::from_iter(is_unchanged.then(|| UNCHANGED.to_owned()));
    let kind =
        if session.capabilities().only_plain_text { MarkupKind::PlainText } else { MarkupKind::Markdown };
    if kind == MarkupKind::Markdown {
        parts.extend((!listed.is_empty()).then(|| card(&listed, &review.labels())));
        parts.extend(explained.iter().map(explanation));
    } else {
        let report = Report { labels: review.labels(), baseline: review.labels().0, ..Report::from(listed) };
        parts.extend((!report.changes.is_empty()).then(|| report.render(Format::Terminal)));
        parts.extend(explained.iter().map(|change| {
            let call = change.failing_call().map_or(String::new(), |call| format!("{call} now fails\n"));
            format!("{change}\n{}\n{call}The safe way: {}\n", change.rule.rationale(), change.rule.advice())
        }));
    }
    let contents = HoverContents::Markup(MarkupContent { kind, value: parts.join("\n\n---\n\n") });
    (!parts.is_empty()).then(|| Hover { contents, range: Some(review.range(span)) })
}
