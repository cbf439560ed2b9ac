//! Servers of each age of the protocol.

use serde_json::{Value, json};

use crate::project::{Project, SERVE, hello, tool_names};

/// Its discovery.result is the answer of a server at 3.0.0 that speaks `versions`.
fn with_discovery(versions: &[&str]) -> Project {
    let project = Project::new();
    let discovery = json!({
        "resultType": "complete", "supportedVersions": versions, "capabilities": {"tools": {}},
        "ttlMs": 0, "cacheScope": "private",
        "_meta": {"io.modelcontextprotocol/serverInfo": hello("3.0.0")["serverInfo"]},
    });
    project.set_result("discovery", &discovery);
    project
}

fn starts(project: &Project) -> usize {
    project.read("pids").lines().count()
}

#[test]
fn the_modern_handshake_goes_first() {
    let project = with_discovery(&["2026-07-28"]);
    let snapshot = project.snapshot(&[], "await_any; reply discovery; answer page; await").exits(0).value();
    assert_eq!((tool_names(&snapshot), &snapshot["serverInfo"]["version"]), (vec!["track"], &json!("3.0.0")));
    assert_eq!(project.methods(), ["server/discover", "tools/list"]);
}

#[test]
fn an_older_server_that_refuses_ignores_or_is_late_for_it_is_started_once() {
    let late = "await_any; probe=$id; await_any; greeting=$id; id=$probe; fail late; id=$greeting; reply hello; answer page; await";
    for script in [SERVE, &format!("await_any; {SERVE}"), late] {
        let project = Project::new();
        project.snapshot(&["--timeout", "6"], script).exits(0);
        assert_eq!(project.methods(), ["server/discover", "initialize", "tools/list"]);
        assert_eq!(starts(&project), 1);
    }
}

#[test]
fn an_older_server_that_it_kills_or_confuses_is_started_again() {
    for reaction in ["exit 1", "reply hello; await", "reply discovery; await"] {
        let project = with_discovery(&["2025-06-18"]);
        let script = format!("if [ -e requests.log ]; then {SERVE}; else await_any; {reaction}; fi");
        project.snapshot(&[], &script).exits(0);
        assert_eq!(project.methods(), ["server/discover", "initialize", "tools/list"]);
        assert_eq!(starts(&project), 2);
    }
}

#[test]
fn a_modern_server_that_was_taken_for_an_older_one_is_asked_again() {
    let project = with_discovery(&["2026-07-28"]);
    let script = "if [ $(wc -l < pids) -eq 3 ]; then await_any; reply discovery; answer page; else refuse no; fi; await";
    assert_eq!(project.snapshot(&[], script).exits(0).value()["serverInfo"]["version"], "3.0.0");
}

#[test]
fn a_server_of_later_versions_only_is_not_sent_initialize() {
    let project = with_discovery(&["2099-01-01"]);
    project.snapshot(&[], "await_any; reply discovery; await").fails_with("versions of MCP (2099-01-01)");
    assert_eq!(project.methods(), ["server/discover"]);
}

#[test]
fn both_handshakes_declare_the_capabilities_that_tools_depend_on() {
    let project = Project::new();
    project.snapshot(&[], SERVE).exits(0);
    let messages = project.messages();
    let modern = &messages[0]["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"];
    for capabilities in [modern, &messages[1]["params"]["capabilities"]] {
        for pointer in ["/roots", "/sampling", "/elicitation/url", "/tasks/requests/sampling/createMessage"] {
            assert!(
                capabilities.pointer(pointer).is_some_and(Value::is_object),
                "{pointer} in {capabilities}"
            );
        }
    }
}
