//! Keeps a repository's workspace in step with its buffers and its disk. After an edit, only the files that
//! depend on it are compared again.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use rustc_hash::{FxHashMap, FxHashSet};
use tower_lsp::lsp_types::Url;

use super::changed_files::{Freshness, Listing};
use super::checked::{CheckedProject, CheckedWorkspace};
use super::document::Document;
use super::open_file::OpenFile;
use super::project::Project;
use super::repo_state::{RETRY_AFTER, RepoState};
use super::session::Session;
use crate::analysis::{FileFindings, OldTree, Workspace, WorkspaceFindings};
use crate::dialects::ParseOutcome;
use crate::error::{Error, ErrorKind};
use crate::files::{FileTree, Overlay};
use crate::git::{CurrentTree, FileStamp};
use crate::rules::Rule;
use crate::text::FileId;

#[derive(Default)]
pub(super) struct Checker {
    /// In the order of their revisions, so that of two tabs on one file the one edited last is compared.
    open_files: Vec<OpenFile>,
    last: Option<LastCheck>,
}

/// What the next check starts from.
struct LastCheck {
    state: Arc<RepoState>,
    listing: Arc<Listing>,
    /// With the buffers as they are, even those that do not parse.
    workspace: Workspace,
    results: Arc<CheckedWorkspace>,
    /// When the files that could not be read were last tried.
    retried_at: Instant,
}

impl Checker {
    pub fn check(
        &mut self,
        session: &Session,
        project: &Project,
        ticket: u64,
        freshness: Freshness,
    ) -> CheckedProject {
        let edited = self.sync_open_files(&session.documents_of(project));
        let state = session.repo_state(project);
        let earlier = self.last.as_ref().map(|last| last.results.before_search.clone());

        let listing = project.listings.get(&state, freshness);
        let mut results = self.update(project, &state, listing, edited.clone());
        // A tool that was cut from a buffer may have been pasted into a file that the listing lacks.
        if let (Some(earlier), Ok(now)) = (&earlier, &results)
            && has_new_cross_file_findings(earlier, &now.before_search, &edited)
        {
            let listing = project.listings.get(&state, Freshness::Cheap);
            results = self.update(project, &state, listing, BTreeSet::new());
        }

        let mut open_files: FxHashMap<FileId, Vec<OpenFile>> = FxHashMap::default();
        for mut open in self.open_files.iter().rev().cloned() {
            if let Err(error) = &results
                && let ParseOutcome::Tools(_) | ParseOutcome::Broken(_) =
                    ParseOutcome::of(&open.source, false)
            {
                open.error = Some(Error { line: None, ..error.clone() });
            }
            open_files.entry(open.file).or_default().push(open);
        }
        let encoding = session.capabilities().encoding;
        CheckedProject { ticket, state, root_uri: project.uri.clone(), encoding, open_files, results }
    }

    /// Gives the paths whose buffers were opened, changed or closed since the last call.
    fn sync_open_files(&mut self, documents: &[(Arc<Document>, FileId)]) -> BTreeSet<String> {
        let mut earlier: FxHashMap<Url, OpenFile> =
            self.open_files.drain(..).map(|open| (open.uri.clone(), open)).collect();
        let mut edited = BTreeSet::new();
        for (document, file) in documents {
            let state = document.take_state();
            match earlier.remove(&document.uri) {
                Some(same) if same.revision() == state.buffer.revision => self.open_files.push(same),
                previous => {
                    let open = OpenFile::new(document.uri.clone(), *file, state, previous);
                    #[cfg(test)]
                    super::tests::panic_if_asked(open.source.text());
                    edited.insert(file.path().to_owned());
                    self.open_files.push(open);
                }
            }
        }
        self.open_files.sort_by_key(OpenFile::revision);
        edited.extend(earlier.values().map(|closed| closed.file.path().to_owned()));
        edited
    }

    /// `dirty` are the paths whose buffers differ from those of the last check.
    fn update(
        &mut self,
        project: &Project,
        state: &Arc<RepoState>,
        listing: Arc<Listing>,
        mut dirty: BTreeSet<String>,
    ) -> Result<Arc<CheckedWorkspace>, Error> {
        let last = self.last.take();
        let old = old_tree(state, last.as_ref())?;
        let disk = listing.tree.clone()?;
        // With another baseline or other settings, no earlier result holds.
        let last = last.filter(|last| Arc::ptr_eq(&last.state, state));

        let mut retried_at = Instant::now();
        if let Some(last) = &last {
            if !Arc::ptr_eq(&last.listing, &listing) {
                dirty.extend(listing.changes_since(&last.listing));
            }
            if last.retried_at.elapsed() > RETRY_AFTER {
                dirty.extend(unreadable_paths(&last.results.before_search));
            } else {
                retried_at = last.retried_at;
            }
        }
        if dirty.is_empty()
            && let Some(last) = last
        {
            let results = last.results.clone();
            self.last = Some(LastCheck { listing, ..last });
            return Ok(results);
        }

        let mut overlay = Overlay::over(disk.clone());
        for open in &mut self.open_files {
            if last.is_none() || dirty.contains(open.source.path()) {
                open.is_live = is_live(open, project, &old, &disk);
            }
            if open.is_live {
                overlay.insert(open.source.clone());
            }
        }
        let workspace = match &last {
            Some(last) => last.workspace.edited(Arc::new(overlay), &dirty),
            None => {
                let mut paths = disk.changed_paths();
                paths.extend(overlay.paths().map(str::to_owned));
                let merged =
                    state.git.as_ref().ok().and_then(|(repo, baseline)| repo.merged_branch(baseline));
                Workspace::with_merge(old, Arc::new(overlay), paths, state.policy.clone(), merged)
            }
        };
        let results = Arc::new(self.check_with_fallbacks(&workspace));
        self.last = Some(LastCheck {
            state: state.clone(),
            listing,
            workspace,
            results: results.clone(),
            retried_at,
        });
        Ok(results)
    }

    /// A buffer that cannot be compared keeps the findings of its last text that could. That text is compared
    /// again, since the baseline may have moved.
    fn check_with_fallbacks(&mut self, workspace: &Workspace) -> CheckedWorkspace {
        let findings = workspace.check_files();
        let failed: FxHashSet<&str> =
            findings.errors.iter().filter_map(|error| error.file.as_deref()).collect();
        let mut fallbacks = Vec::new();
        for open in &mut self.open_files {
            if failed.contains(open.source.path()) {
                fallbacks.extend(open.fall_back_to_last_comparable());
            } else {
                open.mark_comparable();
            }
        }
        if fallbacks.is_empty() {
            return CheckedWorkspace::new(workspace.clone(), findings);
        }
        let workspace = workspace.with_sources(fallbacks);
        let mut shown = workspace.check_files();
        shown.errors = findings.errors;
        CheckedWorkspace::new(workspace, shown)
    }
}

/// The baseline's files. They stay parsed for as long as the commit is the same.
fn old_tree(state: &RepoState, last: Option<&LastCheck>) -> Result<Arc<OldTree>, Error> {
    let (repo, baseline) = state.git.as_ref().map_err(Error::clone)?;
    if let Some(last) = last
        && let Some(earlier) = last.state.baseline()
        && earlier.commit == baseline.commit
        && earlier.label == baseline.label
    {
        return Ok(last.workspace.old().clone());
    }
    Ok(repo.old_tree(baseline))
}

/// A tab may stay open after its file is deleted. It counts again once someone types in it.
fn is_live(open: &OpenFile, project: &Project, old: &OldTree, disk: &CurrentTree) -> bool {
    let path = open.source.path();
    let is_committed = || !matches!(old.files.read(path), Ok(None));
    if !FileStamp::of(&project.root.join(path)).exists() {
        let was_deleted_since_last_edit = open.state.on_disk.exists();
        if was_deleted_since_last_edit || (!open.state.is_typed_in && is_committed()) {
            return false;
        }
    }
    !disk.is_ignored(path) || is_committed()
}

fn unreadable_paths(findings: &WorkspaceFindings) -> impl Iterator<Item = String> {
    findings.errors.iter().filter(|error| error.kind == ErrorKind::Io).filter_map(|error| error.file.clone())
}

/// Whether one of the `edited` files has more findings than before that another file could change.
fn has_new_cross_file_findings(
    earlier: &WorkspaceFindings,
    now: &WorkspaceFindings,
    edited: &BTreeSet<String>,
) -> bool {
    let earlier: FxHashMap<FileId, &FileFindings> =
        earlier.files.iter().map(|file| (file.pair.file, &**file)).collect();
    now.files.iter().filter(|file| edited.contains(file.pair.path())).any(|file| {
        let before = earlier.get(&file.pair.file).map_or(0, |file| count_cross_file_findings(file));
        count_cross_file_findings(file) > before
    })
}

/// A tool that came or went may have moved, and a reference to nothing may name a file that was just saved.
fn count_cross_file_findings(file: &FileFindings) -> usize {
    let rules = file.findings.iter().map(|finding| finding.rule());
    rules.filter(|rule| matches!(rule, Rule::ToolRemoved | Rule::ToolAdded | Rule::InvalidSchema)).count()
}
