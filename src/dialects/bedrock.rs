//! Amazon Bedrock's Converse API: `toolSpec: {name, description, inputSchema: {json}}`.

use super::registry::{Dialect, Spelling, Syntax};
use super::{json_schema, shape};
use crate::syntax::Node;

pub(super) static BEDROCK: Dialect = Dialect {
    name: "bedrock",
    signs: &[&["inputschema:"]],
    sure_signs: &[&["toolspec:", "name:"]],
    wrappers: &["toolSpec"],
    provider: |entry, _| entry.has("toolSpec").then_some("bedrock"),
    description: shape::description,
    prose: &[],
    ignored: &json_schema::IGNORED,
    unjudged: |_| None,
    spelling: Spelling::USUAL,
    syntax: Syntax::JsonSchema {
        claims: |entry, body| {
            entry.has("toolSpec") || body.get("inputSchema").is_some_and(|value| unwrap(value) != value)
        },
        output_keys: &json_schema::OUTPUT_KEYS,
    },
};

/// The schema under `json`, if that is all that `value` holds.
pub(super) fn unwrap(value: Node<'_>) -> Node<'_> {
    value.map("json").filter(|_| value.entries().len() == 1).unwrap_or(value)
}
