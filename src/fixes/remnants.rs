//! An entry that counts as gone may still be in the text: incomplete, or under a misspelt key. Such a remnant is
//! repaired, since a restored copy beside it would clear the finding and leave a mess.

use super::plan::Plan;
use super::sync::has_names_as_keys;
use crate::syntax::Node;
use crate::syntax::edit::Content;

/// How many entries of a mapping are looked through for a misspelt key.
const MAX_CANDIDATES: usize = 64;

/// Whether `new` is `old` with some entries left out.
fn is_part_of(new: Node<'_>, old: Node<'_>) -> bool {
    if new.is_null() || new.same_data(old) {
        return true;
    }
    new.is_map()
        && old.is_map()
        && new
            .entries()
            .all(|(key, value)| old.entry(key).is_some_and(|old_value| is_part_of(value, old_value)))
}

/// Whether the mapping around `other` holds keywords, and has none with the key of `entry`.
fn is_missing_beside(entry: Node<'_>, other: Node<'_>) -> bool {
    other.parent().is_some_and(|map| !has_names_as_keys(map) && map.entry(entry.key_text()).is_none())
}

/// Whether `new` is `old` under a key that is no longer recognised. The less alike the keys, the
/// more alike the values must be: `minimum: 1` has not become `maximum: 5`.
fn is_misspelling(old: Node<'_>, new: Node<'_>) -> bool {
    let (old_key, new_key) = (old.key_text(), new.key_text());
    let is_alike = if new.same_data(old) {
        strsim::jaro_winkler(old_key, new_key) > 0.7
    } else {
        let max_typos = if old.is_scalar() { 1 } else { 2 };
        old.kind() == new.kind()
            && old_key.len() > 3
            && strsim::damerau_levenshtein(old_key, new_key) <= max_typos
    };
    is_alike && is_missing_beside(old, new) && is_missing_beside(new, old)
}

fn has_name(item: Node<'_>) -> bool {
    item.map("function").unwrap_or(item).get("name").is_some()
}

impl<'t> Plan<'_, 't> {
    /// Repairs what is left of `old` in `into`, so that it holds `wanted`. Says whether anything was left.
    pub(super) fn repair_remnant(&mut self, wanted: Node<'t>, old: Node<'t>, into: Node<'t>) -> bool {
        let Some(old_holder) = old.parent() else { return false };
        if old_holder.kind() != into.kind() {
            return false;
        }
        if old.key().is_none() {
            let Some(remnant) = self.incomplete_item(old, old_holder, into) else { return false };
            self.complete_remnant(old, remnant);
            return true;
        }
        let mut candidates = into.children().take(MAX_CANDIDATES);
        let Some(remnant) =
            candidates.find(|&new| is_misspelling(old, new) && !self.script.removals.contains(&new.id))
        else {
            return false;
        };
        self.restore_key(old, remnant);
        if self.new_counterpart(wanted).is_none() {
            self.restore(wanted);
        }
        true
    }

    /// The old entry that this new one is a misspelling of.
    pub(super) fn correctly_spelt(&self, new: Node<'t>) -> Option<Node<'t>> {
        new.key()?;
        let old_map = self.old_counterpart(new.parent()?)?;
        old_map.children().take(MAX_CANDIDATES).find(|&old| is_misspelling(old, new))
    }

    /// Gives the entry `new` the key of `old`, and leaves its value as it is.
    pub(super) fn restore_key(&mut self, old: Node<'t>, new: Node<'t>) {
        if let (Some(old_key), Some(new_key)) = (old.key(), new.key()) {
            self.script.replacements.insert(new_key.id, Content::whole(old_key));
        }
        self.respelled.insert(new.id);
        self.reveals_edits = true;
        self.pair_up(old, new);
    }

    /// Restores what `remnant` needs to be recognised as `old` again. Its other edits stay.
    pub(super) fn complete_remnant(&mut self, old: Node<'t>, remnant: Node<'t>) {
        self.reveals_edits = true;
        self.sync_in_steps(old, remnant, &|_| false);
    }

    /// The item of `new_list` at the position of `old`, if it has lost the entries by which it was known.
    fn incomplete_item(&self, old: Node<'t>, old_list: Node<'t>, new_list: Node<'t>) -> Option<Node<'t>> {
        if !old.is_map() || old_list.children().len() != new_list.children().len() {
            return None;
        }
        let new = new_list.children().nth(old_list.position_of(old)?)?;
        let has_lost_name =
            has_name(old) && !has_name(new) && new.entries().any(|(key, _)| old.entry(key).is_some());
        let has_lost_entries = new.entries().len() > 0 && is_part_of(new, old) && !new.same_data(old);
        if (has_lost_name || has_lost_entries) && self.old_counterpart(new).is_none() {
            return Some(new);
        }
        None
    }
}
