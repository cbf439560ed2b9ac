//! No edit is offered before its result has been analysed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::patch::Patch;
use crate::acceptance::Target;
use crate::analysis::Analysis;
use crate::checks::Finding;
use crate::files::Overlay;
use crate::rules::Rule;

pub(super) fn outcome(analysis: &Analysis, patch: &Patch) -> Option<Analysis> {
    (!analysis.cancellation.is_requested()).then_some(())?;
    let mut overlay = Overlay::over(analysis.workspace.files().clone());
    patch.sources.values().for_each(|source| overlay.insert(source.clone()));
    patch.change.deleted.iter().for_each(|file| overlay.remove(file.path()));
    let result = analysis.workspace.with_overlay(overlay).analyse(analysis.pair.file).ok()??;
    Some(Analysis { cancellation: analysis.cancellation.clone(), ..result })
}

/// Whether the tools of other files, which may refer to what was edited, have gained no problem.
pub(super) fn spares_other_files(before: &Analysis, after: &Analysis) -> bool {
    let [was, is] = [before, after].map(|own| own.workspace.check_files_except(Some(own.pair.file)));
    let known: FxHashSet<_> = was.findings().map(|finding| (finding.tool_file, &finding.target)).collect();
    let mut problems = is.findings().filter(|finding| finding.is_problem());
    is.errors.len() <= was.errors.len()
        && problems.all(|finding| known.contains(&(finding.tool_file, &finding.target)))
}

/// How the findings differ from one analysis to another.
pub(super) struct Shift<'a> {
    /// How many more there are of each; fewer is negative.
    counts: FxHashMap<&'a Target, isize>,
    before: &'a [Finding],
    after: &'a [Finding],
}

impl<'a> Shift<'a> {
    pub fn between(before: &'a Analysis, after: &'a Analysis) -> Self {
        let mut counts: FxHashMap<&Target, isize> = FxHashMap::default();
        for (analysis, step) in [(before, -1), (after, 1)] {
            analysis.findings.iter().for_each(|finding| *counts.entry(&finding.target).or_default() += step);
        }
        Self { counts, before: &before.findings, after: &after.findings }
    }

    pub fn clears(&self, finding: &Finding) -> bool {
        self.counts.get(&finding.target).is_some_and(|&count| count < 0)
    }

    /// Text that comes back may name something else that is still gone. That is no fault of the edit.
    pub fn gained(&self) -> impl Iterator<Item = &'a Finding> {
        let is_gained = |finding: &&Finding| self.counts[&finding.target] > 0;
        self.after.iter().filter(is_gained).filter(|finding| finding.rule() != Rule::StaleReference)
    }

    /// The findings that are gone, beyond those that `is_meant` picks.
    pub fn also_cleared(&self, is_meant: &dyn Fn(&Finding) -> bool) -> Vec<&'a Finding> {
        let mut counts = self.counts.clone();
        let (meant, others): (Vec<_>, Vec<_>) = self.before.iter().partition(|finding| is_meant(finding));
        let mut is_gone = |finding: &&Finding| {
            let count = counts.get_mut(&finding.target).filter(|count| **count < 0);
            count.map(|count| *count += 1).is_some()
        };
        meant.iter().for_each(|finding| _ = is_gone(finding));
        others.into_iter().filter(is_gone).collect()
    }
}
