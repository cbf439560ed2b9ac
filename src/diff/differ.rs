//! The comparison of one pair of schemas, without what is inside them.

use std::sync::Arc;

use super::constraints::LimitChanges;
use super::enums::EnumChanges;
use super::{Comparison, Delta, Holders, Side, Step, Undo, Wording, output};
use crate::contract::{KeywordGroup, Schema, SchemaId, Shape, Types};
use crate::rules::{Effect, Rule, Unstated};
use crate::syntax::NodeId;
use crate::text::FileRange;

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
        const LOOSENS = 8;
    }
}

impl Effects {
    pub const NONE: Self = Self::empty();

    pub fn meets(self, other: Self) -> bool {
        self.intersects(other)
    }

    fn of(delta: &Delta) -> Self {
        let validity = match delta.rule.entry().effect {
            Effect::None => return Self::REPORTS,
            Effect::Differs => Self::NONE,
            Effect::Loosens => Self::LOOSENS,
            Effect::Tightens => Self::TIGHTENS,
            Effect::Both => Self::TIGHTENS | Self::LOOSENS,
        };
        Self::REPORTS | Self::DIFFERS | validity | if delta.loosens { Self::LOOSENS } else { Self::NONE }
    }
}

pub(super) struct Edge {
    pub step: Step,
    pub within: Arc<Shape>,
    pub to: Pair,
}

/// What follows only if one of the watched pairs turns out to have one of these effects: more
/// values may pass, and the delta, if there is one, is reported.
pub(super) struct Guard {
    pub watched: Vec<Pair>,
    pub trips_on: Effects,
    pub delta: Option<Delta>,
}

#[derive(Default)]
pub(super) struct Findings {
    pub deltas: Vec<Arc<Delta>>,
    pub edges: Vec<Edge>,
    pub guards: Vec<Guard>,
    pub effects: Effects,
    in_output: bool,
}

impl Findings {
    pub fn trip(&mut self, guard: usize, effects: Effects) {
        let guard = &mut self.guards[guard];
        if effects.meets(guard.trips_on) {
            match guard.delta.take() {
                Some(delta) => self.push(delta),
                None => self.effects |= Effects::LOOSENS,
            }
        }
    }

    fn push(&mut self, delta: Delta) {
        self.effects |= Effects::of(&delta);
        let delta = if self.in_output { output::reversed(delta) } else { delta };
        // All that could not be judged about one parameter is one finding.
        let is_unproven = |delta: &Delta| delta.rule == Rule::UnprovenChange && delta.step.is_none();
        let earlier = is_unproven(&delta)
            .then(|| self.deltas.iter_mut().find(|earlier| is_unproven(earlier)))
            .flatten();
        let Some(earlier) = earlier.map(Arc::make_mut) else { return self.deltas.push(Arc::new(delta)) };
        if let (Wording::Subject(all), Wording::Subject(more)) = (&mut earlier.wording, &delta.wording)
            && all.len() < 200
            && !all.contains(more)
        {
            *all += &format!("; {more}");
        }
        earlier.undo.extend(delta.undo);
    }
}

pub(super) struct SchemaDiffer<'c> {
    pub old_side: &'c Side,
    pub new_side: &'c Side,
    pub rename_confidence: f64,
    pub pair: Pair,
    pub old: Arc<Schema>,
    pub new: Arc<Schema>,
    /// The types whose loss or gain is a change of type. Nothing inside them is compared.
    pub retyped: Types,
    pub enums: EnumChanges,
    pub limits: LimitChanges,
    pub found: Findings,
    /// Whether the old side alone, and the new side alone, leaves part of itself to another file.
    hides: [bool; 2],
}

impl<'c> SchemaDiffer<'c> {
    pub fn new(comparison: &'c Comparison, pair: Pair) -> Self {
        let (old, new) = (comparison.old.schemas.get(pair.old), comparison.new.schemas.get(pair.new));
        let elsewhere = |schema: &Schema| schema.shapes.iter().any(|shape| shape.is_partly_elsewhere());
        Self {
            old_side: &comparison.old,
            new_side: &comparison.new,
            rename_confidence: comparison.rename_confidence,
            pair,
            hides: [elsewhere(&old) && !elsewhere(&new), elsewhere(&new) && !elsewhere(&old)],
            old,
            new,
            retyped: Types::NONE,
            enums: EnumChanges::default(),
            limits: LimitChanges::default(),
            found: Findings { in_output: pair.in_output, ..Findings::default() },
        }
    }

    pub fn compare(comparison: &'c Comparison, pair: Pair) -> Findings {
        let mut differ = Self::new(comparison, pair);
        if differ.allow_nothing() {
            return differ.found;
        }
        let retyping = differ.find_retyping();
        differ.compare_branches();
        if let Some(retyping) = retyping {
            differ.report_retyping(retyping);
        }
        differ.report_enums();
        differ.report_limits();
        differ.found
    }

    /// Compares what two shapes ask of the values of `kinds`.
    pub fn compare_shapes(&mut self, old: &Arc<Shape>, new: &Arc<Shape>, kinds: Types) {
        self.compare_enums(old, new, kinds);
        self.compare_limits(old, new, kinds);
        self.compare_opaque(old, new, kinds);
        if kinds.meets(Types::OBJECT) {
            self.compare_params(old, new);
            self.compare_rest(old, new);
        }
        if kinds.meets(Types::ARRAY) {
            self.compare_items(old, new);
        }
    }

    pub fn report(&mut self, delta: Delta) {
        // What one side does not state may stand in the file that it points at.
        let may_be_there = match delta.rule.entry().unstated {
            Unstated::Never => false,
            Unstated::Old => self.hides[0],
            Unstated::OldIfFirstStated => self.hides[0] && !delta.loosens && delta.origin.is_none(),
            Unstated::New => self.hides[1],
            Unstated::Either => self.hides[0] || self.hides[1],
        };
        if !may_be_there {
            self.found.push(delta);
        }
    }

    pub fn guard(
        &mut self,
        watched: impl IntoIterator<Item = (SchemaId, SchemaId)>,
        trips_on: Effects,
        delta: Delta,
    ) {
        let in_output = self.pair.in_output;
        let watched = watched.into_iter().map(|(old, new)| Pair { old, new, in_output }).collect();
        self.found.guards.push(Guard { watched, trips_on, delta: Some(delta) });
    }

    /// Compares a child: what is said about it now, and what is asked of it in its own turn.
    pub fn descend(&mut self, step: Step, within: &Arc<Shape>, old: SchemaId, new: SchemaId) {
        let unstated = [old == SchemaId::ANY, new == SchemaId::ANY];
        if unstated == [true; 2] || (unstated[0] && self.hides[0]) || (unstated[1] && self.hides[1]) {
            return;
        }
        if !matches!(step, Step::Name(_)) {
            self.compare_child_notes(&step, old, new, None);
        }
        self.found.edges.push(Edge { step, within: within.clone(), to: Pair { old, new, ..self.pair } });
    }

    /// The undo for the entries that state these keyword groups.
    pub fn entries(old: &Shape, new: &Shape, wanted: impl Fn(KeywordGroup) -> bool) -> Undo {
        let sites =
            |shape: &Shape| shape.sites.iter().filter(|site| wanted(site.0)).map(|site| site.1).collect();
        Undo::Entries { old: sites(old), new: sites(new), holders: Holders::of(old, new) }
    }

    /// Points a delta at what its first undo names: the new value, or else the mapping that lost the old one.
    pub fn located(&self, mut delta: Delta) -> Delta {
        if let Some(Undo::Entries { old, new, holders }) = delta.undo.first() {
            let is_unchanged = |&&id: &&NodeId| {
                let node = self.new_side.node(id);
                old.iter()
                    .map(|&id| self.old_side.node(id))
                    .any(|was| was.key_text() == node.key_text() && was.same_data(node))
            };
            let changed = new.iter().find(|id| !is_unchanged(id));
            delta.origin = old.first().copied();
            delta.at = changed.map(|&id| self.range_of(id)).or_else(|| {
                let (_, holder) = holders.around(self.old_side.node(*old.first()?), self.new_side)?;
                Some(holder.label_range())
            });
        }
        delta
    }

    /// An edit behind an alias is shown at its anchor.
    pub fn range_of(&self, id: NodeId) -> FileRange {
        self.new_side.node(id).target().value_range()
    }
}
