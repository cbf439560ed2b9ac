//! Text that parses, but only by accident of being half typed.

use rustc_hash::FxHashSet;

use crate::dialects::{ToolFile, is_set_aside, place_of};
use crate::diff::{Comparison, Difference, ParamEdit, Undo};
use crate::error::{Error, ErrorKind};
use crate::rules::{Rule, Severity};
use crate::syntax::{Format, Node, NodeMatcher, Style};
use crate::text::{column_of, line_end, line_start, split_lines};

/// Refuses a comparison in which things look removed only because the text is unfinished.
pub(super) fn check(comparison: &Comparison, differences: &[Difference]) -> Result<(), Error> {
    let (old, new) = (&*comparison.old.file, &*comparison.new.file);
    let refusal = |node: Node<'_>, cause: &str| {
        Error::new(ErrorKind::Ambiguous, cause).at(new.tree.text(), node.span().start)
    };
    let has_problem = differences.iter().any(|one| one.fact.rule.default_severity() >= Severity::Risky);
    if has_problem && let Some(scalar) = unclosed_quote(old, new) {
        return Err(refusal(scalar, "a quote opens here and swallows the lines after it; close it"));
    }
    if let Some(key) = key_that_took_parameters(old, new, differences) {
        return Err(refusal(key, "this key takes in the parameters below it; give it their indent"));
    }
    if let Some(entry) = tool_without_name(comparison, differences) {
        return Err(refusal(
            entry,
            if place_of(entry).ends_with("prompts") {
                "this prompt has no name"
            } else {
                "this tool has no name"
            },
        ));
    }
    Ok(())
}

/// An entry whose name is empty, in a list that has lost a tool.
fn tool_without_name<'c>(comparison: &'c Comparison, differences: &[Difference]) -> Option<Node<'c>> {
    let removals = differences
        .iter()
        .filter(|difference| matches!(difference.fact.rule, Rule::ToolRemoved | Rule::PromptRemoved));
    let removed = removals.filter_map(|difference| difference.old_tool);
    let lists: FxHashSet<String> = removed.map(|tool| place_of(comparison.old.node(tool.entry))).collect();
    if lists.is_empty() {
        return None;
    }
    comparison
        .new
        .file
        .tree
        .nodes()
        .find(|&node| ToolFile::awaits_name(node) && lists.contains(&place_of(node)))
}

/// A key that was typed with too small an indent, so that the parameters below it became its value.
fn key_that_took_parameters<'f>(
    old: &'f ToolFile,
    new: &'f ToolFile,
    differences: &[Difference],
) -> Option<Node<'f>> {
    let (in_new, in_old) = (NodeMatcher::new(&new.tree), NodeMatcher::new(&old.tree));
    let mut seen_collections = FxHashSet::default();
    for undo in differences.iter().flat_map(|difference| &difference.fact.undo) {
        let Undo::Param { edit: ParamEdit::Removed | ParamEdit::Renamed, old: Some(lost), .. } = undo else {
            continue;
        };
        if lost.node.file != old.tree.file() {
            continue;
        }
        let lost = old.node(lost.node);
        if seen_collections.insert(lost.parent().map(|collection| collection.id))
            && let Some(key) = new_key_above(lost, &in_new, &in_old)
        {
            return Some(key);
        }
    }
    None
}

/// A new key, in or right after the collection of parameters, under which the `lost` one now stands as it was.
fn new_key_above<'f>(lost: Node<'f>, in_new: &NodeMatcher<'f>, in_old: &NodeMatcher<'f>) -> Option<Node<'f>> {
    let parameters = in_new.find(lost.parent()?, &[])?;
    let mut outwards = std::iter::once(parameters).chain(parameters.ancestors());
    let next_entry = outwards.find_map(|node| node.parent()?.children().find(|sibling| sibling.id > node.id));
    let column = |entry: Node<'_>| column_of(entry.tree.text(), entry.entry_span().start);
    let is_lost_parameter = |entry: Node<'_>| {
        entry.key_text() == lost.key_text()
            && entry.same_data(lost)
            && column(entry) == column(lost)
            && !entry.in_flow()
    };
    for holder in parameters.children().chain(next_entry) {
        let key = holder.key_text();
        // People move a parameter under these on purpose.
        let is_deliberate = is_set_aside(key) || key.starts_with('$') || key == "definitions";
        if !is_deliberate && holder.children().any(is_lost_parameter) && in_old.find(holder, &[]).is_none() {
            return holder.key();
        }
    }
    None
}

fn is_quoted_over_lines(node: &Node<'_>) -> bool {
    node.style() == Style::Quoted && memchr::memchr2(b'\n', b'\r', node.source().as_bytes()).is_some()
}

/// The whole lines that a scalar stands on, but for its first.
fn later_lines(scalar: Node<'_>) -> impl Iterator<Item = &str> {
    let (text, span) = (scalar.tree.text(), scalar.span());
    split_lines(&text[span.start..line_end(text, span.end)]).skip(1).map(|(_, line)| line)
}

fn lines_with_keys(file: &ToolFile) -> FxHashSet<&str> {
    let text = file.tree.text();
    let mut lines = FxHashSet::default();
    let mut end_of_last_line = 0;
    for start in file.tree.nodes().filter(|node| node.is_key()).map(|key| key.span().start) {
        if start >= end_of_last_line {
            end_of_last_line = line_end(text, start);
            lines.insert(&text[line_start(text, start)..end_of_last_line]);
        }
    }
    lines
}

/// A quoted scalar that holds, as text, lines that were keys in the baseline.
fn unclosed_quote<'f>(old: &ToolFile, new: &'f ToolFile) -> Option<Node<'f>> {
    if new.tree.format() != Format::Yaml {
        return None;
    }
    let mut suspects = Vec::from_iter(new.tree.nodes().filter(is_quoted_over_lines));
    suspects.retain(|&scalar| later_lines(scalar).any(|line| line.contains(':')));
    if suspects.is_empty() {
        return None;
    }
    let old_lines = lines_with_keys(old);
    let old_strings: FxHashSet<&str> =
        old.tree.nodes().filter(is_quoted_over_lines).map(Node::text).collect();
    suspects.into_iter().find(|&scalar| {
        !old_strings.contains(scalar.text()) && later_lines(scalar).any(|line| old_lines.contains(line))
    })
}
