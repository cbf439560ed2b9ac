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
        let inner = |id: SchemaId| self.schema_hash(id, depth - 1);
        let limits = &shape.limits;
        let of_kind = |kind: Types| {
            let bounds = Measure::ALL.into_iter().filter(|measure| measure.types() == kind);
            let bounds: Vec<_> = bounds
                .flat_map(|m| [false, true].map(|upper| limits.bound(m, upper)))
                .map(|b| (b.signed.to_bits(), b.exclusive))
                .collect();
            let own = match kind {
                Types::STRING => hash((&limits.patterns, &limits.formats)),
                Types::NUMBER => {
                    hash((unordered(limits.multiple_of.iter().map(|step| step.to_bits())), &limits.formats))
                }
                Types::ARRAY => hash((
                    limits.unique,
                    shape.prefix.iter().map(|&id| inner(id)).collect::<Vec<_>>(),
                    inner(shape.items),
                )),
                Types::OBJECT => {
                    let properties = shape
                        .properties
                        .iter()
                        .map(|property| hash((&property.name, property.required, inner(property.schema))));
                    hash((unordered(properties), inner(shape.rest)))
                }
                _ => hash(&shape.custom),
            };
            let opaque = shape.opaque.iter().filter(|opaque| opaque.types.meets(kind));
            let opaque = opaque.map(|o| {
                hash((o.keyword, &o.data, o.schemas.iter().map(|&id| inner(id)).collect::<Vec<_>>()))
            });
            hash((shape.types & kind, bounds, own, unordered(opaque)))
        };
        match &shape.values {
            Some(values) => {
                let limited = Types::KINDS.into_iter().filter(|&kind| !shape.only_lists(kind));
                let demands: Vec<_> = limited.map(|kind| (kind, of_kind(kind))).collect();
                unordered(values.iter().map(|value| {
                    match demands.iter().find(|(kind, _)| kind.meets(Types::of(&value.value))) {
                        Some((_, demand)) => hash((&value.key, demand)),
                        None => hash(&value.key),
                    }
                }))
            }
            None => unordered(Types::KINDS.into_iter().filter(|&kind| shape.types.meets(kind)).map(|kind| {
                match kind {
                    Types::NULL => hash("null".to_owned()),
                    _ => of_kind(kind),
                }
            })),
        }
    }
}
