//! Splits a description into sentences.
//!
//! Unicode's sentence rules end one at every line break, so they cannot read wrapped text.

use super::lexicon::{ABBREVIATIONS, FUNCTION_WORDS};
use crate::text::Span;

/// What may stand between a full stop and the white space after it.
const CLOSERS: [char; 5] = [')', '"', '\'', '*', '”'];
/// Anything longer between `<` and `>` is no tag.
const MAX_TAG_BYTES: usize = 80;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sentence<'t> {
    pub span: Span,
    pub text: &'t str,
}

impl<'t> Sentence<'t> {
    pub fn is_list_item(&self) -> bool {
        strip_bullet(self.text).is_some()
    }

    pub fn without_bullet(&self) -> &'t str {
        strip_bullet(self.text).unwrap_or(self.text)
    }

    /// Equal for sentences that differ only in white space, in their bullet or in their full stop.
    pub fn key(&self) -> String {
        self.without_bullet().trim_end_matches(['.', '。']).split_whitespace().collect()
    }
}

/// The text after a leading `-`, `*`, `•`, `1.` or `1)`, if it has one.
fn strip_bullet(line: &str) -> Option<&str> {
    let after_digits = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = match line.len() - after_digits.len() {
        0 => line.strip_prefix(['-', '*', '•'])?,
        1 | 2 => after_digits.strip_prefix(['.', ')'])?,
        _ => return None,
    };
    if rest.is_empty() || rest.starts_with(char::is_whitespace) { Some(rest) } else { None }
}

/// Whether the character is Chinese or Japanese, which put no spaces between words.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// `<note>`, `<note kind="x">` or `</note>`.
pub struct Tag<'t> {
    pub name: &'t str,
    pub is_closing: bool,
    /// In bytes, with both brackets.
    pub length: usize,
}

impl<'t> Tag<'t> {
    pub fn at_start_of(text: &'t str) -> Option<Self> {
        let after_bracket = text.strip_prefix('<')?;
        let end = after_bracket.bytes().take(MAX_TAG_BYTES).position(|byte| byte == b'>')?;
        let inside = &after_bracket[..end];
        let (name, attributes) = inside.split_once(' ').unwrap_or((inside, ""));
        let is_closing = name.starts_with('/');
        let name = name.trim_start_matches('/');
        let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
        if !is_name || !(attributes.is_empty() || attributes.contains('=')) {
            return None;
        }
        Some(Self { name, is_closing, length: end + 2 })
    }
}

pub fn sentences(text: &str) -> Vec<Sentence<'_>> {
    let mut spans = Vec::new();
    let mut start = skip_white_space(text, 0);
    let mut read_up_to = start;
    for (offset, c) in text.char_indices() {
        if offset < read_up_to {
            continue;
        }
        let after = offset + c.len_utf8();
        let (end, is_boundary) = match c {
            '。' | '！' | '？' => (after, true),
            '.' | '!' | '?' => {
                let end = text.len() - text[after..].trim_start_matches(CLOSERS).len();
                match Tag::at_start_of(&text[end..]) {
                    // In "<note>Never retry.</note>" the closing tag is part of the sentence.
                    Some(tag) if tag.is_closing => (end + tag.length, true),
                    // Not the placeholder of `agents.<id>.command`.
                    Some(tag) if text[end + tag.length..].starts_with(char::is_uppercase) => (end, true),
                    _ => (end, ends_sentence(text, Span::new(start, end))),
                }
            }
            '\n' => {
                let end = text[..offset].trim_end().len();
                (end, ends_sentence(text, Span::new(start, end)))
            }
            _ => continue,
        };
        read_up_to = skip_white_space(text, end);
        if is_boundary {
            spans.push(Span::new(start, end));
            start = read_up_to;
        }
    }
    spans.push(Span::new(start, text.trim_end().len()));
    spans.retain(|span| span.start < span.end);
    spans.into_iter().map(|span| Sentence { span, text: span.of(text) }).collect()
}

fn skip_white_space(text: &str, from: usize) -> usize {
    text.len() - text[from..].trim_start().len()
}

/// Whether `candidate`, which ends at a stop or before a line break, is a whole sentence.
fn ends_sentence(text: &str, candidate: Span) -> bool {
    let next_start = skip_white_space(text, candidate.end);
    if next_start == candidate.end {
        return false;
    }
    let line_breaks = text[candidate.end..next_start].matches('\n').count();
    if line_breaks > 1 {
        return true;
    }
    let (so_far, rest) = (candidate.of(text), &text[next_start..]);
    let last_word = so_far.rsplit(char::is_whitespace).next().unwrap_or("");
    let without_closers = last_word.trim_end_matches(CLOSERS);
    if without_closers.ends_with(['.', '!', '?']) {
        let is_item_number = strip_bullet(so_far) == Some("");
        let letters = without_closers.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
        // After `"Done."`, `...` or `etc.`, a word in lower case continues the sentence.
        let may_continue = without_closers != last_word
            || without_closers.ends_with("..")
            || without_closers.ends_with("etc.");
        let continues = may_continue && rest.starts_with(char::is_lowercase);
        return !(is_item_number || ABBREVIATIONS.has(&letters) || continues);
    }
    let is_wrapped_line = rest.starts_with(char::is_lowercase)
        || last_word.ends_with(',')
        || FUNCTION_WORDS.has(&last_word.to_lowercase());
    line_breaks == 1 && (strip_bullet(rest).is_some() || !is_wrapped_line)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(text: &str) -> Vec<&str> {
        sentences(text).iter().map(|sentence| sentence.text).collect()
    }

    #[test]
    fn sentences_end_at_stops_and_items_but_not_at_wrapped_lines() {
        let text =
            "Ships, e.g. Glass. Never send\nit by\nDHL.\nSteps:\n1. Weigh\n- seal it\n\n寄出。不要重试。";
        let wrapped = "Never send\nit by\nDHL.";
        assert_eq!(
            split(text),
            ["Ships, e.g. Glass.", wrapped, "Steps:", "1. Weigh", "- seal it", "寄出。", "不要重试。"]
        );
    }

    #[test]
    fn a_sentence_keeps_the_tags_around_it() {
        assert_eq!(split("Ship.<b>Never retry.</b>Seal it."), ["Ship.", "<b>Never retry.</b>", "Seal it."]);
        assert_eq!(split("Set a.<id>.b now."), ["Set a.<id>.b now."]);
    }

    #[test]
    fn sentences_hold_all_of_a_text_but_its_white_space() {
        let pieces = [
            "\n", "\n\n", "\r\n", " ", ".", ")", "e.g.", "1.", "- ", "the", "Send", "。", "é", "<a>", "</a>",
        ];
        let mut rng = fastrand::Rng::with_seed(7);
        for _ in 0..5_000 {
            let text = String::from_iter((0..rng.usize(..16)).map(|_| pieces[rng.usize(..pieces.len())]));
            let kept: String = split(&text).concat().split_whitespace().collect();
            assert_eq!(kept, text.split_whitespace().collect::<String>(), "{text:?}");
        }
    }
}
