//! `toolwatch accept`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::audit::audit;
use super::check::{open_repo_of, require_tool, select};
use super::sides::Request;
use super::snapshot::add_unrefreshed_snapshots;
use super::{Status, output, write};
use crate::analysis::{Witnesses, Workspace, WorkspaceFindings};
use crate::change::Change;
use crate::checks::{FilePair, Finding};
use crate::error::{Error, ErrorKind};
use crate::files::{PathFilter, is_under};
use crate::fixes;
use crate::git::Repo;
use crate::rules::Rule;
use crate::text::{SourceChange, count, printable};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolwatch accept --reason 'replaced by search_issues' --rule tool-removed
  toolwatch accept --reason 'one name in every tool' --base origin/main
  toolwatch accept --prune")]
pub(super) struct Args {
    /// Files or folders [default: all]
    paths: Vec<PathBuf>,

    /// Why the changes are meant. It appears in reports and release notes
    #[arg(long, value_name = "TEXT", required_unless_present = "prune")]
    reason: Option<String>,

    /// Compare with the merge base of this revision and HEAD
    #[arg(long, value_name = "REV")]
    base: Option<String>,

    /// Accept what `toolwatch audit` finds, and not the changes
    #[arg(long, conflicts_with_all = ["base", "prune"])]
    audit: bool,

    /// Only the changes to this tool. Can be repeated
    #[arg(long = "tool", value_name = "NAME")]
    tools: Vec<String>,

    /// Only the changes of this rule. Stale names are accepted only with `--rule stale-reference`
    #[arg(long, value_name = "RULE")]
    rule: Option<String>,

    /// Delete the acceptances that the baseline has already, which no longer count
    #[arg(long, conflicts_with_all = ["reason", "tools", "rule"])]
    prune: bool,
}

/// What the command does to the files, and what it prints about that.
struct Outcome {
    change: SourceChange,
    message: String,
}

/// The command line's `--rule` and `--tool`.
struct Filter<'a> {
    rule: Option<Rule>,
    tools: &'a [String],
}

impl Filter<'_> {
    fn matches(&self, pair: &FilePair, finding: &Finding) -> bool {
        let is_of_tool = |name: &String| {
            finding.target.tool == *name || Change::of(pair, finding).new_tool.as_ref() == Some(name)
        };
        self.rule.is_none_or(|rule| rule == finding.rule())
            && (self.tools.is_empty() || self.tools.iter().any(is_of_tool))
    }

    /// Nothing is known of an unread file's tools, so `--tool` matches none.
    fn matches_unread_files(&self) -> bool {
        self.tools.is_empty() && self.rule.is_none_or(|rule| rule == Rule::UnprovenChange)
    }
}

/// What could not be compared goes into `errors`.
fn accept(
    args: &Args,
    workspace: &Workspace,
    mut checked: WorkspaceFindings,
    errors: &mut Vec<Error>,
) -> Result<Outcome, Error> {
    let filter = Filter { rule: args.rule.as_deref().map(str::parse).transpose()?, tools: &args.tools };
    if args.reason.as_deref().is_some_and(|reason| reason.trim().is_empty()) {
        return Err(Error::new(ErrorKind::Usage, "the reason is empty; say why the changes are meant"));
    }
    errors.append(&mut checked.errors);
    if errors.is_empty() {
        for name in filter.tools {
            require_tool(name, workspace, &checked)?;
        }
    }

    let (mut findings, mut stale_names) = (Vec::new(), 0);
    for file in &checked.files {
        for finding in &file.findings {
            if !finding.is_problem() || !filter.matches(&file.pair, finding) {
                continue;
            }
            // A change may be intended, but a prompt that still has the old name hardly is.
            if finding.rule() == Rule::StaleReference && filter.rule.is_none() {
                stale_names += 1;
            } else {
                findings.push((&file.pair, finding));
            }
        }
    }
    let mut unread = Vec::new();
    if filter.matches_unread_files() {
        unread.extend(checked.unread.iter().filter(|file| file.is_problem()));
    }

    let mut accepted = Vec::from_iter(findings.iter().map(|(_, finding)| finding.message()));
    accepted.extend(unread.iter().map(|file| format!("{}: an edit that could not be judged", file.file)));
    let change = fixes::accept_with_unread(workspace, findings, &unread, args.reason.as_deref())?;
    Ok(Outcome { change, message: describe(&accepted, stale_names) })
}

fn describe(accepted: &[String], stale_names: usize) -> String {
    let mut text = match accepted.len() {
        0 => "Nothing to accept.\n".to_owned(),
        number => format!("Accepted {}:\n", count(number, "change")),
    };
    for line in accepted {
        text += &format!("  {}\n", printable(line));
    }
    if stale_names > 0 {
        text += &format!(
            "Left {}, which the report lists. Update the text, or accept with `--rule stale-reference`.\n",
            count(stale_names, "stale name")
        );
    }
    text
}

/// An audit has no baseline, so the acceptance of a fault counts for as long as the fault is there.
fn prune(repo: &Arc<Repo>, workspace: &Workspace, is_wanted: PathFilter<'_>) -> Result<Outcome, Error> {
    let (_, faults) = audit(repo, &[], None)?;
    let mut kept = FxHashSet::default();
    for finding in faults.findings().filter(|finding| finding.accepted.is_some()) {
        kept.extend([finding.tool_file, finding.range.file].map(|file| (file, finding.target.clone())));
    }
    let (change, removed) = fixes::prune(workspace, is_wanted, &kept)?;
    Ok(Outcome { change, message: format!("Deleted {}.\n", count(removed, "old acceptance")) })
}

/// The workspace whose files are edited, and the edits. What could not be compared goes into `errors`.
fn plan(args: &Args, repo: &Arc<Repo>, errors: &mut Vec<Error>) -> Result<(Workspace, Outcome), Error> {
    if args.audit {
        let (workspace, faults) = audit(repo, &args.paths, None)?;
        let outcome = accept(args, &workspace, faults, errors)?;
        return Ok((workspace, outcome));
    }
    let request =
        Request { base: args.base.as_deref(), ignores_uses: !args.tools.is_empty(), ..Request::default() };
    let mut sides = request.open(repo.clone())?;
    let selected = select(&args.paths, &mut sides, errors);
    if let Some(error) = errors.pop() {
        return Err(error);
    }
    let is_wanted = |path: &str| args.paths.is_empty() || selected.iter().any(|name| is_under(path, name));
    let workspace = sides.workspace();
    let outcome = if args.prune {
        prune(repo, &workspace, &is_wanted)?
    } else {
        let mut checked = workspace.check(Witnesses::LeftOut);
        add_unrefreshed_snapshots(&repo.root, &workspace, &mut checked);
        checked.retain_paths(is_wanted);
        accept(args, &workspace, checked, errors)?
    };
    Ok((workspace, outcome))
}

pub(super) fn run(args: &Args) -> Result<Status, Error> {
    let repo = open_repo_of(&args.paths)?;
    let mut errors = Vec::new();
    let (workspace, Outcome { change, mut message }) = plan(args, &repo, &mut errors)?;
    let sources =
        BTreeMap::from_iter(change.edits.keys().filter_map(|&file| Some((file, workspace.source(file)?))));
    write::apply(&repo.root, &change, |file| sources.get(&file).map_or("", |source| source.text()))?;
    for file in change.edits.keys() {
        message += &format!("Wrote {}\n", printable(file.path()));
    }
    output::print(&message)?;
    errors.iter().for_each(output::complain);
    Ok(if errors.is_empty() { Status::Passed } else { Status::NotCompared })
}
