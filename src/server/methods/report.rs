//! `toolwatch/report`: the changes of whole repositories, with open files as the editor has them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;

use super::Backend;
use super::fix::id_of;
use crate::analysis::{Witnesses, WorkspaceFindings};
use crate::calls::CallCount;
use crate::checks::Finding;
use crate::error::Error;
use crate::report::{Format, Report, unread_json, value_text};
use crate::server::analysis::{Places, ProjectAnalysis, Results, by_file, standing_in};
use crate::server::changed_files::Freshness;
use crate::server::probe::nested_repositories;
use crate::server::project::Project;
use crate::server::session::Session;
use crate::text::{FileId, clip, printable};

#[derive(Deserialize)]
pub(in crate::server) struct Params {
    /// Whether to add the whole as Markdown, with witnesses.
    #[serde(default)]
    markdown: bool,
}

/// The repositories of the editor's folders and of its open documents.
fn projects(session: &Arc<Session>) -> BTreeMap<PathBuf, Arc<Project>> {
    let mut places = session.folders.lock().clone();
    for folder in places.clone() {
        places.extend(nested_repositories(&folder));
    }
    let open = session.open_documents().into_iter().filter_map(|document| Some(document.home()?.0));
    let all = places.iter().filter_map(|place| session.project_of(place)).chain(open);
    all.map(|project| (project.root.clone(), project)).collect()
}

fn change_json(places: &Places<'_>, finding: &Finding) -> Value {
    let (shown, fact) = (|value: &Value| printable(&clip(&value_text(value), 200)), finding.fact());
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
        "range": places.range(finding.range),
    })
}

/// An open file is compared even if it is unchanged, and then what is wrong with it is no part of the change.
fn errors_of<'a>(
    analysis: &'a ProjectAnalysis,
    results: &'a Results,
    checked: &'a WorkspaceFindings,
) -> impl Iterator<Item = &'a Error> {
    let is_only_open = |file: FileId| analysis.document(file).is_some() && !results.workspace.is_edited(file);
    checked
        .errors
        .iter()
        .filter(move |error| !error.file.as_deref().map(FileId::new).is_some_and(is_only_open))
}

fn files_json(analysis: &ProjectAnalysis, results: &Results) -> Vec<Value> {
    let (checked, places) = (results.complete(), analysis.places());
    let errors: BTreeMap<FileId, &Error> = errors_of(analysis, results, checked)
        .filter_map(|error| Some((FileId::new(error.file.as_ref()?), error)))
        .collect();
    let bearing = by_file(checked);
    let paths: BTreeSet<&str> = bearing.keys().chain(errors.keys()).map(|file| file.path()).collect();
    let file_json = |path: &str| {
        let file = FileId::new(path);
        let findings = bearing.get(&file).into_iter().flat_map(|files| standing_in(files, file));
        let changes: Vec<Value> = findings.map(|(_, finding)| change_json(&places, finding)).collect();
        let status = match results.workspace.pair(file) {
            Some(pair) if pair.is_deleted => "deleted",
            Some(pair) if pair.is_new && !errors.contains_key(&file) => "new",
            _ => "modified",
        };
        let error = errors.get(&file).map(|error| json!({"line": error.line, "message": error.message}));
        (!changes.is_empty() || error.is_some())
            .then(|| json!({"uri": analysis.uri(file), "path": path, "status": status, "error": error, "changes": changes}))
    };
    paths.into_iter().filter_map(file_json).collect()
}

fn markdown(analysis: &ProjectAnalysis, errors: &[&Error]) -> String {
    let mut report = Report { errors: errors.iter().copied().cloned().collect(), ..Report::default() };
    if let Some(baseline) = analysis.state.baseline() {
        (report.baseline, report.labels) = (baseline.description(), analysis.state.labels());
    }
    if let Ok(results) = &analysis.results {
        let mut checked = results.workspace.check(Witnesses::Found);
        checked.files.retain(|file| analysis.is_exact(file.pair.file));
        checked.errors = errors_of(analysis, results, results.complete())
            .filter(|error| error.file.is_some())
            .cloned()
            .collect();
        report.add(&results.workspace, &checked);
    }
    report.render(Format::Markdown)
}

fn repository(analysis: &ProjectAnalysis, params: &Params) -> Value {
    let (results, settings_error) = (analysis.results.as_ref().ok(), analysis.state.settings_error.as_ref());
    let checked = results.map(|results| results.complete());
    let of_no_file =
        checked.into_iter().flat_map(|checked| &checked.errors).filter(|error| error.file.is_none());
    let errors: Vec<&Error> =
        analysis.results.as_ref().err().into_iter().chain(of_no_file).chain(settings_error).collect();
    json!({
        "root": analysis.root_uri,
        "baseline": analysis.state.baseline().map(|baseline| &baseline.label),
        "errors": errors.iter().map(ToString::to_string).collect::<Vec<_>>(),
        "settingsError": settings_error.map(ToString::to_string),
        "unread": checked.into_iter().flat_map(|checked| &checked.unread).map(unread_json).collect::<Vec<_>>(),
        "files": results.map(|results| files_json(analysis, results)).unwrap_or_default(),
        "markdown": params.markdown.then(|| markdown(analysis, &errors)),
    })
}

impl Backend {
    pub(super) async fn report(&self, params: Params) -> Result<Value> {
        // A view is told when a late listing has caught up; a client that asks once is not.
        let is_final = params.markdown || !self.0.capabilities().has_changes_view;
        let mut analyses = Vec::new();
        for project in self.on_pool(projects).await?.into_values() {
            analyses
                .extend(project.analysis(if is_final { Freshness::Exact } else { Freshness::Cheap }).await);
        }
        let all = move || analyses.iter().map(|analysis| repository(analysis, &params)).collect::<Vec<_>>();
        self.on_pool(move |_| json!({"repositories": all()})).await
    }
}
