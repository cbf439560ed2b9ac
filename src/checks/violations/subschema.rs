//! One schema as it is written. What a loader takes from another file reads as if it stood here.

use std::ops::Range;

use super::keywords::is_placeholder;
use crate::diff::Step;
use crate::syntax::{Node, NodeId};

/// Where a `$ref` leads.
#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    /// To the subschema of the same tool that has this index.
    Inside(usize),
    /// To a URL, or a file that is not read.
    Outside,
    Nothing,
}

/// A `$ref` that no loader replaces, so that the provider is sent it.
#[derive(Clone, Copy)]
pub struct Reference<'t> {
    pub node: Node<'t>,
    pub target: Target,
}

pub struct Subschema<'t> {
    /// Its position among the subschemas of its tool.
    pub index: usize,
    pub node: Node<'t>,
    /// Where the `$ref`s inside `node` start from.
    pub root: NodeId,
    /// What a loader puts in place of its reference, each with its root.
    pub inlined: Vec<(Node<'t>, NodeId)>,
    pub reference: Option<Reference<'t>>,
    pub parent: Option<usize>,
    /// The parent's keyword that leads here. It is empty for a root, and `$defs` for a definition that nothing uses.
    pub via: &'t str,
    /// The step from the parent's value to this one's. `None` where both describe the same value, as in `anyOf`.
    pub step: Option<Step>,
    pub children: Range<usize>,
    pub in_output: bool,
    /// Under `not`, `if` or the like, where a schema tests a value and does not describe one.
    pub in_condition: bool,
}

impl<'t> Subschema<'t> {
    pub fn new(index: usize, node: Node<'t>, root: NodeId) -> Self {
        Self {
            index,
            node,
            root,
            inlined: Vec::new(),
            reference: None,
            parent: None,
            via: "",
            step: None,
            children: 0..0,
            in_output: false,
            in_condition: false,
        }
    }

    /// Its node and those that are inlined into it, each with its root.
    pub fn parts(&self) -> impl Iterator<Item = (Node<'t>, NodeId)> {
        std::iter::once((self.node, self.root)).chain(self.inlined.iter().copied())
    }

    /// The node at the end of the chain of references that a loader follows.
    pub fn content(&self) -> Node<'t> {
        self.inlined.last().map_or(self.node, |&(node, _)| node)
    }

    /// Whether the file shows what the provider is sent.
    pub fn is_known(&self) -> bool {
        (self.content().is_map() && self.reference.is_some()) || !is_placeholder(self.content())
    }

    pub fn is_root(&self) -> bool {
        self.parent.is_none()
    }

    /// The keywords that the provider is sent, those with a null value too.
    pub fn entries(&self) -> impl Iterator<Item = (&'t str, Node<'t>)> {
        let written = self.parts().flat_map(|(part, _)| part.entries());
        written.filter(|&(keyword, value)| keyword != "$ref" || !self.is_replaced_by_loader(value))
    }

    fn is_replaced_by_loader(&self, reference: Node<'t>) -> bool {
        !self.inlined.is_empty() && self.reference.is_none_or(|kept| kept.node != reference)
    }

    pub fn get(&self, keyword: &str) -> Option<Node<'t>> {
        self.parts().find_map(|(part, _)| part.get(keyword))
    }

    /// The keyword's value, unless a loader or a template fills it in.
    pub fn literal(&self, keyword: &str) -> Option<Node<'t>> {
        self.get(keyword).filter(|&value| !is_placeholder(value))
    }

    pub fn has(&self, keyword: &str) -> bool {
        self.get(keyword).is_some()
    }

    pub fn items_of(&self, keyword: &str) -> impl Iterator<Item = Node<'t>> + use<'t> {
        self.get(keyword).into_iter().flat_map(Node::items)
    }

    /// Whether `type` is this name, or a list with it.
    pub fn has_type(&self, name: &str) -> bool {
        let Some(types) = self.get("type") else { return false };
        types.one_or_many().any(|stated| stated.text().eq_ignore_ascii_case(name))
    }

    pub fn is_object(&self) -> bool {
        self.has_type("object") || (!self.has("type") && self.has("properties"))
    }

    /// Its key under `properties`.
    pub fn name(&self) -> &str {
        match &self.step {
            Some(Step::Name(name)) => name,
            _ => "",
        }
    }
}
