//! TypeBox. Its types are JSON Schema, so each call is computed at once.

use super::Schema;
use crate::code::eval::{Arguments, At, Data, Evaluator, External, Value};

/// Marks what `Type.Optional` gave. A keyword that starts with `%` is left out of the JSON.
const OPTIONAL: &str = "%optional";

pub fn call<'a>(
    evaluator: &mut Evaluator<'a>,
    callee: &External<'a>,
    arguments: &Arguments<'a>,
    at: At<'a>,
) -> Option<Value<'a>> {
    if !matches!(callee.package, "@sinclair/typebox" | "typebox") {
        return None;
    }
    let first = arguments.at(0);
    let of_type = |name| Schema::of_type(evaluator, name, at);
    // The schema, and the position of the argument with further keywords.
    let (schema, options) = match callee.name() {
        "String" => (of_type("string"), 0),
        "Number" => (of_type("number"), 0),
        "Integer" => (of_type("integer"), 0),
        "Boolean" => (of_type("boolean"), 0),
        "Null" => (of_type("null"), 0),
        "Any" | "Unknown" | "Unsafe" => (Schema::any(evaluator, at), 0),
        "Array" => (of_type("array").with_value("items", first?), 1),
        "Record" => (of_type("object").with_value("additionalProperties", arguments.at(1)?), 2),
        "Literal" => (Schema::one_of_values(evaluator, vec![first?], at), 1),
        "Union" => (Schema::any(evaluator, at).with_value("anyOf", first?), 1),
        "Intersect" => (Schema::any(evaluator, at).with_value("allOf", first?), 1),
        "Enum" => {
            let values = first?
                .as_object()
                .map(|members| members.to_vec().into_iter().map(|(_, entry)| entry.value).collect());
            (Schema::one_of_values(evaluator, values.or(first?.as_items())?, at), 1)
        }
        "Optional" => {
            let copy = Schema::any(evaluator, at);
            evaluator.spread_into(copy.keywords, first?);
            (copy.with(OPTIONAL, Data::Bool(true)), 1)
        }
        "Object" => (object(evaluator, first?, at)?, 1),
        "Partial" => {
            let copy = Schema { keywords: evaluator.copy_of(first?.as_object()?), origin: at };
            copy.keywords.remove("required");
            (copy, 1)
        }
        _ => return None,
    };
    if let Some(options) = arguments.at(options) {
        evaluator.spread_into(schema.keywords, options);
    }
    Some(schema.value())
}

fn object<'a>(evaluator: &mut Evaluator<'a>, shape: Value<'a>, at: At<'a>) -> Option<Schema<'a>> {
    let (fields, schema) = (evaluator.entries_of(shape)?, Schema::object(evaluator, at));
    for (name, entry) in fields.to_vec() {
        let property = Schema::at(entry.value).unwrap_or_else(|| Schema::unknown(evaluator, entry.value));
        schema.add_property(
            Value { data: Data::Text(name), origin: entry.key },
            property,
            !property.keywords.has(OPTIONAL),
        );
    }
    for &unknown in fields.unknown_entries.borrow().iter() {
        schema.add_unknown_properties(unknown);
    }
    Some(schema)
}
