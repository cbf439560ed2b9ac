//! Builds a script from "make this as it was": finds each node's place on the other side, brings
//! the parents and definitions that it needs, and clears away those that only it needed.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::contract::refs_in;
use crate::diff::{Comparison, Difference, Side};
use crate::syntax::edit::{Content, Script, Writer};
use crate::syntax::{Node, NodeId, NodeMatcher};
use crate::text::Edit;

/// What is the same for every attempt on one comparison.
pub(super) struct FixContext<'t> {
    pub comparison: &'t Comparison,
    pub writer: Writer<'t>,
    forward: NodeMatcher<'t>,
    backward: NodeMatcher<'t>,
}

impl<'t> FixContext<'t> {
    pub fn new(comparison: &'t Comparison) -> Self {
        let (old, new) = (&*comparison.old.file.tree, &*comparison.new.file.tree);
        Self {
            comparison,
            writer: Writer::new(old, new),
            forward: NodeMatcher::new(new),
            backward: NodeMatcher::new(old),
        }
    }
}

/// How much goes along with a change.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    /// Also what looks like part of the same edit: all of a deleted parent, a title made from the name.
    Generous,
    Exact,
    /// Exact, with aliases written out.
    Unaliased,
}

pub(super) struct Plan<'b, 't> {
    pub context: &'b FixContext<'t>,
    pub scope: Scope,
    pub script: Script<'t>,
    /// Old nodes with their new counterparts, for the difference at hand. Earlier pairs win.
    known: Vec<(NodeId, NodeId)>,
    /// The roots that the tool's `$ref`s start from, old and new.
    roots: [Option<Node<'t>>; 2],
    /// For an old entry and the collection that it goes into: the nodes inside it that are wanted.
    grafts: BTreeMap<(NodeId, NodeId), Vec<Node<'t>>>,
    /// New collections that may be left with nothing to say, and whether the old side has them.
    thinned: FxHashMap<NodeId, bool>,
    /// Definitions that only the new side has, and the `$ref`s to them that go.
    released: FxHashMap<NodeId, FxHashSet<NodeId>>,
}

impl<'b, 't> Plan<'b, 't> {
    pub fn new(context: &'b FixContext<'t>, scope: Scope) -> Self {
        let script = Script { expands_aliases: scope == Scope::Unaliased, ..Script::default() };
        Self {
            context,
            scope,
            script,
            known: Default::default(),
            roots: Default::default(),
            grafts: Default::default(),
            thinned: Default::default(),
            released: Default::default(),
        }
    }

    pub fn old(&self) -> &'t Side {
        &self.context.comparison.old
    }

    pub fn new_side(&self) -> &'t Side {
        &self.context.comparison.new
    }

    /// Takes the pairs of nodes that the comparison found on its way to this difference.
    pub fn focus(&mut self, difference: &Difference) {
        let (old, new) = (self.old(), self.new_side());
        let stated = |segment: &crate::diff::PathSegment| {
            [(old, segment.old), (new, segment.new)]
                .map(|(side, id)| side.schemas.get(id).node.map(|node| side.node(node)))
        };
        self.known.clear();
        self.roots = difference.path.first().map_or([None; 2], stated);
        if let Some((was, is)) = difference.old_tool.zip(difference.new_tool) {
            self.know(old.node(was.entry), new.node(is.entry));
            self.know(old.node(was.body), new.node(is.body));
        }
        for [was, is] in difference.path.iter().map(stated) {
            was.zip(is).into_iter().for_each(|(was, is)| self.know(was, is));
        }
    }

    pub fn know(&mut self, old: Node<'t>, new: Node<'t>) {
        self.known.insert(0, (old.id, new.id));
    }

    /// What stands now where this old node stood.
    pub fn now(&self, old: Node<'_>) -> Option<Node<'t>> {
        self.context.forward.find(old, &self.known)
    }

    /// What stood where this new node stands.
    pub fn then(&self, new: Node<'_>) -> Option<Node<'t>> {
        self.context.backward.find(new, &self.known.iter().map(|&(old, new)| (new, old)).collect::<Vec<_>>())
    }

    /// Brings an old entry back to its place, with any parents that are gone.
    pub fn bring(&mut self, old: Node<'t>) {
        let mut top = old;
        while let Some(parent) = top.parent() {
            if let Some(into) = self.now(parent) {
                return self.graft(old, top, into.target());
            }
            top = parent;
        }
    }

    pub fn bring_into(&mut self, old: Node<'t>, into: Node<'t>) {
        self.graft(old, old, into.target());
    }

    fn graft(&mut self, wanted: Node<'t>, top: Node<'t>, into: Node<'t>) {
        if self.scope == Scope::Generous && self.repair_in_place(top, into) {
            return;
        }
        let all = self.grafts.entry((top.id, into.id)).or_default();
        if all.last() != Some(&wanted) && all.first() != Some(&wanted) {
            all.push(wanted);
            self.bring_definitions(if self.scope == Scope::Generous { top } else { wanted });
        }
    }

    fn bring_definitions(&mut self, old: Node<'t>) {
        let mut missing = Vec::new();
        refs_in(old, &mut |reference| {
            let root = self.roots[0].unwrap_or(reference);
            let target =
                self.old().schemas.refs.resolve(reference, root.target()).map(|to| self.old().node(to.node));
            missing.extend(target.filter(|&target| !target.is_inside(old) && self.now(target).is_none()));
        });
        for target in missing {
            if !self.grafts.values().flatten().any(|&brought| target.is_inside(brought)) {
                self.bring(target);
            }
        }
    }

    pub fn remove(&mut self, new: Node<'t>) {
        if !self.script.removals.insert(new.id) {
            return;
        }
        self.release_definitions(new);
        for outer in new.ancestors() {
            let was = self.then(outer);
            self.thinned.insert(outer.id, was.is_some());
            if let Some(was) = was {
                self.script.counterparts.insert(outer.id, was);
                break;
            }
        }
    }

    fn release_definitions(&mut self, new: Node<'t>) {
        let Some(root) = self.roots[1].filter(|_| self.scope == Scope::Generous) else { return };
        refs_in(new, &mut |reference| {
            let side = self.new_side();
            let target = side.schemas.refs.resolve(reference, root.target()).map(|to| side.node(to.node));
            if let Some(target) = target.filter(|&target| self.then(target).is_none()) {
                let gone = self.released.entry(target.id).or_default();
                gone.insert(reference.id);
                let (gone, uses) = (gone.len(), side.file.tree.text().matches(reference.text()).count());
                if gone >= uses {
                    self.remove(target);
                }
            }
        });
    }

    pub fn replace(&mut self, old: Node<'t>, new: Node<'t>) {
        self.script.replacements.insert(new.id, Content::whole(old));
        self.bring_definitions(old);
        self.release_definitions(new);
        if old.key_text() == "$ref" {
            old.parent().into_iter().for_each(|holder| self.bring_definitions(holder));
            new.parent().into_iter().for_each(|holder| self.release_definitions(holder));
        }
    }

    /// Sets a key of a new mapping.
    pub fn put(&mut self, map: Node<'t>, key: &str, value: impl Into<serde_json::Value>) {
        match map.target().children().find(|own| own.key_text() == key) {
            Some(own) => _ = self.script.replacements.insert(own.id, Content::made(None, value)),
            None => self.insert(map, Content::made(Some(key), value)),
        }
    }

    pub fn insert(&mut self, into: Node<'t>, content: Content<'t>) {
        self.script.insertions.entry(into.target().id).or_default().push(content);
    }

    /// Makes the new node say what the old one said, changing as little as it can.
    pub fn sync(&mut self, old: Node<'t>, new: Node<'t>) {
        self.sync_except(old, new, &|_| false);
    }

    /// Leaves the entries that `keeps` picks as they are now.
    pub fn sync_except(&mut self, old: Node<'t>, new: Node<'t>, keeps: &dyn Fn(Node<'t>) -> bool) {
        if old.same_data(new) && old.has_custom_tag() == new.has_custom_tag() {
            return;
        }
        if old.is_alias() && new.is_alias() && old.source() == new.source() {
            return self.sync_except(old.target(), new.target(), keeps);
        }
        let is_open = |node: Node<'_>| !node.is_alias() && node.children().len() > 0;
        let alignment = self.context.forward.align(old, new);
        let paired: Vec<NodeId> =
            old.children().filter_map(|child| alignment.get(&child.id).copied()).collect();
        let has_common_ground = !paired.is_empty() || old.children().chain(new.children()).any(keeps);
        if !(is_open(old)
            && is_open(new)
            && old.kind() == new.kind()
            && has_common_ground
            && (old.is_map() || paired.is_sorted()))
        {
            return self.replace(old, new);
        }
        self.know(old, new);
        for child in old.children().filter(|&child| !keeps(child)) {
            match alignment.get(&child.id) {
                Some(&id) => self.sync(child, new.tree.node(id)),
                None => self.bring_into(child, new),
            }
        }
        let paired: FxHashSet<NodeId> = paired.into_iter().collect();
        new.children()
            .filter(|&child| !paired.contains(&child.id) && !keeps(child))
            .for_each(|child| self.remove(child));
        self.known.remove(0);
    }

    /// Whether nothing would be left of a collection but `type: object`.
    fn is_hollow(&self, node: Node<'t>) -> bool {
        let is_spent = |child: Node<'t>| {
            self.script.removals.contains(&child.id)
                || (child.key_text() == "type" && child.text() == "object" && self.scope == Scope::Generous)
                || (self.thinned.get(&child.id) == Some(&false) && self.is_hollow(child))
        };
        !self.script.insertions.contains_key(&node.id) && node.children().all(is_spent)
    }

    pub fn finish(mut self) -> Vec<Edit> {
        let new = &self.new_side().file.tree;
        for ((top, into), mut only) in std::mem::take(&mut self.grafts) {
            let (top, into) = (self.old().node(top), new.node(into));
            if self.scope == Scope::Generous || only.contains(&top) {
                only.clear();
            }
            match top.parent().filter(|home| home.kind() != into.kind()) {
                // What held the entry is now something else: nothing at all, or a reference.
                Some(home) => match self
                    .script
                    .replacements
                    .entry(into.id)
                    .or_insert(Content::Old { node: home, only: Vec::new() })
                {
                    Content::Old { only: all, .. } if self.scope != Scope::Generous => {
                        all.extend(if only.is_empty() { vec![top] } else { only })
                    }
                    _ => {}
                },
                None => self.insert(into, Content::Old { node: top, only }),
            }
        }
        let made_for_it =
            self.thinned.iter().filter(|(_, was_there)| !**was_there).map(|(&id, _)| new.node(id));
        let hollow: Vec<NodeId> =
            made_for_it.filter(|&node| self.is_hollow(node)).map(|node| node.id).collect();
        self.script.removals.extend(hollow);
        self.context.writer.write(&self.script)
    }
}
