//! Caches which files refer to which, in the git directory of a large repository. Without it each `check` would
//! read every YAML and JSON file, which takes about three times as long as `git status`.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Baseline, Repo};
use crate::analysis::OldTree;
use crate::index::{ReferrerStore, Referrers};

const FILE_NAME: &str = "toolwatch-referrers.json";
/// Raised whenever [`Referrers`] would find more in a file.
const FORMAT: u32 = 1;
/// With fewer YAML and JSON files than this, a search is about as quick as `git status`, and nothing is cached.
const MIN_FILES: usize = 1000;
/// Once the baseline differs from the cached commit in more files, all are searched again.
const MAX_CHANGES: usize = 200;

#[derive(Serialize, Deserialize)]
struct CacheFile<R> {
    format: u32,
    commit: String,
    referrers: R,
}

struct GitDirStore {
    repo: Arc<Repo>,
    commit: String,
}

impl ReferrerStore for GitDirStore {
    fn load(&self) -> Option<(Referrers, Vec<String>)> {
        let bytes = std::fs::read(self.repo.git_dirs.private.join(FILE_NAME)).ok()?;
        let cached: CacheFile<Referrers> = serde_json::from_slice(&bytes).ok()?;
        // The commit becomes an argument of git, so it must be a plain id.
        if cached.format != FORMAT || !cached.commit.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return None;
        }
        let changed = self.repo.changed_between(&cached.commit, &self.commit).ok()?;
        if changed.len() > MAX_CHANGES {
            return None;
        }
        Some((cached.referrers, changed))
    }

    fn save(&self, referrers: &Referrers) {
        if referrers.searched < MIN_FILES || !referrers.unsearched.is_empty() {
            return;
        }
        let cached = CacheFile { format: FORMAT, commit: self.commit.clone(), referrers };
        // In a repository that cannot be written to, the next run searches again.
        if let Err(error) = write_atomically(&self.repo.git_dirs.private, &cached) {
            tracing::debug!("{FILE_NAME}: {error}");
        }
    }
}

fn write_atomically(git_dir: &Path, cached: &CacheFile<&Referrers>) -> std::io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(git_dir)?;
    file.write_all(&serde_json::to_vec(cached)?)?;
    file.persist(git_dir.join(FILE_NAME))?;
    Ok(())
}

impl Repo {
    /// The baseline's files, with this cache.
    pub fn old_tree(self: &Arc<Self>, baseline: &Baseline) -> Arc<OldTree> {
        let store =
            baseline.commit.clone().map(|commit| Box::new(GitDirStore { repo: self.clone(), commit }) as _);
        OldTree::with_store(Arc::new(self.commit_tree(baseline.commit.as_deref())), &baseline.label, store)
    }
}
