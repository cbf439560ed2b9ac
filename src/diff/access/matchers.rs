//! Finds the nodes of each side on the other, and says how to put one back.

use crate::diff::{Comparison, Holders, Undo};
use crate::syntax::{Node, NodeMatcher};

pub(super) struct Matchers<'c> {
    forward: NodeMatcher<'c>,
    backward: NodeMatcher<'c>,
}

impl<'c> Matchers<'c> {
    pub fn new(comparison: &'c Comparison) -> Self {
        Self {
            forward: NodeMatcher::new(&comparison.new.file.tree),
            backward: NodeMatcher::new(&comparison.old.file.tree),
        }
    }

    /// What stands now where this old node stood.
    pub fn new_version(&self, old: Node<'_>) -> Option<Node<'c>> {
        self.forward.find(old, &[])
    }

    /// What stood where this new node stands.
    pub fn old_version(&self, new: Node<'_>) -> Option<Node<'c>> {
        self.backward.find(new, &[])
    }
}

/// Puts an entry back as it was, or takes out one that is new.
pub(super) fn restore(old: Option<Node<'_>>, new: Option<Node<'_>>) -> Undo {
    let [old, new] = [old, new].map(|node| Vec::from_iter(node.map(|node| node.id)));
    Undo::Entries { old, new, holders: Holders::default() }
}
