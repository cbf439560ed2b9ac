//! Which occurrences of a name in one file are mentions, and of what kind.

use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use rustc_hash::{FxHashMap, FxHashSet};

use super::literals::Lexed;
use super::regions::Regions;
use super::words::{before, could_be_a_word, is_in_path, whole_word};
use super::{Mention, MentionKind, Symbol, lists, paths, prose};
use crate::calls::{self, Call, Finder};
use crate::dialects::ToolFile;
use crate::files::{Source, SourceKind, has_extension};
use crate::syntax::{Node, NodeId};
use crate::text::Span;

/// A tool's name as a whole word.
#[derive(Clone, Copy)]
struct Hit<'s> {
    tool: &'s str,
    name: Span,
    /// With a client's prefix.
    word: Span,
}

/// Looks for several symbols at once.
pub struct Searcher {
    symbols: Vec<Symbol>,
    /// The symbols that each name of a tool stands for.
    by_tool: FxHashMap<String, Vec<usize>>,
    plain: Spellings,
    /// Markdown may escape an underscore. Few files do, and thousands of patterns are slow to build.
    escaped: OnceLock<Spellings>,
}

/// Finds the tools' names in one spelling.
struct Spellings {
    /// The tool's name for each of the finder's patterns.
    names: Vec<String>,
    finder: Option<AhoCorasick>,
}

impl Spellings {
    fn new<'a>(names: impl Iterator<Item = &'a String>, underscore: &str) -> Self {
        let names: Vec<_> = names.cloned().collect();
        Self { finder: AhoCorasick::new(names.iter().map(|name| name.replace('_', underscore))).ok(), names }
    }

    fn hits<'s>(&'s self, text: &str) -> impl Iterator<Item = Hit<'s>> {
        let found = self.finder.iter().flat_map(move |finder| finder.find_overlapping_iter(text));
        found.filter_map(|found| {
            let name = Span::new(found.start(), found.end());
            Some(Hit { tool: &self.names[found.pattern()], name, word: whole_word(text, name)? })
        })
    }
}

type OnCall<'a> = &'a mut dyn FnMut(&Call<'_>, &dyn Fn(Span) -> Mention);

/// Each mention, with the position of its symbol.
type Found = Vec<(usize, Mention)>;

impl Searcher {
    pub fn new(symbols: Vec<Symbol>) -> Self {
        let mut by_tool: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for (index, symbol) in symbols.iter().enumerate() {
            for name in std::iter::once(&symbol.tool).chain(&symbol.new_tool).filter(|name| !name.is_empty())
            {
                by_tool.entry(name.clone()).or_default().push(index);
            }
        }
        Self { plain: Spellings::new(by_tool.keys(), "_"), escaped: OnceLock::new(), symbols, by_tool }
    }

    /// The spellings that the bytes may have.
    fn spellings(&self, bytes: &[u8]) -> impl Iterator<Item = &Spellings> + use<'_> {
        let has_escape = memchr::memchr_iter(b'\\', bytes).any(|at| bytes.get(at + 1) == Some(&b'_'));
        let build = || Spellings::new(self.by_tool.keys().filter(|name| name.contains('_')), "\\_");
        std::iter::once(&self.plain).chain(has_escape.then(|| self.escaped.get_or_init(build)))
    }

    /// False if the bytes name none of the tools.
    pub fn may_match(&self, bytes: &[u8]) -> bool {
        self.spellings(bytes).any(|own| own.finder.as_ref().is_none_or(|finder| finder.is_match(bytes)))
    }

    /// The name under which the call's tool is looked for.
    pub fn tool_of<'c>(&self, call: &Call<'c>) -> Option<&'c str> {
        [call.name, calls::without_prefix(call.name)]
            .into_iter()
            .find(|name| self.by_tool.contains_key(*name))
    }

    fn hits(&self, text: &str) -> Vec<Hit<'_>> {
        let mut hits: Vec<_> = self.spellings(text.as_bytes()).flat_map(|own| own.hits(text)).collect();
        hits.sort_by_key(|hit| hit.word);
        hits
    }

    /// The positions of the tools whose names the text has as whole words, whether or not as mentions.
    pub fn tools_named(&self, text: &str) -> Vec<usize> {
        let names = FxHashSet::from_iter(self.hits(text).into_iter().map(|hit| hit.tool));
        names.into_iter().flat_map(|name| self.tools_called(name)).collect()
    }

    fn symbols_of(&self, tool: &str) -> impl Iterator<Item = (usize, &Symbol)> {
        self.by_tool.get(tool).into_iter().flatten().map(|&index| (index, &self.symbols[index]))
    }

    /// The positions of the symbols that are this tool itself, and not its parameters.
    fn tools_called(&self, tool: &str) -> impl Iterator<Item = usize> {
        let is_tool = move |symbol: &Symbol| symbol.path.is_empty() && symbol.tool == tool;
        self.symbols_of(tool).filter(move |(_, symbol)| is_tool(symbol)).map(|(index, _)| index)
    }

    fn add_tool(&self, tool: &str, mention: Mention, found: &mut Found) {
        found.extend(self.tools_called(tool).map(|index| (index, mention)));
    }

    /// `tools` are those that the file declares. `on_call` sees each recorded call of a tool that is
    /// looked for, with a mention of its name.
    pub fn mentions(&self, source: &Source, tools: Option<&ToolFile>, on_call: OnCall<'_>) -> Found {
        let (text, path, mut found) = (source.text(), source.path(), Found::new());
        if tools.is_none() && paths::is_history(path) {
            return found;
        }
        let hits = self.hits(text);
        let is_script = text.starts_with("#!") && !crate::files::file_name(path).contains('.');
        if tools.is_none() && (SourceKind::of(path).is_code() || is_script) {
            let mut hits = hits.iter().filter(|hit| hit.is_distinctive(text)).peekable();
            let Some(lexed) = hits.peek().map(|_| Lexed::new(text, path)) else { return found };
            for hit in hits {
                let kind = match lexed.is_literal(hit.word) {
                    true => MentionKind::Code,
                    false if lexed.is_in_instruction(text, hit.word) => MentionKind::Prose,
                    false => continue,
                };
                self.add_tool(hit.tool, Mention::new(source.file.range(hit.name), kind), &mut found);
            }
            return found;
        }
        let declared = Declared::new(tools, &hits);
        // A cassette may hide its calls in compressed bodies.
        if tools.is_some_and(|file| !calls::is_cassette(&file.tree))
            && hits.iter().all(|hit| declared.is_name(hit))
        {
            return found;
        }
        let regions =
            Regions::new(source, tools.is_some(), &hits.iter().map(|hit| hit.word).collect::<Vec<_>>());
        let is_cassette = regions
            .parts
            .iter()
            .any(|part| !part.is_fenced && part.tree.as_deref().is_some_and(calls::is_cassette));
        let mut has_calls = false;
        let mut visit = |call: &Call<'_>, shift: usize| {
            has_calls |= SourceKind::of(path).may_hold_calls();
            let Some(tool) = self.tool_of(call) else { return };
            let mention = |span: Span| {
                let range = source.file.range(Span::new(shift + span.start, shift + span.end));
                let mention = Mention::new(range, MentionKind::Call);
                Mention { is_recording: mention.is_recording || is_cassette || call.is_streamed(), ..mention }
            };
            let name = call.place().span;
            self.add_tool(
                tool,
                mention(Span::new(name.start.max(name.end.saturating_sub(tool.len())), name.end)),
                &mut found,
            );
            for (index, symbol) in self.symbols_of(tool).filter(|(_, symbol)| !symbol.path.is_empty()) {
                found.extend(
                    call.places_of(&symbol.path).into_iter().map(|place| (index, mention(place.span))),
                );
            }
            on_call(call, &mention);
        };
        if regions.is_log {
            // Bytes in memory cannot fail to be read.
            let _ = calls::read_log(
                &mut text.as_bytes(),
                path,
                &|bytes| self.may_match(bytes),
                Finder::new(&mut |call| visit(call, 0)),
            );
        } else {
            for (part, tree) in regions.parts.iter().filter_map(|part| Some((part, part.tree.as_ref()?))) {
                Finder::new(&mut |call| visit(call, part.span.start)).search(tree);
            }
        }
        if !is_cassette {
            self.in_text(source, &hits, &regions, &declared, &mut found);
        }
        found.iter_mut().for_each(|(_, mention)| mention.is_in_log = has_calls || regions.is_log);
        found.sort();
        found.dedup_by_key(|(symbol, mention)| (*symbol, mention.range));
        found
    }

    fn in_text(
        &self,
        source: &Source,
        hits: &[Hit<'_>],
        regions: &Regions,
        declared: &Declared<'_>,
        found: &mut Found,
    ) {
        let text = source.text();
        for hit in hits {
            let line = before(text, hit.word.start, 400).rsplit('\n').next().unwrap_or("");
            if line.contains("toolwatch:") && line.contains("accept") || is_in_path(text, hit.word) {
                continue;
            }
            let region = regions.around(hit.word);
            let scalar = region.and_then(|region| region.scalar_at(hit.word));
            let is_own = |owner: &str| {
                self.symbols_of(hit.tool)
                    .any(|(_, s)| s.tool == owner || s.new_tool.as_deref() == Some(owner))
            };
            let owner = scalar.and_then(|(node, _)| declared.owner_of(node));
            let is_parsed = region.is_some_and(|region| region.tree.is_some());
            let is_anchor =
                is_parsed && line.ends_with(['&', '*']) && scalar.is_none_or(|(node, _)| node.is_alias());
            if owner.is_some_and(is_own) || is_anchor {
                continue;
            }
            let is_listed = match scalar {
                Some((node, word)) => lists::is_entry(node, word),
                None => !is_parsed && lists::is_entry_in_text(text, hit.word),
            };
            let is_whole = scalar.is_some_and(|(node, word)| node.text().len() == word.end - word.start);
            let is_schema = |node: Node<'_>| {
                let holder = node.parent().map_or("", Node::key_text);
                node.is_key()
                    && (declared.file.is_some()
                        || matches!(holder, "properties" | "$defs" | "definitions" | "schemas"))
            };
            let is_other_name = declared.params.contains(hit.tool)
                || (is_whole && (owner.is_some() || scalar.is_some_and(|(node, _)| is_schema(node))));
            if !is_listed
                && (is_other_name || !(hit.is_distinctive(text) || prose::is_quoted(text, hit.word)))
            {
                continue;
            }
            let kind = if is_listed || is_whole { MentionKind::List } else { MentionKind::Prose };
            self.add_tool(hit.tool, Mention::new(source.file.range(hit.name), kind), found);

            let mut params = self
                .symbols_of(hit.tool)
                .filter_map(|(index, symbol)| Some((index, symbol.param()?)))
                .peekable();
            if params.peek().is_none() {
                continue;
            }
            let is_fenced = region.is_some_and(|region| region.is_fenced);
            let within = match (region, scalar) {
                (Some(region), _) if is_fenced => region.span,
                (Some(region), Some((node, _))) => {
                    Span::new(region.span.start + node.span().start, region.span.start + node.span().end)
                }
                _ if is_parsed || has_extension(source.path(), &["csv", "tsv"]) => {
                    let rest = super::words::after(text, hit.word.end, 400);
                    Span::new(
                        hit.word.start - line.len(),
                        hit.word.end + rest.find('\n').unwrap_or(rest.len()),
                    )
                }
                _ => Span::new(0, text.len()),
            };
            let sentence = prose::sentence(text, hit.word, within);
            for (index, name) in params {
                let spans = prose::param_in(text, sentence, name, is_fenced)
                    .into_iter()
                    .filter(|&span| span != hit.name);
                found.extend(
                    spans.map(|span| (index, Mention::new(source.file.range(span), MentionKind::Prose))),
                );
            }
        }
    }
}

impl Hit<'_> {
    /// Whether its spelling alone shows that it is a name.
    fn is_distinctive(&self, text: &str) -> bool {
        !could_be_a_word(self.tool) || self.word.of(text).starts_with("mcp__")
    }
}

/// What a tool file declares.
struct Declared<'f> {
    file: Option<&'f ToolFile>,
    /// The name of the tool that each entry, or key of an entry, belongs to.
    owners: FxHashMap<NodeId, &'f str>,
    /// The names that are looked for, and that a parameter has too.
    params: FxHashSet<&'f str>,
}

impl<'f> Declared<'f> {
    fn new(file: Option<&'f ToolFile>, hits: &[Hit<'_>]) -> Self {
        let mut declared = Self { file, owners: FxHashMap::default(), params: FxHashSet::default() };
        let Some(file) = file.filter(|_| !hits.is_empty()) else { return declared };
        for tool in super::search::all_tools(file) {
            let nodes = [tool.entry, tool.body, tool.name, file.node(tool.name).target().id];
            declared.owners.extend(nodes.map(|id| (id, file.name_of(tool))));
        }
        let is_param = |node: &Node<'_>| match node.parent() {
            Some(parent) if node.is_key() => matches!(parent.key_text(), "properties" | "parameters"),
            Some(parent) => node.key_text() == "name" && parent.parent().is_some_and(Node::is_list),
            None => false,
        };
        let scalars = hits.iter().filter_map(|hit| file.tree.scalar_at(hit.word.start)).filter(is_param);
        let params = scalars
            .filter(|node| !declared.owners.contains_key(&node.id) && declared.owner_of(*node).is_some());
        declared.params = params.map(Node::text).collect();
        declared
    }

    /// Whether this is where the tool is declared, and no alias repeats it.
    fn is_name(&self, hit: &Hit<'_>) -> bool {
        let node = self.file.and_then(|file| file.tree.scalar_at(hit.word.start));
        node.is_some_and(|node| !node.is_anchored() && self.owners.get(&node.id) == Some(&hit.tool))
    }

    fn owner_of(&self, node: Node<'_>) -> Option<&'f str> {
        self.file?;
        std::iter::once(node).chain(node.ancestors()).find_map(|node| self.owners.get(&node.id).copied())
    }
}
