//! What the comparison of one pair of schemas gives.

use std::sync::Arc;

use super::{Fact, Step, Undo, output};
use crate::contract::{SchemaId, Shape};
use crate::rules::{Effect, Rule};
use crate::syntax::{Node, NodeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pair {
    pub old: SchemaId,
    pub new: SchemaId,
    /// In an output, more allowed is the harm.
    pub in_output: bool,
}

bitflags::bitflags! {
    /// What the differences in and under a pair amount to.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Effects: u8 {
        /// There is something to report.
        const REPORTS = 1;
        /// The two do not allow exactly the same values.
        const DIFFERS = 2;
        /// A value of declared parts may now be rejected.
        const TIGHTENS = 4;
        /// A value that was rejected may now pass.
        const LOOSENS = 8;
    }
}

impl Effects {
    pub const NONE: Self = Self::empty();

    pub fn meets(self, other: Self) -> bool {
        self.intersects(other)
    }

    fn of(fact: &Fact) -> Self {
        let validity = match fact.rule.entry().effect {
            Effect::None => return Self::REPORTS,
            Effect::Differs => Self::NONE,
            Effect::Loosens => Self::LOOSENS,
            Effect::Tightens => Self::TIGHTENS,
            Effect::Both => Self::TIGHTENS | Self::LOOSENS,
        };
        Self::REPORTS | Self::DIFFERS | validity | if fact.loosens { Self::LOOSENS } else { Self::NONE }
    }
}

/// Leads from a pair of schemas to the pair for one of their children.
#[derive(Clone)]
pub(super) struct Edge {
    pub step: Step,
    /// The old shape that has the child.
    pub within: Arc<Shape>,
    pub to: Pair,
}

/// A decision that has to wait until other pairs are compared. It *trips* if one of the `watched` pairs turns out to
/// have one of the effects `trips_on`. For instance, a `not` is reported only if its schema has changed.
pub(super) struct Guard {
    pub watched: Vec<Pair>,
    pub trips_on: Effects,
    pub then: Consequence,
}

pub(super) enum Consequence {
    Report(Box<Fact>),
    /// More values may pass.
    Loosen,
    /// The watched pair becomes a child, so that its differences are reported.
    Descend(Edge),
    /// What `Descend` becomes once it has tripped: further effects of the watched pair are passed on.
    Inherit,
}

#[derive(Default)]
pub(super) struct PairResult {
    pub facts: Vec<Arc<Fact>>,
    pub edges: Vec<Edge>,
    pub guards: Vec<Guard>,
    pub effects: Effects,
    /// The same schemas without the keywords that their drafts ignore.
    pub by_draft: Option<Pair>,
    in_output: bool,
    /// Where in `facts` the `unproven-change` of the schema itself is, once there is one.
    unproven: Option<usize>,
}

impl PairResult {
    pub fn new(pair: Pair) -> Self {
        Self { in_output: pair.in_output, ..Self::default() }
    }

    /// The effect that breaks a caller or a consumer.
    pub fn harm(&self) -> Effects {
        if self.in_output { Effects::LOOSENS } else { Effects::TIGHTENS }
    }

    /// Every pair that has to be compared for these to be complete.
    pub fn pairs(&self) -> impl Iterator<Item = Pair> {
        let watched = self.guards.iter().flat_map(|guard| &guard.watched).copied();
        self.edges.iter().map(|edge| edge.to).chain(watched).chain(self.by_draft)
    }

    /// Tells the guard at `position` the effects of a pair that it watches.
    pub fn trip(&mut self, position: usize, effects: Effects) {
        if !effects.meets(self.guards[position].trips_on) {
            return;
        }
        // A fact is reported once. If its guard trips again, it only counts as loosening.
        match std::mem::replace(&mut self.guards[position].then, Consequence::Loosen) {
            Consequence::Report(fact) => self.push(*fact),
            Consequence::Loosen => self.effects |= Effects::LOOSENS,
            Consequence::Descend(edge) => {
                self.edges.push(edge);
                self.inherit(position, effects);
            }
            Consequence::Inherit => self.inherit(position, effects),
        }
    }

    fn inherit(&mut self, guard: usize, effects: Effects) {
        self.guards[guard].then = Consequence::Inherit;
        self.effects |= effects;
    }

    pub fn push(&mut self, fact: Fact) {
        self.effects |= Effects::of(&fact);
        let fact = if self.in_output { output::reversed(fact) } else { fact };
        // All that could not be judged about one parameter is one finding.
        if fact.rule == Rule::UnprovenChange && fact.step.is_none() {
            if let Some(position) = self.unproven {
                let earlier = Arc::make_mut(&mut self.facts[position]);
                earlier.wording.join(fact.wording);
                earlier.undo.extend(fact.undo);
                return;
            }
            self.unproven = Some(self.facts.len());
        }
        self.facts.push(Arc::new(fact));
    }

    /// What is reported, and what may yet be.
    pub fn possible_facts(&self) -> impl Iterator<Item = &Fact> {
        let guarded = self.guards.iter().filter_map(|guard| match &guard.then {
            Consequence::Report(fact) => Some(&**fact),
            _ => None,
        });
        self.facts.iter().map(Arc::as_ref).chain(guarded)
    }
}

impl Fact {
    /// Whether it points at, or its revert would edit, a part of the old node or of the new.
    pub(super) fn touches(&self, [was, is]: [Node<'_>; 2]) -> bool {
        let any_in = |ids: &[NodeId], outer: Node<'_>| {
            ids.iter().any(|&id| id.file == outer.file() && outer.tree.node(id).is_inside(outer))
        };
        self.at.is_some_and(|at| at.file == is.file() && is.span().contains(at.span.start))
            || self.undo.iter().any(|undo| match undo {
                Undo::Entries { old, new, .. } => any_in(old, was) || any_in(new, is),
                Undo::Items { lost, gained, into } => {
                    any_in(lost, was) || any_in(gained, is) || any_in(into.as_slice(), is)
                }
                _ => false,
            })
    }
}
