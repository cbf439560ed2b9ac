//! Finds the mentions of several tools and parameters in one file.

use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use rustc_hash::{FxHashMap, FxHashSet};

use super::in_code::FileFacts;
use super::in_text::{TextSearch, ToolEntries};
use super::regions::Regions;
use super::words::{could_be_a_word, server_before, whole_word};
use super::{Mention, MentionKind, Symbol, examples, in_code, paths};
use crate::calls::{self, Call, Finder};
use crate::dialects::ToolFile;
use crate::files::{Source, SourceKind, file_name};
use crate::text::Span;

/// A tool's name as a whole word, which may or may not be a mention.
#[derive(Clone, Copy)]
pub(super) struct Hit<'s> {
    pub tool: &'s str,
    pub name: Span,
    /// The name with its client's prefix, if it has one.
    pub word: Span,
}

impl Hit<'_> {
    pub fn has_mcp_prefix(&self, text: &str) -> bool {
        self.word.of(text).starts_with("mcp__")
    }

    /// Whether its spelling shows that it is a name, and no ordinary word.
    pub fn is_distinctive(&self, text: &str) -> bool {
        !could_be_a_word(self.tool) || self.has_mcp_prefix(text)
    }

    pub fn mention(&self, source: &Source, kind: MentionKind) -> Mention {
        let server = server_before(source.text(), self.name.start);
        Mention { server, ..Mention::new(source.file.range(self.name), kind) }
    }
}

/// Finds the tools' names in one spelling.
struct NameFinder {
    /// The tool's name for each of the automaton's patterns.
    names: Vec<String>,
    automaton: Option<AhoCorasick>,
}

impl NameFinder {
    /// `underscore` is how the text spells `_`.
    fn new<'a>(names: impl Iterator<Item = &'a String>, underscore: &str) -> Self {
        let names: Vec<_> = names.cloned().collect();
        let automaton = AhoCorasick::new(names.iter().map(|name| name.replace('_', underscore))).ok();
        Self { names, automaton }
    }

    fn add_hits<'s>(&'s self, text: &str, hits: &mut Vec<Hit<'s>>) {
        let Some(automaton) = &self.automaton else { return };
        for found in automaton.find_overlapping_iter(text) {
            let name = Span::new(found.start(), found.end());
            if let Some(word) = whole_word(text, name) {
                hits.push(Hit { tool: &self.names[found.pattern()], name, word });
            }
        }
    }
}

/// Sees a recorded call, and a function that makes a mention of any span in that call.
type OnCall<'a> = &'a mut dyn FnMut(&Call<'_>, &dyn Fn(Span) -> Mention);

/// Each mention, with the position of its symbol in the searcher.
pub type SymbolMentions = Vec<(usize, Mention)>;

fn in_order(mut found: SymbolMentions) -> SymbolMentions {
    found.sort();
    found.dedup_by_key(|(position, mention)| (*position, mention.range));
    found
}

pub struct Searcher {
    symbols: Vec<Symbol>,
    /// For each name of a tool, the positions of that tool and of its parameters in `symbols`.
    by_tool: FxHashMap<String, Vec<usize>>,
    plain: NameFinder,
    /// Markdown may escape an underscore. Few files do, and thousands of patterns are slow to build.
    escaped: OnceLock<NameFinder>,
}

impl Searcher {
    pub fn new(symbols: Vec<Symbol>) -> Self {
        let mut by_tool: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for (position, symbol) in symbols.iter().enumerate() {
            for name in symbol.tool_names().filter(|name| !name.is_empty()) {
                by_tool.entry(name.to_owned()).or_default().push(position);
            }
        }
        Self { plain: NameFinder::new(by_tool.keys(), "_"), escaped: OnceLock::new(), symbols, by_tool }
    }

    pub fn symbol(&self, position: usize) -> &Symbol {
        &self.symbols[position]
    }

    /// One for each spelling that the bytes may have.
    fn finders(&self, bytes: &[u8]) -> Vec<&NameFinder> {
        let has_escape = memchr::memchr_iter(b'\\', bytes).any(|at| bytes.get(at + 1) == Some(&b'_'));
        if !has_escape {
            return vec![&self.plain];
        }
        let with_underscore = self.by_tool.keys().filter(|name| name.contains('_'));
        vec![&self.plain, self.escaped.get_or_init(|| NameFinder::new(with_underscore, "\\_"))]
    }

    /// False if the bytes name none of the tools.
    pub fn may_match(&self, bytes: &[u8]) -> bool {
        let finders = self.finders(bytes);
        finders.iter().any(|finder| finder.automaton.as_ref().is_none_or(|names| names.is_match(bytes)))
    }

    /// The name under which the call's tool is looked for.
    pub fn tool_of<'c>(&self, call: &Call<'c>) -> Option<&'c str> {
        let names = [call.name, calls::without_prefix(call.name)];
        names.into_iter().find(|name| self.by_tool.contains_key(*name))
    }

    /// In the order of the text.
    pub(super) fn hits(&self, text: &str) -> Vec<Hit<'_>> {
        let mut hits = Vec::new();
        for finder in self.finders(text.as_bytes()) {
            finder.add_hits(text, &mut hits);
        }
        hits.sort_by_key(|hit| hit.word);
        hits
    }

    /// The positions of the tools whose names the text has as whole words, whether or not as mentions.
    pub fn tools_named(&self, text: &str) -> Vec<usize> {
        let names = FxHashSet::from_iter(self.hits(text).into_iter().map(|hit| hit.tool));
        names.into_iter().flat_map(|name| self.positions_of_tool(name)).collect()
    }

    /// The tool and those of its parameters that are looked for, each with its position.
    pub(super) fn symbols_of(&self, tool: &str) -> impl Iterator<Item = (usize, &Symbol)> {
        self.by_tool.get(tool).into_iter().flatten().map(|&position| (position, &self.symbols[position]))
    }

    /// The position and the name of each parameter of this tool that is looked for.
    pub(super) fn parameters_of(&self, tool: &str) -> impl Iterator<Item = (usize, &str)> {
        self.symbols_of(tool).filter_map(|(position, symbol)| Some((position, symbol.param()?)))
    }

    /// The positions of the symbols that are this tool itself, and not its parameters.
    fn positions_of_tool(&self, tool: &str) -> impl Iterator<Item = usize> {
        self.symbols_of(tool)
            .filter(move |(_, symbol)| symbol.path.is_empty() && symbol.tool == tool)
            .map(|(position, _)| position)
    }

    pub(super) fn add_tool_mention(&self, tool: &str, mention: Mention, found: &mut SymbolMentions) {
        found.extend(self.positions_of_tool(tool).map(|position| (position, mention)));
    }

    /// `tools` are those that the file declares. Their declarations are not among the results.
    pub fn mentions(&self, source: &Source, tools: Option<&ToolFile>) -> SymbolMentions {
        self.mentions_and_calls(source, tools, &mut |_, _| {})
    }

    /// As [`Self::mentions`]. `on_call` also sees each recorded call of a tool that is looked for.
    pub fn mentions_and_calls(
        &self,
        source: &Source,
        tools: Option<&ToolFile>,
        on_call: OnCall<'_>,
    ) -> SymbolMentions {
        let (text, path) = (source.text(), source.path());
        if tools.is_none() && (paths::is_history(path) || paths::is_not_ours_to_edit(path)) {
            return SymbolMentions::new();
        }
        let is_script = text.starts_with("#!") && !file_name(path).contains('.');
        if SourceKind::of(path).is_code() || is_script {
            return self.mentions_in_code(source, &FileFacts::default());
        }
        in_order(self.outside_code(source, tools, &self.hits(text), on_call))
    }

    pub(super) fn mentions_in_code(&self, source: &Source, facts: &FileFacts) -> SymbolMentions {
        let mut found = SymbolMentions::new();
        if facts.declares_tools || !paths::is_not_ours_to_edit(source.path()) {
            in_code::add_mentions(self, source, facts, &self.hits(source.text()), &mut found);
        }
        in_order(found)
    }

    fn outside_code(
        &self,
        source: &Source,
        tools: Option<&ToolFile>,
        hits: &[Hit<'_>],
        on_call: OnCall<'_>,
    ) -> SymbolMentions {
        let mut found = SymbolMentions::new();
        let entries = ToolEntries::new(tools, hits);
        // A cassette may hide its calls in compressed bodies, so it is searched even with no hit.
        let is_plain_tool_file = tools.is_some_and(|file| !calls::is_cassette(&file.tree));
        if is_plain_tool_file && hits.iter().all(|hit| entries.is_declaration(hit)) {
            return found;
        }
        let words: Vec<Span> = hits.iter().map(|hit| hit.word).collect();
        let regions = Regions::new(source, tools.is_some(), &words);
        let has_calls = self.add_calls(source, &regions, on_call, &mut found);
        let is_saved_run = tools.is_none() && paths::is_saved_run(source.path());
        if !regions.is_cassette() && !is_saved_run {
            let search = TextSearch::new(self, source, &regions, &entries);
            for hit in hits {
                search.add_mentions(hit, &mut found);
            }
            examples::keep_examples_whole(self, source.text(), &regions, &mut found);
        }
        let is_log = regions.is_log || (has_calls && SourceKind::of(source.path()).may_hold_calls());
        for (_, mention) in &mut found {
            mention.is_in_log = is_log;
        }
        found
    }

    /// Adds the mentions in recorded calls. Gives whether the file has a call of any tool.
    fn add_calls(
        &self,
        source: &Source,
        regions: &Regions,
        on_call: OnCall<'_>,
        found: &mut SymbolMentions,
    ) -> bool {
        let is_cassette = regions.is_cassette();
        let mut has_calls = false;
        // The call's spans count from `offset` in the file.
        let mut visit = |call: &Call<'_>, offset: usize| {
            has_calls = true;
            let Some(tool) = self.tool_of(call) else { return };
            let word = call.place().span;
            let name = Span::new(word.start.max(word.end.saturating_sub(tool.len())), word.end);
            let server = server_before(source.text(), offset + name.start);
            let mention_at = |span: Span| {
                let range = source.file.range(Span::new(offset + span.start, offset + span.end));
                let mut mention = Mention { server, ..Mention::new(range, MentionKind::Call) };
                mention.is_recording |= is_cassette || call.is_streamed();
                mention
            };
            self.add_tool_mention(tool, mention_at(name), found);
            for (position, symbol) in self.symbols_of(tool).filter(|(_, symbol)| !symbol.path.is_empty()) {
                for place in call.places_of(&symbol.path) {
                    found.push((position, mention_at(place.span)));
                }
            }
            on_call(call, &mention_at);
        };
        if regions.is_log {
            // Bytes in memory cannot fail to be read.
            let _ = calls::read_log(
                &mut source.text().as_bytes(),
                source.path(),
                &|bytes| self.may_match(bytes),
                Finder::new(&mut |call| visit(call, 0)),
            );
        } else {
            for region in &regions.parts {
                if let Some(tree) = &region.tree {
                    Finder::new(&mut |call| visit(call, region.span.start)).search(tree);
                }
            }
        }
        has_calls
    }
}
