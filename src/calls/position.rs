//! The way from a name in a parsed record back to its position in the file.

use std::cell::Cell;

use memchr::memmem::find_iter;

use crate::syntax::Node;
use crate::text::Span;

/// Where a name stands in the file. The span is empty where the file does not spell the name out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NamePosition {
    pub span: Span,
    pub line: usize,
}

/// A piece of a file that is parsed by itself.
pub struct Record<'a> {
    text: &'a str,
    /// The length of a prefix that is not in the file at this point: the keys that the piece stands under.
    prefix_len: usize,
    offset: usize,
    line: usize,
    /// The last offset whose line was asked for, and that line. Calls come in order, so counting goes on from there.
    last_counted: Cell<(usize, usize)>,
}

impl<'a> Record<'a> {
    /// `offset` and `line` are those of `text[prefix_len..]` in the file.
    pub fn new(text: &'a str, prefix_len: usize, offset: usize, line: usize) -> Self {
        Self { text, prefix_len, offset, line, last_counted: Cell::new((prefix_len, line)) }
    }

    fn position(&self, span: Span) -> NamePosition {
        let start = span.start.max(self.prefix_len);
        let (counted_to, counted_line) = match self.last_counted.get() {
            (offset, line) if offset <= start => (offset, line),
            _ => (self.prefix_len, self.line),
        };
        let line =
            counted_line + memchr::memchr_iter(b'\n', &self.text.as_bytes()[counted_to..start]).count();
        self.last_counted.set((start, line));
        let in_file = |at: usize| self.offset + at.saturating_sub(self.prefix_len);
        NamePosition { span: Span::new(in_file(span.start), in_file(span.end)), line }
    }
}

/// The text that a tree was parsed from: a record, or JSON inside a string of another tree.
#[derive(Clone, Copy)]
pub(super) enum Layer<'a> {
    Record(&'a Record<'a>),
    /// The tree's text starts at `start` in `decoded`, which is the value of the string `holder` in `outer`.
    Embedded {
        holder: Node<'a>,
        decoded: &'a str,
        start: usize,
        outer: &'a Layer<'a>,
    },
}

/// Maps a span of `decoded`, the value of the string `holder`, to the string's source. Escapes and folding move
/// a word but leave it whole, so its nth occurrence in the value is its nth in the source.
fn span_in_source(holder: Node<'_>, decoded: &str, span: Span) -> Span {
    let word = span.of(decoded);
    let holder_start = holder.target().span().start;
    if word.is_empty() {
        return Span::at(holder_start);
    }
    let in_value: Vec<usize> = find_iter(decoded.as_bytes(), word).collect();
    let in_source: Vec<usize> = find_iter(holder.target().source().as_bytes(), word).collect();
    match in_value.binary_search(&span.start) {
        Ok(nth) if in_value.len() == in_source.len() => {
            let start = holder_start + in_source[nth];
            Span::new(start, start + word.len())
        }
        _ => Span::at(holder_start),
    }
}

impl Layer<'_> {
    fn position(&self, span: Span) -> NamePosition {
        match *self {
            Layer::Record(record) => record.position(span),
            Layer::Embedded { holder, decoded, start, outer } => {
                let in_decoded = Span::new(start + span.start, start + span.end);
                outer.position(span_in_source(holder, decoded, in_decoded))
            }
        }
    }

    /// The position of the last `length` bytes of a scalar's value.
    pub fn position_of_tail(&self, node: Node<'_>, length: usize) -> NamePosition {
        let text = node.text();
        self.position(span_in_source(node, text, Span::new(text.len().saturating_sub(length), text.len())))
    }

    pub fn position_of(&self, node: Node<'_>) -> NamePosition {
        self.position_of_tail(node, node.text().len())
    }
}
