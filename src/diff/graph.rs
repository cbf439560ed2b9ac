//! The graph of schema pairs. It is built and walked without recursion, so that neither a cycle
//! nor a long chain of `$ref`s can overflow the stack.

use std::collections::VecDeque;
use std::sync::Arc;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

use super::differ::{Effects, Findings, Pair, SchemaDiffer};
use super::{Comparison, Delta, PathSegment};
use crate::error::Error;
use crate::limits;

/// A change to a shared definition is listed at no more than this many paths of one tool, the shortest.
const MAX_PATHS: u32 = 64;

pub(super) struct Graph<'c> {
    comparison: &'c Comparison,
    indexes: FxHashMap<Pair, usize>,
    pairs: Vec<Pair>,
    findings: Vec<Findings>,
    on_cycle: Vec<bool>,
    /// The steps of all the paths given out so far.
    steps_listed: usize,
}

type PlacedDelta = (Arc<Delta>, Vec<PathSegment>);

struct Visit {
    index: usize,
    from: Option<usize>,
    segment: PathSegment,
    /// Equal for visits with the same path: branches of a union add nothing to one.
    path: usize,
    past_cycle: bool,
}

impl<'c> Graph<'c> {
    /// Compares every pair that can be reached from `roots`.
    pub fn new(comparison: &'c Comparison, roots: impl IntoIterator<Item = Pair>) -> Self {
        let mut graph = Self {
            comparison,
            indexes: Default::default(),
            pairs: Default::default(),
            findings: Default::default(),
            on_cycle: Default::default(),
            steps_listed: 0,
        };
        roots.into_iter().for_each(|root| graph.add(root));
        while let Some(&pair) = graph.pairs.get(graph.findings.len()) {
            let found_in = SchemaDiffer::compare(graph.comparison, pair);
            found_in.edges.iter().for_each(|edge| graph.add(edge.to));
            found_in.guards.iter().flat_map(|guard| &guard.watched).for_each(|&watched| graph.add(watched));
            graph.findings.push(found_in);
        }
        graph.spread_effects();
        graph.find_cycles();
        graph
    }

    fn add(&mut self, pair: Pair) {
        self.indexes.entry(pair).or_insert_with(|| {
            self.pairs.push(pair);
            self.pairs.len() - 1
        });
    }

    /// Gives each pair the effects of all that is inside it, and fires the guards that they trip.
    fn spread_effects(&mut self) {
        let mut users: Vec<Vec<(usize, Option<usize>)>> = vec![Vec::new(); self.findings.len()];
        for (index, found_in) in self.findings.iter().enumerate() {
            found_in.edges.iter().for_each(|edge| users[self.indexes[&edge.to]].push((index, None)));
            for (position, guard) in found_in.guards.iter().enumerate() {
                guard.watched.iter().for_each(|pair| users[self.indexes[pair]].push((index, Some(position))));
            }
        }
        let mut changed: Vec<usize> =
            (0..self.findings.len()).filter(|&i| self.findings[i].effects != Effects::NONE).collect();
        while let Some(index) = changed.pop() {
            let effects = self.findings[index].effects;
            for &(user, guard) in &users[index] {
                let found_in = &mut self.findings[user];
                let before = found_in.effects;
                match guard {
                    Some(guard) => found_in.trip(guard, effects),
                    None => found_in.effects = before | effects,
                }
                if found_in.effects != before {
                    changed.push(user);
                }
            }
        }
    }

    fn find_cycles(&mut self) {
        let mut links: DiGraph<(), ()> = DiGraph::with_capacity(self.findings.len(), self.findings.len());
        self.findings.iter().for_each(|_| _ = links.add_node(()));
        for (index, found_in) in
            self.findings.iter().enumerate().filter(|(_, found_in)| found_in.effects.meets(Effects::REPORTS))
        {
            for edge in &found_in.edges {
                links.add_edge(NodeIndex::new(index), NodeIndex::new(self.indexes[&edge.to]), ());
            }
        }
        self.on_cycle = vec![false; self.findings.len()];
        for component in kosaraju_scc(&links) {
            if component.len() > 1 || links.contains_edge(component[0], component[0]) {
                component.iter().for_each(|index| self.on_cycle[index.index()] = true);
            }
        }
    }

    /// Every delta under `root` with its path, breadth first. One inside a cycle comes once.
    pub fn walk(&mut self, root: Pair) -> Result<Vec<PlacedDelta>, Error> {
        let index = self.indexes[&root];
        let segment = PathSegment { step: None, old: root.old, new: root.new };
        let mut visits =
            vec![Visit { index, from: None, segment, path: 0, past_cycle: self.on_cycle[index] }];
        let mut open = VecDeque::from([0]);
        let mut counts = FxHashMap::from_iter([(index, 1)]);
        let (mut paths, mut entered) = (FxHashMap::default(), FxHashSet::default());
        let (mut listed_at, mut listed) = (FxHashSet::default(), FxHashMap::default());
        let mut found = Vec::new();
        while let Some(current) = open.pop_front() {
            let Visit { index, path, past_cycle, .. } = visits[current];
            for delta in &self.findings[index].deltas {
                let edit = (delta.rule, delta.origin, delta.at);
                let repeats =
                    listed.get(&edit).is_some_and(|&earlier_past_cycle| earlier_past_cycle || past_cycle);
                let is_edit = delta.origin.is_some() || delta.at.is_some();
                if (repeats && is_edit) || !listed_at.insert((path, edit, &delta.step)) {
                    continue;
                }
                listed.insert(edit, past_cycle);
                let way_back =
                    std::iter::successors(Some(&visits[current]), |visit| Some(&visits[visit.from?]));
                let mut path: Vec<PathSegment> = way_back.map(|visit| visit.segment.clone()).collect();
                path.reverse();
                self.steps_listed += path.len();
                if self.steps_listed > limits::MAX_EXPANDED_NODES {
                    return Err(limits::expands_too_far("the paths to changes in shared definitions"));
                }
                found.push((delta.clone(), path));
            }
            for edge in &self.findings[index].edges {
                let to = self.indexes[&edge.to];
                let most = if self.on_cycle[to] { 1 } else { MAX_PATHS };
                if !self.findings[to].effects.meets(Effects::REPORTS)
                    || counts.get(&to).is_some_and(|&count| count >= most)
                {
                    continue;
                }
                let next_path = paths.len() + 1;
                let path = *paths.entry((path, &edge.step)).or_insert(next_path);
                if entered.insert((path, to)) {
                    *counts.entry(to).or_default() += 1;
                    let segment = PathSegment {
                        step: Some((edge.step.clone(), edge.within.clone())),
                        old: edge.to.old,
                        new: edge.to.new,
                    };
                    open.push_back(visits.len());
                    visits.push(Visit {
                        index: to,
                        from: Some(current),
                        segment,
                        path,
                        past_cycle: past_cycle || self.on_cycle[to],
                    });
                }
            }
        }
        Ok(found)
    }
}
