//! The IBM i MCP server: a root `tools` map of entries with a `source`, and no `kind`.

use super::listed::{self, float_is_number};
use super::{Dialect, Spelling, Tool};
use crate::contract::{Contract, Hints, SchemaId, Schemas, Types};
use crate::syntax::Node;

pub(super) struct Ibmi;

fn schema(schemas: &Schemas, entry: Node<'_>) -> SchemaId {
    let mut draft = listed::parameter(schemas, entry, "description");
    listed::set_type(&mut draft, entry.get("type"), Types::ANY, float_is_number);
    let plain = [
        ("enum", "enum"),
        ("pattern", "pattern"),
        ("min", "minimum"),
        ("max", "maximum"),
        ("default", "default"),
    ];
    listed::constraints(&mut draft, entry, &plain);
    let [least, most] =
        if draft.types() == Types::ARRAY { ["minItems", "maxItems"] } else { ["minLength", "maxLength"] };
    listed::constraints(&mut draft, entry, &[("minLength", least), ("maxLength", most)]);
    if let Some(item_type) = entry.get("itemType") {
        draft.set_items(listed::only_type(schemas, item_type, float_is_number), item_type);
    }
    draft.finish(Some(entry.id))
}

impl Dialect for Ibmi {
    fn name(&self) -> &'static str {
        "ibmi"
    }

    fn entries<'t>(&self, document: Node<'t>) -> Vec<Node<'t>> {
        listed::keyed_entries(document, |entry| {
            let runs_sql =
                entry.has("statement") || entry.has("parameters") || entry.document().has("sources");
            entry.str("source").is_some() && entry.has("description") && runs_sql
        })
    }

    fn tool_at(&'static self, entry: Node<'_>) -> Option<Tool> {
        Tool::keyed(self, entry).filter(|_| entry.bool("enabled") != Some(false))
    }

    fn read(&self, tool: &Tool, schemas: &Schemas) -> Contract {
        let body = schemas.node(tool.body);
        let mut input = listed::input(schemas, body);
        listed::declare_all(&mut input, body.entry("parameters"), |entry, name| {
            let required = entry.bool("required") != Some(false) && !entry.has("default");
            Some(listed::property(entry, name, schema(schemas, entry), required, &["required", "default"]))
        });
        let read_only = body.map("security").and_then(|security| security.get("readOnly"));
        let hints =
            Hints::read(body.map("annotations").into_iter().chain([body])).or_read_only(read_only, true);
        Contract { hints, ..listed::contract(self, tool, schemas, input) }
    }

    fn ignores(&self, key: &str) -> bool {
        matches!(key, "source" | "statement" | "domain" | "category" | "metadata")
    }

    fn spelling(&self) -> Spelling {
        Spelling { visibility: Some("enabled"), ..Spelling::USUAL }
    }
}
