//! Plano, formerly Arch gateway: a root `prompt_targets` list.

use super::dialect::{Dialect, OwnSyntax, Spelling, Syntax};
use super::keys;
use super::param_list;
use crate::contract::{Contract, Schemas, Types};
use crate::syntax::Node;

pub(super) static PLANO: Dialect = Dialect {
    name: "plano",
    signs: &[&["prompt_targets:"]],
    sure_signs: &[&["prompt_targets:"]],
    wrappers: &[],
    provider: |_, _| None,
    description: keys::description,
    prose: &[],
    ignored: &["endpoint", "system_prompt", "in_path", "auto_llm_dispatch_on_response"],
    unjudged: |_| None,
    spelling: Spelling::USUAL,
    syntax: Syntax::Own(OwnSyntax {
        entries,
        nests_at: None,
        name: keys::name,
        read,
        relayout: None,
        has_named_settings: false,
        reads_outside_entry: |_| false,
    }),
};

fn standard_type(name: &str) -> &str {
    match name {
        "int" | "integer" => "integer",
        "float" => "number",
        "bool" | "boolean" => "boolean",
        "list" | "array" => "array",
        "dict" | "dictionary" => "object",
        _ => "string",
    }
}

fn entries<'t>(document: Node<'t>) -> Vec<Node<'t>> {
    document.items_of("prompt_targets").collect()
}

fn read(body: Node<'_>, schemas: &Schemas) -> Contract {
    let mut input = param_list::input(schemas, body);
    param_list::declare_all(&mut input, body.entry("parameters"), |entry, name| {
        let mut builder = param_list::parameter(schemas, entry, "description");
        param_list::set_type(&mut builder, entry.get("type"), Types::STRING, standard_type);
        param_list::constraints(&mut builder, entry, &[("default", "default"), ("format", "format")]);
        builder.notes.default_is_text = true;
        if let Some(values) = entry.list("enum") {
            param_list::text_enum(&mut builder, values, Some);
        }
        let required = param_list::flag(entry, "required") == Some(true);
        Some(param_list::property(entry, name, builder.finish(Some(entry.id)), required, &["required"]))
    });
    param_list::contract(input)
}
