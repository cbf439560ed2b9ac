//! The forms in which one value states parameters.

use super::type_names;
use crate::contract::is_reference;
use crate::dialects::keys::{self, is_composed_schema, is_identifier, is_object_schema};
use crate::syntax::Node;

/// How well a value shows that it holds parameters.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Evidence {
    None,
    /// Bare names, names with a sentence each, or an empty collection.
    Names,
    /// A schema, or parameters with a type or a description.
    Typed,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Schema,
    /// A list or a map with an entry for each parameter.
    Members,
}

/// One value that holds parameters.
#[derive(Clone, Copy)]
pub(super) struct Group<'t> {
    pub node: Node<'t>,
    pub form: Form,
    pub evidence: Evidence,
    /// What its key says of them, as `optional_args` does.
    pub required: Option<bool>,
}

/// One parameter.
#[derive(Clone, Copy)]
pub(super) struct Member<'t> {
    /// The item or value that comes and goes with it.
    pub entry: Node<'t>,
    pub name: Node<'t>,
    /// The mapping or the type name that says what it is.
    pub spec: Option<Node<'t>>,
}

impl<'t> Member<'t> {
    /// `city: string`, or `city: {type: string}`.
    fn keyed(entry: Node<'t>, value: Node<'t>) -> Option<Self> {
        let name = value.key().filter(|key| is_identifier(key.text()))?;
        if value.is_null() {
            return Some(Self { entry, name, spec: None });
        }
        (value.is_map() || value.as_str().is_some()).then_some(Self { entry, name, spec: Some(value) })
    }

    /// `- city`, `- {name: city}`, or `- city: string`.
    fn listed(item: Node<'t>) -> Option<Self> {
        if let Some(text) = item.as_str() {
            let is_name = is_identifier(text) && !text.contains('.');
            return is_name.then_some(Self { entry: item, name: item, spec: None });
        }
        let mut name = keys::parameter_name(item);
        if name.is_none() && is_parameter_spec(item) {
            name = keys::first(item, &["id", "key", "param_name", "parameter_name", "arg_name"]);
        }
        match name {
            // A name with a value is an argument that is passed, not one that is declared.
            Some(_) if item.has("value") && !is_parameter_spec(item) => None,
            Some(name) => is_identifier(name.text()).then_some(Self { entry: item, name, spec: Some(item) }),
            None if item.entries().len() == 1 && item.entry("name").is_none() => {
                let (_, value) = item.entries().next()?;
                Self::keyed(item, value)
            }
            None => None,
        }
    }

    pub fn type_node(self) -> Option<Node<'t>> {
        let spec = self.spec?;
        if spec.is_map() { keys::first(spec, &keys::TYPES) } else { Some(spec) }
    }
}

/// A parameter's description, and not a value or a template that is passed for it.
fn is_sentence(text: &str) -> bool {
    text.starts_with(char::is_uppercase) && text.contains(' ') && !text.contains('{')
}

/// Whether a mapping has one of the keys that describe a parameter.
pub(super) fn is_parameter_spec(spec: Node<'_>) -> bool {
    keys::first(spec, &keys::TYPES).is_some_and(|name| name.is_list() || type_names::is_name(name.text()))
        || keys::parameter_description(spec).is_some_and(Node::is_scalar)
        || keys::FLAGS.iter().any(|(key, _)| spec.get(key).is_some_and(Node::is_scalar))
        || spec.list("enum").is_some()
        || spec.map("schema").is_some()
        || is_composed_schema(spec)
}

impl<'t> Group<'t> {
    /// `None` if the value is in no known form.
    pub fn of(value: Node<'t>, required: Option<bool>) -> Option<Self> {
        let value = value.embedded().unwrap_or(value);
        let group = if let Some(members) = nonstandard_properties(value) {
            Self::of_members(members, required)
        } else if is_object_schema(value) || is_composed_schema(value) || is_reference(value) {
            Self { node: value, form: Form::Schema, evidence: Evidence::Typed, required }
        } else {
            Self::of_members(value, required)
        };
        (group.evidence > Evidence::None).then_some(group)
    }

    pub fn of_members(node: Node<'t>, required: Option<bool>) -> Self {
        let group = Self { node, form: Form::Members, evidence: Evidence::None, required };
        Self { evidence: group.evidence_of_members(), ..group }
    }

    fn evidence_of_members(&self) -> Evidence {
        let (mut entries, mut bare_names, mut sentences) = (0, 0, 0);
        // Of the members that are one string: how many could be a type, are a known one, and open with a known one.
        let (mut like_types, mut known_types, mut opening_with_types) = (0, 0, 0);
        for member in self.members() {
            entries += 1;
            let Ok(member) = member else { continue };
            match member.spec {
                Some(spec) if spec.is_map() && is_parameter_spec(spec) => return Evidence::Typed,
                Some(spec) if spec.is_scalar() => {
                    sentences += usize::from(is_sentence(spec.text()));
                    like_types += usize::from(type_names::is_name(spec.text()));
                    known_types += usize::from(type_names::is_known(spec.text()));
                    opening_with_types += usize::from(type_names::opens_with_known(spec.text()));
                }
                _ => bare_names += usize::from(self.node.is_list()),
            }
        }
        let are_all_types = known_types > 0 && like_types == entries;
        let do_most_open_with_types = opening_with_types > 0 && opening_with_types * 2 >= entries;
        if are_all_types || do_most_open_with_types {
            Evidence::Typed
        } else if (bare_names == entries || sentences == entries) && !self.node.is_scalar() {
            Evidence::Names
        } else {
            Evidence::None
        }
    }

    /// Each entry: a parameter, or a node that is not understood.
    pub fn members(&self) -> impl Iterator<Item = Result<Member<'t>, Node<'t>>> + use<'t> {
        let keyed = self.node.entries().filter(|&(key, value)| !(key == "required" && value.is_list()));
        let keyed = keyed.map(|(_, value)| Member::keyed(value, value).ok_or(value));
        keyed.chain(self.node.items().map(|item| Member::listed(item).ok_or(item)))
    }

    /// The list that names its required parameters, as in JSON Schema.
    pub fn required_list(&self) -> Option<Node<'t>> {
        if self.required.is_some() {
            return None;
        }
        self.node.list("required").or_else(|| self.node.parent()?.list("required"))
    }

    /// Whether it is a schema, or has a parameter of a type such as `string`.
    pub fn has_known_type(&self) -> bool {
        if self.form == Form::Schema {
            return true;
        }
        let mut types = self.members().flatten().filter_map(Member::type_node).flat_map(Node::one_or_many);
        types.any(|name| type_names::is_known(name.text()) || type_names::opens_with_known(name.text()))
    }
}

/// The `properties` of a value, where they are not JSON Schema's: a list, or entries with a `kind`.
fn nonstandard_properties(value: Node<'_>) -> Option<Node<'_>> {
    let properties = value.get("properties")?;
    let have_kinds = !value.has("type")
        && properties.entries().any(|(_, spec)| spec.str("kind").is_some() && !spec.has("type"));
    (have_kinds || properties.items().any(Node::is_map)).then_some(properties)
}

/// Whether a value that stands where a JSON Schema should lists parameters in another form.
pub(in crate::dialects) fn lists_parameters(value: Node<'_>) -> bool {
    let may_be_members = nonstandard_properties(value).is_some()
        || (value.str("type").is_none() && !value.entries().all(is_keyword));
    may_be_members
        && Group::of(value, None)
            .is_some_and(|group| group.form == Form::Members && group.evidence == Evidence::Typed)
}

/// Whether an entry is one of JSON Schema's that could be taken for a parameter.
fn is_keyword((key, value): (&str, Node<'_>)) -> bool {
    match key {
        "not" | "if" | "then" | "else" | "items" | "contains" | "definitions" => true,
        "additionalProperties" | "unevaluatedProperties" | "propertyNames" => true,
        "title" | "description" => value.is_scalar(),
        _ => key.starts_with("x-") || key.starts_with('$'),
    }
}
