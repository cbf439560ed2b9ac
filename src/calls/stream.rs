//! Calls whose arguments come in pieces, over the events of a stream.

use serde_json::{Value, json};

use super::call::{Arguments, Call, NameSource};
use super::partial_args::add_piece;
use super::position::{Layer, NamePosition};
use super::shapes::{first_of, id_of};
use crate::syntax::Node;

/// A log that is cut short leaves calls open, and they must not pile up.
const MAX_OPEN: usize = 256;

/// How the events of a stream say which call they belong to.
#[derive(Clone, PartialEq)]
enum Slot {
    /// OpenAI's chat: a choice of a completion, and the call's index in it.
    Choice { choice: String, index: String },
    /// The index of a block of Anthropic or Bedrock, or of a step of Gemini's Interactions.
    Block(String),
    /// The id of an item of OpenAI's Responses.
    Item(String),
    /// Gemini's `partialArgs`, which come for one call at a time.
    PartialArgs,
}

/// A call's arguments so far.
enum Pieces {
    Json(String),
    Values(Value),
    /// A piece could not be read, or the last one never came.
    Incomplete,
}

struct StreamedCall {
    slot: Slot,
    name: String,
    id: Option<String>,
    pieces: Pieces,
    position: NamePosition,
}

#[derive(Default)]
pub(super) struct Streams {
    open: Vec<StreamedCall>,
    finished: Vec<StreamedCall>,
}

fn text_of(map: Node<'_>, key: &str) -> String {
    map.get(key).map_or("", Node::text).to_owned()
}

fn block_slot(event: Node<'_>) -> Slot {
    Slot::Block(text_of(event, "index") + &text_of(event, "contentBlockIndex"))
}

/// The call that a block's or a step's first event opens.
fn opened_call(event: Node<'_>) -> Option<Node<'_>> {
    if let Some(block) = first_of(event, &["content_block", "step"]) {
        let is_call = matches!(block.str("type"), Some("tool_use" | "mcp_tool_use" | "function_call"));
        return is_call.then_some(block);
    }
    event.map("start")?.map("toolUse")
}

/// The piece of JSON in an event that continues a block or a step.
fn json_piece(event: Node<'_>) -> Option<&str> {
    let delta = event.map("delta")?;
    match delta.map("toolUse") {
        Some(bedrock) => bedrock.str("input"),
        None => delta.str("partial_json").or_else(|| delta.str("arguments")),
    }
}

impl Streams {
    pub fn is_idle(&self) -> bool {
        self.open.is_empty()
    }

    fn open_call(&mut self, slot: &Slot) -> Option<&mut StreamedCall> {
        self.open.iter_mut().find(|call| call.slot == *slot)
    }

    fn finish(&mut self, slot: &Slot) {
        self.finished.extend(self.open.extract_if(.., |call| call.slot == *slot));
    }

    /// For a call whose stream was cut. One that has no piece yet says nothing of its arguments.
    fn finish_cut(&mut self, mut call: StreamedCall) {
        match &call.pieces {
            Pieces::Json(text) if text.is_empty() => return,
            // JSON that is cut does not parse.
            Pieces::Json(_) => {}
            Pieces::Values(_) | Pieces::Incomplete => call.pieces = Pieces::Incomplete,
        }
        self.finished.push(call);
    }

    fn start(&mut self, slot: &Slot, name: Node<'_>, id: Option<&str>, layer: &Layer<'_>) {
        self.finish(slot);
        if self.open.len() >= MAX_OPEN {
            let oldest = self.open.remove(0);
            self.finish_cut(oldest);
        }
        let pieces =
            if *slot == Slot::PartialArgs { Pieces::Values(json!({})) } else { Pieces::Json(String::new()) };
        self.open.push(StreamedCall {
            slot: slot.clone(),
            name: name.text().to_owned(),
            id: id.map(str::to_owned),
            pieces,
            position: layer.position_of(name),
        });
    }

    fn append(&mut self, slot: &Slot, piece: Option<&str>) {
        if let Some(StreamedCall { pieces: Pieces::Json(text), .. }) = self.open_call(slot) {
            text.push_str(piece.unwrap_or(""));
        }
    }

    /// Starts a call, unless the name only repeats that of the open one, as some servers do in each piece.
    fn start_unless_repeated(
        &mut self,
        slot: &Slot,
        name: Option<Node<'_>>,
        id: Option<&str>,
        layer: &Layer<'_>,
    ) {
        let Some(name) = name.filter(|name| !name.text().is_empty()) else { return };
        let is_repeated = self.open_call(slot).is_some_and(|call| id.is_none() || call.id.as_deref() == id);
        if !is_repeated {
            self.start(slot, name, id, layer);
        }
    }

    /// One of the `choices` of an OpenAI chunk.
    fn take_choice(&mut self, event: Node<'_>, layer: &Layer<'_>) -> bool {
        let Some(delta) = event.map("delta") else { return false };
        let completion = event.ancestors().nth(1).map_or(String::new(), |chunk| text_of(chunk, "id"));
        let choice = format!("{completion} {}", text_of(event, "index"));
        for entry in delta.items_of("tool_calls").chain(delta.map("function_call")) {
            let slot = Slot::Choice { choice: choice.clone(), index: text_of(entry, "index") };
            let function = entry.map("function").unwrap_or(entry);
            self.start_unless_repeated(&slot, function.get("name"), id_of(entry), layer);
            self.append(&slot, function.str("arguments"));
        }
        if event.has("finish_reason") {
            let is_of_choice = |call: &mut StreamedCall| matches!(&call.slot, Slot::Choice { choice: own, .. } if *own == choice);
            self.finished.extend(self.open.extract_if(.., is_of_choice));
        }
        true
    }

    fn take_block_start(&mut self, event: Node<'_>, layer: &Layer<'_>) {
        let slot = block_slot(event);
        self.finish(&slot);
        let Some(call) = opened_call(event) else { return };
        let Some(name) = call.get("name") else { return };
        self.start(&slot, name, id_of(call), layer);
        // The arguments are empty here, unless the server sends them whole.
        if let Some(whole) = first_of(call, &["input", "arguments"])
            && whole.entries().len() > 0
        {
            self.append(&slot, Some(&whole.to_value().to_string()));
        }
    }

    /// A `functionCall` of Gemini, if it is a piece of a call and not a whole one.
    fn take_partial_args(&mut self, call: Node<'_>, layer: &Layer<'_>) -> bool {
        let slot = Slot::PartialArgs;
        let will_continue =
            first_of(call, &["willContinue", "will_continue"]).and_then(Node::as_bool) == Some(true);
        let pieces = first_of(call, &["partialArgs", "partial_args"]);
        let has_whole_args = call.map("args").is_some_and(|args| args.entries().len() > 0);
        // The last event may be an empty `functionCall`.
        let ends_open_call = !call.has("name") && self.open_call(&slot).is_some();
        let is_piece = will_continue || ends_open_call || (pieces.is_some() && !has_whole_args);
        if !is_piece {
            return false;
        }
        self.start_unless_repeated(&slot, call.get("name"), id_of(call), layer);
        if let Some(open) = self.open_call(&slot) {
            for piece in pieces.into_iter().flat_map(Node::items) {
                if let Pieces::Values(arguments) = &mut open.pieces
                    && add_piece(arguments, piece).is_none()
                {
                    open.pieces = Pieces::Incomplete;
                }
            }
        }
        if !will_continue {
            self.finish(&slot);
        }
        true
    }

    /// `response.function_call_arguments.done` has a whole call, but not its call id. The item that follows has
    /// both, so this copy is held back, and counts only if the log lacks that item.
    fn hold_arguments_done(&mut self, event: Node<'_>, layer: &Layer<'_>) {
        let Some(name) = event.get("name") else { return };
        let slot = Slot::Item(text_of(event, "item_id"));
        self.start(&slot, name, event.str("call_id").or(event.str("item_id")), layer);
        self.append(&slot, event.str("arguments"));
    }

    /// Takes `map` if it is an event of a stream. `key` is its own, or its list's, and `kind` is its `type`.
    pub fn take(&mut self, map: Node<'_>, key: &str, kind: &str, layer: &Layer<'_>) -> bool {
        // Gemini's Interactions have an `event_type`.
        let kind = if kind.is_empty() { map.str("event_type").unwrap_or("") } else { kind };
        match (kind, key) {
            (_, "choices") => return self.take_choice(map, layer),
            ("", "functionCall" | "function_call") => return self.take_partial_args(map, layer),
            ("content_block_start", _) | (_, "contentBlockStart") => self.take_block_start(map, layer),
            ("step.start", _) if opened_call(map).is_some() => self.take_block_start(map, layer),
            ("content_block_delta", _) | (_, "contentBlockDelta") => {
                self.append(&block_slot(map), json_piece(map))
            }
            ("step.delta", _) if json_piece(map).is_some() => self.append(&block_slot(map), json_piece(map)),
            ("content_block_stop" | "step.stop", _) | (_, "contentBlockStop") => {
                self.finish(&block_slot(map))
            }
            // The event `response.output_item.done` has the whole call.
            ("response.output_item.added", _) => {}
            ("response.function_call_arguments.done", _) => self.hold_arguments_done(map, layer),
            ("function_call", _) if !self.is_idle() => {
                let held_copy = Slot::Item(text_of(map, "id"));
                self.open.retain(|call| call.slot != held_copy);
                return false;
            }
            _ => return false,
        }
        true
    }

    /// Ends every stream.
    pub fn end(&mut self) {
        for call in std::mem::take(&mut self.open) {
            self.finish_cut(call);
        }
    }

    /// Visits each call that is finished, and forgets it.
    pub fn drain(&mut self, visit: &mut dyn FnMut(&Call<'_>)) {
        for streamed in self.finished.drain(..) {
            let json = match streamed.pieces {
                Pieces::Json(text) => Some(text),
                Pieces::Values(arguments) => Some(arguments.to_string()),
                Pieces::Incomplete => None,
            };
            let arguments = json.as_deref().map_or(Arguments::Unknown, Arguments::Joined);
            let call = Call::named(&streamed.name, arguments, NameSource::Stream(streamed.position));
            visit(&Call { id: streamed.id.as_deref(), ..call });
        }
    }
}
