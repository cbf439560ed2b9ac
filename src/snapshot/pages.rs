//! The pages of one list, joined.

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::Failure;
use super::lists::ListKind;
use crate::limits::MAX_FILE_BYTES;

pub(super) const TOO_LARGE: &str = "the server's answer is larger than the limit of 16 MiB";

pub(super) struct Pages {
    kind: ListKind,
    entries: Vec<Value>,
    /// The name or URI of each entry so far.
    identities: FxHashSet<String>,
    cursors: FxHashSet<String>,
    bytes: usize,
    was_cursor_empty: bool,
}

pub(super) fn no_list(kind: ListKind) -> Failure {
    Failure::new(format!("the answer to `{}` has no list of `{}`", kind.method(), kind.key()))
}

impl Pages {
    pub fn new(kind: ListKind) -> Self {
        Self {
            kind,
            entries: Vec::new(),
            identities: FxHashSet::default(),
            cursors: FxHashSet::default(),
            bytes: 0,
            was_cursor_empty: false,
        }
    }

    /// Takes the JSON of one page, and gives the cursor of the next if there is one.
    pub fn add(&mut self, result: &str) -> Result<Option<String>, Failure> {
        self.bytes += result.len();
        if self.bytes > MAX_FILE_BYTES {
            return Err(Failure::new(TOO_LARGE));
        }
        let mut page: Value = serde_json::from_str(result).map_err(|_| no_list(self.kind))?;
        let entries = match page.get_mut(self.kind.key()).map(Value::take) {
            Some(Value::Array(entries)) => entries,
            // Go writes an empty list as null.
            Some(Value::Null) if self.kind != ListKind::Tools => Vec::new(),
            _ => return Err(no_list(self.kind)),
        };
        let next_cursor = &page["nextCursor"];
        // An empty cursor is a cursor like any other, but some servers send it for "no more".
        // Those answer it with a page that they have sent before.
        if self.was_cursor_empty && self.has_nothing_new(&entries, next_cursor) {
            return Ok(None);
        }
        for entry in entries {
            self.identities.insert(self.kind.identity(&entry).unwrap_or_default().to_owned());
            self.entries.push(entry);
        }
        self.follow(next_cursor)
    }

    fn follow(&mut self, next_cursor: &Value) -> Result<Option<String>, Failure> {
        let cursor = match next_cursor {
            Value::Null => return Ok(None),
            Value::String(cursor) => cursor,
            other => return Err(Failure::new(format!("the server's `nextCursor` is not a string: {other}"))),
        };
        if !self.cursors.insert(cursor.clone()) {
            let cause = format!("the server repeated the cursor {next_cursor}, so its list would never end");
            return Err(Failure::new(cause));
        }
        self.was_cursor_empty = cursor.is_empty();
        Ok(Some(cursor.clone()))
    }

    fn has_nothing_new(&self, entries: &[Value], next_cursor: &Value) -> bool {
        let mut identities = entries.iter().map(|entry| self.kind.identity(entry).unwrap_or_default());
        identities.all(|identity| self.identities.contains(identity))
            && next_cursor.as_str().is_none_or(|cursor| self.cursors.contains(cursor))
    }

    pub fn into_entries(self) -> Vec<Value> {
        self.entries
    }
}
