//! Changes of type.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::differ::SchemaDiffer;
use super::{Fact, Holders, Undo};
use crate::contract::{KeywordGroup, Schema, Shape, Types};
use crate::rules::Rule;

const WIDENING_NOTE: &str = "Every old call still passes this type. To lower the rule, put `rules: {type-widened: additive}` in .toolwatch.yaml.";

/// The types that a schema no longer allows, and those that it newly allows.
pub(super) struct Retyping {
    lost: Types,
    gained: Types,
}

fn states_type(schema: &Schema) -> bool {
    schema.shapes.is_empty() || schema.shapes.iter().any(|shape| shape.states_type)
}

fn custom_names(schema: &Schema) -> FxHashSet<&str> {
    schema.shapes.iter().filter_map(|shape| shape.custom.as_deref()).collect()
}

/// The types of `this` that the `type` of `other` rules out. What only an enum rules out is reported with the enum.
fn missing_from(this: &Schema, other: &Schema) -> Types {
    // A declared null counts beside an enum that forgets it, since the model is shown it.
    let declared_null = if states_type(other) { Types::NULL } else { Types::NONE };
    let used = this.shapes.iter().map(|shape| match shape.live_types() {
        Types::NONE if shape.values.as_ref().is_some_and(|values| !values.is_empty()) => shape.types,
        Types::NONE => Types::NONE,
        live => live | (shape.types & declared_null),
    });
    let missing = used.collect::<Types>() - other.types();
    let lacks_custom_type =
        other.types() != Types::ANY && !custom_names(this).is_subset(&custom_names(other));
    match (states_type(this), states_type(other)) {
        (false, false) => Types::NONE,
        (true, false) if other.types().meets(Types::NUMBER) => missing - Types::NUMBER,
        _ if lacks_custom_type => missing | Types::CUSTOM,
        _ => missing,
    }
}

/// Shadow's spelling of a type, for JSON reports: null for none, and `null|string` for several.
pub(super) fn type_detail(schema: &Schema) -> Value {
    if schema.types() == Types::ANY {
        return Value::Null;
    }
    let mut names = schema.type_names();
    names.sort_unstable();
    names.join("|").into()
}

/// Whether a value of the one could be a value of the other, null aside.
pub(super) fn share_a_type(old: &Schema, new: &Schema) -> bool {
    (old.types() - Types::NULL).meets(new.types()) || old.types() == new.types()
}

pub(super) fn same_type(old: &Schema, new: &Schema) -> bool {
    missing_from(old, new).is_empty() && missing_from(new, old).is_empty() && share_a_type(old, new)
}

impl SchemaDiffer<'_> {
    /// Whether one side's types contradict each other, and the other side allows no value either.
    pub(super) fn neither_allows_a_value(&self) -> bool {
        let is_dead = |shape: &Arc<Shape>| shape.live_types().is_empty() && shape.custom.is_none();
        let sides = [&self.old, &self.new];
        sides.iter().any(|side| side.types().is_empty())
            && sides.iter().all(|side| side.shapes.iter().all(is_dead))
    }

    pub(super) fn find_retyping(&mut self) -> Option<Retyping> {
        let (lost, gained) = (missing_from(&self.old, &self.new), missing_from(&self.new, &self.old));
        self.retyped = lost | gained;
        (!self.retyped.is_empty()).then_some(Retyping { lost, gained })
    }

    pub(super) fn report_retyping(&mut self, Retyping { lost, gained }: Retyping) {
        let (before, after) = (self.old.type_label(), self.new.type_label());
        let (rule, verb) =
            if lost.is_empty() { (Rule::TypeWidened, "widened") } else { (Rule::TypeChanged, "changed") };
        let mut fact = Fact::says(rule, format!("type {verb}: {before} → {after}"))
            .values(before, after)
            .detail("old", type_detail(&self.old))
            .detail("new", type_detail(&self.new));
        fact.loosens = !gained.is_empty();
        fact.note = (lost.is_empty() && !self.pair.in_output).then(|| WIDENING_NOTE.to_owned());
        let stated_types = |schema: &Schema| {
            schema.shapes.iter().flat_map(|shape| shape.sites_of(KeywordGroup::Type)).collect()
        };
        let holders = Holders { old: self.old.sources.clone(), new: self.new.sources.clone() };
        // This undo only serves to find the place of the fact. The real one follows.
        let place = Undo::Entries {
            old: stated_types(&self.old),
            new: stated_types(&self.new),
            holders: holders.clone(),
        };
        let mut fact = self.located(fact.undone_by(place));
        let is_union = |schema: &Schema| schema.shapes.iter().any(|shape| !shape.choices.is_empty());
        fact.undo = match (&self.old.shapes[..], &self.new.shapes[..]) {
            ([old], [new]) if !is_union(&self.old) && !is_union(&self.new) => {
                vec![self.undo_retyping(old, new)]
            }
            _ if is_union(&self.old) && is_union(&self.new) => self.undo_retyped_branches(),
            _ => vec![Undo::Layout],
        };
        if !share_a_type(&self.old, &self.new) {
            let default = |schema: &Schema| Vec::from_iter(schema.notes.default);
            fact.undo.push(Undo::Entries { old: default(&self.old), new: default(&self.new), holders });
        }
        self.report(fact);
    }

    /// Puts back the type, and with it the keywords that apply only to the lost or gained types.
    fn undo_retyping(&self, old: &Shape, new: &Shape) -> Undo {
        let shared = (old.types & new.types) - (self.retyped & Types::CUSTOM);
        let [old_nodes, new_nodes] = [old, new].map(|shape| {
            let mut nodes = Vec::new();
            for &(group, node) in &shape.sites {
                let goes_with_type = match group {
                    KeywordGroup::Type => true,
                    // A changed enum has a finding and an undo to itself.
                    KeywordGroup::Values => self.enums.is_empty(),
                    _ => !group.types().meets(shared),
                };
                if goes_with_type {
                    nodes.push(node);
                }
            }
            for opaque in shape.opaque.iter().filter(|opaque| !opaque.types.meets(shared)) {
                nodes.extend(&opaque.nodes);
            }
            nodes
        });
        Undo::Entries { old: old_nodes, new: new_nodes, holders: Holders::of(old, new) }
    }

    /// For two unions: puts back the branches of the lost types, and removes those of the gained ones.
    fn undo_retyped_branches(&self) -> Vec<Undo> {
        let only_in = |this: &Schema, other: &Schema| -> Vec<_> {
            let kept = other.types();
            let alone = this.shapes.iter().filter(|shape| !shape.types.meets(kept));
            alone.filter_map(|shape| shape.choices.last()).map(|choice| choice.branch).collect()
        };
        let into = self.new.shapes.iter().find_map(|shape| shape.choices.first()).map(|choice| choice.union);
        let (lost, gained) = (only_in(&self.old, &self.new), only_in(&self.new, &self.old));
        // If the number of branches is the same and yet more went than came, one was given the type of another.
        let branch_count = |schema: &Schema, side: &super::Side| {
            schema
                .shapes
                .iter()
                .find_map(|shape| shape.choices.first())
                .map(|at| side.node(at.union).items().len())
        };
        if lost.len() != gained.len()
            && branch_count(&self.old, self.old_side) == branch_count(&self.new, self.new_side)
        {
            return vec![Undo::Layout];
        }
        let mut undo = vec![Undo::Items { lost, gained, into }];
        // A `nullable` beside the union has no branch.
        let [old, new] = [&self.old, &self.new].map(|schema| {
            let beside = schema.shapes.iter().filter(|shape| shape.choices.is_empty());
            Vec::from_iter(beside.flat_map(|shape| shape.sites_of(KeywordGroup::Type)))
        });
        if old.len() != new.len() {
            undo.push(Undo::Entries {
                old,
                new,
                holders: Holders { old: self.old.sources.clone(), new: self.new.sources.clone() },
            });
        }
        for old in self.old.shapes.iter().take(64) {
            let mut related = self.new.shapes.iter().filter(|new| new.types.meets(old.types));
            if let (Some(new), None) = (related.next(), related.next())
                && (old.types | new.types).meets(self.retyped)
            {
                undo.push(self.undo_retyping(old, new));
            }
        }
        undo
    }
}
