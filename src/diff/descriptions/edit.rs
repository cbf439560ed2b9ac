//! The old and the new version of one description, sentence by sentence.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::clause_index::ClauseIndex;
use super::clauses::{Clause, Stems, clauses};
use super::counterparts::Counterparts;
use super::sentences::{Sentence, sentences};

pub struct Version<'t> {
    pub text: &'t str,
    pub sentences: Vec<Sentence<'t>>,
    /// For each sentence, the position of an equal one in the other version.
    pub equals: Vec<Option<usize>>,
    /// The clauses of the sentences that have no equal.
    pub changed: ClauseIndex<'t>,
    /// False for a parameter's description.
    pub describes_tool: bool,
}

impl<'t> Version<'t> {
    fn new(
        text: &'t str,
        sentences: Vec<Sentence<'t>>,
        other: &[Sentence<'t>],
        describes_tool: bool,
    ) -> Self {
        let position_in_other: FxHashMap<String, usize> = other.iter().map(Sentence::key).zip(0..).collect();
        let mut equals = Vec::new();
        let mut changed = Vec::new();
        for (index, sentence) in sentences.iter().enumerate() {
            let equal = position_in_other.get(&sentence.key()).copied();
            if equal.is_none() {
                changed.extend(clauses(sentence, index, describes_tool));
            }
            equals.push(equal);
        }
        Self { text, sentences, equals, changed: ClauseIndex::new(changed), describes_tool }
    }

    pub fn is_changed(&self, sentence: usize) -> bool {
        self.equals[sentence].is_none()
    }

    pub fn unchanged_clauses(&self) -> Vec<Clause<'t>> {
        let mut found = Vec::new();
        for (index, sentence) in self.sentences.iter().enumerate() {
            if !self.is_changed(index) {
                found.extend(clauses(sentence, index, self.describes_tool));
            }
        }
        found
    }

    /// What the sentence at this position is about. `None` if it is unchanged or has no words.
    pub fn topic(&self, sentence: usize) -> Option<&Stems> {
        Some(&self.changed.of_sentence(sentence).first()?.sentence.topic)
    }
}

/// The positions of an old sentence and of the new one that took its place. A deleted sentence has no `new`, and an
/// added one has no `old`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SentenceChange {
    pub old: Option<usize>,
    pub new: Option<usize>,
}

pub struct TextEdit<'t> {
    pub old: Version<'t>,
    pub new: Version<'t>,
    counterparts: OnceCell<Counterparts>,
}

impl<'t> TextEdit<'t> {
    pub fn new(before: &'t str, after: &'t str, describes_tool: bool) -> Self {
        let new_sentences = sentences(after);
        let old = Version::new(before, sentences(before), &new_sentences, describes_tool);
        let new = Version::new(after, new_sentences, &old.sentences, describes_tool);
        Self { old, new, counterparts: OnceCell::new() }
    }

    /// Takes stems out of the changed clauses' topics, so that a renamed parameter makes no new order.
    pub fn ignore_stems(&mut self, is_ignored: impl Fn(&str) -> bool) {
        for clause in self.old.changed.clauses.iter_mut().chain(&mut self.new.changed.clauses) {
            clause.topic.retain(|stem| !is_ignored(stem));
        }
    }

    pub fn counterparts(&self) -> &Counterparts {
        self.counterparts.get_or_init(|| Counterparts::new(&self.old.changed, &self.new.changed))
    }
}
