//! Descriptions that say that their tool or parameter is deprecated. MCP has no key for that.

use super::edit::TextEdit;
use super::lexicon::WordList;
use super::words::{Word, keyword_at, words};

/// All that may stand before "deprecated" in a clause about the described thing: "This tool is now deprecated".
static SUBJECT_WORDS: WordList =
    WordList::new("this it tool function parameter argument field option is has been now");

/// The position of the new sentence with the notice, if the old version had none.
pub fn new_notice(edit: &TextEdit<'_>) -> Option<usize> {
    let mut changed = edit.new.changed.by_sentence().map(|clauses| &clauses[0].sentence);
    let notice = changed.find(|sentence| is_notice(&sentence.words))?;
    if edit.old.sentences.iter().any(|sentence| is_notice(&words(sentence))) {
        return None;
    }
    Some(notice.index)
}

/// True for "DEPRECATED: use b" and "This tool is deprecated", and false for "Deprecated packages are left out".
fn is_notice(words: &[Word<'_>]) -> bool {
    let Some(position) = words.iter().position(|word| word.keyword() == "deprecated") else { return false };
    let clause_start = (0..=position).rev().find(|&index| words[index].follows_break()).unwrap_or(0);
    let is_about_itself = words[clause_start..position].iter().all(|word| SUBJECT_WORDS.has(word.keyword()));
    let ends_phrase = words.get(position + 1).is_none_or(|next| next.follows_break() || next.follows_comma())
        || matches!(keyword_at(words, position + 1), "use" | "in" | "since" | "and" | "as" | "please");
    // In "Status: deprecated, active" it is one of several values.
    let is_listed_value = clause_start == position
        && position > 0
        && words.get(position + 1).is_some_and(|next| next.follows_comma() && next.keyword() != "use");
    is_about_itself && ends_phrase && !is_listed_value
}
