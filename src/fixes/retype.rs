//! A change of type, undone. The keywords that came or went with the type go along; those that
//! stayed are left as they are, with any edits inside them.

use std::sync::Arc;

use super::plan::Plan;
use crate::contract::{KeywordGroup, Schema, Shape, Types};
use crate::diff::{Difference, Holders, Undo};
use crate::rules::Rule;
use crate::syntax::{Node, NodeId};

/// Whether the entry says something about a type that its shape does not have.
fn is_left_over(shapes: &[Arc<Shape>], entry: NodeId) -> bool {
    let uses = shapes.iter().flat_map(|shape| {
        let groups = shape.sites.iter().filter(|site| site.1 == entry).map(|site| site.0.types());
        let opaque = shape.opaque.iter().filter(|own| own.nodes.contains(&entry)).map(|own| own.types);
        groups.chain(opaque).map(|types| types.meets(shape.types) || types == Types::ANY)
    });
    uses.reduce(|a, b| a || b) == Some(false)
}

/// Whether the new `enum` or `default` would do for the old type.
fn has_old_kinds(old: Node<'_>, new: Node<'_>) -> bool {
    matches!(old.key_text(), "enum" | "const" | "default")
        && new.one_or_many().all(|value| old.one_or_many().take(16).any(|own| own.kind() == value.kind()))
}

/// The entries that a branch states itself, and that depend on its type.
fn typed_entries(shape: &Shape, branch: Node<'_>) -> Vec<NodeId> {
    let sites = shape.sites.iter().map(|site| site.1);
    let opaque = shape.opaque.iter().flat_map(|opaque| opaque.nodes.iter().copied());
    let all: Vec<NodeId> = sites.chain(opaque).chain(shape.notes.default).collect();
    branch.children().map(|entry| entry.id).filter(|id| all.contains(id)).collect()
}

impl<'t> Plan<'_, 't> {
    fn schemas(&self, difference: &Difference) -> Option<[Arc<Schema>; 2]> {
        let segment = difference.path.last()?;
        Some([self.old().schemas.get(segment.old), self.new_side().schemas.get(segment.new)])
    }

    pub(super) fn is_retyping(&self, difference: &Difference) -> bool {
        let Some([old, new]) = self.schemas(difference) else { return false };
        let states_type = |schema: &Schema, entries: &[NodeId]| {
            let mut sites = schema.shapes.iter().flat_map(|shape| shape.sites_of(KeywordGroup::Type));
            sites.any(|site| entries.contains(&site))
        };
        match difference.fact.undo.first() {
            Some(Undo::Entries { old: was, new: is, .. }) => states_type(&old, was) || states_type(&new, is),
            _ => matches!(difference.fact.rule, Rule::TypeChanged | Rule::OutputTypeChanged),
        }
    }

    pub(super) fn undo_retyping(
        &mut self,
        difference: &Difference,
        entries: [&[NodeId]; 2],
        holders: &Holders,
    ) {
        if let Some([old, new]) = self.schemas(difference) {
            self.undo_typed([&old.shapes, &new.shapes], entries, holders);
        }
    }

    fn undo_typed(&mut self, [old, new]: [&[Arc<Shape>]; 2], [was, is]: [&[NodeId]; 2], holders: &Holders) {
        let (mut was, mut stays) = (was.to_vec(), Vec::new());
        let (old_side, new_side) = (self.old(), self.new_side());
        for entry in is.iter().map(|&id| new_side.node(id)) {
            let mut earlier = was.iter().map(|&id| old_side.node(id));
            let namesake = earlier.find(|own| own.key().is_some() && own.key_text() == entry.key_text());
            let is_own_edit = |own: Node<'_>| is_left_over(old, own.id) || has_old_kinds(own, entry);
            if is_left_over(new, entry.id) || namesake.is_some_and(is_own_edit) {
                self.uncovers |= namesake.is_none_or(|own| !own.same_data(entry));
                was.retain(|&id| Some(id) != namesake.map(|own| own.id));
                stays.push(entry.id);
            }
        }
        // An entry that the new type has no use for is not read, but it is still there.
        let is_unread = |id: NodeId| {
            self.now(old_side.node(id)).is_some_and(|now| !is.contains(&now.id) && !now.is_scalar())
        };
        let unread: Vec<NodeId> = was.extract_if(.., |id| is_unread(*id)).collect();
        self.uncovers |= !unread.is_empty();
        let is: Vec<NodeId> = is.iter().copied().filter(|id| !stays.contains(id)).collect();
        self.undo_entries(&was, &is, holders);
    }

    /// Where each lost branch of a union gave way to one at its place. Says whether that is so.
    pub(super) fn undo_retyped_branches(
        &mut self,
        difference: &Difference,
        lost: &[NodeId],
        gained: &[NodeId],
    ) -> bool {
        let Some(schemas) = self.schemas(difference).filter(|_| self.is_retyping(difference)) else {
            return false;
        };
        let has_as_many = !lost.is_empty() && lost.len() == gained.len();
        let lost = lost.iter().map(|&id| self.old().node(id));
        let pairs: Vec<_> = lost.zip(gained.iter().map(|&id| self.new_side().node(id))).collect();
        let position = |branch: Node<'_>| branch.parent().and_then(|union| union.position_of(branch));
        let is_plain = |branch: Node<'_>| !branch.is_alias() && branch.has("type") && !branch.has("$ref");
        let is_retyped = |&(old, new): &(Node<'t>, Node<'t>)| {
            position(old) == position(new) && is_plain(old) && is_plain(new)
        };
        if !has_as_many || !pairs.iter().all(is_retyped) {
            return false;
        }
        let [old_shapes, new_shapes] = schemas.each_ref().map(|schema| {
            let shapes = schema.shapes.iter().filter_map(|shape| Some((shape.node()?, shape)));
            shapes.collect::<rustc_hash::FxHashMap<_, _>>()
        });
        for (old, new) in pairs {
            let Some((was, is)) = old_shapes.get(&old.id).zip(new_shapes.get(&new.id)) else { continue };
            let known = self.known.len();
            self.know(old, new);
            self.uncovers = true;
            let holders = Holders { old: vec![old.id], new: vec![new.id] };
            let entries = [typed_entries(was, old), typed_entries(is, new)];
            self.undo_typed(
                [std::slice::from_ref(*was), std::slice::from_ref(*is)],
                [&entries[0], &entries[1]],
                &holders,
            );
            self.known.truncate(known);
        }
        true
    }
}
