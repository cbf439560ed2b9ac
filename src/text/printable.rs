//! Other people's text, made safe to print.

use std::fmt::Write;

use super::chars_with_hidden;

/// Whether a character could move the cursor, start an escape sequence or reorder what is shown.
pub fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{200e}' | '\u{200f}')
}

/// The text on one line, with control and hidden characters spelled out. CI runners read commands
/// from any log, so their openers are broken up too.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for (c, is_hidden) in chars_with_hidden(text) {
        let is_spelled = is_hidden || is_unprintable(c);
        // Writing to a string cannot fail.
        let _ = if is_spelled { write!(shown, "{}", c.escape_default()) } else { shown.write_char(c) };
    }
    if shown.contains("##") {
        shown = shown.replace("##[", "##\\[").replace("##vso[", "##vso\\[");
    }
    if shown.trim_start().starts_with("::") { shown.replacen("::", "\\::", 1) } else { shown }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_takes_effect() {
        assert_eq!(printable("a\x1b[2J\n\u{9b}\u{202e}é"), "a\\u{1b}[2J\\n\\u{9b}\\u{202e}é");
        assert_eq!(printable("a\u{200b}b\u{e0068} ✈\u{fe0f}"), "a\\u{200b}b\\u{e0068} ✈\u{fe0f}");
        assert_eq!(printable(" ::error::x ##[group]"), " \\::error::x ##\\[group]");
    }
}
