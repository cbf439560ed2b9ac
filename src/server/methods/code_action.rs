//! `textDocument/codeAction`, and the two ways in which a client asks for an action's edit later.

use rustc_hash::{FxHashMap, FxHashSet};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use super::fix::{Action, Params, accept_all_title, id_of};
use super::{Backend, Request};
use crate::analysis::FileFindings;
use crate::checks::Finding;
use crate::fixes::{self, Selection};
use crate::server::changed_files::Freshness;
use crate::server::diagnostics::{SOURCE, is_shown, of_finding};

pub(super) const COMMAND: &str = "toolwatch.applyFix";
/// Each edit is checked by an analysis. Past the first finding's, a request checks edits on about this many bytes.
const BUDGET: usize = 40_000;
/// A minified file has all its findings on one line.
const MAX_ASKED: usize = 40;

/// One edit to a file, which gives a finding for each tool that it reaches.
struct Asked<'a> {
    file: &'a FileFindings,
    findings: Vec<&'a Finding>,
}

/// The findings that the request is about, those that it names or touches first.
fn asked_for<'a>(request: &'a Request, params: &CodeActionParams) -> Vec<Asked<'a>> {
    let (buffer, hints) =
        (request.analysis.places().buffer(request.file), request.session.options.lock().hints);
    let ours =
        params.context.diagnostics.iter().filter(|named| named.source.as_deref().is_none_or(|s| s == SOURCE));
    let named: FxHashSet<_> = ours.map(|named| (buffer.span(named.range), named.code.clone())).collect();
    let Range { start, end } = params.range;
    let lines = buffer.span(Range::new(Position::new(start.line, 0), Position::new(end.line, u32::MAX)));
    let span = buffer.span(params.range);
    let rank = |finding: &Finding| {
        let code = Some(NumberOrString::String(finding.rule().id().to_owned()));
        (
            finding.accepted.is_some(),
            !named.contains(&(finding.range.span, code)),
            !finding.range.span.touches(span),
        )
    };
    let is_asked = |finding: &Finding| {
        let is_on_line = (lines.start..=lines.end).contains(&finding.range.span.start);
        (finding.accepted.is_some() || is_shown(finding, hints))
            && (is_on_line || !rank(finding).1 || !rank(finding).2)
    };
    let mut found: Vec<_> = request.findings().filter(|(_, finding)| is_asked(finding)).collect();
    found.sort_by_cached_key(|(_, finding)| rank(finding));
    let (mut asked, mut positions): (Vec<Asked<'_>>, _) = (Vec::new(), FxHashMap::default());
    for (file, finding) in found {
        let edit =
            finding.edit().map(|edit| (edit, finding.range, finding.rule(), finding.accepted.is_some()));
        match edit.map_or(asked.len(), |edit| *positions.entry(edit).or_insert(asked.len())) {
            position if position < asked.len() => asked[position].findings.push(finding),
            _ => asked.push(Asked { file, findings: vec![finding] }),
        }
    }
    asked.truncate(MAX_ASKED);
    asked
}

struct Offers<'a> {
    request: &'a Request,
    /// What one more checked edit costs, and what is left to spend.
    cost: usize,
    budget: usize,
    actions: Vec<(Action, CodeAction)>,
}

impl Offers<'_> {
    fn can_afford_one(&mut self) -> bool {
        self.budget.checked_sub(self.cost).map(|left| self.budget = left).is_some()
    }

    /// With a `title`, the client may ask for the edit later. Without one, the action is checked now or left out.
    fn add(
        &mut self,
        action: Action,
        file: &FileFindings,
        cured: &[&Finding],
        title: Option<String>,
        is_needed: bool,
    ) {
        let (request, capabilities) = (self.request, self.request.session.capabilities());
        let about =
            Some((file, cured[0])).filter(|_| !matches!(action, Action::RevertAll | Action::AcceptAll));
        let title = title.filter(|_| capabilities.resolves_edits || capabilities.only_commands);
        let is_checked = (is_needed && title.is_none()) || self.can_afford_one();
        let (title, edit) = match (is_checked && !request.cancellation.is_requested(), title) {
            (true, _) => {
                let Some((title, edit)) = request.edit(action, about, None) else { return };
                (title, Some(edit))
            }
            (false, Some(title)) => (title, None),
            (false, None) => return,
        };
        let places = request.analysis.places();
        let diagnostics =
            cured.iter().filter(|one| one.accepted.is_none()).map(|one| of_finding(&places, one));
        let is_same =
            |known: &&mut (_, CodeAction)| known.1.title == title && edit.is_some() && known.1.edit == edit;
        if let Some((_, known)) = self.actions.iter_mut().find(is_same) {
            return known.diagnostics.get_or_insert_default().extend(diagnostics);
        }
        let params = Params {
            uri: request.analysis.uri(request.file),
            action,
            id: about.map(|(_, one)| id_of(one)),
            reason: None,
        };
        let offer = CodeAction {
            title,
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(diagnostics.collect()),
            data: serde_json::to_value(params).ok().filter(|_| edit.is_none() || capabilities.only_commands),
            edit,
            is_preferred: Some(action == Action::Revert),
            ..Default::default()
        };
        self.actions.push((action, offer));
    }

    fn add_many(&mut self, asked: &[Asked<'_>]) {
        let request = self.request;
        let count = |selection: Selection<'_>| {
            request.findings().filter(|(_, finding)| selection.holds(finding)).count()
        };
        let Some(first) = asked.iter().find(|one| one.findings[0].accepted.is_none()) else { return };
        let whole = Selection::File(request.file);
        let can_revert = |selection: Selection<'_>| {
            count(selection) > 1 && request.findings().any(|(_, finding)| selection.reverts(finding))
        };
        if can_revert(whole) {
            self.add(
                Action::RevertAll,
                first.file,
                &first.findings[..1],
                Some(whole.revert_title(count(whole))),
                true,
            );
        }
        if count(whole) > 1 {
            self.add(
                Action::AcceptAll,
                first.file,
                &first.findings[..1],
                Some(accept_all_title(count(whole))),
                false,
            );
        }
        let mut tools = FxHashSet::default();
        for Asked { file, findings } in asked.iter().filter(|one| one.findings[0].is_problem()) {
            let tool = Selection::Tool(findings[0]);
            if tools.insert((&findings[0].target.tool, &findings[0].scope)) && can_revert(tool) {
                self.add(
                    Action::RevertTool,
                    file,
                    &findings[..1],
                    Some(tool.revert_title(count(tool))),
                    false,
                );
            }
        }
    }
}

fn actions(request: &Request, params: &CodeActionParams) -> Option<Vec<CodeAction>> {
    request.analysis.is_exact(request.file).then_some(())?;
    let asked = asked_for(request, params);
    let own = asked.first()?.file;
    let cost = 500
        + own.pair.new.tree.text().len().max(own.pair.old.tree.text().len()) / 4
        + 20 * own.findings.len();
    let mut offers =
        Offers { request, cost, budget: if cost * 8 > BUDGET { 0 } else { BUDGET }, actions: Vec::new() };
    for (index, Asked { file, findings }) in asked.iter().enumerate() {
        let (is_first, first) = (index == 0, findings[0]);
        let mentions = request.updatable(file, first);
        // Within one file, the stale name's own fix does the same.
        if mentions.iter().any(|mention| first.mention().is_none() || mention.range.file != first.range.file)
        {
            offers.add(
                Action::UpdateReferences,
                file,
                findings,
                (!is_first).then(|| fixes::update_title(first, &mentions)),
                is_first,
            );
        }
        if first.accepted.is_some() {
            offers.add(Action::Withdraw, file, findings, None, is_first);
            continue;
        }
        offers.add(
            Action::Revert,
            file,
            findings,
            (!is_first && first.mention().is_none()).then(|| fixes::revert_title(first)),
            is_first,
        );
        offers.add(Action::Compatible, file, findings, None, is_first);
        for (position, finding) in findings.iter().enumerate().take(MAX_ASKED / 4) {
            let file = request.results.complete().file(finding.tool_file)?;
            offers.add(Action::Accept, file, &[finding], None, is_first && position == 0);
        }
    }
    offers.add_many(&asked);
    offers.actions.sort_by_key(|(action, _)| *action as u8);
    Some(offers.actions.into_iter().map(|(_, offer)| offer).collect())
}

impl Backend {
    pub(super) async fn code_actions(&self, params: CodeActionParams) -> Result<CodeActionResponse> {
        let is_ours = |kind: &CodeActionKind| matches!(kind.as_str(), "" | "quickfix");
        if params.context.only.as_ref().is_some_and(|kinds| !kinds.is_empty() && !kinds.iter().any(is_ours)) {
            return Ok(Vec::new());
        }
        let uri = params.text_document.uri.clone();
        let actions = self.answer(&uri, Freshness::Recent, move |request| actions(request, &params)).await?;
        let shaped = |action: CodeAction| match self.0.capabilities().only_commands {
            true => Command::new(action.title, COMMAND.to_owned(), Some(Vec::from_iter(action.data))).into(),
            false => CodeActionOrCommand::CodeAction(action),
        };
        Ok(actions.into_iter().flatten().map(shaped).collect())
    }

    async fn edit_for(&self, data: Option<serde_json::Value>) -> Result<WorkspaceEdit> {
        let params = serde_json::from_value(data.unwrap_or_default())
            .map_err(|error| Error::invalid_params(error.to_string()))?;
        self.fix(params).await?.ok_or(Error::invalid_params("toolwatch has no safe edit for this"))
    }

    pub(super) async fn resolve(&self, action: CodeAction) -> Result<CodeAction> {
        if action.edit.is_some() {
            return Ok(action);
        }
        Ok(CodeAction { edit: Some(self.edit_for(action.data.clone()).await?), ..action })
    }

    pub(super) async fn execute(&self, mut params: ExecuteCommandParams) -> Result<()> {
        let edit = self.edit_for(params.arguments.pop().filter(|_| params.command == COMMAND)).await?;
        self.0.client.apply_edit(edit).await.map(drop)
    }
}
