//! A cheap sign that the baseline may have moved. No editor tells a server about commits, so it is polled.

use std::path::Path;
use std::time::{Duration, SystemTime};

use super::Repo;

/// Differs once the file has been written, made or deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileStamp(Option<(SystemTime, u64)>);

impl FileStamp {
    pub fn of(path: &Path) -> Self {
        Self(std::fs::metadata(path).ok().and_then(|about| Some((about.modified().ok()?, about.len()))))
    }

    pub fn exists(self) -> bool {
        self.0.is_some()
    }

    /// File times are coarse, so a second write soon after the first may leave the stamp as it is.
    pub fn is_settled_at(self, time: SystemTime) -> bool {
        let age = |written| time.duration_since(written).unwrap_or_else(|ahead| ahead.duration());
        self.0.is_none_or(|(written, _)| age(written) > Duration::from_millis(20))
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Stamp {
    Commits([Option<git2::Oid>; 2]),
    /// The files that hold the refs, where git2 cannot read them and a process a poll would cost too much.
    Files(Vec<FileStamp>),
}

impl Repo {
    pub fn stamp(&self, base: Option<&str>) -> Stamp {
        let commits = self.ask(|library| {
            let base = base.and_then(|base| library.revparse_single(base).ok()).map(|object| object.id());
            Ok([library.refname_to_id("HEAD").ok(), base])
        });
        commits.map_or_else(|| self.file_stamps(base), Stamp::Commits)
    }

    fn file_stamps(&self, base: Option<&str>) -> Stamp {
        let [own, shared] = &self.git_dirs;
        let head = std::fs::read_to_string(own.join("HEAD")).unwrap_or_default();
        let mut files = vec![own.join("HEAD"), own.join("reftable/tables.list")];
        files.extend(["packed-refs", "reftable/tables.list"].map(|name| shared.join(name)));
        files.extend(head.strip_prefix("ref: ").map(|branch| shared.join(branch.trim())));
        if let Some(name) = base.and_then(|base| base.split(['~', '^']).next()) {
            files.extend(
                ["", "refs/heads", "refs/remotes", "refs/tags"].map(|kind| shared.join(kind).join(name)),
            );
        }
        Stamp::Files(files.iter().map(|file| FileStamp::of(file)).collect())
    }

    /// Differs once something has been staged or moved with git.
    pub fn index_stamp(&self) -> FileStamp {
        FileStamp::of(&self.git_dirs[0].join("index"))
    }
}
