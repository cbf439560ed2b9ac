//! `toolwatch check`.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Status;
use super::gate::Gate;
use crate::analysis::{Analysis, Reading, analyse};
use crate::change::Change;
use crate::error::{Error, ErrorKind};
use crate::git::{Baseline, Compared, Current, Repo, real_path, root_of};
use crate::report::Report;
use crate::rules::Rule;
use crate::settings::{FILE_NAME, Policy};
use crate::workspace::{self, ChangedFile, ChangedTargets, changed_files, neighbours_of};

/// Compare the work tree, or the index, with HEAD or another revision
#[derive(clap::Args, Default)]
#[command(after_help = "Examples:
  toolwatch check                                      Every changed tool file, against HEAD
  toolwatch check --staged                             In a pre-commit hook
  toolwatch check --base origin/main --format github   In a pull request")]
pub(super) struct Args {
    /// Files or folders to report on [default: every changed tool file]
    paths: Vec<PathBuf>,
    /// Compare with the merge base of this revision and HEAD
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Compare what is staged, not the work tree
    #[arg(long)]
    staged: bool,
    #[command(flatten)]
    gate: Gate,
}

pub(super) fn run(args: &Args) -> Result<Status, Error> {
    let mut report = Report { baseline: args.base.clone().unwrap_or("HEAD".to_owned()), ..Report::default() };
    let outcome = open_repo(args).and_then(|repo| check(args, &repo, &mut report));
    args.gate.finish(report, outcome)
}

fn open_repo(args: &Args) -> Result<Repo, Error> {
    let start = real_path(args.paths.first().map_or(Path::new("."), PathBuf::as_path));
    let outside = "not inside a git repository; to compare two files, use `toolwatch diff OLD NEW`";
    Repo::open(root_of(&start).ok_or(Error::new(ErrorKind::Io, outside))?)
}

/// A change cannot switch off its own gate, so the baseline's settings overrule the current ones.
fn choose_baseline(args: &Args, repo: &Repo, notes: &mut Vec<String>) -> Result<(Baseline, Policy), Error> {
    let named = args.gate.named_settings()?;
    let is_named = named.is_some();
    let mut settings = match named {
        Some(settings) => settings,
        None if args.staged => workspace::staged_settings(repo)?,
        None => workspace::current_settings(&repo.root)?,
    };
    let mut settings_at = |baseline: &Baseline| match args.gate.baseline_settings(repo, baseline) {
        // Otherwise nobody could commit the repair.
        Err(error) if error.kind == ErrorKind::Settings => {
            notes.push(format!("the baseline's settings are not valid, so the defaults apply ({error})"));
            Ok(Default::default())
        }
        other => other,
    };
    let mut baseline = repo.baseline(args.base.as_deref().or(settings.base.as_deref()))?;
    let mut committed = settings_at(&baseline)?;
    let mut overruled = Vec::new();
    if !is_named && args.base.is_none() && committed.base.is_some() && committed.base != settings.base {
        baseline = repo.baseline(committed.base.as_deref())?;
        committed = settings_at(&baseline)?;
        overruled.push("base");
    }
    if !is_named && baseline.commit.is_some() {
        overruled.extend(settings.guarded_by(&committed));
    }
    if !overruled.is_empty() {
        notes.push(format!(
            "{FILE_NAME} differs from the baseline's copy in `{}`; the baseline's is used until the change \
             lands (`--config {FILE_NAME}` uses the new one)",
            overruled.join("`, `")
        ));
    }
    Ok((baseline, Policy { settings, baseline: committed }))
}

/// The repository's names for the paths on the command line. A named file is compared even if it is unchanged.
fn select(
    args: &Args,
    (repo, baseline): (&Repo, &Baseline),
    changes: &mut BTreeMap<String, Current>,
    errors: &mut Vec<Error>,
) -> Vec<String> {
    let mut selected = Vec::new();
    for path in &args.paths {
        let refuse = |cause: &str| Error::new(ErrorKind::Io, cause).in_file(&path.to_string_lossy());
        let real = real_path(path);
        let Some(name) = repo.relative(&real).filter(|_| root_of(&real) == Some(&repo.root)) else {
            errors.push(refuse("it is not in the same repository as the first path"));
            continue;
        };
        let is_known = || changes.keys().any(|changed| is_under(changed, &name));
        if real.is_file() {
            changes.entry(name.clone()).or_insert(if args.staged {
                Current::AtHead
            } else {
                Current::OnDisk
            });
        } else if !real.exists()
            && !is_known()
            && !matches!(repo.entry(baseline.head.as_deref(), &name), Ok(Some(_)))
        {
            errors.push(refuse("no such file, in the work tree or the baseline"));
        }
        selected.push(name);
    }
    selected
}

fn is_under(path: &str, folder: &str) -> bool {
    folder.is_empty()
        || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn runs_in_ci() -> bool {
    std::env::var("CI").is_ok_and(|value| !matches!(value.to_lowercase().as_str(), "" | "0" | "false"))
}

pub(super) fn check(args: &Args, repo: &Repo, report: &mut Report) -> Result<(), Error> {
    let (baseline, policy) = choose_baseline(args, repo, &mut report.notes)?;
    let policy = Arc::new(policy);
    report.baseline = baseline.description();
    report.labels = (baseline.label.clone(), if args.staged { "staged" } else { "work tree" }.to_owned());
    let mut changes =
        repo.changes(&baseline, if args.staged { Compared::Index } else { Compared::WorkTree })?;
    let selected = select(args, (repo, &baseline), &mut changes, &mut report.errors);

    let mut targets = ChangedTargets::default();
    let mut files = changed_files(repo, &baseline, &changes, &policy.settings, |file| {
        targets.consider(file);
        file.is_tool_file()
    });
    let is_bare = args.paths.is_empty() && args.base.is_none() && !args.staged;
    let is_clean = files.is_empty() && changes.values().all(|current| *current == Current::Untracked);
    if is_bare && is_clean && baseline.is_head() && runs_in_ci() {
        let cause = "this would compare a clean tree with HEAD itself, and so always pass; in CI, name the \
                     target branch: `toolwatch check --base origin/main`";
        return Err(Error::new(ErrorKind::Io, cause));
    }
    for path in targets.find_referrers(repo) {
        if !files.iter().any(|file| file.path == path) && !policy.settings.excludes(&path) {
            files.push(ChangedFile::load(repo, &baseline, &path, &Current::AtHead));
        }
    }

    let neighbours = LazyCell::new(|| Arc::new(neighbours_of(&files, false)));
    let is_selected = |path: &str| args.paths.is_empty() || selected.iter().any(|name| is_under(path, name));
    let mut finds_tool = args.gate.tool.is_none();
    for file in files.iter().filter(|file| is_selected(&file.path) || is_selected(&file.old_path)) {
        let analysis = match file.reading() {
            Reading::NoTools => continue,
            Reading::Bad(error) => Err(error),
            Reading::BadBaseline(error, _) if error.kind == ErrorKind::Io => {
                Err(error.in_baseline(&baseline.label))
            }
            Reading::BadBaseline(error, versions) => {
                report
                    .changes
                    .extend((!versions.has_tools()).then(|| unreadable_and_gone(&file.path, &error)));
                Analysis::of_repaired(versions, &policy, &error)
            }
            Reading::Ready(versions) => analyse(versions, &policy, &|| Arc::clone(&neighbours)),
        };
        match analysis {
            Ok(mut analysis) => {
                analysis.add_unproven(targets.causes(&analysis.versions));
                finds_tool |= args.gate.finds_tool_in(&analysis);
                report.add(&analysis);
            }
            Err(error) => report.errors.push(error.in_file(&file.path)),
        }
    }
    if !finds_tool
        && report.errors.is_empty()
        && !has_unchanged_tool(repo, args.gate.tool.as_deref().unwrap_or(""))
    {
        return Err(args.gate.unknown_tool());
    }
    Ok(())
}

/// No tool is left to carry the finding, so the file does.
fn unreadable_and_gone(path: &str, error: &Error) -> Change {
    let summary = "the old file could not be read, and whatever tools it held are gone";
    Change {
        file: Some(path.to_owned()),
        note: Some(error.to_string()),
        ..Change::new(Rule::UnprovenChange, path, summary)
    }
}

fn has_unchanged_tool(repo: &Repo, name: &str) -> bool {
    let mut sources =
        workspace::data_files(&repo.root).filter_map(|file| workspace::read_file(&file).ok().flatten());
    sources
        .any(|source| source.text().contains(name) && source.parsed().is_ok_and(|file| file.has_tool(name)))
}
