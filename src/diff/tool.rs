//! Whole tools: their names, notes, hints, inputs and outputs.

use std::sync::Arc;

use super::annotations::{Defaults, Subject};
use super::differ::{Pair, SchemaDiffer};
use super::graph::Graph;
use super::{Comparison, Difference, Fact, Holders, Pairing, PathSegment, Side, Undo, Wording};
use crate::contract::{Contract, check_expansion};
use crate::dialects::Tool;
use crate::error::Error;
use crate::rules::Rule;
use crate::syntax::{Node, NodeId, NodeMatcher};
use crate::text::{FileRange, Span, clip, line_start};

/// Where to point for something that stood before the child at `position`: at that child, or at the last line of
/// the one before if the child is far below it. `None` in an empty collection.
fn place_at(collection: Node<'_>, position: usize) -> Option<FileRange> {
    /// How many unchanged lines a diff shows around a change.
    const CONTEXT: usize = 3;
    let (text, next) = (collection.tree.text(), collection.child_at(position).map(Node::label_range));
    let Some(previous) = position.checked_sub(1).and_then(|position| collection.child_at(position)) else {
        return next;
    };
    let end = text[..previous.span().end].trim_end().len();
    if let Some(next) = next
        && text[end..end.max(next.span.start)].matches('\n').count() <= CONTEXT
    {
        return Some(next);
    }
    let start = line_start(text, end).max(previous.entry_span().start).min(end);
    let last_line = text[start..end].trim_start();
    Some(collection.file().range(Span::new(end - last_line.len(), end)))
}

/// An old and a new tool, with their contracts.
struct ToolPair {
    old: Tool,
    new: Tool,
    was: Contract,
    is: Contract,
}

impl ToolPair {
    fn difference(&self, fact: Arc<Fact>, path: Vec<PathSegment>, in_output: bool) -> Difference {
        Difference { old_tool: Some(self.old), new_tool: Some(self.new), fact, path, in_output }
    }

    /// The undo that puts these entries of the old tool in place of those of the new one.
    fn undo_entries(&self, old: Vec<NodeId>, new: Vec<NodeId>) -> Undo {
        Undo::Entries { old, new, holders: Holders { old: vec![self.old.body], new: vec![self.new.body] } }
    }

    fn hints_fact(&self) -> Option<Fact> {
        let (was, is) = (&self.was.hints, &self.is.hints);
        let withdrawn = was.withdrawn_in(is);
        let fact = if withdrawn.is_empty() {
            Fact::says(Rule::MetadataEdited, was.edit_in(is)?)
                .undone_by(self.undo_entries(was.sites(), is.sites()))
        } else {
            let undo = self.undo_entries(was.sites_withdrawn(was, is), is.sites_withdrawn(was, is));
            Fact::says(Rule::SafetyHintWeakened, format!("is {}", withdrawn.join(", "))).undone_by(undo)
        };
        Some(fact.values(was.to_value(), is.to_value()))
    }
}

impl Comparison {
    /// Whether the tool and all that it refers to are surely unchanged, so that its contract need not be read.
    pub fn is_untouched(&self, old: &Tool, new: &Tool) -> bool {
        let (was, is) = (self.old.node(old.entry), self.new.node(new.entry));
        old.dialect.name() == new.dialect.name()
            && self.old.name_of(old) == self.new.name_of(new)
            && was.same_data(is)
            && !old.dialect.reads_outside_entry(was)
            && !new.dialect.reads_outside_entry(is)
            && (self.has_same_links || !was.holds_ref())
            && !self.old.schemas.refs.may_lead_outside(was)
            && !self.new.schemas.refs.may_lead_outside(is)
    }

    /// Whether the input schemas are surely the same, as after an edit of only the tool's description.
    fn has_same_input(&self, tools: &ToolPair) -> bool {
        let (Some(old), Some(new)) = (tools.was.input_node, tools.is.input_node) else { return false };
        let (old, new) = (self.old.node(old), self.new.node(new));
        !old.holds_ref() && !new.holds_ref() && old.same_data(new)
    }

    /// The pairs of input and of output schemas that have to be compared.
    fn roots(&self, tools: &ToolPair) -> Vec<Pair> {
        let mut roots = Vec::new();
        if !self.has_same_input(tools) {
            roots.push(Pair { old: tools.was.input, new: tools.is.input, in_output: false });
        }
        if let (Some(old), Some(new)) = (tools.was.output, tools.is.output) {
            roots.push(Pair { old, new, in_output: true });
        }
        roots
    }

    /// Every difference between the tools of the two files.
    pub fn differences(&self, pairing: &Pairing) -> Result<Vec<Difference>, Error> {
        let mut found = self.differences_in(&pairing.pairs, &pairing.added)?;
        found.extend(self.prose_differences());
        self.report_unpaired(pairing, &mut found);
        self.judge_access(pairing, &mut found);
        found.extend(self.unlisted_resources(pairing));
        Ok(found)
    }

    /// The differences inside each pair. Of the `added` tools, only the size and the descriptions are checked.
    pub fn differences_in(&self, pairs: &[(Tool, Tool)], added: &[Tool]) -> Result<Vec<Difference>, Error> {
        let mut touched = Vec::new();
        for &(old, new) in pairs {
            if !self.is_untouched(&old, &new) {
                touched.push(ToolPair {
                    old,
                    new,
                    was: self.old.contract(&old),
                    is: self.new.contract(&new),
                });
            }
        }
        let added_with_refs = added.iter().filter(|tool| self.new.node(tool.entry).holds_ref());
        let added_with_refs: Vec<Contract> = added_with_refs.map(|tool| self.new.contract(tool)).collect();
        check_limits(&self.new, touched.iter().map(|tools| &tools.is).chain(&added_with_refs))?;
        check_limits(&self.old, touched.iter().map(|tools| &tools.was))
            .map_err(|error| error.in_baseline("the old version"))?;

        let roots: Vec<Vec<Pair>> = touched.iter().map(|tools| self.roots(tools)).collect();
        let mut graph = Graph::new(self, roots.iter().flatten().copied());
        let mut found = Vec::new();
        for (tools, roots) in touched.iter().zip(roots) {
            let names = [self.old.name_of(&tools.old), self.new.name_of(&tools.new)];
            for fact in self.compare_tools(tools, names) {
                found.push(tools.difference(fact, Vec::new(), false));
            }
            for root in roots {
                for fact in self.compare_root_notes(root, names) {
                    let path = vec![PathSegment { step: None, old: root.old, new: root.new }];
                    found.push(tools.difference(fact, path, root.in_output));
                }
                for (fact, path) in graph.walk(root)? {
                    found.push(tools.difference(fact, path, root.in_output));
                }
            }
        }
        super::enums::list_long_enums(self, &mut found);
        Ok(self.judge_descriptions(found, added))
    }

    /// A schema's annotations are compared by its parent, and a root has none.
    fn compare_root_notes(&self, root: Pair, tool_names: [&str; 2]) -> Vec<Arc<Fact>> {
        let mut differ = SchemaDiffer::new(self, root);
        let (old, new) = (differ.old.clone(), differ.new.clone());
        differ.compare_schema_notes(&old, &new, None, tool_names, Defaults::Unused);
        differ.found.facts
    }

    /// Compares all of two tools but what is inside their schemas.
    fn compare_tools(&self, tools: &ToolPair, names: [&str; 2]) -> Vec<Arc<Fact>> {
        let ToolPair { old, new, was, is } = tools;
        let mut differ = SchemaDiffer::new(self, Pair { old: was.input, new: is.input, in_output: false });
        let [old_name, new_name] = names;
        if old_name != new_name {
            let summary = format!("tool renamed `{}` → `{}`", clip(old_name, 200), clip(new_name, 200));
            let fact = Fact::new(Rule::ToolRenamed, Wording::Whole(summary))
                .values(old_name, new_name)
                .detail("old_name", old_name)
                .detail("new_name", new_name)
                .undone_by(Undo::ToolName);
            differ.report(Fact { at: Some(self.new.node(new.name).range()), ..fact });
        }
        let subject =
            Subject { step: None, names, defaults: Defaults::Unused, holders: [&[old.body], &[new.body]] };
        differ.compare_notes(&was.notes, &is.notes, &subject);
        for fact in [tools.hints_fact(), self.output_presence_fact(tools)].into_iter().flatten() {
            differ.report(differ.located(fact));
        }
        differ.compare_access(old, new);
        differ.found.facts
    }

    /// The fact that an output schema came or went.
    fn output_presence_fact(&self, tools: &ToolPair) -> Option<Fact> {
        let (rule, summary) = match (tools.was.output, tools.is.output) {
            (Some(_), None) => (Rule::OutputRemoved, "output schema removed"),
            (None, Some(_)) => (Rule::OutputExtended, "output schema added"),
            _ => return None,
        };
        let old = Vec::from_iter(output_node(&tools.was, &self.old));
        let new = Vec::from_iter(output_node(&tools.is, &self.new));
        Some(Fact::new(rule, Wording::Whole(summary.to_owned())).undone_by(tools.undo_entries(old, new)))
    }

    /// Where an entry of the old file stood, on a line that a diff shows: at the entry that follows there, else at
    /// the end of the one before it, else at the key of what held it.
    pub fn place_of_removed(&self, entry: NodeId, matcher: &NodeMatcher<'_>) -> FileRange {
        let (entry, tree) = (self.old.node(entry), &self.new.file.tree);
        let top = tree.file().range(Span::default());
        if entry.file() != self.old.file.tree.file() {
            return tree.stream().items().next().map_or(top, Node::label_range);
        }
        // Goes outwards to the first node that is still there.
        let mut gone = None;
        for node in std::iter::once(entry).chain(entry.ancestors()) {
            let Some(survivor) = matcher.find(node, &[]) else {
                gone = Some(node);
                continue;
            };
            if let Some(gone) = gone
                && !survivor.is_alias()
                && let Some(place) = place_at(survivor, matcher.gap_of(gone, survivor))
            {
                return place;
            }
            return if survivor.parent().is_some() { survivor.label_range() } else { top };
        }
        top
    }

    fn report_unpaired(&self, pairing: &Pairing, found: &mut Vec<Difference>) {
        let matcher = NodeMatcher::new(&self.new.file.tree);
        for tool in &pairing.removed {
            let fact = Fact::says(Rule::ToolRemoved, "removed").values(self.old.name_of(tool), ());
            let at = Some(self.place_of_removed(tool.via, &matcher));
            found.push(Difference::of_tool(Some(*tool), None, Fact { at, ..fact.undone_by(Undo::ToolGone) }));
        }
        for tool in &pairing.added {
            let fact = Fact::says(Rule::ToolAdded, "added")
                .values((), self.new.name_of(tool))
                .undone_by(Undo::ToolNew);
            found.push(Difference::of_tool(
                None,
                Some(*tool),
                Fact { at: Some(self.new.node(tool.name).range()), ..fact },
            ));
        }
    }
}

fn output_node(contract: &Contract, side: &Side) -> Option<NodeId> {
    side.schemas.get(contract.output?).node
}

/// Fails if the `$ref`s of these contracts expand too far.
fn check_limits<'a>(side: &Side, contracts: impl Iterator<Item = &'a Contract>) -> Result<(), Error> {
    let roots = contracts.flat_map(|contract| [contract.input_node, output_node(contract, side)]).flatten();
    check_expansion(&side.schemas, roots.map(|id| side.schemas.node(id)))
}
