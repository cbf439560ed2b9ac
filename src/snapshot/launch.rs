//! How a stdio server is started.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use tokio::process::Command;

use super::secrets::Secrets;

/// Git sets these for a hook. With them, a launcher that clones its server would write to the user's index.
const HOOK_VARIABLES: [&str; 3] = ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"];

#[derive(Default)]
pub struct Launch {
    pub program: OsString,
    pub arguments: Vec<OsString>,
    /// By default, the one that toolwatch runs in.
    pub folder: Option<PathBuf>,
    /// Changes to the inherited environment, in order. `None` removes a variable.
    pub env: Vec<(String, Option<String>)>,
}

/// The virtual environment that pre-commit installed toolwatch in, if pre-commit is running it.
fn pre_commit_environment() -> Option<PathBuf> {
    std::env::var_os("PRE_COMMIT")?;
    let environment = PathBuf::from(std::env::var_os("VIRTUAL_ENV")?);
    let is_pre_commits = environment.file_name()?.to_string_lossy().starts_with("py_env-");
    is_pre_commits.then_some(environment)
}

/// The `python` of pre-commit's environment has none of a server's packages, so the server gets the user's.
fn leave_pre_commit_environment(command: &mut Command) {
    let (Some(environment), Some(path)) = (pre_commit_environment(), std::env::var_os("PATH")) else {
        return;
    };
    let other_folders = std::env::split_paths(&path).filter(|folder| !folder.starts_with(&environment));
    if let Ok(path) = std::env::join_paths(other_folders) {
        command.env("PATH", path).env_remove("VIRTUAL_ENV");
    }
}

impl Launch {
    pub(super) fn collect_secrets(&self, secrets: &mut Secrets) {
        let arguments: Vec<_> =
            self.arguments.iter().map(|word| word.to_string_lossy().into_owned()).collect();
        secrets.add_arguments(&arguments);
        secrets.add_inherited_variables();
        for (name, value) in &self.env {
            if let Some(value) = value {
                secrets.add_variable(name, value);
            }
        }
    }

    pub(super) fn command(&self) -> Command {
        let program = match (&self.folder, Path::new(&self.program)) {
            // Platforms differ on which folder a relative path starts from.
            (Some(folder), program) if program.components().count() > 1 => folder.join(program),
            (_, program) => program.to_owned(),
        };
        // Windows does not find `npx.cmd` by the name `npx`.
        #[cfg(windows)]
        let program = which::which(&program).unwrap_or(program);
        let mut command = Command::new(program);
        command.args(&self.arguments);
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        leave_pre_commit_environment(&mut command);
        let is_in_git_hook = std::env::var_os("GIT_INDEX_FILE").is_some();
        if is_in_git_hook {
            for name in HOOK_VARIABLES {
                command.env_remove(name);
            }
        }
        for (name, value) in &self.env {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }
}
