//! Which changed sentence of the new version is a rewording of which old one.
//!
//! Each sentence has at most one counterpart, and the most alike are paired first. So a new sentence that rewords one
//! old sentence is never taken for the remains of another, however many words the two share.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::clause_index::ClauseIndex;
use super::clauses::{Stems, share};
use super::lexicon::stem;

/// A word that more sentences have does not tell which of them is meant.
const MAX_SENTENCES_OF_WORD: usize = 24;
/// Sentences at most this many places apart are compared even if they share no rare word.
const NEARBY: usize = 4;
/// Two sentences are alike if this much of the topic of one is in the other.
const MIN_SHARED_TOPIC: f32 = 0.5;

/// All positions are those of sentences in their description.
#[derive(Default)]
pub struct Counterparts {
    new_of_old: FxHashMap<usize, usize>,
    old_of_new: FxHashMap<usize, usize>,
}

struct SentenceWords<'c> {
    index: usize,
    topic: &'c Stems,
    /// With the words of grammar, which are all that "Call this tool" has.
    all: Stems,
}

impl Counterparts {
    /// Takes the clauses of the changed sentences.
    pub fn new(old: &ClauseIndex<'_>, new: &ClauseIndex<'_>) -> Self {
        let (old, new) = (sentence_words(old), sentence_words(new));
        let mut new_by_word: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (rank, sentence) in new.iter().enumerate() {
            for word in &sentence.all {
                new_by_word.entry(word).or_default().push(rank);
            }
        }

        let mut pairs = Vec::new();
        for (old_rank, old_sentence) in old.iter().enumerate() {
            let nearby = old_rank.saturating_sub(NEARBY)..new.len().min(old_rank + NEARBY + 1);
            let mut candidates: BTreeSet<usize> = nearby.collect();
            for word in &old_sentence.all {
                if let Some(ranks) = new_by_word.get(word.as_str())
                    && ranks.len() <= MAX_SENTENCES_OF_WORD
                {
                    candidates.extend(ranks);
                }
            }
            for new_rank in candidates {
                if let Some(likeness) = likeness(old_sentence, &new[new_rank]) {
                    pairs.push((
                        likeness,
                        old_rank.abs_diff(new_rank),
                        old_sentence.index,
                        new[new_rank].index,
                    ));
                }
            }
        }
        // The most alike first, and among equals the nearest.
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));

        let mut counterparts = Self::default();
        for (_, _, old, new) in pairs {
            if counterparts.of_old(old).is_none() && counterparts.of_new(new).is_none() {
                counterparts.new_of_old.insert(old, new);
                counterparts.old_of_new.insert(new, old);
            }
        }
        counterparts
    }

    pub fn of_old(&self, sentence: usize) -> Option<usize> {
        self.new_of_old.get(&sentence).copied()
    }

    pub fn of_new(&self, sentence: usize) -> Option<usize> {
        self.old_of_new.get(&sentence).copied()
    }
}

fn sentence_words<'c>(clauses: &'c ClauseIndex<'_>) -> Vec<SentenceWords<'c>> {
    let mut found = Vec::new();
    for of_sentence in clauses.by_sentence() {
        let sentence = &of_sentence[0].sentence;
        let all = sentence.words.iter().map(|word| stem(&word.lower)).collect();
        found.push(SentenceWords { index: sentence.index, topic: &sentence.topic, all });
    }
    found
}

/// From 0 to 1. `None` if one cannot be a rewording of the other.
fn likeness(old: &SentenceWords<'_>, new: &SentenceWords<'_>) -> Option<f32> {
    let is_trimmed_or_extended = new.all.is_subset(&old.all) || old.all.is_subset(&new.all);
    let shares_topic = share(old.topic, new.topic).max(share(new.topic, old.topic)) >= MIN_SHARED_TOPIC;
    // "You must call this first" and "You may call this first" have no topic.
    let has_no_topic = old.topic.is_empty() || new.topic.is_empty();
    let shares_grammar = has_no_topic && overlap(&old.all, &new.all) >= 0.5;
    if !(is_trimmed_or_extended || shares_topic || shares_grammar) {
        return None;
    }
    Some(0.6 * overlap(old.topic, new.topic) + 0.4 * overlap(&old.all, &new.all))
}

/// The Sørensen–Dice coefficient: 0 for sets that share nothing, and 1 for equal ones.
fn overlap(one: &Stems, other: &Stems) -> f32 {
    2.0 * one.intersection(other).count() as f32 / (one.len() + other.len()).max(1) as f32
}
