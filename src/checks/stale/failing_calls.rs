//! Recorded calls in the repository that the old schema took and the new one refuses.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::repository::{FindingIn, SearchedFile};
use super::{Stale, stale_target, takes_a_name_away};
use crate::calls::{Call, Replay};
use crate::checks::copies::LeftBehind;
use crate::checks::recorded_calls::ChangedTools;
use crate::checks::{Context, FileAnalysis, Finding};
use crate::diff::{Fact, Step, Wording, dotted};
use crate::index::{DeclaredTools, Mention, Searcher};
use crate::rules::Rule;
use crate::text::{Span, clip};

/// Leaves out a call that fails only because of a name, which is a stale mention already, and a call that
/// another tool of that name takes.
pub(super) fn failing_calls(
    analyses: &[FileAnalysis],
    files: &[SearchedFile],
    searcher: &Searcher,
    changed_tools: &mut ChangedTools<'_>,
    current_tools: &DeclaredTools<'_>,
    left_behind: &LeftBehind,
    context: &Context<'_>,
) -> Vec<FindingIn> {
    let mut findings = Vec::new();
    let mut replays_by_name: FxHashMap<String, Vec<Replay>> = FxHashMap::default();
    let mut judge_call = |call: &Call<'_>, mention_at: &dyn Fn(Span) -> Mention| {
        let (Some(name), Some(arguments)) = (searcher.tool_of(call), call.arguments()) else { return };
        for tool in changed_tools.named(name) {
            let Some(verdict) = tool.judge(call, &arguments) else { continue };
            // The path of each argument at fault, and the cause in words.
            let mut faults: Vec<(Vec<Step>, String)> = Vec::new();
            for difference in verdict.broken_by.iter().filter_map(|&position| tool.difference(position)) {
                if !takes_a_name_away(difference.fact.rule) {
                    faults.push((difference.steps().cloned().collect(), difference.summary()));
                }
            }
            for path in verdict.unexplained {
                let cause = format!("the new schema refuses `{}`", clip(&dotted(path.iter()), 200));
                faults.push((path, cause));
            }
            if faults.is_empty() {
                continue;
            }
            let replays = replays_by_name.entry(name.to_owned()).or_insert_with(|| {
                current_tools
                    .named(name)
                    .filter(|current| {
                        !left_behind.contains(&(current.side.file.tree.file(), name.to_owned()))
                    })
                    .map(|current| Replay::unchanged(current.side, current.tool))
                    .collect()
            });
            if replays.iter().any(|replay| replay.judge(call, &arguments).is_some()) {
                continue;
            }
            for (path, cause) in faults {
                let summary = Wording::Whole(format!("a recorded call now fails: {cause}"));
                let stale = Stale {
                    mention: mention_at(span_of_argument(call, &path)),
                    fact: Arc::new(Fact::new(Rule::StaleReference, summary)),
                    is_from_search: true,
                };
                if let Some(finding) =
                    analyses[tool.analysis].stale_finding(stale_target(name, &path), stale, context)
                {
                    findings.push((
                        tool.analysis,
                        Finding { old_tool: Some(tool.old), new_tool: tool.new, ..finding },
                    ));
                }
            }
        }
    };
    for file in files.iter().filter(|file| file.has_calls) {
        searcher.mentions_and_calls(&file.source, file.tools.as_deref(), &mut judge_call);
    }
    findings
}

/// The key of the argument at `path`, or the tool's name if the call has no such key.
fn span_of_argument(call: &Call<'_>, path: &[Step]) -> Span {
    match call.places_of(path).first() {
        Some(place) if !path.is_empty() => place.span,
        _ => call.place().span,
    }
}
