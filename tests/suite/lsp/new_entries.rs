//! Typing a tool or a parameter that the baseline does not have.

use serde_json::{Value, json};

use super::opened;
use crate::TOOLS;
use crate::support::editor::{Editor, codes};
use crate::support::repo::Repo;

const TOOLBOX: &str = "\
tools:
  find:
    kind: postgres-sql
    source: db
    description: Find rooms.
    statement: SELECT 1
    parameters:
      - {name: city, type: string}
#";

#[test]
fn findings_about_a_new_parameter_wait_for_a_pause_but_a_report_has_them() {
    let repo = Repo::with(&[("tools.yaml", TOOLBOX)]);
    let (mut editor, uri) = (Editor::in_repo(&repo), repo.uri("tools.yaml"));
    editor.open(&uri, &TOOLBOX.replace('#', "\n#"));
    for key in "      - name: floor\n        type: string".chars() {
        let found = editor.type_before(&uri, "\n#", key);
        assert!(!codes(&found).contains(&"required-param-added".to_owned()), "{}", editor.text(&uri));
    }
    assert_eq!(editor.report()["files"][0]["changes"][0]["rule"], "required-param-added");
    editor.wait_for(|message| message["params"]["diagnostics"][0]["code"] == "required-param-added");
}

#[test]
fn a_rename_by_one_keystroke_shows_at_once() {
    let (_repo, mut editor, uri) = opened();
    assert_eq!(codes(&editor.type_before(&uri, ": {type: integer}", 's')), ["param-renamed"]);
}

#[test]
fn a_key_at_the_wrong_indent_under_properties_removes_no_parameter() {
    let (_repo, mut editor, uri) = opened();
    for (indent, below) in [(6, "database: {"), (7, "database: {"), (6, "query: {"), (4, "order: {")] {
        let text = TOOLS
            .replace(&format!("        {below}"), &format!("{}limit:\n        {below}", " ".repeat(indent)));
        assert_eq!(codes(&editor.set_text(&uri, &text)), ["not-compared"], "{text}");
    }
}

#[test]
fn a_view_and_the_lenses_never_show_a_half_typed_parameter() {
    let repo = Repo::with(&[("tools.yaml", TOOLBOX)]);
    let mut editor = Editor::with(json!({"initializationOptions": {"changesView": true}}));
    let uri = repo.uri("tools.yaml");
    editor.open(&uri, &TOOLBOX.replace('#', "\n#"));

    // An editor asks for both after each keystroke. The keys are not held up by waiting for diagnostics.
    let keys = "      - {name: floor, type: string, required: false}";
    for (column, key) in keys.chars().enumerate() {
        let cursor = json!({"line": 8, "character": column});
        editor.send_change(&uri, json!({"range": {"start": cursor, "end": cursor}, "text": key}));
        let requests = [
            ("toolwatch/report", json!({})),
            ("textDocument/codeLens", json!({"textDocument": {"uri": uri}})),
        ];
        for (method, params) in requests {
            let request = json!({"jsonrpc": "2.0", "id": format!("{method} {column}"), "method": method, "params": params});
            editor.send(&request.to_string());
        }
    }
    for column in 0..keys.len() {
        let mut answer = |method: &str| {
            editor.wait_for(|message| message["id"] == format!("{method} {column}"))["result"].take()
        };
        let file = answer("toolwatch/report")["repositories"][0]["files"][0].take();
        assert_eq!((&file["error"], &file["changes"][0]["severity"]), (&Value::Null, &json!("additive")));
        let title = answer("textDocument/codeLens")[0]["command"]["title"].to_string();
        assert!(title.starts_with("\"1 additive · ~") && title.contains(" tokens (+"), "{title}");
    }
}
