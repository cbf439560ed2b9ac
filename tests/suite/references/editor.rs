//! Renames in the editor that reach across files, and their reverts.

use serde_json::{Value, json};

use super::reach::{edit, stale_places};
use crate::support::editor::{Editor, apply_on_disk, position};
use crate::support::repo::Repo;

/// The edit that F2 gives on the first `word` in a file.
fn rename(repo: &Repo, editor: &mut Editor, path: &str, word: &str, name: &str) -> Value {
    let (uri, text) = (repo.uri(path), repo.read(path));
    editor.open(&uri, &text);
    let at = position(&text, text.find(word).unwrap());
    let edit = editor.request(
        "textDocument/rename",
        json!({"textDocument": {"uri": uri}, "position": at, "newName": name}),
    );
    editor.close(&uri);
    edit
}

/// Applies an action of the first change of this rule.
fn apply_fix(repo: &Repo, rule: &str, action: &str) {
    let mut editor = Editor::in_repo(repo);
    let report = editor.report();
    for file in report["files"].as_array().unwrap() {
        if let Some(change) = file["changes"].as_array().unwrap().iter().find(|change| change["rule"] == rule)
        {
            let params = json!({"uri": file["uri"], "action": action, "id": change["id"]});
            return apply_on_disk(&editor.request("toolwatch/fix", params));
        }
    }
    panic!("no {rule} in {report}");
}

#[test]
fn a_revert_takes_back_the_mentions_of_a_rename() {
    let tools = "tools:
  - name: lookup_order
    description: Find an order by its number. lookup_order needs `order_id` in full.
    command: orders ${order_id}
    inputSchema: {properties: {order_id: {type: string, description: The number.}}}
toolsets: {desk: [lookup_order]}
";
    let repo = Repo::with(&[
        ("tools.yaml", tools),
        ("prompt.md", "Call lookup_order with order_id.\r\n"),
        ("settings.json", "[\"mcp__shop__lookup_order\"]"),
        ("a.jsonl", r#"{"type": "tool_use", "id": "1", "name": "lookup_order", "input": {"order_id": "1"}}"#),
        ("handler.py", "if name == \"lookup_order\":\n    find(args[\"order_id\"])\n"),
    ]);
    let renames = [
        ("lookup_order --to find_order", "tool-renamed"),
        ("lookup_order order_id --to order_no", "param-renamed"),
    ];
    for (arguments, rule) in renames {
        for action in ["revert", "revertAll"] {
            repo.run(&format!("rename {arguments} --unsure"));
            assert_eq!(
                repo.git("diff --name-only").lines().count(),
                if rule == "tool-renamed" { 5 } else { 4 }
            );
            apply_fix(&repo, rule, action);
            assert_eq!(repo.git("diff"), "", "{action} of {rule}");
        }
    }
}

#[test]
fn a_tool_in_one_file_for_each_provider_is_renamed_in_both() {
    let schema = r#"{"type": "object", "properties": {"id": {"type": "string"}}}"#;
    let openai =
        format!(r#"[{{"type": "function", "function": {{"name": "find_user", "parameters": {schema}}}}}]"#);
    let anthropic = format!(r#"[{{"name": "find_user", "input_schema": {schema}}}]"#);
    let files = [("openai.json", &*openai), ("anthropic.json", &*anthropic), ("a.md", "Call find_user.\n")];
    let repo = Repo::with(&files);
    let mut editor = Editor::in_repo(&repo);
    apply_on_disk(&rename(&repo, &mut editor, "openai.json", "find_user", "get_user"));
    for (path, text) in files {
        assert_eq!(repo.read(path), text.replace("find_user", "get_user"));
    }
    // The second copy may follow later, too.
    repo.git("checkout -q anthropic.json");
    repo.commit();
    apply_on_disk(&rename(&repo, &mut Editor::in_repo(&repo), "anthropic.json", "find_user", "get_user"));
    assert!(repo.read("anthropic.json").contains("get_user"));
}

#[test]
fn a_parameter_in_a_shared_file_is_renamed_and_updated_for_every_tool() {
    let files = [
        ("page.json", r#"{"properties": {"max_rows": {"type": "integer", "description": "How many."}}}"#),
        (
            "a.yaml",
            "tools:\n  - {name: list_users, inputSchema: {$ref: page.json}}\n  - {name: list_teams, inputSchema: {$ref: page.json}}\n",
        ),
        (
            "b.yaml",
            "tools:\n  - {name: list_orders, description: Mind max_rows., inputSchema: {$ref: page.json}}\n",
        ),
        ("a.md", "Give list_users max_rows.\n\nGive list_teams max_rows.\n\nGive list_orders max_rows.\n"),
    ];
    let repo = Repo::with(&files);
    let assert_renamed = || {
        for (path, text) in files {
            assert_eq!(repo.read(path), text.replace("max_rows", "max_items"));
        }
    };
    apply_on_disk(&rename(&repo, &mut Editor::in_repo(&repo), "page.json", "max_rows", "max_items"));
    assert_renamed();

    repo.git("checkout -q .");
    edit(&repo, "page.json", "max_rows", "max_items");
    assert_eq!(stale_places(&repo).len(), 4);
    apply_fix(&repo, "param-renamed", "updateReferences");
    assert_renamed();

    apply_fix(&repo, "param-renamed", "revert");
    assert_eq!(repo.git("diff"), "");
}

#[test]
fn the_editor_asks_about_unsure_places_and_names_what_it_leaves() {
    let repo = Repo::with(&[
        ("tools.yaml", "tools:\n  - {name: find_user, inputSchema: {}}\n"),
        ("limits.yaml", "# Call find_user seldom.\nlimits: {find_user: 10}\n"),
        ("vendor/a.md", "Call find_user.\n"),
    ]);
    let asks = json!({"documentChanges": true, "changeAnnotationSupport": {}});
    let mut editor = Editor::with(json!({"capabilities": {"workspace": {"workspaceEdit": asks}}}));
    let edit = rename(&repo, &mut editor, "tools.yaml", "find_user", "get_user");
    let mut documents = edit["documentChanges"].as_array().unwrap().iter();
    let limits =
        documents.find(|document| document["textDocument"]["uri"] == *repo.uri("limits.yaml")).unwrap();
    let is_asked: Vec<bool> =
        limits["edits"].as_array().unwrap().iter().map(|edit| edit["annotationId"].is_string()).collect();
    assert_eq!(is_asked, [false, true]);
    let message = editor.wait_for(|message| message["method"] == "window/showMessage");
    assert!(message["params"]["message"].as_str().unwrap().ends_with("vendor/a.md:1"), "{message}");
}
