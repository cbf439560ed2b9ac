//! The stdio transport: one JSON-RPC message a line.
//!
//! The SDK's own skips a line that it cannot read, and parses tools before anyone can seal them.

use std::sync::{Arc, OnceLock};

use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::mpsc;

use super::pages::TOO_LARGE;
use super::session::seal_tools;
use crate::limits::MAX_FILE_BYTES;

pub(super) struct Lines {
    outgoing: Option<mpsc::UnboundedSender<Vec<u8>>>,
    stdout: BufReader<ChildStdout>,
    /// Kept here, since the SDK may drop `receive` in the middle of a line.
    line: Vec<u8>,
    error: Arc<OnceLock<String>>,
}

impl Lines {
    /// `error` is set if the server writes something that is no message.
    pub fn new(mut stdin: ChildStdin, stdout: ChildStdout, error: Arc<OnceLock<String>>) -> Self {
        let (outgoing, mut queue) = mpsc::unbounded_channel::<Vec<u8>>();
        // A failed write is not reported: the server's last output and exit status say more.
        tokio::spawn(async move {
            while let Some(line) = queue.recv().await {
                if stdin.write_all(&line).await.and(stdin.flush().await).is_err() {
                    break;
                }
            }
        });
        Self { outgoing: Some(outgoing), stdout: BufReader::new(stdout), line: Vec::new(), error }
    }

    async fn next_message(&mut self) -> Result<Option<ServerJsonRpcMessage>, String> {
        loop {
            let room = (MAX_FILE_BYTES + 1).saturating_sub(self.line.len());
            let read = (&mut self.stdout).take(room as u64).read_until(b'\n', &mut self.line).await;
            read.map_err(|error| format!("cannot read the server's output: {error}"))?;
            let line = std::mem::take(&mut self.line);
            match line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii() {
                _ if line.is_empty() => return Ok(None),
                _ if line.len() > MAX_FILE_BYTES => return Err(TOO_LARGE.to_owned()),
                [] => {}
                text => return parse(text).map(Some),
            }
        }
    }
}

fn parse(line: &[u8]) -> Result<ServerJsonRpcMessage, String> {
    let parsed = serde_json::from_slice(line).and_then(|mut message: Value| {
        seal_tools(&mut message);
        serde_json::from_value(message)
    });
    parsed.map_err(|error| {
        let text = String::from_utf8_lossy(line);
        match text.starts_with('{') && text.contains("\"jsonrpc\"") {
            true => format!("the server wrote a message that cannot be read ({error}): {text}"),
            false => format!(
                "the server wrote something other than MCP to its stdout (logs belong on stderr): {text}"
            ),
        }
    })
}

impl Transport<RoleClient> for Lines {
    type Error = std::io::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Self::Error>> + Send + 'static {
        let queued = serde_json::to_vec(&message).map(|mut line| {
            line.push(b'\n');
            if let Some(outgoing) = &self.outgoing {
                let _ = outgoing.send(line);
            }
        });
        std::future::ready(queued.map_err(Into::into))
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        self.next_message().await.unwrap_or_else(|error| {
            let _ = self.error.set(error);
            None
        })
    }

    async fn close(&mut self) -> Result<(), Self::Error> {
        self.outgoing = None;
        Ok(())
    }
}
