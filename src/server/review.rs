//! What is known about one revision of a buffer.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, MutexGuard};
use tower_lsp::lsp_types::Range;

use super::buffer::Buffer;
use super::pending_edits::PendingEdits;
use super::project::Standing;
use crate::analysis::{Analysis, Versions};
use crate::error::Error;
use crate::fixes::Fix;
use crate::text::Span;

pub(super) struct Review {
    pub buffer: Buffer,
    /// `None` outside a repository.
    pub standing: Option<Arc<Standing>>,
    /// The file's path in its repository, and in the baseline if it is there.
    pub path: String,
    pub old_path: Option<String>,
    /// The two sides that last parsed, of a new file too. Other files look here for tools that moved.
    pub versions: Option<Versions>,
    pub analysis: Option<Mutex<Analysis>>,
    /// Present when the analysis is of an earlier text, since this one does not parse.
    pub pending_edits: Option<PendingEdits>,
    /// Why this text could not be compared.
    pub error: Option<Error>,
    /// Whether a tool came or went, so that other changed files bear on the result.
    pub has_strays: bool,
    pub revert_all: OnceLock<Option<Fix>>,
}

impl Review {
    pub fn quiet(buffer: Buffer) -> Self {
        Self {
            buffer,
            standing: Default::default(),
            path: Default::default(),
            old_path: Default::default(),
            versions: Default::default(),
            analysis: Default::default(),
            pending_edits: Default::default(),
            error: Default::default(),
            has_strays: Default::default(),
            revert_all: Default::default(),
        }
    }

    pub fn analysis(&self) -> Option<MutexGuard<'_, Analysis>> {
        self.analysis.as_ref().map(Mutex::lock)
    }

    /// The analysis, if it is of this very text. Edits are made from no other.
    pub fn exact_analysis(&self) -> Option<MutexGuard<'_, Analysis>> {
        self.analysis().filter(|_| self.pending_edits.is_none())
    }

    /// Where a span of the analysed text is in the buffer.
    pub fn carry(&self, span: Span) -> Span {
        self.pending_edits.as_ref().map_or(span, |pending_edits| pending_edits.carry(span))
    }

    pub fn range(&self, span: Span) -> Range {
        self.buffer.range(self.carry(span))
    }

    pub fn is_in(&self, root: &Path) -> bool {
        self.standing.as_ref().is_some_and(|standing| standing.root == root)
    }

    /// Whether it ended in a panic, before anything was known.
    pub fn has_failed(&self) -> bool {
        self.standing.is_none() && self.error.is_some()
    }

    pub fn is_of_tools(&self) -> bool {
        self.versions.is_some() || self.error.is_some()
    }

    /// What to call the two sides, where the file states no versions.
    pub fn labels(&self) -> (String, String) {
        let baseline = self.standing.as_ref().and_then(|standing| standing.baseline());
        (baseline.map_or("HEAD", |baseline| &baseline.label).to_owned(), "now".to_owned())
    }
}
