//! The IBM i MCP server: a root `tools` map of entries with a `source`, and no `kind`.

use super::dialect::{Dialect, OwnSyntax, Spelling, Syntax};
use super::keys;
use super::param_list::{self, float_is_number};
use crate::contract::{Contract, Hints, SchemaId, Schemas, Types};
use crate::syntax::Node;

pub(super) static IBMI: Dialect = Dialect {
    name: "ibmi",
    signs: &[&["source:", "tools:"]],
    sure_signs: &[&["statement:", "^tools:"]],
    wrappers: &[],
    provider: |_, _| None,
    description: keys::description,
    prose: &[],
    ignored: &["source", "statement", "domain", "category", "metadata"],
    unjudged: |_| None,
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

fn schema(schemas: &Schemas, entry: Node<'_>) -> SchemaId {
    let mut builder = param_list::parameter(schemas, entry, "description");
    param_list::set_type(&mut builder, entry.get("type"), Types::ANY, float_is_number);
    let plain = [
        ("enum", "enum"),
        ("pattern", "pattern"),
        ("min", "minimum"),
        ("max", "maximum"),
        ("default", "default"),
    ];
    param_list::constraints(&mut builder, entry, &plain);
    let [least, most] =
        if builder.types() == Types::ARRAY { ["minItems", "maxItems"] } else { ["minLength", "maxLength"] };
    param_list::constraints(&mut builder, entry, &[("minLength", least), ("maxLength", most)]);
    if let Some(item_type) = entry.get("itemType") {
        builder.set_items(param_list::only_type(schemas, item_type, float_is_number), item_type);
    }
    builder.finish(Some(entry.id))
}

fn entries<'t>(document: Node<'t>) -> Vec<Node<'t>> {
    param_list::keyed_entries(document, |entry| {
        let runs_sql =
            entry.has("statement") || entry.list("parameters").is_some() || entry.document().has("sources");
        entry.str("source").is_some() && entry.has("description") && runs_sql
    })
}

fn read(body: Node<'_>, schemas: &Schemas) -> Contract {
    let mut input = param_list::input(schemas, body);
    param_list::declare_all(&mut input, body.entry("parameters"), |entry, name| {
        let required = entry.bool("required") != Some(false) && entry.entry("default").is_none();
        Some(param_list::property(entry, name, schema(schemas, entry), required, &["required", "default"]))
    });
    let read_only = body.map("security").and_then(|security| security.get("readOnly"));
    let hints = Hints::read(body.map("annotations").into_iter().chain([body])).or_read_only(read_only, true);
    Contract { hints, ..param_list::contract(input) }
}
