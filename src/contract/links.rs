//! The files that one file refers to, directly or through others, in one version of a file tree.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;

use super::refs_in;
use crate::error::Error;
use crate::files::{FileTree, Lookup, Source, SourceKind, beside};
use crate::limits;
use crate::syntax::{Node, NodeId, Tree};
use crate::text::FileId;

/// What the part of a reference before its `#` names.
#[derive(Clone)]
pub enum LinkTarget {
    /// The file that the links start from.
    Start,
    /// Another file, which parses.
    File(Arc<Source>),
    /// A file that is there, but does not parse or passes a limit.
    Unreadable(Arc<Source>, Error),
    Absent,
    /// A URL, or a file that is outside the repository, ignored, or not YAML or JSON.
    NotFollowed,
}

impl LinkTarget {
    fn is_surely_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File(a), Self::File(b)) | (Self::Unreadable(a, _), Self::Unreadable(b, _)) => {
                a.has_same_text(b)
            }
            (Self::Absent, Self::Absent) | (Self::NotFollowed, Self::NotFollowed) => true,
            _ => false,
        }
    }
}

pub struct Links {
    start_tree: Arc<Tree>,
    /// The other files.
    trees: FxHashMap<FileId, Arc<Tree>>,
    /// In the order that they were met, each with the file that names it and the name.
    targets: Vec<((FileId, String), LinkTarget)>,
    /// Where each is in `targets`.
    positions: FxHashMap<(FileId, String), usize>,
    /// Every path at which a change could alter the links.
    pub paths: Vec<String>,
}

/// The part of a reference that names a file, and the part after its `#`.
pub fn split_reference(reference: &str) -> (&str, &str) {
    reference.split_once('#').unwrap_or((reference, ""))
}

/// The relative path that a reference names, if it is one that is followed.
pub fn referenced_path(reference: &str) -> Option<String> {
    let name = split_reference(reference).0;
    let name = name.strip_prefix("file://").or(name.strip_prefix("file:")).unwrap_or(name);
    let has_scheme = name.split('/').next().is_some_and(|first| first.contains(':'));
    let path = percent_decode_str(name).decode_utf8_lossy();
    (!has_scheme && SourceKind::of(&path).is_data()).then(|| path.into_owned())
}

/// The paths of the tool files that a Dify provider lists.
pub fn provider_files(root: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let list = root.map("identity").and_then(|_| root.list("tools"));
    list.into_iter()
        .flat_map(Node::items)
        .filter(|item| item.as_str().is_some_and(|path| SourceKind::of(path).is_data()))
}

impl Links {
    /// For a text that is in no file tree.
    pub fn none(start_tree: Arc<Tree>) -> Self {
        Self {
            start_tree,
            trees: FxHashMap::default(),
            targets: Vec::new(),
            positions: FxHashMap::default(),
            paths: Vec::new(),
        }
    }

    /// Nearer files are read first. The limit on a file's size holds for all of them together.
    pub fn follow(start_tree: Arc<Tree>, files: &dyn FileTree) -> Self {
        let mut links = Self::none(start_tree.clone());
        let mut bytes = start_tree.text().len();
        let mut open = std::collections::VecDeque::from([start_tree]);
        while let Some(tree) = open.pop_front() {
            let path = tree.file().path();
            let mut add = |reference: Node<'_>, start: &str| {
                let key = (tree.file(), split_reference(reference.text()).0.to_owned());
                if !key.1.is_empty() && !links.positions.contains_key(&key) {
                    let target = links.look_up(start, &key.1, files, &mut bytes, &mut open);
                    links.positions.insert(key.clone(), links.targets.len());
                    links.targets.push((key, target));
                }
            };
            refs_in(tree.stream(), &mut |reference| add(reference, path));
            // A provider's paths start at the plugin's root, which holds its folder.
            let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
            tree.stream().items().flat_map(provider_files).for_each(|item| add(item, folder));
        }
        links
    }

    /// Reads the file `name`, which is relative to the folder that holds `start`. A file that is met for the first
    /// time is added to `open`, and its size to `bytes`.
    fn look_up(
        &mut self,
        start: &str,
        name: &str,
        files: &dyn FileTree,
        bytes: &mut usize,
        open: &mut impl Extend<Arc<Tree>>,
    ) -> LinkTarget {
        let Some(path) = referenced_path(name).and_then(|path| beside(start, &path)) else {
            return LinkTarget::NotFollowed;
        };
        let source = match files.lookup(&path, &mut self.paths) {
            Ok(Lookup::File(source)) => source,
            Ok(Lookup::Absent(path)) if !files.is_ignored(&path) => return LinkTarget::Absent,
            Ok(Lookup::Absent(_) | Lookup::Outside) => return LinkTarget::NotFollowed,
            Err(error) => Arc::new(Source::unreadable(error, &path)),
        };
        if source.file == self.start_tree.file() {
            return LinkTarget::Start;
        }
        if let Entry::Vacant(slot) = self.trees.entry(source.file) {
            let fits = *bytes + source.text().len() <= limits::MAX_FILE_BYTES;
            let parsed = if fits { source.tree() } else { Err(limits::too_large_together()) };
            match parsed {
                Ok(tree) => {
                    *bytes += source.text().len();
                    open.extend([tree.clone()]);
                    slot.insert(tree);
                }
                Err(error) => return LinkTarget::Unreadable(source.clone(), error.in_file(source.path())),
            }
        }
        LinkTarget::File(source)
    }

    pub fn start_tree(&self) -> &Arc<Tree> {
        &self.start_tree
    }

    pub fn tree(&self, file: FileId) -> Option<&Arc<Tree>> {
        if file == self.start_tree.file() { Some(&self.start_tree) } else { self.trees.get(&file) }
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> Node<'_> {
        if id.file == self.start_tree.file() {
            self.start_tree.node(id)
        } else {
            self.trees[&id.file].node(id)
        }
    }

    /// What the file part of this reference names.
    pub fn target(&self, reference: Node<'_>) -> &LinkTarget {
        let key = (reference.file(), split_reference(reference.text()).0.to_owned());
        self.positions.get(&key).map_or(&LinkTarget::NotFollowed, |&position| &self.targets[position].1)
    }

    /// The other file that a reference in `from` leads to by this name.
    pub fn file_named(&self, from: FileId, name: &str) -> Option<FileId> {
        match &self.targets[*self.positions.get(&(from, name.to_owned()))?].1 {
            LinkTarget::File(source) => Some(source.file),
            _ => None,
        }
    }

    /// The other files that are there, whether or not they parse.
    pub fn sources(&self) -> impl Iterator<Item = &Arc<Source>> {
        self.targets.iter().filter_map(|(_, target)| match target {
            LinkTarget::File(source) | LinkTarget::Unreadable(source, _) => Some(source),
            LinkTarget::Start | LinkTarget::Absent | LinkTarget::NotFollowed => None,
        })
    }

    /// Whether every reference to another file is sure to mean what it means in `other`.
    pub fn is_like(&self, other: &Links) -> bool {
        self.targets.len() == other.targets.len()
            && self.targets.iter().zip(&other.targets).all(
                |(((_, name), target), ((_, other_name), other_target))| {
                    name == other_name && target.is_surely_same_as(other_target)
                },
            )
    }
}
