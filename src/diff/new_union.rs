//! A single object that became a union of objects. It is compared with the branch that is most like it,
//! but what only that branch needs or lacks is not true of the parameter.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::branches::Branch;
use super::differ::SchemaDiffer;
use super::renames::Candidate;
use super::{Fact, Undo};
use crate::contract::Shape;
use crate::rules::Rule;

pub(super) struct NewUnion {
    declared: FxHashSet<String>,
    needed_by_all: FxHashSet<String>,
    /// The old object and its branch, if that may refuse an old call which another branch may take.
    refusing: Option<[Arc<Shape>; 2]>,
}

impl NewUnion {
    pub fn of(branches: &[Branch]) -> Self {
        let properties = || branches.iter().flat_map(|shape| &shape.properties);
        let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
        properties().filter(|own| own.required).for_each(|own| *counts.entry(&own.name).or_default() += 1);
        counts.retain(|_, count| *count == branches.len());
        Self {
            declared: properties().filter(|own| own.is_declared()).map(|own| own.name.clone()).collect(),
            needed_by_all: counts.into_keys().map(str::to_owned).collect(),
            refusing: None,
        }
    }
}

impl SchemaDiffer<'_> {
    /// For a name that the compared branch requires.
    pub(super) fn is_needed_by_all(&self, name: &str) -> bool {
        self.new_union.as_ref().is_none_or(|union| union.needed_by_all.contains(name))
    }

    pub(super) fn note_refusing_branch(&mut self, shapes: [&Arc<Shape>; 2]) {
        self.new_union.iter_mut().for_each(|union| union.refusing = Some(shapes.map(Arc::clone)));
    }

    /// Takes out the parameters that live on in another branch, and the required ones that another branch does without.
    pub(super) fn set_aside_branch_params(
        &mut self,
        removed: &mut Vec<Candidate<'_>>,
        added: &mut Vec<Candidate<'_>>,
        shapes: [&Arc<Shape>; 2],
    ) {
        let Some(union) = &self.new_union else { return };
        let count = removed.len() + added.len();
        removed.retain(|gone| !union.declared.contains(&gone.property.name));
        added.retain(|new| !new.property.required || union.needed_by_all.contains(&new.property.name));
        if removed.len() + added.len() < count {
            self.note_refusing_branch(shapes);
        }
    }

    pub(super) fn report_new_union(&mut self) {
        let Some(NewUnion { refusing: Some(shapes), needed_by_all, .. }) = self.new_union.take() else {
            return;
        };
        // A parameter that every branch newly needs has its own finding, and says more.
        if needed_by_all.len()
            > shapes[0]
                .properties
                .iter()
                .filter(|own| own.required && needed_by_all.contains(&own.name))
                .count()
        {
            return;
        }
        let at = shapes[1].choices.first().map(|choice| self.new_side.node(choice.union).label_range());
        let fact =
            Fact::says(Rule::UnprovenChange, "became a union in which no one branch takes every old call");
        self.report(Fact { at, shapes: Some(shapes), ..fact.undone_by(Undo::Layout) });
    }
}
