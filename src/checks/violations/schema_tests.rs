//! The tests that look at each schema of a tool's input.

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::fault::{Fault, Repair, quoted, shown};
use super::keywords::{as_flag, is_placeholder, standard_type};
use super::pattern::{has_lookaround, irregular_part};
use super::place::{Place, Target};
use super::subject::Subject;
use crate::contract::Types;
use crate::settings::Provider;
use crate::syntax::Node;

/// The keywords that VS Code follows in its search for arrays.
const SEARCHED_BY_VSCODE: [&str; 14] = [
    "",
    "properties",
    "items",
    "dependencies",
    "patternProperties",
    "additionalProperties",
    "anyOf",
    "allOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
    "contains",
];

#[derive(Clone, Copy, PartialEq)]
pub enum SchemaTest {
    Items,
    /// Only for a plain `type: array` that no `$ref` leads to.
    ItemsInPlace,
    AllRequired,
    RequiredDeclared,
    Closed,
    Without(&'static [&'static str]),
    Only(&'static [&'static str]),
    NoTuple,
    NoBoolean,
    Formats(&'static [&'static [&'static str]]),
    LoneRef,
    LocalRef,
    LoneAnyOf,
    FlatAllOf,
    ScalarEnum,
    TextEnum,
    EnumSize {
        values: usize,
        characters: usize,
    },
    MinItems(u8),
    RegularPattern,
    NoLookaround,
    TypedBelowRoot,
    OneType,
    Typed,
    PropertiesOnObject,
}

/// The one type that all of these values have.
fn common_type<'t>(values: impl Iterator<Item = Node<'t>>) -> Option<&'static str> {
    let types: Types = values.map(|value| Types::of(&value.to_value())).collect();
    let mut names = types.names();
    names.next().filter(|_| names.next().is_none())
}

/// The type that a schema's other keywords imply.
fn implied_type(place: &Place<'_>) -> Option<&'static str> {
    let by_keyword =
        [("properties", "object"), ("items", "array")].into_iter().find(|(keyword, _)| place.has(keyword));
    by_keyword.map(|found| found.1).or_else(|| common_type(place.items_of("enum").chain(place.get("const"))))
}

impl<'t> Subject<'t> {
    pub(super) fn run_on_schemas(&self, test: SchemaTest, faults: &mut Vec<Fault<'t>>) {
        // A provider that has one of the other tests refuses the keyword above a condition, and that is said there.
        let reads_conditions =
            matches!(test, SchemaTest::Items | SchemaTest::ItemsInPlace | SchemaTest::NoLookaround);
        for (index, place) in
            self.outline.of(false).filter(|(_, place)| reads_conditions || !place.in_condition)
        {
            match test {
                SchemaTest::AllRequired => self.find_optional(index, place, faults),
                SchemaTest::RequiredDeclared => self.find_undeclared(index, place, faults),
                SchemaTest::Without(keywords) => {
                    let stated = place
                        .entries()
                        .filter(|(keyword, value)| keywords.contains(keyword) && !value.is_null());
                    faults.extend(stated.map(|(keyword, _)| unsupported(index, place, keyword)));
                }
                SchemaTest::Only(keywords) => {
                    let others = place.entries().filter(|(keyword, _)| !keywords.contains(keyword));
                    faults.extend(others.map(|(keyword, _)| unsupported(index, place, keyword)));
                }
                _ => faults.extend(self.judge(test, index, place)),
            }
        }
    }

    /// The properties of this place that its `required` does not list.
    pub(super) fn optional_properties(&self, index: usize) -> impl Iterator<Item = (usize, &Place<'t>)> {
        let place = &self.outline.places[index];
        let required = FxHashSet::from_iter(place.items_of("required").map(Node::text));
        let is_known = !place.get("required").is_some_and(is_placeholder);
        self.outline
            .properties(index)
            .filter(move |(_, property)| is_known && !required.contains(property.name()))
    }

    fn find_optional(&self, index: usize, object: &Place<'t>, faults: &mut Vec<Fault<'t>>) {
        for (child, property) in
            self.optional_properties(index).filter(|(_, property)| property.parent == Some(index))
        {
            let listing = object.get("required").and_then(Node::parent).unwrap_or(object.content());
            let fault = Fault::at(child, property, "", "is not in `required`");
            faults.push(fault.repaired_by(Repair::RequireNullable(listing.id)));
        }
    }

    fn find_undeclared(&self, index: usize, object: &Place<'t>, faults: &mut Vec<Fault<'t>>) {
        if !object.has("required") || object.get("properties").is_some_and(is_placeholder) {
            return;
        }
        let declared =
            FxHashSet::from_iter(self.outline.properties(index).map(|(_, property)| property.name()));
        for name in object.items_of("required").filter(|name| !declared.contains(name.text())) {
            let fault = Fault::at(index, object, "required", "is in `required`, but not in `properties`");
            let fault =
                Fault { name: Some(name.text().to_owned()), ..fault.detail(name.text()).pointing_at(name) };
            faults.push(fault.repaired_by(Repair::Unlist(name.id)));
        }
    }

    /// The `items` that says the least and that every provider in force takes.
    fn least_items(&self, array: &Place<'t>) -> Value {
        let needs_type = [Provider::Gemini, Provider::OpenAiStrict, Provider::AnthropicStrict];
        match common_type(array.items_of("default").chain(array.items_of("examples").flat_map(Node::items))) {
            _ if !needs_type.into_iter().any(|provider| self.in_force.has(provider)) => json!({}),
            known => json!({"type": known.unwrap_or("string")}),
        }
    }

    fn judge(&self, test: SchemaTest, index: usize, place: &Place<'t>) -> Option<Fault<'t>> {
        let fault = |keyword, problem: &str| Fault::at(index, place, keyword, problem);
        let stated = |keyword| place.get(keyword).filter(|value| !is_placeholder(*value));
        let is_rest = matches!(
            place.via,
            "additionalProperties" | "additionalItems" | "unevaluatedProperties" | "unevaluatedItems"
        );
        match test {
            SchemaTest::Items | SchemaTest::ItemsInPlace => {
                let is_searched = || {
                    place.get("type").and_then(Node::as_str) == Some("array")
                        && !self.is_emptied_by_vscode()
                        && self.outline.way_up(index).all(|on| SEARCHED_BY_VSCODE.contains(&on.via))
                };
                (place.has_type("array")
                    && !place.has("items")
                    && (test == SchemaTest::Items || is_searched()))
                .then(|| {
                    fault("items", "is an array with no `items`")
                        .repaired_by(Repair::Set(self.least_items(place)))
                })
            }
            SchemaTest::Closed => {
                let rest = place.get("additionalProperties");
                let is_open = rest.is_none_or(|rest| {
                    as_flag(rest) != Some(false) && (rest.is_map() || !is_placeholder(rest))
                });
                // Closing a map or a free-form object would leave it no key at all.
                let can_close =
                    !rest.is_some_and(Node::is_map) && (place.has("properties") || place.parent.is_none());
                (place.is_object() && is_open).then(|| {
                    fault("additionalProperties", "lacks `additionalProperties: false`")
                        .repaired_by(can_close.then_some(Repair::Set(false.into())))
                })
            }
            SchemaTest::NoTuple => {
                stated("items")?.is_list().then(|| fault("items", "has a list under `items`"))
            }
            SchemaTest::NoBoolean => Some(fault(
                "",
                &format!("has the schema `{}`", as_flag(place.content()).filter(|_| !is_rest)?),
            )),
            SchemaTest::Formats(lists) => {
                let format = stated("format")?
                    .as_str()
                    .filter(|format| !lists.iter().any(|list| list.contains(format)))?;
                Some(
                    fault("format", &format!("has the format {}", quoted(format)))
                        .detail(format)
                        .repaired_by(Repair::Remove),
                )
            }
            SchemaTest::LoneRef => {
                place
                    .reference
                    .filter(|reference| place.parent.is_some() && reference.target != Target::Nothing)?;
                let (sibling, _) = place.entries().find(|(key, _)| *key != "$ref")?;
                Some(fault(sibling, &format!("has {} beside `$ref`", quoted(sibling))).on_key())
            }
            SchemaTest::LocalRef => {
                let reference = place.reference.filter(|reference| reference.target == Target::Outside)?;
                Some(fault(
                    "$ref",
                    &format!("refers to {}, outside the schema", quoted(reference.node.text())),
                ))
            }
            SchemaTest::LoneAnyOf => {
                let sibling =
                    place.get("anyOf").and(["type", "properties"].into_iter().find(|key| place.has(key)))?;
                Some(fault("anyOf", &format!("has `anyOf` beside `{sibling}`")).on_key())
            }
            SchemaTest::FlatAllOf => {
                let parts = stated("allOf").filter(|parts| parts.items().len() > 1)?;
                let nested = parts
                    .items()
                    .find_map(|part| ["$ref", "anyOf", "allOf"].into_iter().find(|key| part.has(key)));
                let types = FxHashSet::from_iter(parts.items().filter_map(|part| part.str("type")));
                let problem = nested.map(|key| format!("has `{key}` in an `allOf` of several schemas"));
                let conflict = || (types.len() > 1).then(|| "has an `allOf` of different types".to_owned());
                Some(fault("allOf", &problem.or_else(conflict)?).on_key())
            }
            SchemaTest::ScalarEnum => {
                let value = stated("enum")?.items().find(|value| !value.is_scalar())?;
                Some(fault("enum", "has an object or a list in its enum").pointing_at(value))
            }
            SchemaTest::TextEnum => {
                let value = stated("enum")?.items().find(|value| value.as_str().is_none_or(str::is_empty))?;
                let cause = if value.as_str().is_some() { "is empty" } else { "is not a string" };
                Some(
                    fault("enum", &format!("has the enum value {}, which {cause}", shown(value)))
                        .pointing_at(value),
                )
            }
            SchemaTest::EnumSize { values, characters } => {
                let list = stated("enum").filter(|list| list.items().len() > values)?;
                let length: usize =
                    list.items().filter_map(Node::as_str).map(|text| text.chars().count()).sum();
                (length > characters).then(|| {
                    fault(
                        "enum",
                        &format!("has an enum of {length} characters, where {characters} is the most"),
                    )
                })
            }
            SchemaTest::MinItems(most) => (stated("minItems")?.as_f64()? > f64::from(most))
                .then(|| fault("minItems", &format!("has a `minItems` above {most}"))),
            SchemaTest::RegularPattern => Some(fault(
                "pattern",
                &format!("has {} in its pattern", irregular_part(stated("pattern")?.text())?),
            )),
            SchemaTest::NoLookaround => has_lookaround(stated("pattern")?.text())
                .then(|| fault("pattern", "has a lookaround in its pattern")),
            SchemaTest::TypedBelowRoot if place.parent.is_none() || !place.content().is_map() => None,
            SchemaTest::OneType => {
                let types = stated("type").filter(|types| types.is_list())?;
                let is_one = types.items().filter(|name| name.text() != "null").count() == 1;
                Some(fault("type", "has a list of types").repaired_by(is_one.then_some(Repair::NullAsFlag)))
            }
            SchemaTest::Typed | SchemaTest::TypedBelowRoot => {
                let is_typed = ["type", "anyOf", "any_of", "oneOf", "allOf", "ref"]
                    .into_iter()
                    .any(|key| place.has(key));
                (!is_typed && place.reference.is_none() && !is_rest).then(|| {
                    fault("type", "has no `type`")
                        .repaired_by(implied_type(place).map(|name| Repair::Set(name.into())))
                })
            }
            SchemaTest::PropertiesOnObject => {
                let name = stated("type")?
                    .as_str()
                    .filter(|name| standard_type(name).is_some_and(|name| name != "object"))?;
                place.has("properties").then(|| {
                    fault("properties", &format!("has `properties` on the type {}", quoted(name))).on_key()
                })
            }
            SchemaTest::AllRequired
            | SchemaTest::RequiredDeclared
            | SchemaTest::Without(_)
            | SchemaTest::Only(_) => None,
        }
    }
}

fn unsupported<'t>(index: usize, place: &Place<'t>, keyword: &'t str) -> Fault<'t> {
    let repair = match keyword {
        "const" => Some(Repair::ConstAsEnum),
        "oneOf" if !place.has("anyOf") => Some(Repair::Respell("anyOf")),
        "$schema" | "$comment" => Some(Repair::Remove),
        _ => None,
    };
    Fault::at(index, place, keyword, format!("uses {}", quoted(keyword))).on_key().repaired_by(repair)
}
