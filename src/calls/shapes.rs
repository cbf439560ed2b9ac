//! The mappings that are a call, as each API and framework writes one.

use super::call::{Arguments, Call, Layer, Origin};
use crate::syntax::Node;

/// A call has one of these as its `type`,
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
/// or stands under one of these keys, alone or in a list.
const CALL_KEYS: [&str; 14] = [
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
fn expectation<'a>(map: Node<'a>, layer: &'a Layer<'a>) -> Option<Call<'a>> {
    let value = map.map("value")?;
    let name = first_of(value, &["name", "pattern"]).filter(|name| name.as_str().is_some())?;
    let arguments = first_of(value, &["args", "arguments"]).map_or(Arguments::Unknown, Arguments::of);
    let is_partial = value.str("mode") != Some("exact");
    Some(Call { is_partial, is_expectation: true, ..Call::new(name, arguments, layer) })
}

/// `{tool: brew, args: {…}}`, as evaluations written by hand have it.
fn example<'a>(map: Node<'a>, layer: &'a Layer<'a>) -> Option<Call<'a>> {
    let name = map.get("tool").filter(|name| name.as_str().is_some())?;
    let arguments = first_of(map, &["arguments", "args"]).filter(|arguments| arguments.is_map())?;
    Some(Call { is_partial: true, is_expectation: true, ..Call::new(name, Arguments::Map(arguments), layer) })
}

/// A part of a Vercel UI message, whose type is `tool-NAME`.
fn ui_part<'a>(map: Node<'a>, layer: &'a Layer<'a>) -> Option<Call<'a>> {
    let kind = map.get("type")?;
    let name = kind.text().strip_prefix("tool-")?;
    let arguments = match (map.str("state")?, map.get("input")) {
        ("input-streaming", _) | (_, None) => Arguments::Unknown,
        (_, Some(input)) => Arguments::of(input),
    };
    Some(Call { id: Some(map.str("toolCallId")?), ..Call::at(name, arguments, Origin::Node(kind, layer)) })
}

/// The call that `map` is. `key` is its own, or its list's, and `kind` is its `type`.
pub(super) fn call_at<'a>(map: Node<'a>, key: &str, kind: &str, layer: &'a Layer<'a>) -> Option<Call<'a>> {
    if kind == "trajectory:tool-args-match" {
        return expectation(map, layer);
    }
    let Some(name) = first_of(map, &["name", "toolName", "tool_name"]) else {
        return ui_part(map, layer).or_else(|| example(map, layer));
    };
    name.as_str().filter(|name| !name.is_empty())?;
    let parent = map.parent()?;
    let given = first_of(map, &["arguments", "args", "input", "tool_input"]);
    let is_request = key == "params" && parent.str("method") == Some("tools/call");
    let is_typed =
        CALL_TYPES.contains(&kind) || (key == "payload" && parent.str("kind") == Some("tool_call"));
    // A definition can have the same keys as a call, but it describes itself.
    let is_placed = |given: Node<'_>| {
        let is_plain = (map.has("arguments") && !parent.has("method"))
            || map.has("tool_input")
            || (map.has("args") && map.entry("id").is_some());
        (CALL_KEYS.contains(&key) || is_plain)
            && (given.is_map() || given.text().trim_start().starts_with('{'))
            && first_of(map, &["description", "parameters"]).is_none()
    };
    let may_omit_arguments = is_request
        || matches!(key, "functionCall" | "functionCalls" | "tool_uses" | "expected_tool_use")
        || (key == "function_call" && parent.parent().is_some_and(|list| list.key_text() == "parts"));
    // LangChain repeats Gemini's call here, without the id.
    if key == "function_call"
        && parent.key_text() == "additional_kwargs"
        && parent.parent()?.has("tool_calls")
    {
        return None;
    }
    let is_unfinished =
        || map.str("status") == Some("in_progress") || map.str("state") == Some("input-streaming");
    let arguments = match given {
        _ if is_typed && is_unfinished() => Arguments::Unknown,
        Some(given) if is_typed || is_request || is_placed(given) => Arguments::of(given),
        Some(given) if CALL_KEYS.contains(&key) && given.as_str() == Some("") => Arguments::Empty,
        None if may_omit_arguments => Arguments::Empty,
        None if is_typed => Arguments::Unknown,
        _ => return None,
    };
    let id = id_of(map).or_else(|| id_of(parent).filter(|_| matches!(key, "function" | "params")));
    Some(Call { id, ..Call::new(name, arguments, layer) })
}
