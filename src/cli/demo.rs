//! `toolwatch demo`.

use std::path::{Path, PathBuf};

use super::{Status, check, output};
use crate::error::{Error, ErrorKind};
use crate::git::{Repo, real_path};
use crate::report::Report;

const FILE: &str = "tools.yaml";
const COMMITTED: &str = include_str!("demo.yaml");
const PROMPT: (&str, &str) = (
    "prompt.md",
    "You help a shop's customers.\n\nTo look up an order, call `execute_sql` with `database` set to `orders`.\n",
);

/// An edit that looks like tidying up.
const EDITS: [(&str, &str); 6] = [
    ("version: 1.4.0", "version: 1.5.0"),
    ("database: #", "db: #"),
    ("[database, query]", "[db, query]"),
    (" ONLY after the customer confirms.", ""),
    ("[damaged, late, unwanted]", "[damaged, late]"),
    ("parcel_id: {type: string}", "parcel_id: {type: string}\n        language: {type: string}"),
];

#[derive(clap::Args)]
pub(super) struct Args {
    /// A new or empty folder [default: a temporary one]
    dir: Option<PathBuf>,
}

/// Commits the tools and the prompt to a new repository, then edits the tools on disk.
fn create(folder: &Path) -> Result<(), Box<dyn std::error::Error>> {
    let repo = git2::Repository::init(folder)?;
    let mut index = repo.index()?;
    for (path, text) in [(FILE, COMMITTED), PROMPT] {
        std::fs::write(folder.join(path), text)?;
        index.add_path(Path::new(path))?;
    }
    index.write()?;
    let author = git2::Signature::now("toolwatch demo", "demo@example.com")?;
    repo.commit(
        Some("HEAD"),
        &author,
        &author,
        "Declare the tools",
        &repo.find_tree(index.write_tree()?)?,
        &[],
    )?;
    let edited = EDITS.iter().fold(COMMITTED.to_owned(), |text, (from, to)| text.replace(from, to));
    Ok(std::fs::write(folder.join(FILE), edited)?)
}

pub(super) fn run(args: &Args) -> Result<Status, Error> {
    let failure =
        |cause: &dyn std::fmt::Display| Error::new(ErrorKind::Io, format!("cannot make the demo: {cause}"));
    let folder = match &args.dir {
        Some(folder) => folder.clone(),
        None => tempfile::Builder::new().prefix("toolwatch-demo-").tempdir().map_err(|e| failure(&e))?.keep(),
    };
    if folder.exists() && !folder.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
        let message = format!("cannot make the demo: {} is not an empty folder", folder.display());
        return Err(Error::new(ErrorKind::Usage, message));
    }
    create(&folder).map_err(|error| failure(&error))?;

    let folder = real_path(&folder);
    let mut report = Report::default();
    check::check(&check::Args::default(), Repo::open(&folder)?, &mut report)?;
    let cards = report.render_terminal(output::width(), output::wants_color(clap::ColorChoice::Auto));
    let (folder, file) = (folder.display(), folder.join(FILE));
    output::print(&format!(
        "Committed {FILE} and a prompt in {folder}, then edited the tools.\n`toolwatch check` there says:\n\n{cards}\n\
         With the editor plugin set up (see the README), these show as you type, each with a Revert:\n\n  \
         nvim {0}\n  code {folder} {0}\n",
        file.display()
    ))?;
    Ok(Status::Passed)
}
