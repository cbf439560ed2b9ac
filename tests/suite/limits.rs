//! Hostile files get a refusal that names the limit, in a process with 2 GB of address space.

#![cfg(unix)]

use serde_json::json;

use crate::TOOLS;
use crate::support::editor::{Editor, codes};
use crate::support::repo::Repo;
use crate::support::{BINARY, Run, isolated};

fn capped(repo: &Repo, arguments: &str) -> std::process::Command {
    let mut command = isolated("sh", &repo.root);
    // Not every system can cap it.
    command.args(["-c", &format!("ulimit -v 2097152 2>/dev/null; exec \"$0\" {arguments}"), BINARY]);
    command
}

fn alias_bomb() -> String {
    let level =
        |n: usize| format!("a{n}: &a{n} {{anyOf: [{}]}}\n", vec![format!("*a{}", n - 1); 9].join(", "));
    format!(
        "a0: &a0 {{type: string}}\n{}{}",
        (1..12).map(level).collect::<String>(),
        TOOLS.replace("{type: integer}", "*a11")
    )
}

fn reference_bomb() -> String {
    let level =
        |n: usize| format!("  d{n}: {{properties: {{a: &r{n} {{$ref: '#/$defs/d{}'}}, b: *r{n}}}}}\n", n - 1);
    let tools = TOOLS.replace("{type: integer}", "{$ref: '#/$defs/d40'}");
    format!("$defs:\n  d0: {{type: string}}\n{}{tools}", (1..=40).map(level).collect::<String>())
}

fn nested(levels: usize, leaf: &str) -> String {
    TOOLS.replace(
        "{type: integer}",
        &format!("{}{{type: {leaf}}}{}", "{items: ".repeat(levels), "}".repeat(levels)),
    )
}

#[test]
fn each_limit_is_named_by_the_commands_and_by_the_server() {
    let deep_json = format!(r#"{{"name": "a", "inputSchema": {{"default": {}}}}}"#, "[".repeat(200_000));
    for (old, new, limit) in [
        (TOOLS.to_owned(), alias_bomb(), "2 million"),
        (
            reference_bomb(),
            reference_bomb().replace("d0: {type: string}", "d0: {type: integer}"),
            "2 million",
        ),
        (TOOLS.to_owned(), nested(50_000, "string"), "128 levels"),
        (TOOLS.to_owned(), deep_json, "128 levels"),
        (TOOLS.to_owned(), format!("{TOOLS}# {}", "x".repeat(17 << 20)), "16 MiB"),
    ] {
        let repo = Repo::with(&[("tools.yaml", &old)]);
        repo.write("tools.yaml", &new);
        let run = Run::of(&mut capped(&repo, "check"));
        assert!(run.status == 2 && run.stderr.contains(limit), "{limit}: {run:?}");
        let found = Editor::spawn(capped(&repo, "lsp"), json!({})).open(&repo.uri("tools.yaml"), &new);
        assert_eq!(codes(&found), ["not-compared"]);
        assert!(found[0]["message"].as_str().unwrap().contains(limit), "{found:?}");
    }
}

#[test]
fn nesting_just_inside_the_limit_is_judged_and_reverted() {
    let (old, new) = (nested(120, "string"), nested(120, "integer"));
    let repo = Repo::with(&[("tools.yaml", &old)]);
    let (mut editor, uri) = (Editor::spawn(capped(&repo, "lsp"), json!({})), repo.uri("tools.yaml"));
    let found = editor.open(&uri, &new);
    assert!(editor.hover(&uri, "refund").is_some());
    assert!(editor.choose(&uri, &found[0], "Revert").is_empty());
    // A library user's thread has a small stack.
    assert_eq!(toolwatch::compare(&old, &new).unwrap().changes.len(), 1);
}

#[test]
fn a_binary_file_is_refused_only_where_tools_were() {
    let mut rng = fastrand::Rng::with_seed(1);
    let noise: Vec<u8> = std::iter::repeat_with(|| rng.u8(..)).take(1 << 20).collect();
    let repo = Repo::with(&[("tools.yaml", TOOLS)]);
    repo.write("blob.json", &noise);
    assert_eq!(Run::of(&mut capped(&repo, "check")).status, 0);
    repo.write("tools.yaml", &noise);
    let run = Run::of(&mut capped(&repo, "check"));
    assert!(run.status == 2 && run.stderr.contains("tools.yaml"), "{run:?}");
}

const PYTHON_SERVER: &str = "import inspect
from mcp.server.fastmcp import FastMCP
from pydantic import BaseModel, Field
mcp = FastMCP('library')
";

/// A server with one tool, whose parameter `odd` has this hint. `before` stands above the tool.
fn python_server(before: &str, hint: &str) -> String {
    format!(
        "{PYTHON_SERVER}{before}@mcp.tool()\ndef find(odd: {hint}, shelf: str = 'any'):\n    'Find books.'\n"
    )
}

/// The report of `check` once the parameter `shelf` is deleted.
fn report_without_shelf(text: &str) -> serde_json::Value {
    let repo = Repo::new();
    repo.write("server.py", text);
    repo.commit();
    repo.write("server.py", text.replace(", shelf: str = 'any'", ""));
    repo.run("check -f json").json()
}

#[test]
fn a_python_parameter_is_judged_beside_deep_or_cyclic_code() {
    let mut doubling = String::from("class M0(BaseModel):\n    a: int\n");
    for level in 0..60 {
        doubling += &format!("class M{}(BaseModel):\n    a: M{level}\n    b: M{level}\n", level + 1);
    }
    let plain = python_server("", "int");
    let texts = [
        python_server("", &format!("{}int{}", "list[".repeat(5000), "]".repeat(5000))),
        python_server("", &format!("int{}", " | str".repeat(5000))),
        python_server(&"@logged\n".repeat(5000), "int"),
        python_server(&doubling, "M60"),
        python_server("class M(BaseModel):\n    a: int = Field(default_factory=lambda: M())\nM()\n", "M"),
        plain.replace('\n', "\r\n"),
        plain.replace("    ", "\t"),
        format!("\u{feff}{plain}"),
    ];
    for (position, text) in texts.iter().enumerate() {
        let report = report_without_shelf(text);
        let changes = report["changes"].as_array().unwrap();
        assert_eq!(changes.len(), 1, "{position}: {report}");
        assert_eq!([&changes[0]["rule"], &changes[0]["param"]], ["param-removed", "shelf"], "{position}");
    }
}

#[test]
fn python_that_passes_a_budget_is_named() {
    let doubling_text = "text = 'ab'\nfor turn in range(100):\n    text = text + text\n";
    let endless_hint = "def f(a: 'inspect.signature(f)', b: 'inspect.signature(f)'): pass\n";
    for text in [python_server(doubling_text, "int"), python_server(endless_hint, "inspect.signature(f)")] {
        assert_eq!(report_without_shelf(&text)["unread"][0]["file"], "server.py");
    }
    let huge = python_server(&"x = 1\n".repeat(400_000), "int");
    assert_eq!(report_without_shelf(&huge)["errors"][0]["file"], "server.py");
}

#[test]
fn python_in_latin_1_is_a_clear_error() {
    let with_accent = |text: &str| [b"# coding: latin-1\n# caf\xe9\n", text.as_bytes()].concat();
    let repo = Repo::new();
    repo.write("server.py", with_accent(&python_server("", "int")));
    repo.commit();
    repo.write("server.py", with_accent(&python_server("", "str")));
    let report = repo.run("check -f json").json();
    assert!(report["errors"][0]["message"].as_str().unwrap().contains("UTF-8"), "{report}");
}
