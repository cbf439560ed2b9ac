//! Finds what stands in one version of a file at the place of a node of the other.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Kind, Node, NodeId, Tree, canonical};

/// For each child of a collection that has one, its counterpart.
pub type Alignment = FxHashMap<NodeId, NodeId>;

pub struct NodeMatcher<'t> {
    to: &'t Tree,
    alignments: RefCell<FxHashMap<(NodeId, NodeId), Rc<Alignment>>>,
    /// The answers of [`Self::gap_of`], which are found for all children of a collection at once.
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

    /// The child of `to_parent` that is the counterpart of `child`.
    pub fn child(&self, child: Node<'_>, to_parent: Node<'t>) -> Option<Node<'t>> {
        let alignment = self.align(child.parent()?, to_parent);
        alignment.get(&child.id).map(|&id| to_parent.tree.node(id))
    }

    /// For a child with no counterpart: how many children of `to_parent` stand before its place.
    pub fn gap_of(&self, child: Node<'_>, to_parent: Node<'t>) -> usize {
        let mut gaps = self.gaps.borrow_mut();
        if !gaps.contains_key(&child.id)
            && let Some(parent) = child.parent()
        {
            gaps.extend(gaps_of_children(parent, to_parent, &self.align(parent, to_parent)));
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

/// For each child of `from`, how many children of `to` stand before its place.
fn gaps_of_children(from: Node<'_>, to: Node<'_>, alignment: &Alignment) -> Vec<(NodeId, usize)> {
    let to_children: Vec<NodeId> = to.children().map(|child| child.id).collect();
    let paired: FxHashSet<&NodeId> = alignment.values().collect();
    let mut gaps = Vec::new();
    let mut position = 0;
    for child in from.children() {
        gaps.push((child.id, position));
        if let Some(counterpart) = alignment.get(&child.id)
            && let Ok(index) = to_children.binary_search(counterpart)
        {
            position = index + 1;
        } else if to_children.get(position).is_some_and(|id| !paired.contains(id)) {
            // A new child has taken the place of this one.
            position += 1;
        }
    }
    gaps
}

/// What tells a child from its siblings: its key, its value if it is a scalar, or a field such as its `name`.
fn identity(child: Node<'_>) -> Option<String> {
    if let Some(key) = child.key() {
        return Some(key.text().to_owned());
    }
    if child.is_scalar() {
        return Some(canonical(&child.to_value()));
    }
    let wrapped = ["function", "metadata", "toolSpec"].iter().filter_map(|wrapper| child.map(wrapper));
    let name = std::iter::once(child).chain(wrapped).find_map(naming_field)?;
    // MCP Toolbox writes both `kind: tool` and `kind: tools`.
    let kind = child.str("kind").unwrap_or("").trim_end_matches('s');
    Some(format!("{kind}:{}", name.text()))
}

fn naming_field(map: Node<'_>) -> Option<Node<'_>> {
    const KEYS: [&str; 6] = ["name", "value", "const", "$ref", "label", "id"];
    KEYS.iter().filter_map(|key| map.get(key)).find(|value| value.is_scalar())
}

fn align(from: Node<'_>, to: Node<'_>) -> Alignment {
    let mut alignment = Alignment::default();
    if from.kind() != to.kind() {
        return alignment;
    }
    // The only documents of two files are counterparts, unless they are manifests of different things.
    if from.kind() == Kind::Stream
        && let ([a], [b]) = (&from.items().collect::<Vec<_>>()[..], &to.items().collect::<Vec<_>>()[..])
        && (!a.has("kind") || identity(*a) == identity(*b))
    {
        alignment.insert(a.id, b.id);
        return alignment;
    }
    let (from_named, from_nameless) = split_by_identity(from);
    let (to_named, to_nameless) = split_by_identity(to);
    pair_equal_keys(&mut alignment, from_named, to_named);
    if from_nameless.is_empty() || to_nameless.is_empty() {
        return alignment;
    }
    // Of the nameless items, equal ones pair first. The rest pair in order, if each side has as many.
    let with_value = |item: &Node<'_>| (item.id, canonical(&item.to_value()));
    pair_equal_keys(&mut alignment, from_nameless.iter().map(with_value), to_nameless.iter().map(with_value));
    if from_nameless.len() == to_nameless.len() {
        let without_key = |item: &Node<'_>| (item.id, String::new());
        pair_equal_keys(
            &mut alignment,
            from_nameless.iter().map(without_key),
            to_nameless.iter().map(without_key),
        );
    }
    alignment
}

/// The children that have an [`identity`], with it, and those that have none.
fn split_by_identity(collection: Node<'_>) -> (Vec<(NodeId, String)>, Vec<Node<'_>>) {
    let (mut named, mut nameless) = (Vec::new(), Vec::new());
    for child in collection.children() {
        match identity(child) {
            Some(name) => named.push((child.id, name)),
            None => nameless.push(child),
        }
    }
    (named, nameless)
}

/// Pairs, in order, the nodes that have equal keys and no counterpart yet.
fn pair_equal_keys(
    alignment: &mut Alignment,
    from: impl IntoIterator<Item = (NodeId, String)>,
    to: impl IntoIterator<Item = (NodeId, String)>,
) {
    let paired: FxHashSet<NodeId> = alignment.values().copied().collect();
    let mut free: FxHashMap<String, VecDeque<NodeId>> = FxHashMap::default();
    for (id, key) in to {
        if !paired.contains(&id) {
            free.entry(key).or_default().push_back(id);
        }
    }
    for (id, key) in from {
        if !alignment.contains_key(&id)
            && let Some(counterpart) = free.get_mut(&key).and_then(VecDeque::pop_front)
        {
            alignment.insert(id, counterpart);
        }
    }
}
