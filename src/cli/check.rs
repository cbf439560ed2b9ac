//! `toolwatch check`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Status;
use super::gate::{Gate, unknown_tool};
use super::sides::{Request, Sides, open_repo};
use super::snapshot::add_unrefreshed_snapshots;
use crate::analysis::{Witnesses, Workspace, WorkspaceFindings};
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
    let start = match paths.first() {
        // A link belongs to the repository that it is in, wherever it leads.
        Some(link) if link.is_symlink() => link.parent().unwrap_or(link),
        Some(path) => path,
        None => Path::new("."),
    };
    open_repo(&Path::new(".").join(start))
}

/// The repository's names for a path on the command line: that of what it leads to, and its names through links.
pub(super) fn names_in_repo(path: &Path, repo: &Repo) -> Vec<String> {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    // Each spelling resolves the links in fewer of the path's parts.
    let mut spellings = vec![real_path(&path)];
    for folder in path.ancestors().skip(1) {
        if let Ok(rest) = path.strip_prefix(folder) {
            spellings.push(real_path(folder).join(rest));
        }
    }
    let mut names = Vec::new();
    for spelling in spellings {
        let is_in_other_repo = !repo.is_bare && root_of(&spelling).is_some_and(|root| root != repo.root);
        if !is_in_other_repo {
            names.extend(repo.relative(&spelling));
        }
    }
    names.dedup();
    names
}

/// The repository's names for the paths on the command line. A named file is compared even if it is unchanged.
pub(super) fn select(paths: &[PathBuf], sides: &mut Sides, errors: &mut Vec<Error>) -> Vec<String> {
    let mut selected = Vec::new();
    if paths.is_empty() {
        return selected;
    }
    let changed = sides.current.changed_paths();
    for path in paths {
        let refusal = |cause: &str| Error::new(ErrorKind::Usage, cause).in_file(&path.to_string_lossy());
        let names = names_in_repo(path, &sides.repo);
        let Some(name) = names.first() else {
            errors.push(refusal("it is not in the same repository as the first path"));
            continue;
        };
        let is_known_to_git = |name: &String| {
            changed.iter().any(|changed| is_under(changed, name))
                || sides.repo.holds(sides.baseline.head.as_deref(), name)
        };
        let is_on_disk = sides.compared != Compared::Commit && path.exists();
        if !is_on_disk && !names.iter().any(is_known_to_git) {
            errors.push(refusal("no such file, in the work tree or the baseline"));
        } else if (is_on_disk && path.is_file()) || matches!(sides.current.read(name), Ok(Some(_))) {
            sides.current.add(name.clone());
        }
        selected.extend(names);
    }
    selected
}

/// An error unless some file, changed or not, has the tool that `--tool` names.
pub(super) fn require_tool(
    name: &str,
    workspace: &Workspace,
    checked: &WorkspaceFindings,
) -> Result<(), Error> {
    if !checked.has_tool(name) && workspace.files_declaring(name)?.is_empty() {
        return Err(unknown_tool(name));
    }
    Ok(())
}

fn runs_in_ci() -> bool {
    std::env::var("CI").is_ok_and(|value| !matches!(value.to_lowercase().as_str(), "" | "0" | "false"))
}

/// For a failure against HEAD: a note if the branch as a whole would pass, having changed only what it added.
fn note_on_passing_base(repo: &Arc<Repo>, request: Request<'_>, gate: &Gate) -> Option<String> {
    let (branch, _) = repo.default_branch()?;
    // This is asked first, since opening the sides takes another `git status`.
    if repo.baseline_for(Some(branch), request.head).ok()?.is_head() {
        return None;
    }
    let sides = Request { base: Some(branch), ..request }.open(repo.clone()).ok()?;
    let checked = sides.workspace().check(Witnesses::LeftOut);
    if !checked.errors.is_empty() || gate.fails(&checked) {
        return None;
    }
    Some(format!(
        "this passes with `--base {branch}`: it changes only what {branch} does not have yet. `base: {branch}` in {FILE_NAME} makes that the default"
    ))
}

/// The commits that pre-commit names when it runs over a range of them, in which case nothing is staged.
fn pre_commit_range() -> Option<(String, String)> {
    let from = std::env::var("PRE_COMMIT_FROM_REF").ok()?;
    let to = std::env::var("PRE_COMMIT_TO_REF").ok()?;
    if from.is_empty() || to.is_empty() { None } else { Some((from, to)) }
}

pub(super) fn check(args: &Args, repo: Arc<Repo>, report: &mut Report) -> Result<(), Error> {
    let range = if args.staged { pre_commit_range() } else { None };
    let (base, head) = match &range {
        Some((from, to)) => (Some(args.base.as_deref().unwrap_or(from)), Some(to.as_str())),
        None => (args.base.as_deref(), args.head.as_deref()),
    };
    let request = Request {
        base,
        head,
        staged: args.staged,
        is_exact: args.no_merge_base,
        trusts_head: false,
        config: args.gate.config.as_deref(),
        calls: &args.gate.calls,
        ignores_uses: !args.gate.tools.is_empty(),
    };
    let mut sides = request.open(repo.clone())?;
    *report = sides.report();
    let baseline_is_head = sides.baseline.is_head();
    if head.is_some() && base.is_none() && baseline_is_head {
        let cause = "this would compare a commit with itself; name the revision before it with `--base`";
        return Err(Error::new(ErrorKind::Usage, cause));
    }
    let selected = select(&args.paths, &mut sides, &mut report.errors);
    let has_no_arguments = args.paths.is_empty() && base.is_none() && sides.compared == Compared::WorkTree;

    let workspace = sides.workspace();
    let mut checked = workspace.check(Witnesses::Found);
    add_unrefreshed_snapshots(&repo.root, &workspace, &mut checked);
    let compared_nothing =
        checked.files.is_empty() && checked.errors.is_empty() && !args.gate.fails(&checked);
    if has_no_arguments && baseline_is_head && compared_nothing && runs_in_ci() {
        let cause = "this would compare the tool files with HEAD itself, and so always pass; in CI, name the \
                     target branch: `toolwatch check --base origin/main`";
        return Err(Error::new(ErrorKind::Usage, cause));
    }
    checked.unread.extend(workspace.notices_of_other_languages());
    if !args.paths.is_empty() {
        checked.retain_paths(|path| selected.iter().any(|name| is_under(path, name)));
    }
    args.gate.add(report, &workspace, &checked);

    if baseline_is_head {
        match base {
            None if args.gate.fails(&checked) => {
                report.notes.extend(note_on_passing_base(&repo, request, &args.gate));
            }
            Some(base) if checked.files.is_empty() && !repo.exact_baseline(base, head)?.is_head() => {
                report.notes.push(format!(
                    "`{base}` is ahead, so no commit is compared; after a rollback, add `--no-merge-base`"
                ));
            }
            _ => {}
        }
    }
    if report.errors.is_empty() {
        for name in &args.gate.tools {
            require_tool(name, &workspace, &checked)?;
        }
    }
    Ok(())
}
