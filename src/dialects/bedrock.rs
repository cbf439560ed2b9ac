//! Amazon Bedrock's Converse API: `toolSpec: {name, description, inputSchema: {json}}`.

use super::dialect::{Dialect, IGNORED_KEYS, OUTPUT_KEYS, Spelling, Syntax};
use super::keys;
use crate::syntax::Node;

pub(super) static BEDROCK: Dialect = Dialect {
    name: "bedrock",
    signs: &[&["inputschema:"]],
    sure_signs: &[&["toolspec:", "name:"]],
    wrappers: &["toolSpec"],
    provider: |entry, _| entry.has("toolSpec").then_some("bedrock"),
    description: keys::tool_description,
    prose: &[],
    ignored: &IGNORED_KEYS,
    unjudged: |_| None,
    spelling: Spelling::USUAL,
    syntax: Syntax::JsonSchema {
        claims: |entry, body| {
            entry.has("toolSpec") || body.get("inputSchema").is_some_and(|value| unwrap_json(value) != value)
        },
        output_keys: &OUTPUT_KEYS,
    },
};

/// The schema under `json`, if that is all that `value` holds.
pub(super) fn unwrap_json(value: Node<'_>) -> Node<'_> {
    match value.map("json") {
        Some(schema) if value.entries().len() == 1 => schema,
        _ => value,
    }
}
