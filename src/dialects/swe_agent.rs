//! SWE-agent tool bundles: a root `tools` map of entries with a `docstring` and `arguments`.

use super::{Dialect, Tool, param_list};
use crate::contract::{Contract, Schemas, Types};
use crate::syntax::Node;

pub(super) struct SweAgent;

impl Dialect for SweAgent {
    fn name(&self) -> &'static str {
        "swe-agent"
    }

    fn entries<'t>(&self, document: Node<'t>) -> Vec<Node<'t>> {
        param_list::keyed_entries(document, |entry| entry.entry("docstring").is_some())
    }

    fn tool_at(&'static self, entry: Node<'_>) -> Option<Tool> {
        Tool::keyed(self, entry)
    }

    fn description<'t>(&self, body: Node<'t>) -> Option<Node<'t>> {
        body.get("docstring")
    }

    fn read(&self, tool: &Tool, schemas: &Schemas) -> Contract {
        let body = schemas.node(tool.body);
        let mut input = param_list::input(schemas, body);
        param_list::declare_all(&mut input, body.entry("arguments"), |entry, name| {
            let mut builder = param_list::parameter(schemas, entry, "description");
            param_list::set_type(&mut builder, entry.get("type"), Types::ANY, |name| {
                if name == "list" { "array" } else { name }
            });
            param_list::constraints(&mut builder, entry, &[("enum", "enum")]);
            if let Some(items) = entry.map("items") {
                builder.set_items(schemas.json(items), items);
            }
            let required = entry.bool("required") == Some(true);
            Some(param_list::property(entry, name, builder.finish(Some(entry.id)), required, &["required"]))
        });
        param_list::contract(self, tool, schemas, input)
    }

    fn ignores(&self, key: &str) -> bool {
        matches!(key, "signature" | "end_name" | "argument_format")
    }
}
