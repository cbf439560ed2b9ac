//! What a project's code may ask of a zod schema: its class, its shape, its values and its description.

use super::objects::{self, Fields};
use super::{Conversion, MAX_DEPTH, convert, is_schema, is_version_3, is_zod};
use crate::code::eval::{At, Data, Evaluator, Value};

/// An attribute of a schema. `None` if it is unknown.
pub fn attribute<'a>(
    evaluator: &mut Evaluator<'a>,
    of: Value<'a>,
    name: &str,
    at: At<'a>,
) -> Option<Value<'a>> {
    if !matches!(name, "shape" | "description" | "options" | "enum" | "Enum" | "Values") || !is_schema(of) {
        return None;
    }
    let origin = evaluator.computed(at, &[of]);
    if name == "shape" {
        return Some(Value { data: Data::Object(Fields::of(evaluator, of)?.shape), origin });
    }
    if name == "options"
        && let Some((external, arguments)) = of.as_external_call()
        && matches!(external.name(), "union" | "discriminatedUnion")
    {
        return arguments.at(usize::from(external.name() != "union"));
    }
    // A description may be asked of a schema that is still being converted.
    let schema = evaluator.nested(|evaluator| convert(evaluator, of, Conversion::default()))?;
    if name == "description" {
        return schema.keywords.get(name);
    }
    let values = schema.keywords.get("enum")?;
    if name == "options" {
        return Some(values);
    }
    let members = evaluator.new_object();
    for value in values.as_items()? {
        members.set(value.as_text()?, value);
    }
    Some(Value { data: Data::Object(members), origin })
}

/// `value instanceof z.ZodObject`. `None` if it is unknown, or the class is not zod's.
pub fn is_instance<'a>(evaluator: &mut Evaluator<'a>, value: Value<'a>, class: Value<'a>) -> Option<bool> {
    let class = class.as_external()?;
    if !is_zod(class) {
        return None;
    }
    if matches!(class.name(), "ZodType" | "ZodSchema" | "Schema") {
        return is_schema(value).then_some(true);
    }
    Some(class_name(evaluator, value)? == class.name())
}

/// The class of a schema, as the last method that wraps it gives it. `None` if it is unknown.
pub(super) fn class_name<'a>(evaluator: &mut Evaluator<'a>, schema: Value<'a>) -> Option<&'static str> {
    if matches!(schema.data, Data::Choice(_)) || !is_schema(schema) {
        return None;
    }
    let is_version_3 = is_version_3(evaluator, schema);
    let mut value = schema;
    for _ in 0..MAX_DEPTH {
        let Some((receiver, method, _)) = value.as_method_call() else { break };
        match method {
            "unwrap" | "innerType" | "sourceType" | "removeDefault" | objects::REQUIRED_FIELD => return None,
            "refine" | "superRefine" | "transform" if is_version_3 => return Some("ZodEffects"),
            "brand" if is_version_3 => return Some("ZodBranded"),
            "optional" | "nullish" | "nullable" | "default" | "catch" | "readonly" | "array" | "or"
            | "and" | "pipe" | "transform" | "keyof" => return class_made_by(method, is_version_3),
            _ => value = receiver,
        }
    }
    class_made_by(value.as_external_call()?.0.name(), is_version_3)
}

fn class_made_by(function: &str, is_version_3: bool) -> Option<&'static str> {
    Some(match function {
        "object" | "strictObject" | "looseObject" => "ZodObject",
        "string" => "ZodString",
        "number" => "ZodNumber",
        "boolean" => "ZodBoolean",
        "array" => "ZodArray",
        "enum" | "keyof" => "ZodEnum",
        "literal" => "ZodLiteral",
        "record" => "ZodRecord",
        "tuple" => "ZodTuple",
        "any" => "ZodAny",
        "unknown" => "ZodUnknown",
        "optional" | "nullish" => "ZodOptional",
        "nullable" => "ZodNullable",
        "default" => "ZodDefault",
        "catch" => "ZodCatch",
        "readonly" => "ZodReadonly",
        "union" | "or" => "ZodUnion",
        "discriminatedUnion" => "ZodDiscriminatedUnion",
        "intersection" | "and" => "ZodIntersection",
        "preprocess" if is_version_3 => "ZodEffects",
        "pipe" if is_version_3 => "ZodPipeline",
        "preprocess" | "pipe" | "transform" => "ZodPipe",
        _ => return None,
    })
}
