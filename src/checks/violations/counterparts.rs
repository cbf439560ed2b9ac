//! Which places of the old tool each place of the new one stands for. Values reach both by the same steps, so
//! neither a union, a rename nor a move into `$defs` makes an old fault new.

use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::Outline;
use super::place::Place;
use crate::diff::Step;
use crate::syntax::NodeId;

/// The old places that one path leads to.
#[derive(Default)]
struct Group {
    places: Vec<usize>,
    children: FxHashMap<Step, Vec<usize>>,
}

pub struct Counterparts {
    groups: Vec<Group>,
    /// For each new place: the group of its path, and of its path from the definition that it stands in.
    of_place: Vec<[usize; 2]>,
}

fn is_definition(place: &Place<'_>) -> bool {
    matches!(place.via, "$ref" | "$defs")
}

impl Counterparts {
    /// `old_names` has the old name of each renamed parameter, by its new node.
    pub fn new(old: &Outline<'_>, new: &Outline<'_>, old_names: &FxHashMap<NodeId, &str>) -> Self {
        let mut own = Self { groups: vec![Group::default()], of_place: Vec::with_capacity(new.places.len()) };
        let definitions = old.places.iter().enumerate().filter(|(_, place)| is_definition(place));
        let definitions = FxHashMap::from_iter(
            definitions.map(|(index, place)| ((place.in_output, place.node.key_text()), index)),
        );
        let mut known: FxHashMap<Vec<usize>, usize> = FxHashMap::from_iter([(Vec::new(), 0)]);
        for place in &new.places {
            let mut groups = place.parent.map_or([0; 2], |parent| own.of_place[parent]);
            let mut starts: [Option<Vec<usize>>; 2] = [None, None];
            if place.parent.is_none() {
                starts[0] = Some(Vec::from_iter(if place.in_output { old.output } else { old.input }));
            } else if let Some(step) = &place.step {
                let renamed = old_names.get(&place.node.id).map(|name| Step::Name((*name).to_owned()));
                let step = renamed.as_ref().unwrap_or(step);
                starts = groups
                    .map(|group| Some(own.groups[group].children.get(step).cloned().unwrap_or_default()));
            }
            if is_definition(place) {
                starts[1] =
                    Some(Vec::from_iter(definitions.get(&(place.in_output, place.node.key_text())).copied()));
            }
            for (group, start) in groups.iter_mut().zip(starts) {
                let Some(start) = start else { continue };
                *group = *known.entry(start).or_insert_with_key(|start| {
                    own.groups.push(Group::from(old, start));
                    own.groups.len() - 1
                });
            }
            own.of_place.push(groups);
        }
        own
    }

    /// Nearest first.
    pub fn of(&self, place: usize) -> impl Iterator<Item = usize> {
        self.of_place[place].into_iter().flat_map(|group| self.groups[group].places.iter().copied())
    }

    /// Equal for new places that stand for the same old ones.
    pub fn key(&self, place: usize) -> [usize; 2] {
        self.of_place[place]
    }
}

impl Group {
    fn from(outline: &Outline<'_>, start: &[usize]) -> Self {
        let mut group = Self { places: start.to_vec(), ..Self::default() };
        let mut seen = FxHashSet::from_iter(start.iter().copied());
        let mut next = 0;
        while let Some(&index) = group.places.get(next) {
            next += 1;
            let place = &outline.places[index];
            for successor in outline.successors(index) {
                match outline.places[successor].step.as_ref().filter(|_| place.children.contains(&successor))
                {
                    Some(step) => group.children.entry(step.clone()).or_default().push(successor),
                    None => group.places.extend(seen.insert(successor).then_some(successor)),
                }
            }
        }
        group
    }
}
