//! The back end that reads a repository with git2.

use std::collections::BTreeSet;
use std::path::Path;

use git2::{ErrorCode, ObjectType, Oid, Repository, StatusOptions, TreeWalkMode, TreeWalkResult};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::backend::{Backend, Blob, FileList, FolderEntries, GitDirs, Status, TextSource};
use super::objects::Object;
use super::scan::in_parallel;
use super::{Compared, MAX_READ_BYTES, Stamp, io_error};
use crate::error::Error;
use crate::files::Visitor;

/// libgit2 caches no tree of more than 4 KiB, which is about this many entries.
const LARGE_TREE_ENTRIES: usize = 64;
const MAX_LARGE_TREES: usize = 64;

/// The ids of the folders in one tree, by their names.
type Subfolders = FxHashMap<Vec<u8>, Oid>;

pub(super) struct Library {
    repo: Mutex<Repository>,
    /// Without it, a large tree would be parsed again on the way to each of its folders.
    large_trees: Mutex<FxHashMap<Oid, Subfolders>>,
}

impl Library {
    pub fn open(root: &Path) -> Result<Self, git2::Error> {
        // As in `git cat-file`. Hashing is half the cost of reading an object, and zlib's checksum shows damage.
        git2::opts::strict_hash_verification(false);
        Ok(Self { repo: Mutex::new(Repository::open(root)?), large_trees: Mutex::default() })
    }

    pub fn git_dirs(&self) -> GitDirs {
        let repo = self.repo.lock();
        GitDirs { private: repo.path().to_owned(), shared: repo.commondir().to_owned() }
    }

    /// Whether some folders of commits may be where only the program finds them: on the remote of a treeless
    /// clone, or among the objects that a `pre-receive` hook is lent through its environment.
    pub fn may_lack_trees(&self) -> bool {
        let variables = ["GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES"];
        if variables.iter().any(|name| std::env::var_os(name).is_some()) {
            return true;
        }
        let mut is_treeless = false;
        let read = self.run(|repo| {
            repo.config()?.entries(Some(r"^remote\..*\.partialclonefilter$"))?.for_each(|filter| {
                is_treeless |= filter.has_value() && !filter.value_bytes().starts_with(b"blob:");
            })
        });
        is_treeless || read.is_err()
    }

    /// The id of the folder `name` in the tree `parent`.
    fn subfolder(&self, repo: &Repository, parent: Oid, name: &str) -> Result<Option<Oid>, git2::Error> {
        let mut large_trees = self.large_trees.lock();
        if let Some(subfolders) = large_trees.get(&parent) {
            return Ok(subfolders.get(name.as_bytes()).copied());
        }
        let tree = repo.find_tree(parent)?;
        let is_folder = |entry: &git2::TreeEntry<'_>| entry.kind() == Some(ObjectType::Tree);
        if tree.len() >= LARGE_TREE_ENTRIES {
            if large_trees.len() >= MAX_LARGE_TREES {
                large_trees.clear();
            }
            let subfolders =
                tree.iter().filter(is_folder).map(|entry| (entry.name_bytes().to_vec(), entry.id()));
            large_trees.insert(parent, subfolders.collect());
        }
        Ok(tree.get_name(name).filter(is_folder).map(|entry| entry.id()))
    }

    fn run<T>(&self, read: impl FnOnce(&Repository) -> Result<T, git2::Error>) -> Result<T, Error> {
        read(&self.repo.lock()).map_err(|error| io_error(format!("git failed: {}", error.message())))
    }
}

fn root_tree<'r>(repo: &'r Repository, commit: &str) -> Result<git2::Tree<'r>, git2::Error> {
    repo.find_commit(Oid::from_str(commit)?)?.tree()
}

fn object_of(entry: &git2::TreeEntry<'_>) -> Option<Object> {
    Object::new(entry.filemode() as u32, entry.id().to_string())
}

fn staged_object(entry: &git2::IndexEntry) -> Option<Object> {
    Object::new(entry.mode, entry.id.to_string())
}

fn lossy(path: &[u8]) -> String {
    String::from_utf8_lossy(path).into_owned()
}

impl Backend for Library {
    fn head(&self) -> Result<Option<String>, Error> {
        self.run(|repo| match repo.head() {
            Err(error) if error.code() == ErrorCode::UnbornBranch => Ok(None),
            head => Ok(Some(head?.peel_to_commit()?.id().to_string())),
        })
    }

    fn reference(&self, name: &str) -> Option<String> {
        Some(self.repo.lock().refname_to_id(name).ok()?.to_string())
    }

    fn resolve(&self, revision: &str) -> Result<Option<String>, Error> {
        let commit = self.run(|repo| Ok(repo.revparse_single(revision)?.peel_to_commit()?.id()));
        Ok(commit.ok().map(|id| id.to_string()))
    }

    fn merge_base(&self, one: &str, other: &str) -> Result<Option<String>, Error> {
        self.run(|repo| match repo.merge_base(Oid::from_str(one)?, Oid::from_str(other)?) {
            Err(error) if error.code() == ErrorCode::NotFound => Ok(None),
            found => Ok(Some(found?.to_string())),
        })
    }

    fn stamp(&self, base: Option<&str>, _git_dirs: &GitDirs) -> Stamp {
        let repo = self.repo.lock();
        let base = base.and_then(|base| repo.revparse_single(base).ok()).map(|object| object.id());
        Stamp::Commits { head: repo.refname_to_id("HEAD").ok(), base }
    }

    fn list_folder(&self, commit: &str, folder: &str) -> Result<FolderEntries, Error> {
        self.run(|repo| {
            let mut id = repo.find_commit(Oid::from_str(commit)?)?.tree_id();
            for name in folder.split_terminator('/') {
                let Some(subfolder) = self.subfolder(repo, id, name)? else {
                    return Ok(FolderEntries::default());
                };
                id = subfolder;
            }
            let tree = repo.find_tree(id)?;
            Ok(tree.iter().map(|entry| (lossy(entry.name_bytes()), object_of(&entry))).collect())
        })
    }

    fn object_ids(&self, tree: &str, paths: &[String]) -> Result<Vec<Option<String>>, Error> {
        self.run(|repo| {
            let tree = repo.find_tree(Oid::from_str(tree)?)?;
            let mut ids = Vec::new();
            for path in paths {
                ids.push(match tree.get_path(Path::new(path)) {
                    Err(error) if error.code() == ErrorCode::NotFound => None,
                    entry => Some(entry?.id().to_string()),
                });
            }
            Ok(ids)
        })
    }

    fn list_commit(&self, commit: &str) -> Result<FileList, Error> {
        let mut files = Vec::new();
        self.run(|repo| {
            root_tree(repo, commit)?.walk(TreeWalkMode::PreOrder, |folder, entry| {
                if let Some(object) = object_of(entry)
                    && !object.is_submodule()
                {
                    files.push((format!("{folder}{}", lossy(entry.name_bytes())), object));
                }
                TreeWalkResult::Ok
            })
        })?;
        Ok(files)
    }

    fn list_index(&self, _compared: Compared) -> Result<FileList, Error> {
        self.run(|repo| {
            let mut files = Vec::new();
            for entry in repo.index()?.iter() {
                if let Some(object) = staged_object(&entry)
                    && !object.is_submodule()
                {
                    files.push((lossy(&entry.path), object));
                }
            }
            Ok(files)
        })
    }

    fn blob(&self, id: &str) -> Result<Blob, Error> {
        self.run(|repo| {
            let (id, objects) = (Oid::from_str(id)?, repo.odb()?);
            let size = match objects.read_header(id) {
                Err(error) if error.code() == ErrorCode::NotFound => return Ok(Blob::NotInClone),
                header => header?.0,
            };
            if size > MAX_READ_BYTES {
                return Ok(Blob::TooLarge);
            }
            Ok(Blob::Content(objects.read(id)?.data().to_vec()))
        })
    }

    fn scan(&self, files: &[(String, Object)], visit: Visitor<'_>) -> Result<Vec<String>, Error> {
        let missing = Mutex::new(BTreeSet::new());
        in_parallel(files, |(path, object), _buffer| match self.blob(&object.id) {
            Ok(Blob::Content(bytes)) => object.show(path, &bytes, visit),
            Ok(Blob::TooLarge) => {}
            Ok(Blob::NotInClone) | Err(_) => {
                missing.lock().insert(path.clone());
            }
        });
        Ok(missing.into_inner().into_iter().collect())
    }

    fn status(&self, compared: Compared) -> Result<Status, Error> {
        let edited_on_disk =
            git2::Status::WT_MODIFIED | git2::Status::WT_DELETED | git2::Status::WT_TYPECHANGE;
        let mut options = StatusOptions::new();
        options.exclude_submodules(true).recurse_untracked_dirs(true);
        options.include_untracked(compared == Compared::WorkTree);
        self.run(|repo| {
            let index = repo.index()?;
            let mut status = Status::default();
            for entry in repo.statuses(Some(&mut options))?.iter() {
                let path = lossy(entry.path_bytes());
                let source = if entry.status() == git2::Status::WT_NEW {
                    TextSource::Untracked
                } else if compared == Compared::Index && !entry.status().is_conflicted() {
                    TextSource::Staged(index.get_path(path.as_ref(), 0).as_ref().and_then(staged_object))
                } else {
                    TextSource::OnDisk
                };
                if compared == Compared::Index && entry.status().intersects(edited_on_disk) {
                    status.unstaged.insert(path.clone());
                }
                status.changed.insert(path, source);
            }
            Ok(status)
        })
    }

    fn changed_between(&self, old: &str, new: &str) -> Result<Vec<String>, Error> {
        self.run(|repo| {
            let diff =
                repo.diff_tree_to_tree(Some(&root_tree(repo, old)?), Some(&root_tree(repo, new)?), None)?;
            Ok(diff.deltas().filter_map(|delta| delta.new_file().path_bytes()).map(lossy).collect())
        })
    }

    fn is_ignored(&self, path: &str) -> bool {
        self.repo.lock().is_path_ignored(path).unwrap_or(false)
    }

    fn is_binary(&self, path: &str) -> bool {
        let repo = self.repo.lock();
        let binary = repo.get_attr(Path::new(path), "binary", git2::AttrCheckFlags::default());
        matches!(binary.map(git2::AttrValue::from_string), Ok(git2::AttrValue::True))
    }

    fn has_filter(&self, path: &str) -> bool {
        let repo = self.repo.lock();
        let filter = repo.get_attr(Path::new(path), "filter", git2::AttrCheckFlags::default());
        matches!(filter.map(git2::AttrValue::from_string), Ok(git2::AttrValue::String(_)))
    }
}
