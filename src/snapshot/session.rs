//! One conversation with a server, over any transport: the handshake, then each list.

use std::time::Duration;

use rmcp::model::{
    ClientCapabilities, ClientConfig, ErrorCode, Implementation, ProtocolVersion, ServerCapabilities,
    ServerResult,
};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt};
use rmcp::transport::Transport;
use rmcp::{Peer, RoleClient};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::failure::{Failure, FailureKind};
use super::lists::ListKind;
use super::pages::{Pages, no_list};

/// How long closing the session may take. The answer is in hand by then.
const CLOSING_TIME: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Handshake {
    /// `server/discover`, and `initialize` on the same connection if the server does not take that.
    DiscoverOrInitialize,
    /// `initialize` alone: protocol versions up to 2025-11-25.
    Initialize,
    /// `server/discover` alone: 2026-07-28 and later.
    Discover,
}

/// All that a server said, in its own order, and with any secret still in it.
pub(super) struct Answer {
    /// The server's name and version, if it gave them.
    pub identity: Option<Implementation>,
    pub instructions: String,
    pub lists: Vec<(ListKind, Vec<Value>)>,
    /// The lists that the server offers and then refused to give, each with its reason.
    pub refused: Vec<(ListKind, String)>,
}

/// Servers leave out the tools that need a capability which the client lacks, so every one is declared.
/// None is really served: the SDK answers that there are no roots, and declines to sample or to ask the user.
fn all_capabilities() -> ClientCapabilities {
    let capabilities = json!({
        "roots": {},
        "sampling": {"context": {}, "tools": {}},
        "elicitation": {"form": {}, "url": {}},
        "tasks": {"requests": {"sampling": {"createMessage": {}}, "elicitation": {"create": {}}}},
        "extensions": {
            "io.modelcontextprotocol/tasks": {},
            "io.modelcontextprotocol/ui": {"mimeTypes": ["text/html;profile=mcp-app"]},
        },
    });
    serde_json::from_value(capabilities).expect("these are valid capabilities")
}

async fn fetch_list(server: &Peer<RoleClient>, kind: ListKind) -> Result<Vec<Value>, Failure> {
    let mut pages = Pages::new(kind);
    let mut cursor = None;
    loop {
        let is_first_page = cursor.is_none();
        let result = match server.send_request(kind.request(cursor)).await {
            Ok(ServerResult::CustomResult(result)) => result.0,
            Ok(_) => return Err(no_list(kind)),
            Err(error) => return Err(Failure::of_list(kind, error, is_first_page)),
        };
        // The transport has made the page a string: see `stringify_list_result`.
        let Some(page) = result.as_str() else { return Err(no_list(kind)) };
        cursor = pages.add(page)?;
        if cursor.is_none() {
            return Ok(pages.into_entries());
        }
    }
}

fn is_offered(kind: ListKind, capabilities: &ServerCapabilities) -> bool {
    match kind {
        ListKind::Tools => capabilities.tools.is_some(),
        ListKind::Prompts => capabilities.prompts.is_some(),
        ListKind::Resources | ListKind::ResourceTemplates => capabilities.resources.is_some(),
    }
}

/// Whether "method not found" means that the list is empty. Many servers with resources have no method for
/// templates. For tools it is believed only of a server that offers other things, and no tools.
fn may_lack_method(kind: ListKind, capabilities: &ServerCapabilities) -> bool {
    let offers_others = capabilities.prompts.is_some() || capabilities.resources.is_some();
    kind != ListKind::Tools || (capabilities.tools.is_none() && offers_others)
}

async fn fetch_answer(server: &Peer<RoleClient>) -> Result<Answer, Failure> {
    let Some(greeting) = server.peer_info() else {
        return Err(Failure::new("the server did not say what it offers"));
    };
    let mut answer = Answer {
        identity: greeting.server_info.clone(),
        instructions: greeting.instructions.clone().unwrap_or_default(),
        lists: Vec::new(),
        refused: Vec::new(),
    };
    for kind in ListKind::ALL {
        // Tools are always asked for, since some servers have them and do not say so.
        if kind != ListKind::Tools && !is_offered(kind, &greeting.capabilities) {
            answer.lists.push((kind, Vec::new()));
            continue;
        }
        let failure = match fetch_list(server, kind).await {
            Ok(entries) => {
                answer.lists.push((kind, entries));
                continue;
            }
            Err(failure) => failure,
        };
        match failure.kind {
            FailureKind::ListRefused(ErrorCode::METHOD_NOT_FOUND)
                if may_lack_method(kind, &greeting.capabilities) =>
            {
                answer.lists.push((kind, Vec::new()));
            }
            // Resources often come from a database that is out of reach, which must not cost the tools.
            FailureKind::ListRefused(_) if kind != ListKind::Tools => {
                answer.refused.push((kind, failure.cause))
            }
            _ => return Err(failure),
        }
    }
    Ok(answer)
}

pub(super) async fn converse(
    transport: impl Transport<RoleClient> + 'static,
    handshake: Handshake,
) -> Result<Answer, Failure> {
    let identity = Implementation::new("toolwatch", env!("CARGO_PKG_VERSION"));
    let client = ClientConfig::new(all_capabilities(), identity)
        .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
    let preferred_versions = vec![ProtocolVersion::LATEST];
    let lifecycle = match handshake {
        Handshake::DiscoverOrInitialize => {
            ClientLifecycleMode::Auto { preferred_versions, legacy_version: None }
        }
        Handshake::Initialize => ClientLifecycleMode::Initialize,
        Handshake::Discover => ClientLifecycleMode::Discover { preferred_versions },
    };
    let session = client.serve_with_lifecycle(transport, lifecycle).await.map_err(Failure::of_handshake)?;
    let answer = fetch_answer(session.peer()).await;
    let _ = timeout(CLOSING_TIME, session.cancel()).await;
    answer
}
