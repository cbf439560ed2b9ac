//! Builds a tree from the events of granit-parser. No other file uses that crate.
//!
//! The parser's spans are exact for plain and quoted scalars and for brackets. Dashes, block
//! headers, empty values and the ends of block collections are found here, from the text between
//! one token and the next.

use granit_parser::{
    ErrorKind as ScanErrorKind, Event, Marker, Parser, ScalarStyle, ScanError, StructureStyle, Tag,
};
use rustc_hash::FxHashMap;

use super::builder::Builder;
use super::layout::skip_trivia;
use super::tree::{Format, Kind, Style, Tree, flag};
use crate::error::{Error, ErrorKind};
use crate::limits;
use crate::text::{Span, column_of, line_end};

/// Each repair costs another parse.
const MAX_REPAIRS: usize = 24;

enum ReadFailure {
    /// The parser found the text invalid.
    Scan(ScanError),
    /// The text passes a limit.
    Refused(Error),
}

pub(super) fn parse(text: &str) -> Result<Tree, Error> {
    let mut repaired: Option<String> = None;
    let mut repairs = 0;
    loop {
        let input = repaired.as_deref().unwrap_or(text);
        let error = match YamlReader::new(text).read(input) {
            Ok(tree) => return Ok(tree),
            Err(ReadFailure::Refused(error)) => return Err(error),
            Err(ReadFailure::Scan(error)) => error,
        };
        repairs += 1;
        repaired = if repairs <= MAX_REPAIRS { repair(input, &error) } else { None };
        if repaired.is_none() {
            let refusal = match error.kind() {
                ScanErrorKind::RecursionLimitExceeded => limits::too_deep(),
                _ => Error::new(ErrorKind::Syntax, format!("not valid YAML: {}", error.info())),
            };
            return Err(refusal.at(text, offset(error.marker()).min(text.trim_end().len())));
        }
    }
}

/// Common loaders take `"x"# c` and `[+, -]`, which the parser refuses. Returns `input` with the comment blanked or
/// the dash replaced by `_`, so that every offset stays the same.
fn repair(input: &str, error: &ScanError) -> Option<String> {
    let at = offset(error.marker());
    let (span, mask) = match error.kind() {
        ScanErrorKind::CommentNotSeparated => {
            let start = at + input.get(at..line_end(input, at))?.find('#')?;
            (start..line_end(input, start), " ")
        }
        ScanErrorKind::PlainScalarStartsWithDashFlowIndicator if input.get(at..)?.starts_with('-') => {
            (at..at + 1, "_")
        }
        _ => return None,
    };
    let mut repaired = input.to_owned();
    repaired.replace_range(span.clone(), &mask.repeat(span.len()));
    Some(repaired)
}

fn offset(marker: &Marker) -> usize {
    marker.byte_offset().unwrap_or(0)
}

struct YamlReader<'s> {
    text: &'s str,
    builder: Builder<'s>,
    anchors: FxHashMap<usize, u32>,
    /// The end of the last token that has been accounted for.
    cursor: usize,
    document_marker: Option<usize>,
}

/// What stands before a node's own text.
struct Lead {
    start: usize,
    /// The end of its last indicator, anchor or tag.
    end: usize,
}

impl<'s> YamlReader<'s> {
    fn new(text: &'s str) -> Self {
        let builder = Builder::new(text, Format::Yaml);
        Self { text, builder, anchors: FxHashMap::default(), cursor: 0, document_marker: None }
    }

    fn read(mut self, input: &str) -> Result<Tree, ReadFailure> {
        for event in Parser::new_from_str(input) {
            let (event, span) = event.map_err(ReadFailure::Scan)?;
            let span = Span::new(offset(&span.start), offset(&span.end));
            self.take(&event, span).map_err(ReadFailure::Refused)?;
        }
        Ok(self.builder.finish())
    }

    fn take(&mut self, event: &Event<'_>, span: Span) -> Result<(), Error> {
        match event {
            Event::DocumentStart { explicit, .. } => {
                self.document_marker = explicit.then_some(span.start);
                self.cursor = if *explicit { span.end } else { self.after_end_markers() };
            }
            Event::DocumentEnd { .. } if span.of(self.text) == "..." => self.cursor = span.end,
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let id = self.scalar(value, *style, span, *anchor_id, tag.as_deref());
                self.record_anchor_and_tag(id, *anchor_id, tag.as_deref());
            }
            Event::Alias { anchor_id, .. } => {
                let lead = self.lead(0, Some(span.start));
                let target = self.anchors.get(anchor_id).copied().unwrap_or(0);
                self.builder.alias(target, lead.start, span)?;
                self.cursor = span.end;
            }
            Event::SequenceStart { style, anchor_id, tag, .. } => {
                self.open(Kind::List, *style, span, *anchor_id, tag.as_deref())?;
            }
            Event::MappingStart { style, anchor_id, tag, .. } => {
                self.open(Kind::Map, *style, span, *anchor_id, tag.as_deref())?;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.close(span),
            _ => {}
        }
        Ok(())
    }

    fn byte(&self, offset: usize) -> u8 {
        self.text.as_bytes().get(offset).copied().unwrap_or(0)
    }

    /// The parser gives no event for a `...` that ends no document.
    fn after_end_markers(&self) -> usize {
        let mut end = self.cursor;
        loop {
            let next = skip_trivia(self.text, end);
            let is_marker = self.text.as_bytes()[next.min(self.text.len())..].starts_with(b"...")
                && self.ends_token(next + 3)
                && column_of(self.text, next) == 0;
            if !is_marker {
                return end;
            }
            end = next + 3;
        }
    }

    fn ends_token(&self, offset: usize) -> bool {
        matches!(self.byte(offset), b' ' | b'\t' | b'\r' | b'\n' | 0)
    }

    /// After a `?` key with no value, a colon on a later line may be that of an outer mapping's empty key.
    fn is_outdented(&self, colon: usize) -> bool {
        let (parent, _) = self.builder.parent();
        parent.style == Style::Block
            && Span::new(self.cursor, colon).of(self.text).contains(['\n', '\r'])
            && column_of(self.text, colon) < column_of(self.text, parent.start as usize)
    }

    /// Moves the cursor past what stands before the next node: an indicator such as `-` or `:`, then as many
    /// anchors and tags as `properties` says. `text_start` is where the node's text starts, if that is known.
    fn lead(&mut self, properties: usize, text_start: Option<usize>) -> Lead {
        let (parent, siblings) = self.builder.parent();
        let indicators: &[u8] = match (parent.kind, parent.style) {
            (Kind::Map, _) if siblings % 2 == 1 => b":",
            (Kind::Map, Style::Flow) => b",?",
            (Kind::Map, _) => b"?",
            (Kind::List, Style::Block) => b"-",
            (Kind::List, _) => b",",
            _ => b"",
        };
        let mut start = self.document_marker.take();
        let mut end = self.cursor;
        let mut next = skip_trivia(self.text, end);
        for &indicator in indicators {
            if self.byte(next) == indicator
                && text_start.is_none_or(|text_start| next < text_start)
                && !(indicator == b':' && next > end && self.is_outdented(next))
            {
                // A dash or a `?` belongs to the entry. A colon or a comma only separates.
                if matches!(indicator, b'-' | b'?') {
                    start.get_or_insert(next);
                }
                end = next + 1;
                next = skip_trivia(self.text, end);
            }
        }
        for _ in 0..properties {
            if !matches!(self.byte(next), b'&' | b'!') {
                break;
            }
            start = start.or(Some(next));
            let rest = &self.text[next..];
            let length = if rest.starts_with("!<") {
                rest.find('>').map(|close| close + 1)
            } else {
                rest.find([' ', '\t', '\r', '\n', ',', ']', '}', '[', '{'])
            };
            end = next + length.unwrap_or(rest.len());
            next = skip_trivia(self.text, end);
        }
        self.cursor = end;
        Lead { start: start.or(text_start).unwrap_or(next), end }
    }

    fn scalar(
        &mut self,
        value: &str,
        style: ScalarStyle,
        span: Span,
        anchor: usize,
        tag: Option<&Tag>,
    ) -> u32 {
        let properties = usize::from(anchor != 0) + usize::from(tag.is_some());
        let (style, omitted) = match style {
            ScalarStyle::SingleQuoted { .. } | ScalarStyle::DoubleQuoted { .. } => (Style::Quoted, false),
            ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. } => (Style::Block, false),
            _ => (Style::Plain, value.is_empty() || (value == "~" && span.of(self.text) != "~")),
        };
        let exact = !omitted && style != Style::Block;
        let lead = self.lead(properties, exact.then_some(span.start));
        let (span, value) = match style {
            Style::Block => (self.block_scalar_span(skip_trivia(self.text, lead.end), span.end), value),
            // An empty key stands at its colon, and an empty value after it.
            _ if omitted && self.builder.awaits_key() => (Span::at(lead.end.max(lead.start)), ""),
            _ if omitted => (Span::at(lead.end), ""),
            // It may be a dash that `repair` replaced.
            Style::Plain if value == "_" => (span, span.of(self.text)),
            _ => (span, value),
        };
        self.cursor = span.end;
        let kind = match tag.and_then(Tag::core_suffix) {
            Some("int" | "float" | "bool" | "null") => plain_kind(value),
            _ if style != Style::Plain || tag.is_some() => Kind::String,
            _ => plain_kind(value),
        };
        self.builder.scalar(kind, style, lead.start.min(span.start), span, value)
    }

    /// From the header to the end of the last line that holds text.
    fn block_scalar_span(&self, header: usize, reported_end: usize) -> Span {
        let written = Span::new(header, reported_end).of(self.text);
        let last = header + written.trim_end_matches([' ', '\t', '\r', '\n']).len();
        Span::new(header, line_end(self.text, last))
    }

    fn open(
        &mut self,
        kind: Kind,
        style: StructureStyle,
        span: Span,
        anchor: usize,
        tag: Option<&Tag>,
    ) -> Result<(), Error> {
        let properties = usize::from(anchor != 0) + usize::from(tag.is_some());
        let lead = self.lead(properties, None);
        let start = skip_trivia(self.text, lead.end);
        let style = if style == StructureStyle::Flow { Style::Flow } else { Style::Block };
        // The one entry of `[a: b]` is a mapping without brackets.
        if style == Style::Flow && matches!(span.of(self.text).as_bytes().first(), Some(b'[' | b'{')) {
            self.cursor = span.start + 1;
        }
        let id = self.builder.open(kind, style, lead.start.min(start), start)?;
        self.record_anchor_and_tag(id, anchor, tag);
        Ok(())
    }

    fn close(&mut self, span: Span) {
        let (open, _) = self.builder.parent();
        let closer = if open.kind == Kind::Map { (b'{', b'}') } else { (b'[', b']') };
        let bracketed =
            open.style == Style::Flow && (self.byte(open.start as usize), self.byte(span.start)) == closer;
        if bracketed {
            self.cursor = span.start + 1;
        }
        self.builder.close(bracketed.then_some(self.cursor));
    }

    fn record_anchor_and_tag(&mut self, id: u32, anchor: usize, tag: Option<&Tag>) {
        if anchor != 0 {
            self.anchors.insert(anchor, id);
            self.builder.mark(id, flag::ANCHORED);
        }
        if tag.is_some_and(Tag::is_custom) {
            self.builder.mark(id, flag::CUSTOM_TAG);
        }
    }
}

/// YAML 1.2's core schema: `no` and `on` are strings.
fn plain_kind(value: &str) -> Kind {
    match value {
        "" | "~" | "null" | "Null" | "NULL" => Kind::Null,
        "true" | "True" | "TRUE" | "false" | "False" | "FALSE" => Kind::Bool,
        _ if super::value::parse_number(value).is_some() => Kind::Number,
        _ => Kind::String,
    }
}

/// Whether `text` can go without quotes, in block and flow style, for YAML 1.1 and 1.2 readers.
pub fn reads_as_string(text: &str) -> bool {
    const SPECIAL: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    text.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$')
        && text.chars().all(|c| c.is_alphanumeric() || "_-.$/ ()".contains(c))
        && !text.ends_with(' ')
        && !SPECIAL.iter().any(|word| text.eq_ignore_ascii_case(word))
}
