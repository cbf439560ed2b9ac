//! Cuts the input into messages, and finds the next one after a bad one.

use std::io::{BufRead, BufReader, Cursor, Read};

use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Id, Response};

use super::sanitize;

const HEADER: &[u8] = b"content-length:";
const MAX_FRAME_BYTES: u64 = 256 * 1024 * 1024;
const MAX_LINE_BYTES: u64 = 64 * 1024 * 1024;

pub(super) struct Frames<R> {
    /// Bytes to read again. A frame that states too great a length swallows the start of the next ones.
    unread: Cursor<Vec<u8>>,
    input: BufReader<R>,
}

fn headers_in(bytes: &[u8]) -> impl DoubleEndedIterator<Item = usize> {
    let windows = bytes.windows(HEADER.len()).enumerate();
    windows.filter(|(_, window)| window.eq_ignore_ascii_case(HEADER)).map(|(at, _)| at)
}

impl<R: Read> Frames<R> {
    pub fn new(input: R) -> Self {
        Self { unread: Cursor::default(), input: BufReader::with_capacity(64 * 1024, input) }
    }

    fn up_to(&mut self, bytes: u64) -> impl BufRead {
        (&mut self.unread).chain(&mut self.input).take(bytes)
    }

    /// Skips to the end of the next header that states a length. `None` at the end of the input.
    fn next_length(&mut self) -> Option<u64> {
        let (mut line, mut length) = (Vec::new(), None);
        loop {
            line.clear();
            if self.up_to(MAX_LINE_BYTES).read_until(b'\n', &mut line).ok()? == 0 {
                return None;
            }
            // The rest of a bad frame may stand before the header on its line.
            if let Some(at) = headers_in(&line).next_back() {
                let stated = String::from_utf8_lossy(&line[at + HEADER.len()..]).trim().parse().ok();
                length = stated.filter(|&bytes| bytes <= MAX_FRAME_BYTES);
            } else if line.trim_ascii().is_empty() && length.is_some() {
                return length;
            }
        }
    }
}

impl<R: Read> Iterator for Frames<R> {
    type Item = Result<Value, Box<Response>>;

    fn next(&mut self) -> Option<Self::Item> {
        let (length, mut body) = (self.next_length()?, Vec::new());
        self.up_to(length).read_to_end(&mut body).ok()?;
        let message = serde_json::from_slice(&body).or_else(|_| serde_json::from_str(&sanitize::text(&body)));
        Some(message.map_err(|_| {
            let swallowed = headers_in(&body).next();
            if let Some(at) = swallowed {
                let mut rest = body.split_off(at);
                let _ = self.unread.read_to_end(&mut rest);
                self.unread = Cursor::new(rest);
            }
            Box::new(Response::from_error(Id::Null, Error::parse_error()))
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_message_after_a_bad_frame_is_read() {
        for bad in [
            "Content-Length: 3\r\n\r\n{\"a\": 1}",
            "Content-Length: 30\r\n\r\n{\"a\": 1}",
            "Content-Length: many\r\n\r\n{}",
            "Content-Length: 99999999999\r\n\r\n{}",
            "Content-Type: text\r\n\r\n{}",
            "noise\n",
        ] {
            let input = format!("{bad}content-length: 10\r\nContent-Type: x\r\n\r\n{{\"id\": 42}}");
            let good: Vec<Value> = Frames::new(input.as_bytes()).flatten().collect();
            assert_eq!(good, [serde_json::json!({"id": 42})], "{bad}");
        }
    }
}
