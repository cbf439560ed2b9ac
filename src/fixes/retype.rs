//! Plans the undoing of a change of type. The keywords that came or went with the type go along. Those that
//! stayed are left as they are, with any edits inside them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::plan::Plan;
use crate::contract::{KeywordGroup, Schema, Shape, Types};
use crate::diff::{Difference, Holders, Undo};
use crate::rules::Rule;
use crate::syntax::{Node, NodeId};

/// How many values of an `enum` are looked at to learn what kinds it holds.
const MAX_SAMPLED_VALUES: usize = 16;

/// Whether the entry applies only to types that none of `shapes` has, as `minLength` does beside `type: integer`.
fn is_for_another_type(shapes: &[Arc<Shape>], entry: NodeId) -> bool {
    let mut is_read = false;
    for shape in shapes {
        let of_keywords =
            shape.sites.iter().filter(|(_, site)| *site == entry).map(|(group, _)| group.types());
        let of_opaque = shape.opaque.iter().filter(|part| part.nodes.contains(&entry)).map(|part| part.types);
        for types in of_keywords.chain(of_opaque) {
            if types == Types::ANY || types.meets(shape.types) {
                return false;
            }
            is_read = true;
        }
    }
    is_read
}

/// Whether the new `enum`, `const` or `default` would do for the old type.
fn suits_old_type(old: Node<'_>, new: Node<'_>) -> bool {
    matches!(old.key_text(), "enum" | "const" | "default")
        && new.one_or_many().all(|value| {
            old.one_or_many().take(MAX_SAMPLED_VALUES).any(|old_value| old_value.kind() == value.kind())
        })
}

fn includes_type_keyword(entries: &[NodeId], schema: &Schema) -> bool {
    let mut sites = schema.shapes.iter().flat_map(|shape| shape.sites_of(KeywordGroup::Type));
    sites.any(|site| entries.contains(&site))
}

/// The entries of a union's branch that depend on its type.
fn typed_entries(shape: &Shape, branch: Node<'_>) -> Vec<NodeId> {
    let sites = shape.sites.iter().map(|(_, site)| *site);
    let opaque = shape.opaque.iter().flat_map(|part| part.nodes.iter().copied());
    let typed: Vec<NodeId> = sites.chain(opaque).chain(shape.notes.default).collect();
    branch.children().map(|entry| entry.id).filter(|id| typed.contains(id)).collect()
}

fn states_type_itself(branch: Node<'_>) -> bool {
    !branch.is_alias() && branch.has("type") && !branch.has("$ref")
}

fn position_in_union(branch: Node<'_>) -> Option<usize> {
    branch.parent()?.position_of(branch)
}

fn shapes_by_branch(schema: &Schema) -> FxHashMap<NodeId, &Arc<Shape>> {
    schema.shapes.iter().filter_map(|shape| Some((shape.node()?, shape))).collect()
}

impl<'t> Plan<'_, 't> {
    /// The old and the new schema that the difference was found in.
    fn schemas(&self, difference: &Difference) -> Option<[Arc<Schema>; 2]> {
        let segment = difference.path.last()?;
        Some([self.old_side().schemas.get(segment.old), self.new_side().schemas.get(segment.new)])
    }

    pub(super) fn is_type_change(&self, difference: &Difference) -> bool {
        let Some([old_schema, new_schema]) = self.schemas(difference) else { return false };
        match difference.fact.undo.first() {
            Some(Undo::Entries { old, new, .. }) => {
                includes_type_keyword(old, &old_schema) || includes_type_keyword(new, &new_schema)
            }
            _ => matches!(difference.fact.rule, Rule::TypeChanged | Rule::OutputTypeChanged),
        }
    }

    pub(super) fn undo_type_change(
        &mut self,
        difference: &Difference,
        old: &[NodeId],
        new: &[NodeId],
        holders: &Holders,
    ) {
        if let Some([old_schema, new_schema]) = self.schemas(difference) {
            self.undo_typed_entries([&old_schema.shapes, &new_schema.shapes], [old, new], holders);
        }
    }

    /// Undoes those of the entries that belong to the change of type, and leaves the rest.
    fn undo_typed_entries(
        &mut self,
        [old_shapes, new_shapes]: [&[Arc<Shape>]; 2],
        [old_entries, new_entries]: [&[NodeId]; 2],
        holders: &Holders,
    ) {
        let (old_side, new_side) = (self.old_side(), self.new_side());
        let mut to_restore: Vec<Node<'t>> = old_entries.iter().map(|&id| old_side.node(id)).collect();
        let mut to_undo = Vec::new();
        for new in new_entries.iter().map(|&id| new_side.node(id)) {
            let old = to_restore
                .iter()
                .copied()
                .find(|old| old.key().is_some() && old.key_text() == new.key_text());
            let is_separate_edit = is_for_another_type(new_shapes, new.id)
                || old.is_some_and(|old| is_for_another_type(old_shapes, old.id) || suits_old_type(old, new));
            if is_separate_edit {
                self.reveals_edits |= old.is_none_or(|old| !old.same_data(new));
                to_restore.retain(|&entry| Some(entry) != old);
            } else {
                to_undo.push(new.id);
            }
        }

        let mut missing = Vec::new();
        for old in to_restore {
            // An entry that the new type has no use for, such as `properties`, is not read but is still there.
            let counterpart = self.new_counterpart(old);
            if counterpart.is_some_and(|new| !new_entries.contains(&new.id) && !new.is_scalar()) {
                self.reveals_edits = true;
            } else {
                missing.push(old.id);
            }
        }
        self.undo_entries(&missing, &to_undo, holders);
    }

    /// The old and new branches of a union, if each lost one was replaced at its position by one of another type.
    pub(super) fn retyped_branches(
        &self,
        difference: &Difference,
        lost: &[NodeId],
        gained: &[NodeId],
    ) -> Option<Vec<[Node<'t>; 2]>> {
        if lost.is_empty() || lost.len() != gained.len() || !self.is_type_change(difference) {
            return None;
        }
        let mut branches = Vec::new();
        for (&old, &new) in lost.iter().zip(gained) {
            let (old, new) = (self.old_side().node(old), self.new_side().node(new));
            if position_in_union(old) != position_in_union(new)
                || !states_type_itself(old)
                || !states_type_itself(new)
            {
                return None;
            }
            branches.push([old, new]);
        }
        Some(branches)
    }

    pub(super) fn undo_retyped_branches(&mut self, difference: &Difference, branches: &[[Node<'t>; 2]]) {
        let Some([old_schema, new_schema]) = self.schemas(difference) else { return };
        let (old_shapes, new_shapes) = (shapes_by_branch(&old_schema), shapes_by_branch(&new_schema));
        for &[old, new] in branches {
            let (Some(&old_shape), Some(&new_shape)) = (old_shapes.get(&old.id), new_shapes.get(&new.id))
            else {
                continue;
            };
            let outer_pairs = self.known_pairs.len();
            self.pair_up(old, new);
            self.reveals_edits = true;
            self.undo_typed_entries(
                [std::slice::from_ref(old_shape), std::slice::from_ref(new_shape)],
                [&typed_entries(old_shape, old), &typed_entries(new_shape, new)],
                &Holders { old: vec![old.id], new: vec![new.id] },
            );
            self.known_pairs.truncate(outer_pairs);
        }
    }
}
