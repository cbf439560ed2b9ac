//! Toolsets that are lists of names.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::matchers::restore;
use crate::dialects::{NameList, Tool};
use crate::diff::{Comparison, Difference, Fact, Pairing, Undo};
use crate::rules::Rule;
use crate::syntax::Node;
use crate::text::clip;

/// How many new names are tried as misspellings of an old one.
const MAX_MISSPELLINGS: usize = 16;

fn sorted_members<'t>(toolset: &NameList<'t>) -> Vec<&'t str> {
    let mut names: Vec<&str> = toolset.list.items().map(Node::text).collect();
    names.sort_unstable();
    names
}

fn is_misspelling(new: Node<'_>, old: Node<'_>) -> bool {
    let (new, old) = (new.text(), old.text());
    (5..200).contains(&new.len()) && old.len() < 200 && strsim::damerau_levenshtein(new, old) <= 2
}

/// What has become of the tools.
struct ToolFates<'c> {
    /// The tools that are still declared, by their old names.
    kept: FxHashMap<&'c str, (Tool, Tool)>,
    /// The index of the difference of each tool that was removed, by its name.
    removals: FxHashMap<&'c str, usize>,
    /// The index of the difference of each tool that was renamed, by its old name.
    renames: FxHashMap<&'c str, usize>,
    new_names: FxHashSet<&'c str>,
}

impl<'c> ToolFates<'c> {
    fn new(comparison: &'c Comparison, pairing: &Pairing, found: &[Difference]) -> Self {
        let (old, new) = (&comparison.old, &comparison.new);
        let (mut removals, mut renames) = (FxHashMap::default(), FxHashMap::default());
        for (index, difference) in found.iter().enumerate() {
            let Some(tool) = &difference.old_tool else { continue };
            match difference.fact.undo[..] {
                [Undo::ToolGone] => removals.insert(old.name_of(tool), index),
                [Undo::ToolName] => renames.insert(old.name_of(tool), index),
                _ => continue,
            };
        }
        Self {
            kept: pairing.pairs.iter().map(|&pair| (old.name_of(&pair.0), pair)).collect(),
            removals,
            renames,
            new_names: new.file.tools.iter().map(|tool| new.name_of(tool)).collect(),
        }
    }
}

impl Comparison {
    pub(super) fn report_toolsets(&self, pairing: &Pairing, found: &mut Vec<Difference>) {
        let old_toolsets = NameList::all_in(&self.old.file.tree);
        if old_toolsets.is_empty() {
            return;
        }
        let new_toolsets = NameList::all_in(&self.new.file.tree);
        let by_name: FxHashMap<&str, &NameList<'_>> =
            new_toolsets.iter().map(|toolset| (toolset.name.text(), toolset)).collect();
        let old_names: FxHashSet<&str> = old_toolsets.iter().map(|toolset| toolset.name.text()).collect();
        let added: Vec<_> =
            new_toolsets.iter().filter(|toolset| !old_names.contains(toolset.name.text())).collect();
        let mut added_by_members: FxHashMap<_, _> =
            added.iter().map(|&toolset| (sorted_members(toolset), toolset)).collect();
        let fates = ToolFates::new(self, pairing, found);

        for old in &old_toolsets {
            // A removed tool has its own difference, whose revert also puts it back into its toolsets.
            for item in old.list.items() {
                if let Some(&index) = fates.removals.get(item.text()) {
                    Arc::make_mut(&mut found[index].fact).undo.push(restore(Some(item), None));
                }
            }
            if let Some(new) = by_name.get(old.name.text()) {
                self.report_lost_members(old, new, &fates, found);
                continue;
            }
            let renamed = added_by_members.remove(&sorted_members(old)).or_else(|| {
                added.iter().copied().take(MAX_MISSPELLINGS).find(|new| is_misspelling(new.name, old.name))
            });
            let Some(&(member, _)) = old.list.items().find_map(|item| fates.kept.get(item.text())) else {
                continue;
            };
            found.push(self.toolset_gone(member, old.entry, old.name, renamed.map(|new| new.name)));
            if let Some(new) = renamed {
                self.report_lost_members(old, new, &fates, found);
            }
        }
    }

    /// Reports the tools that are still declared, and that the toolset no longer lists.
    fn report_lost_members(
        &self,
        old: &NameList<'_>,
        new: &NameList<'_>,
        fates: &ToolFates<'_>,
        found: &mut Vec<Difference>,
    ) {
        let new_items: FxHashMap<&str, Node<'_>> = new.list.items().map(|item| (item.text(), item)).collect();
        let old_members = sorted_members(old);
        let unknown_items = new.list.items().filter(|item| {
            !fates.new_names.contains(item.text()) && old_members.binary_search(&item.text()).is_err()
        });
        let unknown_items: Vec<_> = unknown_items.take(MAX_MISSPELLINGS).collect();
        for item in old.list.items() {
            let Some(&(old_tool, new_tool)) = fates.kept.get(item.text()) else { continue };
            if new_items.contains_key(item.text()) {
                continue;
            }
            if let Some(&renamed) = new_items.get(self.new.name_of(&new_tool)) {
                if let Some(&index) = fates.renames.get(item.text()) {
                    Arc::make_mut(&mut found[index].fact).undo.push(restore(Some(item), Some(renamed)));
                }
                continue;
            }
            let undo = match unknown_items.iter().find(|&&unknown| is_misspelling(unknown, item)) {
                Some(&misspelt) => restore(Some(item), Some(misspelt)),
                None => Undo::Items { lost: vec![item.id], gained: Vec::new(), into: Some(new.list.id) },
            };
            let fact =
                Fact::says(Rule::ToolMoved, format!("left the toolset `{}`", clip(old.name.text(), 60)))
                    .values(old.name.text(), ())
                    .undone_by(undo);
            found.push(Difference::of_tool(
                Some(old_tool),
                Some(new_tool),
                Fact { at: Some(new.name.range()), ..fact },
            ));
        }
    }
}
