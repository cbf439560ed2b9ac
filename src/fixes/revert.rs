//! Reverts one finding. Strategies are tried from the narrowest to the widest, and each result is analysed.

use std::collections::BTreeSet;

use super::context::FixContext;
use super::move_back::destination;
use super::patch::Patch;
use super::plan::{Plan, Scope};
use super::side_effects::{PlanTraits, SideEffects};
use super::undo::Strategy;
use super::verify::{FindingsDiff, Patched};
use crate::analysis::FixInput;
use crate::checks::Finding;

pub(super) const SCOPES: [Scope; 3] = [Scope::WithRelated, Scope::Minimal, Scope::AliasesExpanded];
/// How many results are analysed to learn which steps of a wide strategy are needed.
const MAX_TRIALS: usize = 128;
/// How many of the schemas around a finding a strategy may restore.
const MAX_LEVELS: usize = 6;

/// A strategy, and how much goes along with it.
#[derive(Clone, Copy)]
struct Approach {
    strategy: Strategy,
    scope: Scope,
}

/// From the narrowest to the widest.
fn approaches(finding: &Finding) -> Vec<Approach> {
    let mut approaches = vec![Approach { strategy: Strategy::Relink, scope: Scope::WithRelated }];
    approaches.extend(SCOPES.map(|scope| Approach { strategy: Strategy::Exact, scope }));

    let levels = finding.site().map_or(0, |difference| difference.path.len().min(MAX_LEVELS));
    let mut wider = Vec::new();
    for levels_up in 0..levels {
        wider.extend([false, true].map(|with_notes| Strategy::Schema { levels_up, with_notes }));
    }
    wider.push(Strategy::Tool);
    for strategy in wider {
        approaches
            .extend([Scope::WithRelated, Scope::AliasesExpanded].map(|scope| Approach { strategy, scope }));
    }
    approaches
}

/// A patch that clears the finding.
struct Candidate {
    patched: Patched,
    effects: SideEffects,
}

impl Candidate {
    fn does_no_more_harm_than(&self, other: &Candidate) -> bool {
        (self.effects.new_problems, self.effects.leftovers)
            <= (other.effects.new_problems, other.effects.leftovers)
    }
}

struct Reverter<'a> {
    analysis: &'a FixInput,
    finding: &'a Finding,
    context: FixContext<'a>,
    /// The finding, and those that the same edit causes in other tools.
    meant: Vec<&'a Finding>,
}

impl<'a> Reverter<'a> {
    fn new(analysis: &'a FixInput, finding: &'a Finding) -> Self {
        let edit = finding.edit();
        let mut meant = Vec::new();
        for other in analysis.findings.iter().filter(|other| other.range == finding.range) {
            if std::ptr::eq(other, finding)
                || finding.is_from_reference()
                || (edit.is_some() && other.edit() == edit)
            {
                meant.push(other);
            }
        }
        let context = FixContext::new(&analysis.comparisons[finding.comparison]);
        Self { analysis, finding, context, meant }
    }

    /// `skipped` are the optional steps to leave out.
    fn patch(&self, approach: Approach, skipped: &BTreeSet<usize>) -> Option<(Patch, PlanTraits)> {
        let mut plan = Plan::new(&self.context, approach.scope);
        plan.steps.skipped = skipped.clone();
        plan.undo_finding(self.finding, approach.strategy);
        let mut traits = PlanTraits::of(&plan);
        let mut patch = plan.into_patch()?;
        if let Some(moved) = destination(self.analysis, self.finding) {
            patch.take_tool_from(moved, self.analysis, self.finding)?;
            // What was edited in the other file is now reported in this one.
            traits.reveals_edits = true;
        }
        Some((patch, traits))
    }

    /// `None` unless the patch clears the finding.
    fn judge(&self, patch: Patch, traits: PlanTraits) -> Option<Candidate> {
        let patched = Patched::analyse(self.analysis, patch)?;
        let diff = FindingsDiff::between(self.analysis, &patched.analysis);
        if !diff.clears(self.finding) {
            return None;
        }
        let effects = SideEffects::of(&diff, &self.meant, traits);
        Some(Candidate { patched, effects })
    }

    /// Leaves out each optional step that the revert does not need, since it would undo another edit of the user's.
    /// Steps are tried in ranges, and a range that is needed is halved. `None` if that takes too many trials.
    fn drop_needless_steps(
        &self,
        approach: Approach,
        steps: usize,
        mut best: Candidate,
    ) -> Option<Candidate> {
        let mut skipped = BTreeSet::new();
        let mut ranges = vec![0..steps / 2, steps / 2..steps];
        for _ in 0..MAX_TRIALS {
            let Some(range) = ranges.pop() else { return Some(best) };
            let also_skipped: BTreeSet<usize> = skipped.iter().copied().chain(range.clone()).collect();
            let trial =
                self.patch(approach, &also_skipped).and_then(|(patch, traits)| self.judge(patch, traits));
            if let Some(trial) = trial
                && trial.does_no_more_harm_than(&best)
            {
                skipped = also_skipped;
                best = trial;
            } else if range.len() > 1 {
                let middle = range.start.midpoint(range.end);
                ranges.extend([range.start..middle, middle..range.end]);
            }
        }
        None
    }

    /// `None` if the patch does not clear the finding, brings a new problem, or undoes an unrelated edit.
    fn acceptable_candidate(
        &self,
        approach: Approach,
        patch: Patch,
        traits: PlanTraits,
    ) -> Option<Candidate> {
        let mut candidate = self.judge(patch, traits)?;
        let is_exact =
            approach.strategy == Strategy::Exact && !traits.reveals_edits && candidate.effects.are_none();
        if traits.optional_steps > 1 && !is_exact {
            candidate = self.drop_needless_steps(approach, traits.optional_steps, candidate)?;
        }
        if candidate.effects.new_problems > 0 || candidate.effects.lost_edits > 0 {
            return None;
        }
        Some(candidate)
    }
}

/// The patch that undoes this finding alone. Where there is none, the one with the fewest side effects.
pub(super) fn revert_one(analysis: &FixInput, finding: &Finding) -> Option<Patched> {
    let reverter = Reverter::new(analysis, finding);
    let mut tried = Vec::new();
    let mut best: Option<Candidate> = None;
    for approach in approaches(finding) {
        // Restoring more than the finding's schema disturbs no less than a narrower approach that works.
        if best.is_some()
            && matches!(approach.strategy, Strategy::Tool | Strategy::Schema { levels_up: 1.., .. })
        {
            break;
        }
        let Some((patch, traits)) = reverter.patch(approach, &BTreeSet::new()) else { continue };
        if tried.contains(&patch.change) {
            continue;
        }
        tried.push(patch.change.clone());
        let Some(candidate) = reverter.acceptable_candidate(approach, patch, traits) else { continue };
        if candidate.effects.are_none() {
            return Some(candidate.patched);
        }
        if best.as_ref().is_none_or(|best| candidate.effects < best.effects) {
            best = Some(candidate);
        }
    }
    best.map(|best| best.patched)
}
