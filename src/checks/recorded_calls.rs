//! What each change costs: the recorded calls of its tool, replayed against the old and the new schema.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::{Context, FileAnalysis, Finding};
use crate::calls::{Call, CallCount, Finder, Replay, Seen, Verdict, read_log};
use crate::dialects::Tool;
use crate::diff::Difference;
use crate::files::Log;
use crate::index::{Searcher, Symbol};
use crate::rules::{Proof, Rule, Severity};
use crate::text::count as counted;

/// Whether a call that sends only declared parameters could fail because of it.
pub(super) fn may_break_calls(finding: &Finding) -> bool {
    let fails_calls = finding.rule().entry().proof != Proof::None || finding.rule() == Rule::UnprovenChange;
    fails_calls && finding.difference().is_some_and(|own| !own.in_output && !own.path.is_empty())
}

/// One tool of the baseline, with its findings.
pub(super) struct ChangedTool<'a> {
    /// The position of its file's analysis.
    pub analysis: usize,
    pub old: Tool,
    pub new: Option<Tool>,
    file: &'a FileAnalysis,
    /// Positions among the file's findings. Those with a difference come first.
    findings: Vec<usize>,
    replay: OnceCell<Replay>,
    /// Whether any call of it was recorded.
    is_called: bool,
    taken: usize,
    /// By position in `findings`: how many calls fail, and where the first is.
    failures: FxHashMap<usize, (usize, String)>,
}

impl<'a> ChangedTool<'a> {
    pub fn difference(&self, position: usize) -> Option<&'a Difference> {
        self.file.findings[self.findings[position]].difference()
    }

    pub fn judge(&self, call: &Call<'_>, arguments: &Value) -> Option<Verdict> {
        let build = || {
            let differences =
                Vec::from_iter((0..self.findings.len()).filter_map(|position| self.difference(position)));
            Replay::new(
                &self.file.comparisons[self.file.findings[self.findings[0]].comparison],
                &self.old,
                &differences,
            )
        };
        self.replay.get_or_init(build).judge(call, arguments)
    }
}

/// By their old names.
pub(super) struct ChangedTools<'a>(FxHashMap<&'a str, Vec<ChangedTool<'a>>>);

impl<'a> ChangedTools<'a> {
    /// The tools that have a finding which `is_wanted`.
    pub fn of(analyses: &'a [FileAnalysis], is_wanted: &dyn Fn(&FileAnalysis, &Finding) -> bool) -> Self {
        let mut tools: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (analysis, file) in analyses.iter().enumerate() {
            let mut groups: std::collections::BTreeMap<_, Vec<usize>> = Default::default();
            for (index, finding) in file.findings.iter().enumerate() {
                finding
                    .old_tool
                    .into_iter()
                    .for_each(|tool| groups.entry((tool.entry, tool.via)).or_default().push(index));
            }
            for mut findings in
                groups.into_values().filter(|all| all.iter().any(|&own| is_wanted(file, &file.findings[own])))
            {
                findings.sort_by_key(|&index| file.findings[index].difference().is_none());
                let first = &file.findings[findings[0]];
                let Some(old) = first.old_tool else { continue };
                tools.entry(first.target.tool.as_str()).or_default().push(ChangedTool {
                    analysis,
                    old,
                    new: first.new_tool,
                    file,
                    findings,
                    replay: OnceCell::new(),
                    is_called: false,
                    taken: 0,
                    failures: FxHashMap::default(),
                });
            }
        }
        Self(tools)
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> + '_ {
        self.0.keys().copied()
    }

    pub fn named(&mut self, name: &str) -> &mut [ChangedTool<'a>] {
        self.0.get_mut(name).map_or(&mut [], Vec::as_mut_slice)
    }

    /// Gives what the report should say of the log.
    fn replay(&mut self, log: &Log, searcher: &Searcher, seen: &mut Seen) -> Option<String> {
        let path = &log.path;
        let mut visit = |call: &Call<'_>| {
            let Some((name, arguments)) =
                searcher.tool_of(call).and_then(|name| Some((name, call.arguments()?)))
            else {
                return;
            };
            if !seen.is_new(call, name, &arguments) {
                return;
            }
            for tool in self.named(name) {
                tool.is_called = true;
                let Some(verdict) = tool.judge(call, &arguments) else { continue };
                tool.taken += 1;
                for position in verdict.broken_by {
                    tool.failures
                        .entry(position)
                        .or_insert_with(|| (0, format!("{path}:{}", call.place().line)))
                        .0 += 1;
                }
            }
        };
        let read = log.open().and_then(|mut input| {
            read_log(&mut input, path, &|bytes| searcher.may_match(bytes), Finder::new(&mut visit))
        });
        match read {
            Err(error) => Some(format!("{path}: its calls could not all be read: {error}")),
            Ok((calls, unreadable)) if unreadable.lines > 0 => Some(format!(
                "{path}: {} could not be read (first: line {}){}",
                counted(unreadable.lines, "line"),
                unreadable.first,
                if calls == 0 { ", and no call was found" } else { "" }
            )),
            Ok((calls, _)) => (calls == 0).then(|| format!("{path}: no recorded call was found in it")),
        }
    }
}

/// The files of `calls:` and `--calls`, each once, and a note for each pattern that names none.
fn logs(context: &Context<'_>) -> (Vec<Log>, Vec<String>) {
    let settings = &context.policy.settings;
    let of_settings = settings
        .calls
        .each()
        .map(|own| (own.to_string(), context.new.logs(own.folder(), &|path| own.matches(path))));
    let (mut logs, mut notes, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
    for (pattern, matched) in of_settings.chain(settings.named_logs.iter().cloned()) {
        notes.extend(matched.is_empty().then(|| format!("no file of recorded calls matches `{pattern}`")));
        logs.extend(matched.into_iter().filter(|log| seen.insert(log.identity())));
    }
    logs.sort_by(|a, b| a.path.cmp(&b.path));
    (logs, notes)
}

pub(super) fn count(analyses: &mut [FileAnalysis], context: &Context<'_>) -> Vec<String> {
    let (logs, mut notes) = logs(context);
    let mut changed = ChangedTools::of(analyses, &|_, _| !logs.is_empty());
    if changed.0.is_empty() {
        return notes;
    }
    let (searcher, mut seen) = (Searcher::new(changed.names().map(Symbol::tool).collect()), Seen::default());
    notes.extend(logs.iter().filter_map(|log| changed.replay(log, &searcher, &mut seen)));

    let mut counts = Vec::new();
    for mut tool in changed.0.into_values().flatten().filter(|tool| tool.is_called) {
        for (position, &index) in tool.findings.iter().enumerate() {
            let (failed, first) = tool.failures.remove(&position).unzip();
            counts.push((
                tool.analysis,
                index,
                CallCount { failed: failed.unwrap_or(0), total: tool.taken, first },
            ));
        }
    }
    for (analysis, index, calls) in counts {
        let FileAnalysis { findings, settings, .. } = &mut analyses[analysis];
        let finding = &mut findings[index];
        if calls.failed > 0 && finding.rule() == Rule::UnprovenChange && !settings.sets(Rule::UnprovenChange)
        {
            finding.severity = Severity::Breaking;
        }
        finding.calls = Some(calls);
    }
    notes
}
