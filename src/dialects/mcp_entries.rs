//! The contract of one of MCP's prompts or resources. Both are compared as a tool is: a prompt's arguments are its
//! parameters, and a resource has its URI for a name.

use super::dialect::{Dialect, OwnSyntax, Spelling, Syntax};
use super::{keys, param_list};
use crate::contract::{Annotations, Contract, Hints, KeywordGroup, Property, Schemas, Types};
use crate::syntax::Node;

pub(super) static PROMPT: Dialect = dialect("mcp prompt", prompt_name, read_prompt);
pub(super) static RESOURCE: Dialect = dialect("mcp resource", resource_uri, read_resource);

/// It is not in the registry, since it finds no tools.
const fn dialect(
    name: &'static str,
    identity: for<'t> fn(Node<'t>) -> Option<Node<'t>>,
    read: fn(Node<'_>, &Schemas) -> Contract,
) -> Dialect {
    Dialect {
        name,
        signs: &[],
        sure_signs: &[],
        wrappers: &[],
        provider: |_, _| None,
        description: keys::description,
        prose: &[],
        ignored: &["x-*", "icons", "invocation", "text", "messages", "size"],
        unjudged: |_| None,
        spelling: Spelling::USUAL,
        syntax: Syntax::Own(OwnSyntax {
            entries: |_| Vec::new(),
            nests_at: None,
            name: identity,
            read,
            relayout: None,
            has_named_settings: false,
            reads_outside_entry: |_| false,
        }),
    }
}

fn is_filled(text: &Node<'_>) -> bool {
    text.as_str().is_some_and(|text| !text.is_empty())
}

fn prompt_name(entry: Node<'_>) -> Option<Node<'_>> {
    if entry.entry("name").is_some() {
        return entry.get("name").filter(is_filled);
    }
    // A map of plain texts under `prompts` is an agent's own.
    if entry.has("arguments") || entry.has("messages") { keys::key_of_map(entry) } else { None }
}

fn resource_uri(entry: Node<'_>) -> Option<Node<'_>> {
    keys::first(entry, &["uri", "uriTemplate", "uri_template"]).filter(is_filled)
}

/// In Google's MCP Toolbox, a prompt is an entry of a map or a document, and holds its messages.
pub(super) fn is_toolbox_prompt(entry: Node<'_>) -> bool {
    let stands_as_in_toolbox = match entry.parent() {
        Some(prompts) if prompts.is_map() => entry.document().has("sources") || entry.document().has("tools"),
        _ => entry.has("kind"),
    };
    stands_as_in_toolbox && entry.items_of("messages").any(|message| message.has("content"))
}

fn notes(body: Node<'_>, keys: &[&str]) -> Annotations {
    let mut notes = Annotations::default();
    for key in keys {
        if let Some(value) = body.get(key) {
            notes.take(key, value);
        }
    }
    notes
}

fn read_resource(body: Node<'_>, schemas: &Schemas) -> Contract {
    Contract {
        notes: notes(body, &["name", "title", "mimeType"]),
        ..param_list::contract(param_list::input(schemas, body))
    }
}

fn read_prompt(body: Node<'_>, schemas: &Schemas) -> Contract {
    let notes = notes(body, &["title"]);
    if let Some(schema) = body.map("inputSchema") {
        let (input, input_node) = (schemas.json_root(schema), Some(schema.id));
        return Contract { notes, input, input_node, output: None, hints: Hints::default() };
    }
    let mut input = param_list::input(schemas, body);
    if let Some(list) = body.entry("arguments") {
        input.site(KeywordGroup::Properties, list);
        if list.entries().len() > 0 {
            input.not_understood(&[list]);
        }
        let is_toolbox = is_toolbox_prompt(body);
        for argument in list.items().filter_map(|entry| read_argument(entry, is_toolbox, schemas)) {
            input.declare(argument);
        }
    }
    Contract { notes, ..param_list::contract(input) }
}

/// A client sends each argument as a string. A bundle's manifest gives only the name.
fn read_argument(entry: Node<'_>, is_toolbox: bool, schemas: &Schemas) -> Option<Property> {
    let name = if entry.is_scalar() { Some(entry) } else { entry.get("name") }.filter(is_filled)?;
    let mut builder = param_list::parameter(schemas, entry, "description");
    param_list::set_type(&mut builder, entry.get("type"), Types::STRING, param_list::float_is_number);
    param_list::constraints(&mut builder, entry, &[("default", "default"), ("enum", "enum")]);
    let is_required = param_list::flag(entry, "required").unwrap_or(is_toolbox && !entry.has("default"));
    Some(param_list::property(entry, name, builder.finish(Some(entry.id)), is_required, &["required"]))
}
