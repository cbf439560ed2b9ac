//! One repository, and the task that keeps its diagnostics current. The task always takes the newest
//! texts, so a burst of edits costs one analysis and no edit waits on a timer.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use tokio::sync::{Notify, watch};
use tokio::task::spawn_blocking;
use tower_lsp::lsp_types::Url;

use super::analyser::Analyser;
use super::analysis::{DocumentAnalysis, ProjectAnalysis};
use super::changed_files::{ChangedFiles, Freshness};
use super::publisher::Publisher;
use super::repo_state::{Inputs, RepoState};
use super::search;
use super::session::Session;
use crate::error::{Error, ErrorKind};
use crate::text::FileId;

pub(super) struct Project {
    /// With symlinks resolved.
    pub root: PathBuf,
    /// The root, as the editor spells it.
    pub uri: Url,
    pub changed_files: ChangedFiles,
    pub is_being_polled: AtomicBool,
    pub searches: search::Queue,
    state: Mutex<Option<Arc<RepoState>>>,
    /// How many analyses have been asked for, and how fresh the next one's files must be.
    asked: Mutex<(u64, Freshness)>,
    wake: Notify,
    is_closed: AtomicBool,
    latest: watch::Sender<Option<Arc<ProjectAnalysis>>>,
}

impl Project {
    pub fn start(session: &Arc<Session>, root: &Path, uri: Url) -> Arc<Self> {
        let project = Arc::new(Self {
            root: root.to_owned(),
            uri,
            changed_files: ChangedFiles::default(),
            is_being_polled: AtomicBool::new(false),
            searches: search::Queue::default(),
            state: Mutex::default(),
            asked: Mutex::new((0, Freshness::Known)),
            wake: Notify::new(),
            is_closed: AtomicBool::new(false),
            latest: watch::Sender::new(None),
        });
        tokio::spawn(keep_current(session.clone(), project.clone()));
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

    /// The same value for as long as nothing has moved.
    pub fn state(&self, inputs: Inputs) -> Arc<RepoState> {
        let mut kept = self.state.lock();
        match kept.as_ref().filter(|state| state.holds(&inputs)) {
            Some(state) => state.clone(),
            None => kept.insert(Arc::new(RepoState::read(&self.root, inputs))).clone(),
        }
    }

    pub fn analyse_again(&self, freshness: Freshness) -> u64 {
        let mut asked = self.asked.lock();
        *asked = (asked.0 + 1, asked.1.max(freshness));
        self.wake.notify_one();
        asked.0
    }

    /// For when a file other than a buffer may have changed.
    pub fn files_changed(&self) {
        self.changed_files.expire();
        self.analyse_again(Freshness::Known);
    }

    pub fn publish_again(&self) {
        self.wake.notify_one();
    }

    pub fn last_analysis(&self) -> Option<Arc<ProjectAnalysis>> {
        self.latest.borrow().clone()
    }

    /// The analysis of the files as they are at this call, or of later ones.
    pub async fn analysis(&self, freshness: Freshness) -> Option<Arc<ProjectAnalysis>> {
        let (mut latest, ticket) = (self.latest.subscribe(), self.analyse_again(freshness));
        let is_due = |analysis: &Option<Arc<ProjectAnalysis>>| {
            analysis.as_ref().is_some_and(|own| own.ticket >= ticket)
        };
        latest.wait_for(is_due).await.ok()?.clone()
    }

    /// A panic costs this one analysis, and says so.
    fn analyse(
        &self,
        session: &Session,
        analyser: &mut Analyser,
        (ticket, freshness): (u64, Freshness),
    ) -> ProjectAnalysis {
        catch_unwind(AssertUnwindSafe(|| analyser.analyse(session, self, ticket, freshness))).unwrap_or_else(
            |_| {
                *analyser = Analyser::default();
                let error = Error::new(
                    ErrorKind::Internal,
                    "toolwatch failed on these files; that is a bug, and its log has more",
                );
                let documents = session.documents_of(self).into_iter().map(|(document, file)| {
                    let (uri, state, error) =
                        (document.uri.clone(), document.take_state(), Some(error.clone()));
                    (
                        file,
                        vec![DocumentAnalysis {
                            uri,
                            file,
                            state,
                            is_live: true,
                            pending_edits: None,
                            error,
                        }],
                    )
                });
                ProjectAnalysis {
                    ticket,
                    state: session.repo_state(self),
                    root_uri: self.uri.clone(),
                    encoding: session.capabilities().encoding,
                    documents: documents.collect(),
                    results: Err(error),
                }
            },
        )
    }
}

async fn keep_current(session: Arc<Session>, project: Arc<Project>) {
    let mut tools = (Analyser::default(), Publisher::default());
    loop {
        match tools.1.next_pause() {
            Some(pause) => _ = tokio::time::timeout_at(pause.into(), project.wake.notified()).await,
            None => project.wake.notified().await,
        }
        if project.is_closed.load(Ordering::Acquire) {
            return;
        }
        let (own_session, own) = (session.clone(), project.clone());
        let working = spawn_blocking(move || {
            let asked = {
                let mut asked = own.asked.lock();
                (asked.0, std::mem::replace(&mut asked.1, Freshness::Known))
            };
            let earlier = own.last_analysis();
            let current = earlier.clone().filter(|earlier| earlier.ticket == asked.0);
            let analysis =
                current.unwrap_or_else(|| Arc::new(own.analyse(&own_session, &mut tools.0, asked)));
            own.latest.send_replace(Some(analysis.clone()));
            let news = tools.1.news(&own_session, &own, &analysis);
            // The earlier analysis is freed only after the diagnostics have gone out.
            (tools, news, analysis, earlier)
        });
        let Ok((kept, news, analysis, _earlier)) = working.await else {
            tools = Default::default();
            continue;
        };
        tools = kept;
        for (uri, diagnostics, version) in news.diagnostics {
            session.client.publish_diagnostics(uri, diagnostics, version).await;
        }
        if news.is_report_changed {
            session.report_changed();
        }
        if news.are_lenses_changed {
            session.refresh_lenses();
        }
        search::start(&session, &project, &analysis);
    }
}
