//! Values that an enum lost or gained. A parameter gets one finding for all of them.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::differ::SchemaDiffer;
use super::{Comparison, Difference, Fact, Undo};
use crate::contract::{EnumValue, KeywordGroup, Schema, Shape, Types, standard_keyword};
use crate::rules::Rule;
use crate::syntax::Node;
use crate::text::clip;

/// Enums of up to this many values, old and new together, are always given whole in `before` and `after`.
const SHORT_LIST: usize = 64;
/// Longer ones are given whole while a comparison's findings list no more values than this in all, or no more than
/// its two files have nodes.
const MAX_LISTED: usize = 50_000;
/// The detail that marks `before` and `after` as holding only the first values that differ.
const TRUNCATED: &str = "truncated";

/// A value's key, which has every digit of a large integer, and the value.
type KeyedValue = (String, Value);

#[derive(Default)]
pub(super) struct EnumChanges {
    lost: Vec<KeyedValue>,
    gained: Vec<KeyedValue>,
    /// An enum now limits what was an open set of values.
    imposed: bool,
    /// The other way round.
    lifted: bool,
    undo: Vec<Undo>,
    shapes: Option<[Arc<Shape>; 2]>,
}

impl EnumChanges {
    pub fn is_empty(&self) -> bool {
        self.lost.is_empty() && self.gained.is_empty() && !self.imposed && !self.lifted
    }
}

/// All the values of a type that has few.
fn every_value(kind: Types) -> Option<Vec<Value>> {
    match kind {
        Types::NULL => Some(vec![Value::Null]),
        Types::BOOLEAN => Some(vec![true.into(), false.into()]),
        _ => None,
    }
}

/// The values of the whole schema, or null where it lists none.
fn all_values(schema: &Schema) -> Value {
    let lists: Vec<_> = schema.shapes.iter().filter_map(|shape| shape.values.as_ref()).collect();
    if lists.is_empty() {
        Value::Null
    } else {
        lists.into_iter().flatten().map(|value| value.value.clone()).collect()
    }
}

fn values_of(schema: &Schema) -> impl Iterator<Item = &EnumValue> {
    schema.shapes.iter().flat_map(|shape| shape.values.iter().flatten())
}

fn set_lists(fact: &mut Fact, [before, after]: [Value; 2]) {
    fact.details =
        [("old".to_owned(), before.clone()), ("new".to_owned(), after.clone())].into_iter().collect();
    (fact.before, fact.after) = (before, after);
}

/// Replaces truncated lists of values with whole ones, unless so many tools share those that the report would be far
/// larger than the files.
pub(super) fn list_long_enums(comparison: &Comparison, differences: &mut [Difference]) {
    let mut truncated = Vec::new();
    for difference in differences {
        if difference.fact.details.contains_key(TRUNCATED)
            && let Some(last) = difference.path.last()
        {
            let schemas = [comparison.old.schemas.get(last.old), comparison.new.schemas.get(last.new)];
            truncated.push((difference, schemas));
        }
    }
    let shapes = truncated.iter().flat_map(|(_, schemas)| schemas).flat_map(|schema| &schema.shapes);
    let values: usize = shapes.map(|shape| shape.values.as_ref().map_or(0, Vec::len)).sum();
    let nodes: usize =
        [&comparison.old, &comparison.new].iter().map(|side| side.file.tree.nodes().size_hint().0).sum();
    if values > MAX_LISTED.max(nodes) {
        return;
    }
    for (difference, schemas) in truncated {
        set_lists(Arc::make_mut(&mut difference.fact), schemas.map(|schema| all_values(&schema)));
    }
}

/// Values as a summary shows them: the first few, each cut short.
fn shown_keys<'a>(mut keys: impl Iterator<Item = &'a str>) -> String {
    const MOST: usize = 5;
    let list = keys.by_ref().take(MOST).map(|key| clip(key, 60)).collect::<Vec<_>>().join(", ");
    match keys.count() {
        0 => list,
        more => format!("{list} and {more} more"),
    }
}

/// The values of `this` that `other` lacks.
fn absent_from<'a>(this: &[&'a EnumValue], other: &[&EnumValue]) -> Vec<&'a EnumValue> {
    let mut known: FxHashSet<&str> = other.iter().map(|value| value.key.as_str()).collect();
    this.iter().copied().filter(|value| known.insert(&value.key)).collect()
}

/// The values of the shape's enum that have one of these types. `None` if it has no enum.
fn values_of_types(shape: &Shape, types: Types) -> Option<Vec<&EnumValue>> {
    let values = shape.values.as_ref()?;
    // With `type: string` and `enum: [1, 2]`, the author meant the values to count as strings.
    if shape.live_types().is_empty() && shape.types.meets(types) {
        return Some(values.iter().collect());
    }
    Some(values.iter().filter(|value| types.meets(Types::of(&value.value))).collect())
}

/// The values of these types that an enum does not list. `None` if there is no end of them.
fn left_out(values: &[&EnumValue], types: Types) -> Option<Vec<KeyedValue>> {
    let mut missing = Vec::new();
    for kind in Types::KINDS.into_iter().filter(|&kind| types.meets(kind)) {
        for possible in every_value(kind)? {
            if !values.iter().any(|value| value.value == possible) {
                missing.push((possible.to_string(), possible));
            }
        }
    }
    Some(missing)
}

impl SchemaDiffer<'_> {
    /// Notes how the enums of two shapes differ in values of `kinds`, for [`Self::report_enums`].
    pub(super) fn compare_enums(&mut self, old: &Arc<Shape>, new: &Arc<Shape>, kinds: Types) {
        let mut compared = kinds - self.retyped;
        if old.nullable || new.nullable {
            // `nullable` lets null in, whatever the enum lists.
            compared = compared - Types::NULL;
        }
        let undo = match (values_of_types(old, compared), values_of_types(new, compared)) {
            (None, None) => return,
            (Some(was), Some(is)) => {
                let (lost, gained) = (absent_from(&was, &is), absent_from(&is, &was));
                if lost.is_empty() && gained.is_empty() {
                    return;
                }
                self.enums.lost.extend(lost.iter().map(|value| (value.key.clone(), value.value.clone())));
                self.enums.gained.extend(gained.iter().map(|value| (value.key.clone(), value.value.clone())));
                self.undo_values(old, new, &lost, &gained)
            }
            (None, Some(is)) => {
                match left_out(&is, compared & old.types) {
                    Some(lost) if lost.is_empty() => return,
                    Some(lost) => self.enums.lost.extend(lost),
                    None => self.enums.imposed = true,
                }
                Self::undo_group(old, new, KeywordGroup::Values)
            }
            (Some(was), None) => {
                match left_out(&was, compared & new.types) {
                    Some(gained) if gained.is_empty() => return,
                    Some(gained) => self.enums.gained.extend(gained),
                    None => self.enums.lifted = true,
                }
                Self::undo_group(old, new, KeywordGroup::Values)
            }
        };
        self.enums.undo.push(undo);
        self.enums.shapes.get_or_insert_with(|| [old.clone(), new.clone()]);
    }

    /// If both sides keep their values in an `enum`, or both in a union of constants, a revert edits the items of
    /// that list. Otherwise it replaces whole entries.
    fn undo_values(&self, old: &Shape, new: &Shape, lost: &[&EnumValue], gained: &[&EnumValue]) -> Undo {
        fn list_of<'t>(shape: &Shape, side: &'t super::Side) -> Option<Node<'t>> {
            let Some(first) = shape.values.as_ref()?.first() else {
                return shape.sites_of(KeywordGroup::Values).next().map(|id| side.node(id).target());
            };
            side.node(first.node).parent().filter(|list| list.is_list())
        }
        let is_union = |list: Node<'_>| matches!(standard_keyword(list.key_text(), list), "anyOf" | "oneOf");
        let nodes = |values: &[&EnumValue]| values.iter().map(|value| value.node).collect();
        match (list_of(old, self.old_side), list_of(new, self.new_side)) {
            (Some(was), Some(is)) if is_union(was) == is_union(is) => {
                Undo::Items { lost: nodes(lost), gained: nodes(gained), into: Some(is.id) }
            }
            _ if old.choices.len() != new.choices.len() => Undo::Layout,
            _ => Self::undo_group(old, new, KeywordGroup::Values),
        }
    }

    pub(super) fn report_enums(&mut self) {
        if self.enums.is_empty() {
            return;
        }
        let EnumChanges { mut lost, mut gained, imposed, lifted, undo, shapes } =
            std::mem::take(&mut self.enums);
        for values in [&mut lost, &mut gained] {
            let mut seen = FxHashSet::default();
            values.retain(|value| seen.insert(value.0.clone()));
        }
        let shown = |values: &[KeyedValue]| shown_keys(values.iter().map(|value| value.0.as_str()));
        let mut fact = if imposed {
            let allowed = shown_keys(values_of(&self.new).map(|value| value.key.as_str()));
            Fact::says(Rule::EnumNarrowed, format!("enum imposed: only {allowed}"))
        } else if !lost.is_empty() && !gained.is_empty() {
            Fact::says(Rule::EnumNarrowed, format!("enum lost {} (gained {})", shown(&lost), shown(&gained)))
        } else if !lost.is_empty() {
            Fact::says(Rule::EnumNarrowed, format!("enum lost {}", shown(&lost)))
        } else if lifted {
            Fact::says(Rule::EnumBroadened, "enum lifted")
        } else {
            Fact::says(Rule::EnumBroadened, format!("enum gained {}", shown(&gained)))
        };
        let is_short = values_of(&self.old).chain(values_of(&self.new)).nth(SHORT_LIST).is_none();
        if is_short {
            set_lists(&mut fact, [all_values(&self.old), all_values(&self.new)]);
        } else {
            let first = |values: &[KeyedValue]| {
                values.iter().take(SHORT_LIST / 2).map(|value| value.1.clone()).collect()
            };
            set_lists(&mut fact, [first(&lost), first(&gained)]);
            fact = fact.detail(TRUNCATED, true);
        }
        let loosens = lifted || !gained.is_empty();
        let mut fact = self.located(Fact { undo, shapes, loosens, ..fact });
        if let Some(Undo::Items { lost, gained, into }) = fact.undo.first() {
            fact.origin = lost.first().copied();
            // It points at the new value, unless several took the place of others. Then it points at the list.
            let place = match gained[..] {
                [first, ..] if gained.len() == 1 || lost.is_empty() => Some(first),
                _ => *into,
            };
            fact.at = place.map(|id| self.range_of(id));
        }
        self.report(fact);
    }
}
