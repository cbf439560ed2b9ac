//! Plano, formerly Arch gateway: a root `prompt_targets` list.

use super::{Dialect, Tool, listed};
use crate::contract::{Contract, Schemas, Types};
use crate::syntax::Node;

pub(super) struct Plano;

fn standard(name: &str) -> &str {
    match name {
        "int" | "integer" => "integer",
        "float" => "number",
        "bool" | "boolean" => "boolean",
        "list" | "array" => "array",
        "dict" | "dictionary" => "object",
        _ => "string",
    }
}

impl Dialect for Plano {
    fn name(&self) -> &'static str {
        "plano"
    }

    fn entries<'t>(&self, document: Node<'t>) -> Vec<Node<'t>> {
        document.items_of("prompt_targets").collect()
    }

    fn tool_at(&'static self, entry: Node<'_>) -> Option<Tool> {
        Tool::named(self, entry)
    }

    fn read(&self, tool: &Tool, schemas: &Schemas) -> Contract {
        let body = schemas.node(tool.body);
        let mut input = listed::input(schemas, body);
        listed::declare_all(&mut input, body.entry("parameters"), |entry, name| {
            let mut draft = listed::parameter(schemas, entry, "description");
            listed::set_type(&mut draft, entry.get("type"), Types::STRING, standard);
            listed::constraints(&mut draft, entry, &[("default", "default"), ("format", "format")]);
            draft.notes.default_is_text = true;
            if let Some(values) = entry.list("enum") {
                listed::text_enum(&mut draft, values, Some);
            }
            let required = entry.bool("required") == Some(true);
            Some(listed::property(entry, name, draft.finish(Some(entry.id)), required, &["required"]))
        });
        listed::contract(self, tool, schemas, input)
    }

    fn ignores(&self, key: &str) -> bool {
        matches!(key, "endpoint" | "system_prompt" | "in_path" | "auto_llm_dispatch_on_response")
    }
}
