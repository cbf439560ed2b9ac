//! Which parts of a tool are unknown, for someone who asks what was read.

use super::json::{ANY_KEYWORD, Json, JsonKind, JsonObject, PLACEHOLDER_START};
use super::reading::CodeTool;
use crate::text::FileRange;

pub struct UnknownPlace {
    /// The dotted path of the parameter. Empty for the tool itself.
    pub parameter: String,
    pub in_output: bool,
    /// `type`, `description`, or another keyword of JSON Schema.
    pub what: String,
    /// The code that would have to run.
    pub range: Option<FileRange>,
}

impl CodeTool {
    /// As an MCP server lists it, without the unknown parts.
    pub fn to_mcp(&self) -> serde_json::Value {
        let mut tool = self.json.to_value();
        if let Some(fields) = tool.as_object_mut() {
            fields.shift_remove("strict");
            fields.shift_remove(super::UNLISTED_KEY);
        }
        tool
    }

    pub fn unknown_parts(&self) -> Vec<UnknownPlace> {
        let mut places = Vec::new();
        let Some(tool) = self.json.as_object() else { return places };
        collect_texts(tool, "", false, &mut places);
        for (key, in_output) in [("inputSchema", false), ("outputSchema", true)] {
            if let Some(schema) = tool.get(key) {
                collect(schema, "", in_output, &mut places);
            }
        }
        places
    }
}

fn collect_texts(object: &JsonObject, parameter: &str, in_output: bool, into: &mut Vec<UnknownPlace>) {
    for key in ["name", "description"] {
        if let Some(text) = object.get(key)
            && text.as_str().is_some_and(|text| text.contains(PLACEHOLDER_START))
        {
            let (parameter, what) = (parameter.to_owned(), key.to_owned());
            into.push(UnknownPlace { parameter, in_output, what, range: text.trail.first().copied() });
        }
    }
}

fn collect(schema: &Json, parameter: &str, in_output: bool, into: &mut Vec<UnknownPlace>) {
    let object = match &schema.kind {
        JsonKind::Scalar(_) => return,
        JsonKind::List(branches) => {
            return branches.iter().for_each(|branch| collect(branch, parameter, in_output, into));
        }
        JsonKind::Object(object) => object,
    };
    collect_texts(object, parameter, in_output, into);
    for part in &object.unknown {
        let what = if part.keyword == ANY_KEYWORD { "type" } else { &part.keyword }.to_owned();
        into.push(UnknownPlace {
            parameter: parameter.to_owned(),
            in_output,
            what,
            range: part.trail.first().copied(),
        });
    }
    for field in &object.fields {
        match (field.key.as_str(), field.value.as_object()) {
            ("properties" | "$defs", Some(properties)) => {
                for property in &properties.fields {
                    let dot = if parameter.is_empty() { "" } else { "." };
                    collect(&property.value, &format!("{parameter}{dot}{}", property.key), in_output, into);
                }
            }
            ("items", _) => collect(&field.value, &format!("{parameter}[]"), in_output, into),
            ("default" | "const" | "enum" | "examples", _) => {}
            _ => collect(&field.value, parameter, in_output, into),
        }
    }
}
