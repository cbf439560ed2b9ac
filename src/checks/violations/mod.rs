//! What a provider or a validator refuses in a tool as it is written: `provider-rejects`, `invalid-schema`
//! and `suspect-schema`. Only what the baseline did not have is reported.

mod baseline;
mod counterparts;
mod defaults;
mod drafts;
mod fault;
mod invalid;
mod keywords;
mod outline;
mod pattern;
mod place;
mod report;
mod rows;
mod schema_tests;
mod strict;
mod subject;
mod suspect;
mod tool_tests;
mod totals;
mod wording;

use rustc_hash::{FxHashMap, FxHashSet};

pub use fault::Repair;
pub use report::{Site, Violation};
pub use rows::{ROWS, Row};
pub(super) use strict::reread_strict;
pub use subject::is_openai_strict;

use self::baseline::{Baseline, Predecessor};
use self::report::Reporter;
use self::subject::{InForce, Subject};
use self::totals::{Crossing, crossings, list_of};
use super::{Context, FileAnalysis, Finding};
use crate::dialects::Tool;
use crate::syntax::NodeId;

/// Tells a tool from every other of its side.
type ToolKey = (NodeId, NodeId);

fn key(tool: &Tool) -> ToolKey {
    (tool.entry, tool.via)
}

/// Adds the violations that the change introduced, and takes out the findings that they stand in place of.
pub(super) fn check(analysis: &mut FileAnalysis, context: &Context<'_>) {
    let (found, replaced) = find(analysis, context);
    let mut indexes = 0..;
    analysis.findings.retain(|_| indexes.next().is_some_and(|index| !replaced.contains(&index)));
    analysis.findings.extend(found);
}

fn find(analysis: &FileAnalysis, context: &Context<'_>) -> (Vec<Finding>, FxHashSet<usize>) {
    let baselines = analysis.comparisons.iter().map(|own| Baseline::new(&own.old, &context.policy.settings));
    let baselines = Vec::from_iter(baselines);
    let kept = analysis.pairing.pairs.iter().map(|&(old, new)| (0, Some(old), new));
    let moved = analysis.arrivals.iter().map(|&(comparison, old, new)| (comparison, Some(old), new));
    let tools =
        Vec::from_iter(kept.chain(moved).chain(analysis.pairing.added.iter().map(|&new| (0, None, new))));

    let mut crossed: FxHashMap<_, Vec<Crossing>> = FxHashMap::default();
    let side = &analysis.own().new;
    for crossing in crossings(side, |tool| InForce::of(side, tool, &analysis.settings)) {
        let is_inferred = InForce::of(side, &crossing.tool, &analysis.settings).only_infers(crossing.row);
        let was_past = tools.iter().any(|(index, old, new)| {
            old.is_some_and(|old| baselines[*index].is_past(&crossing, (!is_inferred).then_some(&old)))
                && list_of(&analysis.comparisons[*index].new, new) == crossing.list
        });
        if !was_past {
            crossed.entry(key(&crossing.tool)).or_default().push(crossing);
        }
    }

    let mut reporter = Reporter::new(analysis, context);
    for (index, old, new) in tools {
        let (comparison, baseline) = (&analysis.comparisons[index], &baselines[index]);
        let in_force = InForce::of(&comparison.new, &new, &analysis.settings);
        let crossed = crossed.remove(&key(&new)).unwrap_or_default();
        let is_untouched =
            |old: Tool| comparison.is_untouched(&old, &new) && baseline.in_force(&old) == in_force;
        if crossed.is_empty() && old.is_some_and(is_untouched) {
            continue;
        }
        let subject = Subject::new(&comparison.new, new, in_force);
        let mut faults = subject.faults();
        if faults.is_empty() && crossed.is_empty() {
            continue;
        }
        let predecessor =
            old.map(|old| Predecessor::new(baseline.subject(old), &subject, reporter.old_names(index, &new)));
        predecessor.iter().for_each(|predecessor| predecessor.drop_known(&mut faults));
        faults.retain(|fault| !baseline.excuses(fault, in_force));
        fault::drop_repeats(&mut faults);
        faults.extend(crossed.iter().map(|crossing| crossing.fault(&subject)));
        reporter.report(index, &subject, predecessor.as_ref(), &faults);
    }
    (reporter.found, reporter.replaced)
}
