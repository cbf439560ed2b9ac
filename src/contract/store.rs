//! The schemas of one file and of those that it refers to. Each is read when it is first needed, and once: that is what lets
//! `$ref` cycles end and keeps shared definitions cheap.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Links, Refs, Schema, Scoped, Shape, Types, reader};
use crate::syntax::{Node, NodeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SchemaId(u32);

impl SchemaId {
    /// Allows every value.
    pub const ANY: Self = Self(0);
    /// Allows no value.
    pub const NEVER: Self = Self(1);
}

enum Slot {
    Unread(Vec<Scoped>),
    Read(Arc<Schema>),
}

pub struct Schemas {
    pub refs: Refs,
    slots: RefCell<Vec<Slot>>,
    ids: RefCell<FxHashMap<Vec<Scoped>, SchemaId>>,
    branches: RefCell<FxHashMap<BranchKey, SchemaId>>,
}

type BranchKey = (SchemaId, Vec<NodeId>, Types);

impl Schemas {
    pub fn new(links: Arc<Links>) -> Self {
        let any = Schema { shapes: vec![Arc::default()], ..Schema::default() };
        let slots = [any, Schema::default()].map(|schema| Slot::Read(Arc::new(schema)));
        Self {
            refs: Refs::new(links),
            slots: RefCell::new(slots.into()),
            ids: RefCell::default(),
            branches: RefCell::default(),
        }
    }

    pub fn node(&self, id: NodeId) -> Node<'_> {
        self.refs.links.node(id)
    }

    fn push(&self, slot: Slot) -> SchemaId {
        let mut slots = self.slots.borrow_mut();
        slots.push(slot);
        SchemaId(slots.len() as u32 - 1)
    }

    pub fn add(&self, schema: Schema) -> SchemaId {
        self.push(Slot::Read(Arc::new(schema)))
    }

    /// A JSON Schema that is its own root for `$ref`.
    pub fn json(&self, node: Node<'_>) -> SchemaId {
        self.all_of(vec![Scoped::new(node, node.target().id)])
    }

    /// A tool's input or output: an object, whether or not it says so.
    pub fn json_root(&self, node: Node<'_>) -> SchemaId {
        let mut schema = Schema::clone(&self.get(self.json(node)));
        if schema.types().meets(Types::OBJECT) {
            schema.shapes.retain(|shape| shape.types.meets(Types::OBJECT));
            for shape in &mut schema.shapes {
                let shape: &mut Shape = Arc::make_mut(shape);
                (shape.types, shape.states_type) = (Types::OBJECT, true);
            }
        }
        self.add(schema)
    }

    /// One branch of the union `of`, for values of one kind.
    pub fn only(&self, of: SchemaId, branch: &Shape, kind: Types) -> SchemaId {
        let key = (of, branch.choices.iter().map(|choice| choice.branch).collect(), kind);
        *self.branches.borrow_mut().entry(key).or_insert_with(|| {
            let shape = Shape {
                types: branch.types & kind,
                states_type: true,
                choices: Vec::new(),
                ..branch.clone()
            };
            self.add(Schema { shapes: vec![Arc::new(shape)], ..Schema::default() })
        })
    }

    /// The schema that demands all of `parts`.
    pub(super) fn all_of(&self, mut parts: Vec<Scoped>) -> SchemaId {
        let mut seen = rustc_hash::FxHashSet::default();
        if parts.len() > 1 {
            parts.retain(|part| seen.insert(*part));
        }
        if parts.is_empty() {
            return SchemaId::ANY;
        }
        *self.ids.borrow_mut().entry(parts).or_insert_with_key(|parts| self.push(Slot::Unread(parts.clone())))
    }

    pub fn get(&self, id: SchemaId) -> Arc<Schema> {
        let parts = match &self.slots.borrow()[id.0 as usize] {
            Slot::Read(schema) => return schema.clone(),
            Slot::Unread(parts) => parts.clone(),
        };
        let schema = Arc::new(reader::read(self, &parts));
        self.slots.borrow_mut()[id.0 as usize] = Slot::Read(schema.clone());
        schema
    }
}
