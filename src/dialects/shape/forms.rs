//! The forms in which a tool states its parameters.

use super::keys::{self, is_identifier};
use super::type_names;
use crate::contract::is_reference;
use crate::dialects::json_schema::{is_composed, is_object_schema};
use crate::syntax::Node;

/// How well a value shows that it holds parameters.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Evidence {
    None,
    /// Bare names, or an empty collection.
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
    fn keyed(entry: Node<'t>, value: Node<'t>) -> Option<Self> {
        let name = value.key().filter(|key| is_identifier(key.text()))?;
        (value.is_map() || value.is_null() || value.as_str().is_some()).then_some(Self {
            entry,
            name,
            spec: (!value.is_null()).then_some(value),
        })
    }

    fn listed(item: Node<'t>) -> Option<Self> {
        if let Some(text) = item.as_str() {
            return (is_identifier(text) && !text.contains('.')).then_some(Self {
                entry: item,
                name: item,
                spec: None,
            });
        }
        let other_name = || keys::first(item, &["id", "key"]).filter(|_| says_what_it_is(item));
        match keys::name(item).or_else(other_name) {
            // A name with a value is an argument that is passed, not one that is declared.
            Some(_) if item.has("value") && !says_what_it_is(item) => None,
            Some(name) => is_identifier(name.text()).then_some(Self { entry: item, name, spec: Some(item) }),
            None if item.entries().len() == 1 && item.entry("name").is_none() => {
                Self::keyed(item, item.entries().next()?.1)
            }
            None => None,
        }
    }

    pub fn type_node(self) -> Option<Node<'t>> {
        let spec = self.spec?;
        if spec.is_map() { keys::first(spec, &keys::TYPES) } else { Some(spec) }
    }
}

/// Whether a mapping has one of the keys of a parameter.
fn says_what_it_is(spec: Node<'_>) -> bool {
    keys::first(spec, &keys::TYPES).is_some_and(|name| name.is_list() || type_names::is_name(name.text()))
        || keys::is_described(spec)
        || keys::FLAGS.iter().any(|(key, _)| spec.get(key).is_some_and(Node::is_scalar))
        || spec.list("enum").is_some()
        || spec.map("schema").is_some()
        || is_composed(spec)
}

impl<'t> Group<'t> {
    /// Each entry: a parameter, or a node that is not understood.
    pub fn members(&self) -> impl Iterator<Item = Result<Member<'t>, Node<'t>>> + use<'t> {
        let keyed = self.node.entries().filter(|&(key, value)| !(key == "required" && value.is_list()));
        let keyed = keyed.map(|(_, value)| Member::keyed(value, value).ok_or(value));
        keyed.chain(self.node.items().map(|item| Member::listed(item).ok_or(item)))
    }

    /// The list that names its required parameters, as in JSON Schema.
    pub fn required_list(&self) -> Option<Node<'t>> {
        let list = self.node.list("required").or_else(|| self.node.parent()?.list("required"));
        list.filter(|_| self.required.is_none())
    }

    pub fn of_members(node: Node<'t>, required: Option<bool>) -> Self {
        let mut group = Self { node, form: Form::Members, evidence: Evidence::None, required };
        let (mut all, mut names, mut type_names, mut known, mut opened) = (0, 0, 0, 0, 0);
        for member in group.members() {
            all += 1;
            match member.map(|member| member.spec) {
                Ok(Some(spec)) if spec.is_map() && says_what_it_is(spec) => {
                    group.evidence = Evidence::Typed;
                    return group;
                }
                Ok(Some(spec)) if spec.is_scalar() => {
                    type_names += usize::from(type_names::is_name(spec.text()));
                    known += usize::from(type_names::is_known(spec.text()));
                    opened += usize::from(type_names::opens_with_known(spec.text()));
                }
                Ok(_) => names += usize::from(node.is_list()),
                Err(_) => {}
            }
        }
        if (known > 0 && type_names == all) || (opened > 0 && opened * 2 >= all) {
            group.evidence = Evidence::Typed;
        } else if names == all && !node.is_scalar() {
            group.evidence = Evidence::Names;
        }
        group
    }

    /// `None` if the value is in no known form.
    pub fn of(value: Node<'t>, required: Option<bool>) -> Option<Self> {
        let value = value.embedded().unwrap_or(value);
        let is_schema = || is_object_schema(value) || is_composed(value) || is_reference(value);
        let group = match own_members(value) {
            None if is_schema() => {
                Self { node: value, form: Form::Schema, evidence: Evidence::Typed, required }
            }
            members => Self::of_members(members.unwrap_or(value), required),
        };
        (group.evidence > Evidence::None).then_some(group)
    }
}

/// The `properties` of a value, where they are not JSON Schema's: a list, or entries with a `kind`.
fn own_members(value: Node<'_>) -> Option<Node<'_>> {
    let has_kind = |(_, spec): (&str, Node<'_>)| spec.str("kind").is_some() && !spec.has("type");
    value
        .get("properties")
        .filter(|all| all.items().any(Node::is_map) || (!value.has("type") && all.entries().any(has_kind)))
}

/// Whether a value that stands where a JSON Schema should lists parameters in another form.
pub(in crate::dialects) fn lists_parameters(value: Node<'_>) -> bool {
    const KEYWORDS: [&str; 9] = [
        "not",
        "if",
        "then",
        "else",
        "items",
        "contains",
        "additionalProperties",
        "unevaluatedProperties",
        "propertyNames",
    ];
    let is_annotation = |key: &str, value: Node<'_>| {
        key == "definitions" || (matches!(key, "title" | "description") && value.is_scalar())
    };
    let is_keyword = |(key, value): (&str, Node<'_>)| {
        KEYWORDS.contains(&key) || key.starts_with("x-") || key.starts_with('$') || is_annotation(key, value)
    };
    let is_bare = || value.str("type").is_none() && !value.entries().all(is_keyword);
    (own_members(value).is_some() || is_bare())
        && Group::of(value, None)
            .is_some_and(|group| group.form == Form::Members && group.evidence == Evidence::Typed)
}

/// All that a tool's body says of its parameters.
#[derive(Default)]
pub(super) struct Parameters<'t> {
    pub groups: Vec<Group<'t>>,
    /// Values under a key for parameters that are in no known form.
    pub strays: Vec<Node<'t>>,
}

impl<'t> Parameters<'t> {
    pub fn of(body: Node<'t>) -> Self {
        let mut all = Self::default();
        let runs_program = ["command", "run", "image"].iter().any(|key| body.has(key));
        for (key, value) in
            body.entries().filter(|(key, value)| !value.is_null() && !matches!(*key, "name" | "description"))
        {
            if key == "api_schema" {
                let parts =
                    value.entries().filter(|(key, _)| key.ends_with("_schema") && !keys::is_output_key(key));
                parts.for_each(|(key, part)| all.add(part, key.starts_with("path").then_some(true)));
            } else if let Some(required) = keys::input_key(key) {
                let is_empty = !value.is_scalar() && value.size() == 1;
                let is_command_line = runs_program && value.is_list() && value.items().all(Node::is_scalar);
                // An empty `args` or `variables` is as much at home in the settings of a program.
                let is_plain =
                    || required.is_some() || keys::plain(key).contains("param") || key.contains("chema");
                if (is_empty && is_plain()) || (!is_empty && !is_command_line) {
                    all.add(value, required);
                }
            }
        }
        all
    }

    fn add(&mut self, value: Node<'t>, required: Option<bool>) {
        let sorts =
            |(key, part): (&str, Node<'_>)| matches!(key, "required" | "optional") && !says_what_it_is(part);
        if value.entries().len() > 0 && value.entries().all(sorts) {
            return value.entries().for_each(|(key, part)| self.add(part, Some(key == "required")));
        }
        // A tool's own `properties` hold parameters, one of which may be named `properties` or `type`.
        let group = match value.key_text() {
            "properties" => {
                Some(Group::of_members(value, required)).filter(|group| group.evidence == Evidence::Typed)
            }
            _ => Group::of(value, required),
        };
        match group {
            Some(group) => self.groups.push(group),
            None => self.strays.extend((!value.is_null()).then_some(value)),
        }
    }

    pub fn evidence(&self) -> Evidence {
        self.groups.iter().map(|group| group.evidence).max().unwrap_or(Evidence::None)
    }
}

/// The JSON Schema of a tool that states its parameters in nothing else.
pub(in crate::dialects) fn only_schema(body: Node<'_>) -> Option<Node<'_>> {
    let Parameters { groups, strays } = Parameters::of(body);
    let mut stated = groups.iter().filter(|group| group.node.size() > 1 || group.form == Form::Schema);
    let only = stated.next().filter(|group| group.form == Form::Schema && stated.next().is_none())?;
    strays.is_empty().then_some(only.node)
}
