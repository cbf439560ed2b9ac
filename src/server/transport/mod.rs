//! Drives tower-lsp's service. The loop that tower-lsp provides ends on a bad frame or a panic, and does not
//! end on `exit`.

mod capabilities;
mod frames;
mod sanitize;
mod uris;

use std::io::{Read, Write};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use futures::{FutureExt, SinkExt, StreamExt};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::task::JoinSet;
use tower_lsp::jsonrpc::{Error, Id, Request, Response};
use tower_lsp::{ClientSocket, LanguageServer, LspService};
use tower_service::Service;

use self::frames::Frames;
use self::uris::Spellings;

/// How long unanswered requests may still take once the input has ended.
const GRACE_PERIOD: Duration = Duration::from_secs(1);

struct Outbox {
    output: Box<dyn Write + Send>,
    spellings: Spellings,
}

impl Outbox {
    /// A failed write is ignored: if the client has gone, the input ends too.
    fn send(&mut self, message: &impl serde::Serialize) {
        let body = self.spellings.write(message);
        let frame = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        let _ = self.output.write_all(frame.as_bytes()).and_then(|()| self.output.flush());
    }
}

/// Serves until `exit` or the end of the input. Says whether `shutdown` came first.
pub(super) async fn run(
    mut service: LspService<impl LanguageServer>,
    socket: ClientSocket,
    input: impl Read + Send + 'static,
    output: impl Write + Send + 'static,
) -> std::io::Result<bool> {
    let (sender, mut inbox) = tokio::sync::mpsc::unbounded_channel();
    std::thread::Builder::new()
        .spawn(move || Frames::new(input).try_for_each(|frame| sender.send(frame).ok()))?;
    let outbox = Arc::new(Mutex::new(Outbox { output: Box::new(output), spellings: Spellings::default() }));
    let (to_client, mut from_client) = socket.split();
    let forward = outbox.clone();
    tokio::spawn(to_client.for_each(move |message| {
        forward.lock().send(&message);
        std::future::ready(())
    }));

    let (mut unanswered, mut was_shut_down) = (JoinSet::new(), false);
    while let Some(frame) = inbox.recv().await {
        while unanswered.try_join_next().is_some() {}
        let request = match frame.and_then(|message| read(message, &outbox)) {
            Ok(Message::Request(request)) if request.method() == "exit" => break,
            Ok(Message::Request(request)) => request,
            Ok(Message::Response(response)) => {
                let _ = from_client.send(response).await;
                continue;
            }
            Err(refusal) => {
                tracing::warn!("a message could not be read: {:?}", refusal.error().map(|e| &e.message));
                outbox.lock().send(&refusal);
                continue;
            }
        };
        was_shut_down |= request.method() == "shutdown";
        let (id, outbox) = (request.id().cloned(), outbox.clone());
        let mut handling =
            Box::pin(AssertUnwindSafe(service.call(request)).catch_unwind().map(move |outcome| {
                let response = match outcome {
                    Ok(Ok(Some(response))) => Some(response),
                    // tower-lsp leaves an unknown `$/` request unanswered.
                    Ok(_) => id.map(|id| Response::from_error(id, Error::method_not_found())),
                    Err(_) => id.map(|id| Response::from_error(id, Error::internal_error())),
                };
                if let Some(response) = response {
                    outbox.lock().send(&response);
                }
            }));
        // A handler runs up to its first `await` before the next message is looked at, which keeps edits in order.
        if std::future::poll_fn(|context| Poll::Ready(handling.poll_unpin(context))).await.is_pending() {
            unanswered.spawn(handling);
        }
    }
    let _ = tokio::time::timeout(GRACE_PERIOD, unanswered.join_all()).await;
    Ok(was_shut_down)
}

enum Message {
    Request(Request),
    Response(Response),
}

/// The error is the response that refuses the message.
fn read(mut message: Value, outbox: &Mutex<Outbox>) -> Result<Message, Box<Response>> {
    sanitize::message(&mut message);
    outbox.lock().spellings.learn(&message);
    let refusal = |id| Box::new(Response::from_error(id, Error::invalid_request()));
    if message.get("method").is_none() {
        return serde_json::from_value(message).map(Message::Response).map_err(|_| refusal(Id::Null));
    }
    let id = serde_json::from_value(message["id"].clone()).unwrap_or(Id::Null);
    serde_json::from_value(message).map(Message::Request).map_err(|_| refusal(id))
}
