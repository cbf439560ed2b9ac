//! The walk from a tool's root through the graph, which gives each difference its path.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::Graph;
use super::pair_result::Pair;
use super::{Fact, PathSegment};
use crate::error::Error;
use crate::limits;

/// A change to a shared definition is listed at no more than this many paths of one tool, the shortest.
const MAX_PATHS: u32 = 64;

type PlacedFact = (Arc<Fact>, Vec<PathSegment>);

/// One arrival at a result of the graph.
struct Visit {
    result: usize,
    /// The visit that led here.
    from: Option<usize>,
    segment: PathSegment,
    /// A number for the dotted path. The branches of a union have the same one.
    path: usize,
    /// Whether a cycle lies on the way here.
    past_cycle: bool,
}

/// The segments from the root to one visit.
fn path_to(visit: &Visit, visits: &[Visit]) -> Vec<PathSegment> {
    let way_back = std::iter::successors(Some(visit), |visit| Some(&visits[visit.from?]));
    let mut path: Vec<PathSegment> = way_back.map(|visit| visit.segment.clone()).collect();
    path.reverse();
    path
}

impl Graph {
    /// Every fact under `root` with its path, breadth first. A fact inside a cycle comes once.
    pub fn walk(&mut self, root: Pair) -> Result<Vec<PlacedFact>, Error> {
        let result = self.indexes[&root];
        let segment = PathSegment { step: None, old: root.old, new: root.new };
        let mut visits =
            vec![Visit { result, from: None, segment, path: 0, past_cycle: self.is_on_cycle(None, result) }];
        let mut open = VecDeque::from([0]);
        let mut visits_by_pair = FxHashMap::from_iter([(root, 1)]);
        let mut path_numbers = FxHashMap::default();
        let mut visited = FxHashSet::default();
        // Each edit that was listed, with whether that was past a cycle.
        let mut listed_edits = FxHashMap::default();
        let mut listed_at_path = FxHashSet::default();
        let mut found = Vec::new();
        while let Some(current) = open.pop_front() {
            let Visit { result, path, past_cycle, .. } = visits[current];
            for fact in &self.results[result].facts {
                let edit = (fact.rule, fact.origin, fact.at);
                let has_place = fact.origin.is_some() || fact.at.is_some();
                let recurs =
                    listed_edits.get(&edit).is_some_and(|&was_past_cycle| was_past_cycle || past_cycle);
                if (has_place && recurs) || !listed_at_path.insert((path, edit, &fact.step)) {
                    continue;
                }
                listed_edits.insert(edit, past_cycle);
                let segments = path_to(&visits[current], &visits);
                self.steps_listed += segments.len();
                if self.steps_listed > limits::MAX_EXPANDED_NODES {
                    return Err(limits::expands_too_far("the paths to changes in shared definitions"));
                }
                found.push((fact.clone(), segments));
            }
            for edge in &self.results[result].edges {
                let child = self.indexes[&edge.to];
                let on_cycle = self.is_on_cycle(Some(result), child);
                let max_visits = if on_cycle { 1 } else { MAX_PATHS };
                if visits_by_pair.get(&edge.to).is_some_and(|&count| count >= max_visits) {
                    continue;
                }
                let unused_number = path_numbers.len() + 1;
                let path = *path_numbers.entry((path, &edge.step)).or_insert(unused_number);
                if !visited.insert((path, child)) {
                    continue;
                }
                *visits_by_pair.entry(edge.to).or_default() += 1;
                let step = Some((edge.step.clone(), edge.within.clone()));
                let segment = PathSegment { step, old: edge.to.old, new: edge.to.new };
                open.push_back(visits.len());
                visits.push(Visit {
                    result: child,
                    from: Some(current),
                    segment,
                    path,
                    past_cycle: past_cycle || on_cycle,
                });
            }
        }
        Ok(found)
    }
}
