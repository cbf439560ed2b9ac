//! Baselines and changed files. git2 answers where it can; the `git` program answers for what
//! git2 cannot open (reftable, SHA-256, partial clones), and lists changes, which it does faster.

mod baseline;
mod objects;
mod program;
mod stamp;
mod status;

pub use baseline::Baseline;
pub use objects::{Entry, MAX_READ_BYTES};
pub use stamp::{FileStamp, Stamp};
pub use status::{Compared, Current};

use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::error::{Error, ErrorKind};

pub struct Repo {
    /// The top of the work tree, with symlinks resolved.
    pub root: PathBuf,
    library: Option<Mutex<git2::Repository>>,
    /// The work tree's own git directory, and the one that linked work trees share.
    git_dirs: [PathBuf; 2],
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

/// `relative` as seen from the folder of `file`. `None` if it leads out of the repository.
pub fn beside(file: &str, relative: &str) -> Option<String> {
    let mut parts: Vec<&str> = file.split('/').collect();
    parts.pop();
    for part in relative.strip_prefix('/').is_none().then_some(relative)?.split('/') {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

impl Repo {
    pub fn open(root: &Path) -> Result<Self, Error> {
        let root = root.to_owned();
        let refusal = match git2::Repository::open(&root) {
            Ok(library) => {
                let git_dirs = [library.path(), library.commondir()].map(Path::to_owned);
                return Ok(Self { root, library: Some(Mutex::new(library)), git_dirs });
            }
            Err(refusal) => refusal,
        };
        let mut repo = Self { root, library: None, git_dirs: Default::default() };
        let folders = repo.git_text(&["rev-parse", "--git-dir", "--git-common-dir"]).map_err(|error| {
            failure(format!("cannot open the repository ({}); {}", refusal.message(), error.message))
        })?;
        let mut folders = folders.lines();
        repo.git_dirs = [(); 2].map(|()| repo.root.join(folders.next().unwrap_or(".git")));
        Ok(repo)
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
