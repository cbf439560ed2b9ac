//! Dify plugin tools: one tool a file, of whose parameters the model sees those with `form: llm`.

use super::dialect::{Dialect, OwnSyntax, Spelling, Syntax};
use super::param_list;
use crate::contract::{Contract, KeywordGroup, Schema, SchemaBuilder, SchemaId, Schemas, Types};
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
        reads_outside_entry: |_| false,
    }),
};

fn standard_type(name: &str) -> &str {
    match name {
        "secret-input" | "dynamic-select" | "date" | "select" => "string",
        "date-range" => "object",
        _ => name,
    }
}

fn schema(schemas: &Schemas, entry: Node<'_>) -> SchemaId {
    let mut builder = param_list::parameter(schemas, entry, "llm_description");
    param_list::constraints(&mut builder, entry, &[("default", "default")]);
    // A JSON Schema takes the place of the entry's type and options.
    if let Some(stated) = entry.map("input_schema").filter(|stated| stated.entries().len() > 0) {
        let mut schema = Schema::clone(&schemas.get(schemas.json(stated)));
        let inner_notes = std::mem::replace(&mut schema.notes, builder.notes);
        schema.notes.inherit(&inner_notes);
        schema.sources.insert(0, entry.target().id);
        return schemas.add(Schema { node: Some(entry.id), ..schema });
    }
    let is_select = matches!(entry.str("type"), Some("select" | "dynamic-select"));
    let multiple = if is_select { entry.get("multiple") } else { None };
    if multiple.and_then(Node::as_flag) == Some(true) {
        let mut items = SchemaBuilder::new(schemas, entry);
        set_type_and_options(&mut items, entry);
        builder.set_type(Types::ARRAY, entry.get("type"));
        builder.set_items(items.finish(None), options(entry).unwrap_or(entry));
    } else {
        set_type_and_options(&mut builder, entry);
    }
    if let Some(flag) = multiple {
        builder.site(KeywordGroup::Type, flag);
    }
    param_list::constraints(&mut builder, entry, &[("min", "minimum"), ("max", "maximum")]);
    builder.notes.default_is_text = true;
    builder.finish(Some(entry.id))
}

fn options(entry: Node<'_>) -> Option<Node<'_>> {
    if entry.str("type") == Some("select") { entry.list("options") } else { None }
}

fn set_type_and_options(builder: &mut SchemaBuilder<'_>, entry: Node<'_>) {
    param_list::set_type(builder, entry.get("type"), Types::ANY, standard_type);
    if let Some(options) = options(entry) {
        param_list::text_enum(builder, options, |option| option.get("value"));
    }
}

fn entries<'t>(document: Node<'t>) -> Vec<Node<'t>> {
    let is_described =
        document.map("description").is_some_and(|description| description.entry("llm").is_some());
    if is_described && document.map("identity").is_some() { vec![document] } else { Vec::new() }
}

fn read(body: Node<'_>, schemas: &Schemas) -> Contract {
    let mut input = param_list::input(schemas, body);
    param_list::declare_all(&mut input, body.entry("parameters"), |entry, name| {
        let required = param_list::flag(entry, "required") == Some(true);
        let shown = entry.str("form") == Some("llm");
        shown.then(|| param_list::property(entry, name, schema(schemas, entry), required, &["required"]))
    });
    let output = body.map("output_schema").map(|node| schemas.json_root(node));
    Contract { output, ..param_list::contract(input) }
}
