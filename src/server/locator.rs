//! Turns byte spans into the protocol's ranges and locations, in open and in closed files.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use tower_lsp::lsp_types::{Location, Range};

use super::buffer::Buffer;
use super::checked::CheckedProject;
use super::open_file::OpenFile;
use crate::text::{FileId, FileRange, Span};

pub(super) struct Locator<'a> {
    pub project: &'a CheckedProject,
    /// So that each is read once.
    closed_files: RefCell<FxHashMap<FileId, Buffer>>,
}

impl<'a> Locator<'a> {
    pub fn new(project: &'a CheckedProject) -> Self {
        Self { project, closed_files: RefCell::default() }
    }

    fn live_document(&self, file: FileId) -> Option<&OpenFile> {
        self.project.document(file).filter(|open| open.is_live)
    }

    pub fn buffer(&self, file: FileId) -> Buffer {
        match self.live_document(file) {
            Some(open) => open.state.buffer.clone(),
            None => {
                self.closed_files.borrow_mut().entry(file).or_insert_with(|| self.read_closed(file)).clone()
            }
        }
    }

    /// For a tool file, the text that was compared, since the disk may have changed since.
    fn read_closed(&self, file: FileId) -> Buffer {
        let buffer = |text: &str| Buffer::new(text, None, self.project.encoding);
        let Ok(results) = &self.project.results else { return buffer("") };
        if let Some(pair) = results.workspace.pair(file)
            && !pair.is_code()
        {
            return buffer(pair.new.tree.text());
        }
        match results.workspace.source(file) {
            Some(source) => buffer(source.text()),
            None => buffer(""),
        }
    }

    /// Where the range is in the file's present text.
    pub fn span(&self, range: FileRange) -> Span {
        match self.live_document(range.file) {
            Some(open) => open.span_in_buffer(range.span),
            None => range.span,
        }
    }

    pub fn range(&self, range: FileRange) -> Range {
        self.buffer(range.file).range(self.span(range))
    }

    pub fn location(&self, range: FileRange) -> Location {
        Location::new(self.project.uri(range.file), self.range(range))
    }
}
