//! `workspace/didChangeConfiguration` and `workspace/didChangeWorkspaceFolders`.

use std::sync::Arc;

use serde_json::Value;
use tower_lsp::lsp_types::{ConfigurationItem, WorkspaceFolder, WorkspaceFoldersChangeEvent};

use crate::server::changed_files::Freshness;
use crate::server::session::Session;

const SECTION: &str = "toolwatch";

/// Takes `base` and `hints`, bare or under `toolwatch`. What is not named stays as it is.
pub(super) fn apply(session: &Session, settings: &Value) {
    let settings = settings.get(SECTION).unwrap_or(settings);
    let mut options = session.options.lock();
    let before = options.clone();
    if let Some(base) = settings.get("base") {
        options.base = base.as_str().map(str::trim).filter(|base| !base.is_empty()).map(str::to_owned);
    }
    options.hints = settings.get("hints").map_or(before.hints, |hints| *hints == true);
    let has_changed = *options != before;
    drop(options);
    if has_changed {
        for project in session.projects() {
            project.request_check(Freshness::Known);
        }
        session.report_changed();
    }
}

pub(super) fn did_change(session: &Arc<Session>, settings: &Value) {
    apply(session, settings);
    // Some clients say only that something changed, and wait to be asked.
    if settings.is_null() {
        pull(session);
    }
}

/// Asks the client for its settings. An answer of null changes nothing.
pub(super) fn pull(session: &Arc<Session>) {
    if !session.capabilities().answers_configuration {
        return;
    }
    let session = session.clone();
    tokio::spawn(async move {
        let item = ConfigurationItem { scope_uri: None, section: Some(SECTION.to_owned()) };
        let answers = session.client.configuration(vec![item]).await;
        for settings in answers.iter().flatten() {
            apply(&session, settings);
        }
    });
}

pub(super) fn did_change_folders(session: &Arc<Session>, event: &WorkspaceFoldersChangeEvent) {
    let paths = |folders: &[WorkspaceFolder]| -> Vec<_> {
        folders.iter().filter_map(|folder| folder.uri.to_file_path().ok()).collect()
    };
    let (removed, mut folders) = (paths(&event.removed), session.folders.lock());
    folders.retain(|folder| !removed.contains(folder));
    folders.extend(paths(&event.added));
    drop(folders);
    check_folders(session);
    session.report_changed();
}

/// Checks the repositories of the workspace folders, so that a break on disk shows before any file is opened.
pub(super) fn check_folders(session: &Arc<Session>) {
    let folders = session.folders.lock().clone();
    for project in folders.iter().filter_map(|folder| session.project_of(folder)) {
        project.files_changed();
    }
}
