//! `toolwatch log`.

use serde_json::Value;

use crate::support::repo::Repo;
use crate::{TOOLS, renamed, without_refund};

/// Writes the files, deleting those with no text, and commits them. `subject` is one word.
fn commit(repo: &Repo, subject: &str, files: &[(&str, &str)]) {
    for (path, text) in files {
        if text.is_empty() { repo.remove(path) } else { repo.write(path, text) }
    }
    repo.git("add -A");
    repo.git(&format!("commit -q -m {subject}"));
}

fn started(files: &[(&str, &str)]) -> Repo {
    let repo = Repo::new();
    commit(&repo, "first", files);
    repo
}

/// Each commit as `subject: rule rule`.
fn log(repo: &Repo, arguments: &str) -> Vec<String> {
    let run = repo.run(&format!("log {arguments} -f json"));
    assert_eq!(run.status, 0, "{run:?}");
    let line = |commit: &Value| {
        let rules =
            commit["changes"].as_array().unwrap().iter().map(|change| change["rule"].as_str().unwrap());
        format!("{}: {}", commit["subject"].as_str().unwrap(), Vec::from_iter(rules).join(" "))
    };
    run.json()["commits"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn each_commit_has_its_author_and_only_the_changes_of_the_tool() {
    let repo = started(&[("tools.yaml", TOOLS)]);
    repo.write("tools.yaml", renamed().replace("late]", "late, lost]"));
    repo.git("commit -qam both --author=Ada<ada@example.com> --date=2026-03-04T05:06:07+01:00");
    commit(&repo, "other", &[("tools.yaml", &renamed())]);
    repo.write("tools.yaml", "not: committed");

    assert_eq!(log(&repo, "execute_sql"), ["both: param-renamed", "first: tool-added"]);
    assert_eq!(log(&repo, "refund -n 1"), ["other: enum-narrowed"]);
    let id = repo.git("rev-parse HEAD~");
    let newest = repo.run("log execute_sql -f json").json()["commits"][0].clone();
    assert_eq!(
        [&newest["commit"], &newest["author"], &newest["date"]],
        [&id, "Ada", "2026-03-04T05:06:07+01:00"]
    );
    let expected = format!(
        "{}  2026-03-04  Ada  both\n  ✖ breaking  execute_sql: parameter renamed `database` → `db`  tools.yaml\n",
        &id[..7]
    );
    assert_eq!(repo.run("log execute_sql -n 1").stdout, expected);
}

#[test]
fn it_follows_a_renamed_tool_a_moved_tool_and_a_renamed_file() {
    let repo = started(&[("a.yaml", TOOLS)]);
    let wider = TOOLS.replace("late]", "late, lost]");
    commit(&repo, "widen", &[("a.yaml", &wider)]);
    commit(&repo, "file", &[("a.yaml", ""), ("b.yaml", &wider)]);
    let new_name = wider.replace("name: refund", "name: refund_order");
    commit(&repo, "name", &[("b.yaml", &new_name)]);
    let alone = format!("tools:\n{}", &new_name[without_refund().len()..]);
    commit(&repo, "move", &[("b.yaml", without_refund()), ("c.yaml", &alone)]);

    let history = ["move: tool-moved", "name: tool-renamed", "widen: enum-broadened", "first: tool-added"];
    assert_eq!(log(&repo, "refund_order"), history);
    assert_eq!(log(&repo, "refund"), history[1..]);
}

#[test]
fn it_follows_a_parameter_through_its_own_rename_and_that_of_its_object() {
    let tool = |outer: &str, inner: &str, bound: &str| {
        let inner =
            format!("{inner}: {{type: string, description: The town.{bound}}}, zip: {{type: string}}");
        let outer = format!("{outer}: {{type: object, description: Where to., properties: {{{inner}}}}}");
        format!(
            "tools:\n  - name: ship\n    description: Ship it.\n    input_schema: {{properties: {{{outer}}}}}\n"
        )
    };
    let repo = started(&[("tools.yaml", &tool("addr", "city", ""))]);
    commit(&repo, "bound", &[("tools.yaml", &tool("addr", "city", ", maxLength: 9"))]);
    commit(&repo, "inner", &[("tools.yaml", &tool("addr", "city_name", ", maxLength: 9"))]);
    commit(&repo, "outer", &[("tools.yaml", &tool("address", "city_name", ", maxLength: 9"))]);

    let subjects = |param: &str| {
        Vec::from_iter(log(&repo, &format!("ship {param}")).iter().map(|line| line[..5].to_owned()))
    };
    assert_eq!(subjects("address.city_name"), ["outer", "inner", "bound", "first"]);
    assert_eq!(subjects("address.zip"), ["outer", "first"]);
    assert_eq!(["log ship address.street", "log sail"].map(|command| repo.run(command).status), [2, 2]);
}

#[test]
fn a_removed_tool_has_a_history_and_so_has_one_that_came_back() {
    let repo = started(&[("tools.yaml", TOOLS)]);
    commit(&repo, "drop", &[("tools.yaml", without_refund())]);
    commit(&repo, "other", &[("tools.yaml", &without_refund().replace("database", "db"))]);
    assert_eq!(log(&repo, "refund"), ["drop: tool-removed", "first: tool-added"]);
    commit(&repo, "back", &[("tools.yaml", &renamed())]);
    assert_eq!(log(&repo, "refund reason"), ["back: tool-added", "drop: tool-removed", "first: tool-added"]);
}

#[test]
fn an_edit_outside_the_tools_own_lines_is_found() {
    let tools = "\
tools:
  - name: first
    description: The first.
    input_schema: {properties: {id: &id {type: string}}}
  - name: second
    description: The second.
    input_schema: {properties: {id: *id}}
  - name: third
    description: The third.
    input_schema: {properties: {id: {$ref: id.json}}}
  - name: last
    description: The last.
    input_schema:
      properties:
        id: {type: string}
      required: [id]
";
    let repo = started(&[("tools.yaml", tools), ("id.json", r#"{"type": "string"}"#)]);
    let retyped = tools.replace("&id {type: string}", "&id {type: integer}");
    commit(&repo, "anchor", &[("tools.yaml", &retyped)]);
    commit(&repo, "schema", &[("id.json", r#"{"type": "integer"}"#)]);
    commit(&repo, "end", &[("tools.yaml", &retyped.replace("      required: [id]\n", ""))]);
    assert_eq!(log(&repo, "second"), ["anchor: type-changed", "first: tool-added"]);
    assert_eq!(log(&repo, "third"), ["schema: type-changed", "first: tool-added"]);
    assert!(log(&repo, "last")[0].starts_with("end: "));
}

#[test]
fn a_change_on_a_branch_belongs_to_its_commit_and_not_to_the_merge() {
    let repo = started(&[("tools.yaml", TOOLS)]);
    repo.git("checkout -qb side");
    commit(&repo, "side", &[("tools.yaml", &TOOLS.replace("late]", "late, lost]"))]);
    repo.git("checkout -q main");
    commit(&repo, "name", &[("tools.yaml", &TOOLS.replace("name: refund", "name: refund_order"))]);
    repo.git("merge -q --no-commit side");
    commit(
        &repo,
        "merge",
        &[("tools.yaml", &repo.read("tools.yaml").replace("type: integer", "type: boolean"))],
    );

    let mut history = log(&repo, "refund_order");
    history[1..3].sort();
    assert_eq!(
        history,
        ["merge: type-changed", "name: tool-renamed", "side: enum-broadened", "first: tool-added"]
    );
}

#[test]
fn a_commit_that_does_not_parse_hides_no_change() {
    let repo = started(&[("tools.yaml", TOOLS)]);
    commit(&repo, "broken", &[("tools.yaml", &format!("{}  - [\n", renamed()))]);
    commit(&repo, "repair", &[("tools.yaml", &renamed())]);
    assert_eq!(log(&repo, "execute_sql"), ["broken: param-renamed", "first: tool-added"]);
    assert!(repo.run("log execute_sql").stdout.contains("cannot be read"));
}

#[test]
fn a_shallow_clone_says_that_its_history_is_cut_and_a_bare_one_works() {
    let repo = started(&[("tools.yaml", TOOLS)]);
    commit(&repo, "rename", &[("tools.yaml", &renamed())]);
    repo.git(&format!("clone -q --depth 1 {} ../shallow", repo.uri("")));
    repo.git("clone -q --bare . ../bare");
    assert!(repo.at("../shallow").run("log execute_sql").stdout.contains("git fetch --unshallow"));
    assert_eq!(log(&repo.at("../bare"), "execute_sql"), ["rename: param-renamed", "first: tool-added"]);
}

#[test]
fn a_tool_in_code_is_followed_through_the_files_that_it_uses_and_to_another_file() {
    let server = "\
from mcp.server.fastmcp import FastMCP
from kinds import Edition

mcp = FastMCP('shop')

@mcp.tool()
def order_book(edition: Edition) -> str:
    '''Order a book.'''
";
    let kinds = |values: &str| format!("from typing import Literal\n\nEdition = Literal[{values}]\n");
    let repo = started(&[("server.py", server), ("kinds.py", &kinds("'print', 'audio'"))]);
    commit(&repo, "kinds", &[("kinds.py", &kinds("'print'"))]);
    commit(&repo, "move", &[("server.py", ""), ("app.py", server)]);
    commit(&repo, "name", &[("app.py", &server.replace("order_book", "buy_book"))]);
    assert_eq!(log(&repo, "buy_book"), ["name: tool-renamed", "kinds: enum-narrowed", "first: tool-added"]);
}
