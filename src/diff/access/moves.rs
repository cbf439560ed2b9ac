//! Tools that went to another agent, toolset or namespace of their file, or out of use.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Matchers, restore};
use crate::dialects::{Tool, is_set_aside, lists_tools, namespace_name, toolset_name};
use crate::diff::{Comparison, Difference, Fact, Pairing, Undo, Wording};
use crate::rules::Rule;
use crate::syntax::{Node, NodeId};
use crate::text::clip;

/// The first words of keys under which people park tools.
const PARKED: [&str; 7] = ["disabled", "retired", "removed", "unused", "archived", "inactive", "deprecated"];

/// The mapping that holds a collection of tools.
fn holder_of(collection: Node<'_>) -> Option<Node<'_>> {
    collection.parent().filter(|holder| holder.is_map())
}

/// The name of an agent or a toolset.
fn label_of(holder: Node<'_>) -> Option<&str> {
    let own = ["name", "id", "label"].iter().find_map(|key| holder.str(key));
    own.or(holder.key().map(Node::text))
}

fn keys_of(collection: Node<'_>) -> impl Iterator<Item = &str> {
    std::iter::once(collection)
        .chain(collection.ancestors())
        .map(Node::key_text)
        .filter(|key| !key.is_empty())
}

fn parking_key(collection: Node<'_>) -> Option<&str> {
    keys_of(collection).find(|key| is_set_aside(key) || PARKED.iter().any(|word| key.starts_with(word)))
}

/// The key that takes tools out of use when they go from the collection `old` to `new`.
fn unloaded_key<'t>(old: Node<'_>, new: Node<'t>) -> Option<&'t str> {
    let is_listed = |collection| keys_of(collection).any(lists_tools);
    let foreign = || keys_of(new).next().filter(|_| is_listed(old) && !keys_of(new).any(lists_tools));
    parking_key(old).is_none().then(|| parking_key(new).or_else(foreign)).flatten()
}

fn retired(key: &str) -> Fact {
    Fact::says(
        Rule::ToolMoved,
        format!("moved under `{}`, from where nothing is known to load it", clip(key, 60)),
    )
    .values((), key)
}

impl Comparison {
    /// A removed tool that stands unchanged under another key, where it is not read, has moved.
    pub(super) fn find_retired(&self, found: &mut [Difference]) {
        let is_gone = |difference: &&mut Difference| {
            difference.fact.rule == Rule::ToolRemoved && matches!(difference.fact.undo[..], [Undo::ToolGone])
        };
        let mut parked: Option<FxHashMap<&str, Node<'_>>> = None;
        for difference in found.iter_mut().filter(is_gone) {
            let Some(tool) = difference.old_tool else { continue };
            let parked = parked.get_or_insert_with(|| {
                let is_parked = |node: &Node<'_>| {
                    node.is_map() && node.parent().is_some_and(|all| parking_key(all).is_some())
                };
                let entries = self.new.file.tree.nodes().filter(is_parked);
                entries.map(|entry| (entry.str("name").unwrap_or(entry.key_text()), entry)).collect()
            });
            let old = self.old.node(tool.entry);
            let is_new_there = |new: &&Node<'_>| new.same_data(old) && !new.is_anchored();
            let Some(&new) = parked.get(self.old.name_of(&tool)).filter(is_new_there) else { continue };
            let Some(key) = old.parent().zip(new.parent()).and_then(|(old, new)| unloaded_key(old, new))
            else {
                continue;
            };
            let fact = retired(key).undone_by(Undo::ToolGone).undone_by(restore(None, Some(new)));
            difference.fact = Arc::new(Fact { at: Some(new.label_range()), ..fact });
        }
    }

    pub(super) fn report_moves<'c>(
        &'c self,
        pairing: &Pairing,
        matchers: &Matchers<'c>,
        found: &mut Vec<Difference>,
    ) {
        let mut routes: std::collections::BTreeMap<[NodeId; 2], Vec<(Tool, Tool)>> = Default::default();
        // A tool that another file or an alias brings in has no place of its own here.
        let is_own = |tool: &Tool, file| tool.via == tool.entry && tool.entry.file == file;
        let [old_file, new_file] = [&self.old, &self.new].map(|side| side.file.tree.file());
        for &(old, new) in
            pairing.pairs.iter().filter(|(old, new)| is_own(old, old_file) && is_own(new, new_file))
        {
            if let Some((from, to)) = self.old.node(old.entry).parent().zip(self.new.node(new.entry).parent())
            {
                routes.entry([from.id, to.id]).or_default().push((old, new));
            }
        }
        let mut toolsets: FxHashMap<NodeId, usize> = FxHashMap::default();
        for ([from, to], pairs) in routes {
            let (from, to) = (self.old.node(from), self.new.node(to));
            let holders = holder_of(from).zip(holder_of(to));
            let is_gone = holder_of(from).is_some_and(|old| matchers.now(old).is_none());
            let is_renamed = is_gone && holder_of(to).is_some_and(|new| matchers.then(new).is_none());
            if let Some((old, new)) = holders.filter(|_| is_gone)
                && let Some((name, successor)) = toolset_name(old).zip(toolset_name(new))
                && name.text() != successor.text()
            {
                let index = *toolsets.entry(old.id).or_insert_with(|| {
                    found.push(self.toolset_gone(pairs[0].0, old, name, is_renamed.then_some(successor)));
                    found.len() - 1
                });
                let gained = pairs.iter().map(|(_, new)| new.entry).filter(|_| !is_renamed).collect();
                Arc::make_mut(&mut found[index].fact).undo.push(Undo::Items {
                    lost: Vec::new(),
                    gained,
                    into: None,
                });
            } else if let Some(fact) =
                renamed_namespace(from, to, is_renamed).or_else(|| moved(from, to, matchers))
            {
                found.extend(pairs.into_iter().map(|(old, new)| {
                    let fact = match fact.undo.is_empty() {
                        true => fact.clone().undone_by(Undo::ToolMoved),
                        false => fact.clone(),
                    };
                    let at = fact.at.or(Some(self.new.node(new.name).range()));
                    Difference::of_tool(Some(old), Some(new), Fact { at, ..fact })
                }));
            }
        }
    }

    /// One finding for a whole toolset, which stands in for a tool. `member` is one of its tools.
    pub(super) fn toolset_gone(
        &self,
        member: Tool,
        toolset: Node<'_>,
        name: Node<'_>,
        successor: Option<Node<'_>>,
    ) -> Difference {
        let stand_in = Tool::new(member.dialect, toolset, toolset, name);
        let (summary, undo) = match successor {
            Some(new) => {
                (format!("toolset renamed to `{}`", clip(new.text(), 200)), restore(Some(name), Some(new)))
            }
            None => {
                ("toolset removed; its tools are still declared".to_owned(), restore(Some(toolset), None))
            }
        };
        let left =
            || self.place_of_removed(toolset.id, &crate::syntax::NodeMatcher::new(&self.new.file.tree));
        let fact = Fact::new(Rule::ToolMoved, Wording::Whole(summary))
            .values(name.text(), successor.map(Node::text));
        let at = Some(successor.map_or_else(left, Node::range));
        Difference::of_tool(Some(stand_in), None, Fact { at, ..fact.undone_by(undo) })
    }
}

/// Calls carry the namespace, so another one is another name. `is_renamed` is whether the whole holder was.
fn renamed_namespace(from: Node<'_>, to: Node<'_>, is_renamed: bool) -> Option<Fact> {
    let [old, new] = [from, to].map(|collection| namespace_name(holder_of(collection)?));
    let [was, is] = [old, new].map(|name| name.map(Node::text));
    (was != is).then_some(())?;
    let shown = |name: Option<&str>| name.map_or("none".to_owned(), |name| format!("`{}`", clip(name, 200)));
    let summary = format!("namespace changed {} → {}", shown(was), shown(is));
    let fact = Fact::new(Rule::ToolRenamed, Wording::Whole(summary)).values(was, is);
    Some(match old.zip(new).filter(|_| is_renamed) {
        Some((old, new)) => Fact {
            at: Some(new.range()),
            origin: Some(old.id),
            ..fact.undone_by(restore(Some(old), Some(new)))
        },
        None => fact,
    })
}

/// A holder that is only renamed, or tools that are only nested in another way, have not moved.
fn moved<'t>(from: Node<'t>, to: Node<'t>, matchers: &Matchers<'t>) -> Option<Fact> {
    if let Some(key) = unloaded_key(from, to) {
        return Some(retired(key));
    }
    let (old, new) = holder_of(from).zip(holder_of(to))?;
    let (was, is) = label_of(old).zip(label_of(new))?;
    let is_apart = |a: Node<'t>, b: Node<'t>| !a.is_inside(b) && !b.is_inside(a);
    let has_moved = matchers.now(old).is_some_and(|same| is_apart(same, new))
        || matchers.then(new).is_some_and(|same| is_apart(same, old));
    let [was, is] =
        if was == is { [old, new].map(crate::dialects::scope_of) } else { [was, is].map(str::to_owned) };
    has_moved.then(|| {
        Fact::says(Rule::ToolMoved, format!("moved from `{}` to `{}`", clip(&was, 60), clip(&is, 60)))
            .values(was, is)
    })
}
