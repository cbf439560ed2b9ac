//! Descriptions, defaults and other annotations.

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::differ::SchemaDiffer;
use super::renames::Name;
use super::types::share_a_type;
use super::{Fact, Holders, Side, Step, Undo, Wording};
use crate::contract::{Annotations, Property, Schema, SchemaId, Shape};
use crate::rules::Rule;
use crate::syntax::{NodeId, canonical, scalar_text};
use crate::text::{clip, same_words};

/// The text with every run of white space as one space.
pub(super) fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Defaults {
    /// The default is what a call gets that leaves the parameter out.
    InUse,
    Unused,
    /// A change of the default is part of another finding.
    Covered,
}

/// What the notes are about.
pub(super) struct Subject<'a> {
    pub step: Option<&'a Step>,
    /// Its old and new name, which generators derive titles from.
    pub names: [&'a str; 2],
    pub defaults: Defaults,
    pub holders: [&'a [NodeId]; 2],
}

/// Whether one value is the other written as a string: `"7"` and `7`, or `"True"` and `true`.
fn is_respelled(a: &Value, b: &Value) -> bool {
    let spells = |text: &Value, value: &Value| match (text.as_str().map(str::trim), value) {
        (Some(text), Value::Bool(flag)) => text.eq_ignore_ascii_case(&flag.to_string()),
        (Some(text), Value::Number(number)) if number.is_f64() || text.contains('.') => {
            text.parse().ok() == number.as_f64()
        }
        (Some(text), Value::Number(_) | Value::Array(_) | Value::Object(_)) => {
            serde_json::from_str::<Value>(text).is_ok_and(|read| read == *value)
        }
        _ => false,
    };
    spells(a, b) || spells(b, a)
}

/// Whether a title only repeats the name of the thing, or of the definition that it stands in.
fn derived_from(title: NodeId, name: &str, side: &Side) -> (bool, bool) {
    let title = side.node(title);
    let letters = Name::new(title.text()).letters;
    let stem = ["arguments", "args", "input", "output", "parameters", "params"]
        .iter()
        .find_map(|tail| letters.strip_suffix(tail));
    let own = Name::new(name).letters;
    let definition = title.parent().filter(|holder| {
        holder.parent().is_some_and(|all| matches!(all.key_text(), "$defs" | "definitions"))
    });
    (
        letters == own || stem == Some(&own),
        definition.is_some_and(|holder| Name::new(holder.key_text()).letters == letters),
    )
}

impl SchemaDiffer<'_> {
    /// `param` is the old and new parameter, and whether it is now required.
    pub(super) fn compare_child_notes(
        &mut self,
        step: &Step,
        old: SchemaId,
        new: SchemaId,
        param: Option<(&Property, &Property, bool)>,
    ) {
        let (was, is) = (self.old_side.schemas.get(old), self.new_side.schemas.get(new));
        let decides = |property: &Property, default: Option<NodeId>| {
            default.is_some_and(|id| property.required_sites.contains(&id))
        };
        let defaults = match param {
            _ if !share_a_type(&was, &is) => Defaults::Covered,
            Some((old, _, true)) if !old.required && is.notes.default.is_none() => Defaults::Covered,
            Some((old, new, false)) if old.required && decides(new, is.notes.default) => Defaults::Covered,
            Some((old, _, false)) if !old.required => Defaults::InUse,
            _ => Defaults::Unused,
        };
        let names = param.map_or(["", ""], |(old, new, _)| [&old.name, &new.name]);
        self.compare_schema_notes(&was, &is, Some(step), names, defaults);
    }

    pub(super) fn compare_schema_notes(
        &mut self,
        was: &Schema,
        is: &Schema,
        step: Option<&Step>,
        names: [&str; 2],
        defaults: Defaults,
    ) {
        // What a schema in another file says is unknown, not absent.
        let silent = |schema: &Schema| {
            schema.notes.descriptions.is_empty()
                && schema.shapes.iter().any(|shape| shape.is_partly_elsewhere())
        };
        if silent(was) != silent(is) {
            return;
        }
        let holders = |schema: &Schema| {
            let branches = schema
                .shapes
                .iter()
                .filter(|_| schema.shapes.len() == 2)
                .flat_map(|shape| &shape.sources[schema.sources.len().min(shape.sources.len())..]);
            schema.sources.iter().chain(branches).copied().collect::<Vec<_>>()
        };
        let subject = Subject { step, names, defaults, holders: [&holders(was), &holders(is)] };
        // A description that moves between a union and its branches is still shown.
        let real = |schema: &Schema| {
            schema.shapes.iter().filter(|shape| shape.types != crate::contract::Types::NULL).count()
        };
        let (mut old, mut new) = (was.notes.clone(), is.notes.clone());
        if (real(was) > 1) != (real(is) > 1) {
            for (notes, own, other, sides) in [
                (&mut old, was, is, [self.old_side, self.new_side]),
                (&mut new, is, was, [self.new_side, self.old_side]),
            ] {
                let in_branch = |id: &NodeId| {
                    other
                        .shapes
                        .iter()
                        .flat_map(|shape| &shape.notes.descriptions)
                        .any(|&text| sides[1].node(text).text() == sides[0].node(*id).text())
                };
                notes.descriptions =
                    own.notes.descriptions.iter().filter(|id| !in_branch(id)).copied().collect();
            }
        }
        self.compare_notes(&old, &new, &subject);
    }

    pub(super) fn compare_branch_notes(&mut self, was: &Shape, is: &Shape) {
        let is_branch = |shape: &Shape, schema: &Schema| {
            !shape.choices.is_empty()
                && schema
                    .shapes
                    .iter()
                    .filter(|shape| shape.types != crate::contract::Types::NULL)
                    .take(2)
                    .count()
                    > 1
        };
        if is_branch(was, &self.old) && is_branch(is, &self.new) {
            let own = |shape: &Shape, schema: &Schema| {
                shape.sources.get(schema.sources.len()..).unwrap_or_default().to_vec()
            };
            let holders = [own(was, &self.old), own(is, &self.new)];
            let subject = Subject {
                step: None,
                names: ["", ""],
                defaults: Defaults::Unused,
                holders: [&holders[0], &holders[1]],
            };
            self.compare_notes(&was.notes, &is.notes, &subject);
        }
    }

    /// The notes on the branches of a union of constants, matched by value.
    pub(super) fn compare_value_notes(&mut self) {
        let (old, new) = (self.old.clone(), self.new.clone());
        let first_value = |shape: &Shape| Some(shape.values.as_ref()?.first()?.key.clone());
        if old.shapes.len() < 2 || new.shapes.len() < 2 {
            return;
        }
        let by_value: FxHashMap<_, _> =
            new.shapes.iter().filter_map(|shape| Some((first_value(shape)?, shape))).collect();
        for was in &old.shapes {
            if let Some(is) = first_value(was).and_then(|key| by_value.get(&key)) {
                self.compare_branch_notes(was, is);
            }
        }
    }

    pub(super) fn compare_notes(&mut self, old: &Annotations, new: &Annotations, subject: &Subject<'_>) {
        self.compare_descriptions(old, new, subject);
        let mut metadata: Vec<(&str, Option<NodeId>, Option<NodeId>)> = Vec::new();
        let as_text = old.default_is_text || new.default_is_text;
        let value = |id: Option<NodeId>, side: &Side| id.map_or(Value::Null, |id| side.node(id).to_value());
        let (before, after) = (value(old.default, self.old_side), value(new.default, self.new_side));
        let same_default = canonical(&before) == canonical(&after)
            || (as_text && scalar_text(&before) == scalar_text(&after));
        if !same_default
            && subject.defaults == Defaults::InUse
            && old.default.is_some()
            && !is_respelled(&before, &after)
        {
            let show = |value: &Value| clip(&value.to_string(), 60);
            let predicate = match new.default {
                Some(_) => format!("default changed: {} → {}", show(&before), show(&after)),
                None => format!("lost its default {}", show(&before)),
            };
            self.note(
                Fact::says(Rule::DefaultChanged, predicate).values(before, after),
                old.default,
                new.default,
                subject,
            );
        } else if !same_default && subject.defaults != Defaults::Covered {
            metadata.push(("default", old.default, new.default));
        }
        match (old.deprecated, new.deprecated) {
            (None, Some(_)) => self.note(
                Fact::says(Rule::MarkedDeprecated, "is now deprecated").values(false, true),
                None,
                new.deprecated,
                subject,
            ),
            (Some(_), None) => metadata.push(("deprecated", old.deprecated, None)),
            _ => {}
        }
        let find = |notes: &Annotations, key: &str| {
            notes.metadata.iter().find(|entry| entry.0 == key).map(|entry| entry.1)
        };
        for (key, _) in
            old.metadata.iter().chain(new.metadata.iter().filter(|(key, _)| find(old, key).is_none()))
        {
            let (was, is) = (find(old, key), find(new, key));
            if canonical(&value(was, self.old_side)) != canonical(&value(is, self.new_side))
                && !(key == "title" && self.is_generated(was, is, subject))
            {
                metadata.push((key, was, is));
            }
        }
        if !metadata.is_empty() {
            let keys = metadata.iter().map(|entry| entry.0.to_owned()).collect();
            let (was, is): (Vec<_>, Vec<_>) = metadata
                .iter()
                .map(|entry| (entry.1.map(|id| (entry.0, id)), entry.2.map(|id| (entry.0, id))))
                .unzip();
            let values = |entries: &[Option<(&str, NodeId)>], side: &Side| -> Value {
                entries.iter().flatten().map(|&(key, id)| (key, side.node(id).to_value())).collect()
            };
            let fact = Fact::new(Rule::MetadataEdited, Wording::Metadata(keys))
                .values(values(&was, self.old_side), values(&is, self.new_side));
            self.note(
                fact,
                was.into_iter().flatten().map(|entry| entry.1),
                is.into_iter().flatten().map(|entry| entry.1),
                subject,
            );
        }
    }

    fn is_generated(&self, was: Option<NodeId>, is: Option<NodeId>, subject: &Subject<'_>) -> bool {
        let was = was.map(|title| derived_from(title, subject.names[0], self.old_side));
        let is = is.map(|title| derived_from(title, subject.names[1], self.new_side));
        match (was, is) {
            (Some(was), Some(is)) => {
                (was.0 || was.1) && (is.0 || is.1) && (subject.names[0] != subject.names[1] || was.1 || is.1)
            }
            (one, other) => one.or(other).is_some_and(|(_, from_definition)| from_definition),
        }
    }

    /// All of a subject's descriptions are one text: the one beside a `$ref` and its target's.
    fn compare_descriptions(&mut self, old: &Annotations, new: &Annotations, subject: &Subject<'_>) {
        let shown = if old.descriptions.len() > 1 && new.descriptions.len() > 1 { 8 } else { 1 };
        for index in 0..shown.min(old.descriptions.len().max(new.descriptions.len())) {
            let (was, is) = (old.descriptions.get(index).copied(), new.descriptions.get(index).copied());
            let before = was.map_or("", |id| self.old_side.node(id).text());
            let after = is.map_or("", |id| self.new_side.node(id).text());
            if same_words(before, after) {
                continue;
            }
            let predicate = match (was, is) {
                (None, _) => "added",
                (_, None) => "removed",
                _ => "edited",
            };
            let fact = Fact::new(Rule::DescriptionEdited, Wording::Description(predicate.to_owned()))
                .values(before, after)
                .detail("old", before)
                .detail("new", after);
            self.note(fact, was, is, subject);
        }
    }

    fn note(
        &mut self,
        fact: Fact,
        old: impl IntoIterator<Item = NodeId>,
        new: impl IntoIterator<Item = NodeId>,
        subject: &Subject<'_>,
    ) {
        let holders = Holders { old: subject.holders[0].to_vec(), new: subject.holders[1].to_vec() };
        let undo = Undo::Entries { old: old.into_iter().collect(), new: new.into_iter().collect(), holders };
        self.report(self.located(Fact { step: subject.step.cloned(), ..fact.undone_by(undo) }));
    }
}
