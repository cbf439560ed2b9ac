//! What the bare text says about whether a file holds tools: to skip the parse of the many files
//! that cannot, and to tell a broken tool file from other YAML that does not parse.
//!
//! A sign's term has alternatives between `|`. Each is a word, or a key if it ends in `:`; after one
//! that ends in `$`, no other word follows. In a sure sign, words are whole, several may follow each other, and `^`
//! asks for a key of the root.

mod phrases;
mod signs;

use std::sync::LazyLock;

use memchr::memmem::Finder;

use self::signs::shows_a_sign;
use super::place::{self, marks_an_api};
use super::registry::DIALECTS;
use super::shape;
use crate::files::SourceKind;
use crate::text::{BOM, line_end};

/// Most tool files show a sign within this many bytes.
const OPENING: usize = 1024;

/// False only if parsing would find no tool, and nothing that may be one.
pub fn may_hold_tools(text: &str, path: &str) -> bool {
    let is_named = place::is_named_for_tools(path);
    let may_be_one_tool = SourceKind::of(path).is_data() && place::is_among_tools(path);
    documents(text).any(|text| {
        is_named
            || (text.len() > OPENING
                && shows_a_sign(&text[..text.floor_char_boundary(OPENING)], may_be_one_tool))
            || shows_a_sign(text, may_be_one_tool)
            || may_escape_a_word(text)
    })
}

/// Whether text that does not parse was meant to declare tools.
pub fn shows_signs_of_tools(text: &str) -> bool {
    documents(text)
        .any(|text| phrases::shows_any(text, DIALECTS.iter().flat_map(|dialect| dialect.sure_signs)))
}

/// Whether text that does not parse may have been meant to declare tools.
pub(super) fn hints_at_tools(text: &str, path: &str) -> bool {
    let sign = if place::is_named_for_tools(path) { &shape::HINT[1..] } else { shape::HINT };
    documents(text).any(|text| phrases::shows_any(text, [&sign]))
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
    let lines = |marker: &'static str| {
        let found = memchr::memmem::find_iter(text.as_bytes(), marker);
        found.filter(move |&at| text[..at].ends_with(['\n', '\r']))
    };
    let mut starts = Vec::from_iter(lines("---"));
    let is_json = text.trim_start().starts_with(['{', '[', '/']);
    let is_plain =
        lines("...").next().is_none() && !starts.iter().any(|&at| is_json || text[..at].ends_with('\r'));
    starts.retain(|&at| is_plain && text[at + 3..].starts_with([' ', '\t', '\r', '\n']));
    let mut start = 0;
    let documents =
        starts.into_iter().chain([text.len()]).map(move |end| &text[std::mem::replace(&mut start, end)..end]);
    documents.filter(move |document| !(is_plain && describes_an_api(document)))
}

/// An OpenAPI document or a CRD: by its first key in JSON, and by an unindented line in YAML.
fn describes_an_api(document: &str) -> bool {
    if let Some(json) = document.trim_start().strip_prefix('{') {
        let mut parts = json.split('"');
        let [before, key, colon, value] = std::array::from_fn(|_| parts.next().unwrap_or(""));
        return before.trim().is_empty() && colon.trim() == ":" && marks_an_api(key, value);
    }
    static ROOTS: LazyLock<[Finder<'_>; 3]> =
        LazyLock::new(|| ["openapi:", "swagger:", "kind: Custom"].map(Finder::new));
    let is_content =
        |line: &&str| !line.trim().is_empty() && !line.starts_with('#') && line.trim_end() != "---";
    let found = ROOTS.iter().flat_map(|root| root.find_iter(document.as_bytes()));
    let is_marked = found.filter(|&at| at == 0 || document.as_bytes()[at - 1] == b'\n').any(|at| {
        let end = line_end(document, at);
        let (key, value) = document[at..end].split_once(": ").unwrap_or_default();
        let is_continued = document[end..].trim_start_matches(['\r', '\n']).starts_with([' ', '\t']);
        !is_continued && marks_an_api(key, value.trim().trim_matches(['"', '\'']))
    });
    is_marked && document.lines().find(is_content).is_some_and(|line| line.starts_with(char::is_alphabetic))
}
