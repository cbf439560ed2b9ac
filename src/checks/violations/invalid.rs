//! `invalid-schema`: what no draft of JSON Schema allows, and no loader is known to mend.

use serde_json::Value;

use super::fault::{Fault, Repair, quoted, shown};
use super::keywords::{self, Holds, TYPE_NAMES, is_placeholder, standard_type};
use super::pattern;
use super::place::{Place, Target};
use super::subject::Subject;
use crate::contract::{Unresolved, is_reference};
use crate::rules::Rule;
use crate::syntax::Node;

pub fn find<'t>(subject: &Subject<'t>, faults: &mut Vec<Fault<'t>>) {
    let mut found = Vec::new();
    for (index, place) in subject.outline.places.iter().enumerate() {
        if let Some(reference) = place.reference.filter(|reference| reference.target == Target::Nothing) {
            found.push(dangling(Fault::at(index, place, "$ref", ""), reference.node));
        }
        if place.is_known() {
            found.extend(no_schema(index, place));
            for (keyword, value) in place.entries() {
                let fault = |problem: String| Fault::at(index, place, keyword, problem);
                judge_keyword(subject, place, (keyword, value), &fault, &mut found);
            }
        }
    }
    faults.extend(found.into_iter().map(|fault| Fault { rule: Rule::InvalidSchema, ..fault }));
}

fn dangling<'t>(fault: Fault<'t>, reference: Node<'t>) -> Fault<'t> {
    let problem = format!("refers to {}, which does not exist", quoted(reference.text()));
    Fault { problem, ..fault }.detail(reference.text()).pointing_at(reference)
}

/// Something else stands where a schema must. A parameter may be written as the name of its type.
fn no_schema<'t>(index: usize, place: &Place<'t>) -> Option<Fault<'t>> {
    let value = place.content();
    if keywords::is_schema(value) || value.is_null() {
        return None;
    }
    let fault = |problem| Fault::at(index, place, "", problem);
    match value.as_str().filter(|_| place.via == "properties") {
        Some(_) => unknown_type(value, &fault),
        None => Some(
            fault(format!("is {}, which is no schema", shown(value))).detail(format!("{:?}", value.kind())),
        ),
    }
}

fn unknown_type<'t>(name: Node<'t>, fault: &dyn Fn(String) -> Fault<'t>) -> Option<Fault<'t>> {
    let text = name.text();
    if standard_type(text).is_some() || text == "any" || is_placeholder(name) {
        return None;
    }
    let word = crate::text::clip(text, 20).to_lowercase();
    let distances = TYPE_NAMES.into_iter().map(|known| (strsim::osa_distance(&word, known), known));
    let meant =
        distances.min().filter(|&(distance, known)| distance <= known.len() / 3).map(|nearest| nearest.1);
    let hint = meant.map_or(String::new(), |meant| format!("; did you mean `{meant}`?"));
    let fault = fault(format!("has the unknown type {}{hint}", quoted(text))).detail(text).pointing_at(name);
    Some(fault.repaired_by(meant.map(|meant| Repair::Replace(name.id, meant.into()))))
}

fn judge_keyword<'t>(
    subject: &Subject<'t>,
    place: &Place<'t>,
    (keyword, value): (&'t str, Node<'t>),
    fault: &dyn Fn(String) -> Fault<'t>,
    found: &mut Vec<Fault<'t>>,
) {
    let Some(holds) = keywords::holds(keyword).filter(|_| !keywords::is_later_annotation(keyword)) else {
        return;
    };
    // Those that hold one schema have a place of their own, which is judged for its reference.
    if is_reference(value)
        && matches!(holds, Holds::SchemaMap | Holds::SchemaList | Holds::Definitions | Holds::List)
    {
        let target = subject.side.schemas.refs.locate(value, subject.side.node(place.root));
        found.extend((target == Err(Unresolved::Dangling)).then(|| dangling(fault(String::new()), value)));
    }
    let is_quoted_count =
        holds == Holds::Count && subject.quotes_counts() && value.text().parse::<u64>().is_ok();
    if is_placeholder(value) || is_quoted_count || value.is_null() && holds != Holds::TypeNames {
        return;
    }
    if !holds.allows(value) {
        let problem = format!("has `{keyword}` set to {}, which is not {}", shown(value), holds.expected());
        let repair = respelled(holds, value).map(Repair::Set);
        return found.push(fault(problem).detail(spelling(value)).repaired_by(repair));
    }
    let uncompiled = |text: &str| {
        let cause = pattern::error(text)?;
        Some(fault(format!("has the pattern {}, which does not compile: {cause}", quoted(text))).detail(text))
    };
    match holds {
        Holds::Pattern => found.extend(uncompiled(value.text())),
        Holds::SchemaMap if keyword == "patternProperties" => {
            found.extend(value.entries().filter_map(|(text, _)| uncompiled(text)));
        }
        Holds::TypeNames => {
            found.extend(
                value
                    .one_or_many()
                    .filter(|name| !name.is_null())
                    .filter_map(|name| unknown_type(name, fault)),
            );
            // The meaning is plain, so it matters only where the schema is sent as it is written.
            let bare = value.one_or_many().find(|name| name.text() == "null" && name.is_null());
            let is_a_type = value.is_list() || matches!(place.via, "anyOf" | "oneOf");
            if let Some(bare) = bare.filter(|_| is_a_type && !subject.in_force.is_empty()) {
                let fault =
                    fault("has null as a type, where the name \"null\" must stand in quotes".to_owned());
                found.push(fault.pointing_at(bare).repaired_by(Repair::Replace(bare.id, "null".into())));
            }
        }
        _ => {}
    }
}

/// What a file that already writes such values has in common with this one.
fn spelling(value: Node<'_>) -> String {
    match value.as_str() {
        Some(text) if text.parse::<f64>().is_ok() => "a quoted number".to_owned(),
        Some("true" | "false") => "a quoted boolean".to_owned(),
        _ if value.is_scalar() => value.text().to_owned(),
        _ => format!("{:?} of {}", value.kind(), value.children().len().min(1)),
    }
}

/// The value that was plainly meant: without its quotes, or as a list of one.
fn respelled(holds: Holds, value: Node<'_>) -> Option<Value> {
    let unquoted = || serde_json::from_str::<Value>(value.as_str()?).ok();
    match holds {
        Holds::Number | Holds::Exclusive | Holds::Positive | Holds::Count => {
            unquoted().filter(Value::is_number)
        }
        Holds::Flag | Holds::Schema => unquoted().filter(Value::is_boolean),
        Holds::Required => {
            let name = value
                .as_str()
                .filter(|name| value.parent().and_then(|own| own.map("properties")?.entry(name)).is_some());
            Some(vec![name?].into())
        }
        Holds::Items => Some(serde_json::json!({"type": standard_type(value.as_str()?)?})),
        Holds::SchemaMap => (value.is_list() && value.items().len() == 0).then(|| serde_json::json!({})),
        _ => None,
    }
}
