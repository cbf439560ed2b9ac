//! `toolwatch rename`.

use super::references::{SymbolArgs, mention_list};
use super::{Status, output, write};
use crate::analysis::CodeTools;
use crate::error::Error;
use crate::files::FileTree;
use crate::index::OtherMatches;
use crate::text::count;

/// An ordinary word may match in every file, so the list of other matches is cut.
const MAX_OTHER_FILES: usize = 30;
const MAX_OTHER_LINES: usize = 10;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolwatch rename find_parcel --to track_parcel
  toolwatch rename execute_sql database --to db --dry-run

It edits what surely means this tool, and lists every other match.")]
pub(super) struct Args {
    #[command(flatten)]
    symbol: SymbolArgs,
    /// The new name
    #[arg(long, value_name = "NEW")]
    to: String,
    /// Also edit strings in source code, and the other places that are listed with `?`
    #[arg(long)]
    unsure: bool,
    /// List the edits, and write nothing
    #[arg(long)]
    dry_run: bool,
}

fn render_others(others: &[OtherMatches]) -> String {
    if others.is_empty() {
        return String::new();
    }
    let mut text = "Other matches, left as they are:\n".to_owned();
    for other in others.iter().take(MAX_OTHER_FILES) {
        text += &mention_list::render_other(other, MAX_OTHER_LINES);
    }
    if others.len() > MAX_OTHER_FILES {
        let more = count(others.len() - MAX_OTHER_FILES, "more file");
        text += &format!("  and {more}; before a rename, `toolwatch references --all` lists them all\n");
    }
    text + "\n"
}

pub(super) fn run(args: &Args) -> Result<Status, Error> {
    let search = args.symbol.search()?;
    let found = &search.found;
    let read_code = |files: &dyn FileTree| Ok(CodeTools::of(files, &search.settings)?.for_search());
    let change = found.rename(
        &args.to,
        args.unsure,
        &search.files,
        &*search.committed,
        &search.settings,
        &read_code,
    )?;
    let others = search.other_matches()?;
    if !args.dry_run {
        write::apply(&search.repo.root, &change, |file| found.sources[&file].text())?;
    }
    let heading = format!(
        "{} `{}` to `{}`: {} in {}.",
        if args.dry_run { "Would rename" } else { "Renamed" },
        found.symbol.name(),
        args.to,
        count(change.edits.values().map(Vec::len).sum(), "place"),
        count(change.edits.len(), "file"),
    );
    let mut text = mention_list::render_outcome(&heading, &search.rows(), args.unsure);
    text += &render_others(&others);
    text +=
        "Callers outside this repository still use the old name, so `toolwatch check` reports the rename.\n";
    output::print(&text)?;
    Ok(Status::Passed)
}
