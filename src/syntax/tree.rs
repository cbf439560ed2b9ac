//! The storage of a parsed file. [`Node`] is the way to read it.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Node;
use crate::text::FileId;

/// Nodes are numbered in the order of the text, so a node's descendants follow it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId {
    pub file: FileId,
    pub(super) index: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Yaml,
    Json,
    Toml,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Null,
    Bool,
    Number,
    String,
    Map,
    List,
    /// The root of every tree; its items are the documents.
    Stream,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Quoted,
    /// A collection set by indentation, or a `|` or `>` scalar.
    Block,
    Flow,
    Alias,
}

/// The bits of `NodeData::flags`.
pub(super) mod flag {
    /// The scalar's value is in `Tree::decoded`, not in the text.
    pub const DECODED: u8 = 1;
    /// It is the key of a mapping's entry.
    pub const KEY: u8 = 2;
    /// It is a mapping with a `<<` key.
    pub const MERGES: u8 = 4;
    /// It is, or has inside it, a `$ref` key, a `#/` pointer or a `file://`.
    pub const HOLDS_REF: u8 = 8;
    /// It has a tag such as `!include`.
    pub const CUSTOM_TAG: u8 = 16;
    /// It has an `&anchor`.
    pub const ANCHORED: u8 = 32;
    /// Its data may depend on text outside its span: an alias, or the lines after a block scalar.
    pub const REACHES_OUT: u8 = 64;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct NodeData {
    pub kind: Kind,
    pub style: Style,
    pub flags: u8,
    /// How many levels of collections it has: 0 for a scalar.
    pub depth: u8,
    /// Where the node's dash, `---`, anchor or tag starts.
    pub lead: u32,
    pub start: u32,
    pub end: u32,
    pub parent: u32,
    /// `from..to` is a scalar's value in the text or in `Tree::decoded`, or a collection's slice of
    /// `Tree::children`. For an alias, `from` is the index of the anchored node.
    pub from: u32,
    pub to: u32,
    /// How many nodes this is, with aliases expanded.
    pub size: u32,
}

impl NodeData {
    /// Computes a collection's flags, depth, size and end from those of its children.
    #[inline]
    pub fn sum_up<'n>(&mut self, children: impl Iterator<Item = &'n NodeData>) {
        const INHERITED: u8 = flag::HOLDS_REF | flag::REACHES_OUT;
        self.depth = 1;
        self.size = 1;
        for child in children {
            self.flags |= child.flags & INHERITED;
            self.depth = self.depth.max(child.depth + 1);
            self.size += child.size;
            self.end = self.end.max(child.end);
        }
    }
}

#[derive(Debug, Default)]
pub struct Tree {
    pub(super) file: FileId,
    pub(super) text: Arc<String>,
    pub(super) format: Format,
    pub(super) nodes: Vec<NodeData>,
    /// Items, or keys and values in turn.
    pub(super) children: Vec<u32>,
    /// The values of the scalars that differ from their text, as through escapes or folded lines.
    pub(super) decoded: String,
    /// For a mapping with `<<`: its entries after merging, as a slice of `children`.
    pub(super) merged: FxHashMap<u32, Range<usize>>,
    /// The values of both entries, for each key that is repeated in its mapping.
    pub(super) duplicates: Vec<(u32, u32)>,
    /// While the tree is built: the strings that open with `{`.
    pub(super) embedding_candidates: Vec<u32>,
    /// Each string that holds a schema, and the root of that schema.
    pub(super) embedded: Vec<(u32, u32)>,
    /// For TOML, whose nodes are not in the order of the text: its scalars in that order.
    pub(super) sorted_scalars: Vec<u32>,
}

impl Tree {
    /// The tree of a file with nothing in it.
    pub fn empty(file: FileId) -> Self {
        Self { file, ..super::builder::Builder::new("", Format::Yaml).finish() }
    }

    pub fn file(&self) -> FileId {
        self.file
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn shared_text(&self) -> Arc<String> {
        self.text.clone()
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim_start_matches(crate::text::BOM).trim().is_empty()
    }

    pub fn format(&self) -> Format {
        self.format
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> Node<'_> {
        debug_assert_eq!(id.file, self.file);
        Node { tree: self, id }
    }

    #[inline]
    pub(super) fn at(&self, index: u32) -> Node<'_> {
        Node { tree: self, id: NodeId { file: self.file, index } }
    }

    /// The root, whose items are the file's documents.
    pub fn stream(&self) -> Node<'_> {
        self.at(0)
    }

    /// Every node, keys too, in the order of the text.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        (0..self.outer_node_count() as u32).map(|index| self.at(index))
    }

    /// The first and the second value of each key that a mapping has twice.
    pub fn duplicates(&self) -> impl Iterator<Item = (Node<'_>, Node<'_>)> {
        self.duplicates.iter().map(|&(first, second)| (self.at(first), self.at(second)))
    }

    pub(super) fn sort_scalars(&mut self) {
        let mut scalars: Vec<u32> =
            self.nodes().filter(|node| node.is_scalar()).map(|node| node.id.index).collect();
        scalars.sort_by_key(|&index| self.nodes[index as usize].start);
        self.sorted_scalars = scalars;
    }

    /// The scalar or alias whose text holds `offset`.
    pub fn scalar_at(&self, offset: usize) -> Option<Node<'_>> {
        let starts_before = |node: &NodeData| node.start as usize <= offset;
        let index = if self.format == Format::Toml {
            let after =
                self.sorted_scalars.partition_point(|&index| starts_before(&self.nodes[index as usize]));
            self.sorted_scalars[after.checked_sub(1)?]
        } else {
            self.nodes[..self.outer_node_count()].partition_point(starts_before).checked_sub(1)? as u32
        };
        let node = self.at(index);
        ((node.is_scalar() || node.is_alias()) && node.span().contains(offset)).then_some(node)
    }
}
