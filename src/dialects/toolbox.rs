//! MCP Toolbox for Databases: documents of `kind: tool`, or a root `tools` map.

use serde_json::{Map, Value};

use super::param_list::{self, float_is_number};
use super::{Dialect, Spelling, Tool};
use crate::contract::{Contract, Hints, Opaque, SchemaId, Schemas, Types};
use crate::syntax::{Kind, Node};

pub(super) struct Toolbox;

fn is_flat(entry: Node<'_>) -> bool {
    matches!(entry.str("kind"), Some("tool" | "tools"))
        && entry.parent().is_some_and(|p| p.kind() == Kind::Stream)
}

fn is_parameter_list(key: &str) -> bool {
    key == "parameters" || key == "templateParameters" || key.ends_with("Params")
}

fn standard(name: &str) -> &str {
    if name == "map" { "object" } else { float_is_number(name) }
}

/// `allowedValues` are regular expressions; plain words are what people mean as an enum.
fn is_plain_word(item: Node<'_>) -> bool {
    item.is_scalar() && (item.as_str().is_none() || !item.text().contains(|c| r"\^$*+?()[]{}|".contains(c)))
}

fn schema(schemas: &Schemas, entry: Node<'_>) -> SchemaId {
    let mut builder = param_list::parameter(schemas, entry, "description");
    param_list::set_type(&mut builder, entry.get("type"), Types::ANY, standard);
    param_list::constraints(
        &mut builder,
        entry,
        &[("minValue", "minimum"), ("maxValue", "maximum"), ("default", "default")],
    );
    if let Some(items) = entry.map("items") {
        builder.set_items(schema(schemas, items), items);
    }
    if let Some(value_type) = entry.get("valueType").filter(|name| !name.text().is_empty()) {
        builder.set_rest(param_list::only_type(schemas, value_type, standard), value_type);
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

impl Dialect for Toolbox {
    fn name(&self) -> &'static str {
        "toolbox"
    }

    fn entries<'t>(&self, document: Node<'t>) -> Vec<Node<'t>> {
        if is_flat(document) && document.has("type") {
            return vec![document];
        }
        param_list::keyed_entries(document, |entry| {
            let more =
                |(key, _): (&str, _)| matches!(key, "source" | "description") || is_parameter_list(key);
            entry.str("kind").is_some() && entry.entries().any(more)
        })
    }

    fn tool_at(&'static self, entry: Node<'_>) -> Option<Tool> {
        if entry.key().is_some() { Tool::keyed(self, entry) } else { Tool::named(self, entry) }
    }

    fn read(&self, tool: &Tool, schemas: &Schemas) -> Contract {
        let body = schemas.node(tool.body);
        let mut input = param_list::input(schemas, body);
        let mut stated = body.has("statement") || body.has("path");
        for (_, list) in body.entries().filter(|(key, list)| is_parameter_list(key) && list.is_list()) {
            stated = true;
            param_list::declare_all(&mut input, Some(list), |entry, name| {
                let required = entry.bool("required") != Some(false) && !entry.has("default");
                let shown = entry.get("valueFromParam").is_none_or(|from| from.text().is_empty());
                shown.then(|| {
                    param_list::property(
                        entry,
                        name,
                        schema(schemas, entry),
                        required,
                        &["required", "default"],
                    )
                })
            });
        }
        if !stated {
            let built_in = body.get(if is_flat(body) { "type" } else { "kind" }).or(body.get("type"));
            input.elsewhere(
                Opaque::BUILT_IN,
                built_in.map_or("", Node::text),
                Vec::from_iter(built_in.map(|n| n.id)),
            );
        }
        Contract {
            hints: Hints::read(body.map("annotations")),
            ..param_list::contract(self, tool, schemas, input)
        }
    }

    fn ignores(&self, key: &str) -> bool {
        matches!(key, "source" | "method" | "requestBody" | "headers" | "authRequired")
    }

    fn spelling(&self) -> Spelling {
        Spelling { visibility: Some("valueFromParam"), ..Spelling::USUAL }
    }

    fn relayout(&self, entry: Node<'_>, sibling: Node<'_>) -> Option<(Option<String>, Value)> {
        let (name, kind) = match (is_flat(entry), is_flat(sibling)) {
            (true, false) => (entry.get("name")?.text(), entry.get("type")?),
            (false, true) => (entry.key_text(), entry.get("kind")?),
            _ => return None,
        };
        let head = match is_flat(sibling) {
            true => vec![
                ("kind", sibling.get("kind")?.to_value()),
                ("name", name.into()),
                ("type", kind.to_value()),
            ],
            false => vec![("kind", kind.to_value())],
        };
        let rest = entry.entries().filter(|(key, _)| !matches!(*key, "kind" | "name" | "type"));
        let entries = head.into_iter().chain(rest.map(|(key, value)| (key, value.to_value())));
        let value: Map<_, _> = entries.map(|(key, value)| (key.to_owned(), value)).collect();
        Some(((!is_flat(sibling)).then(|| name.to_owned()), value.into()))
    }
}
