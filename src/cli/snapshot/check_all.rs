//! `toolwatch snapshot --all --check`.

use std::path::Path;

use super::all::{Servers, ask_each, current_servers, no_servers};
use super::baseline::BaselineFiles;
use super::{Args, compare, warn_of_refused_lists};
use crate::change::Unread;
use crate::cli::Status;
use crate::error::Error;
use crate::git::read_file;
use crate::report::Report;
use crate::snapshot::{
    ConfigFiles, DeclarationEdit, Declarations, Snapshot, SnapshotFile, unrefreshed_snapshots,
};

/// One server's answer, compared with its file.
struct ServerCheck {
    file: String,
    is_up_to_date: bool,
    report: Report,
}

/// The report on all servers, and whether any snapshot has to be taken again.
struct Outcome {
    report: Report,
    has_outdated: bool,
}

fn check_server(
    args: &Args,
    root: &Path,
    file: &SnapshotFile,
    live: &Snapshot,
) -> Result<ServerCheck, Error> {
    file.ensure_covered_by(live)?;
    warn_of_refused_lists(live, &file.name);
    let Some(stored) = &file.stored else {
        return Ok(ServerCheck { file: file.name.clone(), is_up_to_date: false, report: Report::default() });
    };
    let (report, outcome) = compare(&args.gate, &root.join(&file.name), &file.name, stored, live);
    outcome?;
    Ok(ServerCheck { file: file.name.clone(), is_up_to_date: live.is_stored_in(stored.text()), report })
}

impl Outcome {
    fn add(&mut self, check: ServerCheck) {
        let report = &mut self.report;
        for mut change in check.report.changes {
            change.labels.get_or_insert_with(|| check.report.labels.clone());
            report.changes.push(change);
        }
        report.notes.extend(check.report.notes);
        report.unused += check.report.unused;
        report.tools_old += check.report.tools_old;
        report.tools_new += check.report.tools_new;
        report.files_compared += check.report.files_compared;
        if !check.is_up_to_date {
            self.has_outdated = true;
            let file = check.file;
            report.notes.push(format!("{file} is out of date; run `toolwatch snapshot --all` and commit it"));
        }
    }
}

/// Asks `asked`, whose configs `files` reads: the work tree's servers, or the baseline's in their place.
fn check_servers(
    args: &Args,
    files: &ConfigFiles<'_>,
    asked: &Servers,
    current: &Servers,
) -> Result<Outcome, Error> {
    if asked.is_empty() && current.is_empty() {
        return Err(no_servers());
    }
    let is_replaced = |position: usize| !current.contains(&asked[position]);
    let mut checks = Vec::new();
    let errors = ask_each(args, files, asked, |position, file, live| {
        // An upgrade changes a declaration and its snapshot together. The old server says nothing of the new
        // file, but must still match the old one.
        if let Some(read_baseline) = files.read_inside
            && is_replaced(position)
            && read_baseline(&file.name)?.is_some_and(|old| live.is_stored_in(&old))
        {
            return Ok(format!("The baseline's copy of {} is up to date.", file.name));
        }
        let check = check_server(args, files.root, file, live)?;
        let verdict = match &file.stored {
            None => "is missing",
            Some(_) if check.is_up_to_date => "is up to date",
            Some(_) => "is out of date",
        };
        checks.push((position, check));
        Ok(format!("{} {verdict}.", file.name))
    })?;

    let mut report = Report { baseline: "the live servers".to_owned(), ..Report::default() };
    for (position, error) in errors {
        if is_replaced(position) {
            // As an error, it would keep anyone from moving a server or removing a dead one.
            report.notes.push(format!("the baseline's server, which this change replaces, failed: {error}"));
        } else {
            report.errors.push(error);
        }
    }
    let mut outcome = Outcome { report, has_outdated: false };
    checks.sort_by_key(|&(position, _)| position);
    for (_, check) in checks {
        outcome.add(check);
    }
    Ok(outcome)
}

/// Starts only the servers that `base` declares, so that a change cannot choose which commands run.
fn check_against_baseline(args: &Args, root: &Path, base: &str, current: &Servers) -> Result<Outcome, Error> {
    let baseline = BaselineFiles::open(root, base)?;
    let read_baseline = |path: &str| baseline.read(path);
    let files = ConfigFiles { root, read_inside: Some(&read_baseline) };
    let asked = files.declared(&baseline.settings()?.servers);
    let mut outcome = check_servers(args, &files, &asked, current)?;

    for declared in current.iter().filter(|declared| !asked.contains(declared)) {
        match declared {
            Ok(server) => outcome.report.notes.push(format!(
                "the server of {} is not the baseline's, so it is not asked until this change lands",
                server.snapshot
            )),
            Err(error) => outcome.report.errors.push(error.clone()),
        }
    }
    let read_current =
        |path: &str| Ok(read_file(&root.join(path), path)?.map(|source| source.text().to_owned()));
    let old = Declarations { servers: &asked, read: &read_baseline };
    let new = Declarations { servers: current, read: &read_current };
    for snapshot in unrefreshed_snapshots(&old, &new)? {
        match snapshot.edit {
            DeclarationEdit::Version { .. } => outcome.has_outdated = true,
            // It still matches the baseline's server. Whether it may stay is for `check` to say.
            DeclarationEdit::Dropped => {}
            // The note above says that the new server was not asked.
            DeclarationEdit::Other => continue,
        }
        outcome.report.unread.push(Unread { message: snapshot.message(), file: snapshot.file, edit: None });
    }
    Ok(outcome)
}

pub(super) fn run(args: &Args, root: &Path) -> Result<Status, Error> {
    let current = current_servers(args, root)?;
    let outcome = match &args.base {
        Some(base) => check_against_baseline(args, root, base, &current)?,
        None => check_servers(args, &ConfigFiles { root, read_inside: None }, &current, &current)?,
    };
    match args.gate.finish(outcome.report, Ok(()))? {
        Status::Passed if outcome.has_outdated => Ok(Status::Failed),
        status => Ok(status),
    }
}
