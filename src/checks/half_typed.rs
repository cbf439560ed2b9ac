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
    let refuse = |node: Node<'_>, cause: &str| {
        Err(Error::new(ErrorKind::Ambiguous, cause).at(new.tree.text(), node.span().start))
    };
    let is_harm = |difference: &Difference| difference.fact.rule.default_severity() >= Severity::Risky;
    if differences.iter().any(is_harm)
        && let Some(scalar) = runaway_string(old, new)
    {
        return refuse(scalar, "a quote opens here and swallows the lines after it; close it");
    }
    let matchers = [&new.tree, &old.tree].map(|tree| NodeMatcher::new(tree));
    let mut seen = FxHashSet::default();
    let lost =
        differences.iter().flat_map(|difference| &difference.fact.undo).filter_map(|undo| match undo {
            Undo::Param { edit: ParamEdit::Removed | ParamEdit::Renamed, old: Some(lost), .. } => {
                Some(lost.node)
            }
            _ => None,
        });
    let lost = lost.filter(|id| id.file == old.tree.file()).map(|id| old.node(id));
    if let Some(key) = lost
        .filter(|lost| seen.insert(lost.parent().map(|all| all.id)))
        .find_map(|lost| swallowing_key(lost, &matchers))
    {
        return refuse(key, "this key takes in the parameters below it; give it their indent");
    }
    let removed = differences.iter().filter(|difference| difference.fact.rule == Rule::ToolRemoved);
    let places: FxHashSet<String> = removed
        .filter_map(|difference| Some(place_of(comparison.old.node(difference.old_tool?.entry))))
        .collect();
    if places.is_empty() {
        return Ok(());
    }
    match new.tree.nodes().find(|&node| ToolFile::awaits_name(node) && places.contains(&place_of(node))) {
        Some(entry) => refuse(entry, "this tool has no name"),
        None => Ok(()),
    }
}

/// A new key, in or right after the collection of parameters, under which the `lost` one now stands as it was.
fn swallowing_key<'f>(lost: Node<'f>, [forward, backward]: &[NodeMatcher<'f>; 2]) -> Option<Node<'f>> {
    let all = forward.find(lost.parent()?, &[])?;
    let next = std::iter::once(all)
        .chain(all.ancestors())
        .find_map(|own| own.parent()?.children().find(|sibling| sibling.id > own.id));
    let column = |entry: Node<'_>| column_of(entry.tree.text(), entry.entry_span().start);
    let is_lost = |entry: Node<'_>| {
        entry.key_text() == lost.key_text()
            && entry.same_data(lost)
            && column(entry) == column(lost)
            && !entry.in_flow()
    };
    let is_meant = |key: &str| is_set_aside(key) || key.starts_with('$') || key == "definitions";
    let mut holders = all
        .children()
        .chain(next)
        .filter(|holder| !is_meant(holder.key_text()) && holder.children().any(is_lost));
    holders.find(|&holder| backward.find(holder, &[]).is_none())?.key()
}

/// A quoted scalar that holds, as text, lines that were keys in the baseline.
fn runaway_string<'f>(old: &ToolFile, new: &'f ToolFile) -> Option<Node<'f>> {
    if new.tree.format() == Format::Json {
        return None;
    }
    let later_lines = |scalar: Node<'f>| {
        let (text, span) = (new.tree.text(), scalar.span());
        split_lines(&text[span.start..line_end(text, span.end)]).skip(1).map(|(_, line)| line)
    };
    let spans_lines = |node: &Node<'_>| {
        node.style() == Style::Quoted && memchr::memchr2(b'\n', b'\r', node.source().as_bytes()).is_some()
    };
    let suspects: Vec<_> = new
        .tree
        .nodes()
        .filter(spans_lines)
        .filter(|&scalar| later_lines(scalar).any(|line| line.contains(':')))
        .collect();
    if suspects.is_empty() {
        return None;
    }
    let text = old.tree.text();
    let mut structure = FxHashSet::default();
    let mut seen_to = 0;
    for start in old.tree.nodes().filter(|node| node.is_key()).map(|key| key.span().start) {
        if start >= seen_to {
            seen_to = line_end(text, start);
            structure.insert(&text[line_start(text, start)..seen_to]);
        }
    }
    let old_strings: FxHashSet<&str> = old.tree.nodes().filter(spans_lines).map(Node::text).collect();
    suspects.into_iter().find(|&scalar| {
        !old_strings.contains(scalar.text()) && later_lines(scalar).any(|line| structure.contains(line))
    })
}
