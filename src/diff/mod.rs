//! Two contracts in, differences out.
//!
//! Each pair of schemas is compared once, for what differs at that level alone. The pairs form a
//! graph, and a walk from each tool gives the differences their paths.

mod branches;
mod constraints;
mod delta;
mod enums;
mod fingerprint;
mod graph;
mod imperatives;
mod level;
mod notes;
mod opaque;
mod output;
mod overlap;
mod pairing;
mod params;
mod renames;
mod stale;
mod tool;
mod types;
mod unions;

use std::sync::Arc;

pub use delta::{Delta, Difference, Holders, Hop, ParamEdit, Step, Undo, Wording};
pub use pairing::Pairing;
pub use stale::stale_references;

use crate::contract::Schemas;
use crate::dialects::{Tool, ToolFile};

pub const DEFAULT_RENAME_CONFIDENCE: f64 = 0.6;

/// One side of a comparison.
pub struct Side {
    pub file: Arc<ToolFile>,
    pub schemas: Schemas,
    fingerprints: fingerprint::Fingerprints,
}

impl Side {
    pub fn new(file: Arc<ToolFile>) -> Self {
        Self { schemas: Schemas::new(file.tree.clone()), file, fingerprints: Default::default() }
    }

    pub fn contract(&self, tool: &Tool) -> crate::contract::Contract {
        tool.dialect.read(tool, &self.schemas)
    }

    pub fn node(&self, id: crate::syntax::NodeId) -> crate::syntax::Node<'_> {
        self.file.node(id)
    }
}

/// An old and a new version of a file.
pub struct Comparison {
    pub old: Side,
    pub new: Side,
    pub rename_confidence: f64,
}

impl Comparison {
    pub fn new(old: Arc<ToolFile>, new: Arc<ToolFile>, rename_confidence: f64) -> Self {
        Self { old: Side::new(old), new: Side::new(new), rename_confidence }
    }
}
