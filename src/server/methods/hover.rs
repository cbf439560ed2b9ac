//! `textDocument/hover`: a tool's card on its name, and the reasons on a finding.

use std::cmp::Reverse;

use tower_lsp::lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind, Position};

use super::Request;
use crate::analysis::{FileFindings, FixInput};
use crate::change::Change;
use crate::checks::Finding;
use crate::report::markdown::{badge, block, code, heading, literal, sentence, value};
use crate::report::{Format, Report, UNCHANGED};
use crate::server::analysis::standing_in;
use crate::text::{FileRange, Span, clip};

/// A shared definition can reach hundreds of tools.
const MAX_EXPLAINED: usize = 3;
const MAX_LISTED: usize = 100;

fn values(change: &Change) -> Option<String> {
    let (before, after) = (value(&change.before), value(&change.after));
    (before != after).then(|| format!("{before} → {after}"))
}

fn item(change: &Change) -> String {
    let mut lines = vec![format!("{} {}", badge(change), sentence(&change.summary))];
    if !change.is_rename() {
        lines.extend(values(change));
    }
    lines.extend(change.note.as_deref().map(sentence));
    lines.extend(change.failing_call().map(|call| format!("{} now fails", code(&clip(&call, 400)))));
    lines.extend(change.recorded_calls_label().as_deref().map(literal));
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
    text.extend(change.recorded_calls_label().map(|cost| format!("It {}.\n\n", literal(&cost))));
    text + &format!("**The safe way:** {}\n", sentence(change.rule.advice()))
}

/// With their witnesses.
fn changes<'a>(
    request: &Request,
    findings: impl Iterator<Item = (&'a FileFindings, &'a Finding)>,
) -> Vec<Change> {
    let change = |(index, (file, finding)): (usize, (&FileFindings, &Finding))| {
        let witness = (index < MAX_LISTED && finding.is_problem()).then(|| {
            let find = |analysis: &FixInput| analysis.with_witnesses(analysis.find(finding)).pop()?.witness;
            request.results.with_analysis(file.pair.file, &request.cancellation, find)
        });
        Change { witness: witness.flatten(), ..Change::of(&file.pair, finding) }
    };
    findings.enumerate().map(change).collect()
}

pub(super) fn hover(request: &Request, position: Position) -> Option<Hover> {
    let (places, results, session) = (request.analysis.places(), &request.results, &request.session);
    // What a change costs is known only once the logs are replayed.
    let checked = if results.workspace.policy().settings.calls.is_empty() {
        results.so_far()
    } else {
        results.complete()
    };
    let at = Span::at(places.buffer(request.file).offset(position));
    let is_here = |range: FileRange| range.file == request.file && places.span(range).touches(at);
    let own = checked.file(request.file);
    let named = own
        .into_iter()
        .flat_map(|own| own.pair.new.tools.iter().map(|tool| (tool, own.pair.new.node(tool.name).range())));
    let tools: Vec<_> = named.filter(|&(_, name)| is_here(name)).collect();
    let of_file = own.into_iter().flat_map(|own| own.findings.iter().map(move |finding| (own, finding)));
    let listed =
        changes(request, of_file.filter(|(_, finding)| tools.iter().any(|(tool, _)| finding.concerns(tool))));
    let here = standing_in(&checked.files, request.file)
        .filter(|(_, finding)| is_here(finding.range))
        .take(MAX_EXPLAINED);
    let explained = changes(request, here.clone());
    // Of a text that does not parse, nobody knows that it is unchanged.
    let is_unchanged = !tools.is_empty() && listed.is_empty() && request.analysis.is_exact(request.file);
    let range = tools.iter().map(|&(_, name)| name).chain(here.map(|(_, finding)| finding.range)).next()?;
    let labels = request.analysis.state.labels();

    let mut parts = Vec::from_iter(is_unchanged.then(|| UNCHANGED.to_owned()));
    let kind =
        if session.capabilities().only_plain_text { MarkupKind::PlainText } else { MarkupKind::Markdown };
    if kind == MarkupKind::Markdown {
        parts.extend((!listed.is_empty()).then(|| card(&listed, &labels)));
        parts.extend(explained.iter().map(explanation));
    } else {
        let report = Report { baseline: labels.0.clone(), labels, ..Report::from(listed) };
        parts.extend((!report.changes.is_empty()).then(|| report.render(Format::Terminal)));
        parts.extend(explained.iter().map(|change| {
            let call = change.failing_call().map_or(String::new(), |call| format!("{call} now fails\n"));
            let cost = change.recorded_calls_label().map_or(String::new(), |cost| format!("It {cost}.\n"));
            format!(
                "{change}\n{}\n{call}{cost}The safe way: {}\n",
                change.rule.rationale(),
                change.rule.advice()
            )
        }));
    }
    let contents = HoverContents::Markup(MarkupContent { kind, value: parts.join("\n\n---\n\n") });
    (!parts.is_empty()).then(|| Hover { contents, range: Some(places.range(range)) })
}
