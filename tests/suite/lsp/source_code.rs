//! What the server shows in source code, where another server does the rest.

use serde_json::json;

use super::code_fixes::{SERVER, TYPESCRIPT};
use crate::support::editor::{Editor, codes, position};
use crate::support::repo::Repo;

fn opened(path: &str, text: &str) -> (Repo, Editor, String) {
    let (repo, mut editor) = (Repo::with(&[(path, text)]), Editor::start());
    let uri = repo.uri(path);
    assert!(editor.open(&uri, text).is_empty());
    (repo, editor, uri)
}

#[test]
fn a_deleted_parameter_is_marked_on_its_line_with_a_call_that_fails() {
    let (_repo, mut editor, uri) = opened("server.py", SERVER);
    let diagnostics = editor.type_over(&uri, "loan: str, weeks", "weeks");
    assert_eq!(codes(&diagnostics), ["param-removed"]);
    assert_eq!(editor.under(&uri, &diagnostics[0]), "weeks: int = 2) -> str:");
    let hover = editor.hover(&uri, "weeks").unwrap();
    assert!(hover.contains("renew_loan(") && hover.contains("now fails"), "{hover}");
}

#[test]
fn only_a_changed_tool_has_a_lens_and_a_hover() {
    let cases = [
        ("server.py", SERVER, "limit: int", "limit: bool", "find_books"),
        ("server.ts", TYPESCRIPT, "min(2)", "min(3)", "\"find_books\""),
    ];
    for (path, text, old, new, name) in cases {
        let (_repo, mut editor, uri) = opened(path, text);
        assert_eq!(editor.hover(&uri, name), None);
        editor.type_over(&uri, old, new);
        let lenses = editor.lenses(&uri);
        assert_eq!(Vec::from_iter(lenses.iter().map(|lens| editor.under(&uri, lens))), [name]);
        assert!(editor.hover(&uri, name).unwrap().contains("now fails"));
        assert_eq!(editor.hover(&uri, "library"), None);
        assert_eq!(editor.hover(&uri, "shelf:"), None);
    }
}

#[test]
fn an_edit_to_a_model_is_marked_there_and_names_the_tools_that_it_reaches() {
    let model =
        "from pydantic import BaseModel\n\n\nclass Card(BaseModel):\n    number: int\n    name: str\n";
    let tool = |name: &str| {
        format!("from app import mcp\nfrom models import Card\n\n@mcp.tool()\ndef {name}(card: Card): ...\n")
    };
    let app = "from mcp.server.fastmcp import FastMCP\n\nmcp = FastMCP('library')\n";
    let files =
        [("models.py", model), ("app.py", app), ("a.py", &tool("borrow")), ("b.py", &tool("give_back"))];
    let (repo, mut editor) = (Repo::with(&files), Editor::start());
    let uri = repo.uri("models.py");
    editor.open(&uri, model);
    let diagnostics = editor.type_over(&uri, "number: int", "number: bool");
    assert_eq!(codes(&diagnostics), ["type-changed"; 2]);
    assert_eq!(diagnostics[0]["range"]["start"]["line"], 4);
    let message = diagnostics[0]["message"].as_str().unwrap();
    assert!(message.starts_with("borrow:") && message.contains("also reaches `give_back`"), "{message}");
    assert!(editor.choose(&uri, &diagnostics[0], "Revert type").is_empty());
    assert_eq!(editor.text(&uri), model);
}

#[test]
fn a_syntax_error_is_named_and_the_last_findings_stay() {
    let (_repo, mut editor, uri) = opened("server.py", SERVER);
    editor.type_over(&uri, "author: str", "author: int");
    let diagnostics = editor.type_over(&uri, "weeks: int = 2)", "weeks: int = ");
    assert_eq!(codes(&diagnostics), ["not-compared", "type-changed"]);
    assert!(diagnostics[1]["message"].as_str().unwrap().contains("syntax error"), "{diagnostics:?}");
    assert!(editor.actions(&uri, &diagnostics[0]).is_empty());
}

#[test]
fn a_parameter_or_a_tool_that_is_being_typed_is_quiet() {
    let cases = [
        ("server.py", SERVER, ") -> str:\n    \"\"\"Extend", ", note: str = 'none'"),
        ("server.py", SERVER, "# For the desk", "@mcp.tool()\ndef hours(day: str): pass\n"),
        ("server.ts", TYPESCRIPT, "\n  },\n", " year: z.number().optional(),"),
    ];
    for (path, text, rest, typed) in cases {
        let (_repo, mut editor, uri) = opened(path, text);
        for key in typed.chars() {
            let mut shown = codes(&editor.type_before(&uri, rest, key));
            shown.retain(|code| code != "not-compared");
            assert!(shown.is_empty(), "{shown:?} in\n{}", editor.text(&uri));
        }
    }
}

#[test]
fn references_and_renames_are_left_to_the_language_server() {
    let text = format!("{SERVER}TOOLS = [\"execute_sql\"]\n");
    let repo = Repo::with(&[("server.py", &text), ("tools.yaml", crate::TOOLS)]);
    let (mut editor, uri) = (Editor::start(), repo.uri("server.py"));
    editor.open(&uri, &text);
    for word in ["find_books", "limit", "execute_sql"] {
        let params = json!({
            "textDocument": {"uri": uri}, "position": position(&text, text.find(word).unwrap() + 1),
            "newName": "other", "context": {"includeDeclaration": true},
        });
        for method in ["prepareRename", "rename", "references"] {
            assert!(editor.request(&format!("textDocument/{method}"), params.clone()).is_null(), "{method}");
        }
    }
}
