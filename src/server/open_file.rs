//! An open document of a repository, as the last check saw it.

use std::sync::Arc;

use tower_lsp::lsp_types::Url;

use super::document::DocumentState;
use super::pending_edits::PendingEdits;
use crate::error::Error;
use crate::files::Source;
use crate::settings::{FILE_NAME, Settings};
use crate::text::{FileId, Span};

#[derive(Clone)]
pub(super) struct OpenFile {
    pub uri: Url,
    pub file: FileId,
    pub state: DocumentState,
    /// The buffer's text.
    pub source: Arc<Source>,
    /// Whether the buffer is compared in place of the file on disk. It is not if git ignores the file, or
    /// if the file was deleted while its tab stayed open.
    pub is_live: bool,
    /// Present when the buffer cannot be compared, so that its findings are those of an earlier text. These
    /// are the edits from that text to the buffer.
    pub pending_edits: Option<PendingEdits>,
    /// A fault that the workspace does not report: a mistake in unsaved settings, or a failure of git.
    pub error: Option<Error>,
    last_comparable: Option<Arc<Source>>,
    edits_since_comparable: PendingEdits,
}

impl OpenFile {
    /// `previous` is the same document before the edits in `state`.
    pub fn new(uri: Url, file: FileId, state: DocumentState, previous: Option<OpenFile>) -> Self {
        let source = Arc::new(Source::new(state.buffer.text(), file.path()));
        let error = if file.path() == FILE_NAME { Settings::parse(source.text()).err() } else { None };
        let (last_comparable, mut edits_since_comparable) = match previous {
            // A document that nobody has typed in was closed and opened again, and starts afresh.
            Some(previous) if state.is_typed_in => {
                (previous.last_comparable, previous.edits_since_comparable)
            }
            _ => (None, PendingEdits::default()),
        };
        edits_since_comparable.append(state.edits.clone());
        Self {
            uri,
            file,
            state,
            source,
            is_live: true,
            pending_edits: None,
            error,
            last_comparable,
            edits_since_comparable,
        }
    }

    pub fn revision(&self) -> u64 {
        self.state.buffer.revision
    }

    /// Keeps the buffer's text, for the time when a later one does not parse.
    pub fn mark_comparable(&mut self) {
        self.last_comparable = Some(self.source.clone());
        self.edits_since_comparable = PendingEdits::default();
        self.pending_edits = None;
    }

    /// Gives the last text that could be compared, if there is one to stand in for the buffer.
    pub fn fall_back_to_last_comparable(&mut self) -> Option<Arc<Source>> {
        self.pending_edits = None;
        if !self.is_live {
            return None;
        }
        let earlier = self.last_comparable.clone()?;
        self.pending_edits = Some(self.edits_since_comparable.or_diff(earlier.text(), self.source.text()));
        Some(earlier)
    }

    /// Where a span of the compared text is in the buffer.
    pub fn span_in_buffer(&self, span: Span) -> Span {
        match &self.pending_edits {
            Some(edits) => edits.move_span(span),
            None => span,
        }
    }
}
