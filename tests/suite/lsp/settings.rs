//! The settings file, and the editor's own settings.

use serde_json::json;

use super::opened;
use crate::support::editor::{Editor, codes};
use crate::support::repo::Repo;
use crate::{TOOLS, renamed};

#[test]
fn the_settings_are_read_again_when_they_change() {
    let (repo, mut editor, uri) = opened();
    assert_eq!(editor.set_text(&uri, &renamed())[0]["severity"], 1);
    repo.write(".toolwatch.yaml", "rules: {param-renamed: risky}\n");
    assert_eq!(editor.diagnostics(&uri)[0]["severity"], 2);
    repo.write(".toolwatch.yaml", "exclude: ['*.yaml']\n");
    assert!(editor.diagnostics(&uri).is_empty());
}

#[test]
fn a_mistake_in_the_settings_is_told_and_hides_no_finding() {
    let (repo, mut editor, uri) = opened();
    repo.write(".toolwatch.yaml", "\nexcludes: [a]\n");
    let found = editor.set_text(&uri, &renamed());
    assert_eq!(codes(&found), ["param-renamed", "settings"]);
    assert!(found[1]["message"].as_str().unwrap().starts_with(".toolwatch.yaml:2: "));
    let own = editor.open(&repo.uri(".toolwatch.yaml"), "\nexcludes: [a]\n");
    assert_eq!((&own[0]["severity"], &own[0]["range"]["start"]["line"]), (&json!(1), &json!(1)));
}

/// A branch whose commit has the rename.
fn branch() -> Repo {
    let repo = Repo::with(&[("tools.yaml", TOOLS)]);
    repo.git("switch -q -c feature");
    repo.write("tools.yaml", renamed());
    repo.commit();
    repo
}

#[test]
fn a_base_in_the_settings_is_followed() {
    let (repo, mut editor) = (branch(), Editor::start());
    let uri = repo.uri("tools.yaml");
    repo.write(".toolwatch.yaml", "base: main\n");
    assert_eq!(codes(&editor.open(&uri, &renamed())), ["param-renamed"]);
    repo.git("branch -f main feature");
    assert!(editor.diagnostics(&uri).is_empty());
}

#[test]
fn the_editor_can_choose_the_base_and_ask_for_hints() {
    let (repo, mut editor) = (branch(), Editor::with(json!({"initializationOptions": {"base": "main"}})));
    let uri = repo.uri("tools.yaml");
    assert_eq!(codes(&editor.open(&uri, &renamed().replace("Run a", "Run one"))), ["param-renamed"]);
    let mut set = |settings| {
        editor.notify("workspace/didChangeConfiguration", json!({"settings": {"toolwatch": settings}}));
        editor.diagnostics(&uri)
    };
    assert_eq!(codes(&set(json!({"hints": true}))), ["description-edited", "param-renamed"]);
    assert_eq!(codes(&set(json!({"base": ""}))), ["description-edited"]);
    assert!(
        set(json!({"base": "nowhere"}))[0]["message"]
            .as_str()
            .unwrap()
            .contains("unknown revision `nowhere`")
    );
}
