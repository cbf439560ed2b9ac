//! OpenAI: `{name, description, parameters}`, bare, beside `type: function`, or under `function`.

use super::dialect::{Dialect, IGNORED_KEYS, OUTPUT_KEYS, ProseKey, Spelling, Syntax};
use super::keys;
use crate::syntax::Node;

/// Also takes whatever JSON Schema no other dialect claims.
pub(super) static OPENAI: Dialect = Dialect {
    name: "openai",
    signs: &[
        &["parameters:", "name:", "properties:|object|file://|!"],
        &["function:", "name:", "type:"],
        &["tools:|functions:"],
    ],
    sure_signs: &[
        &[
            "parameters: type: object|parameters: properties:",
            "name:",
            "description:|function:|tools:|functions:",
        ],
        &["type: function", "function:", "name:", "description:"],
        &["tools:|functions:", "schema:|input:|args_schema:", "name:", "properties:"],
    ],
    wrappers: &["function", "custom"],
    provider: |entry, body| (entry.str("type").or(body.str("type")) == Some("function")).then_some("openai"),
    description: keys::tool_description,
    prose: &[ProseKey { key: "description", owner: namespace_name }],
    ignored: &IGNORED_KEYS,
    unjudged: grammar,
    spelling: Spelling::USUAL,
    syntax: Syntax::JsonSchema { claims: |_, _| true, output_keys: &OUTPUT_KEYS },
};

/// The name of a `type: namespace`, which calls of its tools carry.
pub fn namespace_name(holder: Node<'_>) -> Option<Node<'_>> {
    if holder.str("type") == Some("namespace") { keys::name(holder) } else { None }
}

/// The `format` of a custom tool, unless it allows any text.
fn grammar(body: Node<'_>) -> Option<Node<'_>> {
    body.map("format").filter(|format| format.str("type") != Some("text"))
}

/// Whether the entry's `type` makes it a tool, with or without a schema. A call has the same `type`,
/// and so has a function in a smart contract's ABI.
pub(super) fn is_declared(entry: Node<'_>, body: Node<'_>, is_listed: bool) -> bool {
    let is_wrapped = entry != body;
    let is_described = keys::is_described(body);
    let is_call = body.has("arguments") || entry.has("id") || entry.has("index");
    match entry.str("type") {
        Some("function") if is_described => is_wrapped || is_listed,
        Some("function") => is_listed && !is_call && !body.has("stateMutability") && !body.has("inputs"),
        Some("custom") => is_listed && (is_described || body.has("format") || (is_wrapped && !is_call)),
        _ => false,
    }
}
