//! One recorded call.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::position::{Layer, NamePosition};
use crate::diff::Step;
use crate::syntax::{self, Node};
use crate::text::Span;

pub(super) enum Arguments<'a> {
    /// Not recorded.
    Unknown,
    Empty,
    Map(Node<'a>),
    /// JSON, with the node that spells it.
    Text(Cow<'a, str>, Node<'a>),
    /// JSON that was put together from the pieces of a stream.
    Joined(&'a str),
}

impl<'a> Arguments<'a> {
    pub fn of(node: Node<'a>) -> Self {
        match node.as_str() {
            Some(text) => Self::Text(text.into(), node),
            None if node.is_map() => Self::Map(node),
            None => Self::Unknown,
        }
    }
}

/// Where a call's name comes from.
pub(super) enum NameSource<'a> {
    /// The scalar that ends in the name.
    Node(Node<'a>, &'a Layer<'a>),
    /// An earlier event of a stream, whose tree is gone.
    Stream(NamePosition),
}

pub struct Call<'a> {
    /// With the client's prefix, if it has one.
    pub name: &'a str,
    /// The OpenAI namespace that the call names.
    pub namespace: Option<&'a str>,
    pub id: Option<&'a str>,
    /// What an evaluation expects a model to send, and no real call. Its values may be templates.
    pub is_expectation: bool,
    /// An expectation that names only some of the arguments.
    pub is_partial: bool,
    /// It stands among the earlier turns of a conversation.
    pub is_history: bool,
    pub(super) arguments: Arguments<'a>,
    pub(super) name_source: NameSource<'a>,
}

/// Adds the keys that `path` leads to from `value`.
fn collect_keys<'t>(value: Node<'t>, path: &[Step], keys: &mut Vec<Node<'t>>) {
    let Some((step, rest)) = path.split_first() else {
        keys.extend(value.key());
        return;
    };
    let children: Vec<Node<'t>> = match step {
        Step::Name(name) => value.entry(name).into_iter().collect(),
        Step::Items => value.items().collect(),
        Step::Index(index) => value.items().nth(*index).into_iter().collect(),
        Step::Rest => value.entries().map(|(_, child)| child).collect(),
    };
    for child in children {
        collect_keys(child, rest, keys);
    }
}

/// What `position_of` gives for each key at `path` in the JSON `text`.
fn positions_in_json(
    text: &str,
    path: &[Step],
    position_of: impl Fn(Node<'_>) -> NamePosition,
) -> Vec<NamePosition> {
    let Ok(tree) = syntax::parse_json(text.to_owned()) else { return Vec::new() };
    let mut keys = Vec::new();
    for root in tree.stream().items() {
        collect_keys(root, path, &mut keys);
    }
    keys.into_iter().map(position_of).collect()
}

fn parse_object(text: &str) -> Option<Value> {
    serde_json::from_str(text).ok().filter(Value::is_object)
}

impl<'a> Call<'a> {
    /// A call whose name is the whole scalar `name`.
    pub(super) fn new(name: Node<'a>, arguments: Arguments<'a>, layer: &'a Layer<'a>) -> Self {
        Self::named(name.text(), arguments, NameSource::Node(name, layer))
    }

    pub(super) fn named(name: &'a str, arguments: Arguments<'a>, name_source: NameSource<'a>) -> Self {
        Self {
            name,
            namespace: None,
            id: None,
            is_expectation: false,
            is_partial: false,
            is_history: false,
            arguments,
            name_source,
        }
    }

    pub fn is_streamed(&self) -> bool {
        matches!(self.name_source, NameSource::Stream(_))
    }

    /// `None` if they were not recorded, or are no JSON object.
    pub fn arguments(&self) -> Option<Value> {
        match &self.arguments {
            Arguments::Unknown => None,
            Arguments::Empty | Arguments::Joined("") => Some(Value::Object(Map::new())),
            Arguments::Map(node) => Some(node.to_value()),
            Arguments::Text(text, _) => parse_object(text),
            Arguments::Joined(text) => parse_object(text),
        }
    }

    /// Where the name stands, with its prefix.
    pub fn place(&self) -> NamePosition {
        match self.name_source {
            NameSource::Node(node, layer) => layer.position_of_tail(node, self.name.len()),
            NameSource::Stream(position) => position,
        }
    }

    /// Where the call names the parameter at `path`.
    pub fn places_of(&self, path: &[Step]) -> Vec<NamePosition> {
        match (&self.arguments, &self.name_source) {
            (Arguments::Map(root), NameSource::Node(_, layer)) => {
                let mut keys = Vec::new();
                collect_keys(*root, path, &mut keys);
                keys.into_iter().map(|key| layer.position_of(key)).collect()
            }
            (Arguments::Text(decoded, holder), NameSource::Node(_, outer)) => {
                let layer = Layer::Embedded { holder: *holder, decoded, start: 0, outer };
                positions_in_json(decoded, path, |key| layer.position_of(key))
            }
            // A key may be split over several events, so the start of the call's name stands for it.
            (Arguments::Joined(text), NameSource::Stream(name)) => positions_in_json(text, path, |_| {
                NamePosition { span: Span::at(name.span.start), line: name.line }
            }),
            _ => Vec::new(),
        }
    }
}
