//! Bytes on disk to text.

use super::{BOM, line_number};
use crate::error::{Error, ErrorKind};

/// Reads UTF-8, or UTF-16 in either byte order. The BOM is dropped. With an error comes as much of
/// the text as could be made out.
pub fn decode(bytes: Vec<u8>) -> (String, Option<Error>) {
    let (mut text, first_fault) = match bytes.as_slice() {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, _, 0, ..] => utf16(&bytes, u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, 0, ..] => utf16(&bytes, u16::from_be_bytes),
        _ => match String::from_utf8(bytes) {
            Ok(text) => (text, None),
            Err(error) => (
                String::from_utf8_lossy(error.as_bytes()).into_owned(),
                Some(error.utf8_error().valid_up_to()),
            ),
        },
    };
    let fault = first_fault.map(|offset| {
        Error::new(ErrorKind::Syntax, "the file is not UTF-8 or UTF-16 text; save it as UTF-8")
            .on_line(line_number(&text, offset))
    });
    if text.starts_with(BOM) {
        text.drain(..BOM.len());
    }
    (text, fault)
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> (String, Option<usize>) {
    let (pairs, odd_byte) = bytes.as_chunks::<2>();
    let (mut text, mut first_fault) = (String::with_capacity(pairs.len()), None);
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        first_fault = first_fault.or(character.is_err().then_some(text.len()));
        text.push(character.unwrap_or(char::REPLACEMENT_CHARACTER));
    }
    let first_fault = first_fault.or((!odd_byte.is_empty()).then_some(text.len()));
    (text, first_fault)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn utf16_reads_like_utf8() {
        for text in ["\u{feff}a: 天😀", "a: 天😀"] {
            for order in [u16::to_le_bytes, u16::to_be_bytes] {
                assert_eq!(
                    decode(text.encode_utf16().flat_map(order).collect()),
                    ("a: 天😀".to_owned(), None)
                );
            }
        }
    }

    #[test]
    fn other_encodings_name_their_line() {
        assert_eq!(decode(b"a: 1\nb: caf\xe9\n".to_vec()).1.unwrap().line, Some(2));
    }
}
