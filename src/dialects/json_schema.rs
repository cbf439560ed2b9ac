//! Tools that are a name plus a JSON Schema. Real files mix the frameworks' keys and wrappers, so
//! one reader takes any schema key in any wrapper, and a [`Flavour`] states only what differs.

use serde_json::{Map, Value};

use super::{Dialect, Tool, anthropic, bedrock, gemini, k8s, mcp, openai, vscode};
use crate::contract::{Annotations, Contract, Hints, SchemaBuilder, Schemas, Types, is_reference};
use crate::syntax::Node;

/// The first flavour that claims a tool names it.
const FLAVOURS: [&Flavour; 7] = [
    &k8s::K8S,
    &vscode::VSCODE,
    &bedrock::BEDROCK,
    &gemini::GEMINI,
    &mcp::MCP,
    &anthropic::ANTHROPIC,
    &openai::OPENAI,
];

/// Any mapping under one of these is a tool's input.
const CERTAIN_KEYS: [&str; 4] =
    ["inputSchema", "input_schema", "parametersJsonSchema", "parameters_json_schema"];
/// These are a tool's input only in a list of tools.
const LISTED_KEYS: [&str; 3] = ["schema", "input", "args_schema"];

pub(super) struct Flavour {
    pub name: &'static str,
    /// The key under which an entry holds the tool itself.
    pub wrapper: Option<&'static str>,
    /// Whether a tool is of this flavour, given its entry and its body.
    pub claims: fn(Node<'_>, Node<'_>) -> bool,
    pub description: &'static str,
    pub output_keys: &'static [&'static str],
}

impl Flavour {
    pub const PLAIN: Self = Self {
        name: "",
        wrapper: None,
        claims: |_, _| true,
        description: "description",
        output_keys: &["outputSchema", "output_schema"],
    };
}

fn is_object_schema(node: Node<'_>) -> bool {
    node.str("type").is_some_and(|name| name.eq_ignore_ascii_case("object"))
        || node.map("properties").is_some()
}

/// How much is known of a mapping before its schema is looked at.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Evidence {
    None,
    /// It is a direct entry of `tools` or `functions`.
    Listed,
    /// It is a tool, with or without a schema.
    Certain,
}

fn schema_of(body: Node<'_>, evidence: Evidence) -> Option<Node<'_>> {
    let rank = |(key, value): (&str, Node<'_>)| {
        let composed = || ["$ref", "allOf", "anyOf", "oneOf"].iter().any(|key| value.has(key));
        let is_schema = || is_object_schema(value) || (evidence >= Evidence::Listed && composed());
        match key {
            _ if CERTAIN_KEYS.contains(&key) => (value.is_map() || is_reference(value)).then_some(0),
            "parameters" => {
                let points_away =
                    is_reference(value) && (evidence >= Evidence::Listed || body.has("description"));
                (is_schema() || points_away).then_some(1)
            }
            _ => (evidence >= Evidence::Listed && LISTED_KEYS.contains(&key) && is_schema()).then_some(2),
        }
    };
    let found =
        body.entries().filter_map(|entry| Some((rank(entry)?, entry.1))).min_by_key(|found| found.0)?;
    Some(bedrock::unwrap(found.1))
}

fn body_of(entry: Node<'_>) -> Node<'_> {
    let wrapped = k8s::body(entry).or_else(|| ["function", "toolSpec"].iter().find_map(|key| entry.map(key)));
    wrapped.filter(|body| entry.has("kind") || body.entry("name").is_some()).unwrap_or(entry)
}

/// The tool at `entry`, if it has a schema or the evidence says that it needs none.
pub(super) fn recognise(entry: Node<'_>, evidence: Evidence) -> Option<Tool> {
    // Every mapping of a file is asked, and few have any of these.
    entry.entries().any(|(key, _)| matches!(key, "name" | "function" | "toolSpec" | "spec")).then_some(())?;
    let body = body_of(entry);
    let name = body
        .get("name")
        .or_else(|| k8s::name(entry))
        .filter(|name| name.as_str().is_some_and(|n| !n.is_empty()))?;
    let described = body.has("description");
    let evidence = if described && openai::is_function(entry, body) { Evidence::Certain } else { evidence };
    if evidence != Evidence::Certain {
        schema_of(body, evidence)?;
    }
    let flavour = FLAVOURS.into_iter().find(|flavour| (flavour.claims)(entry, body))?;
    Some(Tool::new(flavour, entry, body, name))
}

/// Whether a mapping that shares a list with a tool is a tool without a schema.
pub(super) fn is_described(entry: Node<'_>) -> bool {
    body_of(entry).get("description").is_some_and(Node::is_scalar)
}

/// Whether this is a tool whose name is yet to be typed.
pub(super) fn awaits_name(entry: Node<'_>) -> bool {
    let body = body_of(entry);
    body.entry("name").is_some_and(|name| name.is_null() || name.as_str() == Some(""))
}

impl Dialect for Flavour {
    fn name(&self) -> &'static str {
        self.name
    }

    fn tool_at(&'static self, entry: Node<'_>) -> Option<Tool> {
        recognise(entry, Evidence::Certain)
    }

    fn description<'t>(&self, body: Node<'t>) -> Option<Node<'t>> {
        body.get(self.description)
    }

    fn read(&self, tool: &Tool, schemas: &Schemas) -> Contract {
        let body = schemas.node(tool.body);
        let input_node = schema_of(body, Evidence::Certain);
        let input = match input_node {
            Some(node) => schemas.json_root(node),
            None => {
                let mut nothing = SchemaBuilder::new(schemas, schemas.node(tool.name));
                nothing.set_type(Types::OBJECT, None);
                nothing.finish(None)
            }
        };
        let output =
            self.output_keys.iter().find_map(|key| body.get(key).filter(|v| v.is_map() || is_reference(*v)));
        let mut notes = Annotations::described_by(self.description(body));
        let annotations = body.map("annotations");
        let others =
            annotations.into_iter().flat_map(Node::entries).filter(|(key, _)| !key.ends_with("Hint"));
        for (key, value) in
            body.entries().filter(|(key, _)| matches!(*key, "title" | "deprecated")).chain(others)
        {
            if !value.is_null() && key != "description" && !key.starts_with("x-") {
                notes.take(key, value);
            }
        }
        Contract {
            notes,
            input,
            input_node: input_node.map(|node| node.id),
            output: output.map(|node| schemas.json_root(bedrock::unwrap(node))),
            hints: Hints::read(annotations),
        }
    }

    fn ignores(&self, key: &str) -> bool {
        key.starts_with("x-") || matches!(key, "invocation" | "server" | "executor" | "icons" | "tags")
    }

    fn relayout(&self, entry: Node<'_>, sibling: Node<'_>) -> Option<(Option<String>, Value)> {
        let (body, model) = (body_of(entry), body_of(sibling));
        let schema_key = |body| {
            let schema = schema_of(body, Evidence::Certain)?;
            Some(schema.ancestors().find(|outer| outer.parent() == Some(body)).unwrap_or(schema).key_text())
        };
        let (from, to) = (schema_key(body)?, schema_key(model)?);
        if (from == to && (body == entry) == (model == sibling)) || k8s::body(sibling).is_some() {
            return None;
        }
        let renamed = body
            .entries()
            .map(|(key, value)| (if key == from { to } else { key }.to_owned(), value.to_value()));
        let mut value = Value::Object(renamed.collect());
        if let Some(wrapper) = self.wrapper.filter(|_| model != sibling) {
            let mut outer =
                Map::from_iter(sibling.get("type").map(|kind| ("type".to_owned(), kind.to_value())));
            outer.insert(wrapper.to_owned(), value);
            value = Value::Object(outer);
        }
        Some((None, value))
    }
}
