//! Makes a new node equal to an old one, with one small change for each place where they differ.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::plan::{Plan, Scope};
use super::undo::is_note;
use crate::syntax::{Node, NodeId};

/// The changes of a plan that the revert may not need. They are numbered in the order that they are planned,
/// so that the same plan can be made again without some of them.
#[derive(Default)]
pub(super) struct OptionalSteps {
    pub count: usize,
    pub skipped: BTreeSet<usize>,
    /// Whether the changes that are being planned now are optional.
    is_active: bool,
}

impl OptionalSteps {
    /// Counts the next change if it is optional, and says whether to make it.
    fn should_take_next(&mut self) -> bool {
        if !self.is_active {
            return true;
        }
        let number = self.count;
        self.count += 1;
        !self.skipped.contains(&number)
    }
}

/// Whether the keys of this mapping are names that people chose, and not keywords.
pub(super) fn has_names_as_keys(map: Node<'_>) -> bool {
    matches!(map.key_text(), "properties" | "tools" | "$defs" | "definitions")
        && !map.parent().is_some_and(has_names_as_keys)
}

/// Whether both are collections of one kind that are written out and not empty.
fn are_like_collections(old: Node<'_>, new: Node<'_>) -> bool {
    [old, new].iter().all(|node| !node.is_alias() && node.children().len() > 0)
        && old.kind() == new.kind()
        && old.tag() == new.tag()
}

impl<'t> Plan<'_, 't> {
    pub fn sync(&mut self, old: Node<'t>, new: Node<'t>) {
        self.sync_except(old, new, &|_| false);
    }

    /// For nodes that may differ in more than the finding: each change is an optional step. Entries for
    /// which `is_kept` holds stay as they are now.
    pub fn sync_in_steps(&mut self, old: Node<'t>, new: Node<'t>, is_kept: &dyn Fn(Node<'t>) -> bool) {
        let was_active = std::mem::replace(&mut self.steps.is_active, true);
        self.sync_except(old, new, is_kept);
        self.steps.is_active = was_active;
    }

    fn sync_except(&mut self, old: Node<'t>, new: Node<'t>, is_kept: &dyn Fn(Node<'t>) -> bool) {
        if old.same_data(new) && old.tag() == new.tag() {
            return;
        }
        // The alias is the same, so the edit was made at its anchor.
        if old.is_alias()
            && new.is_alias()
            && old.source() == new.source()
            && self.scope != Scope::AliasesExpanded
        {
            self.sync_except(old.target(), new.target(), is_kept);
            return;
        }

        let counterparts = self.context.old_to_new.align(old, new);
        let paired: Vec<NodeId> =
            old.children().filter_map(|child| counterparts.get(&child.id).copied()).collect();
        let is_worth_going_inside = !paired.is_empty()
            || (self.steps.is_active && has_names_as_keys(old))
            || old.children().chain(new.children()).any(is_kept);
        let is_reordered_list = !old.is_map() && !paired.is_sorted();
        if !are_like_collections(old, new) || !is_worth_going_inside || is_reordered_list {
            if self.steps.should_take_next() {
                self.replace(old, new);
            }
            return;
        }

        let outer_pairs = self.known_pairs.len();
        self.pair_up(old, new);
        // Further in, `description` may be the name of a parameter.
        let is_kept_inside = |entry: Node<'t>| {
            is_note(entry) && is_kept(entry) && !entry.parent().is_some_and(has_names_as_keys)
        };
        for child in old.children().filter(|&child| !is_kept(child)) {
            if let Some(&id) = counterparts.get(&child.id) {
                self.sync_except(child, new.tree.node(id), &is_kept_inside);
            } else if self.steps.should_take_next() {
                self.restore_into(child, new);
            }
        }
        let paired: FxHashSet<NodeId> = paired.into_iter().collect();
        for child in new.children() {
            if !paired.contains(&child.id) && !is_kept(child) && self.steps.should_take_next() {
                self.remove(child);
            }
        }
        self.known_pairs.truncate(outer_pairs);
    }
}
