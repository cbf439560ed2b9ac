//! Two contracts in, differences out.
//!
//! Each pair of schemas is compared once, for what differs at that level alone. The pairs form a
//! graph, and a walk from each tool gives the differences their paths.

mod access;
mod annotations;
mod branches;
mod constraints;
mod descriptions;
mod differ;
mod enums;
mod fact;
mod fingerprint;
mod graph;
mod matching;
mod names;
mod new_union;
mod opaque;
mod outline;
mod output;
mod overlap;
mod pair_result;
mod pairing;
mod params;
mod patterns;
mod preview;
mod prompts_and_resources;
mod renames;
mod resource_links;
mod takeovers;
mod tool;
mod types;
mod unions;
mod variants;
mod walk;

use std::sync::Arc;

pub use descriptions::QUOTED_CHARS;
pub use fact::{
    Difference, Fact, Holders, ParamEdit, PathSegment, Step, Undo, Wording, dotted, metadata_edit_text,
};
pub use outline::{Outline, OutlinedParameter};
pub use pairing::Pairing;
pub use preview::ToolPreview;

use crate::contract::{Annotations, Links, Schemas};
use crate::dialects::{Tool, ToolFile};
use crate::files::FileTree;

/// One side of a comparison.
pub struct Side {
    pub file: Arc<ToolFile>,
    pub schemas: Schemas,
    fingerprints: fingerprint::Fingerprints,
    patterns: patterns::PatternAnswers,
}

impl Side {
    /// `links` start from the file's own tree.
    pub fn new(file: Arc<ToolFile>, links: Arc<Links>) -> Self {
        Self {
            schemas: Schemas::new(links),
            file,
            fingerprints: Default::default(),
            patterns: Default::default(),
        }
    }

    /// With the files in `files` that it refers to.
    pub fn in_tree(file: &Arc<ToolFile>, files: &dyn FileTree) -> Self {
        Self::new(file.clone(), Arc::new(Links::follow(file.tree.clone(), files)))
    }

    /// For a file whose references are not followed.
    pub fn alone(file: Arc<ToolFile>) -> Self {
        Self::new(file.clone(), Arc::new(Links::none(file.tree.clone())))
    }

    pub fn links(&self) -> &Arc<Links> {
        &self.schemas.refs.links
    }

    pub fn name_of(&self, tool: &Tool) -> &str {
        self.node(tool.name).text()
    }

    /// The first description among `notes`, with single spaces between its words. Empty if there is none.
    fn description(&self, notes: &Annotations) -> String {
        match notes.descriptions.first() {
            Some(&id) => self.node(id).text().split_whitespace().collect::<Vec<_>>().join(" "),
            None => String::new(),
        }
    }

    pub fn contract(&self, tool: &Tool) -> crate::contract::Contract {
        tool.dialect.read(tool, &self.schemas)
    }

    pub fn node(&self, id: crate::syntax::NodeId) -> crate::syntax::Node<'_> {
        self.schemas.node(id)
    }
}

/// An old and a new version of a file.
pub struct Comparison {
    pub old: Side,
    pub new: Side,
    /// The least score, from 0 to 1, at which a removed and an added parameter count as a rename.
    pub rename_confidence: f64,
    /// Whether the other files that the two refer to are unchanged.
    has_same_links: bool,
}

impl Comparison {
    pub fn new(old: Side, new: Side, rename_confidence: f64) -> Self {
        Self { has_same_links: old.links().is_like(new.links()), old, new, rename_confidence }
    }
}
