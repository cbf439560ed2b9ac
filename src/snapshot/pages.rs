//! The pages of `tools/list`, joined.

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::Failure;
use crate::limits::MAX_FILE_BYTES;

pub(super) const NO_LIST: &str = "the answer to `tools/list` has no list of `tools`";
pub(super) const TOO_LARGE: &str = "the server's answer is larger than the limit of 16 MiB";

#[derive(Default)]
pub(super) struct Pages {
    tools: Vec<Value>,
    names: FxHashSet<String>,
    cursors: FxHashSet<String>,
    bytes: usize,
    was_cursor_empty: bool,
}

fn name_of(tool: &Value) -> String {
    tool["name"].to_string()
}

impl Pages {
    /// Takes in one result, and gives the cursor of the next if there is one.
    pub fn add(&mut self, result: &str) -> Result<Option<String>, Failure> {
        self.bytes += result.len();
        if self.bytes > MAX_FILE_BYTES {
            return Err(Failure::new(TOO_LARGE));
        }
        let mut page: Value = serde_json::from_str(result).map_err(|_| Failure::new(NO_LIST))?;
        let Some(Value::Array(tools)) = page.get_mut("tools").map(Value::take) else {
            return Err(Failure::new(NO_LIST));
        };
        // An empty cursor is a cursor like any other, but some servers send it for "no more".
        // Those answer it with tools that they have listed before.
        let is_known = |tool| self.names.contains(&name_of(tool));
        if self.was_cursor_empty && tools.iter().all(is_known) && self.repeats(&page) {
            return Ok(None);
        }
        self.names.extend(tools.iter().map(name_of));
        self.tools.extend(tools);
        match &page["nextCursor"] {
            Value::Null => Ok(None),
            Value::String(cursor) if self.cursors.insert(cursor.clone()) => {
                self.was_cursor_empty = cursor.is_empty();
                Ok(Some(cursor.clone()))
            }
            cursor @ Value::String(_) => Err(Failure::new(format!(
                "the server repeated the cursor {cursor}, so its list would never end"
            ))),
            other => Err(Failure::new(format!("the server's `nextCursor` is not a string: {other}"))),
        }
    }

    /// Whether `page` leads nowhere new.
    fn repeats(&self, page: &Value) -> bool {
        page["nextCursor"].as_str().is_none_or(|cursor| self.cursors.contains(cursor))
    }

    pub fn into_tools(self) -> Vec<Value> {
        self.tools
    }
}
