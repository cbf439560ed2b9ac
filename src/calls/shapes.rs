//! The mappings that are a call, as each API and framework writes one.

use super::call::{Arguments, Call, NameSource};
use super::position::Layer;
use crate::syntax::Node;

/// A mapping with one of these as its `type` is a call.
const CALL_TYPES: [&str; 8] = [
    "tool_use",
    "mcp_tool_use",
    "function_call",
    "mcp_call",
    "tool_call",
    "tool-call",
    "toolCall",
    "dynamic-tool",
];
/// A call may stand under one of these keys, alone or in a list.
const CALL_KEYS: [&str; 15] = [
    "function",
    "function_call",
    "function_calls",
    "functionCall",
    "functionCalls",
    "tool_call",
    "tool_calls",
    "toolCall",
    "toolCalls",
    "toolInvocation",
    "toolUse",
    "toolUses",
    "tool_use",
    "tool_uses",
    "expected_tool_use",
];
const ID_KEYS: [&str; 6] = ["call_id", "tool_call_id", "toolCallId", "toolUseId", "tool_use_id", "id"];

pub(super) fn first_of<'t>(map: Node<'t>, keys: &[&str]) -> Option<Node<'t>> {
    keys.iter().find_map(|key| map.get(key))
}

pub(super) fn id_of<'t>(map: Node<'t>) -> Option<&'t str> {
    first_of(map, &ID_KEYS).map(Node::text).filter(|id| !id.is_empty())
}

/// Whether nothing inside is a call of one of the user's tools: a result, a call that could not be
/// parsed, a tool of the provider, or a second copy without the id.
pub(super) fn holds_no_calls(key: &str, kind: &str) -> bool {
    matches!(
        kind,
        "server_tool_use"
            | "invalid_tool_call"
            | "tool_call_chunk"
            | "tool_result"
            | "tool-result"
            | "function_call_output"
    ) || matches!(
        key,
        "invalid_tool_calls"
            | "tool_call_chunks"
            | "functionResponse"
            | "function_response"
            | "toolResult"
            | "toolUseResult"
    )
}

/// promptfoo's assertion on a call's arguments.
fn promptfoo_assertion<'a>(map: Node<'a>, layer: &'a Layer<'a>) -> Option<Call<'a>> {
    let value = map.map("value")?;
    let name = first_of(value, &["name", "pattern"]).filter(|name| name.as_str().is_some())?;
    let arguments = first_of(value, &["args", "arguments"]).map_or(Arguments::Unknown, Arguments::of);
    let is_partial = value.str("mode") != Some("exact");
    Some(Call { is_partial, is_expectation: true, ..Call::new(name, arguments, layer) })
}

/// `{tool: brew, args: {…}}`, as evaluations written by hand have it.
fn written_example<'a>(map: Node<'a>, layer: &'a Layer<'a>) -> Option<Call<'a>> {
    let name = map.get("tool").filter(|name| name.as_str().is_some())?;
    let arguments = first_of(map, &["arguments", "args"]).filter(|arguments| arguments.is_map())?;
    Some(Call { is_partial: true, is_expectation: true, ..Call::new(name, Arguments::Map(arguments), layer) })
}

/// A part of a Vercel UI message, whose type is `tool-NAME`.
fn vercel_ui_part<'a>(map: Node<'a>, layer: &'a Layer<'a>) -> Option<Call<'a>> {
    let kind = map.get("type")?;
    let name = kind.text().strip_prefix("tool-")?;
    let arguments = match (map.str("state")?, map.get("input")) {
        ("input-streaming", _) | (_, None) => Arguments::Unknown,
        (_, Some(input)) => Arguments::of(input),
    };
    Some(Call {
        id: Some(map.str("toolCallId")?),
        ..Call::named(name, arguments, NameSource::Node(kind, layer))
    })
}

/// Whether a mapping with a name and the arguments `given` is a call, though no `type` says so.
fn is_untyped_call(map: Node<'_>, parent: Node<'_>, key: &str, given: Node<'_>) -> bool {
    // With a `method`, the parent is a request for something else, such as a prompt.
    let has_keys_of_call = (map.has("arguments") && !parent.has("method"))
        || map.has("tool_input")
        || (map.has("args") && map.entry("id").is_some());
    let is_object = given.is_map() || given.text().trim_start().starts_with('{');
    let is_definition = || map.has("description") || map.has("parameters");
    (CALL_KEYS.contains(&key) || has_keys_of_call) && is_object && !is_definition()
}

/// Gemini and ADK leave `args` out of a call that has none.
fn omits_empty_arguments(parent: Node<'_>, key: &str) -> bool {
    match key {
        "functionCall" | "functionCalls" | "tool_uses" | "toolUses" | "expected_tool_use" => true,
        "function_call" => parent.parent().is_some_and(|list| list.key_text() == "parts"),
        _ => false,
    }
}

/// LangChain repeats Gemini's call under `additional_kwargs`, without the id.
fn is_langchain_copy(parent: Node<'_>, key: &str) -> bool {
    key == "function_call"
        && parent.key_text() == "additional_kwargs"
        && parent.parent().is_some_and(|message| message.has("tool_calls"))
}

/// The arguments of a mapping that has a name. `None` if it is no call.
fn arguments_of<'a>(map: Node<'a>, parent: Node<'a>, key: &str, kind: &str) -> Option<Arguments<'a>> {
    let is_mcp_request = key == "params" && parent.str("method") == Some("tools/call");
    let is_typed =
        CALL_TYPES.contains(&kind) || (key == "payload" && parent.str("kind") == Some("tool_call"));
    if is_typed && (map.str("status") == Some("in_progress") || map.str("state") == Some("input-streaming")) {
        return Some(Arguments::Unknown);
    }
    match first_of(map, &["arguments", "args", "input", "tool_input"]) {
        Some(given) if is_typed || is_mcp_request || is_untyped_call(map, parent, key, given) => {
            Some(Arguments::of(given))
        }
        Some(given) if CALL_KEYS.contains(&key) && given.as_str() == Some("") => Some(Arguments::Empty),
        None if is_mcp_request || omits_empty_arguments(parent, key) => Some(Arguments::Empty),
        None if is_typed => Some(Arguments::Unknown),
        _ => None,
    }
}

/// The call that `map` is. `key` is its own, or its list's, and `kind` is its `type`.
pub(super) fn call_at<'a>(map: Node<'a>, key: &str, kind: &str, layer: &'a Layer<'a>) -> Option<Call<'a>> {
    if kind == "trajectory:tool-args-match" {
        return promptfoo_assertion(map, layer);
    }
    let Some(name) = first_of(map, &["name", "toolName", "tool_name"]) else {
        return vercel_ui_part(map, layer).or_else(|| written_example(map, layer));
    };
    let parent = map.parent()?;
    if name.as_str().is_none_or(str::is_empty) || is_langchain_copy(parent, key) {
        return None;
    }
    let arguments = arguments_of(map, parent, key, kind)?;
    let mut id = id_of(map);
    // OpenAI's chat and MCP have the id one level up.
    if id.is_none() && matches!(key, "function" | "params") {
        id = id_of(parent);
    }
    let namespace = map.str("namespace").filter(|namespace| !namespace.is_empty());
    Some(Call { id, namespace, ..Call::new(name, arguments, layer) })
}
