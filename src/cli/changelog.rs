//! `toolwatch changelog`.

use std::path::Path;

use clap::ValueEnum;
use rustc_hash::FxHashMap;

use super::sides::{Request, open_repo};
use super::{Status, output};
use crate::acceptance::{Acceptance, split_word};
use crate::analysis::Witnesses;
use crate::change::Change;
use crate::error::{Error, ErrorKind};
use crate::git::{Baseline, Repo};
use crate::rules::{Rule, Severity};
use crate::settings::FILE_NAME;

#[derive(Clone, Copy, Default, ValueEnum)]
enum NotesFormat {
    #[default]
    Markdown,
    Json,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolwatch changelog v1.0.0..HEAD > notes.md
  toolwatch changelog v1.0.0..v2.0.0 -f json | jq -r .bump")]
pub(super) struct Args {
    /// Two revisions, as A..B. Without B, up to HEAD
    range: String,

    /// How to write the notes
    #[arg(short, long, value_enum, default_value_t, ignore_case = true)]
    format: NotesFormat,

    /// Take the settings from this file, in place of .toolwatch.yaml
    #[arg(long, value_name = "FILE")]
    config: Option<std::path::PathBuf>,
}

/// The acceptance on this line, whether it is a comment or an item of the settings.
fn acceptance_in(line: &str) -> Option<Acceptance> {
    if let Some((_, words)) = line.split_once("# toolwatch: accept ") {
        return Acceptance::parse(words).ok();
    }
    let [item]: [String; 1] = serde_yaml::from_str(line).ok()?;
    Acceptance::parse(split_word(&item)?.1).ok()
}

/// An acceptance may have been pruned since it was committed, and its reason is then only in the history.
fn add_pruned_reasons(repo: &Repo, range: &Baseline, changes: &mut [Change]) {
    let unexplained = Vec::from_iter(
        changes.iter_mut().filter(|change| change.severity >= Severity::Risky && change.accepted.is_none()),
    );
    let mut paths = Vec::from_iter(
        unexplained.iter().flat_map(|change| [&change.file, &change.tool_file]).flatten().cloned(),
    );
    if paths.is_empty() {
        return;
    }
    paths.push(FILE_NAME.to_owned());
    paths.sort_unstable();
    paths.dedup();
    let lines = repo.lines_added(range, &paths).unwrap_or_default();
    // The latest line comes first, and its reason wins.
    let mut reasons = FxHashMap::default();
    for acceptance in lines.iter().filter_map(|line| acceptance_in(line)) {
        reasons.entry(acceptance.target).or_insert(acceptance.reason);
    }
    for change in unexplained {
        change.accepted = reasons.get(&change.acceptance().target).cloned();
    }
}

pub(super) fn run(args: &Args) -> Result<Status, Error> {
    let (from, to) = args.range.split_once("..").unwrap_or((&args.range, ""));
    let to = match to.trim_start_matches('.') {
        "" => "HEAD",
        revision => revision,
    };
    if from.is_empty() {
        return Err(Error::new(ErrorKind::Usage, "name the last release too, as in `v1.0.0..HEAD`"));
    }
    let request = Request {
        base: Some(from),
        head: Some(to),
        is_exact: true,
        trusts_head: true,
        config: args.config.as_deref(),
        ..Request::default()
    };
    let sides = request.open(open_repo(Path::new("."))?)?;
    let (mut report, repo, range) = (sides.report(), sides.repo.clone(), sides.baseline.clone());
    let workspace = sides.workspace();
    report.add(&workspace, &workspace.check(Witnesses::Found));
    // A stale name in a prompt or a test is no change to the tools that are released.
    report.changes.retain(|change| !matches!(change.rule, Rule::StaleReference | Rule::CopyDiffers));
    add_pruned_reasons(&repo, &range, &mut report.changes);
    output::print(&match args.format {
        NotesFormat::Markdown => report.changelog_markdown(),
        NotesFormat::Json => report.changelog_json(),
    })?;
    // The notes list the errors too, but nobody sees those if they go into a file.
    if !output::is_terminal() {
        report.errors.iter().for_each(output::complain);
    }
    Ok(if report.errors.is_empty() { Status::Passed } else { Status::NotCompared })
}
