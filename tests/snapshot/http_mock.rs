//! A streamable HTTP server on the loopback interface, one request a connection.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::project::hello;

pub const SESSION: &str = "session-1";

#[derive(Clone)]
pub struct Request {
    pub verb: String,
    pub target: String,
    /// By lower-case name.
    pub headers: BTreeMap<String, String>,
    pub message: Value,
}

pub fn response(status: &str, headers: &str, body: &str) -> String {
    format!("HTTP/1.1 {status}\r\nConnection: close\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len())
}

impl Request {
    fn read(stream: &TcpStream) -> Option<Self> {
        let mut reader = BufReader::new(stream);
        let mut lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let start = lines.next()?;
        let headers: BTreeMap<_, _> = lines
            .filter_map(|line| {
                line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()))
            })
            .collect();
        let mut body = vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
        reader.read_exact(&mut body).ok()?;
        let mut words = start.split(' ').map(str::to_owned);
        let message = serde_json::from_slice(&body).unwrap_or_default();
        Some(Self { verb: words.next()?, target: words.next()?, headers, message })
    }

    pub fn lists_tools(&self) -> bool {
        self.message["method"] == "tools/list"
    }

    fn reply(&self, result: &Value) -> String {
        json!({"jsonrpc": "2.0", "id": self.message["id"], "result": result}).to_string()
    }

    pub fn answer_as_json(&self, result: &Value) -> String {
        let headers = format!("Content-Type: application/json\r\nMcp-Session-Id: {SESSION}\r\n");
        response("200 OK", &headers, &self.reply(result))
    }

    pub fn answer_as_events(&self, result: &Value) -> String {
        let events = format!(": keep-alive\n\nevent: message\ndata: {}\n\n", self.reply(result));
        response("200 OK", "Content-Type: text/event-stream\r\n", &events)
    }

    /// The answer to everything but `tools/list`.
    pub fn answer_as_usual(&self) -> String {
        match self.verb.as_str() {
            "POST" if self.message["method"] == "initialize" => self.answer_as_json(&hello("1.0.0")),
            "POST" if self.message["method"] == "server/discover" => {
                response("400 Bad Request", "", "No session")
            }
            "GET" => response("405 Method Not Allowed", "", ""),
            _ => response("202 Accepted", "", ""),
        }
    }
}

pub struct Server {
    pub url: String,
    seen: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn answering(answer: impl Fn(&Request) -> String + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Self { url: format!("http://{}/mcp", listener.local_addr().unwrap()), seen: Arc::default() };
        let seen = Arc::clone(&server.seen);
        std::thread::spawn(move || {
            for mut stream in listener.incoming().map_while(Result::ok) {
                let Some(request) = Request::read(&stream) else { continue };
                seen.lock().unwrap().push(request.clone());
                // The client may have given up.
                let _ = stream.write_all(answer(&request).as_bytes());
            }
        });
        server
    }

    /// A server that behaves, with `list` to answer `tools/list`.
    pub fn listing(list: impl Fn(&Request) -> String + Send + 'static) -> Self {
        Self::answering(
            move |request| if request.lists_tools() { list(request) } else { request.answer_as_usual() },
        )
    }

    pub fn requests(&self) -> Vec<Request> {
        self.seen.lock().unwrap().clone()
    }
}
