//! Gemini's `partialArgs`: a call's arguments as a stream of values, each with the JSON path that it belongs at.

use serde_json::{Map, Value};

use super::shapes::first_of;
use crate::limits::MAX_DEPTH;
use crate::syntax::Node;

enum Segment<'a> {
    Key(&'a str),
    Index(usize),
}

/// Reads paths such as `$.stops[0].city` and `$['first name']`.
fn parse_path(path: &str) -> Option<Vec<Segment<'_>>> {
    let mut rest = path.strip_prefix('$')?;
    let mut segments = Vec::new();
    while !rest.is_empty() {
        if let Some(after_dot) = rest.strip_prefix('.') {
            let (key, after) = after_dot.split_at(after_dot.find(['.', '[']).unwrap_or(after_dot.len()));
            segments.push(Segment::Key(key));
            rest = after;
        } else if let Some(quoted) = rest.strip_prefix("['") {
            let (key, after) = quoted.split_once("']")?;
            segments.push(Segment::Key(key));
            rest = after;
        } else if let Some(quoted) = rest.strip_prefix("[\"") {
            let (key, after) = quoted.split_once("\"]")?;
            segments.push(Segment::Key(key));
            rest = after;
        } else {
            let (index, after) = rest.strip_prefix('[')?.split_once(']')?;
            segments.push(Segment::Index(index.parse().ok()?));
            rest = after;
        }
    }
    Some(segments)
}

/// The child at `segment`, which is made if it is new. A list grows by one item at a time.
fn child_at<'v>(parent: &'v mut Value, segment: &Segment<'_>) -> Option<&'v mut Value> {
    match *segment {
        Segment::Key(key) => {
            if parent.is_null() {
                *parent = Value::Object(Map::new());
            }
            Some(parent.as_object_mut()?.entry(key).or_insert(Value::Null))
        }
        Segment::Index(index) => {
            if parent.is_null() {
                *parent = Value::Array(Vec::new());
            }
            let items = parent.as_array_mut()?;
            if index == items.len() {
                items.push(Value::Null);
            }
            items.get_mut(index)
        }
    }
}

/// Puts one piece into `arguments`. A string continues the one at its path. `None` if the path makes no sense.
pub(super) fn add_piece(arguments: &mut Value, piece: Node<'_>) -> Option<()> {
    let path = parse_path(first_of(piece, &["jsonPath", "json_path"])?.text())?;
    if path.len() > MAX_DEPTH {
        return None;
    }
    let mut target = arguments;
    for segment in &path {
        target = child_at(target, segment)?;
    }
    if let Some(string) = first_of(piece, &["stringValue", "string_value"]) {
        match target {
            Value::String(start) => start.push_str(string.text()),
            _ => *target = string.text().into(),
        }
    } else if let Some(value) = first_of(piece, &["numberValue", "number_value", "boolValue", "bool_value"]) {
        *target = value.to_value();
    }
    // Anything else is a null, which a new child already is.
    Some(())
}
