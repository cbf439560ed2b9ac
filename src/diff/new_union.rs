//! A single object that became a union of objects. It is compared with the branch that is most like it. A parameter
//! that only that branch requires or lacks is not reported, because an old call may fit another branch. The change
//! is reported as unproven instead.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::branches::Branch;
use super::differ::SchemaDiffer;
use super::renames::Candidate;
use super::{Fact, Undo};
use crate::contract::Shape;
use crate::rules::Rule;

pub(super) struct NewUnion {
    /// The names that any branch declares.
    declared: FxHashSet<String>,
    required_by_all: FxHashSet<String>,
    /// The old object and its branch, if that may refuse an old call which another branch may take.
    refusing: Option<[Arc<Shape>; 2]>,
}

impl NewUnion {
    pub fn of(branches: &[Branch]) -> Self {
        let properties = || branches.iter().flat_map(|shape| &shape.properties);
        let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
        for property in properties().filter(|property| property.required) {
            *counts.entry(&property.name).or_default() += 1;
        }
        counts.retain(|_, count| *count == branches.len());
        Self {
            declared: properties()
                .filter(|property| property.is_declared())
                .map(|property| property.name.clone())
                .collect(),
            required_by_all: counts.into_keys().map(str::to_owned).collect(),
            refusing: None,
        }
    }
}

impl SchemaDiffer<'_> {
    /// Takes a name that the compared branch requires. Always true if there is no new union.
    pub(super) fn is_required_by_every_branch(&self, name: &str) -> bool {
        self.new_union.as_ref().is_none_or(|union| union.required_by_all.contains(name))
    }

    pub(super) fn note_refusing_branch(&mut self, shapes: [&Arc<Shape>; 2]) {
        if let Some(union) = &mut self.new_union {
            union.refusing = Some(shapes.map(Arc::clone));
        }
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
        added.retain(|new| !new.property.required || union.required_by_all.contains(&new.property.name));
        if removed.len() + added.len() < count {
            self.note_refusing_branch(shapes);
        }
    }

    pub(super) fn report_new_union(&mut self) {
        let Some(NewUnion { refusing: Some(shapes), required_by_all, .. }) = self.new_union.take() else {
            return;
        };
        // A parameter that every branch newly requires already has a finding, which is more exact.
        let required_before = shapes[0].properties.iter().filter(|property| property.required);
        if required_before.filter(|property| required_by_all.contains(&property.name)).count()
            < required_by_all.len()
        {
            return;
        }
        let at = shapes[1].choices.first().map(|choice| self.new_side.node(choice.union).label_range());
        let fact =
            Fact::says(Rule::UnprovenChange, "became a union in which no one branch takes every old call");
        self.report(Fact { at, shapes: Some(shapes), ..fact.undone_by(Undo::Layout) });
    }
}
