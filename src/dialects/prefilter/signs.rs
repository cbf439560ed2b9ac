//! The signs of all dialects, looked for together: one pass over a document's colons finds its keys, and other
//! words are searched for only where the keys leave a sign possible.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::dialects::place::lists_tools;
use crate::dialects::registry::DIALECTS;
use crate::dialects::shape::{MARKERS, ONE_TOOL};

/// A set of terms, by their positions.
type Terms = u64;

/// How far before a key's end its anchor, or a slash in it, is looked for.
const LOOKBACK: usize = 128;

struct Term {
    written: &'static str,
    word: Finder<'static>,
    /// It is a key that counts only with entries or a reference under it.
    lists_tools: bool,
}

struct Signs {
    terms: Vec<Term>,
    keys: Terms,
    /// The keys by their last byte, and by the byte before that, in lower case.
    by_ending: [[Terms; 256]; 2],
    /// The alternatives of each term of each sign. [`ONE_TOOL`] is the last.
    signs: Vec<Vec<Terms>>,
}

static SIGNS: LazyLock<Signs> = LazyLock::new(|| {
    let mut own = Signs { terms: Vec::new(), keys: 0, by_ending: [[0; 256]; 2], signs: Vec::new() };
    let marked = MARKERS.iter().map(|marker| &marker.sign);
    for sign in DIALECTS.iter().flat_map(|dialect| dialect.signs).chain(marked).chain([&ONE_TOOL]) {
        let sign = sign.iter().map(|term| term.split('|').fold(0, |all, one| all | own.add(one))).collect();
        own.signs.push(sign);
    }
    own
});

fn positions(mut terms: Terms) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (terms != 0).then(|| terms.trailing_zeros() as usize)?;
        terms &= terms - 1;
        Some(position)
    })
}

impl Signs {
    fn add(&mut self, written: &'static str) -> Terms {
        if let Some(position) = self.terms.iter().position(|term| term.written == written) {
            return 1 << position;
        }
        let (word, bit) = (written.trim_end_matches([':', '$']), 1 << self.terms.len());
        if written.ends_with(':') {
            self.keys |= bit;
            self.by_ending
                .iter_mut()
                .zip(word.bytes().rev())
                .for_each(|(all, last)| all[last as usize] |= bit);
        }
        self.terms.push(Term { written, word: Finder::new(word), lists_tools: lists_tools(word) });
        bit
    }

    /// `None` if a colon stands apart from its key, which may then be an alias, or lie before a comment.
    fn keys_in(&self, text: &[u8]) -> Option<Terms> {
        let mut found = 0;
        for colon in memchr::memchr_iter(b':', text) {
            let key = match &text[..colon] {
                [.., b' ' | b'\t' | b'\r' | b'\n' | b'/'] => return None,
                [key @ .., b'"' | b'\''] | key => key,
            };
            let [.., before, last] = key else { continue };
            let ending = |place: usize, byte: &u8| self.by_ending[place][byte.to_ascii_lowercase() as usize];
            for position in positions(ending(0, last) & ending(1, before) & !found) {
                let term = &self.terms[position];
                let end = &key[key.len().saturating_sub(term.word.needle().len())..];
                if end.eq_ignore_ascii_case(term.word.needle())
                    && (!term.lists_tools || (!is_plain_string(&text[colon + 1..]) && !is_path(key)))
                {
                    found |= 1 << position;
                }
            }
        }
        Some(found)
    }
}

/// Whether a value is a quoted string on one line, and no reference. A lock file has `"build-tools": "^2.0.0"`.
fn is_plain_string(value: &[u8]) -> bool {
    let ([b'"', inside @ ..] | [b' ', b'"', inside @ ..]) = value else { return false };
    !inside.starts_with(b"file:")
        && memchr::memchr2(b'"', b'\n', inside).is_some_and(|end| inside[end] == b'"')
}

/// Whether the key at the end of `text` has a slash, as `node_modules/build-tools` has.
fn is_path(text: &[u8]) -> bool {
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.@".contains(byte);
    text.iter().rev().take(LOOKBACK).find(|byte| !is_in_name(byte)) == Some(&b'/')
}

impl Term {
    /// `text` is in lower case.
    fn stands_in(&self, text: &str) -> bool {
        self.word.find_iter(text.as_bytes()).any(|start| {
            let rest = &text[start + self.word.needle().len()..];
            match self.written.as_bytes().last() {
                Some(b'$') => !rest.trim_start_matches(' ').starts_with(char::is_alphabetic),
                // Before a colon or a comment, or anchored for an alias.
                Some(b':') => {
                    let rest = rest.strip_prefix(['"', '\'']).unwrap_or(rest).trim_start();
                    [":", "#", "//", "/*"].iter().any(|next| rest.starts_with(next))
                        || text.as_bytes()[start.saturating_sub(LOOKBACK)..start].contains(&b'&')
                }
                _ => true,
            }
        })
    }
}

/// `may_be_one_tool` is whether the document's root could be a tool of no framework.
pub(super) fn shows_a_sign(document: &str, may_be_one_tool: bool) -> bool {
    let own = &*SIGNS;
    let (mut found, mut untried) =
        own.keys_in(document.as_bytes()).map_or((0, Terms::MAX), |found| (found, !own.keys));
    let lower = std::cell::LazyCell::new(|| document.to_ascii_lowercase());
    own.signs[..own.signs.len() - usize::from(!may_be_one_tool)].iter().any(|sign| {
        sign.iter().all(|term| term & (found | untried) != 0)
            && sign.iter().all(|term| {
                term & found != 0
                    || positions(term & untried).any(|position| {
                        untried &= !(1 << position);
                        found |= Terms::from(own.terms[position].stands_in(&lower)) << position;
                        term & found != 0
                    })
            })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_term_has_a_bit() {
        assert!(SIGNS.terms.len() <= Terms::BITS as usize);
    }

    #[test]
    fn a_lock_file_and_a_manifest_show_no_sign() {
        for text in [
            r#"{"node_modules/build-tools": {"dependencies": {"dev-tools": "^2.0.0"}}}"#,
            "kind: Deployment\nmetadata:\n  name: a\n  annotations: {description: Serves the tools page.}\nspec: {}",
        ] {
            assert!(!shows_a_sign(text, false), "{text}");
        }
    }

    #[test]
    fn a_key_for_tools_shows_however_it_is_written() {
        for text in [
            r#"{"mcpTools": []}"#,
            r#"{"tools": "file://a.json"}"#,
            r#"{"tools" /* a */: []}"#,
            "{a: b/c,tools: []}",
            "tools:\n  \"search\": {}",
            "tools: \"unclosed\n  - name: \"a\"",
            "key: &key tools\n*key : []",
        ] {
            assert!(shows_a_sign(text, false), "{text}");
        }
    }
}
