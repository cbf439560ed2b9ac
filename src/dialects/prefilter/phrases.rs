//! The sure signs, in which words are whole and may follow each other.

use crate::dialects::registry::Sign;

pub(super) fn shows_any<'s>(document: &str, signs: impl IntoIterator<Item = &'s Sign>) -> bool {
    let text = document.to_ascii_lowercase();
    let has = |term: &str| {
        let phrase = term.trim_start_matches('^');
        let first = phrase.split(' ').next().unwrap_or(phrase).trim_end_matches(':');
        memchr::memmem::find_iter(text.as_bytes(), first).any(|at| is_phrase(&text, at, term))
    };
    signs.into_iter().any(|sign| sign.iter().all(|term| term.split('|').any(has)))
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

fn is_phrase(text: &str, at: usize, term: &str) -> bool {
    let at_root = || {
        at == 0 || text[..at].ends_with(['\n', '\r']) || (text[..at].ends_with('"') && text.starts_with('{'))
    };
    if text[..at].ends_with(is_word) || (term.starts_with('^') && !at_root()) {
        return false;
    }
    let words = term.trim_start_matches('^').split(' ').try_fold(&text[at..], |rest, word| {
        let rest = rest.trim_start_matches(|c: char| c.is_whitespace() || "\"'{[-".contains(c));
        let rest = rest.strip_prefix(word.trim_end_matches(':')).filter(|rest| !rest.starts_with(is_word))?;
        if word.ends_with(':') {
            rest.trim_start_matches(['"', '\'']).trim_start().strip_prefix(':')
        } else {
            Some(rest)
        }
    });
    words.is_some()
}
