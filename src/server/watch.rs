//! Polls for what no editor tells a server: a commit, a checkout, a file written outside the editor, and the
//! end of the editor's process.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::task::spawn_blocking;

use super::changed_files::Freshness;
use super::project::Project;
use super::session::Session;

const INTERVAL: Duration = Duration::from_millis(500);

/// Sleeps on a plain thread, since waking the runtime for a timer is most of what an idle server would cost.
pub(super) fn repositories(session: &Arc<Session>) -> std::io::Result<()> {
    let session = Arc::downgrade(session);
    let runtime = tokio::runtime::Handle::current();
    std::thread::Builder::new().spawn(move || {
        let _entered = runtime.enter();
        loop {
            std::thread::sleep(INTERVAL);
            let Some(session) = session.upgrade() else { return };
            let _ = catch_unwind(AssertUnwindSafe(|| {
                update_homes(&session);
                close_unused_projects(&session);
                start_polls(&session);
            }));
        }
    })?;
    Ok(())
}

/// Notices a repository that was made, or deleted, around an open document.
fn update_homes(session: &Arc<Session>) {
    for document in session.open_documents() {
        let has_lost_repository = document.update_home(session) && document.home().is_none();
        if has_lost_repository {
            let (client, version) = (session.client.clone(), document.buffer().version);
            tokio::spawn(async move {
                client.publish_diagnostics(document.uri.clone(), Vec::new(), version).await
            });
        }
    }
}

fn close_unused_projects(session: &Session) {
    // A view, or a workspace folder, shows repositories in which nothing is open.
    let keeps_all = session.capabilities().has_changes_view || !session.folders.lock().is_empty();
    session.projects.lock().retain(|root, project| {
        // The map and the project's task hold one reference each. Any other is a document's or a request's.
        let is_in_use = Arc::strong_count(project) > 2;
        let is_kept = is_in_use || has_diagnostics(project) || (keeps_all && root.join(".git").exists());
        if !is_kept {
            project.close();
        }
        is_kept
    });
}

fn has_diagnostics(project: &Project) -> bool {
    let Some(last) = project.last_check() else { return false };
    let Ok(results) = &last.results else { return false };
    results.before_search.findings().next().is_some() || !results.before_search.errors.is_empty()
}

/// Each repository gets a task, so that one on which git hangs holds up no other.
fn start_polls(session: &Arc<Session>) {
    for project in session.projects() {
        if project.is_being_polled.swap(true, Ordering::AcqRel) {
            continue;
        }
        let session = session.clone();
        spawn_blocking(move || {
            let _ = catch_unwind(AssertUnwindSafe(|| poll(&session, &project)));
            project.is_being_polled.store(false, Ordering::Release);
        });
    }
}

fn poll(session: &Session, project: &Project) {
    let Some(last) = project.last_check() else { return };
    let state = session.repo_state(project);
    let mut marked = BTreeSet::new();
    if let Ok(results) = &last.results {
        marked.extend(results.so_far().findings().map(|finding| finding.range.file));
    }
    let has_baseline_or_settings_changed = !Arc::ptr_eq(&last.state, &state);
    if has_baseline_or_settings_changed || project.listings.refresh_if_due(&state, &marked) {
        project.request_check(Freshness::Known);
    }
}

/// Exits when the client's process ends. The input would stay open if a child of the client still held the pipe.
#[cfg(unix)]
pub(super) fn client(process: u32) {
    use rustix::process::{Pid, test_kill_process};
    let Some(pid) = i32::try_from(process).ok().and_then(Pid::from_raw) else { return };
    let is_alive = move || test_kill_process(pid) != Err(rustix::io::Errno::SRCH);
    // A process that cannot be seen even now is in another container.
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
