//! What the meta-schema of one draft refuses.

use rustc_hash::FxHashSet;
use serde_json::json;

use super::fault::{Fault, Repair, quoted, shown};
use super::keywords::{self, TYPE_NAMES, ValueKind, is_placeholder, loaded_boolean, standard_type};
use super::requirements::Draft;
use super::subschema::Subschema;
use super::subschemas::Subschemas;
use crate::syntax::{Kind, Node};

/// The draft that a root's `$schema` names, else 2020-12. `None` for one that is not known.
pub fn declared_draft(root: &Subschema<'_>) -> Option<Draft> {
    const DRAFTS: [(&str, Draft); 5] = [
        ("draft-04", Draft::V4),
        ("draft-06", Draft::V7),
        ("draft-07", Draft::V7),
        ("2019-09", Draft::V7),
        ("2020-12", Draft::V2020),
    ];
    let Some(url) = root.get("$schema") else { return Some(Draft::V2020) };
    DRAFTS.into_iter().find(|(name, _)| url.text().contains(name)).map(|(_, draft)| draft)
}

pub fn find<'t>(schemas: &Subschemas<'t>, draft: Draft, in_output: bool, faults: &mut Vec<Fault<'t>>) {
    for schema in schemas.of(in_output) {
        if !is_schema_in(draft, schema) {
            let content = schema.content();
            let type_name = content.as_str().and_then(standard_type);
            let repair = type_name.map(|name| Repair::Replace(content.id, json!({"type": name})));
            let problem = format!("is {}, which is no schema", shown(content));
            faults.push(Fault::in_schema(schema, "", problem).repaired_by(repair));
        }
        for (keyword, value) in schema.entries() {
            let Some(kind) = ValueKind::of(keyword) else { continue };
            if has_keyword(draft, keyword) && !is_placeholder(value) && !is_cast(draft, kind, value) {
                faults.extend(keyword_fault(schemas, schema, draft, kind, keyword, value));
            }
        }
    }
}

fn is_schema_in(draft: Draft, schema: &Subschema<'_>) -> bool {
    let content = schema.content();
    let takes_booleans = draft != Draft::V4 || schema.via.starts_with("additional");
    content.is_map()
        || (takes_booleans && loaded_boolean(content).is_some())
        || is_cast(draft, ValueKind::Schema, content)
}

/// A meta-schema allows any value under a keyword that its draft does not have.
fn has_keyword(draft: Draft, keyword: &str) -> bool {
    const SINCE_2019: [&str; 6] =
        ["$defs", "prefixItems", "deprecated", "minContains", "maxContains", "contentSchema"];
    // These are Gemini's and OpenAPI's.
    if matches!(keyword, "any_of" | "defs" | "nullable") {
        return false;
    }
    let is_since_2019 = SINCE_2019.contains(&keyword)
        || keyword.starts_with("unevaluated")
        || keyword.starts_with("dependent");
    match draft {
        Draft::V2020 => keyword != "additionalItems",
        Draft::V4 => !is_since_2019 && !keywords::is_annotation_since_draft_6(keyword),
        Draft::V7 | Draft::V7Casting => !is_since_2019,
    }
}

/// Whether the validator casts the value to the kind that the keyword needs.
fn is_cast(draft: Draft, kind: ValueKind, value: Node<'_>) -> bool {
    if draft != Draft::V7Casting || !value.is_scalar() {
        return false;
    }
    match kind {
        ValueKind::Number | ValueKind::Exclusive | ValueKind::Count | ValueKind::Positive => {
            value.kind() != Kind::String || value.text().parse::<f64>().is_ok()
        }
        ValueKind::Flag | ValueKind::Schema | ValueKind::Items => {
            value.is_null() || matches!(value.text(), "true" | "false")
        }
        ValueKind::Text | ValueKind::Pattern => true,
        _ => false,
    }
}

fn keyword_fault<'t>(
    schemas: &Subschemas<'t>,
    schema: &Subschema<'t>,
    draft: Draft,
    kind: ValueKind,
    keyword: &'t str,
    value: Node<'t>,
) -> Option<Fault<'t>> {
    let fault = |problem: &str| Fault::in_schema(schema, keyword, problem);
    let is_not =
        |expected: &str| fault(&format!("has `{keyword}` set to {}, which is not {expected}", shown(value)));
    if !kind.allows(value) {
        return Some(is_not(kind.expected()).repaired_by(value.is_null().then_some(Repair::Remove)));
    }
    if matches!(kind, ValueKind::Required | ValueKind::TypeNames)
        && let Some(twice) = repeated_item(value)
    {
        let problem = format!("has {} twice in `{keyword}`", quoted(twice.text()));
        return Some(fault(&problem).repaired_by(Repair::Unlist(twice.id)));
    }
    match (kind, loaded_boolean(value)) {
        (ValueKind::Items, _) if value.is_list() && draft == Draft::V2020 => {
            let problem = "has a list under `items`, which 2020-12 writes as `prefixItems`";
            Some(fault(problem).repaired_by(Repair::Respell("prefixItems")))
        }
        (ValueKind::Exclusive, None) if draft == Draft::V4 => Some(is_not("true or false in draft 4")),
        (ValueKind::Exclusive, Some(_)) if draft != Draft::V4 => {
            Some(is_not("a number").repaired_by(Repair::ExclusiveAsNumber))
        }
        (ValueKind::Required, Some(false)) => Some(is_not("a list of names").repaired_by(Repair::Remove)),
        (ValueKind::Required, Some(true)) => {
            let repair = match schema.parent {
                Some(object) if schema.via == "properties" => {
                    Some(Repair::RequireInParent(schemas.all[object].content().id))
                }
                _ => None,
            };
            Some(is_not("a list of names").repaired_by(repair))
        }
        (ValueKind::Required, None) if draft == Draft::V4 && value.items().len() == 0 => {
            Some(fault("has an empty `required`, which draft 4 refuses").repaired_by(Repair::Remove))
        }
        (ValueKind::TypeNames, _) => {
            let name = value.one_or_many().find(|&name| !is_standard_name(name) && !is_placeholder(name))?;
            let problem = format!("has the type {}, which JSON Schema does not have", shown(name));
            // `array` in place of `list[str]` would lose the type of the items.
            let meant = if name.text().contains('[') { None } else { standard_type(name.text()) };
            Some(fault(&problem).repaired_by(meant.map(|meant| Repair::Replace(name.id, meant.into()))))
        }
        _ => None,
    }
}

fn is_standard_name(name: Node<'_>) -> bool {
    name.as_str().is_some_and(|name| TYPE_NAMES.contains(&name))
}

fn repeated_item(list: Node<'_>) -> Option<Node<'_>> {
    let mut seen = FxHashSet::default();
    list.items().find(|item| !seen.insert(item.text()))
}
