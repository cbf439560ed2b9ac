//! Calls whose arguments come in pieces, over the events of a stream.

use super::call::{Arguments, Call, Layer, Origin, Place};
use super::shapes::id_of;
use crate::syntax::Node;

/// A log that is cut short leaves streams open, and they must not pile up.
const MAX_OPEN: usize = 256;

/// The stream, where events name theirs, and the call's index in it.
type Slot = (String, String);

struct Pending {
    slot: Slot,
    name: String,
    id: Option<String>,
    arguments: String,
    place: Place,
}

#[derive(Default)]
pub(super) struct Streams {
    open: Vec<Pending>,
    finished: Vec<Pending>,
}

fn text_of(map: Node<'_>, key: &str) -> String {
    map.get(key).map_or("", Node::text).to_owned()
}

impl Streams {
    pub fn is_idle(&self) -> bool {
        self.open.is_empty()
    }

    fn close(&mut self, is_meant: impl Fn(&Slot) -> bool) {
        self.finished.extend(self.open.extract_if(.., |pending| is_meant(&pending.slot)));
    }

    fn start(&mut self, slot: &Slot, name: Node<'_>, id: Option<&str>, layer: &Layer<'_>) {
        self.close(|open| open == slot);
        if self.open.len() >= MAX_OPEN {
            self.finished.push(self.open.remove(0));
        }
        self.open.push(Pending {
            slot: slot.clone(),
            name: name.text().to_owned(),
            id: id.map(str::to_owned),
            arguments: String::new(),
            place: layer.place_of_tail(name, name.text().len()),
        });
    }

    fn append(&mut self, slot: &Slot, piece: Option<&str>) {
        if let Some(pending) = self.open.iter_mut().find(|pending| pending.slot == *slot) {
            pending.arguments += piece.unwrap_or("");
        }
    }

    /// One of the `choices` of an OpenAI chunk.
    fn take_choice(&mut self, choice: Node<'_>, delta: Node<'_>, layer: &Layer<'_>) {
        let chunk = choice.ancestors().nth(1).map_or(String::new(), |chunk| text_of(chunk, "id"));
        let stream = format!("{chunk} {}", text_of(choice, "index"));
        for entry in delta.items_of("tool_calls").chain(delta.map("function_call")) {
            let (slot, function) =
                ((stream.clone(), text_of(entry, "index")), entry.map("function").unwrap_or(entry));
            let id = id_of(entry);
            // Some servers repeat the name in each piece.
            let continues =
                self.open.iter().any(|open| open.slot == slot && (id.is_none() || open.id.as_deref() == id));
            if let Some(name) = function.get("name").filter(|name| !name.text().is_empty() && !continues) {
                self.start(&slot, name, id, layer);
            }
            self.append(&slot, function.str("arguments"));
        }
        if choice.has("finish_reason") {
            self.close(|slot| slot.0 == stream);
        }
    }

    /// Takes `map` if it is an event of a stream. `key` is its own, or its list's, and `kind` is its `type`.
    pub fn take(&mut self, map: Node<'_>, key: &str, kind: &str, layer: &Layer<'_>) -> bool {
        let slot = || (String::new(), text_of(map, "index") + &text_of(map, "contentBlockIndex"));
        match (kind, key) {
            (_, "choices") => {
                let Some(delta) = map.map("delta") else { return false };
                self.take_choice(map, delta, layer);
            }
            ("content_block_start", _) | (_, "contentBlockStart") => {
                let anthropic = map.map("content_block");
                let anthropic =
                    anthropic.filter(|b| matches!(b.str("type"), Some("tool_use" | "mcp_tool_use")));
                let block = anthropic.or_else(|| map.map("start")?.map("toolUse"));
                self.close(|open| *open == slot());
                if let Some((block, name)) = block.and_then(|block| Some((block, block.get("name")?))) {
                    self.start(&slot(), name, id_of(block), layer);
                    let whole = block.map("input").filter(|input| input.entries().len() > 0);
                    self.append(&slot(), whole.map(|input| input.to_value().to_string()).as_deref());
                }
            }
            ("content_block_delta", _) | (_, "contentBlockDelta") => {
                let piece = map
                    .map("delta")
                    .and_then(|d| d.str("partial_json").or_else(|| d.map("toolUse")?.str("input")));
                self.append(&slot(), piece);
            }
            ("content_block_stop", _) | (_, "contentBlockStop") => self.close(|open| *open == slot()),
            // The event `response.output_item.done` has the whole call.
            ("response.output_item.added", _) => {}
            _ => return false,
        }
        true
    }

    /// Ends every stream. One that was cut before its first piece says nothing of its arguments.
    pub fn end(&mut self) {
        self.finished.extend(self.open.drain(..).filter(|pending| !pending.arguments.is_empty()));
    }

    pub fn drain(&mut self, visit: &mut dyn FnMut(&Call<'_>)) {
        for pending in self.finished.drain(..) {
            let call =
                Call::at(&pending.name, Arguments::Joined(&pending.arguments), Origin::Stream(pending.place));
            visit(&Call { id: pending.id.as_deref(), ..call });
        }
    }
}
