//! Reverting one finding. Strategies are tried from the narrowest, and the result decides.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::context::FixContext;
use super::move_back::destination;
use super::patch::Patch;
use super::plan::{Plan, Scope};
use super::undo::Strategy;
use super::verify::{Shift, outcome};
use crate::analysis::FixInput;
use crate::checks::Finding;
use crate::rules::{Effect, Rule, Severity};

pub(super) const SCOPES: [Scope; 3] = [Scope::Generous, Scope::Exact, Scope::Unaliased];
/// How many results are analysed to learn which steps of a wide strategy are needed.
const MAX_TRIALS: usize = 128;

fn strategies(finding: &Finding) -> impl Iterator<Item = (Strategy, Scope)> {
    let schemas = (0..finding.site().map_or(0, |difference| difference.path.len().min(6)))
        .flat_map(|up| [false, true].map(|notes| Strategy::Schema { up, notes }));
    let wider = schemas.chain([Strategy::Tool]);
    let wider: Vec<_> =
        wider.flat_map(|strategy| [(strategy, Scope::Generous), (strategy, Scope::Unaliased)]).collect();
    [(Strategy::Relink, Scope::Generous)]
        .into_iter()
        .chain(SCOPES.map(|scope| (Strategy::Exact, scope)))
        .chain(wider)
}

/// What a revert does besides clearing its finding. Less is better, in the order of the fields.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SideEffects {
    new_problems: usize,
    /// Harmless edits to other parameters that it takes away.
    lost_edits: usize,
    /// Findings that show a schema that is neither the old nor the new one.
    leftovers: usize,
    others: usize,
}

impl SideEffects {
    /// With `uncovers`, a finding that turns up in one of the meant tools was there all along, and
    /// with `respells` the findings that go had this one cause.
    pub fn of(shift: &Shift<'_>, meant: &[&Finding], plan: &Traits) -> Self {
        let addresses: FxHashSet<*const Finding> = meant.iter().map(|&own| std::ptr::from_ref(own)).collect();
        let tools: FxHashSet<&str> = meant.iter().map(|own| own.target.tool.as_str()).collect();
        let params: FxHashSet<_> = meant.iter().map(|own| &own.target.param).collect();
        let is_uncovered =
            |own: &&Finding| plan.respells || (plan.uncovers && tools.contains(own.target.tool.as_str()));
        // A description has one finding at a time, so a rewording shows once a sentence is back.
        let is_rewording =
            |own: &&Finding| own.rule() == Rule::DescriptionEdited && params.contains(&own.target.param);
        let gained: Vec<&Finding> =
            shift.gained().filter(|own| !is_uncovered(own) && !is_rewording(own)).collect();
        let cleared =
            shift.also_cleared(&|own| plan.respells || addresses.contains(&std::ptr::from_ref(own)));
        let is_lost = |own: &&&Finding| {
            // One step that gives a tool back a rule of its own, such as a branch of `anyOf`, undoes one edit.
            let is_same_edit =
                plan.steps == 1 && own.rule() == Rule::ConstraintRelaxed && own.target.param.is_none();
            plan.steps > 0
                && !is_same_edit
                && own.rule().default_severity() < Severity::Risky
                && !params.contains(&own.target.param)
        };
        let is_leftover =
            |own: &&&Finding| own.rule().entry().effect != Effect::None && params.contains(&own.target.param);
        Self {
            new_problems: gained.iter().filter(|own| own.is_harm()).count(),
            lost_edits: cleared.iter().filter(is_lost).count(),
            leftovers: gained.iter().filter(is_leftover).count(),
            others: gained.len() + cleared.len(),
        }
    }
}

/// What is known of a plan once it has become a patch.
#[derive(Clone, Copy)]
pub(super) struct Traits {
    pub steps: usize,
    pub uncovers: bool,
    respells: bool,
}

impl Traits {
    pub fn of(plan: &Plan<'_, '_>) -> Self {
        Self { steps: plan.steps.count, uncovers: plan.uncovers, respells: !plan.respelled.is_empty() }
    }
}

pub(super) struct Reverted {
    pub patch: Patch,
    pub result: FixInput,
    effects: SideEffects,
}

struct Reverter<'a> {
    analysis: &'a FixInput,
    finding: &'a Finding,
    context: FixContext<'a>,
    /// The finding, and the same edit as other tools see it.
    meant: Vec<&'a Finding>,
}

impl<'a> Reverter<'a> {
    fn new(analysis: &'a FixInput, finding: &'a Finding) -> Self {
        let edit = finding.edit();
        let meant = analysis.findings.iter().filter(|other| {
            std::ptr::eq(*other, finding)
                || (other.range == finding.range && edit.is_some() && other.edit() == edit)
                || (other.range == finding.range && finding.is_from_reference())
        });
        let context = FixContext::new(&analysis.comparisons[finding.comparison]);
        Self { analysis, finding, context, meant: meant.collect() }
    }

    fn plan(
        &self,
        (strategy, scope): (Strategy, Scope),
        skipped: &BTreeSet<usize>,
    ) -> Option<(Patch, Traits)> {
        let mut plan = Plan::new(&self.context, scope);
        plan.steps.skipped = skipped.clone();
        plan.undo_finding(self.finding, strategy);
        let traits = Traits::of(&plan);
        let mut patch = plan.finish()?;
        if let Some(to) = destination(self.analysis, self.finding) {
            patch.take_from(to, self.analysis, self.finding)?;
            // What was edited on the way is now reported in this file.
            return Some((patch, Traits { uncovers: true, ..traits }));
        }
        Some((patch, traits))
    }

    fn judge(&self, patch: Patch, traits: &Traits) -> Option<Reverted> {
        let result = outcome(self.analysis, &patch)?;
        let shift = Shift::between(self.analysis, &result);
        let effects = shift.clears(self.finding).then(|| SideEffects::of(&shift, &self.meant, traits))?;
        Some(Reverted { patch, result, effects })
    }

    /// Leaves out every step that the revert does without, by halves. Those are other edits.
    fn narrow(&self, way: (Strategy, Scope), steps: usize, mut best: Reverted) -> Option<Reverted> {
        let (mut skipped, mut open) = (BTreeSet::new(), vec![(0, steps / 2), (steps / 2, steps)]);
        for _ in 0..MAX_TRIALS {
            let Some((start, end)) = open.pop() else { return Some(best) };
            let without: BTreeSet<usize> = skipped.iter().copied().chain(start..end).collect();
            let harm = |own: &Reverted| (own.effects.new_problems, own.effects.leftovers);
            let trial = self.plan(way, &without).and_then(|(patch, traits)| self.judge(patch, &traits));
            match trial.filter(|trial| harm(trial) <= harm(&best)) {
                Some(trial) => (skipped, best) = (without, trial),
                None if end - start > 1 => {
                    open.extend([(start, start.midpoint(end)), (start.midpoint(end), end)])
                }
                None => {}
            }
        }
        None
    }
}

/// The patch that undoes this finding alone; or, where nothing does, the one that disturbs least.
pub(super) fn revert_one(analysis: &FixInput, finding: &Finding) -> Option<Reverted> {
    let reverter = Reverter::new(analysis, finding);
    let (mut tried, mut best): (_, Option<Reverted>) = (Vec::new(), None);
    for way in strategies(finding) {
        // A wider strategy disturbs no less than one that works.
        if best.is_some() && matches!(way.0, Strategy::Tool | Strategy::Schema { up: 1.., .. }) {
            break;
        }
        let Some((patch, traits)) = reverter.plan(way, &BTreeSet::new()) else { continue };
        if tried.contains(&patch.change) {
            continue;
        }
        tried.push(patch.change.clone());
        let found = reverter.judge(patch, &traits).and_then(|found| {
            let is_exact =
                way.0 == Strategy::Exact && !traits.uncovers && found.effects == SideEffects::default();
            if traits.steps < 2 || is_exact { Some(found) } else { reverter.narrow(way, traits.steps, found) }
        });
        let Some(found) = found.filter(|own| own.effects.new_problems + own.effects.lost_edits == 0) else {
            continue;
        };
        if found.effects == SideEffects::default() {
            return Some(found);
        }
        best = best.filter(|best| best.effects <= found.effects).or(Some(found));
    }
    best
}
