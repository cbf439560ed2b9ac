//! Finds the old item that each new item of a list came from.

use std::ops::Range;
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};
use similar::DiffTag;

use crate::text::diff;

const PATIENCE: Duration = Duration::from_millis(200);
/// Among more pairs of leftover items than this, none is compared by its words.
const MAX_COMPARED_PAIRS: usize = 2500;
/// The share of their words that two items with different labels need in common.
const MIN_LIKENESS: f64 = 0.4;

/// The items that lie between two matched ones, on each side.
pub(super) struct Run {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// The positions of equal keys, in order.
pub(super) fn equal_pairs(old: &[&str], new: &[&str]) -> Vec<(usize, usize)> {
    let equal = diff(old, new, PATIENCE).into_iter().filter(|change| change.tag() == DiffTag::Equal);
    equal.flat_map(|change| change.old_range().zip(change.new_range())).collect()
}

/// The run before each pair, and the one after the last. Most are empty.
pub(super) fn runs(pairs: &[(usize, usize)], ends: (usize, usize)) -> Vec<Run> {
    let (mut runs, mut starts) = (Vec::new(), (0, 0));
    for &(old, new) in pairs.iter().chain([&ends]) {
        runs.push(Run { old: starts.0..old, new: starts.1..new });
        starts = (old + 1, new + 1);
    }
    runs
}

/// The texts and the labels of one side's items.
pub(super) struct Keys<'t> {
    pub texts: Vec<&'t str>,
    pub labels: Vec<&'t str>,
}

pub(super) struct Alignment {
    /// The old and the new position of each item that kept its label and its place, in order.
    pairs: Vec<(usize, usize)>,
    /// For other new items, the old one that may have been moved or renamed to give it.
    pub guesses: FxHashMap<usize, usize>,
}

impl Alignment {
    pub fn of(old: &Keys<'_>, new: &Keys<'_>) -> Self {
        let ends = (old.texts.len(), new.texts.len());
        let mut pairs = equal_pairs(&old.texts, &new.texts);
        for run in runs(&pairs, ends) {
            if !run.old.is_empty() && !run.new.is_empty() {
                let by_label = equal_pairs(&old.labels[run.old.clone()], &new.labels[run.new.clone()]);
                pairs.extend(by_label.into_iter().map(|(was, is)| (run.old.start + was, run.new.start + is)));
            }
        }
        pairs.sort_unstable();

        let runs = runs(&pairs, ends);
        let mut unpaired: FxHashMap<&str, usize> =
            runs.iter().flat_map(|run| run.old.clone()).map(|was| (old.labels[was], was)).collect();
        let mut guesses = FxHashMap::default();
        for is in runs.iter().flat_map(|run| run.new.clone()) {
            if let Some(was) = unpaired.remove(new.labels[is]) {
                guesses.insert(is, was);
            }
        }
        let moved: FxHashSet<usize> = guesses.values().copied().collect();
        for run in runs {
            let gone: Vec<usize> = run.old.filter(|was| !moved.contains(was)).collect();
            let come: Vec<usize> = run.new.filter(|is| !guesses.contains_key(is)).collect();
            guesses.extend(renamed(&gone, &come, old, new));
        }
        Self { pairs, guesses }
    }

    /// The old and the new position of every item, in one order. Between two pairs the old items come first, but
    /// for those that followed the origin of a new one.
    pub fn merged(&self, old_count: usize, new_count: usize) -> Vec<(Option<usize>, Option<usize>)> {
        let mut merged = Vec::new();
        for run in runs(&self.pairs, (old_count, new_count)) {
            let (mut next_old, mut next_new) = (run.old.start, run.new.start);
            for is in run.new.clone() {
                let Some(&origin) = self.guesses.get(&is) else { continue };
                if (next_old..run.old.end).contains(&origin) {
                    merged.extend((next_old..=origin).map(|was| (Some(was), None)));
                    merged.extend((next_new..=is).map(|is| (None, Some(is))));
                    (next_old, next_new) = (origin + 1, is + 1);
                }
            }
            merged.extend((next_old..run.old.end).map(|was| (Some(was), None)));
            merged.extend((next_new..run.new.end).map(|is| (None, Some(is))));
            if run.old.end < old_count {
                merged.push((Some(run.old.end), Some(run.new.end)));
            }
        }
        merged
    }
}

/// Pairs of a new and an old position, the most alike first.
fn renamed(gone: &[usize], come: &[usize], old: &Keys<'_>, new: &Keys<'_>) -> Vec<(usize, usize)> {
    if gone.is_empty() || gone.len() * come.len() > MAX_COMPARED_PAIRS {
        return Vec::new();
    }
    let old_words: Vec<_> = gone.iter().map(|&was| words(old.texts[was])).collect();
    let mut candidates = Vec::new();
    for &is in come {
        let new_words = words(new.texts[is]);
        for (&was, old_words) in gone.iter().zip(&old_words) {
            let shared = old_words.intersection(&new_words).count();
            let likeness = 2.0 * shared as f64 / (old_words.len() + new_words.len()).max(1) as f64;
            if likeness >= MIN_LIKENESS {
                candidates.push((likeness, is, was));
            }
        }
    }
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut pairs: Vec<(usize, usize)> = Vec::new();
    for (_, is, was) in candidates {
        if pairs.iter().all(|pair| pair.0 != is && pair.1 != was) {
            pairs.push((is, was));
        }
    }
    // Arguments such as `1, 2` and `3, 4` have only their places in common.
    if gone.len() == come.len() {
        let gone: Vec<usize> =
            gone.iter().copied().filter(|&was| pairs.iter().all(|pair| pair.1 != was)).collect();
        let come: Vec<usize> =
            come.iter().copied().filter(|&is| pairs.iter().all(|pair| pair.0 != is)).collect();
        pairs.extend(come.into_iter().zip(gone));
    }
    pairs
}

fn words(text: &str) -> FxHashSet<&str> {
    text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
}
