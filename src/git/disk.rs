//! Files on disk.

use std::io::{ErrorKind as IoKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::sources::SourceCache;
use super::{FileStamp, MAX_READ_BYTES, io_error};
use crate::error::Error;
use crate::files::{Entry, FileTree, Log, LogContent, PathFilter, Source, SourceKind, Visitor, is_under};
use crate::limits;

pub fn cannot_read(error: &std::io::Error) -> Error {
    io_error(format!("cannot read the file: {error}"))
}

/// Reads at most [`MAX_READ_BYTES`]. The source goes by `name`.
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
    match read_regular_file(path, name) {
        Ok(source) => Ok(source),
        Err(error) if is_absent(&error) => Ok(None),
        Err(error) => Err(cannot_read(&error)),
    }
}

fn read_regular_file(path: &Path, name: &str) -> std::io::Result<Option<Source>> {
    let metadata = std::fs::metadata(path)?;
    if !metadata.is_file() {
        return Ok(None);
    }
    // A data file that is too large is still read, to be searched for signs of tools.
    if metadata.len() > limits::MAX_FILE_BYTES as u64 && !SourceKind::of(name).is_data() {
        return Ok(Some(Source::unreadable(limits::too_large(), name)));
    }
    read_from(std::fs::File::open(path)?, name).map(Some)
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
    let mut logs = Vec::new();
    for file in files_of(ignore::WalkBuilder::new(start).standard_filters(false)) {
        let Ok(relative) = file.path().strip_prefix(start) else { continue };
        let mut parts: Vec<_> = relative.iter().map(|part| part.to_string_lossy()).collect();
        if !name.is_empty() {
            parts.insert(0, name.trim_end_matches('/').into());
        }
        let path = parts.join("/");
        logs.push(Log { path, content: LogContent::OnDisk(file.into_path()) });
    }
    logs
}

/// The files in one folder, to be read by name. A scan finds none of them.
pub struct DiskTree {
    folder: PathBuf,
    /// The path that the folder has in the tree.
    name: String,
    sources: SourceCache<FileStamp>,
}

impl DiskTree {
    pub fn new(folder: &Path, name: &str) -> Self {
        Self { folder: folder.to_owned(), name: name.to_owned(), sources: SourceCache::default() }
    }

    /// Where the file that the tree calls `path` is. `None` if it is not inside the folder.
    fn on_disk(&self, path: &str) -> Option<PathBuf> {
        if !is_under(path, &self.name) {
            return None;
        }
        let inside = path[self.name.len()..].trim_start_matches('/');
        // Windows would take these for a separator and a drive.
        if inside.is_empty() || (cfg!(windows) && inside.contains(['\\', ':'])) {
            return None;
        }
        Some(self.folder.join(inside))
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
        if folders.any(Path::is_symlink) {
            return Ok(Entry::Absent);
        }
        match std::fs::symlink_metadata(&file) {
            Ok(metadata) if metadata.is_symlink() => {
                link_target(&file).map(Entry::Link).map_err(|error| cannot_read(&error))
            }
            Ok(metadata) if metadata.is_dir() && file.join(".git").exists() => Ok(Entry::Submodule),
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
