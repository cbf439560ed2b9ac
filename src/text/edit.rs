//! Replacements in a text.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::time::{Duration, Instant};

use similar::algorithms::{Capture, Compact, Replace, myers};
use similar::{DiffOp, DiffTag};

use super::{FileId, Span};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn new(start: usize, end: usize, text: impl Into<String>) -> Self {
        Self { span: Span::new(start, end), text: text.into() }
    }

    /// The same edit without the unchanged text at its start and its end. `None` if it changes nothing.
    pub fn minimal(&self, source: &str) -> Option<Edit> {
        let (old, new) = (self.span.of(source), self.text.as_str());
        if old == new {
            return None;
        }
        // No editor position lies between a CR and its LF.
        let splits = |text: &str, at: usize| {
            !text.is_char_boundary(at) || (text[..at].ends_with('\r') && text[at..].starts_with('\n'))
        };
        let mut head = common_prefix(old.as_bytes(), new.as_bytes());
        while splits(old, head) || splits(new, head) {
            head -= 1;
        }
        let (old, new) = (&old[head..], &new[head..]);
        let mut tail = common_suffix(old.as_bytes(), new.as_bytes());
        while splits(old, old.len() - tail) || splits(new, new.len() - tail) {
            tail -= 1;
        }
        Some(Edit::new(self.span.start + head, self.span.end - tail, &new[..new.len() - tail]))
    }
}

/// Comparing this many bytes at a time is one call of `memcmp`.
const BLOCK: usize = 256;

/// How many bytes the two share at their starts.
pub fn common_prefix(old: &[u8], new: &[u8]) -> usize {
    let blocks = old.chunks_exact(BLOCK).zip(new.chunks_exact(BLOCK));
    let length = BLOCK * blocks.take_while(|(a, b)| a == b).count();
    length + old[length..].iter().zip(&new[length..]).take_while(|(a, b)| a == b).count()
}

/// Each text from the first line in which the two differ.
pub fn from_first_difference<'a, 'b>(old: &'a str, new: &'b str) -> (&'a str, &'b str) {
    let shared = &old.as_bytes()[..common_prefix(old.as_bytes(), new.as_bytes())];
    let start = memchr::memrchr(b'\n', shared).map_or(0, |at| at + 1);
    (&old[start..], &new[start..])
}

/// Whether the two differ at most in how much white space stands between their words.
pub fn same_words(old: &str, new: &str) -> bool {
    let (old, new) = from_first_difference(old, new);
    old.split_whitespace().eq(new.split_whitespace())
}

/// How many bytes the two share at their ends.
pub fn common_suffix(old: &[u8], new: &[u8]) -> usize {
    let blocks = old.rchunks_exact(BLOCK).zip(new.rchunks_exact(BLOCK));
    let length = BLOCK * blocks.take_while(|(a, b)| a == b).count();
    let (old, new) = (&old[..old.len() - length], &new[..new.len() - length]);
    length + old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count()
}

/// Edits to several files, which are made together or not at all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SourceChange {
    /// Each file's are in order, and apart. Edits to a file that does not exist create it.
    pub edits: BTreeMap<FileId, Vec<Edit>>,
}

impl SourceChange {
    pub fn is_empty(&self) -> bool {
        self.edits.values().all(Vec::is_empty)
    }
}

/// Applies edits that are in order. `None` if they overlap or split a character.
pub fn apply_edits(source: &str, edits: &[Edit]) -> Option<String> {
    let mut result = String::with_capacity(source.len());
    let mut copied = 0;
    for edit in edits {
        result.push_str(source.get(copied..edit.span.start)?);
        result.push_str(&edit.text);
        copied = edit.span.end;
    }
    result.push_str(source.get(copied..)?);
    Some(result)
}

/// Myers's diff, which gets coarser once `patience` has run out. The algorithm is called directly, because
/// `similar::capture_diff` would compile all of them for each `T`.
pub fn diff<T: Hash + Eq>(old: &[T], new: &[T], patience: Duration) -> Vec<DiffOp> {
    let mut hook = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff_deadline(
        &mut hook,
        old,
        0..old.len(),
        new,
        0..new.len(),
        Some(Instant::now() + patience),
    );
    hook.into_inner().into_inner().into_ops()
}

/// Small edits, in order, that turn `from` into `to`.
pub fn edits_between(from: &str, to: &str) -> Vec<Edit> {
    let [old, new] = [from, to].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let mut edits = Vec::new();
    let (mut old_at, mut new_at) = (0, 0);
    for op in diff(&old, &new, Duration::from_millis(200)) {
        let old_len: usize = old[op.old_range()].iter().map(|line| line.len()).sum();
        let new_len: usize = new[op.new_range()].iter().map(|line| line.len()).sum();
        if op.tag() != DiffTag::Equal {
            edits.extend(Edit::new(old_at, old_at + old_len, &to[new_at..new_at + new_len]).minimal(from));
        }
        old_at += old_len;
        new_at += new_len;
    }
    edits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn minimal_edits_keep_characters_and_line_breaks_whole() {
        assert_eq!(Edit::new(0, 3, "aè").minimal("aé"), Some(Edit::new(1, 3, "è")));
        assert_eq!(Edit::new(0, 3, "a\n").minimal("a\r\n"), Some(Edit::new(1, 3, "\n")));
        assert_eq!(Edit::new(0, 1, "a").minimal("a"), None);
    }

    #[test]
    fn edits_between_two_texts_lead_from_one_to_the_other() {
        let (from, to) = ("a\nb\nc\nd", "a\nB\nc\nd\ne\n");
        let edits = edits_between(from, to);
        assert_eq!(edits.len(), 2);
        assert_eq!(apply_edits(from, &edits).as_deref(), Some(to));
    }
}
