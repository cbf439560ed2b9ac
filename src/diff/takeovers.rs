//! A new optional parameter whose name already had a meaning: as a key of a typed map, or in another branch.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::differ::SchemaDiffer;
use super::pair_result::{Consequence, Edge, Effects, Guard, Pair};
use super::patterns::Pattern;
use super::{Fact, Side, Step};
use crate::contract::{Property, Schema, SchemaId, Shape};
use crate::rules::Rule;

/// A name is held against this many of its declarations. With more, the change is unproven as it stands.
const MAX_DECLARATIONS: usize = 8;

/// For each name, the different schemas that a union's branches, and its conditions, give it.
#[derive(Default)]
pub(super) struct Declarations(OnceCell<FxHashMap<String, Vec<SchemaId>>>);

impl Declarations {
    fn of(&self, name: &str, schema: &Schema, side: &Side) -> Vec<SchemaId> {
        let all = self.0.get_or_init(|| {
            let mut all: FxHashMap<String, Vec<SchemaId>> = FxHashMap::default();
            let conditions = schema.shapes.iter().take(MAX_DECLARATIONS).flat_map(|shape| &shape.opaque);
            let conditions = conditions.filter(|opaque| matches!(opaque.keyword, "if" | "dependentSchemas"));
            let conditional = conditions
                .flat_map(|opaque| &opaque.schemas)
                .flat_map(|&id| side.schemas.get(id).shapes.clone());
            let branches = schema.shapes.iter().filter(|_| schema.shapes.len() > 1).cloned();
            for shape in branches.chain(conditional) {
                for property in shape.properties.iter().filter(|property| property.is_declared()) {
                    let known = all.entry(property.name.clone()).or_default();
                    let is_alike = |&id: &SchemaId| side.fingerprint(id) == side.fingerprint(property.schema);
                    if known.len() <= MAX_DECLARATIONS && !known.iter().any(is_alike) {
                        known.push(property.schema);
                    }
                }
            }
            all
        });
        all.get(name).cloned().unwrap_or_default()
    }
}

/// What the shape asks of the value of a key that it does not declare.
fn schema_of_key(shape: &Shape, name: &str) -> SchemaId {
    let of = |keyword: &'static str| shape.opaque.iter().filter(move |opaque| opaque.keyword == keyword);
    let may_match =
        |pattern: &str| Pattern::new(pattern).and_then(|mut pattern| pattern.matches(name)) != Some(false);
    let by_pattern = of("patternProperties").find(|opaque| may_match(&opaque.data));
    let opaque = by_pattern.or(of("unevaluatedProperties").find(|_| shape.rest == SchemaId::ANY));
    opaque.map_or(shape.rest, |opaque| opaque.schemas[0])
}

impl SchemaDiffer<'_> {
    /// Reports `added` if it refuses a value that its name could have in `old`. `fact` is its addition.
    pub(super) fn compare_takeover(&mut self, old: &Arc<Shape>, added: &Property, fact: &Fact) {
        let entries = schema_of_key(old, &added.name);
        let schema = self.old_side.schemas.get(entries);
        // Under a condition, `unevaluatedProperties: false` does not refuse a name that the condition declares.
        if schema.is_unconstrained() || (schema.shapes.is_empty() && old.rest == SchemaId::ANY) {
            let declared = self.declarations.of(&added.name, &self.old, self.old_side);
            if declared.is_empty() {
                return;
            }
            let predicate = "is now declared in a branch that took any value for it, and another branch declares it differently";
            let fact = Fact {
                rule: Rule::UnprovenChange,
                wording: super::Wording::Subject(predicate.to_owned()),
                ..fact.clone()
            };
            match declared.len() > MAX_DECLARATIONS {
                true => self.report(fact),
                false => {
                    self.guard(declared.into_iter().map(|id| (id, added.schema)), Effects::TIGHTENS, fact)
                }
            }
        } else if !schema.shapes.is_empty() {
            let to = Pair { old: entries, new: added.schema, ..self.pair };
            let edge = Edge { step: Step::Name(added.name.clone()), within: old.clone(), to };
            self.found.guards.push(Guard {
                watched: vec![to],
                trips_on: Effects::TIGHTENS,
                then: Consequence::Descend(edge),
            });
        }
    }
}
