//! The string literals and comments of source code, by the rules that most languages share.

use super::words::{before, could_be_a_word, is_word_char, whole_word};
use crate::files::{SourceKind, has_extension};
use crate::text::{Span, line_end};

const HASH_COMMENTS: [&str; 18] = [
    "py", "pyi", "rb", "pl", "php", "r", "jl", "ex", "exs", "nim", "sh", "bash", "zsh", "fish", "ps1", "tf",
    "nix", "mk",
];
const DASH_COMMENTS: [&str; 3] = ["lua", "sql", "hs"];
/// In these `'` opens a character or a lifetime, not a string.
const CHARACTER_QUOTES: [&str; 6] = ["rs", "hs", "ml", "fs", "clj", "scala"];

pub(super) struct Lexed {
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

impl Lexed {
    pub fn new(text: &str, path: &str) -> Self {
        let has_hashes =
            has_extension(path, &HASH_COMMENTS) || !SourceKind::of(path).is_code() || !path.contains('.');
        let has_dashes = has_extension(path, &DASH_COMMENTS);
        let has_slashes = !has_hashes || has_extension(path, &["php", "tf"]);
        let has_characters = has_extension(path, &CHARACTER_QUOTES);
        let (bytes, mut at) = (text.as_bytes(), 0);
        let mut lexed = Self { strings: Vec::new(), comments: Vec::new() };
        while let Some(rest) = bytes.get(at..).filter(|rest| !rest.is_empty()) {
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
            at = match (!quote.is_empty()).then(|| string_end(bytes, start, quote)).flatten() {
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

    pub fn is_literal(&self, span: Span) -> bool {
        self.strings.binary_search(&span).is_ok()
    }

    /// Whether a string tells its reader to use this word, as a prompt does: "call the `find_user` tool".
    pub fn is_in_instruction(&self, text: &str, word: Span) -> bool {
        let lead = before(text, word.start, 40).trim_end_matches(['`', '\'', '"', '\\']).to_lowercase();
        let mut words = lead.split(|c: char| !is_word_char(c)).rev().skip(1);
        holds(&self.strings, word.start)
            && lead.ends_with(' ')
            && words
                .find(|word| !matches!(*word, "the" | "tool"))
                .is_some_and(|verb| matches!(verb, "use" | "call"))
            && !words.next().is_some_and(|word| matches!(word, "to" | "not" | "tool" | "a" | "the"))
    }

    fn is_code(&self, offset: usize) -> bool {
        !holds(&self.strings, offset) && !holds(&self.comments, offset)
    }
}

fn holds(spans: &[Span], offset: usize) -> bool {
    spans.get(spans.partition_point(|span| span.end <= offset)).is_some_and(|span| span.contains(offset))
}

/// Each place where source code has `name` as a string or an identifier, with whether it is a string.
fn occurrences(text: &str, path: &str, name: &str) -> Vec<(Span, bool)> {
    let spans = text.match_indices(name).map(|(start, _)| Span::new(start, start + name.len()));
    let mut spans = spans.filter(|&span| whole_word(text, span) == Some(span)).peekable();
    let Some(lexed) = spans.peek().map(|_| Lexed::new(text, path)) else { return Vec::new() };
    let spans = spans.map(|span| (span, lexed.is_literal(span)));
    spans.filter(|&(span, is_string)| is_string || lexed.is_code(span.start)).collect()
}

/// How often source code has `name` as a string or an identifier. An ordinary word counts only
/// where it names something that is being defined.
pub fn definitions(text: &str, path: &str, name: &str) -> usize {
    let is_defined = |&(span, is_string): &(Span, bool)| {
        let lead = before(text, span.start, 40)
            .trim_end_matches([' ', '"', '\'', '`', ':', '=', '('])
            .to_lowercase();
        match is_string {
            true => lead.ends_with("name") || lead.ends_with("tool"),
            false => lead.ends_with("def") && before(text, span.start, 200).contains("tool"),
        }
    };
    occurrences(text, path, name).iter().filter(|own| !could_be_a_word(name) || is_defined(own)).count()
}

/// Whether source code may offer a tool of this name: it has the string, or marks a function of that name as a
/// tool, with `@mcp.tool`, `#[tool]` or `add_tool(…)`.
pub fn may_offer_tool(text: &str, path: &str, name: &str) -> bool {
    occurrences(text, path, name).into_iter().any(|(span, is_string)| {
        let lead = before(text, span.start, 1000).to_lowercase();
        let mut paragraph = lead.lines().rev().map(str::trim).take_while(|line| !line.is_empty());
        is_string
            || lead.ends_with("tool(")
            || paragraph
                .any(|line| line.trim_start_matches('#').starts_with(['@', '[']) && line.contains("tool"))
    })
}
