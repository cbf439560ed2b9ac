//! `toolwatch demo`.

use std::path::{Path, PathBuf};

use super::{Status, check, output};
use crate::error::{Error, ErrorKind};
use crate::git::{Repo, real_path};
use crate::report::Report;

/// A file of the demo's repository, with edits that look like tidying up.
struct DemoFile {
    path: &'static str,
    committed: &'static str,
    edits: &'static [(&'static str, &'static str)],
}

const FILES: [DemoFile; 3] = [
    DemoFile {
        path: "server.py",
        committed: include_str!("demo.py"),
        edits: &[(", branch: str = \"main\"", ""), ("\"paperback\", \"audio\"]", "\"paperback\"]")],
    },
    DemoFile {
        path: "tools.yaml",
        committed: include_str!("demo.yaml"),
        edits: &[
            ("version: 1.4.0", "version: 1.5.0"),
            ("database: #", "db: #"),
            ("[database, query]", "[db, query]"),
            (" ONLY after the customer confirms.", ""),
            ("[damaged, late, unwanted]", "[damaged, late]"),
            ("parcel_id: {type: string}", "parcel_id: {type: string}\n        language: {type: string}"),
        ],
    },
    DemoFile {
        path: "prompt.md",
        committed: "You help a shop's customers.\n\nTo look up an order, call `execute_sql` with `database` set to `orders`.\n",
        edits: &[],
    },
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
    for file in &FILES {
        std::fs::write(folder.join(file.path), file.committed)?;
        index.add_path(Path::new(file.path))?;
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
    for file in &FILES {
        let mut text = file.committed.to_owned();
        for (from, to) in file.edits {
            text = text.replace(from, to);
        }
        std::fs::write(folder.join(file.path), text)?;
    }
    Ok(())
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
    let (folder, file) = (folder.display(), folder.join(FILES[0].path));
    output::print(&format!(
        "Committed a Python MCP server, a YAML tool file and a prompt in {folder}, then edited the tools.\n`toolwatch check` there says:\n\n{cards}\n\
         With the editor plugin set up (see the README), these show as you type, each with a Revert:\n\n  \
         nvim {0}\n  code {folder} {0}\n",
        file.display()
    ))?;
    Ok(Status::Passed)
}
