//! A fix that is not given says why.

use serde_json::{Value, json};

use crate::support::editor::{Editor, titled};
use crate::support::repo::Repo;
use crate::{TOOLS, renamed};

const JSON: &str = r#"[{"name": "find", "inputSchema": {"properties": {"a": {"type": "string"}}}}]"#;

/// For the first change of `path`. A client that does not ask for the cause gets null.
fn cause(editor: &mut Editor, path: &str, action: &str) -> String {
    let files = editor.report()["files"].take();
    let file = files.as_array().unwrap().iter().find(|file| file["path"] == path).unwrap();
    let mut params = json!({"uri": file["uri"], "action": action, "id": file["changes"][0]["id"]});
    assert_eq!(editor.request("toolwatch/fix", params.clone()), Value::Null);
    params["explain"] = json!(true);
    let response = editor.response("toolwatch/fix", params);
    response["error"]["message"].as_str().unwrap_or_else(|| panic!("{response}")).to_owned()
}

#[test]
fn accept_names_the_mistake_in_the_settings() {
    let repo = Repo::with(&[("tools.json", JSON)]);
    repo.write(".toolwatch.yaml", "\nexcludes: [a]\n");
    let actions =
        json!({"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}, "disabledSupport": true});
    let mut editor = Editor::with(json!({"capabilities": {"textDocument": {"codeAction": actions}}}));
    let uri = repo.uri("tools.json");
    let found = editor.open(&uri, &JSON.replace("string", "integer"));
    let cause = cause(&mut editor, "tools.json", "accept");
    assert!(cause.starts_with(".toolwatch.yaml:2: ") && cause.contains("excludes"), "{cause}");
    assert_eq!(titled(&editor.actions(&uri, &found[0]), "Accept")["disabled"]["reason"], cause);
}

#[test]
fn a_latin_1_prompt_is_named_whether_it_is_closed_or_was_opened_as_utf_8() {
    let prompt = b"Caf\xe9: call `execute_sql`.\n";
    let repo = Repo::with(&[("tools.yaml", TOOLS)]);
    repo.write("prompt.md", prompt);
    repo.commit();
    repo.write("tools.yaml", TOOLS.replace("execute_sql", "run_sql"));
    let mut editor = Editor::in_repo(&repo);
    let when_closed = cause(&mut editor, "tools.yaml", "updateReferences");
    assert!(when_closed.starts_with("prompt.md:1: the file is not UTF-8"), "{when_closed}");
    editor.open(&repo.uri("prompt.md"), &String::from_utf8_lossy(prompt));
    assert_eq!(cause(&mut editor, "prompt.md", "revert"), when_closed);
}

#[test]
fn a_syntax_error_is_named() {
    let repo = Repo::with(&[("tools.yaml", TOOLS)]);
    let (mut editor, uri) = (Editor::in_repo(&repo), repo.uri("tools.yaml"));
    editor.open(&uri, &renamed());
    editor.type_over(&uri, "Run a", "[Run a");
    assert!(cause(&mut editor, "tools.yaml", "revert").starts_with("tools.yaml:"));
}

#[test]
fn a_deleted_utf_16_file_is_not_brought_back_as_utf_8() {
    let repo = Repo::new();
    repo.write(
        "tools.yaml",
        Vec::from_iter(format!("\u{feff}{TOOLS}").encode_utf16().flat_map(u16::to_le_bytes)),
    );
    repo.commit();
    repo.remove("tools.yaml");
    assert!(cause(&mut Editor::in_repo(&repo), "tools.yaml", "revertAll").contains("git restore"));
}
