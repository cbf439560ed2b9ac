//! The findings of all affected files.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Remark, Workspace, accepted};
use crate::change::Unread;
use crate::checks::{FileAnalysis, FilePair, Finding, name_tools_reached};
use crate::error::Error;
use crate::text::FileId;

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
    needs_search: bool,
}

impl FileFindings {
    pub(super) fn of(mut analysis: FileAnalysis, workspace: &Workspace) -> Self {
        let remarks = accepted::apply(&mut analysis, workspace);
        let needs_search = analysis.needs_search(workspace.policy());
        let FileAnalysis { pair, findings, tool_counts, .. } = analysis;
        Self { pair, findings, remarks, tool_counts, needs_search }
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
    /// Each tool file that was not compared, with the file at fault.
    stopped: Vec<(FileId, String)>,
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
            is_wanted(file.pair.path()) || is_wanted(file.pair.old_file.path()) || {
                let file = Arc::make_mut(file);
                file.findings.retain(|finding| is_wanted(finding.range.file.path()));
                file.remarks.clear();
                !file.findings.is_empty()
            }
        });
        self.unread.retain(|unread| is_wanted(&unread.file));
        let is_needed =
            |file: &String| self.stopped.iter().any(|(tools, by)| by == file && is_wanted(tools.path()));
        self.errors.retain(|error| error.file.as_ref().is_none_or(|file| is_wanted(file) || is_needed(file)));
    }

    /// Whether a compared file has this tool on either side.
    pub fn has_tool(&self, name: &str) -> bool {
        self.files.iter().any(|file| file.pair.old.has_tool(name) || file.pair.new.has_tool(name))
            || self.findings().any(|finding| finding.target.tool == name)
    }

    /// The comparison of this tool file ended in an error, which may be in a file that it refers to.
    pub(super) fn stop(&mut self, file: FileId, error: Error) {
        self.stopped.extend(error.file.clone().map(|by| (file, by)));
        self.errors.push(error);
    }

    /// Settles what several tool files have in common, where they refer to one file.
    pub(super) fn join_files(&mut self) {
        let mut seen = FxHashSet::default();
        self.errors.retain(|error| seen.insert(error.to_string()));
        let elsewhere = self.findings().filter(|finding| finding.range.file != finding.tool_file);
        let shared: FxHashSet<FileId> = elsewhere.map(|finding| finding.range.file).collect();
        if shared.is_empty() {
            return;
        }
        let is_shared = |finding: &Finding| shared.contains(&finding.range.file);
        let files = self
            .files
            .iter_mut()
            .filter(|file| shared.contains(&file.pair.file) || file.findings.iter().any(is_shared));
        let mut files: Vec<&mut FileFindings> = files.map(Arc::make_mut).collect();

        // A tool that several files load is reported once, by the file that declares it if that one does.
        let key = |finding: &Finding| {
            let tool = finding
                .new_tool
                .or(finding.old_tool)
                .filter(|_| finding.mention().is_none())
                .map(|tool| tool.via);
            (finding.target.clone(), finding.range, tool, finding.fact().after.to_string())
        };
        let mut owners: FxHashMap<_, (FileId, Option<String>)> = FxHashMap::default();
        for finding in files.iter().flat_map(|file| &file.findings).filter(|finding| is_shared(finding)) {
            let (owner, accepted) = owners.entry(key(finding)).or_insert((finding.tool_file, None));
            if finding.new_tool.is_some_and(|tool| tool.entry.file == finding.tool_file) {
                *owner = finding.tool_file;
            }
            *accepted = accepted.take().or(finding.accepted.clone());
        }
        let targets: FxHashSet<_> = owners.keys().map(|(target, range, ..)| (range.file, target)).collect();
        for file in &mut files {
            file.findings.retain_mut(|finding| {
                let Some((owner, accepted)) = owners.get(&key(finding)) else { return true };
                finding.accepted.clone_from(accepted);
                *owner == finding.tool_file
            });
            let own = file.pair.file;
            file.remarks.retain(|remark| {
                remark.target.as_ref().is_none_or(|target| !targets.contains(&(own, target)))
            });
        }
        let findings = files.into_iter().flat_map(|file| &mut file.findings);
        name_tools_reached(findings.filter(|finding| is_shared(finding)).collect());
    }
}
