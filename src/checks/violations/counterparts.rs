//! Which subschemas of the old tool each subschema of the new one stands for: those that describe the value at the
//! same path. So neither a union, a rename nor a move into `$defs` makes an old fault new.

use rustc_hash::{FxHashMap, FxHashSet};

use super::subschema::Subschema;
use super::subschemas::Subschemas;
use crate::diff::Step;
use crate::syntax::NodeId;

/// The index of the group that has no subschemas.
const EMPTY_GROUP: usize = 0;

/// The old subschemas that describe the value at one path.
#[derive(Default)]
struct Group {
    members: Vec<usize>,
    /// The old subschemas that are one step further in.
    children: FxHashMap<Step, Vec<usize>>,
}

/// The two groups that a new subschema stands for.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct GroupIds {
    /// By its path from the root.
    from_root: usize,
    /// By its path from the definition that it stands in, which finds the old definition of the same name.
    from_definition: usize,
}

pub struct Counterparts {
    groups: Vec<Group>,
    /// The index of the group that was grown from each list of old subschemas.
    by_start: FxHashMap<Vec<usize>, usize>,
    /// By the index of the new subschema.
    group_ids: Vec<GroupIds>,
}

fn is_definition(schema: &Subschema<'_>) -> bool {
    matches!(schema.via, "$ref" | "$defs")
}

impl Counterparts {
    /// `old_names` has the old name of each renamed parameter, by its new node.
    pub fn new(old: &Subschemas<'_>, new: &Subschemas<'_>, old_names: &FxHashMap<NodeId, &str>) -> Self {
        let mut counterparts = Self {
            groups: vec![Group::default()],
            by_start: FxHashMap::from_iter([(Vec::new(), EMPTY_GROUP)]),
            group_ids: Vec::with_capacity(new.all.len()),
        };
        let mut old_definitions = FxHashMap::default();
        for schema in old.all.iter().filter(|schema| is_definition(schema)) {
            old_definitions.insert((schema.in_output, schema.node.key_text()), schema.index);
        }
        for schema in &new.all {
            let mut ids = match schema.parent {
                Some(parent) => counterparts.group_ids[parent],
                None => {
                    let old_root = if schema.in_output { old.output } else { old.input };
                    let from_root = counterparts.group_from(old, Vec::from_iter(old_root));
                    GroupIds { from_root, from_definition: EMPTY_GROUP }
                }
            };
            if let Some(step) = &schema.step {
                let old_step = old_names.get(&schema.node.id).map(|&name| Step::Name(name.to_owned()));
                let step = old_step.as_ref().unwrap_or(step);
                ids.from_root = counterparts.child_group(old, ids.from_root, step);
                ids.from_definition = counterparts.child_group(old, ids.from_definition, step);
            }
            if is_definition(schema) {
                let namesake = old_definitions.get(&(schema.in_output, schema.node.key_text())).copied();
                ids.from_definition = counterparts.group_from(old, Vec::from_iter(namesake));
            }
            counterparts.group_ids.push(ids);
        }
        counterparts
    }

    fn child_group(&mut self, old: &Subschemas<'_>, parent: usize, step: &Step) -> usize {
        let start = self.groups[parent].children.get(step).cloned().unwrap_or_default();
        self.group_from(old, start)
    }

    fn group_from(&mut self, old: &Subschemas<'_>, start: Vec<usize>) -> usize {
        *self.by_start.entry(start).or_insert_with_key(|start| {
            self.groups.push(Group::grow(old, start));
            self.groups.len() - 1
        })
    }

    /// The old subschemas that a new one stands for, nearest first.
    pub fn of(&self, new: usize) -> impl Iterator<Item = usize> {
        let GroupIds { from_root, from_definition } = self.group_ids[new];
        self.groups[from_root].members.iter().chain(&self.groups[from_definition].members).copied()
    }

    /// Equal for new subschemas that stand for the same old ones.
    pub fn group_ids(&self, new: usize) -> GroupIds {
        self.group_ids[new]
    }
}

impl Group {
    /// Adds to `start` whatever describes the same value: branches of unions, and targets of references.
    fn grow(old: &Subschemas<'_>, start: &[usize]) -> Self {
        let mut group = Self { members: start.to_vec(), ..Self::default() };
        let mut seen: FxHashSet<usize> = start.iter().copied().collect();
        let mut next = 0;
        while let Some(&member) = group.members.get(next) {
            next += 1;
            for successor in old.successors(member) {
                let is_child = old.all[member].children.contains(&successor);
                if is_child && let Some(step) = &old.all[successor].step {
                    group.children.entry(step.clone()).or_default().push(successor);
                } else if seen.insert(successor) {
                    group.members.push(successor);
                }
            }
        }
        group
    }
}
