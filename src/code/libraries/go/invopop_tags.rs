//! The keywords that `invopop/jsonschema` reads from tags: `jsonschema:"required,enum=a,enum=b,description=…"`.

use super::tags::{JsonField, tag};
use crate::code::ast::Member;
use crate::code::eval::{At, Data, Evaluator, Value};
use crate::code::libraries::Schema;

/// The parts of the `jsonschema` tag. A comma after a backslash does not end one.
pub(super) fn options(field: &Member) -> Vec<String> {
    let mut options: Vec<String> = Vec::new();
    for part in tag(field, "jsonschema").unwrap_or_default().split(',') {
        match options.last_mut() {
            Some(last) if last.ends_with('\\') => {
                last.pop();
                last.push(',');
                last.push_str(part);
            }
            _ => options.push(part.to_owned()),
        }
    }
    options
}

pub(super) fn apply<'a>(
    evaluator: &Evaluator<'a>,
    field: &Member,
    schema: Schema<'a>,
    parent: Schema<'a>,
    at: At<'a>,
) {
    if let Some(description) = tag(field, "jsonschema_description") {
        schema.with_value("description", evaluator.text(&description, at));
    }
    let options = options(field);
    let keywords: Vec<(&str, &str)> = options.iter().filter_map(|option| option.split_once('=')).collect();
    for &(keyword, written) in &keywords {
        let text = evaluator.text(written, at);
        match keyword {
            "title" | "description" | "type" => schema.keywords.set(evaluator.keep(keyword), text),
            "oneof_type" | "anyof_type" => {
                let names = written.split(';').map(|name| evaluator.text(name, at)).collect();
                schema.keywords.remove("type");
                schema.with_value("types", evaluator.list(names, at));
            }
            // These tie several fields together. An edit to one is reported as unproven.
            "oneof_required" | "anyof_required" | "oneof_ref" | "anyof_ref" => {
                let operands = vec![evaluator.text(&field.name, at), text];
                parent.keywords.add_unknown(evaluator.operation(evaluator.keep(keyword), operands, at));
            }
            _ => {}
        }
    }
    let is_quoted = JsonField::of(field).is_some_and(|json| json.has("string"));
    if is_quoted && matches!(schema.type_name(), Some("integer" | "number" | "boolean")) {
        schema.with("type", Data::Text("string"));
    }
    for &(keyword, written) in &keywords {
        apply_keyword(evaluator, schema, evaluator.keep(keyword), written, at);
    }
    if options.iter().any(|option| option == "nullable")
        && let Some(name) = schema.keywords.remove("type")
    {
        schema.with_value("types", evaluator.list(vec![name, evaluator.text("null", at)], at));
    }
}

/// A keyword that does not suit the schema's type is ignored.
fn apply_keyword<'a>(
    evaluator: &Evaluator<'a>,
    schema: Schema<'a>,
    keyword: &'a str,
    written: &str,
    at: At<'a>,
) {
    let text = evaluator.text(written, at);
    let number = written.parse().ok().filter(|number: &f64| number.is_finite());
    let number = number.map(|number| text.with(Data::Number(number)));
    let value = match (schema.type_name().unwrap_or(""), keyword) {
        ("string", "pattern" | "format" | "default" | "enum") => Some(text),
        ("string", "minLength" | "maxLength") | ("array", "minItems" | "maxItems") => number,
        (
            "integer" | "number",
            "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" | "default"
            | "enum",
        ) => number,
        ("boolean", "default") => written.parse().ok().map(|flag| text.with(Data::Bool(flag))),
        ("array", "uniqueItems") => Some(text.with(Data::Bool(true))),
        ("array", "default") => return push(evaluator, schema, keyword, text),
        ("array", _) => {
            if let Some(items) = schema.keywords.get("items").and_then(Schema::at)
                && items.type_name() != Some("array")
            {
                apply_keyword(evaluator, items, keyword, written, at);
            }
            return;
        }
        _ => None,
    };
    match value {
        Some(value) if keyword == "enum" => push(evaluator, schema, keyword, value),
        Some(value) => schema.keywords.set(keyword, value),
        None => {}
    }
}

fn push<'a>(evaluator: &Evaluator<'a>, schema: Schema<'a>, keyword: &'a str, item: Value<'a>) {
    let mut items = schema.keywords.get(keyword).and_then(Value::as_items).unwrap_or_default();
    items.push(item);
    schema.with_value(keyword, evaluator.list(items, item.origin));
}
