//! A view of the next bytes of a log, which keeps count of offsets and lines.

use std::io::{self, Read};

use memchr::{memchr, memchr_iter, memchr3};

/// A collection that is longer is read entry by entry.
pub(super) const MAX_RECORD_BYTES: usize = if cfg!(test) { 4 << 10 } else { 4 << 20 };
/// A longer string is no key that a call stands under.
const MAX_KEY_BYTES: usize = 100;

pub(super) struct Window<'r> {
    input: &'r mut dyn Read,
    buffer: Vec<u8>,
    /// The position of the next byte in `buffer`.
    next: usize,
    /// The offset and the line of the next byte in the file.
    pub offset: usize,
    pub line: usize,
    is_input_spent: bool,
}

impl<'r> Window<'r> {
    pub fn new(input: &'r mut dyn Read) -> Self {
        Self { input, buffer: Vec::new(), next: 0, offset: 0, line: 1, is_input_spent: false }
    }

    /// The next `MAX_RECORD_BYTES`, or all that are left.
    pub fn ahead(&mut self) -> io::Result<&[u8]> {
        if !self.is_input_spent && self.buffer.len() - self.next < MAX_RECORD_BYTES {
            self.buffer.drain(..self.next);
            self.next = 0;
            let wanted = 3 * MAX_RECORD_BYTES;
            let read = self.input.take(wanted as u64).read_to_end(&mut self.buffer)?;
            self.is_input_spent = read < wanted;
        }
        Ok(&self.buffer[self.next..self.buffer.len().min(self.next + MAX_RECORD_BYTES)])
    }

    pub fn advance(&mut self, length: usize) {
        self.line += memchr_iter(b'\n', &self.buffer[self.next..self.next + length]).count();
        self.next += length;
        self.offset += length;
    }

    pub fn skip_line(&mut self) -> io::Result<()> {
        loop {
            let ahead = self.ahead()?;
            let length = ahead.len();
            match memchr(b'\n', ahead) {
                Some(end) => {
                    self.advance(end + 1);
                    return Ok(());
                }
                None if length == 0 => return Ok(()),
                None => self.advance(length),
            }
        }
    }

    /// Skips a JSON string of any length. Gives its text if it is short and has no escape, or else "".
    pub fn skip_string(&mut self) -> io::Result<String> {
        self.advance(1);
        let start = self.offset;
        loop {
            let is_at_start = self.offset == start;
            let ahead = self.ahead()?;
            let length = ahead.len();
            match memchr3(b'"', b'\n', b'\\', ahead) {
                Some(backslash) if ahead[backslash] == b'\\' => {
                    self.advance(backslash + 1);
                    let escaped = self.ahead()?.len().min(1);
                    self.advance(escaped);
                }
                Some(end) => {
                    let mut text = String::new();
                    if is_at_start && end < MAX_KEY_BYTES {
                        text = String::from_utf8_lossy(&ahead[..end]).into_owned();
                    }
                    self.advance(end + 1);
                    return Ok(text);
                }
                None if length == 0 => return Ok(String::new()),
                None => self.advance(length),
            }
        }
    }
}
