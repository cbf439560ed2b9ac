//! A slot between brackets whose entries share lines.

use super::gaps::{comments_of, extent};
use super::slots::Slot;
use super::{Content, Output, reindent};
use crate::syntax::Node;
use crate::text::{Span, indent_of};

/// From the end of one entry, or the opening bracket, to the start of another, or the closing one.
fn between(collection: Node<'_>, before: Option<Node<'_>>, after: Option<Node<'_>>) -> Span {
    let start = before.map_or(collection.span().start + 1, |entry| extent(entry).end);
    Span::new(start, after.map_or(collection.span().end.saturating_sub(1), |entry| extent(entry).start))
}

impl<'t> Output<'_, 't> {
    pub(super) fn rewrite_inline(&mut self, slot: &Slot<'_, 't>) {
        let (text, collection) = (self.text(), slot.collection);
        let region = between(collection, slot.before, slot.after);
        let comments: Vec<&str> =
            self.writer.new.comments_in(region).into_iter().map(|span| span.of(text)).collect();
        if let Some(old) =
            self.old_region(slot, region).filter(|old| comments.iter().all(|comment| old.contains(comment)))
        {
            return self.edit(collection, region.start, region.end, &old);
        }
        let bare = |before, after, otherwise: &'t str| {
            let gap = between(collection, before, after);
            let is_bare = gap.of(text).chars().all(|c| c.is_whitespace() || c == ',');
            if is_bare { gap.of(text) } else { otherwise }.replace("\r\n", "\n").replace('\r', "\n")
        };
        let usual = if self.writer.style.is_minified { "," } else { ", " };
        let mut entries = collection.children();
        let (first, second) = (entries.next(), entries.next());
        let separator = second.map_or(usual.to_owned(), |second| bare(first, Some(second), usual));
        let indent = indent_of(text, region.start);
        let mut parts = Vec::new();
        for content in &slot.brought {
            let (entry, is_copy) = self.flow_entry(content, slot.destination(region.start), indent, false);
            let copied = if is_copy { content.old() } else { None };
            let around = copied.into_iter().flat_map(|node| comments_of(node, true));
            self.hoist_missing(
                collection,
                around.filter(|comment| !entry.contains(comment)).collect(),
                region.start,
            );
            parts.push(entry);
        }
        // Where nothing is dropped, the gap that is there stays, comments and all.
        if slot.dropped.is_empty() {
            let (at, written) = match slot.before {
                Some(_) => (region.start, format!("{separator}{}", parts.join(&separator))),
                None => (region.end, format!("{}{separator}", parts.join(&separator))),
            };
            return self.edit(collection, at, at, &written);
        }
        self.hoist(collection, &comments);
        let parts: Vec<String> = slot
            .before
            .map(|_| String::new())
            .into_iter()
            .chain(parts)
            .chain(slot.after.map(|_| String::new()))
            .collect();
        let opening = slot.before.map_or(bare(None, first, ""), |_| String::new());
        let closing = slot.after.map_or(bare(collection.children().next_back(), None, ""), |_| String::new());
        self.edit(
            collection,
            region.start,
            region.end,
            &format!("{opening}{}{closing}", parts.join(&separator)),
        );
    }

    /// The old text of the slot, if it held just what is to be there, in brackets laid out alike.
    fn old_region(&self, slot: &Slot<'_, 't>, region: Span) -> Option<String> {
        let writer = self.writer;
        let old = slot.old_collection.filter(|old| old.is_flow_collection() && !self.has_lines(*old))?;
        let padding =
            |node: Node<'t>| between(node, None, node.children().next()).of(node.tree.text()).is_empty();
        let has_neighbours = (slot.before.is_some(), slot.after.is_some())
            == (slot.old_before.is_some(), slot.old_after.is_some());
        let is_alike = padding(old) == padding(slot.collection)
            && writer.old_style.is_minified == writer.style.is_minified;
        if !has_neighbours || !is_alike || writer.old.format() != writer.format {
            return None;
        }
        let span = between(old, slot.old_before, slot.old_after);
        let held = old.children().filter(|&entry| span.contains(extent(entry).start));
        let brought = slot.brought.iter().map(|content| match content {
            Content::Old { node, only }
                if only.is_empty() && self.can_copy(*node, slot.destination(region.start)) =>
            {
                Some(*node)
            }
            _ => None,
        });
        if span.of(writer.old.text()).is_empty() && slot.before.is_some() && slot.after.is_some() {
            return None;
        }
        held.map(Some).eq(brought).then(|| {
            let steps = [&writer.old_style, &writer.style].map(|style| style.flow_step.as_str());
            reindent::flow(writer.old.text(), span, indent_of(self.text(), region.start), steps)
        })
    }
}
