//! What a file's path, and the keys around an entry, say about whose tools these are. `tools` is as often a list
//! of programs.

use crate::files::file_name;
use crate::syntax::Node;

/// Words that show a language model, in the singular.
const MODEL_WORDS: [&str; 13] = [
    "mcp",
    "llm",
    "agent",
    "assistant",
    "skill",
    "prompt",
    "chatbot",
    "gpt",
    "openai",
    "claude",
    "anthropic",
    "gemini",
    "copilot",
];

/// The words of a path or a key. `mcpServers` and `mcp_servers` have the same.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphabetic()).flat_map(|run| {
        let mut rest = run;
        std::iter::from_fn(move || {
            let mut pairs = rest.as_bytes().windows(2);
            let hump = pairs.position(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
            let word;
            (word, rest) = rest.split_at(hump.map_or(rest.len(), |before| before + 1));
            if word.is_empty() { None } else { Some(word) }
        })
    })
}

/// Whether the text has one of the words, in the singular or the plural.
fn has_word(text: &str, wanted: &[&str]) -> bool {
    words(text).any(|word| {
        let singular = word.strip_suffix(['s', 'S']).unwrap_or(word);
        wanted.iter().any(|wanted| singular.eq_ignore_ascii_case(wanted))
    })
}

/// Whether the root of a file at this path may be a list or a map of tools.
pub(super) fn is_named_for_tools(path: &str) -> bool {
    let name = file_name(path).to_ascii_lowercase();
    name.contains("tool") || name.contains("function")
}

/// Whether the file or one of its folders is named for tools.
pub(super) fn is_among_tools(path: &str) -> bool {
    path.to_ascii_lowercase().contains("tool")
}

/// Whether the whole of a file at this path may be one tool.
pub(super) fn may_be_one_tool(path: &str) -> bool {
    is_among_tools(path) || has_word(path, &["skill", "function"])
}

pub(super) fn is_skill(path: &str) -> bool {
    has_word(path, &["skill"])
}

pub(super) fn path_shows_mcp(path: &str) -> bool {
    has_word(path, &["mcp"])
}

pub(super) fn path_shows_a_model(path: &str) -> bool {
    has_word(path, &MODEL_WORDS)
}

/// Whether the path, the file's opening comment, or a mapping around the collection shows a model.
pub(super) fn is_for_a_model(collection: Node<'_>) -> bool {
    if path_shows_a_model(collection.file().path()) || has_word(collection.key_text(), &MODEL_WORDS) {
        return true;
    }
    let text = collection.tree.text();
    let lines = text[..text.floor_char_boundary(OPENING_BYTES)].lines();
    let mut comment = lines.take_while(|line| line.is_empty() || line.starts_with(['#', '/']));
    if comment.any(|line| has_word(line, &MODEL_WORDS)) {
        return true;
    }
    collection.ancestors().any(|holder| holder.entries().take(MAX_KEYS).any(shows_a_model))
}

/// How much of a file's opening comment is read.
const OPENING_BYTES: usize = 512;

/// How many keys of each mapping are looked at, so that a map of many lists costs linear time.
const MAX_KEYS: usize = 64;

fn shows_a_model((key, value): (&str, Node<'_>)) -> bool {
    match key {
        "model" | "instructions" | "instruction" => true,
        "$schema" | "kind" | "type" | "name" | "title" | "description" | "protocol" => {
            has_word(value.text(), &["mcp", "llm"])
                || value.text().contains("Model Context Protocol")
                || value.text().contains("modelcontextprotocol")
                || (key == "kind" && has_word(value.text(), &MODEL_WORDS))
        }
        _ => has_word(key, &MODEL_WORDS),
    }
}
