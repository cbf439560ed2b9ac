//! The Model Context Protocol: `{name, description, inputSchema, outputSchema, annotations}`.

use super::dialect::{Dialect, IGNORED_KEYS, OUTPUT_KEYS, ProseKey, Spelling, Syntax};
use super::keys;
use crate::syntax::Node;

/// The root key of a file that `toolwatch snapshot` wrote. Its value is the number of the format.
pub const SNAPSHOT_KEY: &str = "toolwatchSnapshot";

pub(super) static MCP: Dialect = Dialect {
    name: "mcp",
    signs: &[
        &["inputschema:"],
        &["prompts:|kind:", "arguments:|messages:", "prompt"],
        &["uri:", "mimetype:"],
        &["uritemplate:"],
    ],
    sure_signs: &[&["inputschema:", "name:"]],
    wrappers: &[],
    provider: |entry, _| entry.document().has(SNAPSHOT_KEY).then_some("mcp"),
    description: keys::tool_description,
    prose: &[ProseKey { key: "instructions", owner: server_name }],
    ignored: &IGNORED_KEYS,
    unjudged: |_| None,
    spelling: Spelling::USUAL,
    syntax: Syntax::JsonSchema {
        claims: |entry, body| entry == body && (body.has("inputSchema") || body.has("annotations")),
        output_keys: &OUTPUT_KEYS,
    },
};

/// An entry of one of these lists is no tool, even with an `inputSchema`.
pub(super) const OTHER_LISTS: [&str; 3] = ["prompts", "resources", "resourceTemplates"];

/// The name of the server that a snapshot was taken of.
fn server_name(root: Node<'_>) -> Option<Node<'_>> {
    let format = root.get(SNAPSHOT_KEY)?;
    root.map("serverInfo").and_then(keys::name).or(format.key())
}
