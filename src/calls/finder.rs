//! The walk that finds calls at any depth, also in strings that hold JSON or an event stream.

use std::io::Read;

use base64::Engine;

use super::call::{Call, Layer, Record};
use super::stream::Streams;
use super::{shapes, spans};
use crate::limits;
use crate::syntax::{self, Node, Tree};
use crate::text::split_lines;

/// How many strings deep JSON is looked for.
const MAX_LAYERS: usize = 3;
/// How gzip's first bytes, `{"`, `{` and a line break, `[{`, `data:` and `event:` start in base64.
const BINARY_OPENINGS: [&str; 6] = ["H4sI", "ey", "ew", "W3", "ZGF0YT", "ZXZlbnQ"];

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
    BINARY_OPENINGS.iter().any(|opening| text.starts_with(opening)).then_some(())?;
    let bytes = base64::prelude::BASE64_STANDARD.decode(text.split_whitespace().collect::<String>()).ok()?;
    if !text.starts_with(BINARY_OPENINGS[0]) {
        return String::from_utf8(bytes).ok();
    }
    std::io::read_to_string(flate2::read::GzDecoder::new(&bytes[..]).take(limits::MAX_FILE_BYTES as u64)).ok()
}

#[derive(Clone, Copy)]
struct Context<'a> {
    layer: &'a Layer<'a>,
    depth: usize,
    is_history: bool,
}

pub struct Finder<'v> {
    visit: &'v mut dyn FnMut(&Call<'_>),
    streams: Streams,
    found: usize,
}

impl<'v> Finder<'v> {
    pub fn new(visit: &'v mut dyn FnMut(&Call<'_>)) -> Self {
        Self { visit, streams: Streams::default(), found: 0 }
    }

    /// Visits the calls of a whole file.
    pub fn search(mut self, tree: &Tree) {
        self.read(tree, &Record::new(tree.text(), 0, 0, 1));
        self.finish();
    }

    pub(super) fn read(&mut self, tree: &Tree, record: &Record<'_>) {
        self.walk(tree.stream(), "", Context { layer: &Layer::Record(record), depth: 0, is_history: false });
    }

    /// Whether a record that names no wanted tool can be skipped. Until one call is found, it is
    /// not known that the file has any.
    pub(super) fn may_skip(&self) -> bool {
        self.found > 0 && self.streams.is_idle()
    }

    /// Gives the number of calls that were visited.
    pub(super) fn finish(&mut self) -> usize {
        self.streams.end();
        self.drain();
        self.found
    }

    fn drain(&mut self) {
        self.streams.drain(&mut |call| {
            self.found += 1;
            (self.visit)(call);
        });
    }

    fn emit(&mut self, call: Call<'_>, context: Context<'_>) {
        self.found += 1;
        (self.visit)(&Call { is_history: call.is_history || context.is_history, ..call });
    }

    /// `key` is the node's own, or its list's.
    fn walk(&mut self, node: Node<'_>, key: &str, mut context: Context<'_>) {
        if node.is_alias() {
            return;
        }
        if node.is_scalar() {
            return self.walk_string(node, key, context);
        }
        let kind = node.str("type").unwrap_or("");
        if shapes::holds_no_calls(key, kind) {
            return;
        }
        context.is_history |= matches!(key, "messages" | "history" | "contents" | "gen_ai.input.messages");
        if node.is_map() {
            if self.streams.take(node, key, kind, context.layer) {
                return self.drain();
            }
            if let Some(call) = shapes::call_at(node, key, kind, context.layer) {
                return self.emit(call, context);
            }
        }
        match spans::attributes(node) {
            Some(attributes) => self.walk_span(&attributes, context),
            None if node.is_map() => {
                node.children().for_each(|value| self.walk(value, value.key_text(), context));
            }
            None => node.items().for_each(|item| self.walk(item, key, context)),
        }
    }

    fn walk_span(&mut self, attributes: &[(&str, Node<'_>)], context: Context<'_>) {
        let (calls, arguments): (Vec<_>, rustc_hash::FxHashSet<_>) =
            spans::calls_in(attributes, context.layer)
                .into_iter()
                .map(|(call, node)| (call, node.map(|n| n.id)))
                .unzip();
        calls.into_iter().for_each(|call| self.emit(call, context));
        for &(key, value) in attributes {
            if spans::is_copy(key) || arguments.contains(&Some(value.id)) {
                continue;
            }
            match spans::structured(value) {
                Some(text) => self.walk_embedded(value, &text, (0, &text), key, context),
                None => self.walk(value, key, context),
            }
        }
    }

    fn walk_string(&mut self, node: Node<'_>, key: &str, context: Context<'_>) {
        let Some(text) = node.as_str().filter(|_| context.depth < MAX_LAYERS) else { return };
        let binary = matches!(key, "string" | "body" | "content" | "base64_string")
            .then(|| decode_binary(text))
            .flatten();
        let text = binary.as_deref().unwrap_or(text);
        let opening = text.trim_start();
        if opening.starts_with(['{', '[']) {
            self.walk_embedded(node, text, (0, text), key, context);
        } else if ["data:", "event:", "id:", ":"].iter().any(|field| opening.starts_with(field)) {
            let outer = std::mem::take(&mut self.streams);
            for (start, line) in split_lines(text) {
                if let Some(event) = line.strip_prefix("data:") {
                    self.walk_embedded(node, text, (start + "data:".len(), event), "", context);
                }
            }
            self.finish();
            self.streams = outer;
        }
    }

    /// Walks the JSON that stands at `start` in `decoded`, the value of `holder`.
    fn walk_embedded(
        &mut self,
        holder: Node<'_>,
        decoded: &str,
        (start, json): (usize, &str),
        key: &str,
        context: Context<'_>,
    ) {
        if let Ok(tree) = syntax::parse_json(json.to_owned()) {
            let layer = Layer::Embedded { holder, decoded, start, outer: context.layer };
            let context = Context { layer: &layer, depth: context.depth + 1, is_history: context.is_history };
            self.walk(tree.stream(), key, context);
        }
    }
}
