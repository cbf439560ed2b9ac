//! Code actions other than the revert of one change.

use serde_json::{Value, json};

use super::opened;
use crate::TOOLS;
use crate::support::editor::{Editor, apply_edits, codes, titled};
use crate::support::repo::Repo;

const JSON: &str = r#"[{"name": "find", "inputSchema": {"properties": {"a": {"type": "string"}}}}]"#;

fn with_other_edits(text: &str) -> String {
    text.replace("Run a query.", "Run one query.  # reworded") + "  - {name: ping, input_schema: {}}\n"
}

#[test]
fn revert_tool_and_revert_all_keep_every_other_edit() {
    let (_repo, mut editor, uri) = opened();
    let broken = TOOLS
        .replace(" ONLY after the customer confirms.", "")
        .replace(", late", "")
        .replace("database", "db");
    let found = editor.set_text(&uri, &with_other_edits(&broken));
    assert_eq!(codes(&found), ["enum-narrowed", "imperative-removed", "param-renamed"]);
    let actions = editor.actions(&uri, &found[1]);
    assert_eq!(actions.iter().filter(|action| action["isPreferred"] == true).count(), 1);
    assert!(actions.iter().all(|action| action["kind"] == "quickfix"));
    assert_eq!(editor.edited(&uri, &titled(&actions, "Revert all")["edit"]), with_other_edits(TOOLS));
    assert_eq!(codes(&editor.choose(&uri, &found[1], "Revert tool `refund`")), ["param-renamed"]);
}

#[test]
fn an_emptied_buffer_comes_back_whole() {
    let (_repo, mut editor, uri) = opened();
    let found = editor.set_text(&uri, "");
    assert_eq!(codes(&found), ["tool-removed", "tool-removed"]);
    editor.choose(&uri, &found[0], "Revert all");
    assert_eq!(editor.text(&uri), TOOLS);
}

#[test]
fn an_emptied_json_file_comes_back_as_json() {
    let (repo, mut editor) = (Repo::with(&[("tools.json", JSON)]), Editor::start());
    let uri = repo.uri("tools.json");
    let found = editor.open(&uri, "");
    titled(&editor.actions(&uri, &found[0]), "Accept removal of `find` (in .toolwatch.yaml)");
    editor.choose(&uri, &found[0], "Revert");
    assert_eq!(editor.text(&uri), JSON);
}

#[test]
fn actions_are_offered_for_a_diagnostic_in_the_context_and_not_on_other_lines() {
    let (_repo, mut editor, uri) = opened();
    let found = editor.type_over(&uri, "database", "db");
    let top = json!({"start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 0}});
    let mut count = |context: Value| {
        let params = json!({"textDocument": {"uri": uri}, "range": top, "context": context});
        editor.request("textDocument/codeAction", params).as_array().unwrap().len()
    };
    assert_eq!(count(json!({"diagnostics": []})), 0);
    assert_eq!(count(json!({"diagnostics": found})), 3);
    assert_eq!(count(json!({"diagnostics": found, "only": ["source.fixAll"]})), 0);
}

#[test]
fn a_client_without_versioned_edits_gets_plain_ones() {
    let (repo, mut editor) =
        (Repo::with(&[("my tools.yaml", TOOLS)]), Editor::with(json!({"capabilities": {}})));
    let uri = repo.uri("my tools.yaml");
    let found = editor.open(&uri, &crate::renamed());
    let actions = editor.actions(&uri, &found[0]);
    assert_eq!(apply_edits(&crate::renamed(), &actions[0]["edit"]["changes"][&uri]), TOOLS);
}

#[test]
fn each_compatible_way_keeps_the_edit_and_breaks_nothing() {
    let (_repo, mut editor, uri) = opened();
    let required =
        TOOLS.replace("      required: [", "        limit: {type: integer}\n      required: [limit, ");
    for (text, title, kept) in [
        (required, "Make `limit` optional", "limit: {type: integer}"),
        (crate::renamed(), "Keep `database` beside `db`", "db: {type: string}"),
        (TOOLS.replace("late", "delayed"), "Keep `late`", "delayed"),
        (TOOLS.replace("name: refund", "name: pay_back"), "Keep `refund`", "name: pay_back"),
    ] {
        let found = editor.set_text(&uri, &text);
        assert!(editor.choose(&uri, &found[0], title).iter().all(|left| left["severity"] != 1), "{title}");
        assert!(editor.text(&uri).contains(kept), "{}", editor.text(&uri));
    }
}

#[test]
fn an_acceptance_holds_only_while_it_is_new() {
    let (repo, mut editor, uri) = opened();
    let found = editor.type_over(&uri, "damaged, late", "damaged, other");
    assert!(editor.choose(&uri, &found[0], "Accept").is_empty());
    assert!(editor.text(&uri).contains("  # toolwatch: accept enum-narrowed refund reason"));

    let unused = editor.type_over(&uri, "damaged, other", "damaged, late");
    assert_eq!((codes(&unused), &unused[0]["severity"]), (vec!["unused-acceptance".to_owned()], &json!(4)));

    repo.write("tools.yaml", editor.text(&uri));
    repo.commit();
    assert!(editor.diagnostics(&uri).is_empty());
    assert_eq!(codes(&editor.type_over(&uri, "damaged, late", "damaged")), ["enum-narrowed"]);
}

#[test]
fn for_json_the_acceptance_goes_into_the_settings() {
    let (repo, mut editor) = (Repo::with(&[("api/tools.json", JSON)]), Editor::start());
    let (uri, settings) = (repo.uri("api/tools.json"), repo.uri(".toolwatch.yaml"));
    let found = editor.open(&uri, &JSON.replace("string", "integer"));
    let steps = titled(&editor.actions(&uri, &found[0]), "Accept")["edit"]["documentChanges"].clone();
    assert_eq!((&steps[0]["kind"], &steps[0]["uri"]), (&json!("create"), &json!(settings)));
    let written = apply_edits("", &steps[1]["edits"]);
    assert!(written.starts_with("accept:\n  - api/tools.json type-changed find a"), "{written}");

    // It counts before it is saved.
    assert!(editor.open(&settings, &written).is_empty());
    assert!(editor.diagnostics(&uri).is_empty());
    let found = editor.type_over(&uri, "find", "seek");
    let edit = titled(&editor.actions(&uri, &found[0]), "Accept")["edit"].clone();
    assert_eq!(editor.edited(&settings, &edit).matches("\n  - api/tools.json ").count(), 2);
}
