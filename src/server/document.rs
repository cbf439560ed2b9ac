//! An open document, as the editor's notifications keep it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use ropey::Rope;
use tower_lsp::lsp_types::{TextDocumentContentChangeEvent, TextDocumentItem, Url};

use super::buffer::Buffer;
use super::pending_edits::PendingEdits;
use super::project::Project;
use super::session::{Session, path_of};
use super::typing::Burst;
use crate::git::{FileStamp, real_path, root_of};
use crate::settings::FILE_NAME;
use crate::text::FileId;

/// A document at one moment.
#[derive(Clone)]
pub(super) struct DocumentState {
    pub buffer: Buffer,
    /// The edits that no check has seen yet.
    pub edits: PendingEdits,
    /// The stamp of the file on disk when the buffer last changed.
    pub on_disk: FileStamp,
    /// Whether it has changed since it was opened.
    pub is_typed_in: bool,
    /// Present if the last change was a keystroke.
    pub burst: Option<Burst>,
}

pub(super) struct Document {
    pub uri: Url,
    /// `None` for a document that is no file, such as an untitled one.
    path: Option<PathBuf>,
    state: Mutex<DocumentState>,
    /// Its repository, and its path there.
    home: Mutex<Option<(Arc<Project>, FileId)>>,
}

fn stamp(path: Option<&Path>) -> FileStamp {
    FileStamp::of(path.unwrap_or(Path::new("")))
}

impl Document {
    pub fn new(session: &Session, item: TextDocumentItem) -> Self {
        let path = path_of(&item.uri);
        let state = DocumentState {
            buffer: Buffer::new(&item.text, Some(item.version), session.capabilities().encoding),
            edits: PendingEdits::default(),
            on_disk: stamp(path.as_deref()),
            is_typed_in: false,
            burst: None,
        };
        Self { uri: item.uri, path, state: Mutex::new(state), home: Mutex::default() }
    }

    pub fn change(&self, version: i32, changes: &[TextDocumentContentChangeEvent]) {
        let mut state = self.state.lock();
        for change in changes {
            let splice = state.buffer.apply(change);
            state.edits.push(splice);
            state.burst = splice.and_then(|splice| Burst::after(state.burst, splice, &change.text));
        }
        state.buffer.version = Some(version);
        state.on_disk = stamp(self.path.as_deref());
        state.is_typed_in = true;
    }

    pub fn buffer(&self) -> Buffer {
        self.state.lock().buffer.clone()
    }

    pub fn revision(&self) -> u64 {
        self.state.lock().buffer.revision
    }

    /// The keystrokes that have not yet been followed by a pause.
    pub fn ongoing_burst(&self) -> Option<Burst> {
        self.state.lock().burst.filter(Burst::is_ongoing)
    }

    /// The state, with the edits since the last call.
    pub fn take_state(&self) -> DocumentState {
        let mut state = self.state.lock();
        let edits = std::mem::take(&mut state.edits);
        DocumentState { edits, ..state.clone() }
    }

    /// Its repository, and its path there.
    pub fn home(&self) -> Option<(Arc<Project>, FileId)> {
        self.home.lock().clone()
    }

    /// Looks for the repository again, since one may be made or deleted around an open document. Says whether
    /// the answer has changed.
    pub fn update_home(&self, session: &Arc<Session>) -> bool {
        let Some(path) = &self.path else { return false };
        let real = real_path(path);
        let earlier = self.home();
        if root_of(&real) == earlier.as_ref().map(|(project, _)| project.root.as_path()) {
            return false;
        }
        let home = session.project_of(path).map(|project| {
            let file = project.file(&real);
            (project, file)
        });
        self.home.lock().clone_from(&home);
        for (project, _) in earlier.iter().chain(&home) {
            project.files_changed();
        }
        true
    }

    /// The buffer, if this is the project's settings file and the file has not been written since the last edit.
    pub fn unsaved_settings(&self, project: &Project) -> Option<Rope> {
        if !self.path.as_ref()?.ends_with(FILE_NAME) {
            return None;
        }
        let (home, file) = self.home()?;
        if home.root != project.root || file.path() != FILE_NAME {
            return None;
        }
        let on_disk = stamp(self.path.as_deref());
        let state = self.state.lock();
        if state.on_disk != on_disk {
            return None;
        }
        Some(state.buffer.rope.clone())
    }
}
