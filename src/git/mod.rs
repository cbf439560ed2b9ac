//! A repository's baselines, changed files and file trees.

mod backend;
mod baseline;
mod disk;
mod folder;
mod history;
mod library;
mod merge;
mod objects;
mod program;
mod referrers;
mod scan;
mod settings;
mod sources;
mod stamp;
mod trees;

pub use baseline::Baseline;
pub use disk::{DiskTree, cannot_read, files_under, logs_under, read_file, read_from};
pub use folder::FolderTree;
pub use history::Commit;
pub use objects::MAX_READ_BYTES;
pub use settings::{current_settings, read_settings, settings_in};
pub use stamp::{FileStamp, Stamp};
pub use trees::{Compared, CurrentTree};

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use self::backend::{Backends, GitDirs};
use self::program::Program;
use crate::error::{Error, ErrorKind};

pub struct Repo {
    /// The top of the work tree or of a bare repository, with symlinks resolved.
    pub root: PathBuf,
    pub is_bare: bool,
    backends: Backends,
    /// For what git2 cannot do at all: downloading a blob, and `git log`.
    program: Arc<Program>,
    git_dirs: GitDirs,
    /// Versions are told apart by the ids of their blobs.
    sources: sources::SourceCache<String>,
    folders: objects::FolderCache,
}

fn io_error(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Io, message)
}

/// `path` made absolute, with symlinks resolved as far as it exists.
pub fn real_path(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    for ancestor in path.ancestors() {
        if let (Ok(real), Ok(rest)) = (dunce::canonicalize(ancestor), path.strip_prefix(ancestor)) {
            // Joining an empty path would add a final slash.
            return if rest.as_os_str().is_empty() { real } else { real.join(rest) };
        }
    }
    path
}

/// The top of the work tree that holds this real path. A path inside `.git` is in no work tree.
pub fn root_of(path: &Path) -> Option<&Path> {
    let root =
        path.ancestors().find(|folder| folder.join(".git").is_file() || folder.join(".git/HEAD").exists())?;
    if path.starts_with(root.join(".git")) { None } else { Some(root) }
}

impl Repo {
    /// The repository that holds this real path, with a work tree or bare.
    pub fn around(path: &Path) -> Option<Result<Arc<Self>, Error>> {
        let git_dir =
            path.ancestors().find(|folder| folder.join("HEAD").is_file() && folder.join("objects").is_dir());
        match git_dir {
            Some(folder) if folder == path || !folder.ends_with(".git") => Some(Self::open(folder)),
            _ => root_of(path).map(Self::open),
        }
    }

    pub fn open(root: &Path) -> Result<Arc<Self>, Error> {
        let program = Arc::new(Program::new(root));
        let (backends, git_dirs) = Backends::choose(root, &program)?;
        Ok(Arc::new(Self {
            root: root.to_owned(),
            is_bare: !root.join(".git").exists(),
            backends,
            program,
            git_dirs,
            sources: Default::default(),
            folders: Default::default(),
        }))
    }

    /// The git directory of this work tree.
    pub fn git_dir(&self) -> &Path {
        &self.git_dirs.private
    }

    /// The name that git has for this real path. `None` if it is outside the repository.
    pub fn relative(&self, path: &Path) -> Option<String> {
        let mut parts = Vec::new();
        for component in path.strip_prefix(&self.root).ok()?.components() {
            let Component::Normal(name) = component else { return None };
            parts.push(name.to_string_lossy());
        }
        Some(parts.join("/"))
    }
}
