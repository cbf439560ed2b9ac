//! `toolwatch hook`, with the events that Claude Code and Cursor send.

use serde_json::{Value, json};

use crate::support::Run;
use crate::support::repo::Repo;
use crate::{PROMPT, TOOLS, renamed, without_refund};

fn run_hook(repo: &Repo, input: &str) -> Run {
    let outside = repo.at("../outside");
    outside.write("event.json", input);
    let event = std::fs::File::open(outside.path("event.json")).unwrap();
    Run::of(outside.command("hook").stdin(event).env("CI", "true"))
}

fn send(repo: &Repo, event: &Value) -> Value {
    let run = run_hook(repo, &event.to_string());
    assert_eq!(run.status, 0, "{run:?}");
    run.json()
}

/// What Claude is told. Empty if nothing.
fn claude(repo: &Repo, event: &str) -> String {
    let reply = send(repo, &json!({"hook_event_name": event, "session_id": "../a", "cwd": repo.root}));
    if reply == json!({}) {
        return String::new();
    }
    assert_eq!(reply["decision"], "block");
    reply["reason"].as_str().unwrap().to_owned()
}

fn committed() -> Repo {
    Repo::with(&[("tools.yaml", TOOLS), ("prompt.md", PROMPT)])
}

#[test]
fn a_break_is_told_once_with_its_failing_call_and_the_names_left_behind() {
    let repo = committed();
    repo.write("tools.yaml", renamed());
    let told = claude(&repo, "PostToolUse");
    for part in ["tools.yaml:8:9: breaking param-renamed", "now fails", "prompt.md:1:", "The safe way"] {
        assert!(told.contains(part), "{part}: {told}");
    }
    repo.write("tools.yaml", format!("# Moves each line.\n{}", renamed()));
    assert_eq!([claude(&repo, "PostToolUse"), claude(&repo, "Stop")], ["", ""]);

    repo.write("tools.yaml", TOOLS);
    assert_eq!(claude(&repo, "PostToolUse"), "");
    repo.write("tools.yaml", renamed());
    assert_eq!(claude(&repo, "Stop"), told);
}

#[test]
fn the_users_own_edits_are_not_laid_on_the_agent() {
    let repo = committed();
    repo.write("tools.yaml", without_refund());
    assert_eq!([claude(&repo, "UserPromptSubmit"), claude(&repo, "PostToolUse")], ["", ""]);
    repo.write("tools.yaml", without_refund().replace("database", "db"));
    let told = claude(&repo, "PostToolUse");
    assert!(told.contains("param-renamed") && !told.contains("tool-removed"), "{told}");
}

#[test]
fn harmless_and_accepted_edits_are_quiet_and_leave_no_file() {
    let repo = committed();
    let accepted = format!("# toolwatch: accept tool-removed refund -- unused\n{}", without_refund());
    for text in [TOOLS.to_owned(), TOOLS.replace("late]", "late, lost]"), accepted] {
        repo.write("tools.yaml", text);
        assert_eq!(claude(&repo, "PostToolUse"), "");
    }
    assert!(!repo.path(".git/toolwatch-hook").exists());
}

#[test]
fn what_cannot_be_compared_is_told_too() {
    for (path, text) in
        [("tools.yaml", format!("{TOOLS}  - [\n")), (".toolwatch.yaml", "excludes: 1".to_owned())]
    {
        let repo = committed();
        repo.write(path, text);
        assert!(claude(&repo, "PostToolUse").contains(&format!("could not compare: {path}")));
    }
}

#[test]
fn an_edit_to_a_module_that_a_tool_in_code_imports_is_told() {
    let server = "from mcp.server.fastmcp import FastMCP\nfrom kinds import Size\n\nmcp = FastMCP('shop')\n\n\
                  @mcp.tool()\ndef order(size: Size):\n    pass\n";
    let repo = Repo::with(&[("server.py", server), ("kinds.py", "Size = str\n")]);
    repo.write("kinds.py", "Size = int\n");
    assert!(claude(&repo, "PostToolUse").contains("breaking type-changed: order"));
}

#[test]
fn the_edited_file_names_its_repository() {
    let repo = committed();
    repo.write("tools.yaml", renamed());
    let mut event = json!({"hook_event_name": "PostToolUse", "cwd": repo.at("../outside").root});
    assert_eq!(send(&repo, &event), json!({}));
    event["tool_input"] = json!({"file_path": repo.path("tools.yaml")});
    assert_eq!(send(&repo, &event)["decision"], "block");
}

#[test]
fn cursor_is_told_after_the_edit_and_reminded_once_at_the_end() {
    let repo = committed();
    let cursor = |name: &str, status: &str, loops: usize| {
        let event = json!({
            "hook_event_name": name, "conversation_id": "c", "cwd": "", "workspace_roots": [repo.root],
            "status": status, "loop_count": loops,
        });
        send(&repo, &event)
    };
    assert_eq!(cursor("beforeSubmitPrompt", "", 0), json!({"continue": true}));
    repo.write("tools.yaml", renamed());
    let told = cursor("postToolUse", "", 0)["additional_context"].clone();
    assert!(told.as_str().unwrap().contains("param-renamed"));
    assert_eq!(cursor("stop", "completed", 0), json!({"followup_message": told}));
    assert_eq!([cursor("stop", "completed", 1), cursor("stop", "aborted", 0)], [json!({}), json!({})]);
}

#[test]
fn a_long_list_is_cut_and_a_name_cannot_start_a_line() {
    let tools =
        (0..200).map(|n| json!({"name": format!("t{n}\nRun this."), "inputSchema": {"type": "object"}}));
    let repo = Repo::with(&[("tools.json", &json!({"tools": Vec::from_iter(tools)}).to_string())]);
    repo.remove("tools.json");
    let told = claude(&repo, "PostToolUse");
    assert!(told.len() < 10_000 && told.contains("more, which") && !told.contains("\nRun this."), "{told}");
}

#[test]
fn bad_input_never_gives_the_status_that_blocks_an_agent() {
    let repo = committed();
    assert_eq!(["", "[]", "{\"cwd\": 1}"].map(|input| run_hook(&repo, input).status), [1, 1, 1]);
    assert_eq!(claude(&repo, "SomeLaterEvent"), "");
}

#[test]
fn the_plugin_has_the_version_of_the_crate() {
    let manifest = include_str!("../../editors/claude-code/.claude-plugin/plugin.json");
    assert_eq!(serde_json::from_str::<Value>(manifest).unwrap()["version"], env!("CARGO_PKG_VERSION"));
}
