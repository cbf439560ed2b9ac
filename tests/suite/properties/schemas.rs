//! Random schemas, and random edits to them.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::pick;

pub const NAMES: [&str; 6] = ["a", "b", "c", "id", "kind", "size"];
const WORDS: [&str; 5] = ["x", "y", "no", "ab1", "long-word"];
const TYPES: [&str; 7] = ["string", "integer", "number", "boolean", "null", "array", "object"];

/// The definitions, and the other names by which references reach them.
pub const NAMED: [(&str, &str, &str); 3] =
    [("Leaf", "$anchor", "leaf"), ("Node", "$dynamicAnchor", "node"), ("Part", "$id", "part.json")];

fn some<T: Clone>(rng: &mut Rng, items: &[T], most: usize) -> Vec<T> {
    let mut items = items.to_vec();
    rng.shuffle(&mut items);
    items.truncate(rng.usize(1..=most));
    items
}

fn keyword(rng: &mut Rng, kind: &str) -> (&'static str, Value) {
    let small = json!(rng.u8(0..4));
    let all = match kind {
        "string" => vec![
            ("minLength", small),
            ("maxLength", json!(rng.u8(2..9))),
            ("pattern", json!(pick(rng, &["^[a-z]+$", "^a", "\\d"]))),
            ("enum", json!(some(rng, &WORDS, 4))),
            ("const", json!(pick(rng, &WORDS))),
        ],
        "integer" | "number" => vec![
            (pick(rng, &["minimum", "exclusiveMinimum"]), small),
            (pick(rng, &["maximum", "exclusiveMaximum"]), json!(rng.u8(4..12))),
            ("multipleOf", json!(rng.u8(2..5))),
            ("enum", json!(some(rng, &[1, 2, 6, 10], 3))),
        ],
        "array" => vec![
            ("minItems", json!(rng.u8(0..3))),
            ("maxItems", json!(rng.u8(1..4))),
            ("uniqueItems", json!(true)),
            ("prefixItems", json!([schema(rng, 0)])),
            ("items", schema(rng, 0)),
            ("contains", schema(rng, 0)),
            ("unevaluatedItems", json!(false)),
        ],
        "object" => vec![
            ("additionalProperties", json!(false)),
            ("additionalProperties", schema(rng, 0)),
            (pick(rng, &["minProperties", "maxProperties"]), json!(rng.u8(1..3))),
            ("dependentRequired", json!({pick(rng, &NAMES): [pick(rng, &NAMES)]})),
            ("patternProperties", json!({"^[ab]": schema(rng, 0)})),
            ("anyOf", json!([{"required": [pick(rng, &NAMES)]}, {"required": [pick(rng, &NAMES)]}])),
            ("if", json!({"required": [pick(rng, &NAMES)]})),
            ("then", json!({"required": [pick(rng, &NAMES)]})),
            ("unevaluatedProperties", json!(false)),
            ("if", json!({"properties": {pick(rng, &NAMES): schema(rng, 0)}})),
        ],
        _ => vec![("not", json!({"const": pick(rng, &WORDS)})), ("type", json!(pick(rng, &TYPES)))],
    };
    pick(rng, &all)
}

fn object(rng: &mut Rng, depth: u8) -> Value {
    let names = some(rng, &NAMES, 3);
    let properties: Map<_, _> = names.iter().map(|name| (name.to_string(), schema(rng, depth))).collect();
    let mut object = json!({"type": "object", "properties": properties});
    let required: Vec<_> = names.into_iter().filter(|_| rng.u8(..3) == 0).collect();
    if !required.is_empty() {
        object["required"] = json!(required);
    }
    object
}

fn schema(rng: &mut Rng, depth: u8) -> Value {
    let mut schema = match rng.u8(..if depth == 0 { 7 } else { 15 }) {
        0..=2 => json!({"type": "string"}),
        3..=5 => json!({"type": pick(rng, &TYPES[1..4])}),
        6 => json!({"type": some(rng, &TYPES[..5], 2)}),
        7 => json!({"type": "array", "items": schema(rng, depth - 1)}),
        8 | 9 => object(rng, depth - 1),
        10 | 11 => json!({pick(rng, &["anyOf", "oneOf"]): [schema(rng, depth - 1), schema(rng, depth - 1)]}),
        12 => json!({"allOf": [object(rng, depth - 1), object(rng, depth - 1)]}),
        13 => json!({"$ref": pick(rng, &["#/$defs/Leaf", "#/$defs/Node"])}),
        _ => pick(
            rng,
            &[json!({"$ref": "#leaf"}), json!({"$dynamicRef": "#node"}), json!({"$ref": "part.json"})],
        ),
    };
    while let Some(kind) = schema["type"].as_str().filter(|_| rng.u8(..3) == 0).map(str::to_owned) {
        let (key, value) = keyword(rng, &kind);
        schema[key] = value;
    }
    schema
}

/// An input schema with three definitions, of which one refers to itself.
pub fn input(rng: &mut Rng) -> Value {
    let (mut root, mut node) = (object(rng, 2), object(rng, 0));
    node["properties"]["next"] = json!({"$ref": "#/$defs/Node"});
    if ["$ref", "$dynamicRef"].iter().any(|key| root.to_string().contains(key)) {
        root["$id"] = json!("https://example.com/tool.json");
        root["$defs"] = json!({"Leaf": schema(rng, 0), "Node": node, "Part": schema(rng, 0)});
        for (name, key, value) in NAMED {
            root["$defs"][name][key] = json!(value);
        }
    }
    root
}

/// The pointer to every schema in `schema`.
pub fn places(schema: &Value, at: String, found: &mut Vec<String>) {
    for (key, value) in schema.as_object().into_iter().flatten() {
        match (key.as_str(), value) {
            ("properties" | "$defs" | "patternProperties", Value::Object(map)) => {
                map.iter().for_each(|(name, inner)| places(inner, format!("{at}/{key}/{name}"), found));
            }
            ("anyOf" | "oneOf" | "allOf" | "prefixItems", Value::Array(list)) => {
                list.iter()
                    .enumerate()
                    .for_each(|(index, inner)| places(inner, format!("{at}/{key}/{index}"), found));
            }
            ("items" | "additionalProperties" | "contains" | "not", _) => {
                places(value, format!("{at}/{key}"), found)
            }
            _ => {}
        }
    }
    found.extend(schema.is_object().then_some(at));
}

fn edit_keyword(rng: &mut Rng, map: &mut Map<String, Value>, key: &str) {
    match (key, &mut map[key]) {
        ("$defs", _) => {}
        ("properties", Value::Object(properties)) if !properties.is_empty() => {
            let (old, new) = (pick(rng, &properties.keys().cloned().collect::<Vec<_>>()), pick(rng, &NAMES));
            match rng.u8(..3) {
                0 => _ = properties.insert(new.to_owned(), schema(rng, 0)),
                1 => _ = properties.shift_remove(&old),
                _ => {
                    let renamed = |(name, value): (String, Value)| {
                        (if name == old { format!("{name}2") } else { name }, value)
                    };
                    *properties = std::mem::take(properties).into_iter().map(renamed).collect();
                    let listed = map.get_mut("required").and_then(Value::as_array_mut).into_iter().flatten();
                    listed.filter(|name| **name == old).for_each(|name| *name = json!(format!("{old}2")));
                }
            }
        }
        ("type", kind) => *kind = json!(pick(rng, &TYPES)),
        (_, Value::Number(number)) => {
            *number = (number.as_u64().unwrap() + 1).saturating_sub(rng.u64(..2) * 2).max(1).into()
        }
        (_, Value::Array(items)) if items.len() > 1 && rng.bool() => {
            _ = items.remove(rng.usize(..items.len()))
        }
        ("anyOf" | "oneOf", Value::Array(items)) if rng.bool() => items.push(schema(rng, 0)),
        ("anyOf" | "oneOf", _) => {
            let branches = map.shift_remove(key).unwrap();
            map.insert(if key == "anyOf" { "oneOf" } else { "anyOf" }.to_owned(), branches);
        }
        ("enum", Value::Array(items)) if !items.contains(&json!("new")) => items.push(json!("new")),
        _ => _ = map.shift_remove(key),
    }
}

pub fn edit(rng: &mut Rng, root: &mut Value) {
    let mut found = Vec::new();
    places(root, String::new(), &mut found);
    let place = pick(rng, &found);
    let Some(Value::Object(map)) = root.pointer_mut(&place) else { return };
    // Without its name, a definition could not be reached, and the judge would refuse the schema.
    let is_name = |key: &str| NAMED.iter().any(|named| named.1 == key);
    let keys: Vec<String> =
        map.keys().filter(|key| (!place.is_empty() || *key != "type") && !is_name(key)).cloned().collect();
    let names: Vec<String> =
        map.get("properties").and_then(Value::as_object).into_iter().flat_map(Map::keys).cloned().collect();
    match rng.u8(..8) {
        0 if !place.is_empty() => {
            map.retain(|key, _| is_name(key));
            map.append(schema(rng, 0).as_object_mut().unwrap());
        }
        1 if !names.is_empty() => {
            let (name, list) = (json!(pick(rng, &names)), map.entry("required").or_insert(json!([])));
            let list = list.as_array_mut().unwrap();
            list.extend((!list.contains(&name)).then_some(name));
        }
        2..=4 => {
            let (key, value) = keyword(rng, map.get("type").and_then(Value::as_str).unwrap_or(""));
            map.insert(key.to_owned(), value);
        }
        _ if !keys.is_empty() => {
            let key = pick(rng, &keys);
            edit_keyword(rng, map, &key);
        }
        _ => {}
    }
}
