//! What the dialects that list parameters in their own syntax have in common.

use super::Tool;
use crate::contract::{
    Annotations, Contract, EnumValue, Hints, KeywordGroup, Property, SchemaBuilder, SchemaId, Schemas, Types,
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

/// Sets the type from the scalar `stated`, after `standard` has put its name in JSON Schema's terms.
pub(super) fn set_type(
    builder: &mut SchemaBuilder<'_>,
    stated: Option<Node<'_>>,
    absent: Types,
    standard: fn(&str) -> &str,
) {
    let types = stated.map_or(absent, |stated| {
        stated
            .one_or_many()
            .map(|name| {
                builder.type_named(standard(if name.is_null() { "null" } else { name.text() }), stated)
            })
            .collect()
    });
    if stated.is_some() || absent != Types::ANY {
        builder.set_type(types, stated);
    }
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
    let read = |item: Node<'t>| {
        let text = scalar_text(&value_of(item)?.to_value());
        let typed = serde_json::from_str(&text)
            .ok()
            .filter(|value| !types.meets(Types::STRING) && types.meets(Types::of(value)));
        Some(EnumValue::new(typed.unwrap_or(text.into()), item.id))
    };
    let values: Vec<_> = list.items().filter_map(read).collect();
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

/// A contract with no output schema and no hints.
pub(super) fn contract(tool: &Tool, schemas: &Schemas, input: SchemaBuilder<'_>) -> Contract {
    Contract {
        notes: Annotations::described_by(tool.dialect.description(schemas.node(tool.body))),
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
