//! LSP says to ignore a capability's unknown values, but lsp-types refuses the whole `initialize`.

use serde_json::{Value, json};
use tower_lsp::lsp_types::ClientCapabilities;

/// Removes the smallest parts of a client's capabilities that cannot be read.
pub(super) fn drop_unknown(capabilities: &mut Value) {
    let is_readable = |whole| serde_json::from_value::<ClientCapabilities>(whole).is_ok();
    if !prune(capabilities, &is_readable) {
        *capabilities = json!({});
    }
}

/// Removes the unreadable parts of `value`, and says whether the rest can be read. `is_readable` tells whether
/// capabilities that hold only the given value, at the path of this one, can be read.
fn prune(value: &mut Value, is_readable: &dyn Fn(Value) -> bool) -> bool {
    if is_readable(value.clone()) {
        return true;
    }
    match value {
        Value::Object(fields) => {
            fields.retain(|key, field| prune(field, &|field| is_readable(json!({key: field}))));
        }
        Value::Array(items) => items.retain(|item| is_readable(json!([item]))),
        _ => return false,
    }
    is_readable(value.clone())
}
