//! A log of any size, cut into records that are small enough to parse.

use std::io::{self, BufRead, BufReader, Read};

use memchr::{memchr, memchr_iter, memchr3};
use serde::de::IgnoredAny;

use super::Finder;
use super::batches::{Batches, Piece};
use super::call::Record;
use crate::files::has_extension;
use crate::{limits, syntax};

/// A collection that is longer is read entry by entry.
const MAX_RECORD_BYTES: usize = if cfg!(test) { 4 << 10 } else { 4 << 20 };

/// The lines that are neither JSON nor YAML.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Unreadable {
    pub lines: usize,
    pub first: usize,
}

impl Unreadable {
    pub(super) fn add(&mut self, line: usize, lines: usize) {
        self.first = if self.lines == 0 { line } else { self.first.min(line) };
        self.lines += lines;
    }
}

/// Whether a record's text could name a tool that is looked for.
type Prefilter<'a> = &'a dyn Fn(&[u8]) -> bool;

/// Shows the calls of a log to the finder. Gives how many it was shown, and what could not be read.
pub fn read_log(
    input: &mut dyn Read,
    path: &str,
    may_matter: Prefilter<'_>,
    mut finder: Finder<'_>,
) -> io::Result<(usize, Unreadable)> {
    let (path, input): (&str, Box<dyn Read + '_>) = match path.strip_suffix(".gz") {
        Some(inner) => (inner, Box::new(flate2::read::MultiGzDecoder::new(input))),
        None => (path, Box::new(input)),
    };
    let mut input =
        encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
    let unreadable = if has_extension(path, &["yaml", "yml"]) {
        read_yaml(&mut input, &mut finder)?
    } else {
        let window =
            Window { input: &mut input, bytes: Vec::new(), at: 0, offset: 0, line: 1, is_last: false };
        JsonReader { window, keys: Vec::new(), batches: Batches::new(&mut finder), retries: (0, 0) }
            .read(may_matter)?
    };
    Ok((finder.finish(), unreadable))
}

/// Cuts between documents, and between the items of the first list. What stands before that list
/// is put before each later piece of it.
fn read_yaml(input: &mut dyn Read, finder: &mut Finder<'_>) -> io::Result<Unreadable> {
    let (mut input, mut unreadable) = (BufReader::new(input), Unreadable::default());
    let (mut piece, mut line) = (String::new(), Vec::new());
    // The length of the text before the list, and how its items start.
    let mut list: Option<(usize, String)> = None;
    let (mut lead, mut offset, mut number) = (0, 0, 1);
    loop {
        line.clear();
        input.by_ref().take(limits::MAX_FILE_BYTES as u64).read_until(b'\n', &mut line)?;
        let text = String::from_utf8_lossy(&line);
        let is_document = text.starts_with("---");
        let is_item = list.as_ref().is_some_and(|(_, opening)| text.starts_with(opening));
        let may_cut = piece.len() > lead + MAX_RECORD_BYTES && (is_document || is_item);
        if text.is_empty() || may_cut || piece.len() > limits::MAX_FILE_BYTES {
            let lines = piece[lead..].lines().count();
            match syntax::parse(piece.clone(), "log.yaml") {
                Ok(tree) => finder.read(&tree, &Record::new(&piece, lead, offset, number)),
                Err(_) => unreadable.add(number, lines),
            }
            (offset, number) = (offset + piece.len() - lead, number + lines);
            list = list.filter(|_| is_item && lead <= MAX_RECORD_BYTES);
            lead = list.as_ref().map_or(0, |list| list.0);
            piece.truncate(lead);
        }
        if text.is_empty() {
            return Ok(unreadable);
        }
        let indent = text.len() - text.trim_start_matches(' ').len();
        if list.is_none() && text[indent..].starts_with("- ") && piece.len() <= MAX_RECORD_BYTES {
            list = Some((piece.len(), text[..indent + 2].to_owned()));
        }
        piece += &text;
    }
}

struct Window<'r> {
    input: &'r mut dyn Read,
    bytes: Vec<u8>,
    at: usize,
    /// Of `bytes[at]` in the file.
    offset: usize,
    line: usize,
    is_last: bool,
}

impl Window<'_> {
    /// The next bytes: a record's length of them, or all that are left.
    fn ahead(&mut self) -> io::Result<&[u8]> {
        if !self.is_last && self.bytes.len() - self.at < MAX_RECORD_BYTES {
            self.bytes.drain(..std::mem::take(&mut self.at));
            let wanted = 3 * MAX_RECORD_BYTES;
            self.is_last = self.input.take(wanted as u64).read_to_end(&mut self.bytes)? < wanted;
        }
        Ok(&self.bytes[self.at..self.bytes.len().min(self.at + MAX_RECORD_BYTES)])
    }

    fn advance(&mut self, length: usize) {
        self.line += memchr_iter(b'\n', &self.bytes[self.at..self.at + length]).count();
        self.at += length;
        self.offset += length;
    }

    fn skip_line(&mut self) -> io::Result<()> {
        loop {
            let ahead = self.ahead()?;
            let (end, length) = (memchr(b'\n', ahead), ahead.len());
            self.advance(end.map_or(length, |end| end + 1));
            if end.is_some() || length == 0 {
                return Ok(());
            }
        }
    }

    /// Skips a string of any length, and gives its text if it is short enough to be a key.
    fn skip_string(&mut self) -> io::Result<String> {
        self.advance(1);
        let start = self.offset;
        loop {
            let is_whole = self.offset == start;
            let ahead = self.ahead()?;
            let (end, length) = (memchr3(b'"', b'\n', b'\\', ahead), ahead.len());
            match end {
                Some(end) if ahead[end] != b'\\' => {
                    let key = String::from_utf8_lossy(&ahead[..if is_whole && end < 100 { end } else { 0 }])
                        .into_owned();
                    self.advance(end + 1);
                    return Ok(key);
                }
                Some(end) => {
                    self.advance(end + 1);
                    let escaped = self.ahead()?.len().min(1);
                    self.advance(escaped);
                }
                None if length == 0 => return Ok(String::new()),
                None => self.advance(length),
            }
        }
    }
}

/// Reads one JSON value after another, whether or not each has a line of its own.
struct JsonReader<'r, 'f, 'v> {
    window: Window<'r>,
    /// For each long collection that is open, the key that its next entry stands under.
    keys: Vec<String>,
    batches: Batches<'f, 'v>,
    /// The line of the last syntax error, and how many values have run into it.
    retries: (usize, usize),
}

impl JsonReader<'_, '_, '_> {
    fn read(mut self, may_matter: Prefilter<'_>) -> io::Result<Unreadable> {
        while let Some(&byte) = self.window.ahead()?.first() {
            match byte {
                b' ' | b'\t' | b'\r' | b'\n' | b',' => self.window.advance(1),
                b'{' | b'[' => self.collection(may_matter)?,
                _ if self.keys.is_empty() => self.skip_line()?,
                b'}' | b']' => {
                    self.keys.pop();
                    self.window.advance(1);
                }
                b'"' => {
                    let text = self.window.skip_string()?;
                    if self.window.ahead()?.trim_ascii_start().starts_with(b":") {
                        self.keys.pop();
                        self.keys.push(text);
                    }
                }
                _ => self.window.advance(1),
            }
        }
        if !self.keys.is_empty() {
            self.batches.unreadable.add(self.window.line, 1);
        }
        Ok(self.batches.finish())
    }

    fn skip_line(&mut self) -> io::Result<()> {
        self.batches.unreadable.add(self.window.line, 1);
        self.window.skip_line()
    }

    fn collection(&mut self, may_matter: Prefilter<'_>) -> io::Result<()> {
        let (offset, line) = (self.window.offset, self.window.line);
        let ahead = self.window.ahead()?;
        let mut values = serde_json::Deserializer::from_slice(ahead).into_iter::<IgnoredAny>();
        match values.next() {
            Some(Err(error))
                if error.is_eof()
                    && ahead.len() == MAX_RECORD_BYTES
                    && self.keys.len() < limits::MAX_DEPTH =>
            {
                self.keys.push(self.keys.last().cloned().unwrap_or_default());
                self.window.advance(1);
            }
            // The lines of a broken value are tried one by one, but not for every level of a deep one.
            Some(Err(error)) => {
                let broken = line + error.line() - 1;
                self.retries = (broken, if self.retries.0 == broken { self.retries.1 + 1 } else { 0 });
                let gives_up = self.retries.1 > limits::MAX_DEPTH || self.keys.len() >= limits::MAX_DEPTH;
                self.skip_line()?;
                if gives_up {
                    self.keys.clear();
                }
                while gives_up && self.window.line < broken && !self.window.ahead()?.is_empty() {
                    self.skip_line()?;
                }
            }
            _ => {
                let value = &ahead[..values.byte_offset()];
                let length = value.len();
                let may_matter = may_matter(value);
                let (value, _) = encoding_rs::UTF_8.decode_without_bom_handling(value);
                let (lead, text) = match self.keys.last().map(|key| format!("{{\"{key}\":")) {
                    Some(lead) => (lead.len(), format!("{lead}{value}}}")),
                    None => (0, value.into_owned()),
                };
                self.batches.push(Piece { text: text.into(), lead, offset, line, may_matter, tree: None });
                self.window.advance(length);
            }
        }
        Ok(())
    }
}
