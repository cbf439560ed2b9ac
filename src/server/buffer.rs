//! The editor's text at one moment, and the protocol's positions in it.

use std::sync::atomic::{AtomicU64, Ordering};

use ropey::Rope;
use tower_lsp::lsp_types::{Position, Range, TextDocumentContentChangeEvent, TextEdit};

use super::pending_edits::Splice;
use crate::text::{self, Edit, Encoding, Span};

/// Cheap to clone.
#[derive(Clone)]
pub(super) struct Buffer {
    pub rope: Rope,
    /// `None` for a file that is not open.
    pub version: Option<i32>,
    /// Rises with each change to any buffer, since a client may repeat a version.
    pub revision: u64,
    encoding: Encoding,
}

fn next_revision() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed)
}

impl Buffer {
    pub fn new(text: &str, version: Option<i32>, encoding: Encoding) -> Self {
        Self { rope: Rope::from_str(text), version, revision: next_revision(), encoding }
    }

    pub fn text(&self) -> String {
        let mut text = String::with_capacity(self.rope.len_bytes());
        text.extend(self.rope.chunks());
        text
    }

    /// Makes the change, and says where it was. `None` if it replaced the whole text.
    pub fn apply(&mut self, change: &TextDocumentContentChangeEvent) -> Option<Splice> {
        self.revision = next_revision();
        let Some(range) = change.range else {
            self.rope = Rope::from_str(&change.text);
            return None;
        };
        let span = self.span(range);
        let is_whole = span == Span::new(0, self.rope.len_bytes());
        let [start, end] = [span.start, span.end].map(|offset| self.rope.byte_to_char(offset));
        self.rope.remove(start..end);
        self.rope.insert(start, &change.text);
        if is_whole {
            return None;
        }
        Some(Splice { span, inserted: change.text.len() })
    }

    pub fn offset(&self, at: Position) -> usize {
        let at = text::Position { line: at.line as usize, column: at.character as usize };
        text::offset_at(&self.rope, at, self.encoding)
    }

    pub fn span(&self, range: Range) -> Span {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        Span::new(start.min(end), start.max(end))
    }

    pub fn range(&self, span: Span) -> Range {
        let [start, end] = [span.start, span.end].map(|offset| {
            let at = text::position_at(&self.rope, offset, self.encoding);
            Position::new(at.line as u32, at.column as u32)
        });
        Range { start, end }
    }

    /// A line, counted from 1, without its line end. Past the end, the last line.
    pub fn line(&self, number: usize) -> Range {
        let line = number.saturating_sub(1).min(self.rope.len_lines() - 1) as u32;
        self.range(self.span(Range::new(Position::new(line, 0), Position::new(line, u32::MAX))))
    }

    pub fn whole(&self) -> Range {
        self.range(Span::new(0, self.rope.len_bytes()))
    }

    pub fn edits(&self, edits: &[Edit]) -> Vec<TextEdit> {
        edits.iter().map(|edit| TextEdit::new(self.range(edit.span), edit.text.clone())).collect()
    }
}
