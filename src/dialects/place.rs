//! Where tools stand.

use super::mcp;
use super::shape::{self, Marker};
use crate::files::file_name;
use crate::syntax::Node;

/// What is known of a collection's entries from where it stands.
#[derive(Clone, Copy)]
pub(super) enum Place {
    /// They are never tools: MCP's prompts and resources.
    Foreign,
    Anywhere,
    /// Under `functions`, where any of the providers' schema keys makes a tool.
    Functions,
    /// Parameters in any form make a tool.
    Tools,
    Marked(&'static Marker),
}

#[inline]
fn ends_with(key: &str, word: &str) -> bool {
    key.as_bytes().rchunks(word.len()).next().is_some_and(|end| end.eq_ignore_ascii_case(word.as_bytes()))
}

/// `tools`, `tool`, or a key that ends in them.
pub(super) fn is_tools_key(key: &str) -> bool {
    (ends_with(key, "tools") || ends_with(key, "tool")) && !key.contains('/')
}

/// Whether some dialect loads a list of tools from under this key. `search_tool` is as often one tool's name.
#[inline]
pub fn lists_tools(key: &str) -> bool {
    key == "tool"
        || (key.ends_with(['s', 'S'])
            && (is_tools_key(key) || key == "functions" || shape::is_marked_key(key)))
}

/// Whether a key is spelled so that no loader reads it.
pub fn is_set_aside(key: &str) -> bool {
    key.starts_with(['.', '_']) || key.starts_with("x-")
}

/// Whether the root of a file at this path is a place for tools.
pub(super) fn is_named_for_tools(path: &str) -> bool {
    let name = file_name(path).to_ascii_lowercase();
    name.contains("tool") || name.contains("function")
}

/// Whether a file at this path may be one tool.
pub(super) fn is_among_tools(path: &str) -> bool {
    path.to_ascii_lowercase().contains("tool")
}

/// Whether the mappings under this key are schemas, by name.
pub(super) fn holds_schemas(key: &str) -> bool {
    matches!(key, "properties" | "patternProperties" | "$defs" | "definitions" | "schemas")
}

/// Whether the mapping is a JSON Schema, so that its values are keywords and not entries.
pub(super) fn is_schema(map: Node<'_>) -> bool {
    matches!(map.str("type"), Some("object" | "array")) || (map.has("$schema") && map.has("properties"))
}

fn is_version(value: &str) -> bool {
    let number = value.strip_prefix('v').unwrap_or(value);
    number.starts_with(|c: char| c.is_ascii_digit())
        && number.chars().all(|c| c.is_ascii_digit() || matches!(c, '.' | 'x'))
}

/// Whether a root key and its value make a document OpenAPI or a CRD.
pub(super) fn marks_an_api(key: &str, value: &str) -> bool {
    match key {
        "openapi" | "swagger" => is_version(value),
        _ => key == "kind" && value == "CustomResourceDefinition",
    }
}

/// Whether nothing under `key` declares a tool, although it may look so: a call, a choice of tool,
/// a node of n8n, the steps of a watsonx flow, or the input of a test case.
pub(super) fn is_barred(holder: Node<'_>, key: &str, value: Node<'_>) -> bool {
    match key {
        "tool_choice" | "toolChoice" | "tool_calls" | "toolCalls" => true,
        "nodes" => holder.map("spec").is_some_and(|spec| spec.str("kind") == Some("flow")),
        "tools" | "functions" if is_request_of_test_case(holder) => true,
        _ => value.str("type").is_some_and(|kind| kind.contains("n8n-nodes")),
    }
}

/// Whether the mapping is a request to a model, with the expected answer in it or beside it.
fn is_request_of_test_case(request: Node<'_>) -> bool {
    // A test case has few keys. The parent may also be a map of thousands of cases.
    let has_expectation = |map: Node<'_>| {
        let mut keys = map.entries().take(32).map(|(key, _)| key);
        keys.any(|key| key.starts_with("expect") || matches!(key, "assert" | "assertions" | "ground_truth"))
    };
    request.list("messages").is_some()
        && (has_expectation(request) || request.parent().is_some_and(has_expectation))
}

impl Place {
    /// The place of the entries of `collection`, which stands under `key`.
    pub fn under(key: &str, collection: Node<'_>, in_schema: bool) -> Self {
        if mcp::OTHER_LISTS.contains(&key) {
            return Self::Foreign;
        }
        if !(lists_tools(key) || is_tools_key(key))
            || (collection.is_map() && (in_schema || is_schema(collection)))
        {
            return Self::Anywhere;
        }
        match shape::marker_of(key, collection) {
            Some(marker) => Self::Marked(marker),
            None if is_tools_key(key) => Self::Tools,
            None if key == "functions" => Self::Functions,
            None => Self::Anywhere,
        }
    }

    pub fn is_for_tools(self) -> bool {
        matches!(self, Self::Tools | Self::Marked(_))
    }

    pub fn is_listed(self) -> bool {
        !matches!(self, Self::Foreign | Self::Anywhere)
    }
}
