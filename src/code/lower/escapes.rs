//! The value of a string literal's text.

use crate::files::Language;

/// Every language reads a CRLF inside a literal as LF.
pub fn raw(written: &str) -> String {
    written.replace("\r\n", "\n")
}

pub fn unescape(written: &str, language: Language) -> String {
    let written = raw(written);
    // Code units, since JavaScript writes one character as two `\u` escapes.
    let mut units: Vec<u16> = Vec::with_capacity(written.len());
    let mut rest = written.as_str();
    while let Some((before, after)) = rest.split_once('\\') {
        units.extend(before.encode_utf16());
        let Some(letter) = after.chars().next() else {
            rest = "\\";
            break;
        };
        rest = &after[letter.len_utf8()..];
        if let Some((code, length)) = code_point(letter, rest) {
            rest = &rest[length..];
            match char::from_u32(code) {
                Some(character) => units.extend_from_slice(character.encode_utf16(&mut [0; 2])),
                None => units.push(code as u16),
            }
            continue;
        }
        let character = match letter {
            '\n' => continue,
            'n' => '\n',
            't' => '\t',
            'r' => '\r',
            'b' => '\u{8}',
            'f' => '\u{c}',
            'v' => '\u{b}',
            '0' => '\0',
            '\\' | '\'' | '"' => letter,
            // Python keeps the backslash of an escape that it does not know: "\d".
            _ if language == Language::Python => {
                units.push(u16::from(b'\\'));
                letter
            }
            _ => letter,
        };
        units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
    }
    units.extend(rest.encode_utf16());
    String::from_utf16_lossy(&units)
}

/// The number after `\x`, `\u` or `\U`, and the length of its text.
fn code_point(letter: char, rest: &str) -> Option<(u32, usize)> {
    if letter == 'u' && rest.starts_with('{') {
        let (digits, _) = rest[1..].split_once('}')?;
        return Some((u32::from_str_radix(digits, 16).ok()?, digits.len() + 2));
    }
    let length = match letter {
        'x' => 2,
        'u' => 4,
        'U' => 8,
        _ => return None,
    };
    Some((u32::from_str_radix(rest.get(..length)?, 16).ok()?, length))
}
