//! JSON Schema to a union of shapes.

use std::sync::Arc;

use serde_json::Value;

use super::conjunction::{Conjunction, Mode};
use super::keywords::is_annotation;
use super::store::Reading;
use super::{Annotations, EnumValue, KeywordGroup, Keywords, Schema, Schemas, Scoped, Shape, Types};
use crate::syntax::NodeId;

/// A schema's node, sources and annotations, without its shapes.
pub(super) fn without_shapes(schemas: &Schemas, parts: &[Scoped]) -> Schema {
    without_shapes_of(&Conjunction::new(schemas, parts, Mode::default()), parts)
}

fn without_shapes_of(common: &Conjunction<'_>, parts: &[Scoped]) -> Schema {
    let mut notes = annotations_of(&common.parts);
    let prose = common.shorthands.iter().filter(|text| text.text().contains(' '));
    notes.descriptions.extend(prose.map(|text| text.id));
    Schema {
        node: parts.first().map(|part| part.node),
        sources: common.parts.iter().map(|map| map.node.id).collect(),
        notes,
        ..Schema::default()
    }
}

/// Reads the schema that demands all of `parts`. Also returns the annotations that it took from its only branch
/// apart from null.
pub(super) fn read(schemas: &Schemas, parts: &[Scoped], reading: Reading) -> (Schema, Annotations) {
    let mode = Mode { by_draft: reading.by_draft, for_null: false };
    let common = Conjunction::new(schemas, parts, mode);
    let mut schema = without_shapes_of(&common, parts);
    let (shared, ways) = (common.parts.len(), common.split());
    let mut shapes: Vec<_> = ways.iter().filter_map(|way| way.shape(shared)).collect();
    // A branch that contradicts what stands beside the union allows nothing.
    if shapes.iter().any(|shape| !shape.live_types().is_empty()) {
        shapes.retain(|shape| !shape.live_types().is_empty());
    }
    if ways.iter().any(|way| way.nullable.is_some())
        && let Some(flag) = flag_that_admits_null(schemas, parts, mode)
    {
        add_null(&mut shapes, flag, &schema.sources);
    }
    if reading.only != Types::ANY && shapes.iter().any(|shape| shape.types.meets(reading.only)) {
        shapes.retain(|shape| shape.types.meets(reading.only));
        for shape in &mut shapes {
            shape.types = reading.only;
            shape.states_type = true;
        }
    }
    // In `anyOf: [X, null]`, the description of X is that of the whole.
    let mut not_null = shapes.iter_mut().filter(|shape| shape.types != Types::NULL);
    let inherited = match (not_null.next(), not_null.next()) {
        (Some(only), None) => std::mem::take(&mut only.notes),
        _ => Annotations::default(),
    };
    schema.notes.inherit(&inherited);
    schema.shapes = shapes.into_iter().map(Arc::new).collect();
    if !reading.by_draft && ways.iter().any(|way| way.has_ignored) {
        schema.by_draft = Some(schemas.stored(parts.to_vec(), Reading { by_draft: true, ..reading }));
    }
    (schema, inherited)
}

/// The `nullable: true` by which null passes, if the schema's other mappings do not refuse it.
fn flag_that_admits_null(schemas: &Schemas, parts: &[Scoped], mode: Mode) -> Option<NodeId> {
    for way in Conjunction::new(schemas, parts, Mode { for_null: true, ..mode }).split() {
        if way.nullable.is_some() && way.shape(0).is_some_and(|shape| shape.live_types().meets(Types::NULL)) {
            return way.nullable;
        }
    }
    None
}

/// Lets null in, because of the `nullable` at `flag`. A union gets a further shape for it.
fn add_null(shapes: &mut Vec<Shape>, flag: NodeId, sources: &[NodeId]) {
    if shapes.iter().any(|shape| shape.live_types().meets(Types::NULL)) {
        return;
    }
    if !matches!(&shapes[..], [only] if only.choices.is_empty()) {
        shapes.push(Shape {
            types: Types::NONE,
            sites: vec![(KeywordGroup::Type, flag)],
            sources: sources.to_vec(),
            ..Shape::default()
        });
    }
    if let Some(shape) = shapes.last_mut() {
        (shape.types, shape.states_type) = (shape.types | Types::NULL, true);
        if let Some(values) = &mut shape.values {
            values.push(EnumValue::new(Value::Null, flag));
        }
    }
}

pub(super) fn annotations_of(parts: &[Keywords<'_>]) -> Annotations {
    let mut notes = Annotations::default();
    for (keyword, value) in parts.iter().flat_map(|map| map.entries()) {
        if !value.is_null() && is_annotation(keyword, value) {
            notes.take(keyword, value);
        }
    }
    notes
}
