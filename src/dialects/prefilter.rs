//! What the bare text says about whether a file holds tools: to skip the parse of the many files
//! that cannot, and to tell a broken tool file from other YAML that does not parse.
//!
//! A sign's term has alternatives between `|`. Each is a word, or a key if it ends in `:`; after one
//! that ends in `$`, no other word follows. In a sure sign, words are whole, several may follow each other, and `^`
//! asks for a key of the root.

use rustc_hash::FxHashMap;

use super::place::{self, marks_an_api};
use super::registry::{DIALECTS, Sign};
use super::shape::{self, MARKERS};
use crate::files::is_data_file;
use crate::text::{BOM, line_end};

/// Most tool files show a sign within this many bytes.
const OPENING: usize = 4096;

/// False only if parsing would find no tool, and nothing that may be one.
pub fn may_hold_tools(text: &str, path: &str) -> bool {
    let signs = || {
        let one_tool = (is_data_file(path) && place::is_among_tools(path)).then_some(&shape::ONE_TOOL);
        let marked = MARKERS.iter().map(|marker| &marker.sign);
        DIALECTS.iter().flat_map(|dialect| dialect.signs).chain(marked).chain(one_tool)
    };
    let is_named = place::is_named_for_tools(path);
    let has_sign = |text: &str| Words::new(text, false).show_any(signs());
    documents(text).any(|text| {
        is_named
            || (text.len() > OPENING && has_sign(&text[..text.floor_char_boundary(OPENING)]))
            || has_sign(text)
            || may_escape_a_word(text)
    })
}

/// Whether text that does not parse was meant to declare tools.
pub fn shows_signs_of_tools(text: &str) -> bool {
    documents(text)
        .any(|text| Words::new(text, true).show_any(DIALECTS.iter().flat_map(|dialect| dialect.sure_signs)))
}

/// Whether text that does not parse may have been meant to declare tools.
pub(super) fn hints_at_tools(text: &str, path: &str) -> bool {
    let sign = if place::is_named_for_tools(path) { &shape::HINT[1..] } else { shape::HINT };
    documents(text).any(|text| Words::new(text, true).show_any([&sign]))
}

/// Whether an escape in a quoted string may spell part of a sign: `\u0074`, `\x74`, or a line that is continued.
fn may_escape_a_word(text: &str) -> bool {
    let bytes = text.as_bytes();
    let is_in_sign = |digits: &[u8]| {
        let code = std::str::from_utf8(digits).ok().and_then(|digits| u8::from_str_radix(digits, 16).ok());
        code.is_some_and(|code| code.is_ascii_alphanumeric() || b"_:/".contains(&code))
    };
    memchr::memchr_iter(b'\\', bytes).any(|at| match &bytes[at + 1..] {
        [b'x', a, b, ..]
        | [b'u', b'0', b'0', a, b, ..]
        | [b'U', b'0', b'0', b'0', b'0', b'0', b'0', a, b, ..] => is_in_sign(&[*a, *b]),
        [b'\n' | b'\r', ..] => at > 0 && !bytes[at - 1].is_ascii_whitespace(),
        [b'/', ..] => bytes[..at].ends_with(b"file:") || bytes[..at].ends_with(b"file:/"),
        _ => false,
    })
}

/// The documents that do not describe an API. Where it is not plain where they end, the whole text is one.
fn documents(text: &str) -> impl Iterator<Item = &str> {
    let text = text.strip_prefix(BOM).unwrap_or(text);
    let has = |part: &str| memchr::memmem::find(text.as_bytes(), part.as_bytes()).is_some();
    let is_json = text.trim_start().starts_with(['{', '[', '/']);
    let is_plain = !(has("\n...") || has("\r...") || has("\r---") || (is_json && has("\n---")));
    let starts = memchr::memmem::find_iter(text.as_bytes(), "\n---").map(|at| at + 1);
    let starts = starts.filter(move |&at| is_plain && text[at + 3..].starts_with([' ', '\t', '\r', '\n']));
    let mut start = 0;
    let documents = starts.chain([text.len()]).map(move |end| &text[std::mem::replace(&mut start, end)..end]);
    documents.filter(move |document| !(is_plain && describes_an_api(document)))
}

/// An OpenAPI document or a CRD: by its first key in JSON, and by an unindented line in YAML.
fn describes_an_api(document: &str) -> bool {
    if let Some(json) = document.trim_start().strip_prefix('{') {
        let mut parts = json.split('"');
        let [before, key, colon, value] = std::array::from_fn(|_| parts.next().unwrap_or(""));
        return before.trim().is_empty() && colon.trim() == ":" && marks_an_api(key, value);
    }
    let is_content =
        |line: &&str| !line.trim().is_empty() && !line.starts_with('#') && line.trim_end() != "---";
    let opens_with_key =
        document.lines().find(is_content).is_some_and(|line| line.starts_with(char::is_alphabetic));
    opens_with_key
        && ["openapi:", "swagger:", "kind: Custom"].iter().any(|root| {
            let found = memchr::memmem::find_iter(document.as_bytes(), root);
            found.filter(|&at| at == 0 || document.as_bytes()[at - 1] == b'\n').any(|at| {
                let end = line_end(document, at);
                let (key, value) = document[at..end].split_once(": ").unwrap_or_default();
                let is_continued = document[end..].trim_start_matches(['\r', '\n']).starts_with([' ', '\t']);
                !is_continued && marks_an_api(key, value.trim().trim_matches(['"', '\'']))
            })
        })
}

/// A document in lower case, with the terms that were looked for.
struct Words {
    text: String,
    is_strict: bool,
    known: FxHashMap<&'static str, bool>,
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

impl Words {
    fn new(text: &str, is_strict: bool) -> Self {
        Self { text: text.to_ascii_lowercase(), is_strict, known: FxHashMap::default() }
    }

    fn show_any<'s>(&mut self, signs: impl IntoIterator<Item = &'s Sign>) -> bool {
        signs.into_iter().any(|sign| sign.iter().all(|term| term.split('|').any(|one| self.has(one))))
    }

    fn has(&mut self, term: &'static str) -> bool {
        let (text, is_strict) = (&self.text, self.is_strict);
        *self.known.entry(term).or_insert_with(|| {
            let phrase = term.trim_start_matches('^');
            let first = phrase.split(' ').next().unwrap_or(phrase).trim_end_matches([':', '$']);
            memchr::memmem::find_iter(text.as_bytes(), first).any(|at| match is_strict {
                true => is_phrase(text, at, term),
                false if term.ends_with('$') => {
                    !text[at + first.len()..].trim_start_matches(' ').starts_with(char::is_alphabetic)
                }
                false => !term.ends_with(':') || may_be_key(text, at, at + first.len()),
            })
        })
    }
}

/// Whether the word at `start..end` may end a key: before a colon or a comment, or anchored for an alias.
fn may_be_key(text: &str, start: usize, end: usize) -> bool {
    let rest = text[end..].strip_prefix(['"', '\'']).unwrap_or(&text[end..]).trim_start();
    let before = &text.as_bytes()[start.saturating_sub(128)..start];
    [":", "#", "//", "/*"].iter().any(|next| rest.starts_with(next)) || before.contains(&b'&')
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
