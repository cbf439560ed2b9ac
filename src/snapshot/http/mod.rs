//! A server behind streamable HTTP.

mod raw_lists;

use std::error::Error;
use std::time::Duration;

use futures::StreamExt;
use reqwest::header::{ACCEPT, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Url, redirect};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::common::http_header::EVENT_STREAM_MIME_TYPE;
use rmcp::transport::streamable_http_client::{StreamableHttpClientTransportConfig, StreamableHttpError};
use sse_stream::SseStream;
use tokio::time::timeout;

use super::Failure;
use super::deadline::Deadline;
use super::failure::root_cause;
use super::secrets::Secrets;
use super::session::{Answer, Handshake, converse};
use raw_lists::RawListClient;

const MAX_REDIRECTS: usize = 5;
/// How long, and how far, a stream is read to see whether it is of the old transport.
const PROBE_TIME: Duration = Duration::from_secs(3);
const PROBE_CHUNKS: usize = 64;
const OLD_TRANSPORT: &str = "the server speaks only the old HTTP+SSE transport here, which toolwatch does \
    not; give its streamable HTTP endpoint (often /mcp), or start it through a stdio bridge such as mcp-remote";

pub struct Endpoint {
    url: Url,
    headers: HeaderMap,
}

pub(super) fn parse_header(header: &str) -> Option<(HeaderName, HeaderValue)> {
    let (name, value) = header.split_once(':')?;
    let mut value = HeaderValue::from_str(value.trim()).ok()?;
    value.set_sensitive(true);
    Some((name.trim().parse().ok()?, value))
}

/// A redirect is followed only within the origin, since another would get the user's headers.
fn within_origin(attempt: redirect::Attempt<'_>) -> redirect::Action {
    let origin = attempt.url().origin();
    if attempt.previous().iter().any(|url| url.origin() != origin) {
        let origin = origin.ascii_serialization();
        attempt.error(format!("it redirects to {origin}; give that as its URL if you trust it"))
    } else if attempt.previous().len() > MAX_REDIRECTS {
        attempt.error("it redirects in a loop")
    } else {
        attempt.follow()
    }
}

impl Endpoint {
    /// Its errors quote neither the URL nor a header, as both can hold tokens.
    pub fn new(url: &str, headers: &[String]) -> Result<Self, String> {
        let url = match Url::parse(url) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => url,
            _ => {
                return Err(
                    "the server's address is not a URL that starts with http:// or https://".to_owned()
                );
            }
        };
        let mut parsed = HeaderMap::new();
        for (index, header) in headers.iter().enumerate() {
            let Some((name, value)) = parse_header(header) else {
                return Err(format!("--header number {} is not of the form 'Name: value'", index + 1));
            };
            parsed.append(name, value);
        }
        Ok(Self { url, headers: parsed })
    }

    pub(super) fn collect_secrets(&self, secrets: &mut Secrets) {
        secrets.add_url(&self.url);
        for (name, value) in &self.headers {
            secrets.add_field(name.as_str(), &String::from_utf8_lossy(value.as_bytes()));
        }
    }

    /// The part of the URL that is safe to show.
    pub fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    fn client(&self) -> reqwest::Result<reqwest::Client> {
        // It fails only where a provider is installed already.
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but is far quicker to build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut builder = reqwest::Client::builder()
            .user_agent(concat!("toolwatch/", env!("CARGO_PKG_VERSION")))
            .default_headers(self.headers.clone())
            .redirect(redirect::Policy::custom(within_origin));
        // Plain HTTP must work on a system with no certificates.
        if self.url.scheme() == "http" {
            builder = builder.tls_certs_only([]);
        }
        builder.build()
    }

    pub(super) async fn ask(&self, handshake: Handshake, deadline: &mut Deadline) -> Result<Answer, Failure> {
        let client = self
            .client()
            .map_err(|error| Failure::new(format!("cannot set up TLS: {}", root_cause(&error))))?;
        let config = StreamableHttpClientTransportConfig::with_uri(self.url.as_str())
            // Cursors from the old session could skip tools in a new one.
            .reinit_on_expired_session(false);
        let transport = StreamableHttpClientTransport::with_client(RawListClient(client.clone()), config);
        let conversation = async {
            let outcome = converse(transport, handshake).await;
            // The old transport has `initialize`, so it is suspected only once that has failed alone.
            let is_suspect =
                handshake == Handshake::Initialize && outcome.as_ref().is_err_and(Failure::is_in_handshake);
            if is_suspect && self.speaks_old_transport(&client).await {
                return Err(Failure::new(OLD_TRANSPORT));
            }
            outcome
        };
        tokio::select! {
            outcome = conversation => outcome,
            failure = deadline.expired() => Err(failure),
        }
    }

    /// Such a server answers a GET with a stream, whose first event names the endpoint for messages.
    async fn speaks_old_transport(&self, client: &reqwest::Client) -> bool {
        let first_event = async {
            let request = client.get(self.url.clone()).header(ACCEPT, EVENT_STREAM_MIME_TYPE);
            let chunks = request.send().await.ok()?.bytes_stream().take(PROBE_CHUNKS);
            let mut events = SseStream::from_bytes_stream(chunks).boxed();
            loop {
                if let Some(name) = events.next().await?.ok()?.event {
                    return Some(name);
                }
            }
        };
        timeout(PROBE_TIME, first_event).await.ok().flatten().is_some_and(|name| name == "endpoint")
    }
}

/// A transport's error, without the SDK's wrapping.
pub(super) fn explain_transport_error(error: &(dyn Error + 'static)) -> String {
    match error.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
        Some(StreamableHttpError::Client(error)) => format!("cannot reach the server: {}", root_cause(error)),
        Some(StreamableHttpError::AuthRequired(_)) => {
            "the server answered HTTP 401 Unauthorized; give it a valid token with --header, or `headers` in a config".to_owned()
        }
        Some(StreamableHttpError::InsufficientScope(_)) => {
            "the server answered HTTP 403 Forbidden; the token may lack a scope".to_owned()
        }
        Some(StreamableHttpError::HttpStatus(error)) => format!("the server answered {error}"),
        Some(StreamableHttpError::UnexpectedServerResponse(answer)) => {
            format!("unexpected answer: {}", answer.trim_end_matches([':', ' ', '\n']))
        }
        Some(StreamableHttpError::UnexpectedContentType(kind)) => format!(
            "the answer is {}, not MCP; is this the server's streamable HTTP endpoint?",
            kind.as_deref().unwrap_or("of no content type")
        ),
        _ => root_cause(error),
    }
}
