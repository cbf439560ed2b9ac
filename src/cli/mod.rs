//! The commands. Public only for the binary: nothing here is part of the library's API.

mod accept;
mod audit;
mod changelog;
mod check;
mod completions;
mod demo;
mod diff;
mod explain;
mod gate;
mod hook;
mod list;
mod log;
mod lsp;
mod output;
mod references;
mod rename;
mod sides;
mod snapshot;
mod update_references;
mod write;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::Error;
use crate::limits::STACK_BYTES;

const EXAMPLES: &str = "\
Examples:
  toolwatch demo                        See it work, in a scratch repository
  toolwatch audit                       What is wrong with my tools today?
  toolwatch check                       What have I changed since HEAD?
  toolwatch check --base origin/main    Gate a pull request
  toolwatch diff old.yaml new.json      Compare any two files
  toolwatch snapshot -o t.yaml -- CMD   Write down a live MCP server's tools
  toolwatch rename TOOL --to NEW        Rename it in prompts, lists and evals too
  toolwatch changelog v1.0.0..HEAD      Release notes, and the version bump
  toolwatch log TOOL                    When did it change, and who did it?
  toolwatch list                        Which tools does it see here?
  toolwatch explain param-renamed       Why a change matters, and the safe way

Exit status: 0 passed, 1 a change that reaches --fail-on, 2 could not compare.";

/// Catch breaking changes to LLM tool definitions, as you type and in CI.
#[derive(Parser)]
#[command(name = "toolwatch", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Compare the work tree, the index or a commit with HEAD or another revision
    Check(check::Args),
    /// Find what is wrong with the tools and allow-lists as they are now, with no baseline
    Audit(audit::Args),
    /// Compare two tool files
    #[command(visible_alias = "schema-watch")]
    Diff(diff::Args),
    /// Write a live MCP server's tools to a file to commit, or check the server against that file
    Snapshot(snapshot::Args),
    /// Write an acceptance for each breaking and risky change, or delete the old ones
    Accept(accept::Args),
    /// Write release notes for the tools, and say which version bump they call for
    Changelog(changelog::Args),
    /// Show the commits that changed a tool or a parameter, across moves and renames
    Log(log::Args),
    /// List every place that names a tool or one of its parameters
    References(references::Args),
    /// Rename a tool or a parameter, in its declaration and wherever it is mentioned
    Rename(rename::Args),
    /// Give the new name to every place that still has the old name of a renamed tool or parameter
    UpdateReferences(update_references::Args),
    /// Show the tools that are recognised, to find out why a file is quiet
    List(list::Args),
    /// Explain one rule, or list them all
    Explain(explain::Args),
    /// Make a scratch repository with a breaking edit in it, and show the findings
    Demo(demo::Args),
    /// Run the language server on standard input and output
    Lsp(lsp::Args),
    /// Tell Claude Code or Cursor what its edits broke. Reads a hook's event from standard input
    Hook,
    /// Print a shell's completion script
    Completions(completions::Args),
}

/// How a command ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Passed = 0,
    Failed = 1,
    NotCompared = 2,
}

fn run(command: Command) -> Result<Status, Error> {
    match command {
        Command::Check(args) => check::run(&args),
        Command::Audit(args) => audit::run(&args),
        Command::Diff(args) => diff::run(&args),
        Command::Snapshot(args) => snapshot::run(&args),
        Command::Accept(args) => accept::run(&args),
        Command::Changelog(args) => changelog::run(&args),
        Command::Log(args) => log::run(&args),
        Command::References(args) => references::run(&args),
        Command::Rename(args) => rename::run(&args),
        Command::UpdateReferences(args) => update_references::run(&args),
        Command::List(args) => list::run(&args),
        Command::Explain(args) => explain::run(&args),
        Command::Demo(args) => demo::run(&args),
        Command::Lsp(args) => lsp::run(&args),
        Command::Hook => hook::run(),
        Command::Completions(args) => completions::run(&args),
    }
}

pub fn main() -> ExitCode {
    let command = Cli::parse().command;
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let status = run(command).unwrap_or_else(|error| {
            output::complain(&error);
            Status::NotCompared
        });
        // Quicker than taking the thread down first.
        std::process::exit(status as i32)
    });
    // A panic must not look like a finding, or like a pass.
    let _ = worker.map(std::thread::JoinHandle::join);
    ExitCode::from(Status::NotCompared as u8)
}
