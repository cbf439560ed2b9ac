//! Files as commits and the index hold them.

use std::collections::hash_map;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::Repo;
use super::backend::{Backend, Blob, FolderEntries};
use crate::error::Error;
use crate::files::{Content, Entry, Source, Visitor};
use crate::limits;

/// A file past the size limit is still searched for signs of tools, up to this size.
pub const MAX_READ_BYTES: usize = 8 * limits::MAX_FILE_BYTES;
const MAX_CACHED_FOLDERS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ObjectKind {
    File,
    Link,
    Submodule,
}

/// What a commit or the index has at a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Object {
    pub id: String,
    kind: ObjectKind,
}

impl Object {
    /// `None` for the mode of a folder or of an absent file.
    pub fn new(mode: u32, id: String) -> Option<Self> {
        let kind = match mode & 0o170_000 {
            0o100_000 => ObjectKind::File,
            0o120_000 => ObjectKind::Link,
            0o160_000 => ObjectKind::Submodule,
            _ => return None,
        };
        Some(Self { id, kind })
    }

    /// With the mode in octal, as git prints it.
    pub fn parse(mode: &str, id: &str) -> Option<Self> {
        Self::new(u32::from_str_radix(mode, 8).ok()?, id.to_owned())
    }

    pub fn is_file(&self) -> bool {
        self.kind == ObjectKind::File
    }

    pub fn is_link(&self) -> bool {
        self.kind == ObjectKind::Link
    }

    pub fn is_submodule(&self) -> bool {
        self.kind == ObjectKind::Submodule
    }

    /// Passes the object's `bytes` to the visitor of a scan.
    pub fn show(&self, path: &str, bytes: &[u8], visit: Visitor<'_>) {
        if self.is_link() {
            visit(path, Content::Link(&String::from_utf8_lossy(bytes)));
        } else {
            visit(path, Content::Bytes(bytes));
        }
    }
}

/// The folders that were listed, by commit and path. Without it, each file that is looked up would cost a process,
/// or a parse of its whole folder by git2.
#[derive(Default)]
pub(super) struct FolderCache(Mutex<FxHashMap<(String, String), FolderEntries>>);

impl Repo {
    /// Gives `read` the entries of the folder that holds `path`, and the last part of `path`.
    fn in_parent_folder<T>(
        &self,
        commit: &str,
        path: &str,
        read: impl FnOnce(&FolderEntries, &str) -> T,
    ) -> Result<T, Error> {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let mut folders = self.folders.0.lock();
        if folders.len() > MAX_CACHED_FOLDERS {
            // A large folder is asked about for each folder in it, and is dear to list again.
            folders.retain(|_, entries| entries.len() > MAX_CACHED_FOLDERS);
            if folders.len() > MAX_CACHED_FOLDERS / 2 {
                folders.clear();
            }
        }
        let entries = match folders.entry((commit.to_owned(), folder.to_owned())) {
            hash_map::Entry::Occupied(known) => known.into_mut(),
            hash_map::Entry::Vacant(slot) => slot.insert(self.backends.objects.list_folder(commit, folder)?),
        };
        Ok(read(entries, name))
    }

    /// What the commit has at `path`, unless that is a folder. `commit` is `None` before the first commit.
    pub(super) fn object(&self, commit: Option<&str>, path: &str) -> Result<Option<Object>, Error> {
        let Some(commit) = commit else { return Ok(None) };
        self.in_parent_folder(commit, path, |entries, name| entries.get(name).cloned().flatten())
    }

    /// Whether the commit has a file or a folder at `path`.
    pub fn holds(&self, commit: Option<&str>, path: &str) -> bool {
        let Some(commit) = commit else { return false };
        path.is_empty()
            || self.in_parent_folder(commit, path, |entries, name| entries.contains_key(name)) == Ok(true)
    }

    /// The content of a blob, which is downloaded if this clone lacks it. `None` if it is too large even to search.
    fn blob(&self, id: &str) -> Result<Option<Vec<u8>>, Error> {
        let mut blob = self.backends.objects.blob(id)?;
        if let Blob::NotInClone = blob {
            blob = self.program.blob(id)?;
        }
        match blob {
            Blob::Content(bytes) => Ok(Some(bytes)),
            Blob::TooLarge | Blob::NotInClone => Ok(None),
        }
    }

    /// Reads `object`, which stands at `path`.
    pub(super) fn entry(&self, object: Option<Object>, path: &str) -> Result<Entry, Error> {
        let Some(object) = object else { return Ok(Entry::Absent) };
        match object.kind {
            ObjectKind::Submodule => Ok(Entry::Submodule),
            ObjectKind::Link => {
                let target = self.blob(&object.id)?.unwrap_or_default();
                Ok(Entry::Link(String::from_utf8_lossy(&target).into_owned()))
            }
            ObjectKind::File => {
                let source =
                    self.sources.get(path, object.id.clone(), || self.source(&object.id, path).map(Some))?;
                Ok(source.map_or(Entry::Absent, Entry::File))
            }
        }
    }

    fn source(&self, id: &str, path: &str) -> Result<Source, Error> {
        Ok(match self.blob(id)? {
            Some(bytes) => Source::from_bytes(&bytes, path),
            None => Source::unreadable(limits::too_large(), path),
        })
    }
}
