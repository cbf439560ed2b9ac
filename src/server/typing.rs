//! A new tool or parameter is wrong in some way until it is finished. So its diagnostics, the lenses and the view of
//! all changes wait for a pause in the typing.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::open_file::OpenFile;
use super::pending_edits::Splice;
use super::session::Session;
use crate::analysis::FileFindings;
use crate::checks::Finding;
use crate::text::Span;

const PAUSE: Duration = Duration::from_secs(1);
/// One press of Backspace or Tab may take away this much indentation.
const MAX_INDENT_STEP: usize = 8;

/// Single keystrokes that follow each other in one place, with no pause between them.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Burst {
    /// From the first keystroke to the cursor.
    span: Span,
    last_keystroke: Instant,
}

/// One character, a pair that the editor closes, or a new line with its indent.
fn is_keystroke(splice: Splice, text: &str) -> bool {
    let removed = splice.span.end - splice.span.start;
    match text.trim() {
        "" => removed <= MAX_INDENT_STEP,
        "{}" | "[]" | "()" | "''" | "\"\"" => removed == 0,
        typed => typed.chars().count() == 1 && removed <= 1,
    }
}

impl Burst {
    /// The burst after an edit that inserted `text`. `None` if the edit is no keystroke, such as a paste.
    pub fn after(earlier: Option<Self>, splice: Splice, text: &str) -> Option<Self> {
        if !is_keystroke(splice, text) {
            return None;
        }
        let mut start = splice.span.start;
        if let Some(earlier) = earlier
            && earlier.is_ongoing()
            && earlier.span.touches(splice.span)
        {
            start = start.min(earlier.span.start);
        }
        let cursor = splice.span.start + splice.inserted;
        Some(Self { span: Span::new(start, cursor), last_keystroke: Instant::now() })
    }

    pub fn ends_at(self) -> Instant {
        self.last_keystroke + PAUSE
    }

    pub fn is_ongoing(&self) -> bool {
        self.ends_at() > Instant::now()
    }
}

/// When the pause will be long enough, if no further key is pressed. `None` if nobody is typing.
pub(super) fn typing_ends_at(session: &Session) -> Option<Instant> {
    let documents = session.open_documents();
    documents.iter().filter_map(|document| document.ongoing_burst()).map(Burst::ends_at).max()
}

/// Returns at once if nobody is typing.
pub(super) async fn wait_for_pause(session: &Session) {
    while let Some(end) = typing_ends_at(session) {
        tokio::time::sleep_until(end.into()).await;
    }
}

/// A tool or a parameter that the baseline does not have, and that is being typed.
pub(super) struct UnfinishedEntry<'a> {
    span: Span,
    /// The finding that reports the entry as added.
    addition: &'a Finding,
}

impl UnfinishedEntry<'_> {
    /// Whether `finding` is about this entry or something in it.
    pub fn covers(&self, finding: &Finding) -> bool {
        if finding.target.tool != self.addition.target.tool {
            return false;
        }
        let range = finding.range.span;
        let is_inside = self.span.start <= range.start && range.end <= self.span.end;
        is_inside || finding.target.param == self.addition.target.param
    }
}

/// The new entries of `tool_files` that `burst` is in.
pub(super) fn unfinished_entries<'a>(
    open: &OpenFile,
    burst: Burst,
    tool_files: &'a [Arc<FileFindings>],
) -> Vec<UnfinishedEntry<'a>> {
    // The cursor may be on a fresh line below the entry.
    let blanks_before = match open.state.buffer.rope.get_bytes_at(burst.span.start) {
        Some(bytes) => bytes.reversed().take_while(u8::is_ascii_whitespace).count(),
        None => 0,
    };
    let typed = Span::new(burst.span.start - blanks_before, burst.span.end);
    let mut entries = Vec::new();
    for finding in tool_files.iter().flat_map(|tool_file| &tool_file.findings) {
        if let Some(entry) = finding.new_entry
            && entry.file == open.file
            && open.span_in_buffer(entry.span).touches(typed)
        {
            entries.push(UnfinishedEntry { span: entry.span, addition: finding });
        }
    }
    entries
}
