//! The two versions of one description, sentence by sentence, and how to put a sentence back.

use rustc_hash::{FxHashMap, FxHashSet};

use super::clauses::{Clause, Stems, clauses};
use super::orders::{Pool, share};
use super::sentences::{Sentence, SentenceKey, is_unspaced, sentences_of_both};
use crate::text::{Edit, apply_edits};

/// How far back to look for a sentence that shows where a deleted one stood.
const MAX_LOOKBACK: usize = 8;

pub struct Version<'t> {
    pub text: &'t str,
    pub sentences: Vec<Sentence<'t>>,
    /// For each sentence, the position of an equal one in the other version.
    twins: Vec<Option<usize>>,
    /// The clauses of the sentences that have no twin.
    pub changed: Pool<'t>,
    pub of_tool: bool,
}

impl<'t> Version<'t> {
    fn clauses(&self, has_twin: bool) -> Vec<Clause<'t>> {
        let chosen =
            self.sentences.iter().enumerate().filter(|(index, _)| self.twins[*index].is_some() == has_twin);
        chosen.flat_map(|(index, sentence)| clauses(sentence, index, self.of_tool)).collect()
    }

    pub fn unchanged(&self) -> Pool<'t> {
        Pool::new(self.clauses(true))
    }

    pub fn is_changed(&self, sentence: usize) -> bool {
        self.twins[sentence].is_none()
    }

    /// The changed sentence that is most like `topic`, if at least `least` of its words are in that.
    pub fn most_like(&self, topic: &Stems, least: f32) -> Option<usize> {
        let scored = self
            .changed
            .near(topic)
            .map(|clause| (share(&clause.sentence.topic, topic), clause.sentence.index));
        scored.filter(|(score, _)| *score >= least).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, index)| index)
    }

    /// What the changed sentence at this position is about.
    pub fn topic(&self, sentence: usize) -> Option<&Stems> {
        let clauses = &self.changed.clauses;
        let first = clauses.get(clauses.partition_point(|clause| clause.sentence.index < sentence))?;
        (first.sentence.index == sentence).then_some(&first.sentence.topic)
    }

    /// The white space before a sentence, or after the first.
    fn gap(&self, index: usize) -> &'t str {
        let after = index.max(1);
        match self.sentences.get(after) {
            Some(next) => &self.text[self.sentences[after - 1].span.end..next.span.start],
            None if self.text.contains(is_unspaced) => "",
            None => " ",
        }
    }
}

/// The positions of an old sentence and of the new one that took its place. Either may be missing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Swap {
    pub old: Option<usize>,
    pub new: Option<usize>,
}

pub struct TextEdit<'t> {
    pub old: Version<'t>,
    pub new: Version<'t>,
}

impl<'t> TextEdit<'t> {
    /// `of_tool` is false for a parameter's description.
    pub fn new(before: &'t str, after: &'t str, of_tool: bool) -> Self {
        let (old, new) = sentences_of_both(before, after);
        let [old_keys, new_keys] = [&old, &new].map(|all| all.iter().map(Sentence::key).collect::<Vec<_>>());
        let version = |text, sentences, own: &[SentenceKey<'t>], other: &[SentenceKey<'t>]| {
            let positions: FxHashMap<_, usize> = other.iter().zip(0..).collect();
            let twins = own.iter().map(|key| positions.get(key).copied()).collect();
            let version = Version { text, sentences, twins, changed: Pool::new(Vec::new()), of_tool };
            Version { changed: Pool::new(version.clauses(false)), ..version }
        };
        Self {
            old: version(before, old, &old_keys, &new_keys),
            new: version(after, new, &new_keys, &old_keys),
        }
    }

    /// The new sentence after which the old one at `index` belongs. `None` is the start.
    fn place_of(&self, index: usize) -> Option<usize> {
        let counterpart = |earlier: usize| {
            self.old.twins[earlier].or_else(|| self.new.most_like(self.old.topic(earlier)?, 0.3))
        };
        let nearest = (index.saturating_sub(MAX_LOOKBACK)..index).rev().find_map(counterpart);
        nearest.or(index.min(self.new.sentences.len()).checked_sub(1))
    }

    fn insertion(&self, index: usize) -> Edit {
        let (sentence, gap) = (self.old.sentences[index].text, self.old.gap(index));
        // Without its full stop, a sentence would run into the next.
        let stop =
            |text: &str| if text.ends_with(char::is_alphanumeric) && !gap.contains('\n') { "." } else { "" };
        match self.place_of(index).map(|place| (place, self.new.sentences[place])) {
            Some((place, previous)) => {
                let own_stop = if place + 1 < self.new.sentences.len() { stop(sentence) } else { "" };
                Edit::new(
                    previous.span.end,
                    previous.span.end,
                    format!("{}{gap}{sentence}{own_stop}", stop(previous.text)),
                )
            }
            None if self.new.sentences.is_empty() => Edit::new(0, 0, format!("{sentence}{gap}")),
            None => Edit::new(0, 0, format!("{sentence}{}{gap}", stop(sentence))),
        }
    }

    /// The new text with these swaps undone, and every other rewording kept.
    pub fn reverted(&self, swaps: &[Swap]) -> Option<String> {
        let (mut restored, mut replaced) = (FxHashSet::default(), FxHashSet::default());
        let mut edits = Vec::new();
        let mut leading = 0;
        for swap in swaps {
            let old = swap.old.filter(|&index| restored.insert(index));
            let new = swap.new.filter(|&index| replaced.insert(index));
            edits.extend(match (old, new.map(|index| (index, self.new.sentences[index].span))) {
                (Some(old), Some((_, span))) => {
                    Some(Edit::new(span.start, span.end, self.old.sentences[old].text))
                }
                (Some(old), None) => Some(self.insertion(old)),
                // A sentence takes the white space before it along; those at the start, that after them.
                (None, Some((index, span))) if index == leading => {
                    leading += 1;
                    let next = self.new.sentences.get(index + 1);
                    Some(Edit::new(span.start, next.map_or(span.end, |next| next.span.start), ""))
                }
                (None, Some((index, span))) => {
                    Some(Edit::new(self.new.sentences[index - 1].span.end, span.end, ""))
                }
                (None, None) => None,
            });
        }
        edits.sort_by_key(|edit| edit.span);
        apply_edits(self.new.text, &edits)
    }
}
