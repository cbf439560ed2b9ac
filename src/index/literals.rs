//! The string literals and comments of source code, by the rules that most languages share.

use super::words::{before, could_be_a_word, whole_words};
use crate::files::{SourceKind, has_extension};
use crate::text::{Span, line_end};

const HASH_COMMENTS: [&str; 18] = [
    "py", "pyi", "rb", "pl", "php", "r", "jl", "ex", "exs", "nim", "sh", "bash", "zsh", "fish", "ps1", "tf",
    "nix", "mk",
];
const DASH_COMMENTS: [&str; 3] = ["lua", "sql", "hs"];
/// In these `'` opens a character or a lifetime, not a string.
const CHARACTER_QUOTES: [&str; 6] = ["rs", "hs", "ml", "fs", "clj", "scala"];

pub(super) struct LexedCode {
    /// Without their quotes.
    strings: Vec<Span>,
    comments: Vec<Span>,
}

/// Where the string that opens at `start` ends, before its closing quote.
fn string_end(text: &[u8], start: usize, quote: &[u8]) -> Option<usize> {
    let is_one_line = quote.len() == 1 && quote != b"`";
    let mut at = start;
    while !text.get(at..)?.starts_with(quote) {
        match text.get(at)? {
            b'\n' if is_one_line => return None,
            b'\\' if quote != b"`" || text.get(at + 1) == Some(&b'`') => at += 2,
            _ => at += 1,
        }
    }
    Some(at)
}

impl LexedCode {
    pub fn new(text: &str, path: &str) -> Self {
        let has_hashes =
            has_extension(path, &HASH_COMMENTS) || !SourceKind::of(path).is_code() || !path.contains('.');
        let has_dashes = has_extension(path, &DASH_COMMENTS);
        let has_slashes = !has_hashes || has_extension(path, &["php", "tf"]);
        let has_characters = has_extension(path, &CHARACTER_QUOTES);
        let (bytes, mut at) = (text.as_bytes(), 0);
        let mut lexed = Self { strings: Vec::new(), comments: Vec::new() };
        while at < bytes.len() {
            let rest = &bytes[at..];
            let comment_end = match rest {
                [b'#', ..] if has_hashes => Some(line_end(text, at)),
                [b'-', b'-', ..] if has_dashes => Some(line_end(text, at)),
                [b'/', b'/', ..] if has_slashes => Some(line_end(text, at)),
                [b'/', b'*', ..] if has_slashes => {
                    Some(text[at..].find("*/").map_or(text.len(), |end| at + end + 2))
                }
                _ => None,
            };
            if let Some(end) = comment_end {
                lexed.comments.push(Span::new(at, end));
                at = end;
                continue;
            }
            let quote = match rest {
                [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] => &rest[..3],
                [b'\'', _, b'\'', ..] | [b'\'', b'\\', ..] | [b'"' | b'`', ..] => &rest[..1],
                [b'\'', ..] if !has_characters => &rest[..1],
                _ => &[],
            };
            let start = at + quote.len();
            let end = if quote.is_empty() { None } else { string_end(bytes, start, quote) };
            at = match end {
                Some(end) => {
                    lexed.strings.push(Span::new(start, end));
                    end + quote.len()
                }
                // An escape outside a string is in a regular expression.
                None if rest[0] == b'\\' => at + 2,
                None => start.max(at + 1),
            };
        }
        lexed
    }

    /// The string that holds `word`, without its quotes.
    pub fn string_around(&self, word: Span) -> Option<Span> {
        span_at(&self.strings, word.start)
    }

    /// The strings, with each run of them that is joined by `+` or by nothing as one span. In order.
    pub fn joined_strings(&self, text: &str) -> Vec<Span> {
        let is_joining = |c: char| c.is_whitespace() || "\"'`+\\f".contains(c);
        let mut joined: Vec<Span> = Vec::new();
        for &string in &self.strings {
            match joined.last_mut() {
                Some(last) if Span::new(last.end, string.start).of(text).chars().all(is_joining) => {
                    last.end = string.end;
                }
                _ => joined.push(string),
            }
        }
        joined
    }

    pub fn is_in_comment(&self, offset: usize) -> bool {
        span_at(&self.comments, offset).is_some()
    }

    /// Whether the offset is in neither a string nor a comment.
    pub fn is_code(&self, offset: usize) -> bool {
        span_at(&self.strings, offset).is_none() && !self.is_in_comment(offset)
    }
}

/// `spans` are in order.
pub(super) fn span_at(spans: &[Span], offset: usize) -> Option<Span> {
    let next = *spans.get(spans.partition_point(|span| span.end <= offset))?;
    next.contains(offset).then_some(next)
}

/// A name in source code, as a whole string or as an identifier.
struct Occurrence {
    start: usize,
    is_string: bool,
}

fn occurrences(text: &str, path: &str, name: &str) -> Vec<Occurrence> {
    let words: Vec<Span> = whole_words(text, Span::new(0, text.len()), name).collect();
    if words.is_empty() {
        return Vec::new();
    }
    let code = LexedCode::new(text, path);
    let mut found = Vec::new();
    for word in words {
        let is_string = code.string_around(word) == Some(word);
        if is_string || code.is_code(word.start) {
            found.push(Occurrence { start: word.start, is_string });
        }
    }
    found
}

/// Whether it follows `name=` or `tool(`, or is the name of a function near the word "tool".
fn names_a_definition(text: &str, occurrence: &Occurrence) -> bool {
    let lead = before(text, occurrence.start, 40)
        .trim_end_matches([' ', '"', '\'', '`', ':', '=', '('])
        .to_lowercase();
    if occurrence.is_string {
        return lead.ends_with("name") || lead.ends_with("tool");
    }
    lead.ends_with("def") && before(text, occurrence.start, 200).contains("tool")
}

/// How often source code has `name` as a string or an identifier. An ordinary word counts only
/// where it names something that is being defined.
pub fn count_definitions(text: &str, path: &str, name: &str) -> usize {
    let found = occurrences(text, path, name);
    if !could_be_a_word(name) {
        return found.len();
    }
    found.iter().filter(|occurrence| names_a_definition(text, occurrence)).count()
}

/// Whether source code may offer a tool of this name: it has the string, or marks a function of that name as a
/// tool, with `@mcp.tool`, `#[tool]` or `add_tool(…)`.
pub fn may_offer_tool(text: &str, path: &str, name: &str) -> bool {
    occurrences(text, path, name).into_iter().any(|Occurrence { start, is_string }| {
        let lead = before(text, start, 1000).to_lowercase();
        let mut paragraph = lead.lines().rev().map(str::trim).take_while(|line| !line.is_empty());
        is_string
            || lead.ends_with("tool(")
            || paragraph
                .any(|line| line.trim_start_matches('#').starts_with(['@', '[']) && line.contains("tool"))
    })
}
