//! One conversation with a server, over any transport, and how long to wait for it.

use std::time::Duration;

use rmcp::model::{
    ClientCapabilities, ClientConfig, ClientRequest, Implementation, ListToolsRequest,
    PaginatedRequestParams, ProtocolVersion, ServerResult,
};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt};
use rmcp::transport::Transport;
use rmcp::{Peer, RoleClient};
use serde_json::Value;
use tokio::time::{Instant, timeout};

use super::pages::Pages;
use super::{Failure, Snapshot};

/// The answer is in hand by then, so a slow goodbye is not worth waiting for.
const GOODBYE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub(super) enum Handshake {
    /// Protocol versions up to 2025-11-25.
    Initialize,
    /// Later ones.
    Discover,
}

/// The SDK's `Tool` drops the fields that it does not know. So each transport turns a page of tools
/// into a string, which the SDK hands on untouched, before the SDK sees the message.
pub(super) fn seal_tools(message: &mut Value) {
    if let Some(result) = message.get_mut("result").filter(|result| result.get("tools").is_some()) {
        *result = Value::String(result.to_string());
    }
}

async fn sealed_page(server: &Peer<RoleClient>, cursor: Option<String>) -> Result<String, Failure> {
    let request = ListToolsRequest::with_param(PaginatedRequestParams::default().with_cursor(cursor));
    match server.send_request(ClientRequest::ListToolsRequest(request)).await? {
        ServerResult::CustomResult(result) if result.0.is_string() => {
            Ok(result.0.as_str().unwrap_or_default().to_owned())
        }
        _ => Err(Failure::new(super::pages::NO_LIST)),
    }
}

async fn list(server: &Peer<RoleClient>) -> Result<Snapshot, Failure> {
    let mut pages = Pages::default();
    let mut cursor = pages.add(&sealed_page(server, None).await?)?;
    while cursor.is_some() {
        cursor = pages.add(&sealed_page(server, cursor).await?)?;
    }
    let peer = server.peer_info();
    let identity = peer.as_ref().and_then(|peer| peer.server_info.clone());
    let instructions = peer.and_then(|peer| peer.instructions.clone()).unwrap_or_default();
    Snapshot::new(
        identity.map(|identity| (identity.name, identity.version)),
        instructions,
        pages.into_tools(),
    )
}

pub(super) async fn converse(
    transport: impl Transport<RoleClient> + 'static,
    handshake: Handshake,
) -> Result<Snapshot, Failure> {
    let identity = Implementation::new("toolwatch", env!("CARGO_PKG_VERSION"));
    let client = ClientConfig::new(ClientCapabilities::default(), identity)
        .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
    let lifecycle = match handshake {
        Handshake::Initialize => ClientLifecycleMode::Initialize,
        Handshake::Discover => {
            ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::LATEST] }
        }
    };
    let session = client.serve_with_lifecycle(transport, lifecycle).await?;
    let listed = list(session.peer()).await;
    let _ = timeout(GOODBYE, session.cancel()).await;
    listed.map_err(|failure| Failure { is_past_handshake: true, ..failure })
}

/// The deadline, and the user's signals. A server in its own process group does not get the
/// terminal's Ctrl-C, so toolwatch has to outlive the signal and end the server itself.
pub(super) struct Deadline {
    started: Instant,
    limit: Duration,
    #[cfg(unix)]
    signals: Vec<tokio::signal::unix::Signal>,
}

impl Deadline {
    #[cfg(unix)]
    pub fn new(limit: Duration) -> Result<Self, Failure> {
        use tokio::signal::unix::{SignalKind, signal};
        let kinds = [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()];
        let signals = kinds.into_iter().map(signal).collect::<Result<_, _>>();
        let signals = signals.map_err(|error| Failure::new(format!("cannot watch for signals: {error}")))?;
        Ok(Self { started: Instant::now(), limit, signals })
    }

    #[cfg(not(unix))]
    pub fn new(limit: Duration) -> Result<Self, Failure> {
        Ok(Self { started: Instant::now(), limit })
    }

    #[cfg(unix)]
    async fn interrupted(&mut self) {
        futures::future::select_all(self.signals.iter_mut().map(|signal| Box::pin(signal.recv()))).await;
    }

    #[cfg(not(unix))]
    async fn interrupted(&mut self) {
        if tokio::signal::ctrl_c().await.is_err() {
            std::future::pending::<()>().await;
        }
    }

    pub async fn expired(&mut self) -> Failure {
        match timeout(self.limit.saturating_sub(self.started.elapsed()), self.interrupted()).await {
            Ok(()) => Failure::interruption(),
            Err(_) => Failure::new(format!(
                "timed out: the server had not listed its tools after {} s (--timeout gives it longer)",
                self.limit.as_secs_f64()
            )),
        }
    }
}
