//! `toolwatch/fix`: the edit for a change that a report named, in any severity.

use serde::Deserialize;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Url, WorkspaceEdit};

use super::{Backend, edits};
use crate::analysis::Finding;
use crate::fixes;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Action {
    Revert,
    RevertTool,
    RevertAll,
    Accept,
}

#[derive(Deserialize)]
pub(in crate::server) struct Params {
    uri: Url,
    action: Action,
    id: Option<String>,
}

/// Stays the same while the text around the change is edited.
pub(super) fn id_of(finding: &Finding) -> String {
    format!("{} {}", finding.target, finding.message())
}

impl Backend {
    pub(super) async fn fix(&self, Params { uri, action, id }: Params) -> Result<Option<WorkspaceEdit>> {
        self.answer(uri, move |session, uri, review| {
            let analysis = review.exact_analysis()?;
            let finding = analysis.findings.iter().find(|finding| Some(id_of(finding)) == id);
            let fix = match action {
                Action::Revert => fixes::revert(&analysis, finding?),
                Action::RevertTool => fixes::revert_all(&analysis, Some(finding?)),
                Action::RevertAll => fixes::revert_all(&analysis, None),
                Action::Accept => return Some(edits::accept(session, uri, review, &analysis, finding?)?.1),
            };
            Some(edits::in_file(session, uri, &review.buffer, &fix?.edits))
        })
        .await
    }
}
