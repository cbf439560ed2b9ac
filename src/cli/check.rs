//! `toolwatch check`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Status;
use super::gate::Gate;
use super::sides::{Request, Sides, open_repo};
use crate::analysis::{Witnesses, WorkspaceFindings};
use crate::error::{Error, ErrorKind};
use crate::files::{FileTree, is_under};
use crate::git::{Compared, Repo, real_path, root_of};
use crate::report::Report;
use crate::settings::FILE_NAME;

#[derive(clap::Args, Default)]
#[command(after_help = "Examples:
  toolwatch check                                      Every changed tool file, against HEAD
  toolwatch check --staged                             In a pre-commit hook
  toolwatch check --base origin/main --format github   In a pull request
  toolwatch check --base v1.0.0 --head v2.0.0          Two releases, with no checkout")]
pub(super) struct Args {
    /// Files or folders to report on [default: every changed tool file]
    paths: Vec<PathBuf>,
    /// Compare with the merge base of this revision and HEAD
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Compare with --base itself, as after a force push
    #[arg(long, requires = "base")]
    no_merge_base: bool,

    /// Compare this commit, not the work tree
    #[arg(long, value_name = "REV", conflicts_with = "staged")]
    head: Option<String>,
    /// Compare what is staged, not the work tree
    #[arg(long)]
    staged: bool,
    #[command(flatten)]
    gate: Gate,
}

pub(super) fn run(args: &Args) -> Result<Status, Error> {
    let mut report = Report { baseline: args.base.clone().unwrap_or("HEAD".to_owned()), ..Report::default() };
    let outcome = open_repo_of(&args.paths).and_then(|repo| check(args, repo, &mut report));
    args.gate.finish(report, outcome)
}

/// The repository of the first path, or of the current folder.
pub(super) fn open_repo_of(paths: &[PathBuf]) -> Result<Arc<Repo>, Error> {
    let start = paths
        .first()
        .map_or(Path::new("."), |first| first.parent().filter(|_| first.is_symlink()).unwrap_or(first));
    open_repo(&Path::new(".").join(start))
}

/// The repository's names for a path on the command line: a link's own, and that of what it leads to.
fn names_of(path: &Path, repo: &Repo) -> Vec<String> {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let unresolved =
        path.ancestors().skip(1).map(|folder| Some(real_path(folder).join(path.strip_prefix(folder).ok()?)));
    let is_inside = |real: &PathBuf| repo.is_bare || root_of(real).is_none_or(|root| root == repo.root);
    let spellings = std::iter::once(real_path(&path)).chain(unresolved.flatten()).filter(is_inside);
    let mut names: Vec<String> = spellings.filter_map(|spelling| repo.relative(&spelling)).collect();
    names.dedup();
    names
}

/// The repository's names for the paths on the command line. A named file is compared even if it is unchanged.
pub(super) fn select(paths: &[PathBuf], sides: &mut Sides, errors: &mut Vec<Error>) -> Vec<String> {
    let changed = if paths.is_empty() { Default::default() } else { sides.current.changed_paths() };
    let mut selected = Vec::new();
    for path in paths {
        let refuse = |cause: &str| Error::new(ErrorKind::Io, cause).in_file(&path.to_string_lossy());
        let names = names_of(path, &sides.repo);
        let Some(name) = names.first() else {
            errors.push(refuse("it is not in the same repository as the first path"));
            continue;
        };
        let is_known = |name: &String| {
            changed.iter().any(|changed| is_under(changed, name))
                || sides.repo.holds(sides.baseline.head.as_deref(), name)
        };
        let is_on_disk = sides.compared != Compared::Commit && path.exists();
        if !is_on_disk && !names.iter().any(is_known) {
            errors.push(refuse("no such file, in the work tree or the baseline"));
        } else if (is_on_disk && path.is_file()) || matches!(sides.current.read(name), Ok(Some(_))) {
            sides.current.add(name.clone());
        }
        selected.extend(names);
    }
    selected
}

fn runs_in_ci() -> bool {
    std::env::var("CI").is_ok_and(|value| !matches!(value.to_lowercase().as_str(), "" | "0" | "false"))
}

/// During a merge, drops the findings that the merged branch made, unless this commit makes them again.
fn pass_what_is_merged(
    repo: &Arc<Repo>,
    request: Request<'_>,
    checked: &mut WorkspaceFindings,
) -> Result<bool, Error> {
    let Some(theirs) = repo.reference("MERGE_HEAD") else { return Ok(false) };
    let targets = |sides: Sides| -> FxHashSet<_> {
        let found = sides.workspace().check(Witnesses::LeftOut);
        found.findings().map(|finding| finding.target.clone()).collect()
    };
    let brought = targets(Request { base: Some("HEAD"), head: Some(&theirs), ..request }.open(repo.clone())?);
    let mut since = request.open(repo.clone())?;
    since.baseline.commit = Some(theirs.clone());
    since.current = repo.current_tree(&since.baseline, since.compared)?;
    let made_here = targets(since);
    let before = checked.findings().count();
    for file in &mut checked.files {
        let findings = &mut Arc::make_mut(file).findings;
        findings.retain(|finding| {
            finding.accepted.is_some()
                || !brought.contains(&finding.target)
                || made_here.contains(&finding.target)
        });
    }
    Ok(checked.findings().count() < before)
}

/// For a failure against HEAD: a note if the branch as a whole would pass, having changed only what it added.
fn passing_base(repo: &Arc<Repo>, request: Request<'_>, gate: &Gate) -> Option<String> {
    let (branch, _) = repo.default_branch()?;
    // Before the sides are opened, which takes another `git status`.
    repo.baseline_for(Some(branch), request.head).ok().filter(|fork| !fork.is_head())?;
    let sides = Request { base: Some(branch), ..request }.open(repo.clone()).ok()?;
    let checked = sides.workspace().check(Witnesses::LeftOut);
    (checked.errors.is_empty() && !gate.fails(&checked)).then(|| {
        format!("this passes with `--base {branch}`: it changes only what {branch} does not have yet. `base: {branch}` in {FILE_NAME} makes that the default")
    })
}

pub(super) fn check(args: &Args, repo: Arc<Repo>, report: &mut Report) -> Result<(), Error> {
    // pre-commit sets these when it runs over a range of commits, in which case nothing is staged.
    let range = ["PRE_COMMIT_FROM_REF", "PRE_COMMIT_TO_REF"].map(|name| std::env::var(name).ok());
    let (base, head) = match &range {
        [Some(from), Some(to)] if args.staged && !from.is_empty() && !to.is_empty() => {
            (args.base.as_ref().or(Some(from)), Some(to))
        }
        _ => (args.base.as_ref(), args.head.as_ref()),
    };
    let [base, head] = [base, head].map(|revision| revision.map(String::as_str));
    let request = Request {
        base,
        head,
        staged: args.staged,
        is_exact: args.no_merge_base,
        trusts_head: false,
        config: args.gate.config.as_deref(),
        calls: &args.gate.calls,
    };
    let mut sides = request.open(repo.clone())?;
    *report = sides.report();
    if head.is_some() && base.is_none() && sides.baseline.is_head() {
        let cause = "this would compare a commit with itself; name the revision before it with `--base`";
        return Err(Error::new(ErrorKind::Io, cause));
    }
    let selected = select(&args.paths, &mut sides, &mut report.errors);
    let is_unqualified = args.paths.is_empty() && base.is_none() && sides.compared == Compared::WorkTree;
    let (is_with_head, compared) = (sides.baseline.is_head(), sides.compared);
    let workspace = sides.workspace();
    let mut checked = workspace.check(Witnesses::Found);
    if is_unqualified && is_with_head && checked.files.is_empty() && checked.errors.is_empty() && runs_in_ci()
    {
        let cause = "this would compare the tool files with HEAD itself, and so always pass; in CI, name the \
                     target branch: `toolwatch check --base origin/main`";
        return Err(Error::new(ErrorKind::Io, cause));
    }
    if compared != Compared::Commit && is_with_head && pass_what_is_merged(&repo, request, &mut checked)? {
        report
            .notes
            .push("a merge is under way; the changes that MERGE_HEAD already holds are left out".to_owned());
    }
    if !args.paths.is_empty() {
        checked.retain_paths(|path| selected.iter().any(|name| is_under(path, name)));
    }
    report.add(&workspace, &checked);
    match base {
        None if is_with_head && args.gate.fails(&checked) => {
            report.notes.extend(passing_base(&repo, request, &args.gate))
        }
        Some(base)
            if is_with_head && checked.files.is_empty() && !repo.exact_baseline(base, head)?.is_head() =>
        {
            report.notes.push(format!(
                "`{base}` is ahead, so no commit is compared; after a rollback, add `--no-merge-base`"
            ));
        }
        _ => {}
    }
    match &args.gate.tool {
        Some(name)
            if !checked.has_tool(name)
                && report.errors.is_empty()
                && workspace.files_declaring(name)?.is_empty() =>
        {
            Err(args.gate.unknown_tool())
        }
        _ => Ok(()),
    }
}
