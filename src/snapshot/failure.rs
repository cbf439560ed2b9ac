//! Why there is no snapshot, in words for the user.

use std::error::Error;

use rmcp::model::ErrorData;
use rmcp::service::{ClientInitializeError, ServiceError};
use rmcp::transport::DynamicTransportError;

use super::secrets::Secrets;
use crate::text::clip;

const STDERR_LINES: usize = 20;
const LINE_CHARS: usize = 400;

#[derive(Debug, Default)]
pub struct Failure {
    pub cause: String,
    /// The end of what the server wrote to its standard error.
    pub stderr: String,
    /// By a signal to toolwatch.
    pub(super) is_interruption: bool,
    /// The server is alive and said no, so the other handshake is worth a try.
    pub(super) is_refused_handshake: bool,
    pub(super) is_past_handshake: bool,
    /// The connection ended. The transport may know why.
    pub(super) is_disconnection: bool,
}

impl Failure {
    pub(super) fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), ..Self::default() }
    }

    pub(super) fn interruption() -> Self {
        Self { is_interruption: true, ..Self::new("interrupted") }
    }

    /// Fit to show. Texts are clipped only afterwards, since half a secret would not be found.
    pub(super) fn without(self, secrets: &Secrets) -> Self {
        let stderr = secrets.hide_in_message(&self.stderr);
        let lines: Vec<&str> = stderr.lines().filter(|line| !line.trim().is_empty()).collect();
        let last = lines[lines.len().saturating_sub(STDERR_LINES)..].iter();
        let stderr = last.map(|line| clip(line, LINE_CHARS) + "\n").collect();
        Self { cause: clip(&secrets.hide_in_message(&self.cause), LINE_CHARS), stderr, ..self }
    }

    fn disconnection(cause: impl Into<String>) -> Self {
        Self { is_disconnection: true, ..Self::new(cause) }
    }

    fn of_transport(error: &DynamicTransportError) -> Self {
        Self::disconnection(super::http::explain(&*error.error))
    }
}

const CLOSED: &str = "the server closed the connection before it had listed its tools";

fn refusal(what: &str, error: &ErrorData) -> String {
    format!("the server refused {what}: {} (error {})", error.message, error.code.0)
}

/// The layers above it only name the SDK's types, and repeat the URL.
pub(super) fn root_cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}

impl From<ClientInitializeError> for Failure {
    fn from(error: ClientInitializeError) -> Self {
        match error {
            ClientInitializeError::JsonRpcError(error) => {
                Self { is_refused_handshake: true, ..Self::new(refusal("the handshake", &error)) }
            }
            ClientInitializeError::ConnectionClosed(_) => Self::disconnection(CLOSED),
            ClientInitializeError::TransportError { error, .. } => Self::of_transport(&error),
            ClientInitializeError::ExpectedInitResponse(_) | ClientInitializeError::ExpectedInitResult(_) => {
                Self::new("the answer to the handshake is not that of an MCP server")
            }
            other => Self::new(format!("the handshake failed: {other}")),
        }
    }
}

impl From<ServiceError> for Failure {
    fn from(error: ServiceError) -> Self {
        match error {
            ServiceError::McpError(error) => Self::new(refusal("`tools/list`", &error)),
            ServiceError::TransportClosed => Self::disconnection(CLOSED),
            ServiceError::TransportSend(error) => Self::of_transport(&error),
            other => Self::new(format!("`tools/list` failed: {other}")),
        }
    }
}
