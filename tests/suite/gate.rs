//! Ways in which a gate could pass, or fail, by accident.

use crate::support::Run;
use crate::support::editor::Editor;
use crate::support::repo::Repo;
use crate::{TOOLS, renamed};

const RENAME: &str = "breaking param-renamed execute_sql database";

/// On a branch that has committed the rename.
fn branch() -> Repo {
    let repo = Repo::with(&[("tools.yaml", TOOLS)]);
    repo.git("switch -qc topic");
    repo.write("tools.yaml", renamed());
    repo.commit();
    repo
}

#[test]
fn two_commits_are_compared_in_a_bare_clone_with_their_own_acceptances() {
    let repo = branch();
    repo.git("tag broken");
    repo.run("accept --base main --reason meant");
    repo.commit();
    repo.git("clone -q --bare . ../bare.git");
    let bare = repo.at("../bare.git");
    assert_eq!(bare.run("check --base main --head broken -f json").findings(), [RENAME]);
    let statuses = ["--head broken", "--head topic", "--staged"]
        .map(|side| bare.run(&format!("check --base main {side}")).status);
    assert_eq!(statuses, [1, 0, 2]);
}

#[test]
fn a_branch_cannot_choose_its_own_baseline() {
    let repo = Repo::with(&[("tools.yaml", TOOLS), (".toolwatch.yaml", "base: main")]);
    repo.git("switch -qc topic");
    repo.write("tools.yaml", renamed());
    repo.write(".toolwatch.yaml", "base: HEAD");
    repo.commit();
    assert_eq!(repo.run("check -f json").findings(), [RENAME]);
}

#[test]
fn a_rollback_is_compared_with_the_commit_that_it_replaces() {
    let repo = branch();
    repo.git("switch -q main");
    assert!(repo.run("check --base topic").stdout.contains("--no-merge-base"));
    assert_eq!(
        repo.run("check --base topic --no-merge-base -f json").findings(),
        ["breaking param-renamed execute_sql db"]
    );
}

#[test]
fn a_failure_says_when_the_target_branch_would_pass_it() {
    let repo = Repo::with(&[("tools.yaml", TOOLS)]);
    repo.git("switch -qc topic");
    let with = |name: &str| {
        TOOLS.replace(
            "order: {type: integer}",
            &format!("order: {{type: integer}}\n        {name}: {{type: string}}"),
        )
    };
    repo.write("tools.yaml", with("language"));
    repo.commit();
    let says_so = |text: String| {
        repo.write("tools.yaml", text);
        let run = repo.run("check");
        assert_eq!(run.status, 1);
        run.stdout.contains("passes with `--base main`")
    };
    assert!(says_so(with("lang")));
    assert!(!says_so(with("lang").replace("database", "db")));
}

#[test]
fn staged_follows_the_range_that_pre_commit_gives() {
    let repo = branch();
    let run = Run::of(
        repo.command("check --staged").env("PRE_COMMIT_FROM_REF", "main").env("PRE_COMMIT_TO_REF", "topic"),
    );
    assert_eq!((repo.run("check --staged").status, run.status), (0, 1));
}

#[test]
fn a_merge_passes_what_the_merged_branch_holds() {
    let repo = branch();
    repo.git("switch -q main");
    repo.git("merge -q --no-ff --no-commit topic");
    assert_eq!(repo.run("check --staged").status, 0);
    repo.write("tools.yaml", renamed().replace(", late", ""));
    assert_eq!(repo.run("check -f json").findings(), ["breaking enum-narrowed refund reason"]);
}

#[test]
fn the_editor_leaves_out_what_the_merged_branch_holds_too() {
    let repo = branch();
    repo.git("switch -q main");
    repo.git("merge -q --no-ff --no-commit topic");
    let found = Editor::start().open(&repo.uri("tools.yaml"), &renamed().replace(", late", ""));
    assert_eq!(Vec::from_iter(found.iter().map(|diagnostic| &diagnostic["code"])), ["enum-narrowed"]);
    assert_eq!(repo.run("accept --reason meant").stdout, "Nothing to accept.\n");
}

/// A repository that stores `path` through these two commands.
fn with_filter(path: &str, clean: &str, smudge: &str) -> Repo {
    let repo = Repo::new();
    let config = format!("[filter \"own\"]\nclean = {clean}\nsmudge = {smudge}\n");
    repo.write(".git/config", repo.read(".git/config") + &config);
    repo.write(".gitattributes", format!("{path} filter=own\n"));
    repo
}

#[test]
fn a_file_behind_a_clean_filter_is_not_new() {
    let repo = with_filter("tools.yaml", "base64", "base64 -d");
    repo.write("tools.yaml", TOOLS);
    repo.commit();
    repo.write("tools.yaml", renamed());
    let run = repo.run("check -f json");
    assert!(run.findings().is_empty() && run.status == 2 && run.stderr.contains("filter"), "{run:?}");
}

#[test]
fn an_unchanged_schema_behind_a_filter_reads_the_same_on_both_sides() {
    let repo = with_filter("input.yaml", "sed s/secret/token/", "sed s/token/secret/");
    repo.write("input.yaml", "properties: {secret: {type: string}}\n");
    let tool =
        |rest: &str| format!("tools:\n  - {{name: sign_in, inputSchema: {{$ref: input.yaml}}{rest}}}\n");
    repo.write("tools.yaml", tool(""));
    repo.commit();
    repo.write("tools.yaml", tool(", title: Sign in"));
    assert_eq!(repo.run("check -f json").findings(), ["neutral metadata-edited sign_in"]);
}

#[test]
fn a_changed_lfs_pointer_and_utf_16_with_no_bom_are_unread() {
    let pointer = |id: &str| {
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 9\n", id.repeat(64))
    };
    let repo = Repo::with(&[("big.json", &pointer("a"))]);
    repo.write("big.json", pointer("b"));
    repo.write("wide.yaml", Vec::from_iter(TOOLS.encode_utf16().flat_map(u16::to_le_bytes)));
    let run = repo.run("check");
    assert!(
        run.status == 1
            && run.stdout.contains("2 files not read")
            && !run.stdout.contains("No contract changes"),
        "{run:?}"
    );
}

#[test]
fn a_helm_template_says_how_to_exclude_it() {
    let template = |text: &str| format!("{{{{- if .Values.on }}}}\n{text}{{{{- end }}}}\n");
    let repo = Repo::with(&[("chart/templates/agent.yaml", &template(TOOLS))]);
    repo.write("chart/templates/agent.yaml", template(&renamed()));
    let run = repo.run("check");
    assert!(run.status == 1 && run.stdout.contains("exclude: [chart/templates/agent.yaml]"), "{run:?}");
}

#[test]
fn shadows_files_fail_and_pass_as_they_do_there() {
    let folder = Repo::folder();
    for (old, new, status) in [
        ("tools: [{name: ping}]", "tools: []", 1),
        ("tools: [{name: ping}, {name: pong}]", "tools: [{name: ping}]", 1),
        ("tools: [{name: ping}]", "tools: [{name: ping}]", 0),
        ("tools: []", "tools: []", 0),
        ("model: a", "model: b", 2),
    ] {
        folder.write("a.yaml", old);
        folder.write("b.yaml", new);
        assert_eq!(folder.run("schema-watch a.yaml b.yaml").status, status, "{old} to {new}");
    }
}

#[test]
fn a_removed_tool_is_marked_on_a_line_that_the_diff_shows() {
    let tool = |n: usize| {
        format!(
            "  - name: job_{n}\n    description: Does job {n}.\n    inputSchema:\n      type: object\n      properties:\n        key_{n}: {{}}\n"
        )
    };
    let file =
        |gone: usize| format!("tools:\n{}", String::from_iter((0..4).filter(|&n| n != gone).map(tool)));
    let repo = Repo::with(&[("tools.yaml", &file(9))]);
    for (gone, line) in [(0, 2), (2, 14), (3, 19)] {
        repo.write("tools.yaml", file(gone));
        assert_eq!(repo.run("check -f json").json()["changes"][0]["line"], line, "job_{gone}");
    }
}
