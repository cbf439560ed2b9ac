//! Where a tool stands in its file.

use super::convention::Convention;
use super::dialect::Dialect;
use crate::primitive::Primitive;
use crate::syntax::{Node, NodeId};

/// Its contract is read only when it is needed. A prompt, a resource or the owner of instructions is compared as a
/// tool is, and so is one of these too.
#[derive(Clone, Copy)]
pub struct Tool {
    pub primitive: Primitive,
    pub dialect: &'static Dialect,
    /// The list item, map entry or document that is the whole tool, wrapper included.
    pub entry: NodeId,
    /// The mapping that holds its description and parameters.
    pub body: NodeId,
    /// The scalar or key that is its name.
    pub name: NodeId,
    /// The YAML alias through which this copy is reached, else `entry`.
    pub via: NodeId,
    /// What the rest of its file says about how to read it.
    pub convention: Convention,
    /// The provider that it is written for, as the settings spell it.
    pub provider: Option<&'static str>,
}

impl Tool {
    /// Its `strict` flag, true or false, in its body or on its wrapper.
    pub fn strict<'t>(&self, body: Node<'t>) -> Option<Node<'t>> {
        let mut flags = [body, body.tree.node(self.entry)].into_iter().filter_map(|map| map.get("strict"));
        flags.find(|flag| flag.as_bool().is_some())
    }
}
