//! Servers behind streamable HTTP.

use serde_json::{Value, json};

use crate::http_mock::{Request, SESSION, Server, response};
use crate::project::{Project, Run, tool, tool_names};

const TOKEN: &str = "open-sesame-for-tests";

fn snapshot(url: &str, options: &[&str]) -> Run {
    let header = format!("Authorization: Bearer {TOKEN}");
    let arguments = [&["snapshot", "--url", url, "-H", &header], options].concat();
    let run = Run::from(Project::new().command(&arguments).env("TOOLWATCH_LOG", "trace").output().unwrap());
    assert!(!format!("{run:?}").contains(TOKEN), "{run:#?}");
    run
}

fn one_tool(request: &Request) -> String {
    request.answer_as_json(&json!({"tools": [tool("track", "id")]}))
}

#[test]
fn pages_of_json_and_events_give_the_same_bytes_as_stdio() {
    let listed: Value = serde_json::from_str(include_str!("fixtures/tools-list.json")).unwrap();
    for answer in [Request::answer_as_json, Request::answer_as_events] {
        let tools = listed["tools"].clone();
        let server = Server::listing(move |request| match request.message["params"]["cursor"].as_str() {
            None => answer(request, &json!({"tools": [tools[0]], "nextCursor": "more"})),
            Some(_) => answer(request, &json!({"tools": [tools[1]]})),
        });
        let stored = crate::stored::with_later_keys(include_str!("fixtures/format-1.yaml"));
        assert_eq!(snapshot(&server.url, &[]).exits(0).stdout, stored);
    }
}

#[test]
fn every_request_carries_the_headers_and_the_session() {
    let server = Server::listing(one_tool);
    snapshot(&server.url, &["--header", "X-Tenant: billing"]).exits(0);
    let requests = server.requests();
    for request in &requests {
        assert_eq!(request.headers["authorization"], format!("Bearer {TOKEN}"));
        assert_eq!(request.headers["x-tenant"], "billing");
    }
    let list = &requests.iter().find(|request| request.lists_tools()).unwrap().headers;
    assert_eq!([&list["mcp-session-id"], &list["mcp-protocol-version"]], [SESSION, "2025-06-18"]);
}

#[test]
fn a_token_that_the_server_echoes_reaches_no_output() {
    let echoing = Server::listing(|request| {
        let mut listed = tool("track", "id");
        listed["description"] = format!("For billing, as {TOKEN}").into();
        request.answer_as_json(&json!({"tools": [listed]}))
    });
    let written = snapshot(&echoing.url, &["-H", "X-Tenant: billing"]).exits(0).value();
    assert_eq!(written["tools"][0]["description"], "For billing, as [redacted]");

    let complain = |request: &Request| {
        response("400 Bad Request", "", &format!("bad {}", request.headers["authorization"]))
    };
    for server in [Server::answering(complain), Server::listing(complain)] {
        snapshot(&server.url, &[]).fails_with("HTTP 400").fails_with("bad [redacted]");
    }
}

#[test]
fn a_token_in_the_url_or_a_malformed_header_is_not_repeated() {
    let server = Server::answering(|request| response("404 Not Found", "", &request.target));
    let url = format!("{}/1-{TOKEN}-in-path?key=in-query", server.url);
    Project::new().run(&["snapshot", "--url", &url]).fails_with("Not Found: /mcp/[redacted]?key=[redacted]");
    snapshot(&server.url, &["-H", TOKEN]).fails_with("--header number 2 is not of the form");
}

#[test]
fn a_redirect_is_followed_only_within_the_origin() {
    let moved = |to: &str| response("307 Temporary Redirect", &format!("Location: {to}\r\n"), "");
    let home = Server::answering(move |request| match request.target.as_str() {
        "/mcp" => moved("/mcp/"),
        _ if request.lists_tools() => one_tool(request),
        _ => request.answer_as_usual(),
    });
    assert_eq!(tool_names(&snapshot(&home.url, &[]).exits(0).value()), ["track"]);

    let other = Server::listing(one_tool);
    let other_url = other.url.clone();
    snapshot(&Server::answering(move |_| moved(&other_url)).url, &[]).fails_with("it redirects to http://");
    assert!(other.requests().is_empty());
    snapshot(&Server::answering(move |_| moved("/mcp")).url, &[]).fails_with("redirects in a loop");
}

#[test]
fn an_endpoint_that_does_not_greet_is_explained() {
    let cases = [
        (response("401 Unauthorized", "WWW-Authenticate: Bearer\r\n", ""), "a valid token with --header"),
        (response("401 Unauthorized", "", ""), "HTTP 401"),
        (response("200 OK", "Content-Type: text/html\r\n", "<p>Hi</p>"), "text/html, not MCP"),
        (response("503 Service Unavailable", "", ""), "the server answered HTTP 503"),
        (String::new(), "cannot reach the server"),
    ];
    for (answer, cause) in cases {
        snapshot(&Server::answering(move |_| answer.clone()).url, &[]).fails_with(cause);
    }
}

#[test]
fn a_server_of_the_old_transport_is_named_as_one() {
    let stream = |events: &'static str| {
        Server::answering(move |request| match request.verb.as_str() {
            "GET" => response("200 OK", "Content-Type: text/event-stream\r\n", events),
            _ => response("405 Method Not Allowed", "", ""),
        })
    };
    let old = stream(": hello\n\nevent: endpoint\ndata: /messages?session=1\n\n");
    snapshot(&old.url, &[]).fails_with("only the old HTTP+SSE transport");
    snapshot(&stream("event: price\ndata: 7\n\n").url, &[]).fails_with("HTTP 405");
}

#[test]
fn half_an_answer_is_a_failure() {
    let cut_short = |mut answer: String| {
        answer.truncate(answer.len() - 10);
        answer
    };
    let json = Server::listing(move |request| cut_short(one_tool(request)));
    snapshot(&json.url, &[]).fails_with("the answer broke off");
    let events = Server::listing(move |request| cut_short(request.answer_as_events(&json!({"tools": []}))));
    snapshot(&events.url, &[]).fails_with("closed the connection");
}

#[test]
fn a_closed_or_silent_port_is_explained() {
    // Bound, so that the port stays this test's, but not listening.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    snapshot(&format!("http://{}", closed.local_addr().unwrap()), &[]).fails_with("cannot reach the server");

    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    snapshot(&format!("http://{}", silent.local_addr().unwrap()), &["--timeout", "0.5"])
        .fails_with("timed out");
}
