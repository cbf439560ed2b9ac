//! Local `$ref`s. Nothing here reads another file.

use std::cell::RefCell;

use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;

use crate::syntax::{Node, NodeId};

/// Up to this many entries, a mapping is searched without an index.
const FEW_ENTRIES: usize = 16;

/// A schema's node, with the root that the `$ref`s inside it start from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scoped {
    pub node: NodeId,
    pub root: NodeId,
}

impl Scoped {
    /// Without a `$ref` the root makes no difference, and leaving it out lets tools share the schema.
    pub fn new(node: Node<'_>, root: NodeId) -> Self {
        Self { node: node.id, root: if node.holds_ref() { root } else { node.id } }
    }
}

/// Whether a scalar stands for the content of another file.
pub fn is_reference(node: Node<'_>) -> bool {
    node.as_str().is_some_and(|text| text.starts_with("file://") || node.has_custom_tag())
}

/// Calls `visit` with the value of every `$ref` inside `node`.
pub fn refs_in<'t>(node: Node<'t>, visit: &mut impl FnMut(Node<'t>)) {
    if !node.holds_ref() {
        return;
    }
    for (key, value) in node.entries() {
        if key == "$ref" && value.as_str().is_some() { visit(value) } else { refs_in(value, visit) }
    }
    node.items().for_each(|item| refs_in(item, visit));
}

type Index = FxHashMap<String, NodeId>;

#[derive(Default)]
pub struct Refs {
    entries: RefCell<FxHashMap<NodeId, Index>>,
    /// For a root: its subschemas by `$id` and `#anchor`.
    names: RefCell<FxHashMap<NodeId, Index>>,
}

impl Refs {
    /// A pointer is tried on the schema, as JSON Schema has it, and then on each mapping around
    /// the schema, where people keep the definitions that tools share.
    pub fn resolve(&self, reference: &str, root: Node<'_>) -> Option<Scoped> {
        let (base, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        let start = if base.is_empty() { root } else { self.named(base, root)? };
        if !fragment.is_empty() && !fragment.starts_with('/') {
            return Some(Scoped::new(self.named(&format!("#{fragment}"), start)?, root.id));
        }
        let outer = start.ancestors().filter(|ancestor| ancestor.is_map() && base.is_empty());
        std::iter::once(start).chain(outer).find_map(|from| {
            let target = fragment.split('/').skip(1).try_fold(from, |node, step| self.step(node, step))?;
            let root = if base.is_empty() { from } else { root };
            (target.is_map() || target.as_bool().is_some()).then(|| Scoped::new(target, root.id))
        })
    }

    fn step<'t>(&self, node: Node<'t>, step: &str) -> Option<Node<'t>> {
        let key = step.replace("~1", "/").replace("~0", "~");
        if node.is_list() {
            return node.items().nth(key.parse().ok()?);
        }
        if node.entries().len() <= FEW_ENTRIES {
            return node.get(&key);
        }
        let mut indexes = self.entries.borrow_mut();
        let index = indexes
            .entry(node.target().id)
            .or_insert_with(|| node.entries().map(|(key, value)| (key.to_owned(), value.id)).collect());
        index.get(&key).map(|&id| node.tree.node(id))
    }

    fn named<'t>(&self, name: &str, root: Node<'t>) -> Option<Node<'t>> {
        let mut indexes = self.names.borrow_mut();
        let index = indexes.entry(root.id).or_insert_with(|| {
            let mut index = Index::default();
            for schema in root.descendants().filter(|node| node.is_map() && !node.is_alias()) {
                let id = schema.str("$id").or(schema.str("id")).map(|id| id.trim_end_matches('#').to_owned());
                let anchor =
                    schema.str("$anchor").or(schema.str("$dynamicAnchor")).map(|name| format!("#{name}"));
                index.extend(id.into_iter().chain(anchor).map(|name| (name, schema.id)));
            }
            index
        });
        index.get(name).map(|&id| root.tree.node(id))
    }
}
