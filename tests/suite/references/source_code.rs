//! Stale names, `references`, `rename` and `update-references` for tools that source code declares.

use serde_json::json;

use crate::support::editor::Editor;
use crate::support::repo::Repo;

const DECORATED: &str = r#"from fastmcp import FastMCP

mcp = FastMCP("library")
__all__ = ["find_book"]
SYSTEM_PROMPT = "Start with find_book, and be brief."


@mcp.tool
def find_book(book_title: str) -> str:
    """Find a book. book_title must be exact."""
    return book_title


@mcp.tool
def lend_book(book_id: str) -> str:
    """Lend a book whose id came from find_book."""
    return book_id
"#;

const LOW_LEVEL: &str = r#"from mcp.server import Server
from mcp.types import Tool

server = Server("library")


@server.list_tools()
async def list_tools():
    schema = {"type": "object", "properties": {"book_title": {"type": "string"}}, "required": ["book_title"]}
    return [Tool(name="find_book", description="Find a book.", inputSchema=schema)]


@server.call_tool()
async def call_tool(name, arguments):
    if name == "find_book":
        return arguments["book_title"]
"#;

const TYPESCRIPT: &str = r#"import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
import { LEND } from "./texts.js";
const server = new McpServer({ name: "library", version: "1" });
server.registerTool("find_book", { description: "Find a book.", inputSchema: { "book_title": z.string() } },
  async ({ book_title }) => book_title);
server.registerTool("lend_book", { description: LEND, inputSchema: { id: z.string() } }, lend);
"#;
const TEXTS: &str = "export const LEND = \"Lend a book that find_book gave.\";\n";

const PROMPT: &str = "Call `find_book` with `book_title`.\n";

/// `file:line` of each stale mention.
fn stale_places(repo: &Repo) -> Vec<String> {
    let report = repo.run("check -f json").json();
    let stale = report["changes"].as_array().unwrap().iter().filter(|one| one["rule"] == "stale-reference");
    let mut places: Vec<String> =
        stale.map(|one| format!("{}:{}", one["file"].as_str().unwrap(), one["line"])).collect();
    places.sort();
    places
}

#[test]
fn a_renamed_function_leaves_prompts_and_descriptions_that_update_references_mends() {
    let eval = "tests:\n  - expected_tools: [find_book]\n";
    let repo = Repo::with(&[("server.py", DECORATED), ("prompt.md", PROMPT), ("evals/a.yaml", eval)]);
    repo.write("server.py", DECORATED.replace("def find_book", "def search_books"));
    assert_eq!(stale_places(&repo), ["evals/a.yaml:2", "prompt.md:1", "server.py:16", "server.py:5"]);
    assert_eq!(repo.run("update-references").status, 0);
    let expected =
        DECORATED.replace("find_book", "search_books").replace("[\"search_books\"]", "[\"find_book\"]");
    assert_eq!(repo.read("server.py"), expected);
    assert_eq!(stale_places(&repo), [""; 0]);
}

#[test]
fn a_renamed_parameter_is_stale_in_its_docstring_and_not_in_the_body() {
    let repo = Repo::with(&[("server.py", DECORATED), ("prompt.md", PROMPT)]);
    let edited = DECORATED.replace("(book_title:", "(title_of_book:");
    repo.write("server.py", &edited);
    assert_eq!(stale_places(&repo), ["prompt.md:1", "server.py:10"]);
    repo.run("update-references");
    assert_eq!(repo.read("server.py"), edited.replace("book_title must", "title_of_book must"));
}

#[test]
fn a_handler_that_compares_with_the_old_name_is_stale() {
    let repo = Repo::with(&[("server.py", LOW_LEVEL)]);
    repo.write("server.py", LOW_LEVEL.replace("name=\"find_book\"", "name=\"search_books\""));
    assert_eq!(stale_places(&repo), ["server.py:15"]);
    repo.run("update-references");
    assert_eq!(repo.read("server.py"), LOW_LEVEL.replace("find_book", "search_books"));
}

#[test]
fn a_description_in_another_file_is_stale() {
    let repo = Repo::with(&[("index.ts", TYPESCRIPT), ("texts.ts", TEXTS)]);
    repo.write("index.ts", TYPESCRIPT.replace("find_book", "search_books"));
    assert_eq!(stale_places(&repo), ["texts.ts:1"]);
}

#[test]
fn code_that_still_declares_a_tool_keeps_its_name_alive_and_a_plain_string_does_not() {
    let list = "tools:\n  - {name: find_book, description: Look., inputSchema: {type: object}}\n  - {name: ping, inputSchema: {}}\n";
    let without = "tools:\n  - {name: ping, inputSchema: {}}\n";
    let repo = Repo::with(&[("server.py", LOW_LEVEL), ("tools.yaml", list), ("prompt.md", PROMPT)]);
    repo.write("tools.yaml", without);
    assert_eq!(stale_places(&repo), [""; 0]);

    let repo = Repo::with(&[("server.py", DECORATED), ("prompt.md", PROMPT)]);
    repo.write("server.py", DECORATED.replace("def find_book", "def search_books"));
    repo.write("helpers.py", "def find_book():\n    pass\n");
    assert!(stale_places(&repo).contains(&"prompt.md:1".to_owned()));
}

#[test]
fn references_lists_places_in_the_source() {
    let repo = Repo::with(&[("server.py", DECORATED), ("prompt.md", PROMPT)]);
    let listed = repo.run("references find_book -f json").json();
    let places = listed["references"].as_array().unwrap().iter();
    let places: Vec<String> = places
        .map(|one| format!("{} {}:{}", one["kind"].as_str().unwrap(), one["line"], one["column"]))
        .collect();
    assert_eq!(places, ["prose 1:7", "prose 5:29", "declaration 9:5", "prose 16:39"]);
}

#[test]
fn rename_edits_a_name_that_is_a_string() {
    let repo = Repo::with(&[("server.py", LOW_LEVEL), ("prompt.md", PROMPT)]);
    for command in ["rename find_book book_title --to title_of_book", "rename find_book --to search_books"] {
        let run = repo.run(command);
        assert_eq!(run.status, 0, "{run:?}");
    }
    let renamed =
        |text: &str| text.replace("find_book", "search_books").replace("book_title", "title_of_book");
    assert_eq!([repo.read("server.py"), repo.read("prompt.md")], [LOW_LEVEL, PROMPT].map(renamed));
}

#[test]
fn rename_takes_the_manifest_and_the_descriptions_along() {
    let tools = json!([{"name": "find_book", "description": "Find a book."}]);
    let manifest =
        json!({"manifest_version": "0.3", "server": {"mcp_config": {}}, "tools": tools}).to_string();
    let files = [("index.ts", TYPESCRIPT), ("texts.ts", TEXTS), ("manifest.json", &manifest)];
    let repo = Repo::with(&files);
    let run = repo.run("rename find_book --to search_books");
    assert_eq!(run.status, 0, "{run:?}");
    for (path, text) in files {
        assert_eq!(repo.read(path), text.replace("find_book", "search_books"));
    }
    assert!(repo.run("rename search_books --to lend_book").stderr.contains("is taken"));
}

#[test]
fn rename_leaves_an_identifier_to_the_language() {
    for (path, text, symbol, line) in [
        ("server.py", DECORATED, "find_book", 9),
        ("server.py", DECORATED, "find_book book_title", 9),
        ("index.ts", TYPESCRIPT, "find_book book_title", 5),
        ("index.ts", TYPESCRIPT, "lend_book id", 7),
    ] {
        let repo = Repo::with(&[(path, text), ("texts.ts", TEXTS), ("prompt.md", PROMPT)]);
        let run = repo.run(&format!("rename {symbol} --to other_name --unsure"));
        assert_eq!(run.status, 2, "{run:?}");
        assert!(
            run.stderr.contains(&format!("{path}:{line}")) && run.stderr.contains("update-references"),
            "{run:?}"
        );
        assert_eq!(repo.git("status --porcelain"), "");
    }
}

#[test]
fn the_editor_renames_from_a_prompt_and_not_from_source_code() {
    let repo = Repo::with(&[("server.py", LOW_LEVEL), ("prompt.md", PROMPT)]);
    let mut editor = Editor::in_repo(&repo);
    let mut rename_at = |path: &str, text: &str, line: usize, character: usize| {
        editor.send_open(&repo.uri(path), text);
        let position = json!({"line": line, "character": character});
        editor.request(
            "textDocument/rename",
            json!({"textDocument": {"uri": repo.uri(path)}, "position": position, "newName": "look"}),
        )
    };
    assert!(rename_at("server.py", LOW_LEVEL, 9, 26).is_null());
    assert!(rename_at("server.py", LOW_LEVEL, 14, 18).is_null());
    assert!(rename_at("prompt.md", PROMPT, 0, 8).to_string().contains("server.py"));
}

const GO: &str = r#"package main

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

func main() {
	s := server.NewMCPServer("library", "1")
	s.AddTool(mcp.NewTool("find_book", mcp.WithDescription("Find a book."), mcp.WithString("book_title", mcp.Required())),
		func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return mcp.NewToolResultText(request.GetString("book_title", "")), nil
		})
	s.AddTool(mcp.NewTool("lend_book", mcp.WithDescription("Lend what find_book gave.")), lend)
}
"#;

#[test]
fn go_has_its_names_renamed_and_its_handlers_marked() {
    let repo = Repo::with(&[("main.go", GO), ("go.mod", "module library\n"), ("prompt.md", PROMPT)]);
    repo.write("main.go", GO.replace("WithString(\"book_title", "WithString(\"title_of_book"));
    assert_eq!(stale_places(&repo), ["main.go:14", "prompt.md:1"]);

    repo.write("main.go", GO);
    for command in ["rename find_book book_title --to title_of_book", "rename find_book --to search_books"] {
        let run = repo.run(command);
        assert_eq!(run.status, 0, "{run:?}");
    }
    assert_eq!(
        repo.read("main.go"),
        GO.replace("find_book", "search_books").replace("book_title", "title_of_book")
    );
}
