//! The normal form that rules see. Two spellings of one schema read alike, and every part
//! remembers the nodes that state it.

mod draft;
mod expansion;
mod hints;
mod limits;
mod notes;
mod reader;
mod refs;
mod schema;
mod store;
mod types;

pub use draft::Draft;
pub use expansion::check_expansion;
pub use hints::Hints;
pub use limits::{Bound, Limits, Measure};
pub use notes::Notes;
pub use refs::{Refs, Scoped, is_reference, refs_in};
pub use schema::{Choice, Declaration, EnumValue, Facet, Opaque, Property, Schema, Shape};
pub use store::{SchemaId, Schemas};
pub use types::Types;

use crate::syntax::NodeId;

/// What a model is shown of a tool, and what a caller relies on.
#[derive(Debug)]
pub struct Contract {
    pub notes: Notes,
    pub input: SchemaId,
    /// The input's own JSON Schema, where the dialect has one.
    pub input_node: Option<NodeId>,
    pub output: Option<SchemaId>,
    pub hints: Hints,
}
