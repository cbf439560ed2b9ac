//! Files on disk.

use std::io::{ErrorKind as IoKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::sources::Sources;
use super::{FileStamp, MAX_READ_BYTES, failure};
use crate::error::Error;
use crate::files::{Entry, FileTree, Log, LogContent, PathFilter, Source, SourceKind, Visitor, is_under};
use crate::limits;

pub fn cannot_read(error: &std::io::Error) -> Error {
    failure(format!("cannot read the file: {error}"))
}

/// Stops where a file is too large even to search.
pub fn read_from(reader: impl Read, name: &str) -> std::io::Result<Source> {
    let mut bytes = Vec::new();
    reader.take(MAX_READ_BYTES as u64).read_to_end(&mut bytes)?;
    Ok(Source::from_bytes(&bytes, name))
}

pub(super) fn is_absent(error: &std::io::Error) -> bool {
    matches!(
        error.kind(),
        IoKind::NotFound | IoKind::NotADirectory | IoKind::InvalidFilename | IoKind::InvalidInput
    )
}

/// `None` if there is no regular file at `path`. The source goes by `name`.
pub fn read_file(path: &Path, name: &str) -> Result<Option<Source>, Error> {
    let read = || match std::fs::metadata(path)? {
        about if !about.is_file() => Ok(None),
        about if about.len() > limits::MAX_FILE_BYTES as u64 && !SourceKind::of(name).is_data() => {
            Ok(Some(Source::unreadable(limits::too_large(), name)))
        }
        _ => read_from(std::fs::File::open(path)?, name).map(Some),
    };
    read().or_else(|error| if is_absent(&error) { Ok(None) } else { Err(cannot_read(&error)) })
}

/// The regular files that `walk` finds, outside `.git` and `node_modules`.
fn files_of(walk: &mut ignore::WalkBuilder) -> impl Iterator<Item = ignore::DirEntry> + use<> {
    walk.filter_entry(|entry| entry.file_name() != ".git" && entry.file_name() != "node_modules");
    walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))
}

/// The wanted files under `folder` that git does not ignore, in order.
pub fn files_under(folder: &Path, is_wanted: fn(&str) -> bool) -> impl Iterator<Item = PathBuf> + use<> {
    let files =
        files_of(ignore::WalkBuilder::new(folder).hidden(false).ignore(false).sort_by_file_name(Ord::cmp));
    files.map(ignore::DirEntry::into_path).filter(move |path| is_wanted(&path.to_string_lossy()))
}

/// Every file under `start`, or that file itself. `name` is what reports call `start`.
pub fn logs_under(start: &Path, name: &str) -> Vec<Log> {
    let files = files_of(ignore::WalkBuilder::new(start).standard_filters(false));
    let log = |entry: ignore::DirEntry| {
        let parts = entry.path().strip_prefix(start).ok()?.iter().map(|part| part.to_string_lossy());
        let parts = Vec::from_iter(
            (!name.is_empty()).then(|| name.trim_end_matches('/').into()).into_iter().chain(parts),
        );
        Some(Log { path: parts.join("/"), content: LogContent::OnDisk(entry.into_path()) })
    };
    files.filter_map(log).collect()
}

/// The files in one folder, to be read by name. A scan finds none of them.
pub struct DiskTree {
    folder: PathBuf,
    /// The folder's own path in the tree.
    name: String,
    sources: Sources<FileStamp>,
}

impl DiskTree {
    pub fn new(folder: &Path, name: &str) -> Self {
        Self { folder: folder.to_owned(), name: name.to_owned(), sources: Sources::default() }
    }

    fn on_disk(&self, path: &str) -> Option<PathBuf> {
        let rest = is_under(path, &self.name).then(|| path[self.name.len()..].trim_start_matches('/'))?;
        // Windows would take these for a separator and a drive.
        let is_misread = cfg!(windows) && rest.contains(['\\', ':']);
        (!rest.is_empty() && !is_misread).then(|| self.folder.join(rest))
    }
}

/// A link's target as git stores it.
pub(super) fn link_target(link: &Path) -> std::io::Result<String> {
    Ok(std::fs::read_link(link)?.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}

impl FileTree for DiskTree {
    fn entry(&self, path: &str) -> Result<Entry, Error> {
        let Some(file) = self.on_disk(path) else { return Ok(Entry::Absent) };
        // The system would follow a link to a folder, perhaps out of the tree.
        let mut folders = file.ancestors().skip(1).take_while(|folder| *folder != self.folder);
        match std::fs::symlink_metadata(&file) {
            _ if folders.any(Path::is_symlink) => Ok(Entry::Absent),
            Ok(about) if about.is_symlink() => {
                link_target(&file).map(Entry::Link).map_err(|error| cannot_read(&error))
            }
            Ok(about) if about.is_dir() && file.join(".git").exists() => Ok(Entry::Submodule),
            Ok(_) => {
                let source: Option<Arc<Source>> =
                    self.sources.get(path, FileStamp::of(&file), || read_file(&file, path))?;
                Ok(source.map_or(Entry::Absent, Entry::File))
            }
            Err(error) if is_absent(&error) => Ok(Entry::Absent),
            Err(error) => Err(cannot_read(&error)),
        }
    }

    fn scan(&self, _wanted: PathFilter<'_>, _visit: Visitor<'_>) -> Result<Vec<String>, Error> {
        Ok(Vec::new())
    }

    fn logs(&self, folder: &str, wanted: PathFilter<'_>) -> Vec<Log> {
        let start = self.folder.join(folder);
        // A link could lead out of the repository.
        let is_linked = start.ancestors().take_while(|outer| *outer != self.folder).any(Path::is_symlink);
        if is_linked || folder.split('/').any(|part| part == "..") {
            return Vec::new();
        }
        let mut logs = logs_under(&start, folder);
        logs.retain(|log| wanted(&log.path));
        logs
    }

    fn is_ignored(&self, path: &str) -> bool {
        self.on_disk(path).is_none()
    }
}
