//! The defaults, limits, units, formats and lists of values that a sentence states.

use super::lexicon::{FUNCTION_WORDS, WordList};
use super::sentences::Sentence;
use super::units::{format_at, unit_of};
use super::words::{Word, keyword_at, keyword_before, words};

/// What may stand between "default" or "maximum" and its value.
static LINKING_WORDS: WordList = WordList::new(
    "to is of at value values are be will set the a an length size limit count number allowed 为 是 值 為 は",
);
/// What announces a list: "valid values are", "options:".
static LIST_WORDS: WordList =
    WordList::new("valid allowed possible supported accepted available permitted options choices values");
const NUMBER_WORDS: [&str; 11] =
    ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ValueKind {
    Default,
    Maximum,
    Minimum,
    /// With what it measures, such as "time".
    Unit(&'static str),
    /// With its aspect, such as "date".
    Format(&'static str),
    /// One of a list of allowed values.
    Choice,
}

impl ValueKind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::Maximum | Self::Minimum => "limit",
            Self::Unit(_) => "unit",
            Self::Format(_) => "format",
            Self::Choice => "list of values",
        }
    }
}

#[derive(Clone, Debug)]
pub struct StatedValue {
    pub kind: ValueKind,
    /// Equal for two spellings of one value.
    pub value: String,
    /// For a number with a unit, how much that is in the base unit. "60 seconds" and "1 minute" have the same.
    pub amount: Option<f64>,
    /// The position of its sentence.
    pub sentence: usize,
}

impl StatedValue {
    pub fn is_same(&self, other: &Self) -> bool {
        match (self.amount, other.amount) {
            (Some(amount), Some(other_amount)) => amount == other_amount,
            _ => self.value == other.value,
        }
    }
}

/// `position` is that of the sentence in its description. The values in examples are left out.
pub fn stated_in(sentence: &Sentence<'_>, position: usize, describes_tool: bool) -> Vec<StatedValue> {
    let words = words(sentence);
    let mut reader = ValueReader { words: &words, sentence: position, describes_tool, found: Vec::new() };
    // An item that explains one value: "- 'get': reads an issue".
    if let [value, meaning, ..] = &words[..]
        && sentence.is_list_item()
        && !describes_tool
        && meaning.gap.contains([':', '-', '—'])
        && (value.is_quoted || value.written == value.lower)
    {
        reader.add(ValueKind::Choice, &value.lower);
    }
    let mut index = 0;
    let mut is_in_example = false;
    while let Some(word) = words.get(index) {
        is_in_example = match word.keyword() {
            "e.g" | "eg" | "example" | "examples" | "like" | "such" | "instance" | "如" | "例" => true,
            "default" | "defaults" => false,
            _ => is_in_example && !word.gap.contains([')', ';', '）']),
        };
        if !is_in_example {
            index += reader.read(index);
        }
        index += 1;
    }
    reader.found
}

fn number(text: &str) -> Option<f64> {
    if let Some(spelled) = NUMBER_WORDS.iter().position(|word| *word == text) {
        return Some(spelled as f64);
    }
    if !text.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    text.replace([',', '_'], "").parse().ok()
}

/// Reads one sentence. Every `index` is the position of a word in it.
struct ValueReader<'w, 't> {
    words: &'w [Word<'t>],
    sentence: usize,
    describes_tool: bool,
    found: Vec<StatedValue>,
}

impl<'w, 't> ValueReader<'w, 't> {
    fn at(&self, index: usize) -> &'w str {
        keyword_at(self.words, index)
    }

    fn before(&self, index: usize, steps: usize) -> &'w str {
        keyword_before(self.words, index, steps)
    }

    /// Whether one of these characters stands between the word and the one before it.
    fn follows_any(&self, index: usize, marks: &[char]) -> bool {
        self.words.get(index).is_some_and(|word| word.gap.contains(marks))
    }

    /// Whether a comma, a break or the end of the sentence comes after the word.
    fn ends_phrase(&self, index: usize) -> bool {
        self.words.get(index + 1).is_none_or(|next| next.follows_break() || next.follows_comma())
    }

    /// The first word after `index` that is not "is", "of" or the like.
    fn skip_linking_words(&self, index: usize) -> usize {
        (index + 1..index + 6).find(|&later| !LINKING_WORDS.has(self.at(later))).unwrap_or(index + 1)
    }

    fn add(&mut self, kind: ValueKind, value: impl Into<String>) {
        self.found.push(StatedValue { kind, value: value.into(), amount: None, sentence: self.sentence });
    }

    /// Reads the values that the word at `index` introduces. Returns how many of the following words to skip.
    fn read(&mut self, index: usize) -> usize {
        let previous = self.before(index, 1);
        let is_negated = matches!(previous, "no" | "not") || self.before(index, 2) == "not";
        match (self.at(index), self.at(index + 1)) {
            ("default" | "defaults" | "defaulting", _) => self.read_default(index),
            ("默", "认") => self.read_default(index + 1),
            ("max" | "maximum" | "cap" | "capped" | "limit" | "limited" | "exceed", _) => {
                self.read_limit(ValueKind::Maximum, index)
            }
            // In "5 min" it is a unit.
            ("min" | "minimum", _) if number(previous).is_none() => {
                self.read_limit(ValueKind::Minimum, index)
            }
            ("at", "most") | ("up", "to") | ("最", "多" | "大") => {
                self.read_limit(ValueKind::Maximum, index + 1)
            }
            ("at", "least") | ("最", "少" | "小") | ("至", "少") => {
                self.read_limit(ValueKind::Minimum, index + 1)
            }
            ("more" | "longer" | "larger" | "greater", "than") if is_negated => {
                self.read_limit(ValueKind::Maximum, index + 1)
            }
            ("less" | "fewer" | "shorter", "than") if is_negated => {
                self.read_limit(ValueKind::Minimum, index + 1)
            }
            ("one", "of") => return self.read_choices(index + 2, 1),
            ("either", _) => return self.read_choices(index + 1, 2),
            ("can" | "must", "be")
                if !self.describes_tool && !matches!(self.at(index + 2), "one" | "either") =>
            {
                return self.read_choices(index + 2, 2);
            }
            (word, _) if LIST_WORDS.has(word) => return self.read_announced_list(index),
            ("\"", _) if !self.describes_tool => return self.read_choices(index, 2).saturating_sub(1),
            _ => self.read_range(index),
        }
        self.read_unit(index);
        if let Some(format) = format_at(self.words, index) {
            self.add(ValueKind::Format(format.aspect), format.name);
        }
        0
    }

    /// The number at `index` with its unit, as in `30s`, `10k` or `2 minutes`.
    fn quantity(&self, kind: ValueKind, index: usize) -> Option<StatedValue> {
        let word = self.words.get(index)?;
        let (digits, suffix) = match word.lower.trim_end_matches(char::is_alphabetic) {
            "" => (word.lower.as_str(), ""),
            digits => word.lower.split_at(digits.len()),
        };
        let mut value = number(digits)?;
        if word.gap.ends_with('-') && word.gap != "-" {
            value = -value;
        }
        if suffix == "k" {
            value *= 1000.0;
        }
        let unit = unit_of(if suffix.is_empty() { self.at(index + 1) } else { suffix });
        let amount = unit.map(|unit| value * unit.size);
        Some(StatedValue { kind, value: value.to_string(), amount, sentence: self.sentence })
    }

    /// `index` is the last word of "max", "at most" or the like.
    fn read_limit(&mut self, kind: ValueKind, index: usize) {
        // "Max 50".
        let mut places = vec![self.skip_linking_words(index)];
        // "Maximum number of rows is 50", "maximum rows: 50".
        for later in index + 2..index + 7 {
            let previous = later - 1;
            if self.at(previous).starts_with("default")
                || self.words.get(previous).is_some_and(Word::follows_break)
            {
                break;
            }
            if self.at(previous) == "is" || self.follows_any(later, &[':', '=']) {
                places.push(later);
                break;
            }
        }
        // "50 max".
        if index > 0 && self.ends_phrase(index) && !self.ends_phrase(index - 1) {
            places.push(index - 1);
        }
        let limit = places.into_iter().find_map(|place| self.quantity(kind, place));
        self.found.extend(limit);
    }

    /// `index` is the word "default".
    fn read_default(&mut self, index: usize) {
        let Some(place) = self.place_of_default(index) else { return };
        let Some(word) = self.words.get(place) else { return };
        if let Some(quantity) = self.quantity(ValueKind::Default, place) {
            self.found.push(quantity);
            return;
        }
        let is_before_bracket = place < index && self.before(index, 1) != "by";
        let is_introduced = is_before_bracket
            || word.gap.contains([':', '='])
            || matches!(self.before(place, 1), "to" | "is");
        let stands_alone = self.ends_phrase(place) || matches!(self.at(place + 1), "if" | "when" | "unless");
        let is_identifier = place > index && word.lower.contains(|c: char| c.is_ascii_digit() || c == '_');
        // "Defaults to main" states a value, and "defaults to the current branch" does not.
        let is_bare_value =
            is_introduced && stands_alone && !FUNCTION_WORDS.has(word.keyword()) && word.lower.is_ascii();
        if word.is_quoted || matches!(word.keyword(), "true" | "false") || is_identifier || is_bare_value {
            let value = match word.lower.as_str() {
                "yes" | "enabled" | "on" => "true",
                "no" | "disabled" | "off" => "false",
                "none" | "empty" | "unset" => "null",
                other => other.trim_matches(['"', '\'']),
            };
            self.add(ValueKind::Default, value);
        }
    }

    fn place_of_default(&self, index: usize) -> Option<usize> {
        let follows_value = index > 0 && self.ends_phrase(index) && !self.follows_any(index + 1, &[':', '=']);
        if follows_value {
            return if self.before(index, 1) == "by" {
                // "10 by default".
                index.checked_sub(2)
            } else if self.follows_any(index, &['(']) {
                // "json (default)".
                Some(index - 1)
            } else {
                None
            };
        }
        let next = self.skip_linking_words(index);
        if self.at(index) != "default" || self.quantity(ValueKind::Default, next).is_some() {
            return Some(next);
        }
        // "The default sort order is `name`".
        Some((index + 2..index + 5).find(|&later| self.at(later - 1) == "is").unwrap_or(next))
    }

    /// `1-100`, `1 to 100`, `between 1 and 100`.
    fn read_range(&mut self, index: usize) {
        let (word, next) = (self.at(index), self.at(index + 1));
        let (low, high) = match word.split_once(['-', '–']) {
            Some(ends) => ends,
            None if next == "to" || (next == "and" && self.before(index, 1) == "between") => {
                (word, self.at(index + 2))
            }
            None => return,
        };
        if let (Some(low), Some(high)) = (number(low), number(high))
            && low < high
        {
            self.add(ValueKind::Minimum, low.to_string());
            self.add(ValueKind::Maximum, high.to_string());
        }
    }

    /// "In seconds", "(ms)", "number of days", "seconds since".
    fn read_unit(&mut self, index: usize) {
        let (previous, word) = (self.before(index, 1), self.at(index));
        let Some(unit) = unit_of(word) else { return };
        let is_in_brackets = self.follows_any(index, &['(', '[']) && self.ends_phrase(index);
        let is_used_as_unit = is_in_brackets
            || matches!(previous, "in" | "as")
            || (previous == "of" && self.before(index, 2) == "number")
            || self.at(index + 1) == "since";
        // The "(s)" of "file(s)" is no unit.
        if is_used_as_unit && word.len() > 1 {
            self.add(ValueKind::Unit(unit.measures), unit.name);
        }
    }

    /// "Valid values are a, b", "Options: a, b". Returns how many words after `index` to skip.
    fn read_announced_list(&mut self, index: usize) -> usize {
        for start in index + 1..index + 5 {
            if self.at(start - 1) == "are" || self.follows_any(start, &[':']) {
                return start - index - 1 + self.read_choices(start, 1);
            }
        }
        0
    }

    /// Reads the list at `start` if it has at least `min_values`. Returns the number of its items.
    fn read_choices(&mut self, start: usize, min_values: usize) -> usize {
        let items = self.list_items(start);
        let is_open_ended = items.iter().any(|item| matches!(item.keyword(), "etc" | "others" | "more"));
        // "Not with 'a' or 'b'" names other parameters.
        let names_parameters = self.before(start, 1) == "with";
        // "(1)" numbers a part of the text.
        let is_numbering = items.first().is_some_and(|item| item.gap.ends_with('(') && item.keyword() == "1");
        let mut values: Vec<&str> = Vec::new();
        for &item in &items {
            if item.is_quoted {
                values.push(&item.lower);
            } else {
                values.extend(item.lower.split('/'));
            }
        }
        if values.len() >= min_values && !is_open_ended && !names_parameters && !is_numbering {
            for value in values {
                self.add(ValueKind::Choice, value);
            }
        }
        items.len()
    }

    /// The items from `start` on. Each is one word or quotation, perhaps with a remark in brackets after it.
    fn list_items(&self, start: usize) -> Vec<&'w Word<'t>> {
        let mut items = Vec::new();
        let mut index = start;
        while let Some(item) = self.words.get(index) {
            let mut next = index + 1;
            if self.follows_any(next, &['(']) && !self.follows_any(next, &[',']) {
                let after_remark =
                    (next + 1..self.words.len()).find(|&later| self.follows_any(later, &[')']));
                next = after_remark.unwrap_or(self.words.len());
            }
            let has_conjunction = matches!(self.at(next), "or" | "and");
            let has_separator =
                self.words.get(next).is_some_and(Word::follows_comma) || self.follows_any(next, &['|', '/']);
            let continues = has_conjunction || has_separator;
            if continues || item.is_quoted || self.ends_phrase(next - 1) {
                items.push(item);
            }
            if !continues {
                break;
            }
            index = next + usize::from(has_conjunction);
        }
        items
    }
}
