//! A live MCP server's tools, as a stable file to commit.

mod child;
mod client_config;
mod declared;
mod definition;
mod document;
mod failure;
mod file;
mod http;
mod launch;
mod lines;
mod pages;
mod secrets;
mod session;
mod variables;
mod yaml;

pub use declared::{ConfigFiles, Declared};
pub use document::Snapshot;
pub use failure::Failure;
pub use file::SnapshotFile;
pub use http::Endpoint;
pub use launch::Launch;

use std::cell::Cell;
use std::time::Duration;

use futures::StreamExt;

use secrets::Secrets;
use session::{Deadline, Handshake};

/// More would starve each other of their time on a small runner.
const SERVERS_AT_ONCE: usize = 8;

pub enum Transport {
    Stdio(Launch),
    Http(Endpoint),
}

/// Where the tools come from.
pub struct Server {
    transport: Transport,
    secrets: Secrets,
}

fn block_on<T>(work: impl Future<Output = T>) -> Result<T, Failure> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|error| Failure::new(format!("cannot start the client: {error}")))?;
    let outcome = runtime.block_on(work);
    // Dropping it would wait for a name lookup that hangs.
    runtime.shutdown_background();
    Ok(outcome)
}

/// Asks the servers side by side, and gives each outcome to `finished` as it comes. Each server has
/// the whole `timeout`, from its own start.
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
        let outcome = server.take(timeout).await;
        is_interrupted.set(is_interrupted.get() || outcome.as_ref().is_err_and(|why| why.is_interruption));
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
        Self::with_secrets(transport, Secrets::default())
    }

    /// `secrets` are those that cannot be told from the transport's own fields.
    fn with_secrets(transport: Transport, mut secrets: Secrets) -> Self {
        match &transport {
            Transport::Http(endpoint) => endpoint.collect_secrets(&mut secrets),
            Transport::Stdio(launch) => {
                let arguments = launch.arguments.iter().map(|word| word.to_string_lossy().into_owned());
                secrets.add_arguments(&arguments.collect::<Vec<_>>());
                secrets.add_inherited_variables();
                let set = launch.env.iter().filter_map(|(name, value)| Some((name, value.as_ref()?)));
                set.for_each(|(name, value)| secrets.add_variable(name, value));
            }
        }
        Self { transport, secrets }
    }

    /// What errors call it. Arguments and a URL's path are left out, since they can hold tokens.
    fn name(&self) -> String {
        self.secrets.hide_in_message(&match &self.transport {
            Transport::Stdio(launch) => launch.program.to_string_lossy().into_owned(),
            Transport::Http(endpoint) => endpoint.origin(),
        })
    }

    /// The whole answer or none. `timeout` covers everything from the start to the last page.
    pub fn snapshot(&self, timeout: Duration) -> Result<Snapshot, Failure> {
        block_on(self.take(timeout))?
    }

    async fn take(&self, timeout: Duration) -> Result<Snapshot, Failure> {
        let outcome = self.negotiate(timeout).await;
        outcome.map(|snapshot| snapshot.without(&self.secrets)).map_err(|failure| {
            let failure = failure.without(&self.secrets);
            Failure { cause: format!("{}: {}", self.name(), failure.cause), ..failure }
        })
    }

    /// `initialize` goes first, because some older servers die of a method that they do not know.
    async fn negotiate(&self, timeout: Duration) -> Result<Snapshot, Failure> {
        let mut deadline = Deadline::new(timeout)?;
        match self.ask(Handshake::Initialize, &mut deadline).await {
            Err(first) if first.is_refused_handshake => {
                let second = self.ask(Handshake::Discover, &mut deadline).await;
                second.map_err(|second| match second.is_past_handshake || second.is_interruption {
                    true => second,
                    false => first,
                })
            }
            outcome => outcome,
        }
    }

    async fn ask(&self, handshake: Handshake, deadline: &mut Deadline) -> Result<Snapshot, Failure> {
        match &self.transport {
            Transport::Stdio(launch) => child::ask(launch, handshake, deadline).await,
            Transport::Http(endpoint) => endpoint.ask(handshake, deadline).await,
        }
    }
}
