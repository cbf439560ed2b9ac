//! MCP Toolbox for Databases: documents of `kind: tool`, or a root `tools` map.

use serde_json::Map;

use super::dialect::{Dialect, OwnSyntax, Relayout, Spelling, Syntax};
use super::keys;
use super::param_list::{self, float_is_number};
use crate::contract::{Contract, Hints, Opaque, SchemaId, Schemas, Types};
use crate::syntax::{Kind, Node};

pub(super) static TOOLBOX: Dialect = Dialect {
    name: "toolbox",
    signs: &[&["kind:", "tool$|tools$"]],
    sure_signs: &[&["kind: tool|kind: tools", "type:"], &["^tools:", "source:", "sources:"]],
    wrappers: &[],
    provider: |_, _| None,
    description: keys::description,
    prose: &[],
    ignored: &["source", "method", "requestBody", "headers"],
    unjudged: stated_type,
    spelling: Spelling { visibility: &["valueFromParam", "authServices", "authSources"], ..Spelling::USUAL },
    syntax: Syntax::Own(OwnSyntax {
        entries,
        nests_at: None,
        name: |entry| if entry.key().is_some() { keys::key_of_map(entry) } else { keys::name(entry) },
        read,
        relayout: Some(relayout),
        has_named_settings: false,
        reads_outside_entry: |_| false,
    }),
};

/// Whether the tool is a document of its own, and not an entry of `tools`.
fn is_flat(entry: Node<'_>) -> bool {
    matches!(entry.str("kind"), Some("tool" | "tools"))
        && entry.parent().is_some_and(|p| p.kind() == Kind::Stream)
}

fn is_parameter_list(key: &str) -> bool {
    matches!(key, "parameters" | "templateParameters" | "nlConfigParameters") || key.ends_with("Params")
}

/// The first words of Toolbox's own kinds, for a tool that names no `source`.
const KINDS: &str = "alloydb bigquery bigtable cassandra clickhouse cloud cockroachdb couchbase dataform \
    dataplex dataproc dgraph elasticsearch firebird firestore looker mindsdb mongodb mssql mysql neo4j \
    oceanbase oracle postgres serverless singlestore snowflake spanner sqlite tidb trino yugabytedb";

fn is_toolbox_kind(kind: &str) -> bool {
    let family = kind.split_once('-').map(|(family, _)| family);
    matches!(kind, "wait" | "http" | "redis" | "valkey")
        || KINDS.split(' ').any(|known| Some(known) == family)
}

fn tool_type(body: Node<'_>) -> Option<Node<'_>> {
    body.get(if is_flat(body) { "type" } else { "kind" }).or(body.get("type"))
}

fn states_parameters(body: Node<'_>) -> bool {
    body.has("statement")
        || body.has("path")
        || body.entries().any(|(key, list)| is_parameter_list(key) && list.is_list())
}

/// The type of a tool that states its parameters. For a built-in tool, the type is compared as its input.
fn stated_type(body: Node<'_>) -> Option<Node<'_>> {
    if states_parameters(body) { tool_type(body) } else { None }
}

/// The server fills these from another parameter, or from the caller's token.
fn is_filled_by_server(entry: Node<'_>) -> bool {
    entry.get("valueFromParam").is_some_and(|from| !from.text().is_empty())
        || ["authServices", "authSources"].iter().any(|key| entry.items_of(key).next().is_some())
}

fn standard_type(name: &str) -> &str {
    if name == "map" { "object" } else { float_is_number(name) }
}

/// `allowedValues` are regular expressions; plain words are what people mean as an enum.
fn is_plain_word(item: Node<'_>) -> bool {
    item.is_scalar() && (item.as_str().is_none() || !item.text().contains(|c| r"\^$*+?()[]{}|".contains(c)))
}

fn schema(schemas: &Schemas, entry: Node<'_>) -> SchemaId {
    let mut builder = param_list::parameter(schemas, entry, "description");
    param_list::set_type(&mut builder, entry.get("type"), Types::ANY, standard_type);
    param_list::constraints(
        &mut builder,
        entry,
        &[("minValue", "minimum"), ("maxValue", "maximum"), ("default", "default")],
    );
    if let Some(items) = entry.map("items") {
        builder.set_items(schema(schemas, items), items);
    }
    if let Some(value_type) = entry.get("valueType").filter(|name| !name.text().is_empty()) {
        builder.set_rest(param_list::only_type(schemas, value_type, standard_type), value_type);
    }
    match entry.list("allowedValues") {
        Some(list)
            if list.items().all(is_plain_word) && !builder.types().meets(Types::ARRAY | Types::OBJECT) =>
        {
            param_list::text_enum(&mut builder, list, Some);
        }
        Some(list) if list.items().len() > 0 => builder.unreadable("allowedValues", Types::ANY, list),
        _ => {}
    }
    if let Some(list) = entry.list("excludedValues").filter(|list| list.items().len() > 0) {
        builder.unreadable("excludedValues", Types::ANY, list);
    }
    builder.finish(Some(entry.id))
}

fn entries<'t>(document: Node<'t>) -> Vec<Node<'t>> {
    if is_flat(document) && document.has("type") {
        return vec![document];
    }
    param_list::keyed_entries(document, |entry| {
        let has_toolbox_kind =
            entry.str("kind").is_some_and(|kind| entry.has("source") || is_toolbox_kind(kind));
        has_toolbox_kind
            && entry
                .entries()
                .any(|(key, _)| matches!(key, "source" | "description") || is_parameter_list(key))
    })
}

fn read(body: Node<'_>, schemas: &Schemas) -> Contract {
    let mut input = param_list::input(schemas, body);
    for (_, list) in body.entries().filter(|(key, list)| is_parameter_list(key) && !list.is_scalar()) {
        param_list::declare_all(&mut input, Some(list), |entry, name| {
            let required = entry.bool("required") != Some(false) && !entry.has("default");
            (!is_filled_by_server(entry)).then(|| {
                param_list::property(entry, name, schema(schemas, entry), required, &["required", "default"])
            })
        });
    }
    if !states_parameters(body) {
        let built_in = tool_type(body);
        input.elsewhere(
            Opaque::BUILT_IN,
            built_in.map_or("", Node::text),
            Vec::from_iter(built_in.map(|n| n.id)),
        );
    }
    Contract {
        hints: Hints::read(body.map("annotations")).built_in(!states_parameters(body)),
        ..param_list::contract(input)
    }
}

fn relayout(entry: Node<'_>, sibling: Node<'_>) -> Option<Relayout> {
    let mut fields = Map::new();
    let key = match (is_flat(entry), is_flat(sibling)) {
        (true, false) => {
            fields.insert("kind".to_owned(), entry.get("type")?.to_value());
            Some(entry.get("name")?.text().to_owned())
        }
        (false, true) => {
            fields.insert("kind".to_owned(), sibling.get("kind")?.to_value());
            fields.insert("name".to_owned(), entry.key_text().into());
            fields.insert("type".to_owned(), entry.get("kind")?.to_value());
            None
        }
        _ => return None,
    };
    for (key, value) in entry.entries().filter(|(key, _)| !matches!(*key, "kind" | "name" | "type")) {
        fields.insert(key.to_owned(), value.to_value());
    }
    Some((key, fields.into()))
}
