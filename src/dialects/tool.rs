//! Where a tool stands in its file.

use super::registry::DIALECTS;
use super::shape::{self, Convention};
use super::{Dialect, Spelling};
use crate::syntax::{Node, NodeId};

/// Its contract is read only when it is needed.
#[derive(Clone, Copy)]
pub struct Tool {
    pub dialect: &'static Dialect,
    /// The list item, map entry or document that is the whole tool, wrapper included.
    pub entry: NodeId,
    /// The mapping that holds its description and parameters.
    pub body: NodeId,
    /// The scalar or key that is its name.
    pub name: NodeId,
    /// The alias through which this copy is reached, else `entry`.
    pub via: NodeId,
    /// What the rest of its file says about how to read it.
    pub convention: Convention,
    /// The provider that its wrapper names, as the settings spell it.
    pub provider: Option<&'static str>,
}

impl Tool {
    pub fn new(dialect: &'static Dialect, entry: Node<'_>, body: Node<'_>, name: Node<'_>) -> Self {
        Self {
            dialect,
            entry: entry.id,
            body: body.target().id,
            name: name.id,
            via: entry.id,
            convention: Convention::default(),
            provider: DIALECTS.iter().find_map(|dialect| (dialect.provider)(entry, body.target())),
        }
    }

    /// Its `strict` flag, true or false, in its body or on its wrapper.
    pub fn strict<'t>(&self, body: Node<'t>) -> Option<Node<'t>> {
        let mut flags = [body, body.tree.node(self.entry)].into_iter().filter_map(|map| map.get("strict"));
        flags.find(|flag| flag.as_bool().is_some())
    }

    /// How to write in the parameter `entry`: as it does itself, or else as the file does.
    pub fn spelling(&self, entry: Node<'_>) -> Spelling {
        match self.dialect.own_syntax() {
            Some(_) => self.dialect.spelling,
            None => shape::spelling(self.convention, entry),
        }
    }
}

/// The `name` of a mapping.
pub(super) fn named(entry: Node<'_>) -> Option<Node<'_>> {
    entry.get("name").filter(|name| name.is_scalar() && !name.text().is_empty())
}

/// The key of a mapping.
pub(super) fn keyed(entry: Node<'_>) -> Option<Node<'_>> {
    entry.key().filter(|_| entry.is_map())
}

pub(super) fn described(body: Node<'_>) -> Option<Node<'_>> {
    body.get("description")
}
