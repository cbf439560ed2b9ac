//! An entry that counts as gone may still stand in the text, incomplete or under a misspelled key. A
//! second copy beside it would clear the finding and leave a mess.

use super::plan::Plan;
use super::sync::holds_names;
use crate::syntax::Node;
use crate::syntax::edit::Content;

/// How many entries are looked through for a misspelled key.
const NEARBY: usize = 64;

fn is_part_of(new: Node<'_>, old: Node<'_>) -> bool {
    let has_part = |(key, value): (&str, Node<'_>)| old.entry(key).is_some_and(|own| is_part_of(value, own));
    new.is_null() || new.same_data(old) || (new.is_map() && old.is_map() && new.entries().all(has_part))
}

/// Whether `new` is `old` under a key that is no longer recognised. The less alike the keys, the
/// more alike the values must be: `minimum: 1` has not become `maximum: 5`.
fn is_misspelling(old: Node<'_>, new: Node<'_>) -> bool {
    let (was, is) = (old.key_text(), new.key_text());
    let slips = if old.is_scalar() { 1 } else { 2 };
    let is_alone = |entry: Node<'_>, other: Node<'_>| {
        other.parent().is_some_and(|map| !holds_names(map) && map.entry(entry.key_text()).is_none())
    };
    let is_alike = match new.same_data(old) {
        true => strsim::jaro_winkler(was, is) > 0.7,
        false => old.kind() == new.kind() && was.len() > 3 && strsim::damerau_levenshtein(was, is) <= slips,
    };
    is_alike && is_alone(old, new) && is_alone(new, old)
}

impl<'t> Plan<'_, 't> {
    /// Repairs what is left of `old` in `into`, so that it holds `wanted`. Says whether there was anything.
    pub(super) fn repair_in_place(&mut self, wanted: Node<'t>, old: Node<'t>, into: Node<'t>) -> bool {
        let Some(home) = old.parent().filter(|home| home.kind() == into.kind()) else { return false };
        if old.key().is_none() {
            return self.nameless(old, home, into).map(|left| self.revive(old, left)).is_some();
        }
        let is_left = |new: &Node<'t>| is_misspelling(old, *new) && !self.script.removals.contains(&new.id);
        let Some(left) = into.children().take(NEARBY).find(is_left) else { return false };
        self.respell(old, left);
        if self.now(wanted).is_none() {
            self.bring(wanted);
        }
        true
    }

    /// Gives a new entry its old key back, if it is an old one that was misspelled.
    pub(super) fn repair_key(&mut self, new: Node<'t>) -> bool {
        let siblings = new.key().and(new.parent()).and_then(|map| self.then(map));
        let old = siblings.and_then(|map| map.children().take(NEARBY).find(|&old| is_misspelling(old, new)));
        old.map(|old| self.respell(old, new)).is_some()
    }

    fn respell(&mut self, old: Node<'t>, new: Node<'t>) {
        if let Some((was, is)) = old.key().zip(new.key()) {
            self.script.replacements.insert(is.id, Content::whole(was));
        }
        self.respelled.insert(new.id);
        self.uncovers = true;
        self.know(old, new);
    }

    /// Brings back what made `left` count as `old`. Its other edits stay.
    pub(super) fn revive(&mut self, old: Node<'t>, left: Node<'t>) {
        self.uncovers = true;
        self.sync_in_steps(old, left, &|_| false);
    }

    /// The item at the place of `old` that has lost the key by which it was known.
    fn nameless(&self, old: Node<'t>, home: Node<'t>, into: Node<'t>) -> Option<Node<'t>> {
        (old.is_map() && home.children().len() == into.children().len()).then_some(())?;
        let position = home.position_of(old)?;
        let left = into.children().nth(position)?;
        let name = |item: Node<'t>| item.map("function").unwrap_or(item).get("name");
        let has_lost_name = name(old).is_some()
            && name(left).is_none()
            && left.entries().any(|(key, _)| old.entry(key).is_some());
        let is_incomplete = left.entries().len() > 0 && is_part_of(left, old) && !left.same_data(old);
        ((is_incomplete || has_lost_name) && self.then(left).is_none()).then_some(left)
    }
}
