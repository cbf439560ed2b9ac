//! The methods that wrap a zod schema, or say something of it.

use super::objects::{Fields, REQUIRED_FIELD, call_method};
use super::{Converted, Converter, MAX_DEPTH, is_schema};
use crate::code::eval::{Arguments, At, Data, Value};
use crate::code::libraries::Schema;

impl<'a> Converter<'_, 'a> {
    /// `call` is the whole chain up to this method.
    pub(super) fn method(
        &mut self,
        receiver: Value<'a>,
        name: &'a str,
        arguments: &Arguments<'a>,
        call: Value<'a>,
    ) -> Option<Converted<'a>> {
        let (first, at) = (arguments.at(0), call.origin);
        if name == "keyof" {
            let keys = Fields::of(self.evaluator, receiver)?.keys()?;
            return Some(Converted::required(Schema::one_of_values(self.evaluator, keys, at)));
        }
        if name == REQUIRED_FIELD && self.is_version_3 {
            return Some(self.convert(self.without_outer_optional(receiver)));
        }
        let mut inner = self.convert(receiver);
        let schema = inner.schema;
        match name {
            "optional" | "exactOptional" => inner.make_optional(self.is_version_3),
            "nonoptional" | "unwrap" | REQUIRED_FIELD => {
                (inner.is_optional, inner.is_optional_if_wrapped) = (false, false)
            }
            "nullable" | "nullish" => {
                inner.schema = schema.or_null(self.evaluator, at);
                inner.is_optional |= inner.is_optional_if_wrapped;
                if name == "nullish" {
                    inner.make_optional(self.is_version_3);
                }
            }
            "describe" => schema.keywords.set("description", first?),
            "meta" | "openapi" => self.evaluator.spread_into(schema.keywords, first?),
            "default" | "prefault" | "catch" => self.fall_back(&mut inner, name, first?),
            "removeDefault" => {
                schema.keywords.remove("default");
                inner = Converted::required(schema);
            }
            "array" => {
                let array = Schema::of_type(self.evaluator, "array", at);
                inner = Converted::required(array.with_value("items", schema.value()));
            }
            "rest" => {
                schema.keywords.remove("maxItems");
                schema.keywords.set("items", self.convert(first?).schema.value());
            }
            "or" => {
                let other = self.convert(first?);
                inner = self.union("anyOf", vec![inner, other], at);
                self.pass_description_on(schema, inner.schema);
            }
            "and" => {
                let other = self.convert(first?);
                inner = self.intersection(inner, other, at);
                self.pass_description_on(schema, inner.schema);
            }
            "exclude" | "extract" => self.narrow_enum(schema, name, first?, at)?,
            "pipe" => inner = self.pipe(inner, first?),
            "transform" => inner.is_transformed = true,
            "refine" => inner.is_optional &= !self.refuses_missing_value(inner, first?),
            "check" => self.apply_checks(schema, arguments),
            "readonly" if !self.is_version_3 => {
                schema.with("readOnly", Data::Bool(true));
                inner.is_optional |= inner.is_optional_if_wrapped;
            }
            // None of these shows in the schema.
            "superRefine" | "brand" | "readonly" | "trim" | "toLowerCase" | "toUpperCase" | "finite"
            | "overwrite" | "normalize" | "register" | "clone" => {}
            _ => {
                if self.check(schema, name, arguments, call).is_none() {
                    schema.keywords.add_unknown(self.evaluator.operation(
                        name,
                        arguments.positional.clone(),
                        at,
                    ));
                }
            }
        }
        Some(inner)
    }

    /// `default`, `prefault` or `catch`.
    fn fall_back(&mut self, inner: &mut Converted<'a>, name: &str, given: Value<'a>) {
        let describes_output = self.conversion.describes_output;
        let is_shown = match name {
            "catch" => !self.is_version_3,
            "prefault" => !describes_output,
            _ => self.is_version_3 || describes_output || !inner.is_transformed,
        };
        if is_shown {
            let value = match given.as_function() {
                Some(_) => self.evaluator.call(given, Arguments::default(), given.origin),
                None => given,
            };
            inner.schema.keywords.set("default", value);
        }
        inner.fills_in = true;
        inner.is_optional_if_wrapped = name == "catch" && self.lists_input_of_version_4();
        if self.is_version_3 {
            inner.is_optional = true;
        } else if name != "catch" {
            inner.is_optional = !describes_output;
        }
    }

    /// zod 3 calls a key optional if its schema parses `undefined`, and so asks each refinement.
    fn refuses_missing_value(&mut self, inner: Converted<'a>, predicate: Value<'a>) -> bool {
        if !self.is_version_3 || !inner.is_optional || inner.fills_in || inner.is_transformed {
            return false;
        }
        let missing = Arguments::of(vec![predicate.with(Data::Undefined)]);
        let answer = self.evaluator.call(predicate, missing, predicate.origin);
        self.evaluator.truth(answer) == Some(false)
    }

    fn pipe(&mut self, mut inner: Converted<'a>, next: Value<'a>) -> Converted<'a> {
        if !is_schema(next) {
            return inner;
        }
        let output = self.convert(next);
        if self.conversion.describes_output {
            return output;
        }
        if self.is_version_3 && !inner.fills_in && !inner.is_transformed {
            inner.is_optional &= output.is_optional;
        }
        inner
    }

    fn intersection(&mut self, left: Converted<'a>, right: Converted<'a>, at: At<'a>) -> Converted<'a> {
        if !self.is_version_3
            && let Some(merged) = merged_objects(left.schema, right.schema)
        {
            return Converted::required(merged);
        }
        let schemas = vec![left.schema, right.schema];
        // Two closed objects would refuse each other's keys.
        for schema in &schemas {
            if schema.keywords.get("additionalProperties").and_then(Value::as_bool) == Some(false) {
                schema.keywords.remove("additionalProperties");
            }
        }
        let both = Schema::union(self.evaluator, "allOf", schemas, at);
        Converted { is_optional: left.is_optional && right.is_optional, ..Converted::required(both) }
    }

    /// In zod 3, `a.or(b)` and `a.and(b)` have the description of `a`.
    fn pass_description_on(&self, from: Schema<'a>, to: Schema<'a>) {
        if self.is_version_3
            && let Some(description) = from.keywords.remove("description")
        {
            to.keywords.set("description", description);
        }
    }

    fn narrow_enum(&mut self, schema: Schema<'a>, method: &str, named: Value<'a>, at: At<'a>) -> Option<()> {
        let (named, mut values) = (named.as_items()?, schema.keywords.get("enum")?.as_items()?);
        if values.iter().chain(&named).any(|value| value.is_unknown()) {
            return None;
        }
        values.retain(|value| named.iter().any(|one| one.is_same(*value)) == (method == "extract"));
        schema.keywords.set("enum", self.evaluator.list(values, at));
        if !self.is_version_3 {
            schema.keywords.remove("description");
        }
        Some(())
    }

    /// `required()` of zod 3 takes off `optional` only where nothing but a description follows it.
    fn without_outer_optional(&self, field: Value<'a>) -> Value<'a> {
        let (mut kept, mut rest) = (field, field);
        for _ in 0..MAX_DEPTH {
            match rest.as_method_call() {
                Some((receiver, "describe", _)) => rest = receiver,
                Some((receiver, "optional", _)) => (kept, rest) = (receiver, receiver),
                Some((receiver, "nullish", _)) => {
                    return call_method(self.evaluator, receiver, "nullable", rest.origin);
                }
                Some((receiver, REQUIRED_FIELD, _)) => (kept, rest) = (receiver, receiver),
                _ => break,
            }
        }
        kept
    }
}

/// One object with the keys of both. `None` unless both are objects, and their keys are known and differ.
fn merged_objects<'a>(left: Schema<'a>, right: Schema<'a>) -> Option<Schema<'a>> {
    let (kept, added) = (left.properties()?, right.properties()?);
    let required = right.keywords.get("required")?.as_items()?;
    if added.has_unknown_entries() || added.to_vec().iter().any(|(name, _)| kept.has(name)) {
        return None;
    }
    for (name, entry) in added.to_vec() {
        let name = Value { data: Data::Text(name), origin: entry.key };
        left.add_property(name, Schema::at(entry.value)?, required.iter().any(|known| known.is_same(name)));
    }
    if !right.keywords.has("additionalProperties") {
        left.keywords.remove("additionalProperties");
    }
    Some(left)
}
