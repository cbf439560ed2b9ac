//! `toolwatch/fix`: the edit for a change that a report named, in any severity. Code actions get their edits here too.

use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::{self, ErrorCode};
use tower_lsp::lsp_types::{Url, WorkspaceEdit};

use super::withheld::Withheld;
use super::{Backend, Request};
use crate::analysis::{FileFindings, FixInput};
use crate::checks::Finding;
use crate::fixes::{self, Fix, Selection};
use crate::index::Mention;
use crate::server::changed_files::Freshness;
use crate::server::checked::findings_in;
use crate::text::{FileId, count, printable};

/// LSP's `RequestFailed`, whose message editors show.
const REQUEST_FAILED: ErrorCode = ErrorCode::ServerError(-32803);

/// In the order in which code actions are listed.
#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Action {
    Revert,
    Compatible,
    UpdateReferences,
    RevertTool,
    RevertAll,
    Accept,
    AcceptAll,
    Withdraw,
}

#[derive(Deserialize, Serialize)]
pub(in crate::server) struct Params {
    pub uri: Url,
    pub(super) action: Action,
    /// The finding, by [`id_of`]. Without one, the action is for the whole file.
    pub id: Option<String>,
    /// What an acceptance gives as its reason.
    pub reason: Option<String>,
    /// Whether a fix that is withheld is an error that says why. Null then means that the change is gone.
    #[serde(default)]
    pub explain: bool,
}

/// The finding that an action is for, with its tool file.
pub(super) type Chosen<'a> = (&'a FileFindings, &'a Finding);

/// An opaque key. It stays the same while the text around the change is edited.
pub(super) fn id_of(finding: &Finding) -> String {
    format!("{} {}", finding.target, finding.message())
}

pub(super) fn accept_all_title(changes: usize) -> String {
    format!("Accept all breaking and risky changes in this file ({})", count(changes, "change"))
}

impl Request {
    /// The findings whose range is in the request's file. It waits for a pending search.
    pub(super) fn findings(&self) -> impl Iterator<Item = Chosen<'_>> + Clone {
        findings_in(&self.results.complete().files, self.file)
    }

    /// The mentions that still have the old name of this rename, or of this stale mention.
    pub(super) fn updatable(&self, finding: &Finding) -> Vec<Mention> {
        fixes::updatable(
            self.results.complete().findings(),
            finding,
            self.session.capabilities().confirms_edits,
        )
    }

    /// Gives the action's title and its edit.
    pub(super) fn edit(
        &self,
        action: Action,
        chosen: Option<Chosen<'_>>,
        reason: Option<&str>,
    ) -> Result<(String, WorkspaceEdit), Withheld> {
        let mentions = match chosen {
            Some((_, finding)) if action == Action::UpdateReferences => self.updatable(finding),
            _ => Vec::new(),
        };
        let fix = match chosen {
            _ if action == Action::AcceptAll => self.accept_all(chosen, reason),
            _ if action == Action::RevertAll => self.revert_selection(Selection::File(self.file)),
            Some(chosen) => self.fix_finding(action, chosen, &mentions, reason),
            None => Err(Withheld::NoSafeEdit),
        };
        let Fix { title, mut change } = match fix {
            Ok(fix) => fix,
            Err(Withheld::NoSafeEdit) => {
                let mentioned = mentions.iter().map(|mention| mention.range.file);
                return Err(self.first_obstacle(std::iter::once(self.file).chain(mentioned)));
            }
            Err(cause) => return Err(cause),
        };
        if matches!(action, Action::Revert | Action::RevertTool | Action::RevertAll) {
            change = fixes::take_back_mentions(
                &self.results.workspace,
                self.results.complete().findings(),
                change,
            );
        }
        match self.edit_of_mentions(&change, &mentions) {
            Some(edit) => Ok((title, edit)),
            None => Err(self.first_obstacle(change.edits.keys().copied())),
        }
    }

    /// Why no edit to these files came about.
    fn first_obstacle(&self, mut files: impl Iterator<Item = FileId>) -> Withheld {
        files.find_map(|file| self.ensure_editable(file).err()).unwrap_or(Withheld::NoSafeEdit)
    }

    fn fix_finding(
        &self,
        action: Action,
        (file, finding): Chosen<'_>,
        mentions: &[Mention],
        reason: Option<&str>,
    ) -> Result<Fix, Withheld> {
        let workspace = &self.results.workspace;
        let fix = match action {
            Action::Revert if finding.mention().is_some() => {
                fixes::replace_in_file(workspace, &file.findings, finding)
            }
            Action::Revert if finding.copy().is_some() => {
                fixes::update_copy(workspace, &file.findings, finding)
            }
            Action::Revert => self.fix_from_analysis(finding, fixes::revert),
            Action::Compatible => self.fix_from_analysis(finding, fixes::compatible),
            Action::UpdateReferences => fixes::update_references(workspace, finding, mentions),
            Action::RevertTool => return self.revert_selection(Selection::Tool(finding)),
            Action::Accept => return self.accept((file, finding), reason),
            Action::Withdraw => fixes::withdraw(workspace, &file.pair, finding),
            Action::RevertAll | Action::AcceptAll => None,
        };
        match (fix, &file.pair.old_error) {
            (Some(fix), _) => Ok(fix),
            (None, Some(error)) if action == Action::Revert => {
                let error = error.clone().in_baseline(&workspace.old().label);
                Err(Withheld::Unreadable(error.in_file(file.pair.path())))
            }
            (None, _) => Err(Withheld::NoSafeEdit),
        }
    }

    fn fix_from_analysis(
        &self,
        finding: &Finding,
        make: fn(&FixInput, &Finding) -> Option<Fix>,
    ) -> Option<Fix> {
        self.results.with_analysis(finding.tool_file, &self.cancellation, |analysis| {
            make(analysis, analysis.find(finding)?)
        })
    }

    fn revert_selection(&self, selection: Selection<'_>) -> Result<Fix, Withheld> {
        let mut tool_files = Vec::new();
        for file in &self.results.complete().files {
            if file.findings.iter().any(|finding| selection.reverts(finding)) {
                tool_files.push(file.pair.file);
            }
        }
        let Some((&first, others)) = tool_files.split_first() else { return Err(Withheld::NoSafeEdit) };
        self.results
            .with_analysis(first, &self.cancellation, |analysis| selection.revert(analysis, others))
            .ok_or(Withheld::NoSafeEdit)
    }

    fn accept(&self, (file, finding): Chosen<'_>, reason: Option<&str>) -> Result<Fix, Withheld> {
        let workspace = &self.results.workspace;
        if let Some(fix) = fixes::accept(workspace, &file.pair, finding, reason) {
            return Ok(fix);
        }
        match fixes::accept_all(workspace, [(&file.pair, finding)], reason) {
            Err(cause) => Err(Withheld::Unreadable(cause)),
            Ok(_) => Err(Withheld::NoSafeEdit),
        }
    }

    /// For the tool of the `chosen` finding, or else for the whole file.
    fn accept_all(&self, chosen: Option<Chosen<'_>>, reason: Option<&str>) -> Result<Fix, Withheld> {
        let selection = match chosen {
            Some((_, finding)) => Selection::Tool(finding),
            None => Selection::File(self.file),
        };
        let selected = self.findings().filter(|(_, finding)| selection.contains(finding));
        let selected: Vec<_> = selected.map(|(file, finding)| (&file.pair, finding)).collect();
        let title = accept_all_title(selected.len());
        let change =
            fixes::accept_all(&self.results.workspace, selected, reason).map_err(Withheld::Unreadable)?;
        if change.is_empty() {
            return Err(Withheld::NoSafeEdit);
        }
        Ok(Fix { title, change })
    }

    /// `Ok(None)` if the change is no longer there, as after a second click.
    fn requested_edit(&self, params: &Params) -> Result<Option<WorkspaceEdit>, Withheld> {
        let errors = &self.results.before_search.errors;
        let error = errors.iter().find(|error| error.file.as_deref() == Some(self.file.path()));
        let chosen = match &params.id {
            Some(id) if params.action != Action::RevertAll => {
                self.findings().find(|(_, finding)| id_of(finding) == *id)
            }
            _ => None,
        };
        let is_gone = match (&params.id, params.action) {
            (_, Action::RevertAll) | (None, _) => !self.findings().any(|(_, finding)| finding.is_problem()),
            (Some(_), Action::Withdraw) => chosen.is_none_or(|(_, finding)| finding.accepted.is_none()),
            (Some(_), Action::Accept) => chosen.is_none_or(|(_, finding)| finding.accepted.is_some()),
            (Some(_), _) => chosen.is_none(),
        };
        if is_gone || !self.project.is_compared_as_is(self.file) {
            return match error {
                Some(error) => Err(Withheld::Unreadable(error.clone())),
                None => Ok(None),
            };
        }
        let (_, edit) = self.edit(params.action, chosen, params.reason.as_deref())?;
        Ok(Some(edit))
    }
}

impl Backend {
    pub(super) async fn fix(&self, params: Params) -> jsonrpc::Result<Option<WorkspaceEdit>> {
        let (uri, explain) = (params.uri.clone(), params.explain);
        match self
            .answer(&uri, Freshness::Exact, move |request| Some(request.requested_edit(&params)))
            .await?
        {
            Some(Ok(edit)) => Ok(edit),
            Some(Err(cause)) if explain => Err(jsonrpc::Error {
                code: REQUEST_FAILED,
                message: printable(&cause.to_string()).into(),
                data: None,
            }),
            Some(Err(_)) | None => Ok(None),
        }
    }
}
