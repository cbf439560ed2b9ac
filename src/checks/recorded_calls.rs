//! What each change costs: the recorded calls of its tool, replayed against the old and the new schema.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::{Context, FileAnalysis, Finding};
use crate::calls::{Call, CallCount, Finder, Replay, SeenCalls, Verdict, read_log};
use crate::dialects::Tool;
use crate::diff::Difference;
use crate::files::Log;
use crate::index::{Searcher, Symbol};
use crate::rules::{Proof, Rule, Severity};
use crate::text::count as counted;

/// Whether a call that sends only declared parameters could fail because of it.
pub(super) fn may_break_calls(finding: &Finding) -> bool {
    let fails_calls = finding.rule().entry().proof != Proof::None || finding.rule() == Rule::UnprovenChange;
    fails_calls
        && !finding.primitive().is_prompt_or_resource()
        && finding.difference().is_some_and(|difference| !difference.in_output && !difference.path.is_empty())
}

/// The recorded calls that one finding breaks.
struct BrokenCalls {
    count: usize,
    /// Where the first is, as `file:line`.
    first: String,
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
    /// How many of its recorded calls the old schema took.
    valid_calls: usize,
    /// By position in `findings`.
    broken_calls: FxHashMap<usize, BrokenCalls>,
}

impl<'a> ChangedTool<'a> {
    /// `position` is one of a [`Verdict`].
    pub fn difference(&self, position: usize) -> Option<&'a Difference> {
        self.file.findings[self.findings[position]].difference()
    }

    /// Built on first use, since that compiles two schemas.
    fn replay(&self) -> &Replay {
        self.replay.get_or_init(|| {
            let differences: Vec<_> =
                (0..self.findings.len()).filter_map(|position| self.difference(position)).collect();
            let first_finding = &self.file.findings[self.findings[0]];
            Replay::new(&self.file.comparisons[first_finding.comparison], &self.old, &differences)
        })
    }

    pub fn judge(&self, call: &Call<'_>, arguments: &Value) -> Option<Verdict> {
        self.replay().judge(call, arguments)
    }

    /// Counts a call with the tool's name, from the log at `path`.
    fn count_call(&mut self, call: &Call<'_>, arguments: &Value, path: &str) {
        self.is_called |= self.replay().is_target_of(call);
        let Some(verdict) = self.judge(call, arguments) else { return };
        self.valid_calls += 1;
        for position in verdict.broken_by {
            let broken = self
                .broken_calls
                .entry(position)
                .or_insert_with(|| BrokenCalls { count: 0, first: format!("{path}:{}", call.place().line) });
            broken.count += 1;
        }
    }

    fn call_count(&self, position: usize) -> CallCount {
        let broken = self.broken_calls.get(&position);
        CallCount {
            failed: broken.map_or(0, |broken| broken.count),
            total: self.valid_calls,
            first: broken.map(|broken| broken.first.clone()),
        }
    }
}

/// The positions of a file's findings, in one list for each tool of the baseline.
fn findings_by_tool(file: &FileAnalysis) -> impl Iterator<Item = Vec<usize>> {
    let mut by_tool: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, finding) in file.findings.iter().enumerate() {
        if let Some(tool) = finding.old_tool
            && !tool.primitive.is_prompt_or_resource()
        {
            by_tool.entry((tool.entry, tool.via)).or_default().push(index);
        }
    }
    by_tool.into_values()
}

/// By their old names.
pub(super) struct ChangedTools<'a>(FxHashMap<&'a str, Vec<ChangedTool<'a>>>);

impl<'a> ChangedTools<'a> {
    /// The tools that have a finding which `is_wanted`.
    pub fn of(analyses: &'a [FileAnalysis], is_wanted: &dyn Fn(&FileAnalysis, &Finding) -> bool) -> Self {
        let mut tools: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (analysis, file) in analyses.iter().enumerate() {
            for mut findings in findings_by_tool(file) {
                if !findings.iter().any(|&index| is_wanted(file, &file.findings[index])) {
                    continue;
                }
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
                    valid_calls: 0,
                    broken_calls: FxHashMap::default(),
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

    /// Counts the log's calls. Gives a note for the report if it has none, or could not all be read.
    fn replay_log(&mut self, log: &Log, searcher: &Searcher, seen: &mut SeenCalls) -> Option<String> {
        let path = &log.path;
        let mut visit = |call: &Call<'_>| {
            let Some(name) = searcher.tool_of(call) else { return };
            let Some(arguments) = call.arguments() else { return };
            if seen.is_new(call, name, &arguments) {
                for tool in self.named(name) {
                    tool.count_call(call, &arguments, path);
                }
            }
        };
        let read = log.open().and_then(|mut input| {
            read_log(&mut input, path, &|bytes| searcher.may_match(bytes), Finder::new(&mut visit))
        });
        match read {
            Err(error) => Some(format!("{path}: its calls could not all be read: {error}")),
            Ok((calls, unreadable)) if unreadable.count > 0 => Some(format!(
                "{path}: {} could not be read (first: line {}){}",
                counted(unreadable.count, "line"),
                unreadable.first,
                if calls == 0 { ", and no call was found" } else { "" }
            )),
            Ok((0, _)) => Some(format!("{path}: no recorded call was found in it")),
            Ok(_) => None,
        }
    }
}

/// The files of `calls:` and `--calls`, each once. Adds a note for each pattern that names none.
fn find_logs(context: &Context<'_>, notes: &mut Vec<String>) -> Vec<Log> {
    let settings = &context.policy.settings;
    let mut by_pattern = Vec::new();
    for pattern in settings.calls.each() {
        by_pattern
            .push((pattern.to_string(), context.new.logs(pattern.folder(), &|path| pattern.matches(path))));
    }
    by_pattern.extend(settings.named_logs.iter().cloned());
    let mut logs = Vec::new();
    let mut seen = FxHashSet::default();
    for (pattern, matched) in by_pattern {
        if matched.is_empty() {
            notes.push(format!("no file of recorded calls matches `{pattern}`"));
        }
        for log in matched {
            if seen.insert(log.identity()) {
                logs.push(log);
            }
        }
    }
    logs.sort_by(|a, b| a.path.cmp(&b.path));
    logs
}

/// Gives each finding of a tool that was called its count of broken calls. Returns notes for the report.
pub(super) fn count(analyses: &mut [FileAnalysis], context: &Context<'_>) -> Vec<String> {
    let mut notes = Vec::new();
    let logs = find_logs(context, &mut notes);
    if logs.is_empty() {
        return notes;
    }
    let mut changed = ChangedTools::of(analyses, &|_, _| true);
    if changed.0.is_empty() {
        return notes;
    }
    let searcher = Searcher::new(changed.names().map(Symbol::tool).collect());
    let mut seen = SeenCalls::default();
    for log in &logs {
        notes.extend(changed.replay_log(log, &searcher, &mut seen));
    }

    // `changed` borrows the analyses, so the counts are collected before they are written.
    let mut counts = Vec::new();
    for tool in changed.0.into_values().flatten().filter(|tool| tool.is_called) {
        for (position, &index) in tool.findings.iter().enumerate() {
            counts.push((tool.analysis, index, tool.call_count(position)));
        }
    }
    for (analysis, index, calls) in counts {
        let FileAnalysis { findings, settings, .. } = &mut analyses[analysis];
        let finding = &mut findings[index];
        // A call that fails proves the break, unless the settings have chosen the rule's severity.
        if calls.failed > 0 && finding.rule() == Rule::UnprovenChange && !settings.sets(Rule::UnprovenChange)
        {
            finding.severity = Severity::Breaking;
        }
        finding.calls = Some(calls);
    }
    notes
}
