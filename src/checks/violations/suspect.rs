//! `suspect-schema`: what is valid, and most likely not what its author meant.

use serde_json::Value;

use super::defaults::why_refused;
use super::fault::{Fault, Repair, quoted, shown};
use super::keywords::{self, ValueKind, is_placeholder, loaded_boolean};
use super::written_tool::WrittenTool;
use crate::contract::{Declaration, Property, SchemaId, Schemas};
use crate::rules::Rule;
use crate::syntax::{Node, scalar_text};

/// Keys of OpenAPI and of Gemini that are close to a keyword, and are no misspelling.
const OTHER_KNOWN_KEYS: [&str; 13] = [
    "example",
    "any_of",
    "ref",
    "defs",
    "additional_properties",
    "min_items",
    "max_items",
    "min_length",
    "max_length",
    "min_properties",
    "max_properties",
    "comment",
    "_comment",
];
/// The keys that a parameter has in most dialects with their own syntax.
const PARAMETER_KEYS: [&str; 6] = ["type", "description", "required", "default", "enum", "items"];

pub fn find_misspelt_keys<'t>(tool: &WrittenTool<'t>, faults: &mut Vec<Fault<'t>>) {
    for schema in &tool.schemas.all {
        for (key, _) in schema.entries() {
            if let Some(meant) = meant_keyword(key, keywords::ALL, |keyword| schema.has(keyword)) {
                faults.push(misspelt(Fault::in_schema(schema, key, ""), meant));
            }
        }
    }
    let dialect = tool.tool.dialect;
    let spelling = dialect.spelling();
    let known = [&PARAMETER_KEYS[..], &[spelling.required.0, spelling.description]].concat();
    for (property, entry) in listed_parameters(tool) {
        for (key, _) in entry.entries() {
            if !dialect.ignores(key)
                && let Some(meant) = meant_keyword(key, &known, |keyword| entry.has(keyword))
            {
                faults.push(misspelt(on_parameter(&property, entry, key), meant));
            }
        }
    }
}

/// The keyword of `known` that `key` is one slip from, or two for a long one. `has` says which keys the mapping has.
fn meant_keyword(key: &str, known: &[&'static str], has: impl Fn(&str) -> bool) -> Option<&'static str> {
    let is_known = ValueKind::of(key).is_some() || OTHER_KNOWN_KEYS.contains(&key) || known.contains(&key);
    if is_known || key.starts_with("x-") {
        return None;
    }
    let mut nearest: Option<(usize, &'static str)> = None;
    for &keyword in known {
        if keyword.len() < 4 || keyword.len().abs_diff(key.len()) > 2 {
            continue;
        }
        let distance = strsim::osa_distance(key, keyword);
        let allowed = if keyword.len() >= 8 { 2 } else { 1 };
        if distance <= allowed && nearest.is_none_or(|(least, _)| distance < least) {
            nearest = Some((distance, keyword));
        }
    }
    let (_, keyword) = nearest?;
    // Without an `if`, the key `when` is no slip for `then`.
    if has(keyword) || (matches!(keyword, "then" | "else") && !has("if")) {
        return None;
    }
    Some(keyword)
}

fn misspelt<'t>(fault: Fault<'t>, meant: &'static str) -> Fault<'t> {
    let problem = format!("has the unknown key {}; did you mean `{meant}`?", quoted(fault.keyword));
    Fault { rule: Rule::SuspectSchema, problem, ..fault }
        .pointing_at_key()
        .repaired_by(Repair::Respell(meant))
}

pub fn find_refused_defaults<'t>(tool: &WrittenTool<'t>, faults: &mut Vec<Fault<'t>>) {
    let schemas = &tool.side.schemas;
    for written in &tool.schemas.all {
        let Some(default) = written.get("default") else { continue };
        let schema = schemas.json(written.node);
        if let Some(cause) = why_default_is_refused(schemas, schema, default) {
            let fault = refused(Fault::in_schema(written, "default", ""), default, &cause);
            faults.push(fault.repaired_by(requoted_to_fit(schemas, schema, default).map(Repair::Set)));
        }
    }
    for (property, entry) in listed_parameters(tool) {
        let Some(default) = schemas.get(property.schema).notes.default else { continue };
        let default = schemas.node(default);
        if !is_cast_by_framework(schemas, property.schema, default)
            && let Some(cause) = why_default_is_refused(schemas, property.schema, default)
        {
            faults.push(refused(on_parameter(&property, entry, default.key_text()), default, &cause));
        }
    }
}

fn refused<'t>(fault: Fault<'t>, default: Node<'t>, cause: &str) -> Fault<'t> {
    let problem = format!("has the default {}, which {cause}", shown(default));
    Fault { rule: Rule::SuspectSchema, problem, ..fault }.about_value(scalar_text(&default.to_value()))
}

fn accepts(schemas: &Schemas, schema: SchemaId, value: &Value) -> bool {
    why_refused(schemas, schema, value).is_none()
}

/// `None` if any loader reads the default as a value that fits.
fn why_default_is_refused(schemas: &Schemas, schema: SchemaId, default: Node<'_>) -> Option<String> {
    let fits_as_boolean = loaded_boolean(default).is_some_and(|flag| accepts(schemas, schema, &flag.into()));
    if is_placeholder(default) || fits_as_boolean {
        return None;
    }
    why_refused(schemas, schema, &default.to_value())
}

/// The default with the quotes that it lacks, or without those that it has, if that makes it fit.
fn requoted_to_fit(schemas: &Schemas, schema: SchemaId, default: Node<'_>) -> Option<Value> {
    let value: Value = match default.as_str() {
        Some(text) => {
            serde_json::from_str(text).or_else(|_| serde_json::from_str(&text.to_lowercase())).ok()?
        }
        None if default.is_scalar() => default.text().into(),
        None => return None,
    };
    accepts(schemas, schema, &value).then_some(value)
}

/// Frameworks with their own syntax cast a default to its type, and read an empty one as none.
fn is_cast_by_framework(schemas: &Schemas, schema: SchemaId, default: Node<'_>) -> bool {
    let is_empty = default.is_null() || (default.is_scalar() && default.text().is_empty());
    let is_boolean_digit = matches!(default.text(), "0" | "1") && accepts(schemas, schema, &true.into());
    is_empty || is_boolean_digit || requoted_to_fit(schemas, schema, default).is_some()
}

fn on_parameter<'t>(property: &Property, entry: Node<'t>, key: &'t str) -> Fault<'t> {
    Fault { name: Some(property.name.clone()), ..Fault::on(entry, key, "") }
}

/// The parameters that a dialect lists in its own syntax, each with its entry.
fn listed_parameters<'t>(tool: &WrittenTool<'t>) -> Vec<(Property, Node<'t>)> {
    if tool.schemas.input.is_some() {
        return Vec::new();
    }
    let input = tool.side.schemas.get(tool.side.contract(&tool.tool).input);
    let listed = input.parameters().into_iter().filter(|property| property.declaration == Declaration::Entry);
    listed.map(|property| (property.clone(), tool.side.node(property.node))).collect()
}
