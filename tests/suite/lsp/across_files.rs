//! Findings and fixes in more than one file.

use serde_json::{Value, json};

use crate::support::editor::{Editor, apply_on_disk, codes, titled};
use crate::support::repo::Repo;
use crate::{TOOLS, renamed, without_refund};

fn fix(editor: &mut Editor, action: &str) -> Value {
    let file = editor.report()["files"][0].take();
    editor.request(
        "toolwatch/fix",
        json!({"uri": file["uri"], "action": action, "id": file["changes"][0]["id"]}),
    )
}

#[test]
fn an_unsaved_edit_to_a_schema_file_names_its_tools_and_is_reverted() {
    let tools = "tools:\n- {name: ship, inputSchema: {$ref: crate.json}}\n- {name: weigh, inputSchema: {$ref: crate.json}}\n";
    let schema = r#"{"properties": {"label": {"type": "string"}}}"#;
    let repo = Repo::with(&[("tools.yaml", tools), ("crate.json", schema)]);
    let (mut editor, uri) = (Editor::in_repo(&repo), repo.uri("crate.json"));
    editor.open(&uri, schema);
    let found = editor.type_over(&uri, "string", "integer");
    assert_eq!(codes(&found), ["type-changed"; 2]);
    assert!(found[0]["message"].as_str().unwrap().contains("also reaches"));
    assert!(editor.choose(&uri, &found[0], "Revert").is_empty());
    assert_eq!(editor.text(&uri), schema);
}

#[test]
fn a_tab_on_a_file_that_git_removed_does_not_hide_its_tools() {
    let repo = Repo::with(&[("tools.yaml", TOOLS)]);
    let mut editor = Editor::in_repo(&repo);
    editor.open(&repo.uri("tools.yaml"), TOOLS);
    repo.git("rm -q tools.yaml");
    let file = editor.report()["files"][0].take();
    assert_eq!((file["status"].as_str(), file["changes"].as_array().unwrap().len()), (Some("deleted"), 2));
}

#[test]
fn a_deleted_file_can_be_accepted_or_brought_back() {
    let repo = Repo::with(&[("tools.yaml", TOOLS)]);
    let mut editor = Editor::in_repo(&repo);
    repo.remove("tools.yaml");
    apply_on_disk(&fix(&mut editor, "accept"));
    assert_eq!(repo.run("check -f json").json()["breaking"], 1);
    apply_on_disk(&fix(&mut editor, "withdraw"));
    assert_eq!(repo.run("check -f json").json()["breaking"], 2);
    apply_on_disk(&fix(&mut editor, "revertAll"));
    assert_eq!(repo.read("tools.yaml"), TOOLS);
}

#[test]
fn a_client_that_cannot_create_files_is_offered_no_edit_that_needs_one() {
    let repo = Repo::with(&[("tools.yaml", TOOLS)]);
    let mut editor = Editor::with(json!({"rootUri": repo.uri(""), "capabilities": {}}));
    repo.remove("tools.yaml");
    assert_eq!([fix(&mut editor, "revertAll"), fix(&mut editor, "accept")], [Value::Null, Value::Null]);
}

#[test]
fn reverting_a_move_leaves_the_tool_in_one_file() {
    let repo = Repo::with(&[("tools.yaml", TOOLS)]);
    let mut editor = Editor::in_repo(&repo);
    repo.write("tools.yaml", without_refund());
    repo.write("z.yaml", format!("tools:\n{}", &TOOLS[without_refund().len()..]));
    apply_on_disk(&fix(&mut editor, "revert"));
    assert_eq!([repo.read("tools.yaml"), repo.read("z.yaml")], [TOOLS, ""]);
}

#[test]
fn reverting_a_move_keeps_the_edits_and_deletes_no_file() {
    let repo = Repo::with(&[("tools.yaml", TOOLS)]);
    let mut editor = Editor::in_repo(&repo);
    let edited = TOOLS.replace("Refund an order.", "Refund one order.");
    repo.write("tools.yaml", without_refund());
    repo.write("z.yaml", format!("# Money.\ntools:\n{}", &edited[without_refund().len()..]));
    let edit = fix(&mut editor, "revert");
    assert!(edit["documentChanges"].as_array().unwrap().iter().all(|step| step["kind"].is_null()), "{edit}");
    apply_on_disk(&edit);
    assert!(repo.read("tools.yaml").contains("Refund one order."));
    assert_eq!(repo.read("z.yaml"), "# Money.\n");
}

#[test]
fn a_deleted_file_comes_back_with_its_line_ends_and_its_bom() {
    let crlf = TOOLS.replace('\n', "\r\n");
    for text in [format!("\u{feff}{TOOLS}"), format!("\u{feff}{crlf}"), crlf] {
        let repo = Repo::with(&[("tools.yaml", &text)]);
        let mut editor = Editor::in_repo(&repo);
        repo.remove("tools.yaml");
        apply_on_disk(&fix(&mut editor, "revertAll"));
        assert_eq!(repo.read("tools.yaml"), text);
    }
}

#[test]
fn a_renamed_or_deleted_definition_is_marked_and_reverted_in_its_file() {
    let tools =
        "tools:\n- {name: ship, inputSchema: {properties: {to: {$ref: 'defs.yaml#/$defs/Address'}}}}\n";
    let definitions = "$defs:\n  Weight: {type: number}\n  Address: {type: string}\n";
    let repo = Repo::with(&[("tools.yaml", tools), ("defs.yaml", definitions)]);
    let (mut editor, uri) = (Editor::in_repo(&repo), repo.uri("defs.yaml"));
    editor.open(&uri, definitions);
    for (old, new, marked) in [("Address", "Place", "Place"), ("  Address: {type: string}\n", "", "$defs")] {
        let found = editor.type_over(&uri, old, new);
        assert_eq!(codes(&found), ["invalid-schema"]);
        assert_eq!(editor.under(&uri, &found[0]), marked);
        assert!(editor.choose(&uri, &found[0], "Revert").is_empty());
        assert_eq!(editor.text(&uri), definitions);
    }
}

#[test]
fn a_closed_prompt_that_is_mended_on_disk_loses_its_warning_with_no_word_from_the_client() {
    let repo = Repo::with(&[("tools.yaml", TOOLS), ("prompt.md", crate::PROMPT)]);
    repo.write("tools.yaml", TOOLS.replace("execute_sql", "run_sql"));
    let (mut editor, prompt) = (Editor::in_repo(&repo), repo.uri("prompt.md"));
    editor.wait_for(|message| {
        message["params"]["uri"] == prompt && message["params"]["diagnostics"][0]["code"] == "stale-reference"
    });
    repo.write("prompt.md", crate::PROMPT.replace("execute_sql", "run_sql"));
    editor.wait_for(|message| {
        message["params"]["uri"] == prompt && message["params"]["diagnostics"] == json!([])
    });
}

#[test]
fn accept_all_passes_the_gate_and_withdraw_takes_one_back() {
    let repo = Repo::with(&[("tools.yaml", TOOLS)]);
    let (mut editor, uri) = (Editor::start(), repo.uri("tools.yaml"));
    let found = editor.open(&uri, &renamed().replace(", late", ""));
    assert!(editor.choose(&uri, &found[0], "Accept all").is_empty());
    repo.write("tools.yaml", editor.text(&uri));
    assert_eq!(repo.run("check").status, 0);
    let line = editor.text(&uri).lines().position(|line| line.contains("db: {")).unwrap();
    let actions = editor.actions(&uri, &json!({"range": {"start": {"line": line}}}));
    let withdrawn = editor.edited(&uri, &titled(&actions, "Withdraw")["edit"]);
    assert_eq!(codes(&editor.set_text(&uri, &withdrawn)), ["param-renamed"]);
}
