//! The schemas of one file and of those that it refers to. Each is read once, when it is first needed. That lets
//! `$ref` cycles end, and keeps shared definitions cheap.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::shared::LargeSchemas;
use super::{Evaluated, Keywords, Links, Refs, Schema, Scoped, Shape, Types};
use crate::syntax::{Node, NodeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SchemaId(u32);

impl SchemaId {
    /// Allows every value.
    pub const ANY: Self = Self(0);
    /// Allows no value.
    pub const NEVER: Self = Self(1);
}

/// How a JSON Schema is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Reading {
    /// The type that values have in this place, whether or not the schema says so.
    pub only: Types,
    /// Without the keywords that the stated draft ignores.
    pub by_draft: bool,
}

impl Reading {
    pub fn of(only: Types) -> Self {
        Self { only, by_draft: false }
    }
}

enum StoredSchema {
    Unread(Vec<Scoped>, Reading),
    Read(Arc<Schema>),
}

pub struct Schemas {
    pub refs: Refs,
    slots: RefCell<Vec<StoredSchema>>,
    pub(super) large: LargeSchemas,
    ids: RefCell<FxHashMap<(Vec<Scoped>, Reading), SchemaId>>,
    evaluated: RefCell<FxHashMap<(Scoped, Types), Arc<Evaluated>>>,
    branches: RefCell<FxHashMap<BranchKey, SchemaId>>,
}

type BranchKey = (SchemaId, Vec<NodeId>, Types);

impl Schemas {
    pub fn new(links: Arc<Links>) -> Self {
        let any = Schema { shapes: vec![Arc::default()], ..Schema::default() };
        let slots = [any, Schema::default()].map(|schema| StoredSchema::Read(Arc::new(schema)));
        Self {
            refs: Refs::new(links),
            slots: RefCell::new(slots.into()),
            large: LargeSchemas::default(),
            ids: RefCell::default(),
            evaluated: RefCell::default(),
            branches: RefCell::default(),
        }
    }

    pub fn node(&self, id: NodeId) -> Node<'_> {
        self.refs.links.node(id)
    }

    /// The keywords of a schema, once its own `$id` and `$schema` apply.
    pub fn keywords(&self, part: Scoped) -> Keywords<'_> {
        let node = self.node(part.node).target();
        Keywords::new(node, self.refs.enter(part.child(node)))
    }

    /// What `keyword` in `holder` counts as evaluated. It is cached, because every branch of a union asks.
    pub(super) fn evaluated(&self, holder: Keywords<'_>, keyword: &str, kind: Types) -> Arc<Evaluated> {
        let find = || Arc::new(Evaluated::beside(self, holder, keyword, kind));
        self.evaluated.borrow_mut().entry((holder.part, kind)).or_insert_with(find).clone()
    }

    fn push(&self, slot: StoredSchema) -> SchemaId {
        let mut slots = self.slots.borrow_mut();
        slots.push(slot);
        SchemaId(slots.len() as u32 - 1)
    }

    pub fn add(&self, schema: Schema) -> SchemaId {
        self.push(StoredSchema::Read(Arc::new(schema)))
    }

    /// A JSON Schema that is its own root for `$ref`.
    pub fn json(&self, node: Node<'_>) -> SchemaId {
        self.all_of(vec![Scoped::new(node, node.target().id)])
    }

    /// A tool's input or output: an object, whether or not it says so.
    pub fn json_root(&self, node: Node<'_>) -> SchemaId {
        self.stored(vec![Scoped::new(node, node.target().id)], Reading::of(Types::OBJECT))
    }

    /// A schema that is just this branch of the union `of`, for values of one kind.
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
    pub(super) fn all_of(&self, parts: Vec<Scoped>) -> SchemaId {
        self.stored(parts, Reading::of(Types::ANY))
    }

    /// The id of the schema that demands all of `parts`. It is not read yet.
    pub(super) fn stored(&self, mut parts: Vec<Scoped>, reading: Reading) -> SchemaId {
        let mut seen = rustc_hash::FxHashSet::default();
        if parts.len() > 1 {
            parts.retain(|part| seen.insert(*part));
        }
        if parts.is_empty() {
            return SchemaId::ANY;
        }
        *self
            .ids
            .borrow_mut()
            .entry((parts, reading))
            .or_insert_with_key(|(parts, _)| self.push(StoredSchema::Unread(parts.clone(), reading)))
    }

    pub fn get(&self, id: SchemaId) -> Arc<Schema> {
        let (parts, reading) = match &self.slots.borrow()[id.0 as usize] {
            StoredSchema::Read(schema) => return schema.clone(),
            StoredSchema::Unread(parts, reading) => (parts.clone(), *reading),
        };
        let schema = Arc::new(self.read_use(id, &parts, reading));
        self.slots.borrow_mut()[id.0 as usize] = StoredSchema::Read(schema.clone());
        schema
    }
}
