//! A union's branches for one kind of value (one of `Types::KINDS`), simplified so that two spellings of the
//! same union give the same branches.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::contract::{EnumValue, Schema, Shape, Types};
use crate::syntax::NodeId;

/// A branch is compared with at most this many earlier groups of enums, which keeps the work linear.
const MAX_ENUM_GROUPS: usize = 16;

pub(super) type Branch = Arc<Shape>;

/// The shapes that take values of `kind`. In `anyOf: [integer, number]` the `integer` adds nothing, and is left out.
pub(super) fn shapes_for(schema: &Schema, kind: Types) -> Vec<Branch> {
    let mut shapes: Vec<Branch> =
        schema.shapes.iter().filter(|shape| shape.types.meets(kind)).cloned().collect();
    if kind != Types::NUMBER {
        return shapes;
    }
    let with_every_number: FxHashSet<Vec<NodeId>> = shapes
        .iter()
        .filter(|shape| takes_every_value(shape, kind, kind))
        .map(|shape| one_of_branches(shape))
        .collect();
    shapes.retain(|shape| {
        let is_plain_integer = shape.is_open_for(kind) && !shape.types.covers(kind);
        !is_plain_integer || !with_every_number.contains(&one_of_branches(shape))
    });
    shapes
}

/// The branch that the shape lies in, at each `oneOf` around it.
fn one_of_branches(shape: &Shape) -> Vec<NodeId> {
    shape.choices.iter().filter(|choice| choice.exclusive).map(|choice| choice.branch).collect()
}

/// `types` are some or all of `kind`.
fn takes_every_value(shape: &Shape, kind: Types, types: Types) -> bool {
    shape.is_open_for(kind) && shape.types.covers(types)
}

/// Groups the shapes by the branch that they lie in, at the union that is nested `depth` levels deep.
pub(super) fn by_branch(shapes: &[Branch], depth: usize) -> impl Iterator<Item = &[Branch]> {
    let branch = move |shape: &Branch| shape.choices.get(depth).map(|choice| choice.branch);
    shapes.chunk_by(move |a, b| branch(a).is_some() && branch(a) == branch(b))
}

/// The branches that decide about values of `kind`. A union of constants becomes one enum, and a branch that takes
/// every such value replaces the others. `overlapping` is whether a value may fit two branches of a `oneOf`.
pub(super) fn branches_for(schema: &Schema, kind: Types, overlapping: bool) -> Vec<Branch> {
    let shapes = shapes_for(schema, kind);
    if shapes.len() < 2 {
        return shapes;
    }
    let types = schema.types() & kind;
    let open: Vec<&Branch> = shapes.iter().filter(|shape| takes_every_value(shape, kind, types)).collect();
    if let Some(&first) = open.first() {
        // The other branches still matter if they declare parameters, or if a value that also fits one fails a `oneOf`.
        let others_matter = kind.meets(Types::OBJECT | Types::ARRAY) || (overlapping && open.len() == 1);
        if open.len() == shapes.len() || !others_matter {
            return vec![first.clone()];
        }
    }
    if overlapping { join_where_distinct(&shapes, kind, 0) } else { join_enums(shapes, kind) }
}

/// Like [`join_enums`], but branches that list the same value stay apart, since a `oneOf` refuses that value.
fn join_where_distinct(shapes: &[Branch], kind: Types, depth: usize) -> Vec<Branch> {
    let mut seen = FxHashSet::default();
    let mut values = shapes.iter().flat_map(|shape| shape.values.iter().flatten());
    if shapes.len() == 1 || values.all(|value| seen.insert(&value.key)) {
        return join_enums(shapes.to_vec(), kind);
    }
    by_branch(shapes, depth).flat_map(|group| join_where_distinct(group, kind, depth + 1)).collect()
}

/// Merges the branches that differ only in the values that they list.
fn join_enums(shapes: Vec<Branch>, kind: Types) -> Vec<Branch> {
    let mut groups: Vec<Vec<Branch>> = Vec::new();
    let mut without_enum = Vec::new();
    for shape in shapes {
        if shape.values.is_none() {
            without_enum.push(shape);
            continue;
        }
        match groups
            .iter_mut()
            .take(MAX_ENUM_GROUPS)
            .find(|group| differ_only_in_values(&group[0], &shape, kind))
        {
            Some(group) => group.push(shape),
            None => groups.push(vec![shape]),
        }
    }
    groups.iter().map(|group| merge_values(group)).chain(without_enum).collect()
}

fn differ_only_in_values(a: &Shape, b: &Shape, kind: Types) -> bool {
    if a.has_at_most_an_enum(kind) && b.has_at_most_an_enum(kind) {
        return true;
    }
    !kind.meets(Types::OBJECT | Types::ARRAY)
        && a.limits == b.limits
        && a.opaque.iter().map(|opaque| &opaque.nodes).eq(b.opaque.iter().map(|opaque| &opaque.nodes))
}

/// The first branch of the group, with the values and types of all.
fn merge_values(group: &[Branch]) -> Branch {
    if let [only] = group {
        return only.clone();
    }
    let mut values = Vec::new();
    for shape in group {
        match (shape.values.as_deref().unwrap_or_default(), shape.choices.last()) {
            // A revert adds or removes a constant together with its branch.
            ([constant], Some(choice)) => values.push(EnumValue { node: choice.branch, ..constant.clone() }),
            (listed, _) => values.extend_from_slice(listed),
        }
    }
    let types = group.iter().map(|shape| shape.types).collect();
    Arc::new(Shape { types, values: Some(values), ..Shape::clone(&group[0]) })
}
