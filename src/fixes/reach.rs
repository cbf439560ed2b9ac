//! Checks what a plan reaches: the nodes that it edits and, through aliases, every use of them.
//!
//! A fix must not change anything that the user has not edited, nor any new tool but the one that it is for.

use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::Plan;
use crate::syntax::{Node, NodeId};

fn with_ancestors(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::once(node).chain(node.ancestors())
}

fn anchors_around(node: Node<'_>) -> impl Iterator<Item = NodeId> {
    with_ancestors(node).filter(|outer| outer.is_anchored()).map(|outer| outer.id)
}

impl<'t> Plan<'_, 't> {
    pub(super) fn reaches_only_edited_nodes(&self) -> bool {
        let entries = self.new_side().file.tools.iter().map(|tool| tool.entry);
        let other_tools: FxHashSet<NodeId> = entries.filter(|entry| !self.tools.contains(entry)).collect();
        let mut cache = FxHashMap::default();
        let changed = self.changed_nodes();
        for &node in &changed {
            if self.is_as_in_baseline(node, &mut cache) || self.is_in_new_tool(node, &other_tools) {
                return false;
            }
        }
        for alias in self.aliases_of(&changed) {
            if self.is_as_in_baseline(alias, &mut cache) {
                return false;
            }
            let may_follow_anchor =
                self.may_reach_new_aliases && self.context.old_counterpart(alias.target(), &[]).is_some();
            if !may_follow_anchor && self.is_in_new_tool(alias, &other_tools) {
                return false;
            }
        }
        true
    }

    /// The new values that the plan changes. For a key or a removed entry, that is the collection around it.
    fn changed_nodes(&self) -> Vec<Node<'t>> {
        let side = self.new_side();
        let mut changed = Vec::new();
        for replaced in self.script.replacements.keys().map(|&id| side.node(id)) {
            changed.extend(if replaced.is_key() { replaced.parent() } else { Some(replaced) });
        }
        changed.extend(self.script.insertions.keys().map(|&id| side.node(id)));
        changed.extend(self.script.removals.iter().filter_map(|&id| side.node(id).parent()));
        changed.extend(self.splices.iter().map(|(scalar, _)| *scalar));
        changed
    }

    /// Judges the node, or else the nearest one around it that has an old counterpart.
    fn is_as_in_baseline(&self, node: Node<'t>, cache: &mut FxHashMap<NodeId, bool>) -> bool {
        for new in with_ancestors(node) {
            if let Some(old) = self.context.old_counterpart(new, &[]) {
                return *cache.entry(new.id).or_insert_with(|| old.same_meaning(new));
            }
        }
        false
    }

    /// Whether the node is inside one of `tools` that the baseline does not have.
    fn is_in_new_tool(&self, node: Node<'t>, tools: &FxHashSet<NodeId>) -> bool {
        with_ancestors(node)
            .any(|outer| tools.contains(&outer.id) && self.context.old_counterpart(outer, &[]).is_none())
    }

    /// The aliases that the plan leaves in place and that lead to one of `changed`, directly or through others.
    fn aliases_of(&self, changed: &[Node<'t>]) -> Vec<Node<'t>> {
        let mut anchors: FxHashSet<NodeId> = changed.iter().copied().flat_map(anchors_around).collect();
        let files: FxHashSet<_> = anchors.iter().map(|id| id.file).collect();
        let trees = files.into_iter().filter_map(|file| self.new_side().links().tree(file));
        let mut aliases = Vec::new();
        // An anchor comes before its aliases in the text, so one pass finds chains of them.
        for alias in trees.flat_map(|tree| tree.nodes()).filter(|node| node.is_alias()) {
            if anchors.contains(&alias.target().id) && !self.is_taken_away(alias) {
                anchors.extend(anchors_around(alias));
                aliases.push(alias);
            }
        }
        aliases
    }

    fn is_taken_away(&self, node: Node<'t>) -> bool {
        with_ancestors(node).any(|outer| {
            self.script.removals.contains(&outer.id) || self.script.replacements.contains_key(&outer.id)
        })
    }
}
