//! The stated values of a description that an edit replaced with others.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::clauses::share;
use super::edit::{TextEdit, Version};
use super::lexicon::stem;
use super::values::{StatedValue, ValueKind, stated_in};
use super::words::words;

/// A description that states more values of one kind than this is compared by its first ones.
const MAX_VALUES: usize = 256;
/// Two values are of the same thing if their sentences share this much of their topic.
const MIN_LIKENESS: f32 = 0.5;

pub struct ValueChange {
    pub old: StatedValue,
    /// For a value that left a list, any value that is still in that list.
    pub new: StatedValue,
}

type ValuesByKind = FxHashMap<ValueKind, Vec<StatedValue>>;

pub fn value_changes(edit: &TextEdit<'_>) -> Vec<ValueChange> {
    let old_values = values_in(&edit.old, |sentence| edit.old.is_changed(sentence));
    if old_values.is_empty() {
        return Vec::new();
    }
    let new_values = values_in(&edit.new, |sentence| edit.new.is_changed(sentence));
    let unchanged_values = LazyCell::new(|| values_in(&edit.new, |sentence| !edit.new.is_changed(sentence)));
    let new_stems = LazyCell::new(|| all_stems(&edit.new));

    let mut changes = Vec::new();
    for (kind, old) in &old_values {
        let same_kind = SameKind { edit, old, new: new_values.get(kind).map_or(&[], Vec::as_slice) };
        for value in old {
            let successor = if *kind != ValueKind::Choice {
                same_kind.replacement_of(value)
            } else if new_stems.contains(&stem(&value.value)) {
                None
            } else if let Some(listed) = same_kind.rest_of_list(value) {
                Some(listed)
            } else if edit.old.sentences[value.sentence].is_list_item() {
                // Its item is gone, and the items beside it are unchanged.
                unchanged_values.get(kind).and_then(|values| values.first())
            } else {
                None
            };
            if let Some(successor) = successor {
                changes.push(ValueChange { old: value.clone(), new: successor.clone() });
            }
        }
    }
    changes.sort_by_key(|change| (change.old.sentence, change.old.kind.noun()));
    changes
}

/// The values of one kind, such as all the defaults, in the changed sentences of both versions.
struct SameKind<'a, 't> {
    edit: &'a TextEdit<'t>,
    old: &'a [StatedValue],
    new: &'a [StatedValue],
}

impl<'a> SameKind<'a, '_> {
    /// A value of the new list that stands for the list in which `value` was.
    fn rest_of_list(&self, value: &StatedValue) -> Option<&'a StatedValue> {
        // A parameter's description has one list, and a tool's may have several.
        let has_one_list = !self.edit.old.describes_tool;
        self.new.iter().find(|listed| {
            has_one_list || count(self.old, listed) > 0 || self.likeness(value, listed) >= MIN_LIKENESS
        })
    }

    /// The new value that is stated in place of `value`.
    fn replacement_of(&self, value: &StatedValue) -> Option<&'a StatedValue> {
        let times_left = count(self.new, value);
        if times_left >= count(self.old, value) {
            return None;
        }
        let is_only_value = !self.edit.old.describes_tool && self.old.len() == 1 && self.new.len() == 1;
        // "An absolute or relative path" that becomes "an absolute path" gains no value, and still changes.
        let is_narrowed_path = value.kind == ValueKind::Format("path") && times_left == 0;
        let candidates = self.new.iter().filter(|other| {
            let is_of_same_thing = is_only_value || self.likeness(value, other) >= MIN_LIKENESS;
            is_of_same_thing && (is_narrowed_path || count(self.new, other) > count(self.old, other))
        });
        candidates.max_by(|a, b| self.likeness(value, a).total_cmp(&self.likeness(value, b)))
    }

    /// How alike the sentences of two values are, from 0 to 1. A sentence with no topic may be about anything.
    fn likeness(&self, old: &StatedValue, new: &StatedValue) -> f32 {
        match (self.edit.old.topic(old.sentence), self.edit.new.topic(new.sentence)) {
            (Some(old), Some(new)) if !old.is_empty() && !new.is_empty() => {
                share(old, new).max(share(new, old))
            }
            _ => 1.0,
        }
    }
}

fn count(values: &[StatedValue], wanted: &StatedValue) -> usize {
    values.iter().filter(|value| value.is_same(wanted)).count()
}

fn values_in(version: &Version<'_>, is_wanted_sentence: impl Fn(usize) -> bool) -> ValuesByKind {
    let mut by_kind = ValuesByKind::default();
    for (index, sentence) in version.sentences.iter().enumerate() {
        if !is_wanted_sentence(index) {
            continue;
        }
        for value in stated_in(sentence, index, version.describes_tool) {
            let same_kind = by_kind.entry(value.kind).or_default();
            if same_kind.len() < MAX_VALUES {
                same_kind.push(value);
            }
        }
    }
    by_kind
}

/// The stems of all the words of a version, and of the parts of words such as `open/closed`.
fn all_stems(version: &Version<'_>) -> FxHashSet<String> {
    let mut stems = FxHashSet::default();
    for word in version.sentences.iter().flat_map(words) {
        stems.insert(stem(&word.lower));
        stems.extend(word.lower.split(['/', ' ', ',', '|']).map(stem));
    }
    stems
}
