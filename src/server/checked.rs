//! The result of checking one repository, with its open documents, at one moment.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use tower_lsp::lsp_types::Url;

use super::locator::Locator;
use super::open_file::OpenFile;
use super::repo_state::RepoState;
use crate::analysis::{Cancellation, FileFindings, FixInput, Witnesses, Workspace, WorkspaceFindings};
use crate::checks::Finding;
use crate::error::Error;
use crate::text::{Encoding, FileId};

/// A workspace with its findings. A buffer that cannot be compared is in it with its last text that could.
///
/// The findings come in two steps: those of the changed tool files at once, and stale mentions and counts of
/// recorded calls after a search of the repository.
pub(super) struct CheckedWorkspace {
    pub workspace: Workspace,
    /// Its errors are those of the buffers as they are now.
    pub before_search: Arc<WorkspaceFindings>,
    needs_search: bool,
    after_search: OnceLock<Arc<WorkspaceFindings>>,
    /// The analyses that fixes and hovers have asked for.
    analyses: Mutex<FxHashMap<FileId, FixInput>>,
}

impl CheckedWorkspace {
    pub fn new(workspace: Workspace, before_search: WorkspaceFindings) -> Self {
        Self {
            workspace,
            needs_search: before_search.needs_search(),
            before_search: Arc::new(before_search),
            after_search: OnceLock::new(),
            analyses: Mutex::default(),
        }
    }

    /// Every finding. The first call searches the repository, if that could find anything.
    pub fn complete(&self) -> &Arc<WorkspaceFindings> {
        if !self.needs_search {
            return &self.before_search;
        }
        self.after_search.get_or_init(|| {
            let mut findings = self.workspace.check(Witnesses::LeftOut);
            for error in &self.before_search.errors {
                if !findings.errors.contains(error) {
                    findings.errors.push(error.clone());
                }
            }
            Arc::new(findings)
        })
    }

    /// `None` until a search has ended, and where none is needed.
    pub fn after_search(&self) -> Option<&Arc<WorkspaceFindings>> {
        self.after_search.get()
    }

    pub fn needs_search(&self) -> bool {
        self.needs_search
    }

    /// As many findings as are known without waiting.
    pub fn so_far(&self) -> &Arc<WorkspaceFindings> {
        self.after_search().unwrap_or(&self.before_search)
    }

    /// Runs `work` on the analysis of a tool file, which fixes and witnesses need. It is kept for the next call.
    pub fn with_analysis<T>(
        &self,
        file: FileId,
        cancellation: &Cancellation,
        work: impl FnOnce(&FixInput) -> Option<T>,
    ) -> Option<T> {
        let cached = self.analyses.lock().remove(&file);
        let mut analysis = match cached {
            Some(analysis) => analysis,
            None => self.workspace.analyse(file).ok().flatten()?,
        };
        analysis.cancellation = cancellation.clone();
        let result = work(&analysis);
        self.analyses.lock().insert(file, analysis);
        result
    }
}

/// What diagnostics and answers to requests are made from.
pub(super) struct CheckedProject {
    /// The number of the last request for a check that this one answers.
    pub ticket: u64,
    pub state: Arc<RepoState>,
    /// The repository's root, as the editor spells it.
    pub root_uri: Url,
    pub encoding: Encoding,
    /// A file can be open under several URIs. The one that was edited last comes first.
    pub open_files: FxHashMap<FileId, Vec<OpenFile>>,
    /// An error if git could not give the baseline or the changed files.
    pub results: Result<Arc<CheckedWorkspace>, Error>,
}

impl CheckedProject {
    pub fn document(&self, file: FileId) -> Option<&OpenFile> {
        self.open_files.get(&file)?.first()
    }

    pub fn uri(&self, file: FileId) -> Url {
        if let Some(open) = self.document(file) {
            return open.uri.clone();
        }
        let mut uri = self.root_uri.clone();
        if let Ok(mut segments) = uri.path_segments_mut() {
            segments.pop_if_empty().extend(file.path().split('/'));
        }
        uri
    }

    /// Whether the findings are of this file's present text, and not of an earlier one. Only then is it edited.
    pub fn is_compared_as_is(&self, file: FileId) -> bool {
        self.document(file).is_none_or(|open| open.pending_edits.is_none())
    }

    pub fn locator(&self) -> Locator<'_> {
        Locator::new(self)
    }
}

/// For each file, the tool files that have something to show in it: itself, and those with a finding there.
pub(super) fn tool_files_by_file(findings: &WorkspaceFindings) -> BTreeMap<FileId, Vec<Arc<FileFindings>>> {
    let mut by_file: BTreeMap<FileId, Vec<Arc<FileFindings>>> = BTreeMap::new();
    for tool_file in &findings.files {
        let marked = tool_file.findings.iter().map(|finding| finding.range.file);
        for file in std::iter::once(tool_file.pair.file).chain(marked) {
            let listed = by_file.entry(file).or_default();
            if !listed.last().is_some_and(|last| Arc::ptr_eq(last, tool_file)) {
                listed.push(tool_file.clone());
            }
        }
    }
    by_file
}

/// The findings of `tool_files` whose range is in `file`, each with its tool file.
pub(super) fn findings_in(
    tool_files: &[Arc<FileFindings>],
    file: FileId,
) -> impl Iterator<Item = (&FileFindings, &Finding)> + Clone {
    tool_files
        .iter()
        .flat_map(|tool_file| tool_file.findings.iter().map(move |finding| (&**tool_file, finding)))
        .filter(move |(_, finding)| finding.range.file == file)
}
