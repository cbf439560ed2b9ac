//! tower-lsp normalises URIs, but a client knows its documents only as it spelled them.

use rustc_hash::FxHashMap;
use serde_json::Value;
use tower_lsp::lsp_types::Url;

/// The client's spelling of each normalised URI that has another.
#[derive(Default)]
pub(super) struct Spellings(FxHashMap<String, String>);

impl Spellings {
    /// Keeps the spelling of the URI in a `didOpen`.
    pub fn learn(&mut self, message: &Value) {
        if message["method"] != "textDocument/didOpen" {
            return;
        }
        let Some(spelled) = message["params"]["textDocument"]["uri"].as_str() else { return };
        let Ok(normalised) = Url::parse(spelled).map(String::from) else { return };
        if normalised == spelled {
            self.0.remove(spelled);
        } else {
            self.0.insert(normalised, spelled.to_owned());
        }
    }

    /// The message as JSON, with each URI as the client spelled it.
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
                if let Some(spelled) = fields.get("uri").and_then(|uri| self.0.get(uri.as_str()?)) {
                    fields.insert("uri".to_owned(), spelled.as_str().into());
                }
                // A workspace edit without versions has URIs as keys.
                if let Some(Value::Object(changes)) = fields.get_mut("changes") {
                    for (uri, edits) in std::mem::take(changes) {
                        changes.insert(self.0.get(&uri).cloned().unwrap_or(uri), edits);
                    }
                }
                fields.values_mut().for_each(|inner| self.respell(inner));
            }
            _ => {}
        }
    }
}
