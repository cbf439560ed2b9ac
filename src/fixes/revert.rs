//! Reverting one finding, or many. Ways are tried from the narrowest, and the result decides.

use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use super::plan::{FixContext, Plan, Scope};
use super::undo::Strategy;
use super::verify::{Shift, outcome};
use crate::analysis::{Analysis, Finding};
use crate::rules::Rule;
use crate::text::{Edit, edits_between};

/// After this long on findings that resist, reverting many gives up.
const PATIENCE: Duration = Duration::from_secs(10);
const SCOPES: [Scope; 3] = [Scope::Generous, Scope::Exact, Scope::Unaliased];

fn strategies(finding: &Finding) -> impl Iterator<Item = (Strategy, Scope)> {
    let schemas = (0..finding.difference.path.len().min(6))
        .flat_map(|up| [false, true].map(|notes| Strategy::Schema { up, notes }));
    let wider = schemas.chain([Strategy::Tool]).filter(move |_| finding.rule() != Rule::StaleReference);
    let wider: Vec<_> =
        wider.flat_map(|strategy| [(strategy, Scope::Generous), (strategy, Scope::Unaliased)]).collect();
    [(Strategy::Relink, Scope::Generous)]
        .into_iter()
        .chain(SCOPES.map(|scope| (Strategy::Exact, scope)))
        .chain(wider)
}

/// The findings that go with this one: the same edit as other tools see it, and stale names.
fn companions<'a>(analysis: &'a Analysis, finding: &'a Finding) -> impl Iterator<Item = &'a Finding> {
    let edit = finding.edit();
    analysis.findings.iter().filter(move |other| {
        std::ptr::eq(*other, finding)
            || (other.span == finding.span && edit.is_some() && other.edit() == edit)
            || (other.rule() == Rule::StaleReference && other.target.tool == finding.target.tool)
            || (other.is_elsewhere && other.target.tool == finding.target.tool)
    })
}

/// The edits that undo this finding alone; or, where nothing does, those that disturb least.
pub(super) fn revert_one(analysis: &Analysis, finding: &Finding) -> Option<(Vec<Edit>, Analysis)> {
    let context = FixContext::new(&analysis.comparisons[finding.comparison]);
    let (mut tried, mut best) = (Vec::new(), None);
    for (strategy, scope) in strategies(finding).filter(|_| !finding.is_elsewhere) {
        // A wider way disturbs more than findings show, so it must do better than an exact one that works.
        if strategy == Strategy::Tool && best.is_some() {
            break;
        }
        let mut plan = Plan::new(&context, scope);
        plan.undo(&finding.difference, strategy);
        let edits = plan.finish();
        if tried.contains(&edits) {
            continue;
        }
        tried.push(edits.clone());
        let Some(result) = outcome(analysis, &edits) else { continue };
        let shift = Shift::between(analysis, &result);
        let disturbance = shift.gained + shift.also_cleared(companions(analysis, finding));
        let disturbance = (shift.gained_problems, disturbance);
        if !shift.clears(finding) || best.as_ref().is_some_and(|(least, _)| *least <= disturbance) {
            continue;
        }
        if disturbance == (0, 0) {
            return Some((edits, result));
        }
        best = Some((disturbance, (edits, result)));
    }
    best.filter(|((gained_problems, _), _)| *gained_problems == 0).map(|(_, found)| found)
}

/// Undoes all of `findings` in one go, if that disturbs nothing else.
fn revert_together(analysis: &Analysis, findings: &[&Finding]) -> Option<Analysis> {
    let context = FixContext::new(&analysis.comparisons[findings.first()?.comparison]);
    let chosen: FxHashSet<_> = findings.iter().map(|finding| &finding.target).collect();
    let edits: FxHashSet<_> = findings.iter().filter_map(|finding| finding.edit()).collect();
    let is_meant = |finding: &&Finding| {
        chosen.contains(&finding.target)
            || finding.rule() == Rule::StaleReference
            || finding.is_elsewhere
            || finding.edit().is_some_and(|edit| edits.contains(&edit))
    };
    SCOPES.into_iter().find_map(|scope| {
        let mut plan = Plan::new(&context, scope);
        let mut planned = FxHashSet::default();
        for finding in findings.iter().filter(|finding| finding.comparison == findings[0].comparison) {
            if finding.edit().is_none_or(|edit| planned.insert((edit, finding.rule()))) {
                plan.undo(&finding.difference, Strategy::Exact);
            }
        }
        let result = outcome(analysis, &plan.finish())?;
        let shift = Shift::between(analysis, &result);
        let is_clean =
            shift.gained == 0 && shift.also_cleared(analysis.findings.iter().filter(is_meant)) == 0;
        (is_clean && findings.iter().any(|finding| shift.clears(finding))).then_some(result)
    })
}

/// Halves the batch until it works, so that one finding that resists does not slow all the others.
fn revert_some(analysis: &Analysis, findings: &[&Finding], deadline: Instant) -> Option<Analysis> {
    match findings {
        _ if Instant::now() > deadline => None,
        [] => None,
        [only] => revert_one(analysis, only).map(|found| found.1),
        _ => revert_together(analysis, findings).or_else(|| {
            let (first, second) = findings.split_at(findings.len() / 2);
            revert_some(analysis, first, deadline).or_else(|| revert_some(analysis, second, deadline))
        }),
    }
}

/// The edits after which no problem that `is_chosen` is left. `None` unless all of them can be undone.
pub(super) fn revert_all(analysis: &Analysis, is_chosen: &dyn Fn(&Finding) -> bool) -> Option<Vec<Edit>> {
    let deadline = Instant::now() + PATIENCE;
    let mut latest: Option<Analysis> = None;
    loop {
        let current = latest.as_ref().unwrap_or(analysis);
        // A stale name is cured by bringing back what it names.
        let is_undone = |finding: &&Finding| finding.rule() != Rule::StaleReference && !finding.is_elsewhere;
        let left: Vec<&Finding> =
            current.findings.iter().filter(|f| f.is_problem() && is_chosen(f)).filter(is_undone).collect();
        if left.is_empty() {
            return latest.map(|result| edits_between(analysis.text(), result.text()));
        }
        // Pointing a link back is only tried for one finding at a time.
        let is_relinked = |finding: &&&Finding| {
            let context = FixContext::new(&current.comparisons[finding.comparison]);
            let mut plan = Plan::new(&context, Scope::Generous);
            plan.undo(&finding.difference, Strategy::Relink);
            !plan.finish().is_empty()
        };
        let relinked = left
            .iter()
            .filter(|_| left.len() <= 16)
            .find(is_relinked)
            .and_then(|one| revert_one(current, one));
        latest = Some(relinked.map(|found| found.1).or_else(|| revert_some(current, &left, deadline))?);
    }
}
