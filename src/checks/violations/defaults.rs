//! Whether a schema surely refuses a value. It reads the normal form, which costs far less than a validator
//! for each default, and passes whatever that form leaves open.

use serde_json::Value;

use super::fault::quoted;
use crate::contract::{Measure, SchemaId, Schemas, Shape, Types};
use crate::syntax::canonical;
use crate::validate::compile;

/// Unions inside unions multiply. A value that takes more shapes than this to judge passes.
const MAX_SHAPES: usize = 10_000;

/// Why the schema refuses the value, in words that follow "which".
pub fn refusal(schemas: &Schemas, schema: SchemaId, value: &Value) -> Option<String> {
    Check { schemas, budget: MAX_SHAPES }.schema(schema, value)
}

struct Check<'s> {
    schemas: &'s Schemas,
    budget: usize,
}

impl Check<'_> {
    fn schema(&mut self, id: SchemaId, value: &Value) -> Option<String> {
        let schema = self.schemas.get(id);
        if value.is_null()
            || schema.shapes.iter().any(|shape| shape.types.meets(Types::CUSTOM) && shape.types != Types::ANY)
        {
            return None;
        }
        let mut cause = None;
        for shape in
            schema.shapes.iter().filter(|shape| shape.types.meets(Types::of(value)) || !shape.states_type)
        {
            self.budget = self.budget.checked_sub(1)?;
            cause = Some(self.shape(shape, value)?);
        }
        cause.or_else(|| Some(format!("is not of type {}", schema.type_label())))
    }

    fn shape(&mut self, shape: &Shape, value: &Value) -> Option<String> {
        if let Some(values) = &shape.values {
            let key = canonical(value);
            if !values.iter().any(|allowed| allowed.key == key) {
                return Some("is none of its values".to_owned());
            }
        }
        for (measure, upper) in
            Measure::ALL.into_iter().flat_map(|measure| [(measure, false), (measure, true)])
        {
            let bound = shape.limits.bound(measure, upper);
            if measure.of(value).is_some_and(|size| !bound.admits(size, upper)) {
                let (keyword, limit) = shape.limits.stated(measure, upper);
                return Some(format!("breaks `{keyword}: {limit}`"));
            }
        }
        match value {
            Value::Number(number) => {
                let number = number.as_f64()?;
                let is_off = |step: &&f64| (number / **step - (number / **step).round()).abs() > 1e-6;
                shape.limits.multiple_of.iter().find(is_off).map(|step| format!("is no multiple of {step}"))
            }
            Value::String(_) => {
                let refuses = |pattern: &&String| {
                    let validator = compile(&serde_json::json!({"pattern": pattern}), false);
                    validator.is_some_and(|validator| !validator.is_valid(value))
                };
                shape
                    .limits
                    .patterns
                    .iter()
                    .find(refuses)
                    .map(|pattern| format!("does not match {}", quoted(pattern)))
            }
            Value::Array(items) => {
                let mut schemas = shape.prefix.iter().copied().chain(std::iter::repeat(shape.items));
                let cause = items.iter().find_map(|item| self.schema(schemas.next()?, item))?;
                Some(format!("has an item that {cause}"))
            }
            // An empty object is how people write "no options", whatever is required of a given one.
            Value::Object(entries) if !entries.is_empty() && shape.opaque.is_empty() => {
                let missing = shape
                    .properties
                    .iter()
                    .find(|property| property.required && !entries.contains_key(&property.name));
                missing.map(|property| format!("lacks {}", quoted(&property.name))).or_else(|| {
                    entries.iter().find_map(|(name, inner)| {
                        let schema = shape.property(name).map_or(shape.rest, |property| property.schema);
                        let cause = self.schema(schema, inner)?;
                        Some(match schema {
                            SchemaId::NEVER => format!("has the undeclared key {}", quoted(name)),
                            _ => format!("has a {} that {cause}", quoted(name)),
                        })
                    })
                })
            }
            _ => None,
        }
    }
}
