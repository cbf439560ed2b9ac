//! A change to a server's declaration that leaves its snapshot behind.

use serde_json::json;

use crate::all::ALL;
use crate::project::{Project, SERVE};

const CHECK: [&str; 3] = ["check", "--base", "main"];
const CHECK_SERVERS: [&str; 5] = ["snapshot", "--all", "--check", "--base", "main"];
const ACCEPT: [&str; 3] = ["accept", "--reason", "meant"];

fn in_client_config(project: &Project, argument: &str) {
    let config = json!({"mcpServers": {"own": {"command": "sh", "args": ["server.sh", argument]}}});
    project.write(".mcp.json", &config.to_string());
}

fn in_settings(project: &Project, argument: &str) {
    project.declare(&[json!({"command": ["sh", "server.sh", argument], "snapshot": "tools/own.yaml"})]);
}

/// With a committed snapshot of a server that `declare` pins to 1.0.0. Every version lists the same tools.
fn pinned(declare: fn(&Project, &str)) -> Project {
    let project = Project::new();
    project.server("server.sh", SERVE);
    project.declare(&[json!({"from": ".mcp.json", "into": "tools"})]);
    declare(&project, "parcels@1.0.0");
    project.run(&ALL).exits(0);
    project.commit();
    project
}

#[test]
fn a_new_pin_fails_until_the_snapshot_is_taken_of_it() {
    for declare in [in_client_config, in_settings] {
        let project = pinned(declare);
        declare(&project, "parcels@2.0.0");
        for command in [&CHECK[..], &CHECK_SERVERS] {
            let report = project.run(command).exits(1).stdout;
            assert!(
                report.contains("tools/own.yaml: its server went from parcels@1.0.0 to parcels@2.0.0"),
                "{report}"
            );
            assert!(!report.contains("No contract changes"), "{report}");
        }
        project.run(&ALL).exits(0);
        project.run(&CHECK).exits(0);
        project.run(&CHECK_SERVERS).exits(0);

        declare(&project, "parcels@3.0.0");
        project.run(&CHECK).exits(1);
        project.run(&CHECK_SERVERS).exits(1);
    }
}

#[test]
fn a_snapshot_that_records_no_pin_is_up_to_date_until_the_pin_changes() {
    let project = pinned(in_client_config);
    project.snapshot(&["-o", "tools/own.yaml"], SERVE).exits(0);
    assert!(!project.read("tools/own.yaml").contains("pinned"));
    project.commit();
    project.run(&CHECK_SERVERS).exits(0);
    in_client_config(&project, "parcels@2.0.0");
    project.run(&CHECK).exits(1);
}

#[test]
fn check_starts_no_server_and_an_acceptance_covers_one_version() {
    let project = pinned(in_client_config);
    let starts = project.read("pids");
    in_client_config(&project, "parcels@2.0.0");
    project.run(&["check", "--base", "main", "--fail-on", "breaking"]).exits(0);
    project.run(&ACCEPT).exits(0);
    project.run(&CHECK).exits(0);
    in_client_config(&project, "parcels@3.0.0");
    project.run(&CHECK).exits(1);
    assert_eq!(project.read("pids"), starts);
}

#[test]
fn the_file_of_a_dropped_server_is_named() {
    let drops: [fn(&Project); 2] =
        [|project| project.write(".mcp.json", r#"{"mcpServers": {}}"#), |project| project.declare(&[])];
    for drop_server in drops {
        let project = pinned(in_client_config);
        drop_server(&project);
        for (command, code) in [(&CHECK[..], 1), (&CHECK_SERVERS, 0)] {
            let report = project.run(command).exits(code).stdout;
            assert!(report.contains("tools/own.yaml: its server is no longer declared"), "{report}");
        }
        project.run(&ACCEPT).exits(0);
        project.run(&CHECK).exits(0);
        std::fs::remove_file(project.path("tools/own.yaml")).unwrap();
        assert!(project.run(&CHECK).exits(1).stdout.contains("tool removed"));
    }
}

#[test]
fn another_edit_to_the_declaration_gets_only_a_note() {
    let project = pinned(in_client_config);
    assert!(!project.run(&CHECK).exits(0).stdout.contains("tools/own.yaml"));
    in_client_config(&project, "parcels@1.0.0 --quiet");
    assert!(project.run(&CHECK).exits(0).stdout.contains("tools/own.yaml: its server's declaration changed"));
}
