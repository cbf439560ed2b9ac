//! A view of one node.
//!
//! What a node *is* (its kind, value and entries) is read through aliases and merge keys. Where it
//! *stands* (its span, parent and key) is where it was written.

use super::tree::{Kind, NodeData, NodeId, Style, Tree, flag};
use crate::text::{FileId, FileRange, Span};

#[derive(Clone, Copy)]
pub struct Node<'t> {
    pub tree: &'t Tree,
    pub id: NodeId,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && std::ptr::eq(self.tree, other.tree)
    }
}

impl<'t> Node<'t> {
    #[inline]
    pub(super) fn data(self) -> &'t NodeData {
        &self.tree.nodes[self.id.index as usize]
    }

    #[inline]
    fn at(self, index: u32) -> Node<'t> {
        self.tree.at(index)
    }

    #[inline]
    pub fn is_alias(self) -> bool {
        self.data().style == Style::Alias
    }

    /// The anchored node for an alias, else the node itself.
    #[inline]
    pub fn target(self) -> Node<'t> {
        if self.is_alias() { self.at(self.data().from) } else { self }
    }

    #[inline]
    pub fn kind(self) -> Kind {
        self.data().kind
    }

    pub fn style(self) -> Style {
        self.data().style
    }

    #[inline]
    pub fn is_map(self) -> bool {
        self.kind() == Kind::Map
    }

    #[inline]
    pub fn is_list(self) -> bool {
        self.kind() == Kind::List
    }

    #[inline]
    pub fn is_null(self) -> bool {
        self.kind() == Kind::Null
    }

    #[inline]
    pub fn is_scalar(self) -> bool {
        !matches!(self.kind(), Kind::Map | Kind::List | Kind::Stream)
    }

    pub fn is_key(self) -> bool {
        self.data().flags & flag::KEY != 0
    }

    pub fn is_anchored(self) -> bool {
        self.data().flags & flag::ANCHORED != 0
    }

    #[inline]
    pub fn has_custom_tag(self) -> bool {
        self.target().data().flags & flag::CUSTOM_TAG != 0
    }

    /// Whether a key such as `$ref`, a `#/` pointer or a `file://` stands anywhere inside.
    #[inline]
    pub fn holds_ref(self) -> bool {
        self.data().flags & flag::HOLDS_REF != 0
    }

    /// The number of nodes inside and including this one, with aliases expanded.
    pub fn size(self) -> usize {
        self.data().size as usize
    }

    /// Where the node's text is, without its anchor, tag or comments around it.
    #[inline]
    pub fn span(self) -> Span {
        Span::new(self.data().start as usize, self.data().end as usize)
    }

    pub fn file(self) -> FileId {
        self.id.file
    }

    pub fn range(self) -> FileRange {
        self.file().range(self.span())
    }

    /// The node as it is written, with its quotes and escapes.
    pub fn source(self) -> &'t str {
        self.span().of(&self.tree.text)
    }

    /// A scalar's value as text, whatever its kind; empty for a collection.
    #[inline]
    pub fn text(self) -> &'t str {
        if !self.is_scalar() {
            return "";
        }
        let data = self.target().data();
        let store = if data.flags & flag::DECODED != 0 { &self.tree.decoded } else { &self.tree.text };
        store.get(data.from as usize..data.to as usize).unwrap_or("")
    }

    #[inline]
    pub fn as_str(self) -> Option<&'t str> {
        (self.kind() == Kind::String).then(|| self.text())
    }

    pub fn as_bool(self) -> Option<bool> {
        (self.kind() == Kind::Bool).then(|| self.text().starts_with(['t', 'T']))
    }

    #[inline]
    fn child_indexes(self) -> &'t [u32] {
        if self.is_scalar() {
            return &[];
        }
        let data = self.target().data();
        &self.tree.children[data.from as usize..data.to as usize]
    }

    /// The indexes of a mapping's keys and values, merged ones too.
    #[inline(always)]
    pub(super) fn pairs(self) -> &'t [[u32; 2]] {
        let map = self.target();
        match map.kind() {
            Kind::Map if map.data().flags & flag::MERGES != 0 => map.merged_pairs(),
            Kind::Map => self.tree.children[map.data().from as usize..map.data().to as usize].as_chunks().0,
            _ => &[],
        }
    }

    #[cold]
    fn merged_pairs(self) -> &'t [[u32; 2]] {
        self.tree.children[self.tree.merged[&self.id.index].clone()].as_chunks().0
    }

    /// A mapping's keys and values, merged ones too.
    #[inline]
    pub fn entries(self) -> impl DoubleEndedIterator<Item = (&'t str, Node<'t>)> + ExactSizeIterator {
        self.pairs().iter().map(move |&[key, value]| (self.at(key).text(), self.at(value)))
    }

    /// A list's items, or the stream's documents.
    pub fn items(self) -> impl DoubleEndedIterator<Item = Node<'t>> + ExactSizeIterator {
        let items = if self.is_map() { &[] } else { self.child_indexes() };
        items.iter().map(move |&item| self.at(item))
    }

    /// The items or values that are written in this collection; `<<` is one of them.
    pub fn children(self) -> impl DoubleEndedIterator<Item = Node<'t>> + ExactSizeIterator {
        let step = if self.is_map() { 2 } else { 1 };
        self.child_indexes().chunks_exact(step).map(move |entry| self.at(entry[step - 1]))
    }

    /// [`Self::children`] at one position, in constant time.
    pub fn child_at(self, position: usize) -> Option<Node<'t>> {
        let step = if self.is_map() { 2 } else { 1 };
        self.child_indexes().get(position * step + step - 1).map(|&index| self.at(index))
    }

    /// The place of one of this list's items.
    pub fn position_of(self, item: Node<'_>) -> Option<usize> {
        if self.is_map() {
            return None;
        }
        self.child_indexes().binary_search(&item.id.index).ok()
    }

    /// The value of `key`, even if it is null.
    pub fn entry(self, key: &str) -> Option<Node<'t>> {
        let [_, value] = self.pairs().iter().rev().find(|&&[name, _]| self.at(name).has_text(key))?;
        Some(self.at(*value))
    }

    /// Compares the lengths first, because most keys differ in length.
    #[inline]
    fn has_text(self, text: &str) -> bool {
        let data = self.target().data();
        data.to.wrapping_sub(data.from) as usize == text.len() && self.is_scalar() && self.text() == text
    }

    /// The value of `key`. A null value is an absent key.
    pub fn get(self, key: &str) -> Option<Node<'t>> {
        self.entry(key).filter(|value| !value.is_null())
    }

    pub fn has(self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub fn str(self, key: &str) -> Option<&'t str> {
        self.get(key)?.as_str()
    }

    pub fn bool(self, key: &str) -> Option<bool> {
        self.get(key)?.as_bool()
    }

    pub fn map(self, key: &str) -> Option<Node<'t>> {
        self.get(key).filter(|value| value.is_map())
    }

    pub fn list(self, key: &str) -> Option<Node<'t>> {
        self.get(key).filter(|value| value.is_list())
    }

    /// The items of the list under `key`, if there is one.
    pub fn items_of(self, key: &str) -> impl Iterator<Item = Node<'t>> + use<'t> {
        self.list(key).into_iter().flat_map(Node::items)
    }

    /// The mappings that this one takes entries from with `<<`, nearest first.
    pub fn merge_sources(self) -> Vec<Node<'t>> {
        let mut sources = vec![self.target()];
        let mut next = 0;
        while let Some(&map) = sources.get(next) {
            next += 1;
            for link in map.merge_entry().into_iter().flat_map(Node::one_or_many) {
                if !sources.contains(&link.target()) {
                    sources.push(link.target());
                }
            }
        }
        sources.split_off(1)
    }

    /// The value of this mapping's `<<` key.
    pub fn merge_entry(self) -> Option<Node<'t>> {
        if self.target().data().flags & flag::MERGES == 0 {
            return None;
        }
        self.children().find(|value| value.key_text() == "<<")
    }

    /// A list's items, or else the node itself.
    pub fn one_or_many(self) -> impl Iterator<Item = Node<'t>> {
        self.items().chain((!self.is_list()).then_some(self))
    }

    #[inline]
    pub fn parent(self) -> Option<Node<'t>> {
        (self.id.index != 0).then(|| self.at(self.data().parent))
    }

    /// The node's parent, its parent, and so on up to the stream.
    pub fn ancestors(self) -> impl Iterator<Item = Node<'t>> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    pub fn is_inside(self, outer: Node<'t>) -> bool {
        self == outer || self.ancestors().any(|ancestor| ancestor == outer)
    }

    /// The root of the document that the node stands in.
    pub fn document(self) -> Node<'t> {
        self.ancestors().take_while(|node| node.kind() != Kind::Stream).last().unwrap_or(self)
    }

    /// The key that this is the value of.
    pub fn key(self) -> Option<Node<'t>> {
        let parent = self.parent()?;
        if !parent.is_map() || self.is_key() {
            return None;
        }
        // The node before a value is its key, or the last node inside a key that is a collection.
        let previous = self.at(self.id.index - 1);
        std::iter::once(previous).chain(previous.ancestors()).find(|node| node.parent() == Some(parent))
    }

    pub fn key_text(self) -> &'t str {
        self.key().map_or("", Node::text)
    }

    /// This node and all that is written inside it, keys too.
    pub fn descendants(self) -> impl Iterator<Item = Node<'t>> {
        let end = if self.host().is_some() { self.tree.nodes.len() } else { self.tree.outer_node_count() };
        let inside = (self.id.index + 1..end as u32).map(move |index| self.at(index));
        std::iter::once(self).chain(inside.take_while(move |node| node.data().parent >= self.id.index))
    }
}
