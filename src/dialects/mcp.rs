//! The Model Context Protocol: `{name, description, inputSchema, outputSchema, annotations}`.

use super::file::SNAPSHOT_KEY;
use super::registry::{Dialect, ProseKey, Spelling, Syntax};
use super::{json_schema, shape};
use crate::syntax::Node;

pub(super) static MCP: Dialect = Dialect {
    name: "mcp",
    signs: &[&["inputschema:"]],
    sure_signs: &[&["inputschema:", "name:"]],
    wrappers: &[],
    provider: |entry, _| entry.document().has(SNAPSHOT_KEY).then_some("mcp"),
    description: shape::description,
    prose: &[ProseKey { key: "instructions", owner: server_name }],
    ignored: &json_schema::IGNORED,
    unjudged: |_| None,
    spelling: Spelling::USUAL,
    syntax: Syntax::JsonSchema {
        claims: |entry, body| entry == body && (body.has("inputSchema") || body.has("annotations")),
        output_keys: &json_schema::OUTPUT_KEYS,
    },
};

/// An entry of one of these lists is no tool, even with an `inputSchema`.
pub(super) const OTHER_LISTS: [&str; 3] = ["prompts", "resources", "resourceTemplates"];

/// The name of the server that a snapshot was taken of.
fn server_name(root: Node<'_>) -> Option<Node<'_>> {
    let format = root.get(SNAPSHOT_KEY)?;
    root.map("serverInfo").and_then(super::tool::named).or(format.key())
}
