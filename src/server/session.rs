//! What the handlers share: the client, its open documents, and their repositories.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use tower_lsp::Client;
use tower_lsp::lsp_types::Url;
use tower_lsp::lsp_types::notification::Notification;

use super::document::Document;
use super::project::{Project, Standing};
use crate::git::root_of;
use crate::settings::FILE_NAME;
use crate::text::Encoding;

/// What the client said that it can do.
#[derive(Clone, Copy, Default)]
pub(super) struct ClientCapabilities {
    pub encoding: Encoding,
    pub versioned_edits: bool,
    pub creates_files: bool,
    pub refreshes_lenses: bool,
    pub answers_configuration: bool,
    pub only_plain_text: bool,
    /// It shows the repository's changes, and wants to hear when they may differ.
    pub has_changes_view: bool,
}

/// The editor's own settings.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Options {
    pub base: Option<String>,
    pub hints: bool,
}

pub(super) struct Session {
    pub client: Client,
    pub capabilities: OnceLock<ClientCapabilities>,
    pub options: Mutex<Options>,
    pub folders: Mutex<Vec<PathBuf>>,
    pub documents: Mutex<FxHashMap<Url, Arc<Document>>>,
    pub projects: Mutex<FxHashMap<PathBuf, Arc<Project>>>,
}

enum ReportChanged {}

impl Notification for ReportChanged {
    type Params = serde_json::Value;
    const METHOD: &'static str = "toolwatch/reportChanged";
}

impl Session {
    pub fn new(client: Client) -> Self {
        Self {
            client,
            capabilities: Default::default(),
            options: Default::default(),
            folders: Default::default(),
            documents: Default::default(),
            projects: Default::default(),
        }
    }

    pub fn capabilities(&self) -> ClientCapabilities {
        self.capabilities.get().copied().unwrap_or_default()
    }

    pub fn document(&self, uri: &Url) -> Option<Arc<Document>> {
        self.documents.lock().get(uri).cloned()
    }

    pub fn open_documents(&self) -> Vec<Arc<Document>> {
        self.documents.lock().values().cloned().collect()
    }

    /// The repository that holds this real path.
    pub fn project_of(&self, path: &Path) -> Option<Arc<Project>> {
        let root = root_of(path)?;
        Some(
            self.projects
                .lock()
                .entry(root.to_owned())
                .or_insert_with(|| Arc::new(Project::new(root)))
                .clone(),
        )
    }

    /// The repository's settings file, if it is open.
    pub fn open_settings(&self, root: &Path) -> Option<Arc<Document>> {
        let path = root.join(FILE_NAME);
        let mut open = self.open_documents().into_iter();
        open.find(|document| document.is_settings() && document.real_path().as_ref() == Some(&path))
    }

    /// The baseline and the settings, as they are at this moment.
    pub fn standing(&self, project: &Project) -> Arc<Standing> {
        let base = self.options.lock().base.clone();
        project.standing(base, self.open_settings(&project.root).and_then(|document| document.draft()))
    }

    pub fn review_again(&self, is_affected: impl Fn(&Document) -> bool) {
        self.open_documents()
            .iter()
            .filter(|document| is_affected(document))
            .for_each(|one| one.review_again());
    }

    /// For when a file other than the buffer may have changed.
    pub fn files_changed(&self) {
        self.projects.lock().values().for_each(|project| project.surveyor.expire());
        self.review_again(Document::depends_on_neighbours);
        self.report_changed();
    }

    pub fn report_changed(&self) {
        if self.capabilities().has_changes_view {
            let client = self.client.clone();
            tokio::spawn(
                async move { client.send_notification::<ReportChanged>(serde_json::json!({})).await },
            );
        }
    }

    pub fn refresh_lenses(&self) {
        if self.capabilities().refreshes_lenses {
            let client = self.client.clone();
            tokio::spawn(async move { client.code_lens_refresh().await });
        }
    }
}
