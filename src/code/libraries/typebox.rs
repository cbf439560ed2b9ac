//! TypeBox. Its types are JSON Schema, so each call is computed at once.

use super::Schema;
use crate::code::eval::{Arguments, At, Data, Evaluator, External, Object, Value};

/// Marks what `Type.Optional` gave. It is left out of the JSON.
const OPTIONAL: &str = "%optional";

pub fn call<'a>(
    evaluator: &mut Evaluator<'a>,
    callee: &External<'a>,
    arguments: &Arguments<'a>,
    at: At<'a>,
) -> Option<Value<'a>> {
    // Other packages export TypeBox's `Type` as their own.
    if !matches!(callee.package, "@sinclair/typebox" | "typebox") && !callee.path.starts_with("Type.") {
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
        "Tuple" => {
            let count = Data::Number(first?.as_items()?.len() as f64);
            (
                of_type("array")
                    .with_value("prefixItems", first?)
                    .with("minItems", count)
                    .with("maxItems", count),
                1,
            )
        }
        "Record" => (record(evaluator, first?, arguments.at(1)?, at)?, 2),
        "Literal" => (Schema::one_of_values(evaluator, vec![first?], at), 1),
        "Union" => (Schema::any(evaluator, at).with_value("anyOf", first?), 1),
        "Intersect" => (of_type("object").with_value("allOf", first?), 1),
        "Enum" => {
            let values = match first?.as_object() {
                Some(members) => members.to_vec().into_iter().map(|(_, entry)| entry.value).collect(),
                None => first?.as_items()?,
            };
            (Schema::one_of_values(evaluator, values, at), 1)
        }
        "Readonly" => return first,
        "Optional" | "ReadonlyOptional" => return Some(with_optional(evaluator, first?, true, at)),
        "Object" => {
            let shape = evaluator.new_object();
            evaluator.spread_into(shape, first?);
            (object(evaluator, shape, at), 1)
        }
        "Partial" | "Required" => {
            let shape = properties_of(evaluator, first?)?;
            for (name, mut entry) in shape.to_vec() {
                entry.value = with_optional(evaluator, entry.value, callee.name() == "Partial", at);
                shape.insert(name, entry);
            }
            (object(evaluator, shape, at), 1)
        }
        "Pick" | "Omit" => {
            let (shape, keys) = (properties_of(evaluator, first?)?, arguments.at(1)?.as_items()?);
            let keys: Vec<&str> = keys.into_iter().map(Value::as_text).collect::<Option<_>>()?;
            shape.entries.borrow_mut().retain(|name, _| keys.contains(name) == (callee.name() == "Pick"));
            (object(evaluator, shape, at), 2)
        }
        "Composite" => {
            let shape = evaluator.new_object();
            for part in first?.as_items()? {
                shape.extend(properties_of(evaluator, part)?);
            }
            (object(evaluator, shape, at), 1)
        }
        _ => return None,
    };
    // These keep what the object says of itself, such as `additionalProperties`.
    if matches!(callee.name(), "Partial" | "Required" | "Pick" | "Omit") {
        for (keyword, entry) in first?.as_object()?.to_vec() {
            if !schema.keywords.has(keyword) {
                schema.keywords.insert(keyword, entry);
            }
        }
    }
    if let Some(options) = arguments.at(options) {
        evaluator.spread_into(schema.keywords, options);
    }
    Some(schema.value())
}

fn with_optional<'a>(
    evaluator: &mut Evaluator<'a>,
    schema: Value<'a>,
    is_optional: bool,
    at: At<'a>,
) -> Value<'a> {
    let copy = Schema::any(evaluator, evaluator.computed(at, &[schema]));
    evaluator.spread_into(copy.keywords, schema);
    copy.with(OPTIONAL, Data::Bool(is_optional)).value()
}

/// A copy of an object schema's properties. `None` if some are unknown.
fn properties_of<'a>(evaluator: &Evaluator<'a>, schema: Value<'a>) -> Option<&'a Object<'a>> {
    let properties = Schema::at(schema)?.properties()?;
    (!properties.has_unknown_entries()).then(|| evaluator.copy_of(properties))
}

/// `None` unless the keys are any string.
fn record<'a>(
    evaluator: &Evaluator<'a>,
    keys: Value<'a>,
    values: Value<'a>,
    at: At<'a>,
) -> Option<Schema<'a>> {
    let keys = Schema::at(keys)?;
    if keys.type_name() != Some("string") || keys.keywords.has("enum") || keys.keywords.has("pattern") {
        return None;
    }
    let patterns = evaluator.object(&[("^(.*)$", values)], at);
    Some(Schema::of_type(evaluator, "object", at).with_value("patternProperties", patterns))
}

fn object<'a>(evaluator: &Evaluator<'a>, shape: &'a Object<'a>, at: At<'a>) -> Schema<'a> {
    let schema = Schema::object(evaluator, at);
    for (name, entry) in shape.to_vec() {
        let property = Schema::at(entry.value).unwrap_or_else(|| Schema::unknown(evaluator, entry.value));
        let is_optional = property.keywords.get(OPTIONAL).and_then(Value::as_bool) == Some(true);
        schema.add_property(Value { data: Data::Text(name), origin: entry.key }, property, !is_optional);
    }
    for &unknown in shape.unknown_entries.borrow().iter() {
        schema.add_unknown_properties(unknown);
    }
    schema
}
