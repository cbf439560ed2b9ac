//! Finds a smallest set of steps that clears some findings and brings about no other.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::pieces::Chosen;
use super::revision::Revision;
use crate::analysis::{FixInput, WorkspaceFindings};
use crate::checks::Finding;
use crate::diff::Wording;
use crate::fixes::verify::FindingsDiff;
use crate::rules::Rule;

/// How many of the nearest steps are tried alone.
const MAX_SINGLE_STEPS: usize = 8;
/// In a set of up to this many steps, each two are also left out together.
const MAX_PAIRED_STEPS: usize = 8;
/// How many results are analysed for one revert.
const MAX_TRIALS: usize = 500;

pub(super) struct Search<'a> {
    analysis: &'a FixInput,
    findings: &'a [&'a Finding],
    revision: &'a Revision<'a>,
    before: WorkspaceFindings,
    /// For each set that was tried: how many other findings it clears, or `None` if it does not work.
    trials: FxHashMap<Chosen, Option<usize>>,
}

impl<'a> Search<'a> {
    pub fn new(analysis: &'a FixInput, findings: &'a [&'a Finding], revision: &'a Revision<'a>) -> Self {
        let before = analysis.workspace.check_files();
        Self { analysis, findings, revision, before, trials: FxHashMap::default() }
    }

    /// `ranked` are all the steps, the likeliest first.
    pub fn run(&mut self, ranked: &[usize]) -> Option<Chosen> {
        let smallest = self.smallest_set(ranked)?;
        let completed = self.revision.with_imports(smallest.clone());
        let is_no_worse = self.trial(&completed).is_some_and(|cost| Some(cost) <= self.trial(&smallest));
        Some(if is_no_worse { completed } else { smallest })
    }

    /// Edits inside an item come first. To bring an old item back beside the new one that may be its successor is
    /// right only if that keeps more of the user's changes.
    fn smallest_set(&mut self, ranked: &[usize]) -> Option<Chosen> {
        let mut direct = ranked.to_vec();
        direct.retain(|&step| !self.revision.steps[step].is_alternative);
        let mut best: Option<(usize, Chosen)> = None;
        for candidates in [&direct, ranked] {
            let singles = candidates.iter().take(MAX_SINGLE_STEPS).map(|&step| Some(step));
            for single in singles.chain([None]) {
                let chosen = match single {
                    Some(step) => Some(Chosen::from([step])),
                    None => self.first_that_work(candidates).and_then(|steps| self.shrink(steps)),
                };
                let Some(chosen) = chosen else { continue };
                let Some(cost) = self.trial(&chosen) else { continue };
                if cost == 0 {
                    return Some(chosen);
                }
                if best.as_ref().is_none_or(|(least, _)| cost < *least) {
                    best = Some((cost, chosen));
                }
            }
        }
        best.map(|(_, chosen)| chosen)
    }

    /// Takes twice as many of the first steps each time.
    fn first_that_work(&mut self, candidates: &[usize]) -> Option<Vec<usize>> {
        let mut count = 1;
        while count < candidates.len() {
            count = candidates.len().min(count * 2);
            if self.works(&candidates[..count]) {
                return Some(candidates[..count].to_vec());
            }
        }
        None
    }

    /// Leaves out each step that is not needed, since it would undo another edit of the user's.
    fn shrink(&mut self, mut steps: Vec<usize>) -> Option<Chosen> {
        loop {
            let count_before = steps.len();
            self.drop_ranges(&mut steps);
            if steps.len() == count_before && steps.len() <= MAX_PAIRED_STEPS {
                self.drop_a_pair(&mut steps);
            }
            if self.has_given_up() {
                return None;
            }
            if steps.len() == count_before {
                return Some(steps.into_iter().collect());
            }
        }
    }

    /// From the last step to the first, so that the positions of the waiting ranges stay right.
    fn drop_ranges(&mut self, steps: &mut Vec<usize>) {
        let mut ranges: Vec<Range<usize>> = vec![0..steps.len() / 2, steps.len() / 2..steps.len()];
        while let Some(range) = ranges.pop() {
            let rest = [&steps[..range.start], &steps[range.end..]].concat();
            if self.works(&rest) {
                *steps = rest;
            } else if range.len() > 1 {
                let middle = range.start.midpoint(range.end);
                ranges.extend([range.start..middle, middle..range.end]);
            }
        }
    }

    /// The two steps of a renamed class, at its definition and its use, can only be left out together.
    fn drop_a_pair(&mut self, steps: &mut Vec<usize>) {
        for second in (0..steps.len()).rev() {
            for first in (0..second).rev() {
                let rest = [&steps[..first], &steps[first + 1..second], &steps[second + 1..]].concat();
                if self.works(&rest) {
                    *steps = rest;
                    return;
                }
            }
        }
    }

    fn has_given_up(&self) -> bool {
        self.trials.len() >= MAX_TRIALS || self.analysis.cancellation.is_requested()
    }

    fn works(&mut self, steps: &[usize]) -> bool {
        self.trial(&steps.iter().copied().collect()).is_some()
    }

    fn trial(&mut self, chosen: &Chosen) -> Option<usize> {
        if let Some(&known) = self.trials.get(chosen) {
            return known;
        }
        if self.has_given_up() {
            return None;
        }
        let cost = self.revision.patch(chosen).and_then(|patch| {
            self.judge(&self.analysis.workspace.with_sources(patch.sources.into_values()).check_files())
        });
        self.trials.insert(chosen.clone(), cost);
        cost
    }

    /// How many other findings are gone. `None` unless the wanted ones are, and nothing has become worse.
    fn judge(&self, after: &WorkspaceFindings) -> Option<usize> {
        let before = &self.before;
        let was_unread = |path: &str| before.unread.iter().any(|known| known.file == path);
        if after.errors.len() > before.errors.len() || !after.unread.iter().all(|file| was_unread(&file.file))
        {
            return None;
        }
        let diff = FindingsDiff::of(before.findings().collect(), after.findings().collect());
        if !diff.clears_all(self.findings) || diff.gained().any(|gained| !self.is_rewording(gained)) {
            return None;
        }
        let mut accepted = FxHashSet::default();
        accepted.extend(before.findings().filter(|one| one.accepted.is_some()).map(|one| &one.target));
        for problem in before.findings().filter(|finding| finding.is_problem()) {
            accepted.remove(&problem.target);
        }
        if after.findings().any(|finding| finding.is_problem() && accepted.contains(&finding.target)) {
            return None;
        }
        let meant: FxHashSet<_> = self.findings.iter().filter_map(|finding| finding.edit()).collect();
        let is_meant = |finding: &Finding| {
            self.findings.iter().any(|own| own.target == finding.target && own.range == finding.range)
                || finding.edit().is_some_and(|edit| meant.contains(&edit))
        };
        Some(diff.cleared_by_accident(&is_meant).len())
    }

    /// A description has one finding at a time, so a rewording shows once a lost sentence is back.
    fn is_rewording(&self, gained: &Finding) -> bool {
        gained.rule() == Rule::DescriptionEdited
            && self.findings.iter().any(|own| {
                matches!(own.fact().wording, Wording::Description(_))
                    && (own.target.tool == gained.target.tool || own.also_reaches.is_some())
                    && own.target.param == gained.target.param
            })
    }
}
