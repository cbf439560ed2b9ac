//! Every place in a tool at which a JSON Schema is written. Nothing here recurses, so that a long chain
//! of `$ref`s cannot overflow the stack.

use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::keywords::{self, Holds, is_placeholder};
use super::place::{Place, Reference, Target};
use crate::contract::{Refs, Scoped, Unresolved, is_reference, split_reference};
use crate::diff::Step;
use crate::syntax::{Node, NodeId};

/// A chain of references to other files is taken in place up to this length.
const MAX_INLINED: usize = 16;
/// A parameter's path is cut to its last steps.
const MAX_STEPS: usize = 128;

#[derive(Default)]
pub struct Outline<'t> {
    /// Each after its parent. A schema that is used twice has its children once.
    pub places: Vec<Place<'t>>,
    pub input: Option<usize>,
    pub output: Option<usize>,
}

struct Walk<'o, 't> {
    refs: &'t Refs,
    places: &'o mut Vec<Place<'t>>,
    root: usize,
    by_node: FxHashMap<NodeId, usize>,
    /// The children of each mapping that has been walked.
    walked: FxHashMap<NodeId, Range<usize>>,
    references: VecDeque<(usize, Scoped)>,
    definitions: VecDeque<(usize, Node<'t>, NodeId)>,
}

impl<'t> Outline<'t> {
    pub fn new(refs: &'t Refs, input: Option<Node<'t>>, output: Option<Node<'t>>) -> Self {
        let mut places = Vec::new();
        let [input, output] = [(input, false), (output, true)].map(|(node, in_output)| {
            let (node, root) = (node?, places.len());
            places.push(Place { in_output, ..Place::new(node, node.target().id) });
            let walk = Walk {
                refs,
                places: &mut places,
                root,
                by_node: FxHashMap::from_iter([(node.target().id, root)]),
                walked: FxHashMap::default(),
                references: VecDeque::new(),
                definitions: VecDeque::new(),
            };
            walk.run();
            Some(root)
        });
        Self { places, input, output }
    }

    /// The places of the input, or of the output, whose content is known.
    pub fn of(&self, in_output: bool) -> impl Iterator<Item = (usize, &Place<'t>)> {
        self.places
            .iter()
            .enumerate()
            .filter(move |(_, place)| place.in_output == in_output && place.is_known())
    }

    /// The entries of a place's `properties`.
    pub fn properties(&self, index: usize) -> impl Iterator<Item = (usize, &Place<'t>)> {
        let children = self.places[index].children.clone().map(|child| (child, &self.places[child]));
        children.filter(|(_, child)| child.via == "properties")
    }

    /// The places that a value at this one is held to next.
    pub fn successors(&self, index: usize) -> impl Iterator<Item = usize> + use<> {
        let place = &self.places[index];
        place.children.clone().chain(place.reference.and_then(Reference::inside))
    }

    /// The place, its parent, and so on up to the root.
    pub fn way_up(&self, index: usize) -> impl Iterator<Item = &Place<'t>> {
        std::iter::successors(Some(&self.places[index]), |place| Some(&self.places[place.parent?]))
    }

    pub fn steps(&self, index: usize, names: &FxHashMap<NodeId, &str>) -> Vec<Step> {
        let named = |place: &Place<'t>| names.get(&place.node.id).map(|&name| Step::Name(name.to_owned()));
        let mut steps = Vec::from_iter(
            self.way_up(index).filter_map(|place| named(place).or(place.step.clone())).take(MAX_STEPS),
        );
        steps.reverse();
        steps
    }

    /// Walks the input depth first. Gives the places that lead back into the way to them, and the most
    /// objects on one way below the root.
    pub fn cycles_and_levels(&self) -> (Vec<usize>, usize) {
        let Some(root) = self.input else { return Default::default() };
        let (mut is_entered, mut levels) = (vec![false; self.places.len()], vec![None; self.places.len()]);
        let (mut open, mut closing) = (vec![(root, self.successors(root))], Vec::new());
        is_entered[root] = true;
        while let Some((index, successors)) = open.last_mut() {
            let index = *index;
            match successors.next() {
                Some(next) if !std::mem::replace(&mut is_entered[next], true) => {
                    open.push((next, self.successors(next)));
                }
                Some(next) => closing.extend(levels[next].is_none().then_some(index)),
                None => {
                    let below = self.successors(index).filter_map(|next| levels[next]).max().unwrap_or(0);
                    levels[index] =
                        Some(below + usize::from(index != root && self.places[index].is_object()));
                    open.pop();
                }
            }
        }
        closing.dedup();
        (closing, levels[root].unwrap_or(0))
    }
}

impl<'t> Walk<'_, 't> {
    /// What is written in place comes first, so that it is named by its own path and not by a `$ref` to it.
    fn run(mut self) {
        let mut next = self.root;
        loop {
            if next < self.places.len() {
                self.resolve(next);
                self.expand(next);
                next += 1;
            } else if let Some((from, target)) = self.references.pop_front() {
                let known = self.by_node.get(&target.node).copied();
                let to = known
                    .unwrap_or_else(|| self.push(from, "$ref", None, self.node(target.node), target.root));
                self.places[from]
                    .reference
                    .iter_mut()
                    .for_each(|reference| reference.target = Target::Inside(to));
            } else if let Some((holder, node, root)) = self.definitions.pop_front() {
                if !self.by_node.contains_key(&node.id) {
                    let name = format!("{}.{}", node.parent().map_or("", Node::key_text), node.key_text());
                    self.push(holder, "$defs", Some(Step::Name(name)), node, root);
                }
            } else {
                return;
            }
        }
    }

    fn node(&self, id: NodeId) -> Node<'t> {
        self.refs.links.node(id)
    }

    fn push(
        &mut self,
        parent: usize,
        via: &'t str,
        step: Option<Step>,
        node: Node<'t>,
        root: NodeId,
    ) -> usize {
        let (index, outer) = (self.places.len(), &self.places[parent]);
        let (in_output, in_condition) =
            (outer.in_output, outer.in_condition || keywords::CONDITIONS.contains(&via));
        self.places.push(Place {
            parent: Some(parent),
            via,
            step,
            in_output,
            in_condition,
            ..Place::new(node, root)
        });
        self.by_node.entry(node.id).or_insert(index);
        index
    }

    /// Whether the provider is sent the target with the `$ref`. A loader has to put any other in place.
    fn is_sent_along(&self, reference: Node<'t>, target: Node<'t>) -> bool {
        let first = split_reference(reference.text()).1.split('/').nth(1);
        let holds =
            |root: Node<'t>| target.is_inside(root.target()) || first.is_some_and(|key| root.has(key));
        reference.file() == target.file()
            && !is_reference(reference)
            && self.places[self.root].parts().any(|(root, _)| root.file() == target.file() && holds(root))
    }

    fn resolve(&mut self, index: usize) {
        let (mut part, mut root) = (self.places[index].node, self.places[index].root);
        while let Some(node) = keywords::reference_in(part) {
            let found = self.refs.locate(node, self.node(root));
            let target = match found.map(|found| (found, self.node(found.node))) {
                Err(Unresolved::Dangling) => Target::Nothing,
                Ok((_, target)) if !keywords::is_schema(target) => Target::Nothing,
                Ok((found, target)) if self.is_sent_along(node, target) => {
                    self.references.push_back((index, found));
                    Target::Inside(index)
                }
                Ok((found, target)) if self.places[index].inlined.len() < MAX_INLINED => {
                    (part, root) = (target, found.root);
                    self.places[index].inlined.push((part, root));
                    if index == self.root {
                        self.by_node.insert(part.id, index);
                    }
                    continue;
                }
                _ => Target::Outside,
            };
            self.places[index].reference = Some(Reference { node, target });
            return;
        }
    }

    fn expand(&mut self, index: usize) {
        let has_schemas = |part: Node<'t>| {
            part.entries().any(|(key, _)| keywords::holds(key).is_some_and(Holds::is_schemas))
        };
        let parts = Vec::from_iter(self.places[index].parts().filter(|(part, _)| has_schemas(*part)));
        let Some(first) = parts.first().map(|(part, _)| part.target().id) else { return };
        if let Some(children) = self.walked.get(&first) {
            self.places[index].children = children.clone();
            return;
        }
        let start = self.places.len();
        for (part, root) in parts {
            part.entries().for_each(|(keyword, value)| self.take_keyword(index, keyword, value, root));
        }
        self.places[index].children = start..self.places.len();
        self.walked.insert(first, start..self.places.len());
    }

    fn take_keyword(&mut self, index: usize, keyword: &'t str, value: Node<'t>, root: NodeId) {
        let Some(holds) = keywords::holds(keyword).filter(|holds| holds.is_schemas()) else { return };
        if matches!(holds, Holds::Schema | Holds::Items) && keywords::is_schema(value) {
            self.push(index, keyword, keywords::step_into(keyword), value, root);
            return;
        }
        let (value, root) = self.refs.in_place(value, root);
        if is_placeholder(value) {
            return;
        }
        match holds {
            Holds::SchemaList | Holds::Items => {
                for (position, item) in value.items().enumerate() {
                    let step = matches!(keyword, "items" | "prefixItems").then_some(Step::Index(position));
                    self.push(index, keyword, step, item, root);
                }
            }
            Holds::Definitions => {
                self.definitions.extend(value.entries().map(|(_, node)| (index, node, root)))
            }
            Holds::SchemaMap => {
                for (name, node) in
                    value.entries().filter(|(_, node)| keyword != "dependencies" || !node.is_list())
                {
                    let step = (keyword == "properties").then(|| Step::Name(name.to_owned()));
                    self.push(index, keyword, step.or(keywords::step_into(keyword)), node, root);
                }
            }
            _ => {}
        }
    }
}
