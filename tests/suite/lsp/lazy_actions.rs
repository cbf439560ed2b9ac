//! Edits that a client asks for later, and requests that it gives up.

use serde_json::{Value, json};

use crate::support::editor::{Editor, titled};
use crate::support::repo::Repo;

/// All of the findings stand on one line.
fn narrowed(capabilities: Value) -> (Repo, Editor, String, Value) {
    let tools = String::from_iter((0..300).map(|n| {
        format!("  - {{name: job_{n}, inputSchema: {{properties: {{side: {{enum: *sides}}}}}}}}\n")
    }));
    let text = format!("sides: &sides [left, right]\ntools:\n{tools}");
    let repo = Repo::with(&[("tools.yaml", &text)]);
    let capabilities = json!({"textDocument": {"codeAction": capabilities}, "workspace": {"applyEdit": true, "workspaceEdit": {"documentChanges": true}}});
    let (mut editor, uri) = (Editor::with(json!({"capabilities": capabilities})), repo.uri("tools.yaml"));
    let first = editor.open(&uri, &text.replace(", right", "")).swap_remove(0);
    (repo, editor, uri, first)
}

fn literals() -> Value {
    json!({"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}})
}

#[test]
fn a_client_that_resolves_gets_the_costly_edits_when_it_asks() {
    let mut capabilities = literals();
    (capabilities["dataSupport"], capabilities["resolveSupport"]) =
        (json!(true), json!({"properties": ["edit"]}));
    let (repo, mut editor, uri, first) = narrowed(capabilities);
    let all = titled(&editor.actions(&uri, &first), "Revert all").clone();
    assert!(all["edit"].is_null());
    let resolved = editor.request("codeAction/resolve", all);
    assert_eq!(editor.edited(&uri, &resolved["edit"]), repo.read("tools.yaml"));
}

#[test]
fn any_other_client_gets_revert_and_revert_all_inline() {
    let (repo, mut editor, uri, first) = narrowed(literals());
    let actions = editor.actions(&uri, &first);
    for title in ["Revert enum", "Revert all"] {
        assert_eq!(editor.edited(&uri, &titled(&actions, title)["edit"]), repo.read("tools.yaml"));
    }
}

#[test]
fn a_client_without_literals_gets_commands() {
    let (repo, mut editor, uri, first) = narrowed(json!({}));
    let command = editor.actions(&uri, &first).swap_remove(0);
    editor.response(
        "workspace/executeCommand",
        json!({"command": command["command"], "arguments": command["arguments"]}),
    );
    let request = editor.wait_for(|message| message["method"] == "workspace/applyEdit");
    assert_eq!(editor.edited(&uri, &request["params"]["edit"]), repo.read("tools.yaml"));
}

#[test]
fn cancelled_requests_are_answered_as_such_and_diagnostics_go_on() {
    let (_repo, mut editor, uri, first) = narrowed(literals());
    let params =
        json!({"textDocument": {"uri": uri}, "range": first["range"], "context": {"diagnostics": []}});
    for id in 1000..1020 {
        editor.send(
            &json!({"jsonrpc": "2.0", "id": id, "method": "textDocument/codeAction", "params": params})
                .to_string(),
        );
    }
    (1000..1020).rev().for_each(|id| editor.notify("$/cancelRequest", json!({"id": id})));
    assert_eq!(editor.wait_for(|message| message["id"] == 1019)["error"]["code"], -32800);
    assert!(editor.type_over(&uri, "[left", "[right, left").is_empty());
}
