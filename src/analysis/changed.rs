//! The set of changed files.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use super::baseline_tools::BaselineTools;
use super::changed_file::{ChangedFile, State};
use super::unread::UnreadFile;
use super::{OldTree, renames};
use crate::files::{Entry, FileTree, Lookup, SourceKind, beside, is_under};
use crate::settings::{FILE_NAME, Settings};
use crate::syntax::Node;
use crate::text::FileId;

/// An edit of up to this many files is taken for typing, and their old sides are kept for the next keystroke.
const MAX_TYPED_FILES: usize = 8;

#[derive(Clone, Default)]
pub(super) struct ChangedFiles {
    /// Those that have to do with tools, and those that are being typed in.
    files: BTreeMap<&'static str, Arc<ChangedFile>>,
    submodules: BTreeSet<&'static str>,
    /// The tool files, the other YAML and JSON files and the links whose two versions differ.
    edited: Arc<BTreeSet<&'static str>>,
    /// Whether every file counts as edited.
    is_everything: bool,
}

/// The files in the folder that `link` leads to, by their paths through the link.
fn files_behind_link(files: &dyn FileTree, link: &str) -> Vec<String> {
    let Ok(Entry::Link(target)) = files.entry(link) else { return Vec::new() };
    let Some(target) = beside(link, &target) else { return Vec::new() };
    // A file tree has no entries for folders, so a folder is an absent file.
    let folder = match files.lookup(&target, &mut Vec::new()) {
        Ok(Lookup::Absent(folder)) if !folder.is_empty() => folder,
        _ => return Vec::new(),
    };
    let found = Mutex::new(Vec::new());
    // The filter collects the paths and rejects each, so that no file is read.
    let collect_path = |path: &str| {
        if is_under(path, &folder) {
            let through_link = format!("{link}{}", &path[folder.len()..]);
            found.lock().unwrap_or_else(PoisonError::into_inner).push(through_link);
        }
        false
    };
    files.scan(&collect_path, &|_, _| {}).ok();
    found.into_inner().unwrap_or_default()
}

impl ChangedFiles {
    /// For two trees that share no file.
    pub fn everything() -> Self {
        Self { is_everything: true, ..Self::default() }
    }

    /// Reads these paths, or reads them again.
    pub fn load(&mut self, old: &OldTree, new: &dyn FileTree, settings: &Settings, paths: &BTreeSet<String>) {
        let is_typing = paths.len() <= MAX_TYPED_FILES;
        for path in paths {
            let kind = SourceKind::of(path);
            if path == FILE_NAME || (kind.only_quotes_tools() && !settings.includes(path)) {
                continue;
            }
            if settings.excludes(path) {
                // A tool file may still refer to it.
                self.set_edited(path, kind.is_data());
                continue;
            }
            // While the entries are held, the trees keep their sources, so each is read once.
            let entries = [old.files.entry(path), new.entry(path)];
            let file = match self.files.get(path.as_str()) {
                Some(known) if matches!(known.old, Ok(Some(_))) => known.reload(new, settings),
                _ => ChangedFile::load(old, new, settings, path),
            };
            self.insert(file, &old.label, is_typing);
            self.submodules.remove(path.as_str());
            if entries.iter().any(|entry| matches!(entry, Ok(Entry::Submodule))) {
                self.submodules.insert(FileId::new(path).path());
            }
            if entries.iter().any(|entry| matches!(entry, Ok(Entry::Link(_)))) {
                self.load_behind_link(old, new, settings, path);
            }
        }
    }

    /// A changed link to a folder changes every file that it shows.
    fn load_behind_link(&mut self, old: &OldTree, new: &dyn FileTree, settings: &Settings, link: &str) {
        let mut paths = BTreeSet::from_iter(files_behind_link(&*old.files, link));
        paths.extend(files_behind_link(new, link));
        self.set_edited(link, SourceKind::of(link).is_data() || !paths.is_empty());
        for path in &paths {
            if !SourceKind::of(path).only_quotes_tools() && !settings.excludes(path) {
                self.insert(ChangedFile::load(old, new, settings, path), &old.label, false);
            }
        }
    }

    fn insert(&mut self, file: ChangedFile, label: &str, is_typing: bool) {
        let path = file.file.path();
        let is_data = SourceKind::of(path).is_data();
        let concerns_tools = file.state(label).is_some();
        self.set_edited(path, (is_data || concerns_tools) && file.is_edited());
        if concerns_tools || (is_typing && is_data) {
            self.files.insert(path, Arc::new(file));
        } else {
            self.files.remove(path);
        }
    }

    fn set_edited(&mut self, path: &str, is_edited: bool) {
        // The set is shared with earlier workspaces, and is copied only if it changes.
        if self.edited.contains(path) == is_edited {
            return;
        }
        let edited = Arc::make_mut(&mut self.edited);
        if is_edited {
            edited.insert(FileId::new(path).path());
        } else {
            edited.remove(path);
        }
    }

    pub fn get(&self, path: &str) -> Option<&Arc<ChangedFile>> {
        self.files.get(path)
    }

    pub fn is_everything(&self) -> bool {
        self.is_everything
    }

    pub fn is_edited(&self, path: &str) -> bool {
        self.is_everything || self.edited.contains(path)
    }

    /// The edited paths that a reference may lead to or through: YAML and JSON files, and links to folders.
    pub fn reference_targets(&self) -> impl Iterator<Item = &'static str> {
        let is_target = |path: &&str| SourceKind::of(path).is_data() || !self.files.contains_key(path);
        self.edited.iter().copied().filter(is_target)
    }

    /// Whether a file that did not change has a tool with the same data as `entry`. The first call for a baseline
    /// searches the repository.
    pub fn is_copy_of_unchanged_tool(&self, old: &OldTree, entry: Node<'_>) -> bool {
        let tools = old.tools.get_or_init(|| BaselineTools::of(&*old.files));
        tools.paths_of(entry).iter().any(|path| !self.is_edited(path))
    }

    /// In the order of their paths, with the two halves of each renamed tool file joined.
    pub fn states(&self, old: &OldTree) -> Vec<(FileId, State)> {
        let mut states = BTreeMap::new();
        let files = self.files.values().cloned().collect();
        for file in renames::join(files, &|entry| self.is_copy_of_unchanged_tool(old, entry)) {
            if let Some(state) = file.state(&old.label) {
                states.insert(file.file.path(), (file.file, state.clone()));
            }
        }
        for &path in &self.submodules {
            let file = FileId::new(path);
            let why = "it is a submodule, and the tools in it are compared only by a run inside it";
            states.entry(path).or_insert((file, State::Unread(UnreadFile::notice(file, why))));
        }
        states.into_values().collect()
    }
}
