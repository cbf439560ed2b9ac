//! The functions of zod that start a chain, but for those of objects.

use super::{Converted, Converter, is_schema};
use crate::code::eval::{Arguments, At, Data, External, Value};
use crate::code::libraries::Schema;

impl<'a> Converter<'_, 'a> {
    /// `None` for a function that is not known.
    pub(super) fn constructor(
        &mut self,
        external: &'a External<'a>,
        arguments: &'a Arguments<'a>,
        call: Value<'a>,
    ) -> Option<Converted<'a>> {
        let (name, first) = (external.name(), arguments.at(0));
        let converted = match name {
            "union" => {
                let branches = self.all(first?)?;
                self.union("anyOf", branches, call.origin)
            }
            "discriminatedUnion" | "xor" => {
                let branches = self.all(arguments.at(usize::from(name != "xor"))?)?;
                self.union(if self.is_version_3 { "anyOf" } else { "oneOf" }, branches, call.origin)
            }
            "preprocess" => Converted {
                is_transformed: true,
                is_optional_if_wrapped: self.lists_input_of_version_4(),
                ..self.convert(arguments.at(1)?)
            },
            "lazy" => self.lazy(first?)?,
            // `z.optional(schema)` is `schema.optional()`.
            "optional" | "nullable" | "nullish" | "nonoptional" | "readonly" | "pipe" | "prefault"
            | "catch" | "_default" | "intersection" => {
                let method = match name {
                    "_default" => "default",
                    "intersection" => "and",
                    _ => name,
                };
                let rest = Arguments::of(arguments.positional.get(1..)?.to_vec());
                self.method(first?, method, &rest, call)?
            }
            _ => {
                let schema = self.plain_schema(external, arguments, call)?;
                // zod 3 calls a key optional if its schema parses `undefined`.
                let fills_in = external.path.contains("coerce") && matches!(name, "string" | "boolean");
                let takes_undefined = fills_in || matches!(name, "any" | "unknown" | "undefined" | "void");
                let is_unchecked = name == "custom" && first.is_none();
                let is_optional = self.is_version_3 && (takes_undefined || is_unchecked);
                Converted { is_optional, fills_in, ..Converted::required(schema) }
            }
        };
        if self.is_version_3
            && let Some(options) = arguments.positional.last().and_then(|options| options.as_object())
            && let Some(description) = options.get("description")
            && (name != "nativeEnum" || arguments.positional.len() > 1)
        {
            converted.schema.keywords.set("description", description);
        }
        Some(converted)
    }

    fn plain_schema(
        &mut self,
        external: &'a External<'a>,
        arguments: &'a Arguments<'a>,
        call: Value<'a>,
    ) -> Option<Schema<'a>> {
        let (name, at, first) = (external.name(), call.origin, arguments.at(0));
        let of_type = |name| Schema::of_type(self.evaluator, name, at);
        Some(match name {
            "string" | "number" | "boolean" | "null" => of_type(name),
            "stringbool" => of_type("string"),
            "float32" | "float64" => of_type("number"),
            "bigint" => of_type("integer").with("format", Data::Text("int64")),
            "date" if !external.path.contains("iso") => {
                of_type("string").with("format", Data::Text("date-time"))
            }
            "any" | "unknown" | "custom" | "instanceof" | "json" | "void" => Schema::any(self.evaluator, at),
            "never" | "undefined" => {
                Schema::any(self.evaluator, at).with_value("not", self.evaluator.object(&[], at))
            }
            "literal" => Schema::one_of_values(self.evaluator, first?.as_items().unwrap_or(vec![first?]), at),
            "enum" | "nativeEnum" => self.enumeration(first?, at),
            "array" => of_type("array").with_value("items", self.convert(first?).schema.value()),
            "set" => of_type("array")
                .with("uniqueItems", Data::Bool(true))
                .with_value("items", self.convert(first?).schema.value()),
            "tuple" => self.tuple(arguments, at)?,
            "record" | "partialRecord" => self.record(name, arguments, at)?,
            // `z.email()` is `z.string().email()`.
            _ => {
                let schema = of_type(if name.contains("int") { "number" } else { "string" });
                self.check(schema, name, arguments, call)?;
                schema
            }
        })
    }

    pub(super) fn union(&self, keyword: &'a str, branches: Vec<Converted<'a>>, at: At<'a>) -> Converted<'a> {
        let is_optional = branches.iter().any(|branch| branch.is_optional || branch.is_optional_if_wrapped);
        let mut schemas: Vec<Schema<'a>> = branches.into_iter().map(|branch| branch.schema).collect();
        // `z.undefined()` makes the key optional, and is no value that JSON has.
        schemas.retain(|schema| !schema.keywords.has("not"));
        Converted { is_optional, ..Converted::required(Schema::union(self.evaluator, keyword, schemas, at)) }
    }

    fn enumeration(&mut self, members: Value<'a>, at: At<'a>) -> Schema<'a> {
        let origin = self.evaluator.computed(at, &[members]);
        if let Some(object) = members.as_object()
            && !object.has_unknown_entries()
        {
            let values = object.to_vec().into_iter().map(|(_, entry)| entry.value).collect();
            return Schema::one_of_values(self.evaluator, values, origin);
        }
        let values = self.evaluator.items(members);
        Schema::one_of_values(self.evaluator, values, origin).with("type", Data::Text("string"))
    }

    fn tuple(&mut self, arguments: &'a Arguments<'a>, at: At<'a>) -> Option<Schema<'a>> {
        let items = self.all(arguments.at(0)?)?;
        let count = Data::Number(items.len() as f64);
        let items = self.evaluator.list(items.into_iter().map(|item| item.schema.value()).collect(), at);
        let tuple = Schema::of_type(self.evaluator, "array", at).with_value("prefixItems", items);
        tuple.with("minItems", count);
        Some(match arguments.at(1) {
            Some(rest) if is_schema(rest) => tuple.with_value("items", self.convert(rest).schema.value()),
            _ => tuple.with("maxItems", count),
        })
    }

    fn record(&mut self, name: &str, arguments: &'a Arguments<'a>, at: At<'a>) -> Option<Schema<'a>> {
        let object = Schema::of_type(self.evaluator, "object", at);
        let first = self.convert(arguments.at(0)?).schema;
        // zod 3 also takes the values alone, and then perhaps options.
        let values = match arguments.at(1) {
            Some(values) if values.as_object().is_none() => self.convert(values).schema,
            _ => return Some(object.with_value("additionalProperties", first.value())),
        };
        first.keywords.remove("description");
        if first.keywords.entries.borrow().len() > 1 || first.keywords.has_unknown_entries() {
            object.with_value("propertyNames", first.value());
        }
        if name == "record"
            && !self.is_version_3
            && let Some(keys) = first.keywords.get("enum")
        {
            object.with_value("required", keys);
        }
        Some(object.with_value("additionalProperties", values.value()))
    }
}
