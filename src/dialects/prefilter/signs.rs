//! The signs of all dialects, looked for together: one pass over a document's colons finds its keys, and other
//! words are searched for only where the keys leave a sign possible.

use std::cell::OnceCell;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::dialects::dialect::Sign;
use crate::dialects::markers::MARKERS;
use crate::dialects::place::lists_tools;
use crate::dialects::registry::DIALECTS;
use crate::dialects::shape::ONE_TOOL;

/// A set of words, with a bit for each position in `Signs::words`.
type WordSet = u64;

/// A sign as the set of the alternatives of each of its terms.
type CompiledSign = Vec<WordSet>;

/// How far before a key's end its anchor, or a slash in it, is looked for.
const LOOKBACK: usize = 128;

/// One alternative of a term.
struct Word {
    /// With its `:` or `$`.
    written: &'static str,
    finder: Finder<'static>,
    /// It is a key that counts only with entries or a reference under it.
    lists_tools: bool,
}

struct Signs {
    words: Vec<Word>,
    /// The words that are keys.
    keys: WordSet,
    /// The keys by their last byte, in lower case.
    by_last_byte: [WordSet; 256],
    by_second_last_byte: [WordSet; 256],
    signs: Vec<CompiledSign>,
    one_tool: CompiledSign,
}

static SIGNS: LazyLock<Signs> = LazyLock::new(Signs::new);

fn positions(mut set: WordSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        if set == 0 {
            return None;
        }
        let position = set.trailing_zeros() as usize;
        set &= set - 1;
        Some(position)
    })
}

impl Signs {
    fn new() -> Self {
        let mut all = Self {
            words: Vec::new(),
            keys: 0,
            by_last_byte: [0; 256],
            by_second_last_byte: [0; 256],
            signs: Vec::new(),
            one_tool: Vec::new(),
        };
        let of_markers = MARKERS.iter().map(|marker| &marker.sign);
        for sign in DIALECTS.iter().flat_map(|dialect| dialect.signs).chain(of_markers) {
            let sign = all.compile(sign);
            all.signs.push(sign);
        }
        all.one_tool = all.compile(ONE_TOOL);
        all
    }

    fn compile(&mut self, sign: Sign) -> CompiledSign {
        sign.iter().map(|term| term.split('|').fold(0, |set, word| set | self.bit_of(word))).collect()
    }

    /// Adds the word if it is new.
    fn bit_of(&mut self, written: &'static str) -> WordSet {
        if let Some(position) = self.words.iter().position(|word| word.written == written) {
            return 1 << position;
        }
        let bit = 1 << self.words.len();
        if let [.., second_last, last, b':'] = *written.as_bytes() {
            self.keys |= bit;
            self.by_last_byte[usize::from(last)] |= bit;
            self.by_second_last_byte[usize::from(second_last)] |= bit;
        }
        let text = written.trim_end_matches([':', '$']);
        self.words.push(Word { written, finder: Finder::new(text), lists_tools: lists_tools(text) });
        bit
    }

    /// `None` if a colon stands apart from its key, which may then be an alias, or lie before a comment.
    fn keys_in(&self, text: &[u8]) -> Option<WordSet> {
        let mut found = 0;
        for colon in memchr::memchr_iter(b':', text) {
            let up_to_key = match &text[..colon] {
                [.., b' ' | b'\t' | b'\r' | b'\n' | b'/'] => return None,
                [before @ .., b'"' | b'\''] | before => before,
            };
            let [.., second_last, last] = up_to_key else { continue };
            let candidates = self.by_last_byte[usize::from(last.to_ascii_lowercase())]
                & self.by_second_last_byte[usize::from(second_last.to_ascii_lowercase())];
            for position in positions(candidates & !found) {
                let word = &self.words[position];
                let end = &up_to_key[up_to_key.len().saturating_sub(word.finder.needle().len())..];
                if end.eq_ignore_ascii_case(word.finder.needle())
                    && !(word.lists_tools && (is_plain_string(&text[colon + 1..]) || is_path(up_to_key)))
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

impl Word {
    /// `text` is in lower case.
    fn stands_in(&self, text: &str) -> bool {
        self.finder.find_iter(text.as_bytes()).any(|start| {
            let rest = &text[start + self.finder.needle().len()..];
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

/// What is known so far of the words in one document.
struct Search<'d> {
    document: &'d str,
    in_lower_case: OnceCell<String>,
    found: WordSet,
    not_searched: WordSet,
}

impl Search<'_> {
    fn shows(&mut self, sign: &CompiledSign) -> bool {
        let is_possible = sign.iter().all(|term| term & (self.found | self.not_searched) != 0);
        is_possible && sign.iter().all(|&term| self.has_any(term))
    }

    fn has_any(&mut self, words: WordSet) -> bool {
        if words & self.found != 0 {
            return true;
        }
        for position in positions(words & self.not_searched) {
            self.not_searched &= !(1 << position);
            let text = self.in_lower_case.get_or_init(|| self.document.to_ascii_lowercase());
            if SIGNS.words[position].stands_in(text) {
                self.found |= 1 << position;
                return true;
            }
        }
        false
    }
}

/// `may_be_one_tool` is whether the document's root could be a tool of no framework.
pub(super) fn shows_a_sign(document: &str, may_be_one_tool: bool) -> bool {
    let (found, not_searched) = match SIGNS.keys_in(document.as_bytes()) {
        Some(keys) => (keys, !SIGNS.keys),
        None => (0, WordSet::MAX),
    };
    let mut search = Search { document, in_lower_case: OnceCell::new(), found, not_searched };
    SIGNS.signs.iter().any(|sign| search.shows(sign)) || (may_be_one_tool && search.shows(&SIGNS.one_tool))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_has_a_bit() {
        assert!(SIGNS.words.len() <= WordSet::BITS as usize);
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
