//! What OpenAI's libraries do to a schema for strict mode: every object is closed, and every key required.

use super::Schema;
use crate::code::eval::{Data, Evaluator, Value};

/// With `optional_becomes_nullable`, a key that was optional takes null in place of being left out.
pub fn make_strict<'a>(evaluator: &mut Evaluator<'a>, schema: Schema<'a>, optional_becomes_nullable: bool) {
    if schema.keywords.stated("default").is_some_and(Value::is_nullish) {
        schema.keywords.remove("default");
    }
    let mut inner: Vec<Value<'a>> = Vec::from_iter(schema.keywords.get("items"));
    for keyword in ["anyOf", "oneOf", "allOf"] {
        inner.extend(schema.keywords.get(keyword).and_then(Value::as_items).unwrap_or_default());
    }
    if let Some(definitions) = schema.keywords.get("$defs").and_then(Value::as_object) {
        inner.extend(definitions.to_vec().into_iter().map(|(_, entry)| entry.value));
    }
    if let Some(properties) = schema.properties() {
        let required = schema.keywords.get("required").and_then(Value::as_items).unwrap_or_default();
        let mut names = Vec::new();
        for (name, mut entry) in properties.to_vec() {
            let name_value = Value { data: Data::Text(name), origin: entry.key };
            let is_optional = !required.iter().any(|known| known.is_same(name_value));
            if let (true, Some(property)) =
                (is_optional && optional_becomes_nullable, Schema::at(entry.value))
            {
                entry.value = property.or_null(evaluator, entry.key).value();
                properties.insert(name, entry);
            }
            names.push(name_value);
            inner.push(entry.value);
        }
        schema
            .with_value("required", evaluator.list(names, schema.origin))
            .with("additionalProperties", Data::Bool(false));
    }
    for inner in inner.into_iter().filter_map(Schema::at) {
        evaluator.nested(|evaluator| make_strict(evaluator, inner, optional_becomes_nullable));
    }
}
