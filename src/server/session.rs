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
use super::repo_state::{RepoState, RepoStateKey};
use crate::git::{real_path, root_of};
use crate::text::{Encoding, FileId};

/// What the client said that it can do.
#[derive(Clone, Copy, Default)]
pub(super) struct ClientCapabilities {
    pub encoding: Encoding,
    pub versioned_edits: bool,
    pub creates_files: bool,
    /// It asks the user before it makes an edit that is marked so.
    pub confirms_edits: bool,
    /// It takes only commands for code actions.
    pub only_commands: bool,
    /// It asks for the edit of a code action once that is chosen.
    pub resolves_edits: bool,
    /// It shows a code action that cannot be chosen, with the reason.
    pub shows_disabled_actions: bool,
    pub shows_progress: bool,
    pub refreshes_lenses: bool,
    pub answers_configuration: bool,
    pub only_plain_text: bool,
    /// It shows the repository's changes, and wants to hear when they may differ.
    pub has_changes_view: bool,
}

/// The settings that come from the editor, and not from `.toolwatch.yaml`.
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
    pub fix_lock: Arc<tokio::sync::Mutex<()>>,
}

/// `None` unless the URI names a local file.
pub(super) fn path_of(uri: &Url) -> Option<PathBuf> {
    if uri.scheme() != "file" {
        return None;
    }
    uri.to_file_path().ok()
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
            fix_lock: Default::default(),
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
        let mut documents = Vec::new();
        for document in self.documents.lock().values() {
            if let Some((home, file)) = document.home()
                && std::ptr::eq(&*home, project)
            {
                documents.push((document.clone(), file));
            }
        }
        documents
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
        let spelled_root = path.ancestors().find(|folder| real_path(folder) == root).unwrap_or(&root);
        let project = Project::start(self, &root, Url::from_file_path(spelled_root).ok()?);
        Some(projects.entry(root).or_insert(project).clone())
    }

    /// The repository of a file, open or not, and the file's path there.
    pub fn home_of(self: &Arc<Self>, uri: &Url) -> Option<(Arc<Project>, FileId)> {
        if let Some(document) = self.document(uri) {
            return document.home();
        }
        let path = path_of(uri)?;
        let project = self.project_of(&path)?;
        let file = project.file(&real_path(&path));
        Some((project, file))
    }

    /// The baseline and the settings, as they are at this moment.
    pub fn repo_state(&self, project: &Project) -> Arc<RepoState> {
        let unsaved = self.documents.lock().values().find_map(|document| document.unsaved_settings(project));
        let base = self.options.lock().base.clone();
        project.state(RepoStateKey::new(&project.root, base, unsaved))
    }

    /// For when a file other than a buffer may have changed.
    pub fn files_changed(&self) {
        for project in self.projects() {
            project.files_changed();
        }
        self.report_changed();
    }

    /// Tells a view of all changes to ask for the report again.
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
