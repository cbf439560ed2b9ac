//! Whether a name stands in a text as a whole word.

use crate::text::Span;

/// How far a token is followed on each side of a name.
const REACH: usize = 300;

/// Scripts from U+2E80 on put no space between words.
pub(super) fn is_word_char(c: char) -> bool {
    (c.is_alphanumeric() && c < '\u{2e80}') || c == '_'
}

/// Names of tools may have hyphens too.
pub fn is_name_char(c: char) -> bool {
    is_word_char(c) || c == '-'
}

/// Such a name needs more than its spelling to count as a mention.
pub fn could_be_a_word(name: &str) -> bool {
    let has_inner_capital = name.chars().skip(1).any(char::is_uppercase) && name.contains(char::is_lowercase);
    !(name.contains(['_', '-', '.']) || has_inner_capital)
}

/// Up to `reach` bytes that end at `offset`.
pub(super) fn before(text: &str, offset: usize, reach: usize) -> &str {
    &text[text.floor_char_boundary(offset.saturating_sub(reach))..offset]
}

/// Up to `reach` bytes that start at `offset`.
pub(super) fn after(text: &str, offset: usize, reach: usize) -> &str {
    &text[offset..text.floor_char_boundary(offset + reach)]
}

/// A client's prefix that ends at `offset`, such as `mcp__shop__`.
fn prefix_before(text: &str, offset: usize) -> &str {
    let before = before(text, offset, REACH);
    let token = &before[before.trim_end_matches(|c| is_word_char(c) || c == '-').len()..];
    let token = token.find("mcp__").map_or(token, |start| &token[start..]);
    if token.ends_with("__") && token.starts_with(char::is_alphanumeric) { token } else { "" }
}

/// The whole word that `span` ends: itself, or with a client's prefix. `None` if it is part of a longer name.
pub(super) fn whole_word(text: &str, span: Span) -> Option<Span> {
    let start = span.start - prefix_before(text, span.start).len();
    let (mut before, mut after) = (before(text, start, 8), after(text, span.end, 8));
    // Markdown's emphasis.
    while let (Some(left), Some(right)) = (before.strip_suffix('_'), after.strip_prefix('_')) {
        (before, after) = (left, right);
    }
    let follows_escape = ["\\n", "\\t", "\\r"].iter().any(|escape| before.ends_with(escape));
    let is_joined_before = (before.ends_with(is_word_char) && !follows_escape)
        || before.strip_suffix('-').is_some_and(|rest| rest.ends_with(|c| is_word_char(c) || c == '-'));
    let rest = after.strip_prefix('-').or(after.strip_prefix('\\').filter(|rest| rest.starts_with('_')));
    let is_joined_after = rest.unwrap_or(after).starts_with(is_word_char);
    (!is_joined_before && !is_joined_after).then_some(Span::new(start, span.end))
}

/// Whether the word is part of a file's path, a URL or a JSON pointer, which a rename would break.
pub(super) fn is_in_path(text: &str, word: Span) -> bool {
    let is_in_token = |c: char| is_word_char(c) || "-./:#~%?=&@+$".contains(c);
    let (before, after) = (before(text, word.start, REACH), after(text, word.end, REACH));
    let left = &before[before.trim_end_matches(is_in_token).len()..];
    let right =
        after[..after.len() - after.trim_start_matches(is_in_token).len()].trim_end_matches(['.', ':', '?']);
    let file = right.split(['#', '?', ':']).next().unwrap_or("");
    let has_extension = file.rsplit_once('.').is_some_and(|(stem, extension)| {
        (stem.is_empty() || stem.contains('/'))
            && (2..=5).contains(&extension.len())
            && extension.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
    });
    has_extension
        || left.contains("://")
        || left.contains("#/")
        || right.ends_with('/')
        || (left.ends_with('#') && (left.len() > 1 || before.ends_with("(#")))
        || ["/", "./", "../", "~/"].iter().any(|root| left.starts_with(root))
}

/// The server in the client's prefix that ends at `offset`: `shop` for `mcp__shop__`.
pub(super) fn server_before(text: &str, offset: usize) -> Option<Span> {
    if !text.is_char_boundary(offset) {
        return None;
    }
    let prefix = prefix_before(text, offset);
    let server = prefix.strip_prefix("mcp__").unwrap_or(prefix).strip_suffix("__")?;
    let end = offset - "__".len();
    Some(Span::new(end - server.len(), end))
}

/// Where `text[within]` has `name` as a whole word with no prefix.
pub fn whole_words<'t>(text: &'t str, within: Span, name: &'t str) -> impl Iterator<Item = Span> + 't {
    let starts = within.of(text).match_indices(name).map(move |(start, _)| within.start + start);
    starts
        .map(|start| Span::new(start, start + name.len()))
        .filter(|&span| whole_word(text, span) == Some(span))
}

/// The line that holds `word`, without its end. Of a very long line, only the part near the word.
pub(super) fn line_around(text: &str, word: Span) -> Span {
    let (left, right) = (before(text, word.start, 400), after(text, word.end, 400));
    let start = word.start - left.len() + left.rfind('\n').map_or(0, |at| at + 1);
    Span::new(start, word.end + right.find('\n').unwrap_or(right.len()))
}

/// What a dot or a colon joins to the front of a word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Qualifier {
    /// Also a namespace that providers put tools in, as in `functions.refund`.
    None,
    /// One word, which may be a server or a module: `shop.refund`.
    Word,
    /// A path to code: `app.handlers:refund`.
    Path,
}

pub(super) fn qualifier(text: &str, word: Span) -> Qualifier {
    let Some(lead) = before(text, word.start, REACH).strip_suffix(['.', ':']) else { return Qualifier::None };
    let token = &lead[lead.trim_end_matches(|c| is_name_char(c) || ".:/".contains(c)).len()..];
    if !token.contains(is_word_char) || matches!(token, "functions" | "default_api" | "tool" | "Tool") {
        Qualifier::None
    } else if token.contains(['.', ':', '/']) {
        Qualifier::Path
    } else {
        Qualifier::Word
    }
}
