//! Where entries and comments stand in the text.

use super::{Format, Kind, Node, Style, Tree};
use crate::text::{FileRange, Span, line_end};

/// The first offset at or after `offset` that is neither white space nor in a comment.
/// `offset` must lie between tokens.
pub fn skip_trivia(text: &str, mut offset: usize) -> usize {
    loop {
        match text.as_bytes().get(offset..) {
            Some([b' ' | b'\t' | b'\r' | b'\n', ..]) => offset += 1,
            Some([b'#', ..]) => offset = line_end(text, offset),
            Some([0xef, 0xbb, 0xbf, ..]) => offset += 3,
            _ => return offset,
        }
    }
}

impl<'t> Node<'t> {
    /// From the key or the dash to the end of the value.
    pub fn entry_span(self) -> Span {
        let first = self.key().unwrap_or(self);
        Span::new(first.data().lead as usize, self.span().end.max(first.span().end))
    }

    /// Where the value starts, with its anchor and tag but without its dash or `---`.
    pub fn value_start(self) -> usize {
        let (text, lead) = (self.tree.text(), self.data().lead as usize);
        let indicator = match self.parent().map(|parent| (parent.kind(), parent.style())) {
            Some((Kind::Stream, _)) if text[lead..].starts_with("---") => 3,
            Some((Kind::List, Style::Block)) => 1,
            _ => 0,
        };
        skip_trivia(text, lead + indicator).min(self.span().start)
    }

    /// The name of the node's `&anchor`.
    pub fn anchor(self) -> Option<&'t str> {
        if !self.is_anchored() {
            return None;
        }
        let anchor_and_tag = &self.tree.text()[self.value_start()..self.span().start];
        anchor_and_tag.split_whitespace().find_map(|word| word.strip_prefix('&'))
    }

    /// Whether this is a collection with brackets.
    pub fn is_flow_collection(self) -> bool {
        self.style() == Style::Flow && !self.is_scalar()
    }

    pub fn is_block_collection(self) -> bool {
        self.style() == Style::Block && matches!(self.kind(), Kind::Map | Kind::List)
    }

    /// Whether the node stands between brackets.
    pub fn in_flow(self) -> bool {
        self.parent().is_some_and(Node::is_flow_collection)
    }

    /// A short range on one line to point at: the node's key, else its first key, else its first line.
    pub fn label_range(self) -> FileRange {
        let mut label = self.key();
        if label.is_none() && !self.is_alias() {
            label = self.children().next().and_then(Node::key);
        }
        self.file().range(label.unwrap_or(self).first_line())
    }

    /// The range of the value if it is on one line, else [`Self::label_range`].
    pub fn value_range(self) -> FileRange {
        let source = self.source();
        if source.is_empty() || source.contains(['\n', '\r']) || self.style() == Style::Block {
            self.label_range()
        } else {
            self.range()
        }
    }

    fn first_line(self) -> Span {
        Span::new(self.span().start, self.span().start + line_end(self.source(), 0))
    }
}

impl Tree {
    /// The comments that start inside `span`, each with its `#`, `//` or `/* */`.
    pub fn comments_in(&self, span: Span) -> Vec<Span> {
        let text = self.text();
        let opener = if self.format() == Format::Json { b'/' } else { b'#' };
        let mut comments = Vec::new();
        let mut offset = span.start;
        // After front matter, `#` opens a heading.
        let end = span.end.min(self.stream().span().end);
        let rest = |offset: usize| text.as_bytes().get(offset..end).unwrap_or(&[]);
        while let Some(found) = memchr::memchr(opener, rest(offset)) {
            let start = offset + found;
            offset = match self.scalar_at(start) {
                // Only the header of a block scalar can hold a comment.
                Some(scalar) if scalar.style() != Style::Block || start >= scalar.first_line().end => {
                    scalar.span().end
                }
                _ => {
                    let end = match text[start..].strip_prefix("/*") {
                        Some(body) => body.find("*/").map_or(text.len(), |close| start + close + 4),
                        None => line_end(text, start),
                    };
                    comments.push(Span::new(start, end));
                    end
                }
            };
        }
        comments
    }
}
