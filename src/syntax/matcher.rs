//! Finds what stands in one version of a file at the place of a node of the other.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Kind, Node, NodeId, Tree, canonical};

/// For each child of a collection that has one, its counterpart.
pub type Alignment = FxHashMap<NodeId, NodeId>;

pub struct NodeMatcher<'t> {
    to: &'t Tree,
    alignments: RefCell<FxHashMap<(NodeId, NodeId), Rc<Alignment>>>,
    /// For the children of the collections that were asked about.
    gaps: RefCell<FxHashMap<NodeId, usize>>,
}

impl<'t> NodeMatcher<'t> {
    /// Matches nodes of some other tree with those of `to`.
    pub fn new(to: &'t Tree) -> Self {
        Self { to, alignments: RefCell::default(), gaps: RefCell::default() }
    }

    /// Pairs the children of two collections: entries by key, items by name or value.
    pub fn align(&self, from: Node<'_>, to: Node<'t>) -> Rc<Alignment> {
        let (from, to) = (from.target(), to.target());
        let mut alignments = self.alignments.borrow_mut();
        alignments.entry((from.id, to.id)).or_insert_with(|| Rc::new(align(from, to))).clone()
    }

    pub fn child(&self, child: Node<'_>, to_parent: Node<'t>) -> Option<Node<'t>> {
        let alignment = self.align(child.parent()?, to_parent);
        alignment.get(&child.id).map(|&id| to_parent.tree.node(id))
    }

    /// For a child with no counterpart: how many children of `to_parent` stand before its place.
    pub fn gap_of(&self, child: Node<'_>, to_parent: Node<'t>) -> usize {
        let mut gaps = self.gaps.borrow_mut();
        if let Some(parent) = child.parent().filter(|_| !gaps.contains_key(&child.id)) {
            let (alignment, children) =
                (self.align(parent, to_parent), Vec::from_iter(to_parent.children().map(|own| own.id)));
            let taken = rustc_hash::FxHashSet::from_iter(alignment.values());
            let mut position = 0;
            for own in parent.children() {
                gaps.insert(own.id, position);
                match alignment.get(&own.id).and_then(|id| children.binary_search(id).ok()) {
                    Some(kept) => position = kept + 1,
                    // A new child at this place stands for it.
                    None => {
                        position += usize::from(children.get(position).is_some_and(|id| !taken.contains(id)))
                    }
                }
            }
        }
        gaps.get(&child.id).copied().unwrap_or(0)
    }

    /// The counterpart of `node`, found from the nearest of the `known` pairs that holds it.
    pub fn find(&self, node: Node<'_>, known: &[(NodeId, NodeId)]) -> Option<Node<'t>> {
        if let Some(&(_, counterpart)) = known.iter().find(|pair| pair.0 == node.id) {
            return Some(self.to.node(counterpart));
        }
        match node.parent() {
            None => Some(self.to.stream()),
            Some(parent) => self.child(node, self.find(parent, known)?),
        }
    }
}

/// What tells an item from its siblings, if anything does.
fn identity(child: Node<'_>) -> Option<String> {
    if let Some(key) = child.key() {
        return Some(key.text().to_owned());
    }
    if !child.is_map() {
        return child.is_scalar().then(|| canonical(&child.to_value()));
    }
    let holders = ["function", "metadata", "toolSpec"].iter().filter_map(|wrapper| child.map(wrapper));
    let name = std::iter::once(child).chain(holders).find_map(|holder| {
        ["name", "value", "const", "$ref", "label", "id"]
            .iter()
            .find_map(|key| holder.get(key).filter(|v| v.is_scalar()))
    })?;
    Some([child.str("kind").unwrap_or("").trim_end_matches('s'), ":", name.text()].concat())
}

fn align(from: Node<'_>, to: Node<'_>) -> Alignment {
    if from.kind() != to.kind() {
        return Alignment::default();
    }
    if from.kind() == Kind::Stream
        && let ([a], [b]) = (&from.items().collect::<Vec<_>>()[..], &to.items().collect::<Vec<_>>()[..])
        && !(a.has("kind") && identity(*a) != identity(*b))
    {
        return Alignment::from_iter([(a.id, b.id)]);
    }
    let mut alignment = Alignment::default();
    let mut pair_by = |sides: &[Vec<(Node<'_>, Option<String>)>; 2]| {
        let taken: rustc_hash::FxHashSet<NodeId> = alignment.values().copied().collect();
        let mut free: FxHashMap<&String, VecDeque<NodeId>> = FxHashMap::default();
        for (child, key) in sides[1].iter().filter(|(child, _)| !taken.contains(&child.id)) {
            key.iter().for_each(|key| free.entry(key).or_default().push_back(child.id));
        }
        for (child, key) in &sides[0] {
            if let Entry::Vacant(slot) = alignment.entry(child.id)
                && let Some(counterpart) = key.as_ref().and_then(|key| free.get_mut(key)?.pop_front())
            {
                slot.insert(counterpart);
            }
        }
    };
    let mut sides =
        [from, to].map(|side| Vec::from_iter(side.children().map(|child| (child, identity(child)))));
    pair_by(&sides);
    // Nameless items: equal ones first, and the rest in order if as many are left on each side.
    sides.iter_mut().for_each(|side| side.retain(|(_, key)| key.is_none()));
    if !sides.iter().any(Vec::is_empty) {
        sides.iter_mut().flatten().for_each(|(child, key)| *key = Some(canonical(&child.to_value())));
        pair_by(&sides);
    }
    if sides[0].len() == sides[1].len() {
        sides.iter_mut().flatten().for_each(|(_, key)| *key = Some(String::new()));
        pair_by(&sides);
    }
    alignment
}
