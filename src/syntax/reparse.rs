//! The tree of an edited text from that of an earlier one, by parsing only the collection that holds the edit.
//!
//! The result is the same as that of a whole parse. Wherever text outside the collection could bear on it, or the
//! other way round, there is no result.

use std::ops::Range;
use std::sync::Arc;

use super::layout::skip_trivia;
use super::tree::{Format, Kind, NodeData, Style, Tree, flag};
use super::{Node, json, yaml};
use crate::limits;
use crate::text::{FileId, Span, common_prefix, common_suffix, line_start};

/// The bytes of `old` between what the two texts share at their starts and at their ends.
fn edited_span(old: &[u8], new: &[u8]) -> Span {
    let start = common_prefix(old, new);
    Span::new(start, old.len() - common_suffix(&old[start..], &new[start..]))
}

/// Whether the two differ in a stretch of about one tool. For a longer one, [`Tree::reparse`] reads the whole list.
#[cfg(feature = "cli")]
pub fn is_local_edit(old: &str, new: &str) -> bool {
    const TOOL_BYTES: usize = 1000;
    let edit = edited_span(old.as_bytes(), new.as_bytes());
    edit.end - edit.start + old.len().abs_diff(new.len()) < TOOL_BYTES
}

/// The text that says all about a collection, if it holds `edit` and can be parsed alone.
fn region(node: Node<'_>, edit: Span) -> Option<Span> {
    let (text, span) = (node.tree.text(), node.span());
    if node.tree.format == Format::Json {
        return (!node.is_scalar() && span.start < edit.start && edit.end < span.end).then_some(span);
    }
    // Whole lines, up to that of the next token: a block scalar may take the lines after its last.
    let next = skip_trivia(text, span.end);
    let region = Span::new(
        line_start(text, span.start),
        if next < text.len() { line_start(text, next) } else { next },
    );
    let is_block = |node: Node<'_>| node.style() == Style::Block && !node.is_key() && !node.is_scalar();
    let holds_edit = span.start <= edit.start && (edit.end < region.end || region.end == text.len());
    (holds_edit
        && span.end <= region.end
        && is_block(node)
        && node.ancestors().all(is_block)
        && text[region.start..span.start].bytes().all(|byte| matches!(byte, b' ' | b'-')))
    .then_some(region)
}

/// Whether its nodes are tied to others than their parents and children.
fn has_links(tree: &Tree) -> bool {
    !(tree.merged.is_empty() && tree.duplicates.is_empty() && tree.embedded.is_empty())
        || tree.nodes.iter().any(|node| node.flags & flag::ANCHORED != 0)
}

/// Parses `part`, which stands in place of the region of `old`. `lead` bytes come before the collection.
fn parse_part(old: Node<'_>, part: &str, lead: usize) -> Option<Tree> {
    let tree = match old.tree.format {
        Format::Json => json::parse(part).ok()?,
        Format::Yaml => yaml::parse_unrepaired(&(" ".repeat(lead) + part.get(lead..)?))?,
    };
    let (root, last) = (tree.nodes.get(1)?, tree.nodes.last()?);
    let fills_part = match old.tree.format {
        Format::Json => root.end as usize == part.len(),
        // A block scalar with no text has another value at the end of the input.
        Format::Yaml => {
            let is_bare_header = last.style == Style::Block
                && !part[last.start as usize..last.end as usize].contains(['\n', '\r']);
            skip_trivia(part, root.end as usize) == part.len() && !is_bare_header
        }
    };
    let is_alike = (root.kind, root.style, root.start as usize) == (old.kind(), old.style(), lead)
        && root.lead == root.start
        && root.size as usize + 1 == tree.nodes.len();
    let depth = old.ancestors().count() - 1 + usize::from(root.depth);
    (is_alike && fills_part && depth <= limits::MAX_DEPTH && !has_links(&tree)).then_some(tree)
}

impl Tree {
    /// Appends nodes of `source`, with their children's indexes mapped and their offsets moved by `shift`.
    fn extend_from(&mut self, source: &Tree, nodes: Range<usize>, index: impl Fn(u32) -> u32, shift: u32) {
        for mut node in source.nodes[nodes].iter().copied() {
            let own = node.from as usize..node.to as usize;
            let from = if matches!(node.kind, Kind::Map | Kind::List | Kind::Stream) {
                self.children.extend(source.children[own.clone()].iter().map(|&child| index(child)));
                (self.children.len() - own.len()) as u32
            } else if node.flags & flag::DECODED != 0 {
                self.decoded.push_str(&source.decoded[own.clone()]);
                (self.decoded.len() - own.len()) as u32
            } else {
                node.from.wrapping_add(shift)
            };
            (node.from, node.to, node.parent) = (from, from + own.len() as u32, index(node.parent));
            [node.lead, node.start, node.end] =
                [node.lead, node.start, node.end].map(|at| at.wrapping_add(shift));
            self.nodes.push(node);
        }
    }

    /// This tree with the root of `part`, whose text starts at `offset`, in place of `old`.
    fn spliced(&self, old: Node<'_>, part: &Tree, offset: usize, text: &Arc<String>) -> Tree {
        let (id, replaced) = (old.id.index, *old.data());
        let (after, added) = (id + replaced.size, part.nodes[1].size.wrapping_sub(replaced.size));
        let shift = text.len().wrapping_sub(self.text.len()) as u32;
        let mut tree = Tree {
            text: text.clone(),
            format: self.format,
            nodes: Vec::with_capacity(self.nodes.len() + part.nodes.len()),
            children: Vec::with_capacity(self.children.len() + part.children.len()),
            decoded: String::with_capacity(self.decoded.len() + part.decoded.len()),
            braced: part.braced.iter().map(|host| host + id - 1).collect(),
            ..Tree::default()
        };
        let index = |index: u32| if index < after { index } else { index.wrapping_add(added) };
        tree.extend_from(self, 0..id as usize, index, 0);
        tree.extend_from(part, 1..part.nodes.len(), |index| index + id - 1, offset as u32);
        tree.extend_from(self, after as usize..self.nodes.len(), index, shift);

        let root = &mut tree.nodes[id as usize];
        (root.lead, root.parent) = (replaced.lead, replaced.parent);
        root.flags |= replaced.flags & flag::CUSTOM_TAG;
        for outer in old.ancestors().map(|outer| outer.id.index as usize) {
            let mut node = tree.nodes[outer];
            let is_closed = node.style == Style::Flow || node.kind == Kind::Stream;
            node.end = if is_closed { node.end.wrapping_add(shift) } else { node.start };
            node.sum_up(
                tree.children[node.from as usize..node.to as usize].iter().map(|&i| &tree.nodes[i as usize]),
            );
            tree.nodes[outer] = node;
        }
        tree
    }

    /// The tree of `text`, if that is this one's with an edit inside one collection.
    pub fn reparse(&self, text: &Arc<String>, name: &str) -> Option<Tree> {
        // A directive may change what a tag means.
        let has_directives = || memchr::memmem::find(self.text.as_bytes(), b"%TAG").is_some();
        let is_special = self.format == Format::Yaml && (json::opens_like_json(text) || has_directives());
        if text.len() > limits::MAX_FILE_BYTES || is_special || has_links(self) {
            return None;
        }
        let edit = edited_span(self.text.as_bytes(), text.as_bytes());
        let before = self.nodes.partition_point(|node| node.start as usize <= edit.start);
        let last = self.at(before.checked_sub(1)? as u32);
        // A document's root is as much work as all.
        let inner =
            std::iter::once(last).chain(last.ancestors()).filter(|node| node.ancestors().nth(1).is_some());
        let regions = inner.filter_map(|node| Some((node, region(node, edit)?)));
        // An edit of the indentation may belong to the next collection out.
        let mut tree = regions.take(2).find_map(|(node, region)| {
            let part = text.get(region.start..region.end + text.len() - self.text.len())?;
            let part = parse_part(node, part, node.span().start - region.start)?;
            Some(self.spliced(node, &part, region.start, text))
        })?;
        tree.file = FileId::new(name);
        tree.embed();
        Some(tree)
    }

    /// Whether no reader could tell the two apart.
    pub fn is_same_as(&self, other: &Tree) -> bool {
        let facts = |node: Node<'_>| NodeData { from: 0, to: 0, ..*node.data() };
        let is_same = |index: u32| {
            let [own, other] = [self, other].map(|tree| tree.at(index));
            facts(own) == facts(other)
                && own.text() == other.text()
                && own.children().map(|node| node.id).eq(other.children().map(|node| node.id))
                && own.entries().map(|(key, _)| key).eq(other.entries().map(|(key, _)| key))
        };
        (self.format, self.nodes.len(), &self.duplicates, &self.embedded)
            == (other.format, other.nodes.len(), &other.duplicates, &other.embedded)
            && (0..self.nodes.len() as u32).all(is_same)
    }
}
