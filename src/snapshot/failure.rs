//! Why there is no snapshot, in words for the user.

use std::error::Error;

use rmcp::model::{ErrorCode, ErrorData, ProtocolVersion};
use rmcp::service::{ClientInitializeError, ServiceError};

use super::http::explain_transport_error;
use super::lists::ListKind;
use super::secrets::Secrets;
use crate::text::clip;

const STDERR_LINES: usize = 20;
const LINE_CHARS: usize = 400;
const CLOSED: &str = "the server closed the connection before it had listed its tools";

/// What decides whether anything else is tried.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum FailureKind {
    /// toolwatch got a signal.
    Interrupted,
    /// The server answered the handshake with an error.
    HandshakeRefused,
    /// The handshake failed in another way: the server died, say, or its answer made no sense.
    HandshakeBroken,
    /// The server answered the first request for a list with this error.
    ListRefused(ErrorCode),
    /// Another handshake would not help.
    Other,
}

#[derive(Debug)]
pub struct Failure {
    pub cause: String,
    /// The end of what the server wrote to its standard error.
    pub stderr: String,
    pub(super) kind: FailureKind,
    /// The connection ended, and the transport may know a better cause.
    pub(super) is_disconnection: bool,
}

impl Failure {
    pub(super) fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), stderr: String::new(), kind: FailureKind::Other, is_disconnection: false }
    }

    pub(super) fn interruption() -> Self {
        Self::new("interrupted").of_kind(FailureKind::Interrupted)
    }

    pub(super) fn closed_connection() -> Self {
        Self::disconnection(CLOSED)
    }

    fn disconnection(cause: impl Into<String>) -> Self {
        Self { is_disconnection: true, ..Self::new(cause) }
    }

    fn refusal(request: &str, error: &ErrorData) -> Self {
        Self::new(format!("the server refused {request}: {} (error {})", error.message, error.code.0))
    }

    pub(super) fn of_kind(self, kind: FailureKind) -> Self {
        Self { kind, ..self }
    }

    pub(super) fn is_in_handshake(&self) -> bool {
        matches!(self.kind, FailureKind::HandshakeRefused | FailureKind::HandshakeBroken)
    }

    pub(super) fn of_handshake(error: ClientInitializeError) -> Self {
        let broken = match error {
            ClientInitializeError::JsonRpcError(error) => {
                return Self::refusal("the handshake", &error).of_kind(FailureKind::HandshakeRefused);
            }
            ClientInitializeError::LegacyFallbackFailed { fallback, .. } => {
                return Self::of_handshake(*fallback);
            }
            ClientInitializeError::NoCompatibleProtocolVersion { server_supported, .. } => {
                return Self::no_common_version(&server_supported);
            }
            ClientInitializeError::ConnectionClosed(_) => Self::closed_connection(),
            ClientInitializeError::TransportError { error, .. } => {
                Self::disconnection(explain_transport_error(&*error.error))
            }
            ClientInitializeError::ExpectedInitResponse(_) | ClientInitializeError::ExpectedInitResult(_) => {
                Self::new("the answer to the handshake is not that of an MCP server")
            }
            other => Self::new(format!("the handshake failed: {other}")),
        };
        broken.of_kind(FailureKind::HandshakeBroken)
    }

    /// `initialize` is worth a try only if one of the server's versions has it.
    fn no_common_version(versions: &[ProtocolVersion]) -> Self {
        let names: Vec<String> = versions.iter().map(ToString::to_string).collect();
        let failure = Self::new(format!(
            "toolwatch speaks none of the server's versions of MCP ({})",
            names.join(", ")
        ));
        if versions.is_empty() || versions.iter().any(ProtocolVersion::has_initialize) {
            return failure.of_kind(FailureKind::HandshakeBroken);
        }
        failure
    }

    pub(super) fn of_list(kind: ListKind, error: ServiceError, is_first_page: bool) -> Self {
        let request = format!("`{}`", kind.method());
        match error {
            ServiceError::McpError(error) if is_first_page => {
                Self::refusal(&request, &error).of_kind(FailureKind::ListRefused(error.code))
            }
            ServiceError::McpError(error) => Self::refusal(&request, &error),
            ServiceError::TransportClosed => Self::closed_connection(),
            ServiceError::TransportSend(error) => Self::disconnection(explain_transport_error(&*error.error)),
            other => Self::new(format!("{request} failed: {other}")),
        }
    }

    /// With its secrets hidden, and cut to a length that can be shown.
    pub(super) fn redacted(self, secrets: &Secrets) -> Self {
        let whole = secrets.hide_in_message(&self.stderr);
        let lines: Vec<&str> = whole.lines().filter(|line| !line.trim().is_empty()).collect();
        let last_lines = &lines[lines.len().saturating_sub(STDERR_LINES)..];
        let stderr = last_lines.iter().map(|line| clip(line, LINE_CHARS) + "\n").collect();
        Self { cause: redacted_line(&self.cause, secrets), stderr, ..self }
    }
}

/// The line is cut only afterwards, since half a secret would not be found.
pub(super) fn redacted_line(line: &str, secrets: &Secrets) -> String {
    clip(&secrets.hide_in_message(line), LINE_CHARS)
}

/// The text of the innermost error. The layers above it only name the SDK's types, and repeat the URL.
pub(super) fn root_cause(mut error: &(dyn Error + 'static)) -> String {
    while let Some(inner) = error.source() {
        error = inner;
    }
    error.to_string()
}
