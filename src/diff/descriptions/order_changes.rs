//! The orders that an edit took out of a description, and those that it put in.

use std::cell::LazyCell;

use super::clause_index::ClauseIndex;
use super::clauses::{Clause, ParsedSentence, Stems, clauses, share};
use super::context::{EditContext, ParamNames};
use super::edit::{TextEdit, Version};
use super::fate::{Fate, fate_among, is_repeated_in};
use super::mood::{Force, Sense};
use super::sentences::sentences;

/// All numbers are positions of sentences.
pub struct LostOrder {
    /// The old sentence that gave the order.
    pub sentence: usize,
    pub fate: Fate,
    /// The new sentence that weakens or reverses it.
    pub successor: Option<usize>,
    /// The new sentence that Revert overwrites with the old one. With `None`, Revert inserts the old one.
    pub replaces: Option<usize>,
}

pub struct GainedOrder {
    /// The new sentence that gives the order.
    pub sentence: usize,
    pub sense: Sense,
    /// The old sentence that Revert puts in its place. With `None`, Revert deletes the new one.
    pub predecessor: Option<usize>,
}

/// The orders that the old text gave and the new one does not.
pub fn lost_orders(edit: &TextEdit<'_>, context: &EditContext<'_>) -> Vec<LostOrder> {
    let elsewhere = LazyCell::new(|| clauses_outside_edit(&edit.new, &context.other_new_descriptions()));
    let rewriting = LazyCell::new(|| Rewriting::of(edit));
    let now_optional = context.params_made_optional();
    let mut lost = Vec::new();
    for of_sentence in edit.old.changed.by_sentence() {
        let sentence = &of_sentence[0].sentence;
        let names_what_is_gone = names_any(sentence, |name| context.is_gone(name));
        let replaces = LazyCell::new(|| rewriting.replaceable_counterpart(edit, sentence));
        for order in of_sentence {
            if order.stressed.is_empty() {
                let is_explained = names_what_is_gone || only_says_required(order, &now_optional);
                if is_explained || !rewriting.is_worth_reporting(order) {
                    continue;
                }
            }
            let counterpart = edit.counterparts().of_old(sentence.index);
            let (fate, successor) =
                fate_among(order, &edit.new.changed, edit.old.describes_tool, counterpart);
            if fate == Fate::Kept || (fate != Fate::Reversed && is_repeated_in(order, &elsewhere)) {
                continue;
            }
            let successor = successor.map(|clause| clause.sentence.index);
            // The opposite of an order cannot stay beside it, unless it is in the rewording of another sentence.
            let is_contradicted = fate == Fate::Reversed
                && successor.is_some_and(|new| {
                    edit.counterparts().of_new(new).is_none_or(|old| old == sentence.index)
                });
            let replaces = if is_contradicted { successor } else { *replaces };
            lost.push(LostOrder { sentence: sentence.index, fate, successor, replaces });
        }
    }
    lost
}

/// The prohibitions and firm orders that only the new text gives.
pub fn gained_orders(edit: &TextEdit<'_>, context: &EditContext<'_>) -> Vec<GainedOrder> {
    let elsewhere = LazyCell::new(|| clauses_outside_edit(&edit.old, &context.other_old_descriptions()));
    let now_required = context.params_made_required();
    let mut gained = Vec::new();
    for of_sentence in edit.new.changed.by_sentence() {
        let sentence = &of_sentence[0].sentence;
        let names_new_parameter = names_any(sentence, |name| context.is_new_parameter(name));
        let mut capitals = sentence.words.iter().filter(|word| word.is_capitals());
        let is_stressed = capitals.any(|word| matches!(word.keyword(), "must" | "always" | "never"));
        for order in of_sentence {
            let is_explained = names_new_parameter || only_says_required(order, &now_required);
            if order.mood.force < Force::Directive || (is_explained && !is_stressed) {
                continue;
            }
            let counterpart = edit.counterparts().of_new(sentence.index);
            let (fate, milder) = fate_among(order, &edit.old.changed, edit.new.describes_tool, counterpart);
            if fate == Fate::Kept || is_repeated_in(order, &elsewhere) {
                continue;
            }
            let predecessor = counterpart.or(milder.map(|clause| clause.sentence.index));
            gained.push(GainedOrder { sentence: sentence.index, sense: order.mood.sense, predecessor });
        }
    }
    gained
}

/// What the edit as a whole did to the words of the description.
struct Rewriting {
    /// The topic of all the sentences that it wrote.
    written: Stems,
    /// Whether it mostly deleted, and wrote few words that were not there.
    is_trim: bool,
    /// The topic of the old sentences that have no counterpart. They were deleted, or merged into others.
    unpaired: Stems,
}

impl Rewriting {
    fn of(edit: &TextEdit<'_>) -> Self {
        let written = edit.new.changed.topic();
        let is_trim = written.len() <= 4 || share(&written, &edit.old.changed.topic()) >= 0.7;
        let mut unpaired = Stems::new();
        for clause in &edit.old.changed.clauses {
            if edit.counterparts().of_old(clause.sentence.index).is_none() {
                unpaired.extend(clause.topic.iter().cloned());
            }
        }
        Self { written, is_trim, unpaired }
    }

    /// Amid much rewriting, a mild order has more likely been put another way than dropped.
    fn is_worth_reporting(&self, order: &Clause<'_>) -> bool {
        let still_written = share(&order.topic, &self.written);
        match order.mood.force {
            Force::Hard | Force::Directive => true,
            Force::Should if order.mood.is_personal => still_written < 0.5,
            Force::Command | Force::Should => still_written < 0.34 && self.is_trim,
            _ => false,
        }
    }

    /// The counterpart of an old sentence, if it says little else. Overwriting one that says more would lose what the
    /// user wrote.
    fn replaceable_counterpart(&self, edit: &TextEdit<'_>, old: &ParsedSentence<'_>) -> Option<usize> {
        let counterpart = edit.counterparts().of_old(old.index)?;
        let topic = edit.new.topic(counterpart)?;
        let extra: Vec<&String> = topic.difference(&old.topic).collect();
        let is_mostly_new = 2 * extra.len() > topic.len();
        let holds_merged_sentence = extra.iter().any(|&stem| self.unpaired.contains(stem));
        let mut clauses = edit.new.changed.of_sentence(counterpart).iter();
        let has_new_clause =
            clauses.any(|clause| clause.topic.len() > 1 && clause.topic.is_disjoint(&old.topic));
        if is_mostly_new || holds_merged_sentence || has_new_clause {
            return None;
        }
        Some(counterpart)
    }
}

fn names_any(sentence: &ParsedSentence<'_>, is_wanted: impl Fn(&str) -> bool) -> bool {
    sentence.words.iter().flat_map(|word| word.names()).any(is_wanted)
}

/// Whether the order, such as "This is mandatory", says no more than `required` does of one of these parameters.
fn only_says_required(order: &Clause<'_>, params: &ParamNames) -> bool {
    if order.topic.is_empty() { params.has_described_param } else { order.topic.is_subset(&params.stems) }
}

/// The clauses that an order may have moved to or from: the unchanged ones, and those of the other descriptions.
fn clauses_outside_edit<'t>(version: &Version<'t>, other_descriptions: &[&'t str]) -> ClauseIndex<'t> {
    let mut all = version.unchanged_clauses();
    for description in other_descriptions {
        for (index, sentence) in sentences(description).iter().enumerate() {
            all.extend(clauses(sentence, index, true));
        }
    }
    ClauseIndex::new(all)
}
