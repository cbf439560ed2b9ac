//! What a tool says, as far as all of its spellings can say it. Copies of one tool are compared by their outlines.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::code::{SourceMap, UNKNOWN_KEYWORD};
use crate::contract::{Annotations, Basis, Measure, Property, Schema, SchemaId, Types};
use crate::dialects::Tool;
use crate::diff::{Side, Step};
use crate::syntax::canonical;

/// What lies deeper, or comes after this many parts, is unknown.
const MAX_DEPTH: usize = 12;
const MAX_PARTS: usize = 5000;

/// Two tools that differ in one of these take different calls. `required` stands for whether a parameter is.
pub const STRUCTURAL_KEYWORDS: [&str; 3] = ["type", "required", "enum"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Section {
    /// The tool's own description and hints.
    Tool,
    Input,
    Output,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PartPath {
    pub section: Section,
    pub steps: Vec<Step>,
}

impl PartPath {
    pub fn root(section: Section) -> Self {
        Self { section, steps: Vec::new() }
    }

    pub fn child(&self, step: Step) -> Self {
        Self { section: self.section, steps: [&self.steps[..], &[step]].concat() }
    }

    pub fn parent(&self) -> Option<Self> {
        let (_, steps) = self.steps.split_last()?;
        Some(Self { section: self.section, steps: steps.to_vec() })
    }

    /// Also true of the path itself.
    pub fn is_within(&self, outer: &Self) -> bool {
        self.section == outer.section && self.steps.starts_with(&outer.steps)
    }
}

/// The tool itself, the root of a schema, a parameter, or the items of an array.
pub struct Part {
    pub path: PartPath,
    pub schema: SchemaId,
    pub property: Option<Property>,
    /// By JSON Schema's keywords, in a form that is equal for equal meanings.
    pub keywords: BTreeMap<&'static str, Value>,
    /// The keywords whose values are not known.
    unknown: Vec<String>,
    /// Whether a parameter that the outline lacks here is known to be absent.
    lists_all_members: bool,
}

impl Part {
    fn new(path: PartPath, schema: SchemaId) -> Self {
        Self {
            path,
            schema,
            property: None,
            keywords: BTreeMap::new(),
            unknown: Vec::new(),
            lists_all_members: false,
        }
    }

    fn is_unknown(&self, keyword: &str) -> bool {
        self.unknown
            .iter()
            .any(|unknown| unknown == keyword || (unknown == SourceMap::ANY_KEYWORD && keyword != "required"))
    }

    /// Null if the part does not state the keyword, and `None` if that is not known.
    pub fn get(&self, keyword: &str) -> Option<&Value> {
        if self.is_unknown(keyword) {
            return None;
        }
        Some(self.keywords.get(keyword).unwrap_or(&Value::Null))
    }

    /// Whether both values are known, and are not the same.
    pub fn differs_in(&self, other: &Part, keyword: &str) -> bool {
        matches!((self.get(keyword), other.get(keyword)), (Some(own), Some(others)) if own != others)
    }

    fn add_description(&mut self, side: &Side, notes: &Annotations) {
        let Some(&id) = notes.descriptions.first() else { return };
        let words: Vec<&str> = side.node(id).text().split_whitespace().collect();
        if side.file.code.is_some() && SourceMap::is_partly_unknown(side.node(id).text()) {
            self.unknown.push("description".to_owned());
        } else if !words.is_empty() {
            self.keywords.insert("description", words.join(" ").into());
        }
    }

    /// Null is left out of types, values and defaults, since formats say "optional" with it or without it.
    fn add_keywords(&mut self, side: &Side, schema: &Schema) {
        self.add_description(side, &schema.notes);
        if let Some(id) = schema.notes.default {
            self.keywords.insert("default", side.node(id).to_value());
        }
        if schema.types() == Types::ANY {
            self.unknown.push("type".to_owned());
        } else {
            let names: Vec<&str> = (schema.types() - Types::NULL).names().collect();
            self.keywords.insert("type", if let [name] = names[..] { name.into() } else { names.into() });
        }
        let listed = schema.shapes.iter().flat_map(|shape| shape.values.iter().flatten());
        let mut values: Vec<Value> = listed.map(|listed| listed.value.clone()).collect();
        values.retain(|value| !value.is_null());
        values.sort_by_cached_key(canonical);
        values.dedup();
        if !values.is_empty() {
            self.keywords.insert("enum", values.into());
        }
        let Some(shape) = schema.shapes.iter().find(|shape| shape.types != Types::NULL) else { return };
        for measure in Measure::ALL {
            self.keywords.extend([false, true].map(|is_upper| shape.limits.stated(measure, is_upper)));
        }
        self.keywords
            .extend(shape.limits.patterns.first().map(|pattern| ("pattern", pattern.as_str().into())));
        self.keywords.retain(|_, value| !value.is_null());
    }

    fn add_unknown_keywords(&mut self, side: &Side, schema: &Schema) {
        if schema.shapes.iter().any(|shape| shape.is_partly_elsewhere()) {
            self.unknown.push(SourceMap::ANY_KEYWORD.to_owned());
        }
        for &id in schema.sources.iter().chain(schema.shapes.iter().flat_map(|shape| &shape.sources)) {
            // Each is a keyword and a fingerprint.
            for unknown in side.node(id).str(UNKNOWN_KEYWORD).into_iter().flat_map(|list| list.split(", ")) {
                let keyword = unknown.split(' ').next().unwrap_or(unknown);
                let hides_everything = matches!(keyword, "type" | "anyOf" | "oneOf" | "allOf" | "$ref");
                self.unknown.push(if hides_everything { SourceMap::ANY_KEYWORD } else { keyword }.to_owned());
            }
        }
    }
}

#[derive(Default)]
pub struct Outline {
    /// Each comes before those inside it.
    pub parts: Vec<Part>,
    positions: FxHashMap<PartPath, usize>,
    /// In strict mode, a parameter is made optional by letting it be null.
    pub is_strict: bool,
}

/// False for a file such as a manifest, which gives each tool only a name and a description.
fn states_parameters(side: &Side, tool: &Tool) -> bool {
    /// How many of the file's other tools are looked at.
    const SAMPLE: usize = 8;
    std::iter::once(tool).chain(side.file.tools.iter().take(SAMPLE)).any(|tool| {
        let contract = side.contract(tool);
        contract.input_node.is_some() || !side.schemas.get(contract.input).parameters().is_empty()
    })
}

impl Outline {
    pub fn of(side: &Side, tool: &Tool) -> Self {
        let contract = side.contract(tool);
        let is_strict = tool.strict(side.node(tool.body)).is_some_and(|flag| flag.as_bool() == Some(true));
        let mut outline = Self { is_strict, ..Self::default() };

        let mut own = Part::new(PartPath::root(Section::Tool), SchemaId::ANY);
        own.add_description(side, &contract.notes);
        // Most formats have no place for hints.
        if contract.hints.sites().is_empty() {
            own.unknown.push("annotations".to_owned());
        } else {
            own.keywords.insert("annotations", contract.hints.to_value());
        }
        outline.push(own);
        if states_parameters(side, tool) {
            outline.add(side, Part::new(PartPath::root(Section::Input), contract.input), &mut Vec::new());
        }
        if let Some(output) = contract.output {
            outline.add(side, Part::new(PartPath::root(Section::Output), output), &mut Vec::new());
        }
        outline
    }

    fn push(&mut self, part: Part) {
        self.positions.insert(part.path.clone(), self.parts.len());
        self.parts.push(part);
    }

    /// Adds the part and those inside it. `outer` are the schemas around it.
    fn add(&mut self, side: &Side, mut part: Part, outer: &mut Vec<SchemaId>) {
        let (id, path) = (part.schema, part.path.clone());
        let (schema, is_root) = (side.schemas.get(id), path.steps.is_empty());
        part.add_unknown_keywords(side, &schema);
        if !is_root {
            part.add_keywords(side, &schema);
        }
        if outer.contains(&id) || outer.len() >= MAX_DEPTH || self.parts.len() >= MAX_PARTS {
            return self.push(part);
        }
        let properties = schema.parameters();
        // A copy may say only `type: object` of a parameter that the original describes in full.
        part.lists_all_members = !part.is_unknown("properties") && (is_root || !properties.is_empty());
        let is_required_unknown =
            part.unknown.iter().any(|keyword| keyword == "required" || keyword == SourceMap::ANY_KEYWORD);
        self.push(part);

        outer.push(id);
        for property in properties {
            let mut inner = Part::new(path.child(Step::Name(property.name.clone())), property.schema);
            let may_be_null = side.schemas.get(property.schema).types().meets(Types::NULL);
            // A framework that makes a schema strict requires even the parameters that have a default.
            if is_required_unknown
                || property.basis == Basis::Unknown
                || (self.is_strict && side.file.code.is_some())
            {
                inner.unknown.push("required".to_owned());
            }
            inner.keywords.insert("required", (property.required && !(self.is_strict && may_be_null)).into());
            inner.property = Some(property.clone());
            self.add(side, inner, outer);
        }
        if let Some(shape) = schema.shapes.iter().find(|shape| shape.items > SchemaId::NEVER) {
            self.add(side, Part::new(path.child(Step::Items), shape.items), outer);
        }
        outer.pop();
    }

    pub fn part(&self, path: &PartPath) -> Option<&Part> {
        self.positions.get(path).map(|&position| &self.parts[position])
    }

    /// Whether the parameter is known to be absent from an object that is there.
    pub fn lacks(&self, path: &PartPath) -> bool {
        let (Some(Step::Name(_)), Some(parent)) = (path.steps.last(), path.parent()) else { return false };
        self.part(path).is_none() && self.part(&parent).is_some_and(|parent| parent.lists_all_members)
    }

    /// `None` if it has none, or if a part of it is unknown.
    pub fn description(&self) -> Option<&str> {
        self.part(&PartPath::root(Section::Tool))?.get("description")?.as_str()
    }

    pub fn has_parameters(&self) -> bool {
        self.parts.iter().any(|part| part.path.section == Section::Input && part.property.is_some())
    }

    /// Whether, at or under `within`, one has a parameter that the other lacks, or they differ in one of `keywords`.
    pub fn conflicts_with(&self, other: &Outline, within: &PartPath, keywords: &[&str]) -> bool {
        let conflicts = |part: &Part, outline: &Outline| match outline.part(&part.path) {
            Some(counterpart) => keywords.iter().any(|keyword| part.differs_in(counterpart, keyword)),
            None => outline.lacks(&part.path),
        };
        self.parts.iter().any(|part| part.path.is_within(within) && conflicts(part, other))
            || other.parts.iter().any(|part| part.path.is_within(within) && conflicts(part, self))
    }
}
