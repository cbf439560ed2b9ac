//! What the tests and the benchmark share.

// Each test binary uses its own part.
#![allow(dead_code)]

pub mod actions;
pub mod cases;
pub mod editor;
pub mod repo;
pub mod repository_cases;
pub mod slips;

use std::path::Path;
use std::process::{Command, Stdio};

use serde::Deserialize;
use serde_json::Value;
use toolwatch::Change;

pub const BINARY: &str = env!("CARGO_BIN_EXE_toolwatch");

/// A command that no setting of the machine, or of a CI runner, reaches.
pub fn isolated(program: &str, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).stdin(Stdio::null());
    command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
    for name in ["CI", "COLUMNS", "NO_COLOR", "CLICOLOR_FORCE", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"]
    {
        command.env_remove(name);
    }
    command
}

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!stderr.contains("panicked"), "{stderr}");
        Self { status: output.status.code().expect("ended by a signal"), stdout, stderr }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    /// The changes of a JSON report, as `severity rule tool [param]`, sorted.
    pub fn findings(&self) -> Vec<String> {
        let line = |change: &Value| {
            let words = ["severity", "rule", "tool", "param"].map(|key| change[key].as_str());
            words.into_iter().flatten().collect::<Vec<_>>().join(" ")
        };
        sorted(self.json()["changes"].as_array().unwrap().iter().map(line))
    }
}

pub fn sorted(lines: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut lines: Vec<String> = lines.into_iter().collect();
    lines.sort();
    lines
}

pub fn line_of(change: &Change) -> String {
    let param = change.param.as_ref().map_or(String::new(), |param| format!(" {param}"));
    format!("{} {} {}{param}", change.severity, change.rule, change.tool)
}

pub fn findings(old: &str, new: &str) -> Vec<String> {
    let report = toolwatch::compare(old, new).unwrap_or_else(|error| panic!("{error}\n{old}\n{new}"));
    sorted(report.changes.iter().map(line_of))
}

/// The documents of a text, by a reader that is not toolwatch's own.
pub fn read_back(text: &str) -> Result<Vec<serde_yaml::Value>, serde_yaml::Error> {
    let documents = serde_yaml::Deserializer::from_str(text.trim_start_matches('\u{feff}'));
    documents.map(serde_yaml::Value::deserialize).collect()
}

/// Fails with the shortest of all that went wrong, and not only the first.
pub fn assert_none(failures: &[String]) {
    let mut shown = failures.to_vec();
    shown.sort_by_key(String::len);
    shown.truncate(20);
    assert!(failures.is_empty(), "{}\n\n{} failures", shown.join("\n\n"), failures.len());
}

pub fn text_diff(from: &str, to: &str) -> String {
    similar::TextDiff::from_lines(from, to).unified_diff().context_radius(2).to_string()
}
