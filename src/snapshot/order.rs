//! The order of a snapshot's entries and keys, which does not depend on the server's.
//! Changing an order here rewrites every user's file.

use serde_json::{Map, Value};

use super::lists::ListKind;

// These keys come first, for the reader's sake. The others follow in alphabetical order.
const TOOL_KEYS: [&str; 6] = ["name", "title", "description", "inputSchema", "outputSchema", "annotations"];
const PROMPT_KEYS: [&str; 4] = ["name", "title", "description", "arguments"];
const RESOURCE_KEYS: [&str; 6] = ["uri", "uriTemplate", "name", "title", "description", "mimeType"];
const SCHEMA_KEYS: [&str; 3] = ["type", "title", "description"];

/// The keywords whose value maps names to schemas.
const HOLD_NAMED_SCHEMAS: [&str; 5] =
    ["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"];
/// The keywords whose value is a schema, or a list of them.
const HOLD_SCHEMAS: [&str; 15] = [
    "additionalItems",
    "additionalProperties",
    "allOf",
    "anyOf",
    "contains",
    "else",
    "if",
    "items",
    "not",
    "oneOf",
    "prefixItems",
    "propertyNames",
    "then",
    "unevaluatedItems",
    "unevaluatedProperties",
];

/// The sort is stable, so the other keys keep their order.
fn put_first(map: &mut Map<String, Value>, first: &[&str]) {
    let mut entries: Vec<_> = std::mem::take(map).into_iter().collect();
    entries.sort_by_key(|(key, _)| first.iter().position(|known| known == key).unwrap_or(first.len()));
    map.extend(entries);
}

/// `required` is a set. Other lists keep their order: an `enum` can have labels that go by position.
fn order_schema(schema: &mut Value) {
    match schema {
        Value::Array(schemas) => schemas.iter_mut().for_each(order_schema),
        Value::Object(keywords) => {
            put_first(keywords, &SCHEMA_KEYS);
            for (keyword, value) in keywords {
                match (keyword.as_str(), value) {
                    ("required", Value::Array(names)) => names.sort_by(|a, b| a.as_str().cmp(&b.as_str())),
                    (keyword, Value::Object(named)) if HOLD_NAMED_SCHEMAS.contains(&keyword) => {
                        named.values_mut().for_each(order_schema);
                    }
                    (keyword, value) if HOLD_SCHEMAS.contains(&keyword) => order_schema(value),
                    _ => {}
                }
            }
        }
        _ => {}
    }
}

fn order_tool(tool: &mut Map<String, Value>) {
    put_first(tool, &TOOL_KEYS);
    for key in ["inputSchema", "outputSchema"] {
        if let Some(schema) = tool.get_mut(key) {
            order_schema(schema);
        }
    }
}

/// The arguments keep their order, because a slash command takes them by position.
fn order_prompt(prompt: &mut Map<String, Value>) {
    put_first(prompt, &PROMPT_KEYS);
    if let Some(Value::Array(arguments)) = prompt.get_mut("arguments") {
        for argument in arguments.iter_mut().filter_map(Value::as_object_mut) {
            put_first(argument, &PROMPT_KEYS);
        }
    }
}

pub(super) fn order_list(kind: ListKind, entries: &mut [Value]) {
    for entry in entries.iter_mut() {
        entry.sort_all_objects();
        let Some(fields) = entry.as_object_mut() else { continue };
        match kind {
            ListKind::Tools => order_tool(fields),
            ListKind::Prompts => order_prompt(fields),
            ListKind::Resources | ListKind::ResourceTemplates => put_first(fields, &RESOURCE_KEYS),
        }
    }
    // Two resources can have one URI.
    entries.sort_by_cached_key(|entry| (kind.identity(entry).map(str::to_owned), entry.to_string()));
}
