//! Works out which diagnostics differ from those that the editor was last sent, for open and closed files.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use tower_lsp::lsp_types::{Diagnostic, PublishDiagnosticsParams, Url};

use super::checked::{CheckedProject, findings_in, tool_files_by_file};
use super::diagnostics;
use super::locator::Locator;
use super::open_file::OpenFile;
use super::project::Project;
use super::session::Session;
use super::typing::{Burst, unfinished_entries};
use crate::analysis::{FileFindings, WorkspaceFindings};
use crate::error::Error;
use crate::text::FileId;

/// Keeps the task from spinning while a file whose pause is over cannot be published yet.
const MIN_WAIT: Duration = Duration::from_millis(20);

#[derive(Default)]
pub(super) struct Publisher {
    published: FxHashMap<FileId, PublishedFile>,
    last_status: Option<RepositoryStatus>,
}

/// What to tell the editor after a check.
#[derive(Default)]
pub(super) struct Updates {
    pub diagnostics: Vec<PublishDiagnosticsParams>,
    pub has_report_changed: bool,
    pub have_lenses_changed: bool,
}

/// What the editor was last sent for one file.
struct PublishedFile {
    key: DiagnosticsKey,
    /// The search whose findings were included.
    search: Option<ByAddress<WorkspaceFindings>>,
    /// The stale mentions of other files' tools. They stay while the next search is pending, so as not to flicker.
    from_search: Vec<Diagnostic>,
    /// A file can be open under several URIs.
    sent: FxHashMap<Url, SentDiagnostics>,
}

#[derive(PartialEq)]
struct SentDiagnostics {
    /// `None` for a closed file.
    revision: Option<u64>,
    diagnostics: Vec<Diagnostic>,
}

/// What a file's diagnostics depend on, apart from the search. While this is equal they are not made again.
#[derive(PartialEq)]
struct DiagnosticsKey {
    /// Each open document's revision, and whether it is live.
    documents: Vec<(u64, bool)>,
    tool_files: Vec<ByAddress<FileFindings>>,
    error: Option<Error>,
    settings_error: Option<Error>,
    hints: bool,
    burst: Option<Burst>,
}

/// Compares an `Arc` by its address. It keeps the value alive, so that no other value takes that address.
struct ByAddress<T>(Arc<T>);

impl<T> PartialEq for ByAddress<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// What the report shows apart from findings.
#[derive(PartialEq)]
struct RepositoryStatus {
    baseline: Option<String>,
    failure: Option<Error>,
    not_compared: Vec<String>,
}

impl Publisher {
    /// When the findings that are held back during typing fall due.
    pub fn next_typing_pause(&self) -> Option<Instant> {
        let earliest = self.published.values().filter_map(|file| file.key.burst).map(Burst::ends_at).min()?;
        Some(earliest.max(Instant::now() + MIN_WAIT))
    }

    pub fn updates(&mut self, session: &Session, project: &Project, checked: &CheckedProject) -> Updates {
        let round = Round::new(session, project, checked);
        let mut files = round.files();
        files.extend(self.published.keys());
        let mut updates = Updates::default();
        for file in files {
            let key = round.key(file);
            if round.should_publish(file, &key, self.published.get(&file)) {
                self.publish(&round, file, key, &mut updates);
            }
        }

        let status = RepositoryStatus::of(checked);
        if self.last_status.as_ref().is_some_and(|last| *last != status) {
            updates.has_report_changed = true;
        }
        self.last_status = Some(status);
        updates
    }

    fn publish(&mut self, round: &Round<'_>, file: FileId, key: DiagnosticsKey, updates: &mut Updates) {
        let search = round.search.cloned().map(ByAddress);
        let mut now = PublishedFile { key, search, from_search: Vec::new(), sent: FxHashMap::default() };
        let mut sent_before = FxHashMap::default();
        if let Some(earlier) = self.published.remove(&file) {
            updates.has_report_changed |= earlier.is_in_report();
            // After an edit to the file itself, the editor asks for its lenses without being told.
            let is_open_and_unedited =
                !now.key.documents.is_empty() && earlier.key.documents == now.key.documents;
            updates.have_lenses_changed |=
                is_open_and_unedited && earlier.key.tool_files != now.key.tool_files;
            if round.is_search_pending {
                now.from_search = earlier.from_search;
            }
            sent_before = earlier.sent;
        }
        let diagnostics = round.diagnostics(file, &now.key, &mut now.from_search);
        updates.has_report_changed |= now.is_in_report();

        let mut changed = Vec::new();
        for (uri, version, sent) in round.diagnostics_by_uri(file, diagnostics) {
            if sent_before.remove(&uri).as_ref() != Some(&sent) {
                changed.push(PublishDiagnosticsParams::new(uri.clone(), sent.diagnostics.clone(), version));
            }
            now.sent.insert(uri, sent);
        }
        // Clear first: an editor takes two spellings of a URI for one file, and keeps what came last.
        for uri in sent_before.into_keys() {
            if !round.belongs_to_another_project(&uri) {
                updates.diagnostics.push(PublishDiagnosticsParams::new(uri, Vec::new(), None));
            }
        }
        updates.diagnostics.extend(changed);

        if !now.sent.is_empty() || !round.tool_files(file).is_empty() {
            self.published.insert(file, now);
        }
    }
}

impl PublishedFile {
    fn is_in_report(&self) -> bool {
        !self.key.tool_files.is_empty() || self.key.error.is_some() || !self.from_search.is_empty()
    }
}

impl RepositoryStatus {
    fn of(checked: &CheckedProject) -> Self {
        let mut not_compared = Vec::new();
        if let Ok(results) = &checked.results {
            not_compared.extend(results.before_search.unread.iter().map(ToString::to_string));
            not_compared.extend(results.before_search.errors.iter().map(ToString::to_string));
        }
        Self {
            baseline: checked.state.baseline().map(|baseline| baseline.description()),
            failure: checked.results.as_ref().err().or(checked.state.settings_error.as_ref()).cloned(),
            not_compared,
        }
    }
}

type ToolFilesByFile = BTreeMap<FileId, Vec<Arc<FileFindings>>>;

fn listed_for(by_file: &ToolFilesByFile, file: FileId) -> &[Arc<FileFindings>] {
    by_file.get(&file).map(Vec::as_slice).unwrap_or_default()
}

/// One round of publishing: a check, with its findings and errors sorted by the file that shows them.
struct Round<'a> {
    session: &'a Session,
    project: &'a Project,
    checked: &'a CheckedProject,
    locator: Locator<'a>,
    hints: bool,
    search: Option<&'a Arc<WorkspaceFindings>>,
    is_search_pending: bool,
    before_search: ToolFilesByFile,
    after_search: Option<ToolFilesByFile>,
    errors: FxHashMap<FileId, &'a Error>,
}

impl<'a> Round<'a> {
    fn new(session: &'a Session, project: &'a Project, checked: &'a CheckedProject) -> Self {
        let results = checked.results.as_ref().ok();
        let search = results.and_then(|results| results.after_search());
        let mut errors = FxHashMap::default();
        for error in results.into_iter().flat_map(|results| &results.before_search.errors) {
            if let Some(path) = &error.file {
                errors.insert(FileId::new(path), error);
            }
        }
        Self {
            session,
            project,
            checked,
            locator: checked.locator(),
            hints: session.options.lock().hints,
            search,
            is_search_pending: search.is_none() && results.is_some_and(|results| results.needs_search()),
            before_search: results
                .map(|results| tool_files_by_file(&results.before_search))
                .unwrap_or_default(),
            after_search: search.map(|findings| tool_files_by_file(findings)),
            errors,
        }
    }

    /// The files that are open or may have diagnostics.
    fn files(&self) -> BTreeSet<FileId> {
        let mut files: BTreeSet<FileId> = self.before_search.keys().copied().collect();
        files.extend(self.after_search.iter().flat_map(BTreeMap::keys));
        files.extend(self.errors.keys());
        files.extend(self.checked.open_files.keys());
        files
    }

    fn documents(&self, file: FileId) -> &'a [OpenFile] {
        self.checked.open_files.get(&file).map(Vec::as_slice).unwrap_or_default()
    }

    /// The tool files that have something to show in `file`, as far as that is known.
    fn tool_files(&self, file: FileId) -> &[Arc<FileFindings>] {
        listed_for(self.after_search.as_ref().unwrap_or(&self.before_search), file)
    }

    fn error_in(&self, file: FileId) -> Option<Error> {
        if let Some(error) = self.checked.document(file).and_then(|open| open.error.as_ref()) {
            return Some(error.clone());
        }
        let error = *self.errors.get(&file)?;
        // A new file that is half typed has broken no caller.
        let baseline = &self.checked.results.as_ref().ok()?.workspace.old().files;
        if matches!(baseline.read(file.path()), Ok(None)) {
            return None;
        }
        Some(error.clone())
    }

    fn key(&self, file: FileId) -> DiagnosticsKey {
        let documents = self.documents(file);
        DiagnosticsKey {
            documents: documents.iter().map(|open| (open.revision(), open.is_live)).collect(),
            tool_files: listed_for(&self.before_search, file).iter().cloned().map(ByAddress).collect(),
            error: self.error_in(file),
            settings_error: self.checked.state.settings_error.clone(),
            hints: self.hints,
            burst: documents.first().and_then(|open| open.state.burst).filter(Burst::is_ongoing),
        }
    }

    fn should_publish(&self, file: FileId, key: &DiagnosticsKey, earlier: Option<&PublishedFile>) -> bool {
        if let Some(earlier) = earlier
            && earlier.key == *key
            && (self.is_search_pending || earlier.search == self.search.cloned().map(ByAddress))
        {
            return false;
        }
        // A file with nothing to add or to take away now is published once, after the search.
        if self.is_search_pending {
            let has_something_to_add = key.error.is_some()
                || findings_in(listed_for(&self.before_search, file), file).next().is_some();
            let has_something_to_take_away = earlier.is_some_and(|earlier| {
                earlier.sent.values().any(|sent| sent.diagnostics != earlier.from_search)
            });
            if !has_something_to_add && !has_something_to_take_away {
                return false;
            }
        }
        // After a later edit another check is on its way.
        self.documents(file).iter().all(|open| {
            self.session.document(&open.uri).is_some_and(|document| document.revision() == open.revision())
        })
    }

    /// `from_search` holds the diagnostics that are carried over, and gains those that the search has found.
    fn diagnostics(
        &self,
        file: FileId,
        key: &DiagnosticsKey,
        from_search: &mut Vec<Diagnostic>,
    ) -> Vec<Diagnostic> {
        let tool_files = self.tool_files(file);
        let open = self.checked.document(file);
        let unfinished = match (open, key.burst) {
            (Some(open), Some(burst)) => unfinished_entries(open, burst, tool_files),
            _ => Vec::new(),
        };
        let mut all = from_search.clone();
        for (_, finding) in findings_in(tool_files, file) {
            if !diagnostics::is_shown(finding, self.hints)
                || unfinished.iter().any(|entry| entry.covers(finding))
            {
                continue;
            }
            let diagnostic = diagnostics::of_finding(&self.locator, finding);
            if finding.is_from_search() && finding.tool_file != file {
                from_search.push(diagnostic.clone());
            }
            all.push(diagnostic);
        }
        if let Some(tool_file) = tool_files.iter().find(|tool_file| tool_file.pair.file == file) {
            all.extend(diagnostics::of_unused_acceptances(&self.locator, tool_file, self.is_search_pending));
            if let Some(error) = &key.settings_error
                && open.is_some()
            {
                all.push(diagnostics::of_ignored_settings(&self.locator, file, error));
            }
        }
        if let Some(error) = &key.error {
            all.push(diagnostics::of_error(&self.locator, file, error));
        }
        all
    }

    /// Each URI of the file, with its document's version and what it should show.
    fn diagnostics_by_uri(
        &self,
        file: FileId,
        diagnostics: Vec<Diagnostic>,
    ) -> Vec<(Url, Option<i32>, SentDiagnostics)> {
        let Some(compared) = self.checked.document(file) else {
            if diagnostics.is_empty() {
                return Vec::new();
            }
            return vec![(self.checked.uri(file), None, SentDiagnostics { revision: None, diagnostics })];
        };
        let mut by_uri = Vec::new();
        for open in self.documents(file) {
            // A second tab on the file may hold another text, in which the ranges would be wrong.
            let has_compared_text = open.revision() == compared.revision()
                || open.state.buffer.rope == compared.state.buffer.rope;
            let diagnostics = if has_compared_text { diagnostics.clone() } else { Vec::new() };
            let sent = SentDiagnostics { revision: Some(open.revision()), diagnostics };
            by_uri.push((open.uri.clone(), open.state.buffer.version, sent));
        }
        by_uri
    }

    /// A repository may have been made around a document, inside this one.
    fn belongs_to_another_project(&self, uri: &Url) -> bool {
        let home = self.session.document(uri).and_then(|document| document.home());
        home.is_some_and(|(project, _)| project.root != self.project.root)
    }
}
