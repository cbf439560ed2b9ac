//! `toolwatch references` and `toolwatch rename`.

mod copies;
mod editor;
mod reach;
mod source_code;
mod writing;

use crate::support::repo::Repo;
use crate::support::sorted;
use crate::{PROMPT, TOOLS};

const EVAL: &str =
    r#"{"type": "tool_use", "id": "1", "name": "execute_sql", "input": {"database": "a", "query": "b"}}"#;

fn project() -> Repo {
    Repo::with(&[
        ("tools.yaml", TOOLS),
        ("prompt.md", &PROMPT.replace('\n', "\r\n")),
        ("settings.json", r#"{"allow": ["mcp__shop__execute_sql"]}"#),
        ("evals/a.jsonl", EVAL),
        ("handler.py", "if name == \"execute_sql\":\n    pass\n"),
        ("CHANGELOG.md", "Added `execute_sql`.\n"),
    ])
}

fn references(repo: &Repo, name: &str) -> Vec<String> {
    let found = repo.run(&format!("references {name} -f json")).json();
    let line = |one: &serde_json::Value| {
        format!("{}:{}:{} {}", one["file"], one["line"], one["column"], one["kind"]).replace('"', "")
    };
    sorted(found["references"].as_array().unwrap().iter().map(line))
}

#[test]
fn each_mention_has_its_place_and_kind() {
    let repo = project();
    assert_eq!(
        references(&repo, "execute_sql"),
        [
            "evals/a.jsonl:1:42 call",
            "handler.py:1:13 code",
            "prompt.md:1:7 prose",
            "settings.json:1:24 list",
            "tools.yaml:3:11 declaration"
        ]
    );
    assert_eq!(
        references(&repo, "execute_sql database"),
        [
            "evals/a.jsonl:1:67 call",
            "prompt.md:1:26 prose",
            "tools.yaml:10:18 declaration",
            "tools.yaml:8:9 declaration"
        ]
    );
}

#[test]
fn a_rename_edits_all_but_code_and_history_and_is_still_reported() {
    let repo = project();
    repo.write(
        "wide.txt",
        Vec::from_iter("\u{feff}Use execute_sql.".encode_utf16().flat_map(u16::to_le_bytes)),
    );
    repo.commit();
    assert!(repo.run("rename execute_sql --to run_sql --dry-run").stdout.contains("handler.py"));
    assert_eq!(repo.git("status --short"), "");
    repo.run("rename execute_sql --to run_sql");
    assert_eq!(repo.git("diff --name-only"), "evals/a.jsonl\nprompt.md\nsettings.json\ntools.yaml\nwide.txt");
    assert_eq!(repo.read("prompt.md"), "Call `run_sql` with `database` set to main.\r\n");
    assert_eq!(
        repo.run("check -f json").findings(),
        ["breaking tool-renamed execute_sql", "risky stale-reference execute_sql"]
    );
    repo.run("rename run_sql --to execute_sql");
    assert_eq!(repo.git("status --short"), "");
}

#[test]
fn a_taken_name_and_a_tool_of_several_files_are_refused() {
    let repo = project();
    assert_eq!(
        ["execute_sql --to refund", "execute_sql database --to query", "nope --to x"]
            .map(|words| repo.run(&format!("rename {words}")).status),
        [2; 3]
    );
    repo.write("other.yaml", TOOLS);
    assert!(repo.run("rename refund --to repay").stderr.contains("--file"));
    assert_eq!(repo.run("rename refund --to repay --file other.yaml").status, 0);
    assert_eq!(repo.git("status --short"), "?? other.yaml");
}
