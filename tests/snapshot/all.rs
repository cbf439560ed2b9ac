//! `--all`: the servers of the settings.

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::project::{Project, Run, SERVE, eventually, hello, tool};

pub const ALL: [&str; 2] = ["snapshot", "--all"];
const CHECK: [&str; 3] = ["snapshot", "--all", "--check"];

/// With a server for each script, whose snapshots are tools/0.yaml and so on.
fn with_servers(scripts: &[&str]) -> Project {
    let project = Project::new();
    let declare = |(n, script): (usize, &&str)| json!({"command": project.server(&format!("{n}.sh"), script), "snapshot": format!("tools/{n}.yaml")});
    project.declare(&scripts.iter().enumerate().map(declare).collect::<Vec<_>>());
    project
}

#[test]
fn servers_run_side_by_side_from_the_root_and_each_is_reported() {
    let meet = |own, other| format!("touch {own}; until [ -e {other} ]; do sleep 0.02; done; {SERVE}");
    let project = with_servers(&[&meet("a", "b"), &meet("b", "a")]);
    project.write("docs/page.md", "");
    project.commit();
    let run = Run::from(project.command(&ALL).current_dir(project.path("docs")).output().unwrap()).exits(0);
    assert!(run.stderr.starts_with("Asking 2 servers.\n[1/2] Wrote 1 tool to tools/"), "{}", run.stderr);
    let alone = project.snapshot(&[], SERVE).stdout;
    assert_eq!([project.read("tools/0.yaml"), project.read("tools/1.yaml")], [alone.as_str(); 2]);
    assert!(project.run(&ALL).exits(0).stderr.contains("tools/1.yaml is up to date"));
}

#[test]
fn one_that_fails_stops_no_other_and_keeps_its_file() {
    let project = with_servers(&["echo 'no licence' >&2; exit 1", SERVE]);
    project.write("tools/0.yaml", "tools: []\n");
    for arguments in [&ALL[..], &CHECK] {
        project.run(arguments).fails_with("tools/0.yaml: sh: the server exited").fails_with("| no licence");
    }
    assert_eq!(project.read("tools/0.yaml"), "tools: []\n");
    assert!(project.read("tools/1.yaml").contains("parcel_id"));
}

#[test]
fn check_fails_on_any_difference_and_writes_nothing() {
    let edits: [fn(&Project); 4] = [
        |project| project.set_tools(&[tool("track", "parcel_id"), tool("cancel", "order")]),
        |project| project.set_tools(&[tool("track", "parcelId")]),
        |project| project.set_result("hello", &hello("1.0.1")),
        |project| project.set_instructions("Be brief."),
    ];
    for edit in edits {
        let project = with_servers(&[SERVE]);
        project.run(&ALL).exits(0);
        let before = project.read("tools/0.yaml");
        edit(&project);
        let report = project.run(&CHECK).exits(1).stdout;
        assert!(report.contains("tools/0.yaml is out of date; run `toolwatch snapshot --all`"), "{report}");
        assert!(!report.contains("accept:"), "{report}");
        assert_eq!(project.read("tools/0.yaml"), before);
    }
}

#[test]
fn check_gives_one_report_for_all_files() {
    let project = with_servers(&[SERVE, SERVE]);
    assert!(project.run(&CHECK).exits(1).stderr.contains("tools/0.yaml is missing"));
    assert!(!project.path("tools").exists());
    project.run(&ALL).exits(0);
    project.set_tools(&[tool("track", "parcelId")]);
    let report = project.run(&["snapshot", "--all", "--check", "-f", "json"]).exits(1).value();
    let files: Vec<_> = report["changes"].as_array().unwrap().iter().map(|change| &change["file"]).collect();
    assert_eq!(files, ["tools/0.yaml", "tools/1.yaml"]);
    assert_eq!([&report["breaking"], &report["files_compared"]], [2, 2]);
}

#[test]
fn how_a_file_is_saved_is_no_difference() {
    let project = with_servers(&[SERVE]);
    project.run(&ALL).exits(0);
    let saved = format!("\u{feff}# generated\n{}", project.read("tools/0.yaml")).replace('\n', "\r\n");
    project.write("tools/0.yaml", &saved);
    project.run(&CHECK).exits(0);
}

#[test]
fn a_snapshot_stays_inside_the_repository_and_replaces_no_other_file() {
    let (project, outside) = (Project::new(), Project::new());
    project.write("package.json", r#"{"name": "shop"}"#);
    project.commit();
    std::os::unix::fs::symlink(outside.path(""), project.path("out")).unwrap();
    let absolute = outside.path("tools.yaml");
    for (snapshot, cause) in [
        ("../tools.yaml", "repository"),
        (absolute.to_str().unwrap(), "repository"),
        ("out/tools.yaml", "outside the repository"),
        (".git/tools.yaml", "repository"),
        ("package.json", "it is not a snapshot"),
        (".toolwatch.yaml", "it is not a snapshot"),
    ] {
        project.declare(&[json!({"command": project.server("server.sh", SERVE), "snapshot": snapshot})]);
        project.run(&ALL).fails_with(cause);
    }
    assert!(!absolute.exists() && !project.path("pids").exists());
}

#[test]
fn without_servers_nothing_passes() {
    for arguments in [&ALL[..], &CHECK] {
        Project::new().run(arguments).fails_with("no server is declared");
    }
}

#[test]
fn an_interruption_ends_the_running_servers_and_starts_no_more() {
    let project = with_servers(&["await_any; sleep 300"; 10]);
    let toolwatch = project.command(&ALL).spawn().unwrap();
    let log = project.path("requests.log");
    eventually("eight were greeted", || log.exists() && project.read("requests.log").lines().count() == 8);
    kill_process(Pid::from_child(&toolwatch), Signal::INT).unwrap();
    Run::from(toolwatch.wait_with_output().unwrap()).fails_with("10 of 10 servers failed");
    assert_eq!(project.read("pids").lines().count(), 8);
    project.assert_no_server_is_left();
}

#[test]
fn under_pre_commit_a_server_gets_the_users_own_environment() {
    let project = with_servers(&[&format!("echo \"$PATH|$VIRTUAL_ENV|$GIT_INDEX_FILE\" > seen; {SERVE}")]);
    let path = std::env::var("PATH").unwrap();
    let hook = || {
        let mut command = project.command(&ALL);
        command.env("PRE_COMMIT", "1").env("GIT_INDEX_FILE", ".git/index");
        command
            .env("VIRTUAL_ENV", "/cache/py_env-python3")
            .env("PATH", format!("/cache/py_env-python3/bin:{path}"));
        Run::from(command.output().unwrap())
    };
    assert!(hook().exits(1).stderr.contains("Add tools/0.yaml to git"));
    assert_eq!(project.read("seen"), format!("{path}||\n"));
    hook().exits(0);
}
