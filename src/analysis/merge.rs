//! During a merge, the changes of the merged branch are in the work tree, and were judged on that branch already.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::{OldTree, Witnesses, Workspace, WorkspaceFindings};
use crate::acceptance::Target;
use crate::checks::Finding;

/// The branch that is being merged into the baseline.
pub struct MergedBranch {
    /// Its merge base with the baseline.
    fork: Arc<OldTree>,
    tip: Arc<OldTree>,
    /// The paths at which those two differ.
    paths: BTreeSet<String>,
    /// What the branch's own changes were found to be.
    targets: OnceLock<FxHashSet<Target>>,
}

impl MergedBranch {
    pub fn new(fork: Arc<OldTree>, tip: Arc<OldTree>, paths: BTreeSet<String>) -> Self {
        Self { fork, tip, paths, targets: OnceLock::new() }
    }
}

fn all_targets(workspace: &Workspace) -> FxHashSet<Target> {
    let checked = workspace.check(Witnesses::LeftOut);
    let of_findings = checked.findings().map(|finding| finding.target.clone());
    let of_unread = checked.unread.iter().map(|unread| Target::unknown_tools_of(&unread.file));
    of_findings.chain(of_unread).collect()
}

impl Workspace {
    /// Whether the merged branch made this change, and the current files do not make it again on top of that branch.
    fn came_with_merge(&self, target: &Target) -> bool {
        let Some(branch) = &self.0.merged else { return false };
        let of_branch = branch.targets.get_or_init(|| {
            let (fork, tip) = (branch.fork.clone(), branch.tip.files.clone());
            all_targets(&Workspace::new(fork, tip, branch.paths.clone(), self.policy().clone()))
        });
        if !of_branch.contains(target) {
            return false;
        }
        let since_branch = self.0.targets_since_merged.get_or_init(|| {
            let (tip, paths) = (branch.tip.clone(), BTreeSet::clone(&self.0.paths));
            all_targets(&Workspace::new(tip, self.files().clone(), paths, self.policy().clone()))
        });
        !since_branch.contains(target)
    }

    /// An accepted finding stays in the report, with its reason.
    pub(super) fn is_left_to_merged_branch(&self, finding: &Finding) -> bool {
        finding.accepted.is_none() && self.came_with_merge(&finding.target)
    }

    pub(super) fn drop_merged_changes(&self, checked: &mut WorkspaceFindings) {
        if self.0.merged.is_none() {
            return;
        }
        let count = |checked: &WorkspaceFindings| checked.findings().count() + checked.unread.len();
        let before = count(checked);
        for file in &mut checked.files {
            if file.findings.iter().any(|finding| self.is_left_to_merged_branch(finding)) {
                Arc::make_mut(file).findings.retain(|finding| !self.is_left_to_merged_branch(finding));
            }
        }
        checked.unread.retain(|unread| !self.came_with_merge(&Target::unknown_tools_of(&unread.file)));
        if count(checked) < before {
            let note = "a merge is under way; the changes that MERGE_HEAD already holds are left out";
            checked.notes.push(note.to_owned());
        }
    }
}
