//! A Python function as a tool: its parameters, its docstring and its return type. Frameworks differ by a [`Style`].

use super::Schema;
pub use super::docstring::Description;
use super::docstring::Docstring;
use super::inspect::Parameters;
use super::pydantic::{Field, Hint, Types};
use crate::code::ast::ParameterKind;
use crate::code::eval::{At, BUILTINS, Class, Data, Evaluator, Function, TermKind, Value};

#[derive(Clone, Copy)]
pub struct Style {
    pub description: Description,
    pub parameter_docs: ParameterDocs,
    /// Whether `Annotated[T, "text"]` describes a parameter.
    pub reads_annotated_text: bool,
    /// A parameter with one of these types, notes or defaults is filled in by the framework.
    pub hidden_types: &'static [&'static str],
    pub hidden_names: &'static [&'static str],
    /// The Python type of a parameter with no hint. `None` for any.
    pub untyped: Option<&'static str>,
    pub optional: Optional,
    pub is_closed: bool,
    /// Whether a model with `extra="forbid"` is shown as closed.
    pub closes_models: bool,
    /// Whether the fields of an only parameter that is a model are the tool's parameters.
    pub flattens_lone_model: bool,
    /// Whether a parameter goes by the alias in its `Field`.
    pub uses_aliases: bool,
    /// Whether `*args` and `**kwargs` are shown as two parameters.
    pub shows_rest: bool,
}

/// What the docstring's section of parameters counts for.
#[derive(Clone, Copy, PartialEq)]
pub enum ParameterDocs {
    Ignored,
    /// It describes a parameter that has no description otherwise.
    Fallback,
    /// As a fallback, which is looked up by the parameter's alias if it has one.
    FallbackByAlias,
    /// As a fallback. A parameter that it lacks is described as "Parameter x".
    FallbackOrName,
    Preferred,
}

/// What `| None` and a default mean.
#[derive(Clone, Copy, PartialEq)]
pub enum Optional {
    /// A default makes a parameter optional, and `| None` makes it nullable.
    AsPydantic,
    /// As pydantic, and `= Field(…)` counts as a default even if it holds none.
    FieldIsDefault,
    /// A parameter with a default is not nullable.
    DefaultDropsNull,
    /// Either makes a parameter both optional and nullable, and no default is shown.
    EitherIsBoth,
}

impl Style {
    pub const PLAIN: Self = Self {
        description: Description::Whole,
        parameter_docs: ParameterDocs::Ignored,
        reads_annotated_text: false,
        hidden_types: &[],
        hidden_names: &[],
        untyped: None,
        optional: Optional::AsPydantic,
        is_closed: false,
        closes_models: true,
        flattens_lone_model: false,
        uses_aliases: true,
        shows_rest: false,
    };

    /// The frameworks that describe a tool in these ways parse with griffe.
    fn parses_strictly(&self) -> bool {
        matches!(
            self.description,
            Description::Summary | Description::FirstText | Description::NotesAndReturns
        )
    }
}

pub struct Signature<'a> {
    function: &'a Function<'a>,
    docstring: Option<Value<'a>>,
    pub name: Option<Value<'a>>,
    /// The function without the decorators that keep its signature.
    pub origin: At<'a>,
}

impl<'a> Signature<'a> {
    pub fn of(evaluator: &Evaluator<'a>, function: &'a Function<'a>) -> Self {
        let inner = evaluator.unwrapped(function);
        let mut name = evaluator.function_attribute(function, "__name__");
        // A wrapper takes the name of what it wraps, even if that is unknown.
        if let Some(unknown) = inner.attributes.get("__wrapped__")
            && !function.attributes.has("__name__")
        {
            name = Some(evaluator.unknown(TermKind::Attribute(unknown, "__name__"), unknown.origin));
        }
        let docstring = evaluator.function_attribute(function, "__doc__").filter(|text| !text.is_nullish());
        Self { function, docstring, name, origin: evaluator.origin(inner.range) }
    }

    fn parsed_docstring(&self, style: &Style) -> Docstring {
        Docstring::parse(self.docstring.and_then(Value::as_text).unwrap_or(""), style.parses_strictly())
    }

    pub fn description(&self, evaluator: &Evaluator<'a>, style: &Style) -> Option<Value<'a>> {
        let written = self.docstring?;
        if written.as_text().is_none() {
            return Some(written);
        }
        let text = self.parsed_docstring(style).description(style.description)?;
        Some(evaluator.text(&text, written.origin))
    }

    pub fn returns(&self, evaluator: &mut Evaluator<'a>) -> Option<Value<'a>> {
        Parameters::of(evaluator, self.function).returns
    }

    /// `excluded` are further names to hide.
    pub fn input(&self, evaluator: &mut Evaluator<'a>, style: &Style, excluded: &[&str]) -> Schema<'a> {
        let root = Schema::object(evaluator, self.origin);
        let parameters = Parameters::of(evaluator, self.function);
        for source in parameters.unknown {
            root.add_unknown_properties(source);
        }
        let mut shown = Vec::new();
        for parameter in parameters.known {
            let is_rest = matches!(parameter.kind, ParameterKind::Rest | ParameterKind::KeywordRest);
            let untyped = evaluator.external(BUILTINS, style.untyped.unwrap_or("Any"), parameter.name.origin);
            let field = Field::of(Hint::of(parameter.hint.unwrap_or(untyped)), parameter.default);
            let name = parameter.name.as_text().unwrap_or("");
            let is_hidden = excluded.contains(&name) || is_injected(evaluator, name, &field, style);
            if !is_hidden && (style.shows_rest || !is_rest) {
                shown.push((parameter.name, field));
            }
        }
        let mut types = Types::new(evaluator);
        types.closes_models = style.closes_models;
        if let [(_, only)] = &shown[..]
            && style.flattens_lone_model
            && only.hint.notes.is_empty()
            && types.is_flat_model(only.hint.inner)
        {
            let model = types.schema(only.hint.inner);
            return types.finish(model);
        }
        let docstring = self.parsed_docstring(style);
        for (name, field) in shown {
            let (schema, is_required) = parameter_schema(&mut types, &field, style);
            let shown_name = match field.alias(false) {
                Some(alias) if style.uses_aliases => types.evaluator.via(alias, name.origin),
                _ => name,
            };
            let key = if style.parameter_docs == ParameterDocs::FallbackByAlias { shown_name } else { name };
            if let Some(text) = self.parameter_description(types.evaluator, &docstring, key, &field, style) {
                schema.keywords.set("description", text);
            }
            root.add_property(shown_name, schema, is_required);
        }
        if style.is_closed {
            root.with("additionalProperties", Data::Bool(false));
        }
        types.finish(root)
    }

    fn parameter_description(
        &self,
        evaluator: &Evaluator<'a>,
        docstring: &Docstring,
        name: Value<'a>,
        field: &Field<'a>,
        style: &Style,
    ) -> Option<Value<'a>> {
        let name_text = name.as_text().unwrap_or("");
        let documented = match (self.docstring, docstring.parameter(name_text)) {
            (Some(written), Some(text)) => Some(evaluator.text(text, written.origin)),
            _ => None,
        };
        let annotated = if style.reads_annotated_text { field.annotated_text() } else { None };
        let stated = field.option("description").or(annotated);
        match style.parameter_docs {
            ParameterDocs::Ignored => stated,
            ParameterDocs::Fallback | ParameterDocs::FallbackByAlias => stated.or(documented),
            ParameterDocs::FallbackOrName => {
                stated.or(documented).or(Some(evaluator.text(&format!("Parameter {name_text}"), name.origin)))
            }
            ParameterDocs::Preferred => documented.or(stated),
        }
    }
}

/// A model's fields as a tool's parameters, for a framework that copies them and leaves the model's settings behind.
pub fn input_of_fields<'a>(
    evaluator: &mut Evaluator<'a>,
    class: &'a Class<'a>,
    style: &Style,
    origin: At<'a>,
) -> Schema<'a> {
    let root = Schema::object(evaluator, origin);
    let mut types = Types::new(evaluator);
    types.add_unknown_bases(class, root);
    for own in types.fields(class) {
        if !is_injected(types.evaluator, own.name.as_text().unwrap_or(""), &own.field, style) {
            root.add_property(own.name, types.field_schema(&own.field), own.is_required);
        }
    }
    types.describe(class, root);
    types.finish(root)
}

/// Whether the framework fills the parameter in.
fn is_injected<'a>(evaluator: &Evaluator<'a>, name: &str, field: &Field<'a>, style: &Style) -> bool {
    if style.hidden_names.contains(&name) {
        return true;
    }
    let mut markers = field.hint.members();
    markers.extend(&field.hint.notes);
    markers.extend(field.default());
    for marker in markers.into_iter().flat_map(|marker| Hint::of(marker).inner.options()) {
        let is_hidden = match marker.as_class() {
            Some(class) => evaluator.external_base(class, style.hidden_types).is_some(),
            None => marker.external_name().is_some_and(|name| style.hidden_types.contains(&name)),
        };
        if is_hidden {
            return true;
        }
    }
    false
}

/// Also says whether the parameter is required.
fn parameter_schema<'a>(types: &mut Types<'_, 'a>, field: &Field<'a>, style: &Style) -> (Schema<'a>, bool) {
    let schema = types.field_schema(field);
    let is_required = field.is_required();
    match style.optional {
        Optional::FieldIsDefault => (schema, is_required && !field.has_field_as_default),
        Optional::DefaultDropsNull => {
            let schema = if is_required { schema } else { without_null(schema) };
            // The same framework forgets the type of a dict's values.
            if !schema.keywords.has("properties") {
                schema.keywords.remove("additionalProperties");
            }
            (schema, is_required)
        }
        Optional::EitherIsBoth if !is_required || schema.allows_null() => {
            schema.keywords.remove("default");
            (schema.or_null(types.evaluator, schema.origin), false)
        }
        _ => (schema, is_required),
    }
}

/// A union of one type and null, as that type.
fn without_null(schema: Schema<'_>) -> Schema<'_> {
    let [only] = schema.real_branches()[..] else { return schema };
    if schema.keywords.remove("anyOf").is_some() {
        only.keywords.extend(schema.keywords);
    }
    only
}
