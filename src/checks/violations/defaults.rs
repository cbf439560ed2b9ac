//! Whether a schema surely refuses a value. It reads the normal form, which costs far less than a validator
//! for each default, and passes whatever that form leaves open.

use serde_json::{Map, Value, json};

use super::fault::quoted;
use crate::contract::{Measure, SchemaId, Schemas, Shape, Types};
use crate::syntax::canonical;
use crate::validate::compile;

/// Unions inside unions multiply. A value that takes more shapes than this to judge passes.
const MAX_SHAPES: usize = 10_000;

/// Why the schema refuses the value, in words that follow "which".
pub fn why_refused(schemas: &Schemas, schema: SchemaId, value: &Value) -> Option<String> {
    Checker { schemas, shapes_left: MAX_SHAPES }.check_schema(schema, value)
}

/// Each method returns why the value is refused, or `None` if it passes.
struct Checker<'s> {
    schemas: &'s Schemas,
    shapes_left: usize,
}

impl Checker<'_> {
    fn check_schema(&mut self, id: SchemaId, value: &Value) -> Option<String> {
        let schema = self.schemas.get(id);
        let has_unknown_type =
            schema.shapes.iter().any(|shape| shape.types.meets(Types::CUSTOM) && shape.types != Types::ANY);
        if value.is_null() || has_unknown_type {
            return None;
        }
        let mut last_cause = None;
        for shape in &schema.shapes {
            if shape.states_type && !shape.types.meets(Types::of(value)) {
                continue;
            }
            if self.shapes_left == 0 {
                return None;
            }
            self.shapes_left -= 1;
            // One shape that takes the value is enough.
            last_cause = Some(self.check_shape(shape, value)?);
        }
        last_cause.or_else(|| Some(format!("is not of type {}", schema.type_label())))
    }

    fn check_shape(&mut self, shape: &Shape, value: &Value) -> Option<String> {
        if let Some(values) = &shape.values {
            let key = canonical(value);
            if !values.iter().any(|allowed| allowed.key == key) {
                return Some("is none of its values".to_owned());
            }
        }
        for measure in Measure::ALL {
            let Some(size) = measure.of(value) else { continue };
            for upper in [false, true] {
                if !shape.limits.bound(measure, upper).admits(size, upper) {
                    let (keyword, limit) = shape.limits.stated(measure, upper);
                    return Some(format!("breaks `{keyword}: {limit}`"));
                }
            }
        }
        match value {
            Value::Number(number) => {
                let number = number.as_f64()?;
                let step = shape.limits.multiple_of.iter().find(|&&step| is_off_step(number, step))?;
                Some(format!("is no multiple of {step}"))
            }
            Value::String(_) => {
                let pattern = shape.limits.patterns.iter().find(|pattern| fails_pattern(value, pattern))?;
                Some(format!("does not match {}", quoted(pattern)))
            }
            Value::Array(items) => self.check_items(shape, items),
            Value::Object(entries) => self.check_entries(shape, entries),
            Value::Null | Value::Bool(_) => None,
        }
    }

    fn check_items(&mut self, shape: &Shape, items: &[Value]) -> Option<String> {
        for (position, item) in items.iter().enumerate() {
            let schema = shape.prefix.get(position).copied().unwrap_or(shape.items);
            if let Some(cause) = self.check_schema(schema, item) {
                return Some(format!("has an item that {cause}"));
            }
        }
        None
    }

    fn check_entries(&mut self, shape: &Shape, entries: &Map<String, Value>) -> Option<String> {
        // An empty object is how people write "no options", whatever is required of a given one.
        if entries.is_empty() || !shape.opaque.is_empty() {
            return None;
        }
        for property in &shape.properties {
            if property.required && !entries.contains_key(&property.name) {
                return Some(format!("lacks {}", quoted(&property.name)));
            }
        }
        for (name, value) in entries {
            let schema = shape.property(name).map_or(shape.rest, |property| property.schema);
            let Some(cause) = self.check_schema(schema, value) else { continue };
            if schema == SchemaId::NEVER {
                return Some(format!("has the undeclared key {}", quoted(name)));
            }
            return Some(format!("has a {} that {cause}", quoted(name)));
        }
        None
    }
}

fn is_off_step(number: f64, step: f64) -> bool {
    let steps = number / step;
    (steps - steps.round()).abs() > 1e-6
}

fn fails_pattern(value: &Value, pattern: &str) -> bool {
    compile(&json!({"pattern": pattern}), false).is_some_and(|validator| !validator.is_valid(value))
}
