//! Amazon Bedrock's Converse API: `toolSpec: {name, description, inputSchema: {json}}`.

use super::json_schema::Flavour;
use crate::syntax::Node;

pub(super) const BEDROCK: Flavour = Flavour {
    name: "bedrock",
    wrapper: Some("toolSpec"),
    claims: |entry, body| {
        entry.has("toolSpec") || body.get("inputSchema").is_some_and(|value| unwrap(value) != value)
    },
    ..Flavour::PLAIN
};

/// The schema under `json`, if that is all that `value` holds.
pub(super) fn unwrap(value: Node<'_>) -> Node<'_> {
    value.map("json").filter(|_| value.entries().len() == 1).unwrap_or(value)
}
