//! Which copies agreed with an edited tool in the baseline, and no longer do.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::drift::{Drift, DriftKind, Drifts, Versions};
use super::edits::{ToolEdit, renamed_parameters};
use super::lists::{Entry, ToolList, ToolLists};
use crate::checks::FileAnalysis;
use crate::code::SourceMap;
use crate::index::{Outline, may_hold_copies};

/// What one edit left behind in one list.
pub(super) struct Lag<'l, 's> {
    /// The current copy. For a list that lacks the tool, another tool of that list.
    pub copy: &'l Entry<'s>,
    pub drifts: Vec<Drift>,
}

pub(super) struct CopySearch<'l, 's> {
    lists: &'l ToolLists<'s>,
    by_old_name: FxHashMap<&'s str, Vec<usize>>,
    /// For two lists by their positions, whether the second had all the tools of the first.
    had_all: RefCell<FxHashMap<(usize, usize), bool>>,
}

impl<'l, 's> CopySearch<'l, 's> {
    pub fn new(lists: &'l ToolLists<'s>) -> Self {
        Self { lists, by_old_name: lists.by_name(|list| &list.old), had_all: RefCell::default() }
    }

    pub fn lags(&self, edit: &ToolEdit<'s>, analysis: &FileAnalysis) -> Vec<Lag<'l, 's>> {
        let Some(entry) = edit.new.as_ref().or(edit.old.as_ref()) else { return Vec::new() };
        let Some(own) = self.lists.position_of(entry, analysis.pair.file) else { return Vec::new() };
        // A list that should have a new tool had every old one, and so the first.
        let Some(known) = edit.old.as_ref().or(self.lists.all[own].old.all.first()) else {
            return Vec::new();
        };
        let mut lags = Vec::new();
        for &other in self.by_old_name.get(known.name()).into_iter().flatten().filter(|&&other| other != own)
        {
            let lists = [&self.lists.all[own], &self.lists.all[other]];
            lags.extend(match (&edit.old, &edit.new) {
                (Some(old), Some(new)) => after_edit([old, new], lists, analysis),
                (Some(old), None) => after_removal(old, lists),
                (None, Some(new)) if self.had_all(own, other) => after_addition(new, lists[1]),
                (None, _) => None,
            });
        }
        lags.retain(|lag| !lag.drifts.is_empty());
        lags
    }

    fn had_all(&self, own: usize, other: usize) -> bool {
        let mut known = self.had_all.borrow_mut();
        *known
            .entry((own, other))
            .or_insert_with(|| had_all_tools(&self.lists.all[own], &self.lists.all[other]))
    }
}

/// The tool's copy in the old side of `other`. `own` is the tool's list.
fn old_copy<'l, 's>(tool: &Entry<'s>, [own, other]: [&'l ToolList<'s>; 2]) -> Option<&'l Entry<'s>> {
    let namesake = other.old.get(tool.name())?;
    let is_copy = may_hold_copies(&tool.side.file, &namesake.side.file)
        && tool.outlined().is_copy_of(&namesake.outlined(), own.old.is_like(&other.old));
    if is_copy { Some(namesake) } else { None }
}

fn had_all_tools<'s>(own: &ToolList<'s>, other: &ToolList<'s>) -> bool {
    let (Some(first), Some(others_first)) = (own.old.all.first(), other.old.all.first()) else {
        return false;
    };
    let entry = others_first.side.node(others_first.tool.entry);
    if !other.old.has_all_of(&own.old) || entry == entry.document() {
        return false;
    }
    // A data file may gather the tools of several servers. Of two data files, the longer one need not follow.
    let gathers_servers = first.is_code() && !others_first.is_code() && own.old.all.len() > 1;
    if !gathers_servers && !own.old.has_all_of(&other.old) {
        return false;
    }
    let copies = own.old.all.iter().filter(|tool| old_copy(tool, [own, other]).is_some());
    2 * copies.count() > own.old.all.len()
}

fn after_edit<'l, 's>(
    [old, new]: [&Entry<'s>; 2],
    lists: [&'l ToolList<'s>; 2],
    analysis: &FileAnalysis,
) -> Option<Lag<'l, 's>> {
    let copy_before = old_copy(old, lists)?;
    let copy = lists[1].new.get(new.name()).or(lists[1].new.get(old.name()))?;
    let mut drifts = Drifts {
        edited: Versions { old: old.outline(), new: new.outline() },
        copy: Versions { old: copy_before.outline(), new: copy.outline() },
        renames: &renamed_parameters(analysis, old.name()),
        copy_gives_way: copy.gives_way_to(new),
    }
    .find();
    if copy.name() != new.name() {
        drifts.insert(0, Drift::of_tool(DriftKind::Renamed(new.name().to_owned())));
    }
    Some(Lag { copy, drifts })
}

fn after_removal<'l, 's>(old: &Entry<'s>, lists: [&'l ToolList<'s>; 2]) -> Option<Lag<'l, 's>> {
    let [own, other] = lists;
    let copy = other.new.get(old.name())?;
    // Code decides what a server offers, so a data file that drops a tool leaves no code behind. Nor does an
    // agent's choice of tools leave behind the longer list that it chose from.
    let is_followed = match (old.is_code(), copy.is_code()) {
        (true, false) => true,
        (false, true) => false,
        _ => own.old.has_all_of(&other.old),
    };
    if !is_followed || own.new.has(old.name()) {
        return None;
    }
    old_copy(old, lists)?;
    Some(Lag { copy, drifts: vec![Drift::of_tool(DriftKind::Extra)] })
}

/// `other` had all the tools of the list that gained `new`.
fn after_addition<'l, 's>(new: &Entry<'s>, other: &'l ToolList<'s>) -> Option<Lag<'l, 's>> {
    if !other.new.has(new.name()) && !SourceMap::is_partly_unknown(new.name()) {
        return Some(Lag { copy: other.new.all.last()?, drifts: vec![Drift::of_tool(DriftKind::Missing)] });
    }
    let copy = other.new.get(new.name())?;
    if other.old.has(new.name()) {
        return None;
    }
    let nothing = Outline::default();
    let drifts = Drifts {
        edited: Versions { old: &nothing, new: new.outline() },
        copy: Versions { old: &nothing, new: copy.outline() },
        renames: &[],
        copy_gives_way: copy.gives_way_to(new),
    };
    Some(Lag { copy, drifts: drifts.find() })
}
