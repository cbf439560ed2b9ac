//! Calls in the attributes of a trace's spans.

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::call::{Arguments, Call};
use super::position::Layer;
use crate::syntax::Node;

/// The attributes of a span that is one call.
struct ToolSpan {
    name: &'static str,
    arguments: &'static [&'static str],
    id: &'static str,
}

const TOOL_SPANS: [ToolSpan; 3] = [
    // OpenTelemetry GenAI, and ADK.
    ToolSpan {
        name: "gen_ai.tool.name",
        arguments: &["gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args"],
        id: "gen_ai.tool.call.id",
    },
    // OpenInference.
    ToolSpan { name: "tool.name", arguments: &["input.value"], id: "tool.id" },
    // Vercel.
    ToolSpan {
        name: "ai.toolCall.name",
        arguments: &["ai.toolCall.args", "ai.toolCall.input"],
        id: "ai.toolCall.id",
    },
];

fn is_about_model(key: &str) -> bool {
    ["gen_ai.", "llm.", "ai.", "tool."].iter().any(|start| key.starts_with(start))
}

/// The attributes of a span about a model or a tool, if `node` is such: a mapping, or a list of `{key, value}`.
pub(super) fn attributes<'t>(node: Node<'t>) -> Option<Vec<(&'t str, Node<'t>)>> {
    if node.is_map() {
        let is_span = node.entries().any(|(key, _)| is_about_model(key));
        return is_span.then(|| node.entries().collect());
    }
    if !node.items().next()?.has("key") {
        return None;
    }
    let mut attributes = Vec::new();
    for item in node.items() {
        if let (Some(key), Some(value)) = (item.str("key"), item.get("value")) {
            attributes.push((key, value.get("stringValue").unwrap_or(value)));
        }
    }
    let is_span = attributes.iter().any(|(key, _)| is_about_model(key));
    is_span.then_some(attributes)
}

/// Whether the attribute repeats, without their ids, calls that other attributes hold.
pub(super) fn is_copy(key: &str) -> bool {
    key.starts_with("gcp.vertex.agent.")
}

fn decode_otlp(value: Node<'_>) -> Value {
    let Some((kind, inner)) = value.entries().next() else { return Value::Null };
    match kind {
        "kvlistValue" => {
            let mut entries = serde_json::Map::new();
            for pair in inner.items_of("values") {
                if let Some(key) = pair.str("key") {
                    entries.insert(key.to_owned(), pair.get("value").map_or(Value::Null, decode_otlp));
                }
            }
            Value::Object(entries)
        }
        "arrayValue" => inner.items_of("values").map(decode_otlp).collect(),
        "intValue" => serde_json::from_str(inner.text()).unwrap_or(Value::Null),
        _ => inner.to_value(),
    }
}

/// The plain JSON of a mapping or a list in OTLP's encoding. `None` for any other value.
pub(super) fn otlp_as_json(value: Node<'_>) -> Option<String> {
    let is_collection = value.has("kvlistValue") || value.has("arrayValue");
    is_collection.then(|| decode_otlp(value).to_string())
}

/// Each call, with the node of its arguments.
pub(super) fn calls_in<'a>(
    attributes: &[(&'a str, Node<'a>)],
    layer: &'a Layer<'a>,
) -> Vec<(Call<'a>, Option<Node<'a>>)> {
    let by_key: FxHashMap<&str, Node<'a>> = attributes.iter().copied().collect();
    let get = |key: &str| by_key.get(key).copied();
    let mut calls = Vec::new();
    for &(key, name) in attributes.iter().filter(|(_, value)| value.as_str().is_some()) {
        let (given, id);
        if let Some(span) = TOOL_SPANS.iter().find(|span| span.name == key) {
            given = span.arguments.iter().find_map(|key| get(key));
            id = get(span.id).or_else(|| get("tool_call.id"));
        } else if let Some(stem) = key.strip_suffix(".name")
            && stem.contains(".tool_calls.")
        {
            // A message that is flattened into keys such as `gen_ai.completion.0.tool_calls.1.name`.
            given = get(&format!("{stem}.arguments"));
            id = get(&format!("{}.id", stem.trim_end_matches(".function")));
        } else {
            continue;
        }
        let arguments = given.map_or(Arguments::Unknown, |given| match otlp_as_json(given) {
            Some(text) => Arguments::Text(text.into(), given),
            None => Arguments::of(given),
        });
        let is_history = key.starts_with("gen_ai.prompt.") || key.starts_with("llm.input_messages.");
        calls.push((Call { id: id.map(Node::text), is_history, ..Call::new(name, arguments, layer) }, given));
    }
    calls
}
