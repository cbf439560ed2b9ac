//! Bytes on disk to text.

use super::{BOM, line_number};
use crate::error::{Error, ErrorKind};

/// Reads UTF-8, or UTF-16 in either byte order. The BOM is dropped.
pub fn decode(bytes: Vec<u8>) -> Result<String, Error> {
    let mut text = match bytes.as_slice() {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, _, 0, ..] => utf16(&bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=0x7f, 0, ..] => utf16(&bytes, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            not_text(&String::from_utf8_lossy(valid))
        })?,
    };
    if text.starts_with(BOM) {
        text.drain(..BOM.len());
    }
    Ok(text)
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, Error> {
    let (pairs, odd_byte) = bytes.as_chunks::<2>();
    let mut text = String::with_capacity(pairs.len());
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(character.map_err(|_| not_text(&text))?);
    }
    if odd_byte.is_empty() { Ok(text) } else { Err(not_text(&text)) }
}

fn not_text(read_so_far: &str) -> Error {
    Error::new(ErrorKind::Syntax, "the file is not UTF-8 or UTF-16 text; save it as UTF-8")
        .on_line(line_number(read_so_far, read_so_far.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn utf16_reads_like_utf8() {
        for text in ["\u{feff}a: 天😀", "a: 天😀"] {
            for order in [u16::to_le_bytes, u16::to_be_bytes] {
                assert_eq!(decode(text.encode_utf16().flat_map(order).collect()).unwrap(), "a: 天😀");
            }
        }
    }

    #[test]
    fn other_encodings_name_their_line() {
        assert_eq!(decode(b"a: 1\nb: caf\xe9\n".to_vec()).unwrap_err().line, Some(2));
    }
}
