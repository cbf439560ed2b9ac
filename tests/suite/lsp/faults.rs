//! What the server must outlive, and what it must not.

use serde_json::json;

use super::opened;
use crate::support::editor::{Editor, codes};
use crate::{TOOLS, renamed};

#[test]
fn it_exits_with_0_after_shutdown_and_1_without_while_its_input_is_open() {
    for (shuts_down, status) in [(true, 0), (false, 1)] {
        let (_repo, mut editor, _) = opened();
        if shuts_down {
            assert_eq!(editor.request("shutdown", json!(null)), json!(null));
        }
        editor.send(r#"{"jsonrpc": "2.0", "method": "exit"}"#);
        assert_eq!(editor.exit_status(), Some(status));
    }
}

#[test]
fn it_exits_when_its_input_ends() {
    let (_repo, mut editor, _) = opened();
    drop(editor.process.stdin.take());
    assert_eq!(editor.exit_status(), Some(1));
}

#[test]
#[cfg(unix)]
fn it_exits_when_its_client_dies_though_the_pipe_stays_open() {
    let mut client = std::process::Command::new("sleep").arg("600").spawn().unwrap();
    let mut editor = Editor::with(json!({"processId": client.id()}));
    client.kill().unwrap();
    client.wait().unwrap();
    assert_eq!(editor.exit_status(), Some(1));
}

#[test]
fn it_outlives_malformed_frames() {
    let (_repo, mut editor, uri) = opened();
    editor.write(b"Content-Length: x\r\n\r\n\xff\x00\nContent-Length: 2\r\n\r\n{\"a\": 1}");
    for body in
        ["{", "[]", "null", "", r#"{"id": 7}"#, r#"{"jsonrpc": "2.0", "method": "textDocument/didChange"}"#]
    {
        editor.send(body);
    }
    assert_eq!(editor.response("no/such", json!({}))["error"]["code"], -32601);
    assert_eq!(editor.response("textDocument/hover", json!(5))["error"]["code"], -32602);
    assert_eq!(codes(&editor.set_text(&uri, &renamed())), ["param-renamed"]);
}

#[test]
fn a_lone_surrogate_keeps_the_buffer_in_step() {
    let (_repo, mut editor, uri) = opened();
    let text = TOOLS.replace("{type: integer}", "{x-a: '§', type: integer}");
    editor.documents.insert(uri.clone(), (2, text.clone()));
    let params = json!({"textDocument": {"uri": uri, "version": 2}, "contentChanges": [{"text": text}]});
    let message = json!({"jsonrpc": "2.0", "method": "textDocument/didChange", "params": params});
    editor.send(&message.to_string().replace('§', "\\ud83d"));
    let found = editor.type_over(&uri, "integer", "string");
    assert_eq!(
        (codes(&found), editor.under(&uri, &found[0])),
        (vec!["type-changed".to_owned()], "string".to_owned())
    );
}

#[test]
fn an_edit_outside_the_document_lands_at_its_nearest_end() {
    let (_repo, mut editor, uri) = opened();
    let (far, before) =
        (json!({"line": 9_007_199_254_740_991_u64, "character": 7}), json!({"line": -1, "character": -1}));
    editor
        .send_change(&uri, json!({"range": {"start": far, "end": far}, "text": "      required: [order]\n"}));
    editor.send_change(&uri, json!({"range": {"start": before, "end": before}, "text": "# first\n"}));
    assert_eq!(codes(&editor.diagnostics(&uri)), ["param-now-required"]);
    editor.send_change(&uri, json!({"range": {"start": far, "end": before}, "text": TOOLS}));
    assert!(editor.diagnostics(&uri).is_empty());
}

#[test]
fn requests_about_closed_and_other_documents_get_empty_answers() {
    let (_repo, mut editor, uri) = opened();
    let found = editor.set_text(&uri, &renamed());
    editor.close(&uri);
    editor.send_typing(&uri, "integer", "string");
    editor.open("git:/tools.yaml?ref=HEAD", TOOLS);
    for uri in [uri.as_str(), "git:/tools.yaml?ref=HEAD"] {
        assert!(editor.actions(uri, &found[0]).is_empty() && editor.lenses(uri).is_empty());
        assert_eq!(editor.hover(uri, "execute_sql"), None);
    }
}

#[test]
fn after_a_thousand_edits_at_once_the_last_diagnostics_are_right() {
    let (_repo, mut editor, uri) = opened();
    let mut name = "database".to_owned();
    for step in 0..1000 {
        let next = if step % 7 == 3 { format!("[n{step}") } else { format!("n{step}") };
        editor.send_typing(&uri, &format!(" {name}:"), &format!(" {next}:"));
        name = next;
    }
    let found = editor.diagnostics(&uri);
    assert_eq!((codes(&found), editor.under(&uri, &found[0])), (vec!["param-renamed".to_owned()], name));
    assert!(editor.backlog.iter().filter_map(|message| message["params"]["version"].as_i64()).is_sorted());
}

/// Git hangs on one repository, until the test lets it go on.
#[test]
#[cfg(unix)]
fn a_slow_file_does_not_delay_another_buffer() {
    use std::os::unix::fs::PermissionsExt;

    use crate::support::repo::Repo;

    let (slow, quick) = (Repo::with(&[("old.yaml", TOOLS)]), Repo::with(&[("tools.yaml", TOOLS)]));
    slow.git("mv old.yaml new.yaml");
    let (stand_in, path) = (slow.at("../bin"), std::env::var("PATH").unwrap());
    stand_in.write("git", format!("#!/bin/sh\nwhile [ -d ../bin ] && [ ! -e ../bin/go ]; do sleep 0.05; done\nPATH='{path}' exec git \"$@\"\n"));
    std::fs::set_permissions(stand_in.path("git"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let mut server = crate::support::editor::server();
    server.env("PATH", format!("{}:{path}", stand_in.root.display()));

    let mut editor = Editor::spawn(server, json!({}));
    editor.send_open(&slow.uri("new.yaml"), &renamed());
    assert_eq!(codes(&editor.open(&quick.uri("tools.yaml"), &renamed())), ["param-renamed"]);
    assert!(editor.backlog.is_empty());
    stand_in.write("go", "");
    assert_eq!(codes(&editor.diagnostics(&slow.uri("new.yaml"))), ["param-renamed"]);
}
