//! A value that fits two branches of a `oneOf` fails it. So there, allowing more can break a call.

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::branches::{Branch, by_branch, shapes_for};
use super::differ::{Effects, SchemaDiffer};
use super::fingerprint::{hash, unordered};
use super::pair_result::{Consequence, Guard};
use super::variants::constants;
use super::{Fact, Side, Undo};
use crate::contract::{EnumValue, Measure, Schema, SchemaId, Shape, Types};
use crate::rules::Rule;
use crate::syntax::NodeId;

/// Past this many branches without a discriminator, they are taken to overlap.
const MAX_CHECKED_BRANCHES: usize = 100;
/// How far into two branches a difference is looked for.
const DEPTH: u8 = 2;

fn count_one_ofs(schema: &Schema) -> usize {
    let choices = schema.shapes.iter().flat_map(|shape| &shape.choices);
    choices.filter(|choice| choice.exclusive).map(|choice| choice.union).collect::<FxHashSet<_>>().len()
}

fn is_exclusive(schema: &Schema) -> bool {
    schema.shapes.iter().flat_map(|shape| &shape.choices).any(|choice| choice.exclusive)
}

/// The two branches of one `oneOf` that the shapes lie in, if there are such.
fn rival_branches(a: &Shape, b: &Shape) -> Option<[NodeId; 2]> {
    a.choices.iter().filter(|x| x.exclusive).find_map(|x| {
        b.choices.iter().find(|y| x.union == y.union && x.branch != y.branch).map(|y| [x.branch, y.branch])
    })
}

fn bounds_meet(a: &Shape, b: &Shape, measure: Measure) -> bool {
    let integers = measure != Measure::Number || !(a.types & b.types).meets(Types::FRACTION);
    let bound = |shape: &Shape, upper| {
        if integers {
            shape.limits.bound(measure, upper).on_integers()
        } else {
            shape.limits.bound(measure, upper)
        }
    };
    [(a, b), (b, a)].into_iter().all(|(low, high)| {
        let (lower, upper) = (bound(low, false), bound(high, true));
        lower.signed < -upper.signed
            || (lower.signed == -upper.signed && !lower.exclusive && !upper.exclusive)
    })
}

fn may_hold(shape: &Shape, value: &Value) -> bool {
    let within = |measure: Measure| {
        measure.of(value).is_none_or(|size| {
            [false, true].iter().all(|&upper| shape.limits.bound(measure, upper).admits(size, upper))
        })
    };
    shape.types.meets(Types::of(value)) && Measure::ALL.into_iter().all(within)
}

/// False only if no value of these types fits both.
fn may_overlap(a: &Shape, b: &Shape, types: Types, side: &Side, depth: u8) -> bool {
    let shared = a.live_types() & b.live_types() & types;
    let listed = |this: &Shape, other: &Shape| {
        let others: Option<FxHashSet<&str>> =
            other.values.as_ref().map(|values| values.iter().map(|value| value.key.as_str()).collect());
        this.values.as_ref().is_none_or(|values| {
            values.iter().any(|value| {
                shared.meets(Types::of(&value.value))
                    && may_hold(other, &value.value)
                    && others.as_ref().is_none_or(|keys| keys.contains(value.key.as_str()))
            })
        })
    };
    let children_meet = |x: SchemaId, y: SchemaId| {
        let (x, y) = (side.schemas.get(x), side.schemas.get(y));
        depth == 0
            || x.shapes.len() * y.shapes.len() > 400
            || x.shapes
                .iter()
                .any(|x| y.shapes.iter().any(|y| may_overlap(x, y, Types::ANY, side, depth - 1)))
    };
    let required_fit = |this: &Shape, other: &Shape| {
        this.properties.iter().filter(|property| property.required).take(64).all(|property| {
            match other.property(&property.name) {
                Some(counterpart) => children_meet(property.schema, counterpart.schema),
                None => {
                    other.opaque.iter().any(|opaque| opaque.keyword == "patternProperties")
                        || children_meet(property.schema, other.rest)
                }
            }
        })
    };
    let first_items_fit = || {
        let may_be_empty = |shape: &Shape| shape.limits.bound(Measure::Items, false).admits(0.0, false);
        let first = |shape: &Shape| shape.prefix.first().copied().unwrap_or(shape.items);
        (may_be_empty(a) && may_be_empty(b)) || children_meet(first(a), first(b))
    };
    let kind_meets = |kind: Types| match kind {
        Types::NUMBER => bounds_meet(a, b, Measure::Number),
        Types::STRING => bounds_meet(a, b, Measure::Length),
        Types::ARRAY => bounds_meet(a, b, Measure::Items) && first_items_fit(),
        Types::OBJECT => required_fit(a, b) && required_fit(b, a),
        _ => true,
    };
    listed(a, b)
        && listed(b, a)
        && Types::KINDS.into_iter().any(|kind| shared.meets(kind) && kind_meets(kind))
}

/// Whether each branch is a list of values or has a required constant, and no two are the same.
fn is_discriminated(schema: &Schema, side: &Side) -> bool {
    let first =
        schema.shapes.iter().find_map(|shape| constants(shape, side).first().map(|constant| constant.0));
    let mut seen = FxHashSet::default();
    schema.shapes.iter().all(|shape| match &shape.values {
        Some(values) => {
            values.iter().all(|value| !value.value.is_object() && seen.insert((true, value.key.clone())))
        }
        None if shape.types == Types::NULL => seen.insert((true, "null".to_owned())),
        None => {
            let is_tag = |constant: &(&str, String)| {
                Some(constant.0) == first && shape.property(constant.0).is_some_and(|tag| tag.required)
            };
            shape.types == Types::OBJECT
                && constants(shape, side)
                    .into_iter()
                    .find(is_tag)
                    .is_some_and(|tag| seen.insert((false, tag.1)))
        }
    })
}

/// How many pairs of a `oneOf`'s branches may share a value of these types.
fn count_overlaps(schema: &Schema, types: Types, side: &Side) -> usize {
    if !is_exclusive(schema) || is_discriminated(schema, side) {
        return 0;
    }
    if schema.shapes.len() > MAX_CHECKED_BRANCHES {
        return schema.shapes.len().pow(2);
    }
    let pairs = schema
        .shapes
        .iter()
        .enumerate()
        .flat_map(|(index, a)| schema.shapes[..index].iter().map(move |b| (a, b)));
    // By branch and not by shape, so that it does not matter how a branch spells its own union.
    let overlaps =
        pairs.filter_map(|(a, b)| rival_branches(a, b).filter(|_| may_overlap(a, b, types, side, DEPTH)));
    overlaps.collect::<FxHashSet<_>>().len()
}

/// The kinds of which no value passes, since two branches take every one. Untyped object branches do that to strings.
fn saturated(schema: &Schema) -> Types {
    let outermost = schema.shapes.first().and_then(|shape| shape.choices.first()).map(|choice| choice.union);
    let is_one_flat_union = schema.shapes.iter().all(|shape| {
        shape.choices.iter().all(|choice| choice.exclusive == (Some(choice.union) == outermost))
    });
    let takes_all = |kind: Types| {
        let mut open =
            schema.shapes.iter().filter(|shape| shape.types.covers(kind) && shape.is_open_for(kind));
        is_one_flat_union
            && open.next().is_some_and(|first| open.any(|other| rival_branches(first, other).is_some()))
    };
    Types::KINDS.into_iter().filter(|&kind| takes_all(kind)).collect()
}

/// A hash of the shapes of one kind that shows which of them a `oneOf` sets against each other.
fn arrangement(shapes: &[Branch], kind: Types, side: &Side, depth: usize) -> u64 {
    if let [only] = shapes {
        let listed = |all: &Vec<EnumValue>| {
            all.iter().filter(|one| kind.meets(Types::of(&one.value))).cloned().collect()
        };
        let values = only.values.as_ref().map(listed);
        return side.shape_fingerprint(&Shape { types: only.types & kind, values, ..Shape::clone(only) });
    }
    let runs: Vec<&[Branch]> = by_branch(shapes, depth).collect();
    let meet =
        |a: &[Branch], b: &[Branch]| a.iter().any(|a| b.iter().any(|b| may_overlap(a, b, kind, side, DEPTH)));
    let is_contested =
        shapes.first().and_then(|shape| shape.choices.get(depth)).is_some_and(|choice| choice.exclusive)
            && (shapes.len() > MAX_CHECKED_BRANCHES
                || runs.iter().enumerate().any(|(index, a)| runs[..index].iter().any(|b| meet(a, b))));
    let parts = runs.iter().map(|run| arrangement(run, kind, side, depth + 1));
    if is_contested { hash(unordered(parts.map(hash))) } else { unordered(parts) }
}

impl SchemaDiffer<'_> {
    /// Whether more branches overlap on this kind. In a union inside a union, a branch that takes every
    /// value may be cancelled by another and cannot stand for the rest, so any other arrangement counts too.
    fn rearranges_rivals(&self, kind: Types) -> bool {
        let [was, is] = [&self.old, &self.new].map(|schema| shapes_for(schema, kind));
        let any = |test: &dyn Fn(&Branch) -> bool| was.iter().chain(&is).any(test);
        let before = count_overlaps(&self.old, kind, self.old_side);
        let after = count_overlaps(&self.new, kind, self.new_side);
        let may_cancel =
            before > 0 && any(&|shape| shape.choices.len() > 1) && any(&|shape| shape.is_open_for(kind));
        let differs =
            || arrangement(&was, kind, self.old_side, 0) != arrangement(&is, kind, self.new_side, 0);
        !was.is_empty() && !is.is_empty() && (after > before || (may_cancel && differs()))
    }

    /// Reports a `oneOf` whose branches may now overlap. Returns whether either side has such branches.
    pub(super) fn compare_overlaps(&mut self) -> bool {
        if !is_exclusive(&self.old) && !is_exclusive(&self.new) {
            return false;
        }
        let (dead_before, dead_now) = (saturated(&self.old), saturated(&self.new));
        let counted = Types::JSON - (dead_before & dead_now);
        let before = count_overlaps(&self.old, counted, self.old_side);
        let after = count_overlaps(&self.new, counted, self.new_side);
        let union = self.new.shapes.iter().flat_map(|shape| &shape.choices).find(|choice| choice.exclusive);
        let mut fact = Fact::says(Rule::UnprovenChange, "has a `oneOf` whose branches may now overlap");
        fact.at = union.map(|choice| self.new_side.node(choice.union).label_range());
        fact.note = Some("A value that fits two branches of a `oneOf` is rejected.".to_owned());
        let fact = fact.undone_by(Undo::Layout);
        let itself = [(self.pair.old, self.pair.new)];
        let is_rearranged = |&kind: &Types| counted.meets(kind) && self.rearranges_rivals(kind);
        if after > before
            || !(dead_now - dead_before - Types::CUSTOM).is_empty()
            || (after > 0 && Types::KINDS.iter().any(is_rearranged))
        {
            self.report(fact);
        } else if after > 0 {
            // An inner `oneOf` takes more when one of its branches takes less.
            let is_nested = count_one_ofs(&self.old) > 1;
            self.guard(
                itself,
                if is_nested { Effects::LOOSENS | Effects::TIGHTENS } else { Effects::LOOSENS },
                fact,
            );
        }
        if before > after && count_one_ofs(&self.new) < count_one_ofs(&self.old) && self.new.shapes.len() > 1
        {
            self.report(
                Fact::says(Rule::ConstraintRelaxed, "relaxed: oneOf → anyOf")
                    .values("oneOf", "anyOf")
                    .undone_by(Undo::Layout),
            );
        } else if before > after {
            // A branch that takes less frees the values that it used to share.
            self.found.guards.push(Guard {
                watched: vec![self.pair],
                trips_on: Effects::TIGHTENS,
                then: Consequence::Loosen,
            });
        }
        before + after > 0
    }
}
