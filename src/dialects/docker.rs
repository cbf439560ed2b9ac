//! Docker's MCP registry: a root list of tools with typed `arguments`.

use super::param_list;
use super::registry::{Dialect, OwnSyntax, Spelling, Syntax};
use super::tool::{self, Tool};
use crate::contract::{Contract, Hints, Schemas, Types};
use crate::syntax::Node;

pub(super) static DOCKER: Dialect = Dialect {
    name: "docker",
    signs: &[&["arguments:|hint:", "description:", "name:"]],
    sure_signs: &[&["arguments: name:", "description:", "desc:"]],
    wrappers: &[],
    provider: |_, _| None,
    description: tool::described,
    prose: &[],
    ignored: &[],
    unjudged: |_| None,
    spelling: Spelling { required: ("optional", false), description: "desc", visibility: &[] },
    syntax: Syntax::Own(OwnSyntax {
        entries,
        nests_at: None,
        name: tool::named,
        read,
        relayout: None,
        has_named_settings: false,
    }),
};

fn entries<'t>(document: Node<'t>) -> Vec<Node<'t>> {
    let described = || document.items().filter(|entry| entry.has("name") && entry.has("description"));
    let arguments = || described().flat_map(|entry| entry.items_of("arguments"));
    // MCP prompts have the same keys, and no types.
    let is_registry = match arguments().next() {
        Some(_) => {
            arguments().any(|argument| argument.has("name") && (argument.has("type") || argument.has("desc")))
        }
        None => described().any(|entry| {
            let hinted = entry
                .map("annotations")
                .is_some_and(|all| all.entries().any(|(key, _)| key.ends_with("Hint")));
            hinted || entry.list("arguments").is_some()
        }),
    };
    // The registry has no `required`, and a file that does is read by its shape.
    let says_required = || arguments().any(|argument| argument.has("required"));
    if is_registry && !(super::place::is_named_for_tools(document.file().path()) && says_required()) {
        document.items().collect()
    } else {
        Vec::new()
    }
}

fn read(tool: &Tool, schemas: &Schemas) -> Contract {
    let body = schemas.node(tool.body);
    let mut input = param_list::input(schemas, body);
    param_list::declare_all(&mut input, body.entry("arguments"), |entry, name| {
        let stated_type =
            |holder: Node<'_>| holder.get("type").filter(|name| name.as_str() != Some("")).map(|n| n.id);
        let mut builder = param_list::parameter(schemas, entry, "desc");
        param_list::set_type(
            &mut builder,
            stated_type(entry).map(|id| schemas.node(id)),
            Types::ANY,
            |name| name,
        );
        if let Some(items) = entry.map("items")
            && let Some(item_type) = stated_type(items)
        {
            builder.set_items(param_list::only_type(schemas, schemas.node(item_type), |name| name), items);
        }
        let required = entry.bool("optional") != Some(true);
        Some(param_list::property(entry, name, builder.finish(Some(entry.id)), required, &["optional"]))
    });
    Contract { hints: Hints::read(body.map("annotations")), ..param_list::contract(tool, schemas, input) }
}
