//! Makes a node say again what it said, by as few changes as there are differences.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::plan::{Plan, Scope};
use super::undo::is_note;
use crate::syntax::{Node, NodeId};

/// The changes of a plan that may not be needed. They are numbered in the order that they are planned,
/// so that the same plan can be made again without some of them.
#[derive(Default)]
pub(super) struct Steps {
    pub count: usize,
    pub skipped: BTreeSet<usize>,
    is_counting: bool,
}

impl Steps {
    fn take(&mut self) -> bool {
        self.count += usize::from(self.is_counting);
        !self.is_counting || !self.skipped.contains(&(self.count - 1))
    }
}

/// Whether the keys of this mapping are names that people chose, and not keywords.
pub(super) fn holds_names(map: Node<'_>) -> bool {
    matches!(map.key_text(), "properties" | "tools" | "$defs" | "definitions")
        && !map.parent().is_some_and(holds_names)
}

impl<'t> Plan<'_, 't> {
    pub fn sync(&mut self, old: Node<'t>, new: Node<'t>) {
        self.sync_except(old, new, &|_| false);
    }

    /// For nodes that may differ in more than the finding: each difference is a step that can be left
    /// out. The entries that `keeps` picks stay as they are now.
    pub fn sync_in_steps(&mut self, old: Node<'t>, new: Node<'t>, keeps: &dyn Fn(Node<'t>) -> bool) {
        let was_counting = std::mem::replace(&mut self.steps.is_counting, true);
        self.sync_except(old, new, keeps);
        self.steps.is_counting = was_counting;
    }

    fn sync_except(&mut self, old: Node<'t>, new: Node<'t>, keeps: &dyn Fn(Node<'t>) -> bool) {
        if old.same_data(new) && old.tag() == new.tag() {
            return;
        }
        if old.is_alias() && new.is_alias() && old.source() == new.source() && self.scope != Scope::Unaliased
        {
            return self.sync_except(old.target(), new.target(), keeps);
        }
        let is_open = |node: Node<'_>| !node.is_alias() && node.children().len() > 0;
        let alignment = self.context.forward.align(old, new);
        let paired: Vec<NodeId> =
            old.children().filter_map(|child| alignment.get(&child.id).copied()).collect();
        let has_common_ground = !paired.is_empty()
            || (self.steps.is_counting && holds_names(old))
            || old.children().chain(new.children()).any(keeps);
        let is_alike = is_open(old) && is_open(new) && (old.kind(), old.tag()) == (new.kind(), new.tag());
        if !(is_alike && has_common_ground && (old.is_map() || paired.is_sorted())) {
            if self.steps.take() {
                self.replace(old, new);
            }
            return;
        }
        let known = self.known.len();
        self.know(old, new);
        // Further in, `description` may be the name of a parameter.
        let keeps_inner =
            |entry: Node<'t>| is_note(entry) && keeps(entry) && !entry.parent().is_some_and(holds_names);
        for child in old.children().filter(|&child| !keeps(child)) {
            match alignment.get(&child.id) {
                Some(&id) => self.sync_except(child, new.tree.node(id), &keeps_inner),
                None if self.steps.take() => self.bring_into(child, new),
                None => {}
            }
        }
        let paired: FxHashSet<NodeId> = paired.into_iter().collect();
        for child in new.children().filter(|&child| !paired.contains(&child.id) && !keeps(child)) {
            if self.steps.take() {
                self.remove(child);
            }
        }
        self.known.truncate(known);
    }
}
