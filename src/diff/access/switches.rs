//! Tools that were switched off or on.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::matchers::{Matchers, restore};
use crate::dialects::{Tool, Withheld, scope_of};
use crate::diff::{Comparison, Difference, Side, Undo, Wording};
use crate::rules::Rule;
use crate::syntax::Node;

/// The tools of one side that the model is not offered.
struct WithheldTools<'s> {
    by_name: FxHashMap<&'s str, &'s Withheld>,
    by_name_and_scope: FxHashMap<(&'s str, String), &'s Withheld>,
}

impl<'s> WithheldTools<'s> {
    fn of(side: &'s Side) -> Self {
        let mut all = Self { by_name: FxHashMap::default(), by_name_and_scope: FxHashMap::default() };
        for withheld in &side.file.withheld {
            let name = side.name_of(&withheld.tool);
            all.by_name.insert(name, withheld);
            all.by_name_and_scope.insert((name, scope_of(side.node(withheld.tool.via))), withheld);
        }
        all
    }

    /// The one that has the name of `tool`, which is a tool of `side`. One in the same scope is preferred.
    fn namesake(&self, tool: &Tool, side: &'s Side) -> Option<&'s Withheld> {
        let name = side.name_of(tool);
        let any = self.by_name.get(name)?;
        Some(self.by_name_and_scope.get(&(name, scope_of(side.node(tool.via)))).unwrap_or(any))
    }
}

/// Takes out the tools of `side` that `other` has too, switched off. They were not renamed.
pub(in crate::diff) fn take_switched(tools: &mut Vec<Tool>, side: &Side, other: &Side) -> Vec<Tool> {
    let withheld = WithheldTools::of(other);
    tools.extract_if(.., |tool| withheld.namesake(tool, side).is_some()).collect()
}

/// Puts a switch back. If the switch is a list of names, only this tool's item goes back.
fn undo_switch(name: &str, old: Option<Node<'_>>, new: Option<Node<'_>>) -> Undo {
    if let (Some(old), Some(new)) = (old, new)
        && new.is_list()
    {
        let [lost, gained] = [old, new].map(|list| {
            let item = list.items().find(|item| item.text() == name);
            Vec::from_iter(item.map(|item| item.id))
        });
        if lost.len() + gained.len() == 1 {
            return Undo::Items { lost, gained, into: Some(new.id) };
        }
    }
    restore(old, new)
}

impl Comparison {
    /// Says how a tool that is still in its file was removed or added, and points at the switch.
    pub(super) fn explain_switches(&self, matchers: &Matchers<'_>, found: &mut [Difference]) {
        let (was_off, is_off) = (WithheldTools::of(&self.old), WithheldTools::of(&self.new));
        for difference in found {
            match (difference.fact.rule, difference.old_tool, difference.new_tool) {
                (Rule::ToolRemoved, Some(tool), None) => {
                    let Some(off) = is_off.namesake(&tool, &self.old) else { continue };
                    let (switch, fact) = (self.new.node(off.switch), Arc::make_mut(&mut difference.fact));
                    fact.wording =
                        Wording::Subject(format!("is no longer offered to the model: {}", off.cause));
                    fact.at = Some(switch.value_range());
                    let old = matchers.old_version(switch).filter(|old| !old.same_data(switch));
                    fact.undo = vec![undo_switch(self.old.name_of(&tool), old, Some(switch))];
                }
                (Rule::ToolAdded, None, Some(tool)) => {
                    let Some(off) = was_off.namesake(&tool, &self.new) else { continue };
                    let (switch, fact) = (self.old.node(off.switch), Arc::make_mut(&mut difference.fact));
                    fact.wording = Wording::Subject("is now offered to the model".to_owned());
                    fact.undo = vec![undo_switch(
                        self.new.name_of(&tool),
                        Some(switch),
                        matchers.new_version(switch),
                    )];
                }
                _ => {}
            }
        }
    }
}
