//! Higress REST-to-MCP servers: a root `tools` list whose entries have `args` or a `requestTemplate`.

use super::{Dialect, Tool, param_list};
use crate::contract::{Contract, SchemaId, Schemas, Types};
use crate::syntax::Node;

pub(super) struct Higress;

fn schema(schemas: &Schemas, entry: Node<'_>) -> SchemaId {
    let mut builder = param_list::parameter(schemas, entry, "description");
    param_list::set_type(&mut builder, entry.get("type"), Types::STRING, |name| name);
    param_list::constraints(&mut builder, entry, &[("enum", "enum"), ("default", "default")]);
    if let Some(items) = entry.map("items") {
        builder.set_items(schemas.json(items), items);
    }
    builder.json_properties(entry);
    builder.finish(Some(entry.id))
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
        let mut input = param_list::input(schemas, body);
        param_list::declare_all(&mut input, body.entry("args"), |entry, name| {
            let required = entry.bool("required") == Some(true);
            Some(param_list::property(entry, name, schema(schemas, entry), required, &["required"]))
        });
        let output = body.map("outputSchema").map(|node| schemas.json_root(node));
        Contract { output, ..param_list::contract(self, tool, schemas, input) }
    }

    fn ignores(&self, key: &str) -> bool {
        matches!(
            key,
            "position" | "security" | "requestTemplate" | "responseTemplate" | "errorResponseTemplate"
        )
    }
}
