//! Lists of tool names: toolsets, allow-lists, front matter and the assertions of evaluations.

use super::words::{after, before, could_be_a_word, line_around};
use crate::syntax::Node;
use crate::text::Span;

/// Words that may follow "tool" in the key of such a list.
const AFTER_TOOL: [&str; 16] = [
    "name",
    "names",
    "id",
    "ids",
    "list",
    "choice",
    "filter",
    "allowlist",
    "whitelist",
    "denylist",
    "blocklist",
    "blacklist",
    "calls",
    "used",
    "called",
    "sequence",
];
/// Keys that hold tool names where the key around them is about tools or permissions.
const SELECTIONS: [&str; 14] = [
    "allow",
    "allowed",
    "deny",
    "denied",
    "ask",
    "include",
    "exclude",
    "enabled",
    "disabled",
    "only",
    "names",
    "allowlist",
    "denylist",
    "core",
];
const ASSERTIONS: [&str; 4] =
    ["tool-call-f1", "trajectory:tool-used", "trajectory:tool-sequence", "trajectory:tool-args-match"];

/// A longer string is no list of names.
const MAX_LIST_BYTES: usize = 4096;

/// In lower case, with nothing between its words.
fn joined(key: &str) -> String {
    key.to_lowercase().replace(['_', '-', ' ', '.', '"', '\''], "")
}

/// Whether the key of a list, the heading of a column or a flag says that tools follow.
pub(super) fn names_tools(key: &str) -> bool {
    let key = joined(key);
    let after_tool = key.rsplit_once("tool").map(|(_, rest)| rest);
    let may_follow_tool = |rest: &str| rest.is_empty() || AFTER_TOOL.contains(&rest);
    (after_tool
        .is_some_and(|rest| may_follow_tool(rest) || rest.strip_prefix('s').is_some_and(may_follow_tool))
        && !["devtool", "buildtool"].iter().any(|other| key.starts_with(other)))
        || matches!(key.as_str(), "functions" | "allowedfunctionnames" | "autoapprove" | "alwaysallow")
}

/// Whether `word` is one of the names in `text[within]`, which commas or spaces part.
fn is_one_of_several(text: &str, within: Span, word: Span) -> bool {
    let (left, right) =
        (Span::new(within.start, word.start).of(text), Span::new(word.end, within.end).of(text));
    // Names that only spaces part could be a sentence, which has its small words.
    let small_words = ["a", "an", "the", "to", "and", "or", "of", "for", "can"];
    let is_parted_by_spaces = !within.of(text).contains([',', '.'])
        && !within.of(text).split_whitespace().any(|word| small_words.contains(&word));
    let is_first = left.trim_matches(['"', '\'', ' ']).is_empty();
    let is_last = right.trim_matches(['"', '\'', ' ']).is_empty();
    let follows_separator = left.trim_end().ends_with([',', '/', '|', '>']);
    let precedes_separator = right.trim_start().starts_with([',', '(']);
    is_parted_by_spaces || ((is_first || follows_separator) && (is_last || precedes_separator))
}

/// Whether the node is the `value` of a promptfoo assertion about tools.
fn is_asserted(value: Node<'_>) -> bool {
    let kind = value.parent().and_then(|assertion| assertion.str("type")).unwrap_or("");
    value.key_text() == "value" && ASSERTIONS.contains(&kind.trim_start_matches("not-"))
}

/// Whether `word`, in the scalar `node`, is an entry of a list of tool names.
pub(super) fn is_entry(node: Node<'_>, word: Span) -> bool {
    if node.source().len() > MAX_LIST_BYTES || !is_one_of_several(node.tree.text(), node.span(), word) {
        return false;
    }
    // A key stands for its mapping, and `name: x` for the entry that it names.
    let is_name = matches!(node.key_text(), "name" | "pattern" | "steps");
    let start = if node.is_key() || is_name { node.parent().unwrap_or(node) } else { node };
    let mut keyed = std::iter::once(start).chain(start.ancestors()).filter(|node| node.key().is_some());
    let (Some(list), outer) = (keyed.next(), keyed.next()) else { return false };
    let (key, outer_key) = (list.key_text(), outer.map_or("", Node::key_text));
    if node.is_key() {
        let is_whole = node.text().len() == word.end - word.start;
        if !is_whole || !names_tools(key) || !joined(key).ends_with('s') {
            return false;
        }
        // A serverless function is no tool, though it stands under `functions`.
        return key != "functions" || !list.get(node.text()).is_some_and(|entry| entry.has("handler"));
    }
    let is_selection = SELECTIONS.contains(&joined(key).as_str()) || (is_name && key == "function");
    names_tools(key)
        || (joined(outer_key) == "toolsets" && list.is_list() && !is_name)
        || (is_selection && (names_tools(outer_key) || outer_key == "permissions"))
        || is_asserted(list)
        || (key == "steps" && outer.is_some_and(is_asserted))
}

/// The same for text that is not parsed: TOML's `tools = ["a"]`, or front matter that is not valid YAML.
pub(super) fn is_entry_in_text(text: &str, word: Span) -> bool {
    let is_in_list = |c: char| c.is_alphanumeric() || "_-./*,\"' \t".contains(c);
    let left = before(text, word.start, 4096);
    let bracketed = left.trim_end_matches(|c: char| is_in_list(c) || c.is_whitespace()).strip_suffix('[');
    let opening = bracketed.unwrap_or(left.trim_end_matches(is_in_list));
    let key =
        opening.trim_end().strip_suffix(['=', ':']).and_then(|line| line.lines().last()).unwrap_or("").trim();
    !key.contains(' ')
        && names_tools(key)
        && left
            .trim_end_matches(|c: char| c == '"' || c == '\'' || c.is_whitespace())
            .ends_with(['[', ',', ':', '='])
        && after(text, word.end, 8).chars().next().is_none_or(|c| "\"',]\r\n".contains(c))
}

/// Whether the word is among the values of a flag such as `--allowedTools`.
pub(super) fn follows_tools_flag(text: &str, word: Span) -> bool {
    let lead = Span::new(line_around(text, word).start, word.start).of(text);
    let Some((_, from_flag)) = lead.rsplit_once("--") else { return false };
    let Some((flag, values)) = from_flag.split_once([' ', '=']) else { return false };
    // Any other word would be the start of a prompt or of another command.
    let is_tool_name = |value: &str| !could_be_a_word(value) || value.starts_with(char::is_uppercase);
    let earlier = values.split([' ', '"', '\'']).filter(|value| !value.is_empty());
    names_tools(flag) && earlier.into_iter().all(|value| value.ends_with(',') || is_tool_name(value))
}

/// The heading of the word's column in a CSV or TSV file. `None` if the word is in the row of headings.
pub(super) fn column_heading(text: &str, word: Span, separator: char) -> Option<&str> {
    let headings = after(text, 0, MAX_LIST_BYTES).split('\n').next().unwrap_or("");
    if word.start < headings.len() {
        return None;
    }
    let row = before(text, word.start, MAX_LIST_BYTES).rsplit('\n').next().unwrap_or("");
    let outside_quotes = row.split('"').step_by(2);
    let column: usize = outside_quotes.map(|part| part.matches(separator).count()).sum();
    Some(headings.split(separator).nth(column).unwrap_or("").trim())
}
