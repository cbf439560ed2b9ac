//! Notices what no editor tells a server: a commit, a checkout, changed settings, its own death.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::task::spawn_blocking;

use super::analysis::Results;
use super::changed_files::Freshness;
use super::project::Project;
use super::session::Session;

const INTERVAL: Duration = Duration::from_millis(500);

/// On a thread of its own, since waking threads is most of what an idle server costs.
pub(super) fn repositories(session: &Arc<Session>) -> std::io::Result<()> {
    let (session, runtime) = (Arc::downgrade(session), tokio::runtime::Handle::current());
    let watch = move || {
        let _entered = runtime.enter();
        loop {
            std::thread::sleep(INTERVAL);
            let Some(session) = session.upgrade() else { return };
            let _ = catch_unwind(AssertUnwindSafe(|| start_polls(&session)));
        }
    };
    std::thread::Builder::new().spawn(watch).map(drop)
}

/// Each on its own, so that a repository on which git hangs holds up no other.
fn start_polls(session: &Arc<Session>) {
    for project in projects_in_use(session) {
        if !project.is_being_polled.swap(true, Ordering::AcqRel) {
            let session = session.clone();
            spawn_blocking(move || {
                let _ = catch_unwind(AssertUnwindSafe(|| poll(&session, &project)));
                project.is_being_polled.store(false, Ordering::Release);
            });
        }
    }
}

/// Also notices a repository that was made, or deleted, around a document.
fn projects_in_use(session: &Arc<Session>) -> Vec<Arc<Project>> {
    for document in session.open_documents() {
        if document.find_home(session) && document.home().is_none() {
            let (client, version) = (session.client.clone(), document.buffer().version);
            tokio::spawn(async move {
                client.publish_diagnostics(document.uri.clone(), Vec::new(), version).await
            });
        }
    }
    // A view shows repositories in which nothing is open.
    let keeps_all = session.capabilities().has_changes_view || !session.folders.lock().is_empty();
    let mut projects = session.projects.lock();
    projects.retain(|root, project| {
        let is_shown = |results: &Results| {
            results.instant.findings().next().is_some() || !results.instant.errors.is_empty()
        };
        let has_diagnostics =
            project.last_analysis().is_some_and(|last| last.results.as_deref().is_ok_and(is_shown));
        // The map and the project's own task hold one each.
        let is_kept =
            Arc::strong_count(project) > 2 || has_diagnostics || (keeps_all && root.join(".git").exists());
        if !is_kept {
            project.close();
        }
        is_kept
    });
    projects.values().cloned().collect()
}

fn poll(session: &Session, project: &Project) {
    let Some(last) = project.last_analysis() else { return };
    let state = session.repo_state(project);
    if !Arc::ptr_eq(&last.state, &state) || project.changed_files.catch_up(&state) {
        project.analyse_again(Freshness::Known);
    }
}

/// The input ends when a client dies, unless a process that it started still holds the pipe.
#[cfg(unix)]
pub(super) fn client(process: u32) {
    use rustix::process::{Pid, test_kill_process};
    let Some(pid) = i32::try_from(process).ok().and_then(Pid::from_raw) else { return };
    let is_alive = move || test_kill_process(pid) != Err(rustix::io::Errno::SRCH);
    // One that is never seen is in another container.
    if is_alive() {
        let _ = std::thread::Builder::new().spawn(move || {
            while is_alive() {
                std::thread::sleep(2 * INTERVAL);
            }
            std::process::exit(1);
        });
    }
}

#[cfg(not(unix))]
pub(super) fn client(_process: u32) {}
