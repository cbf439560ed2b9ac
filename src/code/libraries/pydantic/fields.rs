//! What `Field(…)`, `Annotated` and a default say of one field or parameter.

use super::Hint;
use crate::code::eval::{Arguments, Data, Evaluator, TermKind, Value};
use crate::code::libraries::Schema;

pub struct Field<'a> {
    pub hint: Hint<'a>,
    /// The arguments of each `Field(…)` and of its kin. Later ones win.
    calls: Vec<&'a Arguments<'a>>,
    /// A default that is written without `Field`.
    plain_default: Option<Value<'a>>,
    /// Whether the default's place holds a `Field(…)`.
    pub has_field_as_default: bool,
    written_default: Option<Value<'a>>,
}

fn field_call<'a>(value: Value<'a>) -> Option<&'a Arguments<'a>> {
    let (external, arguments) = value.as_external_call()?;
    matches!(external.name(), "Field" | "field" | "StringConstraints" | "Interval" | "Query" | "Body")
        .then_some(arguments)
}

impl<'a> Field<'a> {
    pub fn of(hint: Hint<'a>, default: Option<Value<'a>>) -> Self {
        let mut calls: Vec<_> = hint.notes.iter().copied().filter_map(field_call).collect();
        let default_call = default.and_then(field_call);
        calls.extend(default_call);
        let plain_default = if default_call.is_some() { None } else { default };
        Self {
            hint,
            calls,
            plain_default,
            has_field_as_default: default_call.is_some(),
            written_default: default,
        }
    }

    /// The notes and the default, as they are written.
    pub fn sources(&self) -> Vec<Value<'a>> {
        [&self.hint.notes, self.written_default.as_slice()].concat()
    }

    pub fn option(&self, name: &str) -> Option<Value<'a>> {
        self.calls.iter().rev().find_map(|arguments| arguments.keyword(name))
    }

    /// `...` is no default.
    pub fn default(&self) -> Option<Value<'a>> {
        let mut stated =
            self.calls.iter().rev().filter_map(|arguments| arguments.stated("default").or(arguments.at(0)));
        self.plain_default
            .or_else(|| stated.next())
            .filter(|default| !matches!(default.external_name(), Some("Ellipsis" | "PydanticUndefined")))
    }

    pub fn is_required(&self) -> bool {
        self.default().is_none() && self.option("default_factory").is_none()
    }

    pub fn alias(&self, is_output: bool) -> Option<Value<'a>> {
        let alias = self
            .option(if is_output { "serialization_alias" } else { "validation_alias" })
            .or(self.option("alias"))?;
        match alias.as_external_call() {
            Some((external, choices)) if external.name() == "AliasChoices" => choices.at(0),
            _ => Some(alias),
        }
    }

    /// The text of `Annotated[T, "text"]`, which some frameworks take for a description.
    pub fn annotated_text(&self) -> Option<Value<'a>> {
        let mut notes = self.hint.notes.iter().copied();
        notes.find(|note| note.as_text().is_some() || matches!(note.as_term(), Some(TermKind::Template(_))))
    }

    /// Adds the constraints and notes, but not the default.
    pub fn apply(&self, evaluator: &mut Evaluator<'a>, schema: Schema<'a>) {
        for note in &self.hint.notes {
            let Some((external, arguments)) = note.as_external_call() else { continue };
            match (external.name(), arguments.at(0)) {
                ("WithJsonSchema", Some(replacement)) => {
                    schema.keywords.entries.borrow_mut().clear();
                    evaluator.spread_into(schema.keywords, replacement);
                }
                ("MinLen", Some(bound)) => set_constraint(schema, "min_length", bound),
                ("MaxLen", Some(bound)) => set_constraint(schema, "max_length", bound),
                (name @ ("Ge" | "Gt" | "Le" | "Lt"), Some(bound)) => {
                    set_constraint(schema, &name.to_ascii_lowercase(), bound)
                }
                _ => {}
            }
        }
        for arguments in &self.calls {
            constrain(schema, arguments);
            for keyword in ["description", "title", "examples", "deprecated"] {
                if let Some(value) = arguments.keyword(keyword) {
                    schema.keywords.set(keyword, value);
                }
            }
            if let Some(extra) = arguments.keyword("json_schema_extra") {
                evaluator.spread_into(schema.keywords, extra);
            }
            // pydantic 1 passed any keyword on, and version 2 still does.
            if let Some(values) = arguments.keyword("enum") {
                schema.keywords.set("enum", values);
            }
            if arguments.keyword("discriminator").is_some()
                && !schema.allows_null()
                && let Some(branches) = schema.keywords.remove("anyOf")
            {
                schema.keywords.set("oneOf", branches);
            }
            if let Some(unknown) = arguments.unknown_keywords {
                schema.keywords.add_unknown(unknown);
            }
        }
    }

    pub fn apply_default(&self, schema: Schema<'a>) {
        if let Some(default) = self.default().filter(|default| !matches!(default.data, Data::Undefined)) {
            schema.keywords.set("default", default);
        }
    }
}

pub(super) fn constrain<'a>(schema: Schema<'a>, arguments: &Arguments<'a>) {
    for &(name, entry) in &arguments.keywords {
        if !entry.value.is_nullish() {
            set_constraint(schema, name, entry.value);
        }
    }
}

/// In an optional value, a constraint belongs to the branch that is not null.
fn set_constraint<'a>(schema: Schema<'a>, name: &str, value: Value<'a>) {
    let target = match schema.real_branches()[..] {
        [only] => only,
        _ => schema,
    };
    let keyword = match (name, target.type_name()) {
        ("ge", _) => "minimum",
        ("gt", _) => "exclusiveMinimum",
        ("le", _) => "maximum",
        ("lt", _) => "exclusiveMaximum",
        ("multiple_of", _) => "multipleOf",
        ("pattern" | "regex", _) => "pattern",
        ("min_length" | "min_items", Some("array")) => "minItems",
        ("max_length" | "max_items", Some("array")) => "maxItems",
        ("min_length", Some("object")) => "minProperties",
        ("max_length", Some("object")) => "maxProperties",
        ("min_length", _) => "minLength",
        ("max_length", _) => "maxLength",
        _ => return,
    };
    target.keywords.set(keyword, value);
}
