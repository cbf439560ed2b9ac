//! Revert and Withdraw leave nothing behind that has no use.

use serde_json::{Value, json};

use crate::support::editor::{Editor, apply_on_disk};
use crate::support::repo::Repo;
use crate::{PROMPT, TOOLS, renamed};

const JSON: &str = r#"[{"name": "find", "inputSchema": {"properties": {"a": {"type": "string"}}}}]"#;

/// Applies the action to the first change that is reported for `path`.
fn apply(editor: &mut Editor, path: &str, action: &str) {
    let files = editor.report()["files"].take();
    let file = files.as_array().unwrap().iter().find(|file| file["path"] == path).unwrap();
    let params =
        json!({"uri": file["uri"], "action": action, "id": file["changes"][0]["id"], "explain": true});
    apply_on_disk(&editor.request("toolwatch/fix", params));
}

#[test]
fn reverting_an_accepted_change_removes_its_acceptance_and_those_of_its_stale_mentions() {
    let repo = Repo::with(&[("tools.yaml", TOOLS), ("prompt.md", PROMPT)]);
    let mut editor = Editor::in_repo(&repo);
    repo.write("tools.yaml", renamed());
    apply(&mut editor, "tools.yaml", "accept");
    apply(&mut editor, "prompt.md", "accept");
    assert_eq!(repo.read("tools.yaml").matches("toolwatch: accept").count(), 2);
    apply(&mut editor, "tools.yaml", "revert");
    assert_eq!(repo.git("status --short"), "");
}

#[test]
fn a_revert_keeps_the_acceptances_of_other_changes_and_of_earlier_commits() {
    let committed = format!("# toolwatch: accept param-renamed execute_sql database -- long ago\n{TOOLS}");
    let repo = Repo::with(&[("tools.yaml", &committed)]);
    let mut editor = Editor::in_repo(&repo);
    let narrowed =
        committed.replace(", late", "") + "# toolwatch: accept enum-narrowed refund reason -- unused\n";
    repo.write("tools.yaml", narrowed.replace("database: ", "db: ").replace("[database", "[db"));
    apply(&mut editor, "tools.yaml", "revert");
    assert_eq!(repo.read("tools.yaml"), narrowed);
}

#[test]
fn the_settings_are_as_they_were_once_their_last_acceptance_is_gone() {
    for settings in ["", "# Ours.\n", "exclude: [old/**]\n"] {
        for action in ["withdraw", "revert"] {
            let repo = Repo::with(&[("tools.json", JSON), (".toolwatch.yaml", settings)]);
            let mut editor = Editor::in_repo(&repo);
            repo.write("tools.json", JSON.replace("string", "integer"));
            apply(&mut editor, "tools.json", "accept");
            assert!(repo.read(".toolwatch.yaml").contains("type-changed"));
            apply(&mut editor, "tools.json", action);
            assert_eq!(repo.read(".toolwatch.yaml"), settings, "{action}");
        }
    }
}

#[test]
fn reverting_the_only_tool_of_a_new_file_leaves_it_empty() {
    let repo = Repo::with(&[("tools.yaml", TOOLS)]);
    let mut editor = Editor::in_repo(&repo);
    repo.write("new.yaml", "tools:\n  - {name: ping, input_schema: {type: object}}\n");
    apply(&mut editor, "new.yaml", "revert");
    assert_eq!(repo.read("new.yaml"), "");
}

#[test]
fn a_fix_that_is_asked_for_twice_is_null_the_second_time() {
    let repo = Repo::with(&[("tools.yaml", TOOLS)]);
    let mut editor = Editor::in_repo(&repo);
    repo.write("tools.yaml", renamed());
    let id = editor.report()["files"][0]["changes"][0]["id"].take();
    for action in ["accept", "withdraw", "revert"] {
        let params = json!({"uri": repo.uri("tools.yaml"), "action": action, "id": id, "explain": true});
        apply_on_disk(&editor.request("toolwatch/fix", params.clone()));
        assert_eq!(editor.request("toolwatch/fix", params), Value::Null, "{action}");
    }
    assert_eq!(repo.read("tools.yaml"), TOOLS);
}
