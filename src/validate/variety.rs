//! Candidate values for the part of a witness that changed. They fit the old schema, and lie where the new one is
//! likely to refuse them. The plainest come first.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::sampler::{MAX_ENTRIES, Sampler, numbers};
use super::strings;
use crate::contract::{Measure, Schema, SchemaId, Shape, Types};
use crate::diff::{Comparison, Difference, ParamEdit, Undo};
use crate::rules::Rule;

const MAX_CANDIDATES: usize = 400;
const MAX_SHAPES: usize = 16;

/// What the new schema shows to be worth trying.
struct EdgeCases {
    /// The new shapes.
    shapes: Vec<Arc<Shape>>,
    /// The scalars in keywords that no rule judges.
    literals: Vec<Value>,
    /// Whether to vary what is inside objects and arrays too.
    goes_inside: bool,
}

pub(super) fn candidates(
    sampler: &Sampler<'_>,
    comparison: &Comparison,
    difference: &Difference,
) -> Vec<Value> {
    let (fact, Some(focus)) = (&difference.fact, difference.path.last()) else { return Vec::new() };
    if let Some(Undo::Param { edit, old, new, shapes }) = fact.undo.first() {
        let call = match (edit, old.as_ref().or(new.as_ref())) {
            (ParamEdit::Removed | ParamEdit::Renamed, Some(gone)) => sampler
                .value(gone.schema, 0, 0)
                .and_then(|value| sampler.object(&shapes[0], vec![(gone.name.clone(), value)], "", 0)),
            (_, needed) => needed.and_then(|needed| sampler.object(&shapes[0], Vec::new(), &needed.name, 0)),
        };
        return call.into_iter().collect();
    }
    let (old, new) = (comparison.old.schemas.get(focus.old), comparison.new.schemas.get(focus.new));
    let goes_inside = matches!(fact.rule, Rule::UnprovenChange | Rule::VariantRemoved);
    let from_fact = fact.shapes.iter().map(|[_, new]| new);
    let edges = EdgeCases {
        shapes: from_fact.chain(new.shapes.iter().take(MAX_SHAPES)).cloned().collect(),
        literals: literals(&new, &comparison.new)
            .into_iter()
            .chain(literals(&old, &comparison.old))
            .collect(),
        goes_inside,
    };
    let mut found = sampler.suggested(&old);
    for shape in fact.shapes.iter().map(|shapes| &shapes[0]).chain(old.shapes.iter().take(MAX_SHAPES)) {
        edges.of_shape(sampler, shape, 0, &mut found);
    }
    if goes_inside {
        // What a new branch or a new `not` matches is what may now fail.
        let from_new = Sampler::new(&comparison.new, 0);
        let inside = edges.shapes.iter().flat_map(|shape| &shape.opaque).flat_map(|opaque| &opaque.schemas);
        for &id in inside.take(MAX_SHAPES).chain([&focus.new]) {
            found.extend(edges.of_schema(&from_new, id, 1));
        }
    }
    let mut seen = FxHashSet::default();
    found.retain(|value| seen.insert(value.to_string()));
    found.truncate(MAX_CANDIDATES);
    found
}

/// The first few values and names in the schema's opaque keywords. A pattern gives a string that matches it.
fn literals(schema: &Schema, side: &crate::diff::Side) -> Vec<Value> {
    let nodes = schema.shapes.iter().take(MAX_SHAPES).flat_map(|shape| &shape.opaque).flat_map(|o| &o.nodes);
    let scalars = nodes.flat_map(|&id| side.node(id).target().descendants().take(200)).filter(|node| {
        let is_name =
            node.parent().is_some_and(|map| matches!(map.key_text(), "properties" | "patternProperties"));
        node.is_scalar() && (!node.is_key() || is_name) && !matches!(node.key_text(), "type" | "description")
    });
    let spelled = |node: crate::syntax::Node<'_>| {
        let is_pattern = node.key_text() == "pattern" || node.is_key();
        if is_pattern && let Some(text) = strings::matching(node.text(), 1, 0) {
            return Value::from(text);
        }
        node.to_value()
    };
    scalars.take(12).map(spelled).collect()
}

impl EdgeCases {
    fn of_schema(&self, sampler: &Sampler<'_>, id: SchemaId, depth: usize) -> Vec<Value> {
        let mut found = Vec::new();
        for shape in sampler.side.schemas.get(id).shapes.iter().take(4) {
            self.of_shape(sampler, shape, depth, &mut found);
        }
        found
    }

    /// Lengths or counts that the old `shape` allows: at its bounds, and just past the new ones.
    fn counts(&self, shape: &Shape, measure: Measure) -> Vec<usize> {
        let (least, most) = shape.limits.count_range(measure);
        let past = self.shapes.iter().map(|new| new.limits.count_range(measure));
        let past = past.flat_map(|(least, most)| [least.checked_sub(1), most.checked_add(1)]).flatten();
        let mut counts: Vec<usize> = Vec::new();
        for count in [least.max(1)].into_iter().chain(past).chain([least, 2, 3, most.min(8)]) {
            if (least..=most).contains(&count) && !counts.contains(&count) {
                counts.push(count);
            }
        }
        counts
    }

    fn of_shape(&self, sampler: &Sampler<'_>, shape: &Arc<Shape>, depth: usize, found: &mut Vec<Value>) {
        if let Some(values) = &shape.values {
            let kept: FxHashSet<&str> = self
                .shapes
                .iter()
                .flat_map(|new| new.values.iter().flatten())
                .map(|v| v.key.as_str())
                .collect();
            let lost = values.iter().filter(|value| !kept.contains(value.key.as_str())).take(20);
            return found.extend(lost.chain(values.iter().take(20)).map(|value| value.value.clone()));
        }
        for kind in Types::KINDS.into_iter().filter(|&kind| shape.types.meets(kind)) {
            found.extend(sampler.of_kind(shape, kind, 0, depth));
            found.extend(self.literals.iter().filter(|value| kind.meets(Types::of(value))).cloned());
            match kind {
                Types::STRING => self.of_string(shape, found),
                Types::NUMBER => {
                    let bounds = self.shapes.iter().flat_map(|new| {
                        [false, true].map(|upper| new.limits.bound(Measure::Number, upper).value(upper))
                    });
                    let stated = self.literals.iter().filter_map(Value::as_f64);
                    let near: Vec<f64> =
                        bounds.flatten().chain(stated).chain([1.0, 7.0, -1.0, 100.0]).collect();
                    found.extend(numbers(shape, &near));
                }
                Types::BOOLEAN => found.push(false.into()),
                Types::ARRAY if depth < 2 => self.of_array(sampler, shape, depth, found),
                Types::OBJECT if depth < 2 => self.of_object(sampler, shape, depth, found),
                _ => {}
            }
        }
    }

    fn of_string(&self, shape: &Shape, found: &mut Vec<Value>) {
        let lengths = self.counts(shape, Measure::Length);
        let choices = if shape.limits.patterns.is_empty() { 2 } else { 6 };
        for (choice, &length) in
            (0..choices).flat_map(|choice| lengths.iter().map(move |length| (choice, length)))
        {
            found.extend(strings::fitting(&shape.limits, length, choice).map(Value::from));
        }
        let length = lengths.first().copied().filter(|&length| length <= strings::MAX_LENGTH).unwrap_or(1);
        found.extend(["1", "A", "-", " ", "é"].map(|odd| Value::from(odd.repeat(length))));
    }

    fn of_array(&self, sampler: &Sampler<'_>, shape: &Shape, depth: usize, found: &mut Vec<Value>) {
        for length in self.counts(shape, Measure::Items) {
            found.extend(
                [true, false]
                    .into_iter()
                    .filter_map(|distinct| sampler.array(shape, length, distinct, depth)),
            );
        }
        if !self.goes_inside {
            return;
        }
        for (index, &schema) in shape.prefix.iter().chain([&shape.items]).enumerate().take(4) {
            let items = self.of_schema(sampler, schema, depth + 1).into_iter().take(24);
            found.extend(items.filter_map(|item| sampler.array_with(shape, index, item)));
        }
    }

    fn of_object(&self, sampler: &Sampler<'_>, shape: &Arc<Shape>, depth: usize, found: &mut Vec<Value>) {
        let entry = |name: &str, id| Some((name.to_owned(), sampler.value(id, 0, depth + 1)?));
        let optional = shape.properties.iter().filter(|property| !property.required).take(MAX_ENTRIES);
        let optional: Vec<_> =
            optional.filter_map(|property| entry(&property.name, property.schema)).collect();
        let undeclared = |nth| entry(&sampler.undeclared_key(shape, nth), shape.rest);
        // Each set of entries becomes one object, with the required parameters added.
        let mut sets: Vec<Vec<(String, Value)>> = Vec::new();
        if self.goes_inside {
            // Each optional parameter alone, then pairs of the first few, then other values for each parameter.
            sets.extend(optional.iter().take(24).map(|one| vec![one.clone()]));
            let few = &optional[..optional.len().min(5)];
            sets.extend(
                (0..few.len()).flat_map(|a| (0..a).map(move |b| vec![few[b].clone(), few[a].clone()])),
            );
            for property in shape.properties.iter().take(8) {
                let values = self.of_schema(sampler, property.schema, depth + 1).into_iter().take(16);
                sets.extend(values.map(|value| vec![(property.name.clone(), value)]));
            }
        }
        for count in self.counts(shape, Measure::Properties).into_iter().filter(|&count| count <= MAX_ENTRIES)
        {
            let spare =
                count.saturating_sub(shape.properties.iter().filter(|property| property.required).count());
            sets.push(
                optional.iter().cloned().chain((0..spare).filter_map(undeclared)).take(spare).collect(),
            );
        }
        sets.push(optional);
        sets.extend(undeclared(0).map(|one| vec![one]));
        for key in self.literals.iter().filter_map(Value::as_str).filter(|key| shape.property(key).is_none())
        {
            let values = [0, 1].into_iter().filter_map(|nth| sampler.value(shape.rest, nth, depth + 1));
            sets.extend(values.chain([1.into()]).map(|value| vec![(key.to_owned(), value)]));
        }
        found.extend(sets.into_iter().filter_map(|given| sampler.object(shape, given, "", depth)));
    }
}
