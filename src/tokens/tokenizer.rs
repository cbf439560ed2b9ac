//! Counts the tokens of a text in o200k_base, with the vocabulary, the pattern and the merging of tiktoken-rs.
//!
//! `build.rs` lays the vocabulary out as a table in the binary, so that it is never loaded.

use std::sync::LazyLock;

use regex_automata::Input;
use regex_automata::meta::Regex;
use rustc_hash::FxHashMap;
use tiktoken_rs::{O200K_BASE_PAT_STR, Rank, byte_pair_split};

static TOKENS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/tokens.bin"));
static INDEX: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/index.bin"));

/// A longer word is counted in parts, since the work grows with the square of its length.
const MAX_WORD_BYTES: usize = 128;

/// Splits a text into the words that are tokenized one by one. [`word_end`] does the work of the pattern's one
/// look-ahead, which this engine lacks.
static WORDS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&O200K_BASE_PAT_STR.replace(r"\s+(?!\S)|", "")).expect("the pattern is a constant")
});

/// The token and the rank in one row of the index.
fn read_row(row: &[u8; 12]) -> (&'static [u8], Rank) {
    let (numbers, _) = row.as_chunks();
    let [start, end, rank] = [0, 1, 2].map(|column| u32::from_le_bytes(numbers[column]));
    (&TOKENS[start as usize..end as usize], rank)
}

/// The first token in byte order that is not less than `bytes`.
fn token_from(bytes: &[u8]) -> Option<(&'static [u8], Rank)> {
    let (rows, _) = INDEX.as_chunks();
    rows.get(rows.partition_point(|row| read_row(row).0 < bytes)).map(read_row)
}

fn count_word(word: &[u8]) -> usize {
    if word.len() == 1 || token_from(word).is_some_and(|(token, _)| token == word) {
        return 1;
    }
    // Merging needs only those tokens that the word contains.
    let mut ranks = FxHashMap::default();
    for start in 0..word.len() {
        for end in start + 2..=word.len() {
            let part = &word[start..end];
            match token_from(part) {
                Some((token, rank)) if token == part => _ = ranks.insert(part.to_vec(), rank),
                Some((token, _)) if token.starts_with(part) => {}
                _ => break,
            }
        }
    }
    byte_pair_split(word, &ranks).len()
}

/// Where the word at `start` ends. A run of spaces leaves its last one to the word that follows.
fn word_end(text: &str, start: usize) -> usize {
    let Some(found) = WORDS.search_half(&Input::new(text).range(start..)) else { return text.len() };
    let end = found.offset();
    let word = &text[start..end];
    let is_spaces = word.chars().all(char::is_whitespace) && !word.ends_with(['\r', '\n']);
    match word.char_indices().next_back() {
        Some((last, _)) if is_spaces && last > 0 && end < text.len() => start + last,
        _ => end,
    }
}

/// Remembers each word, since tools repeat theirs.
#[derive(Default)]
pub struct Tokenizer {
    known: FxHashMap<String, usize>,
}

impl Tokenizer {
    pub fn count(&mut self, text: &str) -> usize {
        let (mut start, mut total) = (0, 0);
        while start < text.len() {
            let end = word_end(text, start);
            let word = &text[start..end];
            total += match self.known.get(word) {
                Some(&tokens) => tokens,
                None => {
                    let tokens = word.as_bytes().chunks(MAX_WORD_BYTES).map(count_word).sum();
                    self.known.insert(word.to_owned(), tokens);
                    tokens
                }
            };
            start = end;
        }
        total
    }
}
