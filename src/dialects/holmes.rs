//! HolmesGPT toolsets: a tool's parameters are the placeholders of its command, plus any it declares.

use std::sync::Arc;

use super::dialect::{Dialect, OwnSyntax, ProseKey, Spelling, Syntax};
use super::keys;
use super::param_list;
use super::scope::toolset_name;
use crate::contract::{
    Annotations, Choice, Contract, Declaration, KeywordGroup, Property, Schema, SchemaBuilder, SchemaId,
    Schemas, Shape, Types,
};
use crate::syntax::Node;
use crate::text::Span;

pub(super) static HOLMES: Dialect = Dialect {
    name: "holmes",
    signs: &[&["toolsets:", "tools:"]],
    sure_signs: &[&["toolsets:", "tools:", "command:|script:"]],
    wrappers: &[],
    provider: |_, _| None,
    description: keys::description,
    prose: &[ProseKey { key: "llm_instructions", owner: toolset_name }],
    ignored: &["user_description", "additional_instructions", "transformers"],
    unjudged: |_| None,
    spelling: Spelling::USUAL,
    syntax: Syntax::Own(OwnSyntax {
        entries,
        nests_at: Some("toolsets"),
        name: keys::name,
        read,
        relayout: None,
        has_named_settings: false,
        reads_outside_entry: |_| false,
    }),
};

/// The word that opens each `{{ … }}`. As in Holmes, a comment line has none.
pub fn placeholders(template: &str) -> impl Iterator<Item = Span> + '_ {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let is_comment = |line: &str| line.trim_start().starts_with('#');
    let (mut searched, mut in_comment) = (0, is_comment(template));
    std::iter::from_fn(move || {
        loop {
            let open = searched + template[searched..].find("{{")? + 2;
            if let Some(line_end) = template[searched..open].rfind(['\n', '\r']) {
                in_comment = is_comment(&template[searched + line_end..]);
            }
            if in_comment {
                searched = open;
                continue;
            }
            searched = open + template[open..].find("}}")?;
            let inside = &template[open..searched];
            let start = inside.len() - inside.trim_start().len();
            if inside[start..].starts_with(is_word) {
                let length = inside[start..].find(|c| !is_word(c)).unwrap_or(inside.len() - start);
                return Some(Span::new(open + start, open + start + length));
            }
        }
    })
}

/// The keywords of `json_schema_extra` that have an exact rule.
const EXTRA_CONSTRAINTS: [&str; 15] = [
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "minProperties",
    "maxProperties",
    "uniqueItems",
    "pattern",
    "format",
    "enum",
];

fn schema(schemas: &Schemas, entry: Node<'_>) -> SchemaId {
    match entry.list("any_of") {
        Some(branches) if branches.items().len() > 0 => union(schemas, entry, branches),
        _ => single_type(schemas, entry).finish(Some(entry.id)),
    }
}

fn single_type<'s>(schemas: &'s Schemas, entry: Node<'_>) -> SchemaBuilder<'s> {
    let mut builder = param_list::parameter(schemas, entry, "description");
    param_list::set_type(&mut builder, entry.get("type"), Types::STRING, |name| name);
    param_list::constraints(&mut builder, entry, &[("enum", "enum")]);
    if let Some(items) = entry.map("items") {
        builder.set_items(schema(schemas, items), items);
    }
    let properties = entry.map("properties");
    declare(&mut builder, schemas, properties);
    // Holmes sends `additional_properties` only for an object with no properties.
    if properties.is_none_or(|properties| properties.entries().len() == 0)
        && let Some(rest) = entry.map("additional_properties")
    {
        builder.set_rest(schemas.json(rest), rest);
    }
    for (keyword, value) in entry.map("json_schema_extra").into_iter().flat_map(Node::entries) {
        if EXTRA_CONSTRAINTS.contains(&keyword) {
            builder.constraint(keyword, value);
        } else if matches!(keyword, "default" | "title" | "description" | "examples" | "deprecated") {
            builder.notes.take(keyword, value);
        } else {
            builder.unreadable("json_schema_extra", Types::ANY, value);
        }
    }
    builder
}

/// Beside `any_of`, Holmes sends only the entry's description and its enum.
fn union(schemas: &Schemas, entry: Node<'_>, branches: Node<'_>) -> SchemaId {
    let mut shapes = Vec::new();
    for branch in branches.items() {
        let branch_schema = if branch.has("any_of") {
            schema(schemas, branch)
        } else {
            let mut builder = single_type(schemas, branch);
            param_list::constraints(&mut builder, entry, &[("enum", "enum")]);
            builder.finish(Some(branch.id))
        };
        let branch_schema = schemas.get(branch_schema);
        for shape in &branch_schema.shapes {
            let mut shape = Shape::clone(shape);
            shape.choices.insert(0, Choice { union: branches.id, branch: branch.id, exclusive: false });
            shape.sources.insert(0, entry.target().id);
            shape.notes.inherit(&branch_schema.notes);
            shapes.push(Arc::new(shape));
        }
    }
    schemas.add(Schema {
        node: Some(entry.id),
        sources: vec![entry.target().id],
        shapes,
        notes: Annotations::described_by(entry.get("description")),
        ..Schema::default()
    })
}

fn declare(object: &mut SchemaBuilder<'_>, schemas: &Schemas, parameters: Option<Node<'_>>) {
    let Some(parameters) = parameters else { return };
    object.site(KeywordGroup::Properties, parameters);
    for (_, entry) in parameters.entries() {
        let Some(name) = keys::key_of_map(entry) else { continue };
        let required = param_list::flag(entry, "required") != Some(false);
        object.declare(param_list::property(entry, name, schema(schemas, entry), required, &["required"]));
    }
}

fn has_command(entry: Node<'_>) -> bool {
    entry.entry("command").is_some() || entry.entry("script").is_some()
}

fn entries<'t>(document: Node<'t>) -> Vec<Node<'t>> {
    let Some(toolsets) = document.get("toolsets") else { return Vec::new() };
    let mut tools = Vec::new();
    for toolset in toolsets.items().chain(toolsets.entries().map(|(_, toolset)| toolset)) {
        // Beside one that has a command, a described entry is a tool whose command is being rewritten.
        if toolset.items_of("tools").any(has_command) {
            tools.extend(
                toolset.items_of("tools").filter(|&entry| has_command(entry) || entry.has("description")),
            );
        }
    }
    tools
}

fn read(body: Node<'_>, schemas: &Schemas) -> Contract {
    let mut input = param_list::input(schemas, body);
    declare(&mut input, schemas, body.map("parameters"));
    if let Some(template) = body.get("command").or(body.get("script")) {
        declare_placeholders(&mut input, schemas, body, template);
    }
    param_list::contract(input)
}

/// A placeholder that `parameters` does not declare is a required string.
fn declare_placeholders(
    input: &mut SchemaBuilder<'_>,
    schemas: &Schemas,
    body: Node<'_>,
    template: Node<'_>,
) {
    let mut string = SchemaBuilder::new(schemas, template);
    string.set_type(Types::STRING, None);
    let string = string.finish(None);
    // Escapes and folded lines make the value differ from its source, so both are searched, in step.
    let mut in_source = placeholders(template.source());
    let start = template.span().start;
    for in_value in placeholders(template.text()) {
        let name = in_value.of(template.text());
        let name_span = match in_source.next() {
            Some(span) if span.of(template.source()) == name => {
                Span::new(start + span.start, start + span.end)
            }
            _ => template.label_range().span,
        };
        match input.declared(name) {
            Some(declared) => declared.template = Some(template.id),
            None => input.declare(Property {
                name: name.to_owned(),
                declaration: Declaration::Placeholder,
                name_span,
                required: true,
                template: Some(template.id),
                ..Property::entry(template, body, string)
            }),
        }
    }
}
