//! The one resolver of `$ref`, `$dynamicRef` and `file://`, within a file and between files.

mod candidates;
mod dynamic;
mod resources;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;

use self::dynamic::{ScopeId, Scopes};
use self::resources::Names;
use super::is_reference_entry;
use super::keywords::Draft;
use super::links::{LinkTarget, Links, split_reference};
use crate::error::{Error, ErrorKind};
use crate::syntax::{Node, NodeId};
use crate::text::{FileId, clip};

/// Up to this many entries, a mapping is searched without an index.
const FEW_ENTRIES: usize = 16;
/// The keys under which a schema keeps its definitions.
pub(super) const DEFINITIONS: [&str; 3] = ["$defs", "definitions", "defs"];

/// A schema's node, with all that its meaning depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scoped {
    pub node: NodeId,
    /// Where the `$ref`s inside it start from.
    pub root: NodeId,
    scope: ScopeId,
    pub(super) draft: Draft,
}

impl Scoped {
    pub fn new(node: Node<'_>, root: NodeId) -> Self {
        Self { node: root, root, scope: ScopeId::EMPTY, draft: Draft::default() }.child(node)
    }

    pub(super) fn with_root(self, root: NodeId) -> Self {
        Self { root, ..self }
    }

    /// A schema inside this one. Without a reference the root and the scope make no difference, and
    /// leaving them out lets tools share the schema.
    pub fn child(self, node: Node<'_>) -> Self {
        if node.holds_ref() {
            Self { node: node.id, ..self }
        } else {
            Self { node: node.id, root: node.id, scope: ScopeId::EMPTY, ..self }
        }
    }
}

/// Whether a scalar stands for the content of another file.
#[inline]
pub fn is_reference(node: Node<'_>) -> bool {
    (node.holds_ref() || node.has_custom_tag())
        && node.as_str().is_some_and(|text| text.starts_with("file://") || node.has_custom_tag())
}

/// Calls `visit` with the value of every `$ref` or its like, and with every `file://`, inside `node`.
pub fn refs_in<'t>(node: Node<'t>, visit: &mut impl FnMut(Node<'t>)) {
    if !node.holds_ref() {
        return;
    }
    if node.text().starts_with("file://") {
        return visit(node);
    }
    for (key, value) in node.entries() {
        if is_reference_entry(key, value) { visit(value) } else { refs_in(value, visit) }
    }
    node.items().for_each(|item| refs_in(item, visit));
}

type KeyIndex = FxHashMap<String, NodeId>;

/// Why a reference leads to no node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unresolved {
    /// It points at nothing: the file is absent, or has no such part.
    Dangling,
    /// What it points at is not read, and may well exist.
    NotFollowed,
}

pub struct Refs {
    pub links: Arc<Links>,
    /// For each large mapping that was searched.
    entries: RefCell<FxHashMap<NodeId, KeyIndex>>,
    /// The `$id`s and anchors under each root.
    names: RefCell<FxHashMap<NodeId, Arc<Names>>>,
    definitions: RefCell<FxHashMap<NodeId, candidates::Definitions>>,
    scopes: RefCell<Scopes>,
    /// The files that a reference led to and that could not be read, or not in one way only.
    unreadable: RefCell<BTreeMap<FileId, Error>>,
}

impl Refs {
    pub fn new(links: Arc<Links>) -> Self {
        Self {
            links,
            entries: RefCell::default(),
            names: RefCell::default(),
            definitions: RefCell::default(),
            scopes: RefCell::default(),
            unreadable: RefCell::default(),
        }
    }

    /// The schema that a `$ref`'s value or a `file://` names.
    pub fn resolve(&self, reference: Node<'_>, root: Node<'_>) -> Option<Scoped> {
        let target = self.locate(reference, root).ok()?;
        let node = self.links.node(target.node);
        (node.is_map() || node.as_bool().is_some() || is_reference(node)).then_some(target)
    }

    /// `node` and its root; or, if `node` is a `file://`, what that names and the root there.
    pub fn in_place<'s>(&'s self, node: Node<'s>, root: NodeId) -> (Node<'s>, NodeId) {
        if is_reference(node)
            && let Ok(target) = self.locate(node, self.links.node(root))
        {
            return (self.links.node(target.node), target.root);
        }
        (node, root)
    }

    /// The node of any kind that a reference names. For a `$dynamicRef` that is its first, static target.
    pub fn locate(&self, reference: Node<'_>, root: Node<'_>) -> Result<Scoped, Unresolved> {
        let (reference, root) = (self.links.node(reference.id), self.links.node(root.id));
        let (base, fragment) = split_reference(reference.text());
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        let found = if base.is_empty() {
            self.in_same_document(reference, root, &fragment)
        } else {
            let (start, root) = match self.embedded(reference, root) {
                Some(embedded) => embedded,
                None => {
                    let document = self.links.node(self.document(reference)?);
                    (document, document)
                }
            };
            self.descend(start, root, &fragment).map(|target| (target, root))
        };
        let (target, root) = found.ok_or(Unresolved::Dangling)?;
        self.unambiguous(target).map(|target| Scoped::new(target, root.id))
    }

    /// Resolves a reference that starts with `#`, and returns the target and its root.
    fn in_same_document<'t>(
        &self,
        reference: Node<'t>,
        root: Node<'t>,
        fragment: &str,
    ) -> Option<(Node<'t>, Node<'t>)> {
        // JSON Schema starts at the nearest `$id`. Many people mean the root.
        for start in [self.resource_of(reference, root), root] {
            if let Some(target) = self.descend(start, root, fragment) {
                return Some((target, root));
            }
        }
        if !fragment.starts_with('/') {
            return Some((self.anchor_anywhere(root, fragment)?, root));
        }
        // The pointer may start between the reference and the root: at a schema that was pasted in with its
        // `$defs`, or at one that was reached in the middle of another file.
        let is_in_other_file = root == root.document() && root.file() != self.links.start_tree().file();
        let names_definition = fragment.split('/').nth(1).is_some_and(|key| DEFINITIONS.contains(&key));
        if is_in_other_file || names_definition {
            for start in
                reference.ancestors().take_while(|&outer| outer != root).filter(|outer| outer.is_map())
            {
                let root = if is_in_other_file { start } else { root };
                if let Some(target) = self.descend(start, root, fragment) {
                    return Some((target, root));
                }
            }
        }
        // Or it starts outside the root, where a file keeps the definitions that its tools share.
        let mut outer_maps = root.ancestors().filter(|outer| outer.is_map());
        outer_maps.find_map(|start| Some((self.descend(start, start, fragment)?, start)))
    }

    pub fn unreadable(&self) -> BTreeMap<FileId, Error> {
        self.unreadable.borrow().clone()
    }

    /// The root of the file that a reference names.
    fn document(&self, reference: Node<'_>) -> Result<NodeId, Unresolved> {
        let file = match self.links.target(reference) {
            LinkTarget::Start => self.links.start_tree().file(),
            LinkTarget::File(source) => source.file,
            LinkTarget::Unreadable(source, error) => {
                self.unreadable.borrow_mut().insert(source.file, error.clone());
                return Err(Unresolved::NotFollowed);
            }
            LinkTarget::Absent => return Err(Unresolved::Dangling),
            LinkTarget::NotFollowed => return Err(Unresolved::NotFollowed),
        };
        let documents = self.links.tree(file).into_iter().flat_map(|tree| tree.stream().items());
        documents
            .filter(|document| !document.is_null())
            .map(|document| document.id)
            .next()
            .ok_or(Unresolved::Dangling)
    }

    /// Refuses a target in another file if it has, or lies under, a repeated key: loaders differ on those. The tool
    /// file itself was checked when it was read.
    fn unambiguous<'t>(&self, target: Node<'t>) -> Result<Node<'t>, Unresolved> {
        if target.file() == self.links.start_tree().file() {
            return Ok(target);
        }
        let mut repeats = target.tree.duplicates().map(|(_, second)| second);
        let Some(repeat) = repeats.find(|&repeat| repeat.is_inside(target) || target.is_inside(repeat))
        else {
            return Ok(target);
        };
        let cause = format!("duplicate key `{}`; keep one", clip(repeat.key_text(), 60));
        let error = Error::new(ErrorKind::Ambiguous, cause).at(target.tree.text(), repeat.entry_span().start);
        self.unreadable.borrow_mut().insert(target.file(), error.in_file(target.file().path()));
        Err(Unresolved::NotFollowed)
    }

    /// `fragment` is a JSON pointer or an anchor.
    fn descend<'t>(&self, start: Node<'t>, root: Node<'t>, fragment: &str) -> Option<Node<'t>> {
        if !fragment.is_empty() && !fragment.starts_with('/') {
            return self.anchor(start, root, fragment);
        }
        let mut node = start;
        for step in fragment.split('/').skip(1) {
            node = if node.is_list() {
                node.items().nth(step.parse().ok()?)?
            } else {
                self.get(node, &step.replace("~1", "/").replace("~0", "~"))?
            };
        }
        Some(node)
    }

    /// [`Node::get`], in constant time on a large mapping.
    fn get<'t>(&self, node: Node<'t>, key: &str) -> Option<Node<'t>> {
        if node.entries().len() <= FEW_ENTRIES {
            return node.get(key);
        }
        let mut indexes = self.entries.borrow_mut();
        let index = indexes
            .entry(node.target().id)
            .or_insert_with(|| node.entries().map(|(key, value)| (key.to_owned(), value.id)).collect());
        index.get(key).map(|&id| node.tree.node(id))
    }
}
