//! Tools that went to another agent, toolset or namespace of their file, or out of use.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::matchers::{Matchers, restore};
use crate::dialects::{Tool, is_set_aside, lists_tools, namespace_name, scope_of, toolset_name};
use crate::diff::{Comparison, Difference, Fact, Pairing, Undo, Wording};
use crate::rules::Rule;
use crate::syntax::{Node, NodeId, NodeMatcher};
use crate::text::clip;

/// The first words of keys under which people park tools.
const PARKED: [&str; 7] = ["disabled", "retired", "removed", "unused", "archived", "inactive", "deprecated"];

/// The mapping that holds a collection of tools.
fn holder_of(collection: Node<'_>) -> Option<Node<'_>> {
    collection.parent().filter(|holder| holder.is_map())
}

/// The name of an agent or a toolset.
fn label_of(holder: Node<'_>) -> Option<&str> {
    let stated = ["name", "id", "label"].iter().find_map(|key| holder.str(key));
    stated.or(holder.key().map(Node::text))
}

/// The keys that lead to a collection, innermost first.
fn keys_of(collection: Node<'_>) -> impl Iterator<Item = &str> {
    let path = std::iter::once(collection).chain(collection.ancestors());
    path.map(Node::key_text).filter(|key| !key.is_empty())
}

fn parking_key(collection: Node<'_>) -> Option<&str> {
    keys_of(collection).find(|key| is_set_aside(key) || PARKED.iter().any(|word| key.starts_with(word)))
}

/// The key that takes tools out of use when they go from the collection `old` to `new`.
fn unloaded_key<'t>(old: Node<'_>, new: Node<'t>) -> Option<&'t str> {
    if parking_key(old).is_some() {
        return None;
    }
    if let Some(key) = parking_key(new) {
        return Some(key);
    }
    let leaves_tools_key = keys_of(old).any(lists_tools) && !keys_of(new).any(lists_tools);
    if leaves_tools_key { keys_of(new).next() } else { None }
}

fn moved_out_of_use(key: &str) -> Fact {
    let predicate = format!("moved under `{}`, from where nothing is known to load it", clip(key, 60));
    Fact::says(Rule::ToolMoved, predicate).values((), key)
}

impl Comparison {
    /// A removed tool that stands unchanged under another key, where it is not read, has moved.
    pub(super) fn explain_parked_tools(&self, found: &mut [Difference]) {
        let mut parked_entries = None;
        for difference in found {
            let (Rule::ToolRemoved, [Undo::ToolGone], Some(tool)) =
                (difference.fact.rule, &difference.fact.undo[..], difference.old_tool)
            else {
                continue;
            };
            let parked_entries = parked_entries.get_or_insert_with(|| self.parked_entries());
            let Some(&new) = parked_entries.get(self.old.name_of(&tool)) else { continue };
            let old = self.old.node(tool.entry);
            // An entry with an anchor is a template, and not the tool's new place.
            if !new.same_data(old) || new.is_anchored() {
                continue;
            }
            let (Some(from), Some(to)) = (old.parent(), new.parent()) else { continue };
            let Some(key) = unloaded_key(from, to) else { continue };
            let fact = moved_out_of_use(key).undone_by(Undo::ToolGone).undone_by(restore(None, Some(new)));
            difference.fact = Arc::new(Fact { at: Some(new.label_range()), ..fact });
        }
    }

    /// The mappings of the new file that stand under a parking key, by name.
    fn parked_entries(&self) -> FxHashMap<&str, Node<'_>> {
        let mut entries = FxHashMap::default();
        for node in self.new.file.tree.nodes() {
            if node.is_map() && node.parent().and_then(parking_key).is_some() {
                entries.insert(node.str("name").unwrap_or(node.key_text()), node);
            }
        }
        entries
    }

    pub(super) fn report_moves<'c>(
        &'c self,
        pairing: &Pairing,
        matchers: &Matchers<'c>,
        found: &mut Vec<Difference>,
    ) {
        // For each old toolset that is gone, the index of its difference.
        let mut gone_toolsets: FxHashMap<NodeId, usize> = FxHashMap::default();
        for ([from, to], pairs) in self.pairs_by_collections(pairing) {
            let (from, to) = (self.old.node(from), self.new.node(to));
            let is_holder_gone = holder_of(from).is_some_and(|old| matchers.new_version(old).is_none());
            let is_holder_renamed =
                is_holder_gone && holder_of(to).is_some_and(|new| matchers.old_version(new).is_none());
            if is_holder_gone
                && let (Some(old), Some(new)) = (holder_of(from), holder_of(to))
                && let (Some(old_name), Some(new_name)) = (toolset_name(old), toolset_name(new))
                && old_name.text() != new_name.text()
            {
                let index = *gone_toolsets.entry(old.id).or_insert_with(|| {
                    found.push(self.toolset_gone(
                        pairs[0].0,
                        old,
                        old_name,
                        is_holder_renamed.then_some(new_name),
                    ));
                    found.len() - 1
                });
                // Bringing the toolset back takes its tools out of the one that they joined.
                let gained = if is_holder_renamed {
                    Vec::new()
                } else {
                    pairs.iter().map(|(_, new)| new.entry).collect()
                };
                let undo = Undo::Items { lost: Vec::new(), gained, into: None };
                Arc::make_mut(&mut found[index].fact).undo.push(undo);
                continue;
            }
            let fact = changed_namespace(from, to, is_holder_renamed).or_else(|| moved(from, to, matchers));
            let Some(mut fact) = fact else { continue };
            if fact.undo.is_empty() {
                fact = fact.undone_by(Undo::ToolMoved);
            }
            for (old, new) in pairs {
                let at = fact.at.or(Some(self.new.node(new.name).range()));
                found.push(Difference::of_tool(Some(old), Some(new), Fact { at, ..fact.clone() }));
            }
        }
    }

    /// The paired tools, by the old and the new collection that they stand in.
    fn pairs_by_collections(&self, pairing: &Pairing) -> BTreeMap<[NodeId; 2], Vec<(Tool, Tool)>> {
        let (old_file, new_file) = (self.old.file.tree.file(), self.new.file.tree.file());
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for &(old, new) in &pairing.pairs {
            // A tool that another file or an alias brings in has no place of its own here.
            let is_aliased = old.via != old.entry || new.via != new.entry;
            if is_aliased || old.entry.file != old_file || new.entry.file != new_file {
                continue;
            }
            if let (Some(from), Some(to)) =
                (self.old.node(old.entry).parent(), self.new.node(new.entry).parent())
            {
                groups.entry([from.id, to.id]).or_default().push((old, new));
            }
        }
        groups
    }

    /// One difference for a whole toolset, in which the toolset takes the place of a tool. `member` is one of its tools.
    pub(super) fn toolset_gone(
        &self,
        member: Tool,
        toolset: Node<'_>,
        old_name: Node<'_>,
        new_name: Option<Node<'_>>,
    ) -> Difference {
        let (summary, undo, at) = match new_name {
            Some(new_name) => (
                format!("toolset renamed to `{}`", clip(new_name.text(), 200)),
                restore(Some(old_name), Some(new_name)),
                new_name.range(),
            ),
            None => (
                "toolset removed; its tools are still declared".to_owned(),
                restore(Some(toolset), None),
                self.place_of_removed(toolset.id, &NodeMatcher::new(&self.new.file.tree)),
            ),
        };
        let fact = Fact::new(Rule::ToolMoved, Wording::Whole(summary))
            .values(old_name.text(), new_name.map(Node::text))
            .undone_by(undo);
        let as_tool = Tool::new(member.dialect, toolset, toolset, old_name);
        Difference::of_tool(Some(as_tool), None, Fact { at: Some(at), ..fact })
    }
}

/// Calls carry the namespace, so a tool in another namespace has another name.
fn changed_namespace(from: Node<'_>, to: Node<'_>, is_holder_renamed: bool) -> Option<Fact> {
    let [old, new] = [from, to].map(|collection| namespace_name(holder_of(collection)?));
    let [was, is] = [old, new].map(|name| name.map(Node::text));
    if was == is {
        return None;
    }
    let shown = |name: Option<&str>| name.map_or("none".to_owned(), |name| format!("`{}`", clip(name, 200)));
    let summary = format!("namespace changed {} → {}", shown(was), shown(is));
    let fact = Fact::new(Rule::ToolRenamed, Wording::Whole(summary)).values(was, is);
    let (Some(old), Some(new), true) = (old, new, is_holder_renamed) else { return Some(fact) };
    Some(Fact {
        at: Some(new.range()),
        origin: Some(old.id),
        ..fact.undone_by(restore(Some(old), Some(new)))
    })
}

/// A holder that is only renamed, or tools that are only nested in another way, have not moved.
fn moved<'t>(from: Node<'t>, to: Node<'t>, matchers: &Matchers<'t>) -> Option<Fact> {
    if let Some(key) = unloaded_key(from, to) {
        return Some(moved_out_of_use(key));
    }
    let (old, new) = (holder_of(from)?, holder_of(to)?);
    let (old_label, new_label) = (label_of(old)?, label_of(new)?);
    let has_moved = matchers.new_version(old).is_some_and(|old_holder| are_apart(old_holder, new))
        || matchers.old_version(new).is_some_and(|new_holder| are_apart(new_holder, old));
    if !has_moved {
        return None;
    }
    let [was, is] = if old_label == new_label {
        [scope_of(old), scope_of(new)]
    } else {
        [old_label.to_owned(), new_label.to_owned()]
    };
    let predicate = format!("moved from `{}` to `{}`", clip(&was, 60), clip(&is, 60));
    Some(Fact::says(Rule::ToolMoved, predicate).values(was, is))
}

fn are_apart<'t>(first: Node<'t>, second: Node<'t>) -> bool {
    !first.is_inside(second) && !second.is_inside(first)
}
