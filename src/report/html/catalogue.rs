//! The page of `toolwatch list`: every tool, to read and to search.

use super::outline;
use super::page::{bar, escape, page, remark, toolbar};
use crate::diff::Outline;
use crate::error::Error;
use crate::report::tokens::{TOKENIZER, with_commas};
use crate::text::count;

pub(crate) struct CatalogueFile<'l> {
    pub path: &'l str,
    /// Its dialects and how many tools it has, or why it has none.
    pub about: String,
    pub tools: Vec<CatalogueTool<'l>>,
}

pub(crate) struct CatalogueTool<'l> {
    /// With what tells it from its namesakes.
    pub name: String,
    pub tokens: usize,
    pub outline: &'l Outline,
    /// Whether there may be parameters that the file does not state.
    pub is_partial: bool,
}

fn tool_html(tool: &CatalogueTool<'_>, largest: usize) -> String {
    let mut html = format!(
        "<article class=\"card\">\n<header><h3>{}</h3> <span class=\"about\">~{} tokens {}</span></header>\n\
         <div class=\"tool\">{}",
        escape(&tool.name),
        with_commas(tool.tokens),
        bar("new", tool.tokens, largest),
        outline::alone(tool.outline),
    );
    if tool.is_partial {
        html += "<p class=\"quiet\">It may have parameters that the file does not state.</p>\n";
    } else if tool.outline.parameters.is_empty() {
        html += "<p class=\"quiet\">No parameters.</p>\n";
    }
    html + "</div>\n</article>\n"
}

pub(crate) fn render(files: &[CatalogueFile<'_>], errors: &[Error]) -> String {
    let tools: Vec<_> = files.iter().flat_map(|file| &file.tools).collect();
    let total: usize = tools.iter().map(|tool| tool.tokens).sum();
    let largest = tools.iter().map(|tool| tool.tokens).max().unwrap_or(0);
    let mut body = format!(
        "<header class=\"top\"><div><p class=\"brand\">toolwatch</p><h1>Tool catalogue</h1>\n\
         <p class=\"quiet\">{} in {}. Together they cost about {} tokens in each request, estimated with \
         {TOKENIZER}.</p></div></header>\n",
        count(tools.len(), "tool"),
        count(files.len(), "file"),
        with_commas(total),
    );
    for error in errors {
        body += &remark("breaking", "Not read:", &error.to_string());
    }
    if !tools.is_empty() {
        body += &toolbar("");
    }
    for file in files {
        let (path, about) = (escape(file.path), escape(&file.about));
        body += &format!(
            "<section class=\"file\">\n<h2><code>{path}</code> <span class=\"quiet\">{about}</span></h2>\n"
        );
        for tool in &file.tools {
            body += &tool_html(tool, largest);
        }
        body += "</section>\n";
    }
    page("Tool catalogue", &body)
}
