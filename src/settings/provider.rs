//! Who is sent the tools.

use std::fmt;
use std::str::FromStr;

use super::scalars::unknown;
use crate::error::{Error, ErrorKind};

/// An API or a client that is sent tools, and refuses some.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Provider {
    /// OpenAI's function calling.
    OpenAi,
    /// OpenAI with `strict: true`. It includes [`Provider::OpenAi`].
    OpenAiStrict,
    /// Anthropic's Messages API.
    Anthropic,
    /// Anthropic with `strict: true`. It includes [`Provider::Anthropic`].
    AnthropicStrict,
    /// Gemini, with the schema under `parameters`.
    Gemini,
    /// Gemini, with the schema under `parametersJsonSchema`.
    GeminiJson,
    /// Amazon Bedrock's Converse API.
    Bedrock,
    /// MCP clients.
    Mcp,
    /// VS Code and Copilot.
    VsCode,
}

impl Provider {
    /// Every provider.
    pub const ALL: &[Self] = &[
        Self::OpenAi,
        Self::OpenAiStrict,
        Self::Anthropic,
        Self::AnthropicStrict,
        Self::Gemini,
        Self::GeminiJson,
        Self::Bedrock,
        Self::Mcp,
        Self::VsCode,
    ];

    /// The name used in settings, such as `openai-strict`.
    pub fn id(self) -> &'static str {
        self.names().0
    }

    /// The name used in messages, such as `OpenAI (strict)`.
    pub fn name(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::OpenAi => ("openai", "OpenAI"),
            Self::OpenAiStrict => ("openai-strict", "OpenAI (strict)"),
            Self::Anthropic => ("anthropic", "Anthropic"),
            Self::AnthropicStrict => ("anthropic-strict", "Anthropic (strict)"),
            Self::Gemini => ("gemini", "Gemini"),
            Self::GeminiJson => ("gemini-json", "Gemini (JSON Schema)"),
            Self::Bedrock => ("bedrock", "Bedrock"),
            Self::Mcp => ("mcp", "MCP"),
            Self::VsCode => ("vscode", "VS Code"),
        }
    }
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.id())
    }
}

impl FromStr for Provider {
    type Err = Error;

    /// The error names the nearest provider.
    fn from_str(id: &str) -> Result<Self, Error> {
        Self::ALL.iter().copied().find(|provider| provider.id() == id).ok_or_else(|| {
            Error::new(ErrorKind::Settings, unknown("provider", id, Self::ALL.iter().map(|known| known.id())))
        })
    }
}
