//! A tool as a request carries it: its name, its description and the JSON Schema of its input. The file's format,
//! its comments and what only a client reads make no difference.

use rustc_hash::FxHashSet;
use serde_json::{Map, Value, json};

use crate::contract::{SchemaId, refs_in};
use crate::dialects::Tool;
use crate::diff::Side;
use crate::syntax::Node;

pub(super) fn of(side: &Side, tool: &Tool) -> Value {
    let contract = side.contract(tool);
    let mut definition = json!({"name": side.name_of(tool)});
    if let Some(&description) = contract.notes.descriptions.first() {
        definition["description"] = side.node(description).text().into();
    }
    definition["parameters"] = match contract.input_node {
        Some(input) => written_schema(side, side.node(input)),
        None => normal_schema(side, contract.input, &mut Vec::new()),
    };
    definition
}

/// The schema as the file has it. What it refers to outside itself is added once, as a client has to send it too.
fn written_schema(side: &Side, input: Node<'_>) -> Value {
    let input = input.target();
    let mut outside = Vec::new();
    let mut seen = FxHashSet::from_iter([input.id]);
    // Each schema whose references are still to be followed, with the root that they start from.
    let mut open = vec![(input, input)];
    while let Some((schema, root)) = open.pop() {
        refs_in(schema, &mut |reference| {
            let Some(found) = side.schemas.refs.resolve(reference, root) else { return };
            let target = side.node(found.node);
            if !target.ancestors().any(|outer| seen.contains(&outer.id)) && seen.insert(target.id) {
                outside.push(target.to_value());
                open.push((target, side.node(found.root)));
            }
        });
    }
    if outside.is_empty() {
        return input.to_value();
    }
    outside.insert(0, input.to_value());
    outside.into()
}

/// For a dialect that states parameters in a syntax of its own. `seen` has the schemas that are already written.
fn normal_schema(side: &Side, id: SchemaId, seen: &mut Vec<SchemaId>) -> Value {
    const MAX_SCHEMAS: usize = 500;
    let schema = side.schemas.get(id);
    let mut written = Map::new();
    written.insert("type".to_owned(), schema.type_label().into());
    if let Some(&description) = schema.notes.descriptions.first() {
        written.insert("description".to_owned(), side.node(description).text().into());
    }
    if let Some(default) = schema.notes.default {
        written.insert("default".to_owned(), side.node(default).to_value());
    }
    if seen.contains(&id) || seen.len() >= MAX_SCHEMAS {
        return written.into();
    }
    seen.push(id);

    for shape in &schema.shapes {
        if let Some(values) = &shape.values {
            written.insert("enum".to_owned(), values.iter().map(|value| value.value.clone()).collect());
        }
        if shape.items != SchemaId::ANY {
            written.insert("items".to_owned(), normal_schema(side, shape.items, seen));
        }
    }
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for parameter in schema.parameters() {
        properties.insert(parameter.name.clone(), normal_schema(side, parameter.schema, seen));
        if parameter.required {
            required.push(parameter.name.as_str());
        }
    }
    if !properties.is_empty() {
        written.insert("properties".to_owned(), properties.into());
    }
    if !required.is_empty() {
        written.insert("required".to_owned(), required.into());
    }
    written.into()
}
