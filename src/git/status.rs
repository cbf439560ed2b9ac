//! Which files differ from the baseline.

use std::collections::{BTreeMap, BTreeSet};

use git2::{Oid, Status, StatusOptions};

use super::objects::Object;
use super::{Baseline, Repo, program};
use crate::error::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compared {
    WorkTree,
    Index,
    Commit,
}

/// Where a changed file's current text is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Current {
    OnDisk,
    Untracked,
    Staged(Option<Object>),
    /// It changed between the baseline and HEAD only. A sparse checkout may not have it on disk.
    AtHead,
}

/// The changed files, and those whose copy on disk is not the one that is compared.
type Changes = (BTreeMap<String, Current>, BTreeSet<String>);

impl Repo {
    pub(super) fn changes(&self, baseline: &Baseline, compared: Compared) -> Result<Changes, Error> {
        let mut changes = match compared {
            Compared::Commit => Changes::default(),
            _ => self
                .status(compared)
                .or_else(|error| self.ask(|library| library_status(library, compared)).ok_or(error))?,
        };
        if let (Some(base), Some(head), false) = (&baseline.commit, &baseline.head, baseline.is_head()) {
            for path in self.changed_between(base, head)? {
                changes.0.entry(path).or_insert(Current::AtHead);
            }
        }
        Ok(changes)
    }

    fn status(&self, compared: Compared) -> Result<Changes, Error> {
        let untracked = if compared == Compared::Index { "-uno" } else { "-uall" };
        let arguments =
            ["status", "--porcelain=v2", "-z", untracked, "--no-renames", "--ignore-submodules=dirty"];
        let command = self.index_command(&arguments, compared);
        let listing = program::stdout_of(program::run(command)?)?;
        let listing = String::from_utf8_lossy(&listing);
        let read = |line: &str| {
            let fields = |count| line.splitn(count, ' ').collect::<Vec<_>>();
            let (path, current) = match (line.as_bytes().first()?, compared) {
                // A repository inside this one is listed as a folder.
                (b'?', _) if !line.ends_with('/') => (*fields(2).get(1)?, Current::Untracked),
                (b'u', _) => (*fields(11).get(10)?, Current::OnDisk),
                (b'1', Compared::WorkTree) => (*fields(9).get(8)?, Current::OnDisk),
                (b'1', Compared::Index) if !line.starts_with("1 .") => {
                    let [_, _, _, _, mode, _, _, id, path] = fields(9)[..] else { return None };
                    (path, Current::Staged(Object::parse(mode, id)))
                }
                _ => return None,
            };
            Some((path.to_owned(), current))
        };
        let is_unstaged =
            |line: &&str| compared == Compared::Index && line.starts_with('1') && line.get(3..4) != Some(".");
        let unstaged = listing.split('\0').filter(is_unstaged).filter_map(|line| line.splitn(9, ' ').nth(8));
        Ok((listing.split('\0').filter_map(read).collect(), unstaged.map(str::to_owned).collect()))
    }

    /// By the program where there is one: git2 also reads the folders that are the same in both.
    pub fn changed_between(&self, old: &str, new: &str) -> Result<Vec<String>, Error> {
        if old == new {
            return Ok(Vec::new());
        }
        let by_library = |library: &git2::Repository| {
            let tree = |commit| library.find_commit(Oid::from_str(commit)?)?.tree();
            let diff = library.diff_tree_to_tree(Some(&tree(old)?), Some(&tree(new)?), None)?;
            let paths = diff.deltas().filter_map(|delta| delta.new_file().path_bytes());
            Ok(paths.map(|path| String::from_utf8_lossy(path).into_owned()).collect())
        };
        let arguments =
            ["diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none", old, new];
        let listed =
            self.git_text(&arguments).map(|paths| paths.split_terminator('\0').map(str::to_owned).collect());
        listed.or_else(|error| self.ask(by_library).ok_or(error))
    }
}

/// For a machine without the `git` program.
fn library_status(library: &git2::Repository, compared: Compared) -> Result<Changes, git2::Error> {
    let mut options = StatusOptions::new();
    options
        .exclude_submodules(true)
        .recurse_untracked_dirs(true)
        .include_untracked(compared == Compared::WorkTree);
    let index = library.index()?;
    let statuses = library.statuses(Some(&mut options))?;
    let read = |listed: git2::StatusEntry<'_>| {
        let path = String::from_utf8_lossy(listed.path_bytes()).into_owned();
        let staged = || {
            index.get_path(path.as_ref(), 0).and_then(|entry| Object::new(entry.mode, entry.id.to_string()))
        };
        let current = match (compared, listed.status()) {
            (_, Status::WT_NEW) => Current::Untracked,
            (Compared::Index, status) if !status.is_conflicted() => Current::Staged(staged()),
            _ => Current::OnDisk,
        };
        (path, current)
    };
    let on_disk = Status::WT_MODIFIED | Status::WT_DELETED | Status::WT_TYPECHANGE;
    let is_unstaged =
        |listed: &git2::StatusEntry<'_>| compared == Compared::Index && listed.status().intersects(on_disk);
    let unstaged = statuses.iter().filter(is_unstaged).map(|listed| read(listed).0).collect();
    Ok((statuses.iter().map(read).collect(), unstaged))
}
