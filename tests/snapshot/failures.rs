//! Stdio servers that misbehave.

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::project::{Project, Run, eventually, tool};

const BEFORE: &str = "# what was there before\n";

/// Whatever the cause: exit 2, the file as it was, and no process left.
#[track_caller]
fn assert_fails(project: &Project, options: &[&str], script: &str, cause: &str) -> Run {
    project.write("tools.yaml", BEFORE);
    let options = [&["-o", "tools.yaml"], options].concat();
    let run = project.snapshot(&options, &format!("start_child; {script}")).fails_with(cause);
    assert_eq!((project.read("tools.yaml").as_str(), run.stdout.as_str()), (BEFORE, ""));
    project.assert_no_server_is_left();
    run
}

#[test]
fn a_missing_program_is_named_without_its_arguments() {
    let project = Project::new();
    let run = project.run(&["snapshot", "-o", "tools.yaml", "--", "./absent", "--token=hunter22"]).exits(2);
    assert_eq!(run.stderr, "toolwatch: ./absent: cannot start the server: no such program\n");
    assert!(!project.path("tools.yaml").exists());
}

#[test]
fn a_crash_shows_the_status_and_the_end_of_stderr() {
    let script = r"seq 100 >&2; printf 'no \033[31mDATABASE_URL\n' >&2; exit 3";
    let run =
        assert_fails(&Project::new(), &[], script, "exited before it had listed its tools (exit status: 3)");
    assert!(run.stderr.ends_with("  | 100\n  | no \\u{1b}[31mDATABASE_URL\n"), "{}", run.stderr);
    assert!(run.stderr.contains("stderr:\n  | 82\n"), "{}", run.stderr);
}

#[test]
fn a_death_between_pages_writes_no_part() {
    let project = Project::new();
    project.set_result("page", &json!({"tools": [tool("a", "x")], "nextCursor": "more"}));
    assert_fails(&project, &[], "answer hello; answer page; await; kill -9 $$", "SIGKILL");
}

#[test]
fn a_quiet_exit_is_no_empty_list() {
    Project::new().snapshot(&[], "answer hello; await").fails_with("exited before it had listed its tools");
}

#[test]
fn a_hang_ends_at_the_timeout() {
    for script in ["wait", "trap '' TERM; answer hello; wait"] {
        assert_fails(&Project::new(), &["--timeout", "2"], script, "had not listed its tools after 2 s");
    }
}

#[test]
fn noise_on_stdout_is_quoted() {
    let cause = "other than MCP to its stdout (logs belong on stderr): Listening";
    for script in ["echo Listening; answer hello; answer page", "answer hello; echo Listening; answer page"] {
        assert_fails(&Project::new(), &[], script, cause);
    }
}

#[test]
fn an_endless_line_meets_the_limit() {
    assert_fails(&Project::new(), &[], "answer hello; cat /dev/zero", "limit of 16 MiB");
}

#[test]
fn a_refusal_gives_the_servers_reason() {
    let script = "answer hello; refuse 'No tools here'; await";
    assert_fails(&Project::new(), &[], script, "refused `tools/list`: No tools here (error -32601)");
    assert_fails(&Project::new(), &[], "refuse 'Go away'; await", "refused the handshake: Go away");
}

#[test]
fn a_malformed_list_is_explained() {
    let deep = (0..200).fold(json!({}), |inner, _| json!({"items": inner}));
    let cases: [(Value, &str); 8] = [
        (json!({"tools": [], "nextCursor": "again"}), "repeated the cursor \"again\""),
        (json!({"tools": [], "nextCursor": 2}), "`nextCursor` is not a string: 2"),
        (json!({}), "no list of `tools`"),
        (json!({"tools": "none"}), "no list of `tools`"),
        (json!({"tools": [7]}), "a tool with no name"),
        (json!({"tools": [{"name": "a"}]}), "tool \"a\" has no `inputSchema`"),
        (json!({"tools": [tool("a", "x"), tool("a", "y")]}), "two tools named \"a\""),
        (json!({"tools": [{"name": "a", "inputSchema": deep}]}), "recursion limit"),
    ];
    for (page, cause) in cases {
        let project = Project::new();
        project.set_result("page", &page);
        assert_fails(&project, &[], "answer hello; while :; do answer page; done", cause);
    }
}

#[test]
fn a_signal_to_toolwatch_ends_the_server_too() {
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        let project = Project::new();
        let toolwatch = project.snapshot_command(&[], "start_child; await; wait").spawn().unwrap();
        eventually("the server was greeted", || project.path("requests.log").exists());
        kill_process(Pid::from_child(&toolwatch), signal).unwrap();
        Run::from(toolwatch.wait_with_output().unwrap()).fails_with("interrupted");
        project.assert_no_server_is_left();
    }
}

#[test]
fn wrong_usage_is_explained() {
    let cases: [(&[&str], &str); 7] = [
        (&[], "name the server"),
        (&["--url", "parcels/mcp"], "starts with http:// or https://"),
        (&["--url", "parcels/mcp", "--", "true"], "cannot be used with"),
        (&["-H", "A: b", "--", "true"], "cannot be used with"),
        (&["--timeout", "0", "--", "true"], "seconds above 0"),
        (&["--check", "--", "true"], "--output"),
        (&["-o", "tools.yaml", "--fail-on", "risky", "--", "true"], "--check"),
    ];
    for (arguments, cause) in cases {
        Project::new().run(&[&["snapshot"], arguments].concat()).fails_with(cause);
    }
}
