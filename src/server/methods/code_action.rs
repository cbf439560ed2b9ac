//! `textDocument/codeAction`.

use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;
use tower_lsp::lsp_types::*;

use super::edits;
use crate::analysis::{Analysis, Finding};
use crate::fixes::{self, Fix};
use crate::server::diagnostics::{SOURCE, is_shown, of_finding};
use crate::server::review::Review;
use crate::server::session::Session;

/// Each action is checked by a whole analysis, and a minified file has all its findings on one line.
const PATIENCE: Duration = Duration::from_secs(3);

/// The findings that the request is about, those that it names or touches first.
fn asked_for<'a>(
    review: &Review,
    shown: impl Iterator<Item = &'a Finding>,
    params: &CodeActionParams,
) -> Vec<(&'a Finding, Diagnostic)> {
    let ours =
        params.context.diagnostics.iter().filter(|named| named.source.as_deref().is_none_or(|s| s == SOURCE));
    let named: FxHashSet<_> =
        ours.map(|named| (review.buffer.span(named.range), named.code.clone())).collect();
    let (span, lines) = (review.buffer.span(params.range), params.range.start.line..=params.range.end.line);
    let mut asked: Vec<_> = shown
        .filter_map(|finding| {
            let diagnostic = of_finding(review, finding);
            let is_named = named.contains(&(finding.span, diagnostic.code.clone()));
            let rank = (!is_named, !finding.span.touches(span));
            (rank != (true, true) || lines.contains(&diagnostic.range.start.line))
                .then_some((rank, finding, diagnostic))
        })
        .collect();
    asked.sort_by_key(|entry| entry.0);
    asked.into_iter().map(|(_, finding, diagnostic)| (finding, diagnostic)).collect()
}

struct Offers<'a> {
    session: &'a Session,
    review: &'a Review,
    uri: &'a Url,
    /// Reverts, compatible changes, reverts of many, acceptances: the order in which they are listed.
    groups: [Vec<CodeAction>; 4],
}

impl Offers<'_> {
    fn add(&mut self, group: usize, title: String, edit: WorkspaceEdit, cured: &Diagnostic) {
        let same = self.groups[group]
            .iter_mut()
            .find(|known| known.title == title && known.edit.as_ref() == Some(&edit));
        match same {
            Some(known) => known.diagnostics.get_or_insert_default().push(cured.clone()),
            None => self.groups[group].push(CodeAction {
                title,
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![cured.clone()]),
                edit: Some(edit),
                is_preferred: Some(group == 0),
                ..Default::default()
            }),
        }
    }

    fn add_fix(&mut self, group: usize, fix: Option<Fix>, cured: &Diagnostic) {
        if let Some(Fix { title, edits }) = fix {
            self.add(
                group,
                title,
                edits::in_file(self.session, self.uri, &self.review.buffer, &edits),
                cured,
            );
        }
    }

    fn add_many(&mut self, analysis: &Analysis, asked: &[(&Finding, Diagnostic)], deadline: Instant) {
        let problems = || analysis.findings.iter().filter(|finding| finding.is_problem());
        let mut tools = FxHashSet::default();
        for (finding, diagnostic) in asked.iter().filter(|(finding, _)| finding.is_problem()) {
            let tool = (&finding.target.tool, &finding.scope);
            let is_own = |other: &&Finding| (&other.target.tool, &other.scope) == tool;
            if (tools.is_empty() || Instant::now() < deadline)
                && tools.insert(tool)
                && problems().filter(is_own).count() > 1
            {
                self.add_fix(2, fixes::revert_all(analysis, Some(finding)), diagnostic);
            }
        }
        if let Some((_, diagnostic)) = asked.first().filter(|_| problems().count() > 1) {
            let all = self.review.revert_all.get_or_init(|| fixes::revert_all(analysis, None));
            self.add_fix(2, all.clone(), diagnostic);
        }
    }
}

pub(super) fn actions(
    session: &Session,
    review: &Review,
    params: &CodeActionParams,
) -> Option<CodeActionResponse> {
    let is_ours = |kind: &CodeActionKind| matches!(kind.as_str(), "" | "quickfix");
    params
        .context
        .only
        .as_ref()
        .is_none_or(|kinds| kinds.is_empty() || kinds.iter().any(is_ours))
        .then_some(())?;
    let (analysis, hints, uri) =
        (review.exact_analysis()?, session.options.lock().hints, &params.text_document.uri);
    let asked =
        asked_for(review, analysis.findings.iter().filter(|finding| is_shown(finding, hints)), params);
    let mut offers = Offers { session, review, uri, groups: Default::default() };
    let deadline = Instant::now() + PATIENCE;
    for (finding, diagnostic) in asked.iter().take_while(|_| Instant::now() < deadline) {
        offers.add_fix(0, fixes::revert(&analysis, finding), diagnostic);
        offers.add_fix(1, fixes::compatible(&analysis, finding), diagnostic);
        if let Some((title, edit)) = edits::accept(session, uri, review, &analysis, finding) {
            offers.add(3, title, edit, diagnostic);
        }
    }
    offers.add_many(&analysis, &asked, deadline);
    Some(offers.groups.into_iter().flatten().map(CodeActionOrCommand::CodeAction).collect())
}
