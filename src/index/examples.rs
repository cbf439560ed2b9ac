//! The fenced examples of a page. A rename edits all of an example, or none of it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::placeholders_in;
use super::in_text::is_under_prose_key;
use super::regions::Regions;
use super::searcher::{Searcher, SymbolMentions};
use super::words::{is_in_path, line_around, whole_words};
use super::{Certainty, Symbol, prose};
use crate::diff::Step;
use crate::syntax::Node;
use crate::text::Span;

/// Keys under which a definition declares its parameters, or a call gives its arguments.
const PARAMETER_KEYS: [&str; 8] =
    ["properties", "parameters", "params", "arguments", "args", "input", "inputs", "with"];
const SCHEMA_KEYS: [&str; 2] = ["inputSchema", "input_schema"];

/// Whether the keys or items of this collection are parameters.
pub(super) fn holds_parameters(collection: Node<'_>) -> bool {
    if !PARAMETER_KEYS.contains(&collection.key_text()) {
        return false;
    }
    // `parameters` may be a schema, and MCP's `params` holds a call's name and arguments.
    collection.key_text() == "properties" || !(collection.has("properties") || collection.has("arguments"))
}

/// The collection in which this scalar is the name of a parameter, as a key or as the `name` of an item.
fn parameter_holder(node: Node<'_>) -> Option<Node<'_>> {
    let parent = node.parent()?;
    let holder = if node.is_key() {
        parent
    } else if node.key_text() == "name" {
        parent.parent().filter(|list| list.is_list())?
    } else {
        return None;
    };
    holds_parameters(holder).then_some(holder)
}

pub(super) fn declares_parameter(node: Node<'_>) -> bool {
    parameter_holder(node).is_some()
}

/// The mapping that this scalar names: the value of a key, or the mapping around a value.
fn entry_named_by(node: Node<'_>) -> Option<Node<'_>> {
    let parent = node.parent()?;
    let entry = if node.is_key() { parent.entry(node.text())? } else { parent };
    entry.is_map().then_some(entry)
}

/// Whether the scalar is the name in an example of a tool's definition or call.
pub(super) fn is_tool_name(node: Node<'_>) -> bool {
    if declares_parameter(node) || !(node.is_key() || node.key_text() == "name") {
        return false;
    }
    let Some(entry) = entry_named_by(node) else { return false };
    let has_parameters = PARAMETER_KEYS[1..].iter().chain(&SCHEMA_KEYS).any(|key| entry.has(key));
    has_parameters || (entry.has("description") && entry.has("statement"))
}

/// Where the definition or call that `tool_name` names has the parameter.
pub(super) fn parameter_in_example(tool_name: Node<'_>, symbol: &Symbol) -> Vec<Span> {
    let Some(entry) = entry_named_by(tool_name) else { return Vec::new() };
    let (text, name) = (entry.tree.text(), symbol.name());
    let wanted_depth = symbol.path.iter().filter(|step| matches!(step, Step::Name(_))).count();
    let mut spans = Vec::new();
    for node in entry.descendants().filter(|node| node.is_scalar() && node.source().contains(name)) {
        if node.text() == name {
            if parameter_depth(node, entry) == Some(wanted_depth) {
                spans.extend(whole_words(text, node.span(), name));
            }
        } else if is_under_prose_key(node) {
            spans.extend(prose::parameter_in(text, node.span(), name, false));
        } else if wanted_depth == 1 {
            spans.extend(placeholders_in(node, name));
        }
    }
    spans
}

/// 1 if the scalar names a parameter of `entry`, 2 for a parameter of that parameter, and so on.
fn parameter_depth(node: Node<'_>, entry: Node<'_>) -> Option<usize> {
    let inside = node.ancestors().take_while(|&outer| outer != entry);
    let holders = inside.filter(|&outer| holds_parameters(outer)).count();
    if declares_parameter(node) {
        return Some(holders);
    }
    let list = node.parent()?;
    (list.is_list() && list.key_text() == "required").then_some(holders + 1)
}

/// Whether an example in a programming language has the word as the name of a function or a variable.
pub(super) fn is_defined_or_imported(text: &str, word: Span) -> bool {
    let lead = Span::new(line_around(text, word).start, word.start).of(text);
    let keywords = ["def", "function", "func", "fn", "class", "const", "let", "var"];
    lead.split_whitespace().next_back().is_some_and(|last| keywords.contains(&last))
        || lead.split_whitespace().any(|word| word == "import")
}

/// Where a rename would edit a name in only some places of an example, makes it ask about them all.
pub(super) fn keep_examples_whole(
    searcher: &Searcher,
    text: &str,
    regions: &Regions,
    found: &mut SymbolMentions,
) {
    // For each example and symbol, the positions of its mentions in `found`.
    let mut groups: FxHashMap<(Span, usize), Vec<usize>> = FxHashMap::default();
    for (index, (position, mention)) in found.iter().enumerate() {
        if let Some(region) = regions.around(mention.range.span)
            && region.is_fenced
        {
            groups.entry((region.span, *position)).or_default().push(index);
        }
    }
    for ((example, position), indexes) in groups {
        let sure = indexes.iter().map(|&index| found[index].1).filter(|mention| mention.is_sure());
        let sure: FxHashSet<Span> = sure.map(|mention| mention.range.span).collect();
        let is_parsed = regions.around(example).is_some_and(|region| region.tree.is_some());
        // In YAML and JSON, the structure has shown which other matches mean something else.
        let matches: Vec<Span> = if is_parsed {
            indexes.iter().map(|&index| found[index].1.range.span).collect()
        } else {
            let words = whole_words(text, example, searcher.symbol(position).name());
            words.filter(|&word| !is_in_path(text, word)).collect()
        };
        if matches.iter().all(|word| sure.contains(word)) {
            continue;
        }
        for index in indexes {
            found[index].1 = found[index].1.at_most(Certainty::Likely);
        }
    }
}
