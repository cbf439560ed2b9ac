//! Compares what a schema says and does not demand: descriptions, defaults, titles and other metadata.

use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

use super::differ::SchemaDiffer;
use super::names::Name;
use super::types::share_a_type;
use super::{Fact, Holders, Side, Step, Undo, Wording};
use crate::contract::{Annotations, Property, Schema, SchemaId, Shape, Types};
use crate::rules::Rule;
use crate::syntax::{Node, NodeId, canonical, scalar_text};
use crate::text::{clip, same_words};

/// A schema has several descriptions where one stands beside a `$ref` and another in its target.
const MAX_DESCRIPTIONS: usize = 8;
/// What generators append to a tool's name for the title of its schema: `search` has `searchArguments`.
const TITLE_SUFFIXES: [&str; 6] = ["arguments", "args", "input", "output", "parameters", "params"];

/// The text with every run of white space as one space.
pub(super) fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// What a change of the default means.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Defaults {
    /// A call that leaves the parameter out gets the default, so it now behaves differently.
    InUse,
    /// No call gets the default, so it is only metadata.
    Unused,
    /// The change is part of another fact, such as a changed type.
    Covered,
}

/// The tool, parameter or branch whose annotations are compared.
pub(super) struct Subject<'a> {
    pub step: Option<&'a Step>,
    /// Its old and new name, which generators derive titles from.
    pub names: [&'a str; 2],
    pub defaults: Defaults,
    /// The old and the new mappings that its annotations may stand in.
    pub holders: [&'a [NodeId]; 2],
}

/// A key whose value changed, with its node on each side that has it.
struct MetadataEdit<'a> {
    key: &'a str,
    old: Option<NodeId>,
    new: Option<NodeId>,
}

impl SchemaDiffer<'_> {
    /// For a schema inside the compared one. If it is a parameter's, `param` is the old and the new parameter, and
    /// whether that is now required.
    pub(super) fn compare_child_notes(
        &mut self,
        step: &Step,
        old: SchemaId,
        new: SchemaId,
        param: Option<(&Property, &Property, bool)>,
    ) {
        let (old, new) = (self.old_side.schemas.get(old), self.new_side.schemas.get(new));
        let (mut names, mut defaults) = (["", ""], Defaults::Unused);
        if let Some((old_param, new_param, is_required)) = param {
            names = [&old_param.name, &new_param.name];
            // In some dialects a parameter is optional because it has a default.
            let default_makes_optional =
                new.notes.default.is_some_and(|id| new_param.required_sites.contains(&id));
            defaults = match (old_param.required, is_required) {
                (false, false) => Defaults::InUse,
                (false, true) if new.notes.default.is_none() => Defaults::Covered,
                (true, false) if default_makes_optional => Defaults::Covered,
                _ => Defaults::Unused,
            };
        }
        if !share_a_type(&old, &new) {
            defaults = Defaults::Covered;
        }
        self.compare_schema_notes(&old, &new, Some(step), names, defaults);
    }

    pub(super) fn compare_schema_notes(
        &mut self,
        old: &Schema,
        new: &Schema,
        step: Option<&Step>,
        names: [&str; 2],
        defaults: Defaults,
    ) {
        if may_be_described_elsewhere(old) != may_be_described_elsewhere(new) {
            return;
        }
        let (mut old_notes, mut new_notes) = (old.notes.clone(), new.notes.clone());
        // A description that moves between a union and its branches is still shown, and so is no edit.
        if is_union(old) != is_union(new) {
            old_notes
                .descriptions
                .retain(|&id| !describes_a_branch(self.old_side.node(id), new, self.new_side));
            new_notes
                .descriptions
                .retain(|&id| !describes_a_branch(self.new_side.node(id), old, self.old_side));
        }
        let subject = Subject { step, names, defaults, holders: [&holders_of(old), &holders_of(new)] };
        self.compare_notes(&old_notes, &new_notes, &subject);
    }

    /// For two branches of the compared unions.
    pub(super) fn compare_branch_notes(&mut self, old: &Shape, new: &Shape) {
        if old.choices.is_empty() || new.choices.is_empty() || !is_union(&self.old) || !is_union(&self.new) {
            return;
        }
        let holders = [branch_sources(old, &self.old), branch_sources(new, &self.new)];
        let subject = Subject { step: None, names: ["", ""], defaults: Defaults::Unused, holders };
        self.compare_notes(&old.notes, &new.notes, &subject);
    }

    /// For the branches of a union of constants, which are matched by their value.
    pub(super) fn compare_value_notes(&mut self) {
        let (old, new) = (self.old.clone(), self.new.clone());
        if old.shapes.len() < 2 || new.shapes.len() < 2 {
            return;
        }
        let first_value = |shape: &Shape| Some(shape.values.as_ref()?.first()?.key.clone());
        let new_by_value: FxHashMap<_, _> =
            new.shapes.iter().filter_map(|shape| Some((first_value(shape)?, shape))).collect();
        for old_branch in &old.shapes {
            if let Some(value) = first_value(old_branch)
                && let Some(new_branch) = new_by_value.get(&value)
            {
                self.compare_branch_notes(old_branch, new_branch);
            }
        }
    }

    pub(super) fn compare_notes(&mut self, old: &Annotations, new: &Annotations, subject: &Subject<'_>) {
        self.compare_descriptions(old, new, subject);
        let mut edits = Vec::new();
        edits.extend(self.compare_defaults(old, new, subject));
        match (old.deprecated, new.deprecated) {
            (None, Some(_)) => {
                let fact = Fact::says(Rule::MarkedDeprecated, "is now deprecated").values(false, true);
                self.report_note(fact, None, new.deprecated, subject);
            }
            (Some(_), None) => edits.push(MetadataEdit { key: "deprecated", old: old.deprecated, new: None }),
            _ => {}
        }
        edits.extend(self.metadata_edits(old, new, subject));
        if !edits.is_empty() {
            self.report_metadata(&edits, subject);
        }
    }

    fn compare_descriptions(&mut self, old: &Annotations, new: &Annotations, subject: &Subject<'_>) {
        let (old, new) = (&old.descriptions, &new.descriptions);
        // The first overrides the others, so with one on either side only that counts.
        let limit = if old.len() > 1 && new.len() > 1 { MAX_DESCRIPTIONS } else { 1 };
        for index in 0..old.len().max(new.len()).min(limit) {
            let (old_node, new_node) = (old.get(index).copied(), new.get(index).copied());
            let before = old_node.map_or("", |id| self.old_side.node(id).text());
            let after = new_node.map_or("", |id| self.new_side.node(id).text());
            if same_words(before, after) {
                continue;
            }
            let predicate = match (old_node, new_node) {
                (None, _) => "added",
                (_, None) => "removed",
                _ => "edited",
            };
            let fact = Fact::new(Rule::DescriptionEdited, Wording::Description(predicate.to_owned()))
                .values(before, after)
                .detail("old", before)
                .detail("new", after);
            self.report_note(fact, old_node, new_node, subject);
        }
    }

    /// Reports a change that calls feel. Returns one that is only an edit of metadata.
    fn compare_defaults(
        &mut self,
        old: &Annotations,
        new: &Annotations,
        subject: &Subject<'_>,
    ) -> Option<MetadataEdit<'static>> {
        let (before, after) = (value_of(old.default, self.old_side), value_of(new.default, self.new_side));
        let is_read_as_text = old.default_is_text || new.default_is_text;
        let is_same = canonical(&before) == canonical(&after)
            || (is_read_as_text && scalar_text(&before) == scalar_text(&after));
        if is_same || subject.defaults == Defaults::Covered {
            return None;
        }
        let is_respelled = is_string_for(&before, &after) || is_string_for(&after, &before);
        if subject.defaults == Defaults::Unused || old.default.is_none() || is_respelled {
            return Some(MetadataEdit { key: "default", old: old.default, new: new.default });
        }
        let (old_text, new_text) = (clip(&before.to_string(), 60), clip(&after.to_string(), 60));
        let predicate = match new.default {
            Some(_) => format!("default changed: {old_text} → {new_text}"),
            None => format!("lost its default {old_text}"),
        };
        let fact = Fact::says(Rule::DefaultChanged, predicate).values(before, after);
        self.report_note(fact, old.default, new.default, subject);
        None
    }

    fn metadata_edits<'n>(
        &self,
        old: &'n Annotations,
        new: &'n Annotations,
        subject: &Subject<'_>,
    ) -> Vec<MetadataEdit<'n>> {
        let added = new.metadata.iter().filter(|(key, _)| metadata_node(old, key).is_none());
        let mut edits = Vec::new();
        for (key, _) in old.metadata.iter().chain(added) {
            let edit = MetadataEdit { key, old: metadata_node(old, key), new: metadata_node(new, key) };
            let is_same = canonical(&value_of(edit.old, self.old_side))
                == canonical(&value_of(edit.new, self.new_side));
            if is_same || (key == "title" && self.only_follows_a_name(&edit, subject)) {
                continue;
            }
            edits.push(edit);
        }
        edits
    }

    /// Whether a generator changed the title because the parameter or its definition was renamed or inlined.
    fn only_follows_a_name(&self, title: &MetadataEdit<'_>, subject: &Subject<'_>) -> bool {
        let [old_name, new_name] = subject.names;
        let old = title.old.map(|id| self.old_side.node(id));
        let new = title.new.map(|id| self.new_side.node(id));
        let is_of_definition =
            old.is_some_and(repeats_definition_name) || new.is_some_and(repeats_definition_name);
        let (Some(old), Some(new)) = (old, new) else { return is_of_definition };
        let are_both_generated = (repeats_name(old, old_name) || repeats_definition_name(old))
            && (repeats_name(new, new_name) || repeats_definition_name(new));
        are_both_generated && (old_name != new_name || is_of_definition)
    }

    fn report_metadata(&mut self, edits: &[MetadataEdit<'_>], subject: &Subject<'_>) {
        let (mut before, mut after) = (Map::new(), Map::new());
        for edit in edits {
            if let Some(id) = edit.old {
                before.insert(edit.key.to_owned(), self.old_side.node(id).to_value());
            }
            if let Some(id) = edit.new {
                after.insert(edit.key.to_owned(), self.new_side.node(id).to_value());
            }
        }
        let keys = edits.iter().map(|edit| edit.key.to_owned()).collect();
        let fact = Fact::new(Rule::MetadataEdited, Wording::Metadata(keys)).values(before, after);
        let old_nodes = edits.iter().filter_map(|edit| edit.old);
        self.report_note(fact, old_nodes, edits.iter().filter_map(|edit| edit.new), subject);
    }

    /// `old` and `new` are the entries that differ, which Revert puts back.
    fn report_note(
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

fn value_of(node: Option<NodeId>, side: &Side) -> Value {
    node.map_or(Value::Null, |id| side.node(id).to_value())
}

fn metadata_node(notes: &Annotations, wanted: &str) -> Option<NodeId> {
    notes.metadata.iter().find(|(key, _)| key == wanted).map(|&(_, node)| node)
}

/// Whether `text` is `value` written as a string: `"7"` for `7`, or `"True"` for `true`.
fn is_string_for(text: &Value, value: &Value) -> bool {
    let Some(text) = text.as_str().map(str::trim) else { return false };
    match value {
        Value::Bool(flag) => text.eq_ignore_ascii_case(&flag.to_string()),
        Value::Number(number) if number.is_f64() || text.contains('.') => {
            text.parse().ok() == number.as_f64()
        }
        Value::Number(_) | Value::Array(_) | Value::Object(_) => {
            serde_json::from_str::<Value>(text).is_ok_and(|parsed| parsed == *value)
        }
        Value::Null | Value::String(_) => false,
    }
}

/// What a schema in a file that was not read says is unknown, not absent.
fn may_be_described_elsewhere(schema: &Schema) -> bool {
    schema.notes.descriptions.is_empty() && schema.shapes.iter().any(|shape| shape.is_partly_elsewhere())
}

/// Whether it has several branches besides `null`.
fn is_union(schema: &Schema) -> bool {
    schema.shapes.iter().filter(|shape| shape.types != Types::NULL).nth(1).is_some()
}

fn describes_a_branch(description: Node<'_>, union: &Schema, side_of_union: &Side) -> bool {
    let mut of_branches = union.shapes.iter().flat_map(|shape| &shape.notes.descriptions);
    of_branches.any(|&id| side_of_union.node(id).text() == description.text())
}

/// The mappings that state only this branch. A shape's sources start with those of the schema around it.
fn branch_sources<'s>(branch: &'s Shape, union: &Schema) -> &'s [NodeId] {
    branch.sources.get(union.sources.len()..).unwrap_or_default()
}

/// A nullable schema has two shapes, and its annotations may stand in either.
fn holders_of(schema: &Schema) -> Vec<NodeId> {
    let mut holders = schema.sources.to_vec();
    if schema.shapes.len() == 2 {
        for shape in &schema.shapes {
            holders.extend(branch_sources(shape, schema));
        }
    }
    holders
}

/// True for the title `User Id` of `user_id`, and for `searchArguments` of `search`.
fn repeats_name(title: Node<'_>, name: &str) -> bool {
    let (title, name) = (Name::new(title.text()).letters, Name::new(name).letters);
    title.strip_prefix(&name).is_some_and(|suffix| suffix.is_empty() || TITLE_SUFFIXES.contains(&suffix))
}

/// True for the title `Address` of `$defs/Address`.
fn repeats_definition_name(title: Node<'_>) -> bool {
    let Some(definition) = title.parent() else { return false };
    let is_definition =
        definition.parent().is_some_and(|all| matches!(all.key_text(), "$defs" | "definitions"));
    is_definition && Name::new(definition.key_text()).letters == Name::new(title.text()).letters
}
