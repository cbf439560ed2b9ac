//! A tool's input and output, from whatever forms state them.

use rustc_hash::FxHashMap;

use super::convention::{Convention, Unmarked, stated_status};
use super::forms::{Evidence, Form, Group, Member, Parameters};
use super::{keys, parameter, type_names};
use crate::contract::{
    Basis, Declaration, KeywordGroup, Opaque, Property, SchemaBuilder, SchemaId, Schemas, is_reference,
};
use crate::dialects::{Tool, anthropic, param_list, place};
use crate::syntax::Node;

/// Whether named entries with a type stand anywhere in a value, so that it could hold parameters.
pub(super) fn holds_typed_entries(value: Node<'_>) -> bool {
    value.target().descendants().skip(1).any(|node| {
        let kind = keys::first(node, &keys::TYPES).map_or("", Node::text);
        !kind.is_empty()
            && (keys::name(node).is_some() || (node.key().is_some() && type_names::is_known(kind)))
    })
}

pub(in crate::dialects) fn input(tool: &Tool, schemas: &Schemas) -> SchemaId {
    let body = schemas.node(tool.body);
    let mut input = param_list::input(schemas, body);
    let Parameters { groups, mut strays } = Parameters::of(body);
    if groups.is_empty() {
        let is_other = |key: &str| {
            !(keys::is_contract_key(key)
                || keys::is_output_key(key)
                || place::lists_tools(key)
                || tool.dialect.ignores(key))
        };
        let others = body.entries().filter(|&(key, value)| is_other(key) && holds_typed_entries(value));
        strays.extend(others.map(|(_, value)| value));
    }
    let is_spec = body.key_text() == "tool_spec";
    let built_in =
        anthropic::built_in(body).or(body.get("type").filter(|kind| is_spec && kind.text() != "generic"));
    match built_in {
        _ if !groups.is_empty() => input.unreadable_entries(&strays),
        Some(kind) => input.elsewhere(Opaque::BUILT_IN, kind.text(), vec![kind.id]),
        None if !strays.is_empty() || tool.convention.may_omit_parameters => input.not_understood(&strays),
        None => {}
    }
    declare(&mut input, schemas, &groups, tool.convention);
    input.finish(None)
}

/// `None` if the value does not state an output's fields.
pub(in crate::dialects) fn output(tool: &Tool, schemas: &Schemas, value: Node<'_>) -> Option<SchemaId> {
    let value = value.embedded().unwrap_or(value);
    if value.key_text() != "outputs" && !super::lists_parameters(value) {
        return (value.is_map() || is_reference(value)).then(|| param_list::output_schema(schemas, value));
    }
    let group = Group::of(value, None).filter(|group| group.evidence == Evidence::Typed)?;
    if group.form == Form::Schema || value.str("type").is_some() {
        return Some(schemas.json_root(value));
    }
    let mut object = param_list::input(schemas, value);
    declare(&mut object, schemas, &[group], Convention { unmarked: Unmarked::Optional, ..tool.convention });
    Some(object.finish(Some(value.id)))
}

/// Declares the parameters of all the groups in one object.
pub(super) fn declare(
    object: &mut SchemaBuilder<'_>,
    schemas: &Schemas,
    groups: &[Group<'_>],
    convention: Convention,
) {
    let has = |required| groups.iter().any(|group| group.required == Some(required));
    // Beside `optional_schema`, `schema` holds those that are required.
    let implied = (has(true) != has(false)).then(|| has(false));
    // Bare names may only mark parameters that another group declares, so they come last.
    let mut groups = groups.to_vec();
    groups.sort_by_key(|group| (group.evidence == Evidence::Names, group.required.is_some()));
    for group in groups {
        match group.form {
            Form::Schema => merge_schema(object, schemas, group.node),
            Form::Members => declare_members(object, schemas, &group, implied, convention),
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
    shape.properties.iter().for_each(|property| object.declare(property.clone()));
    let lists =
        shape.sites.iter().filter(|site| matches!(site.0, KeywordGroup::Properties | KeywordGroup::Required));
    lists.for_each(|&(group, id)| object.site(group, schemas.node(id)));
}

/// `implied` is whether the other groups' keys make these parameters required.
fn declare_members(
    object: &mut SchemaBuilder<'_>,
    schemas: &Schemas,
    group: &Group<'_>,
    implied: Option<bool>,
    convention: Convention,
) {
    object.site(KeywordGroup::Properties, group.node);
    let list = group.required_list();
    list.into_iter().for_each(|list| object.site(KeywordGroup::Required, list));
    let listed: FxHashMap<&str, Node<'_>> =
        list.into_iter().flat_map(Node::items).map(|item| (item.text(), item)).collect();
    let mut strays = Vec::new();
    for member in group.members().filter_map(|member| member.map_err(|stray| strays.push(stray)).ok()) {
        let name = member.name.text();
        if let (Some(declared), None, Some(required)) = (object.declared(name), member.spec, group.required) {
            (declared.required, declared.basis) = (required, Basis::Stated);
            declared.declaration = Declaration::Schema;
            declared.required_sites = Vec::from_iter(required.then_some(member.entry.id));
            continue;
        }
        let schema = match member.spec {
            Some(spec) => parameter::schema(schemas, spec, convention),
            None => SchemaBuilder::new(schemas, member.entry).finish(Some(member.entry.id)),
        };
        let mut property = Property::entry(member.entry, member.name, schema);
        if list.is_some() && (listed.contains_key(name) || stated_status(member).is_none()) {
            property.declaration = Declaration::Schema;
            property.required_sites.extend(listed.get(name).map(|item| item.id));
            property.required = listed.contains_key(name);
        } else {
            set_status(&mut property, member, group.required, implied, convention.unmarked);
        }
        object.declare(property);
    }
    object.unreadable_entries(&strays);
}

/// `of_group` is what the key of the parameter's collection says, and `implied` what the keys beside it do.
fn set_status(
    property: &mut Property,
    member: Member<'_>,
    of_group: Option<bool>,
    implied: Option<bool>,
    unmarked: Unmarked,
) {
    let stated = stated_status(member).filter(|_| unmarked != Unmarked::RequiredWithoutDefault);
    let default = member.spec.and_then(|spec| keys::DEFAULTS.iter().find_map(|key| spec.entry(key)));
    property.required_sites.extend(stated.map(|(flag, _)| flag).or(default).map(|node| node.id));
    (property.required, property.basis) =
        match (stated.map(|(_, required)| required).or(of_group), implied, unmarked) {
            (Some(required), ..) => (required, Basis::Stated),
            _ if default.is_some() => (false, Basis::Stated),
            (None, Some(required), _) => (required, Basis::Inferred),
            (None, None, Unmarked::Unknown) => (false, Basis::Unknown),
            (None, None, Unmarked::Optional) => (false, Basis::Inferred),
            (None, None, Unmarked::Required | Unmarked::RequiredWithoutDefault) => (true, Basis::Inferred),
        };
}
