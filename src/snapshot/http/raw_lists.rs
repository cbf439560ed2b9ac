//! The SDK's HTTP client, except that the answers to list requests are read here, so that no field is dropped.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use futures::stream::{BoxStream, StreamExt, TryStreamExt};
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderName, HeaderValue};
use rmcp::model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::transport::common::http_header::{EVENT_STREAM_MIME_TYPE, HEADER_SESSION_ID, JSON_MIME_TYPE};
use rmcp::transport::streamable_http_client::{
    SseError, StreamableHttpClient, StreamableHttpError, StreamableHttpPostResponse,
};
use serde_json::Value;
use sse_stream::{Sse, SseStream};

use crate::limits::MAX_FILE_BYTES;
use crate::snapshot::failure::root_cause;
use crate::snapshot::lists::{ListKind, stringify_list_result};
use crate::snapshot::pages::TOO_LARGE;

type Headers = HashMap<HeaderName, HeaderValue>;
type Events = BoxStream<'static, Result<Sse, SseError>>;
type HttpError = StreamableHttpError<reqwest::Error>;

#[derive(Clone)]
pub(super) struct RawListClient(pub reqwest::Client);

fn stringify_list_event(mut event: Sse) -> Sse {
    if let Some(Ok(mut message)) = event.data.as_deref().map(serde_json::from_str::<Value>) {
        stringify_list_result(&mut message);
        event.data = Some(message.to_string());
    }
    event
}

fn is_event_stream(response: &reqwest::Response) -> bool {
    let content_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    content_type.is_some_and(|value| value.to_ascii_lowercase().starts_with(EVENT_STREAM_MIME_TYPE))
}

async fn read_list_response(
    response: reqwest::Response,
    kind: ListKind,
    request: &RequestId,
) -> Result<StreamableHttpPostResponse, HttpError> {
    let status = response.status();
    let is_stream = is_event_stream(&response);
    let mut length = 0;
    let chunks = response.bytes_stream().map(move |chunk| {
        let chunk = chunk
            .map_err(|error| io::Error::other(format!("the answer broke off: {}", root_cause(&error))))?;
        length += chunk.len();
        if length > MAX_FILE_BYTES {
            return Err(io::Error::other(TOO_LARGE));
        }
        Ok(chunk)
    });
    if is_stream && status.is_success() {
        let events = SseStream::from_bytes_stream(chunks).map_ok(stringify_list_event);
        return Ok(StreamableHttpPostResponse::Sse(events.boxed(), None));
    }
    let body = chunks.map_ok(Vec::from).try_concat().await?;
    let parsed = serde_json::from_slice(&body).and_then(|mut message: Value| {
        stringify_list_result(&mut message);
        serde_json::from_value(message)
    });
    // A server may send its JSON-RPC error with an HTTP error, as 404 for a method that it lacks.
    let is_refusal =
        matches!(&parsed, Ok(ServerJsonRpcMessage::Error(error)) if error.id.as_ref() == Some(request));
    let cause = match parsed {
        Ok(message) if status.is_success() || is_refusal => {
            return Ok(StreamableHttpPostResponse::Json(message, None));
        }
        Err(error) if status.is_success() => {
            format!("`{}` gave no JSON-RPC message ({error})", kind.method())
        }
        _ => format!("HTTP {status}: {}", String::from_utf8_lossy(&body)),
    };
    Err(HttpError::UnexpectedServerResponse(cause.into()))
}

impl StreamableHttpClient for RawListClient {
    type Error = reqwest::Error;

    async fn post_message(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        token: Option<String>,
        headers: Headers,
    ) -> Result<StreamableHttpPostResponse, HttpError> {
        let asked = match &message {
            ClientJsonRpcMessage::Request(sent) => {
                ListKind::asked_by(&sent.request).map(|kind| (kind, sent.id.clone()))
            }
            _ => None,
        };
        let Some((kind, id)) = asked else {
            return self.0.post_message(uri, message, session, token, headers).await;
        };
        let mut request = self.0.post(&*uri).headers(headers.into_iter().collect());
        request = request.header(ACCEPT, format!("{JSON_MIME_TYPE}, {EVENT_STREAM_MIME_TYPE}"));
        if let Some(session) = session {
            request = request.header(HEADER_SESSION_ID, &*session);
        }
        read_list_response(request.json(&message).send().await?, kind, &id).await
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
        Ok(self
            .0
            .get_stream(uri, session, last_event, token, headers)
            .await?
            .map_ok(stringify_list_event)
            .boxed())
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
