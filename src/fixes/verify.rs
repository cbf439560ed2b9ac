//! No edit is offered before its result has been analysed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::patch::Patch;
use crate::acceptance::Target;
use crate::analysis::FixInput;
use crate::checks::{FilePair, Finding};
use crate::diff::Wording;
use crate::files::Overlay;

pub(super) fn outcome(analysis: &FixInput, patch: &Patch) -> Option<FixInput> {
    (!analysis.cancellation.is_requested()).then_some(())?;
    let mut overlay = Overlay::over(analysis.workspace.files().clone());
    patch.sources.values().for_each(|source| overlay.insert(source.clone()));
    patch.change.deleted.iter().for_each(|file| overlay.remove(file.path()));
    let (workspace, file) = (analysis.workspace.with_overlay(overlay), analysis.pair.file);
    let result = match workspace.analyse(file).ok()? {
        Some(result) => result,
        // The file's only tool was a new one, and is taken out.
        None => workspace.analyse_pair(&FilePair::new([file; 2], None, None)).ok()?,
    };
    Some(FixInput { cancellation: analysis.cancellation.clone(), ..result })
}

/// Whether the tools of other files, which may refer to what was edited, have gained no problem.
pub(super) fn spares_other_files(before: &FixInput, after: &FixInput) -> bool {
    let [was, is] = [before, after].map(|own| own.workspace.check_files_except(Some(own.pair.file)));
    let known: FxHashSet<_> = was.findings().map(|finding| (finding.tool_file, &finding.target)).collect();
    let mut problems = is.findings().filter(|finding| finding.is_problem());
    is.errors.len() <= was.errors.len()
        && problems.all(|finding| known.contains(&(finding.tool_file, &finding.target)))
}

/// The subject, and the old and new text.
fn description_edit(finding: &Finding) -> Option<(&str, Option<&str>, [&str; 2])> {
    let (target, fact) = (&finding.target, finding.fact());
    let texts = [fact.before.as_str()?, fact.after.as_str()?];
    matches!(fact.wording, Wording::Description(_)).then_some((&target.tool, target.param.as_deref(), texts))
}

/// How the findings differ from one analysis to another. Stale names come and go with what they name, so they
/// are left out.
pub(super) struct Shift<'a> {
    /// How many more there are of each; fewer is negative.
    counts: FxHashMap<&'a Target, isize>,
    before: Vec<&'a Finding>,
    after: Vec<&'a Finding>,
}

impl<'a> Shift<'a> {
    pub fn between(before: &'a FixInput, after: &'a FixInput) -> Self {
        let mut counts: FxHashMap<&Target, isize> = FxHashMap::default();
        let [before, after] = [before, after]
            .map(|analysis| Vec::from_iter(analysis.findings.iter().filter(|own| own.mention().is_none())));
        // A description is judged with the other changes in view, so an untouched one may get another verdict.
        let [was, is] = [&before, &after]
            .map(|all| FxHashSet::from_iter(all.iter().filter_map(|own| description_edit(own))));
        let [before, after] = [(before, is), (after, was)].map(|(mut own, other)| {
            own.retain(|own| description_edit(own).is_none_or(|edit| !other.contains(&edit)));
            own
        });
        for (findings, step) in [(&before, -1), (&after, 1)] {
            findings.iter().for_each(|finding| *counts.entry(&finding.target).or_default() += step);
        }
        Self { counts, before, after }
    }

    pub fn clears(&self, finding: &Finding) -> bool {
        self.counts.get(&finding.target).is_some_and(|&count| count < 0)
    }

    pub fn gained(&self) -> impl Iterator<Item = &'a Finding> {
        let is_gained = |finding: &&Finding| self.counts[&finding.target] > 0;
        self.after.iter().copied().filter(is_gained)
    }

    /// The findings that are gone, beyond those that `is_meant` picks.
    pub fn also_cleared(&self, is_meant: &dyn Fn(&Finding) -> bool) -> Vec<&'a Finding> {
        let mut counts = self.counts.clone();
        let (meant, others): (Vec<_>, Vec<_>) =
            self.before.iter().copied().partition(|finding| is_meant(finding));
        let mut is_gone = |finding: &&Finding| {
            let count = counts.get_mut(&finding.target).filter(|count| **count < 0);
            count.map(|count| *count += 1).is_some()
        };
        meant.iter().for_each(|finding| _ = is_gone(finding));
        others.into_iter().filter(is_gone).collect()
    }
}
