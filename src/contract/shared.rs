//! A large definition that many schemas use, through a `$ref` or an alias, is read once. Otherwise
//! time and memory would grow with the number of uses times its size.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::keywords::{is_annotation, is_structural};
use super::store::Reading;
use super::{Annotations, Schema, SchemaId, Schemas, Scoped, is_reference, reader};

/// Up to this many branches, properties and values, each use has its own copy.
const SMALL: usize = 48;
/// The most demands that a use may make.
const MAX_DEMANDS: usize = 16;

/// What a use demands. Two uses with equal demands have the same shapes.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Demands {
    /// The keywords and scalars that it writes itself.
    text: String,
    /// The nodes outside it that it brings in.
    targets: Vec<Scoped>,
}

/// Marks a schema as one of several uses that demand the same.
#[derive(Clone, Debug)]
pub struct SharedUse {
    /// The use that was read. The shapes of all the others are its shapes, with its nodes.
    pub first: SchemaId,
    /// Equal, in any file, for uses that are written alike.
    pub text: Arc<str>,
    part: Scoped,
    reading: Reading,
}

/// The first use of each large definition, with the annotations that it took from a branch.
#[derive(Default)]
pub(super) struct LargeSchemas(RefCell<FxHashMap<(Demands, Reading), (SchemaId, Annotations)>>);

fn is_large(schema: &Schema) -> bool {
    let sizes = schema
        .shapes
        .iter()
        .map(|shape| 1 + shape.properties.len() + shape.values.as_ref().map_or(0, Vec::len));
    sizes.sum::<usize>() > SMALL
}

impl Schemas {
    /// Reads the schema `id`. If it is a further use of a large definition, it gets the shapes of the first use.
    pub(super) fn read_use(&self, id: SchemaId, parts: &[Scoped], reading: Reading) -> Schema {
        let mut demands = Demands::default();
        let is_use = matches!(parts, &[part] if self.add_demands(part, true, &mut demands));
        if !is_use || demands.targets.is_empty() {
            return reader::read(self, parts, reading).0;
        }
        let this_use = SharedUse { first: id, text: demands.text.as_str().into(), part: parts[0], reading };
        let key = (demands, reading);
        let known = self.large.0.borrow().get(&key).cloned();
        if let Some((first, inherited)) = known {
            let shapes = self.get(first).shapes.clone();
            let mut schema = reader::without_shapes(self, parts);
            schema.notes.inherit(&inherited);
            return Schema { shapes, shared: Some(SharedUse { first, ..this_use }), ..schema };
        }
        let (mut schema, inherited) = reader::read(self, parts, reading);
        if is_large(&schema) && schema.by_draft.is_none() {
            schema.shared = Some(this_use);
            self.large.0.borrow_mut().insert(key, (id, inherited));
        }
        schema
    }

    /// Like [`Self::get`], but the nodes in the shapes are those of this use, and not of the first.
    pub fn get_unshared(&self, id: SchemaId) -> Arc<Schema> {
        let schema = self.get(id);
        match &schema.shared {
            Some(shared) if shared.first != id => {
                Arc::new(reader::read(self, &[shared.part], shared.reading).0)
            }
            _ => schema,
        }
    }

    /// Adds what `part` demands, and returns whether it is a plain use of definitions: one that writes out no
    /// subschema, and has annotations only at its outermost level.
    fn add_demands(&self, part: Scoped, is_outermost: bool, demands: &mut Demands) -> bool {
        let node = self.node(part.node);
        if node.is_alias() {
            demands.targets.push(part.child(node.target()));
            return true;
        }
        // Most schemas are ruled out here.
        if is_outermost && !node.holds_ref() && !node.children().any(|child| child.is_alias()) {
            return false;
        }
        let map = self.keywords(part);
        let mut entries: Vec<_> = map.entries().collect();
        if is_reference(node) {
            entries.push(("$ref", node));
        } else if !node.is_map() {
            return false;
        }
        entries.retain(|&(key, value)| !(is_structural(key) || (is_outermost && is_annotation(key, value))));
        if entries.len() > MAX_DEMANDS || entries.iter().any(|&(key, value)| is_annotation(key, value)) {
            return false;
        }
        demands.text += &format!("{{{:?}", map.part.draft);
        for (keyword, value) in entries {
            demands.text += &format!(" {keyword} {:?} {:?}", value.kind(), value.text());
            match keyword {
                "$ref" => match self.refs.follow(value, map.part) {
                    Some(target) => demands.targets.push(target),
                    None => return false,
                },
                // It is written elsewhere, and comes in by an alias or by `<<`.
                _ if value.is_alias() || value.parent() != Some(node) => {
                    demands.targets.push(map.part.child(value.target()));
                }
                "allOf" | "anyOf" | "oneOf" if value.items().len() <= MAX_DEMANDS => {
                    if !value.items().all(|branch| self.add_demands(map.part.child(branch), false, demands)) {
                        return false;
                    }
                }
                "type" | "nullable" | "format" | "pattern" | "minLength" | "maxLength" if !value.is_map() => {
                    demands.text.extend(value.items().flat_map(|name| [" ", name.text()]));
                }
                _ => return false,
            }
        }
        demands.text.push('}');
        true
    }
}
