//! A commit, the index and the work tree, each as a file tree.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::backend::{Status, TextSource};
use super::disk::DiskTree;
use super::objects::Object;
use super::scan::{DiskFile, scan_disk};
use super::{Baseline, Repo};
use crate::error::Error;
use crate::files::{Entry, FileTree, Log, PathFilter, Visitor};

/// What is compared with the baseline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compared {
    WorkTree,
    Index,
    Commit,
}

pub struct CommitTree {
    repo: Arc<Repo>,
    /// `None` before the first commit.
    commit: Option<String>,
}

impl FileTree for CommitTree {
    fn entry(&self, path: &str) -> Result<Entry, Error> {
        self.repo.entry(self.repo.object(self.commit.as_deref(), path)?, path)
    }

    fn scan(&self, wanted: PathFilter<'_>, visit: Visitor<'_>) -> Result<Vec<String>, Error> {
        let Some(commit) = &self.commit else { return Ok(Vec::new()) };
        let mut files = self.repo.backends.objects.list_commit(commit)?;
        files.retain(|(path, _)| wanted(path));
        self.repo.backends.objects.scan(&files, visit)
    }

    fn is_ignored(&self, path: &str) -> bool {
        !self.repo.is_bare && self.repo.backends.objects.is_ignored(path)
    }
}

/// The new side: the work tree, the index or a commit.
pub struct CurrentTree {
    head: CommitTree,
    disk: DiskTree,
    compared: Compared,
    /// How it differs from the baseline.
    status: Status,
}

impl CurrentTree {
    /// The paths at which it may differ from the baseline.
    pub fn changed_paths(&self) -> BTreeSet<String> {
        self.status.changed.keys().cloned().collect()
    }

    /// Counts this file as changed, even if git calls it unchanged or ignores it.
    pub fn add(&mut self, path: String) {
        let source =
            if self.compared == Compared::WorkTree { TextSource::OnDisk } else { TextSource::AtHead };
        self.status.changed.entry(path).or_insert(source);
    }

    /// A file that is the same as in HEAD. Its copy on disk is preferred if that has other line ends, since an
    /// editor sees those. A sparse checkout may have no copy on disk.
    fn unchanged_entry(&self, path: &str) -> Result<Entry, Error> {
        let repo = &self.head.repo;
        let object = repo.object(self.head.commit.as_deref(), path)?;
        let is_file = object.as_ref().is_some_and(Object::is_file);
        let stored = repo.entry(object, path);
        if is_file
            && self.compared == Compared::WorkTree
            && let Ok(Entry::File(on_disk)) = self.disk.entry(path)
            && !matches!(&stored, Ok(Entry::File(stored)) if stored.has_same_text(&on_disk))
            // Last, since it loads the whole index.
            && !self.is_filtered(path)
        {
            return Ok(Entry::File(on_disk));
        }
        stored
    }

    /// Scans the index or the work tree. The disk is quicker to read than git's objects, so it is read wherever it
    /// has the right text.
    fn scan_checkout(&self, wanted: PathFilter<'_>, visit: Visitor<'_>) -> Result<Vec<String>, Error> {
        let repo = &self.head.repo;
        let mut tracked = repo.backends.changes.list_index(self.compared)?;
        tracked.dedup_by(|(path, _), (earlier_path, _)| path == earlier_path);
        tracked.retain(|(path, _)| wanted(path));
        let (mut from_git, from_disk): (Vec<_>, Vec<_>) =
            tracked.into_iter().partition(|(path, _)| self.status.unstaged.contains(path));

        let mut disk_files: Vec<DiskFile<'_>> =
            from_disk.iter().map(|(path, object)| DiskFile { path, is_link: object.is_link() }).collect();
        for (path, source) in &self.status.changed {
            if *source == TextSource::Untracked && wanted(path) {
                disk_files.push(DiskFile { path, is_link: repo.root.join(path).is_symlink() });
            }
        }
        let skipped = scan_disk(&repo.root, &disk_files, visit);

        // A file that is not on disk, and was not deleted, lies outside a sparse checkout.
        for (path, object) in from_disk {
            if skipped.absent.contains(&path) && self.status.changed.get(&path) != Some(&TextSource::OnDisk) {
                from_git.push((path, object));
            }
        }
        let mut unreadable: Vec<String> = skipped.unreadable.into_iter().collect();
        unreadable.extend(repo.backends.objects.scan(&from_git, visit)?);
        Ok(unreadable)
    }
}

impl FileTree for CurrentTree {
    fn entry(&self, path: &str) -> Result<Entry, Error> {
        match self.status.changed.get(path) {
            Some(TextSource::OnDisk | TextSource::Untracked) => self.disk.entry(path),
            Some(TextSource::Staged(object)) => self.head.repo.entry(object.clone(), path),
            Some(TextSource::AtHead) | None => self.unchanged_entry(path),
        }
    }

    fn scan(&self, wanted: PathFilter<'_>, visit: Visitor<'_>) -> Result<Vec<String>, Error> {
        match self.compared {
            Compared::Commit => self.head.scan(wanted, visit),
            Compared::WorkTree | Compared::Index => self.scan_checkout(wanted, visit),
        }
    }

    fn logs(&self, folder: &str, wanted: PathFilter<'_>) -> Vec<Log> {
        let mut logs = if self.head.repo.is_bare { Vec::new() } else { self.disk.logs(folder, wanted) };
        if self.compared == Compared::Commit {
            // Logs that git ignores are in no commit, so those on disk count.
            logs.retain(|log| self.head.is_ignored(&log.path));
            logs.extend(self.head.logs(folder, wanted));
        }
        logs
    }

    fn is_ignored(&self, path: &str) -> bool {
        // A deleted file was tracked, whatever the patterns say.
        !self.status.changed.contains_key(path) && self.head.is_ignored(path)
    }

    fn is_binary(&self, path: &str) -> bool {
        self.head.repo.backends.attributes.is_binary(path)
    }

    fn is_filtered(&self, path: &str) -> bool {
        self.compared == Compared::WorkTree && self.head.repo.backends.attributes.has_filter(path)
    }
}

impl Repo {
    pub fn commit_tree(self: &Arc<Self>, commit: Option<&str>) -> CommitTree {
        CommitTree { repo: self.clone(), commit: commit.map(str::to_owned) }
    }

    pub fn current_tree(
        self: &Arc<Self>,
        baseline: &Baseline,
        compared: Compared,
    ) -> Result<CurrentTree, Error> {
        let mut status = match compared {
            Compared::Commit => Status::default(),
            Compared::WorkTree | Compared::Index => self.backends.changes.status(compared)?,
        };
        if let (Some(base), Some(head)) = (&baseline.commit, &baseline.head) {
            for path in self.changed_between(base, head)? {
                status.changed.entry(path).or_insert(TextSource::AtHead);
            }
        }
        let head = self.commit_tree(baseline.head.as_deref());
        Ok(CurrentTree { head, disk: DiskTree::new(&self.root, ""), compared, status })
    }

    /// The paths at which two commits differ.
    pub fn changed_between(&self, old: &str, new: &str) -> Result<Vec<String>, Error> {
        if old == new {
            return Ok(Vec::new());
        }
        self.backends.changes.changed_between(old, new)
    }
}
