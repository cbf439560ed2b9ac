//! Finds the values of a tool's body that state its parameters.

use super::forms::{Evidence, Form, Group, is_parameter_spec};
use crate::dialects::keys::{self, InputKey};
use crate::syntax::Node;

/// All that a tool's body says of its parameters.
#[derive(Default)]
pub(super) struct Parameters<'t> {
    pub groups: Vec<Group<'t>>,
    /// Values under a key for parameters that are in no known form.
    pub unknown: Vec<Node<'t>>,
}

impl<'t> Parameters<'t> {
    pub fn of(body: Node<'t>) -> Self {
        let direct = Self::directly_in(body);
        if !direct.groups.is_empty() || !direct.unknown.is_empty() || !keys::is_described(body) {
            return direct;
        }
        Self::in_section_of(body).unwrap_or(direct)
    }

    fn directly_in(holder: Node<'t>) -> Self {
        let mut found = Self::default();
        for (key, value) in holder.entries() {
            if value.is_null() || matches!(key, "name" | "description") {
                continue;
            }
            if key == "api_schema" {
                found.add_api_schema(value);
            } else if let Some(InputKey { required }) = InputKey::of(key) {
                if !is_setting_of_a_program(holder, key, value, required) {
                    found.add(value, required);
                }
            } else if !value.is_scalar() && keys::may_be_input_key(key) {
                found.groups.extend(Group::of(value, None).filter(|group| group.evidence == Evidence::Typed));
            }
        }
        found
    }

    /// The parameters in the one mapping of the body that has any, as in `mcp.input_schema`. A mapping with a
    /// description is a tool of its own.
    fn in_section_of(body: Node<'t>) -> Option<Self> {
        let mut found = None;
        for (key, section) in body.entries() {
            if !section.is_map()
                || keys::is_described(section)
                || keys::is_output_key(key)
                || is_settings_key(key)
            {
                continue;
            }
            // The `properties` of a schema under some other key are not known to be parameters.
            if keys::is_object_schema(section) {
                continue;
            }
            let parameters = Self::directly_in(section);
            if parameters.has_known_type() && found.replace(parameters).is_some() {
                return None;
            }
        }
        found
    }

    /// ElevenLabs has a schema for each part of a request, as in `path_params_schema`.
    fn add_api_schema(&mut self, api: Node<'t>) {
        for (key, part) in api.entries() {
            if key.ends_with("_schema") && !keys::is_output_key(key) {
                self.add(part, key.starts_with("path").then_some(true));
            }
        }
    }

    fn add(&mut self, value: Node<'t>, required: Option<bool>) {
        if is_split_by_status(value) {
            for (key, part) in value.entries() {
                self.add(part, Some(key == "required"));
            }
            return;
        }
        let group = if value.key_text() == "properties" {
            // A tool's own `properties` hold parameters, one of which may be named `properties` or `type`.
            Some(Group::of_members(value, required)).filter(|group| group.evidence == Evidence::Typed)
        } else {
            Group::of(input_beside_output(value).unwrap_or(value), required)
        };
        match group {
            Some(group) => self.groups.push(group),
            None if value.is_null() => {}
            None => self.unknown.push(value),
        }
    }

    pub fn evidence(&self) -> Evidence {
        self.groups.iter().map(|group| group.evidence).max().unwrap_or(Evidence::None)
    }

    pub fn has_known_type(&self) -> bool {
        self.groups.iter().any(Group::has_known_type)
    }
}

/// What stands under such a key is filled in by a person, and not by a model.
fn is_settings_key(key: &str) -> bool {
    let key = keys::normalised(key);
    ["config", "setting", "env", "auth", "credential"].iter().any(|word| key.contains(word))
}

/// A command line, or an empty `args` or `variables`, which a program's settings have as often as a tool.
fn is_setting_of_a_program(holder: Node<'_>, key: &str, value: Node<'_>, required: Option<bool>) -> bool {
    let is_empty = !value.is_scalar() && value.size() == 1;
    if is_empty {
        let key = keys::normalised(key);
        return required.is_none() && !key.contains("param") && !key.contains("schema");
    }
    let runs_program = ["command", "run", "image"].iter().any(|key| holder.has(key));
    runs_program && value.is_list() && value.items().all(Node::is_scalar)
}

/// `{required: […], optional: […]}`.
fn is_split_by_status(value: Node<'_>) -> bool {
    value.entries().len() > 0
        && value
            .entries()
            .all(|(key, part)| matches!(key, "required" | "optional") && !is_parameter_spec(part))
}

/// The input in `schema: {input: …, output: …}`.
fn input_beside_output(value: Node<'_>) -> Option<Node<'_>> {
    if value.key_text() != "schema" || keys::is_object_schema(value) {
        return None;
    }
    let mut inputs = value.entries().filter(|(key, _)| !keys::is_output_key(key));
    let (Some((key, input)), None) = (inputs.next(), inputs.next()) else { return None };
    let is_one_parameter = is_parameter_spec(input) && !keys::is_object_schema(input);
    (InputKey::of(key).is_some() && !input.is_scalar() && !is_one_parameter).then_some(input)
}

/// The JSON Schema of a tool that states its parameters in nothing else.
pub(in crate::dialects) fn only_schema(body: Node<'_>) -> Option<Node<'_>> {
    let Parameters { mut groups, unknown } = Parameters::of(body);
    groups.retain(|group| group.form == Form::Schema || group.node.size() > 1);
    match groups[..] {
        [only] if only.form == Form::Schema && unknown.is_empty() => Some(only.node),
        _ => None,
    }
}
