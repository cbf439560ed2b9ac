//! A live MCP server's tools, as a stable file to commit.

mod child;
mod document;
mod failure;
mod file;
mod http;
mod lines;
mod pages;
mod secrets;
mod session;
mod yaml;

pub use document::Snapshot;
pub use failure::Failure;
pub use file::SnapshotFile;
pub use http::Endpoint;

use std::ffi::OsString;
use std::time::Duration;

use session::{Handshake, Patience};

/// Where the tools come from.
pub enum Server {
    /// A program and its arguments, spoken to over its standard input and output.
    Command(OsString, Vec<OsString>),
    Http(Endpoint),
}

impl Server {
    /// The whole answer or none. `timeout` covers everything from the start to the last page.
    pub fn snapshot(&self, timeout: Duration) -> Result<Snapshot, Failure> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| Failure::new(format!("cannot start the client: {error}")))?;
        let outcome = runtime.block_on(self.negotiate(timeout));
        // Dropping it would wait for a name lookup that hangs.
        runtime.shutdown_background();
        outcome
    }

    /// `initialize` goes first, because some older servers die of a method that they do not know.
    async fn negotiate(&self, timeout: Duration) -> Result<Snapshot, Failure> {
        let mut patience = Patience::new(timeout)?;
        match self.ask(Handshake::Initialize, &mut patience).await {
            Err(first) if first.is_refused_handshake => {
                let second = self.ask(Handshake::Discover, &mut patience).await;
                second.map_err(|second| if second.is_past_handshake { second } else { first })
            }
            outcome => outcome,
        }
    }

    async fn ask(&self, handshake: Handshake, patience: &mut Patience) -> Result<Snapshot, Failure> {
        match self {
            Self::Command(program, arguments) => child::ask(program, arguments, handshake, patience).await,
            Self::Http(endpoint) => endpoint.ask(handshake, patience).await,
        }
    }
}
