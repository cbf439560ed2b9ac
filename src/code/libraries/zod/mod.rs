//! zod 3 and 4. A chain such as `z.string().min(1).optional()` stays a term until a framework asks for its schema.

mod checks;
mod objects;

pub use objects::attribute;

use super::Schema;
use crate::code::eval::{Arguments, At, Data, Evaluator, External, Object, Value};

/// How a framework converts zod's schemas.
#[derive(Clone, Copy, Default)]
pub struct Conversion {
    /// Every object is closed, whatever its schema says.
    pub closes_objects: bool,
    /// In zod 4 the parsed value is described: a plain object is closed, and a key with a default is required.
    pub describes_output: bool,
}

/// A schema, and whether its key may be left out.
#[derive(Clone, Copy)]
struct Converted<'a> {
    schema: Schema<'a>,
    is_optional: bool,
}

struct Converter<'e, 'a> {
    evaluator: &'e mut Evaluator<'a>,
    conversion: Conversion,
    is_version_3: bool,
    depth: usize,
    /// The functions of the `z.lazy` calls that are being read.
    open_lazy: Vec<usize>,
}

fn is_zod(external: &External<'_>) -> bool {
    let package = external.package.trim_start_matches("npm:");
    package == "zod"
        || package.starts_with("zod/")
        || package.starts_with("zod@")
        || external.path.starts_with("z.")
}

/// The call that a chain of methods starts with, if it is zod's.
fn chain_start<'a>(mut value: Value<'a>) -> Option<(&'a External<'a>, At<'a>)> {
    while let Some((receiver, name, _)) = value.as_method_call() {
        if matches!(name, "parse" | "safeParse" | "parseAsync" | "safeParseAsync" | "isOptional") {
            return None;
        }
        value = receiver;
    }
    let (external, _) = value.as_external_call()?;
    (is_zod(external) && external.name() != "toJSONSchema").then_some((external, value.origin))
}

pub fn is_schema(value: Value<'_>) -> bool {
    value.options().into_iter().any(|option| chain_start(option).is_some())
}

/// Whether the object maps names to zod schemas.
pub fn is_shape(object: &Object<'_>) -> bool {
    object.entries.borrow().values().any(|entry| is_schema(entry.value))
}

/// The schema of a zod schema, or of a shape.
pub fn convert<'a>(evaluator: &mut Evaluator<'a>, value: Value<'a>, conversion: Conversion) -> Schema<'a> {
    let shape = if is_schema(value) { None } else { evaluator.entries_of(value) };
    let fields = shape.map(|shape| shape.to_vec().into_iter().map(|(_, entry)| entry.value).collect());
    let start = fields.unwrap_or(vec![value]).into_iter().flat_map(Value::options).find_map(chain_start);
    let is_version_3 = match start.map(|(external, _)| external.package) {
        Some("zod/v3") => true,
        Some(package) if package.starts_with("zod/") => false,
        _ => evaluator.project.major_version(value.origin.range.file, "zod") == Some(3),
    };
    let mut converter = Converter { evaluator, conversion, is_version_3, depth: 0, open_lazy: Vec::new() };
    match shape {
        Some(shape) => converter.object_schema(&objects::Fields::of_shape(shape), value.origin),
        None => converter.convert(value).schema,
    }
}

/// `zodToJsonSchema(schema)` and `z.toJSONSchema(schema)`.
pub fn call_converter<'a>(
    evaluator: &mut Evaluator<'a>,
    callee: &External<'a>,
    arguments: &Arguments<'a>,
) -> Option<Value<'a>> {
    let describes_output = match (callee.package, callee.name()) {
        ("zod-to-json-schema", _) | (_, "zodToJsonSchema" | "toJsonSchemaCompat") => false,
        (_, "toJSONSchema") => {
            let side = arguments.at(1).and_then(|options| options.as_object()?.get("io")?.as_text());
            side != Some("input")
        }
        _ => return None,
    };
    let schema = arguments.at(0)?;
    Some(convert(evaluator, schema, Conversion { describes_output, closes_objects: false }).value())
}

impl<'a> Converter<'_, 'a> {
    fn convert(&mut self, value: Value<'a>) -> Converted<'a> {
        /// Chains and nesting together.
        const MAX_DEPTH: usize = 200;
        self.evaluator.spend(4);
        let mut converted = None;
        if self.depth < MAX_DEPTH && !self.evaluator.is_exhausted() {
            self.depth += 1;
            converted = self.known(value);
            self.depth -= 1;
        }
        converted.unwrap_or_else(|| Converted {
            schema: Schema::unknown(self.evaluator, value),
            is_optional: false,
        })
    }

    fn known(&mut self, value: Value<'a>) -> Option<Converted<'a>> {
        if let Data::Choice(_) = value.data {
            return self.choice(value);
        }
        if let Some(fields) = objects::Fields::of(self.evaluator, value) {
            return Some(Converted { schema: self.object_schema(&fields, value.origin), is_optional: false });
        }
        if let Some((receiver, method, arguments)) = value.as_method_call() {
            let inner = self.convert(receiver);
            let mut converted = self.method(inner, method, arguments, value)?;
            converted.schema.origin = value.origin;
            return Some(converted);
        }
        let (external, arguments) = value.as_external_call().filter(|(external, _)| is_zod(external))?;
        self.constructor(external, arguments, value)
    }

    /// The first schema is judged, and the others are watched for edits.
    fn choice(&mut self, value: Value<'a>) -> Option<Converted<'a>> {
        let mut options = value.options();
        options.retain(|&option| is_schema(option));
        let (&first, others) = options.split_first()?;
        let converted = self.convert(first);
        if !others.is_empty() {
            converted
                .schema
                .keywords
                .set("%alternatives", self.evaluator.operation("choice", others.to_vec(), value.origin));
        }
        Some(converted)
    }

    fn all(&mut self, list: Value<'a>) -> Option<Vec<Schema<'a>>> {
        let items = self.evaluator.items(list);
        if items.iter().any(|item| item.as_spread().is_some()) {
            return None;
        }
        Some(items.into_iter().map(|item| self.convert(item).schema).collect())
    }

    fn constructor(
        &mut self,
        external: &'a External<'a>,
        arguments: &'a Arguments<'a>,
        value: Value<'a>,
    ) -> Option<Converted<'a>> {
        let (name, at, first) = (external.name(), value.origin, arguments.at(0));
        let of_type = |name| Schema::of_type(self.evaluator, name, at);
        let mut is_optional = false;
        let schema = match name {
            "string" | "number" | "null" => of_type(name),
            "boolean" => {
                is_optional = self.is_version_3 && external.path.contains("coerce");
                of_type(name)
            }
            "bigint" => of_type("integer").with("format", Data::Text("int64")),
            "stringbool" => of_type("string"),
            "date" if !external.path.contains("iso") => {
                of_type("string").with("format", Data::Text("date-time"))
            }
            "any" | "unknown" | "custom" | "instanceof" | "json" | "undefined" => {
                is_optional = self.is_version_3 || name == "undefined";
                Schema::any(self.evaluator, at)
            }
            "literal" => Schema::one_of_values(self.evaluator, first?.as_items().unwrap_or(vec![first?]), at),
            "enum" | "nativeEnum" => self.enumeration(first?, at),
            "array" | "set" => of_type("array").with_value("items", self.convert(first?).schema.value()),
            "tuple" => {
                let (array, items) = (of_type("array"), self.all(first?)?);
                let count = Data::Number(items.len() as f64);
                let items = self.evaluator.list(items.into_iter().map(Schema::value).collect(), at);
                array.with_value("prefixItems", items).with("minItems", count).with("maxItems", count)
            }
            "union" => {
                let branches = self.all(first?)?;
                Schema::union(self.evaluator, "anyOf", branches, at)
            }
            "discriminatedUnion" => {
                let branches = self.all(arguments.at(1)?)?;
                Schema::union(self.evaluator, if self.is_version_3 { "anyOf" } else { "oneOf" }, branches, at)
            }
            "record" | "partialRecord" => self.record(arguments, at)?,
            "preprocess" => return Some(self.convert(arguments.at(1)?)),
            "lazy" => return self.lazy(first?),
            "optional" | "nullable" | "nullish" | "intersection" => {
                let (inner, rest) = (self.convert(first?), Arguments::of(arguments.positional[1..].to_vec()));
                return self.method(inner, if name == "intersection" { "and" } else { name }, &rest, value);
            }
            // `z.email()` is `z.string().email()`.
            _ => {
                let schema = of_type(if name.starts_with("int") { "number" } else { "string" });
                self.check(schema, name, &Arguments::default(), value)?;
                schema
            }
        };
        let options = arguments.positional.last().and_then(|options| options.as_object());
        if let (true, Some(description)) = (
            self.is_version_3 && name != "nativeEnum",
            options.and_then(|options| options.get("description")),
        ) {
            schema.keywords.set("description", description);
        }
        Some(Converted { schema, is_optional })
    }

    fn enumeration(&mut self, members: Value<'a>, at: At<'a>) -> Schema<'a> {
        let values = match members.as_object() {
            Some(object) if !object.has_unknown_entries() => {
                object.to_vec().into_iter().map(|(_, entry)| entry.value).collect()
            }
            _ => self.evaluator.items(members),
        };
        let schema = Schema::one_of_values(self.evaluator, values, self.evaluator.computed(at, &[members]));
        if members.as_object().is_none() { schema.with("type", Data::Text("string")) } else { schema }
    }

    fn record(&mut self, arguments: &'a Arguments<'a>, at: At<'a>) -> Option<Schema<'a>> {
        let object = Schema::of_type(self.evaluator, "object", at);
        let Some(values) = arguments.at(1).filter(|&values| is_schema(values)) else {
            return Some(
                object.with_value("additionalProperties", self.convert(arguments.at(0)?).schema.value()),
            );
        };
        let keys = self.convert(arguments.at(0)?).schema;
        if keys.keywords.entries.borrow().len() > 1 {
            object.with_value("propertyNames", keys.value());
        }
        Some(object.with_value("additionalProperties", self.convert(values).schema.value()))
    }

    /// A schema that holds itself is read once, and is any value inside itself.
    fn lazy(&mut self, function: Value<'a>) -> Option<Converted<'a>> {
        let identity = function.identity()?;
        if self.open_lazy.contains(&identity) {
            return Some(Converted {
                schema: Schema::any(self.evaluator, function.origin),
                is_optional: false,
            });
        }
        self.open_lazy.push(identity);
        let inner = self.evaluator.call(function, Arguments::default(), function.origin);
        let converted = self.convert(inner);
        self.open_lazy.pop();
        Some(converted)
    }

    /// `call` is the whole chain up to this method.
    fn method(
        &mut self,
        inner: Converted<'a>,
        name: &str,
        arguments: &Arguments<'a>,
        call: Value<'a>,
    ) -> Option<Converted<'a>> {
        let Converted { mut schema, mut is_optional } = inner;
        let (first, at) = (arguments.at(0), call.origin);
        match name {
            "optional" => is_optional = true,
            "nonoptional" | "unwrap" => is_optional = false,
            "nullable" => schema = schema.or_null(self.evaluator, at),
            "nullish" => (schema, is_optional) = (schema.or_null(self.evaluator, at), true),
            "describe" => schema.keywords.set("description", first?),
            "meta" | "openapi" => self.evaluator.spread_into(schema.keywords, first?),
            "default" | "prefault" | "catch" => {
                let value = if first?.as_function().is_some() {
                    self.evaluator.call(first?, Arguments::default(), at)
                } else {
                    first?
                };
                if name != "catch" || !self.is_version_3 {
                    schema.keywords.set("default", value);
                }
                is_optional = self.is_version_3
                    || (name != "catch" && !self.conversion.describes_output)
                    || (name == "catch" && is_optional);
            }
            "array" => {
                (schema, is_optional) =
                    (Schema::of_type(self.evaluator, "array", at).with_value("items", schema.value()), false)
            }
            "or" | "and" => {
                let other = self.convert(first?);
                is_optional |= name == "or" && other.is_optional;
                schema = Schema::union(
                    self.evaluator,
                    if name == "or" { "anyOf" } else { "allOf" },
                    vec![schema, other.schema],
                    at,
                );
            }
            "exclude" | "extract" => {
                let (named, mut values) = (first?.as_items()?, schema.keywords.get("enum")?.as_items()?);
                values.retain(|value| named.iter().any(|one| one.is_same(*value)) == (name == "extract"));
                schema.keywords.set("enum", self.evaluator.list(values, at));
            }
            // None of these shows in the schema of the input.
            "refine" | "superRefine" | "check" | "transform" | "pipe" | "brand" | "readonly" | "trim"
            | "toLowerCase" | "toUpperCase" | "finite" | "overwrite" | "normalize" => {}
            _ => self.check(schema, name, arguments, call)?,
        }
        Some(Converted { schema, is_optional })
    }
}
