//! Builds a script from "make this as it was": finds each node's place on the other side, brings
//! the parents and definitions that it needs, and clears away those that only it needed.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::FixContext;
use super::sync::Steps;
use crate::contract::refs_in;
use crate::diff::{Difference, Side};
use crate::syntax::edit::{Content, Script};
use crate::syntax::{Node, NodeId};
use crate::text::Edit;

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
    /// For the nodes of every file. Its splices are kept apart, with the scalars that they are in.
    pub script: Script<'t>,
    pub splices: Vec<(Node<'t>, Edit)>,
    pub steps: Steps,
    /// Whether it leaves edits in place that the change kept from being reported.
    pub uncovers: bool,
    /// The current entries of the tools that it is for.
    pub tools: FxHashSet<NodeId>,
    /// Whether a new use of an old anchor may change with that anchor.
    pub reaches_new_uses: bool,
    /// Entries under a misspelled key, which are repaired and so not removed.
    pub respelled: FxHashSet<NodeId>,
    /// For an old and a new command: the placeholders whose coming or going is undone.
    pub templates: BTreeMap<(NodeId, NodeId), BTreeSet<String>>,
    /// For a new command: each placeholder's name and offset, sorted.
    pub placeholders: FxHashMap<NodeId, Vec<(&'t str, usize)>>,
    /// Old nodes with their new counterparts, for the difference at hand. Later pairs win.
    pub known: Vec<(NodeId, NodeId)>,
    /// The roots that the tool's `$ref`s start from, old and new.
    roots: [Option<Node<'t>>; 2],
    /// The mappings that hold the tool's description and parameters, old and new.
    bodies: Option<[NodeId; 2]>,
    /// For an old entry and the collection that it goes into: the nodes inside it that are wanted.
    pub grafts: BTreeMap<(NodeId, NodeId), Vec<Node<'t>>>,
    /// New collections that may be left with nothing to say, and whether the old side has them.
    pub thinned: FxHashMap<NodeId, bool>,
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
            splices: Vec::new(),
            steps: Steps::default(),
            uncovers: false,
            tools: Default::default(),
            reaches_new_uses: true,
            respelled: Default::default(),
            templates: Default::default(),
            placeholders: Default::default(),
            known: Default::default(),
            roots: Default::default(),
            bodies: None,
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
        self.tools.extend(difference.new_tool.map(|tool| tool.entry));
        self.roots = difference.path.first().map_or([None; 2], stated);
        self.bodies = difference.old_tool.zip(difference.new_tool).map(|(was, is)| [was.body, is.body]);
        if let Some((was, is)) = difference.old_tool.zip(difference.new_tool) {
            self.know(old.node(was.entry), new.node(is.entry));
            self.know(old.node(was.body), new.node(is.body));
        }
        for [was, is] in difference.path.iter().map(stated) {
            was.zip(is).into_iter().for_each(|(was, is)| self.know(was, is));
        }
    }

    pub fn know(&mut self, old: Node<'t>, new: Node<'t>) {
        // A tool that has lost its schema is read from its body, which does not stand for that schema.
        let is_emptied = |[was, is]: [NodeId; 2]| {
            new.id == is && old.ancestors().any(|outer| outer.id == was) && !new.has("properties")
        };
        if !self.bodies.is_some_and(is_emptied) {
            self.known.push((old.id, new.id));
        }
    }

    /// What stands now where this old node stood.
    pub fn now(&self, old: Node<'_>) -> Option<Node<'t>> {
        self.context.now(old, &self.known)
    }

    /// What stood where this new node stands.
    pub fn then(&self, new: Node<'_>) -> Option<Node<'t>> {
        self.context.then(new, &self.known)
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
        if self.scope == Scope::Generous && self.repair_in_place(wanted, top, into) {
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
        if self.respelled.contains(&new.id) || !self.script.removals.insert(new.id) {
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
            // Other tool files may use a definition in another file.
            let is_own = |target: &Node<'_>| [target.file(), reference.file()] == [side.file.tree.file(); 2];
            if let Some(target) = target.filter(is_own).filter(|&target| self.then(target).is_none()) {
                let gone = self.released.entry(target.id).or_default();
                gone.insert(reference.id);
                let (gone, uses) = (gone.len(), reference.tree.text().matches(reference.text()).count());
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

    pub fn insert(&mut self, into: Node<'t>, content: Content<'t>) {
        self.script.insertions.entry(into.target().id).or_default().push(content);
    }

    /// Edits the text inside a new scalar.
    pub fn splice(&mut self, scalar: Node<'t>, edit: Edit) {
        self.splices.push((scalar, edit));
    }

    pub fn is_empty(&self) -> bool {
        let script = &self.script;
        script.insertions.is_empty()
            && script.removals.is_empty()
            && script.replacements.is_empty()
            && self.grafts.is_empty()
            && self.splices.is_empty()
    }
}
