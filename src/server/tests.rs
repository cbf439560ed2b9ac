//! A panic cannot be had from outside, so this one test runs the server in the process.

use std::io::{BufRead, BufReader, Read, Write};

use serde_json::{Value, json};

const TRIGGER: &str = "# the review panics here";

pub(super) fn panic_if_asked(text: &str) {
    assert!(!text.contains(TRIGGER), "a panic, on purpose");
}

fn next_diagnostics(from_server: &mut impl BufRead) -> Value {
    loop {
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            assert!(from_server.read_line(&mut header).unwrap() > 0, "the server has ended");
        }
        let length = header.trim().rsplit(' ').next().unwrap().parse().unwrap();
        let message: Value = serde_json::from_reader(from_server.take(length)).unwrap();
        if message["method"] == "textDocument/publishDiagnostics" {
            return message["params"]["diagnostics"].clone();
        }
    }
}

#[test]
fn a_panic_costs_one_review() {
    let folder = tempfile::tempdir().unwrap();
    git2::Repository::init(folder.path()).unwrap();
    let uri = tower_lsp::lsp_types::Url::from_file_path(folder.path().join("tools.yaml")).unwrap();
    let ((input, mut to_server), (from_server, output)) =
        (std::io::pipe().unwrap(), std::io::pipe().unwrap());
    std::thread::spawn(move || super::serve(input, output));
    let mut from_server = BufReader::new(from_server);
    let mut send = |mut message: Value| {
        message["jsonrpc"] = "2.0".into();
        write!(to_server, "Content-Length: {}\r\n\r\n{message}", message.to_string().len()).unwrap();
    };

    send(json!({"id": 1, "method": "initialize", "params": {"capabilities": {}}}));
    let document = json!({"uri": uri, "languageId": "yaml", "version": 1, "text": TRIGGER});
    send(json!({"method": "textDocument/didOpen", "params": {"textDocument": document}}));
    assert_eq!(next_diagnostics(&mut from_server)[0]["code"], "not-compared");

    let change = json!({"textDocument": {"uri": uri, "version": 2}, "contentChanges": [{"text": "a: 1"}]});
    send(json!({"method": "textDocument/didChange", "params": change}));
    assert_eq!(next_diagnostics(&mut from_server), json!([]));
}
