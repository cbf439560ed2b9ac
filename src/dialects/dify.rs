//! Dify plugin tools: one tool a file, of whose parameters the model sees those with `form: llm`.

use super::Tool;
use super::param_list;
use super::registry::{Dialect, OwnSyntax, Spelling, Syntax};
use crate::contract::{Annotations, Contract, KeywordGroup, Schema, SchemaBuilder, SchemaId, Schemas, Types};
use crate::syntax::Node;

pub(super) static DIFY: Dialect = Dialect {
    name: "dify",
    signs: &[&["identity:", "llm"], &["identity:", "tools:"]],
    sure_signs: &[&["identity:", "llm:"]],
    wrappers: &[],
    provider: |_, _| None,
    description: |body| body.map("description")?.get("llm"),
    prose: &[],
    ignored: &["label", "human", "human_description", "placeholder", "author", "extra", "icon", "help"],
    unjudged: |_| None,
    spelling: Spelling { description: "llm_description", visibility: &["form"], ..Spelling::USUAL },
    syntax: Syntax::Own(OwnSyntax {
        entries,
        nests_at: None,
        name: |entry| entry.map("identity")?.get("name").filter(|name| name.is_scalar()),
        read,
        relayout: None,
        has_named_settings: true,
    }),
};

fn standard(name: &str) -> &str {
    match name {
        "secret-input" | "dynamic-select" | "date" | "select" => "string",
        "date-range" => "object",
        _ => name,
    }
}

fn schema(schemas: &Schemas, entry: Node<'_>) -> SchemaId {
    let mut builder = param_list::parameter(schemas, entry, "llm_description");
    param_list::constraints(&mut builder, entry, &[("default", "default")]);
    if let Some(stated) = entry.map("input_schema").filter(|stated| stated.entries().len() > 0) {
        let mut schema = Schema::clone(&schemas.get(schemas.json(stated)));
        let inner = std::mem::replace(&mut schema.notes, builder.notes);
        schema.notes.inherit(&inner);
        schema.sources.insert(0, entry.target().id);
        return schemas.add(Schema { node: Some(entry.id), ..schema });
    }
    let options = entry.list("options").filter(|_| entry.str("type") == Some("select"));
    let choose = |builder: &mut SchemaBuilder<'_>| {
        param_list::set_type(builder, entry.get("type"), Types::ANY, standard);
        options
            .into_iter()
            .for_each(|options| param_list::text_enum(builder, options, |option| option.get("value")));
    };
    let multiple =
        entry.get("multiple").filter(|_| matches!(entry.str("type"), Some("select" | "dynamic-select")));
    if multiple.and_then(Node::as_flag) == Some(true) {
        let mut items = SchemaBuilder::new(schemas, entry);
        choose(&mut items);
        builder.set_type(Types::ARRAY, entry.get("type"));
        builder.set_items(items.finish(None), options.unwrap_or(entry));
    } else {
        choose(&mut builder);
    }
    multiple.into_iter().for_each(|flag| builder.site(KeywordGroup::Type, flag));
    param_list::constraints(&mut builder, entry, &[("min", "minimum"), ("max", "maximum")]);
    builder.notes = Annotations { default_is_text: true, ..std::mem::take(&mut builder.notes) };
    builder.finish(Some(entry.id))
}

fn entries<'t>(document: Node<'t>) -> Vec<Node<'t>> {
    let described = document.map("description").is_some_and(|description| description.entry("llm").is_some());
    Vec::from_iter((described && document.map("identity").is_some()).then_some(document))
}

fn read(tool: &Tool, schemas: &Schemas) -> Contract {
    let body = schemas.node(tool.body);
    let mut input = param_list::input(schemas, body);
    param_list::declare_all(&mut input, body.entry("parameters"), |entry, name| {
        let required = param_list::flag(entry, "required") == Some(true);
        let shown = entry.str("form") == Some("llm");
        shown.then(|| param_list::property(entry, name, schema(schemas, entry), required, &["required"]))
    });
    let output = body.map("output_schema").map(|node| schemas.json_root(node));
    Contract { output, ..param_list::contract(tool, schemas, input) }
}
