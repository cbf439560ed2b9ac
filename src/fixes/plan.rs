//! A plan says which old nodes come back, and which new ones go or change. It works on trees, and writes no text.
//!
//! This file has the basic steps: restore, remove, replace and insert. The files beside it add methods that
//! plan one kind of fix from those steps.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::{FixContext, NodePair};
use super::sync::OptionalSteps;
use crate::diff::{Difference, PathSegment, Side};
use crate::syntax::edit::{Content, Script};
use crate::syntax::{Node, NodeId};
use crate::text::Edit;

/// How much a plan changes beyond the nodes that the finding names.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    /// Also what looks like part of the same edit: all of a deleted parent, a title made from the name.
    WithRelated,
    /// Nothing more.
    Minimal,
    /// Nothing more, and restored aliases are written out, in case their anchors have changed.
    AliasesExpanded,
}

pub(super) struct Plan<'b, 't> {
    pub context: &'b FixContext<'t>,
    pub scope: Scope,
    /// For the nodes of every file.
    pub script: Script<'t>,
    /// Edits inside scalars, each with its scalar. They join the script once it is split by file.
    pub splices: Vec<(Node<'t>, Edit)>,
    /// The strings whose value a splice has set. A second value for one of them has to wait for another plan.
    pub rewritten_strings: FxHashSet<NodeId>,
    pub steps: OptionalSteps,
    /// Whether the result may show other edits that the reverted change had hidden, such as those inside a
    /// parameter whose type had changed.
    pub reveals_edits: bool,
    /// The new entries of the tools that the plan is for.
    pub tools: FxHashSet<NodeId>,
    /// Whether an edit to an old anchor may reach a new tool that has an alias of it.
    pub may_reach_new_aliases: bool,
    /// New entries that get their old key back, and so must not be removed.
    pub respelled: FxHashSet<NodeId>,
    /// For an old and a new shell command: the placeholders whose coming or going is undone.
    pub templates: BTreeMap<(NodeId, NodeId), BTreeSet<String>>,
    /// For a new shell command: each placeholder's name and offset, sorted.
    pub placeholders: FxHashMap<NodeId, Vec<(&'t str, usize)>>,
    /// The counterparts on the way to the difference that is being planned. Later pairs win.
    pub known_pairs: Vec<NodePair>,
    /// The schemas that a `#` in the tool's `$ref`s stands for.
    pub old_root: Option<Node<'t>>,
    pub new_root: Option<Node<'t>>,
    /// The mappings that hold the tool's description and parameters.
    bodies: Option<NodePair>,
    /// For an old entry and the new collection that it returns to: the nodes inside it that are wanted.
    pub restorations: BTreeMap<(NodeId, NodeId), Vec<Node<'t>>>,
    /// New collections that lose something, each with whether the old side has it. One that the old side
    /// lacks goes too if it is left empty.
    pub shrunk: FxHashMap<NodeId, bool>,
    /// For a definition that only the new side has: the `$ref`s to it that go.
    pub removed_references: FxHashMap<NodeId, FxHashSet<NodeId>>,
}

impl<'b, 't> Plan<'b, 't> {
    pub fn new(context: &'b FixContext<'t>, scope: Scope) -> Self {
        Self {
            context,
            scope,
            script: Script { expands_aliases: scope == Scope::AliasesExpanded, ..Script::default() },
            splices: Vec::new(),
            rewritten_strings: Default::default(),
            steps: OptionalSteps::default(),
            reveals_edits: false,
            tools: Default::default(),
            may_reach_new_aliases: true,
            respelled: Default::default(),
            templates: Default::default(),
            placeholders: Default::default(),
            known_pairs: Vec::new(),
            old_root: None,
            new_root: None,
            bodies: None,
            restorations: Default::default(),
            shrunk: Default::default(),
            removed_references: Default::default(),
        }
    }

    pub fn old_side(&self) -> &'t Side {
        &self.context.comparison.old
    }

    pub fn new_side(&self) -> &'t Side {
        &self.context.comparison.new
    }

    /// The nodes that state the old and the new schema at one step of a difference's path.
    pub fn schema_nodes(&self, segment: &PathSegment) -> [Option<Node<'t>>; 2] {
        let sides = [(self.old_side(), segment.old), (self.new_side(), segment.new)];
        sides.map(|(side, schema)| side.schemas.get(schema).node.map(|id| side.node(id)))
    }

    /// Starts on a difference: takes over the counterparts that the comparison found on its way there.
    pub fn focus(&mut self, difference: &Difference) {
        self.known_pairs.clear();
        self.tools.extend(difference.new_tool.map(|tool| tool.entry));
        [self.old_root, self.new_root] =
            difference.path.first().map_or([None; 2], |root| self.schema_nodes(root));
        self.bodies = None;
        if let (Some(old), Some(new)) = (difference.old_tool, difference.new_tool) {
            self.bodies = Some(NodePair { old: old.body, new: new.body });
            self.pair_up(self.old_side().node(old.entry), self.new_side().node(new.entry));
            self.pair_up(self.old_side().node(old.body), self.new_side().node(new.body));
        }
        for segment in &difference.path {
            if let [Some(old), Some(new)] = self.schema_nodes(segment) {
                self.pair_up(old, new);
            }
        }
    }

    /// Notes that two nodes are counterparts.
    pub fn pair_up(&mut self, old: Node<'t>, new: Node<'t>) {
        // A tool that has lost its schema is read from its body, which is no counterpart of that schema.
        if let Some(bodies) = self.bodies
            && new.id == bodies.new
            && old.ancestors().any(|outer| outer.id == bodies.old)
            && !new.has("properties")
        {
            return;
        }
        self.known_pairs.push(NodePair { old: old.id, new: new.id });
    }

    /// What stands now where this old node stood.
    pub fn new_counterpart(&self, old: Node<'_>) -> Option<Node<'t>> {
        self.context.new_counterpart(old, &self.known_pairs)
    }

    /// What stood where this new node stands.
    pub fn old_counterpart(&self, new: Node<'_>) -> Option<Node<'t>> {
        self.context.old_counterpart(new, &self.known_pairs)
    }

    /// Brings an old entry back to its place, with any parents that are gone.
    pub fn restore(&mut self, old: Node<'t>) {
        let mut outermost = old;
        while let Some(parent) = outermost.parent() {
            if let Some(into) = self.new_counterpart(parent) {
                self.restore_within(old, outermost, into.target());
                return;
            }
            outermost = parent;
        }
    }

    /// Brings an old entry back, into this new collection.
    pub fn restore_into(&mut self, old: Node<'t>, into: Node<'t>) {
        self.restore_within(old, old, into.target());
    }

    /// Puts `outermost` into `into` for the sake of `wanted`, which is that entry or lies inside it.
    fn restore_within(&mut self, wanted: Node<'t>, outermost: Node<'t>, into: Node<'t>) {
        if self.scope == Scope::WithRelated && self.repair_remnant(wanted, outermost, into) {
            return;
        }
        let planned = self.restorations.entry((outermost.id, into.id)).or_default();
        // A repeat in the middle does no harm, and looking for it would take quadratic time.
        if planned.first() == Some(&wanted) || planned.last() == Some(&wanted) {
            return;
        }
        planned.push(wanted);
        self.restore_definitions(if self.scope == Scope::WithRelated { outermost } else { wanted });
    }

    pub fn remove(&mut self, new: Node<'t>) {
        if self.respelled.contains(&new.id) || !self.script.removals.insert(new.id) {
            return;
        }
        self.remove_unused_definitions(new);
        for outer in new.ancestors() {
            let counterpart = self.old_counterpart(outer);
            self.shrunk.insert(outer.id, counterpart.is_some());
            if let Some(old) = counterpart {
                self.script.counterparts.insert(outer.id, old);
                break;
            }
        }
    }

    /// Puts `old` in the place of `new`.
    pub fn replace(&mut self, old: Node<'t>, new: Node<'t>) {
        self.script.replacements.insert(new.id, Content::whole(old));
        self.restore_definitions(old);
        self.remove_unused_definitions(new);
        // A reference is found from the mapping that holds it.
        if old.key_text() == "$ref" {
            if let Some(holder) = old.parent() {
                self.restore_definitions(holder);
            }
            if let Some(holder) = new.parent() {
                self.remove_unused_definitions(holder);
            }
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
        self.script.insertions.is_empty()
            && self.script.removals.is_empty()
            && self.script.replacements.is_empty()
            && self.restorations.is_empty()
            && self.splices.is_empty()
    }
}
