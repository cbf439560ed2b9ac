//! Gemini: `functionDeclarations: [{name, description, parameters, response}]`.

use super::dialect::{Dialect, IGNORED_KEYS, Spelling, Syntax};
use super::keys;
use crate::syntax::Node;

pub(super) const LISTS: [&str; 2] = ["functionDeclarations", "function_declarations"];

pub(super) static GEMINI: Dialect = Dialect {
    name: "gemini",
    signs: &[&["declarations:", "function"], &["parametersjsonschema:|parameters_json_schema:"]],
    sure_signs: &[
        &["parametersjsonschema:|parameters_json_schema:", "name:"],
        &["functiondeclarations:|function_declarations:", "name:"],
    ],
    wrappers: &[],
    provider,
    description: keys::tool_description,
    prose: &[],
    ignored: &IGNORED_KEYS,
    unjudged: |_| None,
    spelling: Spelling::USUAL,
    syntax: Syntax::JsonSchema {
        claims: |entry, body| has_json_schema(body) || is_declaration(entry) || is_interactions_tool(entry),
        output_keys: &[
            "responseJsonSchema",
            "response_json_schema",
            "response",
            "outputSchema",
            "output_schema",
        ],
    },
};

fn provider(entry: Node<'_>, body: Node<'_>) -> Option<&'static str> {
    if is_declaration(entry) {
        return Some(if has_json_schema(body) { "gemini-json" } else { "gemini" });
    }
    is_interactions_tool(entry).then_some("gemini-json")
}

fn has_json_schema(body: Node<'_>) -> bool {
    body.has("parametersJsonSchema") || body.has("parameters_json_schema")
}

fn is_declaration(entry: Node<'_>) -> bool {
    entry.parent().is_some_and(|list| LISTS.contains(&list.key_text()))
}

/// The types of the built-in tools that the Interactions API has and OpenAI's Responses API lacks.
const BUILT_IN_TYPES: [&str; 6] =
    ["google_search", "google_maps", "url_context", "code_execution", "mcp_server", "retrieval"];

/// How many entries at each end of a list are searched for one of those, so that a long list costs linear time.
const SEARCHED_NEIGHBOURS: usize = 16;

/// The Interactions API writes a tool as OpenAI's Responses API does: `{type: function, name, parameters}`.
/// Only what stands around the tool tells the two apart.
fn is_interactions_tool(entry: Node<'_>) -> bool {
    if entry.str("type") != Some("function") || entry.has("function") || entry.has("strict") {
        return false;
    }
    if let Some(list) = entry.parent() {
        let first = list.items().take(SEARCHED_NEIGHBOURS);
        let last = list.items().rev().take(SEARCHED_NEIGHBOURS);
        if first.chain(last).filter_map(|other| other.str("type")).any(|kind| BUILT_IN_TYPES.contains(&kind))
        {
            return true;
        }
        if let Some(model) = list.parent().and_then(|request| request.str("model")) {
            return model.trim_start_matches("models/").starts_with("gemini");
        }
    }
    entry.file().path().to_ascii_lowercase().contains("gemini")
}
