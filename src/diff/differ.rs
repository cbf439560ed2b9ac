//! The comparison of one pair of schemas, without what is inside them.

use std::sync::Arc;

use super::constraints::LimitChanges;
use super::enums::EnumChanges;
use super::new_union::NewUnion;
use super::opaque::EvaluatedChanges;
use super::pair_result::{Consequence, Edge, Guard, PairResult};
pub(super) use super::pair_result::{Effects, Pair};
use super::takeovers::Declarations;
use super::{Comparison, Fact, Holders, Side, Step, Undo};
use crate::contract::{KeywordGroup, Schema, SchemaId, Shape, Types};
use crate::rules::{Rule, Unstated};
use crate::syntax::NodeId;
use crate::text::FileRange;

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
    pub evaluated: EvaluatedChanges,
    /// What the old shapes declare.
    pub declarations: Declarations,
    pub new_union: Option<NewUnion>,
    pub found: PairResult,
    /// Whether the old side alone, and the new side alone, leaves part of itself to another file.
    hides: [bool; 2],
}

impl<'c> SchemaDiffer<'c> {
    pub fn new(comparison: &'c Comparison, pair: Pair) -> Self {
        Self::of_schemas(
            comparison,
            pair,
            comparison.old.schemas.get(pair.old),
            comparison.new.schemas.get(pair.new),
        )
    }

    fn of_schemas(comparison: &'c Comparison, pair: Pair, old: Arc<Schema>, new: Arc<Schema>) -> Self {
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
            evaluated: EvaluatedChanges::default(),
            declarations: Declarations::default(),
            new_union: None,
            found: PairResult::new(pair),
        }
    }

    pub fn compare(comparison: &'c Comparison, pair: Pair) -> PairResult {
        let (old, new) =
            (comparison.old.schemas.get_unshared(pair.old), comparison.new.schemas.get_unshared(pair.new));
        let by_draft =
            Pair { old: old.by_draft.unwrap_or(pair.old), new: new.by_draft.unwrap_or(pair.new), ..pair };
        let mut differ = Self::of_schemas(comparison, pair, old, new);
        differ.found.by_draft = Some(by_draft).filter(|&by_draft| by_draft != pair);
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
        differ.report_evaluated();
        differ.report_new_union();
        // What the other file allowed is not known, but it is all refused now.
        if differ.hides[0] && differ.new.types().is_empty() && differ.found.facts.is_empty() {
            differ.report(
                Fact::says(Rule::UnprovenChange, "no longer refers to another file, and allows no value")
                    .undone_by(Undo::Layout),
            );
        }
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

    pub fn report(&mut self, fact: Fact) {
        // What one side does not state may stand in the file that it points at.
        let may_be_there = match fact.rule.entry().unstated {
            Unstated::Never => false,
            Unstated::Old => self.hides[0],
            Unstated::OldIfFirstStated => self.hides[0] && !fact.loosens && fact.origin.is_none(),
            Unstated::New => self.hides[1],
            Unstated::Either => self.hides[0] || self.hides[1],
        };
        if !may_be_there {
            self.found.push(fact);
        }
    }

    pub fn guard(
        &mut self,
        watched: impl IntoIterator<Item = (SchemaId, SchemaId)>,
        trips_on: Effects,
        fact: Fact,
    ) {
        let in_output = self.pair.in_output;
        let watched = watched.into_iter().map(|(old, new)| Pair { old, new, in_output }).collect();
        self.found.guards.push(Guard { watched, trips_on, then: Consequence::Report(Box::new(fact)) });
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

    /// Points a fact at what its first undo names: the new value, or else the mapping that lost the old one.
    pub fn located(&self, mut fact: Fact) -> Fact {
        if let Some(Undo::Entries { old, new, holders }) = fact.undo.first() {
            let is_unchanged = |&&id: &&NodeId| {
                let node = self.new_side.node(id);
                old.iter()
                    .map(|&id| self.old_side.node(id))
                    .any(|was| was.key_text() == node.key_text() && was.same_data(node))
            };
            let changed = new.iter().find(|id| !is_unchanged(id));
            fact.origin = old.first().copied();
            fact.at = changed.map(|&id| self.range_of(id)).or_else(|| {
                let (_, holder) = holders.around(self.old_side.node(*old.first()?), self.new_side)?;
                Some(holder.label_range())
            });
        }
        fact
    }

    /// An edit behind an alias is shown at its anchor.
    pub fn range_of(&self, id: NodeId) -> FileRange {
        self.new_side.node(id).target().value_range()
    }
}
