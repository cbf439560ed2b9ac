//! Searches of the whole repository. They run in the background, one at a time, and wait for typing to slow.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::task::spawn_blocking;
use tower_lsp::lsp_types::notification::Progress;
use tower_lsp::lsp_types::request::WorkDoneProgressCreate;
use tower_lsp::lsp_types::*;

use super::checked::{CheckedProject, CheckedWorkspace};
use super::project::Project;
use super::session::Session;
use crate::files::SourceKind;

/// Before a search starts, it waits for another keystroke for as long as the last search took, within these bounds.
const MIN_DELAY: Duration = Duration::from_millis(150);
const MAX_DELAY: Duration = Duration::from_millis(1500);
/// A search that takes longer than this shows its progress.
const NOTICEABLE: Duration = Duration::from_millis(400);

#[derive(Default)]
pub(super) struct Queue {
    /// The only workspace that is still worth a search.
    newest: Mutex<Weak<CheckedWorkspace>>,
    /// How long the last search took. The lock is held while a search runs.
    last_duration: tokio::sync::Mutex<Duration>,
}

/// Searches for this check's remaining findings and has them published, unless a later check comes first.
pub(super) fn schedule(session: &Arc<Session>, project: &Arc<Project>, checked: &CheckedProject) {
    let Ok(results) = &checked.results else { return };
    let wanted = Arc::downgrade(results);
    let previous = std::mem::replace(&mut *project.searches.newest.lock(), wanted.clone());
    if previous.ptr_eq(&wanted) {
        return;
    }
    // The first edit to a YAML or JSON file should not wait to learn which tool files refer to it.
    let needs_referrers = results.workspace.old().referrers.get().is_none()
        && checked.open_files.keys().any(|file| SourceKind::of(file.path()).is_data());
    // Even if a request has run the search by now, its findings have yet to be published.
    if needs_referrers || results.needs_search() {
        tokio::spawn(run(session.clone(), project.clone(), wanted, needs_referrers));
    }
}

async fn run(
    session: Arc<Session>,
    project: Arc<Project>,
    wanted: Weak<CheckedWorkspace>,
    needs_referrers: bool,
) {
    let queue = &project.searches;
    if !needs_referrers {
        let delay = (*queue.last_duration.lock().await).clamp(MIN_DELAY, MAX_DELAY);
        tokio::time::sleep(delay).await;
    }
    let mut last_duration = queue.last_duration.lock().await;
    if !queue.newest.lock().ptr_eq(&wanted) {
        return;
    }
    let Some(results) = wanted.upgrade() else { return };
    let started = Instant::now();
    let search = spawn_blocking(move || {
        if needs_referrers {
            _ = results.workspace.referrers();
        }
        results.complete();
    });
    with_progress(&session, search).await.ok();
    *last_duration = started.elapsed();
    project.publish_again();
}

/// Waits for `search`, and shows the editor's progress indicator if that takes long.
pub(super) async fn with_progress<T>(session: &Session, search: impl Future<Output = T>) -> T {
    static TOKENS: AtomicU64 = AtomicU64::new(0);
    let mut search = std::pin::pin!(search);
    if !session.capabilities().shows_progress {
        return search.await;
    }
    if let Ok(result) = tokio::time::timeout(NOTICEABLE, &mut search).await {
        return result;
    }
    let token = NumberOrString::String(format!("toolwatch/{}", TOKENS.fetch_add(1, Ordering::Relaxed)));
    let client = session.client.clone();
    let (finish, finished) = tokio::sync::oneshot::channel::<()>();
    tokio::spawn(async move {
        let tell = |progress| {
            client.send_notification::<Progress>(ProgressParams {
                token: token.clone(),
                value: ProgressParamsValue::WorkDone(progress),
            })
        };
        let request = WorkDoneProgressCreateParams { token: token.clone() };
        if client.send_request::<WorkDoneProgressCreate>(request).await.is_ok() {
            let title = "toolwatch: searching the repository".to_owned();
            tell(WorkDoneProgress::Begin(WorkDoneProgressBegin { title, ..Default::default() })).await;
            finished.await.ok();
            tell(WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
        }
    });
    let result = search.await;
    drop(finish);
    result
}
