//! The findings of all affected files.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::unread::UnreadFile;
use super::{Remark, UnusedChanges, Workspace};
use crate::acceptance::Target;
use crate::change::Unread;
use crate::checks::{FileAnalysis, FilePair, Finding, name_tools_reached};
use crate::error::Error;
use crate::syntax::NodeId;
use crate::text::{FileId, FileRange};

/// What is kept of the analysis of one tool file.
#[derive(Clone)]
pub struct FileFindings {
    pub pair: FilePair,
    /// Those about its tools, in whichever file they stand.
    pub findings: Vec<Finding>,
    /// New acceptances that have no effect.
    pub remarks: Vec<Remark>,
    /// How many tools the old and the new side have.
    pub tool_counts: [usize; 2],
    /// What `uses` in the settings left out of `findings`.
    pub unused: UnusedChanges,
    /// An edited tool file that it holds in a string.
    pub(super) unread_part: Option<UnreadFile>,
    needs_search: bool,
}

impl FileFindings {
    pub(super) fn of(mut analysis: FileAnalysis, workspace: &Workspace) -> Self {
        let remarks = workspace.apply_acceptances(&mut analysis);
        let needs_search = analysis.needs_search(workspace.policy());
        let unused = workspace.take_unused_changes(&mut analysis);
        let FileAnalysis { pair, findings, tool_counts, .. } = analysis;
        let unread_part = UnreadFile::embedded_in(&pair);
        Self { pair, findings, remarks, tool_counts, unused, unread_part, needs_search }
    }
}

#[derive(Clone, Default)]
pub struct WorkspaceFindings {
    /// In the order of their paths.
    pub files: Vec<Arc<FileFindings>>,
    /// What could not be compared.
    pub errors: Vec<Error>,
    pub unread: Vec<Unread>,
    pub notes: Vec<String>,
    /// Each tool file that was not compared, with the path of the file at fault.
    failures: Vec<(FileId, String)>,
}

impl WorkspaceFindings {
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.files.iter().flat_map(|file| &file.findings)
    }

    pub fn file(&self, file: FileId) -> Option<&FileFindings> {
        self.files.iter().find(|checked| checked.pair.file == file).map(Arc::as_ref)
    }

    /// Whether [`Workspace::check`] could find more: a name that is gone, or a call that now fails.
    pub fn needs_search(&self) -> bool {
        self.files.iter().any(|file| file.needs_search)
    }

    /// Keeps what stands in, or is about a tool of, a file that `is_wanted`.
    pub fn retain_paths(&mut self, is_wanted: impl Fn(&str) -> bool) {
        self.files.retain_mut(|file| {
            if is_wanted(file.pair.path()) || is_wanted(file.pair.old_file.path()) {
                return true;
            }
            let file = Arc::make_mut(file);
            file.findings.retain(|finding| is_wanted(finding.range.file.path()));
            file.remarks.clear();
            !file.findings.is_empty()
        });
        self.unread.retain(|unread| is_wanted(&unread.file));
        let wanted_failures = self.failures.iter().filter(|(tool_file, _)| is_wanted(tool_file.path()));
        let at_fault: FxHashSet<&String> = wanted_failures.map(|(_, path)| path).collect();
        self.errors.retain(|error| {
            error.file.as_ref().is_none_or(|path| is_wanted(path) || at_fault.contains(path))
        });
    }

    /// Whether a compared file has this tool on either side.
    pub fn has_tool(&self, name: &str) -> bool {
        self.files.iter().any(|file| file.pair.old.has_tool(name) || file.pair.new.has_tool(name))
            || self.findings().any(|finding| finding.target.tool == name)
    }

    /// The comparison of this tool file ended in an error, which may be in a file that it refers to.
    pub(super) fn add_failure(&mut self, file: FileId, error: Error) {
        if let Some(at_fault) = &error.file {
            self.failures.push((file, at_fault.clone()));
        }
        self.errors.push(error);
    }

    /// Where several tool files refer to one file, each of them finds its errors and its edits. This keeps one of each.
    pub(super) fn drop_repeats(&mut self) {
        let mut seen = FxHashSet::default();
        self.errors.retain(|error| seen.insert(error.to_string()));

        let elsewhere = self.findings().filter(|finding| finding.range.file != finding.tool_file);
        let referenced: FxHashSet<FileId> = elsewhere.map(|finding| finding.range.file).collect();
        if referenced.is_empty() {
            return;
        }
        let is_in_referenced = |finding: &Finding| referenced.contains(&finding.range.file);
        let mut files: Vec<&mut FileFindings> = Vec::new();
        for file in &mut self.files {
            if referenced.contains(&file.pair.file) || file.findings.iter().any(is_in_referenced) {
                files.push(Arc::make_mut(file));
            }
        }

        let findings = files.iter().flat_map(|file| &file.findings);
        let reporters = choose_reporters(findings.filter(|finding| is_in_referenced(finding)));
        let found: FxHashSet<_> = reporters.keys().map(|key| (key.range.file, &key.target)).collect();
        for file in &mut files {
            file.findings.retain_mut(|finding| {
                let Some(reporter) = reporters.get(&RepeatKey::of(finding)) else { return true };
                finding.accepted.clone_from(&reporter.accepted);
                reporter.tool_file == finding.tool_file
            });
            // An acceptance in this file may be for a finding that another file reports.
            let id = file.pair.file;
            file.remarks
                .retain(|remark| remark.target.as_ref().is_none_or(|target| !found.contains(&(id, target))));
        }
        let findings = files.into_iter().flat_map(|file| &mut file.findings);
        name_tools_reached(findings.filter(|finding| is_in_referenced(finding)).collect());
    }
}

/// Equal for the copies of one finding that several tool files made.
#[derive(PartialEq, Eq, Hash)]
struct RepeatKey {
    target: Target,
    range: FileRange,
    /// `None` for a stale mention, which is one finding whichever tool had the name.
    tool: Option<NodeId>,
    new_value: String,
}

impl RepeatKey {
    fn of(finding: &Finding) -> Self {
        let tool = match finding.mention() {
            Some(_) => None,
            None => finding.new_tool.or(finding.old_tool).map(|tool| tool.via),
        };
        let new_value = finding.fact().after.to_string();
        Self { target: finding.target.clone(), range: finding.range, tool, new_value }
    }
}

/// The tool file that keeps its copy of a repeated finding.
struct Reporter {
    tool_file: FileId,
    /// The reason, if any of the copies is accepted.
    accepted: Option<String>,
}

/// The file that declares the tool reports the finding if it made one, and else the first file that did.
fn choose_reporters<'a>(findings: impl Iterator<Item = &'a Finding>) -> FxHashMap<RepeatKey, Reporter> {
    let mut reporters = FxHashMap::default();
    for finding in findings {
        let first = Reporter { tool_file: finding.tool_file, accepted: None };
        let reporter = reporters.entry(RepeatKey::of(finding)).or_insert(first);
        if finding.new_tool.is_some_and(|tool| tool.entry.file == finding.tool_file) {
            reporter.tool_file = finding.tool_file;
        }
        if reporter.accepted.is_none() {
            reporter.accepted.clone_from(&finding.accepted);
        }
    }
    reporters
}
