//! `--all --check --base`: the servers are those that the baseline declares.

use serde_json::json;

use crate::all::ALL;
use crate::project::{Project, Run, SERVE, tool};

fn use_server(project: &Project, file: &str) {
    project
        .write(".mcp.json", &json!({"mcpServers": {"own": {"command": "sh", "args": [file]}}}).to_string());
}

/// old.sh is declared and has a snapshot. new.sh lists another tool, and leaves a trace.
fn committed() -> Project {
    let project = Project::new();
    project.server("old.sh", SERVE);
    project.set_result("next", &json!({"tools": [tool("ship", "to")]}));
    project.server("new.sh", "touch started; answer hello; answer next; await");
    use_server(&project, "old.sh");
    project.declare(&[json!({"from": ".mcp.json", "into": "tools"})]);
    project.run(&ALL).exits(0);
    project.commit();
    project
}

fn check(project: &Project) -> Run {
    let run = project.run(&["snapshot", "--all", "--check", "--base", "main"]);
    assert!(!project.path("started").exists());
    run
}

#[test]
fn a_change_can_neither_choose_the_servers_nor_drop_them() {
    let edits: [fn(&Project); 3] = [
        |project| use_server(project, "new.sh"),
        |project| project.declare(&[json!({"command": ["sh", "new.sh"], "snapshot": "tools/own.yaml"})]),
        |project| project.declare(&[]),
    ];
    for edit in edits {
        let project = committed();
        edit(&project);
        check(&project).exits(0);
        project.set_tools(&[tool("track", "parcelId")]);
        assert!(check(&project).exits(1).stdout.contains("parameter renamed"));
    }
}

#[test]
fn an_upgrade_with_its_snapshot_can_land_and_is_said_to_be_unchecked() {
    let project = committed();
    use_server(&project, "new.sh");
    project.run(&ALL).exits(0);
    std::fs::remove_file(project.path("started")).unwrap();
    assert!(check(&project).exits(0).stdout.contains("not asked until this change lands"));
    std::fs::remove_file(project.path("old.sh")).unwrap();
    assert!(check(&project).exits(0).stdout.contains("which this change replaces, failed"));
}

#[test]
fn a_server_that_stays_declared_must_answer_and_match() {
    let project = committed();
    project.write("tools/own.yaml", &project.read("tools/own.yaml").replace("1.0.0", "2.0.0"));
    check(&project).exits(1);
    std::fs::remove_file(project.path("old.sh")).unwrap();
    check(&project).fails_with("the server exited");
}
