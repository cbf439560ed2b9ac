//! Guesses at calls that a schema takes, with declared parameters only. It shares no code with
//! toolwatch's own search for witnesses, and a validator has the last word.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::pick;
use super::schemas::NAMED;

fn of_type(rng: &mut Rng, kind: &str, schema: &Value, root: &Value, depth: u8) -> Value {
    match kind {
        "string" => {
            json!(pick(rng, &["", "x", "y", "no", "a", "ab1", "abc", "A", "7", "long-word", "abcdefghijk"]))
        }
        "integer" => json!(rng.i32(-2..14)),
        "number" => json!(f64::from(rng.i32(-4..28)) / 2.0),
        "boolean" => json!(rng.bool()),
        "array" => {
            let item = |index: usize| {
                schema["prefixItems"].get(index).or(schema.get("items")).unwrap_or(&schema["contains"])
            };
            (0..rng.usize(..5)).map(|index| guess(rng, item(index), root, depth + 1)).collect()
        }
        "object" => {
            let mut call = Map::new();
            for (name, inner) in schema["properties"].as_object().into_iter().flatten() {
                let is_required =
                    schema["required"].as_array().is_some_and(|list| list.contains(&json!(name)));
                if depth < 6 && (is_required || rng.bool()) {
                    call.insert(name.clone(), guess(rng, inner, root, depth + 1));
                }
            }
            if schema["additionalProperties"].is_object() && rng.bool() {
                call.insert("key".to_owned(), guess(rng, &schema["additionalProperties"], root, depth + 1));
            }
            call.into()
        }
        _ => Value::Null,
    }
}

pub fn guess(rng: &mut Rng, schema: &Value, root: &Value, depth: u8) -> Value {
    if let Some(values) = schema["enum"].as_array() {
        return pick(rng, values);
    }
    if let Some(value) = schema.get("const") {
        return value.clone();
    }
    let mut parts: Vec<&Value> = schema["allOf"].as_array().into_iter().flatten().collect();
    parts.extend(schema["$ref"].as_str().or(schema["$dynamicRef"].as_str()).and_then(|reference| {
        let named = NAMED.iter().find(|named| named.2 == reference.trim_start_matches('#'));
        named.map(|named| &root["$defs"][named.0]).or(root.pointer(&reference[1..]))
    }));
    parts.extend(["anyOf", "oneOf"].iter().filter_map(|key| rng.choice(schema[key].as_array()?)));
    let kind = match &schema["type"] {
        Value::String(kind) => Some(kind.as_str()),
        Value::Array(kinds) => rng.choice(kinds).and_then(Value::as_str),
        _ if schema.get("properties").is_some() || schema.get("required").is_some() => Some("object"),
        _ => parts.is_empty().then(|| pick(rng, &["string", "number", "boolean", "null", "array", "object"])),
    };
    let mut call = kind.map(|kind| of_type(rng, kind, schema, root, depth));
    for part in parts {
        match (&mut call, guess(rng, part, root, depth)) {
            (Some(Value::Object(own)), Value::Object(more)) => own.extend(more),
            (None, other) => call = Some(other),
            _ => {}
        }
    }
    call.unwrap_or_default()
}
