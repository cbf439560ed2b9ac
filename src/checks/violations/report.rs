//! Faults as findings: one for each rule and node, with the edit that brought it in.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::baseline::Predecessor;
use super::fault::{Fault, Repair};
use super::subject::Subject;
use super::totals::list_of;
use super::{ToolKey, key, wording};
use crate::acceptance::Target;
use crate::checks::{Cause, Context, FileAnalysis, Finding};
use crate::contract::split_reference;
use crate::dialects::Tool;
use crate::diff::{Difference, Fact, Holders, ParamEdit, PathSegment, Step, Undo, dotted};
use crate::rules::Rule;
use crate::syntax::{Node, NodeId};
use crate::text::{FileId, FileRange};

/// A revert goes no further up from a fault than this many schemas.
const MAX_LEVELS: usize = 6;

/// A fault that has one right repair.
pub struct Site {
    /// The schema, parameter or tool that has the keyword, or lacks it.
    pub holder: NodeId,
    pub keyword: String,
    pub repair: Repair,
}

pub struct Violation {
    /// Its words, and the old and new schemas around it. Its undo restores the keywords at fault.
    pub own: Difference,
    /// The differences that brought it in, where those are known. A revert undoes them.
    pub causes: Vec<Difference>,
    pub repairs: Vec<Site>,
    /// The file that a reference to nothing led to in the baseline.
    pub absent: Option<FileId>,
}

impl Violation {
    /// Whether its revert takes away a new tool or parameter.
    pub fn is_in_addition(&self) -> bool {
        self.causes.first().is_some_and(is_addition)
    }
}

fn is_addition(difference: &Difference) -> bool {
    matches!(difference.fact.undo.first(), Some(Undo::ToolNew | Undo::Param { edit: ParamEdit::Added, .. }))
}

/// A new tool, whether in its output, and a path by old names.
type Address = (ToolKey, bool, Vec<Step>);

pub struct Reporter<'a> {
    analysis: &'a FileAnalysis,
    context: &'a Context<'a>,
    /// The contract findings by their place, each with its index.
    differences: FxHashMap<Address, Vec<(usize, &'a Difference)>>,
    renames: FxHashMap<(usize, ToolKey), Vec<(NodeId, &'a str)>>,
    pub found: Vec<Finding>,
    pub replaced: FxHashSet<usize>,
}

impl<'a> Reporter<'a> {
    pub fn new(analysis: &'a FileAnalysis, context: &'a Context<'a>) -> Self {
        let (mut differences, mut renames): (FxHashMap<_, Vec<_>>, FxHashMap<_, Vec<_>>) = Default::default();
        for (index, finding) in analysis.findings.iter().enumerate() {
            let Some((difference, tool)) = finding.difference().zip(finding.new_tool) else { continue };
            let address = (key(&tool), difference.in_output, difference.steps().cloned().collect());
            differences.entry(address).or_default().push((index, difference));
            if let Some(Undo::Param { edit: ParamEdit::Renamed, old: Some(old), new: Some(new), .. }) =
                difference.fact.undo.first()
            {
                renames
                    .entry((finding.comparison, key(&tool)))
                    .or_default()
                    .push((new.node, old.name.as_str()));
            }
        }
        Self { analysis, context, differences, renames, found: Vec::new(), replaced: FxHashSet::default() }
    }

    pub fn old_names(&self, comparison: usize, tool: &Tool) -> FxHashMap<NodeId, &'a str> {
        self.renames.get(&(comparison, key(tool))).into_iter().flatten().copied().collect()
    }

    pub fn report(
        &mut self,
        comparison: usize,
        new: &Subject<'a>,
        old: Option<&Predecessor<'a>>,
        faults: &[Fault<'a>],
    ) {
        let (mut positions, mut groups) = (FxHashMap::default(), Vec::<Group<'_, 'a>>::new());
        for fault in faults {
            let in_output = fault.place.is_some_and(|place| new.outline.places[place].in_output);
            let steps = new.steps(fault, &FxHashMap::default());
            let param = (!steps.is_empty()).then(|| dotted(steps.iter()));
            let position = *positions.entry((fault.rule, in_output, param.clone())).or_insert(groups.len());
            if position == groups.len() {
                groups.push(Group { new, old, in_output, param, faults: Vec::new() });
            }
            groups[position].faults.push(fault);
        }
        groups.iter().for_each(|group| self.report_group(comparison, group));
    }

    fn report_group(&mut self, comparison: usize, group: &Group<'_, 'a>) {
        let (Group { new, old, .. }, first) = (group, group.faults[0]);
        let steps = new.steps(first, old.map_or(&FxHashMap::default(), |old| &old.old_names));
        let at = |in_output, steps: &[Step]| {
            self.differences.get(&(key(&new.tool), in_output, steps.to_vec())).into_iter().flatten().copied()
        };
        let here = || at(group.in_output, &steps);
        let replaced = Vec::from_iter(here().filter(|(_, difference)| group.stands_for(difference)));
        let mut causes = Vec::from_iter(replaced.iter().map(|found| found.1));
        if first.row.is_some_and(|row| !row.totals.is_empty()) {
            causes = self.additions_to_list(new);
        } else if causes.is_empty() {
            let outer = (1..=steps.len()).flat_map(|length| at(group.in_output, &steps[..length]));
            causes.extend(at(false, &[]).chain(outer).map(|found| found.1).find(|own| is_addition(own)));
        }
        if causes.is_empty() && !group.is_from_flag() {
            causes.extend(here().map(|found| found.1).filter(|own| group.follows_from(own)));
        }

        let range = group.range(self.context);
        let repairs = group.faults.iter().filter_map(|fault| {
            Some(Site {
                holder: fault.holder.id,
                keyword: fault.keyword.to_owned(),
                repair: fault.repair.clone()?,
            })
        });
        let own = group.difference(range);
        let (old_tool, new_tool) = (own.old_tool, own.new_tool);
        let violation = Violation {
            own,
            causes: causes.into_iter().cloned().collect(),
            repairs: repairs.collect(),
            absent: group.absent_file(),
        };
        let tool = old.map_or(*new, |old| &old.subject).name().text().to_owned();
        let target = Target { rule: first.rule, tool, param: group.param.clone() };
        if let Some(finding) = self.analysis.finding(target, range, Cause::Violation(Arc::new(violation))) {
            self.found.push(Finding { comparison, old_tool, new_tool, ..finding });
            self.replaced.extend(replaced.iter().map(|found| found.0));
        }
    }

    /// What was added to the list that this tool is in: its new tools, or else its new parameters.
    fn additions_to_list(&self, new: &Subject<'a>) -> Vec<&'a Difference> {
        let list = list_of(new.side, &new.tool);
        let own = self.analysis.findings.iter().filter(|finding| finding.comparison == 0);
        let added = own.filter_map(Finding::difference).filter(|own| is_addition(own) && !own.in_output);
        let added = added
            .filter(|own| own.new_tool.is_some_and(|tool| list_of(&self.analysis.own().new, &tool) == list));
        let (tools, parameters): (Vec<_>, Vec<_>) = added.partition(|own| own.old_tool.is_none());
        if tools.is_empty() { parameters } else { tools }
    }
}

/// The faults of one rule at one path.
struct Group<'g, 't> {
    new: &'g Subject<'t>,
    old: Option<&'g Predecessor<'t>>,
    in_output: bool,
    param: Option<String>,
    faults: Vec<&'g Fault<'t>>,
}

impl<'t> Group<'_, 't> {
    /// Whether a difference at the same path says no more than these faults do.
    fn stands_for(&self, difference: &Difference) -> bool {
        let is_about_type = || self.faults.iter().any(|fault| matches!(fault.keyword, "type" | "$ref" | ""));
        !difference.path.is_empty()
            && match (self.faults[0].rule, difference.fact.rule) {
                (Rule::InvalidSchema, Rule::TypeChanged | Rule::TypeWidened) => is_about_type(),
                (Rule::InvalidSchema, Rule::UnprovenChange) | (Rule::SuspectSchema, Rule::MetadataEdited) => {
                    true
                }
                _ => false,
            }
    }

    /// Whether a difference at the same path made a fault that is about a name, and so about no keyword.
    fn follows_from(&self, difference: &Difference) -> bool {
        self.faults.iter().any(|fault| match difference.fact.undo.first() {
            Some(Undo::ToolName) => fault.place.is_none() && fault.keyword == "name",
            Some(Undo::Param { .. }) => {
                fault.keyword.is_empty() || fault.place.and(fault.name.as_ref()).is_some()
            }
            _ => false,
        })
    }

    /// Whether the old tool was not held to the row, as when `strict` was switched on.
    fn is_from_flag(&self) -> bool {
        let held_to = |old: &Predecessor<'_>, fault: &Fault<'_>| {
            fault.row.is_none_or(|row| old.subject.in_force.refuser(row).is_some())
        };
        self.old.is_some_and(|old| self.faults.iter().all(|fault| !held_to(old, fault)))
    }

    /// The fault, unless that is in a file that the change only began to refer to.
    fn range(&self, context: &Context<'_>) -> FileRange {
        let fault = self.faults[0];
        let outwards = fault.place.into_iter().flat_map(|place| self.new.outline.way_up(place));
        let mut ranges = std::iter::once(fault.range).chain(outwards.map(|place| place.node.label_range()));
        ranges.find(|range| (context.is_edited)(range.file)).unwrap_or(fault.range)
    }

    fn absent_file(&self) -> Option<FileId> {
        let fault =
            self.faults.iter().find(|fault| fault.rule == Rule::InvalidSchema && fault.keyword == "$ref")?;
        self.old?.subject.side.links().file_named(fault.range.file, split_reference(&fault.detail).0)
    }

    fn old_holder(&self, fault: &Fault<'t>) -> Option<Node<'t>> {
        let old = self.old?;
        match fault.place {
            Some(place) => old.node_of(place, self.new.outline.places[place].via),
            None => fault.name.is_none().then(|| old.subject.body()),
        }
    }

    fn difference(&self, range: FileRange) -> Difference {
        let (new, first) = (self.new, self.faults[0]);
        let entries = |was: Node<'t>, is: Node<'t>, key: &str| {
            let [old, new] = [was, is].map(|map| Vec::from_iter(map.entry(key).map(|entry| entry.id)));
            Undo::Entries {
                old,
                new,
                holders: Holders { old: vec![was.target().id], new: vec![is.target().id] },
            }
        };
        let undo = match self.old.filter(|_| self.is_from_flag()) {
            Some(old) => vec![entries(old.subject.body(), new.body(), "strict")],
            None => Vec::from_iter(
                self.faults
                    .iter()
                    .filter_map(|fault| Some(entries(self.old_holder(fault)?, fault.holder, fault.keyword))),
            ),
        };
        let value =
            |holder: Option<Node<'_>>| holder.and_then(|map| map.get(first.keyword)).map(Node::to_value);
        let fact = wording::fact(&self.faults, new.in_force, self.param.as_deref(), self.in_output);
        let fact = Fact { at: Some(range), undo, ..fact }
            .values(value(self.old_holder(first)), value(Some(first.holder)));

        let outwards = std::iter::successors(first.place, |&place| new.outline.places[place].parent);
        let segments = outwards.take(MAX_LEVELS).filter_map(|index| {
            let (old, place) = (self.old?, &new.outline.places[index]);
            let was = old.subject.side.schemas.json(old.node_of(index, place.via)?);
            Some(PathSegment { step: None, old: was, new: new.side.schemas.json(place.content()) })
        });
        let mut path = Vec::from_iter(segments);
        path.reverse();
        let old_tool = self.old.map(|old| old.subject.tool);
        Difference { path, in_output: self.in_output, ..Difference::of_tool(old_tool, Some(new.tool), fact) }
    }
}
