//! `toolwatch snapshot --all`.

use std::path::Path;

use super::{Args, check_all, remark, save, show_stderr};
use crate::cli::Status;
use crate::cli::sides::named_settings;
use crate::error::{Error, ErrorKind};
use crate::git::{current_settings, real_path, root_of};
use crate::report::Report;
use crate::settings::FILE_NAME;
use crate::snapshot::{ConfigFiles, DeclaredServer, Server, Snapshot, SnapshotFile, snapshot_each};
use crate::text::count;

/// Each server, or what is wrong with its declaration.
pub(super) type Servers = Vec<Result<DeclaredServer, Error>>;

pub(super) fn no_servers() -> Error {
    let example = "`servers: [{from: .mcp.json, into: tools/}]`";
    Error::new(ErrorKind::Settings, format!("no server is declared; add one, such as {example}"))
        .in_file(FILE_NAME)
}

/// Prints a numbered line for each server as it ends, and keeps the errors.
struct Progress {
    total: usize,
    ended: usize,
    /// Each with its server's position.
    errors: Vec<(usize, Error)>,
}

impl Progress {
    fn report(&mut self, position: usize, outcome: Result<String, Error>) {
        self.ended += 1;
        let number = format!("[{}/{}]", self.ended, self.total);
        match outcome {
            Ok(line) => remark(&format!("{number} {line}")),
            Err(error) => {
                remark(&format!("{number} {error}"));
                self.errors.push((position, error));
            }
        }
    }
}

fn prepare(
    declared: &Result<DeclaredServer, Error>,
    files: &ConfigFiles<'_>,
) -> Result<(SnapshotFile, Server), Error> {
    let declared = declared.as_ref().map_err(Error::clone)?;
    let file = SnapshotFile::open_declared(files.root, &declared.snapshot)?;
    Ok((file, declared.server(files)?))
}

/// Asks every server. `on_answer` gets its position, its file and its answer, and gives the line to print.
/// Gives the errors with their servers' positions, in that order.
pub(super) fn ask_each(
    args: &Args,
    files: &ConfigFiles<'_>,
    servers: &Servers,
    mut on_answer: impl FnMut(usize, &SnapshotFile, &Snapshot) -> Result<String, Error>,
) -> Result<Vec<(usize, Error)>, Error> {
    remark(&format!("Asking {}.", count(servers.len(), "server")));
    let mut progress = Progress { total: servers.len(), ended: 0, errors: Vec::new() };
    let mut ready = Vec::new();
    for (position, declared) in servers.iter().enumerate() {
        match prepare(declared, files) {
            Ok((file, server)) => ready.push(((position, file), server)),
            Err(error) => progress.report(position, Err(error)),
        }
    }
    let run = snapshot_each(ready, args.timeout, |(position, file), outcome| match outcome {
        Ok(snapshot) => progress.report(position, on_answer(position, &file, &snapshot)),
        Err(failure) => {
            progress.report(position, Err(Error::new(ErrorKind::Server, failure.cause).in_file(&file.name)));
            show_stderr(&failure.stderr);
        }
    });
    run.map_err(|failure| Error::new(ErrorKind::Server, failure.cause))?;
    progress.errors.sort_by_key(|&(position, _)| position);
    Ok(progress.errors)
}

fn write_all(args: &Args, root: &Path) -> Result<Status, Error> {
    let servers = current_servers(args, root)?;
    if servers.is_empty() {
        return Err(no_servers());
    }
    let mut created = Vec::new();
    let errors = ask_each(args, &ConfigFiles { root, read_inside: None }, &servers, |_, file, snapshot| {
        if file.stored.is_none() {
            created.push(file.name.clone());
        }
        save(file, snapshot)
    })?;
    if !errors.is_empty() {
        let failed = format!("{} of {} failed", errors.len(), count(servers.len(), "server"));
        return Err(Error::new(
            ErrorKind::Server,
            format!("{failed}; a failed server's file is left as it was"),
        ));
    }
    // pre-commit stops a commit for a file that a hook changed, but does not see a new one.
    if !created.is_empty() && std::env::var_os("PRE_COMMIT").is_some() {
        remark(&format!("Add {} to git, and commit again.", created.join(", ")));
        return Ok(Status::Failed);
    }
    Ok(Status::Passed)
}

/// The servers that the work tree declares.
pub(super) fn current_servers(args: &Args, root: &Path) -> Result<Servers, Error> {
    let settings = match &args.gate.config {
        Some(config) => named_settings(config)?,
        None => current_settings(root)?,
    };
    Ok(ConfigFiles { root, read_inside: None }.declared(&settings.servers))
}

pub(super) fn run(args: &Args) -> Result<Status, Error> {
    let here = real_path(Path::new("."));
    let root = root_of(&here).unwrap_or(&here);
    if !args.check {
        return write_all(args, root);
    }
    match check_all::run(args, root) {
        // In a format for programs, the error belongs in the report.
        Err(error) => args.gate.finish(Report::default(), Err(error)),
        status => status,
    }
}
