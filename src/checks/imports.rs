//! Tools that a file takes from another, by a reference in place of a list or of an entry.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Cause, Context, FileAnalysis};
use crate::acceptance::Target;
use crate::contract::{Unresolved, split_reference};
use crate::dialects::{ParseOutcome, Tool, place_of, search_under};
use crate::diff::{Comparison, Difference, Fact, Pairing, Side, Undo, Wording};
use crate::files::FileTree;
use crate::rules::Rule;
use crate::syntax::{Node, NodeId, NodeMatcher};
use crate::text::{FileId, clip};

/// What the references of one side bring in.
#[derive(Default)]
struct Imported {
    tools: Vec<Tool>,
    /// For each tool's entry, the reference in the file itself that leads to it.
    through: FxHashMap<NodeId, NodeId>,
    /// The file's own references whose tools are not known.
    unseen: Vec<NodeId>,
}

#[derive(Default)]
pub(super) struct Imports {
    old: Imported,
    new: Imported,
}

fn target<'s>(reference: NodeId, side: &'s Side) -> Option<Node<'s>> {
    let reference = side.node(reference);
    side.schemas.refs.locate(reference, reference.document()).ok().map(|target| side.node(target.node))
}

fn references(side: &Side) -> impl Iterator<Item = NodeId> {
    side.file.references.iter().copied()
}

fn is_dangling(reference: Node<'_>, side: &Side) -> bool {
    side.schemas.refs.locate(reference, reference.document()).is_err_and(|why| why == Unresolved::Dangling)
}

/// The same for a reference that is kept.
fn key(reference: NodeId, side: &Side) -> Option<(FileId, &str)> {
    Some((target(reference, side)?.file(), split_reference(side.node(reference).text()).1))
}

impl Imported {
    /// Leaves out the references that `is_skipped`.
    fn of(side: &Side, is_skipped: impl Fn(NodeId) -> bool) -> Self {
        let (mut imported, mut seen) = (Self::default(), FxHashSet::default());
        let mut open: VecDeque<_> = side.file.references.iter().map(|&own| (own, own)).collect();
        while let Some((reference, own)) = open.pop_front() {
            let Some(list) = target(reference, side) else {
                imported.unseen.extend((reference == own).then_some(own));
                continue;
            };
            if list.file() == own.file || is_skipped(reference) || !seen.insert(list.id) {
                continue;
            }
            let (tools, further) = search_under(list);
            imported
                .unseen
                .extend((reference == own && tools.is_empty() && further.is_empty()).then_some(own));
            let tools = tools.into_iter().filter(|tool| imported.through.insert(tool.entry, own).is_none());
            imported.tools.extend(tools);
            open.extend(further.into_iter().map(|further| (further, own)));
        }
        imported
    }
}

/// Takes out and pairs the tools of one name.
fn pair_namesakes(old: &mut Vec<Tool>, new: &mut Vec<Tool>, comparison: &Comparison) -> Vec<(Tool, Tool)> {
    let mut waiting: FxHashMap<&str, VecDeque<Tool>> = FxHashMap::default();
    new.iter().for_each(|tool| waiting.entry(comparison.new.name_of(tool)).or_default().push_back(*tool));
    let mut pairs = Vec::new();
    old.retain(|was| {
        let namesake = waiting.get_mut(comparison.old.name_of(was)).and_then(VecDeque::pop_front);
        pairs.extend(namesake.map(|is| (*was, is)));
        namesake.is_none()
    });
    let taken: FxHashSet<_> = pairs.iter().map(|(_, is)| (is.entry, is.via)).collect();
    new.retain(|is| !taken.contains(&(is.entry, is.via)));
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
        let settings = &context.policy.settings;
        let is_tool_file = |files: &dyn FileTree, path: &str| {
            let outcome = files
                .read(path)
                .ok()
                .flatten()
                .map(|source| ParseOutcome::of(&source, settings.includes(path)));
            matches!(outcome, Some(ParseOutcome::Tools(_))) && !settings.excludes(path)
        };
        let keys = |side| -> FxHashSet<_> { references(side).filter_map(|id| key(id, side)).collect() };
        let mut kept = &keys(old) & &keys(new);
        kept.retain(|(file, fragment)| fragment.is_empty() && is_tool_file(context.old, file.path()));
        let of = |side| {
            Imported::of(side, |reference| key(reference, side).is_some_and(|key| kept.contains(&key)))
        };
        let imports = Imports { old: of(old), new: of(new) };

        let (mut removed, mut added) = (imports.old.tools.clone(), imports.new.tools.clone());
        pairing.pairs.extend(pair_namesakes(&mut removed, &mut added, comparison));
        pairing.pairs.extend(pair_namesakes(&mut pairing.removed, &mut added, comparison));
        pairing.pairs.extend(pair_namesakes(&mut removed, &mut pairing.added, comparison));
        if !removed.is_empty() || !added.is_empty() {
            let moves = (context.moves)();
            pairing
                .removed
                .extend(removed.iter().filter(|tool| !moves.has_left(old.name_of(tool), tool.entry.file)));
            pairing
                .added
                .extend(added.iter().filter(|tool| !moves.has_arrived(new.name_of(tool), tool.entry.file)));
        }
        self.uses_moves |= !imports.old.tools.is_empty() || !imports.new.tools.is_empty();
        imports
    }
}

/// The place of the tools that a reference stands for.
fn place_of_reference(reference: Node<'_>) -> String {
    let entry = reference.parent().filter(|_| reference.key_text() == "$ref").unwrap_or(reference);
    [place_of(entry).as_str(), entry.key_text()].join(".").trim_matches('.').to_owned()
}

/// The references of `this` with unknown tools that `other` does not have.
fn own_references<'a>(unseen: &[NodeId], this: &'a Side, other: &Side) -> Vec<Node<'a>> {
    let key = |reference: Node<'_>| (place_of_reference(reference), reference.text().to_owned());
    let known: FxHashSet<_> = references(other).map(|id| key(other.node(id))).collect();
    unseen.iter().map(|&id| this.node(id)).filter(|&reference| !known.contains(&key(reference))).collect()
}

impl Imports {
    /// Takes out the removed tools in whose place there is now a reference that is not followed.
    pub fn unseen_differences(&self, comparison: &Comparison, pairing: &mut Pairing) -> Vec<Difference> {
        let (old, new) = (&comparison.old, &comparison.new);
        let mut come = own_references(&self.new.unseen, new, old);
        come.retain(|&reference| !is_dangling(reference, new));
        let come: FxHashMap<String, Node<'_>> =
            come.into_iter().map(|node| (place_of_reference(node), node)).collect();
        let mut found = Vec::new();
        pairing.removed.retain(|tool| {
            let place = || match self.old.through.get(&tool.entry) {
                Some(&reference) => place_of_reference(old.node(reference)),
                None => place_of(old.node(tool.via)),
            };
            let Some(reference) = (!come.is_empty()).then(|| come.get(&place())).flatten() else {
                return true;
            };
            let predicate = format!("gave way to `{}`, which is not followed", clip(reference.text(), 80));
            let fact =
                Fact::says(Rule::UnprovenChange, predicate).values(old.name_of(tool), reference.text());
            let fact = Fact { at: Some(reference.range()), ..fact.undone_by(Undo::ToolGone) };
            found.push(Difference::of_tool(Some(*tool), None, fact));
            false
        });
        found
    }

    /// Moves to its reference each finding that no edit of the other file made, and reports the references
    /// that are gone with unknown tools.
    pub fn finish(&self, analysis: &mut FileAnalysis, pairing: &Pairing, context: &Context<'_>) {
        let FileAnalysis { comparisons, findings, pair, .. } = analysis;
        let (comparison, matcher) = (&comparisons[0], NodeMatcher::new(&pair.new.tree));
        let (old, new) = (&comparison.old, &comparison.new);
        let successors: FxHashMap<String, Node<'_>> = own_references(&new.file.references, new, old)
            .into_iter()
            .map(|node| (place_of_reference(node), node))
            .collect();
        let successor = |reference: NodeId| {
            let reference = old.node(reference);
            let kept = matcher.find(reference, &[]).filter(|node| node.is_scalar());
            kept.or_else(|| successors.get(&place_of_reference(reference)).copied())
        };
        let now =
            |id: NodeId| successor(id).map_or_else(|| comparison.place_of_removed(id, &matcher), Node::range);
        let predecessors: FxHashMap<NodeId, NodeId> =
            references(old).filter_map(|id| Some((successor(id)?.id, id))).collect();
        for finding in findings.iter_mut().filter(|finding| finding.comparison == 0) {
            let through =
                |imported: &Imported, tool: Option<Tool>| imported.through.get(&tool?.entry).copied();
            let (was, is) = match (through(&self.old, finding.old_tool), through(&self.new, finding.new_tool))
            {
                (Some(was), _) if finding.new_tool.is_none() => {
                    (Some(was), successor(was).map(|node| node.id))
                }
                (_, Some(is)) if !(context.is_edited)(finding.range.file) => {
                    (predecessors.get(&is).copied(), Some(is))
                }
                _ => continue,
            };
            finding.range = is.map(|id| new.node(id).range()).or(was.map(now)).unwrap_or(finding.range);
            let text = |id: Option<NodeId>, side: &'_ Side| id.map(|id| side.node(id).text().to_owned());
            if let (Cause::Difference(difference), true) =
                (&mut finding.cause, text(was, old) != text(is, new))
            {
                Arc::make_mut(&mut difference.fact).undo = vec![Undo::Reference { old: was, new: is }];
            }
        }

        let gone = own_references(&self.old.unseen, old, new);
        let inlined =
            pairing.added.iter().filter(|_| !gone.is_empty()).map(|tool| place_of(new.node(tool.via)));
        let inlined: FxHashSet<String> = inlined.collect();
        let gone = gone.into_iter().filter(|&reference| !inlined.contains(&place_of_reference(reference)));
        let report = |reference: Node<'_>| {
            let summary = "this reference is gone, with whatever tools it brought in".to_owned();
            let fact = Fact::new(Rule::UnprovenChange, Wording::Whole(summary)).values(reference.text(), ());
            let target = Target { rule: fact.rule, tool: reference.text().to_owned(), param: None };
            let (successor, fact) = (successor(reference.id).map(|node| node.id), Arc::new(fact));
            (
                target,
                now(reference.id),
                Cause::UnknownTools { reference: Some(reference.id), successor, fact },
            )
        };
        let unknown: Vec<_> = gone.filter(|&reference| !is_dangling(reference, old)).map(report).collect();
        for (target, range, cause) in unknown {
            analysis.findings.extend(analysis.finding(target, range, cause));
        }
    }
}
