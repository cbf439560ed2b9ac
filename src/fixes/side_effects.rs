//! What a revert does besides clearing its finding. Of several reverts, the one that does least is offered.

use rustc_hash::FxHashSet;

use super::plan::Plan;
use super::verify::FindingsDiff;
use crate::checks::Finding;
use crate::rules::{Effect, Rule, Severity};

/// What must be remembered of a plan to judge its result.
#[derive(Clone, Copy)]
pub(super) struct PlanTraits {
    pub optional_steps: usize,
    /// A finding that turns up in a reverted tool was there all along, hidden by the reverted change.
    pub reveals_edits: bool,
    /// It corrects a misspelt key, which is the one cause of every finding that comes or goes.
    corrects_key: bool,
}

impl PlanTraits {
    pub fn of(plan: &Plan<'_, '_>) -> Self {
        Self {
            optional_steps: plan.steps.count,
            reveals_edits: plan.reveals_edits,
            corrects_key: !plan.respelled.is_empty(),
        }
    }
}

/// Counts of findings. Less is better, and an earlier field outweighs all later ones.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SideEffects {
    /// Breaking and risky changes, and violations, that it brings about.
    pub new_problems: usize,
    /// Harmless edits to other parameters that it takes away.
    pub lost_edits: usize,
    /// New findings on the reverted parameter, whose schema is then neither the old nor the new one.
    pub leftovers: usize,
    /// All findings that come or go without being meant to.
    total: usize,
}

impl SideEffects {
    /// `meant` are the findings that the revert is for.
    pub fn of(diff: &FindingsDiff<'_>, meant: &[&Finding], plan: PlanTraits) -> Self {
        let mut effects = Self::default();
        if plan.corrects_key {
            return effects;
        }
        let tools: FxHashSet<&str> = meant.iter().map(|finding| finding.target.tool.as_str()).collect();
        let params: FxHashSet<_> = meant.iter().map(|finding| &finding.target.param).collect();
        for finding in diff.gained() {
            let is_of_reverted_param = params.contains(&finding.target.param);
            let is_revealed = plan.reveals_edits && tools.contains(finding.target.tool.as_str());
            // A description has one finding at a time, so a rewording shows once a lost sentence is back.
            let is_rewording = finding.rule() == Rule::DescriptionEdited && is_of_reverted_param;
            if is_revealed || is_rewording {
                continue;
            }
            effects.total += 1;
            if finding.is_harm() {
                effects.new_problems += 1;
            }
            if is_of_reverted_param && finding.rule().entry().effect != Effect::None {
                effects.leftovers += 1;
            }
        }

        let addresses: FxHashSet<*const Finding> =
            meant.iter().map(|&finding| std::ptr::from_ref(finding)).collect();
        for finding in diff.cleared_by_accident(&|finding| addresses.contains(&std::ptr::from_ref(finding))) {
            effects.total += 1;
            if !params.contains(&finding.target.param) && is_separate_harmless_edit(finding, plan) {
                effects.lost_edits += 1;
            }
        }
        effects
    }

    pub fn are_none(self) -> bool {
        self == Self::default()
    }
}

/// Whether a finding that a plan has cleared was a harmless edit that the plan could have left alone.
fn is_separate_harmless_edit(finding: &Finding, plan: PlanTraits) -> bool {
    let is_harmless = finding.rule().default_severity() < Severity::Risky;
    match plan.optional_steps {
        // The plan touches only the nodes of the reverted finding, so both findings come from one edit.
        0 => false,
        // A single step may restore a constraint of the whole tool, such as a branch of `anyOf`.
        1 if finding.rule() == Rule::ConstraintRelaxed && finding.target.param.is_none() => false,
        _ => is_harmless,
    }
}
