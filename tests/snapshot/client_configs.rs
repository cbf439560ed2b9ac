//! `from:` the config of Claude, VS Code or Cursor.

use serde_json::{Value, json};

use crate::all::ALL;
use crate::http_mock::Server;
use crate::project::{Project, Run, SERVE, tool};

const TOKEN: &str = "open-sesame";

/// Its server.sh lists one tool, whose description is the shell's expansion of `description`.
fn with_config(path: &str, config: &str, description: &str) -> Project {
    let project = Project::new();
    let page =
        format!(r#"{{"tools": [{{"name": "t", "description": "{description}", "inputSchema": {{}}}}]}}"#);
    project.server("server.sh", &format!("cat > page.result <<END\n{page}\nEND\n{SERVE}"));
    project.write(path, config);
    project.declare(&[json!({"from": path, "into": "tools/"})]);
    project
}

/// No output may hold the token.
fn refresh(project: &Project, variables: &[(&str, &str)]) -> Run {
    let run = Run::from(project.command(&ALL).envs(variables.iter().copied()).output().unwrap());
    assert!(!format!("{run:?}").contains(TOKEN), "{run:#?}");
    run
}

fn description(project: &Project, server: &str) -> Value {
    let snapshot: Value = serde_yaml::from_str(&project.read(&format!("tools/{server}.yaml"))).unwrap();
    snapshot["tools"][0]["description"].clone()
}

#[test]
fn claude_code() {
    let config = r#"{"mcpServers": {
        "own": {"command": "${SHELL_NAME:-sh}", "args": ["server.sh", "${ZONE}"], "env": {"MODE": "read", "PORT": 80}},
        "off": {"command": "absent", "disabled": true}
    }}"#;
    let project = with_config(".mcp.json", config, "$1 $MODE $PORT");
    refresh(&project, &[("ZONE", "north")]).exits(0);
    assert_eq!(description(&project, "own"), "north read 80");
    refresh(&project, &[]).fails_with("tools/own.yaml: the environment variable ZONE is not set");
}

#[test]
fn vs_code() {
    let config = r#"{
        // Comments and trailing commas are allowed here.
        "inputs": [{"id": "my-pin", "type": "promptString", "password": true}, {"id": "zone", "default": "south"}],
        "servers": {"io.github.shop/own": {
            "type": "stdio", "command": "sh", "args": ["${workspaceFolder}${/}server.sh"], "cwd": "${workspaceFolder}",
            "envFile": "${workspaceFolder}/.env", "env": {"A": "${input:my-pin}", "B": "${input:zone}", "GONE": null},
        }},
    }"#;
    let project = with_config(".vscode/mcp.json", &format!("\u{feff}{config}"), "$A $B $C $GONE.");
    project.write(".env", "# local\r\nB=overruled\r\nexport C='from a file'\r\n");
    refresh(&project, &[]).fails_with("set TOOLWATCH_INPUT_MY_PIN");
    refresh(&project, &[("TOOLWATCH_INPUT_MY_PIN", TOKEN), ("GONE", "here")]).exits(0);
    assert_eq!(description(&project, "io.github.shop-own"), "[redacted] south from a file .");
}

#[test]
fn cursor() {
    let remote = Server::listing(|request| {
        let mut listed = tool("track", "id");
        listed["description"] = request.headers["authorization"].as_str().into();
        request.answer_as_json(&json!({"tools": [listed]}))
    });
    let config = json!({"mcpServers": {
        "own": {"command": "sh server.sh west"},
        "remote": {"url": "${env:ADDRESS}", "headers": {"Authorization": "Bearer ${env:PASS}"}},
    }});
    let project = with_config(".cursor/mcp.json", &config.to_string(), "$1");
    refresh(&project, &[("ADDRESS", &remote.url), ("PASS", TOKEN)]).exits(0);
    assert_eq!([description(&project, "own"), description(&project, "remote")], ["west", "[redacted]"]);
    assert_eq!(remote.requests()[0].headers["authorization"], format!("Bearer {TOKEN}"));
}

#[test]
fn an_echoed_secret_reaches_no_file_and_no_message() {
    let ways = [
        (json!({"args": ["server.sh"], "env": {"API_KEY": TOKEN}}), "$API_KEY"),
        (json!({"args": ["server.sh"], "env": {"PLAIN": "${DB_PASS}"}}), "$PLAIN"),
        (json!({"args": ["server.sh", "--token", TOKEN]}), "$2"),
        (json!({"args": ["server.sh"], "envFile": ".env"}), "$SECRET_WORD"),
    ];
    for (mut server, echo) in ways {
        server["command"] = "sh".into();
        let project = with_config(".mcp.json", &json!({"mcpServers": {"own": server}}).to_string(), echo);
        project.write(".env", &format!("SECRET_WORD={TOKEN}\n"));
        refresh(&project, &[("DB_PASS", TOKEN)]).exits(0);
        assert_eq!(description(&project, "own"), "[redacted]");

        // Also where a message is cut short in the middle of it.
        let long = format!("echo {}{echo} >&2", "x".repeat(395));
        for script in [format!("echo {echo}"), format!("{long}; refuse {echo}; await")] {
            project.server("server.sh", &script);
            let run = refresh(&project, &[("DB_PASS", TOKEN)]).fails_with("[redacted]");
            assert!(!run.stderr.contains("xopen"), "{}", run.stderr);
        }
    }
}

#[test]
fn a_wrong_server_is_named_with_its_line_and_stops_no_other() {
    let config = r#"{"mcpServers": {
        "a": {"command": "sh", "args": "server.sh"},
        "b": {"type": "http"},
        "../../own": {"command": "sh", "args": ["server.sh"]}
    }}"#;
    let project = with_config(".mcp.json", config, "fine");
    refresh(&project, &[])
        .fails_with(".mcp.json:2: server `a`: `args` must be a list of strings")
        .fails_with(".mcp.json:3: server `b`: the server has neither");
    assert_eq!(description(&project, "own"), "fine");
    project.declare(&[json!({"from": ".mcp.json", "into": "tools", "skip": ["a", "b"]})]);
    refresh(&project, &[]).exits(0);
}

#[test]
fn a_config_that_cannot_be_used_is_explained() {
    for (config, cause) in [
        ("{\"mcpServers\": {\n\"a\" 1}}", ".mcp.json:2: not valid JSON"),
        ("{}", ".mcp.json: it has no `mcpServers` or `servers`"),
        (r#"{"servers": {"a b": {"command": "x"}, "A-b": {"command": "y"}}}"#, "two different servers"),
    ] {
        refresh(&with_config(".mcp.json", config, ""), &[]).fails_with(cause);
    }
    let project = Project::new();
    project.declare(&[json!({"from": "absent.json", "into": "tools"})]);
    refresh(&project, &[]).fails_with("absent.json: no such file");
}
