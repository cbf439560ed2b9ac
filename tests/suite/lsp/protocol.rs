//! What LSP 3.17 asks of every server.

use serde_json::{Value, json};

use crate::support::editor::{Editor, codes};
use crate::support::repo::Repo;
use crate::{TOOLS, renamed};

fn hover_kind(capabilities: Value) -> Value {
    let repo = Repo::with(&[("tools.yaml", TOOLS)]);
    let (uri, mut editor) = (repo.uri("tools.yaml"), Editor::with(json!({"capabilities": capabilities})));
    let position = editor.open(&uri, &renamed())[0]["range"]["start"].take();
    let params = json!({"textDocument": {"uri": uri}, "position": position});
    editor.request("textDocument/hover", params)["contents"]["kind"].take()
}

#[test]
fn unknown_capabilities_are_ignored_and_those_beside_them_are_kept() {
    let capabilities = json!({
        "general": {"positionEncodings": ["utf-7", 8, "utf-8"], "markdown": 3},
        "workspace": {
            "workspaceEdit": {"resourceOperations": ["copy", "create"], "failureHandling": "retry"},
            "symbol": {"symbolKind": {"valueSet": [1, 999, "many"]}},
        },
        "textDocument": {
            "hover": {"contentFormat": ["asciidoc", "plaintext", "markdown"]},
            "foldingRange": {"foldingRangeKind": {"valueSet": ["comment", "heredoc"]}},
            "semanticTokens": {"requests": {"full": "sometimes"}},
        },
        "window": "none",
    });
    let editor = Editor::with(json!({"capabilities": capabilities, "trace": "compact"}));
    assert_eq!(editor.capabilities["positionEncoding"], "utf-8");
    assert_eq!(hover_kind(capabilities), "plaintext");
}

#[test]
fn a_hover_has_the_format_that_the_client_lists_first() {
    for formats in [["plaintext", "markdown"], ["markdown", "plaintext"]] {
        assert_eq!(hover_kind(json!({"textDocument": {"hover": {"contentFormat": formats}}})), formats[0]);
    }
}

#[test]
fn an_unknown_request_is_refused_and_an_unknown_notification_ignored() {
    let mut editor = Editor::start();
    editor.notify("$/unknown", json!({}));
    editor.notify("$/setTrace", json!({"value": "compact"}));
    for method in ["$/unknown", "unknown"] {
        assert_eq!(editor.response(method, json!({}))["error"]["code"], -32601, "{method}");
    }
    assert!(editor.backlog.iter().all(|message| message.get("error").is_none()), "{:?}", editor.backlog);
}

#[test]
fn the_settings_are_pulled_at_start_and_null_keeps_the_initialization_options() {
    let repo = Repo::with(&[("tools.yaml", TOOLS)]);
    let (uri, edited) = (repo.uri("tools.yaml"), TOOLS.replace("Run a", "Run one"));
    for (at_start, pulled) in [(false, json!({"hints": true})), (true, Value::Null)] {
        let mut editor = Editor::with(json!({
            "capabilities": {"workspace": {"configuration": true}},
            "initializationOptions": {"hints": at_start},
        }));
        editor.settings = json!({"toolwatch": pulled});
        editor.wait_for(|message| message["method"] == "workspace/configuration");
        // A round trip, so that the answer is taken in before the file is opened.
        editor.request("toolwatch/report", json!({}));
        assert_eq!(codes(&editor.open(&uri, &edited)), ["description-edited"], "{pulled}");
    }
}
