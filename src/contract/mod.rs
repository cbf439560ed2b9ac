//! The normal form that rules see. Two spellings of one schema read alike, and every part
//! remembers the nodes that state it.
//!
//! Three words recur. A *demand* is a keyword that can refuse a value. *Notes* are annotations, which cannot.
//! A *site* is the node of the file that states a keyword.

mod annotations;
mod builder;
mod conjunction;
mod evaluated;
mod expansion;
mod hints;
mod keywords;
mod limits;
mod links;
mod reader;
mod refs;
mod schema;
mod shared;
mod store;
mod types;

pub use annotations::Annotations;
pub use builder::SchemaBuilder;
pub use evaluated::Evaluated;
pub use expansion::check_expansion;
pub use hints::Hints;
pub use keywords::{
    Keywords, gemini_number_enum, is_reference_entry, is_schema, required_flag, standard_keyword,
};
pub use limits::{Bound, Limits, Measure};
pub use links::{Links, provider_files, referenced_path, split_reference};
pub use refs::{Refs, Scoped, Unresolved, is_reference, refs_in};
pub use schema::{Basis, Choice, Declaration, EnumValue, KeywordGroup, Opaque, Property, Schema, Shape};
pub use shared::SharedUse;
pub use store::{SchemaId, Schemas};
pub use types::Types;

use crate::syntax::NodeId;

/// What a model is shown of a tool, and what a caller relies on.
#[derive(Debug)]
pub struct Contract {
    pub notes: Annotations,
    pub input: SchemaId,
    /// The input's JSON Schema in the file. `None` in a dialect that states parameters in another syntax.
    pub input_node: Option<NodeId>,
    pub output: Option<SchemaId>,
    pub hints: Hints,
}
