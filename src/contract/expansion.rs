//! The limit on how far `$ref`s may expand.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use super::refs::DEFINITIONS;
use super::{Schemas, Scoped, is_reference_entry, refs_in};
use crate::error::Error;
use crate::limits;
use crate::syntax::Node;

/// Refuses a file in which one of these schemas would pass the limit with its `$ref`s written out.
/// A cycle counts once each time that it is entered.
pub fn check_expansion<'t>(schemas: &'t Schemas, roots: impl Iterator<Item = Node<'t>>) -> Result<(), Error> {
    let graph = reference_graph(schemas, roots);
    let mut sizes = vec![0usize; graph.node_count()];
    // A cycle is one component. Each comes after those that it refers to, while its own size is still zero.
    for component in kosaraju_scc(&graph) {
        let targets = component.iter().flat_map(|&index| graph.neighbors(index));
        let referred = targets.map(|target| sizes[target.index()]).fold(0, usize::saturating_add);
        if referred > limits::MAX_EXPANDED_NODES {
            let node = schemas.node(graph[component[0]].node);
            let error = limits::expands_too_far("`$ref`s");
            return Err(error.at(node.tree.text(), node.span().start).in_file(node.file().path()));
        }
        let written: usize = component.iter().map(|&index| schemas.node(graph[index].node).size()).sum();
        for index in component {
            sizes[index.index()] = written + referred;
        }
    }
    Ok(())
}

/// The schemas that can be reached from `roots`, with an edge for each reference.
fn reference_graph<'t>(schemas: &'t Schemas, roots: impl Iterator<Item = Node<'t>>) -> DiGraph<Scoped, ()> {
    let mut graph = DiGraph::new();
    let mut indexes: FxHashMap<Scoped, NodeIndex> = FxHashMap::default();
    for root in roots.filter(|root| root.holds_ref()) {
        let scoped = Scoped::new(root, root.target().id);
        indexes.entry(scoped).or_insert_with(|| graph.add_node(scoped));
    }
    let mut next = 0;
    while next < graph.node_count() {
        let from = NodeIndex::new(next);
        let Scoped { node, root, .. } = graph[from];
        for reference in applied_references(schemas.node(node)) {
            if let Some(target) = schemas.refs.resolve(reference, schemas.node(root)) {
                let to = *indexes.entry(target).or_insert_with(|| graph.add_node(target));
                graph.add_edge(from, to, ());
            }
        }
        next += 1;
    }
    graph
}

/// The references in a schema, without those in its `$defs`: a definition counts where it is used.
fn applied_references(schema: Node<'_>) -> Vec<Node<'_>> {
    let mut references = Vec::new();
    if schema.is_scalar() {
        refs_in(schema, &mut |reference| references.push(reference));
    }
    for (key, value) in schema.entries() {
        if is_reference_entry(key, value) {
            references.push(value);
        } else if !DEFINITIONS.contains(&key) {
            refs_in(value, &mut |reference| references.push(reference));
        }
    }
    references
}
