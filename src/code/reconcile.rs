//! Unknown is not absent. Where one side of a tool has an unknown part, it is given what the other side knows
//! there, so that the comparison finds only that the unknown part differs.

use super::json::{ANY_KEYWORD, Json, JsonKind, JsonObject, PLACEHOLDER_START, UnknownPart};
use super::reading::CodeTool;

/// For two lists of tools that are paired by name alone.
pub fn reconcile_namesakes(old: &mut [CodeTool], new: &mut [CodeTool]) {
    for was in old {
        if let Some(is) = new.iter_mut().find(|is| (is.primitive, &is.name) == (was.primitive, &was.name)) {
            reconcile_tools(&mut was.json, &mut is.json);
        }
    }
}

pub fn reconcile_tools(old: &mut Json, new: &mut Json) {
    let (Some(old), Some(new)) = (old.as_object_mut(), new.as_object_mut()) else { return };
    reconcile_descriptions(old, new);
    for key in ["inputSchema", "outputSchema"] {
        if let (Some(old), Some(new)) = (old.get_mut(key), new.get_mut(key)) {
            reconcile(old, new);
        }
    }
}

/// A description that is wholly unknown has lost no sentence that can be named.
fn reconcile_descriptions(old: &mut JsonObject, new: &mut JsonObject) {
    let (Some(old), Some(new)) = (old.get_mut("description"), new.get_mut("description")) else { return };
    let (Some(old_text), Some(new_text)) = (old.as_str(), new.as_str()) else { return };
    let is_unknown =
        |text: &str| text.trim().strip_prefix(PLACEHOLDER_START).is_some_and(|rest| rest.len() <= 7);
    match (is_unknown(old_text), is_unknown(new_text)) {
        (false, true) => new.kind = JsonKind::Scalar(format!("{old_text}\n{new_text}").into()),
        (true, false) => old.kind = JsonKind::Scalar(format!("{new_text}\n{old_text}").into()),
        _ => {}
    }
}

fn reconcile(old: &mut Json, new: &mut Json) {
    match (&mut old.kind, &mut new.kind) {
        (JsonKind::List(old), JsonKind::List(new)) if old.len() == new.len() => {
            for (old, new) in old.iter_mut().zip(new) {
                reconcile(old, new);
            }
        }
        (JsonKind::Object(old), JsonKind::Object(new)) if old != new => reconcile_schemas(old, new),
        _ => {}
    }
}

fn reconcile_schemas(old: &mut JsonObject, new: &mut JsonObject) {
    reconcile_descriptions(old, new);
    let mut keywords: Vec<String> = Vec::new();
    for part in old.unknown.iter().chain(&new.unknown) {
        if !old.unknown.contains(part) || !new.unknown.contains(part) {
            keywords.push(part.keyword.clone());
        }
    }
    // Where the unknown parts of a keyword differ, even one that both sides have may now give something else.
    for keyword in keywords {
        if new.unknown.iter().any(|part| part.keyword == keyword) {
            fill(new, old, &keyword);
        }
        if old.unknown.iter().any(|part| part.keyword == keyword) {
            fill(old, new, &keyword);
        }
    }
    for field in &mut old.fields {
        let Some(counterpart) = new.get_mut(&field.key) else { continue };
        match (field.key.as_str(), field.value.as_object_mut(), counterpart.as_object_mut()) {
            ("properties" | "$defs" | "definitions", Some(old), Some(new)) => {
                for property in &mut old.fields {
                    if let Some(counterpart) = new.get_mut(&property.key) {
                        reconcile(&mut property.value, counterpart);
                    }
                }
            }
            ("default" | "const" | "enum" | "examples", ..) => {}
            _ => reconcile(&mut field.value, counterpart),
        }
    }
}

/// Copies what `known` has under `keyword`, and `unsure` lacks.
fn fill(unsure: &mut JsonObject, known: &JsonObject, keyword: &str) {
    if matches!(keyword, "properties" | ANY_KEYWORD) {
        fill_properties(unsure, known);
    }
    for field in &known.fields {
        if (keyword == ANY_KEYWORD || field.key == keyword) && unsure.field(&field.key).is_none() {
            unsure.push(&field.key, without_places(&field.value));
        }
    }
}

fn fill_properties(unsure: &mut JsonObject, known: &JsonObject) {
    let Some(properties) = known.get("properties").and_then(Json::as_object) else { return };
    let required = match known.get("required").map(|list| &list.kind) {
        Some(JsonKind::List(names)) => names.as_slice(),
        _ => &[],
    };
    for property in &properties.fields {
        let Some(own) = unsure.get_mut("properties").and_then(Json::as_object_mut) else { return };
        if own.field(&property.key).is_some() {
            continue;
        }
        own.push(&property.key, without_places(&property.value));
        let name = required.iter().find(|name| name.as_str() == Some(&property.key));
        if let (Some(name), Some(JsonKind::List(names))) =
            (name, unsure.get_mut("required").map(|list| &mut list.kind))
            && !names.contains(name)
        {
            names.push(without_places(name));
        }
    }
}

/// The places of one side mean nothing on the other.
fn without_places(json: &Json) -> Json {
    let kind = match &json.kind {
        JsonKind::Scalar(scalar) => JsonKind::Scalar(scalar.clone()),
        JsonKind::List(items) => JsonKind::List(items.iter().map(without_places).collect()),
        JsonKind::Object(object) => {
            let mut copy = JsonObject::default();
            for field in &object.fields {
                copy.push(&field.key, without_places(&field.value));
            }
            copy.unknown =
                object.unknown.iter().map(|part| UnknownPart { trail: Vec::new(), ..part.clone() }).collect();
            JsonKind::Object(copy)
        }
    };
    Json { kind, trail: Vec::new() }
}
