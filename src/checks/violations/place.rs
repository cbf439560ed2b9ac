//! One written schema. What a loader takes from another file reads as if it stood here.

use std::ops::Range;

use super::keywords::is_placeholder;
use crate::diff::Step;
use crate::syntax::{Node, NodeId};

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    /// A place of the same outline.
    Inside(usize),
    /// A URL, or a file that is not read.
    Outside,
    Nothing,
}

/// A `$ref` that no loader replaces.
#[derive(Clone, Copy)]
pub struct Reference<'t> {
    pub node: Node<'t>,
    pub target: Target,
}

impl Reference<'_> {
    pub fn inside(self) -> Option<usize> {
        match self.target {
            Target::Inside(index) => Some(index),
            Target::Outside | Target::Nothing => None,
        }
    }
}

pub struct Place<'t> {
    pub node: Node<'t>,
    /// Where the `$ref`s inside `node` start from.
    pub root: NodeId,
    /// What a loader puts in place of its reference, each with its root.
    pub inlined: Vec<(Node<'t>, NodeId)>,
    pub reference: Option<Reference<'t>>,
    pub parent: Option<usize>,
    /// The parent's keyword that leads here: `$defs` for a definition that nothing uses.
    pub via: &'t str,
    pub step: Option<Step>,
    pub children: Range<usize>,
    pub in_output: bool,
    /// Under `not`, `if` or the like, where a schema tests a value and does not describe one.
    pub in_condition: bool,
}

impl<'t> Place<'t> {
    pub fn new(node: Node<'t>, root: NodeId) -> Self {
        Self {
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

    pub fn parts(&self) -> impl Iterator<Item = (Node<'t>, NodeId)> {
        std::iter::once((self.node, self.root)).chain(self.inlined.iter().copied())
    }

    /// The node that says the most: the last that a loader takes.
    pub fn content(&self) -> Node<'t> {
        self.inlined.last().map_or(self.node, |part| part.0)
    }

    /// Whether the file shows what the provider is sent.
    pub fn is_known(&self) -> bool {
        self.content().is_map() && self.reference.is_some() || !is_placeholder(self.content())
    }

    /// The keywords that the provider is sent, those with a null value too.
    pub fn entries(&self) -> impl Iterator<Item = (&'t str, Node<'t>)> {
        let is_sent = |key: &str, value: Node<'t>| {
            key != "$ref" || self.inlined.is_empty() || self.reference.is_some_and(|own| own.node == value)
        };
        self.parts().flat_map(|(part, _)| part.entries()).filter(move |&(key, value)| is_sent(key, value))
    }

    pub fn get(&self, keyword: &str) -> Option<Node<'t>> {
        self.parts().find_map(|(part, _)| part.get(keyword))
    }

    pub fn has(&self, keyword: &str) -> bool {
        self.get(keyword).is_some()
    }

    pub fn items_of(&self, keyword: &str) -> impl Iterator<Item = Node<'t>> + use<'t> {
        self.get(keyword).into_iter().flat_map(Node::items)
    }

    /// Whether `type` is this name, or a list with it.
    pub fn has_type(&self, name: &str) -> bool {
        self.get("type")
            .is_some_and(|types| types.one_or_many().any(|own| own.text().eq_ignore_ascii_case(name)))
    }

    pub fn is_object(&self) -> bool {
        self.has_type("object") || !self.has("type") && self.has("properties")
    }

    /// Its key under `properties`.
    pub fn name(&self) -> &str {
        match &self.step {
            Some(Step::Name(name)) => name,
            _ => "",
        }
    }
}
