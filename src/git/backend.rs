//! The two ways to read a repository, git2 and the `git` program, and which of them does what.
//!
//! That is decided when the repository is opened. A back end that fails gives an error, and the other is not tried.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::library::Library;
use super::objects::Object;
use super::program::Program;
use super::{Compared, Stamp, io_error};
use crate::error::Error;
use crate::files::Visitor;

/// Each file and symbolic link, with its path.
pub(super) type FileList = Vec<(String, Object)>;

/// What a folder of a commit has under each name. `None` stands for a subfolder.
pub(super) type FolderEntries = FxHashMap<String, Option<Object>>;

pub(super) enum Blob {
    Content(Vec<u8>),
    /// Too large even to search.
    TooLarge,
    /// Not downloaded into a partial clone, or lost from a damaged one.
    NotInClone,
}

/// Where a changed file's current text is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum TextSource {
    OnDisk,
    /// On disk, and not in the index.
    Untracked,
    /// In the index. `None` if its deletion is staged.
    Staged(Option<Object>),
    /// It changed between the baseline and HEAD only. A sparse checkout may not have it on disk.
    AtHead,
}

/// How the work tree or the index differs from HEAD.
#[derive(Default)]
pub(super) struct Status {
    pub changed: BTreeMap<String, TextSource>,
    /// When the index is compared: the files that have further edits on disk.
    pub unstaged: BTreeSet<String>,
}

/// Commits and blobs go by their ids in hexadecimal.
pub(super) trait Backend: Send + Sync {
    /// `None` before the first commit.
    fn head(&self) -> Result<Option<String>, Error>;

    /// The commit of a full name such as `refs/heads/main`.
    fn reference(&self, name: &str) -> Option<String>;

    /// The commit of anything that a user may type, such as `main~2`.
    fn resolve(&self, revision: &str) -> Result<Option<String>, Error>;

    fn merge_base(&self, one: &str, other: &str) -> Result<Option<String>, Error>;

    fn stamp(&self, base: Option<&str>, git_dirs: &GitDirs) -> Stamp;

    /// Empty if the commit has no such folder.
    fn list_folder(&self, commit: &str, folder: &str) -> Result<FolderEntries, Error>;

    /// The id of what the root tree `tree` has at each path.
    fn object_ids(&self, tree: &str, paths: &[String]) -> Result<Vec<Option<String>>, Error>;

    fn list_commit(&self, commit: &str) -> Result<FileList, Error>;

    /// A file with a conflict is listed once for each side.
    fn list_index(&self, compared: Compared) -> Result<FileList, Error>;

    fn blob(&self, id: &str) -> Result<Blob, Error>;

    /// Shows each file to `visit`, and downloads none. Returns the paths whose blobs this clone does not have.
    fn scan(&self, files: &[(String, Object)], visit: Visitor<'_>) -> Result<Vec<String>, Error>;

    fn status(&self, compared: Compared) -> Result<Status, Error>;

    /// The paths at which two commits differ.
    fn changed_between(&self, old: &str, new: &str) -> Result<Vec<String>, Error>;

    /// Whether an untracked file at `path` would be ignored.
    fn is_ignored(&self, path: &str) -> bool;

    /// Whether `.gitattributes` gives the file a filter, such as that of LFS.
    fn has_filter(&self, path: &str) -> bool;

    /// Whether `.gitattributes` marks the file as `binary`.
    fn is_binary(&self, path: &str) -> bool;
}

pub(super) struct GitDirs {
    /// The git directory of this work tree.
    pub private: PathBuf,
    /// The one that linked work trees share. Mostly the two are the same.
    pub shared: PathBuf,
}

impl GitDirs {
    /// git2 can read neither a sparse nor a split index.
    fn may_have_sparse_or_split_index(&self) -> bool {
        let mut files = self.private.read_dir().into_iter().flatten().flatten();
        self.private.join("info/sparse-checkout").exists()
            || files.any(|file| file.file_name().to_string_lossy().starts_with("sharedindex."))
    }
}

/// The back end for each job.
pub(super) struct Backends {
    /// For refs, folders, blobs and ignore patterns. The editor reads those on each keystroke, so git2 is
    /// preferred: it starts no process.
    pub objects: Arc<dyn Backend>,
    /// For revisions, the index and lists of changes. The program is preferred: it is quicker at those.
    pub changes: Arc<dyn Backend>,
    /// For `.gitattributes`. git2 is preferred, but it must be able to read the index.
    pub attributes: Arc<dyn Backend>,
}

impl Backends {
    pub fn choose(root: &Path, program: &Arc<Program>) -> Result<(Self, GitDirs), Error> {
        let library = match Library::open(root) {
            Ok(library) => Arc::new(library),
            // As for reftable and SHA-256.
            Err(refusal) => {
                let git_dirs = program.git_dirs().map_err(|error| {
                    io_error(format!("cannot open the repository ({}); {}", refusal.message(), error.message))
                })?;
                return Ok((Self::only(program.clone()), git_dirs));
            }
        };
        let git_dirs = library.git_dirs();
        if !program.is_installed() {
            return Ok((Self::only(library), git_dirs));
        }
        if library.may_lack_trees() {
            return Ok((Self::only(program.clone()), git_dirs));
        }
        let mut backends = Self { changes: program.clone(), ..Self::only(library) };
        if git_dirs.may_have_sparse_or_split_index() {
            backends.attributes = program.clone();
        }
        Ok((backends, git_dirs))
    }

    fn only(backend: Arc<dyn Backend>) -> Self {
        Self { objects: backend.clone(), changes: backend.clone(), attributes: backend }
    }
}
