//! What a snapshot holds.

use serde_json::{Map, Value, json};

use super::failure::redacted_line;
use super::lists::ListKind;
use super::order::order_list;
use super::secrets::Secrets;
use super::session::Answer;
use super::{Failure, yaml};
use crate::dialects::SNAPSHOT_KEY;
use crate::syntax;
use crate::text::BOM;

pub(super) const FORMAT: u32 = 1;

/// The root key for the versions that the server's declaration named when the snapshot was taken.
pub(super) const PINS_KEY: &str = "pinned";

/// The root keys that earlier releases did not write. In a file without one, its value is unknown.
const LATER_KEYS: [&str; 5] = [PINS_KEY, "instructions", "prompts", "resources", "resourceTemplates"];

pub struct Snapshot {
    document: Value,
    /// The lists that the server refused to give, and that so have no key in `document`.
    pub refused: Vec<RefusedList>,
}

pub struct RefusedList {
    pub key: &'static str,
    pub cause: String,
}

/// `tools` are sorted by name.
fn check_tools(tools: &[Value]) -> Result<(), Failure> {
    for tool in tools {
        if !tool["name"].is_string() {
            return Err(Failure::new("the server lists a tool with no name"));
        }
        if !tool["inputSchema"].is_object() {
            let cause = format!("the server's tool {} has no `inputSchema` object", tool["name"]);
            return Err(Failure::new(cause));
        }
    }
    if let Some(pair) = tools.windows(2).find(|pair| pair[0]["name"] == pair[1]["name"]) {
        return Err(Failure::new(format!("the server lists two tools named {}", pair[0]["name"])));
    }
    Ok(())
}

/// A resource's size and date describe its content, and would put the snapshot out of date with each edit.
fn remove_size_and_date(resource: &mut Value) {
    let Some(fields) = resource.as_object_mut() else { return };
    fields.remove("size");
    if let Some(Value::Object(annotations)) = fields.get_mut("annotations") {
        annotations.remove("lastModified");
    }
}

/// The root mapping of a text with one document.
pub(super) fn parse_root(text: &str) -> Option<Map<String, Value>> {
    let tree = syntax::parse(text.trim_start_matches(BOM).to_owned(), "").ok()?;
    if tree.stream().items().len() != 1 {
        return None;
    }
    match tree.stream().items().next()?.to_value() {
        Value::Object(root) => Some(root),
        _ => None,
    }
}

impl Snapshot {
    pub(super) fn new(answer: Answer, pins: &[String], secrets: &Secrets) -> Result<Self, Failure> {
        let mut document = json!({ SNAPSHOT_KEY: FORMAT });
        if !pins.is_empty() {
            document[PINS_KEY] = pins.into();
        }
        if let Some(server) = answer.identity {
            document["serverInfo"] = json!({ "name": server.name });
            // An empty version would make an empty label.
            if !server.version.is_empty() {
                document["serverInfo"]["version"] = server.version.into();
            }
        }
        document["instructions"] = answer.instructions.into();
        for (kind, entries) in answer.lists {
            document[kind.key()] = entries.into();
        }
        // Before sorting, or the order would depend on the secrets.
        secrets.hide_in_snapshot(&mut document);
        for kind in ListKind::ALL {
            let Some(Value::Array(entries)) = document.get_mut(kind.key()) else { continue };
            if kind == ListKind::Resources {
                entries.iter_mut().for_each(remove_size_and_date);
            }
            order_list(kind, entries);
            if kind == ListKind::Tools {
                check_tools(entries)?;
            }
        }
        let mut refused = Vec::new();
        for (kind, cause) in answer.refused {
            refused.push(RefusedList { key: kind.key(), cause: redacted_line(&cause, secrets) });
        }
        Ok(Self { document, refused })
    }

    /// Whether a file with this text holds the same data, however it is laid out. One of the `LATER_KEYS`
    /// that the file lacks is no difference.
    pub fn is_stored_in(&self, text: &str) -> bool {
        // Both go through one reader, which has one form for each number.
        let (Some(stored), Some(mut live)) = (parse_root(text), parse_root(&self.to_json())) else {
            return false;
        };
        for key in LATER_KEYS {
            if !stored.contains_key(key) {
                live.remove(key);
            }
        }
        stored == live
    }

    /// How many entries the list under the root key `key` has.
    pub fn count(&self, key: &str) -> usize {
        self.document[key].as_array().map_or(0, Vec::len)
    }

    pub fn to_json(&self) -> String {
        format!("{:#}\n", self.document)
    }

    pub fn to_yaml(&self) -> String {
        yaml::write(&self.document)
    }
}
