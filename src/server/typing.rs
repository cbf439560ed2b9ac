//! A new tool or parameter is wrong in some way until it is finished, so its findings wait for a pause.

use std::time::{Duration, Instant};

use super::analysis::DocumentAnalysis;
use super::pending_edits::Splice;
use crate::analysis::FileFindings;
use crate::checks::Finding;
use crate::text::Span;

const PAUSE: Duration = Duration::from_secs(1);

/// Single keystrokes that follow each other in one place.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Burst {
    /// From the first keystroke to the cursor.
    span: Span,
    last: Instant,
}

/// One character, a pair that the editor closes, or a new line with its indent.
fn is_keystroke(splice: Splice, text: &str) -> bool {
    let removed = splice.span.end - splice.span.start;
    match text.trim() {
        "" => removed <= 8,
        "{}" | "[]" | "()" | "''" | "\"\"" => removed == 0,
        typed => typed.chars().count() == 1 && removed <= 1,
    }
}

impl Burst {
    pub fn after(earlier: Option<Self>, splice: Splice, text: &str) -> Option<Self> {
        let (start, end) = (splice.span.start, splice.span.start + splice.inserted);
        let earlier =
            earlier.filter(|earlier| earlier.span.touches(splice.span) && earlier.ends_at() > Instant::now());
        let span = Span::new(earlier.map_or(start, |earlier| earlier.span.start.min(start)), end);
        is_keystroke(splice, text).then(|| Self { span, last: Instant::now() })
    }

    pub fn ends_at(self) -> Instant {
        self.last + PAUSE
    }
}

impl DocumentAnalysis {
    pub fn burst(&self) -> Option<Burst> {
        self.state.burst.filter(|burst| burst.ends_at() > Instant::now())
    }

    /// The entries of `files` that the baseline does not have and that `burst` is in, each with its own finding.
    pub fn entries_in_progress<'a>(
        &self,
        burst: Burst,
        files: &'a [std::sync::Arc<FileFindings>],
    ) -> Vec<(Span, &'a Finding)> {
        let rope = &self.state.buffer.rope;
        // The cursor may be on a fresh line below the entry.
        let blank = rope
            .get_bytes_at(burst.span.start)
            .map(|bytes| bytes.reversed().take_while(u8::is_ascii_whitespace).count());
        let typed = Span::new(burst.span.start - blank.unwrap_or(0), burst.span.end);
        let findings = files.iter().flat_map(|file| &file.findings);
        let entries = findings.filter_map(|finding| {
            Some((finding.new_entry.filter(|entry| entry.file == self.file)?.span, finding))
        });
        entries.filter(|&(entry, _)| self.carry(entry).touches(typed)).collect()
    }
}

/// Whether `finding` is about the entry whose own finding is `added`.
pub(super) fn is_about(finding: &Finding, &(entry, added): &(Span, &Finding)) -> bool {
    let is_inside = entry.start <= finding.range.span.start && finding.range.span.end <= entry.end;
    let is_named = (&finding.target.tool, &finding.target.param) == (&added.target.tool, &added.target.param);
    (is_inside && finding.target.tool == added.target.tool) || is_named
}
