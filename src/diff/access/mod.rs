//! Who can call a tool: whether it is offered, where it is, and what a call needs besides its arguments.

mod keys;
mod moves;
mod parameters;
mod signature;
mod switches;
mod toolsets;

pub(super) use switches::take_switched;

use super::{Comparison, Difference, Holders, Pairing, Undo};
use crate::syntax::{Node, NodeMatcher};

/// Finds the nodes of each side on the other.
struct Matchers<'c> {
    forward: NodeMatcher<'c>,
    backward: NodeMatcher<'c>,
}

impl<'c> Matchers<'c> {
    fn now(&self, old: Node<'_>) -> Option<Node<'c>> {
        self.forward.find(old, &[])
    }

    fn then(&self, new: Node<'_>) -> Option<Node<'c>> {
        self.backward.find(new, &[])
    }
}

/// Puts an entry back as it was, or takes out one that is new.
fn restore(old: Option<Node<'_>>, new: Option<Node<'_>>) -> Undo {
    let [old, new] = [old, new].map(|node| Vec::from_iter(node.map(|node| node.id)));
    Undo::Entries { old, new, holders: Holders::default() }
}

impl Comparison {
    /// Judges what stands around the tools. `found` holds the differences inside them, and of those that came and went.
    pub(super) fn judge_access(&self, pairing: &Pairing, found: &mut Vec<Difference>) {
        let matchers = Matchers {
            forward: NodeMatcher::new(&self.new.file.tree),
            backward: NodeMatcher::new(&self.old.file.tree),
        };
        self.explain_switches(&matchers, found);
        self.find_retired(found);
        self.report_moves(pairing, &matchers, found);
        self.report_toolsets(pairing, found);
        self.report_parameter_lists(pairing, found);
        signature::drop_following_signatures(self, found);
    }
}
