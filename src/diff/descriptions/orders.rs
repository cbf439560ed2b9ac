//! Which orders of one text the other does not give.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::clauses::{Clause, Force, Sense, Stems};
use super::lexicon::{are_opposites, is_generic};

/// A word that more clauses than this have leads only to the first of them, which keeps the search linear.
const MAX_CANDIDATES: usize = 48;

/// Clauses, found by the words that they are about.
pub struct Pool<'t> {
    pub clauses: Vec<Clause<'t>>,
    by_stem: OnceCell<FxHashMap<String, Vec<usize>>>,
}

impl<'t> Pool<'t> {
    pub fn new(clauses: Vec<Clause<'t>>) -> Self {
        Self { clauses, by_stem: OnceCell::new() }
    }

    /// The clauses that share a word with `topic`, and the first few others.
    pub fn near(&self, topic: &Stems) -> impl Iterator<Item = &Clause<'t>> {
        let by_stem = self.by_stem.get_or_init(|| {
            let mut by_stem: FxHashMap<String, Vec<usize>> = FxHashMap::default();
            for (index, clause) in self.clauses.iter().enumerate() {
                clause.topic.iter().for_each(|stem| by_stem.entry(stem.clone()).or_default().push(index));
            }
            by_stem
        });
        let lists = topic.iter().filter_map(|stem| by_stem.get(stem)).take(MAX_CANDIDATES);
        let sharing = lists.flat_map(|list| list.iter().take(MAX_CANDIDATES)).copied();
        let all: std::collections::BTreeSet<usize> =
            sharing.chain(0..self.clauses.len().min(MAX_CANDIDATES)).collect();
        all.into_iter().map(|index| &self.clauses[index])
    }
}

/// How much of `part` is in `whole`, from 0 to 1.
pub fn share(part: &Stems, whole: &Stems) -> f32 {
    part.intersection(whole).count() as f32 / part.len().max(1) as f32
}

/// What became of an order, from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Gone,
    Weakened,
    Reversed,
    Kept,
}

/// Whether `other` speaks of the same thing as `order`, in whatever words.
fn is_related(order: &Clause<'_>, other: &Clause<'_>) -> bool {
    let is_rule = other.mood.force >= Force::Fact;
    // A translation shares no words.
    if order.language != other.language && is_rule && other.mood.force != Force::Hint {
        return true;
    }
    if order.topic.is_empty() {
        let same_sentence = share(&order.sentence.topic, &other.sentence.topic) >= 0.5;
        return other.mood.force > Force::Statement
            && other.mood.force != Force::Hint
            && (other.topic.is_empty()
                || same_sentence
                || (is_rule
                    && other.mood.sense == order.mood.sense
                    && (other.mood.is_personal || !order.mood.is_personal)));
    }
    let shared: Vec<_> = order.topic.intersection(&other.sentence.topic).collect();
    // "Never ship livestock" is not "never ship glass".
    let shares_only_verb = shared.len() == 1
        && order.verb.as_ref() == Some(shared[0])
        && order.topic.len() > 1
        && other.topic.len() > 1;
    let is_close = share(&order.topic, &other.sentence.topic) >= 0.34
        || (!shared.is_empty() && share(&other.topic, &order.topic) >= 0.6);
    is_close && !shares_only_verb && (other.topic.is_empty() || !order.topic.is_disjoint(&other.topic))
}

/// Whether what had to come first now has to follow.
fn swaps_steps(order: &Clause<'_>, other: &Clause<'_>) -> bool {
    let (Some([first, then]), Some([other_first, other_then])) = (&order.sequence, &other.sequence) else {
        return false;
    };
    let common = |one: &Stems, two: &Stems| one.intersection(two).count();
    let crossed = [common(first, other_then), common(then, other_first)];
    crossed.iter().all(|&count| count > 0)
        && crossed[0] + crossed[1] > common(first, other_first) + common(then, other_then)
}

/// Whether the word in capitals, or one as strong, is in the other sentence.
fn keeps_stress(word: &str, other: &Clause<'_>) -> bool {
    let is_hard = other.mood.force == Force::Hard;
    match word {
        "only" => {
            other.sentence.has_any(&["only", "solely", "exclusively"])
                || (is_hard && other.mood.sense != Sense::Do)
        }
        "before" => {
            other.sentence.has_any(&["before", "first", "prior", "beforehand"])
                || (is_hard && other.sequence.is_some())
        }
        _ => is_hard || other.sentence.has_any(&["must", "required", "mandatory"]),
    }
}

fn compare(order: &Clause<'_>, other: &Clause<'_>, of_tool: bool) -> Fate {
    let (own, theirs) = (order.mood, other.mood);
    let covered = share(&order.topic, &other.sentence.topic);
    let is_reworded = || {
        let words = |clause: &Clause<'_>| {
            clause.topic.iter().chain(&clause.verb).take(16).cloned().collect::<Vec<_>>()
        };
        let others = words(other);
        words(order)
            .iter()
            .any(|one| !others.contains(one) && others.iter().any(|two| are_opposites(one, two)))
    };
    let has_other_verb =
        matches!((&order.verb, &other.verb), (Some(one), Some(two)) if one != two && !is_generic(two));
    if swaps_steps(order, other) {
        return Fate::Reversed;
    }
    match (own.sense, theirs.sense) {
        (Sense::Do, Sense::DoNot) | (Sense::DoNot, Sense::Do) => {
            let is_order = theirs.force >= Force::Command;
            return match () {
                () if is_reworded() && (is_order || !own.is_personal) => Fate::Kept,
                () if is_order && has_other_verb && (0.6..1.0).contains(&covered) => Fate::Kept,
                () if theirs.force > Force::Statement
                    && order.language == other.language
                    && share(&order.topic, &other.topic) >= 0.6 =>
                {
                    Fate::Reversed
                }
                () if theirs.force > Force::Statement && order.topic.is_empty() && other.topic.is_empty() => {
                    Fate::Reversed
                }
                () => Fate::Gone,
            };
        }
        (Sense::DoNot, Sense::Only) if covered == 1.0 && !is_reworded() && order.sequence.is_none() => {
            return Fate::Weakened;
        }
        (Sense::Only, Sense::Do) if own.force == Force::Hard => {
            let still_binds =
                theirs.force == Force::Hard || (theirs.force == Force::Directive && order.sequence.is_some());
            if !still_binds {
                return Fate::Weakened;
            }
        }
        _ => {}
    }
    let is_as_firm = match (own.force, theirs.force) {
        (Force::Statement | Force::Advice | Force::Fact | Force::Hint, _) => true,
        // "Must be a UUID" and "A UUID" tell the model the same.
        (Force::Hard, Force::Statement) => !of_tool && !own.is_personal && covered >= 0.6,
        (Force::Hard, Force::Advice | Force::Should) => false,
        (Force::Hard, Force::Hint) => covered >= 0.6,
        (Force::Directive, Force::Statement) => {
            covered >= 0.75 && (order.sequence.is_none() || other.sequence.is_some())
        }
        (Force::Directive | Force::Should, Force::Advice) => false,
        _ => true,
    };
    if is_as_firm && order.stressed.iter().all(|word| keeps_stress(word, other)) {
        Fate::Kept
    } else {
        Fate::Weakened
    }
}

/// The fate of `order` among the sentences that the edit wrote, and the clause that it turned into.
pub fn fate_in<'p, 't>(
    order: &Clause<'_>,
    written: &'p Pool<'t>,
    of_tool: bool,
) -> (Fate, Option<&'p Clause<'t>>) {
    let related = written.near(&order.topic).filter(|other| is_related(order, other));
    let fates =
        related.map(|other| (compare(order, other, of_tool), share(&order.topic, &other.topic), other));
    // A looser likeness does not outweigh the same words, reversed or weakened.
    let rank = |&(fate, covered, other): &(Fate, f32, &Clause<'_>)| {
        let is_same_words = !order.topic.is_empty() && other.topic == order.topic;
        ((fate >= Fate::Reversed || is_same_words) && covered == 1.0, fate, (covered * 100.0) as u32)
    };
    match fates.max_by_key(rank) {
        Some((fate, covered, other))
            if fate > Fate::Weakened
                || (fate == Fate::Weakened && (covered >= 0.5 || order.topic.is_empty())) =>
        {
            (fate, Some(other))
        }
        _ => (Fate::Gone, None),
    }
}

/// Whether text that was not written in the order's place gives the same order. It has to be much closer.
pub fn is_given_in(order: &Clause<'_>, others: &Pool<'_>) -> bool {
    others.near(&order.topic).any(|other| {
        let is_same = match order.topic.is_empty() {
            true => other.topic.is_empty() && other.sentence.topic == order.sentence.topic,
            false => share(&order.topic, &other.topic) >= 0.7,
        };
        let is_order = other.mood.force >= Force::Command || other.mood.force == order.mood.force;
        is_same && is_order && compare(order, other, true) == Fate::Kept
    })
}
