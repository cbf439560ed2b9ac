//! The commands that need no repository.

use std::process::Stdio;

use toolwatch::Rule;

use crate::support::Run;
use crate::support::repo::Repo;
use crate::{TOOLS, renamed};

fn folder() -> Repo {
    let folder = Repo::folder();
    folder.write("old.yaml", TOOLS);
    folder.write("new.yaml", renamed());
    folder
}

#[test]
fn diff_takes_its_alias_standard_input_and_json_against_yaml() {
    let folder = folder();
    folder.write("new.json", serde_yaml::from_str::<serde_json::Value>(&renamed()).unwrap().to_string());
    let mut command = folder.command("schema-watch - new.json --format json --fail-on risky");
    let run = Run::of(command.stdin(std::fs::File::open(folder.path("old.yaml")).unwrap()));
    assert_eq!(
        (run.status, run.findings()),
        (1, vec!["breaking param-renamed execute_sql database".to_owned()])
    );
    assert_eq!(folder.run("diff new.yaml new.json --fail-on neutral").status, 0);
}

#[test]
fn what_cannot_be_compared_never_reads_as_no_changes() {
    let folder = folder();
    folder.write("values.yaml", "a: 1\n");
    folder.write("bad.yaml", format!("{TOOLS}  - ["));
    for sides in [
        "old.yaml missing.yaml",
        "values.yaml values.yaml",
        "bad.yaml new.yaml",
        "old.yaml bad.yaml",
        "old.yaml .",
    ] {
        for format in ["terminal", "markdown", "json", "sarif", "github"] {
            let run = folder.run(&format!("diff {sides} --fail-on none -f {format}"));
            assert!(
                run.status == 2 && !run.stdout.contains("No contract changes"),
                "{sides} {format}: {run:?}"
            );
            assert!(run.stderr.starts_with("toolwatch: "), "{sides} {format}: {run:?}");
        }
    }
    assert_eq!(folder.run("diff old.yaml").status, 2);
}

#[test]
fn a_closed_pipe_is_no_panic() {
    let folder = folder();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(Run::of(folder.command("diff old.yaml new.yaml").stdout(Stdio::from(writer))).status, 1);
}

#[test]
fn list_names_each_file_dialect_tool_and_parameter() {
    let folder = folder();
    folder.write("values.yaml", "a: 1\n");
    let listing = folder.run("list").stdout;
    for word in ["old.yaml", "anthropic", "execute_sql", "database", "reason"] {
        assert!(listing.contains(word), "no {word} in\n{listing}");
    }
    assert!(!listing.contains("values.yaml"));
    assert!(folder.run("list values.yaml").stdout.contains("no tools"));
}

#[test]
fn explain_knows_every_rule_and_suggests_the_nearest() {
    let folder = Repo::folder();
    let listing = folder.run("explain").stdout;
    assert!(Rule::ALL.iter().all(|rule| listing.contains(rule.id())));
    assert!(folder.run("explain param-renamed").stdout.contains("How to do it safely"));
    let run = folder.run("explain param-renamd");
    assert!(run.status == 2 && run.stderr.contains("`param-renamed`"), "{run:?}");
}

#[test]
fn demo_makes_a_repository_with_findings_and_refuses_a_full_folder() {
    let folder = Repo::folder();
    let run = Run::of(folder.command("demo shop").env("HOME", &folder.root));
    assert!(
        run.status == 0
            && run.stdout.contains("✖ BREAKING  execute_sql: parameter renamed `database` → `db`")
    );
    assert!(run.stdout.contains("✖ BREAKING  find_books: parameter `branch` removed"));
    assert_eq!(folder.at("shop").run("check").status, 1);
    assert_eq!(folder.run("demo shop").status, 2);
}

#[test]
fn completions_name_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(Repo::folder().run(&format!("completions {shell}")).stdout.contains("explain"), "{shell}");
    }
}
