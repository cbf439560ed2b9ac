//! Docker's MCP registry: a root list of tools with typed `arguments`.

use super::dialect::{Dialect, OwnSyntax, Spelling, Syntax};
use super::param_list;
use super::{context, keys};
use crate::contract::{Contract, Hints, Schemas, Types};
use crate::syntax::Node;

pub(super) static DOCKER: Dialect = Dialect {
    name: "docker",
    signs: &[&["arguments:|hint:", "description:", "name:"]],
    sure_signs: &[&["arguments: name:", "description:", "desc:"]],
    wrappers: &[],
    provider: |_, _| None,
    description: keys::description,
    prose: &[],
    ignored: &[],
    unjudged: |_| None,
    spelling: Spelling { required: ("optional", false), description: "desc", visibility: &[] },
    syntax: Syntax::Own(OwnSyntax {
        entries,
        nests_at: None,
        name: keys::name,
        read,
        relayout: None,
        has_named_settings: false,
        reads_outside_entry: |_| false,
    }),
};

fn entries<'t>(document: Node<'t>) -> Vec<Node<'t>> {
    let described: Vec<_> =
        document.items().filter(|entry| entry.has("name") && entry.has("description")).collect();
    let arguments: Vec<_> = described.iter().flat_map(|entry| entry.items_of("arguments")).collect();
    let is_registry = if arguments.is_empty() {
        described.iter().any(|&entry| has_hints(entry) || entry.list("arguments").is_some())
    } else {
        // MCP prompts have the same keys, and no types.
        arguments
            .iter()
            .any(|argument| argument.has("name") && (argument.has("type") || argument.has("desc")))
    };
    // The registry has no `required`, and a file of tools that does is read by its shape.
    let is_read_by_shape = arguments.iter().any(|argument| argument.has("required"))
        && context::is_named_for_tools(document.file().path());
    if is_registry && !is_read_by_shape { document.items().collect() } else { Vec::new() }
}

fn has_hints(entry: Node<'_>) -> bool {
    entry
        .map("annotations")
        .is_some_and(|annotations| annotations.entries().any(|(key, _)| key.ends_with("Hint")))
}

/// The registry writes `type: ""` where a server states none.
fn stated_type(holder: Node<'_>) -> Option<Node<'_>> {
    holder.get("type").filter(|name| name.as_str() != Some(""))
}

fn read(body: Node<'_>, schemas: &Schemas) -> Contract {
    let mut input = param_list::input(schemas, body);
    param_list::declare_all(&mut input, body.entry("arguments"), |entry, name| {
        let mut builder = param_list::parameter(schemas, entry, "desc");
        param_list::set_type(&mut builder, stated_type(entry), Types::ANY, |name| name);
        if let Some(items) = entry.map("items")
            && let Some(item_type) = stated_type(items)
        {
            builder.set_items(param_list::only_type(schemas, item_type, |name| name), items);
        }
        let required = entry.bool("optional") != Some(true);
        Some(param_list::property(entry, name, builder.finish(Some(entry.id)), required, &["optional"]))
    });
    Contract { hints: Hints::read(body.map("annotations")), ..param_list::contract(input) }
}
