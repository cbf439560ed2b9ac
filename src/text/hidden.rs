//! Characters that a model reads and a person does not see.

use super::Span;

/// The only emoji that are made of tag characters.
const FLAGS: [&str; 3] = ["gbeng", "gbsct", "gbwls"];

#[inline]
fn is_invisible(c: char) -> bool {
    if matches!(c, ' '..='~') {
        return false;
    }
    (c.is_control() && !c.is_whitespace())
        || matches!(c,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}'
            | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}'
            | '\u{fff9}'..='\u{fffb}' | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}')
}

fn is_emoji(c: char) -> bool {
    matches!(c, '©' | '®' | '‼' | '⁉' | '\u{2100}'..='\u{2bff}' | '〰' | '〽' | '㊗' | '㊙' | '\u{1f000}'..='\u{1faff}')
}

fn is_right_to_left(c: char) -> bool {
    c.is_alphabetic()
        && matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
}

/// The ASCII character that a tag character stands for.
pub fn untagged(c: char) -> Option<char> {
    char::from_u32(u32::from(c).checked_sub(0xe0000)?).filter(|c| matches!(c, ' '..='~'))
}

/// Whether an emoji or a script needs this run of invisible characters, which stands between `before` and `after`.
fn is_needed(run: &str, before: char, after: char, has_right_to_left: bool) -> bool {
    let is_shaped =
        matches!(before, '\u{600}'..='\u{dff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{18af}');
    let has_no_spaces = matches!(before, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}');
    let is_ideograph =
        matches!(before, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}');
    let is_direction = |c: char| matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202c}' | '\u{2066}'..='\u{2069}');
    match run.chars().take(8).collect::<Vec<_>>()[..] {
        // A joiner between two emoji.
        ['\u{200d}'] | ['\u{fe0f}', '\u{200d}'] if is_emoji(before) => is_emoji(after),
        // The choice between the text and the picture form, also of a keycap.
        ['\u{fe0e}' | '\u{fe0f}'] => is_emoji(before) || after == '\u{20e3}',
        // A joiner or a non-joiner, in Arabic or an Indic script.
        ['\u{200c}' | '\u{200d}'] => is_shaped,
        // A word break, in Thai and its neighbours.
        ['\u{200b}'] => has_no_spaces,
        // Variation selectors: Mongolian ones, and those of ideographs.
        ['\u{180b}'..='\u{180f}'] => matches!(before, '\u{1800}'..='\u{18af}'),
        ['\u{fe00}'..='\u{fe0d}' | '\u{e0100}'..='\u{e01ef}'] => is_ideograph,
        [ref tags @ .., '\u{e007f}'] if before == '🏴' => {
            FLAGS.iter().any(|flag| tags.iter().map(|&tag| untagged(tag)).eq(flag.chars().map(Some)))
        }
        ref marks => has_right_to_left && marks.len() <= 2 && marks.iter().copied().all(is_direction),
    }
}

/// Each run of characters that show as nothing and that no emoji or script needs there.
pub fn hidden_runs(text: &str) -> Vec<Span> {
    // With no early exit, this is compiled to vector instructions.
    if text.bytes().fold(true, |is_plain, byte| is_plain & matches!(byte, b' '..=b'~' | b'\n')) {
        return Vec::new();
    }
    let has_right_to_left = std::cell::LazyCell::new(|| text.contains(is_right_to_left));
    let (mut runs, mut end) = (Vec::new(), 0);
    while let Some(offset) = text[end..].find(is_invisible) {
        let start = end + offset;
        end = text[start..].find(|c| !is_invisible(c)).map_or(text.len(), |length| start + length);
        let [before, after] =
            [text[..start].chars().next_back(), text[end..].chars().next()].map(|c| c.unwrap_or(' '));
        if !is_needed(&text[start..end], before, after, *has_right_to_left) {
            runs.push(Span::new(start, end));
        }
    }
    runs
}

/// Each character, and whether it is hidden.
pub fn chars_with_hidden(text: &str) -> impl Iterator<Item = (char, bool)> {
    let mut runs = hidden_runs(text).into_iter().peekable();
    text.char_indices().map(move |(at, c)| {
        runs.next_if(|run| run.end <= at);
        (c, runs.peek().is_some_and(|run| run.start <= at))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_emoji_and_scripts_need_is_not_hidden() {
        let scotland = "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}";
        for text in [
            "🏳\u{fe0f}\u{200d}🌈",
            "1\u{fe0f}\u{20e3}",
            scotland,
            "क्\u{200d}ष",
            "ไป\u{200b}มา",
            "葛\u{e0100}",
            "\u{2067}אב\u{2069}",
        ] {
            assert_eq!(hidden_runs(text), [], "{text:?}");
        }
        let false_flag = "🏴\u{e0068}\u{e0069}\u{e007f}";
        for text in [
            "a\u{fe0f}",
            "🙂\u{fe0f}\u{fe0f}",
            "🙂\u{200d}a",
            false_flag,
            "אב\u{202e}",
            "a\u{200f}",
            "a\u{1b}[8m",
            "ه\u{200c}\u{200c}ا",
        ] {
            assert_eq!(hidden_runs(text).len(), 1, "{text:?}");
        }
    }
}
