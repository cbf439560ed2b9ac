//! Tools that are a name plus a JSON Schema. Real files mix the frameworks' keys and wrappers, so
//! one reader takes any schema key in any wrapper, and a dialect states only what differs.

use serde_json::{Map, Value};

use super::registry::{DIALECTS, Relayout, Syntax};
use super::{Tool, anthropic, bedrock, k8s, openai, shape};
use crate::contract::{Annotations, Contract, Hints, Schemas, is_reference};
use crate::syntax::Node;

/// Any mapping under one of these is a tool's input.
const CERTAIN_KEYS: [&str; 4] =
    ["inputSchema", "input_schema", "parametersJsonSchema", "parameters_json_schema"];
/// These are a tool's input only in a list of tools.
const LISTED_KEYS: [&str; 3] = ["schema", "input", "args_schema"];
const METADATA_KEYS: [&str; 4] = ["title", "deprecated", "defer_loading", "input_examples"];

pub(super) const OUTPUT_KEYS: [&str; 2] = ["outputSchema", "output_schema"];
pub(super) const IGNORED: [&str; 6] = ["x-*", "invocation", "server", "executor", "icons", "tags"];

pub(super) fn is_object_schema(node: Node<'_>) -> bool {
    node.str("type").is_some_and(|name| name.eq_ignore_ascii_case("object"))
        || node.map("properties").is_some()
}

pub(super) fn is_composed(node: Node<'_>) -> bool {
    node.str("$ref").is_some() || ["allOf", "anyOf", "oneOf"].iter().any(|key| node.list(key).is_some())
}

/// The schema under one of the providers' keys. `is_listed` is whether the body is in a list of tools.
fn schema_of(body: Node<'_>, is_listed: bool) -> Option<Node<'_>> {
    let rank = |(key, value): (&str, Node<'_>)| {
        let is_schema = || is_object_schema(value) || (is_listed && is_composed(value));
        match key {
            _ if CERTAIN_KEYS.contains(&key) => (value.is_map() || is_reference(value)).then_some(0),
            "parameters" => {
                let points_away = is_reference(value) && (is_listed || body.has("description"));
                (is_schema() || points_away).then_some(1)
            }
            _ => (is_listed && LISTED_KEYS.contains(&key) && is_schema()).then_some(2),
        }
    };
    let found =
        body.entries().filter_map(|entry| Some((rank(entry)?, entry.1))).min_by_key(|found| found.0)?;
    Some(bedrock::unwrap(found.1))
}

/// The schema under one of the providers' keys, unless it lists parameters in some other form.
fn provider_schema(body: Node<'_>) -> Option<Node<'_>> {
    schema_of(body, true).filter(|&schema| !shape::lists_parameters(schema))
}

/// The one JSON Schema that is a tool's whole input.
fn input_node(body: Node<'_>) -> Option<Node<'_>> {
    provider_schema(body).or_else(|| shape::only_schema(body))
}

fn wrappers() -> impl Iterator<Item = &'static str> {
    DIALECTS.iter().flat_map(|dialect| dialect.wrappers).copied()
}

fn is_wrapper(key: &str) -> bool {
    key == "spec" || wrappers().any(|wrapper| wrapper == key)
}

pub(super) fn body_of(entry: Node<'_>) -> Node<'_> {
    let wrapped = k8s::body(entry).or_else(|| wrappers().find_map(|key| entry.map(key)));
    wrapped.filter(|body| entry.has("kind") || body.entry("name").is_some()).unwrap_or(entry)
}

fn stated_name<'t>(entry: Node<'t>, body: Node<'t>) -> Option<Node<'t>> {
    shape::name(body).or_else(|| k8s::name(entry)).filter(|name| name.as_str().is_some_and(|n| !n.is_empty()))
}

/// The tool at `entry`, which is known to be one.
pub(super) fn tool_at(entry: Node<'_>) -> Option<Tool> {
    let body = body_of(entry);
    let has_schema = provider_schema(body).is_some();
    let key = entry.key().filter(|key| entry.is_map() && !super::place::lists_tools(key.text()));
    // Beside a key, a `name` with spaces is a title.
    let is_title = |name: &Node<'_>| !has_schema && key.is_some() && !shape::is_identifier(name.text());
    let name = stated_name(entry, body).filter(|name| !is_title(name)).or(key)?;
    let is_shaped = !has_schema && (shape::states_parameters(body) || entry.has("tool_spec"));
    let claims = |syntax: &Syntax| match syntax {
        Syntax::JsonSchema { claims, .. } => !is_shaped && claims(entry, body),
        Syntax::Own(_) => false,
        Syntax::Shape => true,
    };
    let dialect = DIALECTS.into_iter().find(|dialect| claims(&dialect.syntax))?;
    Some(Tool::new(dialect, entry, body, name))
}

/// Whether `entry` has a name, and either a schema or a wrapper that says that it needs none.
pub(super) fn is_tool(entry: Node<'_>, is_listed: bool) -> bool {
    // Every mapping of a file is asked, and few have any of these.
    if !entry.entries().any(|(key, value)| key == "name" || (value.is_map() && is_wrapper(key))) {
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
        && shape::is_described(entry)
        && shape::is_identifier(key)
        && !is_wrapper(key)
}

/// Whether this is a tool whose name is yet to be typed.
pub(super) fn awaits_name(entry: Node<'_>) -> bool {
    let body = body_of(entry);
    body.entry("name").is_some_and(|name| name.is_null() || name.as_str() == Some(""))
}

pub(super) fn read(tool: &Tool, schemas: &Schemas, output_keys: &[&str]) -> Contract {
    let body = schemas.node(tool.body);
    let input_node = input_node(body);
    let input = input_node.map_or_else(|| shape::input(tool, schemas), |node| schemas.json_root(node));
    let mut outputs = output_keys.iter().filter_map(|key| body.get(key));
    let mut notes = Annotations::described_by(tool.dialect.description(body));
    let annotations = body.map("annotations");
    let others = annotations.into_iter().flat_map(Node::entries).filter(|(key, _)| !key.ends_with("Hint"));
    for (key, value) in body.entries().filter(|(key, _)| METADATA_KEYS.contains(key)).chain(others) {
        if !value.is_null() && key != "description" && !key.starts_with("x-") {
            notes.take(key, value);
        }
    }
    Contract {
        notes,
        input,
        input_node: input_node.map(|node| node.id),
        output: outputs.find_map(|node| shape::output(tool, schemas, bedrock::unwrap(node))),
        hints: Hints::read(annotations),
    }
}

pub(super) fn relayout(entry: Node<'_>, sibling: Node<'_>) -> Option<Relayout> {
    let (body, model) = (body_of(entry), body_of(sibling));
    let schema_key = |body| {
        let schema = schema_of(body, true)?;
        Some(schema.ancestors().find(|outer| outer.parent() == Some(body)).unwrap_or(schema).key_text())
    };
    let (from, to) = (schema_key(body)?, schema_key(model)?);
    if (from == to && (body == entry) == (model == sibling))
        || k8s::body(sibling).is_some()
        || entry.key().is_some()
    {
        return None;
    }
    let renamed =
        body.entries().map(|(key, value)| (if key == from { to } else { key }.to_owned(), value.to_value()));
    let mut value = Value::Object(renamed.collect());
    if model != sibling {
        let mut outer = Map::from_iter(sibling.get("type").map(|kind| ("type".to_owned(), kind.to_value())));
        outer.insert(model.key_text().to_owned(), value);
        value = Value::Object(outer);
    }
    Some((None, value))
}
