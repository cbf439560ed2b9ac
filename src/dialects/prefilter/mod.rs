//! What the bare text says about whether a file holds tools: to skip the parse of the many files
//! that cannot, and to tell a broken tool file from other YAML that does not parse.
//!
//! A sign is a list of terms, all of which must be in the text. A term has alternatives between `|`:
//!
//! | Written | Found as |
//! |---|---|
//! | `word` | that text, anywhere |
//! | `word:` | a key, or the end of one |
//! | `word$` | that text, with no other word after it |
//!
//! A sure sign is stricter. Its words are whole, `kind: tool` is one word after the other, and `^tools:` is a key of
//! the root.

mod phrases;
mod signs;

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem::{self, Finder};

use self::signs::shows_a_sign;
use super::place::marks_an_api;
use super::registry::DIALECTS;
use super::{context, shape};
use crate::files::SourceKind;
use crate::syntax::front_matter;
use crate::text::{BOM, line_end};

/// Most tool files show a sign within this many bytes.
const OPENING: usize = 1024;

/// False only if parsing would find no tool, and nothing that may be one.
pub fn may_hold_tools(text: &str, path: &str) -> bool {
    let Some(text) = searched_text(text, path) else { return false };
    let kind = SourceKind::of(path);
    let is_parsed_as_data = kind.is_data() || kind == SourceKind::Markdown;
    let may_be_one_tool = is_parsed_as_data && context::may_be_one_tool(path);
    // At such a path, tools also stand under keys such as `commands`, which are no sign anywhere else.
    let is_for_a_model = is_parsed_as_data && context::path_shows_a_model(path);
    documents(&text).into_iter().any(|document| {
        let opening = &document[..document.floor_char_boundary(OPENING)];
        context::is_named_for_tools(path)
            || (opening.len() < document.len() && shows_a_sign(opening, may_be_one_tool))
            || shows_a_sign(document, may_be_one_tool)
            || (is_for_a_model && (document.contains("desc") || document.contains("Desc")))
            || may_escape_a_word(document)
    })
}

/// The part of a file that is data, with a colon after each key. `None` for a page with no front matter.
fn searched_text<'t>(text: &'t str, path: &str) -> Option<Cow<'t, str>> {
    match SourceKind::of(path) {
        SourceKind::Markdown => front_matter(text).map(Cow::Borrowed),
        SourceKind::Toml => Some(text.replace(" =", ":").replace(['=', '.', ']'], ":").into()),
        _ => Some(text.into()),
    }
}

/// Whether text that does not parse was meant to declare tools.
pub fn shows_signs_of_tools(text: &str) -> bool {
    let signs = || DIALECTS.iter().flat_map(|dialect| dialect.sure_signs);
    documents(text).into_iter().any(|document| phrases::shows_any(document, signs()))
}

/// Whether text that does not parse may have been meant to declare tools.
pub(super) fn hints_at_tools(text: &str, path: &str) -> bool {
    let Some(text) = searched_text(text, path) else { return false };
    let sign = if context::is_named_for_tools(path) { &shape::HINT[1..] } else { shape::HINT };
    documents(&text).into_iter().any(|document| phrases::shows_any(document, [&sign]))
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

/// The offsets at which a line other than the first starts with `marker`.
fn lines_starting_with<'t>(text: &'t str, marker: &'static str) -> impl Iterator<Item = usize> + 't {
    memmem::find_iter(text.as_bytes(), marker).filter(move |&at| text[..at].ends_with(['\n', '\r']))
}

/// The documents that do not describe an API. Where it is not plain where they end, the whole text is one.
fn documents(text: &str) -> Vec<&str> {
    let text = text.strip_prefix(BOM).unwrap_or(text);
    let is_json = text.trim_start().starts_with(['{', '[', '/']);
    let markers: Vec<usize> = lines_starting_with(text, "---").collect();
    let has_odd_marker = markers.iter().any(|&at| is_json || text[..at].ends_with('\r'));
    if has_odd_marker || lines_starting_with(text, "...").next().is_some() {
        return vec![text];
    }
    let mut documents = Vec::new();
    let mut start = 0;
    for marker in markers {
        if text[marker + 3..].starts_with([' ', '\t', '\r', '\n']) {
            documents.push(&text[start..marker]);
            start = marker;
        }
    }
    documents.push(&text[start..]);
    documents.retain(|document| !describes_an_api(document));
    documents
}

/// An OpenAPI document or a CRD: by its first key in JSON, and by an unindented line in YAML.
fn describes_an_api(document: &str) -> bool {
    static ROOT_KEYS: LazyLock<[Finder<'_>; 3]> =
        LazyLock::new(|| ["openapi:", "swagger:", "kind: Custom"].map(Finder::new));
    if let Some(json) = document.trim_start().strip_prefix('{') {
        let mut parts = json.split('"');
        let [before, key, colon, value] = std::array::from_fn(|_| parts.next().unwrap_or(""));
        return before.trim().is_empty() && colon.trim() == ":" && marks_an_api(key, value);
    }
    let mut candidates = ROOT_KEYS.iter().flat_map(|key| key.find_iter(document.as_bytes()));
    candidates.any(|at| is_api_line(document, at)) && is_unindented_mapping(document)
}

fn is_api_line(document: &str, start: usize) -> bool {
    if start > 0 && document.as_bytes()[start - 1] != b'\n' {
        return false;
    }
    let end = line_end(document, start);
    let (key, value) = document[start..end].split_once(": ").unwrap_or_default();
    let is_continued = document[end..].trim_start_matches(['\r', '\n']).starts_with([' ', '\t']);
    !is_continued && marks_an_api(key, value.trim().trim_matches(['"', '\'']))
}

fn is_unindented_mapping(document: &str) -> bool {
    let mut lines = document.lines();
    let first =
        lines.find(|line| !line.trim().is_empty() && !line.starts_with('#') && line.trim_end() != "---");
    first.is_some_and(|line| line.starts_with(char::is_alphabetic))
}
