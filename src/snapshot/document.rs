//! What a snapshot holds, in an order that does not depend on the server's.

use serde_json::{Map, Value, json};

use super::secrets::Secrets;
use super::{Failure, yaml};
use crate::dialects::SNAPSHOT_KEY;
use crate::syntax::{self, Node};
use crate::text::BOM;

pub(super) const FORMAT: u32 = 1;

/// These come first, for the reader's sake. Changing an order here rewrites every user's file.
const TOOL_KEYS: [&str; 6] = ["name", "title", "description", "inputSchema", "outputSchema", "annotations"];
const SCHEMA_KEYS: [&str; 3] = ["type", "title", "description"];

const HOLD_NAMED_SCHEMAS: [&str; 5] =
    ["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"];
const HOLD_SCHEMAS: [&str; 15] = [
    "additionalItems",
    "additionalProperties",
    "allOf",
    "anyOf",
    "contains",
    "else",
    "if",
    "items",
    "not",
    "oneOf",
    "prefixItems",
    "propertyNames",
    "then",
    "unevaluatedItems",
    "unevaluatedProperties",
];

const INSTRUCTIONS: &str = "instructions";

pub struct Snapshot(Value);

/// The sort is stable, so the other keys stay in alphabetical order.
fn put_first(map: &mut Map<String, Value>, first: &[&str]) {
    let mut entries: Vec<_> = std::mem::take(map).into_iter().collect();
    entries.sort_by_key(|(key, _)| first.iter().position(|known| known == key).unwrap_or(first.len()));
    map.extend(entries);
}

/// `required` is a set. Other lists keep their order: an `enum` can have labels that go by position.
fn arrange_schema(schema: &mut Value) {
    match schema {
        Value::Array(schemas) => schemas.iter_mut().for_each(arrange_schema),
        Value::Object(keywords) => {
            put_first(keywords, &SCHEMA_KEYS);
            for (keyword, value) in keywords {
                match (keyword.as_str(), value) {
                    ("required", Value::Array(names)) => names.sort_by(|a, b| a.as_str().cmp(&b.as_str())),
                    (keyword, Value::Object(named)) if HOLD_NAMED_SCHEMAS.contains(&keyword) => {
                        named.values_mut().for_each(arrange_schema);
                    }
                    (keyword, value) if HOLD_SCHEMAS.contains(&keyword) => arrange_schema(value),
                    _ => {}
                }
            }
        }
        _ => {}
    }
}

fn arrange_tool(tool: &mut Value) -> Result<(), Failure> {
    tool.sort_all_objects();
    let fields = tool.as_object_mut().filter(|fields| fields.get("name").is_some_and(Value::is_string));
    let fields = fields.ok_or_else(|| Failure::new("the server lists a tool with no name"))?;
    if !fields.get("inputSchema").is_some_and(Value::is_object) {
        return Err(Failure::new(format!(
            "the server's tool {} has no `inputSchema` object",
            fields["name"]
        )));
    }
    put_first(fields, &TOOL_KEYS);
    let schemas = fields.iter_mut().filter(|(key, _)| matches!(key.as_str(), "inputSchema" | "outputSchema"));
    schemas.for_each(|(_, schema)| arrange_schema(schema));
    Ok(())
}

impl Snapshot {
    /// `server` is its name and version.
    pub(super) fn new(
        server: Option<(String, String)>,
        instructions: String,
        mut tools: Vec<Value>,
    ) -> Result<Self, Failure> {
        tools.iter_mut().try_for_each(arrange_tool)?;
        tools.sort_by(|a, b| a["name"].as_str().cmp(&b["name"].as_str()));
        if let Some(pair) = tools.windows(2).find(|pair| pair[0]["name"] == pair[1]["name"]) {
            return Err(Failure::new(format!("the server lists two tools named {}", pair[0]["name"])));
        }
        let mut document = json!({ SNAPSHOT_KEY: FORMAT });
        if let Some((name, version)) = server {
            document["serverInfo"] = json!({ "name": name });
            // An empty version would make an empty label.
            if !version.is_empty() {
                document["serverInfo"]["version"] = version.into();
            }
        }
        document[INSTRUCTIONS] = instructions.into();
        document["tools"] = tools.into();
        Ok(Self(document))
    }

    pub(super) fn without(mut self, secrets: &Secrets) -> Self {
        secrets.hide_in_answer(&mut self.0);
        self
    }

    /// Whether a file with this text holds the same data, however it is laid out. Where it has no
    /// `instructions`, they are unknown, and so no difference.
    pub fn is_stored_in(&self, text: &str) -> bool {
        // Both go through one reader, which has one form for each number.
        let data = |text: &str| {
            let tree = syntax::parse(text.trim_start_matches(BOM).to_owned(), "").ok()?;
            let mut documents = tree.stream().items();
            documents.next().filter(|_| documents.next().is_none()).map(Node::to_value)
        };
        let (Some(Value::Object(stored)), Some(Value::Object(mut live))) =
            (data(text), data(&self.to_json()))
        else {
            return false;
        };
        if !stored.contains_key(INSTRUCTIONS) {
            live.remove(INSTRUCTIONS);
        }
        stored == live
    }

    pub fn tool_count(&self) -> usize {
        self.0["tools"].as_array().map_or(0, Vec::len)
    }

    pub fn to_json(&self) -> String {
        format!("{:#}\n", self.0)
    }

    pub fn to_yaml(&self) -> String {
        yaml::write(&self.0)
    }
}
