//! An entry that counts as gone may still stand in the text, incomplete. A second copy beside it would
//! clear the finding and leave a mess.

use super::plan::Plan;
use crate::syntax::Node;
use crate::syntax::edit::Content;

/// How many entries are looked through for a misspelled key.
const NEARBY: usize = 64;

fn is_part_of(new: Node<'_>, old: Node<'_>) -> bool {
    let has_part = |(key, value): (&str, Node<'_>)| old.entry(key).is_some_and(|own| is_part_of(value, own));
    new.is_null() || new.same_data(old) || (new.is_map() && old.is_map() && new.entries().all(has_part))
}

impl<'t> Plan<'_, 't> {
    /// Repairs what is left of `old` in `into`. Says whether there was anything.
    pub(super) fn repair_in_place(&mut self, old: Node<'t>, into: Node<'t>) -> bool {
        let Some(home) = old.parent().filter(|home| home.kind() == into.kind()) else { return false };
        match old.key() {
            Some(key) => self.misspelled(old, home, into).and_then(Node::key).is_some_and(|own| {
                self.script.replacements.insert(own.id, Content::whole(key));
                true
            }),
            None => self.nameless(old, home, into).is_some_and(|left| {
                self.sync(old, left);
                true
            }),
        }
    }

    /// The entry that holds all of `old` under a key that is no longer recognised.
    fn misspelled(&self, old: Node<'t>, home: Node<'t>, into: Node<'t>) -> Option<Node<'t>> {
        // A parameter or a tool under a new name is a change of its own.
        let holds_names = matches!(home.key_text(), "properties" | "tools" | "$defs" | "definitions");
        into.children().take(if holds_names { 0 } else { NEARBY }).find(|new| {
            new.same_data(old)
                && strsim::jaro_winkler(old.key_text(), new.key_text()) > 0.7
                && home.entry(new.key_text()).is_none()
                && !self.script.removals.contains(&new.id)
        })
    }

    /// The item at the place of `old` that has lost the key by which it was known.
    fn nameless(&self, old: Node<'t>, home: Node<'t>, into: Node<'t>) -> Option<Node<'t>> {
        (old.is_map() && home.children().len() == into.children().len()).then_some(())?;
        let left = into.children().zip(home.children()).find(|pair| pair.1 == old)?.0;
        let is_incomplete = left.entries().len() > 0 && is_part_of(left, old) && !left.same_data(old);
        (is_incomplete && self.then(left).is_none()).then_some(left)
    }
}
