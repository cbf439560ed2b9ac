//! Finds the comments that speak to toolwatch. The same words inside a string are none.

use tree_sitter::Tree;

use super::lower::parse;
use super::project::MAX_SOURCE_BYTES;
use crate::files::{Source, SourceKind};
use crate::syntax::edit::DIRECTIVE;
use crate::text::Span;

pub fn directive_comments(tree: &Tree, text: &str) -> Vec<Span> {
    let mut comments = Vec::new();
    for start in memchr::memmem::find_iter(text.as_bytes(), DIRECTIVE) {
        if let Some(node) = tree.root_node().descendant_for_byte_range(start, start + DIRECTIVE.len())
            && node.kind() == "comment"
        {
            let comment = Span::new(node.start_byte(), node.end_byte()).of(text).trim_end();
            comments.push(Span::new(node.start_byte(), node.start_byte() + comment.len()));
        }
    }
    comments.dedup();
    comments
}

/// Parses the file only if it may have one.
pub fn directive_comments_in(source: &Source) -> Vec<Span> {
    let text = source.text();
    let Some(language) = SourceKind::of(source.path()).language() else { return Vec::new() };
    if text.len() > MAX_SOURCE_BYTES || !text.contains(DIRECTIVE) {
        return Vec::new();
    }
    parse(text, language, source.path()).map_or_else(Vec::new, |tree| directive_comments(&tree, text))
}
