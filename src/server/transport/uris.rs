//! tower-lsp normalises URIs, but a client knows its documents only as it spelled them.

use rustc_hash::FxHashMap;
use serde_json::Value;
use tower_lsp::lsp_types::Url;

/// The client's spelling of each normalised URI that has another.
#[derive(Default)]
pub(super) struct Spellings(FxHashMap<String, String>);

impl Spellings {
    pub fn learn(&mut self, message: &Value) {
        let opens = message.get("method").is_some_and(|method| method == "textDocument/didOpen");
        let own = message.pointer("/params/textDocument/uri").and_then(Value::as_str).filter(|_| opens);
        match own.and_then(|own| Some((String::from(Url::parse(own).ok()?), own))) {
            Some((normal, own)) if normal == own => _ = self.0.remove(own),
            Some((normal, own)) => _ = self.0.insert(normal, own.to_owned()),
            None => {}
        }
    }

    pub fn write(&self, message: &impl serde::Serialize) -> String {
        if self.0.is_empty() {
            return serde_json::to_string(message).unwrap_or_default();
        }
        let mut message = serde_json::to_value(message).unwrap_or_default();
        self.respell(&mut message);
        message.to_string()
    }

    fn respell(&self, value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.respell(item)),
            Value::Object(fields) => {
                if let Some(own) = fields.get("uri").and_then(|uri| self.0.get(uri.as_str()?)) {
                    fields.insert("uri".to_owned(), own.as_str().into());
                }
                if let Some(Value::Object(edits)) = fields.get_mut("changes") {
                    let own =
                        |(uri, edits): (String, Value)| (self.0.get(&uri).cloned().unwrap_or(uri), edits);
                    *edits = std::mem::take(edits).into_iter().map(own).collect();
                }
                fields.values_mut().for_each(|inner| self.respell(inner));
            }
            _ => {}
        }
    }
}
