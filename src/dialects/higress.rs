//! Higress REST-to-MCP servers: a root `tools` list whose entries have `args` or a `requestTemplate`.

use super::{Dialect, Tool, listed};
use crate::contract::{Contract, SchemaId, Schemas, Types};
use crate::syntax::Node;

pub(super) struct Higress;

fn schema(schemas: &Schemas, entry: Node<'_>) -> SchemaId {
    let mut draft = listed::parameter(schemas, entry, "description");
    listed::set_type(&mut draft, entry.get("type"), Types::STRING, |name| name);
    listed::constraints(&mut draft, entry, &[("enum", "enum"), ("default", "default")]);
    if let Some(items) = entry.map("items") {
        draft.set_items(schemas.json(items), items);
    }
    draft.json_properties(entry);
    draft.finish(Some(entry.id))
}

impl Dialect for Higress {
    fn name(&self) -> &'static str {
        "higress"
    }

    fn entries<'t>(&self, document: Node<'t>) -> Vec<Node<'t>> {
        // `args` is also what a command line is called; those are strings.
        let named_args =
            |entry: Node<'t>| entry.items_of("args").any(|arg| arg.has("name") && !arg.has("value"));
        let sign =
            |entry: Node<'t>| entry.has("requestTemplate") || (entry.has("description") && named_args(entry));
        let entries = || document.items_of("tools");
        if entries().any(sign) { entries().collect() } else { Vec::new() }
    }

    fn tool_at(&'static self, entry: Node<'_>) -> Option<Tool> {
        Tool::named(self, entry)
    }

    fn read(&self, tool: &Tool, schemas: &Schemas) -> Contract {
        let body = schemas.node(tool.body);
        let mut input = listed::input(schemas, body);
        listed::declare_all(&mut input, body.entry("args"), |entry, name| {
            let required = entry.bool("required") == Some(true);
            Some(listed::property(entry, name, schema(schemas, entry), required, &["required"]))
        });
        let output = body.map("outputSchema").map(|node| schemas.json_root(node));
        Contract { output, ..listed::contract(self, tool, schemas, input) }
    }

    fn ignores(&self, key: &str) -> bool {
        matches!(
            key,
            "position" | "security" | "requestTemplate" | "responseTemplate" | "errorResponseTemplate"
        )
    }
}
