//! Keeps what a large repository's files refer to in its git directory, so that each run need not read them all.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Baseline, Repo};
use crate::analysis::OldTree;
use crate::index::{ReferrerStore, Referrers};

const FILE_NAME: &str = "toolwatch-referrers.json";
/// Raised whenever [`Referrers`] would find more in a file.
const FORMAT: u32 = 1;
/// Fewer YAML and JSON files are searched about as quickly as git lists the changes.
const LEAST_FILES: usize = 1000;
/// Once the baseline differs from the kept commit in more files, all are searched again.
const MOST_CHANGES: usize = 200;

#[derive(Serialize, Deserialize)]
struct Kept<R> {
    format: u32,
    commit: String,
    referrers: R,
}

struct Store {
    repo: Arc<Repo>,
    commit: String,
}

impl ReferrerStore for Store {
    fn load(&self) -> Option<(Referrers, Vec<String>)> {
        let bytes = std::fs::read(self.repo.git_dirs[0].join(FILE_NAME)).ok()?;
        let kept: Kept<Referrers> = serde_json::from_slice(&bytes).ok()?;
        let is_valid = kept.format == FORMAT && kept.commit.bytes().all(|byte| byte.is_ascii_hexdigit());
        let changed = is_valid.then(|| self.repo.changed_between(&kept.commit, &self.commit))?.ok()?;
        (changed.len() <= MOST_CHANGES).then_some((kept.referrers, changed))
    }

    fn save(&self, referrers: &Referrers) {
        if referrers.searched < LEAST_FILES || !referrers.unsearched.is_empty() {
            return;
        }
        let kept = Kept { format: FORMAT, commit: self.commit.clone(), referrers };
        let write = || {
            let mut file = tempfile::NamedTempFile::new_in(&self.repo.git_dirs[0])?;
            std::io::Write::write_all(&mut file, &serde_json::to_vec(&kept)?)?;
            std::io::Result::Ok(file.persist(self.repo.git_dirs[0].join(FILE_NAME))?)
        };
        // In a repository that cannot be written to, the next run searches again.
        _ = write().inspect_err(|error| tracing::debug!("{FILE_NAME}: {error}"));
    }
}

impl Repo {
    pub fn old_tree(self: &Arc<Self>, baseline: &Baseline) -> Arc<OldTree> {
        let store = baseline.commit.clone().map(|commit| Box::new(Store { repo: self.clone(), commit }) as _);
        OldTree::with_store(Arc::new(self.commit_tree(baseline.commit.as_deref())), &baseline.label, store)
    }
}
