//! What the dialects that list parameters in their own syntax have in common.

use super::keys;
use crate::contract::{
    Annotations, Contract, EnumValue, Hints, KeywordGroup, Property, Schema, SchemaBuilder, SchemaId,
    Schemas, Shape, Types,
};
use crate::syntax::{Node, scalar_text};

pub(super) fn flag(entry: Node<'_>, key: &str) -> Option<bool> {
    entry.get(key)?.as_flag()
}

/// A parameter's schema, described by the entry's `description_key`.
pub(super) fn parameter<'s>(
    schemas: &'s Schemas,
    entry: Node<'_>,
    description_key: &str,
) -> SchemaBuilder<'s> {
    let mut builder = SchemaBuilder::new(schemas, entry);
    builder.notes = Annotations::described_by(entry.get(description_key));
    builder
}

/// What a parameter says of itself, apart from its name, its status and its demands.
pub(super) fn notes(spec: Node<'_>) -> Annotations {
    let mut notes = Annotations::described_by(keys::parameter_description(spec));
    notes.default = keys::first(spec, &keys::DEFAULTS).map(|default| default.id);
    for (key, value) in spec.entries() {
        if matches!(key, "title" | "example" | "examples" | "deprecated") && !value.is_null() {
            notes.take(key, value);
        }
    }
    notes
}

/// The schema of the parameter `spec`, which is the JSON Schema `json` or has it inside.
pub(super) fn with_json_schema(schemas: &Schemas, spec: Node<'_>, json: Node<'_>) -> SchemaId {
    let mut schema = Schema::clone(&schemas.get(schemas.json(json)));
    let mut inner_notes = std::mem::replace(&mut schema.notes, notes(spec));
    if json == spec {
        // The same keys have been read twice.
        inner_notes.metadata.clear();
        inner_notes.descriptions.retain(|id| !schema.notes.descriptions.contains(id));
    } else {
        schema.sources.insert(0, spec.target().id);
    }
    schema.notes.inherit(&inner_notes);
    schemas.add(Schema { node: Some(spec.id), ..schema })
}

/// Declares the properties of a JSON Schema's shape in `object`.
pub(super) fn take_properties(object: &mut SchemaBuilder<'_>, schemas: &Schemas, shape: &Shape) {
    for property in &shape.properties {
        object.declare(property.clone());
    }
    for &(group, id) in &shape.sites {
        if matches!(group, KeywordGroup::Properties | KeywordGroup::Required) {
            object.site(group, schemas.node(id));
        }
    }
}

/// Sets the type from `stated`, or else to `absent`. `standard` gives JSON Schema's name for one of the framework's.
pub(super) fn set_type(
    builder: &mut SchemaBuilder<'_>,
    stated: Option<Node<'_>>,
    absent: Types,
    standard: fn(&str) -> &str,
) {
    let Some(stated) = stated else {
        if absent != Types::ANY {
            builder.set_type(absent, None);
        }
        return;
    };
    let names = stated.one_or_many().map(|name| if name.is_null() { "null" } else { name.text() });
    let types = names.map(|name| builder.type_named(standard(name), stated)).collect();
    builder.set_type(types, Some(stated));
}

/// A schema that says nothing but a type.
pub(super) fn only_type(schemas: &Schemas, stated: Node<'_>, standard: fn(&str) -> &str) -> SchemaId {
    let mut builder = SchemaBuilder::new(schemas, stated);
    set_type(&mut builder, Some(stated), Types::ANY, standard);
    builder.finish(Some(stated.id))
}

pub(super) fn float_is_number(name: &str) -> &str {
    if name == "float" { "number" } else { name }
}

/// Takes each of the entry's keys as the JSON Schema keyword paired with it. An empty enum is none.
pub(super) fn constraints(builder: &mut SchemaBuilder<'_>, entry: Node<'_>, keywords: &[(&str, &str)]) {
    for (key, keyword) in keywords {
        match entry.get(key) {
            Some(value) if *keyword == "default" => builder.notes.take(keyword, value),
            Some(value) if value.is_list() && value.items().len() == 0 => {
                builder.site(KeywordGroup::Values, value)
            }
            Some(value) => builder.constraint(keyword, value),
            None => {}
        }
    }
}

/// An enum whose values are compared as text, and then read as the parameter's own type.
/// `value_of` finds the value in an item.
pub(super) fn text_enum<'t>(
    builder: &mut SchemaBuilder<'_>,
    list: Node<'t>,
    value_of: fn(Node<'t>) -> Option<Node<'t>>,
) {
    let types = builder.types();
    let mut values = Vec::new();
    for item in list.items() {
        let Some(value) = value_of(item) else { continue };
        let text = scalar_text(&value.to_value());
        let value = match serde_json::from_str(&text) {
            Ok(typed) if !types.meets(Types::STRING) && types.meets(Types::of(&typed)) => typed,
            _ => text.into(),
        };
        values.push(EnumValue::new(value, item.id));
    }
    if values.is_empty() {
        builder.site(KeywordGroup::Values, list)
    } else {
        builder.allow_only(values, list)
    }
}

/// A parameter whose being required is decided by the entry's `deciding` keys.
pub(super) fn property(
    entry: Node<'_>,
    name: Node<'_>,
    schema: SchemaId,
    required: bool,
    deciding: &[&str],
) -> Property {
    let required_sites = deciding.iter().filter_map(|key| entry.entry(key)).map(|node| node.id).collect();
    Property { required, required_sites, ..Property::entry(entry, name, schema) }
}

/// The object of a tool's parameters.
pub(super) fn input<'s>(schemas: &'s Schemas, body: Node<'_>) -> SchemaBuilder<'s> {
    let mut builder = SchemaBuilder::new(schemas, body);
    builder.set_type(Types::OBJECT, None);
    builder
}

/// Declares each named entry of `list`. `read` gives nothing for one that the model is not shown.
pub(super) fn declare_all<'t>(
    input: &mut SchemaBuilder<'_>,
    list: Option<Node<'t>>,
    read: impl Fn(Node<'t>, Node<'t>) -> Option<Property>,
) {
    let Some(list) = list else { return };
    input.site(KeywordGroup::Properties, list);
    if list.entries().len() > 0 {
        input.not_understood(&[list]);
    }
    for entry in list.items() {
        let Some(name) = entry.get("name").filter(|name| name.is_scalar()) else { continue };
        match read(entry, name) {
            Some(property) => input.declare(property),
            None => input.hide(name.text(), entry),
        }
    }
}

/// An output may be of any type. One that says nothing of its type is taken for an object.
pub(super) fn output_schema(schemas: &Schemas, node: Node<'_>) -> SchemaId {
    let as_written = schemas.json(node);
    let states_type = schemas.get(as_written).shapes.iter().all(|shape| shape.states_type);
    if states_type { as_written } else { schemas.json_root(node) }
}

/// A contract that has only an input.
pub(super) fn contract(input: SchemaBuilder<'_>) -> Contract {
    Contract {
        notes: Annotations::default(),
        input: input.finish(None),
        input_node: None,
        output: None,
        hints: Hints::default(),
    }
}

/// The values of the root `tools` map, if one of them shows the dialect's `sign`.
pub(super) fn keyed_entries<'t>(document: Node<'t>, sign: fn(Node<'t>) -> bool) -> Vec<Node<'t>> {
    let entries = || document.map("tools").into_iter().flat_map(Node::entries).map(|(_, entry)| entry);
    if entries().any(sign) { entries().collect() } else { Vec::new() }
}
