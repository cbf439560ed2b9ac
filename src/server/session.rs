//! What the handlers share: the client, its open documents, and their repositories.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use tower_lsp::Client;
use tower_lsp::lsp_types::Url;
use tower_lsp::lsp_types::notification::Notification;

use super::document::Document;
use super::project::Project;
use super::repo_state::{Inputs, RepoState};
use crate::git::{real_path, root_of};
use crate::text::{Encoding, FileId};

/// What the client said that it can do.
#[derive(Clone, Copy, Default)]
pub(super) struct ClientCapabilities {
    pub encoding: Encoding,
    pub versioned_edits: bool,
    pub creates_files: bool,
    pub deletes_files: bool,
    /// It asks the user before it makes an edit that is marked so.
    pub confirms_edits: bool,
    /// It takes only commands for code actions.
    pub only_commands: bool,
    /// It asks for the edit of a code action once that is chosen.
    pub resolves_edits: bool,
    pub shows_progress: bool,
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
    /// Fixes are worked out one request at a time, so that they leave the other threads to diagnostics.
    pub fixing: Arc<tokio::sync::Mutex<()>>,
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
            fixing: Default::default(),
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

    pub fn documents_of(&self, project: &Project) -> Vec<(Arc<Document>, FileId)> {
        let file = |document: &Document| {
            document.home().filter(|home| std::ptr::eq(&*home.0, project)).map(|home| home.1)
        };
        self.documents
            .lock()
            .values()
            .filter_map(|document| Some((document.clone(), file(document)?)))
            .collect()
    }

    pub fn projects(&self) -> Vec<Arc<Project>> {
        self.projects.lock().values().cloned().collect()
    }

    /// The repository that holds this path, which is as the editor spells it.
    pub fn project_of(self: &Arc<Self>, path: &Path) -> Option<Arc<Project>> {
        let root = root_of(&real_path(path))?.to_owned();
        let mut projects = self.projects.lock();
        if let Some(project) = projects.get(&root) {
            return Some(project.clone());
        }
        let known_as = path.ancestors().find(|folder| real_path(folder) == root).unwrap_or(&root);
        let project = Project::start(self, &root, Url::from_file_path(known_as).ok()?);
        Some(projects.entry(root).or_insert(project).clone())
    }

    /// The repository of a file, open or not, and the file's path there.
    pub fn home_of(self: &Arc<Self>, uri: &Url) -> Option<(Arc<Project>, FileId)> {
        if let Some(document) = self.document(uri) {
            return document.home();
        }
        let path = uri.to_file_path().ok().filter(|_| uri.scheme() == "file")?;
        let project = self.project_of(&path)?;
        let file = project.file(&real_path(&path));
        Some((project, file))
    }

    /// The baseline and the settings, as they are at this moment.
    pub fn repo_state(&self, project: &Project) -> Arc<RepoState> {
        let draft = self.documents.lock().values().find_map(|document| document.settings_draft(project));
        project.state(Inputs::new(&project.root, self.options.lock().base.clone(), draft))
    }

    /// For when a file other than a buffer may have changed.
    pub fn files_changed(&self) {
        self.projects().iter().for_each(|project| project.files_changed());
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
