//! The stdio transport: one JSON-RPC message a line.
//!
//! The SDK has one too. That one skips a line that it cannot read, and drops the fields that it does not know.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, ErrorData, RequestId, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout_at};

use super::lists::stringify_list_result;
use super::pages::TOO_LARGE;
use crate::limits::MAX_FILE_BYTES;
use crate::text::BOM;

pub(super) struct StdioTransport {
    /// The lines for the server's input. `None` closes that.
    outgoing: Option<mpsc::UnboundedSender<Vec<u8>>>,
    stdout: BufReader<ChildStdout>,
    /// Kept here, since the SDK may drop `receive` in the middle of a line.
    line: Vec<u8>,
    output_error: Arc<OnceLock<String>>,
    /// After this long, a `server/discover` with no answer counts as refused: some older servers ignore it.
    discover_timeout: Option<Duration>,
    /// The `server/discover` that is waited for, and until when.
    awaited: Option<(RequestId, Instant)>,
    /// The one that was not answered in time. A late answer to it is skipped.
    abandoned: Option<RequestId>,
}

fn parse_message(line: &[u8]) -> Result<ServerJsonRpcMessage, String> {
    let parsed = serde_json::from_slice(line).and_then(|mut message: Value| {
        stringify_list_result(&mut message);
        serde_json::from_value(message)
    });
    parsed.map_err(|error| {
        let text = String::from_utf8_lossy(line);
        if text.starts_with('{') && text.contains("\"jsonrpc\"") {
            return format!("the server wrote a message that cannot be read ({error}): {text}");
        }
        format!("the server wrote something other than MCP to its stdout (logs belong on stderr): {text}")
    })
}

fn is_answer_to(message: &ServerJsonRpcMessage, request: &RequestId) -> bool {
    match message {
        ServerJsonRpcMessage::Response(response) => response.id == *request,
        ServerJsonRpcMessage::Error(error) => error.id.as_ref() == Some(request),
        _ => false,
    }
}

impl StdioTransport {
    /// `output_error` is set if the server writes something that is no message.
    pub fn new(
        mut stdin: ChildStdin,
        stdout: ChildStdout,
        output_error: Arc<OnceLock<String>>,
        discover_timeout: Option<Duration>,
    ) -> Self {
        let (outgoing, mut queue) = mpsc::unbounded_channel::<Vec<u8>>();
        // A failed write is not reported: the server's last output and exit status say more.
        tokio::spawn(async move {
            while let Some(line) = queue.recv().await {
                if stdin.write_all(&line).await.is_err() || stdin.flush().await.is_err() {
                    break;
                }
            }
        });
        Self {
            outgoing: Some(outgoing),
            stdout: BufReader::new(stdout),
            line: Vec::new(),
            output_error,
            discover_timeout,
            awaited: None,
            abandoned: None,
        }
    }

    /// `None` at the end of the output.
    async fn read_message(&mut self) -> Result<Option<ServerJsonRpcMessage>, String> {
        loop {
            let room = (MAX_FILE_BYTES + 1).saturating_sub(self.line.len());
            let read = (&mut self.stdout).take(room as u64).read_until(b'\n', &mut self.line).await;
            read.map_err(|error| format!("cannot read the server's output: {error}"))?;
            let line = std::mem::take(&mut self.line);
            if line.is_empty() {
                return Ok(None);
            }
            if line.len() > MAX_FILE_BYTES {
                return Err(TOO_LARGE.to_owned());
            }
            let text = line.strip_prefix(BOM.to_string().as_bytes()).unwrap_or(&line).trim_ascii();
            if text.is_empty() {
                continue;
            }
            let message = parse_message(text)?;
            if !self.abandoned.as_ref().is_some_and(|request| is_answer_to(&message, request)) {
                return Ok(Some(message));
            }
        }
    }

    /// As `read_message`, but gives an error answer in the server's place when `awaited` is overdue.
    async fn read_message_in_time(&mut self) -> Result<Option<ServerJsonRpcMessage>, String> {
        let Some((request, due)) = self.awaited.clone() else { return self.read_message().await };
        let Ok(read) = timeout_at(due, self.read_message()).await else {
            self.awaited = None;
            self.abandoned = Some(request.clone());
            return Ok(Some(ServerJsonRpcMessage::error(
                ErrorData::internal_error("no answer", None),
                Some(request),
            )));
        };
        if matches!(&read, Ok(Some(message)) if is_answer_to(message, &request)) {
            self.awaited = None;
        }
        read
    }
}

impl Transport<RoleClient> for StdioTransport {
    type Error = std::io::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Self::Error>> + Send + 'static {
        if let ClientJsonRpcMessage::Request(sent) = &message {
            self.awaited = None;
            if let (ClientRequest::DiscoverRequest(_), Some(limit)) = (&sent.request, self.discover_timeout) {
                self.awaited = Some((sent.id.clone(), Instant::now() + limit));
            }
        }
        let queued = serde_json::to_vec(&message).map(|mut line| {
            line.push(b'\n');
            if let Some(outgoing) = &self.outgoing {
                let _ = outgoing.send(line);
            }
        });
        std::future::ready(queued.map_err(Into::into))
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        match self.read_message_in_time().await {
            Ok(message) => message,
            Err(error) => {
                let _ = self.output_error.set(error);
                None
            }
        }
    }

    async fn close(&mut self) -> Result<(), Self::Error> {
        self.outgoing = None;
        Ok(())
    }
}
