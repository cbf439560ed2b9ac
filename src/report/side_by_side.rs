//! An old and a new text as styled words, with those that changed marked, and wrapped to a width.

use std::time::Duration;

use anstyle::{AnsiColor, Style};
use similar::DiffTag;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::text::{diff, printable};

pub(super) type Word = (Style, String);

pub(super) const REMOVED: Style = AnsiColor::Red.on_default();
pub(super) const ADDED: Style = AnsiColor::Green.on_default();
/// How many unchanged words are kept on each side of a change.
const CONTEXT: usize = 8;
const MAX_WORDS: usize = 160;

pub(super) fn words(style: Style, text: &str) -> Vec<Word> {
    text.split(' ').map(|word| (style, printable(word))).collect()
}

/// The old and the new text, with the changed words marked and long unchanged stretches cut. Without colour,
/// changed words stand in `[-…-]` and `{+…+}`, as in `git diff --word-diff`.
pub(super) fn marked(before: &str, after: &str, color: bool) -> [Vec<Word>; 2] {
    let [old_words, new_words]: [Vec<&str>; 2] =
        [before, after].map(|text| text.split_whitespace().collect());
    let ops = diff(&old_words, &new_words, Duration::from_millis(100));
    let (mut old, mut new) = (Vec::new(), Vec::new());
    for (index, op) in ops.iter().enumerate() {
        let (removed, added) = (&old_words[op.old_range()], &new_words[op.new_range()]);
        if op.tag() == DiffTag::Equal {
            let kept_at_start = if index == 0 { 0 } else { CONTEXT };
            let kept_at_end = if index + 1 == ops.len() { 0 } else { CONTEXT };
            let unchanged = shortened(removed, kept_at_start, kept_at_end);
            old.extend_from_slice(&unchanged);
            new.extend(unchanged);
        } else {
            old.extend(changed(removed, REMOVED.bold().strikethrough(), ["[-", "-]"], color));
            new.extend(changed(added, ADDED.bold().underline(), ["{+", "+}"], color));
        }
    }
    for side in [&mut old, &mut new] {
        if side.is_empty() {
            side.push((Style::new(), "—".to_owned()));
        } else if side.len() > MAX_WORDS {
            side.truncate(MAX_WORDS);
            side.push((Style::new(), "…".to_owned()));
        }
    }
    [old, new]
}

/// Unchanged words, with `…` for their middle if that is long.
fn shortened(run: &[&str], kept_at_start: usize, kept_at_end: usize) -> Vec<Word> {
    let mut kept = run.to_vec();
    if run.len() > kept_at_start + kept_at_end + CONTEXT {
        kept.splice(kept_at_start..run.len() - kept_at_end, ["…"]);
    }
    kept.into_iter().map(|word| (Style::new(), printable(word))).collect()
}

fn changed(run: &[&str], style: Style, [open, close]: [&str; 2], color: bool) -> Vec<Word> {
    if run.is_empty() {
        return Vec::new();
    }
    let text = run.join(" ");
    if color { words(style, &text) } else { words(style, &format!("{open}{text}{close}")) }
}

pub(super) fn width_of(line: &[Word]) -> usize {
    line.iter().map(|word| word.1.width() + 1).sum::<usize>().saturating_sub(1)
}

/// Breaks the words into lines of at most `width` columns. A word that is wider than a line is cut.
pub(super) fn wrap(words: &[Word], width: usize) -> Vec<Vec<Word>> {
    let (mut lines, mut line) = (Vec::new(), Vec::new());
    let mut used = 0;
    for (style, word) in words {
        for piece in pieces(word, width) {
            if used > 0 && used + piece.width() > width {
                lines.push(std::mem::take(&mut line));
                used = 0;
            }
            used += piece.width() + 1;
            line.push((*style, printable(piece)));
        }
    }
    lines.push(line);
    lines
}

/// Cuts a word into pieces of at most `width` columns, but of at least one character.
fn pieces(word: &str, width: usize) -> Vec<&str> {
    let mut pieces = Vec::new();
    let (mut start, mut used) = (0, 0);
    for (offset, c) in word.char_indices() {
        let columns = c.width().unwrap_or(0);
        if used + columns > width && offset > start {
            pieces.push(&word[start..offset]);
            (start, used) = (offset, 0);
        }
        used += columns;
    }
    pieces.push(&word[start..]);
    pieces
}
