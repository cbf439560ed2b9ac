//! OpenAPI and Swagger: an operation is a tool, and its parameters and the fields of its body are the tool's
//! parameters. Most such documents have nothing to do with a model, so one is read only if `include` names it.

use super::dialect::{Dialect, OwnSyntax, Spelling, Syntax};
use super::param_list;
use crate::contract::{Contract, KeywordGroup, SchemaBuilder, SchemaId, Schemas, Types};
use crate::syntax::Node;

pub(super) static OPENAPI: Dialect = Dialect {
    name: "openapi",
    signs: &[],
    sure_signs: &[],
    wrappers: &[],
    provider: |_, _| None,
    description: |operation| operation.get("description").or(operation.get("summary")),
    prose: &[],
    ignored: &["x-*", "tags", "servers", "externalDocs", "callbacks"],
    unjudged: |operation| operation.get("security"),
    spelling: Spelling::USUAL,
    syntax: Syntax::Own(OwnSyntax {
        entries: operations,
        nests_at: None,
        name,
        read,
        relayout: None,
        has_named_settings: false,
        reads_outside_entry: |operation| operation.parent().is_some_and(|path| path.has("parameters")),
    }),
};

const METHODS: [&str; 8] = ["get", "put", "post", "delete", "options", "head", "patch", "trace"];

/// A chain of `$ref`s is followed this far.
const MAX_REFERENCES: usize = 16;

/// Whether a root key and its value are `openapi: 3.1.0` or the like.
pub(super) fn is_version_entry(key: &str, value: &str) -> bool {
    let number = value.strip_prefix('v').unwrap_or(value);
    matches!(key, "openapi" | "swagger")
        && number.starts_with(|c: char| c.is_ascii_digit())
        && number.chars().all(|c| c.is_ascii_digit() || matches!(c, '.' | 'x'))
}

pub(super) fn is_document(root: Node<'_>) -> bool {
    root.entries().any(|(key, value)| is_version_entry(key, value.text()))
}

fn operations(document: Node<'_>) -> Vec<Node<'_>> {
    let (Some(paths), true) = (document.map("paths"), is_document(document)) else { return Vec::new() };
    let mut operations = Vec::new();
    for (_, path) in paths.entries() {
        // Reading the other paths would hide that this one's operations are in a file that is not compared.
        if path.has("$ref") {
            return Vec::new();
        }
        operations.extend(METHODS.iter().filter_map(|method| path.map(method)));
    }
    operations
}

/// An operation with no `operationId` goes by its path.
fn name(operation: Node<'_>) -> Option<Node<'_>> {
    operation.get("operationId").filter(|id| id.is_scalar()).or_else(|| operation.parent()?.key())
}

/// A parameter, a body or a response, with its `$ref` followed. `None` if that leads nowhere.
fn resolved<'s>(schemas: &'s Schemas, node: Node<'_>) -> Option<Node<'s>> {
    let mut node = schemas.node(node.id);
    for _ in 0..MAX_REFERENCES {
        let Some(reference) = node.get("$ref") else { return Some(node) };
        node = schemas.node(schemas.refs.locate(reference, node.document()).ok()?.node);
    }
    None
}

/// The schema of a body or a response: that for JSON, if it has several.
fn content_schema(holder: Node<'_>) -> Option<Node<'_>> {
    let Some(content) = holder.map("content") else { return holder.map("schema") };
    let json = content.entries().find(|(media_type, _)| media_type.contains("json"));
    let (_, media) = json.or(content.entries().next())?;
    media.map("schema")
}

fn read(operation: Node<'_>, schemas: &Schemas) -> Contract {
    let mut input = param_list::input(schemas, operation);
    // The operation's own parameters come last, and so override those of its path.
    let lists = [operation.parent().and_then(|path| path.list("parameters")), operation.list("parameters")];
    for list in lists.into_iter().flatten() {
        input.site(KeywordGroup::Properties, list);
        for item in list.items() {
            declare_parameter(&mut input, schemas, item);
        }
    }
    if let Some(written) = operation.map("requestBody") {
        match (resolved(schemas, written), written.key()) {
            (Some(body), Some(key)) => declare_body(&mut input, schemas, body, written, key),
            _ => input.unreadable_entries(&[written]),
        }
    }
    Contract { output: output(schemas, operation), ..param_list::contract(input) }
}

fn declare_parameter(input: &mut SchemaBuilder<'_>, schemas: &Schemas, item: Node<'_>) {
    let Some(parameter) = resolved(schemas, item) else { return input.unreadable_entries(&[item]) };
    let Some(name) = parameter.get("name") else { return input.unreadable_entries(&[item]) };
    // An entry and its name must be in one file.
    let entry = if parameter.file() == item.file() { item } else { parameter };
    if parameter.str("in") == Some("body") {
        return declare_body(input, schemas, parameter, entry, name);
    }
    // Swagger 2 writes the keywords of the schema in the parameter itself.
    let schema =
        param_list::with_json_schema(schemas, parameter, content_schema(parameter).unwrap_or(parameter));
    let required =
        parameter.str("in") == Some("path") || param_list::flag(parameter, "required") == Some(true);
    let mut property = param_list::property(entry, name, schema, required, &[]);
    property.required_sites.extend(parameter.entry("required").map(|flag| flag.id));
    input.declare(property);
}

/// The fields of a plain object are parameters. Any other body is one parameter, called `name`.
fn declare_body(
    input: &mut SchemaBuilder<'_>,
    schemas: &Schemas,
    body: Node<'_>,
    entry: Node<'_>,
    name: Node<'_>,
) {
    let Some(node) = content_schema(body) else { return };
    let schema = schemas.json(node);
    if let [object] = &schemas.get(schema).shapes[..]
        && object.types.meets(Types::OBJECT)
        && !object.properties.is_empty()
        && object.opaque.is_empty()
    {
        return param_list::take_properties(input, schemas, object);
    }
    let required = param_list::flag(body, "required") == Some(true);
    input.declare(param_list::property(entry, name, schema, required, &["required"]));
}

/// The schema of the first successful response.
fn output(schemas: &Schemas, operation: Node<'_>) -> Option<SchemaId> {
    let (_, response) = operation.map("responses")?.entries().find(|(status, _)| status.starts_with('2'))?;
    Some(param_list::output_schema(schemas, content_schema(resolved(schemas, response)?)?))
}
