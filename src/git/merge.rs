//! The branch that is being merged, while a merge is under way.

use std::sync::Arc;

use super::{Baseline, FileStamp, Repo};
use crate::analysis::MergedBranch;

impl Repo {
    /// Differs once a merge has begun or ended.
    pub fn merge_stamp(&self) -> FileStamp {
        FileStamp::of(&self.git_dirs.private.join("MERGE_HEAD"))
    }

    /// `None` also if git cannot say what the branch changed. All of the merge is then judged.
    pub fn merged_branch(self: &Arc<Self>, baseline: &Baseline) -> Option<Arc<MergedBranch>> {
        if !baseline.is_head() {
            return None;
        }
        let tip = self.reference("MERGE_HEAD")?;
        let fork = self.baseline_for(Some("HEAD"), Some(&tip)).ok()?;
        let paths = self.changed_between(fork.commit.as_deref()?, &tip).ok()?;
        let at_tip = Baseline { commit: Some(tip), label: "MERGE_HEAD".to_owned(), ..baseline.clone() };
        let branch =
            MergedBranch::new(self.old_tree(&fork), self.old_tree(&at_tip), paths.into_iter().collect());
        Some(Arc::new(branch))
    }
}
