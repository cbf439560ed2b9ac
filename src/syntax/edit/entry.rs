//! The text of one entry, for the place that it goes to.

use rustc_hash::FxHashSet;

use super::draft::{Draft, scalar, string};
use super::gaps::{comments_of, extent, is_document};
use super::{Content, Output, reindent};
use crate::syntax::{Format, Kind, Node, NodeId};
use crate::text::{column_of, starts_line};

/// The layout of a long collection is judged by its first entries, so that an edit takes constant time.
const SAMPLED_ENTRIES: usize = 64;
const SAMPLED_COLLECTIONS: usize = 16;

/// What to leave out of a copy of `top`, so that it brings back `only` these nodes. A collection on the way to them
/// keeps the scalars that identify it, such as `name` or `type`.
pub(super) fn omitted(top: Node<'_>, only: &[Node<'_>]) -> FxHashSet<NodeId> {
    let wanted: FxHashSet<NodeId> = only.iter().map(|node| node.id).collect();
    let parents: FxHashSet<NodeId> = only.iter().filter_map(|node| Some(node.parent()?.id)).collect();
    let mut on_the_way = FxHashSet::default();
    for node in only {
        // Nodes are numbered in the order of the text, so those around `top` have lower ids.
        on_the_way.extend(node.ancestors().map(|outer| outer.id).take_while(|&id| id >= top.id));
    }
    let mut left_out = FxHashSet::default();
    for &collection in on_the_way.difference(&wanted) {
        for child in top.tree.node(collection).children() {
            // These scalars would change the contract if they came back too.
            let is_contract = matches!(child.key_text(), "description" | "title" | "additionalProperties");
            let identifies = child.is_scalar() && !parents.contains(&collection) && !is_contract;
            if !wanted.contains(&child.id) && !on_the_way.contains(&child.id) && !identifies {
                left_out.insert(child.id);
            }
        }
    }
    left_out
}

/// Where an entry is to stand.
#[derive(Clone, Copy)]
pub(super) struct Destination<'t> {
    pub collection: Node<'t>,
    pub offset: usize,
    /// The node that it replaces, whose anchors are free for it.
    pub replaces: Option<Node<'t>>,
}

impl<'t> Output<'_, 't> {
    /// Whether every alias in `node` finds its anchor there, and none of its anchors is taken.
    pub(super) fn can_copy(&self, node: Node<'t>, destination: Destination<'t>) -> bool {
        let writer = self.writer;
        let is_replaced =
            |other: Node<'t>| destination.replaces.is_some_and(|replaced| other.is_inside(replaced));
        let is_gone = |other: Node<'t>| {
            is_replaced(other)
                || std::iter::once(other)
                    .chain(other.ancestors())
                    .any(|n| self.script.removals.contains(&n.id))
        };
        let defined = |name: &str| writer.anchors.get(name).copied().filter(|&anchored| !is_gone(anchored));
        let in_reach = |anchored: &Node<'t>| anchored.document() == destination.collection.document();
        node.tree.format() == writer.format
            && node.descendants().all(|inner| match inner.anchor() {
                Some(name) => defined(name).filter(in_reach).is_none(),
                None if inner.is_alias() && !inner.target().is_inside(node) => {
                    let anchored = defined(inner.source().trim_start_matches('*')).filter(in_reach);
                    !self.script.expands_aliases
                        && anchored.is_some_and(|anchored| anchored.span().end <= destination.offset)
                }
                None => true,
            })
    }

    /// The key that `content` needs in this collection.
    fn key_for(&self, content: &Content<'t>, destination: Destination<'t>) -> Option<String> {
        let (format, in_flow) = (self.writer.format, destination.collection.is_flow_collection());
        let key = match (destination.replaces, content) {
            (Some(replaced), _) => replaced.key().map(|key| key.source().to_owned()),
            (None, Content::Old { node, .. }) => node.key().map(|key| scalar(key, format, in_flow)),
            (None, Content::Made { .. }) if let Some((node, _)) = content.source() => {
                node.key().map(|key| scalar(key, format, in_flow))
            }
            (None, Content::Made { key, .. }) => key.as_deref().map(|key| string(key, format)),
        };
        if destination.collection.is_map() { key } else { None }
    }

    /// Writes the value afresh. Its comments go above. With no `is_flow`, the draft picks brackets or block style.
    fn draft(&mut self, content: &Content<'t>, destination: Destination<'t>, is_flow: Option<bool>) -> Draft {
        let format = self.writer.format;
        match content {
            Content::Made { value, .. } => Draft::of_fresh(value, format, is_flow),
            Content::Old { node, only } => {
                let with_comments_above =
                    destination.replaces.is_none() && !self.has_lines(destination.collection);
                let sources = if only.is_empty() { std::slice::from_ref(node) } else { only };
                let comments = sources
                    .iter()
                    .flat_map(|&source| comments_of(source, with_comments_above || !only.is_empty()));
                self.hoist_missing(destination.collection, comments.collect(), destination.offset);
                Draft::of_node(*node, format, is_flow, &omitted(*node, only))
            }
        }
    }

    /// Comments that the buffer still has as often as the baseline are not written twice.
    pub(super) fn hoist_missing(&mut self, near: Node<'t>, mut comments: Vec<&'t str>, offset: usize) {
        let (old, new) = (self.writer.old, self.writer.new);
        comments.retain(|comment| {
            old.format() == self.writer.format
                && new.text().matches(comment).count() < old.text().matches(comment).count()
        });
        let mut below = None;
        if near.is_block_collection() {
            below = near.children().find(|&entry| extent(entry).end >= offset);
        }
        self.hoist(below.unwrap_or(near), &comments);
    }

    /// Whether each entry of the collection has lines of its own.
    pub(super) fn has_lines(&self, collection: Node<'_>) -> bool {
        let has_own_lines = |entry: Node<'_>| {
            starts_line(entry.tree.text(), extent(entry).start) && super::gaps::line_tail(entry).is_some()
        };
        match collection.kind() {
            Kind::Stream => true,
            _ if collection.is_flow_collection() => {
                let mut entries = collection.children();
                entries.len() > 0
                    && entries.next_back().into_iter().chain(entries.take(SAMPLED_ENTRIES)).all(has_own_lines)
            }
            _ => collection.is_block_collection(),
        }
    }

    /// For a block collection or the stream, from the key or dash at `column` to the end of the value.
    /// Also says whether it is a copy, which leaves the comment at the end of its line to be brought too.
    pub(super) fn block_entry(
        &mut self,
        content: &Content<'t>,
        destination: Destination<'t>,
        column: usize,
    ) -> (String, bool) {
        let (writer, into) = (self.writer, destination.collection);
        let mut neighbours = into.children().filter(|other| other.children().len() > 0 && !other.is_alias());
        let neighbours_flow = neighbours.next().map(Node::is_flow_collection);
        let mut is_flow = if content.source().is_none() { neighbours_flow } else { None };
        if let Some((node, only)) = content.source() {
            let left_out = omitted(node, only);
            let same_kind =
                node.parent().is_some_and(|home| home.kind() == into.kind() && !home.is_flow_collection());
            let same_key = destination.replaces.is_none_or(|replaced| replaced.key_text() == node.key_text());
            if same_kind
                && same_key
                && self.can_copy(node, destination)
                && reindent::can_omit(node, &left_out)
            {
                let (old, new) = (writer.style_of(node), &writer.style);
                let has_moved = column != column_of(node.tree.text(), extent(node).start) || column == 0;
                let is_restyled = (old.map_step, old.list_step) != (new.map_step, new.list_step);
                return (
                    reindent::block(
                        node,
                        column,
                        (has_moved && is_restyled).then_some([old, new]),
                        &left_out,
                    ),
                    true,
                );
            }
            // An entry that stood between brackets takes block style if its new neighbours have it.
            let joins_blocks =
                node.in_flow() && neighbours_flow != Some(true) && destination.replaces.is_none();
            if joins_blocks || node.tree.format() != writer.format {
                is_flow = Some(false);
            }
        }
        if writer.format == Format::Json {
            return (self.draft(content, destination, Some(true)).flow(&writer.style, Some("")), false);
        }
        let (key, draft) = (self.key_for(content, destination), self.draft(content, destination, is_flow));
        match into.kind() {
            Kind::Stream => (draft.block(&writer.style, column), false),
            _ => (draft.block_entry(key.as_deref(), &writer.style, column), false),
        }
    }

    /// For between brackets, on a line with this `indent`; `spreads` if entries there have their own lines.
    /// Also says whether it is a copy.
    pub(super) fn flow_entry(
        &mut self,
        content: &Content<'t>,
        destination: Destination<'t>,
        indent: &str,
        spreads: bool,
    ) -> (String, bool) {
        let (writer, key) = (self.writer, self.key_for(content, destination));
        if let Some((node, only)) = content.source()
            && let Some(home) = node.parent().filter(|home| home.is_flow_collection() || is_document(node))
        {
            let fits = spreads || !self.has_lines(home) || !node.source().contains(['\n', '\r']);
            let same_key = node.key().map(Node::source) == key.as_deref();
            let same_spacing =
                writer.style_of(node).is_minified == writer.style.is_minified || node.is_scalar();
            if fits
                && same_key
                && same_spacing
                && omitted(node, only).is_empty()
                && self.can_copy(node, destination)
            {
                let steps = [writer.style_of(node), &writer.style].map(|style| style.flow_step.as_str());
                return (reindent::flow(node.tree.text(), extent(node), indent, steps), true);
            }
        }
        let is_spread = |other: Node<'_>| other.children().len() > 0 && self.has_lines(other);
        let mut collections =
            destination.collection.children().filter(|other| other.children().len() > 0).peekable();
        let spreads =
            spreads && (collections.peek().is_none() || collections.take(SAMPLED_COLLECTIONS).any(is_spread));
        let draft = self.draft(content, destination, Some(true));
        (draft.flow_entry(key.as_deref(), &writer.style, spreads.then_some(indent)), false)
    }
}
