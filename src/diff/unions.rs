//! Which branch of the old schema is which of the new, type by type.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::branches::{Branch, branches_for};
use super::differ::{Effects, SchemaDiffer};
use super::fingerprint::{hash, unordered};
use super::matching::{Matcher, Version};
use super::new_union::NewUnion;
use super::variants::{constants, label, likeness, stated};
use super::{Fact, Undo};
use crate::contract::{Shape, Types};
use crate::rules::Rule;
use crate::syntax::NodeId;

impl SchemaDiffer<'_> {
    pub(super) fn compare_branches(&mut self) {
        let (old, new) = (self.old.clone(), self.new.clone());
        let overlapping = self.compare_overlaps();
        let mut matched: Vec<(Branch, Branch, Types)> = Vec::new();
        for kind in Types::KINDS {
            let was = branches_for(&old, kind, overlapping);
            let is = branches_for(&new, kind, overlapping);
            let pairs = match (&was[..], &is[..]) {
                _ if (kind & (old.types() | new.types())).is_empty() => continue,
                _ if kind == Types::CUSTOM && self.retyped.meets(kind) => continue,
                ([], _) | (_, []) => {
                    self.compare_lone_values(&was, &is, kind);
                    continue;
                }
                ([was], [is]) => vec![(was.clone(), is.clone())],
                _ => self.match_branches(was, is, kind),
            };
            for (was, is) in pairs {
                let same = |pair: &&mut (Branch, Branch, Types)| {
                    Arc::ptr_eq(&pair.0, &was) && Arc::ptr_eq(&pair.1, &is)
                };
                match matched.iter_mut().take(8).find(same) {
                    Some(pair) => pair.2 = pair.2 | kind,
                    None => matched.push((was, is, kind)),
                }
            }
        }
        for (was, is, kinds) in matched {
            self.compare_shapes(&was, &is, kinds);
            if was.values.is_none() || is.values.is_none() {
                self.compare_branch_notes(&was, &is);
            }
        }
        self.compare_value_notes();
    }

    /// Values of a kind that only one side has, where no `type` made that so: an enum did.
    fn compare_lone_values(&mut self, was: &[Branch], is: &[Branch], kind: Types) {
        let other = if was.is_empty() { self.old.shapes.first() } else { self.new.shapes.first() };
        let Some(other) = other.filter(|_| !self.retyped.meets(kind) && kind != Types::CUSTOM) else {
            return;
        };
        let other = match other.values {
            Some(_) => other.clone(),
            None => Arc::new(Shape { values: Some(Vec::new()), ..Shape::clone(other) }),
        };
        was.iter().for_each(|was| self.compare_enums(was, &other, kind));
        is.iter().for_each(|is| self.compare_enums(&other, is, kind));
    }

    fn match_branches(&mut self, old: Vec<Branch>, new: Vec<Branch>, kind: Types) -> Vec<(Branch, Branch)> {
        let (old_side, new_side) = (self.old_side, self.new_side);
        let mut counts = FxHashMap::default();
        old.iter()
            .flat_map(|shape| constants(shape, old_side))
            .for_each(|constant| *counts.entry(constant).or_insert(0) += 1);
        let telling: FxHashSet<_> =
            counts.into_iter().filter(|entry| entry.1 == 1).map(|entry| entry.0).collect();
        if old.len() == 1 && kind == Types::OBJECT && !self.pair.in_output {
            self.new_union = Some(NewUnion::of(&new));
        }
        let mut unpaired = Matcher::new(old.iter().enumerate(), new.iter().enumerate());
        let side = |version: Version| version.of(old_side, new_side);
        let mut pairs = unpaired.by_key(|(_, shape), version| Some(side(version).shape_fingerprint(shape)));
        if !unpaired.are_few() {
            pairs.extend(unpaired.by_key(|(_, shape), version| {
                constants(shape, side(version)).into_iter().find(|tag| telling.contains(tag))
            }));
        }
        if !unpaired.are_few() {
            let names =
                |shape: &Shape| unordered(shape.properties.iter().map(|property| hash(&property.name)));
            let are_alike = |(_, was): (usize, &Branch), (_, is): (usize, &Branch)| {
                likeness(was, is, kind, self, &telling).is_some()
            };
            pairs.extend(
                unpaired.by_key_if(
                    |(_, shape), _| (!shape.properties.is_empty()).then(|| names(shape)),
                    are_alike,
                ),
            );
        }
        pairs.extend(unpaired.by_score(|(from, was), (to, is)| {
            Some((likeness(was, is, kind, self, &telling)?, Reverse(from.abs_diff(to))))
        }));

        let retyped = self.retyped;
        let is_variant = |(_, shape): &(usize, &Branch)| !retyped.covers(shape.types & kind);
        let into = self.new.shapes.iter().find_map(|shape| shape.choices.last()).map(|choice| choice.union);
        for (_, gone) in unpaired.old.into_iter().filter(is_variant) {
            // Under `unevaluated…`, a branch does more than let values in.
            let may_be_absorbed =
                new.len() <= 50 && gone.opaque.iter().all(|opaque| opaque.evaluated.is_none());
            let others = if may_be_absorbed { &new[..] } else { &[] };
            let wider = others
                .iter()
                .filter_map(|is| Some((likeness(gone, is, kind, self, &telling)?, is)))
                .max_by_key(|found| found.0);
            // A parameter that only the other branch declares could have any value in this one.
            let names: FxHashSet<&str> = gone.properties.iter().map(|own| own.name.as_str()).collect();
            let asks_no_more =
                |wider: &&Branch| wider.properties.iter().all(|own| names.contains(own.name.as_str()));
            self.report_variant_removed(gone, wider.map(|found| found.1).filter(asks_no_more), kind, into);
        }
        let was_union = old.iter().any(|shape| !shape.choices.is_empty());
        for (_, added) in unpaired.new.into_iter().filter(is_variant) {
            let fact =
                Fact::says(Rule::VariantAdded, format!("gained the variant {}", label(added, new_side)))
                    .values((), stated(added, new_side));
            let undo = added.choices.last().filter(|_| was_union).map_or(Undo::Layout, |choice| {
                Undo::Items { lost: Vec::new(), gained: vec![choice.branch], into: Some(choice.union) }
            });
            self.report(Fact {
                at: added.node().map(|id| new_side.node(id).label_range()),
                ..fact.undone_by(undo)
            });
        }
        let pairs: Vec<_> = pairs.into_iter().map(|((_, was), (_, is))| (was.clone(), is.clone())).collect();
        for (was, is) in
            pairs.iter().filter(|(was, is)| kind == Types::NUMBER && was.types & kind != is.types & kind)
        {
            self.report_branch_retyped(was, is);
        }
        pairs
    }

    /// One of several number branches went between `integer` and `number`, and the union's types did not.
    fn report_branch_retyped(&mut self, was: &Branch, is: &Branch) {
        if !self.retyped.meets(Types::NUMBER) {
            let [tighter, looser] =
                [(was, is), (is, was)].map(|(from, to)| !to.types.covers(from.live_types() & Types::NUMBER));
            let sides = [was, is].map(|shape| ("type", shape.types.to_string().into()));
            self.limit_changed(
                [was, is],
                [tighter, looser],
                sides,
                Self::entries(was, is, |group| group == crate::contract::KeywordGroup::Type),
            );
        }
    }

    /// A branch that another one takes in is not lost.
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
