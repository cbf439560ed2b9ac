//! What a live MCP server offers, as a stable file to commit.

mod child;
mod client_config;
mod deadline;
mod declared;
mod definition;
mod document;
mod failure;
mod file;
mod http;
mod launch;
mod lists;
mod order;
mod pages;
mod pins;
mod secrets;
mod session;
mod stdio;
mod unrefreshed;
mod variables;
mod yaml;

pub use declared::{ConfigFiles, DeclaredServer};
pub use document::Snapshot;
pub use failure::Failure;
pub use file::SnapshotFile;
pub use http::Endpoint;
pub use launch::Launch;
pub use unrefreshed::{DeclarationEdit, Declarations, unrefreshed_snapshots};

use std::cell::Cell;
use std::time::Duration;

use futures::StreamExt;

use deadline::Deadline;
use failure::FailureKind;
use secrets::Secrets;
use session::{Answer, Handshake};

/// With more at once, servers on a small CI runner would miss their timeouts.
const SERVERS_AT_ONCE: usize = 8;

pub enum Transport {
    Stdio(Launch),
    Http(Endpoint),
}

/// A server that is ready to be asked.
pub struct Server {
    transport: Transport,
    secrets: Secrets,
    /// The versions that its declaration names. A server on the command line has none.
    pins: Vec<String>,
}

fn block_on<T>(work: impl Future<Output = T>) -> Result<T, Failure> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|error| Failure::new(format!("cannot start the client: {error}")))?;
    let outcome = runtime.block_on(work);
    // Dropping it would wait for a name lookup that hangs.
    runtime.shutdown_background();
    Ok(outcome)
}

/// Asks the servers side by side, and gives each outcome to `finished` as it comes, with the server's key.
/// Each server has the whole `timeout`, from its own start. After a signal, no further server is started.
pub fn snapshot_each<K>(
    servers: Vec<(K, Server)>,
    timeout: Duration,
    mut finished: impl FnMut(K, Result<Snapshot, Failure>),
) -> Result<(), Failure> {
    let is_interrupted = &Cell::new(false);
    let asked = servers.into_iter().map(|(key, server)| async move {
        if is_interrupted.get() {
            return (key, Err(Failure::interruption()));
        }
        let outcome = server.take_snapshot(timeout).await;
        if outcome.as_ref().is_err_and(|failure| failure.kind == FailureKind::Interrupted) {
            is_interrupted.set(true);
        }
        (key, outcome)
    });
    block_on(async {
        let mut outcomes = futures::stream::iter(asked).buffer_unordered(SERVERS_AT_ONCE);
        while let Some((key, outcome)) = outcomes.next().await {
            finished(key, outcome);
        }
    })
}

impl Server {
    pub fn new(transport: Transport) -> Self {
        Self::declared(transport, Secrets::default(), Vec::new())
    }

    /// `secrets` are those that were filled in for variables. The transport's are added to them.
    fn declared(transport: Transport, mut secrets: Secrets, pins: Vec<String>) -> Self {
        match &transport {
            Transport::Http(endpoint) => endpoint.collect_secrets(&mut secrets),
            Transport::Stdio(launch) => launch.collect_secrets(&mut secrets),
        }
        Self { transport, secrets, pins }
    }

    /// What errors call it. Arguments and a URL's path are left out, since they can hold tokens.
    fn name(&self) -> String {
        let name = match &self.transport {
            Transport::Stdio(launch) => launch.program.to_string_lossy().into_owned(),
            Transport::Http(endpoint) => endpoint.origin(),
        };
        self.secrets.hide_in_message(&name)
    }

    /// The whole answer or none. `timeout` covers everything from the start to the last page.
    pub fn snapshot(&self, timeout: Duration) -> Result<Snapshot, Failure> {
        block_on(self.take_snapshot(timeout))?
    }

    async fn take_snapshot(&self, timeout: Duration) -> Result<Snapshot, Failure> {
        let answer = self.ask_with_each_handshake(timeout).await;
        let snapshot = answer.and_then(|answer| Snapshot::new(answer, &self.pins, &self.secrets));
        snapshot.map_err(|failure| {
            let failure = failure.redacted(&self.secrets);
            Failure { cause: format!("{}: {}", self.name(), failure.cause), ..failure }
        })
    }

    /// Each attempt has a new process or connection. Nearly every server needs only the first.
    async fn ask_with_each_handshake(&self, timeout: Duration) -> Result<Answer, Failure> {
        let mut deadline = Deadline::new(timeout)?;
        match self.ask(Handshake::DiscoverOrInitialize, &mut deadline).await {
            Err(failure) if failure.is_in_handshake() => {}
            outcome => return outcome,
        }
        // Some older servers die of a first request that they do not know.
        let refusal = match self.ask(Handshake::Initialize, &mut deadline).await {
            Err(failure) if failure.kind == FailureKind::HandshakeRefused => failure,
            outcome => return outcome,
        };
        // A newer server that was slow to start has been taken for an older one.
        match self.ask(Handshake::Discover, &mut deadline).await {
            Err(failure) if failure.is_in_handshake() => Err(refusal),
            outcome => outcome,
        }
    }

    async fn ask(&self, handshake: Handshake, deadline: &mut Deadline) -> Result<Answer, Failure> {
        match &self.transport {
            Transport::Stdio(launch) => child::ask(launch, handshake, deadline).await,
            Transport::Http(endpoint) => endpoint.ask(handshake, deadline).await,
        }
    }
}
