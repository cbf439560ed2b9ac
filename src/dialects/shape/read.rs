//! A tool's input and output, from whatever forms state them.

use super::forms::{Evidence, Form, Group, lists_parameters};
use super::object::{declare_groups, holds_typed_entries};
use super::parameters::Parameters;
use crate::contract::{Opaque, SchemaId, Schemas, is_reference};
use crate::dialects::convention::{Convention, Unmarked};
use crate::dialects::tool::Tool;
use crate::dialects::{anthropic, keys, param_list, place};
use crate::syntax::Node;

pub(in crate::dialects) fn input(tool: &Tool, schemas: &Schemas) -> SchemaId {
    let body = schemas.node(tool.body);
    let mut input = param_list::input(schemas, body);
    let Parameters { groups, mut unknown } = Parameters::of(body);
    if !groups.is_empty() {
        input.unreadable_entries(&unknown);
    } else if let Some(kind) = built_in_type(body) {
        input.elsewhere(Opaque::BUILT_IN, kind.text(), vec![kind.id]);
    } else {
        let others = body.entries().filter(|&(key, value)| may_hide_parameters(tool, body, key, value));
        unknown.extend(others.map(|(_, value)| value));
        if !unknown.is_empty() || tool.convention.may_omit_parameters {
            input.not_understood(&unknown);
        }
    }
    declare_groups(&mut input, schemas, &groups, tool.convention);
    input.finish(None)
}

/// The `type` of a tool whose parameters Anthropic or Snowflake define.
fn built_in_type(body: Node<'_>) -> Option<Node<'_>> {
    let kind = body.get("type")?;
    let is_snowflakes = body.key_text() == "tool_spec" && kind.text() != "generic";
    (is_snowflakes || anthropic::built_in(body).is_some()).then_some(kind)
}

/// For a tool with no parameters in a known form: whether this entry of its body may state some in another.
/// An edit there must not pass as no change.
fn may_hide_parameters(tool: &Tool, body: Node<'_>, key: &str, value: Node<'_>) -> bool {
    let is_known = keys::is_contract_key(key) || keys::is_output_key(key) || place::lists_tools(key);
    if is_known || tool.dialect.ignores(key) || tool.dialect.description(body) == Some(value) {
        return false;
    }
    let word = keys::normalised(key);
    let speaks_of_parameters =
        ["param", "input", "schema", "signature"].iter().any(|part| word.contains(part))
            || word.starts_with("arg")
            || word.ends_with("args");
    speaks_of_parameters
        || holds_typed_entries(value)
        || value.target().descendants().any(|node| has_placeholder(node.text()))
}

/// `{city}` or `{{ city }}`, but not the environment's `${HOME}`.
pub(super) fn has_placeholder(text: &str) -> bool {
    text.split_inclusive('}').any(|part| {
        let Some((before, inside)) = part.strip_suffix('}').and_then(|part| part.rsplit_once('{')) else {
            return false;
        };
        !before.ends_with('$') && keys::is_identifier(inside.trim().trim_start_matches('.'))
    })
}

/// `None` if the value does not state an output's fields.
pub(in crate::dialects) fn output(tool: &Tool, schemas: &Schemas, value: Node<'_>) -> Option<SchemaId> {
    let value = value.embedded().unwrap_or(value);
    if value.key_text() != "outputs" && !lists_parameters(value) {
        return (value.is_map() || is_reference(value)).then(|| param_list::output_schema(schemas, value));
    }
    let group = Group::of(value, None).filter(|group| group.evidence == Evidence::Typed)?;
    if group.form == Form::Schema || value.str("type").is_some() {
        return Some(schemas.json_root(value));
    }
    let mut object = param_list::input(schemas, value);
    let convention = Convention { unmarked: Unmarked::Optional, ..tool.convention };
    declare_groups(&mut object, schemas, &[group], convention);
    Some(object.finish(Some(value.id)))
}
