//! `toolwatch/baseline`: a file as the baseline has it, for a diff view.

use serde::Serialize;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::TextDocumentIdentifier;

use super::Backend;
use crate::git::real_path;
use crate::server::session::Session;

#[derive(Serialize)]
pub(in crate::server) struct Committed {
    label: String,
    /// `None` for a new file.
    text: Option<String>,
}

fn committed(session: &Session, file: &TextDocumentIdentifier) -> std::result::Result<Committed, String> {
    let path = real_path(&file.uri.to_file_path().map_err(|()| "this is not a file on disk")?);
    let project = session.project_of(&path).ok_or("this file is not in a git repository")?;
    let (standing, path) = (session.standing(&project), project.relative(&path));
    let (repo, baseline) = standing.git.as_ref().map_err(ToString::to_string)?;
    let survey = project.surveyor.prompt(&standing);
    let renamed = survey.files.iter().flatten().find(|changed| changed.path == path);
    let source =
        repo.committed(baseline.commit.as_deref(), renamed.map_or(&path, |changed| &changed.old_path));
    let text = source.map_err(|error| error.to_string())?.map(|source| source.text().to_owned());
    Ok(Committed { label: baseline.label.clone(), text })
}

impl Backend {
    pub(super) async fn baseline(&self, file: TextDocumentIdentifier) -> Result<Committed> {
        self.on_pool(move |session| committed(session, &file)).await?.map_err(Error::invalid_params)
    }
}
