//! The string literals and comments of source code, by the rules that most languages share.

use super::words::{before, could_be_a_word, whole_word};
use crate::files::has_extension;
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
            has_extension(path, &HASH_COMMENTS) || !super::paths::is_source_code(path) || !path.contains('.');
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

    fn is_code(&self, offset: usize) -> bool {
        let holds = |spans: &[Span]| {
            spans.get(spans.partition_point(|s| s.end <= offset)).is_some_and(|s| s.contains(offset))
        };
        !holds(&self.strings) && !holds(&self.comments)
    }
}

/// How often source code has `name` as a string or an identifier. An ordinary word counts only
/// where it names something that is being defined.
pub fn definitions(text: &str, path: &str, name: &str) -> usize {
    let spans = text.match_indices(name).map(|(start, _)| Span::new(start, start + name.len()));
    let mut spans = spans.filter(|&span| whole_word(text, span) == Some(span)).peekable();
    let Some(lexed) = spans.peek().map(|_| Lexed::new(text, path)) else { return 0 };
    let is_defined = |span: Span| {
        let lead = before(text, span.start, 40)
            .trim_end_matches([' ', '"', '\'', '`', ':', '=', '('])
            .to_lowercase();
        match lexed.is_literal(span) {
            true => lead.ends_with("name") || lead.ends_with("tool"),
            false => lead.ends_with("def") && before(text, span.start, 200).contains("tool"),
        }
    };
    let counts = |&span: &Span| {
        (lexed.is_literal(span) || lexed.is_code(span.start)) && (!could_be_a_word(name) || is_defined(span))
    };
    spans.filter(counts).count()
}
