//! What a project's code may ask of a zod schema. Many projects walk their schemas with a converter of their own.

use super::objects::{Fields, REQUIRED_FIELD, call_method};
use super::{Conversion, Converter, MAX_DEPTH, is_schema, is_version_3, is_zod};
use crate::code::eval::{Arguments, At, Data, Evaluator, TermKind, Value};

/// The outermost class of a schema.
struct Layer<'a> {
    class: &'static str,
    /// What it wraps. For an array, the schema of its items.
    inner: Option<Value<'a>>,
    /// The argument of the call that made it, such as an enum's values.
    argument: Option<Value<'a>>,
    /// The methods that followed and kept the class, the last first.
    checks: Vec<(&'a str, &'a Arguments<'a>)>,
}

/// The methods that stand for zod 3's `_def.shape` and `_def.defaultValue`, which are functions.
const SHAPE_FUNCTION: &str = "%shape";
const DEFAULT_FUNCTION: &str = "%default";

const ATTRIBUTES: &[&str] =
    &["shape", "description", "options", "enum", "Enum", "Values", "element", "_def", "def", "_zod"];

/// An attribute of a schema. `None` if it is unknown.
pub fn attribute<'a>(
    evaluator: &mut Evaluator<'a>,
    of: Value<'a>,
    name: &str,
    at: At<'a>,
) -> Option<Value<'a>> {
    if !ATTRIBUTES.contains(&name) || !is_schema(of) {
        return None;
    }
    let origin = evaluator.computed(at, &[of]);
    let absent = Value { data: Data::Undefined, origin };
    match name {
        "shape" if is_no_object(evaluator, of) => Some(absent),
        "shape" => Some(Value { data: Data::Object(Fields::of(evaluator, of)?.shape), origin }),
        "description" => description(evaluator, of),
        "element" => layer(evaluator, of)?.inner,
        "_zod" | "def" if is_version_3(evaluator, of) => Some(absent),
        "_zod" => {
            let definition = definition(evaluator, of, origin);
            Some(partly_known(evaluator, of, &[("def", Some(definition))], origin))
        }
        "_def" | "def" => Some(definition(evaluator, of, origin)),
        _ => members(evaluator, of, name, origin),
    }
}

/// The result of a method that takes a schema apart. `None` for any other method.
pub fn call_inspector<'a>(
    evaluator: &mut Evaluator<'a>,
    schema: Value<'a>,
    method: &str,
) -> Option<Value<'a>> {
    const METHODS: &[&str] =
        &["isOptional", "unwrap", "removeDefault", "innerType", SHAPE_FUNCTION, DEFAULT_FUNCTION];
    if !METHODS.contains(&method) || !is_schema(schema) {
        return None;
    }
    match method {
        "isOptional" => {
            let converted = Converter::new(evaluator, schema, Conversion::default()).convert(schema);
            Some(schema.with(Data::Bool(converted.is_optional)))
        }
        DEFAULT_FUNCTION => layer(evaluator, schema)?.argument,
        SHAPE_FUNCTION => attribute(evaluator, schema, "shape", schema.origin),
        _ => layer(evaluator, schema)?.inner,
    }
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
    Some(layer(evaluator, value)?.class == class.name())
}

/// Whether the value is known to be a schema that has no `shape`: a union, say, or an object that is wrapped.
pub fn is_no_object<'a>(evaluator: &mut Evaluator<'a>, value: Value<'a>) -> bool {
    layer(evaluator, value).is_some_and(|layer| layer.class != "ZodObject")
}

fn description<'a>(evaluator: &mut Evaluator<'a>, schema: Value<'a>) -> Option<Value<'a>> {
    let (is_version_3, mut value) = (is_version_3(evaluator, schema), schema);
    for _ in 0..MAX_DEPTH {
        let layer = layer(evaluator, value)?;
        for (method, arguments) in layer.checks {
            match method {
                "describe" => return arguments.at(0),
                "meta" => return arguments.at(0)?.as_object()?.get("description"),
                _ => {}
            }
        }
        // In zod 3, a wrapper takes the description of what it wraps.
        match layer.inner {
            Some(inner) if is_version_3 && layer.class != "ZodArray" => value = inner,
            _ => break,
        }
    }
    Some(schema.with(Data::Undefined))
}

/// `options` of an enum or a union, or the object of an enum's values.
fn members<'a>(
    evaluator: &mut Evaluator<'a>,
    of: Value<'a>,
    name: &str,
    origin: At<'a>,
) -> Option<Value<'a>> {
    let layer = layer(evaluator, of)?;
    let values = layer.argument?;
    if layer.checks.iter().any(|(method, _)| matches!(*method, "exclude" | "extract")) {
        return None;
    }
    match (layer.class, name) {
        ("ZodEnum" | "ZodUnion" | "ZodDiscriminatedUnion", "options") => values.as_items().and(Some(values)),
        ("ZodEnum", _) => {
            let members = evaluator.new_object();
            for value in values.as_items()? {
                members.set(value.as_text()?, value);
            }
            Some(Value { data: Data::Object(members), origin })
        }
        _ => None,
    }
}

/// An object with these entries, whose other attributes are unknown and depend on `schema`.
fn partly_known<'a>(
    evaluator: &Evaluator<'a>,
    schema: Value<'a>,
    entries: &[(&'a str, Option<Value<'a>>)],
    origin: At<'a>,
) -> Value<'a> {
    let object = evaluator.new_object();
    object.add_unknown(schema);
    for &(key, value) in entries {
        if let Some(value) = value {
            object.set(key, value);
        }
    }
    Value { data: Data::Object(object), origin }
}

/// `_def`, as far as it is known.
fn definition<'a>(evaluator: &mut Evaluator<'a>, schema: Value<'a>, origin: At<'a>) -> Value<'a> {
    let Some(layer) = layer(evaluator, schema) else { return partly_known(evaluator, schema, &[], origin) };
    let absent = schema.with(Data::Undefined);
    let of_class = |classes: &[&str], value: Option<Value<'a>>| {
        if classes.contains(&layer.class) { value } else { Some(absent) }
    };
    let wrappers = ["ZodOptional", "ZodNullable", "ZodDefault", "ZodCatch", "ZodReadonly"];
    let mut entries = vec![("innerType", of_class(&wrappers, layer.inner))];
    if is_version_3(evaluator, schema) {
        let function = |name| Some(evaluator.unknown(TermKind::Attribute(schema, name), origin));
        let (shape_function, default_function) = (function(SHAPE_FUNCTION), function(DEFAULT_FUNCTION));
        entries.extend([
            ("typeName", Some(schema.with(Data::Text(layer.class)))),
            ("description", description(evaluator, schema)),
            ("schema", of_class(&["ZodEffects"], layer.inner)),
            ("type", of_class(&["ZodArray", "ZodBranded"], layer.inner)),
            ("shape", of_class(&["ZodObject"], shape_function)),
            ("defaultValue", of_class(&["ZodDefault"], default_function)),
            ("value", of_class(&["ZodLiteral"], layer.argument)),
            ("values", of_class(&["ZodEnum"], members(evaluator, schema, "options", origin))),
            ("checks", of_class(&["ZodString", "ZodNumber"], checks(evaluator, &layer, origin))),
        ]);
    } else {
        let kind = layer.class.trim_start_matches("Zod").trim_start_matches("Discriminated").to_lowercase();
        let catchall = Fields::of(evaluator, schema).map(|fields| fields.others.unwrap_or(absent));
        entries.extend([
            ("catchall", catchall),
            ("typeName", Some(absent)),
            ("type", Some(evaluator.text(&kind, origin))),
            ("element", of_class(&["ZodArray"], layer.inner)),
            ("shape", attribute(evaluator, schema, "shape", origin)),
            ("defaultValue", of_class(&["ZodDefault"], layer.argument)),
        ]);
    }
    partly_known(evaluator, schema, &entries, origin)
}

/// The checks of a string or a number of zod 3. `None` if one of them is not plain.
fn checks<'a>(evaluator: &Evaluator<'a>, layer: &Layer<'a>, origin: At<'a>) -> Option<Value<'a>> {
    let mut checks = Vec::new();
    for &(method, arguments) in layer.checks.iter().rev() {
        let zero = Value { data: Data::Number(0.0), origin };
        let (kind, value) = match method {
            "describe" => continue,
            "min" | "max" | "length" => (method, arguments.at(0)?),
            "positive" | "nonnegative" => ("min", zero),
            "int" | "email" | "url" | "uuid" | "datetime" | "trim" => (method, zero.with(Data::Undefined)),
            _ => return None,
        };
        let entries = [
            ("kind", zero.with(Data::Text(kind))),
            ("value", value),
            ("inclusive", zero.with(Data::Bool(method != "positive"))),
        ];
        checks.push(evaluator.object(&entries, origin));
    }
    Some(evaluator.list(checks, origin))
}

/// `None` if the class is unknown.
fn layer<'a>(evaluator: &mut Evaluator<'a>, schema: Value<'a>) -> Option<Layer<'a>> {
    if matches!(schema.data, Data::Choice(_)) || !is_schema(schema) {
        return None;
    }
    let is_version_3 = is_version_3(evaluator, schema);
    let (mut value, mut checks) = (schema, Vec::new());
    while let Some((receiver, method, arguments)) = value.as_method_call() {
        let class = match method {
            "unwrap" | "innerType" | "sourceType" | "removeDefault" | "keyof" | REQUIRED_FIELD => {
                return None;
            }
            "refine" | "superRefine" | "transform" if is_version_3 => "ZodEffects",
            "brand" if is_version_3 => "ZodBranded",
            "optional" | "nullish" | "nullable" | "default" | "catch" | "readonly" | "array" | "or"
            | "and" | "pipe" | "transform" => class_made_by(method, is_version_3)?,
            _ => {
                checks.push((method, arguments));
                value = receiver;
                continue;
            }
        };
        let inner = match method {
            "nullish" => call_method(evaluator, receiver, "nullable", value.origin),
            _ => receiver,
        };
        return Some(Layer { class, inner: Some(inner), argument: arguments.at(0), checks });
    }
    let (external, arguments) = value.as_external_call()?;
    let argument = arguments.at(usize::from(matches!(external.name(), "discriminatedUnion" | "preprocess")));
    let class = class_made_by(external.name(), is_version_3)?;
    let wraps = matches!(external.name(), "array" | "optional" | "nullable" | "preprocess");
    Some(Layer { class, inner: if wraps { argument } else { None }, argument, checks })
}

fn class_made_by(function: &str, is_version_3: bool) -> Option<&'static str> {
    Some(match function {
        "object" | "strictObject" | "looseObject" => "ZodObject",
        "string" => "ZodString",
        "number" => "ZodNumber",
        "boolean" => "ZodBoolean",
        "array" => "ZodArray",
        "enum" => "ZodEnum",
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
        "nativeEnum" if is_version_3 => "ZodNativeEnum",
        "preprocess" if is_version_3 => "ZodEffects",
        "pipe" if is_version_3 => "ZodPipeline",
        "preprocess" | "pipe" | "transform" => "ZodPipe",
        _ => return None,
    })
}
