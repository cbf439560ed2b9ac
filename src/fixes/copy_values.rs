//! The parts of a tool as values that a copy can take, in the copy's own spelling.

use serde_json::{Map, Value, json};

use crate::code::{SourceMap, UNKNOWN_KEYWORD};
use crate::contract::Declaration;
use crate::dialects::Tool;
use crate::diff::{Side, Step};
use crate::index::{Outline, Part, PartPath, Section};
use crate::syntax::Node;

/// A tool, read.
pub(super) struct ReadTool<'s> {
    pub side: &'s Side,
    pub tool: Tool,
    pub outline: Outline,
}

impl<'s> ReadTool<'s> {
    pub fn new(side: &'s Side, tool: Tool) -> Self {
        Self { side, tool, outline: Outline::of(side, &tool) }
    }

    /// The parts directly inside this one.
    pub fn members(&self, path: &PartPath) -> impl Iterator<Item = &Part> {
        let depth = path.steps.len() + 1;
        self.outline
            .parts
            .iter()
            .filter(move |part| part.path.steps.len() == depth && part.path.is_within(path))
    }

    /// The node of the description of the tool or of one of its parts.
    pub fn description_node(&self, part: &Part) -> Option<Node<'s>> {
        let descriptions = match part.path.section {
            Section::Tool => self.side.contract(&self.tool).notes.descriptions,
            _ => self.side.schemas.get(part.schema).notes.descriptions.clone(),
        };
        Some(self.side.node(*descriptions.first()?))
    }

    /// A keyword's value as this tool writes it. An outline has it sorted, or with its white space collapsed.
    pub fn written(&self, part: &Part, keyword: &str) -> Option<Value> {
        if part.get(keyword)?.is_null() {
            return Some(Value::Null);
        }
        match keyword {
            "description" => Some(self.description_node(part)?.text().into()),
            "annotations" => Some(self.side.node(self.tool.body).map("annotations")?.to_value()),
            "enum" => {
                let schema = self.side.schemas.get(part.schema);
                let values = schema.shapes.iter().flat_map(|shape| shape.values.iter().flatten());
                Some(values.map(|listed| listed.value.clone()).filter(|value| !value.is_null()).collect())
            }
            _ => part.get(keyword).cloned(),
        }
    }

    /// The part's own JSON Schema, if that stands on its own.
    fn stated_schema(&self, part: &Part) -> Option<Value> {
        let node = self.side.node(self.side.schemas.get(part.schema).node?);
        let is_json_schema = self.side.contract(&self.tool).input_node.is_some()
            && part.property.as_ref().is_none_or(|property| property.declaration == Declaration::Schema);
        if is_json_schema && !node.holds_ref() { Some(node.to_value()) } else { None }
    }

    /// Whether only running the code would give some of this part.
    fn has_unknown_parts(&self, outer: &Part) -> bool {
        if self.side.file.code.is_none() {
            return false;
        }
        let is_unknown =
            |node: Node<'_>| node.has(UNKNOWN_KEYWORD) || SourceMap::is_partly_unknown(node.text());
        let parts = self.outline.parts.iter().filter(|part| part.path.is_within(&outer.path));
        let mut sources = parts.flat_map(|part| self.side.schemas.get(part.schema).sources.clone());
        sources.any(|id| is_unknown(self.side.node(id)) || self.side.node(id).descendants().any(is_unknown))
    }
}

/// How a copy writes a schema.
#[derive(Clone, Copy)]
pub(super) struct SchemaStyle {
    /// Every parameter is required, and an optional one may be null.
    pub is_strict: bool,
    /// Gemini's `STRING`.
    pub has_capital_types: bool,
    /// Whether the original's schemas can be taken over as they are.
    is_same_format: bool,
}

pub(super) fn is_required(part: &Part) -> bool {
    part.keywords.get("required") == Some(&Value::Bool(true))
}

impl SchemaStyle {
    pub fn of(copy: &ReadTool<'_>, original: &ReadTool<'_>) -> Self {
        let mut nodes = copy.side.node(copy.tool.body).descendants();
        let has_capital_types = nodes.any(|node| node.key_text() == "type" && node.text() == "OBJECT");
        let is_strict = copy.outline.is_strict;
        let is_same_format = !has_capital_types && is_strict == original.outline.is_strict;
        Self { is_strict, has_capital_types, is_same_format }
    }

    pub fn type_value(self, types: &Value, may_be_null: bool) -> Value {
        let mut names = types.as_array().cloned().unwrap_or_else(|| vec![types.clone()]);
        names.extend(may_be_null.then(|| json!("null")));
        if self.has_capital_types {
            names = names.iter().filter_map(Value::as_str).map(|name| name.to_uppercase().into()).collect();
        }
        if names.len() == 1 { names.remove(0) } else { names.into() }
    }

    /// Whether the copy lets this parameter be null, to make it optional.
    pub fn adds_null_to(self, part: &Part) -> bool {
        self.is_strict && part.property.is_some() && !is_required(part)
    }

    /// The JSON Schema of a part of `original`. `None` if any of it is unknown.
    pub fn schema(self, original: &ReadTool<'_>, part: &Part) -> Option<Value> {
        if original.has_unknown_parts(part) {
            return None;
        }
        if self.is_same_format
            && let Some(stated) = original.stated_schema(part)
        {
            return Some(stated);
        }
        let mut schema = Map::new();
        let types =
            if part.path.steps.is_empty() { Some(&json!("object")) } else { part.keywords.get("type") };
        if let Some(types) = types {
            schema.insert("type".to_owned(), self.type_value(types, self.adds_null_to(part)));
        }
        for &keyword in part.keywords.keys().filter(|keyword| !matches!(**keyword, "type" | "required")) {
            schema.insert(keyword.to_owned(), original.written(part, keyword)?);
        }
        if self.adds_null_to(part)
            && let Some(Value::Array(values)) = schema.get_mut("enum")
        {
            values.push(Value::Null);
        }
        let (mut properties, mut required) = (Map::new(), Vec::new());
        for member in original.members(&part.path) {
            let Some(Step::Name(name)) = member.path.steps.last() else {
                schema.insert("items".to_owned(), self.schema(original, member)?);
                continue;
            };
            properties.insert(name.clone(), self.schema(original, member)?);
            if self.is_strict || is_required(member) {
                required.push(name.clone());
            }
        }
        if !properties.is_empty() || part.path.steps.is_empty() {
            schema.insert("properties".to_owned(), properties.into());
            if self.is_strict || !required.is_empty() {
                schema.insert("required".to_owned(), required.into());
            }
            if self.is_strict {
                schema.insert("additionalProperties".to_owned(), false.into());
            }
        }
        Some(schema.into())
    }

    /// For a format whose parameters say for themselves whether they are required. `sibling` is one of them.
    pub fn entry(self, original: &ReadTool<'_>, part: &Part, sibling: Node<'_>) -> Option<Value> {
        let mut entry = Map::new();
        if sibling.key().is_none() {
            entry.insert("name".to_owned(), part.property.as_ref()?.name.as_str().into());
        }
        entry.extend(self.schema(original, part)?.as_object()?.clone());
        entry.insert("required".to_owned(), is_required(part).into());
        Some(entry.into())
    }
}
