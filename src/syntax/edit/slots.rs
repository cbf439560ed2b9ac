//! Where in a collection its new entries go.

use rustc_hash::{FxHashMap, FxHashSet};

use super::gaps::entries_of;
use super::{Content, Fresh, Output};
use crate::syntax::{Kind, Node, NodeId};

/// What happens between two entries that stay.
pub(super) struct Slot<'s, 't> {
    pub collection: Node<'t>,
    pub before: Option<Node<'t>>,
    pub after: Option<Node<'t>>,
    pub dropped: Vec<Node<'t>>,
    pub brought: Vec<&'s Content<'t>>,
    /// The old collection, and what stood in it for `before` and `after`.
    pub old_collection: Option<Node<'t>>,
    pub old_before: Option<Node<'t>>,
    pub old_after: Option<Node<'t>>,
}

impl<'w, 't> Output<'w, 't> {
    /// Carries out the insertions into a collection, and the removals from it.
    pub(super) fn rewrite(&mut self, collection: Node<'t>) {
        let script = self.script;
        let contents = script.insertions.get(&collection.id).map_or(&[][..], Vec::as_slice);
        let entries = entries_of(collection);
        let is_dropped = |entry: &Node<'_>| script.removals.contains(&entry.id);
        let old_collection = contents.iter().find_map(|content| content.old()?.parent());
        let old_collection =
            old_collection.or(script.counterparts.get(&collection.id).copied()).map(Node::target);
        if collection.kind() != Kind::Stream
            && (entries.is_empty() || (contents.is_empty() && entries.iter().all(is_dropped)))
        {
            return self.replace(collection, &filled(collection, old_collection, contents));
        }
        let alignment =
            old_collection.map(|old| self.writer.matcher.align(old, collection)).unwrap_or_default();
        let was: FxHashMap<NodeId, Node<'t>> =
            alignment.iter().map(|(&old, &new)| (new, self.writer.old.node(old))).collect();
        let indexes: FxHashMap<NodeId, usize> =
            entries.iter().enumerate().map(|(index, entry)| (entry.id, index)).collect();

        // An old entry follows what it followed. Entries with no counterpart, such as renamed ones, count off in turn.
        let brought: FxHashSet<NodeId> =
            contents.iter().filter_map(|content| Some(content.old()?.id)).collect();
        let (mut positions, mut position) = (FxHashMap::default(), 0);
        for old in old_collection.into_iter().flat_map(Node::children) {
            match alignment.get(&old.id).and_then(|new| indexes.get(new)) {
                _ if brought.contains(&old.id) => _ = positions.insert(old.id, position),
                Some(index) => position = index + 1,
                None => {
                    position += usize::from(
                        entries.get(position).is_some_and(|e| !was.contains_key(&e.id) && !is_dropped(e)),
                    )
                }
            }
        }
        let position_of = |content: &Content<'t>| match content {
            Content::Old { node, .. } => {
                (positions.get(&node.id).copied().unwrap_or(entries.len()), Some(node.id))
            }
            Content::Made { after, .. } => {
                (after.and_then(|e| indexes.get(&e.id)).map_or(entries.len(), |at| at + 1), None)
            }
        };
        let mut contents: Vec<&Content<'t>> = contents.iter().collect();
        contents.sort_by_key(|content| position_of(content));

        let has_lines = self.has_lines(collection);
        let (mut contents, mut start) = (contents.into_iter().peekable(), 0usize);
        for end in
            (0..=entries.len()).filter(|&index| entries.get(index).is_none_or(|entry| !is_dropped(entry)))
        {
            let (before, after) =
                (start.checked_sub(1).map(|index: usize| entries[index]), entries.get(end).copied());
            let [old_before, old_after] = [before, after].map(|entry| was.get(&entry?.id).copied());
            let slot = Slot {
                dropped: entries[std::mem::replace(&mut start, end + 1)..end].to_vec(),
                brought: std::iter::from_fn(|| contents.next_if(|content| position_of(content).0 <= end))
                    .collect(),
                collection,
                before,
                after,
                old_collection,
                old_before,
                old_after,
            };
            match has_lines {
                _ if slot.dropped.is_empty() && slot.brought.is_empty() => {}
                true => self.rewrite_lines(&slot),
                false => self.rewrite_inline(&slot),
            }
        }
    }
}

/// The whole value for a collection that is empty now, or will be.
fn filled<'t>(collection: Node<'t>, old: Option<Node<'t>>, contents: &[Content<'t>]) -> Content<'t> {
    let only: Option<Vec<Node<'t>>> = contents.iter().map(Content::old).collect();
    let entry = |content: &Content<'t>| match content {
        Content::Old { node, .. } => (node.key().map(|key| key.text().to_owned()), Fresh::Copy(*node)),
        Content::Made { key, value, .. } => (key.clone(), value.clone()),
    };
    let entries = contents.iter().map(entry);
    let value = match old.zip(only).filter(|(old, only)| !only.is_empty() || old.children().len() == 0) {
        Some((node, only)) => return Content::Old { node, only },
        None if contents.first().map_or(collection.is_map(), |first| entry(first).0.is_some()) => {
            Fresh::Map(entries.map(|(key, value)| (key.unwrap_or_default(), value)).collect())
        }
        None => Fresh::List(entries.map(|(_, value)| value).collect()),
    };
    Content::Made { key: None, value, after: None }
}

impl<'t> Slot<'_, 't> {
    pub fn destination(&self, offset: usize) -> super::entry::Destination<'t> {
        super::entry::Destination { collection: self.collection, offset, replaces: None }
    }
}
