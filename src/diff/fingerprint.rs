//! A hash of what a schema demands, a few levels deep. It only guides matching: whatever it pairs
//! is then compared in full, so a collision cannot hide a change.

use std::cell::RefCell;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Side;
use crate::contract::{Measure, SchemaId, Shape, Types};

const DEPTH: u8 = 4;

#[derive(Default)]
pub(super) struct Fingerprints(RefCell<FxHashMap<(SchemaId, u8), u64>>);

pub(super) fn hash(value: impl std::hash::Hash) -> u64 {
    let bits = FxBuildHasher.hash_one(value);
    // Sums of these must not cancel, and the hasher alone is nearly linear.
    (bits ^ (bits >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(31)
}

/// Combines hashes so that their order does not count.
pub(super) fn unordered(hashes: impl Iterator<Item = u64>) -> u64 {
    hashes.fold(0, u64::wrapping_add)
}

impl Side {
    pub(super) fn fingerprint(&self, id: SchemaId) -> u64 {
        self.schema_hash(id, DEPTH)
    }

    pub(super) fn shape_fingerprint(&self, shape: &Shape) -> u64 {
        self.shape_hash(shape, DEPTH)
    }

    fn schema_hash(&self, id: SchemaId, depth: u8) -> u64 {
        if depth == 0 || id == SchemaId::ANY {
            return 0;
        }
        if let Some(&known) = self.fingerprints.0.borrow().get(&(id, depth)) {
            return known;
        }
        let schema = self.schemas.get(id);
        let shapes = schema.shapes.iter().map(|shape| self.shape_hash(shape, depth));
        let sum = if schema.is_unconstrained() { 0 } else { unordered(shapes).wrapping_add(1) };
        self.fingerprints.0.borrow_mut().insert((id, depth), sum);
        sum
    }

    /// Sums over types and values, so that a list of types and a union of them hash alike.
    fn shape_hash(&self, shape: &Shape, depth: u8) -> u64 {
        let Some(values) = &shape.values else {
            let kinds = Types::KINDS.into_iter().filter(|&kind| shape.types.meets(kind));
            return unordered(kinds.map(|kind| match kind {
                // `type: "null"` hashes like `const: null`.
                Types::NULL => hash("null"),
                _ => self.kind_hash(shape, kind, depth),
            }));
        };
        let constrained = Types::KINDS.into_iter().filter(|&kind| !shape.has_at_most_an_enum(kind));
        let demands: Vec<_> = constrained.map(|kind| (kind, self.kind_hash(shape, kind, depth))).collect();
        unordered(values.iter().map(|value| {
            match demands.iter().find(|(kind, _)| kind.meets(Types::of(&value.value))) {
                Some((_, demand)) => hash((&value.key, demand)),
                None => hash(&value.key),
            }
        }))
    }

    /// What the shape demands of values of one kind, apart from its enum.
    fn kind_hash(&self, shape: &Shape, kind: Types, depth: u8) -> u64 {
        let child = |id: SchemaId| self.schema_hash(id, depth - 1);
        let children = |ids: &[SchemaId]| ids.iter().map(|&id| child(id)).collect::<Vec<_>>();
        let limits = &shape.limits;
        let mut bounds = Vec::new();
        for measure in Measure::ALL.into_iter().filter(|measure| measure.types() == kind) {
            for upper in [false, true] {
                let bound = limits.bound(measure, upper);
                bounds.push((bound.signed.to_bits(), bound.exclusive));
            }
        }
        let keywords = match kind {
            Types::STRING => hash((&limits.patterns, &limits.formats)),
            Types::NUMBER => {
                hash((unordered(limits.multiple_of.iter().map(|step| step.to_bits())), &limits.formats))
            }
            Types::ARRAY => hash((limits.unique, children(&shape.prefix), child(shape.items))),
            Types::OBJECT => {
                let properties = shape
                    .properties
                    .iter()
                    .map(|property| hash((&property.name, property.required, child(property.schema))));
                hash((unordered(properties), child(shape.rest)))
            }
            _ => hash(&shape.custom),
        };
        let opaque = shape.opaque.iter().filter(|opaque| opaque.types.meets(kind));
        let opaque =
            unordered(opaque.map(|opaque| hash((opaque.keyword, &opaque.data, children(&opaque.schemas)))));
        hash((shape.types & kind, bounds, keywords, opaque))
    }
}
