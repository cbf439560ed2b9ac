//! The SDK's HTTP client, but for `tools/list`, whose answer it would parse before it can be sealed.

use std::collections::HashMap;
use std::sync::Arc;

use futures::stream::{BoxStream, StreamExt, TryStreamExt};
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderName, HeaderValue};
use rmcp::model::{ClientJsonRpcMessage, ClientRequest};
use rmcp::transport::common::http_header::{EVENT_STREAM_MIME_TYPE, HEADER_SESSION_ID, JSON_MIME_TYPE};
use rmcp::transport::streamable_http_client::{
    SseError, StreamableHttpClient, StreamableHttpError, StreamableHttpPostResponse as Answer,
};
use serde_json::Value;
use sse_stream::{Sse, SseStream};

use crate::limits::MAX_FILE_BYTES;
use crate::snapshot::failure::root_cause;
use crate::snapshot::pages::TOO_LARGE;
use crate::snapshot::session::seal_tools;

type Headers = HashMap<HeaderName, HeaderValue>;
type Events = BoxStream<'static, Result<Sse, SseError>>;
type HttpError = StreamableHttpError<reqwest::Error>;

#[derive(Clone)]
pub(super) struct SealingClient(pub reqwest::Client);

fn seal_event(mut event: Sse) -> Sse {
    if let Some(Ok(mut message)) = event.data.as_deref().map(serde_json::from_str::<Value>) {
        seal_tools(&mut message);
        event.data = Some(message.to_string());
    }
    event
}

async fn read_answer(response: reqwest::Response) -> Result<Answer, HttpError> {
    let unexpected = |cause: String| HttpError::UnexpectedServerResponse(cause.into());
    let status = response.status();
    let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
    let is_stream = kind.is_some_and(|kind| kind.to_ascii_lowercase().starts_with(EVENT_STREAM_MIME_TYPE));
    let mut length = 0;
    let chunks = response.bytes_stream().map(move |chunk| {
        let broken = |error| std::io::Error::other(format!("the answer broke off: {}", root_cause(&error)));
        let chunk = chunk.map_err(broken)?;
        length += chunk.len();
        if length > MAX_FILE_BYTES { Err(std::io::Error::other(TOO_LARGE)) } else { Ok(chunk) }
    });
    if is_stream && status.is_success() {
        return Ok(Answer::Sse(SseStream::from_bytes_stream(chunks).map_ok(seal_event).boxed(), None));
    }
    let body = chunks.map_ok(Vec::from).try_concat().await?;
    let parsed = serde_json::from_slice(&body).and_then(|mut message: Value| {
        seal_tools(&mut message);
        serde_json::from_value(message)
    });
    match parsed {
        _ if !status.is_success() => {
            Err(unexpected(format!("HTTP {status}: {}", String::from_utf8_lossy(&body))))
        }
        Ok(message) => Ok(Answer::Json(message, None)),
        Err(error) => Err(unexpected(format!("`tools/list` gave no JSON-RPC message ({error})"))),
    }
}

impl StreamableHttpClient for SealingClient {
    type Error = reqwest::Error;

    async fn post_message(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        token: Option<String>,
        headers: Headers,
    ) -> Result<Answer, HttpError> {
        let lists_tools = matches!(&message, ClientJsonRpcMessage::Request(sent)
            if matches!(sent.request, ClientRequest::ListToolsRequest(_)));
        if !lists_tools {
            return self.0.post_message(uri, message, session, token, headers).await;
        }
        let mut request = self.0.post(&*uri).headers(headers.into_iter().collect());
        request = request.header(ACCEPT, format!("{JSON_MIME_TYPE}, {EVENT_STREAM_MIME_TYPE}"));
        if let Some(session) = session {
            request = request.header(HEADER_SESSION_ID, &*session);
        }
        read_answer(request.json(&message).send().await?).await
    }

    /// An answer whose stream was cut is resumed here.
    async fn get_stream(
        &self,
        uri: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        token: Option<String>,
        headers: Headers,
    ) -> Result<Events, HttpError> {
        Ok(self.0.get_stream(uri, session, last_event, token, headers).await?.map_ok(seal_event).boxed())
    }

    async fn delete_session(
        &self,
        uri: Arc<str>,
        session: Arc<str>,
        token: Option<String>,
        headers: Headers,
    ) -> Result<(), HttpError> {
        self.0.delete_session(uri, session, token, headers).await
    }
}
