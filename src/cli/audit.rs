//! `toolwatch audit`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Status;
use super::check::{names_in_repo, open_repo_of};
use super::gate::Gate;
use super::sides::named_settings;
use crate::analysis::{Workspace, WorkspaceFindings};
use crate::error::{Error, ErrorKind};
use crate::files::is_under;
use crate::git::{Compared, Repo, current_settings};
use crate::report::Report;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolwatch audit                             Every tool and allow-list in the repository
  toolwatch audit --fail-on risky -f github   In CI
  toolwatch accept --audit --reason TEXT      Accept what it found")]
#[command(mut_args(hide_if_needless))]
pub(super) struct Args {
    /// Files or folders to report on [default: the whole repository]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    gate: Gate,
}

/// Hides the options that mean nothing without a baseline.
fn hide_if_needless(option: clap::Arg) -> clap::Arg {
    let needs_baseline = matches!(option.get_id().as_str(), "before_label" | "after_label" | "calls");
    option.hide(needs_baseline)
}

pub(super) fn run(args: &Args) -> Result<Status, Error> {
    let mut report = Report::of_audit();
    let outcome = add_faults(args, &mut report);
    args.gate.finish(report, outcome)
}

fn add_faults(args: &Args, report: &mut Report) -> Result<(), Error> {
    let repo = open_repo_of(&args.paths)?;
    let (workspace, checked) = audit(&repo, &args.paths, args.gate.config.as_deref())?;
    if checked.errors.is_empty() {
        args.gate.require_tools(&checked)?;
    }
    args.gate.add(report, &workspace, &checked);
    Ok(())
}

/// The faults in the work tree that bear on `paths`, or with no paths all of them.
pub(super) fn audit(
    repo: &Arc<Repo>,
    paths: &[PathBuf],
    config: Option<&Path>,
) -> Result<(Workspace, WorkspaceFindings), Error> {
    if repo.is_bare {
        return Err(Error::new(ErrorKind::Usage, "a bare repository has no work tree to audit"));
    }
    let mut selected = Vec::new();
    for path in paths {
        let names = names_in_repo(path, repo);
        if names.is_empty() || !path.exists() {
            let cause = "no such file or folder in this repository";
            return Err(Error::new(ErrorKind::Usage, cause).in_file(&path.to_string_lossy()));
        }
        selected.extend(names);
    }
    let is_selected = |path: &str| selected.iter().any(|name| is_under(path, name));
    // `toolwatch audit .` names no test's folder.
    let is_named = |path: &str| selected.iter().any(|name| !name.is_empty() && is_under(path, name));

    let settings = config.map_or_else(|| current_settings(&repo.root), named_settings)?;
    let files = repo.current_tree(&repo.baseline(None)?, Compared::WorkTree)?;
    let workspace = Workspace::for_audit(Arc::new(files), settings, &is_named)?;
    let mut checked = workspace.audit();
    if !paths.is_empty() {
        checked.retain_paths(is_selected);
    }
    Ok((workspace, checked))
}
