//! One recorded call, and the way from its parts back to the file.

use std::borrow::Cow;
use std::cell::Cell;

use memchr::memmem::find_iter;
use serde_json::Value;

use crate::diff::Step;
use crate::syntax::{self, Node};
use crate::text::Span;

/// A piece of a file that is parsed by itself.
pub struct Record<'a> {
    text: &'a str,
    /// The length of the text that was put before the piece to give it its context.
    lead: usize,
    offset: usize,
    line: usize,
    /// The last offset whose line was asked for, and that line: calls come in the order of the text.
    cursor: Cell<(usize, usize)>,
}

impl<'a> Record<'a> {
    /// `offset` and `line` are those of `text[lead..]` in the file.
    pub fn new(text: &'a str, lead: usize, offset: usize, line: usize) -> Self {
        Self { text, lead, offset, line, cursor: Cell::new((lead, line)) }
    }

    fn place(&self, span: Span) -> Place {
        let start = span.start.max(self.lead);
        let (from, line) =
            Some(self.cursor.get()).filter(|at| at.0 <= start).unwrap_or((self.lead, self.line));
        let line = line + memchr::memchr_iter(b'\n', &self.text.as_bytes()[from..start]).count();
        self.cursor.set((start, line));
        let in_file = |at: usize| self.offset + at.saturating_sub(self.lead);
        Place { span: Span::new(in_file(span.start), in_file(span.end)), line }
    }
}

/// Where a name stands in the file. The span is empty where the file does not spell the name out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub span: Span,
    pub line: usize,
}

/// The text that a tree was parsed from.
#[derive(Clone, Copy)]
pub(super) enum Layer<'a> {
    Record(&'a Record<'a>),
    /// The tree's text starts at `start` in `decoded`, which is what the node `holder` spells.
    Embedded {
        holder: Node<'a>,
        decoded: &'a str,
        start: usize,
        outer: &'a Layer<'a>,
    },
}

/// Escapes and folding move a word but leave it whole, so its nth occurrence in a node's value is
/// its nth in the node's source.
fn in_source(holder: Node<'_>, decoded: &str, span: Span) -> Span {
    let (word, source, base) = (span.of(decoded), holder.target().source(), holder.target().span().start);
    let starts = |text: &str| find_iter(text.as_bytes(), word).collect::<Vec<_>>();
    let exact = (!word.is_empty()).then(|| (starts(decoded), starts(source))).and_then(|(inner, outer)| {
        let nth = inner.binary_search(&span.start).ok().filter(|_| inner.len() == outer.len())?;
        Some(Span::new(base + outer[nth], base + outer[nth] + word.len()))
    });
    exact.unwrap_or(Span::at(base))
}

impl Layer<'_> {
    fn place(&self, span: Span) -> Place {
        match *self {
            Layer::Record(record) => record.place(span),
            Layer::Embedded { holder, decoded, start, outer } => {
                outer.place(in_source(holder, decoded, Span::new(start + span.start, start + span.end)))
            }
        }
    }

    /// The last `length` bytes of a scalar's value.
    pub fn place_of_tail(&self, node: Node<'_>, length: usize) -> Place {
        let text = node.text();
        self.place(in_source(node, text, Span::new(text.len().saturating_sub(length), text.len())))
    }
}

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

pub(super) enum Origin<'a> {
    /// The scalar that ends in the name.
    Node(Node<'a>, &'a Layer<'a>),
    Stream(Place),
}

pub struct Call<'a> {
    /// With the client's prefix, if it has one.
    pub name: &'a str,
    pub id: Option<&'a str>,
    /// An expectation that names only some of the arguments.
    pub is_partial: bool,
    /// An expectation, whose values may be templates.
    pub is_expectation: bool,
    /// It stands among the earlier turns of a conversation.
    pub is_history: bool,
    pub(super) arguments: Arguments<'a>,
    pub(super) origin: Origin<'a>,
}

/// The keys that `path` leads to from `value`.
fn keys_at<'t>(value: Node<'t>, path: &[Step], keys: &mut Vec<Node<'t>>) {
    let Some((step, rest)) = path.split_first() else { return keys.extend(value.key()) };
    let inner: Vec<Node<'t>> = match step {
        Step::Name(name) => value.entry(name).into_iter().collect(),
        Step::Items => value.items().collect(),
        Step::Index(index) => value.items().nth(*index).into_iter().collect(),
        Step::Rest => value.entries().map(|entry| entry.1).collect(),
    };
    inner.into_iter().for_each(|inner| keys_at(inner, rest, keys));
}

impl<'a> Call<'a> {
    pub(super) fn new(name: Node<'a>, arguments: Arguments<'a>, layer: &'a Layer<'a>) -> Self {
        Self::at(name.text(), arguments, Origin::Node(name, layer))
    }

    pub(super) fn at(name: &'a str, arguments: Arguments<'a>, origin: Origin<'a>) -> Self {
        Self {
            name,
            id: None,
            is_partial: false,
            is_expectation: false,
            is_history: false,
            arguments,
            origin,
        }
    }

    pub fn is_streamed(&self) -> bool {
        matches!(self.origin, Origin::Stream(_))
    }

    /// `None` if they were not recorded, or are no JSON object.
    pub fn arguments(&self) -> Option<Value> {
        let parse = |text: &str| serde_json::from_str(text).ok().filter(Value::is_object);
        match &self.arguments {
            Arguments::Unknown => None,
            Arguments::Empty | Arguments::Joined("") => Some(Value::Object(Default::default())),
            Arguments::Map(node) => Some(node.to_value()),
            Arguments::Text(text, _) => parse(text),
            Arguments::Joined(text) => parse(text),
        }
    }

    /// Where the name stands, with its prefix.
    pub fn place(&self) -> Place {
        match self.origin {
            Origin::Node(node, layer) => layer.place_of_tail(node, self.name.len()),
            Origin::Stream(place) => place,
        }
    }

    /// Where the call names the parameter at `path`.
    pub fn places_of(&self, path: &[Step]) -> Vec<Place> {
        let find = |root: Node<'_>, layer: Option<&Layer<'_>>| {
            let mut keys = Vec::new();
            keys_at(root, path, &mut keys);
            let unspelled = || Place { span: Span::at(self.place().span.start), ..self.place() };
            let place =
                |key: Node<'_>| layer.map_or_else(unspelled, |l| l.place_of_tail(key, key.text().len()));
            keys.into_iter().map(place).collect::<Vec<_>>()
        };
        let find_in_text = |text: &str, layer: Option<&Layer<'_>>| {
            let Ok(tree) = syntax::parse_json(text.to_string()) else { return Vec::new() };
            tree.stream().items().flat_map(|root| find(root, layer)).collect()
        };
        match (&self.arguments, &self.origin) {
            (Arguments::Map(root), Origin::Node(_, layer)) => find(*root, Some(layer)),
            (Arguments::Text(decoded, holder), Origin::Node(_, outer)) => {
                find_in_text(decoded, Some(&Layer::Embedded { holder: *holder, decoded, start: 0, outer }))
            }
            (Arguments::Joined(text), _) => find_in_text(text, None),
            _ => Vec::new(),
        }
    }
}
