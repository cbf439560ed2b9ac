//! A description as sentences, and a sentence as words.
//!
//! Unicode's sentence rules end one at every line break, so they cannot read wrapped text.

use memchr::{memchr3_iter, memmem};

use super::lexicon::{ABBREVIATIONS, FUNCTION_WORDS};
use crate::text::{Span, common_prefix, common_suffix};

/// A longer quotation is read as running text.
const MAX_QUOTED_BYTES: usize = 120;
/// What may stand between a full stop and the white space after it.
const CLOSERS: [char; 5] = [')', '"', '\'', '*', '”'];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sentence<'t> {
    pub span: Span,
    pub text: &'t str,
}

impl<'t> Sentence<'t> {
    /// Whether it is an item of a list.
    pub fn is_item(&self) -> bool {
        after_bullet(self.text).is_some()
    }

    pub fn key(&self) -> SentenceKey<'t> {
        let text = after_bullet(self.text).unwrap_or(self.text).trim_end_matches(['.', '。']);
        // A sum, which the compiler does many bytes at a time.
        let add =
            |hash: u16, c: u16| hash.wrapping_add(if c > 32 { c.wrapping_mul(c).wrapping_mul(c) } else { 0 });
        let hash = match text.is_ascii() {
            true => text.bytes().map(u16::from).fold(0, add),
            false => unspaced(text).map(|c| c as u16).fold(0, add),
        };
        SentenceKey { text, hash }
    }
}

/// Equal for sentences that differ only in white space, in their bullet or in their full stop.
pub struct SentenceKey<'t> {
    text: &'t str,
    hash: u16,
}

fn unspaced(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| !c.is_whitespace())
}

impl PartialEq for SentenceKey<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash && (self.text == other.text || unspaced(self.text).eq(unspaced(other.text)))
    }
}

impl Eq for SentenceKey<'_> {}

impl std::hash::Hash for SentenceKey<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u16(self.hash);
    }
}

fn after_bullet(line: &str) -> Option<&str> {
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = match line.len() - unnumbered.len() {
        0 => line.strip_prefix(['-', '*', '•']),
        1 | 2 => unnumbered.strip_prefix(['.', ')']),
        _ => None,
    };
    rest.filter(|rest| rest.is_empty() || rest.starts_with(char::is_whitespace))
}

/// Chinese and Japanese, which put no spaces between words.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// Whether a sentence ends at the white space `gap`.
fn ends_at(so_far: &str, gap: &str, rest: &str) -> bool {
    let line_breaks = gap.bytes().filter(|&byte| byte == b'\n').count();
    if line_breaks > 1 {
        return true;
    }
    let last = &so_far[so_far.trim_end_matches(|c: char| !c.is_whitespace()).len()..];
    let bare = last.trim_end_matches(CLOSERS);
    let word = || bare.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    if bare.ends_with(['.', '!', '?']) {
        let continues = bare != last || bare.ends_with("..") || bare.ends_with("etc.");
        return !(after_bullet(so_far) == Some("")
            || ABBREVIATIONS.has(&word())
            || (continues && rest.starts_with(char::is_lowercase)));
    }
    let is_wrapped = || {
        rest.starts_with(char::is_lowercase)
            || last.ends_with(',')
            || FUNCTION_WORDS.has(&last.to_lowercase())
    };
    line_breaks == 1 && (after_bullet(rest).is_some() || !is_wrapped())
}

pub fn sentences(text: &str) -> Vec<Sentence<'_>> {
    let mut found = Vec::new();
    let skip_space = |from: usize| text.len() - text[from..].trim_start().len();
    let mut close = |start: usize, end: usize| {
        found
            .extend((start < end).then(|| Sentence { span: Span::new(start, end), text: &text[start..end] }));
    };
    let is_stop = |c: char| matches!(c, '。' | '！' | '？');
    let mut start = skip_space(0);
    let mut at = start;
    // The last two are the first bytes of the stops of Chinese and Japanese.
    let mut marks = Vec::from_iter(memchr3_iter(b'.', b'\n', b'?', text.as_bytes()));
    marks.extend(memchr3_iter(b'!', 0xe3, 0xef, text.as_bytes()));
    marks.sort();
    for mark in marks {
        if mark < at {
            continue;
        }
        let mut rest = text[mark..].chars();
        let c = rest.next().unwrap_or(' ');
        let end = match c {
            '.' | '!' | '?' => text.len() - rest.as_str().trim_start_matches(CLOSERS).len(),
            _ => text[..mark + c.len_utf8()].trim_end().len(),
        };
        at = skip_space(end);
        if is_stop(c) || (at > end && ends_at(&text[start..end], &text[end..at], &text[at..])) {
            close(start, end);
            start = at;
        }
    }
    close(start, text.trim_end().len());
    found
}

/// The sentences of two versions. A blank line always ends one, so the paragraphs before and after the edit are
/// split once.
pub fn sentences_of_both<'t>(before: &'t str, after: &'t str) -> (Vec<Sentence<'t>>, Vec<Sentence<'t>>) {
    let (was, is) = (before.as_bytes(), after.as_bytes());
    let head = memmem::rfind(&is[..common_prefix(was, is)], b"\n\n").unwrap_or(0);
    let shared_end = &is[is.len() - common_suffix(&was[head..], &is[head..])..];
    let tail = memmem::find(shared_end, b"\n\n").map_or(0, |at| shared_end.len() - at);
    let placed =
        |start: usize, Sentence { text, .. }| Sentence { span: Span::new(start, start + text.len()), text };
    let (old, edited) = (sentences(before), sentences(&after[head..is.len() - tail]));
    let mut new: Vec<_> = old.iter().copied().take_while(|own| own.span.end <= head).collect();
    new.extend(edited.into_iter().map(|own| placed(head + own.span.start, own)));
    let later = old.iter().filter(|own| own.span.start >= was.len() - tail);
    new.extend(later.map(|&own| placed(own.span.start + is.len() - was.len(), own)));
    (old, new)
}

#[derive(Clone)]
pub struct Word<'t> {
    pub written: &'t str,
    /// In lower case. "Don't" gives two words, `do` and `not`.
    pub lower: String,
    /// What stands between it and the word before.
    pub gap: &'t str,
    /// All that is in quotes or backticks is one word.
    pub is_quoted: bool,
}

impl Word<'_> {
    /// The word as grammar sees it: a quotation is never a keyword.
    pub fn plain(&self) -> &str {
        if self.is_quoted { "\"" } else { &self.lower }
    }

    pub fn is_capitals(&self) -> bool {
        !self.is_quoted
            && self.written.len() > 1
            && self.written.chars().all(|c| c.is_uppercase() || c == '\'')
    }

    /// Whether a semicolon, a colon, a bracket or a dash stands before it.
    pub fn follows_break(&self) -> bool {
        self.gap.contains([';', ':', '(', ')', '[', ']', '—', '–', '；', '：', '（', '）'])
            || self.gap.contains("- ")
    }

    pub fn follows_comma(&self) -> bool {
        self.gap.contains([',', '，', '、'])
    }
}

/// The text between the quote at the start of `rest` and its partner, and the length of all that.
fn quotation(rest: &str) -> Option<(&str, usize)> {
    let open = rest.chars().next()?;
    let close = match open {
        '`' | '"' | '\'' => open,
        '“' => '”',
        '‘' => '’',
        '「' => '」',
        _ => return None,
    };
    let inside = &rest[open.len_utf8()..];
    let mut near = inside.char_indices().take_while(|&(at, _)| at <= MAX_QUOTED_BYTES);
    let is_apostrophe =
        |at: usize| inside[at + close.len_utf8()..].starts_with(|c: char| c.is_ascii_alphabetic());
    let (end, _) = near.find(|&(at, c)| c == close && !is_apostrophe(at))?;
    (end > 0 && !inside.starts_with([' ', '`']))
        .then(|| (&inside[..end], open.len_utf8() + end + close.len_utf8()))
}

/// The length of the word at the start of `rest`. `read-only`, `1,000`, `v1.2` and `a/b` are one each.
fn word_length(rest: &str) -> usize {
    let is_part = |c: char| (c.is_alphanumeric() && !is_unspaced(c)) || c == '_';
    let mut end = 0;
    loop {
        end += rest[end..].find(|c| !is_part(c)).unwrap_or(rest.len() - end);
        let mut after = rest[end..].chars();
        let Some(joiner) = after.next() else { return end };
        let joins = match joiner {
            _ if end == 0 => return if is_unspaced(joiner) { joiner.len_utf8() } else { 0 },
            '-' | '–' | '\'' | '’' | '.' | '/' => after.next().is_some_and(is_part),
            ',' | ':' if rest[..end].ends_with(|c: char| c.is_ascii_digit()) => {
                after.take(4).take_while(char::is_ascii_digit).count() == if joiner == ',' { 3 } else { 2 }
            }
            _ => false,
        };
        if !joins {
            return end;
        }
        end += joiner.len_utf8();
    }
}

pub fn words(sentence: &str) -> Vec<Word<'_>> {
    let text = after_bullet(sentence).unwrap_or(sentence);
    let mut found = Vec::new();
    let (mut at, mut previous_end) = (0, 0);
    while let Some(next) = text[at..].chars().next() {
        let quoted = quotation(&text[at..]);
        let length = quoted.map_or_else(|| word_length(&text[at..]), |(_, length)| length);
        if length == 0 {
            at += next.len_utf8();
            continue;
        }
        let written = quoted.map_or(text[at..at + length].trim_matches('_'), |(inside, _)| inside);
        let lower = written.to_lowercase().replace('’', "'");
        let word = Word { written, lower, gap: &text[previous_end..at], is_quoted: quoted.is_some() };
        let negated = match word.plain() {
            "cannot" | "can't" => Some("can"),
            other => other.strip_suffix("n't"),
        };
        match negated {
            Some(verb) => found.extend([
                Word { lower: verb.to_owned(), ..word.clone() },
                Word { lower: "not".to_owned(), gap: "", ..word.clone() },
            ]),
            None => found.push(word),
        }
        at += length;
        previous_end = at;
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_end_at_stops_and_items_but_not_at_wrapped_lines() {
        let text =
            "Ships, e.g. Glass. Never send\nit by\nDHL.\nSteps:\n1. Weigh\n- seal it\n\n寄出。不要重试。";
        let found: Vec<_> = sentences(text).iter().map(|sentence| sentence.text).collect();
        let wrapped = "Never send\nit by\nDHL.";
        assert_eq!(
            found,
            ["Ships, e.g. Glass.", wrapped, "Steps:", "1. Weigh", "- seal it", "寄出。", "不要重试。"]
        );
    }

    #[test]
    fn two_versions_are_split_as_each_is_alone() {
        let pieces =
            ["\n", "\n\n", "\r\n", " ", ".", ")", "e.g.", "1.", "- ", "the", "Send", "it,", "。", "é", "è"];
        let mut rng = fastrand::Rng::with_seed(7);
        let mut text = || String::from_iter((0..rng.usize(..9)).map(|_| pieces[rng.usize(..pieces.len())]));
        for _ in 0..20_000 {
            let (head, tail) = (text(), text());
            let [before, after] = [text(), text()].map(|middle| format!("{head}{middle}{tail}"));
            assert_eq!(
                sentences_of_both(&before, &after),
                (sentences(&before), sentences(&after)),
                "{after:?}"
            );
        }
    }

    #[test]
    fn a_quotation_a_number_and_a_compound_are_one_word_each() {
        let found = words("- Don’t send 1,000 read-only 'a b' of the user's, 请_MUST_");
        let found: Vec<_> = found.iter().map(|word| word.lower.as_str()).collect();
        assert_eq!(
            found,
            ["do", "not", "send", "1,000", "read-only", "a b", "of", "the", "user's", "请", "must"]
        );
    }
}
