//! `toolwatch/baseline`: a file as the baseline has it, for a diff view.

use serde::Serialize;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::TextDocumentIdentifier;

use super::Backend;
use crate::server::changed_files::Freshness;
use crate::server::checked::CheckedProject;
use crate::text::FileId;

#[derive(Serialize)]
pub(in crate::server) struct BaselineText {
    label: String,
    /// `None` for a new file.
    text: Option<String>,
}

fn read(checked: &CheckedProject, file: FileId) -> std::result::Result<BaselineText, crate::Error> {
    let workspace = &checked.results.as_ref().map_err(Clone::clone)?.workspace;
    // A renamed file has another path in the baseline.
    let old_file = workspace.pair(file).map_or(file, |pair| pair.old_file);
    let source = workspace.old().files.read(old_file.path())?;
    let text = source.map(|source| source.text().to_owned());
    Ok(BaselineText { label: workspace.old().label.clone(), text })
}

impl Backend {
    pub(super) async fn baseline(&self, document: TextDocumentIdentifier) -> Result<BaselineText> {
        let Some((project, file)) = self.0.home_of(&document.uri) else {
            return Err(Error::invalid_params("this file is not in a git repository"));
        };
        let checked = project.check(Freshness::Cheap).await.ok_or(Error::internal_error())?;
        let text = self.on_pool(move |_| read(&checked, file)).await?;
        text.map_err(|error| Error::invalid_params(error.to_string()))
    }
}
