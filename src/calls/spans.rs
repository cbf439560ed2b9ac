//! Calls in the attributes of a trace's spans.

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::call::{Arguments, Call, Layer};
use crate::syntax::Node;

/// A tool span's name, with the keys of its arguments and of its id.
const TOOL_SPANS: [(&str, &[&str], &str); 3] = [
    (
        "gen_ai.tool.name",
        &["gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args"],
        "gen_ai.tool.call.id",
    ),
    ("tool.name", &["input.value"], "tool.id"),
    ("ai.toolCall.name", &["ai.toolCall.args", "ai.toolCall.input"], "ai.toolCall.id"),
];

/// A mapping of attributes, or a list of `{key, value}`.
pub(super) fn attributes<'t>(node: Node<'t>) -> Option<Vec<(&'t str, Node<'t>)>> {
    let is_known = |key: &str| {
        key.contains('.') && ["gen_ai.", "llm.", "ai.", "tool."].iter().any(|start| key.starts_with(start))
    };
    if node.is_map() {
        return node.entries().any(|(key, _)| is_known(key)).then(|| node.entries().collect());
    }
    node.items().next()?.str("key")?;
    let pair = |item: Node<'t>| {
        let value = item.get("value")?;
        Some((item.str("key")?, value.get("stringValue").unwrap_or(value)))
    };
    Some(node.items().filter_map(pair).collect::<Vec<_>>())
        .filter(|all| all.iter().any(|(key, _)| is_known(key)))
}

/// Whether the attribute repeats, without their ids, calls that other attributes hold.
pub(super) fn is_copy(key: &str) -> bool {
    key.starts_with("gcp.vertex.agent.")
}

fn decode(value: Node<'_>) -> Value {
    let Some((kind, inner)) = value.entries().next() else { return Value::Null };
    let entry =
        |pair: Node<'_>| Some((pair.str("key")?.to_owned(), pair.get("value").map_or(Value::Null, decode)));
    match kind {
        "kvlistValue" => Value::Object(inner.items_of("values").filter_map(entry).collect()),
        "arrayValue" => inner.items_of("values").map(decode).collect(),
        "intValue" => serde_json::from_str(inner.text()).unwrap_or(Value::Null),
        _ => inner.to_value(),
    }
}

/// OTLP's structured value as plain JSON.
pub(super) fn structured(value: Node<'_>) -> Option<String> {
    (value.has("kvlistValue") || value.has("arrayValue")).then(|| decode(value).to_string())
}

/// Each call, with the node of its arguments.
pub(super) fn calls_in<'a>(
    attributes: &[(&'a str, Node<'a>)],
    layer: &'a Layer<'a>,
) -> Vec<(Call<'a>, Option<Node<'a>>)> {
    let by_key: FxHashMap<&str, Node<'a>> = attributes.iter().copied().collect();
    let get = |key: &str| by_key.get(key).copied();
    let call = |&(key, name): &(&str, Node<'a>)| {
        name.as_str()?;
        let (given, id) = match TOOL_SPANS.iter().find(|known| known.0 == key) {
            Some((_, arguments, id)) => {
                (arguments.iter().find_map(|key| get(key)), get(id).or_else(|| get("tool_call.id")))
            }
            None => {
                let stem = key.strip_suffix(".name").filter(|stem| stem.contains(".tool_calls."))?;
                (
                    get(&format!("{stem}.arguments")),
                    get(&format!("{}.id", stem.trim_end_matches(".function"))),
                )
            }
        };
        let arguments = given.map_or(Arguments::Unknown, |given| match structured(given) {
            Some(text) => Arguments::Text(text.into(), given),
            None => Arguments::of(given),
        });
        let is_history = key.starts_with("gen_ai.prompt.") || key.starts_with("llm.input_messages.");
        Some((Call { id: id.map(Node::text), is_history, ..Call::new(name, arguments, layer) }, given))
    };
    attributes.iter().filter_map(call).collect()
}
