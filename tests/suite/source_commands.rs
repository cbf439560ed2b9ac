//! The commands and the library on tools that source code declares.

use serde_json::json;

use crate::support::editor::Editor;
use crate::support::repo::Repo;

const SERVER: &str = r#"import os
from typing import Annotated

from mcp.server.fastmcp import FastMCP
from pydantic import Field

from sizes import Size

mcp = FastMCP("cafe")


@mcp.tool()
def order(size: Size, cups: Annotated[int, Field(le=os.cpu_count())] = 1):
    """Order coffee."""
"#;
const SIZES: &str = "from typing import Literal\nSize = Literal['small', 'large']\n";

fn cafe() -> Repo {
    Repo::with(&[("server.py", SERVER), ("sizes.py", SIZES)])
}

fn rules(report: &serde_json::Value) -> Vec<&str> {
    report["changes"].as_array().unwrap().iter().map(|change| change["rule"].as_str().unwrap()).collect()
}

#[test]
fn list_says_which_parts_are_unknown_and_why() {
    let listed = cafe().run("list").stdout;
    assert!(listed.contains("server.py  python, 1 tool"), "{listed}");
    assert!(
        listed
            .contains("the maximum of `cups`, which only running `os.cpu_count()` would give (server.py:13)"),
        "{listed}"
    );
}

#[test]
fn list_answers_as_a_server_would() {
    let properties = json!({
        "size": {"type": "string", "enum": ["small", "large"]},
        "cups": {"type": "integer", "default": 1},
    });
    let input = json!({"type": "object", "properties": properties, "required": ["size"]});
    let tool = json!({"name": "order", "description": "Order coffee.", "inputSchema": input});
    assert_eq!(cafe().run("list -f mcp").json(), json!({"tools": [tool]}));
}

#[test]
fn list_names_the_line_of_a_syntax_error() {
    let repo = cafe();
    repo.write("server.py", format!("{SERVER}\nx = = 1\n"));
    let run = repo.run("list");
    assert_eq!(run.status, 2);
    assert!(run.stderr.contains("server.py:16"), "{}", run.stderr);
}

#[test]
fn diff_takes_two_source_files() {
    let repo = cafe();
    repo.write("next.py", SERVER.replace("size: Size, ", ""));
    let report = repo.run("diff server.py next.py -f json").json();
    assert_eq!(rules(&report), ["param-removed"]);
    assert_eq!(report["changes"][0]["file"], "next.py");
}

#[test]
fn diff_takes_a_listing_and_a_source_file() {
    let repo = cafe();
    repo.write("server.py", SERVER.replace("os.cpu_count()", "4"));
    repo.write("listed.json", &repo.run("list -f mcp").stdout);
    assert_eq!(repo.run("diff listed.json server.py").status, 0);
    repo.write("sizes.py", SIZES.replace("'small', ", ""));
    assert_eq!(rules(&repo.run("diff listed.json server.py -f json").json()), ["enum-narrowed"]);
}

#[test]
fn the_index_and_commits_are_read_with_their_own_imports() {
    let repo = cafe();
    repo.write("sizes.py", SIZES.replace("'small', ", ""));
    repo.git("add sizes.py");
    repo.write("sizes.py", SIZES);
    assert_eq!(repo.run("check").status, 0);
    assert_eq!(rules(&repo.run("check --staged -f json").json()), ["enum-narrowed"]);
    repo.git("commit -m narrow");
    assert_eq!(rules(&repo.run("check --base HEAD~ --head HEAD -f json").json()), ["enum-narrowed"]);
    assert!(repo.run("changelog HEAD~..HEAD").stdout.contains("small"));
}

#[test]
fn the_library_compares_source_files() {
    let narrowed = SIZES.replace("'small', ", "");
    let old = [("server.py", SERVER), ("sizes.py", SIZES)];
    let new = [("server.py", SERVER), ("sizes.py", narrowed.as_str())];
    let report = toolwatch::compare_files(old, new, &toolwatch::Settings::default());
    let found: Vec<_> = report.changes.iter().map(|change| (change.rule, change.file.as_deref())).collect();
    assert_eq!(found, [(toolwatch::Rule::EnumNarrowed, Some("sizes.py"))]);
}

#[test]
fn a_file_that_is_unread_in_part_still_has_its_other_tools_judged() {
    let repo = cafe();
    let plugins = "\nfor plugin in os.environ.values():\n    mcp.add_tool(plugin)\n";
    repo.write("server.py", SERVER.replace("size: Size, ", "") + plugins);
    let report = repo.run("check -f json").json();
    assert_eq!(report["unread"][0]["file"], "server.py");
    assert_eq!(rules(&report), ["param-removed"]);
}

const SCHEMA: &str =
    r#"{"type": "object", "properties": {"book": {"type": "string"}, "days": {"type": "integer"}}}"#;

/// The rules that `check` and the editor give when the schema loses a parameter, while only `code` names its file.
fn rules_when_the_schema_is_edited(path: &str, code: &str) -> Vec<String> {
    let repo = Repo::with(&[(path, code), ("app/schemas/lend.json", SCHEMA)]);
    let edited = SCHEMA.replace(r#", "days": {"type": "integer"}"#, "");
    let (mut editor, uri) = (Editor::in_repo(&repo), repo.uri("app/schemas/lend.json"));
    editor.open(&uri, SCHEMA);
    editor.send_change(&uri, json!({"text": edited}));
    let files = editor.report()["files"].as_array().unwrap().clone();
    let shown: Vec<String> = files.iter().flat_map(rules).map(str::to_owned).collect();
    repo.write("app/schemas/lend.json", edited);
    assert_eq!(rules(&repo.run("check -f json").json()), shown);
    shown
}

#[test]
fn a_schema_that_the_code_opens_is_followed() {
    let python = r#"import json
from pathlib import Path
with open(Path(__file__).parent / "schemas" / "lend.json", "r") as file:
    TOOLS = [{"name": "lend", "description": "Lend a book.", "input_schema": json.load(file)}]
"#;
    let typescript = r#"import { readFileSync } from "node:fs";
const schema = JSON.parse(readFileSync(new URL("../schemas/lend.json", import.meta.url), "utf8"));
export const tools = [{ name: "lend", description: "Lend a book.", input_schema: schema }];
"#;
    assert_eq!(rules_when_the_schema_is_edited("app/tools.py", python), ["param-removed"]);
    assert_eq!(rules_when_the_schema_is_edited("app/src/tools.ts", typescript), ["param-removed"]);

    let in_the_home_folder = python.replace("Path(__file__).parent", "Path.home()");
    assert!(rules_when_the_schema_is_edited("app/tools.py", &in_the_home_folder).is_empty());
}
