//! `toolwatch rename`.

use super::references::{Name, Row, Search};
use super::{Status, output, write};
use crate::error::Error;
use crate::index::MentionKind;
use crate::text::{count, printable};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolwatch rename find_parcel --to track_parcel
  toolwatch rename execute_sql database --to db --dry-run

Strings in source code, cassettes and streamed calls are listed, and not edited.")]
pub(super) struct Args {
    #[command(flatten)]
    name: Name,
    /// The new name
    #[arg(long, value_name = "NEW")]
    to: String,
    /// List the edits, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn run(args: &Args) -> Result<Status, Error> {
    let Search { root, files, settings, found } = args.name.search()?;
    let change = found.rename(&args.to, false, &files, &settings)?;
    if !args.dry_run {
        write::apply(&root, &change, |file| found.sources[&file].text())?;
    }
    let rows = Row::of(&found);
    let list = |is_listed: &dyn Fn(&Row) -> bool| -> String {
        rows.iter().filter(|row| is_listed(row)).map(|row| format!("  {}", row.render())).collect()
    };
    let is_code = |row: &Row| row.mention.kind == MentionKind::Code;
    let done = printable(&format!(
        "{} `{}` to `{}`: {} in {}.",
        if args.dry_run { "Would rename" } else { "Renamed" },
        found.symbol.name(),
        args.to,
        count(change.edits.values().map(Vec::len).sum(), "place"),
        count(change.edits.len(), "file"),
    ));
    let sections = [
        (done.as_str(), list(&|row| !is_code(row) && !row.mention.is_recording)),
        ("Left in source code, for you to edit:", list(&is_code)),
        ("Left in recordings, to be recorded again:", list(&|row| row.mention.is_recording)),
    ];
    let filled = sections.iter().filter(|(_, rows)| !rows.is_empty());
    let text: String = filled.map(|(heading, rows)| format!("{heading}\n{rows}\n")).collect();
    output::print(&format!(
        "{text}Callers outside this repository still use the old name, so `toolwatch check` reports the rename.\n"
    ))?;
    Ok(Status::Passed)
}
