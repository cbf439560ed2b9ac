//! The four lists that a server offers, and how MCP spells each.

use rmcp::model::{
    ClientRequest, ListPromptsRequest, ListResourceTemplatesRequest, ListResourcesRequest, ListToolsRequest,
    PaginatedRequestParams,
};
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ListKind {
    Tools,
    Prompts,
    Resources,
    ResourceTemplates,
}

impl ListKind {
    /// In the order of a snapshot's keys.
    pub const ALL: [Self; 4] = [Self::Tools, Self::Prompts, Self::Resources, Self::ResourceTemplates];

    /// The list's key, in a server's answer and in a snapshot.
    pub fn key(self) -> &'static str {
        match self {
            Self::Tools => "tools",
            Self::Prompts => "prompts",
            Self::Resources => "resources",
            Self::ResourceTemplates => "resourceTemplates",
        }
    }

    pub fn method(self) -> &'static str {
        match self {
            Self::Tools => "tools/list",
            Self::Prompts => "prompts/list",
            Self::Resources => "resources/list",
            Self::ResourceTemplates => "resources/templates/list",
        }
    }

    /// The name or URI by which a client asks for the entry.
    pub fn identity(self, entry: &Value) -> Option<&str> {
        let key = match self {
            Self::Tools | Self::Prompts => "name",
            Self::Resources => "uri",
            Self::ResourceTemplates => "uriTemplate",
        };
        entry[key].as_str()
    }

    pub fn request(self, cursor: Option<String>) -> ClientRequest {
        let page = PaginatedRequestParams::default().with_cursor(cursor);
        match self {
            Self::Tools => ListToolsRequest::with_param(page).into(),
            Self::Prompts => ListPromptsRequest::with_param(page).into(),
            Self::Resources => ListResourcesRequest::with_param(page).into(),
            Self::ResourceTemplates => ListResourceTemplatesRequest::with_param(page).into(),
        }
    }

    pub fn asked_by(request: &ClientRequest) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.method() == request.method())
    }
}

/// Replaces the result of a list request by its JSON text. Each transport does this before the SDK sees the
/// message, because the SDK's types drop the fields that they do not know, while a string passes untouched.
pub(super) fn stringify_list_result(message: &mut Value) {
    let Some(result) = message.get_mut("result") else { return };
    let is_handshake = result.get("capabilities").is_some();
    let has_list = ListKind::ALL.iter().any(|kind| result.get(kind.key()).is_some());
    if has_list && !is_handshake {
        *result = Value::String(result.to_string());
    }
}
