//! `toolwatch diff`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Status;
use super::gate::Gate;
use crate::analysis::{Source, Versions};
use crate::compare::analyse_pair;
use crate::error::{Error, ErrorKind};
use crate::limits::STACK_BYTES;
use crate::report::Report;
use crate::workspace::{cannot_read, read_from};

/// Compare two tool files
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolwatch diff v1.yaml v2.yaml --fail-on risky
  git show main:tools.json | toolwatch diff - tools.json --format json")]
pub(super) struct Args {
    /// The old file, or - for standard input
    old: PathBuf,
    /// The new file, or - for standard input
    new: PathBuf,
    #[command(flatten)]
    gate: Gate,
}

fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn name_of(path: &Path) -> String {
    if is_stdin(path) { "stdin".to_owned() } else { path.to_string_lossy().into_owned() }
}

/// Pipes count as files here, for `<(git show …)`.
fn read(path: &Path) -> Source {
    let read = match is_stdin(path) {
        true => read_from(std::io::stdin().lock(), ""),
        false => std::fs::File::open(path).and_then(|file| read_from(file, &name_of(path))),
    };
    read.unwrap_or_else(|error| Source::unreadable(cannot_read(&error), String::new()))
}

/// Each on a core of its own. A source keeps its result, and without a thread it is parsed when it is needed.
fn parse_both(old: &Source, new: &Source) {
    std::thread::scope(|scope| {
        let _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || old.parsed());
        let _ = new.parsed();
    });
}

pub(super) fn run(args: &Args) -> Result<Status, Error> {
    if is_stdin(&args.old) && is_stdin(&args.new) {
        return Err(Error::new(ErrorKind::Io, "only one side can be standard input"));
    }
    crate::validate::warm_up();
    let (old, new) = (read(&args.old), read(&args.new));
    parse_both(&old, &new);
    let (report, outcome) =
        compare(&args.gate, (&old, &name_of(&args.old)), (&new, &name_of(&args.new)), &args.new);
    args.gate.finish(report, outcome)
}

/// Reports on two named texts. `accepted_for` is the file that acceptances in the settings name.
pub(super) fn compare(
    gate: &Gate,
    (old, old_name): (&Source, &str),
    (new, new_name): (&Source, &str),
    accepted_for: &Path,
) -> (Report, Result<(), Error>) {
    let short = |name: &str| {
        Path::new(name).file_name().map_or(name.to_owned(), |n| n.to_string_lossy().into_owned())
    };
    let labels = Some((short(old_name), short(new_name))).filter(|(old, new)| old != new);
    let labels = labels.unwrap_or((old_name.to_owned(), new_name.to_owned()));
    let mut report = Report { baseline: old_name.to_owned(), labels, ..Report::default() };
    let mut fill = || {
        let (policy, path) = gate.local_policy(accepted_for)?;
        let old = old.parsed().map_err(|error| error.in_file(old_name))?;
        let new = new.parsed().map_err(|error| error.in_file(new_name))?;
        let analysis = analyse_pair(Versions::new(&path, Some(old), Some(new)), &Arc::new(policy))
            .map_err(|error| error.in_file(new_name))?;
        if !gate.finds_tool_in(&analysis) {
            return Err(gate.unknown_tool());
        }
        report.add(&analysis);
        for change in &mut report.changes {
            change.settings_path = change.file.replace(new_name.to_owned());
        }
        Ok(())
    };
    let outcome = fill();
    (report, outcome)
}
