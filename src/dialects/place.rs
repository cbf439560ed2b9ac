//! What the key of a collection says about whether its entries are tools.

use super::markers::{self, Marker};
use super::{context, keys, mcp, openapi};
use crate::syntax::{Format, Node};

/// What makes an entry of a collection a tool. Each kind after `Never` takes all that the one before it does.
#[derive(Clone, Copy)]
pub(super) enum CollectionKind {
    /// Nothing does: these are MCP's prompts and resources.
    Never,
    /// A name, and a JSON Schema under a key that only tools have.
    Plain,
    /// A name, and a JSON Schema under any of the providers' keys. This is for `functions`.
    Functions,
    /// A name, a description and typed parameters.
    LikelyTools,
    /// A name and parameters in any form. An entry that only has a description is doubtful.
    Tools,
    /// As `Tools`, in a framework that has a convention of its own.
    Marked(&'static Marker),
}

impl CollectionKind {
    /// The kind of `collection`, which stands under `key`.
    pub fn under(key: &str, collection: Node<'_>, in_schema: bool) -> Self {
        if mcp::OTHER_LISTS.contains(&key) {
            return Self::Never;
        }
        let is_for_actions = matches!(key, "commands" | "actions" | "skills");
        if !(lists_tools(key) || is_tools_key(key) || is_for_actions) {
            return Self::Plain;
        }
        if collection.is_map() && (in_schema || keys::is_surely_schema(collection)) {
            return Self::Plain;
        }
        if let Some(marker) = markers::marker_of(key, collection) {
            return Self::Marked(marker);
        }
        let path = collection.file().path();
        match key {
            "commands" | "actions" if context::is_skill(path) => Self::Tools,
            "actions" | "skills" if context::path_shows_a_model(path) => Self::LikelyTools,
            "functions" if context::is_for_a_model(collection) => Self::Tools,
            "functions" => Self::Functions,
            _ if is_tools_key(key) && !holds_settings_of_programs(key, collection) => Self::Tools,
            _ => Self::Plain,
        }
    }

    pub fn is_for_tools(self) -> bool {
        matches!(self, Self::Tools | Self::Marked(_))
    }

    /// Whether its key or its place says that its entries can be called.
    pub fn is_callable(self) -> bool {
        !matches!(self, Self::Never | Self::Plain)
    }
}

/// As `[tool.poetry]` in pyproject.toml does.
fn holds_settings_of_programs(key: &str, collection: Node<'_>) -> bool {
    key == "tool"
        && collection.tree.format() == Format::Toml
        && collection.is_map()
        && keys::tool_name(collection).is_none()
}

#[inline]
fn ends_with_ignoring_case(key: &str, word: &str) -> bool {
    key.as_bytes().rchunks(word.len()).next().is_some_and(|end| end.eq_ignore_ascii_case(word.as_bytes()))
}

/// `tools`, `tool`, or a key that ends in them.
fn is_tools_key(key: &str) -> bool {
    (ends_with_ignoring_case(key, "tools") || ends_with_ignoring_case(key, "tool")) && !key.contains('/')
}

/// Whether some dialect loads a list of tools from under this key. `search_tool` is as often one tool's name.
#[inline]
pub fn lists_tools(key: &str) -> bool {
    if !key.ends_with(['s', 'S']) {
        return key == "tool";
    }
    is_tools_key(key) || key == "functions" || markers::is_marked_key(key)
}

/// Whether a key is spelled so that no loader reads it.
pub fn is_set_aside(key: &str) -> bool {
    key.starts_with(['.', '_']) || key.starts_with("x-")
}

/// Whether a root key and its value make a document OpenAPI or a CRD.
pub(super) fn marks_an_api(key: &str, value: &str) -> bool {
    openapi::is_version_entry(key, value) || (key == "kind" && value == "CustomResourceDefinition")
}

/// Whether nothing under `key` declares a tool, although it may look so: a call, a choice of tool,
/// a node of n8n, the steps of a watsonx flow, or the input of a test case.
pub(super) fn is_lookalike(holder: Node<'_>, key: &str, value: Node<'_>) -> bool {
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
