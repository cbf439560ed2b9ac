//! Every dialect.

use super::convention::Convention;
use super::dialect::Dialect;
use super::tool::Tool;
use super::{
    anthropic, bedrock, dify, docker, gemini, higress, holmes, ibmi, k8s, mcp, openai, openapi, plano, shape,
    swe_agent, toolbox, vscode,
};
use crate::primitive::Primitive;
use crate::syntax::Node;

/// Of the dialects with one kind of syntax, the first that claims a tool has it.
pub(super) static DIALECTS: [&Dialect; 17] = [
    &openapi::OPENAPI,
    &toolbox::TOOLBOX,
    &dify::DIFY,
    &holmes::HOLMES,
    &swe_agent::SWE_AGENT,
    &plano::PLANO,
    &higress::HIGRESS,
    &docker::DOCKER,
    &ibmi::IBMI,
    &k8s::K8S,
    &vscode::VSCODE,
    &bedrock::BEDROCK,
    &gemini::GEMINI,
    &mcp::MCP,
    &anthropic::ANTHROPIC,
    &openai::OPENAI,
    &shape::SHAPE,
];

impl Tool {
    /// Each dialect is asked for the provider, since a tool may have one's wrapper and another's schema key.
    pub fn new(dialect: &'static Dialect, entry: Node<'_>, body: Node<'_>, name: Node<'_>) -> Self {
        Self {
            primitive: Primitive::Tool,
            dialect,
            entry: entry.id,
            body: body.target().id,
            name: name.id,
            via: entry.id,
            convention: Convention::default(),
            provider: DIALECTS.iter().find_map(|dialect| (dialect.provider)(entry, body.target())),
        }
    }
}
