//! Names that are left behind, references and rename.

use serde_json::{Value, json};

use crate::support::editor::{Editor, apply_on_disk, position, titled};
use crate::support::repo::Repo;
use crate::{PROMPT, TOOLS};

const HANDLER: &str = "run(\"execute_sql\")\n";

fn opened(capabilities: Value) -> (Repo, Editor, String) {
    let repo = Repo::with(&[("tools.yaml", TOOLS), ("prompt.md", PROMPT), ("handler.py", HANDLER)]);
    let mut editor = Editor::with(json!({"capabilities": {"workspace": {"workspaceEdit": capabilities}}}));
    let uri = repo.uri("tools.yaml");
    editor.open(&uri, TOOLS);
    (repo, editor, uri)
}

fn at(uri: &str, word: &str) -> Value {
    let position = position(TOOLS, TOOLS.find(word).unwrap());
    json!({"textDocument": {"uri": uri}, "position": position, "context": {"includeDeclaration": false}, "newName": "run_sql"})
}

#[test]
fn a_stale_name_is_published_for_a_closed_file_and_updated_with_the_rename() {
    let (repo, mut editor, uri) = opened(json!({"documentChanges": true}));
    let prompt = repo.uri("prompt.md");
    let await_count = |editor: &mut Editor, count| {
        editor.wait_for(|message| {
            message["params"]["uri"] == *prompt
                && message["params"]["diagnostics"].as_array().map(Vec::len) == Some(count)
        })
    };
    let found = editor.type_over(&uri, "execute_sql", "run_sql");
    assert_eq!(await_count(&mut editor, 1)["params"]["diagnostics"][0]["code"], "stale-reference");
    let actions = editor.actions(&uri, &found[0]);
    assert_eq!(
        titled(&actions, "Revert")["diagnostics"][0]["relatedInformation"].as_array().unwrap().len(),
        2
    );
    apply_on_disk(&titled(&actions, "Update 1 reference")["edit"]);
    assert_eq!(repo.read("prompt.md"), PROMPT.replace("execute_sql", "run_sql"));
    editor.notify("workspace/didChangeWatchedFiles", json!({"changes": []}));
    await_count(&mut editor, 0);
}

#[test]
fn only_a_name_has_references() {
    let (_repo, mut editor, uri) = opened(json!({}));
    assert_eq!(
        editor.request("textDocument/references", at(&uri, "execute_sql")).as_array().unwrap().len(),
        2
    );
    assert_eq!(editor.request("textDocument/references", at(&uri, "database")).as_array().unwrap().len(), 1);
    for method in ["references", "prepareRename", "rename"] {
        assert_eq!(editor.request(&format!("textDocument/{method}"), at(&uri, "input_schema")), Value::Null);
    }
}

#[test]
fn code_is_renamed_only_for_a_client_that_asks_first() {
    for (capabilities, handler) in [
        (json!({"documentChanges": true}), HANDLER),
        (json!({"documentChanges": true, "changeAnnotationSupport": {}}), "run(\"run_sql\")\n"),
    ] {
        let (repo, mut editor, uri) = opened(capabilities);
        let edit = editor.request("textDocument/rename", at(&uri, "execute_sql"));
        assert_eq!(edit.to_string().contains("\"needsConfirmation\":true"), handler != HANDLER);
        apply_on_disk(&edit);
        assert_eq!(repo.read("handler.py"), handler);
        assert!(["tools.yaml", "prompt.md"].iter().all(|path| repo.read(path).contains("run_sql")));
    }
}
