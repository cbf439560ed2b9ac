//! A new optional parameter can break a call if its name already had a meaning: as a key of a typed map, or as a
//! parameter of another branch. Old calls may send the name with a value that the new parameter refuses.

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
    /// The schemas that `schema` gives `name`. All names are indexed on the first call.
    fn of(&self, name: &str, schema: &Schema, side: &Side) -> Vec<SchemaId> {
        self.0.get_or_init(|| declarations_by_name(schema, side)).get(name).cloned().unwrap_or_default()
    }
}

fn declarations_by_name(schema: &Schema, side: &Side) -> FxHashMap<String, Vec<SchemaId>> {
    let mut shapes = if schema.shapes.len() > 1 { schema.shapes.clone() } else { Vec::new() };
    for opaque in schema.shapes.iter().take(MAX_DECLARATIONS).flat_map(|shape| &shape.opaque) {
        if matches!(opaque.keyword, "if" | "dependentSchemas") {
            shapes.extend(opaque.schemas.iter().flat_map(|&id| side.schemas.get(id).shapes.clone()));
        }
    }
    let mut by_name: FxHashMap<String, Vec<SchemaId>> = FxHashMap::default();
    for property in
        shapes.iter().flat_map(|shape| &shape.properties).filter(|property| property.is_declared())
    {
        let known = by_name.entry(property.name.clone()).or_default();
        if known.len() <= MAX_DECLARATIONS
            && !known.iter().any(|&id| side.fingerprint(id) == side.fingerprint(property.schema))
        {
            known.push(property.schema);
        }
    }
    by_name
}

/// What the shape asks of the value of a key that it does not declare.
fn schema_of_key(shape: &Shape, name: &str) -> SchemaId {
    for opaque in shape.opaque.iter().filter(|opaque| opaque.keyword == "patternProperties") {
        // A pattern that cannot be decided may match.
        if Pattern::new(&opaque.data).and_then(|mut pattern| pattern.matches(name)) != Some(false) {
            return opaque.schemas[0];
        }
    }
    match shape.opaque.iter().find(|opaque| opaque.keyword == "unevaluatedProperties") {
        Some(unevaluated) if shape.rest == SchemaId::ANY => unevaluated.schemas[0],
        _ => shape.rest,
    }
}

impl SchemaDiffer<'_> {
    /// Reports `added` if it refuses a value that its name could have in `old`. `fact` is its addition.
    pub(super) fn compare_takeover(&mut self, old: &Arc<Shape>, added: &Property, fact: &Fact) {
        let old_schema_id = schema_of_key(old, &added.name);
        let schema = self.old_side.schemas.get(old_schema_id);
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
            if declared.len() > MAX_DECLARATIONS {
                self.report(fact);
            } else {
                self.guard(declared.into_iter().map(|id| (id, added.schema)), Effects::TIGHTENS, fact);
            }
        } else if !schema.shapes.is_empty() {
            // The name was a key of a typed map. If the parameter takes less, the two are compared as one parameter.
            let to = Pair { old: old_schema_id, new: added.schema, ..self.pair };
            let edge = Edge { step: Step::Name(added.name.clone()), within: old.clone(), to };
            self.found.guards.push(Guard {
                watched: vec![to],
                trips_on: Effects::TIGHTENS,
                then: Consequence::Descend(edge),
            });
        }
    }
}
