//! Secrets are hidden, and hiding them changes no contract.

use serde_json::{Value, json};

use crate::project::{Project, Run, SERVE};

const DATABASE_URL: &str = "postgres://app:fakepassword@db/prod";

fn query_tool(description: &str, parameter: Value) -> Value {
    json!({"name": "query", "description": description, "inputSchema": {"type": "object", "properties": {"from": parameter}}})
}

fn snapshot(project: &Project, script: &str, variables: &[(&str, &str)]) -> Run {
    project.snapshot_command(&[], script).envs(variables.iter().copied()).output().unwrap().into()
}

#[test]
fn an_inherited_secret_reaches_no_file_and_no_message() {
    for (name, value, secret) in [
        ("DATABASE_URL", DATABASE_URL, "fakepassword"),
        ("DATABASE_URL", "postgres://app:postgres@db/prod", ":postgres@"),
        ("DB_PASS", "fakepassword", "fakepassword"),
        ("SECRET_KEY_BASE", "0a1b2c3d4e5f6a7b", "0a1b2c3d4e5f6a7b"),
        ("WEBHOOK", "https://example.com/hook/0a1b2c3d4e5f6a7b", "0a1b2c3d4e5f6a7b"),
    ] {
        let project = Project::new();
        project.set_instructions(value);
        project.set_tools(&[query_tool(
            &format!("Reads {value}."),
            json!({"type": "string", "default": value}),
        )]);
        let written = snapshot(&project, SERVE, &[(name, value)]).exits(0);
        assert_eq!(written.stdout.matches("[redacted]").count(), 3, "{written:#?}");
        let failed = snapshot(&project, &format!("echo \"at ${name}\" >&2; exit 1"), &[(name, value)]);
        let failed = failed.fails_with("[redacted]");
        assert!(!format!("{written:?}{failed:?}").contains(secret), "{written:#?}{failed:#?}");
    }
}

#[test]
fn a_secret_that_the_server_found_by_itself_is_hidden_in_its_stderr() {
    let project = Project::new();
    let log = "cannot reach postgres://app:fakepassword@db/prod\nAuthorization: Bearer fakepassword\n\
               {\"api_key\": \"fakepassword\"}\nDB_PASSWORD=fakepassword\ninvalid token: Unauthorized\n";
    project.write("log", log);
    let run = snapshot(&project, "cat log >&2; exit 1", &[]).exits(2);
    let shown: String =
        run.stderr.lines().filter_map(|line| Some(format!("{}\n", line.strip_prefix("  | ")?))).collect();
    assert_eq!(shown, log.replace("fakepassword", "[redacted]"));
}

#[test]
fn a_password_that_is_also_a_word_changes_no_contract() {
    let project = Project::new();
    let engines = json!({"enum": ["postgres", "cockroach", "sqlite3"], "default": "cockroach"});
    project.set_tools(&[query_tool("Asks postgres or cockroach, with a password.", engines)]);
    let plain = snapshot(&project, SERVE, &[]).exits(0).stdout;
    for variable in [
        ("POSTGRES_PASSWORD", "postgres"),
        ("DB_PASSWORD", "password"),
        ("DB_PASSWORD", "cockroach"),
        ("DB_PASSWORD", "sqlite3"),
        ("DB_PASSWORD", "properties"),
        ("DATABASE_URL", "postgres://app:cockroach@db/prod"),
    ] {
        assert_eq!(snapshot(&project, SERVE, &[variable]).exits(0).stdout, plain, "{variable:?}");
    }
}

#[test]
fn a_declared_setting_hides_no_changed_value() {
    for name in ["MODEL", "ENGINE"] {
        let project = Project::new();
        let offer = |model: &str| {
            project.set_tools(&[query_tool("Asks.", json!({"enum": [model, "small"], "default": model}))]);
            let command = project.server("server.sh", SERVE);
            project.declare(&[json!({"command": command, "env": {name: model}, "snapshot": "tools.yaml"})]);
        };
        offer("large-model-4-20250514");
        project.run(&["snapshot", "--all"]).exits(0);
        assert!(!project.read("tools.yaml").contains("redacted"));
        offer("large-model-5-20260101");
        let report = project.run(&["snapshot", "--all", "--check", "-f", "json"]).exits(1).value();
        assert_eq!(report["breaking"], 1, "{report}");
    }
}

#[test]
fn a_real_token_in_a_contract_is_hidden_and_its_rotation_is_no_change() {
    let [first, second] = ["0a1b2c3d4e5f6a7b", "9f8e7d6c5b4a3f2e"].map(|token| {
        let project = Project::new();
        project.set_tools(&[query_tool("Asks.", json!({"const": token}))]);
        snapshot(&project, SERVE, &[("API_TOKEN", token)]).exits(0).stdout
    });
    assert!(first.contains("[redacted]"));
    assert_eq!(first, second);
}
