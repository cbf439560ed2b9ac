//! Whether an edited text means what its script said, in every node.
//!
//! Text that parses can still be wrong: indentation pulls a neighbour into a block scalar, a copied
//! alias finds another anchor, a value loses its tag or its quotes.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::entry::omitted;
use super::gaps::entries_of;
use super::{Content, Fresh, Script};
use crate::syntax::{Format, Kind, Node, NodeId, Tree};
use crate::text::{Edit, apply_edits};

struct Verifier<'s, 't> {
    script: &'s Script<'t>,
    /// In the order of the text.
    splices: Vec<&'s Edit>,
    /// What each anchored or replaced node has become.
    successors: FxHashMap<NodeId, NodeId>,
}

impl<'t> Script<'t> {
    /// Whether `after` is `before` with this script carried out, and with no other difference.
    pub fn was_carried_out(&self, before: &'t Tree, after: &Tree) -> bool {
        let mut splices: Vec<&Edit> = self.splices.iter().collect();
        splices.sort_by_key(|splice| splice.span);
        splices.dedup();
        let mut verifier = Verifier { script: self, splices, successors: FxHashMap::default() };
        after.duplicates().count() <= before.duplicates().count()
            && (before.format() == after.format() || before.is_blank() || after.is_blank())
            && verifier.node(before.stream(), after.stream())
    }
}

impl Fresh<'_> {
    fn is_written_as(&self, node: Node<'_>) -> bool {
        match self {
            Self::Copy(source) => source.same_meaning(node),
            Self::Value(value) => node.tag().is_none() && node.to_value() == *value,
            Self::Map(entries) => {
                node.is_map()
                    && entries.len() == node.entries().len()
                    && entries
                        .iter()
                        .zip(node.entries())
                        .all(|(own, (key, value))| own.0 == key && own.1.is_written_as(value))
            }
            Self::List(items) => {
                node.is_list()
                    && items.len() == node.items().len()
                    && items.iter().zip(node.items()).all(|(own, item)| own.is_written_as(item))
            }
        }
    }
}

impl Content<'_> {
    fn is_value_of(&self, written: Node<'_>) -> bool {
        match self {
            Self::Old { node, .. } if written.is_key() => node.text() == written.text(),
            Self::Old { node, only } => {
                let omitted = omitted(*node, only);
                node.same_meaning_without(written, &|inner| omitted.contains(&inner.id))
            }
            Self::Made { value, .. } => value.is_written_as(written),
        }
    }

    fn is_entry(&self, written: Node<'_>) -> bool {
        let has_key = match self {
            _ if written.key().is_none() => true,
            Self::Old { node, .. } => node.has_same_key(written),
            Self::Made { key, .. } => key.as_deref() == Some(written.key_text()),
        };
        has_key && self.is_value_of(written)
    }
}

impl<'t> Verifier<'_, 't> {
    fn node(&mut self, before: Node<'t>, after: Node<'_>) -> bool {
        let replacement = self.script.replacements.get(&before.id);
        if before.is_anchored() || replacement.is_some() {
            self.successors.insert(before.id, after.id);
        }
        match replacement {
            Some(content) => content.is_value_of(after),
            None if before.is_alias() => self.alias(before, after),
            None if before.is_scalar() && !self.script.insertions.contains_key(&before.id) => {
                self.scalar(before, after)
            }
            None => before.tag() == after.tag() && !after.is_alias() && self.collection(before, after),
        }
    }

    /// An alias follows its anchor, whether or not that was edited.
    fn alias(&self, before: Node<'t>, after: Node<'_>) -> bool {
        let target = before.target();
        let successor = |node: Node<'t>| self.successors.get(&node.id).map(|&id| after.tree.node(id));
        let replaced = target.ancestors().find(|outer| self.script.replacements.contains_key(&outer.id));
        successor(target) == Some(after.target())
            || replaced.and_then(successor).is_some_and(|outer| after.target().is_inside(outer))
            || before.same_meaning(after)
    }

    fn scalar(&self, before: Node<'t>, after: Node<'_>) -> bool {
        let span = before.span();
        let first = self.splices.partition_point(|splice| splice.span.start < span.start);
        let inside = self.splices[first..].iter().take_while(|splice| splice.span.end <= span.end);
        let inside: Vec<Edit> = inside
            .map(|splice| {
                Edit::new(splice.span.start - span.start, splice.span.end - span.start, &splice.text)
            })
            .collect();
        if inside.is_empty() {
            return before.same_meaning(after);
        }
        let words = |text: &str| text.replace('\r', "").trim().to_owned();
        (before.kind(), before.tag(), before.style()) == (after.kind(), after.tag(), after.style())
            && apply_edits(before.source(), &inside).is_some_and(|text| words(&text) == words(after.source()))
    }

    /// The entries that stay are in their order, and the new ones stand anywhere among them.
    fn collection(&mut self, before: Node<'t>, after: Node<'_>) -> bool {
        let script = self.script;
        let mut kept = entries_of(before);
        kept.retain(|entry| !script.removals.contains(&entry.id));
        let mut inserted: Vec<&Content<'t>> =
            script.insertions.get(&before.id).into_iter().flatten().collect();
        inserted.sort_by_key(|content| content.old().map(|node| node.id));
        let (mut kept, mut inserted) = (kept.into_iter().peekable(), VecDeque::from(inserted));
        let is_emptied = kept.len() == 0 && before.children().len() > 0;
        let has_kind =
            before.kind() == after.kind() || before.is_null() || (is_emptied && after.kind() == Kind::Null);
        for entry in entries_in_order(after, before) {
            if kept.next_if(|&own| self.entry(own, entry)).is_some() {
                continue;
            }
            match inserted.iter().position(|content| content.is_entry(entry)) {
                Some(position) => _ = inserted.remove(position),
                None => return false,
            }
        }
        has_kind && kept.len() == 0 && inserted.is_empty()
    }

    fn entry(&mut self, before: Node<'t>, after: Node<'_>) -> bool {
        before.key().zip(after.key()).is_none_or(|(before, after)| self.node(before, after))
            && self.node(before, after)
    }
}

/// TOML writes a table's values above its subtables, so an entry that changes from one to the other moves.
fn entries_in_order<'a>(collection: Node<'a>, model: Node<'_>) -> Vec<Node<'a>> {
    let mut entries = entries_of(collection);
    let has_same_keys = collection.tree.format() == Format::Toml
        && collection.is_map()
        && entries.len() == model.entries().len()
        && entries.iter().all(|entry| model.entry(entry.key_text()).is_some());
    if has_same_keys {
        entries.sort_by_cached_key(|entry| model.entry(entry.key_text()).map(|same| same.id));
    }
    entries
}
