//! The walk that finds calls at any depth, also in strings that hold JSON or an event stream.

use std::io::Read;
use std::ops::Range;

use base64::Engine;
use rustc_hash::FxHashSet;

use super::call::Call;
use super::position::{Layer, Record};
use super::stream::Streams;
use super::{shapes, traces};
use crate::limits;
use crate::syntax::{self, Node, Tree};
use crate::text::split_lines;

/// How many strings deep JSON is looked for.
const MAX_LAYERS: usize = 3;
/// How gzip's first bytes start in base64.
const GZIP_OPENING: &str = "H4sI";
/// How `{"`, `{` and a line break, `[{`, `data:` and `event:` start in base64.
const TEXT_OPENINGS: [&str; 5] = ["ey", "ew", "W3", "ZGF0YT", "ZXZlbnQ"];
/// The keys under which a cassette has the body of a request or an answer.
const BODY_KEYS: [&str; 4] = ["string", "body", "content", "base64_string"];

/// Whether the file is a recording of HTTP requests and their answers.
pub fn is_cassette(tree: &Tree) -> bool {
    let lists = tree
        .stream()
        .items()
        .filter_map(|root| shapes::first_of(root, &["interactions", "http_interactions"]));
    lists.flat_map(Node::items).any(|entry| entry.has("request") || entry.has("response"))
}

/// The text of a `!!binary` body.
fn decode_binary(text: &str) -> Option<String> {
    let is_zipped = text.starts_with(GZIP_OPENING);
    if !is_zipped && !TEXT_OPENINGS.iter().any(|opening| text.starts_with(opening)) {
        return None;
    }
    let bytes = base64::prelude::BASE64_STANDARD.decode(text.split_whitespace().collect::<String>()).ok()?;
    if !is_zipped {
        return String::from_utf8(bytes).ok();
    }
    std::io::read_to_string(flate2::read::GzDecoder::new(&bytes[..]).take(limits::MAX_FILE_BYTES as u64)).ok()
}

/// What the walk knows of the nodes around the one that it is at.
#[derive(Clone, Copy)]
struct Surroundings<'a> {
    layer: &'a Layer<'a>,
    /// How many strings deep the layer is.
    depth: usize,
    is_history: bool,
}

/// Shows each call to `visit`.
pub struct Finder<'v> {
    visit: &'v mut dyn FnMut(&Call<'_>),
    streams: Streams,
    visited: usize,
}

impl<'v> Finder<'v> {
    pub fn new(visit: &'v mut dyn FnMut(&Call<'_>)) -> Self {
        Self { visit, streams: Streams::default(), visited: 0 }
    }

    /// Visits the calls of a whole file.
    pub fn search(mut self, tree: &Tree) {
        self.read(tree, &Record::new(tree.text(), 0, 0, 1));
        self.finish();
    }

    /// Visits the calls of one record. A stream may go on in the next.
    pub(super) fn read(&mut self, tree: &Tree, record: &Record<'_>) {
        self.walk(
            tree.stream(),
            "",
            Surroundings { layer: &Layer::Record(record), depth: 0, is_history: false },
        );
    }

    /// Whether a record that names no wanted tool can be skipped. It cannot while it may continue a stream, nor
    /// before the first call, since a file with no call at all is reported.
    pub(super) fn may_skip(&self) -> bool {
        self.visited > 0 && self.streams.is_idle()
    }

    /// Ends the open streams, and gives the number of calls that were visited.
    pub(super) fn finish(&mut self) -> usize {
        self.streams.end();
        self.visit_streamed_calls();
        self.visited
    }

    fn visit_streamed_calls(&mut self) {
        self.streams.drain(&mut |call| {
            self.visited += 1;
            (self.visit)(call);
        });
    }

    fn emit(&mut self, call: Call<'_>, around: Surroundings<'_>) {
        self.visited += 1;
        (self.visit)(&Call { is_history: call.is_history || around.is_history, ..call });
    }

    /// `key` is the node's own, or its list's.
    fn walk(&mut self, node: Node<'_>, key: &str, mut around: Surroundings<'_>) {
        if node.is_alias() {
            return;
        }
        if node.is_scalar() {
            return self.walk_string(node, key, around);
        }
        let kind = node.str("type").unwrap_or("");
        if shapes::holds_no_calls(key, kind) {
            return;
        }
        around.is_history |= matches!(key, "messages" | "history" | "contents" | "gen_ai.input.messages");
        if node.is_map() {
            if self.streams.take(node, key, kind, around.layer) {
                return self.visit_streamed_calls();
            }
            if let Some(call) = shapes::call_at(node, key, kind, around.layer) {
                return self.emit(call, around);
            }
        }
        match traces::attributes(node) {
            Some(attributes) => self.walk_span(&attributes, around),
            None if node.is_map() => {
                node.children().for_each(|value| self.walk(value, value.key_text(), around));
            }
            None => node.items().for_each(|item| self.walk(item, key, around)),
        }
    }

    fn walk_span(&mut self, attributes: &[(&str, Node<'_>)], around: Surroundings<'_>) {
        let mut argument_nodes = FxHashSet::default();
        for (call, arguments) in traces::calls_in(attributes, around.layer) {
            self.emit(call, around);
            argument_nodes.extend(arguments.map(|node| node.id));
        }
        for &(key, value) in attributes {
            if traces::is_copy(key) || argument_nodes.contains(&value.id) {
                continue;
            }
            match traces::otlp_as_json(value) {
                Some(text) => self.walk_embedded(value, &text, 0..text.len(), key, around),
                None => self.walk(value, key, around),
            }
        }
    }

    fn walk_string(&mut self, node: Node<'_>, key: &str, around: Surroundings<'_>) {
        if around.depth >= MAX_LAYERS {
            return;
        }
        let Some(text) = node.as_str() else { return };
        let binary = if BODY_KEYS.contains(&key) { decode_binary(text) } else { None };
        let text = binary.as_deref().unwrap_or(text);
        let opening = text.trim_start();
        if opening.starts_with(['{', '[']) {
            self.walk_embedded(node, text, 0..text.len(), key, around);
        } else if ["data:", "event:", "id:", ":"].iter().any(|field| opening.starts_with(field)) {
            // Server-sent events: a whole stream, which shares no call with one that is open around it.
            let outer = std::mem::take(&mut self.streams);
            for (start, line) in split_lines(text) {
                if line.starts_with("data:") {
                    self.walk_embedded(node, text, start + "data:".len()..start + line.len(), "", around);
                }
            }
            self.finish();
            self.streams = outer;
        }
    }

    /// Walks the JSON that stands at `range` in `decoded`, the value of `holder`.
    fn walk_embedded(
        &mut self,
        holder: Node<'_>,
        decoded: &str,
        range: Range<usize>,
        key: &str,
        around: Surroundings<'_>,
    ) {
        let start = range.start;
        if let Ok(tree) = syntax::parse_json(decoded[range].to_owned()) {
            let layer = Layer::Embedded { holder, decoded, start, outer: around.layer };
            let around =
                Surroundings { layer: &layer, depth: around.depth + 1, is_history: around.is_history };
            self.walk(tree.stream(), key, around);
        }
    }
}
