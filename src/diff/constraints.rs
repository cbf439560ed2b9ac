//! Bounds, lengths, counts, patterns and formats, and what an object or array asks of its undeclared parts.

use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::differ::SchemaDiffer;
use super::{Fact, Step, Undo};
use crate::contract::{Bound, KeywordGroup, Measure, Shape, Types};
use crate::rules::Rule;
use crate::syntax::number;
use crate::text::clip;

struct LimitChange {
    tighter: bool,
    looser: bool,
    /// The keyword and its value on each side; null where there is none.
    sides: [(&'static str, Value); 2],
    undo: Undo,
    shapes: [Arc<Shape>; 2],
}

/// One finding a parameter, however many of its limits changed.
#[derive(Default)]
pub(super) struct LimitChanges {
    all: Vec<LimitChange>,
    /// A value that a new limit is known to refuse.
    pub example: Option<Value>,
}

pub(super) fn one_or_all<T: Clone + Into<Value>>(values: &[T]) -> Value {
    match values {
        [] => Value::Null,
        [one] => one.clone().into(),
        all => all.to_vec().into(),
    }
}

/// Whether every multiple of all of `given` is a multiple of all of `asked`.
fn implies_multiples(given: &[f64], asked: &[f64], integers: bool) -> bool {
    let divides = |step: f64, value: f64| match (step.fract(), value.fract(), value / step) {
        (0.0, 0.0, _) => value % step == 0.0,
        (.., times) => times.round() >= 1.0 && (times - times.round()).abs() <= 4.0 * f64::EPSILON * times,
    };
    asked
        .iter()
        .all(|&step| given.iter().copied().chain(integers.then_some(1.0)).any(|value| divides(step, value)))
}

/// Whether the shape lists its values, and all of those that `measure` applies to are within `bound`.
fn values_fit(shape: &Shape, measure: Measure, upper: bool, bound: Bound) -> bool {
    // Past 2^53, a value that rounds to the bound may lie on either side of it.
    let is_exact = |size: f64| size.abs() < 2f64.powi(53) || Some(size) != bound.value(upper);
    let fits = |size: f64| is_exact(size) && bound.admits(size, upper);
    shape
        .values
        .as_ref()
        .is_some_and(|values| values.iter().filter_map(|value| measure.of(&value.value)).all(fits))
}

impl SchemaDiffer<'_> {
    pub(super) fn limit_changed(
        &mut self,
        shapes: [&Arc<Shape>; 2],
        [tighter, looser]: [bool; 2],
        sides: [(&'static str, Value); 2],
        undo: Undo,
    ) {
        let repeats = self.limits.all.iter().take(16).any(|earlier| match (&earlier.undo, &undo) {
            // What stands beside a union is found again in each branch.
            (Undo::Entries { old, new, .. }, Undo::Entries { old: was, new: is, .. }) => {
                old == was && new == is && earlier.sides == sides
            }
            _ => false,
        });
        if (tighter || looser) && !repeats {
            self.limits.all.push(LimitChange {
                tighter,
                looser,
                sides,
                undo,
                shapes: shapes.map(Arc::clone),
            });
        }
    }

    pub(super) fn compare_limits(&mut self, old: &Arc<Shape>, new: &Arc<Shape>, kinds: Types) {
        let (was, is) = (&old.limits, &new.limits);
        if was.are_open_for(kinds) && is.are_open_for(kinds) {
            return;
        }
        let integers = !(old.types & new.types).meets(Types::FRACTION);
        let mut changed =
            |group: KeywordGroup, direction: [bool; 2], sides: &dyn Fn() -> [(&'static str, Value); 2]| {
                if group.types().meets(kinds) && direction != [false; 2] {
                    self.limit_changed(
                        [old, new],
                        direction,
                        sides(),
                        Self::entries(old, new, |other| other == group),
                    );
                }
            };
        for (measure, upper) in
            Measure::ALL.into_iter().flat_map(|measure| [(measure, false), (measure, true)])
        {
            let [before, after] = [was, is].map(|limits| limits.effective(measure, upper, integers));
            let order = is.compare(was, measure, upper, integers);
            let tighter = order.is_gt() && !values_fit(old, measure, upper, after);
            let looser = order.is_lt() && !values_fit(new, measure, upper, before);
            changed(KeywordGroup::Bound(measure, upper), [tighter, looser], &|| {
                [was, is].map(|limits| limits.stated(measure, upper))
            });
        }
        let steps = [(&was.multiple_of, &is.multiple_of), (&is.multiple_of, &was.multiple_of)];
        changed(
            KeywordGroup::MultipleOf,
            steps.map(|(given, asked)| !implies_multiples(given, asked, integers)),
            &|| {
                [was, is].map(|limits| {
                    (
                        "multipleOf",
                        one_or_all(&limits.multiple_of.iter().copied().map(number).collect::<Vec<_>>()),
                    )
                })
            },
        );
        changed(KeywordGroup::Unique, [is.unique && !was.unique, was.unique && !is.unique], &|| {
            [was, is].map(|limits| ("uniqueItems", limits.unique.into()))
        });
        let gains = |from: &[String], to: &[String]| to.iter().any(|text| !from.contains(text));
        changed(
            KeywordGroup::Format,
            [gains(&was.formats, &is.formats), gains(&is.formats, &was.formats)],
            &|| [was, is].map(|limits| ("format", one_or_all(&limits.formats))),
        );
        if kinds.meets(Types::STRING) {
            self.compare_patterns(old, new);
        }
    }

    pub(super) fn compare_rest(&mut self, old: &Arc<Shape>, new: &Arc<Shape>) {
        let closed = [(self.old_side, old), (self.new_side, new)]
            .map(|(side, shape)| side.schemas.get(shape.rest).shapes.is_empty());
        let undo = || Self::entries(old, new, |group| group == KeywordGroup::Rest);
        let sides = closed.map(|closed| ("additionalProperties", Value::Bool(!closed)));
        match closed {
            [false, false] => self.descend(Step::Rest, old, old.rest, new.rest),
            [false, true] => {
                let fact = Fact::says(Rule::ObjectClosed, "no longer takes undeclared keys");
                let fact = fact
                    .values(json!({"additionalProperties": true}), json!({"additionalProperties": false}));
                self.report(
                    self.located(Fact { shapes: Some([old.clone(), new.clone()]), ..fact.undone_by(undo()) }),
                );
            }
            [true, false] => self.limit_changed([old, new], [false, true], sides, undo()),
            [true, true] => {}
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

    pub(super) fn report_limits(&mut self) {
        let LimitChanges { all: mut changes, example } = std::mem::take(&mut self.limits);
        changes.sort_by_key(|change| if self.pair.in_output { !change.looser } else { !change.tighter });
        let Some(first) = changes.first() else { return };
        let show =
            |value: &Value| if value.is_null() { "none".to_owned() } else { clip(&value.to_string(), 60) };
        let phrases =
            changes.iter().take(4).map(|LimitChange { sides: [(was, before), (is, after)], .. }| {
                match was == is || before.is_null() || after.is_null() {
                    true => format!(
                        "{} {} → {}",
                        if after.is_null() { was } else { is },
                        show(before),
                        show(after)
                    ),
                    false => format!("{was} {} → {is} {}", show(before), show(after)),
                }
            });
        let tighter = changes.iter().any(|change| change.tighter);
        let loosens = changes.iter().any(|change| change.looser);
        let rule = if tighter { Rule::ConstraintTightened } else { Rule::ConstraintRelaxed };
        let verb = if tighter && !(self.pair.in_output && loosens) { "tightened" } else { "relaxed" };
        let [before, after] = [0, 1].map(|side| {
            let stated =
                changes.iter().map(|change| &change.sides[side]).filter(|(_, value)| !value.is_null());
            stated.map(|(keyword, value)| ((*keyword).to_owned(), value.clone())).collect::<Map<_, _>>()
        });
        let fact = Fact::says(rule, format!("{verb}: {}", phrases.collect::<Vec<_>>().join(", ")))
            .values(before, after);
        let shapes = Some(first.shapes.clone());
        let undo = changes.into_iter().map(|change| change.undo).collect();
        self.report(self.located(Fact { undo, shapes, loosens, example, ..fact }));
    }
}
