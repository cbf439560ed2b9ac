//! `invalid-schema`: what no draft of JSON Schema allows, and no loader is known to mend.

use serde_json::{Value, json};

use super::fault::{Detail, Fault, Repair, quoted, shown};
use super::keywords::{self, TYPE_NAMES, ValueKind, is_placeholder, standard_type};
use super::pattern;
use super::subschema::{Subschema, Target};
use super::written_tool::WrittenTool;
use crate::contract::{Unresolved, is_reference};
use crate::rules::Rule;
use crate::settings::Provider;
use crate::syntax::Node;
use crate::text::clip;

pub fn find<'t>(tool: &WrittenTool<'t>, faults: &mut Vec<Fault<'t>>) {
    let mut found = Vec::new();
    for schema in &tool.schemas.all {
        if let Some(reference) = schema.reference
            && reference.target == Target::Nothing
        {
            found.push(dangling(schema, "$ref", reference.node));
        }
        if schema.is_known() {
            found.extend(not_a_schema(schema));
            for (keyword, value) in schema.entries() {
                check_keyword(tool, schema, keyword, value, &mut found);
            }
        }
    }
    faults.extend(found.into_iter().map(|fault| Fault { rule: Rule::InvalidSchema, ..fault }));
}

fn dangling<'t>(schema: &Subschema<'t>, keyword: &'t str, reference: Node<'t>) -> Fault<'t> {
    let problem = format!("refers to {}, which does not exist", quoted(reference.text()));
    Fault::in_schema(schema, keyword, problem).about_value(reference.text()).pointing_at(reference)
}

/// Something else stands where a schema must. A parameter may be written as the name of its type.
fn not_a_schema<'t>(schema: &Subschema<'t>) -> Option<Fault<'t>> {
    let value = schema.content();
    if keywords::is_schema(value) || value.is_null() {
        return None;
    }
    if schema.via == "properties" && value.as_str().is_some() {
        return unknown_type(schema, "", value);
    }
    let fault = Fault::in_schema(schema, "", format!("is {}, which is no schema", shown(value)));
    Some(Fault { detail: Detail::Kind(value.kind() as u8), ..fault })
}

fn unknown_type<'t>(schema: &Subschema<'t>, keyword: &'t str, name: Node<'t>) -> Option<Fault<'t>> {
    let text = name.text();
    if standard_type(text).is_some() || text == "any" || is_placeholder(name) {
        return None;
    }
    let meant = nearest_type_name(text);
    let hint = meant.map_or(String::new(), |meant| format!("; did you mean `{meant}`?"));
    let fault = Fault::in_schema(schema, keyword, format!("has the unknown type {}{hint}", quoted(text)));
    let repair = meant.map(|meant| Repair::Replace(name.id, meant.into()));
    Some(fault.about_value(text).pointing_at(name).repaired_by(repair))
}

/// The type from which the text differs in at most a third of the letters.
fn nearest_type_name(text: &str) -> Option<&'static str> {
    let word = clip(text, 20).to_lowercase();
    let (distance, name) =
        TYPE_NAMES.into_iter().map(|name| (strsim::osa_distance(&word, name), name)).min()?;
    (distance <= name.len() / 3).then_some(name)
}

fn check_keyword<'t>(
    tool: &WrittenTool<'t>,
    schema: &Subschema<'t>,
    keyword: &'t str,
    value: Node<'t>,
    found: &mut Vec<Fault<'t>>,
) {
    let Some(kind) = ValueKind::of(keyword) else { return };
    if keywords::is_annotation_since_draft_6(keyword) {
        return;
    }
    // The value of a keyword that holds one schema is a subschema itself, and its reference is checked there.
    let holds_several = matches!(
        kind,
        ValueKind::SchemaMap | ValueKind::SchemaList | ValueKind::Definitions | ValueKind::List
    );
    if holds_several
        && is_reference(value)
        && tool.side.schemas.refs.locate(value, tool.side.node(schema.root)) == Err(Unresolved::Dangling)
    {
        found.push(dangling(schema, keyword, value));
    }
    if is_placeholder(value) || (value.is_null() && kind != ValueKind::TypeNames) {
        return;
    }
    if kind == ValueKind::Count && is_for_gemini(tool) && value.text().parse::<u64>().is_ok() {
        // Gemini's own schemas write their counts as strings.
        return;
    }
    if !kind.allows(value) {
        let problem = format!("has `{keyword}` set to {}, which is not {}", shown(value), kind.expected());
        let fault =
            Fault::in_schema(schema, keyword, problem).repaired_by(meant_value(kind, value).map(Repair::Set));
        found.push(Fault { detail: form_of(value), ..fault });
        return;
    }
    if kind == ValueKind::Pattern {
        found.extend(broken_pattern(schema, keyword, value.text()));
    } else if keyword == "patternProperties" {
        found.extend(value.entries().filter_map(|(pattern, _)| broken_pattern(schema, keyword, pattern)));
    } else if kind == ValueKind::TypeNames {
        for name in value.one_or_many().filter(|name| !name.is_null()) {
            found.extend(unknown_type(schema, keyword, name));
        }
        // Its meaning is plain, so it matters only where the schema is sent as it is written.
        if !tool.in_force.is_empty() {
            found.extend(unquoted_null(schema, value));
        }
    }
}

fn is_for_gemini(tool: &WrittenTool<'_>) -> bool {
    tool.in_force.has(Provider::Gemini) || tool.tool.dialect.name() == "gemini"
}

fn broken_pattern<'t>(schema: &Subschema<'t>, keyword: &'t str, text: &str) -> Option<Fault<'t>> {
    let cause = pattern::error(text)?;
    let problem = format!("has the pattern {}, which does not compile: {cause}", quoted(text));
    Some(Fault::in_schema(schema, keyword, problem).about_value(text))
}

/// `type: [string, null]`, or `type: null` in a branch of a union.
fn unquoted_null<'t>(schema: &Subschema<'t>, types: Node<'t>) -> Option<Fault<'t>> {
    if !types.is_list() && !matches!(schema.via, "anyOf" | "oneOf") {
        return None;
    }
    let null = types.one_or_many().find(|name| name.text() == "null" && name.is_null())?;
    let fault =
        Fault::in_schema(schema, "type", "has null as a type, where the name \"null\" must stand in quotes");
    Some(fault.pointing_at(null).repaired_by(Repair::Replace(null.id, "null".into())))
}

/// What a wrong value has in common with others that are wrong in the same way.
fn form_of(value: Node<'_>) -> Detail {
    match value.as_str() {
        Some(text) if text.parse::<f64>().is_ok() => Detail::QuotedNumber,
        Some("true" | "false") => Detail::QuotedBoolean,
        _ if value.is_scalar() => Detail::Value(value.text().to_owned()),
        _ => Detail::Collection { is_map: value.is_map(), is_empty: value.children().len() == 0 },
    }
}

/// The value that was plainly meant: without its quotes, or as a list of one.
fn meant_value(kind: ValueKind, value: Node<'_>) -> Option<Value> {
    let unquoted: Option<Value> = value.as_str().and_then(|text| serde_json::from_str(text).ok());
    match kind {
        ValueKind::Number | ValueKind::Exclusive | ValueKind::Positive | ValueKind::Count => {
            unquoted.filter(Value::is_number)
        }
        ValueKind::Flag | ValueKind::Schema => unquoted.filter(Value::is_boolean),
        ValueKind::Required => {
            let name = value.as_str()?;
            let is_property = value.parent()?.map("properties")?.entry(name).is_some();
            is_property.then(|| json!([name]))
        }
        ValueKind::Items => Some(json!({"type": standard_type(value.as_str()?)?})),
        ValueKind::SchemaMap if value.is_list() && value.items().len() == 0 => Some(json!({})),
        _ => None,
    }
}
