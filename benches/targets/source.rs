//! Tools that source code declares.

use serde_json::json;

use crate::commands::{one_then_other, running, running_git};
use crate::server::resident_megabytes;
use crate::support::editor::Editor;
use crate::support::isolated;
use crate::support::repo::Repo;
use crate::{Target, in_turns, needed, print_row, row};

const HEAD: &str = "from typing import Annotated, Literal

from mcp.server.fastmcp import FastMCP
from pydantic import Field

mcp = FastMCP(\"jobs\")
";
const LINES_OF_A_TOOL: usize = 40;

fn python_tool(number: usize) -> String {
    let body: String =
        (0..29).map(|step| format!("    total += len(account_id) * {step} + limit\n")).collect();
    format!(
        "

@mcp.tool()
def job_{number}(
    account_id: Annotated[str, Field(description=\"The account of job {number}.\")],
    region: Literal[\"north\", \"south\", \"west\"] = \"north\",
    limit: Annotated[int, Field(ge=1, le=100)] = 10,
) -> str:
    \"\"\"Run job {number} for an account. Never run it twice.\"\"\"
    total = 0
{body}    return str(total)
"
    )
}

fn python_server(tools: usize) -> String {
    format!(
        "{HEAD}{}\nif __name__ == \"__main__\":\n    mcp.run()\n",
        (0..tools).map(python_tool).collect::<String>()
    )
}

fn typescript_server(tools: usize) -> String {
    let body: String =
        (0..30).map(|step| format!("    total += account_id.length * {step} + limit;\n")).collect();
    let tool = |number: usize| {
        format!(
            "
server.registerTool(\"job_{number}\", {{ description: \"Run job {number}. Never run it twice.\",
  inputSchema: {{
    account_id: z.string().describe(\"The account of job {number}.\"),
    region: z.enum([\"north\", \"south\", \"west\"]).default(\"north\"),
    limit: z.number().int().min(1).max(100).default(10),
  }} }}, async ({{ account_id, limit }}) => {{
    let total = 0;
{body}    return {{ content: [] }};
}});
"
        )
    };
    let head = "import { McpServer } from \"@modelcontextprotocol/sdk/server/mcp.js\";\nimport { z } from \"zod\";\n\
                const server = new McpServer({ name: \"jobs\", version: \"1\" });\n";
    format!("{head}{}", (0..tools).map(tool).collect::<String>())
}

/// Types one letter over the last of a parameter's name, in the middle of the file, and waits for diagnostics.
fn typist(text: &str, uri: String) -> impl Fn(&mut Editor) -> usize + use<> {
    let names = text.lines().enumerate().filter(|(_, line)| line.starts_with("    region:"));
    let (line, _) = names.into_iter().nth(text.lines().count() / LINES_OF_A_TOOL / 2).unwrap();
    move |editor| {
        let letter = char::from(b'a' + (editor.documents[&uri].0 % 12) as u8);
        let range = json!({"start": {"line": line, "character": 9}, "end": {"line": line, "character": 10}});
        editor.send_change(&uri, json!({"range": range, "text": letter}));
        editor.diagnostics(&uri).len()
    }
}

pub fn keystrokes() {
    let files = [
        ("Python", "server.py", python_server(50), tree_sitter_python::LANGUAGE),
        ("TypeScript", "server.ts", typescript_server(50), tree_sitter_typescript::LANGUAGE_TYPESCRIPT),
    ];
    for (language, path, text, grammar) in files {
        let (repo, mut editor) = (Repo::with(&[(path, &text)]), Editor::start());
        editor.open(&repo.uri(path), &text);
        let type_letter = typist(&text, repo.uri(path));
        let mut parser = tree_sitter::Parser::new();
        parser.set_language(&grammar.into()).unwrap();
        let mut parse = || assert!(parser.parse(&text, None).is_some());
        let times = in_turns(51, [&mut || assert!(type_letter(&mut editor) > 0), &mut parse]);
        row(
            &format!("edit → diagnostics, 2,000 lines of {language} with 50 tools, against a parse"),
            times,
            Target::AtMost(2.0),
        );

        for _ in 0..1000 {
            type_letter(&mut editor);
        }
        let size = resident_megabytes(editor.process.id());
        let shown = [format!("{size:.1} MB"), String::new()];
        print_row("the server's memory after 1,000 such edits", shown, "", "< 100 MB", size < 100.0);
    }
}

pub fn against_ruff() {
    let text = python_server(50);
    let (repo, mut ours) = (Repo::with(&[("server.py", &text)]), Editor::start());
    let mut command = isolated(&needed("RUFF"), &repo.root);
    command.arg("server");
    let mut ruff = Editor::spawn(command, json!({"rootUri": repo.uri(""), "capabilities": {}}));
    let type_letter = typist(&text, repo.uri("server.py"));
    for editor in [&mut ours, &mut ruff] {
        editor.open(&repo.uri("server.py"), &text);
    }
    let times =
        in_turns(51, [&mut || assert!(type_letter(&mut ours) > 0), &mut || _ = type_letter(&mut ruff)]);
    row("edit → diagnostics, 2,000 lines of Python, against `ruff server`", times, Target::None);
}

fn with_broken_tool(files: &[(String, String)]) -> Repo {
    let repo = Repo::with(&Vec::from_iter(files.iter().map(|(path, text)| (path.as_str(), text.as_str()))));
    let (path, text) = &files[0];
    repo.write(path, text.replacen("le=100", "le=50", 1));
    repo
}

pub fn against_starting_the_server() {
    let repo = with_broken_tool(&[("server.py".to_owned(), python_server(50))]);
    let snapshot = repo.command(&format!("snapshot -- {} server.py", needed("MCP_PYTHON")));
    let times = in_turns(11, [&mut running(repo.command("check"), 1), &mut running(snapshot, 0)]);
    row(
        "`check` of a Python server with 50 tools, against starting it and listing them",
        times,
        Target::FasterBy(20.0),
    );
}

pub fn scale() {
    let in_one_file = |tools| with_broken_tool(&[("server.py".to_owned(), python_server(tools))]);
    let in_modules = |modules: usize| {
        let module =
            |number| (format!("jobs/job_{number}.py"), format!("from app import *\n{}", python_tool(number)));
        let app = ("app.py".to_owned(), HEAD.to_owned());
        with_broken_tool(&Vec::from_iter((0..modules).map(module).chain([app])))
    };
    for (measure, repos) in [
        ("`check` of 1,000 Python tools in one file, against 100", [1000, 100].map(in_one_file)),
        ("`check` of 1,000 modules with a tool each, against 100", [1000, 100].map(in_modules)),
    ] {
        let [mut large, mut small] = repos.each_ref().map(|repo| running(repo.command("check"), 1));
        row(measure, in_turns(7, [&mut large, &mut small]), Target::AtMost(12.0));
    }

    let repo = Repo::new();
    repo.write("server.py", python_server(50));
    let module = "import os\n\n\ndef total(rows):\n    return sum(row.size for row in rows)\n".repeat(20);
    for number in 0..20_000 {
        repo.write(&format!("src/part_{}/module_{number}.py", number / 100), format!("# {number}\n{module}"));
    }
    repo.commit();
    repo.write("src/part_0/module_0.py", module.replace("size", "weight"));
    let mut git =
        one_then_other(running_git(&repo, "status --porcelain"), running_git(&repo, "grep -l FastMCP"));
    let times = in_turns(7, [&mut running(repo.command("check"), 0), &mut git]);
    row(
        "`check` of a file that no tool uses, among 20,000, against `git status` and `git grep`",
        times,
        Target::AtMost(2.0),
    );
}
