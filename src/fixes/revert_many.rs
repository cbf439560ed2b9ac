//! Reverting the findings of a tool or a file: all in one plan where that holds, else in parts.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use super::context::FixContext;
use super::move_back::destination;
use super::patch::Patch;
use super::plan::{Plan, Scope};
use super::revert::{SCOPES, SideEffects, Traits, revert_one};
use super::undo::Strategy;
use super::verify::{Shift, outcome};
use super::{Fix, name};
use crate::analysis::FixInput;
use crate::checks::Finding;
use crate::rules::Rule;
use crate::text::{Edit, FileId, SourceChange, count, edits_between};

/// After this long on findings that resist, reverting many gives up.
const PATIENCE: Duration = Duration::from_secs(10);

type Step = (Patch, FixInput);

/// The breaking and risky changes that are not accepted, of one tool or in one file.
#[derive(Clone, Copy)]
pub enum Selection<'a> {
    Tool(&'a Finding),
    File(FileId),
}

impl Selection<'_> {
    pub fn holds(self, finding: &Finding) -> bool {
        finding.is_problem()
            && match self {
                Self::Tool(of) => {
                    (of.tool_file, &of.target.tool, &of.scope)
                        == (finding.tool_file, &finding.target.tool, &finding.scope)
                }
                Self::File(file) => finding.range.file == file,
            }
    }

    /// A stale name is cured by bringing back what it names.
    pub fn reverts(self, finding: &Finding) -> bool {
        self.holds(finding) && finding.mention().is_none()
    }

    pub fn revert_title(self, changes: usize) -> String {
        let changes = count(changes, "change");
        match self {
            Self::Tool(of) => format!("Revert tool {} ({changes})", name(&of.target.tool)),
            Self::File(_) => format!("Revert all breaking and risky changes in this file ({changes})"),
        }
    }

    /// `None` unless all can be undone. Those that are not in `analysis` belong to the `other` tool files.
    pub fn revert(self, analysis: &FixInput, others: &[FileId]) -> Option<Fix> {
        let deadline = Instant::now() + PATIENCE;
        let (mut latest, mut others): (Option<FixInput>, _) = (None, others.iter());
        let (mut touched, mut change) = (BTreeSet::new(), SourceChange::default());
        loop {
            let current = latest.as_ref().unwrap_or(analysis);
            let left: Vec<&Finding> =
                current.findings.iter().filter(|finding| self.reverts(finding)).collect();
            if !left.is_empty() {
                let (patch, result) = next_step(current, &left, deadline)?;
                touched.extend(patch.sources.into_keys());
                change.deleted.extend(patch.change.deleted);
                latest = Some(result);
            } else if let Some(&file) = others.next() {
                let next = current.workspace.analyse(file).ok()?;
                let cancellation = analysis.cancellation.clone();
                latest = next.map(|next| FixInput { cancellation, ..next }).or(latest);
            } else {
                break;
            }
        }
        let result = latest?;
        for file in touched {
            let [from, to] = [analysis, &result].map(|own| own.workspace.source(file));
            let [from, to] = [&from, &to].map(|source| source.as_ref().map_or("", |source| source.text()));
            change.edits.insert(file, edits_between(from, to));
        }
        let changes = analysis.findings.iter().filter(|finding| self.holds(finding)).count();
        (!change.is_empty()).then(|| Fix { title: self.revert_title(changes), change })
    }
}

fn next_step(analysis: &FixInput, left: &[&Finding], deadline: Instant) -> Option<Step> {
    // Pointing a link back, and moving a tool back, are only tried for one finding at a time.
    let is_relinked = |finding: &&&Finding| {
        let context = FixContext::new(&analysis.comparisons[finding.comparison]);
        let mut plan = Plan::new(&context, Scope::Generous);
        finding.difference().into_iter().for_each(|difference| plan.undo(difference, Strategy::Relink));
        !plan.is_empty()
    };
    let alone = left.iter().find(|finding| destination(analysis, finding).is_some());
    let alone = alone.or_else(|| left.iter().filter(|_| left.len() <= 16).find(is_relinked));
    let alone = alone.and_then(|one| revert_some(analysis, &[one], deadline));
    alone.or_else(|| restore_file(analysis, left)).or_else(|| revert_some(analysis, left, deadline))
}

/// A deleted file that is wanted back with all its tools comes back with all its text.
pub(super) fn restore_file(analysis: &FixInput, findings: &[&Finding]) -> Option<Step> {
    if let Some(step) = restore_referenced(analysis, findings) {
        return Some(step);
    }
    let pair = &analysis.pair;
    let removed = findings.iter().filter(|finding| finding.rule() == Rule::ToolRemoved);
    (pair.is_deleted && removed.count() == analysis.tool_counts[0].max(1)).then_some(())?;
    let mut patch = Patch::default();
    patch.edit(pair.file, "", &[Edit::new(0, 0, pair.old.tree.text())])?;
    let result = outcome(analysis, &patch)?;
    Some((patch, result))
}

/// Brings back the deleted file that a reference points at; or all such files, if it refers to others of them.
fn restore_referenced(analysis: &FixInput, findings: &[&Finding]) -> Option<Step> {
    let mut dangling = findings.iter().filter_map(|finding| Some((*finding, finding.violation()?.absent?)));
    let (finding, file) = dangling.next()?;
    let referenced = analysis.comparisons[finding.comparison].old.links().sources();
    let deleted: Vec<_> = referenced.filter(|old| analysis.workspace.source(old.file).is_none()).collect();
    let own = *deleted.iter().find(|old| old.file == file)?;
    [vec![own], deleted].into_iter().find_map(|files| {
        let mut patch = Patch::default();
        for old in files {
            patch.edit(old.file, "", &[Edit::new(0, 0, old.text())])?;
        }
        let result = outcome(analysis, &patch)?;
        let shift = Shift::between(analysis, &result);
        let is_clean = shift.clears(finding) && shift.gained().all(|other| other.violation().is_none());
        is_clean.then_some((patch, result))
    })
}

/// Undoes all of `findings` in one go, if that disturbs nothing else.
fn revert_together(analysis: &FixInput, findings: &[&Finding]) -> Option<Step> {
    findings.iter().all(|finding| destination(analysis, finding).is_none()).then_some(())?;
    let context = FixContext::new(&analysis.comparisons[findings.first()?.comparison]);
    let chosen: FxHashSet<_> = findings.iter().map(|finding| &finding.target).collect();
    let edits: FxHashSet<_> = findings.iter().filter_map(|finding| finding.edit()).collect();
    let is_meant = |finding: &&Finding| {
        chosen.contains(&finding.target)
            || finding.is_from_reference()
            || finding.edit().is_some_and(|edit| edits.contains(&edit))
    };
    let meant: Vec<&Finding> = analysis.findings.iter().filter(is_meant).collect();
    SCOPES.into_iter().find_map(|scope| {
        let mut plan = Plan::new(&context, scope);
        let mut planned = FxHashSet::default();
        for finding in findings.iter().filter(|finding| finding.comparison == findings[0].comparison) {
            plan.tools.extend(finding.new_tool.map(|tool| tool.entry));
            if finding.edit().is_none_or(|edit| planned.insert((edit, finding.rule()))) {
                plan.undo_finding(finding, Strategy::Exact);
            }
        }
        // Which steps are needed is found out for one finding at a time.
        let traits = Some(Traits::of(&plan)).filter(|traits| !traits.uncovers || traits.steps < 2)?;
        let patch = plan.finish()?;
        let result = outcome(analysis, &patch)?;
        let shift = Shift::between(analysis, &result);
        let is_clean = SideEffects::of(&shift, &meant, &traits) == SideEffects::default();
        (is_clean && findings.iter().any(|finding| shift.clears(finding))).then_some((patch, result))
    })
}

/// Halves the batch until it works, so that one finding that resists does not slow all the others.
fn revert_some(analysis: &FixInput, findings: &[&Finding], deadline: Instant) -> Option<Step> {
    match findings {
        _ if Instant::now() > deadline || analysis.cancellation.is_requested() => None,
        [] => None,
        [only] => revert_one(analysis, only).map(|found| (found.patch, found.result)),
        _ => revert_together(analysis, findings).or_else(|| {
            let (first, second) = findings.split_at(findings.len() / 2);
            revert_some(analysis, first, deadline).or_else(|| revert_some(analysis, second, deadline))
        }),
    }
}
