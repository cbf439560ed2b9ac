//! Tools that were switched off or on.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Matchers, restore};
use crate::dialects::{Tool, Withheld, scope_of};
use crate::diff::{Comparison, Difference, Side, Undo, Wording};
use crate::rules::Rule;
use crate::syntax::Node;

/// The tools of one side that the model is not offered, by name and then by scope.
struct Switches<'s>(FxHashMap<(&'s str, Option<String>), &'s Withheld>);

impl<'s> Switches<'s> {
    fn of(side: &'s Side) -> Self {
        let keyed = side.file.withheld.iter().flat_map(|off| {
            [None, Some(scope_of(side.node(off.tool.via)))]
                .map(|scope| ((side.name_of(&off.tool), scope), off))
        });
        Self(keyed.collect())
    }

    /// `side` is the one that has `tool`.
    fn namesake(&self, tool: &Tool, side: &'s Side) -> Option<&'s Withheld> {
        let any = self.0.get(&(side.name_of(tool), None))?;
        Some(self.0.get(&(side.name_of(tool), Some(scope_of(side.node(tool.via))))).unwrap_or(any))
    }
}

/// Takes out the tools of `own` that `other` has too, switched off. They were not renamed.
pub(in crate::diff) fn take_switched(tools: &mut Vec<Tool>, own: &Side, other: &Side) -> Vec<Tool> {
    let switches = Switches::of(other);
    tools.extract_if(.., |tool| switches.namesake(tool, own).is_some()).collect()
}

fn item<'t>(list: Node<'t>, name: &str) -> Option<Node<'t>> {
    list.items().find(|item| item.text() == name)
}

/// In a list of tools, only this tool's item goes back.
fn undo(name: &str, old: Option<Node<'_>>, new: Option<Node<'_>>) -> Undo {
    let [lost, gained] =
        [old, new].map(|list| Vec::from_iter(list.and_then(|list| item(list, name)).map(|item| item.id)));
    match new.filter(|list| list.is_list() && old.is_some() && lost.len() + gained.len() == 1) {
        Some(into) => Undo::Items { lost, gained, into: Some(into.id) },
        None => restore(old, new),
    }
}

impl Comparison {
    /// Says how a tool that is still in its file was removed or added, and points at the switch.
    pub(super) fn explain_switches(&self, matchers: &Matchers<'_>, found: &mut [Difference]) {
        let (was_off, is_off) = (Switches::of(&self.old), Switches::of(&self.new));
        for difference in found {
            match (difference.fact.rule, difference.old_tool, difference.new_tool) {
                (Rule::ToolRemoved, Some(tool), None) => {
                    let Some(off) = is_off.namesake(&tool, &self.old) else { continue };
                    let (switch, fact) = (self.new.node(off.switch), Arc::make_mut(&mut difference.fact));
                    fact.wording =
                        Wording::Subject(format!("is no longer offered to the model: {}", off.cause));
                    fact.at = Some(switch.value_range());
                    let old = matchers.then(switch).filter(|old| !old.same_data(switch));
                    fact.undo = vec![undo(self.old.name_of(&tool), old, Some(switch))];
                }
                (Rule::ToolAdded, None, Some(tool)) => {
                    let Some(off) = was_off.namesake(&tool, &self.new) else { continue };
                    let (switch, fact) = (self.old.node(off.switch), Arc::make_mut(&mut difference.fact));
                    fact.wording = Wording::Subject("is now offered to the model".to_owned());
                    fact.undo = vec![undo(self.new.name_of(&tool), Some(switch), matchers.now(switch))];
                }
                _ => {}
            }
        }
    }
}
