//! Plano, formerly Arch gateway: a root `prompt_targets` list.

use super::{Dialect, Tool, param_list};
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
        let mut input = param_list::input(schemas, body);
        param_list::declare_all(&mut input, body.entry("parameters"), |entry, name| {
            let mut builder = param_list::parameter(schemas, entry, "description");
            param_list::set_type(&mut builder, entry.get("type"), Types::STRING, standard);
            param_list::constraints(&mut builder, entry, &[("default", "default"), ("format", "format")]);
            builder.notes.default_is_text = true;
            if let Some(values) = entry.list("enum") {
                param_list::text_enum(&mut builder, values, Some);
            }
            let required = entry.bool("required") == Some(true);
            Some(param_list::property(entry, name, builder.finish(Some(entry.id)), required, &["required"]))
        });
        param_list::contract(self, tool, schemas, input)
    }

    fn ignores(&self, key: &str) -> bool {
        matches!(key, "endpoint" | "system_prompt" | "in_path" | "auto_llm_dispatch_on_response")
    }
}
