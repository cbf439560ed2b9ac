//! `toolwatch snapshot`.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::gate::Gate;
use super::{Status, diff, output};
use crate::analysis::Source;
use crate::error::{Error, ErrorKind};
use crate::report::Report;
use crate::snapshot::{Endpoint, Server, Snapshot, SnapshotFile};
use crate::text::{count, printable};

const LIVE_NAME: &str = "live server";

/// Write a live MCP server's tools to a file to commit, or check the server against that file
#[derive(clap::Args)]
#[command(
    override_usage = "toolwatch snapshot [OPTIONS] (--url <URL> | -- <COMMAND>...)",
    mut_group("Gate", |options| options.requires("check")),
    after_help = "Examples:
  toolwatch snapshot -o tools.yaml -- python server.py
  toolwatch snapshot -o tools.json --url https://example.com/mcp -H \"Authorization: Bearer $TOKEN\"
  toolwatch snapshot -o tools.yaml --check --fail-on risky -- python server.py"
)]
pub(super) struct Args {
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
    /// Compare the server with the file, and write nothing
    #[arg(long, requires = "output")]
    check: bool,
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

/// The server, and what errors call it. Its arguments are left out, since they can hold tokens.
fn server(args: &Args) -> Result<(Server, String), Error> {
    let usage = |cause: &str| Error::new(ErrorKind::Io, cause);
    match (&args.url, args.command.split_first()) {
        (Some(url), _) => {
            let endpoint = Endpoint::new(url, &args.header).map_err(|cause| usage(&cause))?;
            let origin = endpoint.origin();
            Ok((Server::Http(endpoint), origin))
        }
        (None, Some((program, arguments))) => {
            Ok((Server::Command(program.clone(), arguments.to_vec()), program.to_string_lossy().into_owned()))
        }
        (None, None) => Err(usage("name the server: `--url URL`, or `-- COMMAND` to start it")),
    }
}

fn take(args: &Args, stderr: &mut Vec<String>) -> Result<Snapshot, Error> {
    let (server, name) = server(args)?;
    server.snapshot(args.timeout).map_err(|failure| {
        *stderr = failure.stderr;
        Error::new(ErrorKind::Io, format!("{name}: {}", failure.cause))
    })
}

fn write(args: &Args, path: &Path, stderr: &mut Vec<String>) -> Result<Status, Error> {
    let file = SnapshotFile::open(path)?;
    let snapshot = take(args, stderr)?;
    let tools = count(snapshot.tool_count(), "tool");
    remark(&match file.save(&snapshot)? {
        true => format!("Wrote {tools} to {}.", file.name),
        false => format!("{} is up to date, with {tools}.", file.name),
    });
    Ok(Status::Passed)
}

fn check(args: &Args, path: &Path, stderr: &mut Vec<String>) -> Result<Status, Error> {
    let name = path.to_string_lossy();
    let sides = SnapshotFile::open(path).and_then(|file| {
        let missing = Error::new(ErrorKind::Io, "no such file; run without --check to write it");
        let stored = file.stored.ok_or(missing).and_then(|stored| stored.parsed().and(Ok(stored)));
        let stored = stored.map_err(|error| error.in_file(&name))?;
        Ok((stored, Source::new(take(args, stderr)?.to_json(), "live.json")))
    });
    let (mut report, outcome) = match sides {
        Ok((stored, live)) => diff::compare(&args.gate, (&stored, &name), (&live, LIVE_NAME), path),
        Err(error) => (Report { baseline: name.to_string(), ..Report::default() }, Err(error)),
    };
    // An annotation needs a file that exists, and the lines of the server's answer are not its lines.
    for change in &mut report.changes {
        (change.file, change.location) = (Some(name.to_string()), None);
    }
    let status = args.gate.finish(report, outcome)?;
    if status == Status::Failed {
        remark(&format!("To bring {name} up to date, run this again without --check."));
    }
    Ok(status)
}

pub(super) fn run(args: &Args) -> Result<Status, Error> {
    let mut stderr = Vec::new();
    let outcome = match &args.output {
        Some(path) if args.check => check(args, path, &mut stderr),
        Some(path) => write(args, path, &mut stderr),
        None => {
            take(args, &mut stderr).and_then(|live| output::print(&live.to_yaml())).map(|()| Status::Passed)
        }
    };
    if stderr.is_empty() {
        return outcome;
    }
    // The error is one line, and goes before the many that explain it.
    outcome.err().iter().for_each(output::complain);
    remark("The end of the server's stderr:");
    stderr.iter().for_each(|line| remark(&format!("  | {line}")));
    Ok(Status::NotCompared)
}
