//! Which old tool is which new one.

use std::collections::VecDeque;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::annotations::words;
use super::renames::Name;
use super::{Comparison, Side};
use crate::dialects::{Tool, ToolFile, scope_of};
use crate::syntax::{NodeMatcher, canonical};

/// Takes out and pairs the things with equal keys, in order. Linear, whatever the keys.
pub(super) fn pair_by<T: Copy, K: Hash + Eq>(
    old: &mut [Option<T>],
    new: &mut [Option<T>],
    old_key: impl Fn(T) -> Option<K>,
    new_key: impl Fn(T) -> Option<K>,
) -> Vec<(T, T)> {
    if old.iter().all(Option::is_none) {
        return Vec::new();
    }
    let mut waiting: FxHashMap<K, VecDeque<usize>> = FxHashMap::default();
    for (index, key) in new.iter().enumerate().filter_map(|(index, slot)| Some((index, new_key((*slot)?)?))) {
        waiting.entry(key).or_default().push_back(index);
    }
    if waiting.is_empty() {
        return Vec::new();
    }
    let pair = |slot: &mut Option<T>| {
        let index = waiting.get_mut(&old_key((*slot)?)?)?.pop_front()?;
        slot.take().zip(new[index].take())
    };
    old.iter_mut().filter_map(pair).collect()
}

#[derive(Clone, Default)]
pub struct Pairing {
    pub pairs: Vec<(Tool, Tool)>,
    pub removed: Vec<Tool>,
    pub added: Vec<Tool>,
}

/// How often each name stands on the old and on the new side.
fn name_counts<'f>(old: &'f ToolFile, new: &'f ToolFile) -> FxHashMap<&'f str, [u32; 2]> {
    let mut counts: FxHashMap<&str, [u32; 2]> =
        FxHashMap::with_capacity_and_hasher(old.tools.len(), Default::default());
    for (side, file) in [old, new].into_iter().enumerate() {
        file.tools.iter().for_each(|tool| counts.entry(file.name_of(tool)).or_default()[side] += 1);
    }
    counts
}

/// What pairs tools of one name.
#[derive(Clone, Copy)]
enum Copies {
    Scope,
    Content,
    Order,
}

impl Pairing {
    /// A name that stands once on each side pairs its tools. Copies pair by scope, then by equal
    /// content, then in order.
    pub fn by_name(comparison: &Comparison) -> Self {
        let (old, new) = (&*comparison.old.file, &*comparison.new.file);
        let in_step = old.tools.iter().zip(&new.tools).all(|(was, is)| old.name_of(was) == new.name_of(is));
        let counts = name_counts(old, new);
        if in_step && old.tools.len() == new.tools.len() && counts.len() == old.tools.len() {
            return Self {
                pairs: old.tools.iter().copied().zip(new.tools.iter().copied()).collect(),
                ..Self::default()
            };
        }
        let (mut was, mut is): (Vec<_>, Vec<_>) =
            (old.tools.iter().map(Some).collect(), new.tools.iter().map(Some).collect());
        let mut pairs = Vec::new();
        for pass in [Copies::Scope, Copies::Content, Copies::Order] {
            let key = |file: &'_ ToolFile, tool: &Tool| {
                let name = file.name_of(tool);
                let repeats = counts[name].iter().any(|&count| count > 1);
                let detail = match pass {
                    Copies::Scope => repeats.then(|| scope_of(file.node(tool.via)))?,
                    Copies::Content => repeats.then(|| canonical(&file.node(tool.entry).to_value()))?,
                    Copies::Order => String::new(),
                };
                Some((counts.get_key_value(name)?.0, detail))
            };
            pairs.extend(
                pair_by(&mut was, &mut is, |tool| key(old, tool), |tool| key(new, tool))
                    .into_iter()
                    .map(|(a, b)| (*a, *b)),
            );
        }
        let (mut removed, mut added): (Vec<Tool>, Vec<Tool>) =
            (was.into_iter().flatten().copied().collect(), is.into_iter().flatten().copied().collect());
        pairs.extend(adopt(&mut removed, old, new));
        pairs.extend(adopt(&mut added, new, old).into_iter().map(|(is, was)| (was, is)));
        Self { pairs, removed, added }
    }

    /// Pairs the removed and added tools that are one tool under two names.
    pub fn find_renames(&mut self, comparison: &Comparison) {
        if self.removed.is_empty() || self.added.is_empty() {
            return;
        }
        let switched_off = super::access::take_switched(&mut self.removed, &comparison.old, &comparison.new);
        let switched_on = super::access::take_switched(&mut self.added, &comparison.new, &comparison.old);
        self.pair_renamed(comparison);
        self.removed.extend(switched_off);
        self.added.extend(switched_on);
    }

    fn pair_renamed(&mut self, comparison: &Comparison) {
        let (old, new) = (&comparison.old, &comparison.new);
        let was: Vec<Identity> = self.removed.iter().map(|tool| Identity::of(tool, old)).collect();
        let is: Vec<Identity> = self.added.iter().map(|tool| Identity::of(tool, new)).collect();
        let (mut free_old, mut free_new): (Vec<_>, Vec<_>) =
            ((0..was.len()).map(Some).collect(), (0..is.len()).map(Some).collect());
        for pass in
            [Shared::DescriptionAndParameters, Shared::Description, Shared::Parameters, Shared::WholeFile]
        {
            let mut pairs = Vec::new();
            // Among a few that are alike, the closest name wins.
            if was.len() * is.len() <= 2500 {
                let all =
                    free_old.iter().flatten().flat_map(|&o| free_new.iter().flatten().map(move |&n| (o, n)));
                let alike =
                    all.filter(|&(o, n)| was[o].key(pass).is_some() && was[o].key(pass) == is[n].key(pass));
                let mut alike: Vec<_> =
                    alike.map(|(o, n)| (was[o].name.closeness(&is[n].name), o, n)).collect();
                alike.sort_by(|a, b| b.0.total_cmp(&a.0));
                for (_, o, n) in alike {
                    if free_old[o].is_some() && free_new[n].is_some() {
                        pairs.extend(free_old[o].take().zip(free_new[n].take()));
                    }
                }
            } else {
                pairs = pair_by(&mut free_old, &mut free_new, |o| was[o].key(pass), |n| is[n].key(pass));
            }
            self.pairs.extend(pairs.into_iter().map(|(o, n)| (self.removed[o], self.added[n])));
        }
        self.removed = free_old.into_iter().flatten().map(|index| self.removed[index]).collect();
        self.added = free_new.into_iter().flatten().map(|index| self.added[index]).collect();
    }
}

/// Takes out the tools that have a namesake at their place in `other` which no search would find,
/// since it has no schema.
fn adopt(unpaired: &mut Vec<Tool>, own: &ToolFile, other: &ToolFile) -> Vec<(Tool, Tool)> {
    if unpaired.is_empty() {
        return Vec::new();
    }
    let matcher = NodeMatcher::new(&other.tree);
    let known: rustc_hash::FxHashSet<_> =
        other.tools.iter().chain(other.withheld.iter().map(|off| &off.tool)).map(|tool| tool.body).collect();
    let mut pairs = Vec::new();
    unpaired.retain(|tool| {
        let namesake = matcher
            .find(own.node(tool.entry), &[])
            .filter(|_| tool.via == tool.entry)
            .and_then(|entry| tool.dialect.tool_at(entry));
        let namesake = namesake
            .filter(|found| !known.contains(&found.body) && other.name_of(found) == own.name_of(tool));
        pairs.extend(namesake.map(|found| (*tool, found)));
        namesake.is_none()
    });
    pairs
}

/// What two tools of different names must share to be paired, strongest evidence first.
#[derive(Clone, Copy)]
enum Shared {
    DescriptionAndParameters,
    Description,
    Parameters,
    WholeFile,
}

struct Identity {
    name: Name,
    description: Option<String>,
    parameters: Option<String>,
    is_whole_file: bool,
}

impl Identity {
    fn of(tool: &Tool, side: &Side) -> Self {
        let contract = side.contract(tool);
        let description = contract
            .notes
            .descriptions
            .first()
            .map(|&id| words(side.node(id).text()))
            .filter(|text| !text.is_empty());
        let input = side.schemas.get(contract.input);
        let mut names: Vec<&str> =
            input.parameters().into_iter().map(|property| property.name.as_str()).collect();
        names.sort_unstable();
        let entry = side.node(tool.entry);
        Self {
            name: Name::new(side.name_of(tool)),
            description,
            parameters: (names.len() >= 2).then(|| names.join("\n")),
            is_whole_file: side.file.tools.len() == 1 && entry == entry.document(),
        }
    }

    fn key(&self, pass: Shared) -> Option<(&str, &str)> {
        match pass {
            Shared::DescriptionAndParameters => self.description.as_deref().zip(self.parameters.as_deref()),
            Shared::Description => self.description.as_deref().zip(Some("")),
            Shared::Parameters => self.parameters.as_deref().zip(Some("")),
            Shared::WholeFile => self.is_whole_file.then_some(("", "")),
        }
    }
}
