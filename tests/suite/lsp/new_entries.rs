//! Typing a tool or a parameter that the baseline does not have.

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
