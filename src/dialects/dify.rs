//! Dify plugin tools: one tool a file, of whose parameters the model sees those with `form: llm`.

use super::{Dialect, Spelling, Tool, param_list};
use crate::contract::{Annotations, Contract, KeywordGroup, Schema, SchemaBuilder, SchemaId, Schemas, Types};
use crate::syntax::Node;

pub(super) struct Dify;

fn standard(name: &str) -> &str {
    match name {
        "secret-input" | "dynamic-select" | "date" | "select" => "string",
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
    if multiple.and_then(Node::as_bool) == Some(true) {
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

impl Dialect for Dify {
    fn name(&self) -> &'static str {
        "dify"
    }

    fn entries<'t>(&self, document: Node<'t>) -> Vec<Node<'t>> {
        let described =
            document.map("description").is_some_and(|description| description.entry("llm").is_some());
        Vec::from_iter((described && document.map("identity").is_some()).then_some(document))
    }

    fn tool_at(&'static self, entry: Node<'_>) -> Option<Tool> {
        Some(Tool::new(
            self,
            entry,
            entry,
            entry.map("identity")?.get("name").filter(|name| name.is_scalar())?,
        ))
    }

    fn description<'t>(&self, body: Node<'t>) -> Option<Node<'t>> {
        body.map("description")?.get("llm")
    }

    fn read(&self, tool: &Tool, schemas: &Schemas) -> Contract {
        let body = schemas.node(tool.body);
        let mut input = param_list::input(schemas, body);
        param_list::declare_all(&mut input, body.entry("parameters"), |entry, name| {
            let required = entry.bool("required") == Some(true);
            let shown = entry.str("form") == Some("llm");
            shown.then(|| param_list::property(entry, name, schema(schemas, entry), required, &["required"]))
        });
        let output = body.map("output_schema").map(|node| schemas.json_root(node));
        Contract { output, ..param_list::contract(self, tool, schemas, input) }
    }

    fn ignores(&self, key: &str) -> bool {
        matches!(
            key,
            "label" | "human" | "human_description" | "placeholder" | "author" | "extra" | "icon" | "help"
        )
    }

    fn spelling(&self) -> Spelling {
        Spelling { description: "llm_description", visibility: Some("form"), ..Spelling::USUAL }
    }
}
