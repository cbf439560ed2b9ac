//! The tools of a source file as a JSON text, which the rest of toolwatch reads as it does any tool file, and a
//! map from that text back to the code.

use std::fmt::Write;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::eval::EntryPoint;
use super::frameworks::Layout;
use super::json::{Field, Json, JsonKind, JsonObject};
use super::reading::CodeTool;
use crate::files::Source;
use crate::primitive::Primitive;
use crate::text::{FileId, FileRange, Span};

/// The keyword that holds a schema's unknown parts, each with its fingerprint.
pub const UNKNOWN_KEYWORD: &str = "x-toolwatch-unknown";

/// Leads from the JSON of a source file's tools to the code.
pub struct SourceMap {
    /// The source file itself. `None` where this side does not have it.
    pub source: Option<Arc<Source>>,
    /// The span of each key and value, in the order of the text, with its trail.
    parts: Vec<(Span, Vec<FileRange>)>,
    /// In the order of the text, each with its span: the tools, and then the prompts, resources and instructions.
    pub tools: Vec<(Span, CodeTool)>,
}

impl SourceMap {
    /// The trails of the parts inside a span of the JSON.
    pub fn trails_in(&self, span: Span) -> impl Iterator<Item = FileRange> {
        let first = self.parts.partition_point(|(part, _)| part.start < span.start);
        let starts_inside = self.parts[first..].iter().take_while(move |(part, _)| part.start < span.end);
        starts_inside.filter(move |(part, _)| part.end <= span.end).flat_map(|(_, trail)| trail).copied()
    }

    /// The trail of the key or value that has this span.
    pub fn trail_at(&self, span: Span) -> &[FileRange] {
        let position = self.parts.partition_point(|(part, _)| part.start < span.start);
        match self.parts.get(position) {
            Some((part, trail)) if part.start == span.start => trail,
            _ => &[],
        }
    }

    /// The file that declares the tool, then those that register it or give it any of its parts.
    pub fn files_of(&self, name: &str) -> Vec<FileId> {
        let mut files = Vec::new();
        for (span, tool) in self.tools.iter().filter(|(_, tool)| tool.name == name) {
            files.push(tool.site.file);
            files.extend(self.trails_in(*span).map(|range| range.file));
            if let EntryPoint::Module(file) | EntryPoint::Definition(file, _) = &tool.entry {
                files.push(*file);
            }
        }
        let mut seen = FxHashSet::default();
        files.retain(|file| !file.path().is_empty() && seen.insert(*file));
        files
    }

    pub fn tool_at(&self, offset: usize) -> Option<&CodeTool> {
        let position = self.tools.partition_point(|(span, _)| span.end <= offset);
        self.tools.get(position).filter(|(span, _)| span.contains(offset)).map(|(_, tool)| tool)
    }
}

struct Writer {
    text: String,
    parts: Vec<(Span, Vec<FileRange>)>,
}

pub fn render(tools: Vec<CodeTool>, source: Option<Arc<Source>>) -> (String, SourceMap) {
    let (tools, others): (Vec<_>, Vec<_>) =
        tools.into_iter().partition(|tool| tool.primitive == Primitive::Tool);
    // A list may hold a name once, so each namesake goes into a list of its own.
    let mut lists: Vec<(FxHashSet<String>, Vec<CodeTool>)> = Vec::new();
    for tool in tools {
        let position = lists.iter().position(|(names, _)| !names.contains(&tool.name)).unwrap_or(lists.len());
        if position == lists.len() {
            lists.push(Default::default());
        }
        lists[position].0.insert(tool.name.clone());
        lists[position].1.push(tool);
    }
    let mut writer = Writer { text: String::from("{\"servers\": ["), parts: Vec::new() };
    let mut placed = Vec::new();
    for (position, (_, tools)) in lists.into_iter().enumerate() {
        let _ = write!(
            writer.text,
            "{}{{\"label\": \"{}\", \"tools\": [",
            if position == 0 { "" } else { "," },
            position + 1
        );
        placed.extend(writer.entries(tools));
        writer.text += "\n]}";
    }
    writer.text += "]";
    for primitive in [Primitive::Prompt, Primitive::Resource, Primitive::Instructions] {
        let entries = Vec::from_iter(others.iter().filter(|entry| entry.primitive == primitive).cloned());
        let _ = write!(writer.text, ", \"{}\": [", primitive.id());
        placed.extend(writer.entries(entries));
        writer.text += "]";
    }
    writer.text += "}\n";
    (writer.text, SourceMap { source, parts: writer.parts, tools: placed })
}

impl Writer {
    /// Writes the items of a list, and gives the span of each.
    fn entries(&mut self, tools: Vec<CodeTool>) -> Vec<(Span, CodeTool)> {
        let mut placed = Vec::new();
        for tool in tools {
            self.text += if placed.is_empty() { "\n" } else { ",\n" };
            let start = self.text.len();
            self.tool(&tool);
            placed.push((Span::new(start, self.text.len()), tool));
        }
        placed
    }

    fn tool(&mut self, tool: &CodeTool) {
        let Some(object) = tool.json.as_object() else { return };
        let (opening, input_key, closing) = match tool.layout {
            Layout::Mcp => ("{", "inputSchema", "}"),
            Layout::Anthropic => ("{", "input_schema", "}"),
            Layout::Function => ("{", "parameters", "}"),
            Layout::OpenAiResponses => ("{\"type\": \"function\", ", "parameters", "}"),
            Layout::OpenAiChat => ("{\"type\": \"function\", \"function\": {", "parameters", "}}"),
        };
        self.part(&[&[tool.site], &tool.json.trail[..]].concat(), |writer| {
            writer.text += opening;
            for (position, field) in object.fields.iter().enumerate() {
                writer.field(
                    position,
                    if field.key == "inputSchema" { input_key } else { &field.key },
                    field,
                );
            }
            writer.text += closing;
        });
    }

    fn part(&mut self, trail: &[FileRange], write: impl FnOnce(&mut Self)) {
        let position = self.parts.len();
        // What one side took over from the other has no place.
        let trail = trail.iter().copied().filter(|range| *range != FileRange::default()).collect();
        self.parts.push((Span::at(self.text.len()), trail));
        write(self);
        self.parts[position].0.end = self.text.len();
    }

    fn field(&mut self, position: usize, key: &str, field: &Field) {
        self.text += if position == 0 { "" } else { ", " };
        self.part(&[field.key_range], |writer| writer.scalar(&key.into()));
        self.text += ": ";
        self.value(&field.value);
    }

    fn scalar(&mut self, scalar: &serde_json::Value) {
        // Writing to a string cannot fail.
        let _ = write!(self.text, "{scalar}");
    }

    fn value(&mut self, json: &Json) {
        self.part(&json.trail, |writer| match &json.kind {
            JsonKind::Scalar(scalar) => writer.scalar(scalar),
            JsonKind::List(items) => {
                writer.text += "[";
                for (position, item) in items.iter().enumerate() {
                    writer.text += if position == 0 { "" } else { ", " };
                    writer.value(item);
                }
                writer.text += "]";
            }
            JsonKind::Object(object) => writer.object(object),
        });
    }

    fn object(&mut self, object: &JsonObject) {
        self.text += "{";
        for (position, field) in object.fields.iter().enumerate() {
            self.field(position, &field.key, field);
        }
        if !object.unknown.is_empty() {
            let mut parts: Vec<String> = object
                .unknown
                .iter()
                .map(|part| format!("{} {:016x}", part.keyword, part.fingerprint))
                .collect();
            parts.sort();
            let trail: Vec<FileRange> = object.unknown.iter().flat_map(|part| &part.trail).copied().collect();
            self.text += if object.fields.is_empty() { "" } else { ", " };
            let _ = write!(self.text, "\"{UNKNOWN_KEYWORD}\": ");
            self.part(&trail, |writer| writer.scalar(&parts.join(", ").into()));
        }
        self.text += "}";
    }
}
