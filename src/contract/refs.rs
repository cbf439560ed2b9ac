//! The one resolver of `$ref` and `file://`, within a file and between files.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;

use super::links::{Links, Target, split_reference};
use crate::error::{Error, ErrorKind};
use crate::syntax::{Node, NodeId};
use crate::text::{FileId, clip};

/// Up to this many entries, a mapping is searched without an index.
const FEW_ENTRIES: usize = 16;

/// A schema's node, with the root that the `$ref`s inside it start from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scoped {
    pub node: NodeId,
    pub root: NodeId,
}

impl Scoped {
    /// Without a `$ref` the root makes no difference, and leaving it out lets tools share the schema.
    pub fn new(node: Node<'_>, root: NodeId) -> Self {
        Self { node: node.id, root: if node.holds_ref() { root } else { node.id } }
    }
}

/// Whether a scalar stands for the content of another file.
pub fn is_reference(node: Node<'_>) -> bool {
    node.as_str().is_some_and(|text| text.starts_with("file://") || node.has_custom_tag())
}

/// Calls `visit` with the value of every `$ref`, and with every `file://`, inside `node`.
pub fn refs_in<'t>(node: Node<'t>, visit: &mut impl FnMut(Node<'t>)) {
    if !node.holds_ref() {
        return;
    }
    if node.text().starts_with("file://") {
        return visit(node);
    }
    for (key, value) in node.entries() {
        if key == "$ref" && value.as_str().is_some() { visit(value) } else { refs_in(value, visit) }
    }
    node.items().for_each(|item| refs_in(item, visit));
}

type Index = FxHashMap<String, NodeId>;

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
    entries: RefCell<FxHashMap<NodeId, Index>>,
    /// For a root: its subschemas by `$id` and `#anchor`.
    names: RefCell<FxHashMap<NodeId, Index>>,
    /// The files that a reference led to and that could not be read, or not in one way only.
    unreadable: RefCell<BTreeMap<FileId, Error>>,
}

impl Refs {
    pub fn new(links: Arc<Links>) -> Self {
        Self { links, entries: RefCell::default(), names: RefCell::default(), unreadable: RefCell::default() }
    }

    /// The schema that a `$ref`'s value or a `file://` names.
    pub fn resolve(&self, reference: Node<'_>, root: Node<'_>) -> Option<Scoped> {
        let target = self.locate(reference, root).ok()?;
        let node = self.links.node(target.node);
        (node.is_map() || node.as_bool().is_some() || is_reference(node)).then_some(target)
    }

    /// `node`, or for a `file://` what it names: a schema, a mapping of them, or a list.
    pub fn in_place<'s>(&'s self, node: Node<'s>, root: NodeId) -> (Node<'s>, NodeId) {
        match is_reference(node).then(|| self.locate(node, self.links.node(root))) {
            Some(Ok(target)) => (self.links.node(target.node), target.root),
            _ => (node, root),
        }
    }

    /// The node of any kind that a reference names. A pointer is tried on the schema, as JSON Schema
    /// has it, and then on each mapping around it, where people keep the definitions that tools share.
    pub fn locate(&self, reference: Node<'_>, root: Node<'_>) -> Result<Scoped, Unresolved> {
        let (base, fragment) = split_reference(reference.text());
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        if !base.is_empty() {
            let (start, root) = match self.named(base, root) {
                Some(embedded) => (embedded, root),
                None => {
                    let document = self.links.node(self.document(reference)?);
                    (document, document)
                }
            };
            let target = self.follow(start, &fragment).ok_or(Unresolved::Dangling)?;
            return self.unambiguous(target).map(|target| Scoped::new(target, root.id));
        }
        // A schema that was reached in the middle of another file has its own root somewhere around it.
        let inner = reference
            .ancestors()
            .filter(|_| root == root.document() && root.file() != self.links.own().file());
        let outer = root.ancestors().chain(inner).filter(|outer| outer.is_map() && fragment.starts_with('/'));
        let mut starts = std::iter::once(root).chain(outer);
        let (target, start) = starts
            .find_map(|start| Some((self.follow(start, &fragment)?, start)))
            .ok_or(Unresolved::Dangling)?;
        self.unambiguous(target).map(|target| Scoped::new(target, start.id))
    }

    pub fn unreadable(&self) -> BTreeMap<FileId, Error> {
        self.unreadable.borrow().clone()
    }

    /// The root of the file that a reference names.
    fn document(&self, reference: Node<'_>) -> Result<NodeId, Unresolved> {
        let file = match self.links.target(reference) {
            Target::Own => self.links.own().file(),
            Target::File(source) => source.file,
            Target::Unreadable(source, error) => {
                self.unreadable.borrow_mut().insert(source.file, error.clone());
                return Err(Unresolved::NotFollowed);
            }
            Target::Absent => return Err(Unresolved::Dangling),
            Target::NotFollowed => return Err(Unresolved::NotFollowed),
        };
        let documents = self.links.tree(file).into_iter().flat_map(|tree| tree.stream().items());
        documents
            .filter(|document| !document.is_null())
            .map(|document| document.id)
            .next()
            .ok_or(Unresolved::Dangling)
    }

    /// Loaders differ on a repeated key. A tool file is checked for those when it is read; another file is here.
    fn unambiguous<'t>(&self, target: Node<'t>) -> Result<Node<'t>, Unresolved> {
        let mut repeats = target.tree.duplicates().filter(|_| target.file() != self.links.own().file());
        let Some((_, second)) =
            repeats.find(|&(_, second)| second.is_inside(target) || target.is_inside(second))
        else {
            return Ok(target);
        };
        let cause = format!("duplicate key `{}`; keep one", clip(second.key_text(), 60));
        let error = Error::new(ErrorKind::Ambiguous, cause).at(target.tree.text(), second.entry_span().start);
        self.unreadable.borrow_mut().insert(target.file(), error.in_file(target.file().path()));
        Err(Unresolved::NotFollowed)
    }

    /// `fragment` is a JSON pointer or an anchor.
    fn follow<'t>(&self, start: Node<'t>, fragment: &str) -> Option<Node<'t>> {
        match fragment.is_empty() || fragment.starts_with('/') {
            true => fragment.split('/').skip(1).try_fold(start, |node, step| self.step(node, step)),
            false => self.named(&format!("#{fragment}"), start),
        }
    }

    fn step<'t>(&self, node: Node<'t>, step: &str) -> Option<Node<'t>> {
        let key = step.replace("~1", "/").replace("~0", "~");
        if node.is_list() {
            return node.items().nth(key.parse().ok()?);
        }
        if node.entries().len() <= FEW_ENTRIES {
            return node.get(&key);
        }
        let mut indexes = self.entries.borrow_mut();
        let index = indexes
            .entry(node.target().id)
            .or_insert_with(|| node.entries().map(|(key, value)| (key.to_owned(), value.id)).collect());
        index.get(&key).map(|&id| node.tree.node(id))
    }

    fn named<'t>(&self, name: &str, root: Node<'t>) -> Option<Node<'t>> {
        let mut indexes = self.names.borrow_mut();
        let index = indexes.entry(root.id).or_insert_with(|| {
            let mut index = Index::default();
            for schema in root.descendants().filter(|node| node.is_map() && !node.is_alias()) {
                let id = schema.str("$id").or(schema.str("id")).map(|id| id.trim_end_matches('#').to_owned());
                let anchor =
                    schema.str("$anchor").or(schema.str("$dynamicAnchor")).map(|name| format!("#{name}"));
                index.extend(id.into_iter().chain(anchor).map(|name| (name, schema.id)));
            }
            index
        });
        index.get(name).map(|&id| root.tree.node(id))
    }
}
