//! An open document, and the task that keeps its diagnostics current. The task always takes the
//! newest text, so a burst of edits costs one review and no edit waits on a timer.

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use ropey::Rope;
use tokio::sync::{Notify, watch};
use tower_lsp::lsp_types::{Diagnostic, TextDocumentContentChangeEvent, TextDocumentItem, Url};

use super::buffer::Buffer;
use super::diagnostics::diagnostics;
use super::pending_edits::PendingEdits;
use super::review::Review;
use super::reviewer::Reviewer;
use super::session::Session;
use crate::error::{Error, ErrorKind};
use crate::git::{FileStamp, real_path};
use crate::settings::FILE_NAME;
use crate::workspace::is_data_file;

struct State {
    buffer: Buffer,
    /// The edits that no review has seen.
    edits: PendingEdits,
    /// For the settings file: how it stood on disk when the buffer last changed.
    on_disk: Option<FileStamp>,
    is_closed: bool,
}

pub(super) struct Document {
    pub uri: Url,
    /// Whether its name or its language says that it is YAML or JSON.
    pub is_data: bool,
    path: Option<PathBuf>,
    state: Mutex<State>,
    wake: Notify,
    latest: watch::Sender<Option<Arc<Review>>>,
}

impl Document {
    pub fn open(session: &Arc<Session>, item: TextDocumentItem) -> Arc<Self> {
        let buffer = Buffer::new(&item.text, Some(item.version), session.capabilities().encoding);
        let document = Arc::new(Self {
            is_data: is_data_file(item.uri.path())
                || ["yaml", "json"].iter().any(|id| item.language_id.contains(id)),
            path: item.uri.to_file_path().ok().filter(|_| item.uri.scheme() == "file"),
            uri: item.uri,
            state: Mutex::new(State {
                buffer,
                edits: PendingEdits::default(),
                on_disk: None,
                is_closed: false,
            }),
            wake: Notify::new(),
            latest: watch::Sender::new(None),
        });
        document.state.lock().on_disk = document.settings_stamp();
        tokio::spawn(keep_current(session.clone(), document.clone()));
        document
    }

    pub fn change(&self, version: i32, changes: &[TextDocumentContentChangeEvent]) {
        let mut state = self.state.lock();
        for change in changes {
            let splice = state.buffer.apply(change);
            state.edits.push(splice);
        }
        state.buffer.version = Some(version);
        state.buffer.revision += 1;
        state.on_disk = self.settings_stamp();
        self.wake.notify_one();
    }

    pub fn close(&self) {
        self.state.lock().is_closed = true;
        self.wake.notify_one();
    }

    pub fn review_again(&self) {
        self.wake.notify_one();
    }

    pub fn buffer(&self) -> Buffer {
        self.state.lock().buffer.clone()
    }

    pub fn is_at(&self, revision: u64) -> bool {
        let state = self.state.lock();
        !state.is_closed && state.buffer.revision == revision
    }

    pub fn real_path(&self) -> Option<PathBuf> {
        self.path.as_deref().map(real_path)
    }

    pub fn is_settings(&self) -> bool {
        self.path.as_ref().is_some_and(|path| path.ends_with(FILE_NAME))
    }

    fn settings_stamp(&self) -> Option<FileStamp> {
        self.path.as_deref().filter(|_| self.is_settings()).map(FileStamp::of)
    }

    /// The text of an open settings file, unless the file has been written since.
    pub fn draft(&self) -> Option<Rope> {
        let (on_disk, state) = (self.settings_stamp(), self.state.lock());
        (state.on_disk == on_disk).then(|| state.buffer.rope.clone())
    }

    pub fn last_review(&self) -> Option<Arc<Review>> {
        self.latest.borrow().clone()
    }

    pub fn depends_on_neighbours(&self) -> bool {
        self.last_review().is_some_and(|review| review.has_strays && review.analysis.is_some())
    }

    /// The review of the text as it is at this call, or of a later one.
    pub fn review(&self) -> impl Future<Output = Option<Arc<Review>>> + use<> {
        let (revision, mut latest) = (self.state.lock().buffer.revision, self.latest.subscribe());
        async move {
            let is_due =
                |review: &Option<Arc<Review>>| review.as_ref().is_some_and(|r| r.buffer.revision >= revision);
            latest.wait_for(is_due).await.ok()?.clone()
        }
    }
}

async fn keep_current(session: Arc<Session>, document: Arc<Document>) {
    let mut reviewer = Reviewer::default();
    let mut published: Option<(u64, Vec<Diagnostic>)> = None;
    loop {
        let (buffer, edits, is_closed) = {
            let mut state = document.state.lock();
            (state.buffer.clone(), std::mem::take(&mut state.edits), state.is_closed)
        };
        if is_closed {
            // Requests that still wait for a review get an empty one.
            document.latest.send_replace(Some(Arc::new(Review::quiet(buffer))));
            return;
        }
        let (review, found);
        (reviewer, review, found) = review_safely(&session, &document, reviewer, buffer, edits).await;
        let earlier = document.latest.send_replace(Some(review.clone()));
        let outcome = Some((review.buffer.revision, found));
        if document.is_at(review.buffer.revision) && published != outcome {
            published = outcome;
            let found = published.as_ref().map(|(_, found)| found.clone()).unwrap_or_default();
            session.client.publish_diagnostics(document.uri.clone(), found, review.buffer.version).await;
        }
        tell_others(&session, &document, earlier.as_deref(), &review);
        drop((earlier, review));
        document.wake.notified().await;
    }
}

/// A panic costs this one review, and says so.
async fn review_safely(
    session: &Arc<Session>,
    document: &Arc<Document>,
    mut reviewer: Reviewer,
    buffer: Buffer,
    edits: PendingEdits,
) -> (Reviewer, Arc<Review>, Vec<Diagnostic>) {
    let (hints, spare) = (session.options.lock().hints, buffer.clone());
    let (session, document) = (session.clone(), document.clone());
    let reviewing = tokio::task::spawn_blocking(move || {
        let review = reviewer.review(&session, &document, buffer, edits);
        let found = diagnostics(&review, hints);
        (reviewer, Arc::new(review), found)
    });
    reviewing.await.unwrap_or_else(|panic| {
        tracing::error!("a review failed: {panic}");
        let error =
            Error::new(ErrorKind::Io, "toolwatch failed on this text; that is a bug, and its log has more");
        let review = Review { error: Some(error), ..Review::quiet(spare) };
        let found = diagnostics(&review, false);
        (Reviewer::default(), Arc::new(review), found)
    })
}

fn tell_others(session: &Session, document: &Document, earlier: Option<&Review>, review: &Review) {
    let both = || earlier.into_iter().chain([review]);
    let was_edited = earlier.is_none_or(|earlier| earlier.buffer.revision != review.buffer.revision);
    // Only an edit passes on, or two files would wake each other without end.
    if was_edited && (document.is_settings() || both().any(|review| review.has_strays)) {
        session.review_again(|other| {
            other.uri != document.uri && (document.is_settings() || other.depends_on_neighbours())
        });
    }
    if both().any(Review::is_of_tools) {
        session.report_changed();
        if !was_edited && both().any(|review| review.analysis.is_some()) {
            session.refresh_lenses();
        }
    }
}
