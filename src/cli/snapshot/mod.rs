//! `toolwatch snapshot`.

mod all;
mod baseline;
mod check_all;
mod unrefreshed;

pub(super) use unrefreshed::add_unrefreshed_snapshots;

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::gate::Gate;
use super::{Status, diff, output};
use crate::dialects::ToolFile;
use crate::error::{Error, ErrorKind};
use crate::files::Source;
use crate::report::Report;
use crate::rules::Rule;
use crate::settings::Settings;
use crate::snapshot::{Endpoint, Launch, Server, Snapshot, SnapshotFile, Transport};
use crate::text::{count, printable};

const LIVE_NAME: &str = "live server";

#[derive(clap::Args)]
#[command(
    override_usage = "toolwatch snapshot [OPTIONS] (--all | --url <URL> | -- <COMMAND>...)",
    group(clap::ArgGroup::new("snapshots").args(["output", "all"])),
    // An outdated file is mended by a new snapshot, so the report should ask for no acceptance.
    mut_arg("fail_on", |option| option.default_value_if("all", "true", "none")),
    mut_group("Gate", |options| options.requires("check")),
    after_help = "Examples:
  toolwatch snapshot --all
  toolwatch snapshot --all --check
  toolwatch snapshot -o tools.yaml -- python server.py
  toolwatch snapshot -o tools.json --url https://example.com/mcp -H \"Authorization: Bearer $TOKEN\"
  toolwatch snapshot -o tools.yaml --check --fail-on risky -- python server.py"
)]
pub(super) struct Args {
    /// Every server under `servers` in .toolwatch.yaml, each with its own file
    #[arg(long, conflicts_with_all = ["url", "header", "command", "tool", "fail_on"])]
    all: bool,
    /// The snapshot: a .yaml, .yml or .json file [default: YAML on standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The server's streamable HTTP endpoint
    #[arg(long, conflicts_with = "command")]
    url: Option<String>,
    /// Send this with every request, as 'Name: value'. Can be repeated
    #[arg(short = 'H', long, conflicts_with = "command")]
    header: Vec<String>,
    /// Give up after this long, the server's start included
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    timeout: Duration,
    /// Compare the server with the file, and write nothing. With --all, any difference fails
    #[arg(long, requires = "snapshots")]
    check: bool,
    /// With --all --check: start the servers as the merge base of this revision and HEAD declares them
    #[arg(long, value_name = "REV", requires = "check", conflicts_with_all = ["output", "config"])]
    base: Option<String>,
    /// The command that starts a stdio server
    #[arg(last = true)]
    command: Vec<OsString>,
    #[command(flatten, next_help_heading = "With --check")]
    gate: Gate,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("give a number of seconds above 0")
}

/// Standard output is for the snapshot or the report.
fn remark(line: &str) {
    let _ = writeln!(std::io::stderr(), "{}", printable(line));
}

/// The server that the command line names.
fn named_server(args: &Args) -> Result<Server, Error> {
    if let Some(url) = &args.url {
        let endpoint =
            Endpoint::new(url, &args.header).map_err(|cause| Error::new(ErrorKind::Usage, cause))?;
        return Ok(Server::new(Transport::Http(endpoint)));
    }
    let Some((program, arguments)) = args.command.split_first() else {
        let cause = "name the server: `--url URL`, `-- COMMAND` to start it, or `--all` for the settings'";
        return Err(Error::new(ErrorKind::Usage, cause));
    };
    let launch = Launch { program: program.clone(), arguments: arguments.to_vec(), ..Launch::default() };
    Ok(Server::new(Transport::Stdio(launch)))
}

/// If the server fails, `stderr` gets the end of what it logged.
fn take_snapshot(args: &Args, stderr: &mut String) -> Result<Snapshot, Error> {
    named_server(args)?.snapshot(args.timeout).map_err(|failure| {
        *stderr = failure.stderr;
        Error::new(ErrorKind::Server, failure.cause)
    })
}

fn show_stderr(stderr: &str) {
    if stderr.is_empty() {
        return;
    }
    remark("The end of the server's stderr:");
    for line in stderr.lines() {
        remark(&format!("  | {line}"));
    }
}

fn warn_of_refused_lists(snapshot: &Snapshot, name: &str) {
    for list in &snapshot.refused {
        remark(&format!("warning: {name} has no `{}`: {}", list.key, list.cause));
    }
}

/// Says what a client would refuse. No later check would, since a first snapshot is compared with nothing.
fn warn_of_invalid_schemas(snapshot: &Snapshot, name: &str) {
    const SHOWN: usize = 5;
    let report = crate::compare_files([], [("live.json", snapshot.to_json())], &Settings::default());
    let invalid = report
        .changes
        .iter()
        .filter(|change| matches!(change.rule, Rule::InvalidSchema | Rule::ProviderRejects));
    let invalid = Vec::from_iter(invalid);
    for change in invalid.iter().take(SHOWN) {
        remark(&format!("warning: {name} has an invalid schema: {}: {}", change.tool, change.summary));
    }
    if invalid.len() > SHOWN {
        remark(&format!(
            "warning: and {} more; a generator may have emptied the schemas",
            invalid.len() - SHOWN
        ));
    }
}

/// "3 tools", or "3 tools, 1 prompt, 2 resources".
fn describe_contents(snapshot: &Snapshot) -> String {
    let mut parts = vec![count(snapshot.count("tools"), "tool")];
    for (key, noun) in
        [("prompts", "prompt"), ("resources", "resource"), ("resourceTemplates", "resource template")]
    {
        if snapshot.count(key) > 0 {
            parts.push(count(snapshot.count(key), noun));
        }
    }
    parts.join(", ")
}

/// Gives a line that says what it did.
fn save(file: &SnapshotFile, snapshot: &Snapshot) -> Result<String, Error> {
    file.ensure_covered_by(snapshot)?;
    warn_of_refused_lists(snapshot, &file.name);
    warn_of_invalid_schemas(snapshot, &file.name);
    let contents = describe_contents(snapshot);
    let is_changed = file.save(snapshot)?;
    if is_changed {
        return Ok(format!("Wrote {contents} to {}.", file.name));
    }
    Ok(format!("{} is up to date, with {contents}.", file.name))
}

fn write(args: &Args, path: &Path, stderr: &mut String) -> Result<Status, Error> {
    let file = SnapshotFile::open(path)?;
    file.ensure_replaceable()?;
    remark(&save(&file, &take_snapshot(args, stderr)?)?);
    Ok(Status::Passed)
}

fn print(args: &Args, stderr: &mut String) -> Result<Status, Error> {
    let live = take_snapshot(args, stderr)?;
    warn_of_refused_lists(&live, "the snapshot");
    warn_of_invalid_schemas(&live, "the server");
    output::print(&live.to_yaml())?;
    Ok(Status::Passed)
}

/// The changes from the file at `path`, which reports call `name`, to the server's answer.
fn compare(
    gate: &Gate,
    path: &Path,
    name: &str,
    stored: &Source,
    live: &Snapshot,
) -> (Report, Result<(), Error>) {
    let live = Source::new(live.to_json(), "live.json");
    let (mut report, outcome) = diff::compare(gate, (stored, name), (&live, LIVE_NAME), path);
    // An annotation needs a file that exists, and the lines of the server's answer are not its lines.
    for change in &mut report.changes {
        change.file = Some(name.to_owned());
        change.tool_file = Some(name.to_owned());
        change.location = None;
    }
    (report, outcome)
}

/// The file at `path`, and the server's answer. The server is started only if the file can be compared.
fn both_sides(args: &Args, path: &Path, stderr: &mut String) -> Result<(Source, Snapshot), Error> {
    let file = SnapshotFile::open(path)?;
    let missing =
        Error::new(ErrorKind::Usage, "no such file; run without --check to write it").in_file(&file.name);
    let Some(stored) = &file.stored else { return Err(missing) };
    ToolFile::read(stored, false).map_err(|error| error.in_file(&file.name))?;
    let live = take_snapshot(args, stderr)?;
    file.ensure_covered_by(&live)?;
    Ok((file.stored.ok_or(missing)?, live))
}

fn check(args: &Args, path: &Path, stderr: &mut String) -> Result<Status, Error> {
    let name = path.to_string_lossy();
    let (report, outcome) = match both_sides(args, path, stderr) {
        Ok((stored, live)) => compare(&args.gate, path, &name, &stored, &live),
        Err(error) => (Report { baseline: name.to_string(), ..Report::default() }, Err(error)),
    };
    let status = args.gate.finish(report, outcome)?;
    if status == Status::Failed {
        remark(&format!("To bring {name} up to date, run this again without --check."));
    }
    Ok(status)
}

pub(super) fn run(args: &Args) -> Result<Status, Error> {
    if args.all {
        return all::run(args);
    }
    let mut stderr = String::new();
    let outcome = match &args.output {
        Some(path) if args.check => check(args, path, &mut stderr),
        Some(path) => write(args, path, &mut stderr),
        None => print(args, &mut stderr),
    };
    if stderr.is_empty() {
        return outcome;
    }
    // The error is one line, and goes before the many that explain it.
    if let Err(error) = &outcome {
        output::complain(error);
    }
    show_stderr(&stderr);
    Ok(Status::NotCompared)
}
