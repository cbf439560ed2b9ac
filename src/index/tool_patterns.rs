//! The names and wildcards with which a client's settings or a prompt select tools, read without knowing the tools.

use super::lists;
use super::regions::Regions;
use super::words::{before, is_name_char};
use crate::files::Source;
use crate::syntax::Node;
use crate::text::{Span, next_line_start};

/// Parts of the keys of lists that keep tools from the model.
const DENYING_KEY_PARTS: [&str; 7] =
    ["deny", "denied", "disallow", "disable", "exclude", "block", "blacklist"];

/// `refund`, `mcp__shop__refund`, `shop/*` or `mcp__shop`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ToolPattern {
    /// The server in a client's prefix.
    pub server: Option<String>,
    /// A `*` in it stands for any text.
    pub name: String,
}

impl ToolPattern {
    pub fn is_wildcard(&self) -> bool {
        self.name.contains('*')
    }

    fn parse(word: &str) -> Self {
        // Markdown escapes underscores, and a hook's matcher is a regular expression.
        let word = word.replace("\\_", "_").replace(".*", "*");
        let (server, name) = split_prefix(&word);
        let server = server.filter(|server| !server.contains('*')).map(str::to_owned);
        Self { server, name: name.to_owned() }
    }
}

/// The server and the tool, as Claude Code, VS Code, Cursor, Gemini CLI and Kiro join them.
fn split_prefix(word: &str) -> (Option<&str>, &str) {
    if let Some(rest) = word.strip_prefix("mcp__") {
        return match rest.split_once("__") {
            Some((server, "")) => (Some(server), "*"),
            Some((server, name)) => (Some(server), name),
            None => (Some(rest), "*"),
        };
    }
    if let Some((server, name)) = word.rsplit_once(['/', ':']).or(word.split_once("__")) {
        let server = server.rsplit(['/', ':']).next().unwrap_or(server);
        return (Some(server.trim_start_matches('@')), name);
    }
    if let Some(server) = word.strip_prefix('@') {
        return (Some(server), "*");
    }
    match word.strip_prefix("mcp_").and_then(|rest| rest.strip_suffix("_*")) {
        Some(server) => (Some(server), "*"),
        None => (None, word),
    }
}

/// One entry of a list of tool names.
pub struct ListEntry {
    pub pattern: ToolPattern,
    /// With its prefix.
    pub span: Span,
    /// Equal for the entries of one list.
    pub list: usize,
    /// Whether the list keeps the tool from the model.
    pub is_denied: bool,
    /// Whether it is a key or a `name`, and so may declare the tool.
    pub may_declare: bool,
}

/// The entries in a data file, or in the front matter of a page.
pub fn list_entries(source: &Source) -> Vec<ListEntry> {
    let text = source.text();
    let second_line = Span::at(next_line_start(text, 0));
    let regions = Regions::new(source, false, &[second_line]);
    let mut entries = Vec::new();
    if regions.is_log || regions.is_cassette() {
        return entries;
    }
    for region in regions.parts.iter().filter(|region| !region.is_fenced) {
        let Some(tree) = &region.tree else { continue };
        for node in tree.nodes() {
            if node.as_str().is_none() || node.is_alias() || !lists::is_entry(node, without_quotes(node)) {
                continue;
            }
            let list = node.parent().filter(|parent| node.is_key() || parent.is_list()).unwrap_or(node);
            for word in words_of_entry(tree.text(), without_quotes(node)) {
                entries.push(ListEntry {
                    pattern: ToolPattern::parse(word.of(tree.text())),
                    span: region.in_file(word),
                    list: list.span().start,
                    is_denied: is_denying(list),
                    may_declare: node.is_key() || node.key_text() == "name",
                });
            }
        }
    }
    entries
}

fn without_quotes(node: Node<'_>) -> Span {
    let span = node.span();
    if node.source().starts_with(['"', '\'']) { Span::new(span.start + 1, span.end - 1) } else { span }
}

fn is_denying(list: Node<'_>) -> bool {
    let key = list.key_text().to_lowercase();
    DENYING_KEY_PARTS.iter().any(|part| key.contains(part))
}

/// The names in `Read, Bash(git diff:*), Mcp(shop:refund)`. Other brackets than Cursor's `Mcp(…)` hold arguments.
fn words_of_entry(text: &str, entry: Span) -> Vec<Span> {
    let mut names = Vec::new();
    let mut is_in_arguments = false;
    let mut read_to = entry.start;
    for word in words(text, entry) {
        let gap = Span::new(read_to, word.start).of(text);
        if let Some(bracket) = gap.rfind(['(', ')']) {
            is_in_arguments = gap[bracket..].starts_with('(') && !text[..word.start].ends_with("Mcp(");
        }
        if !is_in_arguments {
            names.push(word);
        }
        read_to = word.end;
    }
    names
}

/// The runs of characters that a name with a prefix or a wildcard is made of.
fn words(text: &str, within: Span) -> Vec<Span> {
    let mut found = Vec::new();
    let mut start = None;
    let mut characters = within.of(text).char_indices().peekable();
    while let Some((offset, c)) = characters.next() {
        let next = characters.peek().map_or(' ', |&(_, next)| next);
        let is_in_word = match c {
            '\\' => next == '_',
            '.' | '/' | ':' => start.is_some() && (is_name_char(next) || next == '*'),
            '@' => start.is_none() && is_name_char(next),
            _ => is_name_char(c) || c == '*',
        };
        if is_in_word {
            start.get_or_insert(within.start + offset);
        } else if let Some(start) = start.take() {
            found.push(Span::new(start, within.start + offset));
        }
        // The letter of an escape such as `\n` is no part of the word after it.
        if c == '\\' && matches!(next, 'n' | 'r' | 't') {
            characters.next();
        }
    }
    found.extend(start.map(|start| Span::new(start, within.end)));
    found
}

/// Every word of a text, as the pattern that it would be if it were about tools.
pub fn patterns_in_text(text: &str) -> Vec<(Span, ToolPattern)> {
    let mut found = Vec::new();
    for word in words(text, Span::new(0, text.len())) {
        // As in `allowed_tools=["*"]`, where nothing is parsed.
        let is_quoted_wildcard =
            word.of(text).contains('*') && before(text, word.start, 1).ends_with(['"', '\'']);
        let word = if is_quoted_wildcard && lists::is_entry_in_text(text, word) {
            word
        } else {
            without_emphasis(text, word)
        };
        if word.start < word.end {
            found.push((word, ToolPattern::parse(word.of(text))));
        }
    }
    found
}

/// In prose, a star is a wildcard only at the end of a prefix, as in `browser_*`. Any other is Markdown's.
fn without_emphasis(text: &str, word: Span) -> Span {
    let rest = word.of(text).trim_start_matches(['*', '_']);
    let start = word.end - rest.len();
    let stem = rest.trim_end_matches('*');
    if stem.len() < rest.len() && stem.ends_with(['_', '-', '.', '/', ':']) {
        return Span::new(start, start + stem.len() + 1);
    }
    Span::new(start, start + stem.trim_end_matches('_').len())
}
