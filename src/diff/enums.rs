//! Values that an enum lost or gained. One finding a parameter, whatever their types and branches.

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
/// Longer ones are given whole if those of one comparison have no more than this many, or than the files have nodes.
const MAX_LISTED: usize = 50_000;
/// The detail that marks `before` and `after` as holding only the first values that differ.
const TRUNCATED: &str = "truncated";

/// A value's key, which has every digit of a large integer, and the value.
type Listed = (String, Value);

#[derive(Default)]
pub(super) struct EnumChanges {
    lost: Vec<Listed>,
    gained: Vec<Listed>,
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

fn values_of(schema: &Schema) -> impl Iterator<Item = &EnumValue> {
    schema.shapes.iter().flat_map(|shape| shape.values.iter().flatten())
}

fn set_lists(fact: &mut Fact, [before, after]: [Value; 2]) {
    fact.details =
        [("old".to_owned(), before.clone()), ("new".to_owned(), after.clone())].into_iter().collect();
    (fact.before, fact.after) = (before, after);
}

/// Gives long enums whole, unless so many tools share them that the report would dwarf the files.
pub(super) fn list_long_enums(comparison: &Comparison, differences: &mut [Difference]) {
    let schemas = |difference: &Difference| {
        let last = difference.path.last().filter(|_| difference.fact.details.contains_key(TRUNCATED))?;
        Some([comparison.old.schemas.get(last.old), comparison.new.schemas.get(last.new)])
    };
    let nodes: usize =
        [&comparison.old, &comparison.new].iter().map(|side| side.file.tree.nodes().size_hint().0).sum();
    let count = |schema: Arc<Schema>| {
        schema.shapes.iter().map(|shape| shape.values.as_ref().map_or(0, Vec::len)).sum::<usize>()
    };
    let mut counts = differences.iter().filter_map(schemas).flatten().map(count);
    if counts.try_fold(MAX_LISTED.max(nodes), usize::checked_sub).is_none() {
        return;
    }
    for difference in differences {
        if let Some(schemas) = schemas(difference) {
            set_lists(Arc::make_mut(&mut difference.fact), schemas.map(|schema| listed(&schema)));
        }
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
                changes.lost.extend(lost.iter().map(|value| (value.key.clone(), value.value.clone())));
                changes.gained.extend(gained.iter().map(|value| (value.key.clone(), value.value.clone())));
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
                            all.into_iter()
                                .filter(|one| !values.iter().any(|value| value.value == *one))
                                .map(|one| (one.to_string(), one)),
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
        let is_union = |list: Node<'_>| matches!(standard_keyword(list.key_text(), list), "anyOf" | "oneOf");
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
            values.retain(|value| seen.insert(value.0.clone()));
        }
        let shown = |values: &[Listed]| shown_keys(values.iter().map(|value| value.0.as_str()));
        let and_gained =
            if gained.is_empty() { String::new() } else { format!(" (gained {})", shown(&gained)) };
        let (rule, predicate) = match (imposed, lost.is_empty()) {
            (true, _) => (
                Rule::EnumNarrowed,
                format!(
                    "enum imposed: only {}",
                    shown_keys(values_of(&self.new).map(|value| value.key.as_str()))
                ),
            ),
            (false, false) => (Rule::EnumNarrowed, format!("enum lost {}{and_gained}", shown(&lost))),
            (false, true) if lifted => (Rule::EnumBroadened, "enum lifted".to_owned()),
            (false, true) => (Rule::EnumBroadened, format!("enum gained {}", shown(&gained))),
        };
        let mut fact = Fact::says(rule, predicate);
        if values_of(&self.old).chain(values_of(&self.new)).nth(SHORT_LIST).is_none() {
            set_lists(&mut fact, [listed(&self.old), listed(&self.new)]);
        } else {
            let first =
                |values: &[Listed]| values.iter().take(SHORT_LIST / 2).map(|value| value.1.clone()).collect();
            set_lists(&mut fact, [first(&lost), first(&gained)]);
            fact = fact.detail(TRUNCATED, true);
        }
        let loosens = lifted || !gained.is_empty();
        let mut fact = self.located(Fact { undo, shapes, loosens, ..fact });
        if let Some(Undo::Items { lost, gained, into }) = fact.undo.first() {
            fact.origin = lost.first().copied();
            let replacement = gained.first().filter(|_| gained.len() == 1 || lost.is_empty());
            fact.at = replacement.or(into.as_ref()).map(|&id| self.range_of(id));
        }
        self.report(fact);
    }
}
