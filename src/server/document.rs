//! An open document.

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use ropey::Rope;
use tower_lsp::lsp_types::{TextDocumentContentChangeEvent, TextDocumentItem, Url};

use super::buffer::Buffer;
use super::pending_edits::PendingEdits;
use super::project::Project;
use super::session::Session;
use super::typing::Burst;
use crate::git::{FileStamp, real_path, root_of};
use crate::settings::FILE_NAME;
use crate::text::FileId;

/// A document at one moment.
#[derive(Clone)]
pub(super) struct DocumentState {
    pub buffer: Buffer,
    /// The edits that no analysis has seen.
    pub edits: PendingEdits,
    /// How the file stood on disk when the buffer last changed.
    pub on_disk: FileStamp,
    pub is_typed_in: bool,
    pub burst: Option<Burst>,
}

pub(super) struct Document {
    pub uri: Url,
    path: Option<PathBuf>,
    state: Mutex<DocumentState>,
    /// Its repository, and its path there.
    home: Mutex<Option<(Arc<Project>, FileId)>>,
}

fn stamp(path: Option<&PathBuf>) -> FileStamp {
    FileStamp::of(path.map_or("".as_ref(), PathBuf::as_path))
}

impl Document {
    pub fn new(session: &Session, item: TextDocumentItem) -> Self {
        let path = item.uri.to_file_path().ok().filter(|_| item.uri.scheme() == "file");
        let state = DocumentState {
            buffer: Buffer::new(&item.text, Some(item.version), session.capabilities().encoding),
            edits: PendingEdits::default(),
            on_disk: stamp(path.as_ref()),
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
        (state.on_disk, state.is_typed_in) = (stamp(self.path.as_ref()), true);
    }

    pub fn buffer(&self) -> Buffer {
        self.state.lock().buffer.clone()
    }

    pub fn revision(&self) -> u64 {
        self.state.lock().buffer.revision
    }

    /// The state, with the edits since the last call.
    pub fn take_state(&self) -> DocumentState {
        let mut state = self.state.lock();
        let edits = std::mem::take(&mut state.edits);
        DocumentState { edits, ..state.clone() }
    }

    pub fn home(&self) -> Option<(Arc<Project>, FileId)> {
        self.home.lock().clone()
    }

    /// Finds the repository, which may be made or deleted around an open document. Says whether it is another.
    pub fn find_home(&self, session: &Arc<Session>) -> bool {
        let Some(path) = &self.path else { return false };
        let (real, earlier) = (real_path(path), self.home());
        if root_of(&real) == earlier.as_ref().map(|(project, _)| project.root.as_path()) {
            return false;
        }
        let home = session.project_of(path).map(|project| {
            let file = project.file(&real);
            (project, file)
        });
        self.home.lock().clone_from(&home);
        earlier.iter().chain(&home).for_each(|(project, _)| project.files_changed());
        true
    }

    /// The text of an open settings file, unless the file has been written since.
    pub fn settings_draft(&self, project: &Project) -> Option<Rope> {
        self.path.as_ref().filter(|path| path.ends_with(FILE_NAME))?;
        self.home().filter(|(own, file)| own.root == project.root && file.path() == FILE_NAME)?;
        let (on_disk, state) = (stamp(self.path.as_ref()), self.state.lock());
        (state.on_disk == on_disk).then(|| state.buffer.rope.clone())
    }
}
