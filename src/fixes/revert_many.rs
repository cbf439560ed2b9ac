//! Reverts the findings of a tool or a file. All go into one plan if its result is clean. If not, they are
//! reverted in parts, each on the result of the last.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use super::context::FixContext;
use super::move_back::destination;
use super::patch::Patch;
use super::plan::{Plan, Scope};
use super::revert::{SCOPES, revert_one};
use super::side_effects::{PlanTraits, SideEffects};
use super::undo::Strategy;
use super::verify::{FindingsDiff, Patched};
use super::{Fix, cleanup, code, name};
use crate::analysis::FixInput;
use crate::checks::Finding;
use crate::files::Source;
use crate::rules::Rule;
use crate::text::{FileId, SourceChange, count, edits_between};

/// After this long, reverting many findings gives up.
const TIME_LIMIT: Duration = Duration::from_secs(10);
/// Among more findings than this, none is tried alone for a reference that leads elsewhere.
const MAX_TRIED_FOR_RELINK: usize = 16;

/// The breaking and risky changes that are not accepted, of one tool or in one file.
#[derive(Clone, Copy)]
pub enum Selection<'a> {
    /// The tool that this finding is about.
    Tool(&'a Finding),
    File(FileId),
}

impl Selection<'_> {
    pub fn contains(self, finding: &Finding) -> bool {
        if !finding.is_problem() {
            return false;
        }
        match self {
            Self::Tool(chosen) => {
                chosen.tool_file == finding.tool_file
                    && chosen.target.tool == finding.target.tool
                    && chosen.primitive() == finding.primitive()
                    && chosen.scope == finding.scope
            }
            Self::File(file) => finding.range.file == file,
        }
    }

    /// A stale mention or copy needs no revert: it goes once the tool is as it was.
    pub fn reverts(self, finding: &Finding) -> bool {
        self.contains(finding) && finding.mention().is_none() && finding.copy().is_none()
    }

    pub fn revert_title(self, changes: usize) -> String {
        let changes = count(changes, "change");
        match self {
            Self::Tool(chosen) => {
                format!("Revert {} {} ({changes})", chosen.primitive().noun(), name(&chosen.target.tool))
            }
            Self::File(_) => format!("Revert all breaking and risky changes in this file ({changes})"),
        }
    }

    /// `None` unless all can be undone. The selected findings that are not in `analysis` are in `other_files`.
    pub fn revert(self, analysis: &FixInput, other_files: &[FileId]) -> Option<Fix> {
        let deadline = Instant::now() + TIME_LIMIT;
        let mut other_files = other_files.iter();
        let mut edited_files = BTreeSet::new();
        let mut latest: Option<FixInput> = None;
        loop {
            let current = latest.as_ref().unwrap_or(analysis);
            let remaining: Vec<&Finding> =
                current.findings.iter().filter(|finding| self.reverts(finding)).collect();
            if !remaining.is_empty() {
                let step = cleanup::after_revert(current, revert_next(current, &remaining, deadline)?);
                edited_files.extend(step.patch.change.edits.into_keys());
                latest = Some(step.analysis);
                continue;
            }
            let Some(&file) = other_files.next() else { break };
            if let Some(mut next) = current.workspace.analyse(file).ok()? {
                next.cancellation = analysis.cancellation.clone();
                latest = Some(next);
            }
        }

        let result = latest?;
        let mut change = SourceChange::default();
        for file in edited_files {
            let (before, after) = (analysis.workspace.source(file), result.workspace.source(file)?);
            change
                .edits
                .insert(file, edits_between(before.as_deref().map_or("", Source::text), after.text()));
        }
        if change.is_empty() {
            return None;
        }
        let changes = analysis.findings.iter().filter(|finding| self.contains(finding)).count();
        let reverted: Vec<&Finding> =
            analysis.findings.iter().filter(|finding| self.reverts(finding)).collect();
        let note = code::note_on_names(analysis, &result, &reverted);
        Some(Fix { title: self.revert_title(changes) + &note, change })
    }
}

/// A patch that clears at least one of `findings`.
fn revert_next(analysis: &FixInput, findings: &[&Finding], deadline: Instant) -> Option<Patched> {
    if analysis.pair.is_code() {
        return revert_some(analysis, findings, deadline);
    }
    if let Some(finding) = first_to_revert_alone(analysis, findings)
        && let Some(patched) = revert_some(analysis, &[finding], deadline)
    {
        return Some(patched);
    }
    restore_file(analysis, findings).or_else(|| revert_some(analysis, findings, deadline))
}

/// A plan for several findings neither moves a tool back nor points a reference back.
fn first_to_revert_alone<'a>(analysis: &FixInput, findings: &[&'a Finding]) -> Option<&'a Finding> {
    if let Some(moved) = findings.iter().copied().find(|finding| destination(analysis, finding).is_some()) {
        return Some(moved);
    }
    if findings.len() > MAX_TRIED_FOR_RELINK {
        return None;
    }
    findings.iter().copied().find(|finding| can_be_relinked(analysis, finding))
}

fn can_be_relinked(analysis: &FixInput, finding: &Finding) -> bool {
    let Some(difference) = finding.difference() else { return false };
    let context = FixContext::new(&analysis.comparisons[finding.comparison]);
    let mut plan = Plan::new(&context, Scope::WithRelated);
    plan.undo(difference, Strategy::Relink);
    !plan.is_empty()
}

/// Restores the whole text of a deleted file, if `findings` want all its tools back or one is a reference to it.
pub(super) fn restore_file(analysis: &FixInput, findings: &[&Finding]) -> Option<Patched> {
    if let Some(patched) = restore_referenced_file(analysis, findings) {
        return Some(patched);
    }
    let pair = &analysis.pair;
    let [old_tool_count, _] = analysis.tool_counts;
    let removed = findings.iter().filter(|finding| finding.rule() == Rule::ToolRemoved).count();
    if !pair.is_deleted || removed != old_tool_count.max(1) {
        return None;
    }
    let mut patch = Patch::default();
    patch.create(pair.file, pair.old.tree.text())?;
    Patched::analyse(analysis, patch)
}

/// Restores the deleted file that a reference points at. If that refers to other deleted files, restores them all.
fn restore_referenced_file(analysis: &FixInput, findings: &[&Finding]) -> Option<Patched> {
    let (finding, file) =
        findings.iter().find_map(|finding| Some((*finding, finding.violation()?.absent?)))?;
    let referenced = analysis.comparisons[finding.comparison].old.links().sources();
    let deleted: Vec<_> = referenced.filter(|old| analysis.workspace.source(old.file).is_none()).collect();
    let named = *deleted.iter().find(|old| old.file == file)?;
    for files in [vec![named], deleted] {
        let mut patch = Patch::default();
        for old in files {
            patch.create(old.file, old.text())?;
        }
        let Some(patched) = Patched::analyse(analysis, patch) else { continue };
        let diff = FindingsDiff::between(analysis, &patched.analysis);
        if diff.clears(finding) && diff.gained().all(|gained| gained.violation().is_none()) {
            return Some(patched);
        }
    }
    None
}

/// Halves the batch until a part of it works, so that one hard finding does not slow all the others.
fn revert_some(analysis: &FixInput, findings: &[&Finding], deadline: Instant) -> Option<Patched> {
    if Instant::now() > deadline || analysis.cancellation.is_requested() {
        return None;
    }
    match findings {
        [] => None,
        [_] if analysis.pair.is_code() => code::revert(analysis, findings),
        [only] => revert_one(analysis, only),
        _ => {
            let (first, second) = findings.split_at(findings.len() / 2);
            revert_together(analysis, findings)
                .or_else(|| revert_some(analysis, first, deadline))
                .or_else(|| revert_some(analysis, second, deadline))
        }
    }
}

/// Undoes `findings` in one plan, if that has no side effects.
fn revert_together(analysis: &FixInput, findings: &[&Finding]) -> Option<Patched> {
    if analysis.pair.is_code() {
        return code::revert(analysis, findings);
    }
    if findings.iter().any(|finding| destination(analysis, finding).is_some()) {
        return None;
    }
    let comparison = findings.first()?.comparison;
    let context = FixContext::new(&analysis.comparisons[comparison]);
    let meant = with_findings_of_same_edits(analysis, findings);
    for scope in SCOPES {
        let mut plan = Plan::new(&context, scope);
        let mut planned_edits = FxHashSet::default();
        for finding in findings.iter().filter(|finding| finding.comparison == comparison) {
            plan.tools.extend(finding.new_tool.map(|tool| tool.entry));
            // An edit to a shared definition is undone once, and not for each tool.
            if finding.edit().is_none_or(|edit| planned_edits.insert((edit, finding.rule()))) {
                plan.undo_finding(finding, Strategy::Exact);
            }
        }
        let traits = PlanTraits::of(&plan);
        // Such a plan may have needless steps, and those can be found only for one finding at a time.
        if traits.reveals_edits && traits.optional_steps > 1 {
            continue;
        }
        let Some(patch) = plan.into_patch() else { continue };
        let Some(patched) = Patched::analyse(analysis, patch) else { continue };
        let diff = FindingsDiff::between(analysis, &patched.analysis);
        if SideEffects::of(&diff, &meant, traits).are_none()
            && findings.iter().any(|finding| diff.clears(finding))
        {
            return Some(patched);
        }
    }
    None
}

/// `findings`, and those of `analysis` that are bound to go with them.
fn with_findings_of_same_edits<'a>(analysis: &'a FixInput, findings: &[&Finding]) -> Vec<&'a Finding> {
    let targets: FxHashSet<_> = findings.iter().map(|finding| &finding.target).collect();
    let edits: FxHashSet<_> = findings.iter().filter_map(|finding| finding.edit()).collect();
    let mut all = Vec::new();
    for finding in &analysis.findings {
        let has_same_edit = finding.edit().is_some_and(|edit| edits.contains(&edit));
        if targets.contains(&finding.target) || finding.is_from_reference() || has_same_edit {
            all.push(finding);
        }
    }
    all
}
