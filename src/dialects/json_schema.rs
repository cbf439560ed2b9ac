//! Recognises tools that are a name plus a JSON Schema. Real files mix the frameworks' keys and wrappers, so
//! any schema key is taken in any wrapper, and a dialect states only what differs.

use super::dialect::Syntax;
use super::registry::DIALECTS;
use super::tool::Tool;
use super::{anthropic, bedrock, k8s, keys, openai, place, shape};
use crate::contract::is_reference;
use crate::syntax::Node;

/// Any mapping under one of these is a tool's input.
const CERTAIN_KEYS: [&str; 4] =
    ["inputSchema", "input_schema", "parametersJsonSchema", "parameters_json_schema"];
/// These are a tool's input only in a list of tools.
const LISTED_KEYS: [&str; 3] = ["schema", "input", "args_schema"];

/// The schema under one of the providers' keys. `is_listed` is whether the body is in a list of tools.
pub(super) fn schema_of(body: Node<'_>, is_listed: bool) -> Option<Node<'_>> {
    let (mut under_parameters, mut under_listed_key) = (None, None);
    for (key, value) in body.entries() {
        if CERTAIN_KEYS.contains(&key) {
            if value.is_map() || is_reference(value) {
                return Some(bedrock::unwrap_json(value));
            }
        } else if key == "parameters" {
            let is_elsewhere = is_reference(value) && (is_listed || body.has("description"));
            if is_elsewhere || is_input_schema(value, is_listed) {
                under_parameters.get_or_insert(value);
            }
        } else if is_listed && LISTED_KEYS.contains(&key) && is_input_schema(value, is_listed) {
            under_listed_key.get_or_insert(value);
        }
    }
    under_parameters.or(under_listed_key).map(bedrock::unwrap_json)
}

fn is_input_schema(value: Node<'_>, is_listed: bool) -> bool {
    keys::is_object_schema(value) || (is_listed && keys::is_composed_schema(value))
}

/// The schema under one of the providers' keys, unless it lists parameters in some other form.
pub(super) fn provider_schema(body: Node<'_>) -> Option<Node<'_>> {
    schema_of(body, true).filter(|&schema| !shape::lists_parameters(schema))
}

fn wrappers() -> impl Iterator<Item = &'static str> {
    DIALECTS.iter().flat_map(|dialect| dialect.wrappers).copied()
}

fn is_wrapper(key: &str) -> bool {
    key == "spec" || wrappers().any(|wrapper| wrapper == key)
}

/// The mapping inside the entry's wrapper, or else the entry.
pub(super) fn body_of(entry: Node<'_>) -> Node<'_> {
    match k8s::body(entry).or_else(|| wrappers().find_map(|key| entry.map(key))) {
        Some(body) if entry.has("kind") || body.entry("name").is_some() => body,
        _ => entry,
    }
}

fn stated_name<'t>(entry: Node<'t>, body: Node<'t>) -> Option<Node<'t>> {
    let name = keys::tool_name(body).or_else(|| k8s::name(entry))?;
    name.as_str().is_some_and(|text| !text.is_empty()).then_some(name)
}

/// The stated name, the entry's key or its `id`. Beside a key or an `id`, a name with spaces is a title, unless
/// the tool is in a provider's form and is sent as it is.
fn name_of<'t>(entry: Node<'t>, body: Node<'t>, has_schema: bool) -> Option<Node<'t>> {
    let key = keys::key_of_map(entry).filter(|key| !place::lists_tools(key.text()));
    let stated = stated_name(entry, body);
    if stated.is_some_and(|name| keys::is_identifier(name.text())) {
        return stated;
    }
    match (stated, key) {
        (Some(_), Some(_)) if has_schema => stated,
        (_, Some(_)) => key,
        // A `name` that is there and empty is being typed.
        (None, None) if body.entry("name").is_some() => None,
        (_, None) => keys::tool_id(body).or(stated),
    }
}

/// The tool at `entry`, which is known to be one.
pub(super) fn tool_at(entry: Node<'_>) -> Option<Tool> {
    let body = body_of(entry);
    let has_schema = provider_schema(body).is_some();
    let name = name_of(entry, body, has_schema)?;
    let has_own_shape = !has_schema && (shape::states_parameters(body) || entry.has("tool_spec"));
    let dialect = DIALECTS.into_iter().find(|dialect| match dialect.syntax {
        Syntax::JsonSchema { claims, .. } => !has_own_shape && claims(entry, body),
        Syntax::Own(_) => false,
        Syntax::Shape => true,
    })?;
    Some(Tool::new(dialect, entry, body, name))
}

/// Whether `entry` has a name, and either a schema or a wrapper that says that it needs none.
pub(super) fn is_tool(entry: Node<'_>, is_listed: bool) -> bool {
    // Every mapping of a file is asked, and few have any of these.
    if !entry.entries().any(|(key, value)| keys::is_tool_name_key(key) || (value.is_map() && is_wrapper(key)))
    {
        return false;
    }
    let body = body_of(entry);
    stated_name(entry, body).is_some()
        && (schema_of(body, is_listed).is_some()
            || openai::is_declared(entry, body, is_listed)
            || (entry != body && entry.has("tool_spec"))
            || (is_listed && anthropic::built_in(body).is_some()))
}

/// Whether `entry`, which stands under `key` in a mapping, is a tool of that name wherever it stands.
pub(super) fn is_keyed_tool(key: &str, entry: Node<'_>) -> bool {
    !key.is_empty()
        && (entry.map("input_schema").is_some() || entry.map("inputSchema").is_some())
        && keys::is_described(entry)
        && keys::is_identifier(key)
        && !is_wrapper(key)
}

/// Whether this is a tool whose name is yet to be typed.
pub(super) fn awaits_name(entry: Node<'_>) -> bool {
    body_of(entry).entry("name").is_some_and(|name| name.is_null() || name.as_str() == Some(""))
}
