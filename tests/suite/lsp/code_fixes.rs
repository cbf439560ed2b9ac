//! Reverts and acceptances in Python and TypeScript source, by the text that they give.

use serde_json::{Value, json};

use crate::support::editor::{Editor, apply_on_disk, titled};
use crate::support::repo::Repo;

pub const SERVER: &str = r#"import os
from typing import Literal

from mcp.server.fastmcp import FastMCP

mcp = FastMCP("library")


@mcp.tool()
def find_books(
    author: str,  # as on the cover
    # Where to look.
    shelf: Literal["adult", "young"] = "adult",
    limit: int = 10,
) -> str:
    """Find books. Never guess an author. The newest come first."""
    return search(author, limit)


# For the desk.
@mcp.tool()
def renew_loan(loan: str, weeks: int = 2) -> str:
    """Extend a loan."""
    return os.environ["DESK"] + loan
"#;

pub const TYPESCRIPT: &str = r#"import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";

const server = new McpServer({ name: "library", version: "1.0.0" });
const usage = `
// toolwatch: accept param-removed find_books shelf
`;

// eslint-disable-next-line no-console
server.tool(
  "find_books",
  "Find books.",
  {
    author: z.string().min(2).describe("Who wrote it."),
    shelf: z.string().optional(), // or all
    limit: z.number().max(200).optional(),
  },
  async ({ author }) => ({ content: [{ type: "text", text: author }] }),
);
"#;

/// Each is a text that occurs in the file, and what is typed over it.
type Typed<'a> = &'a [(&'a str, &'a str)];

fn with(text: &str, typed: Typed<'_>) -> String {
    let mut text = text.to_owned();
    for (old, new) in typed {
        assert!(text.contains(old), "no {old:?} in\n{text}");
        text = text.replacen(old, new, 1);
    }
    text
}

/// The title and the result of the first action of a rule's diagnostic whose title opens so.
fn chosen(path: &str, [committed, typed]: [&str; 2], rule: &str, opening: &str) -> (String, String) {
    let repo = Repo::with(&[(path, committed)]);
    let (mut editor, uri) = (Editor::start(), repo.uri(path));
    let diagnostics = editor.open(&uri, typed);
    let diagnostic = diagnostics.iter().find(|one| one["code"] == rule);
    let mut actions = editor.actions(&uri, diagnostic.unwrap_or_else(|| panic!("{rule}: {diagnostics:#?}")));
    actions.sort_by_key(|action| action["diagnostics"][0]["code"] != rule);
    let action = titled(&actions, opening);
    (action["title"].as_str().unwrap().to_owned(), editor.edited(&uri, &action["edit"]))
}

/// Reverting the finding of `rule` undoes the `undone` edits to the byte, and keeps the `kept` ones.
#[track_caller]
fn assert_reverts(path: &str, committed: &str, rule: &str, undone: Typed<'_>, kept: Typed<'_>) {
    let expected = with(committed, kept);
    assert_eq!(chosen(path, [committed, &with(&expected, undone)], rule, "Revert").1, expected);
}

const SHELF: &str = "    # Where to look.\n    shelf: Literal[\"adult\", \"young\"] = \"adult\",\n";

#[test]
fn a_python_revert_undoes_one_edit_and_keeps_the_others() {
    let check =
        |rule, undone: Typed<'_>, kept: Typed<'_>| assert_reverts("server.py", SERVER, rule, undone, kept);
    let body = ("search(author, limit)", "search(author.strip(), limit)");
    check("param-removed", &[(SHELF, ""), ("from typing import Literal\n", "")], &[body]);
    check("param-removed", &[("    author: str,  # as on the cover\n", "")], &[("= 10", "= 20")]);
    check("param-removed", &[(", weeks: int = 2", "")], &[("loan: str", "loan: int")]);
    check("param-removed", &[("weeks: int = 2, ", "")], &[("int = 2", "int = 2, force: bool = False")]);
    check("enum-narrowed", &[(", \"young\"", "")], &[("= 10", "= 20")]);
    check("param-now-required", &[("weeks: float = 2", "weeks: float")], &[("weeks: int", "weeks: float")]);
    check("imperative-removed", &[(" Never guess an author.", "")], &[("Find books.", "Search for books.")]);
    check("tool-renamed", &[("def renew_loan", "def extend_loan")], &[("+ loan", "+ loan.upper()")]);
    check("tool-removed", &[("@mcp.tool()\ndef renew", "def renew")], &[body]);
}

#[test]
fn a_restored_tool_brings_the_imports_of_its_body() {
    let tool = &SERVER[SERVER.find("\n\n# For the desk.").unwrap()..];
    assert_reverts(
        "server.py",
        SERVER,
        "tool-removed",
        &[(tool, ""), ("import os\n", "")],
        &[("= 10", "= 20")],
    );
}

#[test]
fn a_list_that_a_formatter_joined_is_split_again() {
    let start = SERVER.find("\n    author: str").unwrap();
    let parameters = &SERVER[start..SERVER.find(") -> str").unwrap()];
    assert_reverts(
        "server.py",
        SERVER,
        "param-removed",
        &[(parameters, "author: str, limit: int = 10")],
        &[],
    );
}

#[test]
fn a_typescript_revert_undoes_one_edit_and_keeps_the_others() {
    let check = |rule, undone: Typed<'_>, kept: Typed<'_>| {
        assert_reverts("server.ts", TYPESCRIPT, rule, undone, kept)
    };
    check("param-removed", &[("    shelf: z.string().optional(), // or all\n", "")], &[("200", "500")]);
    check("constraint-tightened", &[("min(2)", "min(5)")], &[("Who wrote it.", "The writer.")]);
    check("param-now-required", &[("(500).optional()", "(500)")], &[("200", "500")]);
    check("required-param-added", &[("    limit:", "    year: z.number(),\n    limit:")], &[("200", "500")]);
}

#[test]
fn a_revert_takes_the_line_breaks_of_the_buffer() {
    let windows = |text: &str| text.replace('\n', "\r\n");
    let typed = windows(&with(SERVER, &[(SHELF, "")]));
    assert_eq!(chosen("server.py", [SERVER, &typed], "param-removed", "Revert").1, windows(SERVER));
}

#[test]
fn the_title_says_when_the_body_uses_the_new_name() {
    let (signature, body) = (("(loan: str", "(loan_id: str"), ("+ loan", "+ loan_id"));
    let (title, text) =
        chosen("server.py", [SERVER, &with(SERVER, &[signature, body])], "param-renamed", "Revert");
    assert!(title.ends_with("(the body still uses `loan_id`)"), "{title}");
    assert_eq!(text, with(SERVER, &[body]));
    let (title, _) = chosen("server.py", [SERVER, &with(SERVER, &[signature])], "param-renamed", "Revert");
    assert!(!title.contains("body"), "{title}");
}

#[test]
fn a_tool_and_a_file_are_reverted_without_their_harmless_edits() {
    let harmless =
        with(SERVER, &[("int = 2", "int = 2, force: bool = False"), ("(author, limit)", "(author)")]);
    let other_tool = ("(loan: str", "(loan: int");
    let typed = with(&harmless, &[(SHELF, ""), ("limit: int", "limit: bool"), other_tool]);
    assert_eq!(chosen("server.py", [SERVER, &typed], "param-removed", "Revert all").1, harmless);
    let (_, text) = chosen("server.py", [SERVER, &typed], "param-removed", "Revert tool");
    assert_eq!(text, with(&harmless, &[other_tool]));
}

#[test]
fn only_reverts_and_acceptances_are_offered() {
    let repo = Repo::with(&[("server.py", SERVER)]);
    let (mut editor, uri) = (Editor::start(), repo.uri("server.py"));
    let diagnostics = editor.open(&uri, &with(SERVER, &[("(loan: str", "(loan: str, card: str")]));
    let actions = editor.actions(&uri, &diagnostics[0]);
    let verbs: Vec<_> = actions.iter().map(|one| one["title"].as_str().unwrap().split(' ').next()).collect();
    assert_eq!(verbs, [Some("Revert"), Some("Accept")]);
}

fn fix(editor: &mut Editor, action: &str) {
    let report = editor.report();
    let file = &report["files"][0];
    let params = json!({"uri": file["uri"], "action": action, "id": file["changes"][0]["id"]});
    apply_on_disk(&editor.request("toolwatch/fix", params));
}

fn files_and_acceptance(repo: &Repo) -> Vec<(Value, Value)> {
    let report = repo.run("check -f json").json();
    let changes = report["changes"].as_array().unwrap().iter();
    changes.map(|change| (change["file"].clone(), change["accepted"].clone())).collect()
}

#[test]
fn an_edit_in_a_tool_that_moved_to_another_file_is_reverted_there() {
    let (head, tool) = SERVER.split_at(SERVER.find("# For the desk.").unwrap());
    let repo = Repo::with(&[("server.py", SERVER)]);
    let moved = format!("import os\nfrom server import mcp\n\n{tool}");
    repo.write("server.py", format!("{head}import desk\n"));
    repo.write("desk.py", with(&moved, &[(", weeks: int = 2", "")]));
    fix(&mut Editor::in_repo(&repo), "revert");
    assert_eq!(repo.read("desk.py"), moved);
}

#[test]
fn an_acceptance_is_written_above_the_tool_then_withdrawn_or_pruned() {
    let cases = [
        ("server.py", SERVER, SHELF, "@mcp.tool()\ndef find", "#"),
        ("server.ts", TYPESCRIPT, "    shelf: z.string().optional(), // or all\n", "// eslint", "//"),
    ];
    for (path, committed, removed, below, marker) in cases {
        let repo = Repo::with(&[(path, committed)]);
        let typed = with(committed, &[(removed, "")]);
        repo.write(path, &typed);
        let failed = repo.run("check");
        assert!(
            failed.status == 1 && failed.stdout.contains(&format!("{marker} toolwatch: accept")),
            "{failed:?}"
        );
        assert_eq!(repo.run("accept --reason unused").status, 0);
        let comment = format!("{marker} toolwatch: accept param-removed find_books shelf -- unused\n");
        assert_eq!(repo.read(path), with(&typed, &[(below, &format!("{comment}{below}"))]));
        assert_eq!(repo.run("check").status, 0);

        let mut editor = Editor::in_repo(&repo);
        fix(&mut editor, "withdraw");
        assert_eq!(repo.read(path), typed);
        fix(&mut editor, "accept");
        fix(&mut editor, "revert");
        assert_eq!(repo.read(path), committed);

        repo.write(path, &typed);
        repo.run("accept --reason unused");
        repo.commit();
        assert_eq!(repo.run("accept --prune").status, 0);
        assert_eq!(repo.read(path), typed);
    }
}

#[test]
fn an_acceptance_in_a_string_or_in_the_baseline_does_not_count() {
    let repo = Repo::with(&[("server.py", SERVER)]);
    let words = "# toolwatch: accept param-removed find_books shelf\n";
    repo.write("server.py", format!("{}HELP = '''\n{words}'''\n", with(SERVER, &[(SHELF, "")])));
    assert_eq!(repo.run("check").status, 1);
    repo.write("server.py", format!("{words}{SERVER}"));
    repo.commit();
    repo.write("server.py", format!("{words}{}", with(SERVER, &[(SHELF, "")])));
    assert_eq!(repo.run("check").status, 1);

    // Nor does one that came along when its tool moved.
    repo.remove("server.py");
    repo.write("main.py", format!("{words}{}", with(SERVER, &[(SHELF, "")])));
    assert_eq!(repo.run("check").status, 1);
}

#[test]
fn an_edit_to_a_model_is_accepted_where_it_stands() {
    let model = "from pydantic import BaseModel\n\n\nclass Loan(BaseModel):\n    book: str\n    weeks: int\n";
    let server = with(SERVER, &[("import os", "from models import Loan"), ("(loan: str", "(loan: Loan")]);
    let repo = Repo::with(&[("server.py", &server), ("models.py", model)]);
    repo.write("models.py", with(model, &[("weeks: int", "weeks: bool")]));
    repo.run("accept --reason planned");
    let text = repo.read("models.py");
    assert!(
        text.contains("str\n    # toolwatch: accept type-changed renew_loan loan.weeks -- planned"),
        "{text}"
    );
    assert_eq!(files_and_acceptance(&repo), [(json!("models.py"), json!(true))]);
    fix(&mut Editor::in_repo(&repo), "withdraw");
    assert_eq!(files_and_acceptance(&repo), [(json!("models.py"), json!(false))]);
}
