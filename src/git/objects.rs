//! Files as commits and the index hold them.

use std::collections::hash_map::Entry as Slot;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use git2::{ObjectType, Oid};
use rustc_hash::FxHashMap;

use super::Repo;
use crate::error::Error;
use crate::files::{Entry, Source};
use crate::limits;

/// A file past the size limit is still searched for signs of tools, up to this size.
pub const MAX_READ_BYTES: usize = 8 * limits::MAX_FILE_BYTES;
const KIND: u32 = 0o170_000;
const FILE: u32 = 0o100_000;
const LINK: u32 = 0o120_000;
const SUBMODULE: u32 = 0o160_000;

/// What a commit or the index has at a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object {
    pub(super) id: String,
    kind: u32,
}

impl Object {
    /// `None` for a folder or an absent file.
    pub(super) fn new(mode: u32, id: String) -> Option<Self> {
        matches!(mode & KIND, FILE | LINK | SUBMODULE).then_some(Self { id, kind: mode & KIND })
    }

    /// With the mode as git prints it.
    pub(super) fn parse(mode: &str, id: &str) -> Option<Self> {
        Self::new(u32::from_str_radix(mode, 8).ok()?, id.to_owned())
    }

    pub(super) fn is_link(&self) -> bool {
        self.kind == LINK
    }

    pub(super) fn is_submodule(&self) -> bool {
        self.kind == SUBMODULE
    }
}

/// The mode and id of each name in a folder.
type Listing = FxHashMap<Vec<u8>, (i32, Oid)>;

/// By commit and path. git2 caches only small trees, and would parse a large one again for each file in it.
#[derive(Default)]
pub(super) struct Folders(Mutex<FxHashMap<(String, String), Listing>>);

const MAX_FOLDERS: usize = 256;

impl Repo {
    /// Empty where the commit has no such folder.
    fn list_folder(&self, commit: &str, folder: &str) -> Option<Listing> {
        self.ask(|library| {
            let mut tree = library.find_commit(Oid::from_str(commit)?)?.tree()?;
            for name in folder.split_terminator('/') {
                let inner = tree.get_name(name).filter(|inner| inner.kind() == Some(ObjectType::Tree));
                let Some(id) = inner.map(|inner| inner.id()) else { return Ok(Listing::default()) };
                tree = library.find_tree(id)?;
            }
            Ok(tree.iter().map(|own| (own.name_bytes().to_vec(), (own.filemode(), own.id()))).collect())
        })
    }

    /// What [`Self::object`] gives, if git2 can list the folder.
    fn listed_object(&self, commit: &str, path: &str) -> Option<Option<Object>> {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let mut folders = self.folders.0.lock().unwrap_or_else(PoisonError::into_inner);
        if folders.len() > MAX_FOLDERS {
            folders.clear();
        }
        let listing = match folders.entry((commit.to_owned(), folder.to_owned())) {
            Slot::Occupied(known) => known.into_mut(),
            Slot::Vacant(slot) => slot.insert(self.list_folder(commit, folder)?),
        };
        Some(listing.get(name.as_bytes()).and_then(|(mode, id)| Object::new(*mode as u32, id.to_string())))
    }

    pub(super) fn object(&self, commit: Option<&str>, path: &str) -> Result<Option<Object>, Error> {
        let Some(commit) = commit.filter(|_| !path.is_empty()) else { return Ok(None) };
        if let Some(object) = self.listed_object(commit, path) {
            return Ok(object);
        }
        let listed = self.git_text(&["ls-tree", "-z", commit, "--", path])?;
        let mut fields = listed.split([' ', '\t']);
        Ok(fields.next().zip(fields.nth(1)).and_then(|(mode, id)| Object::parse(mode, id)))
    }

    /// Whether the commit has a file or a folder at `path`.
    pub fn holds(&self, commit: Option<&str>, path: &str) -> bool {
        let Some(commit) = commit else { return false };
        let known = self.ask(|library| {
            Ok(library.find_commit(Oid::from_str(commit)?)?.tree()?.get_path(Path::new(path)).is_ok())
        });
        path.is_empty()
            || known.unwrap_or_else(|| {
                self.git(&["ls-tree", commit, "--", path]).is_ok_and(|listed| !listed.is_empty())
            })
    }

    /// What [`Self::blob`] gives, if git2 finds it in this clone.
    pub(super) fn stored_blob(&self, id: &str) -> Option<Option<Vec<u8>>> {
        self.ask(|library| {
            let (id, objects) = (Oid::from_str(id)?, library.odb()?);
            let fits = objects.read_header(id)?.0 <= MAX_READ_BYTES;
            fits.then(|| objects.read(id).map(|object| object.data().to_vec())).transpose()
        })
    }

    /// The content, unless it is too large even to search.
    fn blob(&self, id: &str) -> Result<Option<Vec<u8>>, Error> {
        if let Some(content) = self.stored_blob(id) {
            return Ok(content);
        }
        let size = self.git_text(&["cat-file", "-s", id])?.parse().unwrap_or(usize::MAX);
        (size <= MAX_READ_BYTES).then(|| self.git(&["cat-file", "blob", id])).transpose()
    }

    /// `object` stands at `path`.
    pub(super) fn entry(&self, object: Option<Object>, path: &str) -> Result<Entry, Error> {
        let Some(object) = object else { return Ok(Entry::Absent) };
        let read = || {
            let source = self.blob(&object.id)?.map(|bytes| Source::from_bytes(&bytes, path));
            Ok(source.or_else(|| Some(Source::unreadable(limits::too_large(), path))))
        };
        Ok(match object.kind {
            SUBMODULE => Entry::Submodule,
            LINK => {
                Entry::Link(String::from_utf8_lossy(&self.blob(&object.id)?.unwrap_or_default()).into_owned())
            }
            _ => self.sources.get(path, object.id.clone(), read)?.map_or(Entry::Absent, Entry::File),
        })
    }
}
