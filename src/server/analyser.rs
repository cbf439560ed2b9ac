//! Keeps a repository's workspace in step with its buffers and its disk. Only what an edit bears on is compared again.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use rustc_hash::FxHashMap;
use tower_lsp::lsp_types::Url;

use super::analysis::{DocumentAnalysis, ProjectAnalysis, Results};
use super::changed_files::{Freshness, Listing};
use super::document::Document;
use super::pending_edits::PendingEdits;
use super::project::Project;
use super::repo_state::{RETRY_AFTER, RepoState};
use super::session::Session;
use crate::analysis::{FileFindings, OldTree, Workspace};
use crate::checks::Finding;
use crate::dialects::ParseOutcome;
use crate::error::{Error, ErrorKind};
use crate::files::{FileTree, Overlay, Source};
use crate::git::{CurrentTree, FileStamp};
use crate::rules::Rule;
use crate::settings::{FILE_NAME, Settings};
use crate::text::FileId;

struct OpenFile {
    analysis: DocumentAnalysis,
    source: Arc<Source>,
    /// The last text that could be compared, and the edits since.
    last_good: Option<Arc<Source>>,
    edits: PendingEdits,
}

/// What the last results were made from.
struct Basis {
    state: Arc<RepoState>,
    listing: Arc<Listing>,
    /// With the buffers as they are.
    workspace: Workspace,
    results: Arc<Results>,
    tried_at: Instant,
}

#[derive(Default)]
pub(super) struct Analyser {
    /// In the order of their revisions, so that of two tabs on one file the later wins.
    open: Vec<OpenFile>,
    basis: Option<Basis>,
}

/// Keeps the old tree while the commit stays.
fn old_tree(state: &RepoState, earlier: Option<&Basis>) -> Result<Arc<OldTree>, Error> {
    let (repo, baseline) = state.git.as_ref().map_err(Error::clone)?;
    let earlier = earlier.and_then(|basis| Some((basis.state.baseline()?, basis.workspace.old())));
    let kept = earlier.filter(|(then, _)| (&then.commit, &then.label) == (&baseline.commit, &baseline.label));
    Ok(kept.map_or_else(|| repo.old_tree(baseline), |(_, old)| old.clone()))
}

/// How many findings a file that has just been saved could change: a tool that came or went, a reference to nothing.
fn disk_may_explain(file: Option<&FileFindings>) -> usize {
    let rules = file.into_iter().flat_map(|file| &file.findings).map(Finding::rule);
    rules.filter(|rule| matches!(rule, Rule::ToolRemoved | Rule::ToolAdded | Rule::InvalidSchema)).count()
}

impl OpenFile {
    /// A tab may outlive its file. It counts again once someone types in it.
    fn is_live(&self, project: &Project, old: &OldTree, disk: &CurrentTree) -> bool {
        let (path, state) = (self.source.path(), &self.analysis.state);
        let is_committed = || !matches!(old.files.read(path), Ok(None));
        let is_removed = !FileStamp::of(&project.root.join(path)).exists()
            && (state.on_disk.exists() || (!state.is_typed_in && is_committed()));
        !is_removed && (!disk.is_ignored(path) || is_committed())
    }
}

impl Analyser {
    /// Gives the paths whose buffers were opened, changed or closed.
    fn take_documents(&mut self, documents: &[(Arc<Document>, FileId)]) -> BTreeSet<String> {
        let mut earlier: FxHashMap<Url, OpenFile> =
            self.open.drain(..).map(|open| (open.analysis.uri.clone(), open)).collect();
        let mut dirty = BTreeSet::new();
        for &(ref document, file) in documents {
            let (state, known) = (document.take_state(), earlier.remove(&document.uri));
            if known
                .as_ref()
                .is_some_and(|known| known.analysis.state.buffer.revision == state.buffer.revision)
            {
                self.open.extend(known);
                continue;
            }
            let source = Arc::new(Source::new(state.buffer.text(), file.path()));
            #[cfg(test)]
            super::tests::panic_if_asked(source.text());
            let known = known.filter(|_| state.is_typed_in);
            let (last_good, mut edits) =
                known.map(|known| (known.last_good, known.edits)).unwrap_or_default();
            edits.append(state.edits.clone());
            let error = (file.path() == FILE_NAME).then(|| Settings::parse(source.text()).err()).flatten();
            let analysis = DocumentAnalysis {
                uri: document.uri.clone(),
                file,
                state,
                is_live: true,
                pending_edits: None,
                error,
            };
            dirty.insert(file.path().to_owned());
            self.open.push(OpenFile { analysis, source, last_good, edits });
        }
        self.open.sort_by_key(|open| open.analysis.state.buffer.revision);
        dirty.extend(earlier.values().map(|closed| closed.source.path().to_owned()));
        dirty
    }

    pub fn analyse(
        &mut self,
        session: &Session,
        project: &Project,
        ticket: u64,
        freshness: Freshness,
    ) -> ProjectAnalysis {
        let dirty = self.take_documents(&session.documents_of(project));
        let state = session.repo_state(project);
        let earlier = self.basis.as_ref().map(|basis| basis.results.instant.clone());
        let mut update = |freshness, dirty| {
            self.update(project, &state, project.changed_files.cached(&state, freshness), dirty)
        };
        let mut results = update(freshness, dirty.clone());
        if let Some((earlier, now)) =
            earlier.zip(results.as_ref().ok().map(|results| results.instant.clone()))
        {
            let mut edited = now.files.iter().filter(|file| dirty.contains(file.pair.path()));
            if edited
                .any(|file| disk_may_explain(Some(file)) > disk_may_explain(earlier.file(file.pair.file)))
            {
                results = update(Freshness::Cheap, BTreeSet::new());
            }
        }
        let mut documents: FxHashMap<FileId, Vec<DocumentAnalysis>> = FxHashMap::default();
        for open in self.open.iter().rev() {
            let mut analysis = open.analysis.clone();
            if let Err(error) = &results
                && let ParseOutcome::Tools(_) | ParseOutcome::Broken(_) =
                    ParseOutcome::of(&open.source, false)
            {
                analysis.error = Some(Error { line: None, ..error.clone() });
            }
            documents.entry(analysis.file).or_default().push(analysis);
        }
        let (root_uri, encoding) = (project.uri.clone(), session.capabilities().encoding);
        ProjectAnalysis { ticket, state, root_uri, encoding, documents, results }
    }

    fn update(
        &mut self,
        project: &Project,
        state: &Arc<RepoState>,
        listing: Arc<Listing>,
        mut dirty: BTreeSet<String>,
    ) -> Result<Arc<Results>, Error> {
        let earlier = self.basis.take();
        let (old, disk) = (old_tree(state, earlier.as_ref())?, listing.tree.clone()?);
        let earlier = earlier.filter(|basis| Arc::ptr_eq(&basis.state, state));
        let mut tried_at = Instant::now();
        if let Some(basis) = &earlier {
            if !Arc::ptr_eq(&basis.listing, &listing) {
                dirty.extend(listing.changes_since(&basis.listing));
            }
            let unfetched = basis.results.instant.errors.iter().filter(|error| error.kind == ErrorKind::Io);
            match basis.tried_at.elapsed() > RETRY_AFTER {
                true => dirty.extend(unfetched.filter_map(|error| error.file.clone())),
                false => tried_at = basis.tried_at,
            }
        }
        if dirty.is_empty()
            && let Some(basis) = earlier
        {
            return Ok(self.basis.insert(Basis { listing, ..basis }).results.clone());
        }
        let mut overlay = Overlay::over(disk.clone());
        for open in &mut self.open {
            if earlier.is_none() || dirty.contains(open.source.path()) {
                open.analysis.is_live = open.is_live(project, &old, &disk);
            }
            if open.analysis.is_live {
                overlay.insert(open.source.clone());
            }
        }
        let workspace = match &earlier {
            Some(basis) => basis.workspace.edited(Arc::new(overlay), &dirty),
            None => {
                let paths =
                    disk.changed_paths().into_iter().chain(overlay.paths().map(str::to_owned)).collect();
                let merged =
                    state.git.as_ref().ok().and_then(|(repo, baseline)| repo.merged_branch(baseline));
                Workspace::with_merge(old, Arc::new(overlay), paths, state.policy.clone(), merged)
            }
        };
        let results = Arc::new(self.with_last_good(&workspace));
        self.basis =
            Some(Basis { state: state.clone(), listing, workspace, results: results.clone(), tried_at });
        Ok(results)
    }

    /// The earlier text of a buffer that cannot be compared is compared afresh, since the baseline may have moved.
    fn with_last_good(&mut self, workspace: &Workspace) -> Results {
        let (checked, mut earlier_texts) = (workspace.check_files(), Vec::new());
        for open in &mut self.open {
            let is_at_fault =
                checked.errors.iter().any(|error| error.file.as_deref() == Some(open.source.path()));
            if !is_at_fault {
                (open.last_good, open.edits) = (Some(open.source.clone()), PendingEdits::default());
            }
            let earlier = open.last_good.as_ref().filter(|_| is_at_fault && open.analysis.is_live);
            open.analysis.pending_edits =
                earlier.map(|earlier| open.edits.between(earlier.text(), open.source.text()));
            earlier_texts.extend(earlier.cloned());
        }
        if earlier_texts.is_empty() {
            return Results::new(workspace.clone(), checked);
        }
        let workspace = workspace.with_sources(earlier_texts);
        let mut shown = workspace.check_files();
        shown.errors = checked.errors;
        Results::new(workspace, shown)
    }
}
