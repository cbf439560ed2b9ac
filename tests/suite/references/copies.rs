//! Copies of a tool: the fix that brings one up to date, the reports, and the audit.

use serde_json::{Value, json};

use crate::support::editor::{Editor, apply_on_disk};
use crate::support::repo::Repo;

const SERVER: &str = r#"from typing import Literal

from fastmcp import FastMCP

mcp = FastMCP("library")


@mcp.tool
def find_book(title: str, shelf: Literal["new", "old"] = "new") -> str:
    """Find a book."""


@mcp.tool
def list_loans(reader: str) -> str:
    """List loans."""
"#;

const CLAUDE: &str = "\
tools:
  # The catalogue.
  - name: find_book
    description: Find a book.
    input_schema:
      type: object
      properties:
        title: {type: string, description: As printed.}  # exact
        shelf: {type: string, enum: [new, old]}
      required: [title]
  - name: list_loans
    description: List loans.
    input_schema:
      type: object
      properties:
        reader: {type: string}
      required: [reader]
";

const FINES: &str = "\n\n@mcp.tool\ndef list_fines(since: int = 0) -> str:\n    \"\"\"List fines.\"\"\"\n";

fn copy_findings(repo: &Repo) -> Vec<String> {
    let mut findings = repo.run("check -f json").findings();
    findings.retain(|line| line.contains("copy-differs"));
    findings
}

/// The edit of the first `copy-differs` finding. Null if it has none.
fn first_fix(repo: &Repo) -> Value {
    let mut editor = Editor::in_repo(repo);
    let report = editor.report();
    for file in report["files"].as_array().unwrap() {
        if let Some(change) =
            file["changes"].as_array().unwrap().iter().find(|one| one["rule"] == "copy-differs")
        {
            return editor.request(
                "toolwatch/fix",
                json!({"uri": file["uri"], "action": "revert", "id": change["id"]}),
            );
        }
    }
    panic!("no copy differs: {report}");
}

/// The copy after the server became `edited` and the fix was applied.
fn updated((path, copy): (&str, &str), edited: &str) -> String {
    let repo = Repo::with(&[("server.py", SERVER), (path, copy)]);
    repo.write("server.py", edited);
    let edit = first_fix(&repo);
    assert!(!edit.is_null(), "no fix for {:?}", copy_findings(&repo));
    apply_on_disk(&edit);
    assert_eq!(copy_findings(&repo), [""; 0]);
    repo.read(path)
}

#[test]
fn the_fix_edits_only_what_was_left_behind() {
    let shelf = "        shelf: {type: string, enum: [new, old]}\n";
    for (old, new, expected) in [
        ("find_book(", "search_books(", CLAUDE.replace("find_book", "search_books")),
        ("title:", "book_title:", CLAUDE.replace("title", "book_title")),
        ("title: str", "title: int", CLAUDE.replace("title: {type: string", "title: {type: integer")),
        ("\"old\"]", "\"old\", \"rare\"]", CLAUDE.replace("[new, old]", "[new, old, rare]")),
        (" = \"new\"", "", CLAUDE.replace("[title]", "[title, shelf]")),
        (", shelf: Literal[\"new\", \"old\"] = \"new\"", "", CLAUDE.replace(shelf, "")),
        ("Find a book.", "Find one book.", CLAUDE.replace("Find a book.", "Find one book.")),
    ] {
        assert_eq!(updated(("claude.yaml", CLAUDE), &SERVER.replace(old, new)), expected, "{old} to {new}");
    }
}

#[test]
fn a_new_parameter_is_written_as_a_strict_copy_needs_it() {
    let schema = |properties: Value, required: Value| json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false});
    let file = |parameters: Value| {
        let function = json!({"name": "list_loans", "description": "List loans.", "strict": true, "parameters": parameters});
        json!([{"type": "function", "function": function}])
    };
    let before = file(schema(json!({"reader": {"type": "string"}}), json!(["reader"])));
    let after = updated(
        ("openai.json", &format!("{before:#}")),
        &SERVER.replace("reader: str", "reader: str, limit: int | None = None"),
    );
    let properties = json!({"reader": {"type": "string"}, "limit": {"type": ["integer", "null"]}});
    assert_eq!(
        serde_json::from_str::<Value>(&after).unwrap(),
        file(schema(properties, json!(["reader", "limit"])))
    );
}

#[test]
fn a_new_parameter_joins_a_list_of_parameters() {
    let copy = "tools:\n  - name: list_loans\n    description: List loans.\n    parameters:\n      - name: reader\n        type: string\n        required: true\n";
    let after = updated(("tools.yaml", copy), &SERVER.replace("reader: str", "reader: str, branch: str"));
    assert_eq!(after, format!("{copy}      - name: branch\n        type: string\n        required: true\n"));
}

#[test]
fn a_list_gains_a_tool_in_its_own_format() {
    let after: Value =
        serde_yaml::from_str(&updated(("claude.yaml", CLAUDE), &format!("{SERVER}{FINES}"))).unwrap();
    assert_eq!(
        after["tools"][2]["input_schema"]["properties"],
        json!({"since": {"type": "integer", "default": 0}})
    );

    let tools = json!([{"name": "find_book", "description": "Looks it up."}, {"name": "list_loans", "description": "Loans."}]);
    let manifest = json!({"manifest_version": "0.3", "server": {"mcp_config": {}}, "tools": tools});
    let after = updated(("manifest.json", &format!("{manifest:#}")), &format!("{SERVER}{FINES}"));
    let after: Value = serde_json::from_str(&after).unwrap();
    assert_eq!(after["tools"][2], json!({"name": "list_fines", "description": "List fines."}));
}

#[test]
fn what_is_unknown_is_never_written_into_a_copy() {
    let repo = Repo::with(&[("server.py", SERVER), ("claude.yaml", CLAUDE)]);
    repo.write(
        "server.py",
        format!("from desk_sdk import Branch\n{}", SERVER.replace("reader: str", "reader: str, at: Branch")),
    );
    assert_eq!(copy_findings(&repo), ["risky copy-differs list_loans at"]);
    assert!(first_fix(&repo).is_null());
}

#[test]
fn a_fix_does_not_reach_another_tool_through_an_anchor() {
    let copy = "tools:\n  - {name: list_loans, description: List loans., input_schema: &one {type: object, properties: {reader: {type: string}}, required: [reader]}}\n  - {name: list_holds, description: List holds., input_schema: *one}\n";
    let repo = Repo::with(&[("server.py", SERVER), ("claude.yaml", copy)]);
    repo.write("server.py", SERVER.replace("reader: str", "reader: int"));
    assert!(first_fix(&repo).is_null());
}

#[test]
fn code_that_is_left_behind_is_marked_at_its_parameter_and_not_edited() {
    let repo = Repo::with(&[("server.py", SERVER), ("claude.yaml", CLAUDE)]);
    repo.write("claude.yaml", CLAUDE.replace("reader: {type: string}", "reader: {type: integer}"));
    let report = repo.run("check -f json").json();
    let copy =
        report["changes"].as_array().unwrap().iter().find(|one| one["rule"] == "copy-differs").unwrap();
    assert_eq!(
        (&copy["file"], &copy["line"], &copy["column"]),
        (&json!("server.py"), &json!(14), &json!(16))
    );
    assert!(first_fix(&repo).is_null());
}

#[test]
fn a_copy_can_be_accepted() {
    let repo = Repo::with(&[("server.py", SERVER), ("claude.yaml", CLAUDE)]);
    repo.write("server.py", format!("{SERVER}{FINES}"));
    assert_eq!(repo.run("check --fail-on risky").status, 1);
    assert_eq!(repo.run("accept --rule copy-differs --reason later").status, 0);
    let run = repo.run("check --fail-on risky");
    assert_eq!(run.status, 0, "{run:?}");
}

#[test]
fn one_edit_to_several_copies_is_one_entry() {
    let repo = Repo::with(&[("server.py", SERVER), ("claude.yaml", CLAUDE)]);
    repo.write("server.py", SERVER.replace("\"new\", \"old\"]", "\"new\"]").replace("reader: str", ""));
    let without_reader = CLAUDE.split("      properties:\n        reader").next().unwrap();
    repo.write("claude.yaml", without_reader.replace("[new, old]", "[new]"));
    for command in ["check", "check -f markdown"] {
        let report = repo.run(command).stdout;
        assert_eq!(report.matches("enum lost").count(), 1, "{report}");
        assert_eq!(report.matches("`reader` removed").count(), 1, "{report}");
    }
    assert_eq!(repo.run("check -f json").findings().len(), 4);
}

#[test]
fn the_audit_finds_copies_that_differ_today() {
    let audit = |copy: &str| {
        Repo::with(&[("server.py", SERVER), ("claude.yaml", copy)]).run("audit -f json").findings()
    };
    assert_eq!(audit(CLAUDE), [""; 0]);
    assert_eq!(audit(&CLAUDE.replace("[new, old]", "[new]")), ["risky copy-differs find_book shelf"]);
    assert_eq!(
        audit(&CLAUDE.replace("reader", "member")),
        ["risky copy-differs list_loans member", "risky copy-differs list_loans reader"]
    );
}
