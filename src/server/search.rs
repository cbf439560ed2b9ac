//! What reads the whole repository runs beside the keystrokes, one search at a time.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::task::spawn_blocking;
use tower_lsp::lsp_types::notification::Progress;
use tower_lsp::lsp_types::request::WorkDoneProgressCreate;
use tower_lsp::lsp_types::*;

use super::analysis::{ProjectAnalysis, Results};
use super::project::Project;
use super::session::Session;
use crate::files::SourceKind;

/// A search waits at least this long for the next keystroke.
const DEBOUNCE: Duration = Duration::from_millis(150);
/// A search that takes longer shows its progress.
const NOTICEABLE: Duration = Duration::from_millis(400);

#[derive(Default)]
pub(super) struct Queue {
    latest: Mutex<Weak<Results>>,
    /// Held while a search runs, with the time that the last one took.
    turn: tokio::sync::Mutex<Duration>,
}

/// Searches for these results, unless later ones come first.
pub(super) fn start(session: &Arc<Session>, project: &Arc<Project>, analysis: &ProjectAnalysis) {
    let Ok(results) = &analysis.results else { return };
    // The first edit to a YAML or JSON file should not wait to learn what refers to it.
    let warms_up = results.workspace.old().referrers.get().is_none()
        && analysis.documents.keys().any(|file| SourceKind::of(file.path()).is_data());
    let own = Arc::downgrade(results);
    if std::mem::replace(&mut *project.searches.latest.lock(), own.clone()).ptr_eq(&own)
        || !(warms_up || results.is_search_pending())
    {
        return;
    }
    let (session, project) = (session.clone(), project.clone());
    tokio::spawn(async move {
        let cost = *project.searches.turn.lock().await;
        tokio::time::sleep(if warms_up { Duration::ZERO } else { cost.clamp(DEBOUNCE, 10 * DEBOUNCE) }).await;
        let mut turn = project.searches.turn.lock().await;
        let Some(results) = own.upgrade().filter(|_| project.searches.latest.lock().ptr_eq(&own)) else {
            return;
        };
        let started = Instant::now();
        let search = spawn_blocking(move || {
            _ = warms_up.then(|| results.workspace.referrers());
            results.complete();
        });
        with_progress(&session, search).await.ok();
        *turn = started.elapsed();
        project.publish_again();
    });
}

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
    let (client, (finish, finished)) = (session.client.clone(), tokio::sync::oneshot::channel::<()>());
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
