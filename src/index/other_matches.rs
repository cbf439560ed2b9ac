//! The places that spell a name and are no mentions. A rename lists them, so that it skips nothing in silence.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashSet;

use super::search::{is_binary, is_utf16};
use super::words::whole_word;
use super::{Mention, paths};
use crate::error::Error;
use crate::files::{Content, FileTree, Source, SourceKind};
use crate::settings::{FILE_NAME, Settings};
use crate::text::{FileRange, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SkipReason {
    /// Nothing around it ties it to the tool, or it belongs to another tool.
    Unrelated,
    Code,
    History,
    NotOurs,
    Excluded,
    Binary,
}

impl SkipReason {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Unrelated => "not tied to this tool",
            Self::Code => "source code",
            Self::History => "history",
            Self::NotOurs => "vendored, generated or another API",
            Self::Excluded => "excluded by the settings",
            Self::Binary => "binary",
        }
    }

    fn of(path: &str, settings: &Settings) -> Self {
        if settings.excludes(path) {
            Self::Excluded
        } else if paths::is_not_ours_to_edit(path) {
            Self::NotOurs
        } else if paths::is_history(path) || paths::is_saved_run(path) || path == FILE_NAME {
            Self::History
        } else if SourceKind::of(path).is_code() {
            Self::Code
        } else {
            Self::Unrelated
        }
    }
}

/// Those of one file.
pub struct OtherMatches {
    pub path: String,
    pub reason: SkipReason,
    /// Counted from 1. Empty for a binary file.
    pub lines: Vec<usize>,
}

/// Each file that has `name` as a whole word outside `mentions`. Those most worth a look come first.
pub fn other_matches(
    files: &dyn FileTree,
    settings: &Settings,
    name: &str,
    mentions: &[Mention],
) -> Result<Vec<OtherMatches>, Error> {
    let known: FxHashSet<FileRange> = mentions.iter().map(|mention| mention.range).collect();
    let found = Mutex::new(Vec::new());
    files.scan(&|_| true, &|path, content| {
        let Content::Bytes(bytes) = content else { return };
        if !is_utf16(bytes) && memchr::memmem::find(bytes, name.as_bytes()).is_none() {
            return;
        }
        let (reason, lines) = if is_binary(bytes) || files.is_binary(path) {
            (SkipReason::Binary, Vec::new())
        } else {
            let lines = lines_with_other_matches(&Source::from_bytes(bytes, path), name, &known);
            if lines.is_empty() {
                return;
            }
            (SkipReason::of(path, settings), lines)
        };
        let matches = OtherMatches { path: path.to_owned(), reason, lines };
        found.lock().unwrap_or_else(PoisonError::into_inner).push(matches);
    })?;
    let mut found = found.into_inner().unwrap_or_else(PoisonError::into_inner);
    found.sort_by(|a, b| (a.reason, &a.path).cmp(&(b.reason, &b.path)));
    Ok(found)
}

fn lines_with_other_matches(source: &Source, name: &str, known: &FxHashSet<FileRange>) -> Vec<usize> {
    let text = source.text();
    let mut lines = Vec::new();
    let (mut line, mut counted_to) = (1, 0);
    for (start, _) in text.match_indices(name) {
        let span = Span::new(start, start + name.len());
        if whole_word(text, span).is_some() && !known.contains(&source.file.range(span)) {
            line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted_to..start]).count();
            counted_to = start;
            lines.push(line);
        }
    }
    lines.dedup();
    lines
}
