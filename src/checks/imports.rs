//! Tools that a file takes from another, by a reference in place of a list or of an entry.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Cause, Context, FileAnalysis, Finding};
use crate::acceptance::Target;
use crate::contract::{Unresolved, split_reference};
use crate::dialects::{ParseOutcome, Tool, place_of, search_under};
use crate::diff::{Comparison, Difference, Fact, Pairing, Side, Undo, Wording};
use crate::rules::Rule;
use crate::syntax::{Node, NodeId, NodeMatcher};
use crate::text::{FileId, FileRange, clip};

/// What the references of one side bring in.
#[derive(Default)]
struct Imported {
    tools: Vec<Tool>,
    /// For each tool's entry, the reference in the tool file that leads to it.
    reference_to: FxHashMap<NodeId, NodeId>,
    /// The tool file's references whose tools are not known, such as those to a URL.
    unfollowed: Vec<NodeId>,
}

#[derive(Default)]
pub(super) struct Imports {
    old: Imported,
    new: Imported,
}

fn resolve(reference: NodeId, side: &Side) -> Option<Node<'_>> {
    let reference = side.node(reference);
    let found = side.schemas.refs.locate(reference, reference.document()).ok()?;
    Some(side.node(found.node))
}

fn is_dangling(reference: Node<'_>, side: &Side) -> bool {
    side.schemas.refs.locate(reference, reference.document()).is_err_and(|why| why == Unresolved::Dangling)
}

/// The file that a reference leads to, if it names the whole of it.
fn whole_file_named_by(reference: NodeId, side: &Side) -> Option<FileId> {
    let (_, fragment) = split_reference(side.node(reference).text());
    if fragment.is_empty() { Some(resolve(reference, side)?.file()) } else { None }
}

fn whole_files_named_in(side: &Side) -> FxHashSet<FileId> {
    side.file.references.iter().filter_map(|&reference| whole_file_named_by(reference, side)).collect()
}

/// Whether the baseline's copy is a tool file, whose changes are reported for it and not for those that import it.
fn is_compared_by_itself(file: FileId, context: &Context<'_>) -> bool {
    let (path, settings) = (file.path(), &context.policy.settings);
    let Ok(Some(source)) = context.old.read(path) else { return false };
    !settings.excludes(path)
        && matches!(ParseOutcome::of(&source, settings.includes(path)), ParseOutcome::Tools(_))
}

impl Imported {
    /// Leaves out the references to the whole of a `skipped` file.
    fn of(side: &Side, skipped: &FxHashSet<FileId>) -> Self {
        let mut imported = Self::default();
        let mut seen = FxHashSet::default();
        // Each reference to follow, with the one in the tool file that led to it.
        let mut queue: VecDeque<_> = side.file.references.iter().map(|&first| (first, first)).collect();
        while let Some((reference, first)) = queue.pop_front() {
            let Some(list) = resolve(reference, side) else {
                if reference == first {
                    imported.unfollowed.push(first);
                }
                continue;
            };
            let is_skipped = whole_file_named_by(reference, side).is_some_and(|file| skipped.contains(&file));
            if list.file() == first.file || is_skipped || !seen.insert(list.id) {
                continue;
            }
            let (tools, further) = search_under(list);
            if reference == first && tools.is_empty() && further.is_empty() {
                imported.unfollowed.push(first);
            }
            for tool in tools {
                if imported.reference_to.insert(tool.entry, first).is_none() {
                    imported.tools.push(tool);
                }
            }
            queue.extend(further.into_iter().map(|further| (further, first)));
        }
        imported
    }

    fn reference_of(&self, tool: Option<Tool>) -> Option<NodeId> {
        self.reference_to.get(&tool?.entry).copied()
    }
}

/// Takes out and pairs the tools of one name.
fn pair_namesakes(old: &mut Vec<Tool>, new: &mut Vec<Tool>, comparison: &Comparison) -> Vec<(Tool, Tool)> {
    let mut waiting: FxHashMap<&str, VecDeque<Tool>> = FxHashMap::default();
    for tool in new.iter() {
        waiting.entry(comparison.new.name_of(tool)).or_default().push_back(*tool);
    }
    let mut pairs = Vec::new();
    for tool in std::mem::take(old) {
        match waiting.get_mut(comparison.old.name_of(&tool)).and_then(VecDeque::pop_front) {
            Some(namesake) => pairs.push((tool, namesake)),
            None => old.push(tool),
        }
    }
    let taken: FxHashSet<_> = pairs.iter().map(|(_, tool)| (tool.entry, tool.via)).collect();
    new.retain(|tool| !taken.contains(&(tool.entry, tool.via)));
    pairs
}

impl FileAnalysis {
    /// Adds the imported tools to `pairing`, but for those whose own file reports on them.
    pub(super) fn take_imports(&mut self, pairing: &mut Pairing, context: &Context<'_>) -> Imports {
        let comparison = &self.comparisons[0];
        let (old, new) = (&comparison.old, &comparison.new);
        if old.file.references.is_empty() && new.file.references.is_empty() {
            return Imports::default();
        }
        let mut skipped = &whole_files_named_in(old) & &whole_files_named_in(new);
        skipped.retain(|&file| is_compared_by_itself(file, context));
        let imports = Imports { old: Imported::of(old, &skipped), new: Imported::of(new, &skipped) };

        // A tool may have stayed imported, moved out to an imported file, or moved in from one.
        let (mut removed, mut added) = (imports.old.tools.clone(), imports.new.tools.clone());
        pairing.pairs.extend(pair_namesakes(&mut removed, &mut added, comparison));
        pairing.pairs.extend(pair_namesakes(&mut pairing.removed, &mut added, comparison));
        pairing.pairs.extend(pair_namesakes(&mut removed, &mut pairing.added, comparison));
        if !removed.is_empty() || !added.is_empty() {
            let moves = (context.moves)();
            removed.retain(|tool| !moves.has_left(old.name_of(tool), tool.entry.file));
            added.retain(|tool| !moves.has_arrived(new.name_of(tool), tool.entry.file));
            pairing.removed.extend(removed);
            pairing.added.extend(added);
        }
        self.uses_moves |= !imports.old.tools.is_empty() || !imports.new.tools.is_empty();
        imports
    }
}

/// The place of the tools that a reference stands for.
fn place_of_reference(reference: Node<'_>) -> String {
    let entry = match reference.parent() {
        Some(mapping) if reference.key_text() == "$ref" => mapping,
        _ => reference,
    };
    [place_of(entry).as_str(), entry.key_text()].join(".").trim_matches('.').to_owned()
}

/// Those of `references`, which are in `side`, that `other` does not have at the same place.
fn references_only_in<'a>(references: &[NodeId], side: &'a Side, other: &Side) -> Vec<Node<'a>> {
    let key = |reference: Node<'_>| (place_of_reference(reference), reference.text().to_owned());
    let in_other: FxHashSet<_> = other.file.references.iter().map(|&id| key(other.node(id))).collect();
    references
        .iter()
        .map(|&id| side.node(id))
        .filter(|&reference| !in_other.contains(&key(reference)))
        .collect()
}

fn by_place(references: Vec<Node<'_>>) -> FxHashMap<String, Node<'_>> {
    references.into_iter().map(|reference| (place_of_reference(reference), reference)).collect()
}

/// Finds what became of each reference of the old side.
struct Successors<'c> {
    comparison: &'c Comparison,
    matcher: NodeMatcher<'c>,
    new_by_place: FxHashMap<String, Node<'c>>,
}

impl<'c> Successors<'c> {
    fn new(comparison: &'c Comparison) -> Self {
        let (old, new) = (&comparison.old, &comparison.new);
        let new_by_place = by_place(references_only_in(&new.file.references, new, old));
        Self { comparison, matcher: NodeMatcher::new(&new.file.tree), new_by_place }
    }

    /// The same reference, or the one that took its place.
    fn of(&self, old: NodeId) -> Option<Node<'c>> {
        let old = self.comparison.old.node(old);
        match self.matcher.find(old, &[]) {
            Some(kept) if kept.is_scalar() => Some(kept),
            _ => self.new_by_place.get(&place_of_reference(old)).copied(),
        }
    }

    /// Where to show the old reference in the new text.
    fn range_of(&self, old: NodeId) -> FileRange {
        match self.of(old) {
            Some(successor) => successor.range(),
            None => self.comparison.place_of_removed(old, &self.matcher),
        }
    }
}

impl Imports {
    /// Takes out the removed tools in whose place there is now a reference that is not followed.
    pub fn take_replaced_tools(&self, comparison: &Comparison, pairing: &mut Pairing) -> Vec<Difference> {
        let (old, new) = (&comparison.old, &comparison.new);
        let mut gained = references_only_in(&self.new.unfollowed, new, old);
        gained.retain(|&reference| !is_dangling(reference, new));
        if gained.is_empty() {
            return Vec::new();
        }
        let gained = by_place(gained);
        let mut found = Vec::new();
        for tool in std::mem::take(&mut pairing.removed) {
            let place = match self.old.reference_of(Some(tool)) {
                Some(reference) => place_of_reference(old.node(reference)),
                None => place_of(old.node(tool.via)),
            };
            let Some(reference) = gained.get(&place) else {
                pairing.removed.push(tool);
                continue;
            };
            let predicate = format!("gave way to `{}`, which is not followed", clip(reference.text(), 80));
            let fact =
                Fact::says(Rule::UnprovenChange, predicate).values(old.name_of(&tool), reference.text());
            let fact = Fact { at: Some(reference.range()), ..fact.undone_by(Undo::ToolGone) };
            found.push(Difference::of_tool(Some(tool), None, fact));
        }
        found
    }

    /// Moves to its reference each finding that no edit of the other file made, and reports the references
    /// that are gone with unknown tools.
    pub fn finish(&self, analysis: &mut FileAnalysis, pairing: &Pairing, context: &Context<'_>) {
        let successors = Successors::new(&analysis.comparisons[0]);
        self.move_to_references(&mut analysis.findings, &successors, context);
        let lost = self.lost_references(analysis, pairing, &successors);
        analysis.findings.extend(lost);
    }

    fn move_to_references(
        &self,
        findings: &mut [Finding],
        successors: &Successors<'_>,
        context: &Context<'_>,
    ) {
        let (old, new) = (&successors.comparison.old, &successors.comparison.new);
        let predecessors: FxHashMap<NodeId, NodeId> =
            old.file.references.iter().filter_map(|&id| Some((successors.of(id)?.id, id))).collect();
        for finding in findings.iter_mut().filter(|finding| finding.comparison == 0) {
            let references =
                (self.old.reference_of(finding.old_tool), self.new.reference_of(finding.new_tool));
            let (old_reference, new_reference) = match references {
                (Some(reference), _) if finding.new_tool.is_none() => {
                    finding.range = successors.range_of(reference);
                    (Some(reference), successors.of(reference).map(|node| node.id))
                }
                (_, Some(reference)) if !(context.is_edited)(finding.range.file) => {
                    finding.range = new.node(reference).range();
                    (predecessors.get(&reference).copied(), Some(reference))
                }
                _ => continue,
            };
            let is_reference_edited =
                old_reference.map(|id| old.node(id).text()) != new_reference.map(|id| new.node(id).text());
            if is_reference_edited && let Cause::Difference(difference) = &mut finding.cause {
                let undo = Undo::Reference { old: old_reference, new: new_reference };
                Arc::make_mut(&mut difference.fact).undo = vec![undo];
            }
        }
    }

    fn lost_references(
        &self,
        analysis: &FileAnalysis,
        pairing: &Pairing,
        successors: &Successors<'_>,
    ) -> Vec<Finding> {
        let (old, new) = (&successors.comparison.old, &successors.comparison.new);
        let lost = references_only_in(&self.old.unfollowed, old, new);
        if lost.is_empty() {
            return Vec::new();
        }
        // Where new tools stand in a reference's place, they are taken to be the ones that it brought in.
        let inlined: FxHashSet<String> =
            pairing.added.iter().map(|tool| place_of(new.node(tool.via))).collect();
        let mut findings = Vec::new();
        for reference in lost {
            if inlined.contains(&place_of_reference(reference)) || is_dangling(reference, old) {
                continue;
            }
            let summary = "this reference is gone, with whatever tools it brought in".to_owned();
            let fact = Fact::new(Rule::UnprovenChange, Wording::Whole(summary)).values(reference.text(), ());
            let successor = successors.of(reference.id).map(|node| node.id);
            let cause =
                Cause::UnknownTools { reference: Some(reference.id), successor, fact: Arc::new(fact) };
            let target = Target::unknown_tools_of(reference.text());
            findings.extend(analysis.finding(target, successors.range_of(reference.id), cause));
        }
        findings
    }
}
