//! Pairs the things of an old list with those of a new one, each at most once: tools, parameters,
//! branches and keywords. Passes go from the strongest evidence to the weakest.

use std::cmp::Ordering;
use std::collections::VecDeque;
use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Past this many possible pairs, they are not scored one by one.
const MAX_SCORED_PAIRS: usize = 2500;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Version {
    Old,
    New,
}

impl Version {
    pub fn of<T>(self, old: T, new: T) -> T {
        if self == Self::Old { old } else { new }
    }
}

/// What is still unpaired, in its first order.
pub(super) struct Matcher<T> {
    pub old: Vec<T>,
    pub new: Vec<T>,
}

impl<T: Copy> Matcher<T> {
    pub fn new(old: impl IntoIterator<Item = T>, new: impl IntoIterator<Item = T>) -> Self {
        Self { old: old.into_iter().collect(), new: new.into_iter().collect() }
    }

    /// Whether [`Self::by_score`] would look at the pairs.
    pub fn are_few(&self) -> bool {
        self.old.len().saturating_mul(self.new.len()) <= MAX_SCORED_PAIRS
    }

    /// Takes out the pairs with equal keys, in order. Linear, whatever the keys.
    pub fn by_key<K: Hash + Eq>(&mut self, key: impl Fn(T, Version) -> Option<K>) -> Vec<(T, T)> {
        self.by_key_if(key, |_, _| true)
    }

    /// Like [`Self::by_key`]. A pair that `is_match` refuses stays unpaired.
    pub fn by_key_if<K: Hash + Eq>(
        &mut self,
        key: impl Fn(T, Version) -> Option<K>,
        is_match: impl Fn(T, T) -> bool,
    ) -> Vec<(T, T)> {
        let mut waiting: FxHashMap<K, VecDeque<usize>> = FxHashMap::default();
        for (index, &new) in self.new.iter().enumerate().filter(|_| !self.old.is_empty()) {
            key(new, Version::New)
                .into_iter()
                .for_each(|key| waiting.entry(key).or_default().push_back(index));
        }
        if waiting.is_empty() {
            return Vec::new();
        }
        let partner = |(index, &old): (usize, &T)| {
            Some((index, waiting.get_mut(&key(old, Version::Old)?)?.pop_front()?))
        };
        let pairs = self.old.iter().enumerate().filter_map(partner);
        let pairs = pairs.filter(|&(old, new)| is_match(self.old[old], self.new[new])).collect();
        self.take(pairs)
    }

    /// Takes out the pairs that have a score, highest first, if there are few enough to score them all.
    pub fn by_score<S: PartialOrd>(&mut self, score: impl Fn(T, T) -> Option<S>) -> Vec<(T, T)> {
        if !self.are_few() {
            return Vec::new();
        }
        let all = (0..self.old.len()).flat_map(|old| (0..self.new.len()).map(move |new| (old, new)));
        let mut scored: Vec<_> =
            all.filter_map(|(old, new)| Some((score(self.old[old], self.new[new])?, (old, new)))).collect();
        scored.sort_by(|a, b| b.0.partial_cmp(&a.0).unwrap_or(Ordering::Equal));
        self.take(scored.into_iter().map(|(_, pair)| pair).collect())
    }

    /// Takes out each pair of positions whose two things are still there.
    fn take(&mut self, wanted: Vec<(usize, usize)>) -> Vec<(T, T)> {
        let [mut old, mut new] =
            [&self.old, &self.new].map(|all| Vec::from_iter(all.iter().copied().map(Some)));
        let take = |(was, is): (usize, usize)| {
            old[was].and(new[is]).and_then(|_| old[was].take().zip(new[is].take()))
        };
        let pairs = wanted.into_iter().filter_map(take).collect();
        (self.old, self.new) = (old.into_iter().flatten().collect(), new.into_iter().flatten().collect());
        pairs
    }
}
