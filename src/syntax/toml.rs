//! The TOML adapter.
//!
//! A table's entries may be spread over the file, so the nodes are in the order of the data, and not always in that
//! of the text. A table's span reaches from its first entry or header to its last.

use std::ops::Range;

use toml_edit::{Document, Item, Table, TableLike, Value};

use super::builder::Builder;
use super::tree::{Format, Kind, Style, Tree, flag};
use crate::error::{Error, ErrorKind};
use crate::text::{BOM, Span};

pub(super) fn parse(text: &str) -> Result<Tree, Error> {
    let body = text.strip_prefix(BOM).unwrap_or(text);
    let shift = text.len() - body.len();
    let document = Document::parse(body).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start) + shift;
        Error::new(ErrorKind::Syntax, format!("not valid TOML: {}", error.message()))
            .at(text, offset.min(text.trim_end().len()))
    })?;
    let mut adapter = Adapter { text, shift, builder: Builder::new(text, Format::Toml) };
    if !document.is_empty() {
        // The root has no header, and so starts where its entries do.
        adapter.table(document.as_table(), Style::Block, None)?;
    }
    let mut tree = adapter.builder.finish();
    tree.sort_scalars();
    Ok(tree)
}

struct Adapter<'s> {
    text: &'s str,
    /// The length of the BOM, which the parser is not given.
    shift: usize,
    builder: Builder<'s>,
}

impl Adapter<'_> {
    fn span(&self, range: Option<Range<usize>>) -> Option<Span> {
        range.map(|range| Span::new(range.start + self.shift, range.end + self.shift))
    }

    /// `None` for a table that only a dotted key or the header of another implies.
    fn header(&self, table: &Table) -> Option<Span> {
        if table.is_implicit() || table.is_dotted() { None } else { self.span(table.span()) }
    }

    /// `written` is the table's header, or its braces with all between them.
    fn table(&mut self, table: &dyn TableLike, style: Style, written: Option<Span>) -> Result<(), Error> {
        let id = self.open(Kind::Map, style, written)?;
        for (name, item) in table.iter() {
            let key = self.span(table.key(name).and_then(|key| key.span())).unwrap_or(Span::at(self.shift));
            let header = match item {
                Item::Table(table) => self.header(table),
                Item::ArrayOfTables(tables) => tables.get(0).and_then(|first| self.header(first)),
                _ => None,
            };
            let lead = header.map_or(key.start, |header| header.start.min(key.start));
            self.builder.scalar(Kind::String, self.style_of_text(key), lead, key, name);
            self.item(item)?;
        }
        self.close(id, style, written);
        Ok(())
    }

    fn item(&mut self, item: &Item) -> Result<(), Error> {
        match item {
            Item::None => Ok(()),
            Item::Value(value) => self.value(value),
            Item::Table(table) => self.table(table, Style::Block, self.header(table)),
            Item::ArrayOfTables(tables) => {
                let id = self.open(Kind::List, Style::Block, None)?;
                for table in tables {
                    self.table(table, Style::Block, self.header(table))?;
                }
                self.close(id, Style::Block, None);
                Ok(())
            }
        }
    }

    fn value(&mut self, value: &Value) -> Result<(), Error> {
        let span = self.span(value.span()).unwrap_or(Span::at(self.shift));
        let written = span.of(self.text);
        let (kind, text) = match value {
            Value::InlineTable(table) if table.is_dotted() => return self.table(table, Style::Block, None),
            Value::InlineTable(table) => return self.table(table, Style::Flow, Some(span)),
            Value::Array(items) => {
                let id = self.open(Kind::List, Style::Flow, Some(span))?;
                for item in items {
                    self.value(item)?;
                }
                self.close(id, Style::Flow, Some(span));
                return Ok(());
            }
            Value::String(text) => (Kind::String, text.value().replace("\r\n", "\n")),
            Value::Integer(number) => (Kind::Number, number.value().to_string()),
            Value::Float(number) if number.value().is_finite() => (Kind::Number, written.replace('_', "")),
            Value::Boolean(_) => (Kind::Bool, written.to_owned()),
            // JSON has no infinity and no dates.
            Value::Float(_) | Value::Datetime(_) => (Kind::String, written.to_owned()),
        };
        self.builder.scalar(kind, self.style_of_text(span), span.start, span, &text);
        Ok(())
    }

    fn style_of_text(&self, span: Span) -> Style {
        if span.of(self.text).starts_with(['"', '\'']) { Style::Quoted } else { Style::Plain }
    }

    fn open(&mut self, kind: Kind, style: Style, written: Option<Span>) -> Result<u32, Error> {
        let start = written.map_or(self.shift, |span| span.start);
        self.builder.open(kind, style, start, start)
    }

    fn close(&mut self, id: u32, style: Style, written: Option<Span>) {
        self.builder.close(None);
        self.builder.span_children(id, written);
        if style == Style::Block {
            // The same text may be another table's, or only part of this one.
            self.builder.mark(id, flag::REACHES_OUT);
        }
    }
}
