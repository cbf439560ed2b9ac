//! The order and the grouping of a report's changes.

use std::cmp::Reverse;
use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::{Report, value_text};
use crate::change::Change;
use crate::diff::metadata_edit_text;
use crate::rules::{Rule, Severity};
use crate::text::count;

/// A change that this many tools share is shown once.
const MANY_TOOLS: usize = 4;

/// One heading of a report, with what stands under it.
pub(super) enum Card<'a> {
    /// The changes of one tool, worst first.
    Tool(Vec<&'a Change>),
    Repeat(Repeat<'a>),
}

/// One change, made to many tools or to the copies of a tool in several files.
pub(super) struct Repeat<'a> {
    pub changes: Vec<&'a Change>,
}

/// Groups the items that have equal keys. The groups come in the order of their first items.
pub(super) fn grouped<T, K: Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let mut positions = FxHashMap::default();
    let mut groups: Vec<Vec<T>> = Vec::new();
    for item in items {
        let position = *positions.entry(key(&item)).or_insert(groups.len());
        if position == groups.len() {
            groups.push(Vec::new());
        }
        groups[position].push(item);
    }
    groups
}

/// What a change is sorted by: its severity, or `None`, which is least, if it is accepted.
pub(super) fn weight(change: &Change) -> Option<Severity> {
    if change.accepted.is_some() { None } else { Some(change.severity) }
}

/// The sort key of a card: its worst severity, then how many of its changes have that.
fn worst_first(changes: &[&Change]) -> impl Ord + use<> {
    let worst = weight(changes[0]);
    Reverse((worst, changes.iter().filter(|change| weight(change) == worst).count()))
}

fn by_tool<'a>(changes: impl IntoIterator<Item = &'a Change>) -> Vec<Vec<&'a Change>> {
    let mut cards = grouped(changes, |change| {
        // A stale name or a shared definition stands in another file than its tool.
        (
            change.tool_file.as_ref().or(change.file.as_ref()),
            &change.tool,
            change.primitive.noun(),
            &change.scope,
        )
    });
    cards.iter_mut().for_each(|card| card.sort_by_key(|change| Reverse(weight(change))));
    cards
}

/// What two changes to different tools must share to be shown as one.
#[derive(PartialEq, Eq, Hash)]
enum SameEdit<'a> {
    /// A generator edits the same annotations everywhere, each to another value.
    MetadataKeys(&'a [String]),
    Exact {
        summary: &'a str,
        before: &'a Value,
        after: &'a Value,
    },
}

impl<'a> SameEdit<'a> {
    fn of(change: &'a Change) -> Self {
        if change.metadata_keys.is_empty() {
            Self::Exact { summary: change.unshared_summary(), before: &change.before, after: &change.after }
        } else {
            Self::MetadataKeys(&change.metadata_keys)
        }
    }
}

/// A stale name has a place that the reader must go to, and a count of calls is true of one tool only.
fn may_be_grouped(change: &Change) -> bool {
    change.rule != Rule::StaleReference && change.recorded_calls_label().is_none()
}

fn count_tools(changes: &[&Change]) -> usize {
    changes.iter().map(|change| &change.tool).collect::<FxHashSet<_>>().len()
}

fn addresses(groups: &[Vec<&Change>]) -> FxHashSet<*const Change> {
    groups.iter().flatten().map(|&change| std::ptr::from_ref(change)).collect()
}

/// An old or a new value, without what differs between formats: white space, the order of keys and of a
/// list, and null in a list.
fn meaning(value: &Value) -> String {
    if value.is_object() {
        return crate::syntax::canonical(value);
    }
    let Value::Array(items) = value else { return value_text(value) };
    let mut texts: Vec<String> = items.iter().filter(|item| !item.is_null()).map(Value::to_string).collect();
    texts.sort();
    texts.join(", ")
}

/// Equal for one edit to the copies of a tool, whatever their formats.
fn edit_of_any_copy(change: &Change) -> impl Hash + Eq {
    // The value of a parameter that came or went is its schema, which each format spells in its own way.
    let has_schema_as_value =
        matches!(change.rule, Rule::ParamRemoved | Rule::OptionalParamAdded | Rule::RequiredParamAdded);
    let has_own_values = has_schema_as_value || !change.metadata_keys.is_empty();
    let values = if has_own_values { None } else { Some([&change.before, &change.after].map(meaning)) };
    let verdict = (
        change.rule,
        change.primitive.noun(),
        change.severity,
        &change.accepted,
        change.recorded_calls_label(),
    );
    (change.subject(), change.unshared_summary(), verdict, values)
}

/// Code, manifests and snapshots repeat a tool, and so each of its changes.
fn is_in_several_files(changes: &[&Change]) -> bool {
    changes.iter().any(|change| change.file != changes[0].file)
}

impl Repeat<'_> {
    pub fn summary(&self) -> String {
        match SameEdit::of(self.changes[0]) {
            SameEdit::MetadataKeys(keys) => metadata_edit_text(keys),
            SameEdit::Exact { summary, .. } => summary.to_owned(),
        }
    }

    /// Whether the first one's values stand for all.
    pub fn has_same_values(&self) -> bool {
        let first = self.changes[0];
        let values = |change: &Change| [&change.before, &change.after].map(meaning);
        self.changes.iter().all(|change| values(change) == values(first))
    }

    fn tools(&self) -> Vec<String> {
        let mut seen = FxHashSet::default();
        self.changes.iter().map(|change| change.subject()).filter(|tool| seen.insert(tool.clone())).collect()
    }

    pub fn subject(&self) -> String {
        match &self.tools()[..] {
            [tool] => tool.clone(),
            tools => count(tools.len(), self.changes[0].primitive.noun()),
        }
    }

    /// The tools that it was made to or, if that is only one, the files that have its copies.
    pub fn places(&self) -> Vec<String> {
        let tools = self.tools();
        if tools.len() > 1 {
            return tools;
        }
        let files = grouped(&self.changes, |change| change.file.clone());
        files.iter().filter_map(|in_file| in_file[0].place()).collect()
    }
}

impl Card<'_> {
    /// The tool, or how many tools there are.
    pub fn subject(&self) -> String {
        match self {
            Self::Tool(changes) => changes[0].subject(),
            Self::Repeat(repeat) => repeat.subject(),
        }
    }

    pub fn is_of_one_tool(&self) -> bool {
        count_tools(self.changes()) == 1
    }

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

    /// The listed changes as cards, worst first.
    pub(super) fn cards(&self) -> Vec<Card<'_>> {
        self.cards_from(self.min_severity)
    }

    /// The same for the changes of the severity `least` or worse.
    pub(super) fn cards_from(&self, least: Option<Severity>) -> Vec<Card<'_>> {
        let mut repeats =
            grouped(self.listed_from(least).filter(|change| may_be_grouped(change)), |&change| {
                (
                    change.rule,
                    change.primitive.noun(),
                    change.severity,
                    &change.accepted,
                    &change.note,
                    SameEdit::of(change),
                )
            });
        repeats.retain(|changes| count_tools(changes) >= MANY_TOOLS);
        let of_many_tools = addresses(&repeats);
        let of_few_tools = self.listed_from(least).filter(|&change| {
            change.rule != Rule::StaleReference && !of_many_tools.contains(&std::ptr::from_ref(change))
        });
        let in_copies = grouped(of_few_tools, |&change| edit_of_any_copy(change));
        repeats.extend(in_copies.into_iter().filter(|changes| is_in_several_files(changes)));
        let in_repeats = addresses(&repeats);
        let others =
            self.listed_from(least).filter(|&change| !in_repeats.contains(&std::ptr::from_ref(change)));

        let mut cards: Vec<Card<'_>> = by_tool(others).into_iter().map(Card::Tool).collect();
        cards.extend(repeats.into_iter().map(|changes| Card::Repeat(Repeat { changes })));
        cards.sort_by_cached_key(|card| worst_first(card.changes()));
        cards
    }
}
