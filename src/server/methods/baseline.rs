//! `toolwatch/baseline`: a file as the baseline has it, for a diff view.

use serde::Serialize;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::TextDocumentIdentifier;

use super::Backend;
use crate::server::changed_files::Freshness;

#[derive(Serialize)]
pub(in crate::server) struct Committed {
    label: String,
    /// `None` for a new file.
    text: Option<String>,
}

impl Backend {
    pub(super) async fn baseline(&self, document: TextDocumentIdentifier) -> Result<Committed> {
        let home = self.0.home_of(&document.uri);
        let (project, file) = home.ok_or(Error::invalid_params("this file is not in a git repository"))?;
        let analysis = project.analysis(Freshness::Cheap).await.ok_or(Error::internal_error())?;
        let read = move || {
            let workspace = &analysis.results.as_ref().map_err(Clone::clone)?.workspace;
            let (old, file) = (workspace.old(), workspace.pair(file).map_or(file, |pair| pair.old_file));
            let text = old.files.read(file.path())?.map(|source| source.text().to_owned());
            Ok(Committed { label: old.label.clone(), text })
        };
        self.on_pool(move |_| read())
            .await?
            .map_err(|error: crate::Error| Error::invalid_params(error.to_string()))
    }
}
