//! `toolwatch accept`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::check::{open_repo_of, select};
use super::sides::Request;
use super::{Status, output, write};
use crate::analysis::{Witnesses, Workspace};
use crate::change::Change;
use crate::checks::Finding;
use crate::error::{Error, ErrorKind};
use crate::files::is_under;
use crate::fixes;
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

    /// Only the changes to this tool
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,

    /// Only the changes of this rule
    #[arg(long, value_name = "RULE")]
    rule: Option<String>,

    /// Delete the acceptances that the baseline has already, which no longer count
    #[arg(long, conflicts_with_all = ["reason", "tool", "rule"])]
    prune: bool,
}

type IsWanted<'a> = &'a (dyn Fn(&str) -> bool + Sync);

/// Gives the edits, and what to say of them. What could not be compared goes into `errors`.
fn accept(
    args: &Args,
    workspace: &Workspace,
    is_wanted: IsWanted<'_>,
    errors: &mut Vec<Error>,
) -> Result<(SourceChange, String), Error> {
    let rule: Option<Rule> = args.rule.as_deref().map(str::parse).transpose()?;
    if args.reason.as_deref().is_some_and(|reason| reason.trim().is_empty()) {
        return Err(Error::new(ErrorKind::Settings, "the reason is empty; say why the changes are meant"));
    }
    let mut checked = workspace.check(Witnesses::LeftOut);
    checked.retain_paths(is_wanted);
    errors.append(&mut checked.errors);
    if let Some(name) = args.tool.as_ref().filter(|name| !checked.has_tool(name) && errors.is_empty())
        && workspace.files_declaring(name)?.is_empty()
    {
        return Err(Error::new(ErrorKind::NoTools, format!("there is no tool named `{name}`")));
    }
    let all = checked.files.iter().flat_map(|file| file.findings.iter().map(|finding| (&file.pair, finding)));
    let chosen = Vec::from_iter(all.filter(|(pair, finding)| {
        let new_name = || Change::of(pair, finding).new_tool;
        finding.is_problem()
            && rule.is_none_or(|rule| rule == finding.rule())
            && (args.tool.is_none()
                || args.tool.as_ref() == Some(&finding.target.tool)
                || args.tool == new_name())
    }));
    let line = |finding: &Finding| format!("  {}\n", printable(&finding.message()));
    let said = match chosen.len() {
        0 => "Nothing to accept.\n".to_owned(),
        number => format!(
            "Accepted {}:\n{}",
            count(number, "change"),
            String::from_iter(chosen.iter().map(|(_, finding)| line(finding)))
        ),
    };
    Ok((fixes::accept_all(workspace, chosen, args.reason.as_deref())?, said))
}

pub(super) fn run(args: &Args) -> Result<Status, Error> {
    let repo = open_repo_of(&args.paths)?;
    let mut sides = Request { base: args.base.as_deref(), ..Request::default() }.open(repo.clone())?;
    let mut errors = Vec::new();
    let selected = select(&args.paths, &mut sides, &mut errors);
    if let Some(error) = errors.pop() {
        return Err(error);
    }
    let is_wanted = |path: &str| args.paths.is_empty() || selected.iter().any(|name| is_under(path, name));
    let workspace = sides.workspace();
    let (change, mut said) = match args.prune {
        true => fixes::prune(&workspace, &is_wanted)
            .map(|(change, removed)| (change, format!("Deleted {}.\n", count(removed, "old acceptance"))))?,
        false => accept(args, &workspace, &is_wanted, &mut errors)?,
    };
    let sources =
        BTreeMap::from_iter(change.edits.keys().filter_map(|&file| Some((file, workspace.source(file)?))));
    write::apply(&repo.root, &change, |file| sources.get(&file).map_or("", |source| source.text()))?;
    said.extend(change.edits.keys().map(|file| format!("Wrote {}\n", printable(file.path()))));
    output::print(&said)?;
    errors.iter().for_each(output::complain);
    Ok(if errors.is_empty() { Status::Passed } else { Status::NotCompared })
}
