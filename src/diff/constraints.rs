//! Bounds, lengths, counts, patterns and formats, and what an object or array asks of its undeclared parts.

use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::differ::SchemaDiffer;
use super::{Fact, Step, Undo};
use crate::contract::{Bound, KeywordGroup, Limits, Measure, Shape, Types};
use crate::rules::Rule;
use crate::syntax::number;
use crate::text::clip;

/// What a changed limit does. One change can do both, as from `multipleOf: 2` to `multipleOf: 3`.
#[derive(Clone, Copy)]
pub(super) struct Direction {
    pub tighter: bool,
    pub looser: bool,
}

impl Direction {
    pub const LOOSER: Self = Self { tighter: false, looser: true };

    fn is_change(self) -> bool {
        self.tighter || self.looser
    }
}

/// The keyword and its value, on the old and on the new side. The value is null where there is none.
type StatedLimits = [(&'static str, Value); 2];

struct LimitChange {
    direction: Direction,
    stated: StatedLimits,
    undo: Undo,
    shapes: [Arc<Shape>; 2],
}

impl LimitChange {
    fn is_same_edit(&self, other: &Self) -> bool {
        match (&self.undo, &other.undo) {
            (Undo::Entries { old, new, .. }, Undo::Entries { old: other_old, new: other_new, .. }) => {
                old == other_old && new == other_new && self.stated == other.stated
            }
            _ => false,
        }
    }

    /// `maximum 10 → 5`.
    fn phrase(&self) -> String {
        let [(old_keyword, before), (new_keyword, after)] = &self.stated;
        let [shown_before, shown_after] = [before, after]
            .map(|value| if value.is_null() { "none".to_owned() } else { clip(&value.to_string(), 60) });
        if after.is_null() {
            format!("{old_keyword} {shown_before} → {shown_after}")
        } else if before.is_null() || old_keyword == new_keyword {
            format!("{new_keyword} {shown_before} → {shown_after}")
        } else {
            format!("{old_keyword} {shown_before} → {new_keyword} {shown_after}")
        }
    }
}

/// Collects the changed limits of one parameter, which are reported as one finding.
#[derive(Default)]
pub(super) struct LimitChanges {
    all: Vec<LimitChange>,
    /// A value that a new limit is known to refuse.
    pub example: Option<Value>,
}

/// Null for no value, the value itself for one, and a list for several.
pub(super) fn one_or_all<T: Clone + Into<Value>>(values: &[T]) -> Value {
    match values {
        [] => Value::Null,
        [one] => one.clone().into(),
        all => all.to_vec().into(),
    }
}

/// Whether every multiple of all of `given` is a multiple of all of `asked`. Every integer is a multiple of 1.
fn implies_multiples(given: &[f64], asked: &[f64], integers: bool) -> bool {
    asked
        .iter()
        .all(|&step| given.iter().any(|&value| divides(step, value)) || (integers && divides(step, 1.0)))
}

fn divides(step: f64, value: f64) -> bool {
    if step.fract() == 0.0 && value.fract() == 0.0 {
        return value % step == 0.0;
    }
    // Allows for rounding, as in 0.3 / 0.1.
    let times = value / step;
    times.round() >= 1.0 && (times - times.round()).abs() <= 4.0 * f64::EPSILON * times
}

/// Whether the shape has an enum, all of whose values are within `bound`. The bound makes no difference then.
fn values_fit(shape: &Shape, measure: Measure, upper: bool, bound: Bound) -> bool {
    let Some(values) = &shape.values else { return false };
    values.iter().filter_map(|value| measure.of(&value.value)).all(|size| {
        // Past 2^53, a value that rounds to the bound may lie on either side of it.
        let is_exact = size.abs() < 2f64.powi(53) || Some(size) != bound.value(upper);
        is_exact && bound.admits(size, upper)
    })
}

/// The keyword and the value of one of the groups that `compare_limits` compares.
fn stated_limit(limits: &Limits, group: KeywordGroup) -> (&'static str, Value) {
    match group {
        KeywordGroup::Bound(measure, upper) => limits.stated(measure, upper),
        KeywordGroup::MultipleOf => {
            let steps: Vec<Value> = limits.multiple_of.iter().copied().map(number).collect();
            ("multipleOf", one_or_all(&steps))
        }
        KeywordGroup::Unique => ("uniqueItems", limits.unique.into()),
        _ => ("format", one_or_all(&limits.formats)),
    }
}

impl SchemaDiffer<'_> {
    /// Notes a changed limit for [`Self::report_limits`].
    pub(super) fn limit_changed(
        &mut self,
        shapes: [&Arc<Shape>; 2],
        direction: Direction,
        stated: StatedLimits,
        undo: Undo,
    ) {
        let change = LimitChange { direction, stated, undo, shapes: shapes.map(Arc::clone) };
        // A limit that stands beside a union is found again in each branch.
        let is_repeat = self.limits.all.iter().take(16).any(|earlier| earlier.is_same_edit(&change));
        if direction.is_change() && !is_repeat {
            self.limits.all.push(change);
        }
    }

    pub(super) fn compare_limits(&mut self, old: &Arc<Shape>, new: &Arc<Shape>, kinds: Types) {
        let (was, is) = (&old.limits, &new.limits);
        if was.are_open_for(kinds) && is.are_open_for(kinds) {
            return;
        }
        let integers = !(old.types & new.types).meets(Types::FRACTION);
        let mut directions = Vec::new();
        for measure in Measure::ALL {
            for upper in [false, true] {
                let strictness = is.compare(was, measure, upper, integers);
                let direction = Direction {
                    tighter: strictness.is_gt()
                        && !values_fit(old, measure, upper, is.effective(measure, upper, integers)),
                    looser: strictness.is_lt()
                        && !values_fit(new, measure, upper, was.effective(measure, upper, integers)),
                };
                directions.push((KeywordGroup::Bound(measure, upper), direction));
            }
        }
        let multiples = Direction {
            tighter: !implies_multiples(&was.multiple_of, &is.multiple_of, integers),
            looser: !implies_multiples(&is.multiple_of, &was.multiple_of, integers),
        };
        let uniqueness = Direction { tighter: is.unique && !was.unique, looser: was.unique && !is.unique };
        let formats = Direction {
            tighter: is.formats.iter().any(|format| !was.formats.contains(format)),
            looser: was.formats.iter().any(|format| !is.formats.contains(format)),
        };
        directions.extend([
            (KeywordGroup::MultipleOf, multiples),
            (KeywordGroup::Unique, uniqueness),
            (KeywordGroup::Format, formats),
        ]);
        for (group, direction) in directions {
            if direction.is_change() && group.types().meets(kinds) {
                let stated = [stated_limit(was, group), stated_limit(is, group)];
                self.limit_changed([old, new], direction, stated, Self::undo_group(old, new, group));
            }
        }
        if kinds.meets(Types::STRING) {
            self.compare_patterns(old, new);
        }
    }

    /// Compares what two objects ask of the keys that they do not declare.
    pub(super) fn compare_rest(&mut self, old: &Arc<Shape>, new: &Arc<Shape>) {
        let was_closed = self.old_side.schemas.get(old.rest).shapes.is_empty();
        let is_closed = self.new_side.schemas.get(new.rest).shapes.is_empty();
        match (was_closed, is_closed) {
            (false, false) => self.descend(Step::Rest, old, old.rest, new.rest),
            (false, true) => {
                let fact = Fact::says(Rule::ObjectClosed, "no longer takes undeclared keys")
                    .values(json!({"additionalProperties": true}), json!({"additionalProperties": false}))
                    .undone_by(Self::undo_group(old, new, KeywordGroup::Rest));
                self.report(self.located(Fact { shapes: Some([old.clone(), new.clone()]), ..fact }));
            }
            (true, false) => {
                let stated = [("additionalProperties", false.into()), ("additionalProperties", true.into())];
                let undo = Self::undo_group(old, new, KeywordGroup::Rest);
                self.limit_changed([old, new], Direction::LOOSER, stated, undo);
            }
            (true, true) => {}
        }
    }

    pub(super) fn compare_items(&mut self, old: &Arc<Shape>, new: &Arc<Shape>) {
        // No item stands past the lower of the two limits on the count.
        let within = |index: usize| {
            [old, new]
                .iter()
                .all(|shape| shape.limits.bound(Measure::Items, true).admits(index as f64 + 1.0, true))
        };
        let length = old.prefix.len().max(new.prefix.len());
        for index in (0..length).take_while(|&index| within(index)) {
            let [was, is] = [old, new].map(|shape| shape.prefix.get(index).copied().unwrap_or(shape.items));
            self.descend(Step::Index(index), old, was, is);
        }
        if within(length) {
            self.descend(Step::Items, old, old.items, new.items);
        }
    }

    /// Reports the limits that [`Self::limit_changed`] noted, as one fact.
    pub(super) fn report_limits(&mut self) {
        let LimitChanges { all: mut changes, example } = std::mem::take(&mut self.limits);
        if changes.is_empty() {
            return;
        }
        // The harmful changes come first. In an output, those are the ones that allow more.
        let in_output = self.pair.in_output;
        changes.sort_by_key(
            |change| if in_output { !change.direction.looser } else { !change.direction.tighter },
        );
        let tightens = changes.iter().any(|change| change.direction.tighter);
        let loosens = changes.iter().any(|change| change.direction.looser);
        let rule = if tightens { Rule::ConstraintTightened } else { Rule::ConstraintRelaxed };
        let verb = if tightens && !(in_output && loosens) { "tightened" } else { "relaxed" };
        let phrases: Vec<String> = changes.iter().take(4).map(LimitChange::phrase).collect();

        let mut values = [Map::new(), Map::new()];
        for change in &changes {
            for (side, (keyword, value)) in values.iter_mut().zip(&change.stated) {
                if !value.is_null() {
                    side.insert((*keyword).to_owned(), value.clone());
                }
            }
        }
        let [before, after] = values;
        let fact = Fact::says(rule, format!("{verb}: {}", phrases.join(", "))).values(before, after);
        let shapes = Some(changes[0].shapes.clone());
        let undo = changes.into_iter().map(|change| change.undo).collect();
        self.report(self.located(Fact { undo, shapes, loosens, example, ..fact }));
    }
}
