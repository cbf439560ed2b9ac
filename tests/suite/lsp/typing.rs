//! Diagnostics while a buffer is edited.

use serde_json::json;

use super::opened;
use crate::support::editor::{Editor, codes};
use crate::support::repo::Repo;
use crate::{TOOLS, renamed};

#[test]
fn a_rename_shows_on_its_key_and_reverts_to_the_committed_bytes() {
    let (_repo, mut editor, uri) = opened();
    let found = editor.type_over(&uri, "database", "db");
    assert_eq!(codes(&found), ["param-renamed"]);
    assert_eq!((&found[0]["source"], &found[0]["severity"]), (&json!("toolwatch"), &json!(1)));
    assert_eq!(editor.under(&uri, &found[0]), "db");
    assert!(
        found[0]["message"].as_str().unwrap().starts_with("execute_sql: parameter renamed `database` → `db`")
    );
    assert!(editor.choose(&uri, &found[0], "Revert").is_empty());
    assert_eq!(editor.text(&uri), TOOLS);
}

#[test]
fn other_files_new_files_and_files_outside_git_are_quiet() {
    let (repo, outside) = (Repo::with(&[("values.yaml", "a: 1\n"), ("tools.yaml", TOOLS)]), Repo::folder());
    let mut editor = Editor::start();
    for (uri, text) in [
        (repo.uri("values.yaml"), "a: {{ .Values.b }\n"),
        (repo.uri("new.yaml"), TOOLS),
        (repo.uri("half-typed.yaml"), &format!("{TOOLS}  - [")),
        (outside.uri("tools.yaml"), TOOLS),
        ("untitled:Untitled-1".to_owned(), TOOLS),
    ] {
        assert!(editor.open(&uri, text).is_empty(), "{uri}");
    }
    assert!(editor.backlog.iter().all(|message| !message["method"].to_string().contains("window/")));
}

#[test]
fn a_buffer_that_does_not_parse_keeps_its_findings_and_gets_no_edit() {
    let (_repo, mut editor, uri) = opened();
    editor.type_over(&uri, "database", "db");
    editor.type_over(&uri, "Run a query.", "[Run\n\n");
    let found = editor.type_over(&uri, "integer", "string");
    assert_eq!(codes(&found), ["not-compared", "param-renamed"]);
    assert_eq!(editor.under(&uri, &found[0]), "db");
    assert_eq!(found[1]["severity"], 3);
    assert!(editor.actions(&uri, &found[0]).is_empty());

    let text = format!("# sent whole\n{}", editor.text(&uri));
    let found = editor.set_text(&uri, &text);
    assert_eq!(editor.under(&uri, &found[0]), "db");
    assert_eq!(codes(&editor.type_over(&uri, "[Run", "Run")), ["param-renamed", "type-changed"]);
}

#[test]
fn no_half_typed_state_of_a_new_line_removes_a_tool() {
    let quoted = TOOLS
        .replace("{enum: [damaged, late]}", "{type: string}\n    title: Refund \"x\"\n    x-note: end\"");
    let (repo, mut editor) = (Repo::with(&[("tools.yaml", &quoted)]), Editor::start());
    let uri = repo.uri("tools.yaml");
    editor.open(&uri, &quoted);
    for line in ["    title: \"Run: [a] query\"", "  - {name: 'x', input_schema: {}}"] {
        for end in 1..=line.len() {
            let found =
                editor.set_text(&uri, &quoted.replace("query]\n", &format!("query]\n{}\n", &line[..end])));
            assert!(found.iter().all(|one| one["code"] == "not-compared"), "{:?}: {found:?}", &line[..end]);
        }
    }
}

#[test]
fn columns_count_utf16_or_the_utf8_that_the_client_offers() {
    let text = "{name: é😀, inputSchema: {properties: {a: {type: string}}}}";
    let repo = Repo::with(&[("tools.yaml", text)]);
    for (offered, encoding, column) in
        [(json!(["utf-16"]), "utf-16", 49), (json!(["utf-8", "utf-16"]), "utf-8", 52)]
    {
        let mut editor = Editor::with(json!({"capabilities": {"general": {"positionEncodings": offered}}}));
        assert_eq!(editor.capabilities["positionEncoding"], encoding);
        let uri = repo.uri("tools.yaml");
        editor.open(&uri, text);
        let range = |end: u32| json!({"start": {"line": 0, "character": column}, "end": {"line": 0, "character": end}});
        editor.send_change(&uri, json!({"range": range(column + 6), "text": "integer"}));
        let found = editor.diagnostics(&uri);
        assert_eq!(
            (codes(&found), &found[0]["range"]),
            (vec!["type-changed".to_owned()], &range(column + 7))
        );
    }
}

#[test]
fn the_clients_own_uri_is_echoed() {
    let path = "my [é] folder/tools.yaml";
    let (repo, mut editor) = (Repo::with(&[(path, TOOLS)]), Editor::start());
    for uri in [repo.uri(path), repo.uri("my%20%5b%c3%a9%5d%20folder/tools.yaml")] {
        let found = editor.open(&uri, &renamed());
        assert!(editor.choose(&uri, &found[0], "Revert").is_empty());
    }
}

#[test]
fn a_finding_on_disk_stays_when_its_file_is_opened_and_closed_under_another_spelling() {
    let path = "é@home/tools.yaml";
    let repo = Repo::with(&[(path, TOOLS)]);
    repo.write(path, renamed());
    let (mut editor, uri) = (Editor::in_repo(&repo), repo.uri("%c3%a9%40home/tools.yaml"));
    let next_count = |editor: &mut Editor| {
        let message = editor.wait_for(|message| message["method"] == "textDocument/publishDiagnostics");
        message["params"]["diagnostics"].as_array().unwrap().len()
    };
    assert_eq!(next_count(&mut editor), 1);
    editor.send_open(&uri, &renamed());
    assert_eq!([next_count(&mut editor), next_count(&mut editor)], [0, 1]);
    editor.close(&uri);
    assert_eq!([next_count(&mut editor), next_count(&mut editor)], [0, 1]);
}

#[test]
fn closing_a_document_clears_its_diagnostics() {
    let (_repo, mut editor, uri) = opened();
    editor.type_over(&uri, "database", "db");
    editor.close(&uri);
    assert_eq!(
        editor.wait_for(|message| message["params"]["uri"] == uri)["params"]["diagnostics"],
        json!([])
    );
}

#[test]
fn a_tool_cut_from_one_buffer_and_pasted_into_another_has_moved() {
    let other = "tools:\n  - {name: ping, input_schema: {}}\n";
    let (repo, mut editor) = (Repo::with(&[("a.yaml", TOOLS), ("b.yaml", other)]), Editor::start());
    let (a, b, (kept, cut)) = (repo.uri("a.yaml"), repo.uri("b.yaml"), TOOLS.split_once("\n\n").unwrap());
    assert_eq!(codes(&editor.open(&a, kept)), ["tool-removed"]);
    let pasted = format!("{other}{}", cut.replace("integer", "string"));
    assert_eq!(codes(&editor.open(&b, &pasted)), ["type-changed"]);
    assert_eq!(codes(&editor.diagnostics(&a)), ["tool-moved"]);
    editor.close(&b);
    assert_eq!(codes(&editor.diagnostics(&a)), ["tool-removed"]);
}

#[test]
fn a_tool_that_moved_to_a_new_file_on_disk_is_judged_in_both() {
    let (repo, mut editor, uri) = opened();
    let (kept, cut) = TOOLS.split_once("\n\n").unwrap();
    repo.write("new.yaml", format!("tools:\n{}", cut.replace("integer", "string")));
    assert_eq!(codes(&editor.set_text(&uri, kept)), ["tool-moved"]);
    let published = editor.wait_for(|message| message["params"]["uri"] == repo.uri("new.yaml"));
    assert_eq!(codes(published["params"]["diagnostics"].as_array().unwrap()), ["type-changed"]);
}
