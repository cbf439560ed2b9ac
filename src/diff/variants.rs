//! What tells the branches of a union apart, and how alike two of them are.

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::Side;
use super::differ::SchemaDiffer;
use crate::contract::{Shape, Types};
use crate::text::clip;

/// The name of a property that can have only one value, and that value as JSON.
pub(super) type Constant<'a> = (&'a str, String);

pub(super) fn constants<'a>(shape: &'a Shape, side: &Side) -> Vec<Constant<'a>> {
    let mut found = Vec::new();
    for property in &shape.properties {
        if let [only_shape] = &side.schemas.get(property.schema).shapes[..]
            && let Some([only_value]) = only_shape.values.as_deref()
        {
            found.push((property.name.as_str(), only_value.key.clone()));
        }
    }
    found
}

/// A score for how alike two branches are. `None` if they are different variants. `unique_constants` are those that
/// only one old branch has.
pub(super) fn likeness(
    old: &Shape,
    new: &Shape,
    kind: Types,
    differ: &SchemaDiffer<'_>,
    unique_constants: &FxHashSet<Constant<'_>>,
) -> Option<usize> {
    let score = if kind == Types::OBJECT {
        object_likeness(old, new, differ, unique_constants)?
    } else {
        scalar_or_array_likeness(old, new, kind, differ)?
    };
    // The keywords that both use break ties.
    let [old_groups, new_groups] =
        [old, new].map(|shape| shape.sites.iter().map(|&(group, _)| group).collect::<FxHashSet<_>>());
    Some(score + old_groups.intersection(&new_groups).count())
}

fn scalar_or_array_likeness(
    old: &Shape,
    new: &Shape,
    kind: Types,
    differ: &SchemaDiffer<'_>,
) -> Option<usize> {
    if !(old.types & kind).meets(new.types) {
        return None;
    }
    let agreements = [
        old.types & kind == new.types & kind,
        old.values.is_some() == new.values.is_some(),
        old.limits.formats == new.limits.formats,
        old.limits.patterns == new.limits.patterns,
        differ.old_side.schemas.get(old.items).types() == differ.new_side.schemas.get(new.items).types(),
    ];
    Some(10 * agreements.iter().filter(|&&agrees| agrees).count())
}

fn object_likeness(
    old: &Shape,
    new: &Shape,
    differ: &SchemaDiffer<'_>,
    unique_constants: &FxHashSet<Constant<'_>>,
) -> Option<usize> {
    let (was, is) = (constants(old, differ.old_side), constants(new, differ.new_side));
    let has_same_tag =
        was.iter().any(|constant| unique_constants.contains(constant) && is.contains(constant));
    let has_other_tag = was
        .iter()
        .any(|(name, value)| is.iter().any(|(new_name, new_value)| new_name == name && new_value != value));
    let old_names: FxHashSet<&str> = old.properties.iter().map(|property| property.name.as_str()).collect();
    let shared: Vec<_> =
        new.properties.iter().filter(|property| old_names.contains(property.name.as_str())).collect();
    let is_unrelated = shared.is_empty() && !old_names.is_empty() && !new.properties.is_empty();
    if !has_same_tag && (has_other_tag || is_unrelated) {
        return None;
    }

    // The share of common names counts up to 1,000.
    let mut score = 2000 * shared.len() / (old_names.len() + new.properties.len()).max(1);
    for property in shared.iter().take(64) {
        if old.property(&property.name).is_some_and(|was| was.required == property.required) {
            score += 10;
        }
    }
    // Of a new union, the branch that requires nothing more stands for the old object.
    if differ.new_union.is_some() && required_names(new).is_subset(&required_names(old)) {
        score += 2000;
    }
    if has_same_tag {
        score += 10_000;
    }
    Some(score)
}

fn required_names(shape: &Shape) -> FxHashSet<&str> {
    shape
        .properties
        .iter()
        .filter(|property| property.required)
        .map(|property| property.name.as_str())
        .collect()
}

/// A few words that tell a branch from its siblings.
pub(super) fn label(shape: &Shape, side: &Side) -> String {
    let names =
        shape.properties.iter().take(4).map(|property| property.name.as_str()).collect::<Vec<_>>().join(", ");
    let text = match constants(shape, side).first() {
        Some((name, value)) => format!("{name} = {value}"),
        None if !names.is_empty() => format!("{{{names}}}"),
        None => stated(shape, side).to_string(),
    };
    clip(&text, 80)
}

/// The branch as it is written, or null if it is too large to show.
pub(super) fn stated(shape: &Shape, side: &Side) -> Value {
    shape
        .node()
        .map(|id| side.node(id))
        .filter(|node| node.size() < 200)
        .map_or(Value::Null, |node| node.to_value())
}
