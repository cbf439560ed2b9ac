//! A name inside its own tool: where it is declared, and where the tool's descriptions use it.

use super::words::{before, whole_word};
use super::{Mention, MentionKind, prose};
use crate::contract::{Property, SchemaId};
use crate::dialects::Tool;
use crate::diff::{Side, Step};
use crate::syntax::{Node, NodeId};
use crate::text::{FileRange, Span};

/// Shared definitions can give a schema far more paths than it has nodes.
const MAX_SCHEMAS: usize = 20_000;
const MAX_DEPTH: usize = 32;

type Visitor<'a> = &'a mut dyn FnMut(&[Step], SchemaId, Option<&Property>);

/// Visits each schema of a tool's input, with its path and the parameter that it is the schema of.
fn walk(side: &Side, tool: &Tool, visit: Visitor<'_>) {
    let input = side.contract(tool).input;
    visit(&[], input, None);
    let mut open = std::collections::VecDeque::from([(Vec::new(), vec![input])]);
    for _ in 0..MAX_SCHEMAS {
        let Some((path, outer)) = open.pop_front() else { return };
        for shape in &side.schemas.get(outer[outer.len() - 1]).shapes {
            let named = shape.properties.iter().map(|p| (Step::Name(p.name.clone()), p.schema, Some(p)));
            let listed = shape.prefix.iter().enumerate().map(|(index, &id)| (Step::Index(index), id, None));
            for (step, id, property) in
                named.chain(listed).chain([(Step::Items, shape.items, None), (Step::Rest, shape.rest, None)])
            {
                let path = [&path[..], &[step]].concat();
                visit(&path, id, property);
                if id > SchemaId::NEVER
                    && outer.len() < MAX_DEPTH
                    && !outer.contains(&id)
                    && open.len() < MAX_SCHEMAS
                {
                    open.push_back((path, [&outer[..], &[id]].concat()));
                }
            }
        }
    }
}

/// Each parameter of a tool, at any depth, with its path.
pub fn parameters(side: &Side, tool: &Tool) -> Vec<(Vec<Step>, Property)> {
    let mut found = Vec::new();
    walk(side, tool, &mut |path, _, property| found.extend(property.map(|p| (path.to_vec(), p.clone()))));
    found
}

/// Where the scalar has `name` as a whole word.
fn words_in<'t>(node: Node<'t>, name: &'t str) -> impl Iterator<Item = FileRange> + 't {
    let node = node.target();
    let starts = node.source().match_indices(name).map(move |(start, _)| node.span().start + start);
    let spans = starts.map(|start| Span::new(start, start + name.len()));
    spans
        .filter(move |&span| whole_word(node.tree.text(), span) == Some(span))
        .map(move |span| node.file().range(span))
}

/// Whether a template under `key` fills in the parameter that it names at `word`.
fn is_placeholder(text: &str, word: Span, key: &str) -> bool {
    let left = before(text, word.start, 200);
    let is_in_braces = left.rfind("{{").is_some_and(|open| !left[open..].contains("}}"));
    let is_variable = left.trim_end().ends_with(['{', '(', '-'])
        || left.ends_with(['.', ' ']) && !left.trim_end().ends_with('|');
    (is_in_braces
        && is_variable
        && (!left.ends_with('.') || [" .", "{.", "(.", ".args."].iter().any(|o| left.ends_with(o))))
        || match key {
            "signature" => left.ends_with(['<', '{', '[']),
            "statement" => left.ends_with([':', '@', '$']) && !left.ends_with("::"),
            "url" | "path" => left.ends_with('{'),
            _ => false,
        }
}

/// The other keywords of a schema that name its parameters.
fn named_beside<'t>(holder: Node<'t>, found: &mut Vec<Node<'t>>, is_root: bool) {
    let keys = |map: Node<'t>| map.entries().filter_map(|(_, value)| value.key());
    for (keyword, value) in holder.entries() {
        match keyword {
            "required" | "propertyOrdering" => found.extend(value.items()),
            "properties" if !is_root => found.extend(keys(value)),
            "dependentRequired" | "dependencies" | "dependentSchemas" => {
                for (_, inner) in value.entries() {
                    found.extend(inner.key().into_iter().chain(inner.items()));
                    named_beside(inner, found, false);
                }
            }
            "if" | "then" | "else" | "not" | "allOf" | "anyOf" | "oneOf" => {
                value.one_or_many().for_each(|inner| named_beside(inner, found, false));
            }
            "examples" | "default" | "input_examples" => found.extend(value.one_or_many().flat_map(keys)),
            _ => {}
        }
    }
}

/// Every place that must spell the same name for the tool to stay whole. An empty `path` is the tool's own.
pub fn declarations_of(side: &Side, tool: &Tool, path: &[Step]) -> Vec<Mention> {
    let body = side.node(tool.body);
    let mut ranges = Vec::new();
    match path.split_last() {
        Some((Step::Name(name), parent)) => {
            let mut nodes = Vec::new();
            walk(side, tool, &mut |at, id, property| {
                if at == parent {
                    let shapes = &side.schemas.get(id).shapes;
                    let holders = shapes.iter().flat_map(|shape| &shape.sources);
                    holders.for_each(|&holder| named_beside(side.node(holder), &mut nodes, true));
                }
                if let Some(property) = property.filter(|_| at == path) {
                    nodes.extend(
                        std::iter::once(&property.name_node)
                            .chain(&property.required_sites)
                            .map(|&id| side.node(id)),
                    );
                }
            });
            if parent.is_empty() {
                named_beside(body, &mut nodes, true);
                for node in body.descendants().filter(|node| node.as_str().is_some() && !node.is_key()) {
                    let fills_in =
                        |word: &FileRange| is_placeholder(node.tree.text(), word.span, node.key_text());
                    ranges.extend(words_in(node, name).filter(fills_in));
                }
            }
            ranges.extend(
                nodes.into_iter().filter(|node| node.text() == name).flat_map(|node| words_in(node, name)),
            );
        }
        Some(_) => {}
        None => {
            let name = side.name_of(tool);
            ranges.extend(words_in(side.node(tool.name), name));
            // SWE-agent's signature starts with the name.
            let signature = body.get("signature").filter(|signature| signature.text().starts_with(name));
            ranges.extend(signature.and_then(|signature| words_in(signature, name).next()));
        }
    }
    ranges.sort();
    ranges.dedup();
    ranges.into_iter().map(|range| Mention::new(range, MentionKind::Declaration)).collect()
}

/// Where the descriptions of a tool and of its parameters use each of `names`.
pub fn in_descriptions(side: &Side, tool: &Tool, names: &[&str]) -> Vec<Vec<Mention>> {
    let mut descriptions: Vec<NodeId> = side.contract(tool).notes.descriptions;
    walk(side, tool, &mut |_, id, _| {
        let schema = side.schemas.get(id);
        descriptions.extend(&schema.notes.descriptions);
        descriptions.extend(schema.shapes.iter().flat_map(|shape| &shape.notes.descriptions));
    });
    descriptions.sort();
    descriptions.dedup();
    let mut found = vec![Vec::new(); names.len()];
    // For a few names, building the automaton costs more than the search.
    let finder = (names.len() > 8).then(|| aho_corasick::AhoCorasick::new(names).ok()).flatten();
    for node in descriptions.into_iter().map(|id| side.node(id).target()) {
        let mut used: Vec<usize> = match &finder {
            Some(finder) => {
                finder.find_overlapping_iter(node.source()).map(|hit| hit.pattern().as_usize()).collect()
            }
            None => (0..names.len()).filter(|&index| node.source().contains(names[index])).collect(),
        };
        used.sort_unstable();
        used.dedup();
        for index in used {
            let spans = prose::param_in(node.tree.text(), node.span(), names[index], false);
            found[index].extend(
                spans.into_iter().map(|span| Mention::new(node.file().range(span), MentionKind::Prose)),
            );
        }
    }
    found
}
