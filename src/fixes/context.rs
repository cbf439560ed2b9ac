//! Finds a node's counterpart: what stands at its place on the other side, in any of a comparison's files.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::contract::{Property, Shape};
use crate::diff::{Comparison, Side};
use crate::syntax::{Node, NodeId, NodeMatcher, Tree};

/// An old node and a new one that are known to be counterparts, whatever their places.
#[derive(Clone, Copy)]
pub(super) struct NodePair {
    pub old: NodeId,
    pub new: NodeId,
}

/// What all the plans for one comparison share.
pub(super) struct FixContext<'t> {
    pub comparison: &'t Comparison,
    pub old_to_new: NodeMatcher<'t>,
    new_to_old: NodeMatcher<'t>,
    /// For each shape, the position of each property by its name.
    property_positions: RefCell<FxHashMap<*const Shape, FxHashMap<String, usize>>>,
}

/// The file of `to` that corresponds to a file of `from`. The two tool files correspond, whatever their names.
pub(super) fn counterpart_tree<'t>(tree: &Tree, from: &Side, to: &'t Side) -> Option<&'t Tree> {
    if tree.file() == from.file.tree.file() {
        return Some(&to.file.tree);
    }
    to.links().tree(tree.file()).map(Arc::as_ref)
}

/// Goes up to the nearest node whose counterpart is `known`, or to the file, and down again on the other side.
fn counterpart<'t>(
    node: Node<'_>,
    from: &Side,
    to: &'t Side,
    matcher: &NodeMatcher<'t>,
    known: &dyn Fn(NodeId) -> Option<NodeId>,
) -> Option<Node<'t>> {
    if let Some(id) = known(node.id) {
        return Some(to.node(id));
    }
    match node.parent() {
        Some(parent) => matcher.child(node, counterpart(parent, from, to, matcher, known)?),
        None => counterpart_tree(node.tree, from, to).map(Tree::stream),
    }
}

impl<'t> FixContext<'t> {
    pub fn new(comparison: &'t Comparison) -> Self {
        Self {
            comparison,
            old_to_new: NodeMatcher::new(&comparison.new.file.tree),
            new_to_old: NodeMatcher::new(&comparison.old.file.tree),
            property_positions: RefCell::default(),
        }
    }

    /// What stands now where this old node stood. Of the `known` pairs, later ones win.
    pub fn new_counterpart(&self, old: Node<'_>, known: &[NodePair]) -> Option<Node<'t>> {
        let known = |id| known.iter().rfind(|pair| pair.old == id).map(|pair| pair.new);
        counterpart(old, &self.comparison.old, &self.comparison.new, &self.old_to_new, &known)
    }

    /// What stood where this new node stands.
    pub fn old_counterpart(&self, new: Node<'_>, known: &[NodePair]) -> Option<Node<'t>> {
        let known = |id| known.iter().rfind(|pair| pair.new == id).map(|pair| pair.old);
        counterpart(new, &self.comparison.new, &self.comparison.old, &self.new_to_old, &known)
    }

    /// [`Shape::property`] in constant time, for reverting thousands of parameters at once.
    pub fn property<'s>(&self, shape: &'s Arc<Shape>, name: &str) -> Option<&'s Property> {
        let mut by_shape = self.property_positions.borrow_mut();
        let positions = by_shape.entry(Arc::as_ptr(shape)).or_insert_with(|| {
            // In reverse, so that the first of two with one name wins.
            let properties = shape.properties.iter().enumerate().rev();
            properties.map(|(position, property)| (property.name.clone(), position)).collect()
        });
        shape.properties.get(*positions.get(name)?)
    }
}
