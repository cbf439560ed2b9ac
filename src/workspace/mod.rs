//! Files on disk and in git, made ready for analysis. The commands and the server share it.

mod changed;
mod references;
mod renames;

pub use changed::{ChangedFile, changed_files, neighbours_of};
pub use references::ChangedTargets;

use std::io::{ErrorKind as IoKind, Read};
use std::path::{Path, PathBuf};

use crate::analysis::Source;
use crate::error::{Error, ErrorKind};
use crate::git::{Baseline, MAX_READ_BYTES, Repo};
use crate::settings::{FILE_NAME, Settings};

const DATA_EXTENSIONS: [&str; 4] = ["yaml", "yml", "json", "jsonc"];
/// These often quote tool definitions, and may by chance parse as YAML.
const PROSE_EXTENSIONS: [&str; 5] = ["md", "mdx", "rst", "adoc", "markdown"];

fn has_extension(path: &str, extensions: &[&str]) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, own)| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

pub fn is_data_file(path: &str) -> bool {
    has_extension(path, &DATA_EXTENSIONS)
}

pub fn cannot_read(error: &std::io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("cannot read the file: {error}"))
}

/// Stops where a file is too large even to search.
pub fn read_from(reader: impl Read, name: &str) -> std::io::Result<Source> {
    let mut bytes = Vec::new();
    reader.take(MAX_READ_BYTES as u64).read_to_end(&mut bytes)?;
    Ok(Source::from_bytes(bytes, name))
}

/// `None` if there is no regular file at `path`.
pub fn read_file(path: &Path) -> Result<Option<Source>, Error> {
    let read = || match std::fs::metadata(path)?.is_file() {
        true => read_from(std::fs::File::open(path)?, &path.to_string_lossy()).map(Some),
        false => Ok(None),
    };
    read().or_else(|error| match error.kind() {
        IoKind::NotFound | IoKind::NotADirectory => Ok(None),
        _ => Err(cannot_read(&error)),
    })
}

/// The YAML and JSON files under `folder` that git does not ignore, in order.
pub fn data_files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.hidden(false).ignore(false).sort_by_file_name(Ord::cmp);
    walk.filter_entry(|entry| entry.file_name() != ".git" && entry.file_name() != "node_modules");
    let files = walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    files.map(ignore::DirEntry::into_path).filter(|path| is_data_file(&path.to_string_lossy()))
}

fn settings_in(source: Option<Source>, name: &str) -> Result<Option<Settings>, Error> {
    let parse = |source: Source| source.error().map_or_else(|| Settings::parse(source.text()), Err);
    source.map(parse).transpose().map_err(|error| error.in_file(name))
}

/// The settings in the file at `path`, if there is one. Errors call it `name`.
pub fn read_settings(path: &Path, name: &str) -> Result<Option<Settings>, Error> {
    settings_in(read_file(path).map_err(|error| error.in_file(name))?, name)
}

pub fn current_settings(root: &Path) -> Result<Settings, Error> {
    Ok(read_settings(&root.join(FILE_NAME), FILE_NAME)?.unwrap_or_default())
}

pub fn committed_settings(repo: &Repo, baseline: &Baseline, path: &str) -> Result<Option<Settings>, Error> {
    settings_in(repo.committed(baseline.commit.as_deref(), path)?, path)
}

/// The settings that are about to be committed.
pub fn staged_settings(repo: &Repo) -> Result<Settings, Error> {
    let head = repo.baseline(None)?;
    let changes = repo.changes(&head, crate::git::Compared::Index)?;
    let current = changes.get(FILE_NAME).unwrap_or(&crate::git::Current::AtHead);
    Ok(settings_in(changed::current_source(repo, &head, FILE_NAME, current)?, FILE_NAME)?.unwrap_or_default())
}
