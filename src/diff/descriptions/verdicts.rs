//! Which rules an edit of one description falls under, and which sentences each blames.

use rustc_hash::FxHashSet;

use super::context::EditContext;
use super::deprecation;
use super::edit::{SentenceChange, TextEdit, Version};
use super::fate::Fate;
use super::mood::{Force, Sense};
use super::order_changes::{GainedOrder, LostOrder, gained_orders, lost_orders};
use super::snapshot_orders::gained_instructions;
use super::value_changes::{ValueChange, value_changes};
use super::values::ValueKind;
use crate::rules::Rule;
use crate::text::clip;

pub struct Verdict {
    pub rule: Rule,
    /// Follows "description" in the summary.
    pub predicate: String,
    /// The sentences at fault, which Revert undoes. The summary quotes the first.
    pub changes: Vec<SentenceChange>,
    /// The position of the new sentence that the summary shows after an arrow.
    pub quoted_successor: Option<usize>,
}

/// At most one verdict a rule.
pub fn judge(edit: &TextEdit<'_>, context: &EditContext<'_>) -> Vec<Verdict> {
    let mut verdicts = Vec::new();
    let mut values = value_changes(edit);
    // The model does not act on the description of an output.
    if !context.edited.in_output {
        verdicts.extend(order_verdicts(edit, context, &values));
    }
    values.retain(|change| !context.is_reported_by_schema(&change.old, &change.new));
    verdicts.extend(value_verdict(edit, &values));
    if !context.has_new_deprecated_flag() {
        verdicts.extend(deprecation_verdict(edit));
    }
    verdicts
}

fn order_verdicts(edit: &TextEdit<'_>, context: &EditContext<'_>, values: &[ValueChange]) -> Vec<Verdict> {
    let mut lost = lost_orders(edit, context);
    // In a first description, a rule for a value replaces no other.
    let mut gained = if edit.old.sentences.is_empty() { Vec::new() } else { gained_orders(edit, context) };
    if context.comparison.is_of_snapshot() {
        gained.extend(gained_instructions(edit, &context.comparison.new.file));
        gained.sort_by_key(|order| order.sentence);
        gained.dedup_by_key(|order| order.sentence);
    }

    // "Must be one of a, b" that becomes "must be one of c, d" is the same order, about other values.
    let (mut restated_old, mut restated_new) = (FxHashSet::default(), FxHashSet::default());
    for change in values {
        let senses = senses_of_hard_orders(&edit.old, change.old.sentence);
        if !senses.is_empty() && senses == senses_of_hard_orders(&edit.new, change.new.sentence) {
            restated_old.insert(change.old.sentence);
            restated_new.insert(change.new.sentence);
        }
    }
    lost.retain(|order| !restated_old.contains(&order.sentence));
    // The sentence that reverses or weakens an order is not reported again as a new order.
    let successors: FxHashSet<usize> = lost.iter().filter_map(|order| order.successor).collect();
    gained.retain(|order| !restated_new.contains(&order.sentence) && !successors.contains(&order.sentence));

    lost_verdict(&lost).into_iter().chain(gained_verdict(&gained)).collect()
}

fn senses_of_hard_orders(version: &Version<'_>, sentence: usize) -> Vec<Sense> {
    let moods = version.changed.of_sentence(sentence).iter().map(|clause| clause.mood);
    moods.filter(|mood| mood.force == Force::Hard).map(|mood| mood.sense).collect()
}

fn lost_verdict(lost: &[LostOrder]) -> Option<Verdict> {
    let first = lost.first()?;
    let predicate = match first.fate {
        Fate::Reversed => "reversed an order",
        Fate::Weakened => "weakened an order",
        Fate::Gone | Fate::Kept => "lost an order",
    };
    let changes = lost.iter().map(|order| SentenceChange { old: Some(order.sentence), new: order.replaces });
    Some(Verdict {
        rule: Rule::ImperativeRemoved,
        predicate: predicate.to_owned(),
        changes: changes.collect(),
        quoted_successor: first.successor,
    })
}

fn gained_verdict(gained: &[GainedOrder]) -> Option<Verdict> {
    let predicate =
        if gained.first()?.sense == Sense::DoNot { "gained a prohibition" } else { "gained an order" };
    let changes =
        gained.iter().map(|order| SentenceChange { old: order.predecessor, new: Some(order.sentence) });
    Some(Verdict {
        rule: Rule::ImperativeAdded,
        predicate: predicate.to_owned(),
        changes: changes.collect(),
        quoted_successor: None,
    })
}

fn value_verdict(edit: &TextEdit<'_>, values: &[ValueChange]) -> Option<Verdict> {
    let first = &values.first()?.old;
    let predicate = match first.kind {
        ValueKind::Choice => format!("no longer lists `{}`", clip(&first.value, 60)),
        kind => format!("states another {}", kind.noun()),
    };
    let mut changes = Vec::new();
    for ValueChange { old, new } in values {
        // A value that had a list item to itself comes back beside the other items, and replaces none of them.
        let is_deleted_item = old.kind == ValueKind::Choice
            && edit.old.sentences[old.sentence].is_list_item()
            && edit.counterparts().of_old(old.sentence) != Some(new.sentence);
        let new = if is_deleted_item { None } else { Some(new.sentence) };
        changes.push(SentenceChange { old: Some(old.sentence), new });
    }
    Some(Verdict { rule: Rule::StatedValueChanged, predicate, quoted_successor: changes[0].new, changes })
}

fn deprecation_verdict(edit: &TextEdit<'_>) -> Option<Verdict> {
    let sentence = deprecation::new_notice(edit)?;
    Some(Verdict {
        rule: Rule::MarkedDeprecated,
        predicate: "now says that it is deprecated".to_owned(),
        changes: vec![SentenceChange { old: edit.counterparts().of_new(sentence), new: Some(sentence) }],
        quoted_successor: None,
    })
}
