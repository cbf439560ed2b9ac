//! `suspect-schema`: what is valid, and most likely not what its author meant.

use serde_json::Value;

use super::defaults::refusal;
use super::fault::{Fault, Repair, quoted, shown};
use super::keywords::{self, as_flag, is_placeholder};
use super::subject::Subject;
use crate::contract::{Declaration, Property, SchemaId, Schemas};
use crate::rules::Rule;
use crate::syntax::{Node, scalar_text};

/// Words of OpenAPI and of Gemini that are close to a keyword.
const OTHER_WORDS: [&str; 13] = [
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
/// What the parameters of most dialects with their own syntax share.
const PARAMETER_KEYS: [&str; 6] = ["type", "description", "required", "default", "enum", "items"];

/// The keyword that `key` is one slip from, or two for a long one, and that the node lacks.
fn meant(key: &str, known: &[&'static str], has: impl Fn(&str) -> bool) -> Option<&'static str> {
    if keywords::holds(key).is_some()
        || OTHER_WORDS.contains(&key)
        || known.contains(&key)
        || key.starts_with("x-")
    {
        return None;
    }
    // `when` is a word of its own, unless there is an `if`.
    let is_wanted = |keyword: &str| !has(keyword) && (!matches!(keyword, "then" | "else") || has("if"));
    let near = known.iter().filter(|keyword| keyword.len() >= 4 && keyword.len().abs_diff(key.len()) <= 2);
    near.map(|&keyword| (strsim::osa_distance(key, keyword), keyword))
        .filter(|&(distance, keyword)| distance <= if keyword.len() >= 8 { 2 } else { 1 })
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, keyword)| keyword)
        .filter(|keyword| is_wanted(keyword))
}

fn misspelt<'t>(fault: Fault<'t>, meant: &'static str) -> Fault<'t> {
    let problem = format!("has the unknown key {}; did you mean `{meant}`?", quoted(fault.keyword));
    Fault { rule: Rule::SuspectSchema, problem, ..fault }.on_key().repaired_by(Repair::Respell(meant))
}

fn refused<'t>(fault: Fault<'t>, default: Node<'t>, cause: &str) -> Fault<'t> {
    let problem = format!("has the default {}, which {cause}", shown(default));
    Fault { rule: Rule::SuspectSchema, problem, ..fault }.detail(scalar_text(&default.to_value()))
}

/// The value with the quotes that it lacks, or without those that it has.
fn requoted(default: Node<'_>) -> Option<Value> {
    match default.as_str() {
        Some(text) => serde_json::from_str(text).or_else(|_| serde_json::from_str(&text.to_lowercase())).ok(),
        None => default.is_scalar().then(|| default.text().into()),
    }
}

/// Why the schema refuses its default, as any loader may read that.
fn default_refusal(schemas: &Schemas, schema: SchemaId, default: Node<'_>) -> Option<String> {
    if is_placeholder(default)
        || as_flag(default).is_some_and(|flag| refusal(schemas, schema, &flag.into()).is_none())
    {
        return None;
    }
    refusal(schemas, schema, &default.to_value())
}

pub fn find_keys<'t>(subject: &Subject<'t>, faults: &mut Vec<Fault<'t>>) {
    for (index, place) in subject.outline.places.iter().enumerate() {
        for (key, _) in place.entries() {
            let meant = meant(key, keywords::ALL, |keyword| place.has(keyword));
            faults.extend(meant.map(|meant| misspelt(Fault::at(index, place, key, ""), meant)));
        }
    }
    let (dialect, spelling) = (subject.tool.dialect, subject.tool.dialect.spelling());
    let known = [&PARAMETER_KEYS[..], &[spelling.required.0, spelling.description]].concat();
    for (property, entry) in own_parameters(subject) {
        for (key, _) in entry.entries().filter(|(key, _)| !dialect.ignores(key)) {
            let meant = meant(key, &known, |keyword| entry.has(keyword));
            faults.extend(meant.map(|meant| misspelt(of_parameter(&property, entry, key), meant)));
        }
    }
}

pub fn find_defaults<'t>(subject: &Subject<'t>, faults: &mut Vec<Fault<'t>>) {
    let schemas = &subject.side.schemas;
    let fitting = |schema, default: Node<'_>| {
        requoted(default).filter(|value| refusal(schemas, schema, value).is_none())
    };
    for (index, place) in subject.outline.places.iter().enumerate() {
        let Some(default) = place.get("default") else { continue };
        let schema = schemas.json(place.node);
        if let Some(cause) = default_refusal(schemas, schema, default) {
            let fault = refused(Fault::at(index, place, "default", ""), default, &cause);
            faults.push(fault.repaired_by(fitting(schema, default).map(Repair::Set)));
        }
    }
    for (property, entry) in own_parameters(subject) {
        let stated = schemas.get(property.schema).notes.default.map(|id| schemas.node(id));
        // These frameworks cast a default to its type, and read an empty one as none.
        let is_cast = |default: Node<'_>| {
            let as_flag = matches!(default.text(), "0" | "1")
                && refusal(schemas, property.schema, &true.into()).is_none();
            default.is_scalar() && default.text().is_empty()
                || as_flag
                || fitting(property.schema, default).is_some()
        };
        if let Some(default) = stated.filter(|&default| !default.is_null() && !is_cast(default))
            && let Some(cause) = default_refusal(schemas, property.schema, default)
        {
            faults.push(refused(of_parameter(&property, entry, default.key_text()), default, &cause));
        }
    }
}

fn of_parameter<'t>(property: &Property, entry: Node<'t>, key: &'t str) -> Fault<'t> {
    Fault { name: Some(property.name.clone()), ..Fault::on(entry, key, "") }
}

/// The parameters that a dialect lists in its own syntax, each with its entry.
fn own_parameters<'t>(subject: &Subject<'t>) -> Vec<(Property, Node<'t>)> {
    if subject.outline.input.is_some() {
        return Vec::new();
    }
    let input = subject.side.schemas.get(subject.side.contract(&subject.tool).input);
    let listed = input.parameters().into_iter().filter(|property| property.declaration == Declaration::Entry);
    listed.map(|property| (property.clone(), subject.side.node(property.node))).collect()
}
