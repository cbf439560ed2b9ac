//! A union's branches for one kind of value, in a form that does not depend on how it is spelled.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::contract::{EnumValue, Schema, Shape, Types};

pub(super) type Branch = Arc<Shape>;

/// The shapes that take values of `kind`, without an `integer` that an `anyOf` has beside a plain `number`.
pub(super) fn shapes_for(schema: &Schema, kind: Types) -> Vec<Branch> {
    let rivalries = |shape: &Shape| {
        Vec::from_iter(shape.choices.iter().filter(|choice| choice.exclusive).map(|choice| choice.branch))
    };
    let all = schema.shapes.iter().filter(|shape| shape.types.meets(kind));
    let is_plain = |shape: &Branch| kind == Types::NUMBER && shape.is_open_for(kind);
    let numbers = all.clone().filter(|shape| is_plain(shape) && shape.types.covers(kind));
    let numbers: FxHashSet<_> = numbers.map(|shape| rivalries(shape)).collect();
    let is_idle =
        |shape: &Branch| is_plain(shape) && !shape.types.covers(kind) && numbers.contains(&rivalries(shape));
    all.filter(|shape| !is_idle(shape)).cloned().collect()
}

/// The runs of shapes that take one branch of the union at this depth.
pub(super) fn by_branch(shapes: &[Branch], depth: usize) -> impl Iterator<Item = &[Branch]> {
    let branch = move |shape: &Branch| shape.choices.get(depth).map(|choice| choice.branch);
    shapes.chunk_by(move |a, b| branch(a).is_some() && branch(a) == branch(b))
}

/// The branches that decide about values of `kind`: a union of constants is one enum, and a
/// branch that takes every such value leaves the others nothing to say.
pub(super) fn branches_for(schema: &Schema, kind: Types, overlapping: bool) -> Vec<Branch> {
    let all = shapes_for(schema, kind);
    if all.len() < 2 {
        return all;
    }
    let has_parts = kind.meets(Types::OBJECT | Types::ARRAY);
    let types = schema.types() & kind;
    let takes_all = |shape: &&Branch| shape.is_open_for(kind) && shape.types.covers(types);
    let open = all.iter().filter(takes_all).count();
    if let Some(first) = all.iter().find(takes_all)
        && (open == all.len() || (!has_parts && (!overlapping || open > 1)))
    {
        return vec![first.clone()];
    }
    if overlapping { join_where_distinct(&all, kind, 0) } else { join_enums(all, kind) }
}

/// A value that two branches of a `oneOf` list is in neither, so such branches stay apart.
fn join_where_distinct(shapes: &[Branch], kind: Types, depth: usize) -> Vec<Branch> {
    let mut seen = FxHashSet::default();
    let mut values = shapes.iter().flat_map(|shape| shape.values.iter().flatten());
    match shapes.len() == 1 || values.all(|value| seen.insert(&value.key)) {
        true => join_enums(shapes.to_vec(), kind),
        false => by_branch(shapes, depth).flat_map(|run| join_where_distinct(run, kind, depth + 1)).collect(),
    }
}

fn join_enums(all: Vec<Branch>, kind: Types) -> Vec<Branch> {
    let has_parts = kind.meets(Types::OBJECT | Types::ARRAY);
    let same_demands = |a: &Shape, b: &Shape| match has_parts || (a.only_lists(kind) && b.only_lists(kind)) {
        true => a.only_lists(kind) && b.only_lists(kind),
        false => {
            a.limits == b.limits && a.opaque.iter().map(|o| &o.nodes).eq(b.opaque.iter().map(|o| &o.nodes))
        }
    };
    let (mut enums, mut others): (Vec<Vec<Branch>>, _) = (Vec::new(), Vec::new());
    for shape in all {
        match enums.iter_mut().take(16).find(|lists| same_demands(&lists[0], &shape)) {
            _ if shape.values.is_none() => others.push(shape),
            Some(lists) => lists.push(shape),
            None => enums.push(vec![shape]),
        }
    }
    enums.iter().map(|lists| one_enum(lists)).chain(others).collect()
}

/// Joins branches that differ only in the values that they list.
fn one_enum(lists: &[Branch]) -> Branch {
    if let [only] = lists {
        return only.clone();
    }
    let values = lists.iter().flat_map(|shape| {
        let values = shape.values.as_deref().unwrap_or_default();
        // A constant comes and goes with its whole branch.
        let branch = shape.choices.last().filter(|_| values.len() == 1).map(|choice| choice.branch);
        values.iter().map(move |value| EnumValue { node: branch.unwrap_or(value.node), ..value.clone() })
    });
    let types = lists.iter().map(|shape| shape.types).collect();
    Arc::new(Shape { types, values: Some(values.collect()), ..Shape::clone(&lists[0]) })
}
