//! Which tool or parameter the name under an editor's cursor stands for.

use super::declarations::{declarations_of, parameters, uses_in_own_tool};
use super::in_text::nearest_key;
use super::references::side_of;
use super::search::{all_tools, tool_files_with};
use super::words::{after, before, is_name_char};
use super::{Mention, References, Searcher, Symbol, SymbolQuery, ToolsInCode, examples, tools_in};
use crate::calls::without_prefix;
use crate::dialects::Tool;
use crate::diff::{Side, dotted};
use crate::files::{FileTree, Source, SourceKind};
use crate::settings::Settings;
use crate::text::{FileRange, Span};

/// No name reaches further than this from the cursor.
const REACH: usize = 200;

/// What a name stands for, and the range of that name.
type NameAtCursor = (SymbolQuery, FileRange);

struct Cursor<'a> {
    source: &'a Source,
    offset: usize,
    files: &'a dyn FileTree,
    code: &'a ToolsInCode,
    settings: &'a Settings,
}

/// It searches the tree only if the word could be declared or used by another file's tool.
pub fn symbol_at(
    source: &Source,
    files: &dyn FileTree,
    code: &ToolsInCode,
    settings: &Settings,
    offset: usize,
) -> Option<NameAtCursor> {
    if !source.text().is_char_boundary(offset) {
        return None;
    }
    // In source code, the names that source code declares belong to the language's own server.
    let no_code = ToolsInCode::default();
    let code = if SourceKind::of(source.path()).is_code() { &no_code } else { code };
    let cursor = Cursor { source, offset, files, code, settings };
    cursor.in_tool_file().or_else(|| cursor.in_shared_schema()).or_else(|| cursor.on_mention())
}

fn query_for(side: &Side, tool: &Tool, param: Option<String>) -> SymbolQuery {
    let file = Some(side.file.tree.file().path().to_owned());
    SymbolQuery { tool: side.name_of(tool).to_owned(), param, file, with_copies: true }
}

impl Cursor<'_> {
    /// The range of the mention that the cursor touches.
    fn pick(&self, mentions: impl IntoIterator<Item = Mention>) -> Option<FileRange> {
        let mut ranges = mentions.into_iter().map(|mention| mention.range);
        ranges.find(|range| range.file == self.source.file && range.span.touches(Span::at(self.offset)))
    }

    fn nearby_text(&self) -> &str {
        let text = self.source.text();
        let start = self.offset - before(text, self.offset, REACH).len();
        &text[start..self.offset + after(text, self.offset, REACH).len()]
    }

    /// A declaration or a mention of one of this file's tools.
    fn in_tool_file(&self) -> Option<NameAtCursor> {
        let file = tools_in(self.source, self.settings)?;
        let side = side_of(&file, self.files);
        let mut tools: Vec<&Tool> = all_tools(&file).collect();
        // The tool under the cursor comes first. The others matter only for a shared definition.
        tools.sort_by_key(|tool| !side.node(tool.entry).entry_span().contains(self.offset));
        let named_nearby: Vec<&Tool> =
            tools.iter().copied().filter(|tool| self.nearby_text().contains(side.name_of(tool))).collect();
        for tool in &named_nearby {
            if let Some(range) = self.pick(declarations_of(&side, tool, &[])) {
                return Some((query_for(&side, tool, None), range));
            }
        }
        if let Some(found) = tools.iter().find_map(|tool| self.on_parameter_of(&side, tool)) {
            return Some(found);
        }
        let searcher =
            Searcher::new(named_nearby.iter().map(|tool| Symbol::tool(side.name_of(tool))).collect());
        for (position, mention) in searcher.mentions(self.source, Some(&file)) {
            if let Some(range) = self.pick([mention]) {
                return Some((query_for(&side, named_nearby[position], None), range));
            }
        }
        None
    }

    fn on_parameter_of(&self, side: &Side, tool: &Tool) -> Option<NameAtCursor> {
        for (path, property) in parameters(side, tool) {
            if !self.nearby_text().contains(&property.name) {
                continue;
            }
            let mut mentions = declarations_of(side, tool, &path);
            mentions.extend(uses_in_own_tool(side, tool, &[&property.name]).concat());
            if let Some(range) = self.pick(mentions) {
                return Some((query_for(side, tool, Some(dotted(path.iter()))), range));
            }
        }
        None
    }

    /// A parameter in a file that tools reach through a `$ref`.
    fn in_shared_schema(&self) -> Option<NameAtCursor> {
        if !SourceKind::of(self.source.path()).is_data() {
            return None;
        }
        let tree = self.source.tree().ok()?;
        let node = tree.scalar_at(self.offset).or_else(|| tree.scalar_at(self.offset.checked_sub(1)?))?;
        if !examples::declares_parameter(node) && nearest_key(node) != "required" {
            return None;
        }
        for file in tool_files_with(self.files, self.settings, &["$ref"]).ok()? {
            let side = side_of(&file, self.files);
            if side.links().tree(self.source.file).is_some()
                && let Some(found) = all_tools(&file).find_map(|tool| self.on_parameter_of(&side, tool))
            {
                return Some(found);
            }
        }
        None
    }

    /// A mention of another file's tool.
    fn on_mention(&self) -> Option<NameAtCursor> {
        let text = self.source.text();
        let (left, right) = (before(text, self.offset, REACH), after(text, self.offset, REACH));
        let start = self.offset - (left.len() - left.trim_end_matches(is_name_char).len());
        let end = self.offset + (right.len() - right.trim_start_matches(is_name_char).len());
        let word = &text[start..end];
        let tools = tools_in(self.source, self.settings);
        let mut names = vec![word, without_prefix(word)];
        names.dedup();
        for name in names {
            let in_file = Searcher::new(vec![Symbol::tool(name)]).mentions(self.source, tools.as_deref());
            if self.pick(in_file.into_iter().map(|(_, mention)| mention)).is_none() {
                continue;
            }
            let query = SymbolQuery { tool: name.to_owned(), param: None, file: None, with_copies: true };
            if let Ok(found) = References::find(self.files, self.code, self.settings, &query)
                && let Some(range) = self.pick(found.mentions)
            {
                return Some((query, range));
            }
        }
        None
    }
}
