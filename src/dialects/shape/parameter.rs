//! The schema of one parameter.

use super::convention::Convention;
use super::forms::Group;
use super::{keys, read, type_names};
use crate::contract::{Annotations, Schema, SchemaBuilder, SchemaId, Schemas, Types};
use crate::dialects::param_list;
use crate::syntax::Node;

/// Keys, as [`keys::plain`] spells them, and the keyword of JSON Schema that each is.
const CONSTRAINTS: [(&str, &str); 17] = [
    ("minimum", "minimum"),
    ("maximum", "maximum"),
    ("min", "minimum"),
    ("max", "maximum"),
    ("minvalue", "minimum"),
    ("maxvalue", "maximum"),
    ("exclusiveminimum", "exclusiveMinimum"),
    ("exclusivemaximum", "exclusiveMaximum"),
    ("multipleof", "multipleOf"),
    ("minlength", "minLength"),
    ("maxlength", "maxLength"),
    ("minitems", "minItems"),
    ("maxitems", "maxItems"),
    ("uniqueitems", "uniqueItems"),
    ("pattern", "pattern"),
    ("regex", "pattern"),
    ("format", "format"),
];
/// These bear on calls, in a syntax that each file makes up.
const RULES: [&str; 7] =
    ["validation", "validate", "validator", "validators", "constraints", "range", "rules"];
/// A parameter with one of these is read as JSON Schema.
const JSON_ONLY: [&str; 14] = [
    "$ref",
    "anyOf",
    "oneOf",
    "allOf",
    "not",
    "if",
    "const",
    "nullable",
    "prefixItems",
    "contains",
    "additionalProperties",
    "patternProperties",
    "minProperties",
    "maxProperties",
];

fn set_type(builder: &mut SchemaBuilder<'_>, stated: Node<'_>) {
    let names = stated
        .one_or_many()
        .flat_map(|name| type_names::alternatives(if name.is_null() { "null" } else { name.text() }));
    let types: Types = names.map(|name| builder.type_named(&name, stated)).collect();
    builder.set_type(types, Some(stated));
}

/// What a parameter says of itself, apart from its name, its status and its demands.
fn notes(spec: Node<'_>) -> Annotations {
    let mut notes = Annotations::described_by(keys::description(spec));
    notes.default = keys::first(spec, &keys::DEFAULTS).map(|default| default.id);
    for (key, value) in spec.entries().filter(|(_, value)| !value.is_null()) {
        if matches!(key, "title" | "example" | "examples" | "deprecated") {
            notes.take(key, value);
        }
    }
    notes
}

/// A scalar holds a type, a description or both.
fn of_scalar(schemas: &Schemas, spec: Node<'_>) -> SchemaId {
    let mut builder = SchemaBuilder::new(schemas, spec);
    let is_name = type_names::is_name(spec.text());
    if is_name || type_names::opens_with_known(spec.text()) {
        set_type(&mut builder, spec);
    }
    builder.notes = Annotations::described_by((!is_name).then_some(spec));
    builder.finish(Some(spec.id))
}

/// `json` is the parameter's own mapping, or the `schema` in it.
fn of_json_schema(schemas: &Schemas, spec: Node<'_>, json: Node<'_>) -> SchemaId {
    let mut schema = Schema::clone(&schemas.get(schemas.json(json)));
    let mut stated = std::mem::replace(&mut schema.notes, notes(spec));
    if json == spec {
        stated.metadata.clear();
        stated.descriptions.retain(|id| !schema.notes.descriptions.contains(id));
    } else {
        schema.sources.insert(0, spec.target().id);
    }
    schema.notes.inherit(&stated);
    schemas.add(Schema { node: Some(spec.id), ..schema })
}

pub(super) fn schema(schemas: &Schemas, spec: Node<'_>, convention: Convention) -> SchemaId {
    if spec.is_scalar() {
        return of_scalar(schemas, spec);
    }
    let inner =
        spec.get("schema").map(|inner| inner.embedded().unwrap_or(inner)).filter(|inner| inner.is_map());
    if let Some(json) = inner.or(JSON_ONLY.iter().any(|key| spec.has(key)).then_some(spec)) {
        return of_json_schema(schemas, spec, json);
    }
    let mut builder = SchemaBuilder::new(schemas, spec);
    builder.notes = notes(spec);
    let values = keys::ENUMS.iter().find_map(|key| spec.list(key));
    let is_choice = |name: &Node<'_>| values.is_some() && matches!(name.text(), "enum" | "choice" | "select");
    if let Some(stated) = keys::first(spec, &keys::TYPES).filter(|name| !is_choice(name)) {
        if stated.is_map() {
            builder.unreadable("type", Types::ANY, stated)
        } else {
            set_type(&mut builder, stated)
        }
    }
    match values {
        Some(values) if values.items().any(Node::is_map) => {
            param_list::text_enum(&mut builder, values, |item| {
                keys::first(item, &["value", "name", "id"]).or(Some(item))
            });
        }
        Some(values) => param_list::constraints(&mut builder, spec, &[(values.key_text(), "enum")]),
        None => spec.get("enum").into_iter().for_each(|values| builder.constraint("enum", values)),
    }
    let is_read = |key, value| matches!(key, "name" | "type" | "description") || Some(value) == values;
    for (key, value) in spec.entries().filter(|&(key, value)| !value.is_null() && !is_read(key, value)) {
        let key = keys::plain(key);
        if let Some((_, keyword)) = CONSTRAINTS.iter().find(|known| known.0 == key) {
            builder.constraint(keyword, value);
        } else if let Some(keyword) = RULES.into_iter().find(|&known| known == key) {
            builder.unreadable(keyword, Types::ANY, value);
        } else if matches!(&*key, "items" | "itemtype" | "itemstype") && !value.is_list() {
            builder.set_items(schema(schemas, value, convention), value);
        } else if matches!(&*key, "properties" | "fields" | "parameters") && !value.is_scalar() {
            read::declare(&mut builder, schemas, &[Group::of_members(value, None)], convention);
        } else if !key.starts_with("default")
            && !key.starts_with("example")
            && read::holds_typed_entries(value)
        {
            builder.unreadable_entries(&[value]);
        }
    }
    builder.finish(Some(spec.id))
}
