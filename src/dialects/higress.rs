//! Higress REST-to-MCP servers: a root `tools` list whose entries have a `requestTemplate`, or `args`
//! beside a root `server`.

use super::dialect::{Dialect, OwnSyntax, Spelling, Syntax};
use super::keys;
use super::param_list;
use crate::contract::{Contract, SchemaId, Schemas, Types};
use crate::syntax::Node;

pub(super) static HIGRESS: Dialect = Dialect {
    name: "higress",
    signs: &[&["requesttemplate:|args:", "tools:"]],
    sure_signs: &[&["requesttemplate:", "^tools:"]],
    wrappers: &[],
    provider: |_, _| None,
    description: keys::description,
    prose: &[],
    ignored: &["position", "security", "requestTemplate", "responseTemplate", "errorResponseTemplate"],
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

fn entries<'t>(document: Node<'t>) -> Vec<Node<'t>> {
    let is_higress = document.items_of("tools").any(|entry| {
        entry.has("requestTemplate")
            || (document.has("server") && entry.has("description") && declares_args(entry))
    });
    if is_higress { document.items_of("tools").collect() } else { Vec::new() }
}

/// `args` is also what a command line is called, and what a call passes.
fn declares_args(entry: Node<'_>) -> bool {
    entry.items_of("args").any(|arg| arg.has("name") && !arg.has("value"))
}

fn read(body: Node<'_>, schemas: &Schemas) -> Contract {
    let mut input = param_list::input(schemas, body);
    param_list::declare_all(&mut input, body.entry("args"), |entry, name| {
        let required = entry.bool("required") == Some(true);
        Some(param_list::property(entry, name, schema(schemas, entry), required, &["required"]))
    });
    let output = body.map("outputSchema").map(|node| param_list::output_schema(schemas, node));
    Contract { output, ..param_list::contract(input) }
}
