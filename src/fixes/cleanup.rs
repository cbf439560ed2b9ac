//! Takes away what a revert would leave behind: acceptances of changes that are gone, and the `tools: []` of a
//! new file.
//!
//! Such a file is emptied, and never deleted. Git does not have it, and an editor deletes a file at once while the
//! rest of the fix is still unsaved.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::patch::Patch;
use super::verify::Patched;
use crate::acceptance::{Acceptance, Target};
use crate::analysis::FixInput;
use crate::rules::Rule;
use crate::settings::FILE_NAME;
use crate::syntax::Node;
use crate::text::FileId;

/// `reverted` with the clean-up added. A clean-up that cannot be made is left out, since the revert is right without it.
pub(super) fn after_revert(before: &FixInput, mut reverted: Patched) -> Patched {
    for cleanup in [remove_unused_acceptances, empty_new_files] {
        let Some(second) = cleanup(before, &reverted) else { continue };
        if second.change.is_empty() {
            continue;
        }
        let combined = reverted.patch.followed_by(second, &before.workspace);
        if let Some(cleaned) = Patched::analyse(before, combined) {
            reverted = cleaned;
        }
    }
    reverted
}

fn remove_unused_acceptances(before: &FixInput, reverted: &Patched) -> Option<Patch> {
    let remaining: FxHashSet<&Target> =
        reverted.analysis.findings.iter().map(|finding| &finding.target).collect();
    let mut cleared = FxHashSet::default();
    let mut files = BTreeSet::from([before.pair.file]);
    for finding in before.findings.iter().filter(|finding| !remaining.contains(&finding.target)) {
        cleared.insert(finding.target.clone());
        files.insert(finding.range.file);
        // A name that is back has no stale mentions. Only a search finds those, so they are not among the findings.
        if matches!(
            finding.rule(),
            Rule::ToolRemoved | Rule::ToolRenamed | Rule::ParamRemoved | Rule::ParamRenamed
        ) {
            cleared.insert(Target { rule: Rule::StaleReference, ..finding.target.clone() });
        }
    }
    // An acceptance that the baseline has belongs to an earlier change.
    let new: FxHashSet<Target> =
        files.iter().flat_map(|&file| before.workspace.newly_accepted(file)).collect();
    cleared.retain(|target| new.contains(target));
    if cleared.is_empty() {
        return None;
    }

    let tree_of = |file: FileId| reverted.analysis.workspace.source(file)?.tree().ok();
    let mut patch = Patch::default();
    for &file in &files {
        let is_cleared = |acceptance: &Acceptance| cleared.contains(&acceptance.target);
        patch.remove_comments_in(&reverted.analysis.workspace, file, is_cleared)?;
    }
    // The settings may name a renamed file by its old path.
    files.insert(before.pair.old_file);
    if let Some(settings) = tree_of(FileId::new(FILE_NAME)) {
        patch.remove_settings(&settings, |path, acceptance| {
            cleared.contains(&acceptance.target) && files.contains(&FileId::new(path))
        })?;
    }
    Some(patch)
}

fn empty_new_files(before: &FixInput, reverted: &Patched) -> Option<Patch> {
    let mut patch = Patch::default();
    for (&file, source) in &reverted.patch.sources {
        if before.workspace.pair(file).is_some_and(|pair| pair.is_new && !pair.is_code())
            && let Ok(tree) = source.tree()
            && has_no_values(tree.stream())
        {
            patch.remove_all_but_comments(&tree)?;
        }
    }
    Some(patch)
}

fn has_no_values(node: Node<'_>) -> bool {
    node.is_null() || (!node.is_scalar() && node.children().all(has_no_values))
}
