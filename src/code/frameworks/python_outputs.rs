//! The output schema that a Python MCP server makes of a function's return type.

use super::python_mcp::Library;
use crate::code::eval::{Class, Data, Evaluator, TermKind, Value};
use crate::code::libraries::Schema;
use crate::code::libraries::pydantic::{Hint, Mode, Types, generic};

/// A function that returns one of these sends content, and has no output schema.
const CONTENT_TYPES: &[&str] = &[
    "CallToolResult",
    "ToolResult",
    "TextContent",
    "ImageContent",
    "AudioContent",
    "EmbeddedResource",
    "ResourceLink",
    "ContentBlock",
    "Image",
    "Audio",
    "File",
];

/// The classes of which the SDK makes no schema, since they have no fields that it can see.
const WITHOUT_FIELDS: &[&str] = &[
    "dict",
    "list",
    "tuple",
    "set",
    "frozenset",
    "date",
    "datetime",
    "time",
    "timedelta",
    "UUID",
    "Path",
    "Decimal",
];

pub(super) fn output_schema<'a>(
    evaluator: &mut Evaluator<'a>,
    hint: Value<'a>,
    library: Library,
) -> Option<Schema<'a>> {
    let inner = Hint::of(hint).inner;
    if matches!(inner.external_name(), Some("Any" | "object")) || is_content(evaluator, inner) {
        return None;
    }
    let mut types = Types::new(evaluator);
    types.closes_models = library != Library::FastMcp2;
    let (schema, is_wrapped) = match library {
        Library::Sdk1 | Library::Sdk => sdk_schema(&mut types, hint, library)?,
        Library::FastMcp2 | Library::FastMcp => fastmcp_schema(&mut types, hint, library)?,
    };
    // A type from outside the repository may be a model.
    if !is_wrapped || schema.keywords.has_unknown_entries() {
        return Some(types.finish(schema));
    }
    let wrapper = Schema::object(types.evaluator, hint.origin);
    if library == Library::FastMcp2 {
        wrapper.with("description", Data::Text("Generic wrapper for non-object return types."));
    }
    wrapper.add_property(hint.with(Data::Text("result")), schema, true);
    Some(types.finish(wrapper))
}

fn is_content<'a>(evaluator: &Evaluator<'a>, hint: Value<'a>) -> bool {
    let mut candidates = Hint::of(hint).members();
    for member in candidates.clone() {
        for argument in generic(member).map(|(_, arguments)| arguments).unwrap_or_default() {
            candidates.extend(Hint::of(argument).members());
        }
    }
    candidates.into_iter().any(|candidate| match candidate.as_class() {
        Some(class) => evaluator.external_base(class, CONTENT_TYPES).is_some(),
        None => candidate.external_name().is_some_and(|name| CONTENT_TYPES.contains(&name)),
    })
}

/// Also says whether the value is wrapped as `result`.
fn fastmcp_schema<'a>(
    types: &mut Types<'_, 'a>,
    hint: Value<'a>,
    library: Library,
) -> Option<(Schema<'a>, bool)> {
    if hint.is_nullish() {
        return None;
    }
    types.mode = if library == Library::FastMcp { Mode::SerializationByName } else { Mode::Serialization };
    let schema = types.schema(hint);
    if library == Library::FastMcp {
        let has_bytes = Hint::of(hint).members().iter().any(|member| member.external_name() == Some("bytes"));
        let items = schema.keywords.get("items").and_then(Value::as_object);
        let is_any_list = schema.type_name() == Some("array")
            && !schema.keywords.has("prefixItems")
            && items.is_none_or(|items| items.to_vec().is_empty() && !items.has_unknown_entries());
        if has_bytes || is_any_list {
            return None;
        }
    }
    Some((schema, schema.type_name() != Some("object")))
}

/// As [`fastmcp_schema`].
fn sdk_schema<'a>(
    types: &mut Types<'_, 'a>,
    hint: Value<'a>,
    library: Library,
) -> Option<(Schema<'a>, bool)> {
    let inner = Hint::of(hint).inner;
    if inner.as_external().is_some_and(|external| WITHOUT_FIELDS.contains(&external.name())) {
        return None;
    }
    let class = match inner.as_term() {
        Some(TermKind::Index(of, _)) => of.as_class(),
        _ => inner.as_class(),
    };
    if let Some(class) = class {
        return Some((sdk_class_schema(types, inner, class, library)?, false));
    }
    let is_object = match generic(inner) {
        Some(("dict", arguments)) => has_string_keys(&arguments),
        Some(("Dict", arguments)) => library == Library::Sdk && has_string_keys(&arguments),
        _ => false,
    };
    Some((types.schema(hint), !is_object))
}

fn has_string_keys(arguments: &[Value<'_>]) -> bool {
    matches!(arguments, [keys, _] if keys.external_name() == Some("str"))
}

/// Of any class but a model, the SDK copies the annotated attributes into a model of its own.
fn sdk_class_schema<'a>(
    types: &mut Types<'_, 'a>,
    hint: Value<'a>,
    class: &'a Class<'a>,
    library: Library,
) -> Option<Schema<'a>> {
    let is_typed_dict = types.evaluator.external_base(class, &["TypedDict"]).is_some();
    let has_other_base = !is_typed_dict && !types.evaluator.external_bases(class).is_empty();
    if types.evaluator.enum_values(class).is_some() {
        return None;
    }
    if has_other_base || (is_typed_dict && library == Library::Sdk) {
        return Some(types.schema(hint));
    }
    let fields = types.fields(class);
    if fields.is_empty() {
        return None;
    }
    let model = Schema::object(types.evaluator, hint.origin);
    for own in fields {
        let schema = types.field_schema(&own.field);
        if is_typed_dict && !own.is_required {
            schema.with("default", Data::Null);
        }
        // A default that a factory makes is no attribute of the class.
        model.add_property(
            own.name,
            schema,
            own.is_required || own.field.option("default_factory").is_some(),
        );
    }
    Some(model)
}
