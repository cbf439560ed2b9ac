//! The tools of a source file, as a tool file.

use std::sync::Arc;

use super::{Tool, ToolFile, json_schema};
use crate::code::{CodeTool, render};
use crate::error::Error;
use crate::files::Source;
use crate::syntax;
use crate::text::{FileId, FileRange, Span, line_end};

impl ToolFile {
    /// Where a tool's name stands in a real file. In source code that is at its declaration, even if the name is
    /// made elsewhere.
    pub fn name_range(&self, tool: &Tool) -> FileRange {
        let name = self.node(tool.name);
        let (Some(map), Some(declared)) = (&self.code, self.declared_in_code(tool)) else {
            return name.range();
        };
        let site = declared.site;
        let is_in_site = |range: &&FileRange| range.file == site.file && site.span.contains(range.span.start);
        let in_site = map.trail_at(name.span()).iter().filter(is_in_site);
        let Span { start, end } =
            in_site.min_by_key(|range| range.span.end - range.span.start).unwrap_or(&site).span;
        let text = map.source.as_deref().map_or("", Source::text);
        site.file.range(Span::new(start, end.min(line_end(text, start))))
    }

    /// What the reader of source code found of one of this file's tools.
    pub fn declared_in_code(&self, tool: &Tool) -> Option<&CodeTool> {
        let map = self.code.as_ref()?;
        if tool.entry.file != self.tree.file() {
            return None;
        }
        map.tool_at(self.node(tool.entry).span().start)
    }

    /// `source` is `None` where this side does not have the file.
    pub fn of_code(file: FileId, tools: Vec<CodeTool>, source: Option<Arc<Source>>) -> Result<Self, Error> {
        let (text, map) = render(tools, source);
        let tree = Arc::new(syntax::parse(text, file.path()).map_err(|error| Error { line: None, ..error })?);
        let lists = tree.stream().items().flat_map(|root| root.items_of("servers"));
        let entries = lists.flat_map(|list| list.items_of("tools"));
        let mut tools = Vec::new();
        for (entry, (_, read)) in entries.zip(&map.tools) {
            let Some(tool) = json_schema::tool_at(entry) else { continue };
            tools.push(Tool { provider: read.provider.or(tool.provider), ..tool });
        }
        Ok(Self { tree, tools, code: Some(Arc::new(map)), ..Self::empty(file) })
    }
}
