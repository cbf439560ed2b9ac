//! Overlap between the branches of a `oneOf`. A value that fits two of them is refused, so a branch that allows
//! more can break a call.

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
const SEARCH_DEPTH: u8 = 2;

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

/// Whether some number, length or count lies within the bounds of both shapes.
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

/// False if the shape's types or bounds refuse the value.
fn may_hold(shape: &Shape, value: &Value) -> bool {
    let within = |measure: Measure| {
        measure.of(value).is_none_or(|size| {
            [false, true].iter().all(|&upper| shape.limits.bound(measure, upper).admits(size, upper))
        })
    };
    shape.types.meets(Types::of(value)) && Measure::ALL.into_iter().all(within)
}

/// False only if no value of these types fits both. `depth` is how many levels of children are still looked at.
fn may_overlap(a: &Shape, b: &Shape, types: Types, side: &Side, depth: u8) -> bool {
    let shared = a.live_types() & b.live_types() & types;
    if !enum_may_meet(a, b, shared) || !enum_may_meet(b, a, shared) {
        return false;
    }
    Types::KINDS.into_iter().filter(|&kind| shared.meets(kind)).any(|kind| match kind {
        Types::NUMBER => bounds_meet(a, b, Measure::Number),
        Types::STRING => bounds_meet(a, b, Measure::Length),
        Types::ARRAY => bounds_meet(a, b, Measure::Items) && first_items_may_overlap(a, b, side, depth),
        Types::OBJECT => may_take_required(a, b, side, depth) && may_take_required(b, a, side, depth),
        _ => true,
    })
}

/// False if `shape` has an enum, and `other` refuses each of its values that has one of these types.
fn enum_may_meet(shape: &Shape, other: &Shape, types: Types) -> bool {
    let Some(values) = &shape.values else { return true };
    let other_keys: Option<FxHashSet<&str>> =
        other.values.as_ref().map(|values| values.iter().map(|value| value.key.as_str()).collect());
    values.iter().any(|value| {
        types.meets(Types::of(&value.value))
            && may_hold(other, &value.value)
            && other_keys.as_ref().is_none_or(|keys| keys.contains(value.key.as_str()))
    })
}

fn children_may_overlap(a: SchemaId, b: SchemaId, side: &Side, depth: u8) -> bool {
    const MAX_PAIRS: usize = 400;
    let (a, b) = (side.schemas.get(a), side.schemas.get(b));
    if depth == 0 || a.shapes.len() * b.shapes.len() > MAX_PAIRS {
        return true;
    }
    a.shapes.iter().any(|a| b.shapes.iter().any(|b| may_overlap(a, b, Types::ANY, side, depth - 1)))
}

fn first_items_may_overlap(a: &Shape, b: &Shape, side: &Side, depth: u8) -> bool {
    let both_take_no_items =
        [a, b].iter().all(|shape| shape.limits.bound(Measure::Items, false).admits(0.0, false));
    let [first_of_a, first_of_b] = [a, b].map(|shape| shape.prefix.first().copied().unwrap_or(shape.items));
    both_take_no_items || children_may_overlap(first_of_a, first_of_b, side, depth)
}

/// False if `other` refuses every value of some property that `shape` requires.
fn may_take_required(shape: &Shape, other: &Shape, side: &Side, depth: u8) -> bool {
    let has_patterns = other.opaque.iter().any(|opaque| opaque.keyword == "patternProperties");
    let mut required = shape.properties.iter().filter(|property| property.required).take(64);
    required.all(|property| match other.property(&property.name) {
        Some(counterpart) => children_may_overlap(property.schema, counterpart.schema, side, depth),
        None => has_patterns || children_may_overlap(property.schema, other.rest, side, depth),
    })
}

/// Whether no two branches can overlap, because each is a list of values that no other has, or is an object with
/// its own value for one required property: the tag.
fn is_discriminated(schema: &Schema, side: &Side) -> bool {
    let tag = schema.shapes.iter().find_map(|shape| constants(shape, side).first().map(|&(name, _)| name));
    let (mut seen_values, mut seen_tags) = (FxHashSet::default(), FxHashSet::default());
    schema.shapes.iter().all(|shape| {
        if let Some(values) = &shape.values {
            return values
                .iter()
                .all(|value| !value.value.is_object() && seen_values.insert(value.key.as_str()));
        }
        if shape.types == Types::NULL {
            return seen_values.insert("null");
        }
        let Some((name, value)) = constants(shape, side).into_iter().find(|&(name, _)| Some(name) == tag)
        else {
            return false;
        };
        let is_required = shape.property(name).is_some_and(|property| property.required);
        shape.types == Types::OBJECT && is_required && seen_tags.insert(value)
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
    // Pairs of branches are counted, and not of shapes, so that it does not matter how a branch spells a union.
    let mut overlaps = FxHashSet::default();
    for (index, a) in schema.shapes.iter().enumerate() {
        for b in &schema.shapes[..index] {
            if let Some(branches) = rival_branches(a, b)
                && may_overlap(a, b, types, side, SEARCH_DEPTH)
            {
                overlaps.insert(branches);
            }
        }
    }
    overlaps.len()
}

/// The kinds of which the `oneOf` refuses every value, because two branches take them all. For instance, every
/// string fits two branches that have `properties` and no `type`.
fn kinds_that_always_overlap(schema: &Schema) -> Types {
    let mut choices = schema.shapes.iter().flat_map(|shape| &shape.choices);
    let outermost = schema.shapes.first().and_then(|shape| shape.choices.first()).map(|choice| choice.union);
    let only_outermost_is_one_of =
        choices.all(|choice| choice.exclusive == (Some(choice.union) == outermost));
    if !only_outermost_is_one_of {
        return Types::NONE;
    }
    let mut kinds = Types::NONE;
    for kind in Types::KINDS {
        let mut open =
            schema.shapes.iter().filter(|shape| shape.types.covers(kind) && shape.is_open_for(kind));
        if let Some(first) = open.next()
            && open.any(|other| rival_branches(first, other).is_some())
        {
            kinds = kinds | kind;
        }
    }
    kinds
}

/// A hash of the shapes of one kind. It changes with their nesting only where branches of a `oneOf` may overlap,
/// since elsewhere the nesting does not affect which values pass.
fn arrangement(shapes: &[Branch], kind: Types, side: &Side, depth: usize) -> u64 {
    if let [only] = shapes {
        let listed = |all: &Vec<EnumValue>| {
            all.iter().filter(|one| kind.meets(Types::of(&one.value))).cloned().collect()
        };
        let values = only.values.as_ref().map(listed);
        return side.shape_fingerprint(&Shape { types: only.types & kind, values, ..Shape::clone(only) });
    }
    let runs: Vec<&[Branch]> = by_branch(shapes, depth).collect();
    let meet = |a: &[Branch], b: &[Branch]| {
        a.iter().any(|a| b.iter().any(|b| may_overlap(a, b, kind, side, SEARCH_DEPTH)))
    };
    let is_contested =
        shapes.first().and_then(|shape| shape.choices.get(depth)).is_some_and(|choice| choice.exclusive)
            && (shapes.len() > MAX_CHECKED_BRANCHES
                || runs.iter().enumerate().any(|(index, a)| runs[..index].iter().any(|b| meet(a, b))));
    let parts = runs.iter().map(|run| arrangement(run, kind, side, depth + 1));
    if is_contested { hash(unordered(parts.map(hash))) } else { unordered(parts) }
}

impl SchemaDiffer<'_> {
    /// Whether values of this kind may now be refused for fitting two branches. That is so if more branches overlap.
    /// In nested unions with a branch that takes every value, counting is not enough, and any other nesting counts.
    fn may_overlap_more(&self, kind: Types) -> bool {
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
        let (refused_before, refused_now) =
            (kinds_that_always_overlap(&self.old), kinds_that_always_overlap(&self.new));
        let counted = Types::JSON - (refused_before & refused_now);
        let before = count_overlaps(&self.old, counted, self.old_side);
        let after = count_overlaps(&self.new, counted, self.new_side);
        let union = self.new.shapes.iter().flat_map(|shape| &shape.choices).find(|choice| choice.exclusive);
        let mut fact = Fact::says(Rule::UnprovenChange, "has a `oneOf` whose branches may now overlap");
        fact.at = union.map(|choice| self.new_side.node(choice.union).label_range());
        fact.note = Some("A value that fits two branches of a `oneOf` is rejected.".to_owned());
        let fact = fact.undone_by(Undo::Layout);
        let itself = [(self.pair.old, self.pair.new)];
        let overlaps_more = |&kind: &Types| counted.meets(kind) && self.may_overlap_more(kind);
        if after > before
            || !(refused_now - refused_before - Types::CUSTOM).is_empty()
            || (after > 0 && Types::KINDS.iter().any(overlaps_more))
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
