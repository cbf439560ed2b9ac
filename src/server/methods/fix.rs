//! `toolwatch/fix`: the edit for a change that a report named, in any severity. Code actions come here too.

use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Url, WorkspaceEdit};

use super::{Backend, Request};
use crate::analysis::{FileFindings, FixInput};
use crate::checks::Finding;
use crate::fixes::{self, Fix, Selection};
use crate::index::Mention;
use crate::server::analysis::standing_in;
use crate::server::changed_files::Freshness;
use crate::text::count;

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
    pub id: Option<String>,
    pub reason: Option<String>,
}

/// Stays the same while the text around the change is edited.
pub(super) fn id_of(finding: &Finding) -> String {
    format!("{} {}", finding.target, finding.message())
}

pub(super) fn accept_all_title(changes: usize) -> String {
    format!("Accept all breaking and risky changes in this file ({})", count(changes, "change"))
}

impl Request {
    /// The findings that stand in the request's file, once a pending search has ended.
    pub(super) fn findings(&self) -> impl Iterator<Item = (&FileFindings, &Finding)> + Clone {
        standing_in(&self.results.complete().files, self.file)
    }

    fn revert_many(&self, selection: Selection<'_>) -> Option<Fix> {
        let all = self.results.complete().files.iter();
        let files = all.filter(|file| file.findings.iter().any(|finding| selection.reverts(finding)));
        let files: Vec<_> = files.map(|file| file.pair.file).collect();
        self.results.with_analysis(*files.first()?, &self.cancellation, |analysis| {
            selection.revert(analysis, &files[1..])
        })
    }

    /// The places that still have the old name of this rename, or of this stale name.
    pub(super) fn updatable(&self, _file: &FileFindings, finding: &Finding) -> Vec<Mention> {
        fixes::updatable(
            self.results.complete().findings(),
            finding,
            self.session.capabilities().confirms_edits,
        )
    }

    /// The title and the edit.
    pub(super) fn edit(
        &self,
        action: Action,
        about: Option<(&FileFindings, &Finding)>,
        reason: Option<&str>,
    ) -> Option<(String, WorkspaceEdit)> {
        let Fix { title, mut change } = self.fix(action, about, reason)?;
        if matches!(action, Action::Revert | Action::RevertTool | Action::RevertAll) {
            change = fixes::take_back_mentions(
                &self.results.workspace,
                self.results.complete().findings(),
                change,
            );
        }
        let mentions = about
            .filter(|_| action == Action::UpdateReferences)
            .map(|(file, finding)| self.updatable(file, finding));
        Some((title, self.edit_of_mentions(&change, &mentions.unwrap_or_default())?))
    }

    fn fix(
        &self,
        action: Action,
        about: Option<(&FileFindings, &Finding)>,
        reason: Option<&str>,
    ) -> Option<Fix> {
        let workspace = &self.results.workspace;
        let alone = |make: fn(&FixInput, &Finding) -> Option<Fix>| {
            let finding = about?.1;
            self.results.with_analysis(finding.tool_file, &self.cancellation, |analysis| {
                make(analysis, analysis.find(finding)?)
            })
        };
        match action {
            Action::Revert if about?.1.mention().is_some() => {
                about.and_then(|(file, finding)| fixes::replace_in_file(workspace, &file.findings, finding))
            }
            Action::UpdateReferences => about.and_then(|(file, finding)| {
                fixes::update_references(workspace, finding, &self.updatable(file, finding))
            }),
            Action::Revert => alone(fixes::revert),
            Action::Compatible => alone(fixes::compatible),
            Action::RevertTool => self.revert_many(Selection::Tool(about?.1)),
            Action::RevertAll => self.revert_many(Selection::File(self.file)),
            Action::Accept => {
                about.and_then(|(file, finding)| fixes::accept(workspace, &file.pair, finding, reason))
            }
            Action::Withdraw => {
                about.and_then(|(file, finding)| fixes::withdraw(workspace, &file.pair, finding))
            }
            Action::AcceptAll => {
                let selection =
                    about.map_or(Selection::File(self.file), |(_, finding)| Selection::Tool(finding));
                let chosen = self.findings().filter(|(_, finding)| selection.holds(finding));
                let change =
                    fixes::accept_all(workspace, chosen.clone().map(|(file, one)| (&file.pair, one)), reason)
                        .ok()?;
                (!change.is_empty()).then(|| Fix { title: accept_all_title(chosen.count()), change })
            }
        }
    }
}

impl Backend {
    pub(super) async fn fix(
        &self,
        Params { uri, action, id, reason }: Params,
    ) -> Result<Option<WorkspaceEdit>> {
        self.answer(&uri, Freshness::Exact, move |request| {
            let about = match id.filter(|_| action != Action::RevertAll) {
                Some(id) => Some(request.findings().find(|(_, finding)| id_of(finding) == id)?),
                None => None,
            };
            request.analysis.is_exact(request.file).then_some(())?;
            Some(request.edit(action, about, reason.as_deref())?.1)
        })
        .await
    }
}
