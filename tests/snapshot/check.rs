//! `--check`.

use serde_json::json;

use crate::project::{Project, Run, SERVE, hello, tool};

/// A snapshot of version 1.0.0, and a server at 2.0.0 that has renamed a parameter.
fn upgraded() -> Project {
    let project = Project::new();
    project.snapshot(&["-o", "tools.yaml"], SERVE).exits(0);
    project.set_result("hello", &hello("2.0.0"));
    project.set_tools(&[tool("track", "parcelId")]);
    project
}

fn check(project: &Project, options: &[&str], script: &str) -> Run {
    project.snapshot(&[&["-o", "tools.yaml", "--check"], options].concat(), script)
}

#[test]
fn a_break_fails_under_the_servers_versions_and_nothing_is_written() {
    let project = upgraded();
    let before = project.read("tools.yaml");
    let run = check(&project, &[], SERVE).exits(1);
    assert!(run.stdout.contains("track  1.0.0 → 2.0.0  1 breaking"), "{}", run.stdout);
    assert!(run.stdout.contains("parameter renamed `parcel_id` → `parcelId`"), "{}", run.stdout);
    assert_eq!(project.read("tools.yaml"), before);
}

#[test]
fn fail_on_sets_the_threshold() {
    let project = upgraded();
    check(&project, &["--fail-on", "none"], SERVE).exits(0);
    project.set_tools(&[tool("track", "parcel_id"), tool("cancel", "order")]);
    check(&project, &[], SERVE).exits(0);
    check(&project, &["--fail-on", "additive"], SERVE).exits(1);
}

#[test]
fn every_format_points_at_the_snapshot() {
    let project = upgraded();
    let report = |format| check(&project, &["-f", format], SERVE).exits(1);
    let change = &report("json").value()["changes"][0];
    assert_eq!([&change["rule"], &change["file"]], ["param-renamed", "tools.yaml"]);
    assert!(change["line"].is_null(), "a line of the server's answer is no line of the file");
    let sarif = &report("sarif").value()["runs"][0]["results"][0];
    assert_eq!(sarif["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "tools.yaml");
    assert!(report("github").stdout.starts_with("::error file=tools.yaml,title=param-renamed"));
    assert!(report("markdown").stdout.contains("<details>"));
}

#[test]
fn the_acceptance_that_it_prints_passes_the_check() {
    let project = upgraded();
    let failed = check(&project, &[], SERVE).exits(1);
    let line = failed.stdout.lines().find(|line| line.trim_start().starts_with("- tools.yaml ")).unwrap();
    project.write(".toolwatch.yaml", &format!("accept:\n{line}\n"));
    let report = check(&project, &["-f", "json"], SERVE).exits(0).value();
    assert_eq!(report["changes"][0]["accepted"], json!(true));
}

#[test]
fn an_acceptance_is_kept_out_of_the_file_that_the_next_snapshot_replaces() {
    let project = upgraded();
    project.write("old.yaml", &project.read("tools.yaml"));
    project.snapshot(&["-o", "tools.yaml"], SERVE).exits(0);
    let report = project.run(&["diff", "old.yaml", "tools.yaml"]).exits(1).stdout;
    assert!(report.contains("`accept:` in .toolwatch.yaml:\n  - tools.yaml param-renamed track"), "{report}");
}

#[test]
fn what_cannot_be_compared_never_passes() {
    let lenient = ["--fail-on", "none", "-f", "json"];
    let project = Project::new();
    check(&project, &lenient, SERVE).fails_with("run without --check");
    assert!(!project.path("tools.yaml").exists());
    project.write("tools.yaml", "tools: [\n");
    check(&project, &lenient, SERVE).fails_with("tools.yaml:");

    let run = check(&upgraded(), &lenient, "echo 'no licence' >&2; exit 1").fails_with("| no licence");
    assert!(run.value()["errors"][0]["message"].as_str().unwrap().contains("the server exited"));
}

#[test]
fn a_server_that_lost_all_its_tools_fails() {
    let project = upgraded();
    project.set_tools(&[]);
    assert_eq!(
        check(&project, &["-f", "json"], SERVE).exits(1).value()["changes"][0]["rule"],
        "tool-removed"
    );
}
