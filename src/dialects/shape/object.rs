//! Builds the schemas of parameters that are not written as JSON Schema. A parameter may have parameters of its own.

use rustc_hash::FxHashMap;

use super::forms::{Evidence, Form, Group, Member};
use super::required::stated_status;
use super::type_names;
use crate::contract::{
    Annotations, Basis, Declaration, KeywordGroup, Property, SchemaBuilder, SchemaId, Schemas, Types,
};
use crate::dialects::convention::{Convention, Unmarked};
use crate::dialects::{keys, param_list};
use crate::syntax::Node;

/// Keys, as [`keys::normalised`] spells them, and the keyword of JSON Schema that each is.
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

/// Whether named entries with a type stand anywhere in a value, so that it could hold parameters.
pub(super) fn holds_typed_entries(value: Node<'_>) -> bool {
    value.target().descendants().skip(1).any(|node| {
        let kind = keys::first(node, &keys::TYPES).map_or("", Node::text);
        !kind.is_empty()
            && (keys::parameter_name(node).is_some() || (node.key().is_some() && type_names::is_known(kind)))
    })
}

/// Declares the parameters of all the groups in one object.
pub(super) fn declare_groups(
    object: &mut SchemaBuilder<'_>,
    schemas: &Schemas,
    groups: &[Group<'_>],
    convention: Convention,
) {
    let has_required_group = groups.iter().any(|group| group.required == Some(true));
    let has_optional_group = groups.iter().any(|group| group.required == Some(false));
    // Beside `optional_schema`, `schema` holds those that are required.
    let implied_status = match (has_required_group, has_optional_group) {
        (true, false) => Some(false),
        (false, true) => Some(true),
        _ => None,
    };
    // Bare names may only mark parameters that another group declares, so they come last.
    let mut groups = groups.to_vec();
    groups.sort_by_key(|group| (group.evidence == Evidence::Names, group.required.is_some()));
    for group in groups {
        match group.form {
            Form::Schema => merge_schema(object, schemas, group.node),
            Form::Members => declare_members(object, schemas, &group, implied_status, convention),
        }
    }
}

/// Takes the parameters of one of several JSON Schemas. What else it demands is compared as it is written.
fn merge_schema(object: &mut SchemaBuilder<'_>, schemas: &Schemas, node: Node<'_>) {
    let schema = schemas.get(schemas.json_root(node));
    let [shape] = &schema.shapes[..] else { return object.unreadable_entries(&[node]) };
    if !shape.opaque.is_empty() {
        object.unreadable_entries(&[node]);
    }
    param_list::take_properties(object, schemas, shape);
}

/// `implied_status` is whether the other groups' keys make these parameters required.
fn declare_members(
    object: &mut SchemaBuilder<'_>,
    schemas: &Schemas,
    group: &Group<'_>,
    implied_status: Option<bool>,
    convention: Convention,
) {
    object.site(KeywordGroup::Properties, group.node);
    let required_list = group.required_list();
    if let Some(list) = required_list {
        object.site(KeywordGroup::Required, list);
    }
    let listed: FxHashMap<&str, Node<'_>> =
        required_list.into_iter().flat_map(Node::items).map(|item| (item.text(), item)).collect();
    let mut not_understood = Vec::new();
    for member in group.members() {
        let member = match member {
            Ok(member) => member,
            Err(node) => {
                not_understood.push(node);
                continue;
            }
        };
        let name = member.name.text();
        // A bare name in `required_args` marks the parameter that another group has declared.
        if let (Some(declared), None, Some(required)) = (object.declared(name), member.spec, group.required) {
            declared.required = required;
            declared.basis = Basis::Stated;
            declared.declaration = Declaration::Schema;
            declared.required_sites = if required { vec![member.entry.id] } else { Vec::new() };
            continue;
        }
        let schema = match member.spec {
            Some(spec) => parameter_schema(schemas, spec, convention),
            None => SchemaBuilder::new(schemas, member.entry).finish(Some(member.entry.id)),
        };
        let mut property = Property::entry(member.entry, member.name, schema);
        if required_list.is_some() && (listed.contains_key(name) || stated_status(member).is_none()) {
            property.declaration = Declaration::Schema;
            property.required_sites.extend(listed.get(name).map(|item| item.id));
            property.required = listed.contains_key(name);
        } else {
            set_status(&mut property, member, group.required, implied_status, convention.unmarked);
        }
        object.declare(property);
    }
    object.unreadable_entries(&not_understood);
}

/// `by_group` is what the key of the parameter's collection says, and `implied` what the keys beside that do.
fn set_status(
    property: &mut Property,
    member: Member<'_>,
    by_group: Option<bool>,
    implied: Option<bool>,
    unmarked: Unmarked,
) {
    let flag = if unmarked == Unmarked::RequiredWithoutDefault { None } else { stated_status(member) };
    let default = member.spec.and_then(|spec| keys::DEFAULTS.iter().find_map(|key| spec.entry(key)));
    property.required_sites.extend(flag.map(|(node, _)| node).or(default).map(|node| node.id));
    let stated = flag.map(|(_, required)| required).or(by_group);
    (property.required, property.basis) = match (stated, implied, unmarked) {
        (Some(required), ..) => (required, Basis::Stated),
        _ if default.is_some() => (false, Basis::Stated),
        (None, Some(required), _) => (required, Basis::Inferred),
        (None, None, Unmarked::Unknown) => (false, Basis::Unknown),
        (None, None, Unmarked::Optional) => (false, Basis::Inferred),
        (None, None, Unmarked::Required | Unmarked::RequiredWithoutDefault) => (true, Basis::Inferred),
    };
}

fn set_type(builder: &mut SchemaBuilder<'_>, stated: Node<'_>) {
    let names = stated
        .one_or_many()
        .flat_map(|name| type_names::alternatives(if name.is_null() { "null" } else { name.text() }));
    let types: Types = names.map(|name| builder.type_named(&name, stated)).collect();
    builder.set_type(types, Some(stated));
}

/// A scalar holds a type, a description or both.
fn scalar_schema(schemas: &Schemas, spec: Node<'_>) -> SchemaId {
    let mut builder = SchemaBuilder::new(schemas, spec);
    let is_only_a_type = type_names::is_name(spec.text());
    if is_only_a_type || type_names::opens_with_known(spec.text()) {
        set_type(&mut builder, spec);
    }
    if !is_only_a_type {
        builder.notes = Annotations::described_by(Some(spec));
    }
    builder.finish(Some(spec.id))
}

fn parameter_schema(schemas: &Schemas, spec: Node<'_>, convention: Convention) -> SchemaId {
    if spec.is_scalar() {
        return scalar_schema(schemas, spec);
    }
    if let Some(inner) = spec.get("schema").map(|inner| inner.embedded().unwrap_or(inner))
        && inner.is_map()
    {
        return param_list::with_json_schema(schemas, spec, inner);
    }
    if JSON_ONLY.iter().any(|key| spec.has(key)) {
        return param_list::with_json_schema(schemas, spec, spec);
    }
    let mut builder = SchemaBuilder::new(schemas, spec);
    builder.notes = param_list::notes(spec);
    let values = keys::ENUMS.iter().find_map(|key| spec.list(key));
    match keys::first(spec, &keys::TYPES) {
        Some(stated) if stated.is_map() => builder.unreadable("type", Types::ANY, stated),
        // The values say what the type is.
        Some(stated) if values.is_some() && matches!(stated.text(), "enum" | "choice" | "select") => {}
        Some(stated) => set_type(&mut builder, stated),
        None => {}
    }
    match (values, spec.get("enum")) {
        (Some(values), _) if values.items().any(Node::is_map) => {
            param_list::text_enum(&mut builder, values, |item| {
                keys::first(item, &["value", "name", "id"]).or(Some(item))
            });
        }
        (Some(values), _) => param_list::constraints(&mut builder, spec, &[(values.key_text(), "enum")]),
        (None, Some(not_a_list)) => builder.constraint("enum", not_a_list),
        (None, None) => {}
    }
    for (key, value) in spec.entries() {
        let is_read = matches!(key, "name" | "type" | "description") || Some(value) == values;
        if !is_read && !value.is_null() {
            read_other_key(&mut builder, schemas, &keys::normalised(key), value, convention);
        }
    }
    builder.finish(Some(spec.id))
}

fn read_other_key(
    builder: &mut SchemaBuilder<'_>,
    schemas: &Schemas,
    key: &str,
    value: Node<'_>,
    convention: Convention,
) {
    if let Some((_, keyword)) = CONSTRAINTS.iter().find(|&&(known, _)| known == key) {
        builder.constraint(keyword, value);
    } else if let Some(keyword) = RULES.into_iter().find(|&known| known == key) {
        builder.unreadable(keyword, Types::ANY, value);
    } else if matches!(key, "items" | "itemtype" | "itemstype") && !value.is_list() {
        builder.set_items(parameter_schema(schemas, value, convention), value);
    } else if matches!(key, "properties" | "fields" | "parameters") && !value.is_scalar() {
        declare_groups(builder, schemas, &[Group::of_members(value, None)], convention);
    } else if !key.starts_with("default") && !key.starts_with("example") && holds_typed_entries(value) {
        builder.unreadable_entries(&[value]);
    }
}
