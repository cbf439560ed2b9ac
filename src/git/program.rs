//! Running `git`.

use std::process::{Command, Output, Stdio};

use super::{Compared, Repo, failure};
use crate::error::Error;

impl Repo {
    /// Only reads: it takes no lock, starts no monitor and asks no question.
    pub(super) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command
            .current_dir(&self.root)
            .args(["--literal-pathspecs", "-c", "core.fsmonitor=false"])
            .args(arguments)
            .env("GIT_OPTIONAL_LOCKS", "0")
            .env("GIT_TERMINAL_PROMPT", "0")
            .stdin(Stdio::null());
        // An editor that git started inherits these, and may open files of any repository.
        for inherited in ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"] {
            command.env_remove(inherited);
        }
        command
    }

    /// During `git commit -a`, a hook is given the index that will be committed.
    pub(super) fn index_command(&self, arguments: &[&str], compared: Compared) -> Command {
        let mut command = self.command(arguments);
        if let Some(index) = std::env::var_os("GIT_INDEX_FILE").filter(|_| compared == Compared::Index) {
            command.env("GIT_INDEX_FILE", index);
        }
        command
    }

    pub(super) fn git(&self, arguments: &[&str]) -> Result<Vec<u8>, Error> {
        stdout_of(run(self.command(arguments))?)
    }

    pub(super) fn git_text(&self, arguments: &[&str]) -> Result<String, Error> {
        Ok(String::from_utf8_lossy(&self.git(arguments)?).trim_end().to_owned())
    }

    /// For a question to which git answers "there is none" with status 1.
    pub(super) fn git_lookup(&self, arguments: &[&str]) -> Result<Option<String>, Error> {
        match run(self.command(arguments))? {
            output if output.status.code() == Some(1) && output.stderr.is_empty() => Ok(None),
            output => Ok(Some(String::from_utf8_lossy(&stdout_of(output)?).trim_end().to_owned())),
        }
    }
}

pub(super) fn run(mut command: Command) -> Result<Output, Error> {
    command.output().map_err(|error| failure(format!("cannot run `git`: {error}")))
}

pub(super) fn stdout_of(output: Output) -> Result<Vec<u8>, Error> {
    if output.status.success() {
        return Ok(output.stdout);
    }
    let said = String::from_utf8_lossy(&output.stderr).split_whitespace().collect::<Vec<_>>().join(" ");
    Err(failure(format!("git failed: {}", crate::text::clip(&said, 400))))
}
