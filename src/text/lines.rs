//! Lines that end in LF, CRLF or CR.

use super::BOM;

pub fn line_start(text: &str, offset: usize) -> usize {
    let offset = offset.min(text.len());
    match memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[..offset]) {
        Some(line_break) => line_break + 1,
        None if text.starts_with(BOM) => BOM.len().min(offset),
        None => 0,
    }
}

/// The end of the line's content, before its line break.
pub fn line_end(text: &str, offset: usize) -> usize {
    let offset = offset.min(text.len());
    memchr::memchr2(b'\n', b'\r', &text.as_bytes()[offset..]).map_or(text.len(), |found| offset + found)
}

pub fn next_line_start(text: &str, offset: usize) -> usize {
    let end = line_end(text, offset);
    if text[end..].starts_with("\r\n") { end + 2 } else { (end + 1).min(text.len()) }
}

/// The column in bytes. That is exact for an entry of a block collection, since only ASCII stands before one.
pub fn column_of(text: &str, offset: usize) -> usize {
    offset - line_start(text, offset)
}

/// The white space that opens the line holding `offset`.
pub fn indent_of(text: &str, offset: usize) -> &str {
    let line = &text[line_start(text, offset)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// Whether only white space stands before `offset` on its line.
pub fn starts_line(text: &str, offset: usize) -> bool {
    let before = text.get(..offset).unwrap_or("").trim_end_matches([' ', '\t']);
    before.is_empty() || before == BOM || before.ends_with(['\n', '\r'])
}

/// The line holding `offset`, counted from 1.
pub fn line_number(text: &str, offset: usize) -> usize {
    let bytes = text.as_bytes();
    let breaks = memchr::memchr2_iter(b'\n', b'\r', &bytes[..offset.min(bytes.len())]);
    1 + breaks.filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n')).count()
}

/// The line break that the text uses first, if it has any.
pub fn line_ending(text: &str) -> Option<&'static str> {
    let rest = &text[line_end(text, 0)..];
    ["\r\n", "\n", "\r"].into_iter().find(|ending| rest.starts_with(ending))
}

/// Each line's offset and content. A final line break opens no further line.
pub fn split_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut start = 0;
    std::iter::from_fn(move || {
        (start < text.len()).then(|| {
            let line = (start, &text[start..line_end(text, start)]);
            start = next_line_start(text, start + line.1.len());
            line
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_break_counts_once() {
        let text = "a\r\nb\rc\nd";
        assert_eq!(split_lines(text).collect::<Vec<_>>(), [(0, "a"), (3, "b"), (5, "c"), (7, "d")]);
        assert_eq!(line_number(text, 7), 4);
        assert_eq!(line_ending(text), Some("\r\n"));
    }

    #[test]
    fn a_bom_is_no_indentation() {
        let text = "\u{feff}a: 1";
        assert_eq!(column_of(text, 3), 0);
        assert!(starts_line(text, 3));
    }
}
