//! How alike two names are, and two descriptions.

use rustc_hash::FxHashSet;
use unicode_segmentation::UnicodeSegmentation;

/// Words that say nothing about which thing is meant.
const FUNCTION_WORDS: [&str; 52] = [
    "a", "an", "the", "this", "that", "these", "those", "it", "its", "of", "to", "in", "on", "at", "by",
    "for", "from", "with", "as", "into", "and", "or", "if", "when", "which", "what", "whether", "is", "are",
    "be", "been", "was", "will", "should", "must", "can", "may", "not", "no", "has", "have", "you", "your",
    "any", "all", "e.g", "i.e", "use", "used", "optional", "required", "default",
];

/// The words of a description that carry its meaning, in lower case and without their common endings.
/// In a script without spaces, each character is one.
pub(super) fn content_words(description: &str) -> FxHashSet<String> {
    let words = description.unicode_words().flat_map(|word| word.split('_')).map(str::to_lowercase);
    let stem = |word: String| {
        let stem =
            ["'s", "ies", "ing", "ed", "es", "s", "e", "y"].iter().find_map(|end| word.strip_suffix(end));
        stem.filter(|stem| stem.len() >= 3 || word.len() == 3).unwrap_or(&word).to_owned()
    };
    words.filter(|word| !word.is_empty() && !FUNCTION_WORDS.contains(&word.as_str())).map(stem).collect()
}

/// A name without its case and separators.
pub(super) struct Name {
    /// `userid`, for `userId` and for `user_id`.
    pub letters: String,
    /// `user` and `id`.
    parts: Vec<String>,
}

impl Name {
    pub fn new(name: &str) -> Self {
        let mut parts = vec![String::new()];
        let mut after_lower = false;
        for character in name.chars().take(100) {
            if !character.is_alphanumeric() || (after_lower && character.is_uppercase()) {
                parts.push(String::new());
            }
            if character.is_alphanumeric()
                && let Some(part) = parts.last_mut()
            {
                part.extend(character.to_lowercase());
            }
            after_lower = character.is_lowercase();
        }
        parts.retain(|part| !part.is_empty());
        Self { letters: parts.concat(), parts }
    }

    /// From 0 to 1: the mean of the share of common words and the likeness of the letters.
    pub fn closeness(&self, other: &Name) -> f64 {
        if self.letters == other.letters {
            return 1.0;
        }
        let shared = self.parts.iter().filter(|part| other.parts.contains(part)).count() as f64;
        let by_parts = 2.0 * shared / (self.parts.len() + other.parts.len()).max(1) as f64;
        let by_letters = strsim::jaro_winkler(&self.letters, &other.letters);
        (by_parts.min(1.0) + by_letters) / 2.0
    }

    /// Whether the two share a word, or one abbreviates the other (`db`, `database`), or they are spelled nearly alike.
    pub fn resembles(&self, other: &Name) -> bool {
        let abbreviates = |short: &str, long: &str| {
            let mut letters = long.chars();
            short.chars().next() == long.chars().next()
                && short.chars().all(|c| letters.any(|letter| letter == c))
        };
        self.parts.iter().any(|part| other.parts.contains(part))
            || abbreviates(&self.letters, &other.letters)
            || abbreviates(&other.letters, &self.letters)
            || strsim::jaro_winkler(&self.letters, &other.letters) >= 0.85
    }
}
