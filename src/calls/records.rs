//! A log of any size, cut into records that are small enough to parse.

use std::io::{self, BufRead, BufReader, Read};

use serde::de::IgnoredAny;

use super::Finder;
use super::batches::{Batches, Piece};
use super::position::Record;
use super::window::{MAX_RECORD_BYTES, Window};
use crate::files::has_extension;
use crate::{limits, syntax};

/// The lines that are neither JSON nor YAML.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct UnreadableLines {
    pub count: usize,
    /// The number of the first.
    pub first: usize,
}

impl UnreadableLines {
    pub(super) fn add(&mut self, first: usize, count: usize) {
        self.first = if self.count == 0 { first } else { self.first.min(first) };
        self.count += count;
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
) -> io::Result<(usize, UnreadableLines)> {
    let (path, input): (&str, Box<dyn Read + '_>) = match path.strip_suffix(".gz") {
        Some(inner) => (inner, Box::new(flate2::read::MultiGzDecoder::new(input))),
        None => (path, Box::new(input)),
    };
    let mut input =
        encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
    let unreadable = if has_extension(path, &["yaml", "yml"]) {
        read_yaml(&mut input, &mut finder)?
    } else {
        JsonReader::new(&mut input, &mut finder).read(may_matter)?
    };
    Ok((finder.finish(), unreadable))
}

/// The first list of a YAML document.
struct FirstList {
    /// The length of the text before it.
    prefix_len: usize,
    /// The indentation and the dash that each of its items starts with.
    item_opening: String,
}

/// Cuts between documents, and between the items of the first list. What stands before that list
/// is put before each later piece of it.
fn read_yaml(input: &mut dyn Read, finder: &mut Finder<'_>) -> io::Result<UnreadableLines> {
    let mut input = BufReader::new(input);
    let mut unreadable = UnreadableLines::default();
    let mut line_bytes = Vec::new();
    let mut list: Option<FirstList> = None;
    // The record so far, and the arguments of `Record::new` for it.
    let mut piece = String::new();
    let mut prefix_len = 0;
    let mut offset = 0;
    let mut first_line = 1;
    loop {
        line_bytes.clear();
        input.by_ref().take(limits::MAX_FILE_BYTES as u64).read_until(b'\n', &mut line_bytes)?;
        let line = String::from_utf8_lossy(&line_bytes);
        let is_at_end = line.is_empty();
        let starts_item = list.as_ref().is_some_and(|list| line.starts_with(&list.item_opening));
        let may_cut = piece.len() > prefix_len + MAX_RECORD_BYTES && (starts_item || line.starts_with("---"));
        if is_at_end || may_cut || piece.len() > limits::MAX_FILE_BYTES {
            let line_count = piece[prefix_len..].lines().count();
            match syntax::parse(piece.clone(), "log.yaml") {
                Ok(tree) => finder.read(&tree, &Record::new(&piece, prefix_len, offset, first_line)),
                Err(_) => unreadable.add(first_line, line_count),
            }
            offset += piece.len() - prefix_len;
            first_line += line_count;
            if !starts_item || prefix_len > MAX_RECORD_BYTES {
                list = None;
            }
            prefix_len = list.as_ref().map_or(0, |list| list.prefix_len);
            piece.truncate(prefix_len);
        }
        if is_at_end {
            return Ok(unreadable);
        }
        let indent = line.len() - line.trim_start_matches(' ').len();
        if list.is_none() && line[indent..].starts_with("- ") && piece.len() <= MAX_RECORD_BYTES {
            list = Some(FirstList { prefix_len: piece.len(), item_opening: line[..indent + 2].to_owned() });
        }
        piece += &line;
    }
}

/// Reads one JSON value after another, whether or not each has a line of its own. It steps into a
/// collection that is longer than a record, and reads that one's entries in the same way.
struct JsonReader<'r, 'f, 'v> {
    window: Window<'r>,
    /// For each long collection that is open, the key that its next entry stands under.
    keys: Vec<String>,
    batches: Batches<'f, 'v>,
    /// The line of the last syntax error, and how many more values have run into it since.
    error_line: usize,
    error_repeats: usize,
}

impl<'r, 'f, 'v> JsonReader<'r, 'f, 'v> {
    fn new(input: &'r mut dyn Read, finder: &'f mut Finder<'v>) -> Self {
        Self {
            window: Window::new(input),
            keys: Vec::new(),
            batches: Batches::new(finder),
            error_line: 0,
            error_repeats: 0,
        }
    }

    fn read(mut self, may_matter: Prefilter<'_>) -> io::Result<UnreadableLines> {
        while let Some(&byte) = self.window.ahead()?.first() {
            match byte {
                b' ' | b'\t' | b'\r' | b'\n' | b',' => self.window.advance(1),
                b'{' | b'[' => self.read_collection(may_matter)?,
                _ if self.keys.is_empty() => self.skip_unreadable_line()?,
                b'}' | b']' => {
                    self.keys.pop();
                    self.window.advance(1);
                }
                b'"' => {
                    let text = self.window.skip_string()?;
                    let is_key = self.window.ahead()?.trim_ascii_start().starts_with(b":");
                    if is_key {
                        self.keys.pop();
                        self.keys.push(text);
                    }
                }
                _ => self.window.advance(1),
            }
        }
        let is_cut_short = !self.keys.is_empty();
        if is_cut_short {
            self.batches.unreadable.add(self.window.line, 1);
        }
        Ok(self.batches.finish())
    }

    fn skip_unreadable_line(&mut self) -> io::Result<()> {
        self.batches.unreadable.add(self.window.line, 1);
        self.window.skip_line()
    }

    /// Goes on at the next line, which may start a good value. In a deep value every line would run into the
    /// same error, so after many of those all up to the error is skipped.
    fn skip_broken_value(&mut self, error_line: usize) -> io::Result<()> {
        self.error_repeats = if self.error_line == error_line { self.error_repeats + 1 } else { 0 };
        self.error_line = error_line;
        self.skip_unreadable_line()?;
        if self.error_repeats > limits::MAX_DEPTH || self.keys.len() >= limits::MAX_DEPTH {
            self.keys.clear();
            while self.window.line < error_line && !self.window.ahead()?.is_empty() {
                self.skip_unreadable_line()?;
            }
        }
        Ok(())
    }

    fn read_collection(&mut self, may_matter: Prefilter<'_>) -> io::Result<()> {
        let offset = self.window.offset;
        let line = self.window.line;
        let ahead = self.window.ahead()?;
        let mut values = serde_json::Deserializer::from_slice(ahead).into_iter::<IgnoredAny>();
        if let Some(Err(error)) = values.next() {
            let is_longer_than_record = error.is_eof() && ahead.len() == MAX_RECORD_BYTES;
            if !is_longer_than_record || self.keys.len() >= limits::MAX_DEPTH {
                return self.skip_broken_value(line + error.line() - 1);
            }
            // The items of a list stand under the list's key.
            self.keys.push(self.keys.last().cloned().unwrap_or_default());
            self.window.advance(1);
            return Ok(());
        }
        let length = values.byte_offset();
        let may_matter = may_matter(&ahead[..length]);
        let (value, _) = encoding_rs::UTF_8.decode_without_bom_handling(&ahead[..length]);
        // Some calls are known only by their key, so an entry is wrapped in it.
        let (prefix_len, text) = match self.keys.last() {
            Some(key) => {
                let prefix = format!("{{\"{key}\":");
                (prefix.len(), format!("{prefix}{value}}}"))
            }
            None => (0, value.into_owned()),
        };
        self.batches.push(Piece { text: text.into(), prefix_len, offset, line, may_matter, tree: None });
        self.window.advance(length);
        Ok(())
    }
}
