//! Tells the editor what differs from what it was last told, for open and closed files.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use rustc_hash::FxHashMap;
use tower_lsp::lsp_types::{Diagnostic, Url};

use super::analysis::{DocumentAnalysis, Places, ProjectAnalysis, by_file, standing_in};
use super::diagnostics::{of_error, of_finding, remarks, shown_findings};
use super::project::Project;
use super::session::Session;
use super::typing::Burst;
use crate::analysis::{FileFindings, WorkspaceFindings};
use crate::error::Error;
use crate::text::FileId;

/// Equal to itself alone. It keeps the value alive, so that no other takes its address.
struct Same<T>(Arc<T>);

impl<T> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

fn identities(files: &[Arc<FileFindings>]) -> Vec<Same<FileFindings>> {
    files.iter().cloned().map(Same).collect()
}

/// What a file's diagnostics are made from, but for the search.
#[derive(PartialEq)]
struct Inputs {
    /// Each open document's revision, and whether it is live.
    documents: Vec<(u64, bool)>,
    files: Vec<Same<FileFindings>>,
    error: Option<Error>,
    settings_error: Option<Error>,
    hints: bool,
    burst: Option<Burst>,
}

struct Shown {
    inputs: Inputs,
    search: Option<Same<WorkspaceFindings>>,
    /// Those that only the search finds, and that stay while the next search is pending.
    from_search: Vec<Diagnostic>,
    /// For each URI of the file: the revision and the diagnostics.
    sent: FxHashMap<Url, (Option<u64>, Vec<Diagnostic>)>,
}

#[derive(Default)]
pub(super) struct News {
    pub diagnostics: Vec<(Url, Vec<Diagnostic>, Option<i32>)>,
    pub is_report_changed: bool,
    pub are_lenses_changed: bool,
}

#[derive(Default)]
pub(super) struct Publisher {
    shown: FxHashMap<FileId, Shown>,
    /// What the report depends on beside the files.
    summary: Option<(Option<String>, Option<Error>, Vec<String>)>,
}

/// A file that is new and half typed has broken no caller.
fn error_in(analysis: &ProjectAnalysis, file: FileId, errors: &FxHashMap<FileId, &Error>) -> Option<Error> {
    let is_committed = || {
        analysis
            .results
            .as_ref()
            .is_ok_and(|own| !matches!(own.workspace.old().files.read(file.path()), Ok(None)))
    };
    let own = analysis.document(file).and_then(|document| document.error.as_ref());
    own.or(errors.get(&file).copied().filter(|_| is_committed())).cloned()
}

impl Publisher {
    /// When findings that are held back fall due.
    pub fn next_pause(&self) -> Option<Instant> {
        let pauses = self.shown.values().filter_map(|shown| shown.inputs.burst).map(Burst::ends_at);
        pauses.min().map(|pause| pause.max(Instant::now() + std::time::Duration::from_millis(20)))
    }

    pub fn news(&mut self, session: &Session, project: &Project, analysis: &ProjectAnalysis) -> News {
        let (results, places, mut news) =
            (analysis.results.as_ref().ok(), analysis.places(), News::default());
        let (nothing, hints) = (Arc::default(), session.options.lock().hints);
        let (checked, search) =
            (results.map_or(&nothing, |own| &own.instant), results.and_then(|own| own.searched()));
        let is_pending = search.is_none() && results.is_some_and(|own| own.needs_search);
        let (instant, searched) = (by_file(checked), search.map(|search| by_file(search)));
        let errors = checked
            .errors
            .iter()
            .filter_map(|error| Some((FileId::new(error.file.as_ref()?), error)))
            .collect();

        let known = [&instant].into_iter().chain(&searched).flat_map(|files| files.keys());
        let files: BTreeSet<FileId> = known
            .chain(FxHashMap::keys(&errors))
            .chain(analysis.documents.keys())
            .chain(self.shown.keys())
            .copied()
            .collect();
        for file in files {
            let documents = analysis.documents.get(&file).map_or(&[][..], Vec::as_slice);
            let own = instant.get(&file).map_or(&[][..], Vec::as_slice);
            let inputs = Inputs {
                documents: documents
                    .iter()
                    .map(|document| (document.state.buffer.revision, document.is_live))
                    .collect(),
                files: identities(own),
                error: error_in(analysis, file, &errors),
                settings_error: analysis.state.settings_error.clone(),
                hints,
                burst: documents.first().and_then(DocumentAnalysis::burst),
            };
            let (search, earlier) = (search.cloned().map(Same), self.shown.get(&file));
            let is_same =
                earlier.is_some_and(|shown| shown.inputs == inputs && (is_pending || shown.search == search));
            // With nothing to show or to take away at once, the search has the first word.
            let shows_only_search =
                earlier.is_none_or(|shown| shown.sent.values().all(|sent| sent.1 == shown.from_search));
            let waits = is_pending
                && shows_only_search
                && inputs.error.is_none()
                && standing_in(own, file).next().is_none();
            let is_outdated = |document: &DocumentAnalysis| {
                session
                    .document(&document.uri)
                    .is_none_or(|now| now.revision() != document.state.buffer.revision)
            };
            if is_same || waits || documents.iter().any(is_outdated) {
                continue;
            }
            let bearing =
                searched.as_ref().map_or(own, |files| files.get(&file).map_or(&[][..], Vec::as_slice));
            let mut earlier = self.shown.remove(&file);
            let carried =
                earlier.as_mut().filter(|_| is_pending).map(|shown| std::mem::take(&mut shown.from_search));
            let mut shown = Shown {
                inputs,
                search,
                from_search: carried.unwrap_or_default(),
                sent: FxHashMap::default(),
            };
            let diagnostics = shown.diagnostics(&places, file, bearing, is_pending);

            let is_of_tools = |shown: &Shown| {
                !shown.inputs.files.is_empty()
                    || shown.inputs.error.is_some()
                    || !shown.from_search.is_empty()
            };
            news.is_report_changed |= is_of_tools(&shown) || earlier.as_ref().is_some_and(is_of_tools);
            news.are_lenses_changed |= earlier.as_ref().is_some_and(|earlier| {
                let (was, is) = (&earlier.inputs, &shown.inputs);
                !documents.is_empty() && was.documents == is.documents && was.files != is.files
            });
            let mut unsent = earlier.map(|earlier| earlier.sent).unwrap_or_default();
            let start = news.diagnostics.len();
            let closed =
                (documents.is_empty() && !diagnostics.is_empty()).then(|| (analysis.uri(file), None));
            for (uri, buffer) in
                documents.iter().map(|own| (own.uri.clone(), Some(&own.state.buffer))).chain(closed)
            {
                // A second tab on the file may hold another text.
                let fits = buffer.is_none_or(|own| {
                    own.revision == documents[0].state.buffer.revision
                        || own.rope == documents[0].state.buffer.rope
                });
                let now =
                    (buffer.map(|own| own.revision), if fits { diagnostics.clone() } else { Vec::new() });
                if unsent.remove(&uri).as_ref() != Some(&now) {
                    news.diagnostics.push((uri.clone(), now.1.clone(), buffer.and_then(|own| own.version)));
                }
                shown.sent.insert(uri, now);
            }
            let is_anothers = |uri: &Url| {
                session
                    .document(uri)
                    .and_then(|own| own.home())
                    .is_some_and(|home| home.0.root != project.root)
            };
            // First, since an editor takes two spellings of a URI for one file, and keeps what came last.
            let cleared =
                unsent.into_keys().filter(|uri| !is_anothers(uri)).map(|uri| (uri, Vec::new(), None));
            news.diagnostics.splice(start..start, cleared);
            if !shown.sent.is_empty() || !bearing.is_empty() {
                self.shown.insert(file, shown);
            }
        }

        let failure = analysis.results.as_ref().err().or(analysis.state.settings_error.as_ref());
        let unread = checked
            .unread
            .iter()
            .map(ToString::to_string)
            .chain(checked.errors.iter().map(ToString::to_string));
        let summary = (
            analysis.state.baseline().map(|baseline| baseline.description()),
            failure.cloned(),
            unread.collect(),
        );
        news.is_report_changed |=
            self.summary.replace(summary.clone()).is_some_and(|earlier| earlier != summary);
        news
    }
}

impl Shown {
    fn diagnostics(
        &mut self,
        places: &Places<'_>,
        file: FileId,
        bearing: &[Arc<FileFindings>],
        is_pending: bool,
    ) -> Vec<Diagnostic> {
        let mut all = self.from_search.clone();
        for finding in shown_findings(places, file, bearing, self.inputs.hints, self.inputs.burst) {
            all.push(of_finding(places, finding));
            self.from_search.extend(
                all.last().filter(|_| finding.is_from_search() && finding.tool_file != file).cloned(),
            );
        }
        let own = bearing.iter().filter(|checked| checked.pair.file == file);
        all.extend(own.flat_map(|checked| remarks(places, checked, !is_pending)));
        all.extend(self.inputs.error.iter().map(|error| of_error(places, file, error)));
        all
    }
}
