//! The baseline follows what git does outside the editor.

use super::opened;
use crate::support::editor::{Editor, codes};
use crate::support::repo::Repo;
use crate::{TOOLS, renamed};

#[test]
fn commits_resets_and_checkouts_are_followed_with_no_word_from_the_client() {
    let (repo, mut editor, uri) = opened();
    editor.set_text(&uri, &renamed());
    repo.write("tools.yaml", renamed());
    repo.commit();
    assert!(editor.diagnostics(&uri).is_empty());
    repo.git("branch later");
    repo.git("reset -q --hard HEAD~1");
    assert_eq!(codes(&editor.diagnostics(&uri)), ["param-renamed"]);
    repo.git("switch -q later");
    assert!(editor.diagnostics(&uri).is_empty());
}

#[test]
fn a_commit_is_followed_while_the_buffer_does_not_parse() {
    let (repo, mut editor, uri) = opened();
    editor.set_text(&uri, &renamed());
    assert_eq!(codes(&editor.type_over(&uri, "Run", "[")), ["not-compared", "param-renamed"]);
    repo.write("tools.yaml", renamed());
    repo.commit();
    assert_eq!(codes(&editor.diagnostics(&uri)), ["not-compared"]);
}

#[test]
fn a_repository_may_be_made_and_deleted_around_an_open_file() {
    let (repo, mut editor) = (Repo::folder(), Editor::start());
    let uri = repo.uri("tools.yaml");
    repo.write("tools.yaml", TOOLS);
    assert!(editor.open(&uri, &renamed()).is_empty());
    repo.git("init -q");
    repo.commit();
    while codes(&editor.diagnostics(&uri)) != ["param-renamed"] {}
    std::fs::remove_dir_all(repo.path(".git")).unwrap();
    while !editor.diagnostics(&uri).is_empty() {}
    assert!(editor.type_over(&uri, "integer", "string").is_empty());
}

#[test]
fn in_the_middle_of_a_rebase_the_markers_are_named_and_head_is_the_baseline() {
    let repo = Repo::with(&[("tools.yaml", TOOLS)]);
    for (switch, kind) in [("switch -q -c theirs", "number"), ("switch -q main", "string")] {
        repo.git(switch);
        repo.write("tools.yaml", TOOLS.replace("integer", kind));
        repo.commit();
    }
    assert_ne!(repo.try_git("rebase theirs").status, 0);
    let (mut editor, uri) = (Editor::start(), repo.uri("tools.yaml"));
    let found = editor.open(&uri, &repo.read("tools.yaml"));
    assert!(found.len() == 1 && found[0]["message"].as_str().unwrap().contains("conflict"), "{found:?}");
    assert!(editor.set_text(&uri, &TOOLS.replace("integer", "number")).is_empty());
}

#[test]
fn a_baseline_that_does_not_parse_is_told_and_not_taken_as_empty() {
    let repo = Repo::with(&[("tools.yaml", &format!("{TOOLS}  - ["))]);
    let found = Editor::start().open(&repo.uri("tools.yaml"), TOOLS);
    assert_eq!(codes(&found), ["unproven-change", "unproven-change"]);
    assert!(found[0]["message"].as_str().unwrap().contains("baseline"));
}
