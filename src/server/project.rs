//! One repository, and the task that keeps its diagnostics current. The task always takes the newest
//! texts, so many quick edits cost one check and no check waits on a timer.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use tokio::sync::{Notify, watch};
use tokio::task::spawn_blocking;
use tower_lsp::lsp_types::Url;

use super::changed_files::{Freshness, ListingCache};
use super::checked::CheckedProject;
use super::checker::Checker;
use super::open_file::OpenFile;
use super::publisher::Publisher;
use super::repo_state::{RepoState, RepoStateKey};
use super::search;
use super::session::Session;
use crate::error::{Error, ErrorKind};
use crate::text::FileId;

pub(super) struct Project {
    /// With symlinks resolved.
    pub root: PathBuf,
    /// The root, as the editor spells it.
    pub uri: Url,
    pub listings: ListingCache,
    pub is_being_polled: AtomicBool,
    pub searches: search::Queue,
    state: Mutex<Option<Arc<RepoState>>>,
    requested: Mutex<CheckRequest>,
    /// Wakes the task.
    wake: Notify,
    is_closed: AtomicBool,
    latest: watch::Sender<Option<Arc<CheckedProject>>>,
}

/// All the requests for a check that the task has not yet taken up, as one.
#[derive(Clone, Copy)]
struct CheckRequest {
    /// Rises by one with each request.
    ticket: u64,
    /// The highest that any of them asked for.
    freshness: Freshness,
}

impl Project {
    pub fn start(session: &Arc<Session>, root: &Path, uri: Url) -> Arc<Self> {
        let project = Arc::new(Self {
            root: root.to_owned(),
            uri,
            listings: ListingCache::default(),
            is_being_polled: AtomicBool::new(false),
            searches: search::Queue::default(),
            state: Mutex::default(),
            requested: Mutex::new(CheckRequest { ticket: 0, freshness: Freshness::Known }),
            wake: Notify::new(),
            is_closed: AtomicBool::new(false),
            latest: watch::Sender::new(None),
        });
        tokio::spawn(keep_diagnostics_current(session.clone(), project.clone()));
        project
    }

    pub fn close(&self) {
        self.is_closed.store(true, Ordering::Release);
        self.wake.notify_one();
    }

    /// The name that git has for this real path.
    pub fn file(&self, path: &Path) -> FileId {
        let parts = path.strip_prefix(&self.root).unwrap_or(path).iter().map(|part| part.to_string_lossy());
        FileId::new(&parts.collect::<Vec<_>>().join("/"))
    }

    /// Gives the same `Arc` for as long as the baseline and the settings stay the same.
    pub fn state(&self, key: RepoStateKey) -> Arc<RepoState> {
        let mut cached = self.state.lock();
        if let Some(state) = &*cached
            && state.is_current(&key)
        {
            return state.clone();
        }
        cached.insert(Arc::new(RepoState::read(&self.root, key))).clone()
    }

    /// Has the task check the repository again. Gives the request's ticket.
    pub fn request_check(&self, freshness: Freshness) -> u64 {
        let mut requested = self.requested.lock();
        requested.ticket += 1;
        requested.freshness = requested.freshness.max(freshness);
        self.wake.notify_one();
        requested.ticket
    }

    /// For when a file on disk may have changed.
    pub fn files_changed(&self) {
        self.listings.note_disk_change();
        self.request_check(Freshness::Known);
    }

    /// For when a search has added findings to the last check.
    pub fn publish_again(&self) {
        self.wake.notify_one();
    }

    pub fn last_check(&self) -> Option<Arc<CheckedProject>> {
        self.latest.borrow().clone()
    }

    /// Waits for a check of the files as they are at this call, or of later ones.
    pub async fn check(&self, freshness: Freshness) -> Option<Arc<CheckedProject>> {
        let mut latest = self.latest.subscribe();
        let ticket = self.request_check(freshness);
        let answer =
            latest.wait_for(|latest| latest.as_ref().is_some_and(|checked| checked.ticket >= ticket));
        answer.await.ok()?.clone()
    }

    /// Checks the repository, unless the last check answers every request. A panic costs this one check.
    fn answer_requests(&self, session: &Session, checker: &mut Checker) -> Arc<CheckedProject> {
        let CheckRequest { ticket, freshness } = self.take_request();
        if let Some(last) = self.last_check()
            && last.ticket == ticket
        {
            return last;
        }
        let checked = match catch_unwind(AssertUnwindSafe(|| checker.check(session, self, ticket, freshness)))
        {
            Ok(checked) => Arc::new(checked),
            Err(_) => {
                *checker = Checker::default();
                Arc::new(self.failed_check(session, ticket))
            }
        };
        self.latest.send_replace(Some(checked.clone()));
        checked
    }

    fn take_request(&self) -> CheckRequest {
        let mut requested = self.requested.lock();
        let request = *requested;
        requested.freshness = Freshness::Known;
        request
    }

    /// Marks each open document as not compared.
    fn failed_check(&self, session: &Session, ticket: u64) -> CheckedProject {
        let error = Error::new(
            ErrorKind::Internal,
            "toolwatch failed on these files; that is a bug, and its log has more",
        );
        let mut open_files = FxHashMap::default();
        for (document, file) in session.documents_of(self) {
            let mut open = OpenFile::new(document.uri.clone(), file, document.take_state(), None);
            open.error = Some(error.clone());
            open_files.insert(file, vec![open]);
        }
        CheckedProject {
            ticket,
            state: session.repo_state(self),
            root_uri: self.uri.clone(),
            encoding: session.capabilities().encoding,
            open_files,
            results: Err(error),
        }
    }
}

async fn keep_diagnostics_current(session: Arc<Session>, project: Arc<Project>) {
    let mut checker = Checker::default();
    let mut publisher = Publisher::default();
    loop {
        match publisher.next_typing_pause() {
            Some(pause) => _ = tokio::time::timeout_at(pause.into(), project.wake.notified()).await,
            None => project.wake.notified().await,
        }
        if project.is_closed.load(Ordering::Acquire) {
            return;
        }
        // Freeing a large check takes time, so the last one is held until the diagnostics have gone out.
        let _previous = project.last_check();
        let work = spawn_blocking({
            let (session, project) = (session.clone(), project.clone());
            move || {
                let checked = project.answer_requests(&session, &mut checker);
                let updates = publisher.updates(&session, &project, &checked);
                (checker, publisher, checked, updates)
            }
        });
        let (checked, updates);
        (checker, publisher, checked, updates) = match work.await {
            Ok(done) => done,
            Err(_panic) => {
                (checker, publisher) = Default::default();
                continue;
            }
        };
        for diagnostics in updates.diagnostics {
            session
                .client
                .publish_diagnostics(diagnostics.uri, diagnostics.diagnostics, diagnostics.version)
                .await;
        }
        if updates.has_report_changed {
            session.report_changed();
        }
        if updates.have_lenses_changed {
            session.refresh_lenses();
        }
        search::schedule(&session, &project, &checked);
    }
}
