//! Pairs the things of an old list with those of a new one, each at most once: tools, parameters,
//! branches and keywords. Passes go from the strongest evidence to the weakest.

use std::cmp::Ordering;
use std::collections::VecDeque;
use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Past this many possible pairs, they are not scored one by one.
const MAX_SCORED_PAIRS: usize = 2500;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum WhichSide {
    Old,
    New,
}

impl WhichSide {
    /// Picks the argument for this side.
    pub fn of<T>(self, old: T, new: T) -> T {
        if self == Self::Old { old } else { new }
    }
}

/// What is still unpaired, in its original order. Each `by_…` method removes and returns the pairs that it finds.
pub(super) struct Matcher<T> {
    pub old: Vec<T>,
    pub new: Vec<T>,
}

impl<T: Copy> Matcher<T> {
    pub fn new(old: impl IntoIterator<Item = T>, new: impl IntoIterator<Item = T>) -> Self {
        Self { old: old.into_iter().collect(), new: new.into_iter().collect() }
    }

    /// Whether so few are left that [`Self::by_score`] would score each pair.
    pub fn are_few(&self) -> bool {
        self.old.len().saturating_mul(self.new.len()) <= MAX_SCORED_PAIRS
    }

    /// Takes out the pairs with equal keys, in order. Linear, whatever the keys.
    pub fn by_key<K: Hash + Eq>(&mut self, key: impl Fn(T, WhichSide) -> Option<K>) -> Vec<(T, T)> {
        self.by_key_if(key, |_, _| true)
    }

    /// Like [`Self::by_key`]. A pair that `is_match` refuses stays unpaired.
    pub fn by_key_if<K: Hash + Eq>(
        &mut self,
        key: impl Fn(T, WhichSide) -> Option<K>,
        is_match: impl Fn(T, T) -> bool,
    ) -> Vec<(T, T)> {
        if self.old.is_empty() {
            return Vec::new();
        }
        let mut new_by_key: FxHashMap<K, VecDeque<usize>> = FxHashMap::default();
        for (index, &new) in self.new.iter().enumerate() {
            if let Some(key) = key(new, WhichSide::New) {
                new_by_key.entry(key).or_default().push_back(index);
            }
        }
        if new_by_key.is_empty() {
            return Vec::new();
        }
        let mut positions = Vec::new();
        for (old_index, &old) in self.old.iter().enumerate() {
            if let Some(key) = key(old, WhichSide::Old)
                && let Some(new_index) = new_by_key.get_mut(&key).and_then(VecDeque::pop_front)
                && is_match(old, self.new[new_index])
            {
                positions.push((old_index, new_index));
            }
        }
        self.take(positions)
    }

    /// Takes out the pairs that have a score, highest first, if there are few enough to score them all.
    pub fn by_score<S: PartialOrd>(&mut self, score: impl Fn(T, T) -> Option<S>) -> Vec<(T, T)> {
        if !self.are_few() {
            return Vec::new();
        }
        let mut scored = Vec::new();
        for (old_index, &old) in self.old.iter().enumerate() {
            for (new_index, &new) in self.new.iter().enumerate() {
                if let Some(score) = score(old, new) {
                    scored.push((score, (old_index, new_index)));
                }
            }
        }
        scored.sort_by(|(a, _), (b, _)| b.partial_cmp(a).unwrap_or(Ordering::Equal));
        self.take(scored.into_iter().map(|(_, positions)| positions).collect())
    }

    /// Takes out the things at each pair of positions, unless an earlier pair took one of them.
    fn take(&mut self, positions: Vec<(usize, usize)>) -> Vec<(T, T)> {
        let mut old: Vec<Option<T>> = self.old.drain(..).map(Some).collect();
        let mut new: Vec<Option<T>> = self.new.drain(..).map(Some).collect();
        let mut pairs = Vec::new();
        for (old_index, new_index) in positions {
            if let (Some(was), Some(is)) = (old[old_index], new[new_index]) {
                pairs.push((was, is));
                old[old_index] = None;
                new[new_index] = None;
            }
        }
        self.old.extend(old.into_iter().flatten());
        self.new.extend(new.into_iter().flatten());
        pairs
    }
}
