//! Files as commits and the index hold them.

use std::path::Path;

use git2::{ErrorCode, Oid};

use super::{Repo, beside, failure};
use crate::analysis::Source;
use crate::error::Error;
use crate::limits;

/// A file past the size limit is still searched for signs of tools, up to this size.
pub const MAX_READ_BYTES: usize = 8 * limits::MAX_FILE_BYTES;
const MAX_LINKS: usize = 8;
const KIND: u32 = 0o170_000;
const FILE: u32 = 0o100_000;
const LINK: u32 = 0o120_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub id: String,
    pub is_link: bool,
}

impl Entry {
    /// `None` for a folder, a submodule or an absent file.
    pub(super) fn new(mode: u32, id: String) -> Option<Self> {
        matches!(mode & KIND, FILE | LINK).then_some(Self { id, is_link: mode & KIND == LINK })
    }
}

impl Repo {
    pub fn entry(&self, commit: Option<&str>, path: &str) -> Result<Option<Entry>, Error> {
        let Some(commit) = commit.filter(|_| !path.is_empty()) else { return Ok(None) };
        let known = self.ask(|library| {
            match library.find_commit(Oid::from_str(commit)?)?.tree()?.get_path(Path::new(path)) {
                Ok(entry) => Ok(Entry::new(entry.filemode() as u32, entry.id().to_string())),
                // A tree that was not fetched is "not found" too, but by the object database.
                Err(error)
                    if error.code() == ErrorCode::NotFound && error.class() == git2::ErrorClass::Tree =>
                {
                    Ok(None)
                }
                Err(error) => Err(error),
            }
        });
        if let Some(entry) = known {
            return Ok(entry);
        }
        let listed = self.git_text(&["ls-tree", "-z", commit, "--", path])?;
        let mut fields = listed.split([' ', '\t']);
        let mode = fields.next().and_then(|mode| u32::from_str_radix(mode, 8).ok());
        Ok(mode.zip(fields.nth(1)).and_then(|(mode, id)| Entry::new(mode, id.to_owned())))
    }

    /// The content, unless it is too large even to search.
    fn blob(&self, id: &str) -> Result<Option<Vec<u8>>, Error> {
        let known = self.ask(|library| {
            let (id, objects) = (Oid::from_str(id)?, library.odb()?);
            let fits = objects.read_header(id)?.0 <= MAX_READ_BYTES;
            fits.then(|| objects.read(id).map(|object| object.data().to_vec())).transpose()
        });
        if let Some(content) = known {
            return Ok(content);
        }
        let size = self.git_text(&["cat-file", "-s", id])?.parse().unwrap_or(usize::MAX);
        (size <= MAX_READ_BYTES).then(|| self.git(&["cat-file", "blob", id])).transpose()
    }

    /// The text of `entry`, which stands at `path`. A symlink is followed within `commit`.
    pub fn source(&self, commit: Option<&str>, path: &str, entry: &Entry) -> Result<Option<Source>, Error> {
        let (mut path, mut entry) = (path.to_owned(), entry.clone());
        for _ in 0..MAX_LINKS {
            let Some(bytes) = self.blob(&entry.id)? else {
                return Ok(Some(Source::unreadable(limits::too_large(), String::new())));
            };
            if !entry.is_link {
                return Ok(Some(Source::from_bytes(bytes, &path)));
            }
            let Some(target) = beside(&path, &String::from_utf8_lossy(&bytes)) else { return Ok(None) };
            let Some(next) = self.entry(commit, &target)? else { return Ok(None) };
            (path, entry) = (target, next);
        }
        Err(failure("too many levels of symbolic links"))
    }

    /// The file as the commit has it. `None` only if git knows that it is not there.
    pub fn committed(&self, commit: Option<&str>, path: &str) -> Result<Option<Source>, Error> {
        self.entry(commit, path)?.map_or(Ok(None), |entry| self.source(commit, path, &entry))
    }
}
