//! SWE-agent tool bundles: a root `tools` map of entries with a `docstring` and `arguments`.

use super::dialect::{Dialect, OwnSyntax, Spelling, Syntax};
use super::keys;
use super::param_list;
use crate::contract::{Contract, Schemas, Types};
use crate::syntax::Node;

pub(super) static SWE_AGENT: Dialect = Dialect {
    name: "swe-agent",
    signs: &[&["docstring", "tools:"]],
    sure_signs: &[&["docstring:", "^tools:"]],
    wrappers: &[],
    provider: |_, _| None,
    description: |body| body.get("docstring"),
    prose: &[],
    ignored: &["end_name", "argument_format"],
    unjudged: |body| body.get("signature"),
    spelling: Spelling::USUAL,
    syntax: Syntax::Own(OwnSyntax {
        entries,
        nests_at: None,
        name: keys::key_of_map,
        read,
        relayout: None,
        has_named_settings: false,
        reads_outside_entry: |_| false,
    }),
};

fn entries<'t>(document: Node<'t>) -> Vec<Node<'t>> {
    param_list::keyed_entries(document, |entry| entry.entry("docstring").is_some())
}

fn read(body: Node<'_>, schemas: &Schemas) -> Contract {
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
        let required = param_list::flag(entry, "required") == Some(true);
        Some(param_list::property(entry, name, builder.finish(Some(entry.id)), required, &["required"]))
    });
    param_list::contract(input)
}
