//! The changes to those tools of a snapshot that the agent does not use. They are counted, and not reported.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Workspace;
use crate::checks::{FileAnalysis, FilePair, Finding};
use crate::files::FileTree;
use crate::index::UsedTools;
use crate::rules::{Rule, Severity};

/// What was left out of a report.
#[derive(Clone, Copy, Debug, Default)]
pub struct UnusedChanges {
    pub changes: usize,
    pub breaking: usize,
    pub tools: usize,
}

impl std::ops::AddAssign for UnusedChanges {
    fn add_assign(&mut self, other: Self) {
        self.changes += other.changes;
        self.breaking += other.breaking;
        self.tools += other.tools;
    }
}

/// The model reads every tool that a server lists, and a provider refuses a whole request for one bad tool.
fn matters_without_a_call(finding: &Finding) -> bool {
    match finding.rule() {
        Rule::ImperativeAdded
        | Rule::HiddenTextAdded
        | Rule::NameCollision
        | Rule::CopyDiffers
        | Rule::ProviderRejects
        | Rule::InvalidSchema => true,
        Rule::StaleReference => finding.range.file != finding.tool_file,
        // People pick these in their client, so no file shows whether they are used.
        _ => finding.primitive().is_prompt_or_resource(),
    }
}

/// The baseline decides, so that a change cannot spare a file by calling it a snapshot.
fn is_snapshot(pair: &FilePair) -> bool {
    let file = if pair.is_new { &pair.new } else { &pair.old };
    file.snapshot_format().is_some()
}

impl Workspace {
    /// Looks for the files of `uses` in this tree. For a workspace of two files, whose own trees cannot be searched.
    pub fn read_uses_from(&self, files: &dyn FileTree) -> Arc<UsedTools> {
        let used = Arc::new(UsedTools::read(files, &self.policy().settings, self.changed_paths()));
        self.cache().used_tools = Some(used.clone());
        used
    }

    fn used_tools(&self) -> Arc<UsedTools> {
        let known = self.cache().used_tools.clone();
        known.unwrap_or_else(|| self.read_uses_from(&**self.files()))
    }

    /// There are none unless a snapshot was compared.
    pub(super) fn notes_on_uses(&self) -> Vec<String> {
        self.cache().used_tools.as_ref().map(|used| used.notes.clone()).unwrap_or_default()
    }

    pub(super) fn take_unused_changes(&self, analysis: &mut FileAnalysis) -> UnusedChanges {
        let pair = &analysis.pair;
        if self.policy().settings.uses.is_empty() || analysis.findings.is_empty() || !is_snapshot(pair) {
            return UnusedChanges::default();
        }
        let selection = self.used_tools().of_snapshot([&pair.old, &pair.new]);
        // A finding may also be about the server's instructions, which are no tool.
        let mut unused_names = FxHashSet::default();
        for file in [&pair.old, &pair.new] {
            let names = file.tools.iter().map(|tool| file.name_of(tool));
            unused_names.extend(names.filter(|name| !selection.has(name)));
        }
        for (old, new) in &analysis.pairing.pairs {
            let comparison = analysis.own();
            if selection.has(comparison.new.name_of(new)) {
                unused_names.remove(comparison.old.name_of(old));
            }
        }
        let is_about_instructions = |finding: &Finding| {
            finding
                .new_tool
                .is_some_and(|tool| pair.new.tree.stream().items().any(|root| root.id == tool.entry))
        };
        let is_unused = |finding: &mut Finding| {
            finding.comparison == 0
                && unused_names.contains(finding.target.tool.as_str())
                && !matters_without_a_call(finding)
                && !is_about_instructions(finding)
        };
        let taken: Vec<Finding> = analysis.findings.extract_if(.., is_unused).collect();
        UnusedChanges {
            changes: taken.len(),
            breaking: taken.iter().filter(|finding| finding.severity == Severity::Breaking).count(),
            tools: FxHashSet::from_iter(taken.iter().map(|finding| &finding.target.tool)).len(),
        }
    }
}
