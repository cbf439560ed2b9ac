//! `textDocument/codeAction`, and the two ways in which a client asks for an action's edit later.
//!
//! Each edit is checked by analysing its result, which is slow in a large file. So a request has a budget. Past
//! it, an action is listed without its edit if the client can ask later, and is left out if not.

use rustc_hash::{FxHashMap, FxHashSet};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use super::fix::{Action, Chosen, Params, accept_all_title, id_of};
use super::withheld::Withheld;
use super::{Backend, Request};
use crate::analysis::FileFindings;
use crate::checks::Finding;
use crate::fixes::{self, Selection};
use crate::server::changed_files::Freshness;
use crate::server::diagnostics::{SOURCE, is_shown, of_finding};
use crate::text::printable;

pub(super) const COMMAND: &str = "toolwatch.applyFix";
/// In the units of [`cost_of_one_edit`].
const BUDGET: usize = 40_000;
/// Where the budget would not pay for this many edits, only the essential ones are made.
const MIN_AFFORDABLE_EDITS: usize = 8;
/// A minified file has all its findings on one line.
const MAX_GROUPS: usize = 40;
/// An edit to a shared definition gets an Accept for each tool that it reaches, up to this many.
const MAX_ACCEPTS: usize = 10;

/// The findings that one edit of the user's caused: one for each tool that the edit reaches.
struct Group<'a> {
    /// The tool file of the first finding.
    file: &'a FileFindings,
    findings: Vec<&'a Finding>,
}

/// The findings that the request is about. Those that it names or touches come first, and accepted ones last.
fn requested_findings<'a>(request: &'a Request, params: &CodeActionParams) -> Vec<Chosen<'a>> {
    let buffer = request.project.locator().buffer(request.file);
    let hints = request.session.options.lock().hints;
    let mut named = FxHashSet::default();
    for diagnostic in &params.context.diagnostics {
        if diagnostic.source.as_deref().is_none_or(|source| source == SOURCE)
            && let Some(NumberOrString::String(rule)) = &diagnostic.code
        {
            named.insert((buffer.span(diagnostic.range), rule.as_str()));
        }
    }
    let Range { start, end } = params.range;
    let lines = buffer.span(Range::new(Position::new(start.line, 0), Position::new(end.line, u32::MAX)));
    let selection = buffer.span(params.range);

    let mut ranked = Vec::new();
    for (file, finding) in request.findings() {
        let span = finding.range.span;
        let is_accepted = finding.accepted.is_some();
        let is_named = named.contains(&(span, finding.rule().id()));
        let is_touched = span.touches(selection);
        let is_on_line = (lines.start..=lines.end).contains(&span.start);
        if (is_accepted || is_shown(finding, hints)) && (is_named || is_touched || is_on_line) {
            ranked.push(((is_accepted, !is_named, !is_touched), (file, finding)));
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, chosen)| chosen).collect()
}

fn group_by_edit(findings: Vec<Chosen<'_>>) -> Vec<Group<'_>> {
    let mut groups: Vec<Group<'_>> = Vec::new();
    let mut positions = FxHashMap::default();
    for (file, finding) in findings {
        let mut position = groups.len();
        if let Some(edit) = finding.edit() {
            let key = (edit, finding.range, finding.rule(), finding.accepted.is_some());
            position = *positions.entry(key).or_insert(position);
        }
        match groups.get_mut(position) {
            Some(group) => group.findings.push(finding),
            None => groups.push(Group { file, findings: vec![finding] }),
        }
    }
    groups.truncate(MAX_GROUPS);
    groups
}

/// A rough measure of the work of checking one edit to this file.
fn cost_of_one_edit(file: &FileFindings) -> usize {
    let bytes = file.pair.new.tree.text().len().max(file.pair.old.tree.text().len());
    // A revert in source code tries several edits, and evaluates the project for each.
    let overhead = if file.pair.is_code() { 4000 } else { 500 };
    overhead + bytes / 4 + 20 * file.findings.len()
}

/// An action that may be offered.
struct Candidate<'a> {
    action: Action,
    file: &'a FileFindings,
    /// The findings whose diagnostics it clears. The action is for the first.
    findings: &'a [&'a Finding],
    /// With a title that is known before the edit, the edit can be left for the client to ask for.
    title: Option<String>,
    /// Whether it is offered even past the budget.
    is_essential: bool,
}

struct ActionList<'a> {
    request: &'a Request,
    cost_of_one_edit: usize,
    budget_left: usize,
    actions: Vec<(Action, CodeAction)>,
}

impl<'a> ActionList<'a> {
    fn new(request: &'a Request, file: &FileFindings) -> Self {
        let cost_of_one_edit = cost_of_one_edit(file);
        let budget_left = if cost_of_one_edit * MIN_AFFORDABLE_EDITS > BUDGET { 0 } else { BUDGET };
        Self { request, cost_of_one_edit, budget_left, actions: Vec::new() }
    }

    /// Pays for one edit, if the budget allows.
    fn try_to_spend(&mut self) -> bool {
        if self.budget_left < self.cost_of_one_edit {
            return false;
        }
        self.budget_left -= self.cost_of_one_edit;
        true
    }

    fn add(&mut self, candidate: Candidate<'_>) {
        let request = self.request;
        let capabilities = request.session.capabilities();
        let Candidate { action, file, findings, .. } = candidate;
        let chosen = match action {
            Action::RevertAll | Action::AcceptAll => None,
            _ => Some((file, findings[0])),
        };
        let can_defer =
            candidate.title.is_some() && (capabilities.resolves_edits || capabilities.only_commands);
        let makes_edit_now = (candidate.is_essential && !can_defer) || self.try_to_spend();

        let mut offer = CodeAction { kind: Some(CodeActionKind::QUICKFIX), ..Default::default() };
        if makes_edit_now && !request.cancellation.is_requested() {
            match request.edit(action, chosen, None) {
                Ok((title, edit)) => (offer.title, offer.edit) = (title, Some(edit)),
                Err(cause) => return self.add_disabled(candidate, &cause),
            }
        } else if can_defer {
            offer.title = candidate.title.unwrap_or_default();
        } else {
            return;
        }

        let locator = request.project.locator();
        let unaccepted = findings.iter().filter(|finding| finding.accepted.is_none());
        let diagnostics: Vec<_> = unaccepted.map(|finding| of_finding(&locator, finding)).collect();
        let mut listed = self.actions.iter_mut().map(|(_, listed)| listed);
        if offer.edit.is_some()
            && let Some(same) = listed.find(|listed| listed.title == offer.title && listed.edit == offer.edit)
        {
            same.diagnostics.get_or_insert_default().extend(diagnostics);
            return;
        }
        if offer.edit.is_none() || capabilities.only_commands {
            let id = chosen.map(|(_, finding)| id_of(finding));
            let params =
                Params { uri: request.project.uri(request.file), action, id, reason: None, explain: true };
            offer.data = serde_json::to_value(params).ok();
        }
        offer.diagnostics = Some(diagnostics);
        offer.is_preferred = Some(action == Action::Revert);
        self.actions.push((action, offer));
    }

    /// Lists an action that the user would expect, with what stands in its way.
    fn add_disabled(&mut self, candidate: Candidate<'_>, cause: &Withheld) {
        if matches!(cause, Withheld::NoSafeEdit)
            || !self.request.session.capabilities().shows_disabled_actions
        {
            return;
        }
        let finding = candidate.findings[0];
        let title = match (candidate.title, candidate.action) {
            (Some(title), _) => title,
            (None, Action::Revert) => fixes::revert_title(finding),
            (None, Action::Accept) => format!("Accept {}", fixes::subject(finding)),
            (None, Action::UpdateReferences) => {
                fixes::update_title(finding, &self.request.updatable(finding))
            }
            (None, _) => return,
        };
        let disabled = Some(CodeActionDisabled { reason: printable(&cause.to_string()) });
        let offer =
            CodeAction { title, kind: Some(CodeActionKind::QUICKFIX), disabled, ..Default::default() };
        self.actions.push((candidate.action, offer));
    }

    /// The first group is the one that the user most likely means, so its actions always come with their edits.
    fn add_for_group(&mut self, group: &Group<'_>, is_first: bool) {
        let finding = group.findings[0];
        let candidate = |action, title: Option<String>| Candidate {
            action,
            file: group.file,
            findings: &group.findings,
            title: if is_first { None } else { title },
            is_essential: is_first,
        };
        let is_mention = finding.mention().is_some();
        let mentions = self.request.updatable(finding);
        // A stale mention's Revert already replaces the others in its file.
        if mentions.iter().any(|mention| !is_mention || mention.range.file != finding.range.file) {
            self.add(candidate(Action::UpdateReferences, Some(fixes::update_title(finding, &mentions))));
        }
        if finding.accepted.is_some() {
            self.add(candidate(Action::Withdraw, None));
            return;
        }
        // A stale mention may have no new name, and a copy may be code, so their Revert is listed only with an edit.
        let revert_title =
            if is_mention || finding.copy().is_some() { None } else { Some(fixes::revert_title(finding)) };
        if fixes::revert_title_needs_edit(finding) {
            self.add(Candidate { is_essential: true, ..candidate(Action::Revert, None) });
        } else {
            self.add(candidate(Action::Revert, revert_title));
        }
        self.add(candidate(Action::Compatible, None));

        let all_findings = self.request.results.complete();
        for (position, finding) in group.findings.iter().enumerate().take(MAX_ACCEPTS) {
            let Some(file) = all_findings.file(finding.tool_file) else { continue };
            let is_essential = is_first && position == 0;
            self.add(Candidate {
                action: Action::Accept,
                file,
                findings: &[*finding],
                title: None,
                is_essential,
            });
        }
    }

    fn count(&self, selection: Selection<'_>) -> usize {
        self.request.findings().filter(|(_, finding)| selection.contains(finding)).count()
    }

    /// `None` where the Revert of a single change does the same.
    fn title_of_bulk_revert(&self, selection: Selection<'_>) -> Option<String> {
        let changes = self.count(selection);
        if changes < 2 || !self.request.findings().any(|(_, finding)| selection.reverts(finding)) {
            return None;
        }
        Some(selection.revert_title(changes))
    }

    fn add_bulk(&mut self, action: Action, group: &Group<'_>, title: String) {
        let is_essential = action == Action::RevertAll;
        let findings = &group.findings[..1];
        self.add(Candidate { action, file: group.file, findings, title: Some(title), is_essential });
    }

    /// Revert all, Accept all, and Revert tool for each tool of `groups`.
    fn add_bulk_actions(&mut self, groups: &[Group<'_>]) {
        let Some(first) = groups.iter().find(|group| group.findings[0].accepted.is_none()) else { return };
        let whole_file = Selection::File(self.request.file);
        if let Some(title) = self.title_of_bulk_revert(whole_file) {
            self.add_bulk(Action::RevertAll, first, title);
        }
        let changes = self.count(whole_file);
        if changes > 1 {
            self.add_bulk(Action::AcceptAll, first, accept_all_title(changes));
        }
        let mut tools = FxHashSet::default();
        for group in groups {
            let finding = group.findings[0];
            if finding.is_problem()
                && tools.insert((&finding.target.tool, &finding.scope))
                && let Some(title) = self.title_of_bulk_revert(Selection::Tool(finding))
            {
                self.add_bulk(Action::RevertTool, group, title);
            }
        }
    }
}

fn actions(request: &Request, params: &CodeActionParams) -> Option<Vec<CodeAction>> {
    if !request.project.is_compared_as_is(request.file) {
        return None;
    }
    let groups = group_by_edit(requested_findings(request, params));
    let mut list = ActionList::new(request, groups.first()?.file);
    for (index, group) in groups.iter().enumerate() {
        list.add_for_group(group, index == 0);
    }
    list.add_bulk_actions(&groups);
    list.actions.sort_by_key(|(action, _)| *action as u8);
    Some(list.actions.into_iter().map(|(_, offer)| offer).collect())
}

fn wants_quick_fixes(context: &CodeActionContext) -> bool {
    let kinds = context.only.as_deref().unwrap_or_default();
    kinds.is_empty() || kinds.iter().any(|kind| matches!(kind.as_str(), "" | "quickfix"))
}

fn as_command(action: CodeAction) -> CodeActionOrCommand {
    Command::new(action.title, COMMAND.to_owned(), Some(Vec::from_iter(action.data))).into()
}

impl Backend {
    pub(super) async fn code_actions(&self, params: CodeActionParams) -> Result<CodeActionResponse> {
        if !wants_quick_fixes(&params.context) {
            return Ok(Vec::new());
        }
        let uri = params.text_document.uri.clone();
        let actions = self.answer(&uri, Freshness::Recent, move |request| actions(request, &params)).await?;
        let actions = actions.unwrap_or_default().into_iter();
        if self.0.capabilities().only_commands {
            return Ok(actions.map(as_command).collect());
        }
        Ok(actions.map(CodeActionOrCommand::CodeAction).collect())
    }

    /// `data` is what the action was listed with.
    async fn deferred_edit(&self, data: Option<serde_json::Value>) -> Result<WorkspaceEdit> {
        let params = serde_json::from_value(data.unwrap_or_default())
            .map_err(|error| Error::invalid_params(error.to_string()))?;
        self.fix(params)
            .await?
            .ok_or(Error::invalid_params("the file has changed since this action was offered"))
    }

    pub(super) async fn resolve(&self, action: CodeAction) -> Result<CodeAction> {
        if action.edit.is_some() || action.disabled.is_some() {
            return Ok(action);
        }
        Ok(CodeAction { edit: Some(self.deferred_edit(action.data.clone()).await?), ..action })
    }

    pub(super) async fn execute(&self, mut params: ExecuteCommandParams) -> Result<()> {
        if params.command != COMMAND {
            return Err(Error::invalid_params(format!("the only command is {COMMAND}")));
        }
        let edit = self.deferred_edit(params.arguments.pop()).await?;
        self.0.client.apply_edit(edit).await?;
        Ok(())
    }
}
