//! `toolwatch/report`: the changes of whole repositories, with open files as the editor has them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;

use super::Backend;
use super::fix::id_of;
use crate::analysis::Witnesses;
use crate::calls::CallCount;
use crate::checks::Finding;
use crate::error::Error;
use crate::report::{Format, Report, unread_json, value_text};
use crate::server::changed_files::Freshness;
use crate::server::checked::{CheckedProject, CheckedWorkspace, findings_in, tool_files_by_file};
use crate::server::locator::Locator;
use crate::server::probe::nested_repositories;
use crate::server::project::Project;
use crate::server::session::Session;
use crate::server::typing::{typing_ends_at, wait_for_pause};
use crate::text::{FileId, clip, printable};

#[derive(Deserialize)]
pub(in crate::server) struct Params {
    /// Whether to add the whole as Markdown, with witnesses.
    #[serde(default)]
    markdown: bool,
}

/// The repositories of the editor's folders and of its open documents.
fn projects(session: &Arc<Session>) -> BTreeMap<PathBuf, Arc<Project>> {
    let mut folders = session.folders.lock().clone();
    for folder in folders.clone() {
        folders.extend(nested_repositories(&folder));
    }
    let of_folders = folders.iter().filter_map(|folder| session.project_of(folder));
    let of_documents = session.open_documents().into_iter().filter_map(|document| Some(document.home()?.0));
    of_folders.chain(of_documents).map(|project| (project.root.clone(), project)).collect()
}

fn change_json(locator: &Locator<'_>, finding: &Finding) -> Value {
    let shown = |value: &Value| printable(&clip(&value_text(value), 200));
    let fact = finding.fact();
    json!({
        "id": id_of(finding),
        "tool": printable(&finding.subject()),
        "toolFile": finding.tool_file.path(),
        "param": finding.target.param,
        "rule": finding.rule().id(),
        "severity": finding.severity.id(),
        "summary": printable(&finding.summary()),
        "note": fact.note,
        "rationale": finding.rule().rationale(),
        "before": shown(&fact.before),
        "after": shown(&fact.after),
        "calls": finding.calls.as_ref().map(CallCount::to_json),
        "accepted": finding.accepted.is_some(),
        "range": locator.range(finding.range),
    })
}

/// The errors that name a file. An open file is compared even if it is unchanged, and an error in such a file
/// is left out, as `toolwatch check` would not meet it.
fn file_errors<'a>(checked: &CheckedProject, results: &'a CheckedWorkspace) -> Vec<(FileId, &'a Error)> {
    let mut errors = Vec::new();
    for error in &results.complete().errors {
        let Some(file) = error.file.as_deref().map(FileId::new) else { continue };
        if checked.document(file).is_none() || results.workspace.is_edited(file) {
            errors.push((file, error));
        }
    }
    errors
}

fn files_json(checked: &CheckedProject, results: &CheckedWorkspace) -> Vec<Value> {
    let locator = checked.locator();
    let errors: BTreeMap<FileId, &Error> = file_errors(checked, results).into_iter().collect();
    let tool_files = tool_files_by_file(results.complete());
    let paths: BTreeSet<&str> = tool_files.keys().chain(errors.keys()).map(|file| file.path()).collect();
    let mut files = Vec::new();
    for path in paths {
        let file = FileId::new(path);
        let findings = tool_files.get(&file).into_iter().flat_map(|tool_files| findings_in(tool_files, file));
        let changes: Vec<Value> = findings.map(|(_, finding)| change_json(&locator, finding)).collect();
        let error = errors.get(&file).map(|error| json!({"line": error.line, "message": error.message}));
        if changes.is_empty() && error.is_none() {
            continue;
        }
        let status = match results.workspace.pair(file) {
            Some(pair) if pair.is_deleted => "deleted",
            Some(pair) if pair.is_new && error.is_none() => "new",
            _ => "modified",
        };
        files.push(json!({"uri": checked.uri(file), "path": path, "status": status, "error": error, "changes": changes}));
    }
    files
}

/// `errors` are those of the repository as a whole.
fn markdown(checked: &CheckedProject, errors: &[&Error]) -> String {
    let mut report = Report { errors: errors.iter().copied().cloned().collect(), ..Report::default() };
    if let Some(baseline) = checked.state.baseline() {
        report.baseline = baseline.description();
        report.labels = checked.state.labels();
    }
    if let Ok(results) = &checked.results {
        let mut findings = results.workspace.check(Witnesses::Found);
        findings.files.retain(|file| checked.is_compared_as_is(file.pair.file));
        findings.errors = file_errors(checked, results).into_iter().map(|(_, error)| error.clone()).collect();
        report.add(&results.workspace, &findings);
    }
    report.render(Format::Markdown)
}

fn repository_json(checked: &CheckedProject, with_markdown: bool) -> Value {
    let (mut errors, mut unread, mut files) = (Vec::new(), Vec::new(), Vec::new());
    match &checked.results {
        Ok(results) => {
            let findings = results.complete();
            errors.extend(findings.errors.iter().filter(|error| error.file.is_none()));
            unread.extend(findings.unread.iter().map(unread_json));
            files = files_json(checked, results);
        }
        Err(error) => errors.push(error),
    }
    let settings_error = checked.state.settings_error.as_ref();
    errors.extend(settings_error);
    let markdown = if with_markdown { Some(markdown(checked, &errors)) } else { None };
    json!({
        "root": checked.root_uri,
        "baseline": checked.state.baseline().map(|baseline| &baseline.label),
        "errors": errors.iter().map(ToString::to_string).collect::<Vec<_>>(),
        "settingsError": settings_error.map(ToString::to_string),
        "unread": unread,
        "files": files,
        "markdown": markdown,
    })
}

impl Backend {
    pub(super) async fn report(&self, params: Params) -> Result<Value> {
        let is_for_view = self.0.capabilities().has_changes_view && !params.markdown;
        let projects = if is_for_view {
            self.check_all_at_pause().await?
        } else {
            self.check_all(Freshness::Exact).await?
        };
        self.on_pool(move |_| {
            let repositories = projects.iter().map(|checked| repository_json(checked, params.markdown));
            json!({"repositories": repositories.collect::<Vec<_>>()})
        })
        .await
    }

    async fn check_all(&self, freshness: Freshness) -> Result<Vec<Arc<CheckedProject>>> {
        let mut checked = Vec::new();
        for project in self.on_pool(projects).await?.into_values() {
            checked.extend(project.check(freshness).await);
        }
        Ok(checked)
    }

    /// A view never shows a text that is being typed. It need not wait for a slow `git status`, since it is told
    /// when the listing has caught up.
    async fn check_all_at_pause(&self) -> Result<Vec<Arc<CheckedProject>>> {
        loop {
            wait_for_pause(&self.0).await;
            let checked = self.check_all(Freshness::Cheap).await?;
            if typing_ends_at(&self.0).is_none() {
                return Ok(checked);
            }
        }
    }
}
