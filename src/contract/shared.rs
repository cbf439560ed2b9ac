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

/// What a use demands.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Demands {
    /// The keywords and scalars that it writes itself.
    text: String,
    /// The nodes outside it that it brings in.
    targets: Vec<Scoped>,
}

/// A schema's part in a group of uses that demand the same.
#[derive(Clone, Debug)]
pub struct SharedUse {
    /// The use that was read. The shapes of all the others are its shapes, with its nodes.
    pub first: SchemaId,
    /// Equal, in any file, for uses that are written alike.
    pub text: Arc<str>,
    part: Scoped,
    reading: Reading,
}

/// The first use of each, with the annotations that it took from a branch.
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
    pub(super) fn read_use(&self, id: SchemaId, parts: &[Scoped], reading: Reading) -> Schema {
        let mut demands = Demands::default();
        let is_use = matches!(parts, &[part] if self.add_demands(part, true, &mut demands).is_some());
        if !is_use || demands.targets.is_empty() {
            return reader::read(self, parts, reading).0;
        }
        let key = (demands, reading);
        let shared =
            |first| Some(SharedUse { first, text: key.0.text.as_str().into(), part: parts[0], reading });
        let known = self.large.0.borrow().get(&key).cloned();
        if let Some((first, inherited)) = known {
            let (model, mut own) = (self.get(first), reader::outline(self, parts));
            own.notes.inherit(&inherited);
            return Schema { shapes: model.shapes.clone(), shared: shared(first), ..own };
        }
        let (mut schema, inherited) = reader::read(self, parts, reading);
        if is_large(&schema) && schema.by_draft.is_none() {
            schema.shared = shared(id);
            self.large.0.borrow_mut().insert(key, (id, inherited));
        }
        schema
    }

    /// Like [`Self::get`], but the shapes are sure to name this use's own nodes.
    pub fn get_unshared(&self, id: SchemaId) -> Arc<Schema> {
        let schema = self.get(id);
        match &schema.shared {
            Some(own) if own.first != id => Arc::new(reader::read(self, &[own.part], own.reading).0),
            _ => schema,
        }
    }

    /// `None` if the schema has a subschema of its own. Annotations may differ between uses, but only outermost.
    fn add_demands(&self, part: Scoped, is_outermost: bool, demands: &mut Demands) -> Option<()> {
        let node = self.node(part.node);
        if node.is_alias() {
            demands.targets.push(part.child(node.target()));
            return Some(());
        }
        // Most schemas are ruled out here.
        (node.holds_ref() || !is_outermost || node.children().any(|child| child.is_alias())).then_some(())?;
        let map = self.keywords(part);
        let is_idle =
            |&(key, value): &(&str, _)| is_structural(key) || (is_outermost && is_annotation(key, value));
        demands.text += &format!("{{{:?}", map.part.draft);
        let whole = is_reference(node).then_some(("$ref", node));
        (node.is_map() || whole.is_some()).then_some(())?;
        for (count, (keyword, value)) in
            map.entries().filter(|entry| !is_idle(entry)).chain(whole).enumerate()
        {
            (count < MAX_DEMANDS && !is_annotation(keyword, value)).then_some(())?;
            demands.text += &format!(" {keyword} {:?} {:?}", value.kind(), value.text());
            match keyword {
                "$ref" => demands.targets.push(self.refs.follow(value, map.part)?),
                _ if value.is_alias() || value.parent() != Some(node) => {
                    demands.targets.push(map.part.child(value.target()))
                }
                "allOf" | "anyOf" | "oneOf" if value.items().len() <= MAX_DEMANDS => {
                    value
                        .items()
                        .try_for_each(|branch| self.add_demands(map.part.child(branch), false, demands))?;
                }
                "type" | "nullable" | "format" | "pattern" | "minLength" | "maxLength" if !value.is_map() => {
                    demands.text.extend(value.items().flat_map(|name| [" ", name.text()]));
                }
                _ => return None,
            }
        }
        demands.text.push('}');
        Some(())
    }
}
