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

struct Visit {
    index: usize,
    from: Option<usize>,
    segment: PathSegment,
    /// Equal for visits with the same path: branches of a union add nothing to one.
    path: usize,
    past_cycle: bool,
}

impl Graph {
    /// Every fact under `root` with its path, breadth first. One inside a cycle comes once.
    pub fn walk(&mut self, root: Pair) -> Result<Vec<PlacedFact>, Error> {
        let index = self.indexes[&root];
        let segment = PathSegment { step: None, old: root.old, new: root.new };
        let mut visits =
            vec![Visit { index, from: None, segment, path: 0, past_cycle: self.is_on_cycle(None, index) }];
        let mut open = VecDeque::from([0]);
        let mut counts = FxHashMap::from_iter([(root, 1)]);
        let (mut paths, mut entered) = (FxHashMap::default(), FxHashSet::default());
        let (mut listed_at, mut listed) = (FxHashSet::default(), FxHashMap::default());
        let mut found = Vec::new();
        while let Some(current) = open.pop_front() {
            let Visit { index, path, past_cycle, .. } = visits[current];
            for fact in &self.findings[index].facts {
                let edit = (fact.rule, fact.origin, fact.at);
                let repeats =
                    listed.get(&edit).is_some_and(|&earlier_past_cycle| earlier_past_cycle || past_cycle);
                let is_edit = fact.origin.is_some() || fact.at.is_some();
                if (repeats && is_edit) || !listed_at.insert((path, edit, &fact.step)) {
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
                found.push((fact.clone(), path));
            }
            for edge in &self.findings[index].edges {
                let to = self.indexes[&edge.to];
                let on_cycle = self.is_on_cycle(Some(index), to);
                if counts.get(&edge.to).is_some_and(|&count| count >= if on_cycle { 1 } else { MAX_PATHS }) {
                    continue;
                }
                let next_path = paths.len() + 1;
                let path = *paths.entry((path, &edge.step)).or_insert(next_path);
                if entered.insert((path, to)) {
                    *counts.entry(edge.to).or_default() += 1;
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
                        past_cycle: past_cycle || on_cycle,
                    });
                }
            }
        }
        Ok(found)
    }
}
