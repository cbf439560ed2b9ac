//! Other spellings of one schema.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::pick;
use super::schemas::places;

/// Nothing where the chosen way does not apply.
fn respelled(rng: &mut Rng, map: &Map<String, Value>, counts_keys: bool) -> Option<Value> {
    let mut other = map.clone();
    match rng.u8(..12) {
        0 => {
            let kinds = map.get("type").filter(|_| map.len() == 1)?.as_array()?;
            return Some(
                json!({"anyOf": kinds.iter().map(|kind| json!({"type": kind})).collect::<Vec<_>>()}),
            );
        }
        1 => {
            let kinds = map
                .get("type")?
                .as_array()
                .filter(|kinds| kinds.len() == 2 && kinds.contains(&json!("null")))?;
            other["type"] = kinds.iter().find(|kind| **kind != "null")?.clone();
            other.insert("nullable".to_owned(), json!(true));
        }
        2 if !map.contains_key("enum") => {
            let value = other.shift_remove("const")?;
            other.insert("enum".to_owned(), json!([value]));
        }
        3 if !map.contains_key("anyOf") && !map.contains_key("oneOf") => {
            let constants =
                other.shift_remove("enum")?.as_array()?.iter().map(|value| json!({"const": value})).collect();
            other.insert(pick(rng, &["anyOf", "oneOf"]).to_owned(), constants);
        }
        4 if map.keys().all(|key| ["type", "properties", "required"].contains(&key.as_str())) => {
            let mut first = other.get("properties")?.as_object()?.clone();
            let (name, last) = first.shift_remove_entry(&first.keys().next_back()?.clone())?;
            other["properties"] = first.into();
            return Some(json!({"allOf": [other, {"type": map.get("type")?, "properties": {name: last}}]}));
        }
        5 if !map.contains_key("minimum") => {
            let bound = other.insert("exclusiveMinimum".to_owned(), json!(true))?;
            other.insert("minimum".to_owned(), bound);
        }
        6 => other["type"] = json!(map.get("type")?.as_str()?.to_uppercase()),
        7 if map.get("type")? == "string" && map.get("enum")?.as_array()?.iter().all(Value::is_string) => {
            other.shift_remove("type");
        }
        // Under `unevaluatedProperties`, `additionalProperties: true` is no idle word.
        8 if !counts_keys => {
            let defaults = [
                ("additionalProperties", json!(true)),
                ("minItems", json!(0)),
                ("required", json!([])),
                ("minLength", json!(0)),
            ];
            let (key, value) = pick(rng, &defaults);
            other.entry(key).or_insert(value);
        }
        9 => other = other.into_iter().rev().collect(),
        10 => other
            .get_mut(pick(rng, &["anyOf", "oneOf", "allOf", "enum", "required"]))?
            .as_array_mut()?
            .reverse(),
        _ => other["maximum"] = json!(map.get("maximum")?.as_f64()?),
    }
    Some(other.into())
}

pub fn respell(rng: &mut Rng, root: &mut Value) {
    let counts_keys = root.to_string().contains("unevaluated");
    for step in 0..6 {
        let mut found = Vec::new();
        places(root, String::new(), &mut found);
        let place = pick(rng, &found);
        let schema = root.pointer_mut(&place).unwrap();
        if rng.u8(..6) == 0 && !place.is_empty() {
            let moved = std::mem::replace(schema, json!({"$ref": format!("#/$defs/Part{step}")}));
            root["$defs"][format!("Part{step}")] = moved;
        } else if let Some(other) =
            (0..4).find_map(|_| respelled(rng, schema.as_object().unwrap(), counts_keys))
        {
            *schema = other;
        }
    }
}
