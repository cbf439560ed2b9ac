//! What the terminal's report leaves out, and what it puts together.

use crate::support::repo::Repo;
use crate::{PROMPT, TOOLS, renamed};

#[test]
fn neutral_changes_are_listed_only_alone_on_request_or_when_they_fail() {
    let repo = Repo::with(&[("tools.yaml", TOOLS)]);
    let lists_neutral = |command: &str| repo.run(command).stdout.contains("NEUTRAL");
    repo.write("tools.yaml", TOOLS.replace("Run a query", "Run one query"));
    assert!(lists_neutral("check"));

    repo.write("tools.yaml", renamed().replace("Run a query", "Run one query"));
    assert!(!lists_neutral("check") && repo.run("check").stdout.contains("1 breaking · 1 neutral\n"));
    assert!(lists_neutral("check --min-severity neutral") && lists_neutral("check --fail-on neutral"));
    assert_eq!(repo.run("check -f json").findings().len(), 2);
}

#[test]
fn a_tool_has_one_card_with_its_stale_names_and_copies() {
    let repo = Repo::with(&[("a.yaml", TOOLS), ("b.yaml", TOOLS), ("a.md", PROMPT), ("b.md", PROMPT)]);
    repo.write("a.yaml", renamed().replace("query: {type: string", "query: {type: integer"));
    repo.write("b.yaml", renamed());
    let text = repo.run("check").stdout;
    assert!(text.contains("a.md:1") && text.contains("b.yaml:"), "{text}");
    assert_eq!(text.lines().filter(|line| line.starts_with("execute_sql ")).count(), 1, "{text}");
}

#[test]
fn the_suggested_acceptance_leaves_the_reason_to_its_reader() {
    let repo = Repo::with(&[("tools.yaml", TOOLS)]);
    repo.write("tools.yaml", renamed());
    let text = repo.run("check").stdout;
    let line = text.lines().find(|line| line.contains("toolwatch: accept")).unwrap().trim();
    assert!(line.contains(" -- REASON "), "{line}");
    repo.write("tools.yaml", format!("{line}\n{}", renamed()));
    assert!(repo.run("check").stdout.contains("an acceptance still says REASON"));
}

#[test]
fn one_new_order_is_quoted_once_and_several_are_all_shown() {
    let repo = Repo::with(&[("tools.yaml", TOOLS)]);
    repo.write("tools.yaml", TOOLS.replace("Run a query.", "Run a query. Never retry."));
    assert_eq!(repo.run("check").stdout.matches("retry").count(), 1);
    repo.write("tools.yaml", TOOLS.replace("Run a query.", "Run a query. Never retry. Always log errors."));
    assert!(repo.run("check").stdout.contains("errors"));
}
