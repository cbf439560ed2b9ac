//! zod's bounds, formats and patterns.

use super::{Converter, is_zod};
use crate::code::eval::{Arguments, Data, Value};
use crate::code::libraries::Schema;
use crate::files::Language;

const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

/// Each method with its `format`. The patterns that zod writes for some of them are left out.
const FORMATS: &[(&str, &str)] = &[
    ("email", "email"),
    ("url", "uri"),
    ("httpUrl", "uri"),
    ("hostname", "hostname"),
    ("uuid", "uuid"),
    ("guid", "uuid"),
    ("uuidv4", "uuid"),
    ("uuidv7", "uuid"),
    ("datetime", "date-time"),
    ("date", "date"),
    ("time", "time"),
    ("duration", "duration"),
    ("ipv4", "ipv4"),
    ("ipv6", "ipv6"),
    ("cidrv4", "cidrv4"),
    ("cidrv6", "cidrv6"),
    ("cuid", "cuid"),
    ("cuid2", "cuid2"),
    ("ulid", "ulid"),
    ("nanoid", "nanoid"),
    ("base64", "base64"),
    ("base64url", "base64url"),
    ("jwt", "jwt"),
    ("e164", "e164"),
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
            Some("number" | "integer") => ["minimum", "maximum"],
            // What a bound means depends on the type.
            _ => return None,
        };
        match name {
            "min" | "gte" | "minLength" | "minimum" => self.bound(schema, lower, first?),
            "max" | "lte" | "maxLength" | "maximum" => self.bound(schema, upper, first?),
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
            "int" | "int32" | "uint32" | "safe" => self.integer(schema, name, call),
            "regex" => {
                let source = first?.as_external_call().and_then(|(_, arguments)| arguments.at(0));
                self.pattern(schema, source.or(first)?);
            }
            "startsWith" | "endsWith" | "includes" => self.affix(schema, name, first?)?,
            _ => self.format(schema, name, first, call)?,
        }
        Some(())
    }

    /// `schema.check(z.minLength(1))`, as zod's small build writes its checks. A function is a refinement.
    pub(super) fn apply_checks(&mut self, schema: Schema<'a>, checks: &Arguments<'a>) {
        for &check in &checks.positional {
            let Some((external, arguments)) = check.as_external_call() else { continue };
            if !is_zod(external) || matches!(external.name(), "refine" | "superRefine" | "trim") {
                continue;
            }
            if let ("describe", Some(description)) = (external.name(), arguments.at(0)) {
                schema.keywords.set("description", description);
            } else if self.check(schema, external.name(), arguments, check).is_none() {
                schema.keywords.add_unknown(check);
            }
        }
    }

    fn integer(&self, schema: Schema<'a>, name: &str, call: Value<'a>) {
        if name != "safe" || !self.is_version_3 {
            schema.keywords.set("type", call.with(Data::Text("integer")));
        }
        let [least, most] = match name {
            "int" if self.is_version_3 => return,
            "int32" => [i32::MIN, i32::MAX].map(f64::from),
            "uint32" => [0, u32::MAX].map(f64::from),
            _ => [-MAX_SAFE_INTEGER, MAX_SAFE_INTEGER],
        };
        for (keyword, limit) in [("minimum", least), ("maximum", most)] {
            // A bound that the project states is the stricter one, even where its value is unknown.
            if schema.keywords.get(keyword).is_none_or(|stated| stated.as_number().is_some()) {
                self.bound(schema, keyword, call.with(Data::Number(limit)));
            }
        }
    }

    /// Of two bounds the stricter holds, but in zod 3 the last does for all but strings.
    fn bound(&self, schema: Schema<'a>, keyword: &'a str, value: Value<'a>) {
        let last_wins = self.is_version_3 && schema.type_name() != Some("string");
        if !last_wins
            && let Some(earlier) = schema.keywords.get(keyword).and_then(Value::as_number)
            && let Some(later) = value.as_number()
        {
            let is_lower = matches!(keyword, "minimum" | "exclusiveMinimum" | "minLength" | "minItems");
            if (is_lower && earlier > later) || (!is_lower && earlier < later) {
                return;
            }
        }
        schema.keywords.set(keyword, value);
    }

    fn format(
        &self,
        schema: Schema<'a>,
        name: &str,
        options: Option<Value<'a>>,
        call: Value<'a>,
    ) -> Option<()> {
        let &(_, format) = FORMATS.iter().find(|(method, _)| *method == name)?;
        schema.keywords.set("format", call.with(Data::Text(format)));
        // In zod 4 these options change the pattern, so an edit to them must show.
        let mut stated = Vec::new();
        for key in ["offset", "local", "precision", "version", "pattern"] {
            if let Some(value) = options.and_then(Value::as_object).and_then(|options| options.get(key)) {
                stated.extend([value.with(Data::Text(key)), value]);
            }
        }
        if !self.is_version_3 && !stated.is_empty() {
            schema.keywords.set("pattern", self.evaluator.operation("format", stated, call.origin));
        }
        Some(())
    }

    /// `startsWith`, `endsWith` or `includes`.
    fn affix(&self, schema: Schema<'a>, name: &str, text: Value<'a>) -> Option<()> {
        let mut escaped = String::new();
        for character in text.as_text()?.chars() {
            let is_special = ".*+?^${}()|[]\\/".contains(character);
            if is_special || (self.is_version_3 && !character.is_ascii_alphanumeric()) {
                escaped.push('\\');
            }
            escaped.push(character);
        }
        let any = if self.is_version_3 { "" } else { ".*" };
        let (pattern, format) = match name {
            "startsWith" => (format!("^{escaped}{any}"), "starts_with"),
            "endsWith" => (format!("{any}{escaped}$"), "ends_with"),
            _ => (escaped, "includes"),
        };
        if !self.is_version_3 {
            schema.keywords.set("format", text.with(Data::Text(format)));
        }
        self.pattern(schema, self.evaluator.text(&pattern, text.origin));
        Some(())
    }

    fn pattern(&self, schema: Schema<'a>, pattern: Value<'a>) {
        let pattern = self.evaluator.template(&[pattern], Language::TypeScript, pattern.origin);
        let mut all = schema.keywords.get("allOf").and_then(Value::as_items).unwrap_or_default();
        let earlier = schema.keywords.remove("pattern");
        if all.is_empty() && earlier.is_none() {
            return schema.keywords.set("pattern", pattern);
        }
        for one in earlier.into_iter().chain([pattern]) {
            all.push(self.evaluator.object(&[("pattern", one)], one.origin));
        }
        schema.keywords.set("allOf", self.evaluator.list(all, pattern.origin));
    }
}
