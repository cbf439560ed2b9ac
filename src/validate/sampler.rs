//! Makes small values that a schema is likely to accept. They fill in the parts of a witness that did not change.

use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde_json::{Map, Value};

use super::strings;
use crate::contract::{Measure, Schema, SchemaId, Shape, Types};
use crate::diff::Side;
use crate::syntax::number;

pub(super) const MAX_ENTRIES: usize = 300;
const MAX_DEPTH: usize = 12;
/// How many values one sample may hold.
const FUEL: usize = 2000;

type RequiredProperties = (Arc<Shape>, Rc<[usize]>);

pub(super) struct Sampler<'c> {
    pub side: &'c Side,
    /// Attempt 0 makes the plainest values. Each later one makes others, and the same ones on every run.
    attempt: u64,
    /// How many more values the current sample may hold.
    fuel: Cell<usize>,
    /// The positions of each shape's required properties. The shape is held so that its address is not reused.
    required: RefCell<FxHashMap<*const Shape, RequiredProperties>>,
}

/// Numbers that the shape allows, around each of `near`.
pub(super) fn numbers(shape: &Shape, near: &[f64]) -> Vec<Value> {
    let limits = &shape.limits;
    let fractions = shape.types.meets(Types::FRACTION);
    let step = limits.multiple_of.iter().copied().reduce(|a, b| a * b);
    let bounds = [false, true].map(|upper| limits.bound(Measure::Number, upper).value(upper));
    let middle = bounds[0].zip(bounds[1]).map(|(low, high)| low.midpoint(high));
    let mut found = Vec::new();
    for center in near.iter().copied().chain(bounds.into_iter().flatten()).chain(middle) {
        let around = match step {
            Some(step) => [0.0, 1.0, -1.0, 2.0, -2.0].map(|k| ((center / step).round() + k) * step),
            None => [center, center.floor() + 1.0, center.ceil() - 1.0, center + 0.5, center - 0.5],
        };
        let admits = |value: &f64| {
            [false, true].iter().all(|&up| limits.bound(Measure::Number, up).admits(*value, up))
        };
        let fitting =
            around.into_iter().filter(|n| n.is_finite() && (fractions || n.fract() == 0.0)).filter(admits);
        found.extend(fitting.map(number));
    }
    found
}

impl<'c> Sampler<'c> {
    pub fn new(side: &'c Side, attempt: u64) -> Self {
        Self { side, attempt, fuel: Cell::new(FUEL), required: RefCell::default() }
    }

    /// 0 in the first attempt. Otherwise a pseudo-random number that depends only on the attempt and on `salt`.
    fn variation(&self, salt: impl std::hash::Hash) -> usize {
        if self.attempt == 0 {
            return 0;
        }
        (FxBuildHasher.hash_one((salt, self.attempt, 7u8)) >> 20) as usize % 1024
    }

    /// The schema's own examples and default.
    pub fn suggested(&self, schema: &Schema) -> Vec<Value> {
        let examples = schema.notes.metadata.iter().flat_map(|(keyword, id)| match keyword.as_str() {
            "examples" => self.side.node(*id).items().take(4).collect(),
            "example" => vec![self.side.node(*id)],
            _ => Vec::new(),
        });
        let stated = examples.chain(schema.notes.default.map(|id| self.side.node(id)));
        let values = stated.filter(|node| node.size() < 50).map(|node| node.to_value());
        values.filter(|value| schema.types().meets(Types::of(value))).collect()
    }

    /// A value for the schema. Another `nth` gives another value, if it can.
    pub fn value(&self, id: SchemaId, nth: usize, depth: usize) -> Option<Value> {
        self.fuel.set(if depth <= 1 { FUEL } else { self.fuel.get().checked_sub(1)? });
        let schema = self.side.schemas.get(id);
        let choice = nth + self.variation(id);
        if choice == 0
            && let Some(suggested) = self.suggested(&schema).into_iter().next()
        {
            return Some(suggested);
        }
        let kinds = |shape: &'_ Arc<Shape>| {
            let live = Types::KINDS.into_iter().filter(|&kind| shape.live_types().meets(kind));
            live.map(|kind| (shape.clone(), kind)).collect::<Vec<_>>()
        };
        let mut ways: Vec<_> = schema.shapes.iter().take(32).flat_map(kinds).collect();
        ways.sort_by_key(|way| way.1 == Types::NULL);
        let start = if schema.types() == Types::ANY { self.variation(id) } else { choice };
        (0..ways.len()).find_map(|offset| {
            let (shape, kind) = &ways[(start + offset) % ways.len()];
            self.of_kind(shape, *kind, choice, depth)
        })
    }

    /// A value of one kind for the shape. `choice` picks among those that would do.
    pub fn of_kind(&self, shape: &Arc<Shape>, kind: Types, choice: usize, depth: usize) -> Option<Value> {
        let pick = |values: Vec<Value>| values.get(choice % values.len().max(1)).cloned();
        if let Some(values) = &shape.values {
            let of_kind =
                values.iter().map(|value| &value.value).filter(|value| kind.meets(Types::of(value)));
            return pick(of_kind.take(MAX_ENTRIES).cloned().collect());
        }
        match kind {
            Types::STRING => {
                let (least, most) = shape.limits.count_range(Measure::Length);
                strings::fitting(&shape.limits, (least.max(1) + choice / 26 % 3).min(most), choice)
                    .map(Value::from)
            }
            Types::NUMBER => {
                let near = numbers(shape, &[1.0 + choice as f64]);
                if self.attempt == 0 && near.first() == Some(&(1 + choice).into()) {
                    near.into_iter().next()
                } else {
                    pick(near)
                }
            }
            Types::BOOLEAN => Some(Value::Bool(choice.is_multiple_of(2))),
            Types::ARRAY => {
                let (least, most) = shape.limits.count_range(Measure::Items);
                let filled = self.array(shape, least.max(choice % 3).min(most), shape.limits.unique, depth);
                filled.or_else(|| self.array(shape, least, shape.limits.unique, depth))
            }
            Types::OBJECT => self.object(shape, Vec::new(), "", depth),
            Types::CUSTOM => shape.custom.as_ref().map(|name| format!("<{name}>").into()),
            _ => Some(Value::Null),
        }
    }

    pub fn array(&self, shape: &Shape, length: usize, distinct: bool, depth: usize) -> Option<Value> {
        if length > MAX_ENTRIES || (depth >= MAX_DEPTH && length > 0) {
            return None;
        }
        let schema = |index: usize| shape.prefix.get(index).copied().unwrap_or(shape.items);
        (0..length)
            .map(|index| self.value(schema(index), if distinct { index } else { 0 }, depth + 1))
            .collect()
    }

    /// The shortest array for the shape that has `item` at `index`.
    pub fn array_with(&self, shape: &Shape, index: usize, item: Value) -> Option<Value> {
        let length = shape.limits.count_range(Measure::Items).0.max(index + 1);
        let mut array = self.array(shape, length, shape.limits.unique, 0)?;
        array[index] = item;
        Some(array)
    }

    pub fn undeclared_key(&self, shape: &Shape, nth: usize) -> String {
        let mut key = if nth == 0 { "extra".to_owned() } else { format!("extra{nth}") };
        while shape.property(&key).is_some() {
            key.push('_');
        }
        key
    }

    fn required_of(&self, shape: &Arc<Shape>) -> Rc<[usize]> {
        let mut cache = self.required.borrow_mut();
        let (_, positions) = cache.entry(Arc::as_ptr(shape)).or_insert_with(|| {
            let positions =
                (0..shape.properties.len()).filter(|&position| shape.properties[position].required);
            (shape.clone(), positions.collect())
        });
        positions.clone()
    }

    /// An object with the `given` entries and whatever else the shape needs. The optional parameter `without` is
    /// never added.
    pub fn object(
        &self,
        shape: &Arc<Shape>,
        given: Vec<(String, Value)>,
        without: &str,
        depth: usize,
    ) -> Option<Value> {
        let required = self.required_of(shape);
        let least = shape.limits.count_range(Measure::Properties).0;
        if required.len().max(least) > MAX_ENTRIES || (depth >= MAX_DEPTH && !required.is_empty()) {
            return None;
        }
        let mut given: Map<String, Value> = given.into_iter().collect();
        let mut object = Map::new();
        for property in required.iter().map(|&at| &shape.properties[at]) {
            let schema = if property.is_declared() { property.schema } else { shape.rest };
            let value = given.shift_remove(&property.name).or_else(|| self.value(schema, 0, depth + 1))?;
            object.insert(property.name.clone(), value);
        }
        object.append(&mut given);
        // An opaque demand, such as `dependentRequired`, may need optional parameters, so later attempts try some.
        let tries_optional = !shape.opaque.is_empty() && depth < 3;
        for property in shape.properties.iter().take(MAX_ENTRIES) {
            let name = &property.name;
            let is_wanted = object.len() < least || (tries_optional && self.variation(name) % 2 == 1);
            if is_wanted && name != without && !object.contains_key(name) {
                object.extend(self.value(property.schema, 0, depth + 1).map(|value| (name.clone(), value)));
            }
        }
        for nth in object.len()..least {
            object.insert(self.undeclared_key(shape, nth), self.value(shape.rest, 0, depth + 1)?);
        }
        Some(object.into())
    }
}
