//! Compares an order with the clauses of another text, to tell whether that text still gives it.

use super::clause_index::ClauseIndex;
use super::clauses::{Clause, Stems, share};
use super::lexicon::{are_opposites, is_generic};
use super::mood::{Force, Sense};
use super::words::has_any;

/// No more words of each clause than this are searched for opposites.
const MAX_OPPOSED_WORDS: usize = 16;
/// A sentence may have thousands of clauses, and each would compare all of its words.
const MAX_COMPARED_WORDS: usize = 64;

/// What became of an order. Each is stronger evidence than those before it that the order is still spoken of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Gone,
    Weakened,
    Reversed,
    Kept,
}

struct Match<'i, 't> {
    clause: &'i Clause<'t>,
    fate: Fate,
    /// How much of the order's topic the clause has.
    coverage: f32,
}

impl Match<'_, '_> {
    /// The greatest is the best match. A clause with all of the order's words goes before a looser one that would
    /// keep the order, so that a similar order does not hide that this one was reversed or weakened.
    fn rank(&self, order: &Clause<'_>) -> (bool, Fate, u32) {
        let has_same_topic = !order.topic.is_empty() && self.clause.topic == order.topic;
        let is_exact = self.coverage == 1.0 && (self.fate >= Fate::Reversed || has_same_topic);
        (is_exact, self.fate, (self.coverage * 100.0) as u32)
    }
}

/// The fate of `order` among the changed clauses of the other version, and the clause that it turned into.
///
/// `counterpart` is the position of the sentence that rewords the order's.
pub fn fate_among<'i, 't>(
    order: &Clause<'_>,
    changed: &'i ClauseIndex<'t>,
    describes_tool: bool,
    counterpart: Option<usize>,
) -> (Fate, Option<&'i Clause<'t>>) {
    let mut matches = Vec::new();
    for clause in changed.candidates_for(&order.topic) {
        if !is_about_same_thing(order, clause) {
            continue;
        }
        let fate = compare(order, clause, describes_tool);
        // A statement in any other sentence only happens to share words with the order.
        let is_coincidence = fate == Fate::Weakened
            && clause.mood.force == Force::Statement
            && counterpart != Some(clause.sentence.index);
        if !is_coincidence {
            matches.push(Match { clause, fate, coverage: share(&order.topic, &clause.topic) });
        }
    }
    let Some(best) = matches.into_iter().max_by_key(|found| found.rank(order)) else {
        return (Fate::Gone, None);
    };
    let is_too_loose = best.fate == Fate::Weakened && best.coverage < 0.5 && !order.topic.is_empty();
    if best.fate == Fate::Gone || is_too_loose {
        return (Fate::Gone, None);
    }
    (best.fate, Some(best.clause))
}

/// Whether clauses that the edit did not write give the same order. They have to match much more closely.
pub fn is_repeated_in(order: &Clause<'_>, others: &ClauseIndex<'_>) -> bool {
    others.candidates_for(&order.topic).any(|other| {
        let has_same_topic = if order.topic.is_empty() {
            other.topic.is_empty() && other.sentence.topic == order.sentence.topic
        } else {
            share(&order.topic, &other.topic) >= 0.7
        };
        let is_order = other.mood.force >= Force::Command || other.mood.force == order.mood.force;
        has_same_topic && is_order && compare(order, other, true) == Fate::Kept
    })
}

fn is_about_same_thing(order: &Clause<'_>, other: &Clause<'_>) -> bool {
    let is_rule = other.mood.force >= Force::Requirement && other.mood.force != Force::Hint;
    // A translation shares no words.
    if order.language != other.language && is_rule {
        return true;
    }
    // An order such as "You must call this first" has no topic to compare.
    if order.topic.is_empty() {
        if matches!(other.mood.force, Force::Statement | Force::Hint) {
            return false;
        }
        let is_like_rule = is_rule
            && other.mood.sense == order.mood.sense
            && (other.mood.is_personal || !order.mood.is_personal);
        return other.topic.is_empty() || is_like_rule || are_in_like_sentences(order, other);
    }
    if !other.topic.is_empty() && order.topic.is_disjoint(&other.topic) {
        return false;
    }
    let shared: Vec<&String> = order.topic.intersection(&other.sentence.topic).collect();
    // "Never ship livestock" is not "never ship glass".
    let shares_only_verb = shared.len() == 1 && order.verb.as_ref() == Some(shared[0]);
    if shares_only_verb && order.topic.len() > 1 && other.topic.len() > 1 {
        return false;
    }
    // "Must include all IDs of the group" and "Must include all wanted groups" are one rule for a value.
    let is_rule_for_value = order.mood.force == Force::Hard && !order.mood.is_personal;
    if is_rule_for_value && !shared.is_empty() && order.keywords().take(3).eq(other.keywords().take(3)) {
        return true;
    }
    share(&order.topic, &other.sentence.topic) >= 0.34
        || (!shared.is_empty() && share(&other.topic, &order.topic) >= 0.6)
}

fn are_in_like_sentences(order: &Clause<'_>, other: &Clause<'_>) -> bool {
    let sample: Stems = order.sentence.topic.iter().take(MAX_COMPARED_WORDS).cloned().collect();
    share(&sample, &other.sentence.topic) >= 0.5
}

/// The fate of `order` if it turned into `other`.
fn compare(order: &Clause<'_>, other: &Clause<'_>, describes_tool: bool) -> Fate {
    if swaps_sequence(order, other) {
        return Fate::Reversed;
    }
    let coverage = share(&order.topic, &other.sentence.topic);
    match (order.mood.sense, other.mood.sense) {
        (Sense::Do, Sense::DoNot) | (Sense::DoNot, Sense::Do) => {
            return fate_of_opposite_sense(order, other, coverage);
        }
        // "Never ship glass" became "Ship glass only in crates".
        (Sense::DoNot, Sense::Only)
            if coverage == 1.0 && order.sequence.is_none() && !has_opposite_words(order, other) =>
        {
            return Fate::Weakened;
        }
        (Sense::Only, Sense::Do) if order.mood.force == Force::Hard => {
            let still_binds = other.mood.force == Force::Hard
                || (other.mood.force == Force::Directive && order.sequence.is_some());
            if !still_binds {
                return Fate::Weakened;
            }
        }
        _ => {}
    }
    let keeps_all_stress = order.stressed.iter().all(|word| keeps_stress(word, other));
    if keeps_all_stress && is_as_firm(order, other, coverage, describes_tool) {
        Fate::Kept
    } else {
        Fate::Weakened
    }
}

/// For two clauses of which one says "do" and the other "do not".
fn fate_of_opposite_sense(order: &Clause<'_>, other: &Clause<'_>, coverage: f32) -> Fate {
    let other_is_order = other.mood.force >= Force::Command;
    // "Use absolute paths" and "Never use relative paths" agree.
    if (other_is_order || !order.mood.is_personal) && has_opposite_words(order, other) {
        return Fate::Kept;
    }
    // So do "Keep the seal intact" and "Never break the intact seal".
    let has_other_verb = match (&order.verb, &other.verb) {
        (Some(verb), Some(other_verb)) => verb != other_verb && !is_generic(other_verb),
        _ => false,
    };
    if other_is_order && has_other_verb && (0.6..1.0).contains(&coverage) {
        return Fate::Kept;
    }
    let has_same_topic = (order.language == other.language && share(&order.topic, &other.topic) >= 0.6)
        || (order.topic.is_empty() && other.topic.is_empty());
    if has_same_topic && other.mood.force > Force::Statement { Fate::Reversed } else { Fate::Gone }
}

fn has_opposite_words(order: &Clause<'_>, other: &Clause<'_>) -> bool {
    let other_stems: Vec<&String> = other.topic.iter().chain(&other.verb).take(MAX_OPPOSED_WORDS).collect();
    order.topic.iter().chain(&order.verb).take(MAX_OPPOSED_WORDS).any(|stem| {
        !other_stems.contains(&stem) && other_stems.iter().any(|other_stem| are_opposites(stem, other_stem))
    })
}

/// `coverage` is how much of the order's topic is in the sentence of `other`.
fn is_as_firm(order: &Clause<'_>, other: &Clause<'_>, coverage: f32, describes_tool: bool) -> bool {
    match (order.mood.force, other.mood.force) {
        // Of a parameter, "Must be a UUID" and "A UUID" tell the model the same.
        (Force::Hard, Force::Statement) => !describes_tool && !order.mood.is_personal && coverage >= 0.6,
        // So do "Must be a list of tags" and "Optional list of tags", whose first word is about the parameter.
        (Force::Hard, Force::Advice) if order.keywords().take(2).eq(["must", "be"]) => {
            !describes_tool && other.keywords().next() == Some("optional") && coverage >= 0.6
        }
        (Force::Hard, Force::Advice | Force::Should) => false,
        (Force::Hard, Force::Hint) => coverage >= 0.6,
        (Force::Directive, Force::Statement) => {
            coverage >= 0.75 && (order.sequence.is_none() || other.sequence.is_some())
        }
        (Force::Directive | Force::Should, Force::Advice) => false,
        _ => true,
    }
}

/// Whether what had to come first now has to follow.
fn swaps_sequence(order: &Clause<'_>, other: &Clause<'_>) -> bool {
    let (Some(old), Some(new)) = (&order.sequence, &other.sequence) else { return false };
    let moved_later = shared_count(&old.first, &new.then);
    let moved_earlier = shared_count(&old.then, &new.first);
    let stayed = shared_count(&old.first, &new.first) + shared_count(&old.then, &new.then);
    moved_later > 0 && moved_earlier > 0 && moved_later + moved_earlier > stayed
}

fn shared_count(one: &Stems, other: &Stems) -> usize {
    one.intersection(other).count()
}

/// Whether the sentence of `other` has the word that the order had in capitals, or says it as strongly.
fn keeps_stress(word: &str, other: &Clause<'_>) -> bool {
    let words = &other.sentence.words;
    let is_hard = other.mood.force == Force::Hard;
    match word {
        "only" => {
            has_any(words, &["only", "solely", "exclusively"]) || (is_hard && other.mood.sense != Sense::Do)
        }
        "before" => {
            has_any(words, &["before", "first", "prior", "beforehand"])
                || (is_hard && other.sequence.is_some())
        }
        _ => is_hard || has_any(words, &["must", "required", "mandatory"]),
    }
}
