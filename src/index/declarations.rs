//! A name inside its own tool: where it is declared, and where the tool's descriptions and templates use it.

use aho_corasick::AhoCorasick;

use super::in_text::nearest_key;
use super::search::tools_named;
use super::words::{before, whole_words};
use super::{Mention, MentionKind, prose};
use crate::contract::{Property, SchemaId};
use crate::dialects::Tool;
use crate::diff::{Side, Step, dotted};
use crate::syntax::{Node, NodeId};
use crate::text::{FileRange, Span};

/// Shared definitions can give a schema far more paths than it has nodes.
const MAX_SCHEMAS: usize = 20_000;
const MAX_DEPTH: usize = 32;

/// For more names than this, one automaton is quicker than a search for each.
const FEW_NAMES: usize = 8;
const PROVIDER_NAMES: [&str; 5] = ["openai", "anthropic", "claude", "gemini", "bedrock"];

type Visitor<'a> = &'a mut dyn FnMut(&[Step], SchemaId, Option<&Property>);

/// Visits each schema of a tool's input, with its path and the parameter that it is the schema of.
fn walk(side: &Side, tool: &Tool, visit: Visitor<'_>) {
    let input = side.contract(tool).input;
    visit(&[], input, None);
    // Each schema to look into, by its path and the schemas along that path.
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
fn words_in(node: Node<'_>, name: &str) -> Vec<FileRange> {
    let node = node.target();
    whole_words(node.tree.text(), node.span(), name).map(|span| node.file().range(span)).collect()
}

/// Whether `lead` ends where a variable stands in `{{ … }}`, by Jinja's rules or by Go's.
fn opens_template_variable(lead: &str) -> bool {
    let is_in_braces = lead.rfind("{{").is_some_and(|open| !lead[open..].contains("}}"));
    if !is_in_braces {
        return false;
    }
    if lead.ends_with('.') {
        return [" .", "{.", "(.", ".args."].iter().any(|opening| lead.ends_with(opening));
    }
    // After `|` stands the name of a filter.
    lead.trim_end().ends_with(['{', '(', '-']) || (lead.ends_with(' ') && !lead.trim_end().ends_with('|'))
}

/// Whether a string under `key` fills in a parameter whose name follows `lead`.
fn opens_placeholder(lead: &str, key: &str) -> bool {
    if opens_template_variable(lead) {
        return true;
    }
    match key {
        "signature" => lead.ends_with(['<', '{', '[']),
        "statement" | "sql" => lead.ends_with([':', '@', '$', '{']) && !lead.ends_with("::"),
        "command" | "cmd" | "script" | "run" | "args" => lead.ends_with(['$', '{']),
        "url" | "path" => lead.ends_with('{'),
        _ => false,
    }
}

/// Where a statement, a command or another template fills in the parameter `name`.
pub(super) fn placeholders_in(node: Node<'_>, name: &str) -> Vec<Span> {
    if node.as_str().is_none() || node.is_key() {
        return Vec::new();
    }
    let (key, node) = (nearest_key(node), node.target());
    let text = node.tree.text();
    let words = whole_words(text, node.span(), name);
    words.filter(|word| opens_placeholder(before(text, word.start, 200), key)).collect()
}

fn keys_of<'t>(map: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    map.entries().filter_map(|(_, value)| value.key())
}

/// Adds the names of parameters in a schema's `required`, conditions and examples. In a condition, the keys of
/// `properties` count too.
fn add_names_in_keywords<'t>(schema: Node<'t>, is_condition: bool, found: &mut Vec<Node<'t>>) {
    for (keyword, value) in schema.entries() {
        match keyword {
            "required" | "propertyOrdering" => found.extend(value.items()),
            "properties" if is_condition => found.extend(keys_of(value)),
            "dependentRequired" | "dependencies" | "dependentSchemas" => {
                for (_, inner) in value.entries() {
                    found.extend(inner.key().into_iter().chain(inner.items()));
                    add_names_in_keywords(inner, true, found);
                }
            }
            "if" | "then" | "else" | "not" | "allOf" | "anyOf" | "oneOf" => {
                for inner in value.one_or_many() {
                    add_names_in_keywords(inner, true, found);
                }
            }
            "examples" | "default" | "input_examples" => found.extend(value.one_or_many().flat_map(keys_of)),
            _ => {}
        }
    }
}

fn tool_name_ranges(side: &Side, tool: &Tool) -> Vec<FileRange> {
    let name = side.name_of(tool);
    let mut ranges = words_in(side.node(tool.name), name);
    // SWE-agent's signature starts with the name.
    if let Some(signature) = side.node(tool.body).get("signature")
        && signature.text().starts_with(name)
    {
        ranges.extend(words_in(signature, name).first());
    }
    ranges
}

fn parameter_name_ranges(side: &Side, tool: &Tool, path: &[Step]) -> Vec<FileRange> {
    let Some((Step::Name(name), parent)) = path.split_last() else { return Vec::new() };
    let mut nodes = Vec::new();
    walk(side, tool, &mut |visited, id, property| {
        if visited == parent {
            for &source in side.schemas.get(id).shapes.iter().flat_map(|shape| &shape.sources) {
                add_names_in_keywords(side.node(source), false, &mut nodes);
            }
        }
        if let Some(property) = property
            && visited == path
        {
            nodes.push(side.node(property.name_node));
            nodes.extend(property.required_sites.iter().map(|&id| side.node(id)));
        }
    });
    let mut ranges = Vec::new();
    if parent.is_empty() {
        let body = side.node(tool.body);
        add_names_in_keywords(body, false, &mut nodes);
        for node in body.descendants() {
            ranges.extend(placeholders_in(node, name).into_iter().map(|span| node.file().range(span)));
        }
    }
    for node in nodes.into_iter().filter(|node| node.text() == name) {
        ranges.extend(words_in(node, name));
    }
    ranges
}

/// Every place that must spell the same name for a data file's tool to stay whole. An empty `path` is the tool itself.
pub(super) fn declarations_of(side: &Side, tool: &Tool, path: &[Step]) -> Vec<Mention> {
    let mut ranges =
        if path.is_empty() { tool_name_ranges(side, tool) } else { parameter_name_ranges(side, tool, path) };
    ranges.sort();
    ranges.dedup();
    ranges.into_iter().map(|range| Mention::new(range, MentionKind::Declaration)).collect()
}

/// The descriptions of a tool and of its parameters, sorted.
pub(super) fn descriptions(side: &Side, tool: &Tool) -> Vec<NodeId> {
    let mut found = side.contract(tool).notes.descriptions;
    walk(side, tool, &mut |_, id, _| {
        let schema = side.schemas.get(id);
        found.extend(&schema.notes.descriptions);
        found.extend(schema.shapes.iter().flat_map(|shape| &shape.notes.descriptions));
    });
    found.sort();
    found.dedup();
    found
}

/// The positions of the `names` that `text` has anywhere. `automaton` is of those names.
fn names_in(text: &str, names: &[&str], automaton: Option<&AhoCorasick>) -> Vec<usize> {
    let Some(automaton) = automaton else {
        return (0..names.len()).filter(|&position| text.contains(names[position])).collect();
    };
    let mut positions: Vec<usize> =
        automaton.find_overlapping_iter(text).map(|hit| hit.pattern().as_usize()).collect();
    positions.sort_unstable();
    positions.dedup();
    positions
}

/// For each of the parameters `names`, where the tool's descriptions speak of it and its templates fill it in.
/// For a tool of a data file.
pub fn uses_in_own_tool(side: &Side, tool: &Tool, names: &[&str]) -> Vec<Vec<Mention>> {
    let automaton = if names.len() > FEW_NAMES { AhoCorasick::new(names).ok() } else { None };
    let mut found = vec![Vec::new(); names.len()];
    for node in descriptions(side, tool).into_iter().map(|id| side.node(id).target()) {
        for position in names_in(node.source(), names, automaton.as_ref()) {
            for span in prose::parameter_in(node.tree.text(), node.span(), names[position], false) {
                found[position].push(Mention::new(node.file().range(span), MentionKind::Prose));
            }
        }
    }
    for node in side.node(tool.body).descendants().filter(|node| node.is_scalar() && !node.is_key()) {
        // SWE-agent's signature is part of the declaration, which `declarations_of` gives.
        if node.key_text() == "signature" {
            continue;
        }
        for position in names_in(node.text(), names, automaton.as_ref()) {
            for span in placeholders_in(node, names[position]) {
                found[position].push(Mention::new(node.file().range(span), MentionKind::Declaration));
            }
        }
    }
    found
}

/// Whether two tools, each given by its file and name, are one tool that is written for two providers: they have
/// different formats and the same parameters, and the same description or a provider's name in a path.
pub(super) fn is_copy_for_another_provider(first: (&Side, &str), second: (&Side, &str)) -> bool {
    let (Some(first), Some(second)) = (CopyTraits::of(first), CopyTraits::of(second)) else { return false };
    first.format != second.format
        && first.parameters == second.parameters
        && (first.description == second.description
            || first.is_in_provider_file
            || second.is_in_provider_file)
}

struct CopyTraits {
    /// Its dialect and its provider.
    format: (&'static str, Option<&'static str>),
    description: String,
    /// Their dotted paths, sorted.
    parameters: Vec<String>,
    is_in_provider_file: bool,
}

impl CopyTraits {
    fn of((side, name): (&Side, &str)) -> Option<Self> {
        let tool = tools_named(&side.file, name).next()?;
        let named = parameters(side, tool).into_iter().map(|(path, _)| dotted(path.iter()));
        let mut parameters: Vec<String> = named.collect();
        parameters.sort();
        let path = side.file.tree.file().path().to_lowercase();
        Some(Self {
            format: (tool.dialect.name(), tool.provider),
            description: side
                .contract(tool)
                .notes
                .descriptions
                .iter()
                .map(|&id| side.node(id).text())
                .collect(),
            parameters,
            is_in_provider_file: PROVIDER_NAMES.iter().any(|provider| path.contains(provider)),
        })
    }
}
