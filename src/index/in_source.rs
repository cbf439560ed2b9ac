//! Where source code writes the names and the descriptions of the tools that it declares.
//!
//! The tree of such a tool file is generated, so each of its nodes is followed back to the code here.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::declarations::descriptions;
use super::in_code::{FileFacts, is_interpolated};
use super::literals::LexedCode;
use super::searcher::SymbolMentions;
use super::words::{after, before, line_around, whole_words};
use super::{Certainty, Mention, MentionKind, Searcher, prose};
use crate::dialects::{Tool, ToolFile};
use crate::diff::Side;
use crate::files::{FileTree, Language, Source, SourceKind};
use crate::syntax::NodeId;
use crate::text::{FileId, FileRange, Span};

const QUOTES: [char; 3] = ['"', '\'', '`'];

/// The tools that one side's source code declares.
#[derive(Clone, Default)]
pub struct ToolsInCode {
    pub files: Vec<Arc<ToolFile>>,
    /// The paths that register tools which cannot be read.
    pub unread: Vec<&'static str>,
}

impl ToolsInCode {
    pub fn file(&self, file: FileId) -> Option<&Arc<ToolFile>> {
        self.files.iter().find(|tools| tools.tree.file() == file)
    }

    /// Whether the tools in this file's language are known: some were read, and none is unread.
    pub fn covers_language_of(&self, path: &str) -> bool {
        let is_same_language = |other: &str| SourceKind::of(other) == SourceKind::of(path);
        self.files.iter().any(|file| is_same_language(file.tree.file().path()))
            && !self.unread.iter().any(|unread| is_same_language(unread))
    }
}

/// For each source file, what the tools that were read show about its strings.
pub struct SourceFacts(FxHashMap<FileId, FileFacts>);

impl SourceFacts {
    pub fn of(code: &ToolsInCode) -> Self {
        let mut facts: FxHashMap<FileId, FileFacts> = FxHashMap::default();
        for file in &code.files {
            facts.entry(file.tree.file()).or_default().declares_tools = true;
            let texts = file.tree.nodes().filter(|node| node.key_text() == "description" && node.is_scalar());
            for range in texts.flat_map(|node| trail(file, node.id)) {
                facts.entry(range.file).or_default().descriptions.push(range.span);
            }
        }
        Self(facts)
    }

    /// As [`Searcher::mentions`], for a file in a language whose tools are read.
    pub fn mentions(&self, searcher: &Searcher, source: &Source) -> SymbolMentions {
        searcher.mentions_in_code(source, self.0.get(&source.file).unwrap_or(&FileFacts::default()))
    }
}

/// The place in source code that gives a tool or a parameter its name.
#[derive(Clone, Copy)]
pub struct WrittenName {
    pub range: FileRange,
    /// False for an identifier, which other code refers to, and for a name that is put together.
    pub is_string: bool,
}

/// The code that gave a key or a value of the generated tree, from its use to its literals.
fn trail(file: &ToolFile, node: NodeId) -> &[FileRange] {
    match &file.code {
        Some(map) => map.trail_at(file.node(node).span()),
        None => &[],
    }
}

/// Whether the word is the name in a struct's tag, or all of the first argument of a builder such as `WithString`.
fn is_name_in_go(text: &str, word: Span) -> bool {
    let Some(lead) = before(text, word.start, 80).strip_suffix('"') else { return false };
    lead.ends_with("json:") || (lead.trim_end().ends_with('(') && after(text, word.end, 1) == "\"")
}

/// `None` if the code does not spell the whole name in one place.
pub fn written_name(file: &ToolFile, node: NodeId, files: &dyn FileTree) -> Option<WrittenName> {
    let name = file.node(node).text();
    let mut ranges = trail(file, node).to_vec();
    ranges.sort_by_key(|range| range.span.end - range.span.start);
    let mut identifier = None;
    for range in ranges {
        let Ok(Some(source)) = files.read(range.file.path()) else { continue };
        let text = source.text();
        let Some(code) = text.get(range.span.start..range.span.end) else { continue };
        let words: Vec<Span> = whole_words(text, range.span, name).collect();
        let is_literal = code.starts_with(QUOTES) && code.trim_matches(QUOTES) == name;
        let is_go = SourceKind::of(source.path()).language() == Some(Language::Go);
        let string = if is_literal {
            words.first()
        } else {
            words.iter().find(|&&word| is_go && is_name_in_go(text, word))
        };
        if let Some(&span) = string {
            return Some(WrittenName { range: range.file.range(span), is_string: true });
        }
        let defined = words.iter().find(|word| before(text, word.start, 4) == "def ").or(words.first());
        identifier = identifier
            .or(defined.map(|&span| WrittenName { range: range.file.range(span), is_string: false }));
    }
    identifier
}

/// Where to point for a name in a tool of any file. In source code that does not spell it, the tool's start.
pub fn place_of_name(side: &Side, tool: &Tool, node: NodeId, files: &dyn FileTree) -> FileRange {
    let file = &*side.file;
    let Some(map) = &file.code else { return side.node(node).range() };
    if let Some(written) = written_name(file, node, files).or_else(|| written_name(file, tool.name, files)) {
        return written.range;
    }
    match map.tool_at(file.node(tool.name).span().start) {
        Some(read) => read.site.file.range(Span::at(read.site.span.start)),
        None => file.tree.file().range(Span::default()),
    }
}

/// The code that declares the tool.
pub(super) fn site_of(file: &ToolFile, tool: &Tool) -> Option<FileRange> {
    Some(file.code.as_ref()?.tool_at(file.node(tool.name).span().start)?.site)
}

/// Where the source of a tool's descriptions speaks of the parameter `name`, and where its Go handler reads it.
pub fn uses_in_own_source(side: &Side, tool: &Tool, name: &str, files: &dyn FileTree) -> Vec<Mention> {
    let mut mentions = reads_in_go_handler(&side.file, tool, name, files);
    for id in descriptions(side, tool) {
        let description = side.node(id).text();
        if prose::parameter_in(description, Span::new(0, description.len()), name, false).is_empty() {
            continue;
        }
        for range in trail(&side.file, id) {
            let Ok(Some(source)) = files.read(range.file.path()) else { continue };
            let spans = parameter_in_strings(&source, range.span, name);
            mentions.extend(
                spans.into_iter().map(|span| Mention::new(range.file.range(span), MentionKind::Prose)),
            );
        }
    }
    mentions.sort();
    mentions.dedup();
    mentions
}

fn parameter_in_strings(source: &Source, within: Span, name: &str) -> Vec<Span> {
    let text = source.text();
    if !text.get(within.start..within.end).is_some_and(|code| code.contains(name)) {
        return Vec::new();
    }
    let code = LexedCode::new(text, source.path());
    let mut spans = prose::parameter_in(text, within, name, false);
    spans.retain(|&span| {
        code.string_around(span).is_some_and(|string| string.of(text).contains(' '))
            && !is_interpolated(text, span)
    });
    spans
}

/// In Go, a handler follows its tool and asks the request for each argument by a string.
fn reads_in_go_handler(file: &ToolFile, tool: &Tool, name: &str, files: &dyn FileTree) -> Vec<Mention> {
    let Some(site) = site_of(file, tool) else { return Vec::new() };
    if SourceKind::of(site.file.path()).language() != Some(Language::Go) {
        return Vec::new();
    }
    let Ok(Some(source)) = files.read(site.file.path()) else { return Vec::new() };
    let text = source.text();
    let starts = file.tools.iter().filter_map(|other| site_of(file, other)).map(|other| other.span.start);
    let end = starts.filter(|&start| start >= site.span.end).min().unwrap_or(text.len());
    let mut mentions = Vec::new();
    if text.get(site.span.start..end).is_none() {
        return mentions;
    }
    for word in whole_words(text, Span::new(site.span.start, end), name) {
        let lead = Span::new(line_around(text, word).start, word.start).of(text).to_lowercase();
        let Some(lead) = lead.strip_suffix('"') else { continue };
        let rest = after(text, word.end, 8);
        let is_looked_up = lead.ends_with(['(', '[']) || lead.ends_with(", ");
        let is_from_request =
            ["req.", "request", "args", "arguments"].iter().any(|holder| lead.contains(holder));
        if is_looked_up && is_from_request && rest.starts_with('"') && !rest.starts_with("\"] = ") {
            let is_method_of_request =
                lead.ends_with('(') && (lead.contains("req.") || lead.contains("request."));
            let certainty = if is_method_of_request { Certainty::Sure } else { Certainty::Likely };
            mentions.push(Mention::new(site.file.range(word), MentionKind::Code).at_most(certainty));
        }
    }
    mentions
}

/// Whether the tool's own code, or a function of its name, has the parameter `name` as an identifier too. In Go
/// that is a local variable, which need not have the parameter's name.
pub(super) fn has_identifier(file: &ToolFile, tool: &Tool, name: &str, files: &dyn FileTree) -> bool {
    let Some(site) = site_of(file, tool) else { return false };
    let Ok(Some(source)) = files.read(site.file.path()) else { return false };
    let text = source.text();
    if SourceKind::of(source.path()).language() == Some(Language::Go)
        || text.get(site.span.start..site.span.end).is_none()
    {
        return false;
    }
    let opening = format!("def {}(", file.name_of(tool));
    let signatures = text.match_indices(&opening).map(|(start, _)| {
        Span::new(start, text[start..].find(":\n").map_or(text.len(), |length| start + length))
    });
    let code = LexedCode::new(text, source.path());
    let mut words = signatures.chain([site.span]).flat_map(|span| whole_words(text, span, name));
    // A keyword of the declaration, such as `name=` or `type:`, is no use of the parameter.
    let is_keyword = ["name", "description", "type", "title"].contains(&name);
    words.any(|word| {
        let is_key = after(text, word.end, 1).starts_with(['=', ':']) && site.span.contains(word.start);
        code.is_code(word.start) && !(is_keyword && is_key)
    })
}
