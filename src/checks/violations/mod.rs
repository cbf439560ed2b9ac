//! What a provider or a validator refuses in a tool as it is written: `provider-rejects`, `invalid-schema`
//! and `suspect-schema`. Only what the baseline did not have is reported.
//!
//! A *fault* is one thing that is wrong with one version of a tool. `all_faults` finds them, `baseline` drops those
//! that the old version had too, and `report` turns the rest into findings.

mod all_faults;
mod baseline;
mod counterparts;
mod defaults;
mod fault;
mod in_force;
mod invalid;
mod keywords;
mod lost_definition;
mod meta_schema;
mod pattern;
mod report;
mod requirements;
mod rows;
mod schema_refusals;
mod strict;
mod subschema;
mod subschemas;
mod suspect;
mod tool_refusals;
mod totals;
mod wording;
mod written_tool;

use rustc_hash::{FxHashMap, FxHashSet};

pub use fault::Repair;
pub use in_force::is_openai_strict;
pub use report::{Site, Violation};
pub use rows::{ROWS, Row};
pub(super) use strict::reread_strict;

use self::baseline::{Baseline, OldTool};
use self::in_force::InForce;
use self::report::{Reporter, ToolKey};
use self::totals::{ListId, Overflow};
use self::written_tool::WrittenTool;
use super::{Context, FileAnalysis, Finding};
use crate::dialects::Tool;

/// A tool of the new file, with its old version if it has one.
struct Versions {
    /// The index of the comparison that has the old version. It is 0 unless the tool came from another file.
    comparison: usize,
    old: Option<Tool>,
    new: Tool,
}

/// Adds the violations that the change introduced, and takes out the findings that they stand in place of.
pub(super) fn check(analysis: &mut FileAnalysis, context: &Context<'_>) {
    let (violations, replaced) = find(analysis, context);
    for (index, finding) in std::mem::take(&mut analysis.findings).into_iter().enumerate() {
        if !replaced.contains(&index) {
            analysis.findings.push(finding);
        }
    }
    analysis.findings.extend(violations);
}

/// The new violations, and the indexes of the findings that they replace.
fn find(analysis: &FileAnalysis, context: &Context<'_>) -> (Vec<Finding>, FxHashSet<usize>) {
    let settings = &context.policy.settings;
    let baselines: Vec<_> =
        analysis.comparisons.iter().map(|comparison| Baseline::new(&comparison.old, settings)).collect();
    let tools = tools_of(analysis);
    let mut overflows = new_overflows(analysis, &tools, &baselines);

    let mut reporter = Reporter::new(analysis, context);
    for Versions { comparison: index, old, new } in tools {
        let (comparison, baseline) = (&analysis.comparisons[index], &baselines[index]);
        let in_force = InForce::of(&comparison.new, &new, &analysis.settings);
        let overflows = overflows.remove(&ToolKey::of(&new)).unwrap_or_default();
        if let Some(old) = &old
            && overflows.is_empty()
            && comparison.is_untouched(old, &new)
            && baseline.in_force(old) == in_force
        {
            continue;
        }
        let tool = WrittenTool::new(&comparison.new, new, in_force);
        let mut faults = all_faults::of_tool(&tool);
        if faults.is_empty() && overflows.is_empty() {
            continue;
        }
        let old = old.map(|old| OldTool::new(baseline.written(old), &tool, reporter.old_names(index, &new)));
        if let Some(old) = &old {
            old.drop_known(&mut faults);
        }
        faults.retain(|fault| !baseline.excuses(fault, in_force));
        fault::drop_repeats(&mut faults);
        faults.extend(overflows.iter().map(|overflow| overflow.fault(&tool)));
        reporter.report(index, &tool, old.as_ref(), &faults);
    }
    (reporter.found, reporter.replaced)
}

fn tools_of(analysis: &FileAnalysis) -> Vec<Versions> {
    let mut tools = Vec::new();
    for &(old, new) in &analysis.pairing.pairs {
        tools.push(Versions { comparison: 0, old: Some(old), new });
    }
    for &(comparison, old, new) in &analysis.arrivals {
        tools.push(Versions { comparison, old: Some(old), new });
    }
    for &new in &analysis.pairing.added {
        tools.push(Versions { comparison: 0, old: None, new });
    }
    tools
}

/// The limits that a list of tools passes now and did not pass before, by the tool at which it does.
fn new_overflows(
    analysis: &FileAnalysis,
    tools: &[Versions],
    baselines: &[Baseline<'_>],
) -> FxHashMap<ToolKey, Vec<Overflow>> {
    let side = &analysis.own().new;
    let in_force = |tool: &Tool| InForce::of(side, tool, &analysis.settings);
    let mut found: FxHashMap<ToolKey, Vec<Overflow>> = FxHashMap::default();
    for overflow in totals::overflows(side, in_force) {
        let is_inferred = in_force(&overflow.tool).only_infers(overflow.row);
        let is_known = tools.iter().any(|versions| {
            let Some(old) = &versions.old else { return false };
            // For a provider that is only inferred, any old list past the limit shows that it does not apply.
            let same_list_as = if is_inferred { None } else { Some(old) };
            baselines[versions.comparison].had_overflow(&overflow, same_list_as)
                && ListId::of(&analysis.comparisons[versions.comparison].new, &versions.new) == overflow.list
        });
        if !is_known {
            found.entry(ToolKey::of(&overflow.tool)).or_default().push(overflow);
        }
    }
    found
}
