//! Code spans and sentences.

use super::words::{
    Qualifier, after, before, could_be_a_word, is_in_path, is_word_char, qualifier, whole_words,
};
use crate::text::Span;

/// No sentence reaches further than this on either side of a word.
const REACH: usize = 600;

/// Whether the word is all of a code span, or the name of the call that one holds.
pub(super) fn is_quoted(text: &str, word: Span) -> bool {
    let (left, right) = (before(text, word.start, 8), after(text, word.end, 8));
    (left.ends_with('`') && right.starts_with(['`', '(']))
        || (left.ends_with("<code>") && right.starts_with("</code>"))
}

/// Whether the word stands between backticks on its line.
fn is_in_code_span(text: &str, word: Span) -> bool {
    let left = before(text, word.start, REACH).rsplit('\n').next().unwrap_or("");
    let right = after(text, word.end, REACH).split('\n').next().unwrap_or("");
    let runs_of_backticks = left.split(|c| c != '`').filter(|run| !run.is_empty()).count();
    runs_of_backticks % 2 == 1 && right.contains('`')
}

/// The words before `word`, nearest first and in lower case. Empty unless a space parts them from it.
fn words_before(text: &str, word: Span) -> Vec<String> {
    let lead = before(text, word.start, 40).trim_end_matches(['`', '\'', '"', '\\', '*']);
    let Some(lead) = lead.strip_suffix(' ') else { return Vec::new() };
    lead.replace("\\n", "\n").split(|c| !is_word_char(c)).rev().map(str::to_lowercase).collect()
}

/// Whether the text tells its reader to use this word: "call the `find_user` tool", but not "failed to call
/// find_user".
pub(super) fn follows_order(text: &str, word: Span) -> bool {
    let words = words_before(text, word);
    let mut words = words.iter().map(String::as_str).skip_while(|word| matches!(*word, "the" | "tool"));
    matches!(words.next(), Some("use" | "call"))
        && !matches!(words.next(), Some("to" | "not" | "tool" | "a" | "the"))
}

/// Whether the word follows a verb that only a tool takes: "call X" or "invoke the X".
fn is_called(text: &str, word: Span) -> bool {
    let words = words_before(text, word);
    let previous = words.iter().map(String::as_str).find(|word| *word != "the");
    matches!(previous, Some("call" | "calls" | "calling" | "invoke"))
}

/// Whether the text says what fits only a tool, and no parameter: "call X", "the X tool" or "X(…)".
pub(super) fn calls_it_a_tool(text: &str, word: Span) -> bool {
    let rest = after(text, word.end, 20);
    is_called(text, word)
        || words_before(text, word).first().is_some_and(|previous| previous == "tool")
        || rest.starts_with('(')
        || rest.trim_start_matches(['`', '\\', '*']).starts_with(" tool")
}

/// Whether a space parts the word from another word, or it is in backticks.
pub(super) fn is_in_sentence(text: &str, word: Span) -> bool {
    let (left, right) = (before(text, word.start, 8), after(text, word.end, 8));
    left.strip_suffix(' ').is_some_and(|rest| rest.ends_with(char::is_alphabetic))
        || right.strip_prefix(' ').is_some_and(|rest| rest.starts_with(char::is_alphabetic))
        || is_quoted(text, word)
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
                && !is_in_code_span(text, Span::at(at))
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
    let (left, right) = (Span::new(from, word.start).of(text), Span::new(word.end, to).of(text));
    let start = left.char_indices().rev().find(|&(at, c)| ends_sentence(text, from + at, c));
    let end = right.char_indices().find(|&(at, c)| ends_sentence(text, word.end + at, c));
    Span::new(start.map_or(from, |(at, _)| from + at), end.map_or(to, |(at, _)| word.end + at))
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
pub(super) fn parameter_in(text: &str, within: Span, name: &str, is_code: bool) -> Vec<Span> {
    let mut found = Vec::new();
    for word in whole_words(text, within, name) {
        let is_pointer_to_code =
            before(text, word.start, 1) == ":" && qualifier(text, word) == Qualifier::Path;
        if is_in_path(text, word) || is_pointer_to_code || is_called(text, word) {
            continue;
        }
        // An ordinary word needs backticks, or the place of an argument in code.
        let is_named = !could_be_a_word(name)
            || (is_quoted(text, word) && !text[word.end..].starts_with('('))
            || ((is_code || is_in_code_span(text, word)) && is_argument(text, word));
        if is_named {
            found.push(word);
        }
    }
    found
}
