//! What stands in one version at the place of a node of the other, in any of a comparison's files.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::contract::{Property, Shape};
use crate::diff::{Comparison, Side};
use crate::syntax::{Node, NodeId, NodeMatcher, Tree};

type NameIndex = FxHashMap<String, usize>;

/// What is the same for every attempt on one comparison.
pub(super) struct FixContext<'t> {
    pub comparison: &'t Comparison,
    pub forward: NodeMatcher<'t>,
    backward: NodeMatcher<'t>,
    properties: RefCell<FxHashMap<*const Shape, NameIndex>>,
}

/// The tree of `to` that stands for one of `from`. The two tool files do, whatever their names.
pub(super) fn counterpart_tree<'t>(tree: &Tree, from: &Side, to: &'t Side) -> Option<&'t Tree> {
    match tree.file() == from.file.tree.file() {
        true => Some(&to.file.tree),
        false => to.links().tree(tree.file()).map(Arc::as_ref),
    }
}

fn find<'t>(
    node: Node<'_>,
    [from, to]: [&'t Side; 2],
    matcher: &NodeMatcher<'t>,
    known: &dyn Fn(NodeId) -> Option<NodeId>,
) -> Option<Node<'t>> {
    match (known(node.id), node.parent()) {
        (Some(id), _) => Some(to.node(id)),
        (None, Some(parent)) => matcher.child(node, find(parent, [from, to], matcher, known)?),
        (None, None) => counterpart_tree(node.tree, from, to).map(Tree::stream),
    }
}

impl<'t> FixContext<'t> {
    pub fn new(comparison: &'t Comparison) -> Self {
        Self {
            comparison,
            forward: NodeMatcher::new(&comparison.new.file.tree),
            backward: NodeMatcher::new(&comparison.old.file.tree),
            properties: RefCell::default(),
        }
    }

    /// What stands now where this old node stood. Of the `known` pairs, old and new, later ones win.
    pub fn now(&self, old: Node<'_>, known: &[(NodeId, NodeId)]) -> Option<Node<'t>> {
        let known = |id| known.iter().rfind(|pair| pair.0 == id).map(|pair| pair.1);
        find(old, [&self.comparison.old, &self.comparison.new], &self.forward, &known)
    }

    /// What stood where this new node stands.
    pub fn then(&self, new: Node<'_>, known: &[(NodeId, NodeId)]) -> Option<Node<'t>> {
        let known = |id| known.iter().rfind(|pair| pair.1 == id).map(|pair| pair.0);
        find(new, [&self.comparison.new, &self.comparison.old], &self.backward, &known)
    }

    /// [`Shape::property`] in constant time, for reverting thousands of parameters at once.
    pub fn property<'s>(&self, shape: &'s Arc<Shape>, name: &str) -> Option<&'s Property> {
        let names = shape.properties.iter().enumerate().rev().map(|(at, own)| (own.name.clone(), at));
        let mut indexes = self.properties.borrow_mut();
        let index = indexes.entry(Arc::as_ptr(shape)).or_insert_with(|| names.collect());
        shape.properties.get(*index.get(name)?)
    }
}
