//! `toolwatch snapshot --all`.

use std::path::Path;

use super::baseline::Committed;
use super::{Args, compare, remark, save, show_stderr};
use crate::cli::Status;
use crate::error::{Error, ErrorKind};
use crate::git::current_settings;
use crate::git::{real_path, root_of};
use crate::report::Report;
use crate::settings::FILE_NAME;
use crate::snapshot::{ConfigFiles, Declared, Failure, Snapshot, SnapshotFile, snapshot_each};
use crate::text::count;

type Servers = Vec<Result<Declared, Error>>;

fn no_servers() -> Error {
    let example = "`servers: [{from: .mcp.json, into: tools/}]`";
    Error::new(ErrorKind::Settings, format!("no server is declared; add one, such as {example}"))
        .in_file(FILE_NAME)
}

/// Asks every server, and prints a line for each as it ends: the one that `answered` gives, or the
/// error. Gives the errors with their servers' positions, in that order.
fn ask_each(
    args: &Args,
    files: &ConfigFiles<'_>,
    servers: &Servers,
    mut answered: impl FnMut(usize, &SnapshotFile, &Snapshot) -> Result<String, Error>,
) -> Vec<(usize, Error)> {
    let (mut ended, mut errors) = (0, Vec::new());
    let mut progress = |index: usize, outcome: Result<String, Error>| {
        ended += 1;
        let line = outcome.as_ref().map_or_else(Error::to_string, String::clone);
        remark(&format!("[{ended}/{}] {line}", servers.len()));
        errors.extend(outcome.err().map(|error| (index, error)));
    };
    remark(&format!("Asking {}.", count(servers.len(), "server")));
    let mut ready = Vec::new();
    for (index, declared) in servers.iter().enumerate() {
        let prepare = |declared: &Declared| {
            Ok((
                (index, SnapshotFile::open_declared(files.root, &declared.snapshot)?),
                declared.server(files)?,
            ))
        };
        match declared.as_ref().map_err(Error::clone).and_then(prepare) {
            Ok(server) => ready.push(server),
            Err(error) => progress(index, Err(error)),
        }
    }
    let error_of = |failure: &Failure| Error::new(ErrorKind::Io, &failure.cause);
    let run = snapshot_each(ready, args.timeout, |(index, file), outcome| match outcome {
        Ok(snapshot) => progress(index, answered(index, &file, &snapshot)),
        Err(failure) => {
            progress(index, Err(error_of(&failure).in_file(&file.name)));
            show_stderr(&failure.stderr);
        }
    });
    if let Err(failure) = run {
        progress(servers.len(), Err(error_of(&failure)));
    }
    errors.sort_by_key(|&(index, _)| index);
    errors
}

fn refresh(args: &Args, files: &ConfigFiles<'_>, servers: &Servers) -> Result<Status, Error> {
    let mut created = Vec::new();
    let errors = ask_each(args, files, servers, |_, file, snapshot| {
        created.extend(file.stored.is_none().then(|| file.name.clone()));
        save(file, snapshot)
    });
    if !errors.is_empty() {
        let failed = format!("{} of {} failed", errors.len(), count(servers.len(), "server"));
        return Err(Error::new(ErrorKind::Io, format!("{failed}; a failed server's file is left as it was")));
    }
    // pre-commit stops a commit for a file that a hook changed, but does not see a new one.
    if !created.is_empty() && std::env::var_os("PRE_COMMIT").is_some() {
        remark(&format!("Add {} to git, and commit again.", created.join(", ")));
        return Ok(Status::Failed);
    }
    Ok(Status::Passed)
}

/// One server's answer beside its file.
struct Checked {
    /// The file, if it is out of date.
    outdated: Option<String>,
    report: Report,
}

fn check_one(args: &Args, root: &Path, file: &SnapshotFile, live: &Snapshot) -> Result<Checked, Error> {
    let outdated = Some(file.name.clone());
    let Some(stored) = &file.stored else { return Ok(Checked { outdated, report: Report::default() }) };
    let (report, outcome) = compare(&args.gate, (&root.join(&file.name), &file.name), stored, live);
    outcome.map(|()| Checked { outdated: outdated.filter(|_| !live.is_stored_in(stored.text())), report })
}

fn append(all: &mut Report, mut one: Report) {
    one.changes.iter_mut().for_each(|change| _ = change.labels.get_or_insert_with(|| one.labels.clone()));
    all.changes.extend(one.changes);
    all.notes.extend(one.notes);
    all.tools_old += one.tools_old;
    all.tools_new += one.tools_new;
    all.files_compared += one.files_compared;
}

/// `current` are the servers of the work tree. With a baseline, its servers are asked in their place.
fn check(args: &Args, root: &Path, current: &Servers, baseline: Option<&Committed>) -> Result<Status, Error> {
    let read = |path: &str| baseline.map_or(Ok(None), |baseline| baseline.read(path));
    let files = ConfigFiles { root, committed: baseline.is_some().then_some(&read) };
    let committed = baseline.map(|baseline| Ok(files.declared(&baseline.settings()?.servers))).transpose()?;
    let servers = committed.as_ref().unwrap_or(current);
    if servers.is_empty() && current.is_empty() {
        return Err(no_servers());
    }
    let is_redeclared = |index: usize| servers.get(index).is_some_and(|server| !current.contains(server));
    let mut checked = Vec::new();
    let errors = ask_each(args, &files, servers, |index, file, live| {
        // An upgrade changes a declaration and its snapshot together. The old server cannot vouch for
        // the new file, but must still match the old one.
        if is_redeclared(index) && read(&file.name)?.is_some_and(|old| live.is_stored_in(&old)) {
            return Ok(format!("The baseline's copy of {} is up to date.", file.name));
        }
        let one = check_one(args, root, file, live)?;
        let verdict = match (&file.stored, &one.outdated) {
            (None, _) => "is missing",
            (_, Some(_)) => "is out of date",
            (_, None) => "is up to date",
        };
        checked.push((index, one));
        Ok(format!("{} {verdict}.", file.name))
    });
    checked.sort_by_key(|&(index, _)| index);

    let mut report = Report { baseline: "the live servers".to_owned(), ..Report::default() };
    for (index, error) in errors {
        match is_redeclared(index) {
            // Otherwise nobody could move a server, or remove a dead one.
            true => report
                .notes
                .push(format!("the baseline's server, which this change replaces, failed: {error}")),
            false => report.errors.push(error),
        }
    }
    let mut is_outdated = false;
    for (_, one) in checked {
        append(&mut report, one.report);
        if let Some(name) = one.outdated {
            is_outdated = true;
            report.notes.push(format!("{name} is out of date; run `toolwatch snapshot --all` and commit it"));
        }
    }
    for declared in current.iter().filter(|declared| !servers.contains(declared)) {
        match declared {
            Ok(new) => report.notes.push(format!(
                "the server of {} is not the baseline's, so it is not asked until this change lands",
                new.snapshot
            )),
            Err(error) => report.errors.push(error.clone()),
        }
    }
    Ok(match args.gate.finish(report, Ok(()))? {
        Status::Passed if is_outdated => Status::Failed,
        status => status,
    })
}

pub(super) fn run(args: &Args) -> Result<Status, Error> {
    let here = real_path(Path::new("."));
    let root = root_of(&here).unwrap_or(&here);
    let files = ConfigFiles { root, committed: None };
    let settings = args
        .gate
        .config
        .as_deref()
        .map(crate::cli::sides::named_settings)
        .transpose()
        .transpose()
        .unwrap_or_else(|| current_settings(root));
    let servers = settings.map(|settings| files.declared(&settings.servers));
    if !args.check {
        let servers = servers?;
        return if servers.is_empty() { Err(no_servers()) } else { refresh(args, &files, &servers) };
    }
    let checked = servers.and_then(|servers| {
        let baseline = args.base.as_deref().map(|base| Committed::open(root, base)).transpose()?;
        check(args, root, &servers, baseline.as_ref())
    });
    checked.or_else(|error| args.gate.finish(Report::default(), Err(error)))
}
