//! What an edit of one description amounts to.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::clauses::{Clause, Force, Sense, clauses};
use super::edit::{Swap, TextEdit, Version};
use super::lexicon::stem;
use super::orders::{Fate, Pool, fate_in, is_given_in, share};
use super::sentences::{sentences, words};
use super::values::{Kind, Stated, stated_in};
use crate::rules::Rule;

/// A description that states more values of one kind than this is compared by its first ones.
const MAX_VALUES: usize = 256;

/// What else happened to the tool. Names are in lower case.
pub trait Context {
    /// Whether this names a parameter or a tool that is gone.
    fn is_gone(&self, name: &str) -> bool;
    fn is_new_parameter(&self, name: &str) -> bool;
    /// The stems of the old and new names of what was renamed.
    fn is_renamed(&self, stem: &str) -> bool;
    /// The stems of the names of the parameters that became optional, or else required.
    /// The described parameter is the empty stem.
    fn turned(&self, optional: bool) -> Vec<String>;
    /// The descriptions that an order could have moved to, in the new version, or else come from.
    fn other_texts(&self, in_new: bool) -> Vec<&str>;
    /// Whether a finding about the schema says that this value changed.
    fn schema_says(&self, old: &Stated, new: &Stated) -> bool;
}

pub struct Verdict {
    pub rule: Rule,
    /// Follows "description".
    pub predicate: String,
    /// The sentences at fault. The first is quoted.
    pub swaps: Vec<Swap>,
    /// Whether to quote what the first became, too.
    pub shows_both: bool,
}

fn names<'c>(clause: &'c Clause<'_>) -> impl Iterator<Item = &'c str> {
    let words = clause.sentence.words.iter();
    words.flat_map(|word| word.lower.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)))
}

/// "This is mandatory" says no more than `required` does.
fn repeats_required(order: &Clause<'_>, turned: &[String]) -> bool {
    let is_own = order.topic.is_empty() && turned.iter().any(String::is_empty);
    is_own || (!order.topic.is_empty() && order.topic.iter().all(|stem| turned.contains(stem)))
}

/// What stands outside the sentences that the edit wrote.
fn surroundings<'a>(version: &Version<'a>, others: Vec<&'a str>) -> Pool<'a> {
    let mut all = version.unchanged().clauses;
    for text in others {
        all.extend(
            sentences(text).iter().enumerate().flat_map(|(index, sentence)| clauses(sentence, index, true)),
        );
    }
    Pool::new(all)
}

/// The orders that the old text gave and the new one does not, each with its fate.
fn lost(edit: &TextEdit<'_>, context: &dyn Context) -> Vec<(Swap, Fate)> {
    let elsewhere = LazyCell::new(|| surroundings(&edit.new, context.other_texts(true)));
    let written = LazyCell::new(|| {
        edit.new.changed.clauses.iter().flat_map(|clause| clause.topic.iter().cloned()).collect()
    });
    let was_there = LazyCell::new(|| {
        edit.old.changed.clauses.iter().flat_map(|clause| clause.topic.iter().cloned()).collect()
    });
    let turned = context.turned(true);
    let judge = |order: &Clause<'_>| {
        let is_stressed = !order.stressed.is_empty();
        let counts = match order.mood.force {
            Force::Hard | Force::Directive => true,
            // Amid much rewriting, a mild order has more likely been put another way than dropped.
            Force::Should if order.mood.is_personal => share(&order.topic, &written) < 0.5,
            Force::Command | Force::Should => {
                share(&order.topic, &written) < 0.34
                    && (written.len() <= 4 || share(&written, &was_there) >= 0.7)
            }
            _ => false,
        };
        let is_explained =
            || names(order).any(|name| context.is_gone(name)) || repeats_required(order, &turned);
        if !is_stressed && (!counts || is_explained()) {
            return None;
        }
        let (fate, other) = fate_in(order, &edit.new.changed, edit.old.of_tool);
        if fate == Fate::Kept || (fate != Fate::Reversed && is_given_in(order, &elsewhere)) {
            return None;
        }
        let new = other
            .map(|other| other.sentence.index)
            .or_else(|| edit.new.most_like(&order.sentence.topic, 0.6));
        Some((Swap { old: Some(order.sentence.index), new }, fate))
    };
    edit.old.changed.clauses.iter().filter_map(judge).collect()
}

/// The prohibitions and hard orders that only the new text gives.
fn gained(edit: &TextEdit<'_>, context: &dyn Context) -> Vec<(Swap, Sense)> {
    let elsewhere = LazyCell::new(|| surroundings(&edit.old, context.other_texts(false)));
    let turned = context.turned(false);
    let judge = |order: &Clause<'_>| {
        let words = &order.sentence.words;
        let is_stressed = || {
            words.iter().any(|word| word.is_capitals() && matches!(word.plain(), "must" | "always" | "never"))
        };
        let is_explained =
            || names(order).any(|name| context.is_new_parameter(name)) || repeats_required(order, &turned);
        if order.mood.force < Force::Directive || (is_explained() && !is_stressed()) {
            return None;
        }
        let (fate, other) = fate_in(order, &edit.old.changed, edit.new.of_tool);
        if fate == Fate::Kept || is_given_in(order, &elsewhere) {
            return None;
        }
        let old = other
            .map(|other| other.sentence.index)
            .or_else(|| edit.old.most_like(&order.sentence.topic, 0.6));
        Some((Swap { old, new: Some(order.sentence.index) }, order.mood.sense))
    };
    edit.new.changed.clauses.iter().filter_map(judge).collect()
}

fn values_of(version: &Version<'_>, is_changed: bool) -> FxHashMap<Kind, Vec<Stated>> {
    let mut by_kind: FxHashMap<Kind, Vec<Stated>> = FxHashMap::default();
    let chosen =
        version.sentences.iter().enumerate().filter(|(index, _)| version.is_changed(*index) == is_changed);
    for stated in chosen.flat_map(|(index, sentence)| stated_in(sentence, index, version.of_tool)) {
        let same_kind = by_kind.entry(stated.kind).or_default();
        same_kind.extend((same_kind.len() < MAX_VALUES).then_some(stated));
    }
    by_kind
}

/// Each stated value that is now another, with that other.
fn changed_values(edit: &TextEdit<'_>) -> Vec<(Stated, Stated)> {
    let old = values_of(&edit.old, true);
    if old.is_empty() {
        return Vec::new();
    }
    let (new, unchanged) = (values_of(&edit.new, true), LazyCell::new(|| values_of(&edit.new, false)));
    let new_words = LazyCell::new(|| {
        let words = edit.new.sentences.iter().flat_map(|sentence| words(sentence.text));
        let parts = |word: String| {
            word.split(['/', ' ', ',', '|']).chain([word.as_str()]).map(stem).collect::<Vec<_>>()
        };
        words.flat_map(|word| parts(word.lower)).collect::<FxHashSet<_>>()
    });
    let likeness =
        |was: &Stated, is: &Stated| match edit.old.topic(was.sentence).zip(edit.new.topic(is.sentence)) {
            Some((one, two)) if !one.is_empty() && !two.is_empty() => share(one, two).max(share(two, one)),
            _ => 1.0,
        };
    let mut found = Vec::new();
    for (kind, olds) in &old {
        let news = new.get(kind).map_or(&[][..], Vec::as_slice);
        let is_in = |all: &[Stated], value: &Stated| all.iter().filter(|other| other.is_same(value)).count();
        for was in olds {
            let successor = if *kind == Kind::Choice {
                // Its own list, or the rest of the items beside it, is still there.
                let siblings =
                    || unchanged.get(kind)?.first().filter(|_| edit.old.sentences[was.sentence].is_item());
                let is_its_list =
                    |is: &&Stated| !edit.old.of_tool || is_in(olds, is) > 0 || likeness(was, is) >= 0.5;
                news.iter()
                    .find(is_its_list)
                    .or_else(siblings)
                    .filter(|_| !new_words.contains(&stem(&was.value)))
            } else {
                let is_alone = !edit.old.of_tool && olds.len() == 1 && news.len() == 1;
                let is_narrowed = *kind == Kind::Format("path") && is_in(news, was) == 0;
                let others = news.iter().filter(|is| is_in(news, is) > is_in(olds, is) || is_narrowed);
                let others = others.filter(|is| {
                    is_in(news, was) < is_in(olds, was) && (is_alone || likeness(was, is) >= 0.5)
                });
                others.max_by(|a, b| likeness(was, a).total_cmp(&likeness(was, b)))
            };
            found.extend(successor.map(|is| (was.clone(), is.clone())));
        }
    }
    found.sort_by_key(|(was, _)| (was.sentence, was.kind.noun()));
    found
}

/// At most one verdict a rule. `has_orders` is false for text that the model does not act on.
pub fn judge(edit: &mut TextEdit<'_>, context: &dyn Context, has_orders: bool) -> Vec<Verdict> {
    // A new name does not make a new order.
    for clause in edit.old.changed.clauses.iter_mut().chain(&mut edit.new.changed.clauses) {
        clause.topic.retain(|stem| !context.is_renamed(stem));
    }
    let mut verdicts = Vec::new();
    let mut values = changed_values(edit);
    // "Must be one of a, b" that becomes "must be one of c, d" is the same order, about other values.
    let restated: FxHashSet<_> = values.iter().map(|(was, is)| (was.sentence, is.sentence)).collect();
    let (restated_old, restated_new): (FxHashSet<_>, FxHashSet<_>) = restated
        .into_iter()
        .filter(|&(was, is)| {
            let firmest = |version: &Version<'_>, index| {
                let clauses = &version.changed.clauses;
                let own = clauses[clauses.partition_point(|clause| clause.sentence.index < index)..].iter();
                own.take_while(|clause| clause.sentence.index == index)
                    .filter(|clause| clause.mood.force == Force::Hard)
                    .map(|clause| clause.mood.sense)
                    .collect::<Vec<_>>()
            };
            let senses = firmest(&edit.old, was);
            !senses.is_empty() && senses == firmest(&edit.new, is)
        })
        .unzip();
    if has_orders {
        let mut lost = lost(edit, context);
        lost.retain(|(swap, _)| !swap.old.is_some_and(|index| restated_old.contains(&index)));
        let reversals: FxHashSet<_> =
            lost.iter().filter(|(_, fate)| *fate != Fate::Gone).map(|(swap, _)| swap.new).collect();
        let mut gained = gained(edit, context);
        gained.retain(|(swap, _)| {
            !reversals.contains(&swap.new) && !swap.new.is_some_and(|index| restated_new.contains(&index))
        });
        if let Some((_, fate)) = lost.first() {
            let verb = match fate {
                Fate::Reversed => "reversed",
                Fate::Weakened => "weakened",
                _ => "lost",
            };
            let swaps = lost.iter().map(|(swap, _)| *swap).collect();
            verdicts.push(Verdict {
                rule: Rule::ImperativeRemoved,
                predicate: format!("{verb} an order"),
                swaps,
                shows_both: *fate != Fate::Gone,
            });
        }
        if let Some((_, sense)) = gained.first() {
            let predicate = if *sense == Sense::DoNot { "gained a prohibition" } else { "gained an order" };
            let swaps = gained.iter().map(|(swap, _)| *swap).collect();
            verdicts.push(Verdict {
                rule: Rule::ImperativeAdded,
                predicate: predicate.to_owned(),
                swaps,
                shows_both: false,
            });
        }
    }
    values.retain(|(was, is)| !context.schema_says(was, is));
    if let Some((was, _)) = values.first() {
        let predicate = match was.kind {
            Kind::Choice => format!("no longer lists `{}`", crate::text::clip(&was.value, 60)),
            kind => format!("states another {}", kind.noun()),
        };
        let swap = |(was, is): &(Stated, Stated)| {
            let is_lost_item = was.kind == Kind::Choice
                && edit.old.sentences[was.sentence].is_item()
                && edit
                    .old
                    .topic(was.sentence)
                    .is_none_or(|topic| edit.new.most_like(topic, 0.6) != Some(is.sentence));
            Swap { old: Some(was.sentence), new: (!is_lost_item).then_some(is.sentence) }
        };
        verdicts.push(Verdict {
            rule: Rule::StatedValueChanged,
            predicate,
            swaps: values.iter().map(swap).collect(),
            shows_both: true,
        });
    }
    verdicts
}
