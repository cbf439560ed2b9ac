//! Which branch of the old schema is which of the new, type by type.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::branches::{Branch, branches_for};
use super::constraints::Direction;
use super::differ::{Effects, SchemaDiffer};
use super::fingerprint::{hash, unordered};
use super::matching::{Matcher, WhichSide};
use super::new_union::NewUnion;
use super::variants::{Constant, constants, label, likeness, stated};
use super::{Fact, Side, Undo};
use crate::contract::{KeywordGroup, Shape, Types};
use crate::rules::Rule;
use crate::syntax::NodeId;

/// With more new branches than this, none is searched for that could take the values of a removed one.
const MAX_WIDER_CANDIDATES: usize = 50;

/// The constants, such as `kind: "circle"`, that only one of the branches has.
fn constants_of_one_branch<'a>(branches: &'a [Branch], side: &Side) -> FxHashSet<Constant<'a>> {
    let mut counts: FxHashMap<Constant<'a>, usize> = FxHashMap::default();
    for constant in branches.iter().flat_map(|shape| constants(shape, side)) {
        *counts.entry(constant).or_default() += 1;
    }
    counts.into_iter().filter(|&(_, count)| count == 1).map(|(constant, _)| constant).collect()
}

impl SchemaDiffer<'_> {
    /// Pairs the shapes of the two schemas for each kind of value, and compares each pair.
    pub(super) fn compare_branches(&mut self) {
        let (old, new) = (self.old.clone(), self.new.clone());
        let overlapping = self.compare_overlaps();
        // Two shapes that are paired for several kinds are compared once.
        let mut paired: Vec<(Branch, Branch, Types)> = Vec::new();
        for kind in Types::KINDS {
            if !kind.meets(old.types() | new.types()) || (kind == Types::CUSTOM && self.retyped.meets(kind)) {
                continue;
            }
            let (was, is) = (branches_for(&old, kind, overlapping), branches_for(&new, kind, overlapping));
            let pairs = match (&was[..], &is[..]) {
                ([], _) | (_, []) => {
                    self.compare_lone_values(&was, &is, kind);
                    continue;
                }
                ([was], [is]) => vec![(was.clone(), is.clone())],
                _ => self.match_branches(&was, &is, kind),
            };
            for (was, is) in pairs {
                let earlier =
                    paired.iter_mut().take(8).find(|(a, b, _)| Arc::ptr_eq(a, &was) && Arc::ptr_eq(b, &is));
                match earlier {
                    Some((_, _, kinds)) => *kinds = *kinds | kind,
                    None => paired.push((was, is, kind)),
                }
            }
        }
        for (was, is, kinds) in paired {
            self.compare_shapes(&was, &is, kinds);
            if was.values.is_none() || is.values.is_none() {
                self.compare_branch_notes(&was, &is);
            }
        }
        self.compare_value_notes();
    }

    /// For a kind of value that only one side allows. Unless a `type` changed, an enum lost or gained those values.
    fn compare_lone_values(&mut self, was: &[Branch], is: &[Branch], kind: Types) {
        if self.retyped.meets(kind) || kind == Types::CUSTOM {
            return;
        }
        let other_side = if was.is_empty() { &self.old } else { &self.new };
        let Some(other) = other_side.shapes.first() else { return };
        let other = match other.values {
            Some(_) => other.clone(),
            None => Arc::new(Shape { values: Some(Vec::new()), ..Shape::clone(other) }),
        };
        for was in was {
            self.compare_enums(was, &other, kind);
        }
        for is in is {
            self.compare_enums(&other, is, kind);
        }
    }

    /// Pairs old and new branches, and reports those that are left over as removed or added variants.
    fn match_branches(&mut self, old: &[Branch], new: &[Branch], kind: Types) -> Vec<(Branch, Branch)> {
        let (old_side, new_side) = (self.old_side, self.new_side);
        let side = |which: WhichSide| which.of(old_side, new_side);
        let unique_constants = constants_of_one_branch(old, old_side);
        if old.len() == 1 && kind == Types::OBJECT && !self.pair.in_output {
            self.new_union = Some(NewUnion::of(new));
        }
        let mut unpaired = Matcher::new(old.iter().enumerate(), new.iter().enumerate());
        let mut pairs = unpaired.by_key(|(_, shape), which| Some(side(which).shape_fingerprint(shape)));
        // While too many are left to score every pair, they are paired by a constant, then by their properties' names.
        if !unpaired.are_few() {
            pairs.extend(unpaired.by_key(|(_, shape), which| {
                constants(shape, side(which)).into_iter().find(|constant| unique_constants.contains(constant))
            }));
        }
        if !unpaired.are_few() {
            pairs.extend(unpaired.by_key_if(
                |(_, shape), _| hash_of_property_names(shape),
                |(_, was), (_, is)| likeness(was, is, kind, self, &unique_constants).is_some(),
            ));
        }
        pairs.extend(unpaired.by_score(|(old_position, was), (new_position, is)| {
            let nearness = Reverse(old_position.abs_diff(new_position));
            Some((likeness(was, is, kind, self, &unique_constants)?, nearness))
        }));

        // A branch whose whole type came or went is part of the change of type.
        let union = self.new.shapes.iter().find_map(|shape| shape.choices.last()).map(|choice| choice.union);
        for (_, gone) in unpaired.old {
            if !self.retyped.covers(gone.types & kind) {
                let wider = self.possibly_wider_branch(gone, new, kind, &unique_constants);
                self.report_variant_removed(gone, wider, kind, union);
            }
        }
        let was_union = old.iter().any(|shape| !shape.choices.is_empty());
        for (_, added) in unpaired.new {
            if !self.retyped.covers(added.types & kind) {
                self.report_variant_added(added, was_union);
            }
        }
        let pairs: Vec<_> = pairs.into_iter().map(|((_, was), (_, is))| (was.clone(), is.clone())).collect();
        for (was, is) in &pairs {
            if kind == Types::NUMBER && was.types & kind != is.types & kind {
                self.report_branch_retyped(was, is);
            }
        }
        pairs
    }

    /// The one of the `new` branches that is most likely to take every value of a removed one.
    fn possibly_wider_branch<'b>(
        &self,
        gone: &Shape,
        new: &'b [Branch],
        kind: Types,
        unique_constants: &FxHashSet<Constant<'_>>,
    ) -> Option<&'b Branch> {
        // Under `unevaluated…`, a branch does more than let values in.
        if new.len() > MAX_WIDER_CANDIDATES || gone.opaque.iter().any(|opaque| opaque.evaluated.is_some()) {
            return None;
        }
        let scored = new
            .iter()
            .filter_map(|branch| Some((likeness(gone, branch, kind, self, unique_constants)?, branch)));
        let (_, best) = scored.max_by_key(|&(score, _)| score)?;
        // A parameter that only the new branch declares could have any value in the removed one.
        let names: FxHashSet<&str> = gone.properties.iter().map(|property| property.name.as_str()).collect();
        best.properties.iter().all(|property| names.contains(property.name.as_str())).then_some(best)
    }

    fn report_variant_added(&mut self, added: &Shape, was_union: bool) {
        let undo = match added.choices.last() {
            Some(choice) if was_union => {
                Undo::Items { lost: Vec::new(), gained: vec![choice.branch], into: Some(choice.union) }
            }
            _ => Undo::Layout,
        };
        let fact =
            Fact::says(Rule::VariantAdded, format!("gained the variant {}", label(added, self.new_side)))
                .values((), stated(added, self.new_side))
                .undone_by(undo);
        self.report(Fact { at: added.node().map(|id| self.new_side.node(id).label_range()), ..fact });
    }

    /// One of several number branches went between `integer` and `number`, and the union's types did not.
    fn report_branch_retyped(&mut self, was: &Branch, is: &Branch) {
        if self.retyped.meets(Types::NUMBER) {
            return;
        }
        let direction = Direction {
            tighter: !is.types.covers(was.live_types() & Types::NUMBER),
            looser: !was.types.covers(is.live_types() & Types::NUMBER),
        };
        let stated = [was, is].map(|shape| ("type", shape.types.to_string().into()));
        self.limit_changed([was, is], direction, stated, Self::undo_group(was, is, KeywordGroup::Type));
    }

    /// Reports a removed branch, unless `wider` turns out to take all of its values. `into` is the new union.
    fn report_variant_removed(
        &mut self,
        gone: &Branch,
        wider: Option<&Branch>,
        kind: Types,
        into: Option<NodeId>,
    ) {
        let undo = match (gone.choices.last(), into) {
            (Some(choice), Some(_)) => Undo::Items { lost: vec![choice.branch], gained: Vec::new(), into },
            _ => Undo::Layout,
        };
        let mut fact =
            Fact::says(Rule::VariantRemoved, format!("lost the variant {}", label(gone, self.old_side)))
                .values(stated(gone, self.old_side), ())
                .undone_by(undo);
        (fact.origin, fact.at) = (gone.node(), into.map(|id| self.new_side.node(id).label_range()));
        fact.shapes = Some([gone.clone(), wider.cloned().unwrap_or_default()]);
        match wider {
            Some(wider) => {
                let alone = (
                    self.old_side.schemas.only(self.pair.old, gone, kind),
                    self.new_side.schemas.only(self.pair.new, wider, kind),
                );
                self.guard([alone], Effects::TIGHTENS, fact);
            }
            None => self.report(fact),
        }
    }
}

fn hash_of_property_names(shape: &Shape) -> Option<u64> {
    if shape.properties.is_empty() {
        return None;
    }
    Some(unordered(shape.properties.iter().map(|property| hash(&property.name))))
}
