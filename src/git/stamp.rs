//! A cheap sign that the baseline may have moved. No editor tells a server about commits, so it is polled.

use std::path::Path;
use std::time::{Duration, SystemTime};

use super::Repo;
use super::backend::GitDirs;

/// Differs once the file has been written, made or deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileStamp(Option<(SystemTime, u64)>);

impl FileStamp {
    /// The time of the file's last write, and its length.
    pub fn of(path: &Path) -> Self {
        let Ok(metadata) = std::fs::metadata(path) else { return Self(None) };
        Self(metadata.modified().ok().map(|written| (written, metadata.len())))
    }

    pub fn exists(self) -> bool {
        self.0.is_some()
    }

    /// Whether a write at `time` would have changed the stamp. File times are coarse, so a second write soon after
    /// the first may leave it as it is.
    pub fn is_settled_at(self, time: SystemTime) -> bool {
        let Some((written, _)) = self.0 else { return true };
        let distance = time.duration_since(written).unwrap_or_else(|ahead| ahead.duration());
        distance > Duration::from_millis(20)
    }
}

/// Differs once HEAD or the base has moved.
#[derive(Debug, PartialEq, Eq)]
pub enum Stamp {
    Commits {
        head: Option<git2::Oid>,
        base: Option<git2::Oid>,
    },
    /// The files that hold the refs. It is used without git2, since a process for each poll would cost too much.
    Files(Vec<FileStamp>),
}

impl Stamp {
    pub(super) fn of_ref_files(base: Option<&str>, GitDirs { private, shared }: &GitDirs) -> Self {
        let mut files = vec![
            private.join("HEAD"),
            private.join("reftable/tables.list"),
            shared.join("packed-refs"),
            shared.join("reftable/tables.list"),
        ];
        let head = std::fs::read_to_string(private.join("HEAD")).unwrap_or_default();
        if let Some(branch) = head.strip_prefix("ref: ") {
            files.push(shared.join(branch.trim()));
        }
        // `main~2` moves with `main`.
        if let Some(name) = base.and_then(|base| base.split(['~', '^']).next()) {
            for folder in ["", "refs/heads", "refs/remotes", "refs/tags"] {
                files.push(shared.join(folder).join(name));
            }
        }
        Self::Files(files.iter().map(|file| FileStamp::of(file)).collect())
    }
}

impl Repo {
    pub fn stamp(&self, base: Option<&str>) -> Stamp {
        self.backends.objects.stamp(base, &self.git_dirs)
    }

    /// Differs once something has been staged or moved with git.
    pub fn index_stamp(&self) -> FileStamp {
        FileStamp::of(&self.git_dirs.private.join("index"))
    }
}
