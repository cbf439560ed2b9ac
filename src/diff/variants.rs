//! What tells the branches of a union apart, and how alike two of them are.

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::Side;
use super::differ::SchemaDiffer;
use crate::contract::{SchemaId, Shape, Types};
use crate::text::clip;

/// The properties that can have only one value, with that value.
pub(super) fn constants<'a>(shape: &'a Shape, side: &Side) -> Vec<(&'a str, String)> {
    let constant = |id: SchemaId| match &side.schemas.get(id).shapes[..] {
        [only] => only.values.as_ref().filter(|values| values.len() == 1).map(|values| values[0].key.clone()),
        _ => None,
    };
    shape
        .properties
        .iter()
        .filter_map(|property| Some((property.name.as_str(), constant(property.schema)?)))
        .collect()
}

/// How alike two branches are. `None` if they are different variants.
pub(super) fn likeness(
    old: &Shape,
    new: &Shape,
    kind: Types,
    differ: &SchemaDiffer<'_>,
    telling: &FxHashSet<(&str, String)>,
) -> Option<usize> {
    let groups = |shape: &Shape| shape.sites.iter().map(|site| site.0).collect::<FxHashSet<_>>();
    let shared_groups = groups(old).intersection(&groups(new)).count();
    if kind != Types::OBJECT {
        let item_types = |shape: &Shape, side: &Side| side.schemas.get(shape.items).types();
        let alike = [
            old.types & kind == new.types & kind,
            old.values.is_some() == new.values.is_some(),
            old.limits.formats == new.limits.formats,
            old.limits.patterns == new.limits.patterns,
            item_types(old, differ.old_side) == item_types(new, differ.new_side),
        ];
        return (old.types & kind)
            .meets(new.types)
            .then(|| 10 * alike.iter().filter(|&&same| same).count() + shared_groups);
    }
    let (was, is) = (constants(old, differ.old_side), constants(new, differ.new_side));
    let agrees = was.iter().any(|constant| telling.contains(constant) && is.contains(constant));
    let clashes =
        was.iter().any(|(name, value)| is.iter().any(|other| other.0 == *name && other.1 != *value));
    let names: FxHashSet<&str> = old.properties.iter().map(|property| property.name.as_str()).collect();
    let shared: Vec<_> =
        new.properties.iter().filter(|property| names.contains(property.name.as_str())).collect();
    let same_status = shared
        .iter()
        .take(64)
        .filter(|is| old.property(&is.name).is_some_and(|was| was.required == is.required))
        .count();
    let overlap = 2000 * shared.len() / (names.len() + new.properties.len()).max(1);
    let related = !shared.is_empty() || names.is_empty() || new.properties.is_empty();
    // Of a new union, the branch that needs nothing more stands for the old object.
    let needed: FxHashSet<&str> =
        old.properties.iter().filter(|own| own.required).map(|own| own.name.as_str()).collect();
    let takes_old_calls = differ.new_union.is_some()
        && new.properties.iter().all(|own| !own.required || needed.contains(own.name.as_str()));
    (agrees || (related && !clashes)).then_some(
        usize::from(agrees) * 10_000
            + usize::from(takes_old_calls) * 2000
            + overlap
            + same_status * 10
            + shared_groups,
    )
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

pub(super) fn stated(shape: &Shape, side: &Side) -> Value {
    shape
        .node()
        .map(|id| side.node(id))
        .filter(|node| node.size() < 200)
        .map_or(Value::Null, |node| node.to_value())
}
