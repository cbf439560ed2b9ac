//! The sure signs, in which words are whole and may follow each other.

use crate::dialects::dialect::Sign;

pub(super) fn shows_any<'s>(document: &str, signs: impl IntoIterator<Item = &'s Sign>) -> bool {
    let text = document.to_ascii_lowercase();
    signs
        .into_iter()
        .any(|sign| sign.iter().all(|term| term.split('|').any(|phrase| has_phrase(&text, phrase))))
}

fn has_phrase(text: &str, written: &str) -> bool {
    let phrase = written.trim_start_matches('^');
    let needs_root = written.starts_with('^');
    let first_word = phrase.split(' ').next().unwrap_or(phrase).trim_end_matches(':');
    memchr::memmem::find_iter(text.as_bytes(), first_word).any(|at| {
        let (before, rest) = text.split_at(at);
        let is_at_root = before.is_empty()
            || before.ends_with(['\n', '\r'])
            || (before.ends_with('"') && text.starts_with('{'));
        !before.ends_with(is_in_word)
            && (is_at_root || !needs_root)
            && phrase.split(' ').try_fold(rest, after_word).is_some()
    })
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

/// The text after `word`, if that comes next. White space, quotes and brackets may stand before it.
fn after_word<'t>(text: &'t str, word: &str) -> Option<&'t str> {
    let text = text.trim_start_matches(|c: char| c.is_whitespace() || "\"'{[-".contains(c));
    let rest = text.strip_prefix(word.trim_end_matches(':'))?;
    if rest.starts_with(is_in_word) {
        return None;
    }
    if word.ends_with(':') {
        rest.trim_start_matches(['"', '\'']).trim_start().strip_prefix(':')
    } else {
        Some(rest)
    }
}
