//! What Python code learns by looking at its own functions and models: `inspect.signature`, `get_type_hints` and
//! `model_fields`. A project's own decorator uses these to hide a parameter or to build a schema.

use super::pydantic::{Hint, Types};
use crate::code::ast::ParameterKind;
use crate::code::eval::{Arguments, At, Data, Entry, Evaluator, Function, Object, PARTIAL, TermKind, Value};

const KINDS: [(ParameterKind, &str); 4] = [
    (ParameterKind::Usual, "Parameter.POSITIONAL_OR_KEYWORD"),
    (ParameterKind::KeywordOnly, "Parameter.KEYWORD_ONLY"),
    (ParameterKind::Rest, "Parameter.VAR_POSITIONAL"),
    (ParameterKind::KeywordRest, "Parameter.VAR_KEYWORD"),
];

/// What one look at a function or a model costs. A hint may itself ask for one.
const STEPS: usize = 100;

pub struct Parameter<'a> {
    /// It has the origin of the whole parameter.
    pub name: Value<'a>,
    pub kind: ParameterKind,
    pub hint: Option<Value<'a>>,
    pub default: Option<Value<'a>>,
}

/// A function's parameters and return type, as `inspect.signature` shows them.
#[derive(Default)]
pub struct Parameters<'a> {
    pub known: Vec<Parameter<'a>>,
    /// What gives further parameters that only running the code would show.
    pub unknown: Vec<Value<'a>>,
    pub returns: Option<Value<'a>>,
}

/// `inspect.Parameter.empty`, which the evaluator spells in one way.
fn empty<'a>(evaluator: &Evaluator<'a>, at: At<'a>) -> Value<'a> {
    evaluator.external("inspect", "empty", at)
}

fn unless_empty(value: Option<Value<'_>>) -> Option<Value<'_>> {
    value.filter(|value| value.external_name() != Some("empty"))
}

fn instance_of<'a>(value: Value<'a>, class: &str) -> Option<&'a Object<'a>> {
    value.as_object().filter(|object| object.class.and_then(Value::external_name) == Some(class))
}

impl<'a> Parameters<'a> {
    pub fn of(evaluator: &mut Evaluator<'a>, outer: &'a Function<'a>) -> Self {
        evaluator.spend(STEPS);
        if let Some(stated) = outer.attributes.get("__signature__") {
            return Self::of_signature(stated);
        }
        let function = evaluator.unwrapped(outer);
        if let Some(unknown) = function.attributes.get("__wrapped__") {
            return Self { unknown: vec![unknown], ..Self::default() };
        }
        let (code, scope) = (function.code, function.scope);
        let returns = code.returns.as_ref().map(|hint| evaluator.eval(hint, scope));
        let mut parameters = Self { returns, ..Self::default() };
        let partial = function.attributes.get(PARTIAL).and_then(Value::as_external_call);
        let given = partial.map(|(_, arguments)| arguments.clone()).unwrap_or_default();
        // The first argument of `partial` is the function.
        for written in code.parameters.iter().skip(given.positional.len().saturating_sub(1)) {
            let Some(name) = written.kind.name() else { continue };
            let default = written.kind.default.as_ref().map(|default| evaluator.eval(default, scope));
            parameters.known.push(Parameter {
                name: Value { data: Data::Text(name), origin: evaluator.origin(scope.range(written.span)) },
                kind: written.kind.kind,
                hint: written.kind.annotation.as_ref().map(|hint| evaluator.eval(hint, scope)),
                default: given.stated(name).or(default),
            });
        }
        parameters
    }

    fn of_signature(value: Value<'a>) -> Self {
        let signature = instance_of(value, "Signature");
        let Some(table) = signature.and_then(|signature| signature.get("parameters")?.as_object()) else {
            return Self { unknown: vec![value], ..Self::default() };
        };
        let mut parameters = Self {
            known: Vec::new(),
            unknown: table.unknown_entries.borrow().clone(),
            returns: unless_empty(signature.and_then(|signature| signature.stated("return_annotation"))),
        };
        for (name, entry) in table.to_vec() {
            let Some(parameter) = entry.value.as_object() else { continue };
            let stated_kind = parameter.get("kind").and_then(Value::external_name).unwrap_or("none");
            let kind = KINDS.iter().find(|(_, path)| path.ends_with(stated_kind));
            parameters.known.push(Parameter {
                name: Value { data: Data::Text(name), origin: entry.key },
                kind: kind.map_or(ParameterKind::Usual, |(kind, _)| *kind),
                hint: unless_empty(parameter.stated("annotation")),
                default: unless_empty(parameter.stated("default")),
            });
        }
        parameters
    }

    fn to_signature(&self, evaluator: &mut Evaluator<'a>, at: At<'a>) -> Value<'a> {
        let mut items = Vec::new();
        for parameter in &self.known {
            let object = new_parameter(evaluator, at);
            object.set("name", parameter.name);
            for (kind, path) in KINDS {
                if kind == parameter.kind {
                    object.set("kind", evaluator.external("inspect", path, at));
                }
            }
            object.set("annotation", parameter.hint.unwrap_or(empty(evaluator, at)));
            object.set("default", parameter.default.unwrap_or(empty(evaluator, at)));
            items.push(parameter.name.with(Data::Object(object)));
        }
        items.extend(&self.unknown);
        let signature = new_signature(evaluator, at);
        signature.set("parameters", parameter_table(evaluator, items, at));
        signature.set("return_annotation", self.returns.unwrap_or(empty(evaluator, at)));
        Value { data: Data::Object(signature), origin: at }
    }

    fn to_hints(&self, evaluator: &Evaluator<'a>, keeps_notes: bool, at: At<'a>) -> Value<'a> {
        let hints = evaluator.new_object();
        for parameter in &self.known {
            if let (Some(name), Some(hint)) = (parameter.name.as_text(), parameter.hint) {
                let value = if keeps_notes { hint } else { Hint::of(hint).inner };
                hints.insert(name, Entry { key: parameter.name.origin, value });
            }
        }
        if let Some(returns) = self.returns {
            hints.set("return", returns);
        }
        hints.unknown_entries.borrow_mut().extend(&self.unknown);
        Value { data: Data::Object(hints), origin: at }
    }
}

fn new_parameter<'a>(evaluator: &Evaluator<'a>, at: At<'a>) -> &'a Object<'a> {
    let parameter = evaluator.new_instance(Some(evaluator.external("inspect", "Parameter", at)));
    for key in ["empty", "annotation", "default"] {
        parameter.set(key, empty(evaluator, at));
    }
    for (_, path) in KINDS {
        parameter.set(path.trim_start_matches("Parameter."), evaluator.external("inspect", path, at));
    }
    parameter
}

fn new_signature<'a>(evaluator: &Evaluator<'a>, at: At<'a>) -> &'a Object<'a> {
    let signature = evaluator.new_instance(Some(evaluator.external("inspect", "Signature", at)));
    signature.set("empty", empty(evaluator, at));
    signature.set("return_annotation", empty(evaluator, at));
    signature.set("parameters", evaluator.object(&[], at));
    signature
}

fn parameter_table<'a>(evaluator: &Evaluator<'a>, items: Vec<Value<'a>>, at: At<'a>) -> Value<'a> {
    let table = evaluator.new_object();
    for item in items {
        let name = instance_of(item, "Parameter").and_then(|parameter| parameter.get("name"));
        match (name, name.and_then(Value::as_text)) {
            (Some(name), Some(text)) => table.insert(text, Entry { key: name.origin, value: item }),
            _ => table.add_unknown(item),
        }
    }
    Value { data: Data::Object(table), origin: at }
}

/// Gives a new or a copied `Parameter` or `Signature` the arguments of its constructor, or of `replace`.
fn fill<'a>(
    evaluator: &mut Evaluator<'a>,
    object: &'a Object<'a>,
    arguments: &Arguments<'a>,
    at: At<'a>,
) -> Value<'a> {
    let value = Value { data: Data::Object(object), origin: at };
    for &(keyword, entry) in &arguments.keywords {
        object.insert(keyword, entry);
    }
    if instance_of(value, "Parameter").is_some() {
        for (key, &given) in ["name", "kind"].into_iter().zip(&arguments.positional) {
            object.set(key, given);
        }
    } else if let Some(list) = arguments.keyword_or_at("parameters", 0) {
        let items = evaluator.items(list);
        object.set("parameters", parameter_table(evaluator, items, at));
    }
    value
}

pub fn call<'a>(
    evaluator: &mut Evaluator<'a>,
    callee: Value<'a>,
    arguments: &Arguments<'a>,
    at: At<'a>,
) -> Option<Value<'a>> {
    if let Some(&TermKind::Attribute(receiver, method)) = callee.as_term() {
        return match method {
            "replace" => {
                let original = instance_of(receiver, "Parameter").or(instance_of(receiver, "Signature"))?;
                Some(fill(evaluator, evaluator.copy_of(original), arguments, at))
            }
            "is_required" => instance_of(receiver, "FieldInfo")?.get("%required"),
            _ => None,
        };
    }
    let external = callee.as_external()?;
    match (external.package, external.path) {
        ("inspect", "Parameter") => Some(fill(evaluator, new_parameter(evaluator, at), arguments, at)),
        ("inspect", "Signature") => Some(fill(evaluator, new_signature(evaluator, at), arguments, at)),
        ("inspect", "signature") => {
            let parameters = Parameters::of(evaluator, arguments.at(0)?.as_function()?);
            Some(parameters.to_signature(evaluator, at))
        }
        ("typing" | "typing_extensions", "get_type_hints") => {
            let parameters = Parameters::of(evaluator, arguments.at(0)?.as_function()?);
            Some(parameters.to_hints(evaluator, arguments.flag("include_extras") == Some(true), at))
        }
        _ => None,
    }
}

/// The `model_fields` of a pydantic model.
pub fn attribute<'a>(
    evaluator: &mut Evaluator<'a>,
    of: Value<'a>,
    name: &str,
    at: At<'a>,
) -> Option<Value<'a>> {
    if name != "model_fields" {
        return None;
    }
    let class = of.as_class()?;
    evaluator.external_base(class, &["BaseModel"])?;
    evaluator.spend(STEPS);
    let table = evaluator.new_object();
    let fields = evaluator.nested(|evaluator| Types::new(evaluator).fields(class))?;
    for own in fields {
        let info = evaluator.new_instance(Some(evaluator.external("pydantic", "FieldInfo", at)));
        let undefined = evaluator.external("pydantic_core", "PydanticUndefined", own.name.origin);
        info.set("annotation", own.field.hint.inner);
        info.set("default", own.field.default().unwrap_or(undefined));
        info.set("%required", own.name.with(Data::Bool(own.is_required)));
        for key in ["description", "alias", "title", "default_factory"] {
            info.set(key, own.field.option(key).unwrap_or(own.name.with(Data::Null)));
        }
        // What else is read from it is unknown, and changes with the whole field.
        info.unknown_entries.borrow_mut().extend(own.field.sources());
        table.insert(
            own.name.as_text()?,
            Entry { key: own.name.origin, value: own.name.with(Data::Object(info)) },
        );
    }
    Some(Value { data: Data::Object(table), origin: at })
}
