//! Faults as findings: one for each rule and node, with the edit that brought it in.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::baseline::OldTool;
use super::fault::{Detail, Fault, Repair};
use super::totals::ListId;
use super::wording;
use super::written_tool::WrittenTool;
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
    /// The violation as a difference: its words, and the old and new schemas around it. Its undo restores the keywords at fault.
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

/// Tells a tool from every other of its side, also from another use of the same YAML anchor.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ToolKey(NodeId, NodeId);

impl ToolKey {
    pub fn of(tool: &Tool) -> Self {
        Self(tool.entry, tool.via)
    }
}

/// A new tool, whether the path is in its output, and the path by old names.
type Address = (ToolKey, bool, Vec<Step>);

/// A difference, with the index of its finding in the analysis.
type Indexed<'a> = (usize, &'a Difference);

pub struct Reporter<'a> {
    analysis: &'a FileAnalysis,
    context: &'a Context<'a>,
    differences: FxHashMap<Address, Vec<Indexed<'a>>>,
    /// For each comparison and tool: the new node and the old name of each renamed parameter.
    renames: FxHashMap<(usize, ToolKey), Vec<(NodeId, &'a str)>>,
    pub found: Vec<Finding>,
    /// The indexes of the findings that a violation stands in place of.
    pub replaced: FxHashSet<usize>,
}

impl<'a> Reporter<'a> {
    pub fn new(analysis: &'a FileAnalysis, context: &'a Context<'a>) -> Self {
        let mut differences: FxHashMap<Address, Vec<_>> = FxHashMap::default();
        let mut renames: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (index, finding) in analysis.findings.iter().enumerate() {
            let (Some(difference), Some(tool)) = (finding.difference(), finding.new_tool) else { continue };
            let tool = ToolKey::of(&tool);
            let address = (tool, difference.in_output, difference.steps().cloned().collect());
            differences.entry(address).or_default().push((index, difference));
            if let Some(Undo::Param { edit: ParamEdit::Renamed, old: Some(old), new: Some(new), .. }) =
                difference.fact.undo.first()
            {
                renames.entry((finding.comparison, tool)).or_default().push((new.node, old.name.as_str()));
            }
        }
        Self { analysis, context, differences, renames, found: Vec::new(), replaced: FxHashSet::default() }
    }

    /// The old name of each renamed parameter of the tool, by its new node.
    pub fn old_names(&self, comparison: usize, tool: &Tool) -> FxHashMap<NodeId, &'a str> {
        self.renames.get(&(comparison, ToolKey::of(tool))).into_iter().flatten().copied().collect()
    }

    pub fn report(
        &mut self,
        comparison: usize,
        new: &WrittenTool<'a>,
        old: Option<&OldTool<'a>>,
        faults: &[Fault<'a>],
    ) {
        let mut groups: Vec<FaultGroup<'_, 'a>> = Vec::new();
        let mut positions = FxHashMap::default();
        for fault in faults {
            let in_output = fault.subschema.is_some_and(|index| new.schemas.all[index].in_output);
            let path = new.path_to(fault, &FxHashMap::default());
            let param = if path.is_empty() { None } else { Some(dotted(path.iter())) };
            let position = *positions.entry((fault.rule, in_output, param.clone())).or_insert(groups.len());
            if position == groups.len() {
                groups.push(FaultGroup { new, old, in_output, param, faults: Vec::new() });
            }
            groups[position].faults.push(fault);
        }
        for group in &groups {
            self.report_group(comparison, group);
        }
    }

    fn report_group(&mut self, comparison: usize, group: &FaultGroup<'_, 'a>) {
        let path = group.path_by_old_names();
        let mut replaced = self.differences_at(group, group.in_output, &path).to_vec();
        replaced.retain(|(_, difference)| group.stands_for(difference));

        let mut repairs = Vec::new();
        for fault in &group.faults {
            if let Some(repair) = fault.repair.clone() {
                repairs.push(Site { holder: fault.holder.id, keyword: fault.keyword.to_owned(), repair });
            }
        }
        let range = group.range(self.context);
        let own = group.difference(range);
        let (old_tool, new_tool) = (own.old_tool, own.new_tool);
        let causes = self.causes(group, &path, &replaced).into_iter().cloned().collect();
        let violation = Violation { own, causes, repairs, absent: group.absent_file() };

        let tool = group.old.map_or(group.new, |old| &old.written).name().text().to_owned();
        let target = Target { rule: group.faults[0].rule, tool, param: group.param.clone() };
        if let Some(finding) = self.analysis.finding(target, range, Cause::Violation(Arc::new(violation))) {
            self.found.push(Finding { comparison, old_tool, new_tool, ..finding });
            self.replaced.extend(replaced.iter().map(|&(index, _)| index));
        }
    }

    fn differences_at(&self, group: &FaultGroup<'_, 'a>, in_output: bool, path: &[Step]) -> &[Indexed<'a>] {
        let address = (ToolKey::of(&group.new.tool), in_output, path.to_vec());
        self.differences.get(&address).map_or(&[], Vec::as_slice)
    }

    /// The differences that brought the faults in.
    fn causes(
        &self,
        group: &FaultGroup<'_, 'a>,
        path: &[Step],
        replaced: &[Indexed<'a>],
    ) -> Vec<&'a Difference> {
        let is_overflow = group.faults[0].row.is_some_and(|row| !row.totals.is_empty());
        let causes = if is_overflow {
            self.additions_to_list(group.new)
        } else if replaced.is_empty() {
            Vec::from_iter(self.addition_around(group, path))
        } else {
            replaced.iter().map(|&(_, difference)| difference).collect()
        };
        if !causes.is_empty() || group.is_newly_in_force() {
            return causes;
        }
        let here =
            self.differences_at(group, group.in_output, path).iter().map(|&(_, difference)| difference);
        here.filter(|difference| group.follows_from(difference)).collect()
    }

    /// The addition of the tool, or else of the outermost parameter on the path.
    fn addition_around(&self, group: &FaultGroup<'_, 'a>, path: &[Step]) -> Option<&'a Difference> {
        let of_tool = self.differences_at(group, false, &[]);
        let on_path =
            (1..=path.len()).flat_map(|length| self.differences_at(group, group.in_output, &path[..length]));
        of_tool
            .iter()
            .chain(on_path)
            .map(|&(_, difference)| difference)
            .find(|difference| is_addition(difference))
    }

    /// What was added to the list that this tool is in: its new tools, or else its new parameters.
    fn additions_to_list(&self, member: &WrittenTool<'a>) -> Vec<&'a Difference> {
        let list = ListId::of(member.side, &member.tool);
        let (mut tools, mut parameters) = (Vec::new(), Vec::new());
        for finding in self.analysis.findings.iter().filter(|finding| finding.comparison == 0) {
            let Some(difference) = finding.difference() else { continue };
            let is_in_list =
                difference.new_tool.is_some_and(|tool| ListId::of(&self.analysis.own().new, &tool) == list);
            if !is_in_list || !is_addition(difference) || difference.in_output {
                continue;
            }
            if difference.old_tool.is_none() {
                tools.push(difference);
            } else {
                parameters.push(difference);
            }
        }
        if tools.is_empty() { parameters } else { tools }
    }
}

/// The faults of one rule at one path. They make one finding.
struct FaultGroup<'g, 't> {
    new: &'g WrittenTool<'t>,
    old: Option<&'g OldTool<'t>>,
    in_output: bool,
    param: Option<String>,
    faults: Vec<&'g Fault<'t>>,
}

impl<'t> FaultGroup<'_, 't> {
    fn path_by_old_names(&self) -> Vec<Step> {
        match self.old {
            Some(old) => self.new.path_to(self.faults[0], &old.old_names),
            None => self.new.path_to(self.faults[0], &FxHashMap::default()),
        }
    }

    /// Whether a difference at the same path says no more than these faults do.
    fn stands_for(&self, difference: &Difference) -> bool {
        if difference.path.is_empty() {
            return false;
        }
        match (self.faults[0].rule, difference.fact.rule) {
            (Rule::InvalidSchema, Rule::TypeChanged | Rule::TypeWidened) => {
                self.faults.iter().any(|fault| matches!(fault.keyword, "type" | "$ref" | ""))
            }
            (Rule::InvalidSchema, Rule::UnprovenChange) | (Rule::SuspectSchema, Rule::MetadataEdited) => true,
            _ => false,
        }
    }

    /// Whether a difference at the same path made a fault that is about a name, and so about no keyword.
    fn follows_from(&self, difference: &Difference) -> bool {
        self.faults.iter().any(|fault| match difference.fact.undo.first() {
            Some(Undo::ToolName) => fault.subschema.is_none() && fault.keyword == "name",
            Some(Undo::Param { .. }) => {
                fault.keyword.is_empty() || (fault.subschema.is_some() && fault.name.is_some())
            }
            _ => false,
        })
    }

    /// Whether the old tool was held to none of the broken rows, as when `strict` was switched on.
    fn is_newly_in_force(&self) -> bool {
        let Some(old) = self.old else { return false };
        self.faults
            .iter()
            .all(|fault| fault.row.is_some_and(|row| old.written.in_force.refuser(row).is_none()))
    }

    /// The first fault's range. If that is in a file which was not edited, the reference that now leads there.
    fn range(&self, context: &Context<'_>) -> FileRange {
        let fault = self.faults[0];
        let outer = fault.subschema.into_iter().flat_map(|index| self.new.schemas.up_from(index));
        let mut ranges = std::iter::once(fault.range).chain(outer.map(|schema| schema.node.label_range()));
        let is_edited = |range: &FileRange| (context.is_edited)(range.file);
        ranges.find(is_edited).or_else(|| self.lost_definition().filter(is_edited)).unwrap_or(fault.range)
    }

    /// For a reference into another file: where the definition that it named was renamed or deleted.
    fn lost_definition(&self) -> Option<FileRange> {
        let (_, reference) = self.dangling_reference()?;
        let file = self.absent_file()?;
        let old = self.old?.written.side.links().tree(file)?;
        let new = self.new.side.links().tree(file)?;
        super::lost_definition::range(old, new, split_reference(reference).1)
    }

    fn dangling_reference(&self) -> Option<(&Fault<'t>, &str)> {
        let fault =
            self.faults.iter().find(|fault| fault.rule == Rule::InvalidSchema && fault.keyword == "$ref")?;
        let Detail::Value(reference) = &fault.detail else { return None };
        Some((fault, reference))
    }

    /// The file that a reference to nothing led to in the baseline.
    fn absent_file(&self) -> Option<FileId> {
        let (fault, reference) = self.dangling_reference()?;
        self.old?.written.side.links().file_named(fault.range.file, split_reference(reference).0)
    }

    /// The old version of the schema or the tool that has the fault.
    fn old_holder(&self, fault: &Fault<'t>) -> Option<Node<'t>> {
        let old = self.old?;
        match (fault.subschema, &fault.name) {
            (Some(index), _) => old.counterpart(index, self.new.schemas.all[index].via),
            (None, None) => Some(old.written.body()),
            (None, Some(_)) => None,
        }
    }

    fn difference(&self, range: FileRange) -> Difference {
        let first = self.faults[0];
        let before = self.old_holder(first).and_then(|holder| holder.get(first.keyword)).map(Node::to_value);
        let after = first.holder.get(first.keyword).map(Node::to_value);
        let fact = wording::fact(&self.faults, self.new.in_force, self.param.as_deref(), self.in_output);
        let fact = Fact { at: Some(range), undo: self.undo(), ..fact }.values(before, after);
        let old_tool = self.old.map(|old| old.written.tool);
        Difference {
            path: self.schemas_around(),
            in_output: self.in_output,
            ..Difference::of_tool(old_tool, Some(self.new.tool), fact)
        }
    }

    fn undo(&self) -> Vec<Undo> {
        if let Some(old) = self.old
            && self.is_newly_in_force()
        {
            return vec![restore_key(old.written.body(), self.new.body(), "strict")];
        }
        let mut undo = Vec::new();
        for fault in &self.faults {
            if let Some(old_holder) = self.old_holder(fault) {
                undo.push(restore_key(old_holder, fault.holder, fault.keyword));
            }
        }
        undo
    }

    /// The old and new schemas around the first fault, outermost first.
    fn schemas_around(&self) -> Vec<PathSegment> {
        let (Some(old), Some(index)) = (self.old, self.faults[0].subschema) else { return Vec::new() };
        let mut path = Vec::new();
        for schema in self.new.schemas.up_from(index).take(MAX_LEVELS) {
            if let Some(old_node) = old.counterpart(schema.index, schema.via) {
                path.push(PathSegment {
                    step: None,
                    old: old.written.side.schemas.json(old_node),
                    new: self.new.side.schemas.json(schema.content()),
                });
            }
        }
        path.reverse();
        path
    }
}

/// Gives a key of the new mapping the value that it has in the old one, or removes it.
fn restore_key(old: Node<'_>, new: Node<'_>, key: &str) -> Undo {
    Undo::Entries {
        old: Vec::from_iter(old.entry(key).map(|entry| entry.id)),
        new: Vec::from_iter(new.entry(key).map(|entry| entry.id)),
        holders: Holders { old: vec![old.target().id], new: vec![new.target().id] },
    }
}
