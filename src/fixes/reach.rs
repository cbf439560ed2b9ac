//! How far a plan reaches: to the nodes that it edits, and through aliases to every use of them.
//! A fix leaves alone whatever means what it meant in the baseline, and any new tool but its own.

use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::Plan;
use crate::syntax::{Node, NodeId};

fn with_ancestors(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::once(node).chain(node.ancestors())
}

impl<'t> Plan<'_, 't> {
    pub(super) fn spares_the_rest(&self) -> bool {
        let (script, side) = (&self.script, self.new_side());
        let replaced = script.replacements.keys().map(|&id| side.node(id));
        let edited: Vec<Node<'t>> = replaced
            .filter_map(|node| if node.is_key() { node.parent() } else { Some(node) })
            .chain(script.insertions.keys().map(|&id| side.node(id)))
            .chain(script.removals.iter().filter_map(|&id| side.node(id).parent()))
            .chain(self.splices.iter().map(|splice| splice.0))
            .collect();
        let uses = self.uses_of(&edited);

        let mut verdicts: FxHashMap<NodeId, bool> = FxHashMap::default();
        let mut is_unedited = |node: Node<'t>| {
            let nearest = with_ancestors(node).find_map(|own| Some((self.context.then(own, &[])?, own)));
            nearest.is_some_and(|(was, is)| *verdicts.entry(is.id).or_insert_with(|| was.same_meaning(is)))
        };
        let others =
            side.file.tools.iter().map(|tool| tool.entry).filter(|entry| !self.tools.contains(entry));
        let others: FxHashSet<NodeId> = others.collect();
        let is_in_new_tool = |node: Node<'t>| {
            with_ancestors(node).any(|own| others.contains(&own.id) && self.context.then(own, &[]).is_none())
        };
        let follows_old_anchor =
            |alias: Node<'t>| self.reaches_new_uses && self.context.then(alias.target(), &[]).is_some();
        edited.iter().all(|&node| !is_unedited(node) && !is_in_new_tool(node))
            && uses
                .iter()
                .all(|&alias| !is_unedited(alias) && (follows_old_anchor(alias) || !is_in_new_tool(alias)))
    }

    /// The aliases that stay and that lead to one of `edited`, directly or through others.
    fn uses_of(&self, edited: &[Node<'t>]) -> Vec<Node<'t>> {
        let anchors_around = |node| with_ancestors(node).filter(|own| own.is_anchored()).map(|own| own.id);
        let mut anchors: FxHashSet<NodeId> = edited.iter().copied().flat_map(anchors_around).collect();
        let files: FxHashSet<_> = anchors.iter().map(|id| id.file).collect();
        let is_dropped = |own: Node<'t>| {
            self.script.removals.contains(&own.id) || self.script.replacements.contains_key(&own.id)
        };
        let trees = files.into_iter().filter_map(|file| self.new_side().links().tree(file));
        let mut uses = Vec::new();
        for alias in trees.flat_map(|tree| tree.nodes()).filter(|node| node.is_alias()) {
            if anchors.contains(&alias.target().id) && !with_ancestors(alias).any(is_dropped) {
                anchors.extend(anchors_around(alias));
                uses.push(alias);
            }
        }
        uses
    }
}
