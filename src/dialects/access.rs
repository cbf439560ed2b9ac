//! What decides whether the model is offered a tool that is in its file.

use rustc_hash::{FxHashMap, FxHashSet};

use super::keys;
use super::scope::toolset_name;
use super::tool::Tool;
use crate::syntax::{Node, NodeId, Tree};

#[derive(Clone, Copy)]
pub struct Withheld {
    pub tool: Tool,
    /// The value that keeps it from the model.
    pub switch: NodeId,
    /// How it does, to follow "is no longer offered:".
    pub cause: &'static str,
}

/// A value that keeps a tool from the model, and how it does.
type Switch<'t> = (Node<'t>, &'static str);

/// The mapping's `enabled: false`.
fn disabled_flag(map: Node<'_>) -> Option<Node<'_>> {
    map.get("enabled").filter(|flag| flag.as_flag() == Some(false))
}

/// What a mapping that holds tools says about all of them.
struct Toolset<'t> {
    disabled_flag: Option<Node<'t>>,
    /// Higress's `allowTools`, and the names in it. Higress does not read one that stands under `server`.
    allowed: Option<(Node<'t>, FxHashSet<&'t str>)>,
}

impl<'t> Toolset<'t> {
    fn of(holder: Node<'t>) -> Self {
        Self {
            disabled_flag: disabled_flag(holder),
            allowed: holder.list("allowTools").map(|list| (list, list.items().map(Node::text).collect())),
        }
    }

    fn switch_for(&self, name: &str) -> Option<Switch<'t>> {
        if let Some(flag) = self.disabled_flag {
            return Some((flag, "its toolset has `enabled: false`"));
        }
        let (list, names) = self.allowed.as_ref()?;
        if names.contains(name) { None } else { Some((*list, "`allowTools` does not list it")) }
    }
}

fn switch_in_tool<'t>(entry: Node<'t>, body: Node<'t>) -> Option<Switch<'t>> {
    if let Some(flag) = disabled_flag(body).or_else(|| disabled_flag(entry)) {
        return Some((flag, "it has `enabled: false`"));
    }
    let visibility = body.map("_meta")?.map("ui")?.list("visibility")?;
    let is_visible = visibility.items().any(|audience| audience.text() == "model");
    if is_visible { None } else { Some((visibility, "`_meta.ui.visibility` lacks `model`")) }
}

/// Takes out the tools that the model is not offered.
pub(super) fn take_withheld(tree: &Tree, tools: &mut Vec<Tool>) -> Vec<Withheld> {
    let mut toolsets: FxHashMap<NodeId, Toolset<'_>> = FxHashMap::default();
    let mut withheld = Vec::new();
    for tool in std::mem::take(tools) {
        let entry = tree.node(tool.entry);
        let switch = switch_in_tool(entry, tree.node(tool.body)).or_else(|| {
            let holder = entry.parent()?.parent()?;
            let toolset = toolsets.entry(holder.id).or_insert_with(|| Toolset::of(holder));
            toolset.switch_for(tree.node(tool.name).text())
        });
        match switch {
            Some((switch, cause)) => withheld.push(Withheld { tool, switch: switch.id, cause }),
            None => tools.push(tool),
        }
    }
    withheld
}

/// A toolset that names its tools, and does not hold them.
pub struct NameList<'t> {
    pub entry: Node<'t>,
    pub name: Node<'t>,
    /// Null once its last name is deleted.
    pub list: Node<'t>,
}

impl<'t> NameList<'t> {
    /// The entries of a root `toolsets`, and the documents of `kind: toolset`.
    pub fn all_in(tree: &'t Tree) -> Vec<Self> {
        let mut lists = Vec::new();
        for root in tree.stream().items() {
            for entry in root.get("toolsets").into_iter().flat_map(Node::children) {
                lists.extend(toolset_name(entry).and_then(|name| Self::at(entry, name)));
            }
            if matches!(root.str("kind"), Some("toolset" | "toolsets")) {
                lists.extend(keys::name(root).and_then(|name| Self::at(root, name)));
            }
        }
        lists
    }

    fn at(entry: Node<'t>, name: Node<'t>) -> Option<Self> {
        let list = entry.entry("tools").unwrap_or(entry);
        list.items().all(Node::is_scalar).then_some(Self { entry, name, list })
    }
}
