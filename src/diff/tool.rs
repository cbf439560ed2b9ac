//! Whole tools: their names, notes, hints, inputs and outputs.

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

/// The place before the child at `position`. `None` in an empty collection.
fn place_at(collection: Node<'_>, position: usize) -> Option<FileRange> {
    /// How many unchanged lines a diff shows around a change.
    const CONTEXT: usize = 3;
    let (text, next) = (collection.tree.text(), collection.child_at(position));
    let Some(previous) = position.checked_sub(1).and_then(|position| collection.child_at(position)) else {
        return next.map(Node::label_range);
    };
    let end = text[..previous.span().end].trim_end().len();
    let is_near =
        |next: &Node<'_>| text[end..end.max(next.label_range().span.start)].matches('\n').count() <= CONTEXT;
    let last_line = || {
        let start = line_start(text, end).max(previous.entry_span().start).min(end);
        collection.file().range(Span::new(end - text[start..end].trim_start().len(), end))
    };
    Some(next.filter(is_near).map_or_else(last_line, Node::label_range))
}

fn whole(rule: Rule, summary: String) -> Fact {
    Fact::new(rule, Wording::Whole(summary))
}

impl Comparison {
    /// Most tools of most edits: nothing of them needs to be read.
    pub fn is_untouched(&self, old: &Tool, new: &Tool) -> bool {
        let (was, is) = (self.old.node(old.entry), self.new.node(new.entry));
        old.dialect.name() == new.dialect.name()
            && self.old.name_of(old) == self.new.name_of(new)
            && was.same_data(is)
            && (self.has_same_links || !was.holds_ref())
            && !self.old.schemas.refs.may_lead_outside(was)
            && !self.new.schemas.refs.may_lead_outside(is)
    }

    /// As after an edit of a tool's name or description: its parameters need not be read.
    fn has_same_input(&self, was: &Contract, is: &Contract) -> bool {
        let nodes =
            was.input_node.zip(is.input_node).map(|(old, new)| (self.old.node(old), self.new.node(new)));
        nodes.is_some_and(|(old, new)| !old.holds_ref() && !new.holds_ref() && old.same_data(new))
    }

    /// The inputs and the outputs, where they are to be compared.
    fn roots(&self, was: &Contract, is: &Contract) -> [Option<Pair>; 2] {
        let inputs = Pair { old: was.input, new: is.input, in_output: false };
        let outputs = was.output.zip(is.output).map(|(old, new)| Pair { old, new, in_output: true });
        [(!self.has_same_input(was, is)).then_some(inputs), outputs]
    }

    /// Every difference between the tools of the two files.
    pub fn differences(&self, pairing: &Pairing) -> Result<Vec<Difference>, Error> {
        let mut found = self.differences_in(&pairing.pairs, &pairing.added)?;
        found.extend(self.prose_differences());
        self.report_unpaired(pairing, &mut found);
        self.judge_access(pairing, &mut found);
        Ok(found)
    }

    /// The differences inside each pair. The `added` tools are only held to the limits.
    pub fn differences_in(&self, pairs: &[(Tool, Tool)], added: &[Tool]) -> Result<Vec<Difference>, Error> {
        let touched = pairs.iter().filter(|(old, new)| !self.is_untouched(old, new));
        let touched: Vec<_> =
            touched.map(|(old, new)| (*old, *new, self.old.contract(old), self.new.contract(new))).collect();
        let referring: Vec<_> = added
            .iter()
            .filter(|tool| self.new.node(tool.entry).holds_ref())
            .map(|tool| self.new.contract(tool))
            .collect();
        check_limits(&self.new, touched.iter().map(|pair| &pair.3).chain(&referring))?;
        check_limits(&self.old, touched.iter().map(|pair| &pair.2))
            .map_err(|error| error.in_baseline("the old version"))?;

        let roots = Vec::from_iter(touched.iter().map(|(_, _, was, is)| self.roots(was, is)));
        let mut graph = Graph::new(self, roots.iter().flatten().flatten().copied());
        let mut found = Vec::new();
        for ((old, new, was, is), roots) in touched.iter().zip(roots) {
            let (old_tool, new_tool) = (Some(*old), Some(*new));
            let names = [self.old.name_of(old), self.new.name_of(new)];
            let own = self.compare_tools(old, new, was, is, names);
            found.extend(own.into_iter().map(|fact| Difference {
                old_tool,
                new_tool,
                fact,
                path: Vec::new(),
                in_output: false,
            }));
            for root in roots.into_iter().flatten() {
                let mut differ = SchemaDiffer::new(self, root);
                differ.compare_schema_notes(
                    &differ.old.clone(),
                    &differ.new.clone(),
                    None,
                    names,
                    Defaults::Unused,
                );
                let notes = differ
                    .found
                    .facts
                    .into_iter()
                    .map(|fact| (fact, vec![PathSegment { step: None, old: root.old, new: root.new }]));
                let all = notes.chain(graph.walk(root)?);
                found.extend(all.map(|(fact, path)| Difference {
                    old_tool,
                    new_tool,
                    fact,
                    path,
                    in_output: root.in_output,
                }));
            }
        }
        super::enums::list_long_enums(self, &mut found);
        Ok(self.judge_descriptions(found, added))
    }

    fn compare_tools(
        &self,
        old: &Tool,
        new: &Tool,
        was: &Contract,
        is: &Contract,
        names: [&str; 2],
    ) -> Vec<std::sync::Arc<Fact>> {
        let mut differ = SchemaDiffer::new(self, Pair { old: was.input, new: is.input, in_output: false });
        let entries = |was: Vec<NodeId>, is: Vec<NodeId>| Undo::Entries {
            old: was,
            new: is,
            holders: Holders { old: vec![old.body], new: vec![new.body] },
        };
        if names[0] != names[1] {
            let fact = whole(
                Rule::ToolRenamed,
                format!("tool renamed `{}` → `{}`", clip(names[0], 200), clip(names[1], 200)),
            );
            let fact =
                fact.values(names[0], names[1]).detail("old_name", names[0]).detail("new_name", names[1]);
            differ
                .report(Fact { at: Some(self.new.node(new.name).range()), ..fact.undone_by(Undo::ToolName) });
        }
        let subject =
            Subject { step: None, names, defaults: Defaults::Unused, holders: [&[old.body], &[new.body]] };
        differ.compare_notes(&was.notes, &is.notes, &subject);

        let withdrawn = was.hints.withdrawn_in(&is.hints);
        let (before, after) = (was.hints.to_value(), is.hints.to_value());
        if !withdrawn.is_empty() {
            let [old_sites, new_sites] =
                [was, is].map(|side| side.hints.sites_withdrawn(&was.hints, &is.hints));
            let fact = Fact::says(Rule::SafetyHintWeakened, format!("is {}", withdrawn.join(", ")))
                .values(before, after);
            differ.report(differ.located(fact.undone_by(entries(old_sites, new_sites))));
        } else if let Some(predicate) = was.hints.edit_in(&is.hints) {
            let fact = Fact::says(Rule::MetadataEdited, predicate).values(before, after);
            differ.report(differ.located(fact.undone_by(entries(was.hints.sites(), is.hints.sites()))));
        }

        let stated = |contract: &Contract, side: &Side| {
            Vec::from_iter(contract.output.and_then(|id| side.schemas.get(id).node))
        };
        let output = match (was.output, is.output) {
            (Some(_), None) => Some(whole(Rule::OutputRemoved, "output schema removed".to_owned())),
            (None, Some(_)) => Some(whole(Rule::OutputExtended, "output schema added".to_owned())),
            _ => None,
        };
        if let Some(fact) = output {
            differ.report(
                differ.located(fact.undone_by(entries(stated(was, &self.old), stated(is, &self.new)))),
            );
        }
        differ.compare_access(old, new);
        differ.found.facts
    }

    /// Where an entry of the old file stood, on a line that a diff shows: at the entry that follows there, else at
    /// the end of the one before it, else at the key of what held it.
    pub fn place_of_removed(&self, entry: NodeId, matcher: &NodeMatcher<'_>) -> FileRange {
        let (entry, tree) = (self.old.node(entry), &self.new.file.tree);
        let is_own = entry.file() == self.old.file.tree.file();
        let outwards = std::iter::once(entry).chain(entry.ancestors()).filter(|_| is_own);
        let mut gone = None;
        for node in outwards {
            if let Some(left) = matcher.find(node, &[]) {
                let gap = gone
                    .filter(|_| !left.is_alias())
                    .and_then(|gone| place_at(left, matcher.gap_of(gone, left)));
                return gap
                    .or(left.parent().map(|_| left.label_range()))
                    .unwrap_or(tree.file().range(Span::default()));
            }
            gone = Some(node);
        }
        tree.stream().items().next().map_or(tree.file().range(Span::default()), Node::label_range)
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

fn check_limits<'a>(side: &Side, contracts: impl Iterator<Item = &'a Contract>) -> Result<(), Error> {
    let roots = contracts.flat_map(|contract| {
        contract.input_node.into_iter().chain(contract.output.and_then(|id| side.schemas.get(id).node))
    });
    check_expansion(&side.schemas, roots.map(|id| side.schemas.node(id)))
}
