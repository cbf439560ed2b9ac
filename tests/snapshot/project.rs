//! A scratch folder to run toolwatch in, and the answers that mock servers give there.

use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

/// The script of a server that behaves.
pub const SERVE: &str = "answer hello; answer page; await";

pub fn hello(version: &str) -> Value {
    json!({
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "parcels", "version": version},
    })
}

pub fn tool(name: &str, parameter: &str) -> Value {
    json!({
        "name": name,
        "inputSchema": {"type": "object", "properties": {parameter: {"type": "string"}}, "required": [parameter]},
    })
}

pub fn tool_names(snapshot: &Value) -> Vec<&str> {
    snapshot["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap()).collect()
}

/// The bound only turns a hang into a failure.
pub fn eventually(what: &str, holds: impl Fn() -> bool) {
    for _ in 0..3000 {
        if holds() {
            return;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    panic!("it never happened that {what}");
}

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code(), stdout, stderr }
    }
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self
    }

    #[track_caller]
    pub fn fails_with(self, cause: &str) -> Self {
        assert!(self.stderr.contains(cause), "no {cause:?} in {self:#?}");
        assert!(!self.stderr.contains("panicked"), "{self:#?}");
        self.exits(2)
    }

    /// Standard output as YAML or JSON, by a reader that is not toolwatch's.
    pub fn value(&self) -> Value {
        serde_yaml::from_str(&self.stdout).unwrap()
    }
}

pub struct Project(tempfile::TempDir);

impl Project {
    /// Its server is at version 1.0.0, with the one tool `track(parcel_id)`.
    pub fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.set_result("hello", &hello("1.0.0"));
        project.set_tools(&[tool("track", "parcel_id")]);
        project
    }

    pub fn set_result(&self, name: &str, result: &Value) {
        self.write(&format!("{name}.result"), &result.to_string());
    }

    pub fn set_instructions(&self, instructions: &str) {
        let mut greeting = hello("1.0.0");
        greeting["instructions"] = instructions.into();
        self.set_result("hello", &greeting);
    }

    /// Writes a stdio server that plays `script` (see mock.sh), and gives its command.
    pub fn server(&self, file: &str, script: &str) -> Value {
        self.write(file, &format!("{}{script}\n", include_str!("mock.sh")));
        json!(["sh", file])
    }

    /// Writes the settings.
    pub fn declare(&self, servers: &[Value]) {
        self.write(".toolwatch.yaml", &serde_yaml::to_string(&json!({"servers": servers})).unwrap());
    }

    /// Makes the folder a repository if it is none, and commits everything on `main`.
    pub fn commit(&self) {
        for arguments in ["init --initial-branch=main", "add --all", "commit --message=Edit"] {
            let mut git = Command::new("git");
            git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
                .args(arguments.split(' '));
            git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
            Run::from(git.current_dir(self.0.path()).output().unwrap()).exits(0);
        }
    }

    pub fn set_tools(&self, tools: &[Value]) {
        self.set_result("page", &json!({"tools": tools}));
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// What the stdio server was sent.
    pub fn messages(&self) -> Vec<Value> {
        self.read("requests.log").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The methods of the requests among them.
    pub fn methods(&self) -> Vec<String> {
        let requests = self.messages().into_iter().filter(|message| message.get("id").is_some());
        requests.map(|request| request["method"].as_str().unwrap().to_owned()).collect()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_toolwatch"));
        command.args(arguments).current_dir(self.0.path()).env("NO_PROXY", "127.0.0.1").env("NO_COLOR", "1");
        command.env_remove("PRE_COMMIT");
        command.env_remove("COLUMNS").stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        self.command(arguments).output().unwrap().into()
    }

    pub fn snapshot_command(&self, options: &[&str], script: &str) -> Command {
        self.server("server.sh", script);
        self.command(&[&["snapshot"], options, &["--", "sh", "server.sh"]].concat())
    }

    /// Runs `toolwatch snapshot` on a stdio server that plays `script`; see mock.sh.
    pub fn snapshot(&self, options: &[&str], script: &str) -> Run {
        self.snapshot_command(options, script).output().unwrap().into()
    }

    pub fn assert_no_server_is_left(&self) {
        let pids = self.read("pids");
        assert!(!pids.is_empty());
        pids.lines().for_each(|pid| eventually(&format!("process {pid} ended"), || !is_running(pid)));
    }
}

/// A zombie counts as gone: a container may have no init to collect orphans.
fn is_running(pid: &str) -> bool {
    let is_zombie =
        std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "));
    let pid = rustix::process::Pid::from_raw(pid.parse().unwrap()).unwrap();
    !is_zombie && rustix::process::test_kill_process(pid).is_ok()
}
