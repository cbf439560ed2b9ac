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

/// Without colour, changed words stand in `[-…-]` and `{+…+}`, as in `git diff --word-diff`.
pub(super) fn marked(before: &str, after: &str, color: bool) -> [Vec<Word>; 2] {
    let texts: [Vec<&str>; 2] = [before, after].map(|text| text.split_whitespace().collect());
    let ops = diff(&texts[0], &texts[1], Duration::from_millis(100));
    let marks = [(REMOVED.bold().strikethrough(), "[-", "-]"), (ADDED.bold().underline(), "{+", "+}")];
    [0, 1].map(|side| {
        let mut shown = Vec::new();
        for (index, op) in ops.iter().enumerate() {
            let run = &texts[side][if side == 0 { op.old_range() } else { op.new_range() }];
            let (style, open, close) = marks[side];
            let head = if index == 0 { 0 } else { CONTEXT };
            let tail = if index + 1 == ops.len() { 0 } else { CONTEXT };
            match op.tag() {
                _ if run.is_empty() => {}
                DiffTag::Equal if run.len() > head + tail + CONTEXT => {
                    let kept = run[..head].iter().chain(&["…"]).chain(&run[run.len() - tail..]);
                    shown.extend(kept.map(|word| (Style::new(), printable(word))));
                }
                DiffTag::Equal => shown.extend(words(Style::new(), &run.join(" "))),
                _ if color => shown.extend(words(style, &run.join(" "))),
                _ => shown.extend(words(style, &format!("{open}{}{close}", run.join(" ")))),
            }
        }
        if shown.is_empty() || shown.len() > MAX_WORDS {
            shown.truncate(MAX_WORDS);
            shown.push((Style::new(), if shown.is_empty() { "—" } else { "…" }.to_owned()));
        }
        shown
    })
}

pub(super) fn width_of(line: &[Word]) -> usize {
    line.iter().map(|word| word.1.width() + 1).sum::<usize>().saturating_sub(1)
}

/// A word that is wider than a line is cut.
pub(super) fn wrap(words: &[Word], width: usize) -> Vec<Vec<Word>> {
    let mut lines = vec![Vec::new()];
    let mut used = 0;
    for (style, word) in words {
        let mut rest = word.as_str();
        loop {
            let mut taken = 0;
            let overflow = rest.char_indices().find(|&(at, c)| {
                taken += c.width().unwrap_or(0);
                taken > width && at > 0
            });
            let (piece, more) = rest.split_at(overflow.map_or(rest.len(), |(at, _)| at));
            if used > 0 && used + piece.width() > width {
                lines.push(Vec::new());
                used = 0;
            }
            used += piece.width() + 1;
            lines.last_mut().into_iter().for_each(|line| line.push((*style, printable(piece))));
            rest = more;
            if rest.is_empty() {
                break;
            }
        }
    }
    lines
}
