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
    /// Where each pair's findings are. The uses of one large definition share theirs.
    pub indexes: FxHashMap<Pair, usize>,
    pub findings: Vec<PairResult>,
    shared: FxHashSet<usize>,
    /// For the findings that lie on a cycle, its number.
    cycles: FxHashMap<usize, usize>,
    /// The steps of all the paths given out so far.
    pub steps_listed: usize,
}

/// Who takes on a pair's effects: its parent, or the parent's guard at this position.
type User = (usize, Option<usize>);

/// For two uses of large definitions: the pair of the first uses, and whether the two are written alike.
fn first_uses(comparison: &Comparison, pair: Pair) -> Option<(Pair, bool)> {
    let (old, new) = (comparison.old.schemas.get(pair.old), comparison.new.schemas.get(pair.new));
    let (old, new) = (old.shared.as_ref()?, new.shared.as_ref()?);
    Some((Pair { old: old.first, new: new.first, ..pair }, old.text == new.text))
}

/// Whether what was found at one use of a definition is as true of the others.
fn holds_for_other_uses(
    comparison: &Comparison,
    pair: Pair,
    found: &PairResult,
    is_written_alike: bool,
) -> bool {
    let (old, new) = (&comparison.old, &comparison.new);
    let (Some(was), Some(is)) = (old.schemas.get(pair.old).node, new.schemas.get(pair.new).node) else {
        return false;
    };
    found.possible_facts().all(|fact| is_written_alike && !fact.touches([old.node(was), new.node(is)]))
}

impl Graph {
    /// Compares every pair that can be reached from `roots`.
    pub fn new(comparison: &Comparison, roots: impl IntoIterator<Item = Pair>) -> Self {
        let mut graph = Self::default();
        let mut by_first_uses = FxHashMap::default();
        let mut open = VecDeque::from_iter(roots);
        while let Some(pair) = open.pop_front() {
            if graph.indexes.contains_key(&pair) {
                continue;
            }
            let uses = first_uses(comparison, pair);
            let index = uses.and_then(|(first, _)| by_first_uses.get(&first).copied()).unwrap_or_else(|| {
                let (found, index) = (SchemaDiffer::compare(comparison, pair), graph.findings.len());
                if let Some((first, _)) =
                    uses.filter(|&(_, alike)| holds_for_other_uses(comparison, pair, &found, alike))
                {
                    by_first_uses.insert(first, index);
                    graph.shared.insert(index);
                }
                open.extend(found.pairs());
                graph.findings.push(found);
                index
            });
            graph.indexes.insert(pair, index);
        }
        graph.settle_effects();
        graph.drop_quiet_edges();
        graph.find_cycles();
        graph
    }

    fn settle_effects(&mut self) {
        let mut users: Vec<Vec<User>> = vec![Vec::new(); self.findings.len()];
        let mut drafts = Vec::new();
        for (index, found) in self.findings.iter().enumerate() {
            found.edges.iter().for_each(|edge| users[self.indexes[&edge.to]].push((index, None)));
            for (position, guard) in found.guards.iter().enumerate() {
                guard.watched.iter().for_each(|pair| users[self.indexes[pair]].push((index, Some(position))));
            }
            drafts.extend(found.by_draft.map(|pair| (index, self.indexes[&pair])));
        }
        let mut changed: Vec<usize> =
            (0..self.findings.len()).filter(|&index| !self.findings[index].effects.is_empty()).collect();
        while !changed.is_empty() {
            self.spread_effects(changed, &users);
            changed = drafts
                .iter()
                .filter(|&&(own, by_draft)| self.adopt(own, by_draft))
                .map(|pair| pair.0)
                .collect();
        }
    }

    /// Gives each pair the effects of all that is inside it, and fires the guards that they trip.
    fn spread_effects(&mut self, mut changed: Vec<usize>, users: &[Vec<User>]) {
        while let Some(index) = changed.pop() {
            let effects = self.findings[index].effects;
            for &(user, guard) in &users[index] {
                let found = &mut self.findings[user];
                let before = found.effects;
                match guard {
                    Some(guard) => found.trip(guard, effects),
                    None => found.effects |= effects,
                }
                if found.effects != before {
                    changed.push(user);
                }
            }
        }
    }

    /// Reports a break that shows only under the stated drafts. Returns whether `own` has new effects.
    fn adopt(&mut self, own: usize, by_draft: usize) -> bool {
        let (before, strict) = (self.findings[own].effects, &self.findings[by_draft]);
        let mut effects = strict.effects;
        if (effects - before).meets(strict.harm()) {
            let (facts, edges) = (strict.facts.clone(), strict.edges.clone());
            self.findings[own].facts.extend(facts);
            self.findings[own].edges.extend(edges);
        } else {
            effects -= Effects::REPORTS;
        }
        self.findings[own].effects |= effects;
        !before.contains(effects)
    }

    fn drop_quiet_edges(&mut self) {
        let reports: Vec<bool> =
            self.findings.iter().map(|found| found.effects.meets(Effects::REPORTS)).collect();
        self.findings.iter_mut().for_each(|found| found.edges.retain(|edge| reports[self.indexes[&edge.to]]));
    }

    fn find_cycles(&mut self) {
        let mut links: DiGraph<(), ()> = DiGraph::with_capacity(self.findings.len(), self.findings.len());
        self.findings.iter().for_each(|_| _ = links.add_node(()));
        for (index, found) in self.findings.iter().enumerate() {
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

    /// Shared findings also stand for the uses that lead into their cycle, and those are not on it.
    pub fn is_on_cycle(&self, from: Option<usize>, to: usize) -> bool {
        let cycle = self.cycles.get(&to);
        cycle.is_some()
            && (!self.shared.contains(&to) || from.and_then(|from| self.cycles.get(&from)) == cycle)
    }
}
