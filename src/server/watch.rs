//! Notices what no editor tells a server: a commit, a checkout, changed settings, its own death.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::task::spawn_blocking;

use super::document::Document;
use super::project::Project;
use super::session::Session;
use crate::git::root_of;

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

/// Also wakes each document whose repository was made, or deleted, around it.
fn projects_in_use(session: &Session) -> Vec<Arc<Project>> {
    let mut roots = Vec::new();
    for document in session.open_documents() {
        let Some((path, review)) = document.real_path().zip(document.last_review()) else { continue };
        let root = root_of(&path);
        if root != review.standing.as_ref().map(|standing| standing.root.as_path()) && !review.has_failed() {
            document.review_again();
        }
        roots.extend(root.map(ToOwned::to_owned));
    }
    // A view shows repositories in which nothing is open.
    let keeps_all = session.capabilities().has_changes_view;
    let mut projects = session.projects.lock();
    projects.retain(|root, project| {
        roots.contains(root) || Arc::strong_count(project) > 1 || (keeps_all && root.join(".git").exists())
    });
    projects.values().cloned().collect()
}

fn poll(session: &Arc<Session>, project: &Arc<Project>) {
    let (earlier, standing) = (project.last_standing(), session.standing(project));
    session.review_again(|document| {
        let reviewed_at = document.last_review().and_then(|review| review.standing.clone());
        reviewed_at.is_some_and(|then| then.root == project.root && !Arc::ptr_eq(&then, &standing))
    });
    if earlier.is_some_and(|earlier| !Arc::ptr_eq(&earlier, &standing)) {
        session.report_changed();
    }
    if let Some(last) = project.surveyor.claim_due() {
        let (session, project) = (session.clone(), project.clone());
        spawn_blocking(move || {
            if project.surveyor.catch_up(&last, &standing) {
                session.review_again(Document::depends_on_neighbours);
                session.report_changed();
            }
        });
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
