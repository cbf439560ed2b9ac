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
    let mut graph: DiGraph<Scoped, ()> = DiGraph::new();
    let mut indexes: FxHashMap<Scoped, NodeIndex> = FxHashMap::default();
    for root in roots.filter(|root| root.holds_ref()) {
        let scoped = Scoped::new(root, root.target().id);
        indexes.entry(scoped).or_insert_with(|| graph.add_node(scoped));
    }
    let mut next = 0;
    while next < graph.node_count() {
        let from = NodeIndex::new(next);
        let Scoped { node, root, .. } = graph[from];
        // A definition counts where it is used, not where it is kept.
        let applied = schemas.node(node).entries().filter(|(key, _)| !DEFINITIONS.contains(key));
        let whole = Some(schemas.node(node)).filter(|node| node.is_scalar()).map(|node| ("", node));
        for (key, value) in applied.chain(whole) {
            let mut link = |reference: Node<'_>| {
                if let Some(target) = schemas.refs.resolve(reference, schemas.node(root)) {
                    let to = *indexes.entry(target).or_insert_with(|| graph.add_node(target));
                    graph.add_edge(from, to, ());
                }
            };
            if is_reference_entry(key, value) { link(value) } else { refs_in(value, &mut link) }
        }
        next += 1;
    }
    let mut sizes = vec![0usize; graph.node_count()];
    // Components come with the ones that they refer to first, and their own sizes are still zero.
    for component in kosaraju_scc(&graph) {
        let own = component.iter().map(|&index| schemas.node(graph[index].node).size());
        let referred = component.iter().flat_map(|&index| graph.neighbors(index)).map(|to| sizes[to.index()]);
        let referred = referred.fold(0, usize::saturating_add);
        if referred > limits::MAX_EXPANDED_NODES {
            let node = schemas.node(graph[component[0]].node);
            return Err(limits::expands_too_far("`$ref`s")
                .at(node.tree.text(), node.span().start)
                .in_file(node.file().path()));
        }
        let size = referred + own.sum::<usize>();
        component.iter().for_each(|index| sizes[index.index()] = size);
    }
    Ok(())
}
