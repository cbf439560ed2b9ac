//! The baseline is right in every kind of repository, for the editor and for `check` alike.

use crate::support::Run;
use crate::support::editor::{Editor, codes};
use crate::support::repo::Repo;
use crate::{TOOLS, renamed};

const RENAME: [&str; 1] = ["breaking param-renamed execute_sql database"];

fn assert_sees_the_rename(repo: &Repo, path: &str) {
    repo.write(path, renamed());
    let (mut editor, uri) = (Editor::start(), repo.uri(path));
    assert_eq!(codes(&editor.open(&uri, &renamed())), ["param-renamed"]);
    assert_eq!(repo.run("check -f json").findings(), RENAME);
    repo.git(&format!("add {path}"));
    assert_eq!(repo.run("check --staged -f json").findings(), RENAME);
    repo.commit();
    assert!(editor.diagnostics(&uri).is_empty());
    assert_eq!(repo.run("check --base HEAD~1 -f json").findings(), RENAME);
}

fn origin() -> Repo {
    Repo::with(&[("api/tools.yaml", TOOLS), ("other/values.yaml", "a: 1\n")])
}

fn cloned(origin: &Repo, options: &str) -> Repo {
    origin.git(&format!("clone -q {options} {} ../clone", origin.uri("")));
    origin.at("../clone")
}

#[test]
fn a_linked_worktree() {
    let repo = origin();
    repo.git("worktree add -q ../linked");
    repo.write("api/tools.yaml", TOOLS.replace("integer", "string"));
    repo.commit();
    assert_sees_the_rename(&repo.at("../linked"), "api/tools.yaml");
}

#[test]
fn a_submodule() {
    let (outer, inner) = (Repo::with(&[("README", "")]), origin());
    outer.git(&format!("submodule add -q {} inner", inner.uri("")));
    outer.commit();
    assert_sees_the_rename(&outer.at("inner"), "api/tools.yaml");
}

#[test]
#[cfg(unix)]
fn symlinks_to_the_repository_and_to_the_file() {
    let repo = origin();
    std::os::unix::fs::symlink("api/tools.yaml", repo.path("link.yaml")).unwrap();
    repo.commit();
    assert_eq!(codes(&Editor::start().open(&repo.uri("link.yaml"), &renamed())), ["param-renamed"]);
    std::os::unix::fs::symlink(&repo.root, repo.at("../alias").root).unwrap();
    assert_sees_the_rename(&repo.at("../alias"), "api/tools.yaml");
}

#[test]
fn a_detached_head() {
    let repo = origin();
    repo.git("switch -q --detach");
    assert_sees_the_rename(&repo, "api/tools.yaml");
}

#[test]
fn an_unborn_head_makes_every_file_new() {
    let repo = Repo::new();
    repo.write("tools.yaml", TOOLS);
    assert!(Editor::start().open(&repo.uri("tools.yaml"), &renamed()).is_empty());
    assert_eq!(
        repo.run("check -f json").findings(),
        ["additive tool-added execute_sql", "additive tool-added refund"]
    );
}

#[test]
fn an_uncommitted_git_mv() {
    let repo = origin();
    repo.git("mv api/tools.yaml other/agent.yaml");
    assert_sees_the_rename(&repo, "other/agent.yaml");
}

#[test]
fn sparse_and_split_indexes_with_a_move() {
    for command in ["sparse-checkout set --sparse-index api", "update-index --split-index"] {
        let repo = origin();
        repo.git(command);
        repo.git("mv api/tools.yaml api/agent.yaml");
        assert_sees_the_rename(&repo, "api/agent.yaml");
    }
}

#[test]
fn under_autocrlf_a_revert_has_the_buffers_line_ends() {
    let repo = cloned(&origin(), "-c core.autocrlf=true");
    let (mut editor, uri, on_disk) =
        (Editor::start(), repo.uri("api/tools.yaml"), repo.read("api/tools.yaml"));
    assert!(on_disk.contains("\r\n") && editor.open(&uri, &on_disk).is_empty());
    let found = editor.set_text(&uri, &on_disk[..on_disk.find("\r\n  - name: refund").unwrap()]);
    editor.choose(&uri, &found[0], "Revert");
    assert_eq!(editor.text(&uri), on_disk);
}

#[test]
fn a_shallow_clone_works_and_says_how_to_fetch_a_missing_base() {
    let origin = origin();
    origin.git("switch -q -c feature");
    origin.commit();
    let repo = cloned(&origin, "--depth 1");
    let run = repo.run("check --base origin/main");
    assert!(run.status == 2 && run.stderr.contains("git fetch --unshallow"), "{run:?}");
    assert_sees_the_rename(&repo, "api/tools.yaml");
}

#[test]
fn a_partial_clone_fetches_its_blob_or_says_that_it_cannot() {
    let origin = origin();
    origin.git("config uploadpack.allowFilter true");
    origin.write("api/tools.yaml", renamed());
    origin.commit();
    let repo = cloned(&origin, "--filter=blob:none");
    repo.write(".toolwatch.yaml", "base: HEAD~1\n");

    repo.git("remote set-url origin /no/such/folder");
    assert_eq!(codes(&Editor::start().open(&repo.uri("api/tools.yaml"), &renamed())), ["not-compared"]);
    assert_eq!(repo.run("check").status, 2);
    repo.git(&format!("remote set-url origin {}", origin.uri("")));
    assert_eq!(codes(&Editor::start().open(&repo.uri("api/tools.yaml"), &renamed())), ["param-renamed"]);
}

#[test]
fn a_treeless_clone_fetches_the_folders_of_its_base() {
    let origin = origin();
    origin.git("config uploadpack.allowFilter true");
    origin.write("api/tools.yaml", renamed());
    origin.commit();
    let repo = cloned(&origin, "--filter=tree:0");
    assert_eq!(repo.run("check --base HEAD~1 -f json").findings(), RENAME);
}

#[test]
fn every_side_is_read_without_the_git_program() {
    let repo = origin();
    let findings = |arguments: &str| Run::of(repo.command(arguments).env("PATH", "")).findings();
    repo.write("api/tools.yaml", renamed());
    assert_eq!(findings("check -f json"), RENAME);
    repo.git("add api");
    assert_eq!(findings("check --staged -f json"), RENAME);
    repo.commit();
    assert_eq!(findings("check --base HEAD~1 --head HEAD -f json"), RENAME);
}

/// As in a `pre-receive` hook.
#[test]
fn objects_that_the_environment_lends_are_read() {
    let origin = origin();
    let repo = cloned(&origin, "--bare");
    origin.write("api/tools.yaml", renamed());
    origin.commit();
    let mut check =
        repo.command(&format!("check --base HEAD --head {} -f json", origin.git("rev-parse HEAD")));
    check.env("GIT_ALTERNATE_OBJECT_DIRECTORIES", origin.path(".git/objects"));
    assert_eq!(Run::of(&mut check).findings(), RENAME);
}

fn made_with(options: &str) -> Repo {
    let repo = Repo::folder();
    repo.git(&format!("init -q {options}"));
    repo.write("tools.yaml", TOOLS);
    repo.commit();
    repo
}

#[test]
fn sha_256() {
    assert_sees_the_rename(&made_with("--object-format=sha256"), "tools.yaml");
}

#[test]
#[ignore = "needs git 2.45 or later; .ci/run runs it"]
fn reftable() {
    assert_sees_the_rename(&made_with("--ref-format=reftable"), "tools.yaml");
}

#[test]
fn the_first_file_that_could_not_be_searched_is_the_first_by_path() {
    let repo = Repo::with(&[("tools.yaml", TOOLS)]);
    // The second thread comes to its lost file long before the first does.
    (0..63).for_each(|n| repo.write(&format!("{n:03}.md"), "Some text.\n".repeat(10_000)));
    (63..70).for_each(|n| repo.write(&format!("{n:03}.md"), "Lost."));
    repo.write("tools.yaml", renamed());
    repo.commit();
    let blob = repo.git("rev-parse HEAD:063.md");
    repo.remove(&format!(".git/objects/{}/{}", &blob[..2], &blob[2..]));
    let notes = repo.run("check --base HEAD~ --head HEAD -f json").json()["notes"].to_string();
    assert!(notes.contains("7 files could not be searched for stale names (first: 063.md)"), "{notes}");
}

#[test]
fn a_damaged_repository_is_told_and_is_no_new_file() {
    let blob = |repo: &Repo| repo.git("rev-parse HEAD:api/tools.yaml");
    let damages: [&dyn Fn(&Repo); 3] = [
        &|repo| repo.remove(&format!(".git/objects/{}/{}", &blob(repo)[..2], &blob(repo)[2..])),
        &|repo| repo.write(".git/refs/heads/main", "nonsense\n"),
        &|repo| repo.write(".git/config", "[broken"),
    ];
    for damage in damages {
        let repo = origin();
        repo.write("api/tools.yaml", renamed());
        damage(&repo);
        let mut editor = Editor::start();
        assert_eq!(codes(&editor.open(&repo.uri("api/tools.yaml"), &renamed())), ["not-compared"]);
        assert!(editor.open(&repo.uri("other/values.yaml"), "a: 2\n").is_empty());
        assert_eq!(repo.run("check").status, 2);
    }
}

#[test]
fn the_kept_index_of_references_follows_the_baseline() {
    const KEPT: &str = ".git/toolwatch-referrers.json";
    let tool = |name: &str| format!("tools: [{{name: {name}, input_schema: {{$ref: order.json}}}}]\n");
    let schema =
        |kind: &str| format!(r#"{{"type": "object", "properties": {{"id": {{"type": "{kind}"}}}}}}"#);
    let repo = Repo::with(&[("a.yaml", &tool("refund")), ("order.json", &schema("string"))]);
    (0..1000).for_each(|n| repo.write(&format!("data/{n}.yaml"), "a: 1\n"));
    repo.commit();
    let retyped = || {
        repo.write("order.json", schema("integer"));
        let findings = repo.run("check -f json").findings();
        repo.write("order.json", schema("string"));
        findings
    };
    assert_eq!(retyped(), ["breaking type-changed refund id"]);
    let kept = repo.read(KEPT);

    repo.write("b.yaml", tool("cancel"));
    repo.commit();
    let both = ["breaking type-changed cancel id", "breaking type-changed refund id"];
    assert_eq!(retyped(), both);
    assert_eq!(repo.read(KEPT), kept);

    let commit = serde_json::from_str::<serde_json::Value>(&kept).unwrap()["commit"].to_string();
    for spoiled in [&kept[..20], &kept.replace(&commit, &format!("{:?}", "1".repeat(40)))] {
        repo.write(KEPT, spoiled);
        assert_eq!(retyped(), both);
        assert_ne!(repo.read(KEPT), spoiled);
    }
}

#[test]
fn files_are_found_below_a_folder_with_many_folders() {
    let repo = Repo::new();
    for n in 0..300 {
        repo.write(&format!("from/{n}/tools.yaml"), crate::TOOLS);
    }
    repo.commit();
    repo.git("mv from to");
    repo.write("to/299/tools.yaml", crate::renamed());
    let run = repo.run("check -f json");
    assert_eq!(run.findings(), ["breaking param-renamed execute_sql database"]);
    assert_eq!(run.json()["files_compared"], 300);
}
