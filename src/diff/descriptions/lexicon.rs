//! The English words that the grammar knows, and the stems by which two wordings are compared.

use std::sync::{LazyLock, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

/// A set of words, written with white space between them.
pub struct WordList {
    text: &'static str,
    set: OnceLock<FxHashSet<&'static str>>,
}

impl WordList {
    pub const fn new(text: &'static str) -> Self {
        Self { text, set: OnceLock::new() }
    }

    pub fn has(&self, word: &str) -> bool {
        self.set.get_or_init(|| self.text.split_whitespace().collect()).contains(word)
    }
}

pub static ABBREVIATIONS: WordList = WordList::new("e.g i.e eg ie vs cf approx incl ex z.b p.ex ej");

pub static DETERMINERS: WordList =
    WordList::new("a an the this these those it them all every each any your its their both");

pub static FUNCTION_WORDS: WordList = WordList::new(
    "a an the this that these those it its them they their you your we our i all every each any both some \
     of to in on at by for from with within into onto as via per about over under than then so and or but nor \
     if when whenever while where which who what whether how unless until without except before after once \
     is are was were be been being am do does did has have had will would can could may might shall should \
     must not no never always only also just there here e.g i.e etc such either otherwise",
);

/// They mark an order or pad it, and say nothing of what it is about.
static PADDING: WordList = WordList::new(
    "please make sure ensure need needs required require requires mandatory important critical note warning \
     first prior instead tool function parameter argument field value avoid remember strictly prefer \
     recommended optional optionally allowed permitted forbidden prohibited circumstances solely exclusively \
     explicitly already again one more ever mutually exclusive combined together both",
);

/// Verbs of calling a tool and of filling in its arguments.
pub static CALLING_VERBS: WordList = WordList::new(
    "use call invoke run execute pass provide specify supply include set give send enter omit leave",
);

/// Verbs whose imperative asks for care, whatever follows.
pub static GUARDING_VERBS: WordList =
    WordList::new("ensure confirm verify ask check double-check wait remember warn obtain validate");

/// Other verbs that descriptions address to the model. With a determiner after it, any verb is known.
pub static OTHER_VERBS: WordList = WordList::new(
    "add analyze answer apply assume attempt avoid batch begin change choose cite combine convert copy create \
     delete describe display edit encode escape expose explain fetch fill follow format generate get guess \
     inform insert invent keep limit load look make mention modify notify pick prefer prefix present preserve \
     put quote read rely remove repeat replace reply report respond retry reuse reveal review save say search \
     select share show skip split start stop store summarize take tell treat try update wrap write",
);

/// What follows "always" or "never" in a statement, besides a verb in the third person or a participle.
pub static STATES: WordList = WordList::new(
    "true false null empty present available on off zero none absent valid set sent shown written given \
     kept hidden visible active successful safe unique negative positive lowercase uppercase",
);

pub static ADVERBS: WordList =
    WordList::new("please then also first just simply instead now so and but or otherwise again");

/// They open a part that comes before the order itself: "If you update a file, pass its SHA".
pub static SUBORDINATORS: WordList =
    WordList::new("if when whenever before after once unless until to for in on while with without");

/// Each line is one meaning, named by its first word.
const SYNONYMS: [&str; 9] = [
    "use call invoke invocation run execute",
    "provide pass specify supply include set give contain enter",
    "confirm confirmation approve approval consent permission agree ask request",
    "check verify validate double-check",
    "delete deletion remove removal erase",
    "show display present reveal expose",
    "tell inform notify mention",
    "change modify alter edit update",
    "user human",
];

const OPPOSITES: [[&str; 2]; 5] = [
    ["absolute", "relative"],
    ["uppercase", "lowercase"],
    ["omit", "provide"],
    ["partial", "complete"],
    ["single", "multiple"],
];

/// The stem of each synonym, with that of the first word of its line.
static STEMS_OF_SYNONYMS: LazyLock<FxHashMap<String, String>> = LazyLock::new(|| {
    let mut stems = FxHashMap::default();
    for line in SYNONYMS {
        let first = line.split(' ').next().unwrap_or(line);
        for synonym in line.split(' ') {
            stems.insert(without_ending(synonym), without_ending(first));
        }
    }
    stems
});

static STEMS_OF_OPPOSITES: LazyLock<[[String; 2]; 5]> =
    LazyLock::new(|| OPPOSITES.map(|pair| pair.map(stem)));

/// A rough stem: "ships", "shipping" and "shipped" all give `ship`, and "use" gives `u`.
fn without_ending(word: &str) -> String {
    let word = word.trim_end_matches("'s");
    if !word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return word.replace(['_', '-'], "");
    }
    let mut root = word;
    for ending in ["ing", "ied", "ies", "ed", "ly", "s"] {
        // The last letter of "pass" is no ending.
        if let Some(rest) = word.strip_suffix(ending)
            && rest.len() >= 2
            && rest != "pas"
        {
            root = rest;
            break;
        }
    }
    let mut letters: Vec<char> = root.trim_end_matches(['e', 'y', 's']).chars().collect();
    letters.dedup();
    if letters.is_empty() { word.to_owned() } else { letters.into_iter().collect() }
}

/// Equal for the forms of one word, for its synonyms, and for `user_id` and `userid`. Takes a word in lower case.
pub fn stem(word: &str) -> String {
    let stem = without_ending(&word.replace('_', ""));
    STEMS_OF_SYNONYMS.get(&stem).cloned().unwrap_or(stem)
}

/// The word's stem, unless the word says nothing of what its sentence is about.
pub fn topic_stem(word: &str) -> Option<String> {
    if FUNCTION_WORDS.has(word) || PADDING.has(word) || !word.contains(char::is_alphabetic) {
        return None;
    }
    Some(stem(word))
}

/// Whether a stem is that of "use" or "provide", which nearly every order has.
pub fn is_generic(stem: &str) -> bool {
    matches!(stem, "u" | "provid")
}

/// Takes two stems.
pub fn are_opposites(one: &str, other: &str) -> bool {
    is_negation_of(one, other)
        || is_negation_of(other, one)
        || STEMS_OF_OPPOSITES.iter().any(|pair| *pair == [one, other] || *pair == [other, one])
}

fn is_negation_of(negated: &str, stem: &str) -> bool {
    stem.len() > 2 && matches!(negated.strip_suffix(stem), Some("un" | "non" | "in" | "dis"))
}

/// Whether the word could be a verb's base form, as in an imperative.
pub fn is_base_form(word: &str) -> bool {
    let is_inflected = (word.ends_with('s') && !word.ends_with("ss") && word != "focus")
        || (word.ends_with("ed") && !word.ends_with("eed") && word != "embed")
        || (word.ends_with("ing") && word.len() > 5);
    word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-') && !word.is_empty() && !is_inflected
}

pub fn is_known_verb(word: &str) -> bool {
    CALLING_VERBS.has(word) || GUARDING_VERBS.has(word) || OTHER_VERBS.has(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forms_and_synonyms_share_a_stem() {
        for group in ["ship ships shipping shipped", "retry retries retried", "user_id userid", "pass passes"]
        {
            let stems: FxHashSet<_> = group.split(' ').map(stem).collect();
            assert_eq!(stems.len(), 1, "{stems:?}");
        }
        assert!(
            ["using", "called", "runs", "passed", "specifies"].iter().all(|word| is_generic(&stem(word)))
        );
        assert!(!is_generic(&stem("user")) && are_opposites(&stem("unsealed"), &stem("seal")));
    }
}
