//! The order and the grouping of a report's changes.

use std::cmp::Reverse;
use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Report;
use crate::change::Change;
use crate::rules::{Rule, Severity};
use crate::text::count;

/// A change that this many tools share is shown once.
const MANY_TOOLS: usize = 4;
const METADATA: &str = "metadata edited";

pub(super) enum Card<'a> {
    /// The changes of one tool, worst first.
    Tool(Vec<&'a Change>),
    Repeat(Repeat<'a>),
}

/// One change, made to many tools.
pub(super) struct Repeat<'a> {
    pub changes: Vec<&'a Change>,
}

/// In the order of each group's first member.
pub(super) fn grouped<T, K: Hash + Eq>(
    all: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let (mut positions, mut groups) = (FxHashMap::default(), Vec::<Vec<T>>::new());
    for one in all {
        let position = *positions.entry(key(&one)).or_insert(groups.len());
        groups.resize_with(groups.len().max(position + 1), Vec::new);
        groups[position].push(one);
    }
    groups
}

/// An accepted change weighs least.
pub(super) fn weight(change: &Change) -> Option<Severity> {
    change.accepted.is_none().then_some(change.severity)
}

fn worst_first(changes: &[&Change]) -> impl Ord + use<> {
    let worst = weight(changes[0]);
    Reverse((worst, changes.iter().filter(|change| weight(change) == worst).count()))
}

fn by_tool<'a>(changes: impl IntoIterator<Item = &'a Change>) -> Vec<Vec<&'a Change>> {
    let mut cards = grouped(changes, |change| (&change.file, &change.tool, &change.scope));
    cards.iter_mut().for_each(|card| card.sort_by_key(|change| Reverse(weight(change))));
    cards
}

/// Generators edit the same keys all over, to values of their own. Those edits are alike wherever they are.
fn metadata_keys(change: &Change) -> Option<&str> {
    let summary = Some(change.own_summary()).filter(|_| change.rule == Rule::MetadataEdited)?;
    Some(&summary[summary.rfind(METADATA)?..])
}

impl Repeat<'_> {
    pub fn summary(&self) -> &str {
        metadata_keys(self.changes[0]).unwrap_or(self.changes[0].own_summary())
    }

    /// Whether the first one's values stand for all.
    pub fn has_same_values(&self) -> bool {
        let first = self.changes[0];
        self.changes.iter().all(|change| (&change.before, &change.after) == (&first.before, &first.after))
    }

    pub fn tools(&self) -> Vec<String> {
        let mut seen = FxHashSet::default();
        self.changes.iter().map(|change| change.subject()).filter(|tool| seen.insert(tool.clone())).collect()
    }

    pub fn subject(&self) -> String {
        count(self.tools().len(), "tool")
    }
}

impl Card<'_> {
    pub fn changes(&self) -> &[&Change] {
        match self {
            Self::Tool(changes) | Self::Repeat(Repeat { changes }) => changes,
        }
    }
}

impl Report {
    /// Each listed change, worst first, with those of one tool together.
    pub(super) fn in_order(&self) -> Vec<&Change> {
        let mut cards = by_tool(self.listed());
        cards.sort_by_cached_key(|card| worst_first(card));
        cards.concat()
    }

    /// Worst first.
    pub(super) fn cards(&self) -> Vec<Card<'_>> {
        // A mention has a place to go to, and a count of calls is one tool's.
        let may_repeat = |change: &&Change| change.rule != Rule::StaleReference && change.cost().is_none();
        let alike = grouped(self.listed().filter(may_repeat), |&change| {
            let what = match metadata_keys(change) {
                Some(keys) => (keys, String::new()),
                None => (change.own_summary(), format!("{} {}", change.before, change.after)),
            };
            (change.rule, change.severity, &change.accepted, &change.note, what)
        });
        let repeats =
            alike.into_iter().filter(|changes| changes.len() >= MANY_TOOLS).map(|changes| Repeat { changes });
        let is_many = |repeat: &Repeat<'_>| {
            FxHashSet::from_iter(repeat.changes.iter().map(|change| &change.tool)).len() >= MANY_TOOLS
        };
        let repeats: Vec<_> = repeats.filter(is_many).collect();
        let taken = FxHashSet::from_iter(
            repeats.iter().flat_map(|repeat| &repeat.changes).map(|&change| std::ptr::from_ref(change)),
        );
        let own = by_tool(self.listed().filter(|&change| !taken.contains(&std::ptr::from_ref(change))));
        let mut cards =
            Vec::from_iter(own.into_iter().map(Card::Tool).chain(repeats.into_iter().map(Card::Repeat)));
        cards.sort_by_cached_key(|card| worst_first(card.changes()));
        cards
    }
}
