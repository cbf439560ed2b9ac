//! Code spans and sentences.

use super::words::{after, before, could_be_a_word, whole_word};
use crate::text::Span;

/// No sentence reaches further than this on either side of a word.
const REACH: usize = 600;

/// Whether the word is all of a code span, or the name of the call that one holds.
pub(super) fn is_quoted(text: &str, word: Span) -> bool {
    let (left, right) = (before(text, word.start, 8), after(text, word.end, 8));
    (left.ends_with('`') && right.starts_with(['`', '(']))
        || (left.ends_with("<code>") && right.starts_with("</code>"))
}

/// The text between the backticks around `word`, on its line.
fn code_span(text: &str, word: Span) -> Option<Span> {
    let left = before(text, word.start, REACH).rsplit('\n').next()?;
    let runs = left.split(|c| c != '`').filter(|run| !run.is_empty()).count();
    let start = word.start - left.len() + left.rfind('`').filter(|_| runs % 2 == 1)? + 1;
    Some(Span::new(start, word.end + after(text, word.end, REACH).split('\n').next()?.find('`')?))
}

/// Whether a line starts a block of its own: a heading, an item of a list, a row of a table or a fence.
fn opens_block(line: &str) -> bool {
    let line = line.trim_start_matches([' ', '\t', '\r']);
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    ["\n", "\\n", "#", "|", "- ", "* ", "+ ", "```", "~~~", "---"]
        .iter()
        .any(|opener| line.starts_with(opener))
        || (after_number.len() < line.len() && after_number.starts_with(['.', ')']))
}

/// Whether a sentence ends with the character at `at`.
fn ends_sentence(text: &str, at: usize, c: char) -> bool {
    let rest = &text[at + c.len_utf8()..];
    match c {
        '。' | '！' | '？' => true,
        '.' | '!' | '?' => {
            let rest = rest.trim_start_matches(['"', '\'', ')', '*', '_']);
            (rest.starts_with(char::is_whitespace) || rest.starts_with("\\n"))
                && !["e.g", "i.e", "etc", "vs", ".."].iter().any(|short| text[..at].ends_with(short))
                && code_span(text, Span::at(at)).is_none()
        }
        '\n' => {
            let line = before(text, at, REACH).rsplit('\n').next().unwrap_or("").trim_start();
            opens_block(rest) || line.starts_with(['#', '|']) || line.starts_with("```")
        }
        '\\' => rest.strip_prefix('n').is_some_and(opens_block),
        _ => false,
    }
}

/// The sentence around `word`, as far as it lies `within`.
pub(super) fn sentence(text: &str, word: Span, within: Span) -> Span {
    let from = within.start.max(word.start - before(text, word.start, REACH).len());
    let to = within.end.min(word.end + after(text, word.end, REACH).len());
    let stop = |base: usize, (at, c): (usize, char)| ends_sentence(text, base + at, c).then_some(base + at);
    let start = Span::new(from, word.start).of(text).char_indices().rev().find_map(|found| stop(from, found));
    let end = Span::new(word.end, to).of(text).char_indices().find_map(|found| stop(word.end, found));
    Span::new(start.unwrap_or(from), end.unwrap_or(to))
}

/// Whether the word stands where a call names an argument: `f(word=1)`, `{"word": 1}` or `f(word, …)`.
fn is_argument(text: &str, word: Span) -> bool {
    let left = before(text, word.start, 40).trim_end();
    let right = after(text, word.end, 40).trim_start_matches(' ');
    right.starts_with('=')
        || right.trim_start_matches(['"', '\'', '\\', '?']).starts_with(':')
        || (left.ends_with(['(', ',']) && right.starts_with([',', ')']))
}

/// Where `text[within]` names a parameter. `is_code` is whether all of it is in a fenced block.
pub(super) fn param_in(text: &str, within: Span, name: &str, is_code: bool) -> Vec<Span> {
    let starts = within.of(text).match_indices(name).map(|(start, _)| within.start + start);
    let counts = |&word: &Span| {
        whole_word(text, word) == Some(word)
            && !super::words::is_in_path(text, word)
            && (!could_be_a_word(name)
                || is_quoted(text, word) && !text[word.end..].starts_with('(')
                || (is_code || code_span(text, word).is_some()) && is_argument(text, word))
    };
    starts.map(|start| Span::new(start, start + name.len())).filter(counts).collect()
}
