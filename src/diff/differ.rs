//! The comparison of one pair of schemas, at their own level only. The schemas of parameters and items are further
//! pairs, which it lists as edges for `graph` to compare. Its other methods are in the files beside this one.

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
    /// Set if a single object became a union of objects.
    pub new_union: Option<NewUnion>,
    /// The result so far.
    pub found: PairResult,
    /// Whether part of the old schema is stated where it cannot be read, and no part of the new one is.
    only_old_is_partial: bool,
    /// The same the other way round.
    only_new_is_partial: bool,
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
        let [old_is_partial, new_is_partial] =
            [&old, &new].map(|schema| schema.shapes.iter().any(|shape| shape.is_partly_elsewhere()));
        Self {
            old_side: &comparison.old,
            new_side: &comparison.new,
            rename_confidence: comparison.rename_confidence,
            pair,
            only_old_is_partial: old_is_partial && !new_is_partial,
            only_new_is_partial: new_is_partial && !old_is_partial,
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
        if by_draft != pair {
            differ.found.by_draft = Some(by_draft);
        }
        if differ.neither_allows_a_value() {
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
        if differ.only_old_is_partial && differ.new.types().is_empty() && differ.found.facts.is_empty() {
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

    /// Adds a fact to the result, unless the part of a schema that cannot be read could explain it. A parameter
    /// that seems to be removed may have moved into that part.
    pub fn report(&mut self, fact: Fact) {
        let may_be_apparent = match fact.rule.entry().unstated {
            Unstated::Never => false,
            Unstated::Old => self.only_old_is_partial,
            Unstated::OldIfFirstStated => self.only_old_is_partial && !fact.loosens && fact.origin.is_none(),
            Unstated::New => self.only_new_is_partial,
            Unstated::Either => self.only_old_is_partial || self.only_new_is_partial,
        };
        if !may_be_apparent {
            self.found.push(fact);
        }
    }

    /// Has `fact` reported later, if one of the `watched` pairs turns out to have one of the effects `trips_on`.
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

    /// Lists a child of the old shape `within` for comparison. Its annotations are compared here, unless it is a
    /// parameter, whose caller does that.
    pub fn descend(&mut self, step: Step, within: &Arc<Shape>, old: SchemaId, new: SchemaId) {
        let (old_is_unstated, new_is_unstated) = (old == SchemaId::ANY, new == SchemaId::ANY);
        if (old_is_unstated && (new_is_unstated || self.only_old_is_partial))
            || (new_is_unstated && self.only_new_is_partial)
        {
            return;
        }
        if !matches!(step, Step::Name(_)) {
            self.compare_child_notes(&step, old, new, None);
        }
        self.found.edges.push(Edge { step, within: within.clone(), to: Pair { old, new, ..self.pair } });
    }

    /// The undo that puts back the entries of one keyword group.
    pub fn undo_group(old: &Shape, new: &Shape, group: KeywordGroup) -> Undo {
        let (old_sites, new_sites) = (old.sites_of(group).collect(), new.sites_of(group).collect());
        Undo::Entries { old: old_sites, new: new_sites, holders: Holders::of(old, new) }
    }

    /// Points a fact at what its first undo names: the new value, or else the mapping that lost the old one.
    pub fn located(&self, mut fact: Fact) -> Fact {
        let Some(Undo::Entries { old, new, holders }) = fact.undo.first() else { return fact };
        fact.origin = old.first().copied();
        fact.at = if let Some(&changed) = new.iter().find(|&&id| !self.is_among_old_entries(id, old)) {
            Some(self.range_of(changed))
        } else if let Some(&lost) = old.first() {
            holders.around(self.old_side.node(lost), self.new_side).map(|(_, holder)| holder.label_range())
        } else {
            None
        };
        fact
    }

    /// Whether one of the `old` entries has the key and the value of this new one.
    fn is_among_old_entries(&self, new: NodeId, old: &[NodeId]) -> bool {
        let new = self.new_side.node(new);
        old.iter()
            .map(|&id| self.old_side.node(id))
            .any(|old| old.key_text() == new.key_text() && old.same_data(new))
    }

    /// An edit behind an alias is shown at its anchor.
    pub fn range_of(&self, id: NodeId) -> FileRange {
        self.new_side.node(id).target().value_range()
    }
}
