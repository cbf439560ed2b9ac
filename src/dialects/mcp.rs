//! The Model Context Protocol: `{name, description, inputSchema, outputSchema, annotations}`.

use super::json_schema::Flavour;

pub(super) const MCP: Flavour = Flavour {
    name: "mcp",
    claims: |entry, body| entry == body && (body.has("inputSchema") || body.has("annotations")),
    ..Flavour::PLAIN
};

/// An entry of one of these lists is no tool, even with an `inputSchema`.
pub(super) const OTHER_LISTS: [&str; 3] = ["prompts", "resources", "resourceTemplates"];
