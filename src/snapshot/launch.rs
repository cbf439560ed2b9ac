//! How a stdio server is started.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use tokio::process::Command;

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

/// pre-commit activates the environment that it installed toolwatch in. That one's `python` has none
/// of a server's packages, so the server gets the user's own.
fn leave_hook_environment(command: &mut Command) -> Option<()> {
    let environment = PathBuf::from(std::env::var_os("PRE_COMMIT").and(std::env::var_os("VIRTUAL_ENV"))?);
    environment.file_name()?.to_str()?.strip_prefix("py_env-")?;
    let path = std::env::var_os("PATH")?;
    let others = std::env::split_paths(&path).filter(|folder| !folder.starts_with(&environment));
    command.env("PATH", std::env::join_paths(others).ok()?).env_remove("VIRTUAL_ENV");
    Some(())
}

impl Launch {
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
        leave_hook_environment(&mut command);
        let removed = HOOK_VARIABLES.iter().filter(|_| std::env::var_os("GIT_INDEX_FILE").is_some());
        removed.for_each(|name| _ = command.env_remove(name));
        for (name, value) in &self.env {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }
}
