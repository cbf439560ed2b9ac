//! The graph of schema pairs. It is built and walked without recursion, so that neither a cycle
//! nor a long chain of `$ref`s can overflow the stack.

use std::collections::VecDeque;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Comparison;
use super::differ::SchemaDiffer;
use super::pair_result::{Effects, Pair, PairResult};

#[derive(Default)]
pub(super) struct Graph {
    /// Each pair's position in `results`. The uses of one large definition share a result.
    pub indexes: FxHashMap<Pair, usize>,
    pub results: Vec<PairResult>,
    /// The results that several pairs may share.
    shared: FxHashSet<usize>,
    /// For each result that lies on a cycle, the number of that cycle.
    cycles: FxHashMap<usize, usize>,
    /// The steps of all the paths given out so far.
    pub steps_listed: usize,
}

/// A result that depends on the effects of another.
#[derive(Clone, Copy)]
enum Dependent {
    /// It has the other as a child, and so has all of its effects.
    Parent(usize),
    /// One of its guards watches the other.
    Guard { result: usize, position: usize },
}

/// For two uses of large definitions: the pair of the first uses, and whether the two are written alike.
fn first_uses(comparison: &Comparison, pair: Pair) -> Option<(Pair, bool)> {
    let (old, new) = (comparison.old.schemas.get(pair.old), comparison.new.schemas.get(pair.new));
    let (old, new) = (old.shared.as_ref()?, new.shared.as_ref()?);
    Some((Pair { old: old.first, new: new.first, ..pair }, old.text == new.text))
}

/// Whether what was found at one use of a definition is true of the others too. It is if the edit lies in the
/// definition, and not at the place of this use.
fn holds_for_other_uses(
    comparison: &Comparison,
    pair: Pair,
    result: &PairResult,
    is_written_alike: bool,
) -> bool {
    let (old, new) = (&comparison.old, &comparison.new);
    let (Some(was), Some(is)) = (old.schemas.get(pair.old).node, new.schemas.get(pair.new).node) else {
        return false;
    };
    result.possible_facts().all(|fact| is_written_alike && !fact.touches([old.node(was), new.node(is)]))
}

impl Graph {
    /// Compares every pair that can be reached from `roots`.
    pub fn new(comparison: &Comparison, roots: impl IntoIterator<Item = Pair>) -> Self {
        let mut graph = Self::default();
        let mut shared_results: FxHashMap<Pair, usize> = FxHashMap::default();
        let mut open = VecDeque::from_iter(roots);
        while let Some(pair) = open.pop_front() {
            if graph.indexes.contains_key(&pair) {
                continue;
            }
            let uses = first_uses(comparison, pair);
            if let Some((first, _)) = uses
                && let Some(&index) = shared_results.get(&first)
            {
                graph.indexes.insert(pair, index);
                continue;
            }
            let (result, index) = (SchemaDiffer::compare(comparison, pair), graph.results.len());
            if let Some((first, is_written_alike)) = uses
                && holds_for_other_uses(comparison, pair, &result, is_written_alike)
            {
                shared_results.insert(first, index);
                graph.shared.insert(index);
            }
            open.extend(result.pairs());
            graph.results.push(result);
            graph.indexes.insert(pair, index);
        }
        graph.settle_effects();
        graph.drop_quiet_edges();
        graph.find_cycles();
        graph
    }

    /// Passes effects from children to parents until nothing changes.
    fn settle_effects(&mut self) {
        let mut dependents: Vec<Vec<Dependent>> = vec![Vec::new(); self.results.len()];
        let mut with_drafts = Vec::new();
        for (index, result) in self.results.iter().enumerate() {
            for edge in &result.edges {
                dependents[self.indexes[&edge.to]].push(Dependent::Parent(index));
            }
            for (position, guard) in result.guards.iter().enumerate() {
                for pair in &guard.watched {
                    dependents[self.indexes[pair]].push(Dependent::Guard { result: index, position });
                }
            }
            if let Some(pair) = result.by_draft {
                with_drafts.push((index, self.indexes[&pair]));
            }
        }
        let mut changed: Vec<usize> =
            (0..self.results.len()).filter(|&index| !self.results[index].effects.is_empty()).collect();
        while !changed.is_empty() {
            self.spread_effects(std::mem::take(&mut changed), &dependents);
            for &(index, by_draft) in &with_drafts {
                if self.adopt_break_under_draft(index, by_draft) {
                    changed.push(index);
                }
            }
        }
    }

    /// Gives each pair the effects of all that is inside it, and fires the guards that they trip.
    fn spread_effects(&mut self, mut changed: Vec<usize>, dependents: &[Vec<Dependent>]) {
        while let Some(index) = changed.pop() {
            let effects = self.results[index].effects;
            for &dependent in &dependents[index] {
                let (Dependent::Parent(outer) | Dependent::Guard { result: outer, .. }) = dependent;
                let result = &mut self.results[outer];
                let before = result.effects;
                match dependent {
                    Dependent::Parent(_) => result.effects |= effects,
                    Dependent::Guard { position, .. } => result.trip(position, effects),
                }
                if result.effects != before {
                    changed.push(outer);
                }
            }
        }
    }

    /// A schema is compared with all of its keywords, and again without those that its `$schema` ignores. If only
    /// the second result shows a break, its facts are copied to the first. Returns whether that has new effects.
    fn adopt_break_under_draft(&mut self, index: usize, by_draft: usize) -> bool {
        let (before, strict) = (self.results[index].effects, &self.results[by_draft]);
        let mut effects = strict.effects;
        if (effects - before).meets(strict.harm()) {
            let (facts, edges) = (strict.facts.clone(), strict.edges.clone());
            self.results[index].facts.extend(facts);
            self.results[index].edges.extend(edges);
        } else {
            effects -= Effects::REPORTS;
        }
        self.results[index].effects |= effects;
        !before.contains(effects)
    }

    /// Removes the edges that lead to nothing to report, so that the walk does not follow them.
    fn drop_quiet_edges(&mut self) {
        let reports: Vec<bool> =
            self.results.iter().map(|result| result.effects.meets(Effects::REPORTS)).collect();
        for result in &mut self.results {
            result.edges.retain(|edge| reports[self.indexes[&edge.to]]);
        }
    }

    fn find_cycles(&mut self) {
        let mut links: DiGraph<(), ()> = DiGraph::with_capacity(self.results.len(), self.results.len());
        for _ in &self.results {
            links.add_node(());
        }
        for (index, found) in self.results.iter().enumerate() {
            for edge in &found.edges {
                links.add_edge(NodeIndex::new(index), NodeIndex::new(self.indexes[&edge.to]), ());
            }
        }
        for (number, component) in kosaraju_scc(&links).into_iter().enumerate() {
            if component.len() > 1 || links.contains_edge(component[0], component[0]) {
                self.cycles.extend(component.iter().map(|index| (index.index(), number)));
            }
        }
    }

    /// Whether the step from one result to another lands on a cycle. A shared result also stands for the uses that
    /// only lead into its cycle, so it counts only when it is reached from that cycle.
    pub fn is_on_cycle(&self, from: Option<usize>, to: usize) -> bool {
        let Some(cycle) = self.cycles.get(&to) else { return false };
        !self.shared.contains(&to) || from.and_then(|from| self.cycles.get(&from)) == Some(cycle)
    }
}
