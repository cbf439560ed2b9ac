//! Finds the clauses that may be about a topic, without comparing all of them.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::clauses::{Clause, Stems};

/// How many words of a topic are looked up, and how many clauses each leads to. This keeps the work linear.
const MAX_CANDIDATES: usize = 48;

#[derive(Default)]
pub struct ClauseIndex<'t> {
    /// In the order of the text.
    pub clauses: Vec<Clause<'t>>,
    /// The positions of the clauses that have each stem in their topic.
    by_stem: OnceCell<FxHashMap<String, Vec<usize>>>,
}

impl<'t> ClauseIndex<'t> {
    pub fn new(clauses: Vec<Clause<'t>>) -> Self {
        Self { clauses, by_stem: OnceCell::new() }
    }

    /// The clauses that share a word with `topic`, and the first few others, since a translation shares none.
    pub fn candidates_for(&self, topic: &Stems) -> impl Iterator<Item = &Clause<'t>> {
        let by_stem = self.by_stem.get_or_init(|| self.positions_by_stem());
        let mut positions: BTreeSet<usize> = (0..self.clauses.len().min(MAX_CANDIDATES)).collect();
        for sharing in topic.iter().filter_map(|stem| by_stem.get(stem)).take(MAX_CANDIDATES) {
            positions.extend(sharing.iter().take(MAX_CANDIDATES));
        }
        positions.into_iter().map(|position| &self.clauses[position])
    }

    fn positions_by_stem(&self) -> FxHashMap<String, Vec<usize>> {
        let mut by_stem: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for (position, clause) in self.clauses.iter().enumerate() {
            for stem in &clause.topic {
                by_stem.entry(stem.clone()).or_default().push(position);
            }
        }
        by_stem
    }

    /// The clauses, grouped by their sentence.
    pub fn by_sentence(&self) -> impl Iterator<Item = &[Clause<'t>]> {
        self.clauses.chunk_by(|one, next| one.sentence.index == next.sentence.index)
    }

    /// The clauses of the sentence at this position in the description.
    pub fn of_sentence(&self, sentence: usize) -> &[Clause<'t>] {
        let start = self.clauses.partition_point(|clause| clause.sentence.index < sentence);
        let end = self.clauses.partition_point(|clause| clause.sentence.index <= sentence);
        &self.clauses[start..end]
    }

    /// The topics of all the clauses together.
    pub fn topic(&self) -> Stems {
        self.clauses.iter().flat_map(|clause| &clause.topic).cloned().collect()
    }
}
