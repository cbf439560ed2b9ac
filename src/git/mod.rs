//! Baselines, changed files and file trees. git2 answers where it can; the `git` program answers for what
//! git2 cannot open (reftable, SHA-256, partial clones), and lists changes, which it does faster.

mod baseline;
mod disk;
mod objects;
mod program;
mod referrers;
mod scan;
mod settings;
mod sources;
mod stamp;
mod status;
mod trees;

pub use baseline::Baseline;
pub use disk::{DiskTree, cannot_read, files_under, logs_under, read_file, read_from};
pub use objects::MAX_READ_BYTES;
pub use settings::{current_settings, read_settings, settings_in};
pub use stamp::{FileStamp, Stamp};
pub use status::Compared;
pub use trees::CurrentTree;

use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::error::{Error, ErrorKind};

pub struct Repo {
    /// The top of the work tree or of a bare repository, with symlinks resolved.
    pub root: PathBuf,
    pub is_bare: bool,
    library: Option<Mutex<git2::Repository>>,
    /// The work tree's own git directory, and the one that linked work trees share.
    git_dirs: [PathBuf; 2],
    /// By the ids of their blobs.
    sources: sources::Sources<String>,
    folders: objects::Folders,
}

fn failure(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Io, message)
}

/// `path` with symlinks resolved, as far as it exists.
pub fn real_path(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolved = path.ancestors().find_map(|existing| {
        let rest = path.strip_prefix(existing).ok()?;
        let real = dunce::canonicalize(existing).ok()?;
        Some(if rest.as_os_str().is_empty() { real } else { real.join(rest) })
    });
    resolved.unwrap_or(path)
}

/// The top of the work tree that holds this real path.
pub fn root_of(path: &Path) -> Option<&Path> {
    let is_top = |folder: &&Path| folder.join(".git").is_file() || folder.join(".git/HEAD").exists();
    path.ancestors().find(is_top).filter(|root| !path.starts_with(root.join(".git")))
}

impl Repo {
    /// The repository that holds this real path, with a work tree or bare.
    pub fn around(path: &Path) -> Option<Result<Arc<Self>, Error>> {
        let is_bare = |folder: &&Path| folder.join("HEAD").is_file() && folder.join("objects").is_dir();
        let bare =
            path.ancestors().find(is_bare).filter(|folder| !folder.ends_with(".git") || folder == &path);
        bare.or(root_of(path)).map(Self::open)
    }

    pub fn open(root: &Path) -> Result<Arc<Self>, Error> {
        let mut repo = Self {
            root: root.to_owned(),
            is_bare: !root.join(".git").exists(),
            library: None,
            git_dirs: Default::default(),
            sources: Default::default(),
            folders: Default::default(),
        };
        // As in `git cat-file`. Hashing is half the cost of reading an object, and zlib's checksum shows damage.
        git2::opts::strict_hash_verification(false);
        match git2::Repository::open(root) {
            Ok(library) => {
                repo.git_dirs = [library.path(), library.commondir()].map(Path::to_owned);
                repo.library = Some(Mutex::new(library));
            }
            Err(refusal) => {
                let folders =
                    repo.git_text(&["rev-parse", "--git-dir", "--git-common-dir"]).map_err(|error| {
                        failure(format!(
                            "cannot open the repository ({}); {}",
                            refusal.message(),
                            error.message
                        ))
                    })?;
                let mut folders = folders.lines();
                repo.git_dirs = [(); 2].map(|()| root.join(folders.next().unwrap_or(".git")));
            }
        }
        Ok(Arc::new(repo))
    }

    /// The name that git has for this real path.
    pub fn relative(&self, path: &Path) -> Option<String> {
        let parts = path.strip_prefix(&self.root).ok()?.components().map(|part| match part {
            Component::Normal(name) => Some(name.to_string_lossy()),
            _ => None,
        });
        Some(parts.collect::<Option<Vec<_>>>()?.join("/"))
    }

    /// git2's answer, or `None` where it has none and the program should be asked.
    fn ask<T>(&self, question: impl FnOnce(&git2::Repository) -> Result<T, git2::Error>) -> Option<T> {
        let library = self.library.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner);
        question(&library).inspect_err(|error| tracing::debug!("git2: {error}")).ok()
    }
}
