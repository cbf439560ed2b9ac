//! The requests behind a view of all changes.

use serde_json::{Value, json};

use crate::support::editor::{Editor, codes};
use crate::support::repo::Repo;
use crate::{TOOLS, renamed};

fn viewing(folders: &[&Repo]) -> Editor {
    let folders: Vec<Value> =
        folders.iter().map(|repo| json!({"uri": repo.uri(""), "name": "folder"})).collect();
    Editor::with(json!({"workspaceFolders": folders, "initializationOptions": {"changesView": true}}))
}

fn rows(editor: &mut Editor) -> Vec<String> {
    let report = editor.request("toolwatch/report", json!({}));
    let files =
        report["repositories"].as_array().unwrap().iter().flat_map(|repo| repo["files"].as_array().unwrap());
    let row = |file: &Value| {
        let rule = file["changes"][0]["rule"].as_str().unwrap_or("error");
        format!("{} {} {rule}", file["path"].as_str().unwrap(), file["status"].as_str().unwrap())
    };
    crate::support::sorted(files.map(row))
}

#[test]
fn a_report_covers_every_folder_nested_repositories_and_unsaved_buffers() {
    let (first, second) =
        (Repo::with(&[("a.yaml", TOOLS), ("bad.yaml", TOOLS)]), Repo::with(&[("b.yaml", TOOLS)]));
    let nested = first.at("vendor/inner");
    nested.write("c.yaml", TOOLS);
    nested.git("init -q");
    nested.commit();
    nested.write("c.yaml", TOOLS.replace("integer", "string"));
    first.write("bad.yaml", format!("{TOOLS}  - ["));
    second.remove("b.yaml");

    let mut editor = viewing(&[&first, &second]);
    editor.open(&first.uri("a.yaml"), &renamed());
    let expected = [
        "a.yaml modified param-renamed",
        "b.yaml deleted tool-removed",
        "bad.yaml modified error",
        "c.yaml modified type-changed",
    ];
    assert_eq!(rows(&mut editor), expected);
    assert_eq!(codes(&editor.open(&nested.uri("c.yaml"), &nested.read("c.yaml"))), ["type-changed"]);
}

#[test]
fn a_view_hears_of_a_commit_with_no_file_open() {
    let repo = Repo::with(&[("tools.yaml", TOOLS)]);
    repo.write("tools.yaml", renamed());
    let mut editor = viewing(&[&repo]);
    assert_eq!(rows(&mut editor).len(), 1);
    repo.commit();
    loop {
        editor.wait_for(|message| message["method"] == "toolwatch/reportChanged");
        if rows(&mut editor).is_empty() {
            break;
        }
    }
}

#[test]
fn a_listed_change_can_be_reverted_and_shown_against_its_baseline() {
    let repo = Repo::with(&[("tools.yaml", TOOLS)]);
    let (mut editor, uri) = (viewing(&[&repo]), repo.uri("tools.yaml"));
    editor.open(&uri, &TOOLS.replace("Run a", "Run one"));
    let report = editor.request("toolwatch/report", json!({"markdown": true}))["repositories"][0].take();
    assert!(report["markdown"].as_str().unwrap().contains("1 neutral"));
    let edit = editor.request(
        "toolwatch/fix",
        json!({"uri": uri, "action": "revert", "id": report["files"][0]["changes"][0]["id"]}),
    );
    assert_eq!(editor.edited(&uri, &edit), TOOLS);
    assert_eq!(
        editor.request("toolwatch/baseline", json!({"uri": uri})),
        json!({"label": "HEAD", "text": TOOLS})
    );
}
