//! A folder on disk that can be searched, with or without a repository.

use std::path::{Path, PathBuf};

use super::{DiskTree, files_under};
use crate::code::{MAX_SOURCE_BYTES, bears_on_code};
use crate::error::Error;
use crate::files::{Content, Entry, FileTree, PathFilter, Visitor};

pub struct FolderTree {
    folder: PathBuf,
    /// The path that the folder has in the tree.
    name: String,
    disk: DiskTree,
}

impl FolderTree {
    pub fn new(folder: &Path, name: &str) -> Self {
        Self { folder: folder.to_owned(), name: name.to_owned(), disk: DiskTree::new(folder, name) }
    }
}

impl FileTree for FolderTree {
    fn entry(&self, path: &str) -> Result<Entry, Error> {
        self.disk.entry(path)
    }

    /// Shows only source code. Other files would be taken for a repository, in which the old side of a diff lives on.
    fn scan(&self, wanted: PathFilter<'_>, visit: Visitor<'_>) -> Result<Vec<String>, Error> {
        let mut unreadable = Vec::new();
        for file in files_under(&self.folder, |_| true) {
            let inside =
                file.strip_prefix(&self.folder).unwrap_or(&file).to_string_lossy().replace('\\', "/");
            let path = if self.name.is_empty() { inside } else { format!("{}/{inside}", self.name) };
            if !bears_on_code(&path)
                || !wanted(&path)
                || file.metadata().is_ok_and(|about| about.len() > MAX_SOURCE_BYTES as u64)
            {
                continue;
            }
            match std::fs::read(&file) {
                Ok(bytes) => visit(&path, Content::Bytes(&bytes)),
                Err(_) => unreadable.push(path),
            }
        }
        Ok(unreadable)
    }
}
