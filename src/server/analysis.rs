//! What is known about one repository and its open documents at one moment.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use tower_lsp::lsp_types::{Location, Range, Url};

use super::buffer::Buffer;
use super::document::DocumentState;
use super::pending_edits::PendingEdits;
use super::repo_state::RepoState;
use crate::analysis::{Cancellation, FileFindings, FixInput, Witnesses, Workspace, WorkspaceFindings};
use crate::checks::Finding;
use crate::error::Error;
use crate::text::{Encoding, FileId, FileRange, Span};

#[derive(Clone)]
pub(super) struct DocumentAnalysis {
    pub uri: Url,
    pub file: FileId,
    pub state: DocumentState,
    /// Whether the findings are of this buffer. They are not if git ignores or has removed the file.
    pub is_live: bool,
    /// Present when the findings are of an earlier text, since this one could not be compared.
    pub pending_edits: Option<PendingEdits>,
    /// What is wrong with this very text, beyond what the results say.
    pub error: Option<Error>,
}

impl DocumentAnalysis {
    /// Where a span of the analysed text is in the buffer.
    pub fn carry(&self, span: Span) -> Span {
        self.pending_edits.as_ref().map_or(span, |pending_edits| pending_edits.carry(span))
    }
}

/// The findings of one version of the files. A buffer that cannot be compared is there with its last text that could.
pub(super) struct Results {
    pub workspace: Workspace,
    /// What needs no search. Its errors are those of the buffers as they are.
    pub instant: Arc<WorkspaceFindings>,
    pub needs_search: bool,
    searched: OnceLock<Arc<WorkspaceFindings>>,
    analyses: Mutex<FxHashMap<FileId, FixInput>>,
}

impl Results {
    pub fn new(workspace: Workspace, instant: WorkspaceFindings) -> Self {
        let needs_search = instant.needs_search();
        Self {
            workspace,
            instant: Arc::new(instant),
            needs_search,
            searched: OnceLock::new(),
            analyses: Mutex::default(),
        }
    }

    /// Every finding. The first call searches the repository, if that could find anything.
    pub fn complete(&self) -> &Arc<WorkspaceFindings> {
        let search = || {
            let mut checked = self.workspace.check(Witnesses::LeftOut);
            let unknown = self.instant.errors.iter().filter(|error| !checked.errors.contains(error));
            checked.errors.extend(unknown.cloned().collect::<Vec<_>>());
            Arc::new(checked)
        };
        if self.needs_search { self.searched.get_or_init(search) } else { &self.instant }
    }

    pub fn searched(&self) -> Option<&Arc<WorkspaceFindings>> {
        self.searched.get()
    }

    pub fn is_search_pending(&self) -> bool {
        self.needs_search && self.searched().is_none()
    }

    /// As much as is known without waiting.
    pub fn so_far(&self) -> &Arc<WorkspaceFindings> {
        self.searched().unwrap_or(&self.instant)
    }

    /// Lends the comparison behind a tool file's findings, which fixes and witnesses need.
    pub fn with_analysis<T>(
        &self,
        file: FileId,
        cancellation: &Cancellation,
        work: impl FnOnce(&FixInput) -> Option<T>,
    ) -> Option<T> {
        let kept = self.analyses.lock().remove(&file);
        let mut analysis = kept.or_else(|| self.workspace.analyse(file).ok()?)?;
        analysis.cancellation = cancellation.clone();
        let result = work(&analysis);
        self.analyses.lock().insert(file, analysis);
        result
    }
}

pub(super) struct ProjectAnalysis {
    /// It answers all that was asked of the project up to this count.
    pub ticket: u64,
    pub state: Arc<RepoState>,
    /// The repository's root, as the editor spells it.
    pub root_uri: Url,
    pub encoding: Encoding,
    /// Of several documents of one file, the one that changed last comes first.
    pub documents: FxHashMap<FileId, Vec<DocumentAnalysis>>,
    pub results: Result<Arc<Results>, Error>,
}

impl ProjectAnalysis {
    pub fn document(&self, file: FileId) -> Option<&DocumentAnalysis> {
        self.documents.get(&file)?.first()
    }

    pub fn uri(&self, file: FileId) -> Url {
        self.document(file).map(|document| document.uri.clone()).unwrap_or_else(|| {
            let mut uri = self.root_uri.clone();
            uri.path_segments_mut()
                .iter_mut()
                .for_each(|path| _ = path.pop_if_empty().extend(file.path().split('/')));
            uri
        })
    }

    /// Whether the findings are of this file's present text. Edits are made to no other.
    pub fn is_exact(&self, file: FileId) -> bool {
        self.document(file).is_none_or(|document| document.pending_edits.is_none())
    }

    pub fn places(&self) -> Places<'_> {
        Places { analysis: self, buffers: RefCell::default() }
    }
}

/// Turns spans into the protocol's ranges, and reads each closed file once.
pub(super) struct Places<'a> {
    pub analysis: &'a ProjectAnalysis,
    buffers: RefCell<FxHashMap<FileId, Buffer>>,
}

impl Places<'_> {
    fn live(&self, file: FileId) -> Option<&DocumentAnalysis> {
        self.analysis.document(file).filter(|document| document.is_live)
    }

    pub fn buffer(&self, file: FileId) -> Buffer {
        let from_disk = || {
            let workspace = self.analysis.results.as_ref().ok().map(|results| &results.workspace);
            let analysed = workspace.and_then(|all| Some(all.pair(file)?.new.tree.clone()));
            let source = workspace.filter(|_| analysed.is_none()).and_then(|all| all.source(file));
            let text =
                analysed.as_ref().map(|tree| tree.text()).or(source.as_ref().map(|source| source.text()));
            Buffer::new(text.unwrap_or(""), None, self.analysis.encoding)
        };
        match self.live(file) {
            Some(document) => document.state.buffer.clone(),
            None => self.buffers.borrow_mut().entry(file).or_insert_with(from_disk).clone(),
        }
    }

    pub fn span(&self, range: FileRange) -> Span {
        self.live(range.file).map_or(range.span, |document| document.carry(range.span))
    }

    pub fn range(&self, range: FileRange) -> Range {
        self.buffer(range.file).range(self.span(range))
    }

    pub fn location(&self, range: FileRange) -> Location {
        Location::new(self.analysis.uri(range.file), self.range(range))
    }
}

/// The tool files that bear on each file: itself, and those whose findings stand in it.
pub(super) fn by_file(checked: &WorkspaceFindings) -> BTreeMap<FileId, Vec<Arc<FileFindings>>> {
    let mut files: BTreeMap<FileId, Vec<Arc<FileFindings>>> = BTreeMap::new();
    for file in &checked.files {
        for place in
            std::iter::once(file.pair.file).chain(file.findings.iter().map(|finding| finding.range.file))
        {
            let bearing = files.entry(place).or_default();
            if !bearing.last().is_some_and(|last| Arc::ptr_eq(last, file)) {
                bearing.push(file.clone());
            }
        }
    }
    files
}

/// The findings of `files` that stand in `place`, each with its tool file.
pub(super) fn standing_in(
    files: &[Arc<FileFindings>],
    place: FileId,
) -> impl Iterator<Item = (&FileFindings, &Finding)> + Clone {
    let all = files.iter().flat_map(|file| file.findings.iter().map(move |finding| (&**file, finding)));
    all.filter(move |(_, finding)| finding.range.file == place)
}
