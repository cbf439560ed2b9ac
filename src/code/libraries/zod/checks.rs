//! zod's bounds, formats and patterns.

use super::Converter;
use crate::code::eval::{Arguments, Data, Value};
use crate::code::libraries::Schema;
use crate::files::Language;

const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

const FORMATS: &[(&str, &str)] = &[
    ("email", "email"),
    ("url", "uri"),
    ("uuid", "uuid"),
    ("guid", "uuid"),
    ("datetime", "date-time"),
    ("date", "date"),
    ("time", "time"),
    ("duration", "duration"),
    ("ipv4", "ipv4"),
    ("ipv6", "ipv6"),
];

impl<'a> Converter<'_, 'a> {
    /// `None` for a method that is not known.
    pub(super) fn check(
        &mut self,
        schema: Schema<'a>,
        name: &str,
        arguments: &Arguments<'a>,
        call: Value<'a>,
    ) -> Option<()> {
        let number = |number: f64| call.with(Data::Number(number));
        let first = arguments.at(0);
        let [lower, upper] = match schema.type_name() {
            Some("string") => ["minLength", "maxLength"],
            Some("array") => ["minItems", "maxItems"],
            _ => ["minimum", "maximum"],
        };
        match name {
            "min" | "gte" => self.bound(schema, lower, first?),
            "max" | "lte" => self.bound(schema, upper, first?),
            "gt" => self.bound(schema, "exclusiveMinimum", first?),
            "lt" => self.bound(schema, "exclusiveMaximum", first?),
            "length" => {
                self.bound(schema, lower, first?);
                self.bound(schema, upper, first?);
            }
            "nonempty" => self.bound(schema, lower, number(1.0)),
            "positive" => self.bound(schema, "exclusiveMinimum", number(0.0)),
            "nonnegative" => self.bound(schema, "minimum", number(0.0)),
            "negative" => self.bound(schema, "exclusiveMaximum", number(0.0)),
            "nonpositive" => self.bound(schema, "maximum", number(0.0)),
            "step" | "multipleOf" => schema.keywords.set("multipleOf", first?),
            "int" | "int32" | "safe" => {
                schema.keywords.set("type", call.with(Data::Text("integer")));
                if !self.is_version_3 {
                    let [least, most] = if name == "int32" {
                        [i32::MIN, i32::MAX].map(f64::from)
                    } else {
                        [-MAX_SAFE_INTEGER, MAX_SAFE_INTEGER]
                    };
                    self.bound(schema, "minimum", number(least));
                    self.bound(schema, "maximum", number(most));
                }
            }
            "regex" => {
                let source = first?.as_external_call().and_then(|(_, arguments)| arguments.at(0));
                self.pattern(schema, source.or(first)?);
            }
            "startsWith" | "endsWith" | "includes" => {
                let escaped = regex::escape(first?.as_text()?);
                let any = if self.is_version_3 { "" } else { ".*" };
                let pattern = match name {
                    "startsWith" => format!("^{escaped}{any}"),
                    "endsWith" => format!("{any}{escaped}$"),
                    _ => escaped,
                };
                self.pattern(schema, self.evaluator.text(&pattern, first?.origin));
            }
            _ => {
                let &(_, format) = FORMATS.iter().find(|(method, _)| *method == name)?;
                schema.keywords.set("format", call.with(Data::Text(format)));
            }
        }
        Some(())
    }

    /// Of two bounds the stricter holds, but in zod 3 the last does for all but strings.
    fn bound(&self, schema: Schema<'a>, keyword: &'a str, value: Value<'a>) {
        let last_wins = self.is_version_3 && schema.type_name() != Some("string");
        let earlier = schema.keywords.get(keyword).and_then(Value::as_number);
        if let (Some(earlier), Some(later), false) = (earlier, value.as_number(), last_wins) {
            let is_lower = keyword.to_ascii_lowercase().contains("min");
            if (is_lower && earlier > later) || (!is_lower && earlier < later) {
                return;
            }
        }
        schema.keywords.set(keyword, value);
    }

    fn pattern(&self, schema: Schema<'a>, pattern: Value<'a>) {
        let pattern = self.evaluator.template(&[pattern], Language::TypeScript, pattern.origin);
        let Some(earlier) = schema.keywords.remove("pattern") else {
            return schema.keywords.set("pattern", pattern);
        };
        let both = [earlier, pattern].map(|one| self.evaluator.object(&[("pattern", one)], one.origin));
        schema.keywords.set("allOf", self.evaluator.list(both.into(), pattern.origin));
    }
}
