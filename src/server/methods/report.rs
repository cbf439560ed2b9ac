//! `toolwatch/report`: the changes of whole repositories, with open files as the editor has them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::Url;

use super::Backend;
use super::fix::id_of;
use crate::analysis::{Analysis, Finding, Reading, analyse};
use crate::change::subject;
use crate::error::Error;
use crate::git::real_path;
use crate::report::{Format, Report, value_text};
use crate::server::buffer::Buffer;
use crate::server::project::{Project, Standing};
use crate::server::review::Review;
use crate::server::reviewer::neighbours;
use crate::server::session::Session;
use crate::text::{clip, printable};
use crate::workspace::ChangedFile;

/// How many folders are looked into for nested repositories, two levels down.
const MAX_SEARCHED_FOLDERS: usize = 500;

#[derive(Deserialize)]
pub(in crate::server) struct Params {
    /// Whether to add the whole as Markdown, with witnesses.
    #[serde(default)]
    markdown: bool,
}

fn subfolders(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let is_plain = |name: &str| !name.starts_with('.') && name != "node_modules";
    entries
        .filter(move |entry| {
            entry.file_type().is_ok_and(|kind| kind.is_dir())
                && is_plain(&entry.file_name().to_string_lossy())
        })
        .map(|entry| entry.path())
}

/// Each repository, with the folder that the editor knows as its root.
fn projects(session: &Session, open: &[(Url, Arc<Review>)]) -> BTreeMap<PathBuf, (Arc<Project>, PathBuf)> {
    let mut places = session.folders.lock().clone();
    for folder in places.clone() {
        let below = subfolders(&folder).chain(subfolders(&folder).flat_map(|inner| subfolders(&inner)));
        places.extend(below.take(MAX_SEARCHED_FOLDERS).filter(|inner| inner.join(".git").exists()));
    }
    places.extend(open.iter().filter_map(|(uri, _)| uri.to_file_path().ok()));
    let mut projects = BTreeMap::new();
    for place in places {
        let Some(project) = session.project_of(&real_path(&place)) else { continue };
        let known_as =
            place.ancestors().find(|folder| real_path(folder) == project.root).unwrap_or(&project.root);
        let (root, known_as) = (project.root.clone(), known_as.to_owned());
        projects.entry(root).or_insert((project, known_as));
    }
    projects
}

fn review_on_disk(
    session: &Session,
    project: &Project,
    standing: &Arc<Standing>,
    file: &ChangedFile,
) -> Review {
    let text = file.new.as_deref().map_or("", |source| source.text());
    let analysis = match file.reading() {
        Reading::NoTools => Ok(None),
        Reading::Bad(error) => Err(error),
        Reading::BadBaseline(error, versions) => {
            Analysis::of_repaired(versions, &standing.policy, &error).map(Some)
        }
        Reading::Ready(versions) => {
            let neighbours = || Arc::new(neighbours(session, project, standing, &file.path));
            analyse(versions, &standing.policy, &neighbours).map(Some)
        }
    };
    Review {
        path: file.path.clone(),
        old_path: file.old.as_ref().map(|_| file.old_path.clone()),
        error: analysis.as_ref().err().cloned(),
        analysis: analysis.ok().flatten().map(Into::into),
        ..Review::quiet(Buffer::new(text, None, session.capabilities().encoding))
    }
}

/// What happened to a tool inside a new file is listed once, with the file that it left.
fn listed(analysis: &Analysis) -> impl Iterator<Item = &Finding> {
    analysis.findings.iter().filter(|finding| finding.comparison == 0 || !analysis.versions.is_new())
}

fn file_json(uri: &Url, review: &Review) -> Option<Value> {
    let analysis = review.analysis();
    let shown = |value: &Value| printable(&clip(&value_text(value), 200));
    let change = |finding: &Finding| {
        let delta = &finding.difference.delta;
        json!({
            "id": id_of(finding),
            "tool": printable(&subject(&finding.target.tool, finding.scope.as_deref())),
            "param": finding.target.param,
            "rule": finding.rule().id(),
            "severity": finding.severity.id(),
            "summary": printable(&finding.summary()),
            "note": delta.note,
            "rationale": finding.rule().rationale(),
            "before": shown(&delta.before),
            "after": shown(&delta.after),
            "accepted": finding.accepted.is_some(),
            "range": review.range(finding.span),
        })
    };
    let changes: Vec<Value> = analysis.iter().flat_map(|analysis| listed(analysis)).map(change).collect();
    let status = match &review.old_path {
        _ if analysis.as_ref().is_some_and(|analysis| analysis.versions.is_deleted()) => "deleted",
        None if review.error.is_none() => "new",
        _ => "modified",
    };
    let error = review.error.as_ref().map(|error| json!({"line": error.line, "message": error.message}));
    (!changes.is_empty() || error.is_some()).then(
        || json!({"uri": uri, "path": review.path, "status": status, "error": error, "changes": changes}),
    )
}

fn markdown(files: &[(Url, Arc<Review>)], standing: &Standing, errors: &[Error]) -> String {
    let mut report = Report { errors: errors.to_vec(), ..Report::default() };
    if let Some(baseline) = standing.baseline() {
        (report.baseline, report.labels) =
            (baseline.description(), (baseline.label.clone(), "now".to_owned()));
    }
    for (_, review) in files {
        report.errors.extend(review.error.clone().map(|error| error.in_file(&review.path)));
        if let Some(analysis) = review.exact_analysis() {
            report.changes.extend(analysis.changes_of(listed(&analysis), true));
            report.files_compared += 1;
        }
    }
    report.render(Format::Markdown)
}

fn repository(
    session: &Session,
    project: &Project,
    known_as: &Path,
    open: &[(Url, Arc<Review>)],
    params: &Params,
) -> Value {
    let standing = session.standing(project);
    // A view is told when a late survey has caught up; a client that asks once is not.
    let is_final = params.markdown || !session.capabilities().has_changes_view;
    let survey =
        if is_final { project.surveyor.fresh(&standing) } else { project.surveyor.prompt(&standing) };
    let is_compared = |review: &Review| {
        review.is_in(&project.root) && (review.old_path.is_some() || review.error.is_some())
    };
    let mut files: Vec<_> = open.iter().filter(|(_, review)| is_compared(review)).cloned().collect();
    for file in survey.files.iter().flatten() {
        if !files.iter().any(|(_, review)| review.path == file.path)
            && let Ok(uri) = Url::from_file_path(known_as.join(&file.path))
        {
            files.push((uri, Arc::new(review_on_disk(session, project, &standing, file))));
        }
    }
    files.sort_by(|a, b| a.1.path.cmp(&b.1.path));
    let errors: Vec<Error> =
        survey.files.as_ref().err().into_iter().chain(&standing.settings_error).cloned().collect();
    json!({
        "root": Url::from_file_path(known_as).ok(),
        "baseline": standing.baseline().map(|baseline| &baseline.label),
        "errors": errors.iter().map(ToString::to_string).collect::<Vec<_>>(),
        "files": files.iter().filter_map(|(uri, review)| file_json(uri, review)).collect::<Vec<_>>(),
        "markdown": params.markdown.then(|| markdown(&files, &standing, &errors)),
    })
}

impl Backend {
    pub(super) async fn report(&self, params: Params) -> Result<Value> {
        let mut open = Vec::new();
        for document in self.0.open_documents().into_iter().filter(|document| !document.is_settings()) {
            open.extend(document.review().await.map(|review| (document.uri.clone(), review)));
        }
        self.on_pool(move |session| {
            let projects = projects(session, &open).into_values();
            let all =
                projects.map(|(project, known_as)| repository(session, &project, &known_as, &open, &params));
            json!({"repositories": all.collect::<Vec<_>>()})
        })
        .await
    }
}
