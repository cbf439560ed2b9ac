//! Toolsets that are lists of names.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::restore;
use crate::dialects::{NameList, Tool};
use crate::diff::{Comparison, Difference, Fact, Pairing, Undo};
use crate::rules::Rule;
use crate::syntax::Node;
use crate::text::clip;

/// How many new names are tried as misspellings.
const MAX_STRAYS: usize = 16;

fn members<'t>(toolset: &NameList<'t>) -> Vec<&'t str> {
    let mut names = Vec::from_iter(toolset.list.items().map(Node::text));
    names.sort_unstable();
    names
}

fn is_near(a: Node<'_>, b: Node<'_>) -> bool {
    let (a, b) = (a.text(), b.text());
    (5..200).contains(&a.len()) && b.len() < 200 && strsim::damerau_levenshtein(a, b) <= 2
}

impl Comparison {
    pub(super) fn report_toolsets(&self, pairing: &Pairing, found: &mut Vec<Difference>) {
        let was = self.old.file.name_lists();
        if was.is_empty() {
            return;
        }
        let is = self.new.file.name_lists();
        let by_name: FxHashMap<&str, &NameList<'_>> =
            is.iter().map(|toolset| (toolset.name.text(), toolset)).collect();
        let old_names: FxHashSet<&str> = was.iter().map(|toolset| toolset.name.text()).collect();
        let added = Vec::from_iter(is.iter().filter(|toolset| !old_names.contains(toolset.name.text())));
        let mut by_members = FxHashMap::from_iter(added.iter().map(|&toolset| (members(toolset), toolset)));
        // A tool that is removed or renamed has its own finding.
        let kept: FxHashMap<&str, &(Tool, Tool)> =
            pairing.pairs.iter().map(|pair| (self.old.name_of(&pair.0), pair)).collect();
        let positions = |is_wanted: fn(&[Undo]) -> bool| -> FxHashMap<&str, usize> {
            let wanted = found.iter().enumerate().filter(|(_, own)| is_wanted(&own.fact.undo));
            wanted.filter_map(|(index, own)| Some((self.old.name_of(&own.old_tool?), index))).collect()
        };
        let removals = positions(|undo| matches!(undo, [Undo::ToolGone]));
        let renames = positions(|undo| matches!(undo, [Undo::ToolName]));
        let declared: FxHashSet<&str> =
            self.new.file.tools.iter().map(|tool| self.new.name_of(tool)).collect();
        for old in &was {
            // It comes back to its toolsets too.
            for (item, &index) in old.list.items().filter_map(|item| Some((item, removals.get(item.text())?)))
            {
                Arc::make_mut(&mut found[index].fact).undo.push(restore(Some(item), None));
            }
            let still_declared = old.list.items().filter_map(|item| Some((item, *kept.get(item.text())?)));
            let mut still_declared = still_declared.peekable();
            let new = by_name.get(old.name.text()).copied().or_else(|| {
                let respelled =
                    || added.iter().take(MAX_STRAYS).find(|own| is_near(own.name, old.name)).copied();
                let successor = by_members.remove(&members(old)).or_else(respelled);
                let (first, name) = (still_declared.peek()?.1.0, successor.map(|own| own.name));
                found.push(self.toolset_gone(first, old.entry, old.name, name));
                successor
            });
            let Some(new) = new else { continue };
            let listed: FxHashMap<&str, Node<'_>> =
                new.list.items().map(|item| (item.text(), item)).collect();
            let old_members = members(old);
            let is_stray = |name: &str| !declared.contains(name) && old_members.binary_search(&name).is_err();
            let strays =
                Vec::from_iter(new.list.items().filter(|item| is_stray(item.text())).take(MAX_STRAYS));
            for (item, &(was, is)) in still_declared {
                if listed.contains_key(item.text()) {
                    continue;
                }
                if let Some(&renamed) = listed.get(self.new.name_of(&is)) {
                    if let Some(&index) = renames.get(item.text()) {
                        Arc::make_mut(&mut found[index].fact).undo.push(restore(Some(item), Some(renamed)));
                    }
                    continue;
                }
                let mistyped = strays.iter().find(|own| is_near(**own, item));
                let undo = match mistyped {
                    Some(&mistyped) => restore(Some(item), Some(mistyped)),
                    None => Undo::Items { lost: vec![item.id], gained: Vec::new(), into: Some(new.list.id) },
                };
                let fact =
                    Fact::says(Rule::ToolMoved, format!("left the toolset `{}`", clip(old.name.text(), 60)))
                        .values(old.name.text(), ())
                        .undone_by(undo);
                found.push(Difference::of_tool(
                    Some(was),
                    Some(is),
                    Fact { at: Some(new.name.range()), ..fact },
                ));
            }
        }
    }
}
