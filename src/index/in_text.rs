//! Whether a tool's name in prose, data or a configuration file means the tool, and how surely.

use rustc_hash::FxHashMap;

use super::paths::TextKind;
use super::regions::{Region, Regions};
use super::search::all_tools;
use super::searcher::{Hit, Searcher, SymbolMentions};
use super::words::{Qualifier, after, before, is_in_path, line_around, qualifier};
use super::{Certainty, Mention, MentionKind, examples, lists, prose};
use crate::dialects::ToolFile;
use crate::files::Source;
use crate::syntax::{Node, NodeId};
use crate::text::Span;

/// Keys whose values are run or resolved by a program, and not read by a model or a person.
const PROGRAM_KEYS: [&str; 22] = [
    "statement",
    "sql",
    "command",
    "commands",
    "cmd",
    "run",
    "script",
    "scripts",
    "signature",
    "handler",
    "entrypoint",
    "module",
    "resolver",
    "operationId",
    "url",
    "path",
    "table",
    "column",
    "columns",
    "field",
    "fields",
    "image",
];
/// Keywords of a schema whose values are names of parameters, or values of one.
const SCHEMA_VALUE_KEYS: [&str; 6] =
    ["required", "propertyOrdering", "dependentRequired", "dependencies", "enum", "const"];
const SCHEMA_MAP_KEYS: [&str; 4] = ["$defs", "definitions", "schemas", "dependentRequired"];
/// Parts of the keys under which a tool has text for a model or a person.
const PROSE_KEY_PARTS: [&str; 8] =
    ["desc", "doc", "instruction", "summary", "prompt", "help", "usage", "note"];
const QUERY_OPENINGS: [&str; 9] =
    ["SELECT ", "SELECT\n", "INSERT ", "UPDATE ", "DELETE ", "WITH ", "CREATE ", "query {", "mutation {"];

/// Which tool of a file each node belongs to.
pub(super) struct ToolEntries<'f> {
    file: Option<&'f ToolFile>,
    /// The tool's name for each node that is a tool's entry, body or name.
    names: FxHashMap<NodeId, &'f str>,
}

impl<'f> ToolEntries<'f> {
    pub fn new(file: Option<&'f ToolFile>, hits: &[Hit<'_>]) -> Self {
        let mut names = FxHashMap::default();
        if let Some(file) = file
            && !hits.is_empty()
        {
            for tool in all_tools(file) {
                let nodes = [tool.entry, tool.body, tool.name, file.node(tool.name).target().id];
                names.extend(nodes.map(|id| (id, file.name_of(tool))));
            }
        }
        Self { file, names }
    }

    /// Whether this is where the tool is declared, and no alias repeats it.
    pub fn is_declaration(&self, hit: &Hit<'_>) -> bool {
        let node = self.file.and_then(|file| file.tree.scalar_at(hit.word.start));
        node.is_some_and(|node| !node.is_anchored() && self.names.get(&node.id) == Some(&hit.tool))
    }

    /// The name of the tool that the node stands in.
    fn tool_around(&self, node: Node<'_>) -> Option<&'f str> {
        self.file?;
        std::iter::once(node).chain(node.ancestors()).find_map(|node| self.names.get(&node.id).copied())
    }
}

/// The search of one file that is not source code.
pub(super) struct TextSearch<'a> {
    searcher: &'a Searcher,
    source: &'a Source,
    kind: TextKind,
    regions: &'a Regions,
    entries: &'a ToolEntries<'a>,
}

impl<'a> TextSearch<'a> {
    pub fn new(
        searcher: &'a Searcher,
        source: &'a Source,
        regions: &'a Regions,
        entries: &'a ToolEntries<'a>,
    ) -> Self {
        Self { searcher, source, kind: TextKind::of(source.path()), regions, entries }
    }

    /// Adds the hit if it is a mention, and then the parameters that are named beside it.
    pub fn add_mentions(&self, hit: &Hit<'_>, found: &mut SymbolMentions) {
        let region = self.regions.around(hit.word);
        let Some(tool_mention) = self.tool_mention(hit, region) else { return };
        self.searcher.add_tool_mention(hit.tool, tool_mention, found);
        for (position, name) in self.searcher.parameters_of(hit.tool) {
            // If the parameter has its tool's name, only the words around it show which of the two is meant.
            let is_ambiguous = name == hit.tool && tool_mention.is_by_spelling;
            let certainty = if is_ambiguous { Certainty::Possible } else { tool_mention.certainty };
            for span in self.parameter_beside(hit, region, position) {
                let mention = Mention::new(self.source.file.range(span), MentionKind::Prose);
                let mention = Mention { server: tool_mention.server, ..mention };
                found.push((position, mention.at_most(certainty)));
            }
        }
    }

    fn tool_mention(&self, hit: &Hit<'_>, region: Option<&Region>) -> Option<Mention> {
        let text = self.source.text();
        let lead = Span::new(line_around(text, hit.word).start, hit.word.start).of(text);
        let is_acceptance = lead.contains("toolwatch:") && lead.contains("accept");
        if is_acceptance || is_in_path(text, hit.word) {
            return None;
        }
        let Some(region) = region else { return self.in_plain_text(hit) };
        if region.tree.is_none() {
            if region.is_fenced {
                return self.in_fenced_text(hit, region);
            }
            return self.in_plain_text(hit);
        }
        let is_after_sigil = lead.ends_with(['&', '*']);
        match region.scalar_at(hit.word) {
            Some((node, _)) if node.is_alias() => None,
            Some((node, word)) => self.in_scalar(hit, node, word, region),
            // An anchor.
            None if is_after_sigil => None,
            // A comment.
            None => self.in_prose(hit),
        }
    }

    /// `word` is the hit's span in the tree of `node`.
    fn in_scalar(&self, hit: &Hit<'_>, node: Node<'_>, word: Span, region: &Region) -> Option<Mention> {
        let text = self.source.text();
        let is_whole = node.text().len() == word.end - word.start;
        let tool_around = self.entries.tool_around(node);
        let is_in_own_tool = tool_around.is_some_and(|around| {
            self.searcher
                .symbols_of(hit.tool)
                .any(|(_, symbol)| symbol.tool_names().any(|name| name == around))
        });
        if is_in_own_tool && (is_whole || !is_under_prose_key(node)) {
            return None;
        }
        let entry = hit.mention(self.source, MentionKind::List);
        if lists::is_entry(node, word) || (region.is_fenced && is_whole && examples::is_tool_name(node)) {
            return Some(entry);
        }
        if is_whole && tool_around.is_some() {
            return None;
        }
        if hit.has_mcp_prefix(text) {
            return Some(if is_whole { entry } else { hit.mention(self.source, MentionKind::Prose) });
        }
        let is_ordinary_word = !hit.is_distinctive(text) && !prose::is_quoted(text, hit.word);
        if is_ordinary_word || is_in_api_description(node) {
            return None;
        }
        if is_for_a_program(node) {
            let is_for_agent =
                lists::follows_tools_flag(text, hit.word) || prose::follows_order(text, hit.word);
            if tool_around.is_some() || !is_for_agent {
                return None;
            }
            return Some(entry.at_most(Certainty::Likely));
        }
        if is_whole {
            return self.in_data(entry, node);
        }
        if is_quoted_key(text, hit.word) {
            return None;
        }
        if !node.text().contains(char::is_whitespace) && node.text().is_ascii() {
            if qualifier(text, hit.word) != Qualifier::None || after(text, hit.word.end, 1) == "." {
                return None;
            }
            if !prose::is_quoted(text, hit.word) {
                return Some(entry.by_spelling().at_most(Certainty::Likely));
            }
        }
        let mention = self.in_prose(hit)?;
        if tool_around.is_some() && !is_under_prose_key(node) {
            return Some(mention.at_most(Certainty::Likely));
        }
        Some(mention)
    }

    /// For a key or a value that is just the name, outside any tool or list of tools.
    fn in_data(&self, entry: Mention, node: Node<'_>) -> Option<Mention> {
        let entry = entry.by_spelling();
        let holder = node.parent()?;
        if node.is_key() {
            let is_parameter =
                examples::holds_parameters(holder) || SCHEMA_MAP_KEYS.contains(&holder.key_text());
            if is_parameter || self.entries.file.is_some() {
                return None;
            }
            let is_in_record = holder.ancestors().any(Node::is_list) || self.regions.is_log;
            return Some(entry.at_most(if is_in_record { Certainty::Possible } else { Certainty::Likely }));
        }
        let key = nearest_key(node);
        if SCHEMA_VALUE_KEYS.contains(&key) || examples::declares_parameter(node) {
            return None;
        }
        if key.starts_with("expect") && self.source.path().contains("eval") {
            return Some(entry);
        }
        Some(entry.at_most(Certainty::Likely))
    }

    /// In a fenced block that is no YAML or JSON.
    fn in_fenced_text(&self, hit: &Hit<'_>, region: &Region) -> Option<Mention> {
        let text = self.source.text();
        if lists::is_entry_in_text(text, hit.word) {
            return Some(hit.mention(self.source, MentionKind::List));
        }
        if matches!(region.language.as_str(), "sql" | "graphql" | "gql" | "diff" | "patch" | "csv") {
            return None;
        }
        let mention = self.in_prose(hit)?;
        if examples::is_defined_or_imported(text, hit.word) {
            return Some(mention.at_most(Certainty::Possible));
        }
        Some(mention)
    }

    /// In text that is not parsed.
    fn in_plain_text(&self, hit: &Hit<'_>) -> Option<Mention> {
        let text = self.source.text();
        let entry = hit.mention(self.source, MentionKind::List);
        if lists::is_entry_in_text(text, hit.word) {
            return Some(entry);
        }
        if let TextKind::Table(separator) = self.kind {
            let heading = lists::column_heading(text, hit.word, separator)?;
            if lists::names_tools(heading) {
                return Some(entry);
            }
        }
        let mention = self.in_prose(hit)?;
        if self.kind == TextKind::Prose || hit.has_mcp_prefix(text) {
            return Some(mention);
        }
        if qualifier(text, hit.word) != Qualifier::None {
            return None;
        }
        if after(text, hit.word.end, 8).trim_start_matches([' ', '"']).starts_with(['=', ':']) {
            return Some(entry.by_spelling().at_most(Certainty::Possible));
        }
        if !prose::is_in_sentence(text, hit.word) {
            return Some(entry.by_spelling().at_most(Certainty::Likely));
        }
        if self.kind == TextKind::Unknown {
            return Some(mention.at_most(Certainty::Likely));
        }
        Some(mention)
    }

    fn in_prose(&self, hit: &Hit<'_>) -> Option<Mention> {
        let text = self.source.text();
        if !hit.is_distinctive(text) && !prose::is_quoted(text, hit.word) {
            return None;
        }
        let mention = hit.mention(self.source, MentionKind::Prose);
        match qualifier(text, hit.word) {
            Qualifier::Path => None,
            Qualifier::Word => Some(mention.by_spelling().at_most(Certainty::Likely)),
            Qualifier::None if hit.has_mcp_prefix(text) || prose::calls_it_a_tool(text, hit.word) => {
                Some(mention)
            }
            Qualifier::None => Some(mention.by_spelling()),
        }
    }

    /// Where the sentence or the example around a tool's name has the parameter at `position`.
    fn parameter_beside(&self, hit: &Hit<'_>, region: Option<&Region>, position: usize) -> Vec<Span> {
        let (text, symbol) = (self.source.text(), self.searcher.symbol(position));
        let name = symbol.name();
        let is_fenced = region.is_some_and(|region| region.is_fenced);
        let is_line_based = matches!(self.kind, TextKind::Table(_));
        let limit = match region {
            Some(region) => match region.scalar_at(hit.word) {
                Some((node, _)) if is_fenced && !node.text().contains(char::is_whitespace) => {
                    let spans = examples::parameter_in_example(node, symbol);
                    return spans.into_iter().map(|span| region.in_file(span)).collect();
                }
                Some((node, _)) if self.entries.file.is_none() && is_in_schema_with(node, name) => {
                    return Vec::new();
                }
                Some((node, _)) => region.in_file(node.span()),
                None if region.tree.is_some() => line_around(text, hit.word),
                None => region.span,
            },
            None if is_line_based => line_around(text, hit.word),
            None => Span::new(0, text.len()),
        };
        let mut spans = prose::parameter_in(text, prose::sentence(text, hit.word, limit), name, is_fenced);
        spans.retain(|&span| span != hit.name);
        spans
    }
}

/// The key of the node, or of the list that it is an item of.
pub(super) fn nearest_key(node: Node<'_>) -> &str {
    match node.parent() {
        Some(list) if list.is_list() => list.key_text(),
        _ => node.key_text(),
    }
}

pub(super) fn is_under_prose_key(node: Node<'_>) -> bool {
    // Two keys, since Dify has `description: {llm: …}`, and three for `description: {human: {en_US: …}}`.
    let keys =
        std::iter::once(node).chain(node.ancestors()).take(3).map(|node| node.key_text().to_lowercase());
    !is_for_a_program(node)
        && keys.into_iter().any(|key| PROSE_KEY_PARTS.iter().any(|part| key.contains(part)))
}

/// Whether the scalar is a command, a query or a pointer to code.
fn is_for_a_program(node: Node<'_>) -> bool {
    let is_script = node.parent().is_some_and(|holder| holder.key_text() == "scripts");
    is_script
        || PROGRAM_KEYS.contains(&nearest_key(node))
        || QUERY_OPENINGS.iter().any(|opening| node.text().trim_start().starts_with(opening))
}

/// The names in OpenAPI and in the Serverless Framework are those of operations and functions.
fn is_in_api_description(node: Node<'_>) -> bool {
    let root = node.document();
    // A long root is no such document, and looking up a key in it for each hit would be slow.
    root.entries().len() < 50
        && (root.has("openapi") || root.has("swagger") || (root.has("service") && root.has("functions")))
}

/// Whether the word is a key of JSON that is written inside a string.
fn is_quoted_key(text: &str, word: Span) -> bool {
    before(text, word.start, 1).ends_with(['"', '\''])
        && after(text, word.end, 12).trim_start_matches(['\\', '"', '\'']).starts_with(':')
}

/// Whether the node stands in a schema that has a property of this name, and so speaks of that property.
fn is_in_schema_with(node: Node<'_>, name: &str) -> bool {
    node.ancestors().any(|schema| schema.map("properties").is_some_and(|properties| properties.has(name)))
}
