//! Files, byte spans, lines and edits.

mod edit;
mod file;
mod hidden;
mod lines;
mod position;
mod printable;

pub use edit::{
    Edit, SourceChange, apply_edits, common_prefix, common_suffix, diff, edits_between,
    from_first_difference, same_words,
};
pub use file::{FileId, FileRange};
pub use hidden::{chars_with_hidden, hidden_runs, untagged};
pub use lines::{
    column_of, indent_of, line_end, line_ending, line_number, line_start, next_line_start, split_lines,
    starts_line,
};
pub use position::{Encoding, Position, offset_at, position_at};
pub use printable::{is_unprintable, printable};

pub const BOM: &str = "\u{feff}";

/// A half-open range of bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    #[inline]
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end: end.max(start) }
    }

    /// An empty span.
    #[inline]
    pub fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    /// That part of `text`. Empty if the span is out of range or splits a character.
    #[inline]
    pub fn of(self, text: &str) -> &str {
        text.get(self.start..self.end).unwrap_or("")
    }

    pub fn contains(self, offset: usize) -> bool {
        self.start <= offset && offset < self.end
    }

    /// Whether the two overlap or meet.
    pub fn touches(self, other: Span) -> bool {
        self.start <= other.end && other.start <= self.end
    }
}

/// At most `limit` characters of `text`, with an ellipsis where it was cut.
pub fn clip(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((cut, _)) => format!("{}…", text[..cut].trim_end()),
        None => text.to_owned(),
    }
}

/// The line of the settings that lists just the file at `path` under `key`.
pub fn settings_line(key: &str, path: &str) -> String {
    let is_plain = path.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '.')
        && path.chars().all(|c| c.is_alphanumeric() || "_-./".contains(c));
    let quoted = || serde_json::Value::from(globset::escape(path)).to_string();
    format!("{key}: [{}]", if is_plain { path.to_owned() } else { quoted() })
}

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = clip(word, 100);
    let likeness = |candidate: &str| strsim::jaro_winkler(&word, candidate);
    candidates.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}
