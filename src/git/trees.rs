//! A commit, the index and the work tree, each as a file tree.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use super::disk::DiskTree;
use super::status::Current;
use super::{Baseline, Compared, Repo};
use crate::error::Error;
use crate::files::{Entry, FileTree, Log, PathFilter, Visitor};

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
        let mut objects = self.commit.as_deref().map_or(Ok(Vec::new()), |commit| self.repo.list(commit))?;
        objects.retain(|(path, _)| wanted(path));
        self.repo.scan_objects(&objects, visit)
    }

    fn is_ignored(&self, path: &str) -> bool {
        self.repo.ignores(path)
    }
}

/// The side that is judged: the work tree, the index or a commit.
pub struct CurrentTree {
    head: CommitTree,
    disk: DiskTree,
    compared: Compared,
    /// Where the files are that differ from the baseline.
    changes: BTreeMap<String, Current>,
    /// For the index: the files whose copy on disk is another.
    unstaged: BTreeSet<String>,
}

impl CurrentTree {
    /// The paths at which it may differ from the baseline.
    pub fn changed_paths(&self) -> BTreeSet<String> {
        self.changes.keys().cloned().collect()
    }

    /// Has this file compared, even if git calls it unchanged or ignores it.
    pub fn add(&mut self, path: String) {
        let current = if self.compared == Compared::WorkTree { Current::OnDisk } else { Current::AtHead };
        self.changes.entry(path).or_insert(current);
    }

    fn unchanged_entry(&self, path: &str) -> Result<Entry, Error> {
        let repo = &self.head.repo;
        let object = repo.object(self.head.commit.as_deref(), path)?;
        // On disk a file has the line ends that an editor sees. A sparse checkout may not have it.
        let is_file = object.as_ref().is_some_and(|object| !object.is_link() && !object.is_submodule());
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
}

impl FileTree for CurrentTree {
    fn entry(&self, path: &str) -> Result<Entry, Error> {
        match self.changes.get(path) {
            Some(Current::OnDisk | Current::Untracked) => self.disk.entry(path),
            Some(Current::Staged(object)) => self.head.repo.entry(object.clone(), path),
            Some(Current::AtHead) | None => self.unchanged_entry(path),
        }
    }

    fn scan(&self, wanted: PathFilter<'_>, visit: Visitor<'_>) -> Result<Vec<String>, Error> {
        if self.compared == Compared::Commit {
            return self.head.scan(wanted, visit);
        }
        let repo = &self.head.repo;
        let mut files = repo.list_index(self.compared)?;
        files.retain(|(path, _)| wanted(path));
        let (mut stored, on_disk): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|(path, _)| self.unstaged.contains(path));
        let untracked =
            self.changes.iter().filter(|(path, current)| **current == Current::Untracked && wanted(path));
        let untracked = untracked.map(|(path, _)| (path.as_str(), repo.root.join(path).is_symlink()));
        let paths: Vec<_> =
            on_disk.iter().map(|(path, object)| (path.as_str(), object.is_link())).chain(untracked).collect();
        let (absent, mut unreadable) = repo.scan_disk(&paths, visit);
        let is_deleted = |path: &str| self.changes.get(path) == Some(&Current::OnDisk);
        stored.extend(on_disk.iter().filter(|(path, _)| absent.contains(path) && !is_deleted(path)).cloned());
        unreadable.extend(repo.scan_objects(&stored, visit)?);
        Ok(unreadable)
    }

    fn logs(&self, folder: &str, wanted: PathFilter<'_>) -> Vec<Log> {
        let mut logs = if self.head.repo.is_bare { Vec::new() } else { self.disk.logs(folder, wanted) };
        if self.compared == Compared::Commit {
            logs.retain(|log| self.head.is_ignored(&log.path));
            logs.extend(self.head.logs(folder, wanted));
        }
        logs
    }

    fn is_ignored(&self, path: &str) -> bool {
        // A deleted file was tracked, whatever the patterns say.
        !self.changes.contains_key(path) && self.head.is_ignored(path)
    }

    fn is_filtered(&self, path: &str) -> bool {
        self.compared == Compared::WorkTree && self.head.repo.filters(path)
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
        let (changes, unstaged) = self.changes(baseline, compared)?;
        let (head, disk) = (self.commit_tree(baseline.head.as_deref()), DiskTree::new(&self.root, ""));
        Ok(CurrentTree { head, disk, compared, changes, unstaged })
    }

    fn ignores(&self, path: &str) -> bool {
        let known = self.ask(|library| library.is_path_ignored(path));
        let by_program =
            || self.git_lookup(&["--no-literal-pathspecs", "check-ignore", "--no-index", "--", path]);
        !self.is_bare && known.unwrap_or_else(|| matches!(by_program(), Ok(Some(_))))
    }

    fn filters(&self, path: &str) -> bool {
        let flags = git2::AttrCheckFlags::default();
        let known = self.ask(|library| {
            let filter = git2::AttrValue::from_string(library.get_attr(Path::new(path), "filter", flags)?);
            Ok(matches!(filter, git2::AttrValue::String(_)))
        });
        known.unwrap_or_else(|| {
            let answer = self.git_text(&["check-attr", "filter", "--", path]);
            answer.is_ok_and(|answer| !answer.ends_with(": unspecified") && !answer.ends_with(": unset"))
        })
    }
}
