//! What else in a repository has the name that is looked for: a parameter that is named like a tool, another
//! tool's parameter, or another server's tool. Those make a mention less sure.

use rustc_hash::{FxHashMap, FxHashSet};

use super::declared_tools::DeclaredTool;
use super::servers::{is_server_of, normalized};
use super::words::{before, is_name_char, server_before};
use super::{Certainty, DeclaredTools, Mention, MentionKind, Searcher, Symbol, examples, paths, prose};
use crate::dialects::ToolFile;
use crate::files::{Source, SourceKind};
use crate::text::Span;

pub struct Lookalikes<'s> {
    searcher: &'s Searcher,
    tools: &'s DeclaredTools<'s>,
    /// The names of searched tools that some schema has as a parameter too.
    parameter_names: FxHashSet<&'s str>,
    /// For each name of a tool, the servers in the prefixes that it is written with.
    servers: FxHashMap<&'s str, FxHashSet<String>>,
}

impl<'s> Lookalikes<'s> {
    /// `sources` are the files that have one of the searcher's names.
    pub fn new<'a>(
        searcher: &'s Searcher,
        tools: &'s DeclaredTools<'s>,
        sources: impl IntoIterator<Item = &'a Source>,
    ) -> Self {
        let mut parameter_names = FxHashSet::default();
        let mut servers: FxHashMap<&str, FxHashSet<String>> = FxHashMap::default();
        for source in sources {
            let (text, path) = (source.text(), source.path());
            if paths::is_history(path) || paths::is_not_ours_to_edit(path) {
                continue;
            }
            let is_data = SourceKind::of(path).is_data();
            for hit in searcher.hits(text) {
                if let Some(server) = server_before(text, hit.name.start) {
                    servers.entry(hit.tool).or_default().insert(normalized(server.of(text)));
                } else if is_data
                    && let Ok(tree) = source.tree()
                    && let Some(node) = tree.scalar_at(hit.name.start)
                    && node.text() == hit.tool
                    && examples::declares_parameter(node)
                {
                    parameter_names.insert(hit.tool);
                }
            }
        }
        Self { searcher, tools, parameter_names, servers }
    }

    /// The mention with the certainty that is left to it, or `None` if it means something else. `text` is that
    /// of its file, and `declared_in` are the files that have or had the symbol.
    pub fn weigh(
        &self,
        symbol: &Symbol,
        mention: Mention,
        text: &str,
        declared_in: &[&ToolFile],
    ) -> Option<Mention> {
        let mention = mention.at_most(self.certainty_of_prefix(symbol, &mention, text, declared_in));
        match symbol.param() {
            Some(name) => self.weigh_parameter(symbol, name, mention, text),
            None => self.weigh_tool(&symbol.tool, mention, text),
        }
    }

    /// Where a name is written with the prefixes of several servers, at most one of them is this tool's.
    fn certainty_of_prefix(
        &self,
        symbol: &Symbol,
        mention: &Mention,
        text: &str,
        declared_in: &[&ToolFile],
    ) -> Certainty {
        let Some(server) = mention.server else { return Certainty::Sure };
        let is_ours = |server: &str| declared_in.iter().any(|file| is_server_of(server, file));
        let servers: FxHashSet<&String> =
            symbol.tool_names().filter_map(|name| self.servers.get(name)).flatten().collect();
        if servers.len() < 2 || is_ours(server.of(text)) {
            Certainty::Sure
        } else if servers.iter().any(|server| is_ours(server)) {
            Certainty::Possible
        } else {
            Certainty::Likely
        }
    }

    fn weigh_tool(&self, name: &str, mention: Mention, text: &str) -> Option<Mention> {
        if !mention.is_by_spelling || !self.parameter_names.contains(name) {
            return Some(mention);
        }
        if mention.kind != MentionKind::Prose || self.is_in_other_tool_with(name, &mention) {
            return None;
        }
        let span = mention.range.span;
        if prose::follows_order(text, span) && !self.is_beside_other_tool_with(name, span, text) {
            return Some(mention);
        }
        Some(mention.at_most(Certainty::Possible))
    }

    fn weigh_parameter(&self, symbol: &Symbol, name: &str, mention: Mention, text: &str) -> Option<Mention> {
        let span = mention.range.span;
        if mention.kind != MentionKind::Prose || is_in_call_of(symbol, span, text) {
            return Some(mention);
        }
        if self.is_in_other_tool_with(name, &mention) {
            return None;
        }
        if self.is_beside_other_tool_with(name, span, text) {
            return Some(mention.at_most(Certainty::Possible));
        }
        Some(mention)
    }

    /// Whether the tool has a parameter of this name, and it is not the one that is looked for.
    fn has_other_parameter(&self, tool: &DeclaredTool<'_>, name: &str) -> bool {
        let is_searched = self.searcher.parameters_of(tool.name()).any(|(_, searched)| searched == name);
        !is_searched && tool.has_parameter_named(name)
    }

    fn is_in_other_tool_with(&self, parameter: &str, mention: &Mention) -> bool {
        self.tools.around(mention.range).is_some_and(|tool| self.has_other_parameter(tool, parameter))
    }

    /// Whether the sentence around `word` names another tool that has this parameter.
    fn is_beside_other_tool_with(&self, parameter: &str, word: Span, text: &str) -> bool {
        let sentence = prose::sentence(text, word, Span::new(0, text.len())).of(text);
        let mut tools = sentence.split(|c| !is_name_char(c)).flat_map(|name| self.tools.named(name));
        tools.any(|tool| self.has_other_parameter(tool, parameter))
    }
}

/// Whether the word stands between the parentheses of `tool(…)`.
fn is_in_call_of(symbol: &Symbol, word: Span, text: &str) -> bool {
    let Some((callee, arguments)) = before(text, word.start, 300).rsplit_once('(') else { return false };
    !arguments.contains(')') && symbol.tool_names().any(|tool| callee.ends_with(tool))
}
