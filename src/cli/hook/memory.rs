//! What one session of an agent already knows, kept in the git directory between runs of the hook.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::git::Repo;

const FOLDER: &str = "toolwatch-hook";
const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// Each set has the keys of problems.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Memory {
    /// Those that were there when the user last gave the agent a task.
    pub at_prompt: BTreeSet<String>,
    /// Those that were there at the last run of the hook.
    pub known: BTreeSet<String>,
}

/// The session's id is hashed, since it may be no valid name of a file.
fn path_for(repo: &Repo, session: &str) -> PathBuf {
    repo.git_dir().join(FOLDER).join(format!("{:016x}.json", rustc_hash::FxBuildHasher.hash_one(session)))
}

fn delete_old_files(folder: &Path) -> std::io::Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        if entry.metadata()?.modified()?.elapsed().is_ok_and(|age| age > KEPT_FOR) {
            std::fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

impl Memory {
    pub fn load(repo: &Repo, session: &str) -> Self {
        let bytes = std::fs::read(path_for(repo, session)).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    /// In a repository that cannot be written to, the agent is told of each problem again.
    pub fn save(&self, repo: &Repo, session: &str) {
        if let Err(error) = self.write(&repo.git_dir().join(FOLDER), &path_for(repo, session)) {
            tracing::debug!("{FOLDER}: {error}");
        }
    }

    fn write(&self, folder: &Path, path: &Path) -> std::io::Result<()> {
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&serde_json::to_vec(self)?)?;
        file.persist(path)?;
        delete_old_files(folder)
    }
}
