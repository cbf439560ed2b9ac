//! Splits a sentence into words.

use super::sentences::{Sentence, Tag, is_unspaced};

/// A longer quotation is read as running text.
const MAX_QUOTED_BYTES: usize = 120;
/// The closing tag of a lower-case text is looked for this far.
const MAX_TAGGED_BYTES: usize = 400;
/// Tags that only style their words, and so start no clause.
const STYLE_TAGS: [&str; 6] = ["b", "i", "u", "em", "strong", "code"];

#[derive(Clone)]
pub struct Word<'t> {
    pub written: &'t str,
    /// In lower case. "Don't" gives two words, `do` and `not`.
    pub lower: String,
    /// What stands between it and the word before.
    pub gap: &'t str,
    /// All that is in quotes or backticks is one word.
    pub is_quoted: bool,
    follows_tag: bool,
}

impl Word<'_> {
    /// The word in lower case, or `"` for a quotation, which is never a keyword of the grammar.
    pub fn keyword(&self) -> &str {
        if self.is_quoted { "\"" } else { &self.lower }
    }

    pub fn is_capitals(&self) -> bool {
        !self.is_quoted
            && self.written.len() > 1
            && self.written.chars().all(|c| c.is_uppercase() || c == '\'')
    }

    /// Whether a semicolon, a colon, a bracket, a dash or a tag stands before it.
    pub fn follows_break(&self) -> bool {
        self.follows_tag
            || self.gap.contains([';', ':', '(', ')', '[', ']', '—', '–', '；', '：', '（', '）'])
            || self.gap.contains("- ")
    }

    pub fn follows_comma(&self) -> bool {
        self.gap.contains([',', '，', '、'])
    }

    /// The names in it. A quotation or a path may hold several.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.lower.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c))
    }
}

/// The keyword at `index`, or nothing past the end.
pub fn keyword_at<'w>(words: &'w [Word<'_>], index: usize) -> &'w str {
    words.get(index).map_or("", Word::keyword)
}

/// The keyword that stands `steps` words before `index`, or nothing before the start.
pub fn keyword_before<'w>(words: &'w [Word<'_>], index: usize, steps: usize) -> &'w str {
    index.checked_sub(steps).map_or("", |earlier| keyword_at(words, earlier))
}

pub fn has_any(words: &[Word<'_>], keywords: &[&str]) -> bool {
    words.iter().any(|word| keywords.contains(&word.keyword()))
}

pub fn words<'t>(sentence: &Sentence<'t>) -> Vec<Word<'t>> {
    let text = sentence.without_bullet();
    let mut found = Vec::new();
    let (mut offset, mut gap_start) = (0, 0);
    let mut follows_tag = false;
    while let Some(next) = text[offset..].chars().next() {
        let rest = &text[offset..];
        if let Some(tag) = markup_at_start_of(rest) {
            offset += tag.length;
            if !STYLE_TAGS.contains(&tag.name) {
                follows_tag = true;
                gap_start = offset;
            }
            continue;
        }
        let (written, length, is_quoted) = match quotation(rest) {
            Some((inside, length)) => (inside, length, true),
            None => {
                let length = word_length(rest);
                (rest[..length].trim_matches('_'), length, false)
            }
        };
        if length == 0 {
            offset += next.len_utf8();
            continue;
        }
        let lower = written.to_lowercase().replace('’', "'");
        let word = Word { written, lower, gap: &text[gap_start..offset], is_quoted, follows_tag };
        push_expanded(&mut found, word);
        offset += length;
        gap_start = offset;
        follows_tag = false;
    }
    found
}

/// Adds "don't" as `do` and `not`, and any other word as it is.
fn push_expanded<'t>(words: &mut Vec<Word<'t>>, word: Word<'t>) {
    let negated_verb = match word.keyword() {
        "cannot" | "can't" => Some("can"),
        other => other.strip_suffix("n't"),
    };
    let Some(verb) = negated_verb else {
        words.push(word);
        return;
    };
    words.push(Word { lower: verb.to_owned(), ..word.clone() });
    words.push(Word { lower: "not".to_owned(), gap: "", follows_tag: false, ..word });
}

/// The tag that `text` starts with, unless it is a placeholder such as `<path>`, which is a word.
fn markup_at_start_of(text: &str) -> Option<Tag<'_>> {
    let tag = Tag::at_start_of(text)?;
    let after = text[tag.length..].trim_start();
    let nearby = &after[..after.floor_char_boundary(MAX_TAGGED_BYTES)];
    let opens_sentence = after.starts_with(|c: char| c.is_uppercase() || is_unspaced(c));
    if tag.is_closing || opens_sentence || nearby.contains(&format!("</{}>", tag.name)) {
        return Some(tag);
    }
    None
}

/// The text between the quote that `text` starts with and its partner, and the length with both quotes.
fn quotation(text: &str) -> Option<(&str, usize)> {
    let open = text.chars().next()?;
    let close = match open {
        '`' | '"' | '\'' => open,
        '“' => '”',
        '‘' => '’',
        '「' => '」',
        _ => return None,
    };
    let inside = &text[open.len_utf8()..];
    if inside.starts_with([' ', '`']) {
        return None;
    }
    for (offset, c) in inside.char_indices().take_while(|&(offset, _)| offset <= MAX_QUOTED_BYTES) {
        let after = offset + c.len_utf8();
        let is_apostrophe = inside[after..].starts_with(|c: char| c.is_ascii_alphabetic());
        if c == close && !is_apostrophe {
            return if offset == 0 { None } else { Some((&inside[..offset], open.len_utf8() + after)) };
        }
    }
    None
}

/// The length of the word that `text` starts with, or 0. `read-only`, `1,000`, `v1.2` and `a/b` are one word each,
/// and so is each Chinese or Japanese character.
fn word_length(text: &str) -> usize {
    let is_word_part = |c: char| (c.is_alphanumeric() && !is_unspaced(c)) || c == '_';
    let mut end = 0;
    loop {
        end += text[end..].find(|c| !is_word_part(c)).unwrap_or(text.len() - end);
        let mut following = text[end..].chars();
        let Some(joiner) = following.next() else { return end };
        if end == 0 {
            return if is_unspaced(joiner) { joiner.len_utf8() } else { 0 };
        }
        let joins = match joiner {
            '-' | '–' | '\'' | '’' | '.' | '/' => following.next().is_some_and(is_word_part),
            // `1,000` and `12:30`.
            ',' | ':' if text[..end].ends_with(|c: char| c.is_ascii_digit()) => {
                let digits = following.take(4).take_while(char::is_ascii_digit).count();
                digits == if joiner == ',' { 3 } else { 2 }
            }
            _ => false,
        };
        if !joins {
            return end;
        }
        end += joiner.len_utf8();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Span;

    fn split(text: &str) -> Vec<String> {
        words(&Sentence { span: Span::default(), text }).into_iter().map(|word| word.lower).collect()
    }

    #[test]
    fn a_quotation_a_number_and_a_compound_are_one_word_each() {
        assert_eq!(
            split("- Don’t send 1,000 read-only 'a b' of the user's, 请_MUST_"),
            ["do", "not", "send", "1,000", "read-only", "a b", "of", "the", "user's", "请", "must"]
        );
    }

    #[test]
    fn a_placeholder_is_a_word_and_markup_is_not() {
        assert_eq!(split("<note>open <path> now</note>"), ["open", "path", "now"]);
    }
}
