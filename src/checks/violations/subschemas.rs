//! Every JSON Schema that is written in a tool. Nothing here recurses, so that a long chain of `$ref`s cannot
//! overflow the stack.

use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::keywords::{self, ValueKind, is_placeholder};
use super::subschema::{Reference, Subschema, Target};
use crate::contract::{Refs, Scoped, Unresolved, is_reference, split_reference};
use crate::diff::Step;
use crate::syntax::{Node, NodeId};

/// A chain of references to other files is inlined up to this length.
const MAX_INLINED: usize = 16;
/// A parameter's path is cut to its last steps.
const MAX_STEPS: usize = 128;

pub struct Subschemas<'t> {
    /// Each comes after its parent. A schema that is used twice has its children once.
    pub all: Vec<Subschema<'t>>,
    /// The index of the input's root.
    pub input: Option<usize>,
    /// The index of the output's root.
    pub output: Option<usize>,
}

/// How deep the input goes.
#[derive(Default)]
pub struct Nesting {
    /// The subschemas that lead back to one of the schemas around them.
    pub recursive: Vec<usize>,
    /// The most objects on one path below the root.
    pub levels: usize,
}

impl<'t> Subschemas<'t> {
    pub fn new(refs: &'t Refs, input: Option<Node<'t>>, output: Option<Node<'t>>) -> Self {
        let mut all = Vec::new();
        let input = input.map(|root| Collector::collect(refs, &mut all, root, false));
        let output = output.map(|root| Collector::collect(refs, &mut all, root, true));
        Self { all, input, output }
    }

    /// The subschemas of the input whose content is known.
    pub fn of_input(&self) -> impl Iterator<Item = &Subschema<'t>> {
        self.of(false)
    }

    /// The subschemas of the input, or of the output, whose content is known.
    pub fn of(&self, in_output: bool) -> impl Iterator<Item = &Subschema<'t>> {
        self.all.iter().filter(move |schema| schema.in_output == in_output && schema.is_known())
    }

    /// The entries of a schema's `properties`.
    pub fn properties(&self, object: &Subschema<'t>) -> impl Iterator<Item = &Subschema<'t>> {
        self.all[object.children.clone()].iter().filter(|child| child.via == "properties")
    }

    /// The properties that the object's `required` does not list. None, if a template fills `required` in.
    pub fn optional_properties(&self, object: &Subschema<'t>) -> Vec<&Subschema<'t>> {
        if object.get("required").is_some_and(is_placeholder) {
            return Vec::new();
        }
        let required: FxHashSet<&str> = object.items_of("required").map(Node::text).collect();
        self.properties(object).filter(|property| !required.contains(property.name())).collect()
    }

    /// The children of a subschema, and the target of its `$ref`.
    pub fn successors(&self, index: usize) -> impl Iterator<Item = usize> + use<> {
        let schema = &self.all[index];
        let target = match schema.reference {
            Some(Reference { target: Target::Inside(target), .. }) => Some(target),
            _ => None,
        };
        schema.children.clone().chain(target)
    }

    /// The subschema, its parent, and so on up to the root.
    pub fn up_from(&self, index: usize) -> impl Iterator<Item = &Subschema<'t>> {
        std::iter::successors(Some(&self.all[index]), |schema| Some(&self.all[schema.parent?]))
    }

    /// A parameter that is in `names` goes by the name that it has there.
    pub fn path_to(&self, index: usize, names: &FxHashMap<NodeId, &str>) -> Vec<Step> {
        let steps = self.up_from(index).filter_map(|schema| match names.get(&schema.node.id) {
            Some(&name) => Some(Step::Name(name.to_owned())),
            None => schema.step.clone(),
        });
        let mut steps: Vec<Step> = steps.take(MAX_STEPS).collect();
        steps.reverse();
        steps
    }

    /// Walks the input depth first.
    pub fn nesting(&self) -> Nesting {
        let Some(root) = self.input else { return Nesting::default() };
        let mut is_entered = vec![false; self.all.len()];
        // The levels at and below each subschema, once the walk has left it.
        let mut levels: Vec<Option<usize>> = vec![None; self.all.len()];
        let mut recursive = Vec::new();
        let mut stack = vec![(root, self.successors(root))];
        is_entered[root] = true;
        while let Some((index, successors)) = stack.last_mut() {
            let index = *index;
            let Some(next) = successors.next() else {
                let below = self.successors(index).filter_map(|next| levels[next]).max().unwrap_or(0);
                levels[index] = Some(below + usize::from(index != root && self.all[index].is_object()));
                stack.pop();
                continue;
            };
            if !is_entered[next] {
                is_entered[next] = true;
                stack.push((next, self.successors(next)));
            } else if levels[next].is_none() {
                recursive.push(index);
            }
        }
        recursive.dedup();
        Nesting { recursive, levels: levels[root].unwrap_or(0) }
    }
}

/// Collects the subschemas below one root, breadth first.
struct Collector<'c, 't> {
    refs: &'t Refs,
    all: &'c mut Vec<Subschema<'t>>,
    root: usize,
    index_of: FxHashMap<NodeId, usize>,
    /// The children of each mapping that has been expanded.
    expanded: FxHashMap<NodeId, Range<usize>>,
    /// Waiting: each subschema that has a `$ref`, with the target.
    references: VecDeque<(usize, Scoped)>,
    /// Waiting: each entry of a `$defs`, with the subschema that holds it and its root.
    definitions: VecDeque<(usize, Node<'t>, NodeId)>,
}

impl<'c, 't> Collector<'c, 't> {
    /// Appends to `all`, and returns the index of the root.
    fn collect(refs: &'t Refs, all: &'c mut Vec<Subschema<'t>>, node: Node<'t>, in_output: bool) -> usize {
        let root = all.len();
        all.push(Subschema { in_output, ..Subschema::new(root, node, node.target().id) });
        let mut collector = Self {
            refs,
            all,
            root,
            index_of: FxHashMap::from_iter([(node.target().id, root)]),
            expanded: FxHashMap::default(),
            references: VecDeque::new(),
            definitions: VecDeque::new(),
        };
        collector.run();
        root
    }

    /// What is written in place comes first, so that it is named by its own path and not by a `$ref` to it.
    fn run(&mut self) {
        let mut next = self.root;
        loop {
            if next < self.all.len() {
                self.resolve(next);
                self.expand(next);
                next += 1;
            } else if let Some((from, target)) = self.references.pop_front() {
                self.link(from, target);
            } else if let Some((holder, node, root)) = self.definitions.pop_front() {
                if !self.index_of.contains_key(&node.id) {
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
        let index = self.all.len();
        let in_output = self.all[parent].in_output;
        let in_condition = self.all[parent].in_condition || keywords::CONDITIONS.contains(&via);
        self.all.push(Subschema {
            parent: Some(parent),
            via,
            step,
            in_output,
            in_condition,
            ..Subschema::new(index, node, root)
        });
        self.index_of.entry(node.id).or_insert(index);
        index
    }

    /// Points the `$ref` of the subschema `from` at its target, which is added if it is new.
    fn link(&mut self, from: usize, target: Scoped) {
        let to = match self.index_of.get(&target.node) {
            Some(&known) => known,
            None => self.push(from, "$ref", None, self.node(target.node), target.root),
        };
        if let Some(reference) = &mut self.all[from].reference {
            reference.target = Target::Inside(to);
        }
    }

    /// Whether the provider is sent the target with the `$ref`. A loader has to inline any other.
    fn is_sent_along(&self, reference: Node<'t>, target: Node<'t>) -> bool {
        if reference.file() != target.file() || is_reference(reference) {
            return false;
        }
        let first_key = split_reference(reference.text()).1.split('/').nth(1);
        self.all[self.root].parts().any(|(root, _)| {
            root.file() == target.file()
                && (target.is_inside(root.target()) || first_key.is_some_and(|key| root.has(key)))
        })
    }

    /// Inlines what a loader would, and notes the `$ref` that is left.
    fn resolve(&mut self, index: usize) {
        let (mut part, mut root) = (self.all[index].node, self.all[index].root);
        while let Some(reference) = keywords::reference_in(part) {
            let found = match self.refs.locate(reference, self.node(root)) {
                Ok(found) => found,
                Err(Unresolved::Dangling) => return self.keep_reference(index, reference, Target::Nothing),
                Err(_) => return self.keep_reference(index, reference, Target::Outside),
            };
            let target = self.node(found.node);
            if !keywords::is_schema(target) {
                return self.keep_reference(index, reference, Target::Nothing);
            }
            if self.is_sent_along(reference, target) {
                // `link` puts the target's index in place of this one.
                self.references.push_back((index, found));
                return self.keep_reference(index, reference, Target::Inside(index));
            }
            if self.all[index].inlined.len() >= MAX_INLINED {
                return self.keep_reference(index, reference, Target::Outside);
            }
            (part, root) = (target, found.root);
            self.all[index].inlined.push((part, root));
            if index == self.root {
                self.index_of.insert(part.id, index);
            }
        }
    }

    fn keep_reference(&mut self, index: usize, node: Node<'t>, target: Target) {
        self.all[index].reference = Some(Reference { node, target });
    }

    /// Adds the children of a subschema.
    fn expand(&mut self, index: usize) {
        let parts: Vec<_> = self.all[index].parts().filter(|&(part, _)| has_subschemas(part)).collect();
        let Some(first) = parts.first().map(|(part, _)| part.target().id) else { return };
        if let Some(children) = self.expanded.get(&first) {
            self.all[index].children = children.clone();
            return;
        }
        let start = self.all.len();
        for (part, root) in parts {
            for (keyword, value) in part.entries() {
                self.expand_keyword(index, keyword, value, root);
            }
        }
        self.all[index].children = start..self.all.len();
        self.expanded.insert(first, start..self.all.len());
    }

    fn expand_keyword(&mut self, index: usize, keyword: &'t str, value: Node<'t>, root: NodeId) {
        let Some(kind) = ValueKind::of(keyword).filter(|kind| kind.holds_schemas()) else { return };
        if matches!(kind, ValueKind::Schema | ValueKind::Items) && keywords::is_schema(value) {
            self.push(index, keyword, keywords::step_into(keyword), value, root);
            return;
        }
        let (value, root) = self.refs.in_place(value, root);
        if is_placeholder(value) {
            return;
        }
        match kind {
            ValueKind::SchemaList | ValueKind::Items => {
                let is_tuple = matches!(keyword, "items" | "prefixItems");
                for (position, item) in value.items().enumerate() {
                    self.push(index, keyword, is_tuple.then_some(Step::Index(position)), item, root);
                }
            }
            ValueKind::Definitions => {
                self.definitions.extend(value.entries().map(|(_, node)| (index, node, root)));
            }
            ValueKind::SchemaMap => {
                for (name, node) in value.entries() {
                    // Draft 7's `dependencies` also holds lists of names.
                    if keyword == "dependencies" && node.is_list() {
                        continue;
                    }
                    let step = match keyword {
                        "properties" => Some(Step::Name(name.to_owned())),
                        _ => keywords::step_into(keyword),
                    };
                    self.push(index, keyword, step, node, root);
                }
            }
            _ => {}
        }
    }
}

fn has_subschemas(schema: Node<'_>) -> bool {
    schema.entries().any(|(keyword, _)| ValueKind::of(keyword).is_some_and(ValueKind::holds_schemas))
}
