//! What decides whether the model is offered a tool that is in its file.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Tool, ToolFile, tool, toolset_name};
use crate::syntax::{Node, NodeId, Tree};

#[derive(Clone, Copy)]
pub struct Withheld {
    pub tool: Tool,
    /// The value that keeps it from the model.
    pub switch: NodeId,
    /// How it does, to follow "is no longer offered:".
    pub cause: &'static str,
}

fn lacks(list: Node<'_>, word: &str) -> bool {
    !list.items().any(|item| item.text() == word)
}

fn switched_off(map: Node<'_>) -> Option<Node<'_>> {
    map.get("enabled").filter(|&flag| flag.as_flag() == Some(false))
}

/// What a mapping that holds tools says about all of them.
struct Toolset<'t> {
    switched_off: Option<Node<'t>>,
    /// Higress's `allowTools`, and the names in it. Higress does not read one that stands under `server`.
    allowed: Option<(Node<'t>, FxHashSet<&'t str>)>,
}

impl<'t> Toolset<'t> {
    fn of(holder: Node<'t>) -> Self {
        let list = holder.list("allowTools");
        Self {
            switched_off: switched_off(holder),
            allowed: list.map(|list| (list, list.items().map(Node::text).collect())),
        }
    }
}

fn own_switch<'t>(entry: Node<'t>, body: Node<'t>) -> Option<(Node<'t>, &'static str)> {
    let visibility = || body.map("_meta")?.map("ui")?.list("visibility").filter(|&list| lacks(list, "model"));
    (switched_off(body).or_else(|| switched_off(entry)).map(|flag| (flag, "it has `enabled: false`")))
        .or_else(|| Some((visibility()?, "`_meta.ui.visibility` lacks `model`")))
}

/// Takes out the tools that the model is not offered.
pub(super) fn take_withheld(tree: &Tree, tools: &mut Vec<Tool>) -> Vec<Withheld> {
    let mut toolsets: FxHashMap<NodeId, Toolset<'_>> = FxHashMap::default();
    let mut withheld = Vec::new();
    tools.retain(|&tool| {
        let entry = tree.node(tool.entry);
        let by_toolset = || {
            let holder = entry.ancestors().nth(1)?;
            let toolset = toolsets.entry(holder.id).or_insert_with(|| Toolset::of(holder));
            let unlisted =
                toolset.allowed.as_ref().filter(|(_, names)| !names.contains(tree.node(tool.name).text()));
            (toolset.switched_off.map(|flag| (flag, "its toolset has `enabled: false`")))
                .or(unlisted.map(|(list, _)| (*list, "`allowTools` does not list it")))
        };
        let switch = own_switch(entry, tree.node(tool.body)).or_else(by_toolset);
        withheld.extend(switch.map(|(switch, cause)| Withheld { tool, switch: switch.id, cause }));
        switch.is_none()
    });
    withheld
}

/// A toolset that names its tools, and does not hold them.
pub struct NameList<'t> {
    pub entry: Node<'t>,
    pub name: Node<'t>,
    /// Null once its last name is deleted.
    pub list: Node<'t>,
}

impl ToolFile {
    /// The entries of a root `toolsets`, and the documents of `kind: toolset`.
    pub fn name_lists(&self) -> Vec<NameList<'_>> {
        let toolsets = self.tree.stream().items().flat_map(|root| {
            let own = tool::named(root).filter(|_| matches!(root.str("kind"), Some("toolset" | "toolsets")));
            let entries = root.get("toolsets").into_iter().flat_map(Node::children);
            entries
                .filter_map(|entry| Some((entry, toolset_name(entry)?)))
                .chain(own.map(|name| (root, name)))
        });
        let lists = toolsets.map(|(entry, name)| NameList {
            entry,
            name,
            list: entry.entry("tools").unwrap_or(entry),
        });
        lists.filter(|toolset| toolset.list.items().all(Node::is_scalar)).collect()
    }
}
