//! Values that an enum lost or gained. One finding a parameter, whatever their types and branches.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::delta::shown;
use super::differ::SchemaDiffer;
use super::{Delta, Undo};
use crate::contract::{EnumValue, KeywordGroup, Schema, Shape, Types};
use crate::rules::Rule;
use crate::syntax::Node;

#[derive(Default)]
pub(super) struct EnumChanges {
    lost: Vec<Value>,
    gained: Vec<Value>,
    imposed: bool,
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
fn listed(schema: &Schema) -> Value {
    let lists: Vec<_> = schema.shapes.iter().filter_map(|shape| shape.values.as_ref()).collect();
    if lists.is_empty() {
        Value::Null
    } else {
        lists.into_iter().flatten().map(|value| value.value.clone()).collect()
    }
}

/// The values of `this` that `other` lacks.
fn absent_from<'a>(this: &[&'a EnumValue], other: &[&EnumValue]) -> Vec<&'a EnumValue> {
    let mut known: FxHashSet<&str> = other.iter().map(|value| value.key.as_str()).collect();
    this.iter().copied().filter(|value| known.insert(&value.key)).collect()
}

impl SchemaDiffer<'_> {
    pub(super) fn compare_enums(&mut self, old: &Arc<Shape>, new: &Arc<Shape>, kinds: Types) {
        if old.values.is_none() && new.values.is_none() {
            return;
        }
        // `nullable` lets null in, whatever the enum lists.
        let compared =
            kinds - self.retyped - if old.nullable || new.nullable { Types::NULL } else { Types::NONE };
        let [was, is] = [old, new].map(|shape| {
            let all_misfit = shape.live_types().is_empty() && shape.types.meets(compared);
            let counts = |value: &&EnumValue| all_misfit || compared.meets(Types::of(&value.value));
            shape.values.as_ref().map(|values| values.iter().filter(counts).collect::<Vec<_>>())
        });
        let changes = &mut self.enums;
        let undo = match (was, is) {
            (Some(was), Some(is)) => {
                let (lost, gained) = (absent_from(&was, &is), absent_from(&is, &was));
                if lost.is_empty() && gained.is_empty() {
                    return;
                }
                changes.lost.extend(lost.iter().map(|value| value.value.clone()));
                changes.gained.extend(gained.iter().map(|value| value.value.clone()));
                self.undo_values(old, new, &lost, &gained)
            }
            (was, is) => {
                let imposed = was.is_none();
                let (values, open) = (was.or(is).unwrap_or_default(), if imposed { old } else { new });
                let mut unlisted = Vec::new();
                let mut unbounded = false;
                for kind in Types::KINDS.into_iter().filter(|&kind| (compared & open.types).meets(kind)) {
                    match every_value(kind) {
                        Some(all) => unlisted.extend(
                            all.into_iter().filter(|one| !values.iter().any(|value| value.value == *one)),
                        ),
                        None => unbounded = true,
                    }
                }
                match (unbounded, imposed) {
                    (false, _) if unlisted.is_empty() => return,
                    (false, true) => changes.lost.append(&mut unlisted),
                    (false, false) => changes.gained.append(&mut unlisted),
                    (true, true) => changes.imposed = true,
                    (true, false) => changes.lifted = true,
                }
                Self::entries(old, new, |group| group == KeywordGroup::Values)
            }
        };
        self.enums.undo.push(undo);
        self.enums.shapes.get_or_insert_with(|| [old.clone(), new.clone()]);
    }

    /// Item by item where both sides keep their values in the same way, else entry by entry.
    fn undo_values(&self, old: &Shape, new: &Shape, lost: &[&EnumValue], gained: &[&EnumValue]) -> Undo {
        fn list_of<'t>(shape: &Shape, side: &'t super::Side) -> Option<Node<'t>> {
            let Some(first) = shape.values.as_ref()?.first() else {
                return shape.sites_of(KeywordGroup::Values).next().map(|id| side.node(id).target());
            };
            side.node(first.node).parent().filter(|list| list.is_list())
        }
        let is_union = |list: Node<'_>| matches!(list.key_text(), "anyOf" | "oneOf");
        let nodes = |values: &[&EnumValue]| values.iter().map(|value| value.node).collect();
        match (list_of(old, self.old_side), list_of(new, self.new_side)) {
            (Some(was), Some(is)) if is_union(was) == is_union(is) => {
                Undo::Items { lost: nodes(lost), gained: nodes(gained), into: Some(is.id) }
            }
            _ if old.choices.len() != new.choices.len() => Undo::Layout,
            _ => Self::entries(old, new, |group| group == KeywordGroup::Values),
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
            values.retain(|value| seen.insert(value.to_string()));
        }
        let (before, after) = (listed(&self.old), listed(&self.new));
        let and_gained =
            if gained.is_empty() { String::new() } else { format!(" (gained {})", shown(&gained)) };
        let (rule, predicate) = match (imposed, lost.is_empty()) {
            (true, _) => (
                Rule::EnumNarrowed,
                format!("enum imposed: only {}", shown(after.as_array().into_iter().flatten())),
            ),
            (false, false) => (Rule::EnumNarrowed, format!("enum lost {}{and_gained}", shown(&lost))),
            (false, true) if lifted => (Rule::EnumBroadened, "enum lifted".to_owned()),
            (false, true) => (Rule::EnumBroadened, format!("enum gained {}", shown(&gained))),
        };
        let delta = Delta::says(rule, predicate)
            .detail("old", before.clone())
            .detail("new", after.clone())
            .values(before, after);
        let loosens = lifted || !gained.is_empty();
        let mut delta = self.located(Delta { undo, shapes, loosens, ..delta });
        if let Some(Undo::Items { lost, gained, into }) = delta.undo.first() {
            delta.origin = lost.first().copied();
            let replacement = gained.first().filter(|_| gained.len() == 1 || lost.is_empty());
            delta.at = replacement.or(into.as_ref()).map(|&id| self.range_of(id));
        }
        self.report(delta);
    }
}
