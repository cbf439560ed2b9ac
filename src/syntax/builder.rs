//! Builds a [`Tree`] from nodes in the order of the text, and enforces the limits.

use rustc_hash::{FxHashMap, FxHashSet};

use super::tree::{Format, Kind, NodeData, Style, Tree, flag};
use crate::error::Error;
use crate::limits;
use crate::text::Span;

/// Up to this many entries, comparing every two keys beats hashing them.
const FEW_ENTRIES: usize = 12;

pub(super) struct Builder<'s> {
    source: &'s str,
    tree: Tree,
    /// Each open collection, and where its children start in `pending`.
    open: Vec<(u32, usize)>,
    /// The children of the collections that are still open.
    pending: Vec<u32>,
    nodes_behind_aliases: usize,
}

impl<'s> Builder<'s> {
    pub fn new(source: &'s str, format: Format) -> Self {
        let expected = source.len() / 16;
        let nodes = Vec::with_capacity(expected);
        let tree = Tree { format, nodes, children: Vec::with_capacity(expected), ..Tree::default() };
        let (open, pending) = (Vec::with_capacity(16), Vec::with_capacity(64));
        let mut builder = Self { source, tree, open, pending, nodes_behind_aliases: 0 };
        builder.tree.nodes.push(childless_node(Kind::Stream, Style::Block, 0, Span::new(0, source.len())));
        builder.open.push((0, 0));
        builder
    }

    /// The innermost open collection, and how many children it has so far.
    #[inline]
    pub fn parent(&self) -> (&NodeData, usize) {
        let (id, first) = self.open.last().copied().unwrap_or_default();
        (&self.tree.nodes[id as usize], self.pending.len() - first)
    }

    #[inline]
    pub fn awaits_key(&self) -> bool {
        let (parent, siblings) = self.parent();
        parent.kind == Kind::Map && siblings % 2 == 0
    }

    /// Sets bits of [`flag`] on a node.
    pub fn mark(&mut self, id: u32, flags: u8) {
        self.tree.nodes[id as usize].flags |= flags;
    }

    #[inline(always)]
    fn push(&mut self, mut node: NodeData) -> u32 {
        if self.awaits_key() {
            node.flags |= flag::KEY;
        }
        node.parent = self.open.last().map_or(0, |open| open.0);
        let id = self.tree.nodes.len() as u32;
        self.tree.nodes.push(node);
        self.pending.push(id);
        id
    }

    /// Adds a scalar, and returns its index. `lead` is where its dash, anchor or tag starts. The value is copied
    /// only if it differs from the text between the quotes.
    #[inline]
    pub fn scalar(&mut self, kind: Kind, style: Style, lead: usize, span: Span, value: &str) -> u32 {
        let mut node = childless_node(kind, style, lead, span);
        let quote = usize::from(style == Style::Quoted);
        let inner = Span::new(span.start + quote, span.end.saturating_sub(quote));
        let written = inner.of(self.source);
        if std::ptr::eq(written, value) || written == value {
            (node.from, node.to) = (inner.start as u32, inner.end as u32);
        } else {
            node.flags |= flag::DECODED;
            node.from = self.tree.decoded.len() as u32;
            self.tree.decoded.push_str(value);
            node.to = self.tree.decoded.len() as u32;
        }
        if style == Style::Block {
            node.flags |= flag::REACHES_OUT;
        }
        match value.as_bytes() {
            b"$ref" | b"$dynamicRef" | b"$recursiveRef" | [b'#', b'/', ..] => node.flags |= flag::HOLDS_REF,
            [b'f', ..] if value.starts_with("file://") => node.flags |= flag::HOLDS_REF,
            [b'{', ..] => self.tree.embedding_candidates.push(self.tree.nodes.len() as u32),
            _ => {}
        }
        self.push(node)
    }

    pub fn alias(&mut self, target: u32, lead: usize, span: Span) -> Result<(), Error> {
        let anchored = self.tree.nodes[target as usize];
        self.nodes_behind_aliases += anchored.size as usize;
        let inside_itself = self.open.iter().any(|open| open.0 == target);
        if inside_itself || self.nodes_behind_aliases > limits::MAX_EXPANDED_NODES {
            return Err(limits::expands_too_far("aliases").at(self.source, span.start));
        }
        if self.open.len() - 1 + anchored.depth as usize > limits::MAX_DEPTH {
            return Err(limits::too_deep().at(self.source, span.start));
        }
        self.push(NodeData {
            flags: anchored.flags & flag::HOLDS_REF | flag::REACHES_OUT,
            depth: anchored.depth,
            size: anchored.size,
            from: target,
            ..childless_node(anchored.kind, Style::Alias, lead, span)
        });
        Ok(())
    }

    pub fn open(&mut self, kind: Kind, style: Style, lead: usize, start: usize) -> Result<u32, Error> {
        if self.open.len() > limits::MAX_DEPTH {
            return Err(limits::too_deep().at(self.source, start));
        }
        let id = self.push(childless_node(kind, style, lead, Span::at(start)));
        self.open.push((id, self.pending.len()));
        Ok(id)
    }

    /// Closes the innermost collection at `end`, or else where its last child ends.
    pub fn close(&mut self, end: Option<usize>) {
        let Some((id, first)) = self.open.pop() else { return };
        let mut node = self.tree.nodes[id as usize];
        node.sum_up(self.pending[first..].iter().map(|&child| &self.tree.nodes[child as usize]));
        node.end = end.map_or(node.end, |end| end as u32);
        node.from = self.tree.children.len() as u32;
        self.tree.children.extend(self.pending.drain(first..));
        node.to = self.tree.children.len() as u32;
        self.tree.nodes[id as usize] = node;
        if node.kind == Kind::Map && !self.fold_placeholder(id) {
            self.check_keys(id);
        }
    }

    /// Gives a closed collection the least span that holds its children, wherever they stand, and `written`.
    pub fn span_children(&mut self, id: u32, written: Option<Span>) {
        let node = self.tree.nodes[id as usize];
        let children = self.tree.children[node.from as usize..node.to as usize].iter();
        let children =
            children.map(|&child| &self.tree.nodes[child as usize]).map(|child| (child.lead, child.end));
        let spans = children.chain(written.map(|span| (span.start as u32, span.end as u32)));
        if let Some((start, end)) = spans.reduce(|all, next| (all.0.min(next.0), all.1.max(next.1))) {
            self.tree.nodes[id as usize] = NodeData { lead: start, start, end, ..node };
        }
    }

    pub fn finish(mut self) -> Tree {
        self.close(Some(self.source.len()));
        self.tree
    }

    /// YAML reads `{{ x }}` as a mapping with a mapping for a key, but it is meant as text. Turns the mapping
    /// `id` into a string if it is such a placeholder, and returns whether it was.
    fn fold_placeholder(&mut self, id: u32) -> bool {
        let node = self.tree.nodes[id as usize];
        let written = Span::new(node.start as usize, node.end as usize).of(self.source);
        if node.style != Style::Flow || !written.starts_with("{{") || !written.ends_with("}}") {
            return false;
        }
        // A later alias may point at an anchor inside it.
        if self.tree.nodes[id as usize + 1..].iter().any(|inner| inner.flags & flag::ANCHORED != 0) {
            return false;
        }
        self.tree.nodes.truncate(id as usize + 1);
        while self.tree.embedding_candidates.pop_if(|inner| *inner > id).is_some() {}
        self.tree.duplicates.retain(|&(first, _)| first < id);
        let (from, to) = (node.start, node.end);
        self.tree.nodes[id as usize] =
            NodeData { kind: Kind::String, style: Style::Plain, depth: 0, size: 1, from, to, ..node };
        true
    }

    /// `None` for a key that is a collection.
    #[inline]
    fn key_text(&self, key: u32) -> Option<&str> {
        let node = self.tree.at(key);
        if !node.is_scalar() {
            return None;
        }
        let data = node.target().data();
        let store = if data.flags & flag::DECODED != 0 { &self.tree.decoded } else { self.source };
        store.get(data.from as usize..data.to as usize)
    }

    /// Notes repeated keys and resolves `<<`.
    fn check_keys(&mut self, id: u32) {
        let node = self.tree.nodes[id as usize];
        let entries: &[[u32; 2]] = self.tree.children[node.from as usize..node.to as usize].as_chunks().0;
        let mut few: [Option<&str>; FEW_ENTRIES] = [None; FEW_ENTRIES];
        let mut many = FxHashMap::default();
        many.reserve(if entries.len() > FEW_ENTRIES { entries.len() } else { 0 });
        let (mut duplicates, mut merges) = (Vec::new(), false);
        for (index, &[key, value]) in entries.iter().enumerate() {
            let Some(text) = self.key_text(key) else { continue };
            if self.is_merge([key, value]) {
                merges = true;
                continue;
            }
            let earlier = if entries.len() <= FEW_ENTRIES {
                few[index] = Some(text);
                few[..index].iter().position(|seen| *seen == Some(text))
            } else {
                many.insert(text, index)
            };
            duplicates.extend(earlier.map(|earlier| (entries[earlier][1], value)));
        }
        let merged = merges.then(|| self.merge(entries));
        self.tree.duplicates.append(&mut duplicates);
        if let Some(merged) = merged {
            let first = self.tree.children.len();
            self.tree.children.extend(merged.as_flattened());
            self.tree.merged.insert(id, first..self.tree.children.len());
            self.mark(id, flag::MERGES);
        }
    }

    #[inline]
    fn is_merge(&self, [key, value]: [u32; 2]) -> bool {
        self.tree.nodes[key as usize].style == Style::Plain
            && self.key_text(key) == Some("<<")
            && self.tree.at(value).one_or_many().all(|source| source.is_map())
    }

    /// The entries of a mapping once each `<<` is replaced by what it brings in. Keys that the mapping writes
    /// itself beat merged ones, and earlier sources beat later ones.
    fn merge(&self, entries: &[[u32; 2]]) -> Vec<[u32; 2]> {
        let written = entries.iter().filter(|&&entry| !self.is_merge(entry));
        let mut taken: FxHashSet<_> = written.map(|&[key, _]| self.key_text(key)).collect();
        let mut merged = Vec::new();
        for &[key, value] in entries {
            if !self.is_merge([key, value]) {
                merged.push([key, value]);
                continue;
            }
            for source in self.tree.at(value).one_or_many() {
                for &[key, value] in source.pairs() {
                    if taken.insert(self.key_text(key)) {
                        merged.push([key, value]);
                    }
                }
            }
        }
        merged
    }
}

#[inline]
fn childless_node(kind: Kind, style: Style, lead: usize, span: Span) -> NodeData {
    let (lead, start, end) = (lead as u32, span.start as u32, span.end as u32);
    NodeData { kind, style, flags: 0, depth: 0, lead, start, end, parent: 0, from: 0, to: 0, size: 1 }
}
