//! Toolsets that are lists of names.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::restore;
use crate::dialects::{NameList, Tool};
use crate::diff::{Comparison, Delta, Difference, Pairing, Undo};
use crate::rules::Rule;
use crate::syntax::Node;
use crate::text::clip;

fn members<'t>(toolset: &NameList<'t>) -> Vec<&'t str> {
    let mut names = Vec::from_iter(toolset.list.items().map(Node::text));
    names.sort_unstable();
    names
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
        let added = is.iter().filter(|toolset| !old_names.contains(toolset.name.text()));
        let mut added: FxHashMap<Vec<&str>, Node<'_>> =
            added.map(|toolset| (members(toolset), toolset.name)).collect();
        // A tool that is removed has its own finding.
        let kept: FxHashMap<&str, &(Tool, Tool)> =
            pairing.pairs.iter().map(|pair| (self.old.name_of(&pair.0), pair)).collect();
        let removals =
            found.iter().enumerate().filter(|(_, own)| matches!(own.delta.undo[..], [Undo::ToolGone]));
        let removals: FxHashMap<&str, usize> =
            removals.filter_map(|(index, own)| Some((self.old.name_of(&own.old_tool?), index))).collect();
        for old in &was {
            // It comes back to its toolsets too.
            for (item, &index) in old.list.items().filter_map(|item| Some((item, removals.get(item.text())?)))
            {
                Arc::make_mut(&mut found[index].delta).undo.push(restore(Some(item), None));
            }
            let mut still_declared =
                old.list.items().filter_map(|item| Some((item, *kept.get(item.text())?)));
            let Some(new) = by_name.get(old.name.text()) else {
                let first = still_declared.next().map(|(_, pair)| pair.0);
                found.extend(
                    first.map(|tool| {
                        self.toolset_gone(tool, old.entry, old.name, added.remove(&members(old)))
                    }),
                );
                continue;
            };
            let listed: FxHashSet<&str> = new.list.items().map(Node::text).collect();
            for (item, &(was, is)) in still_declared {
                if listed.contains(item.text()) || listed.contains(self.new.name_of(&is)) {
                    continue;
                }
                let delta =
                    Delta::says(Rule::ToolMoved, format!("left the toolset `{}`", clip(old.name.text(), 60)))
                        .values(old.name.text(), ())
                        .undone_by(Undo::Items {
                            lost: vec![item.id],
                            gained: Vec::new(),
                            into: Some(new.list.id),
                        });
                found.push(Difference::of_tool(
                    Some(was),
                    Some(is),
                    Delta { at: Some(new.name.range()), ..delta },
                ));
            }
        }
    }
}
