//! Byte offsets to and from the lines and columns that editors count.

use ropey::Rope;

/// What a column counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
    Characters,
}

/// A line and a column, both counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

fn units_before(rope: &Rope, character: usize, encoding: Encoding) -> usize {
    match encoding {
        Encoding::Utf8 => rope.char_to_byte(character),
        Encoding::Utf16 => rope.char_to_utf16_cu(character),
        Encoding::Characters => character,
    }
}

pub fn position_at(rope: &Rope, offset: usize, encoding: Encoding) -> Position {
    let character = rope.byte_to_char(offset.min(rope.len_bytes()));
    let line = rope.char_to_line(character);
    let line_start = units_before(rope, rope.line_to_char(line), encoding);
    Position { line, column: units_before(rope, character, encoding) - line_start }
}

/// A position outside its line or the text is moved to the nearest one inside, as LSP asks.
pub fn offset_at(rope: &Rope, position: Position, encoding: Encoding) -> usize {
    if position.line >= rope.len_lines() {
        return rope.len_bytes();
    }
    let start = rope.line_to_char(position.line);
    let mut end = rope.line_to_char(position.line + 1);
    while end > start && matches!(rope.char(end - 1), '\n' | '\r') {
        end -= 1;
    }
    let wanted = units_before(rope, start, encoding).saturating_add(position.column);
    let units = wanted.min(units_before(rope, end, encoding));
    rope.char_to_byte(match encoding {
        Encoding::Utf8 => rope.byte_to_char(units),
        Encoding::Utf16 => rope.utf16_cu_to_char(units),
        Encoding::Characters => units,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_follow_the_encoding() {
        let rope = Rope::from_str("x\r\né😀z\n");
        for (encoding, column) in [(Encoding::Utf8, 6), (Encoding::Utf16, 3), (Encoding::Characters, 2)] {
            assert_eq!(position_at(&rope, 9, encoding), Position { line: 1, column });
            assert_eq!(offset_at(&rope, Position { line: 1, column }, encoding), 9);
        }
    }

    #[test]
    fn positions_outside_the_text_are_clamped() {
        let rope = Rope::from_str("ab\r\n😀");
        assert_eq!(offset_at(&rope, Position { line: 0, column: 99 }, Encoding::Utf16), 2);
        assert_eq!(offset_at(&rope, Position { line: 1, column: 1 }, Encoding::Utf16), 4);
        assert_eq!(offset_at(&rope, Position { line: 9, column: 0 }, Encoding::Utf8), 8);
    }
}
