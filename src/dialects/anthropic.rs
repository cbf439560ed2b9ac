//! Anthropic's Messages API: `{name, description, input_schema}`.

use super::dialect::{Dialect, IGNORED_KEYS, OUTPUT_KEYS, Spelling, Syntax};
use super::keys;
use crate::syntax::Node;

pub(super) static ANTHROPIC: Dialect = Dialect {
    name: "anthropic",
    signs: &[&["input_schema:"], &["tools:|tool:", "type:", "_20"]],
    sure_signs: &[&["input_schema:", "name:"]],
    wrappers: &[],
    provider: |_, _| None,
    description: keys::tool_description,
    prose: &[],
    ignored: &IGNORED_KEYS,
    unjudged: |_| None,
    spelling: Spelling::USUAL,
    syntax: Syntax::JsonSchema {
        claims: |entry, body| entry == body && (body.has("input_schema") || built_in(body).is_some()),
        output_keys: &OUTPUT_KEYS,
    },
};

/// The dated `type` of a tool whose parameters are built in, as `bash_20250124`.
pub(super) fn built_in(body: Node<'_>) -> Option<Node<'_>> {
    let is_date = |text: &str| text.len() == 8 && text.starts_with("20") && text.parse::<u32>().is_ok();
    body.get("type").filter(|kind| kind.text().rsplit_once('_').is_some_and(|(_, date)| is_date(date)))
}
