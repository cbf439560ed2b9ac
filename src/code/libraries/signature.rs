//! A Python function as a tool: its parameters, its docstring and its return type. Frameworks differ by a [`Style`].

use super::Schema;
use super::docstring::Docstring;
use super::pydantic::{Field, Hint, Types};
use crate::code::ast::ParameterKind;
use crate::code::eval::{At, Data, Evaluator, Function, Value, clean_docstring};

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
    /// Whether the fields of an only parameter that is a model are the tool's parameters.
    pub flattens_lone_model: bool,
}

/// Which part of the docstring describes the tool.
#[derive(Clone, Copy, PartialEq)]
pub enum Description {
    Whole,
    Summary,
    SummaryAndReturns,
    WithoutParameters,
}

/// What the docstring's section of parameters counts for.
#[derive(Clone, Copy, PartialEq)]
pub enum ParameterDocs {
    Ignored,
    /// It describes a parameter that has no description otherwise.
    Fallback,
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
        flattens_lone_model: false,
    };
}

pub struct Signature<'a> {
    /// Without the decorators that keep its signature.
    function: &'a Function<'a>,
    written_docstring: Option<Value<'a>>,
    docstring: Docstring,
    pub name: Option<Value<'a>>,
    pub origin: At<'a>,
}

impl<'a> Signature<'a> {
    pub fn of(evaluator: &Evaluator<'a>, outer: &'a Function<'a>) -> Self {
        let function = evaluator.unwrapped(outer);
        let written_docstring =
            evaluator.function_attribute(outer, "__doc__").filter(|text| !text.is_nullish());
        Self {
            function,
            written_docstring,
            docstring: Docstring::parse(written_docstring.and_then(Value::as_text).unwrap_or("")),
            name: evaluator.function_attribute(outer, "__name__"),
            origin: evaluator.origin(function.range),
        }
    }

    pub fn description(&self, evaluator: &Evaluator<'a>, style: &Style) -> Option<Value<'a>> {
        let written = self.written_docstring?;
        if written.as_text().is_none() {
            return Some(written);
        }
        let Docstring { whole, summary, without_parameters, returns, .. } = &self.docstring;
        let text = match style.description {
            Description::Whole => whole.clone(),
            Description::WithoutParameters => without_parameters.clone(),
            Description::SummaryAndReturns if !returns.trim().is_empty() => {
                let returns = clean_docstring(returns);
                format!(
                    "<summary>{}</summary>\n<returns>\n<description>{returns}</description>\n</returns>",
                    summary.trim()
                )
            }
            Description::Summary | Description::SummaryAndReturns => summary.clone(),
        };
        Some(evaluator.text(text.trim(), written.origin))
    }

    pub fn returns(&self, evaluator: &mut Evaluator<'a>) -> Option<Value<'a>> {
        Some(evaluator.eval(self.function.code.returns.as_ref()?, self.function.scope))
    }

    /// `excluded` are further names to hide.
    pub fn input(&self, evaluator: &mut Evaluator<'a>, style: &Style, excluded: &[&str]) -> Schema<'a> {
        let root = Schema::object(evaluator, self.origin);
        // A decorator that sets `__signature__` shows parameters of its own.
        if let Some(replaced) = self.function.attributes.get("__signature__") {
            root.add_unknown_properties(replaced);
        }
        let mut shown = Vec::new();
        for parameter in &self.function.code.parameters {
            let (Some(name), ParameterKind::Usual | ParameterKind::KeywordOnly) =
                (parameter.kind.name(), parameter.kind.kind)
            else {
                continue;
            };
            let at = evaluator.origin(self.function.scope.range(parameter.span));
            let [hint, default] = [&parameter.kind.annotation, &parameter.kind.default]
                .map(|written| written.as_ref().map(|expr| evaluator.eval(expr, self.function.scope)));
            let untyped = evaluator.external(crate::code::eval::BUILTINS, style.untyped.unwrap_or("Any"), at);
            let field = Field::of(Hint::of(hint.unwrap_or(untyped)), default);
            let is_hidden = style.hidden_names.contains(&name)
                || excluded.contains(&name)
                || is_injected(evaluator, &field, style);
            if !is_hidden {
                shown.push((Value { data: Data::Text(name), origin: at }, field));
            }
        }
        let mut types = Types::new(evaluator);
        if let [(_, only)] = &shown[..]
            && style.flattens_lone_model
            && only.hint.inner.as_class().is_some_and(|class| types.is_model(class))
        {
            let model = types.schema(only.hint.inner);
            model.keywords.remove("description");
            return types.finish(model);
        }
        for (name, field) in shown {
            let (schema, is_required) = parameter_schema(&mut types, &field, style);
            self.describe_parameter(types.evaluator, schema, name, &field, style);
            let alias = field.alias(false).map(|alias| types.evaluator.via(alias, name.origin));
            root.add_property(alias.unwrap_or(name), schema, is_required);
        }
        if style.is_closed {
            root.with("additionalProperties", Data::Bool(false));
        }
        types.finish(root)
    }

    fn describe_parameter(
        &self,
        evaluator: &Evaluator<'a>,
        schema: Schema<'a>,
        name: Value<'a>,
        field: &Field<'a>,
        style: &Style,
    ) {
        let documented =
            self.written_docstring.zip(name.as_text().and_then(|name| self.docstring.parameter(name)));
        let documented = documented.map(|(written, text)| evaluator.text(text, written.origin));
        let annotated = if style.reads_annotated_text { field.annotated_text() } else { None };
        let stated = field.option("description").or(annotated);
        let description = match style.parameter_docs {
            ParameterDocs::Ignored => stated,
            ParameterDocs::Fallback => stated.or(documented),
            ParameterDocs::Preferred => documented.or(stated),
        };
        if let Some(description) = description {
            schema.keywords.set("description", description);
        }
    }
}

fn is_injected<'a>(evaluator: &Evaluator<'a>, field: &Field<'a>, style: &Style) -> bool {
    let is_marker = |value: Value<'a>| {
        let value = Hint::of(value).inner;
        let name = match value.as_class() {
            Some(class) => evaluator.external_base(class, style.hidden_types).map(|base| base.name()),
            None => value.external_name(),
        };
        name.is_some_and(|name| style.hidden_types.contains(&name))
    };
    field
        .hint
        .members()
        .into_iter()
        .chain(field.hint.notes.iter().copied())
        .chain(field.default())
        .any(is_marker)
}

/// Also says whether the parameter is required.
fn parameter_schema<'a>(types: &mut Types<'_, 'a>, field: &Field<'a>, style: &Style) -> (Schema<'a>, bool) {
    let schema = types.field_schema(field);
    let is_required = field.is_required();
    match style.optional {
        Optional::FieldIsDefault => (schema, is_required && !field.has_field_as_default),
        Optional::DefaultDropsNull if !is_required && schema.allows_null() => {
            match schema.real_branches()[..] {
                [only] => {
                    schema.keywords.remove("anyOf");
                    only.keywords.extend(schema.keywords);
                    (only, false)
                }
                _ => (schema, false),
            }
        }
        Optional::EitherIsBoth if !is_required || schema.allows_null() => {
            schema.keywords.remove("default");
            (schema.or_null(types.evaluator, schema.origin), false)
        }
        _ => (schema, is_required),
    }
}
