//! The defaults, limits, units, formats and lists of values that a sentence states.

use super::lexicon::{FUNCTION_WORDS, WordList};
use super::sentences::{Sentence, Word, words};
use super::units::{format_at, unit_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Default,
    Maximum,
    Minimum,
    /// With what it measures.
    Unit(&'static str),
    /// With the question that it answers, such as how a date is written.
    Format(&'static str),
    Choice,
}

impl Kind {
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
pub struct Stated {
    pub kind: Kind,
    /// Equal for two spellings of one value.
    pub value: String,
    /// For a number with a unit: how much that is in the smallest unit.
    pub amount: Option<f64>,
    /// The position of its sentence.
    pub sentence: usize,
}

impl Stated {
    pub fn is_same(&self, other: &Self) -> bool {
        match self.amount.zip(other.amount) {
            Some((own, theirs)) => own == theirs,
            None => self.value == other.value,
        }
    }
}

static LINKS: WordList = WordList::new(
    "to is of at value values are be will set the a an length size limit count number allowed 为 是 值 為 は",
);
static LIST_ADJECTIVES: WordList =
    WordList::new("valid allowed possible supported accepted available permitted");
static NUMBERS: [&str; 11] =
    ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

fn number(text: &str) -> Option<f64> {
    let spelled = NUMBERS.iter().position(|word| *word == text).map(|number| number as f64);
    spelled.or_else(|| {
        text.starts_with(|c: char| c.is_ascii_digit()).then(|| text.replace([',', '_'], "").parse().ok())?
    })
}

struct Reader<'w, 't> {
    words: &'w [Word<'t>],
    sentence: usize,
    found: Vec<Stated>,
}

impl<'w> Reader<'w, '_> {
    fn at(&self, index: usize) -> &'w str {
        self.words.get(index).map_or("", Word::plain)
    }

    fn ends_before(&self, index: usize) -> bool {
        self.words.get(index).is_none_or(|word| word.follows_break() || word.follows_comma())
    }

    fn state(&mut self, kind: Kind, value: impl Into<String>, amount: Option<f64>) {
        self.found.push(Stated { kind, value: value.into(), amount, sentence: self.sentence });
    }

    /// The number at `index` with its unit, as in `30s`, `10k` or `2 minutes`.
    fn quantity(&self, index: usize) -> Option<(String, Option<f64>)> {
        let word = self.words.get(index)?;
        let digits = word.lower.trim_end_matches(char::is_alphabetic);
        let (digits, suffix) =
            if digits.is_empty() { (word.lower.as_str(), "") } else { word.lower.split_at(digits.len()) };
        let sign = if word.gap.ends_with('-') && word.gap != "-" { -1.0 } else { 1.0 };
        let value = number(digits)? * sign * if suffix == "k" { 1000.0 } else { 1.0 };
        let unit = unit_of(if suffix.is_empty() { self.at(index + 1) } else { suffix });
        Some((value.to_string(), unit.map(|unit| value * unit.size)))
    }

    /// The first word after `index` that is not "is", "of" or the like.
    fn after_links(&self, index: usize) -> usize {
        (index + 1..index + 6).find(|&at| !LINKS.has(self.at(at))).unwrap_or(index + 1)
    }

    fn limit(&mut self, kind: Kind, index: usize) {
        // "Maximum number of rows is 50", "maximum rows: 50".
        let is_given = |&at: &usize| {
            self.at(at - 1) == "is" || self.words.get(at).is_some_and(|word| word.gap.contains([':', '=']))
        };
        let later = (index + 2..index + 7)
            .take_while(|&at| {
                !self.at(at - 1).starts_with("default")
                    && !self.words.get(at - 1).is_some_and(Word::follows_break)
            })
            .find(is_given);
        let before = index.checked_sub(1).filter(|_| self.ends_before(index + 1) && !self.ends_before(index));
        let mut places = [Some(self.after_links(index)), later, before].into_iter().flatten();
        if let Some((value, amount)) = places.find_map(|at| self.quantity(at)) {
            self.state(kind, value, amount);
        }
    }

    fn default(&mut self, index: usize) {
        let is_postfix = index > 0
            && self.ends_before(index + 1)
            && !self.words.get(index + 1).is_some_and(|next| next.gap.contains([':', '=']));
        let at = match self.at(index.wrapping_sub(1)) {
            "by" if is_postfix => index.wrapping_sub(2),
            _ if is_postfix && self.words[index].gap.contains('(') => index - 1,
            _ if is_postfix => return,
            _ => {
                let given =
                    (index + 2..index + 5).find(|&at| self.at(at - 1) == "is" && self.at(index) == "default");
                given
                    .filter(|_| self.quantity(self.after_links(index)).is_none())
                    .unwrap_or(self.after_links(index))
            }
        };
        let Some(word) = self.words.get(at) else { return };
        if let Some((value, amount)) = self.quantity(at) {
            return self.state(Kind::Default, value, amount);
        }
        let is_introduced = at < index && self.at(index - 1) != "by"
            || word.gap.contains([':', '='])
            || matches!(self.at(at.wrapping_sub(1)), "to" | "is");
        let stands_alone = self.ends_before(at + 1) || matches!(self.at(at + 1), "if" | "when" | "unless");
        let is_literal = word.is_quoted
            || matches!(word.plain(), "true" | "false")
            || (word.lower.contains(|c: char| c.is_ascii_digit() || c == '_') && at > index)
            || (is_introduced && stands_alone && !FUNCTION_WORDS.has(word.plain()) && word.lower.is_ascii());
        let value = match word.lower.as_str() {
            "yes" | "enabled" | "on" => "true",
            "no" | "disabled" | "off" => "false",
            "none" | "empty" | "unset" => "null",
            other => other.trim_matches(['"', '\'']),
        };
        if is_literal {
            self.state(Kind::Default, value, None);
        }
    }

    /// `1-100`, `1 to 100`, `between 1 and 100`.
    fn range(&mut self, index: usize) {
        let joined =
            self.at(index).split_once(['-', '–']).and_then(|(low, high)| number(low).zip(number(high)));
        let is_linked = self.at(index + 1) == "to"
            || (self.at(index + 1) == "and" && self.at(index.wrapping_sub(1)) == "between");
        let spaced = || number(self.at(index)).zip(number(self.at(index + 2))).filter(|_| is_linked);
        if let Some((low, high)) = joined.or_else(spaced).filter(|(low, high)| low < high) {
            self.state(Kind::Minimum, low.to_string(), None);
            self.state(Kind::Maximum, high.to_string(), None);
        }
    }

    /// The items from `index` on, each one word or quotation, perhaps with a remark in brackets.
    fn items(&self, mut index: usize) -> Vec<&'w Word<'w>> {
        let mut items = Vec::new();
        while let Some(word) = self.words.get(index) {
            index += 1;
            if self.words.get(index).is_some_and(|next| next.gap.contains('(') && !next.gap.contains(',')) {
                index = (index + 1..self.words.len())
                    .find(|&at| self.words[at].gap.contains(')'))
                    .unwrap_or(self.words.len());
            }
            let is_joined = matches!(self.at(index), "or" | "and");
            let is_listed = self
                .words
                .get(index)
                .is_some_and(|next| next.follows_comma() || next.gap.contains(['|', '/']));
            if !(word.is_quoted || is_joined || is_listed || self.ends_before(index)) {
                break;
            }
            items.push(word);
            if !(is_joined || is_listed) {
                break;
            }
            index += usize::from(is_joined);
        }
        items
    }

    /// Returns how many words it is sure to have read.
    fn choices(&mut self, index: usize, least: usize) -> usize {
        let items = self.items(index);
        let is_open = items.iter().any(|item| matches!(item.plain(), "etc" | "others" | "more"));
        let values: Vec<&str> =
            items.iter().flat_map(|item| item.lower.split(if item.is_quoted { '\0' } else { '/' })).collect();
        // "Not with 'a' or 'b'" names other parameters, and "(1)" numbers a part of the text.
        let is_other = self.at(index.wrapping_sub(1)) == "with"
            || items.first().is_some_and(|item| item.gap.ends_with('(') && item.plain() == "1");
        if values.len() >= least && !is_open && !is_other {
            values.into_iter().for_each(|value| self.state(Kind::Choice, value, None));
        }
        items.len()
    }

    /// Reads what the word at `index` introduces, and returns how many words to skip.
    fn read(&mut self, index: usize, of_tool: bool) -> usize {
        let (previous, word, next) = (self.at(index.wrapping_sub(1)), self.at(index), self.at(index + 1));
        let is_negated = matches!(previous, "no" | "not") || self.at(index.wrapping_sub(2)) == "not";
        match (word, next) {
            ("default" | "defaults" | "defaulting", _) => self.default(index),
            ("默", "认") => self.default(index + 1),
            ("max" | "maximum" | "cap" | "capped" | "limit" | "limited" | "exceed", _) => {
                self.limit(Kind::Maximum, index)
            }
            ("min" | "minimum", _) if number(previous).is_none() => self.limit(Kind::Minimum, index),
            ("at", "most") | ("up", "to") | ("最", "多" | "大") => self.limit(Kind::Maximum, index + 1),
            ("at", "least") | ("最", "少" | "小") | ("至", "少") => self.limit(Kind::Minimum, index + 1),
            ("more" | "longer" | "larger" | "greater", "than") if is_negated => {
                self.limit(Kind::Maximum, index + 1)
            }
            ("less" | "fewer" | "shorter", "than") if is_negated => self.limit(Kind::Minimum, index + 1),
            ("one", "of") => return self.choices(index + 2, 1),
            ("either", _) => return self.choices(index + 1, 2),
            ("can" | "must", "be") if !of_tool && !matches!(self.at(index + 2), "one" | "either") => {
                return self.choices(index + 2, 2);
            }
            (adjective, _)
                if LIST_ADJECTIVES.has(adjective)
                    || matches!(adjective, "options" | "choices" | "values") =>
            {
                let opens = |&at: &usize| {
                    self.at(at - 1) == "are" || self.words.get(at).is_some_and(|word| word.gap.contains(':'))
                };
                return (index + 1..index + 5)
                    .find(opens)
                    .map_or(0, |start| start - index - 1 + self.choices(start, 1));
            }
            ("\"", _) if !of_tool => return self.choices(index, 2).saturating_sub(1),
            _ => self.range(index),
        }
        let stands_alone = self.words[index].gap.contains(['(', '[']) && self.ends_before(index + 1);
        let is_measure = stands_alone
            || matches!(previous, "in" | "as")
            || (previous == "of" && self.at(index.wrapping_sub(2)) == "number")
            || next == "since";
        if let Some(unit) = unit_of(word).filter(|_| is_measure && word.len() > 1) {
            self.state(Kind::Unit(unit.measures), unit.name, None);
        }
        if let Some((question, format)) = format_at(self.words, index) {
            self.state(Kind::Format(question), format, None);
        }
        0
    }
}

/// Examples state nothing. `of_tool` is false for a parameter's description.
pub fn stated_in(sentence: &Sentence<'_>, position: usize, of_tool: bool) -> Vec<Stated> {
    let words = words(sentence.text);
    let mut reader = Reader { words: &words, sentence: position, found: Vec::new() };
    // An item that explains one value: "- 'get': reads an issue".
    if let [value, meaning, ..] = &words[..]
        && sentence.is_item()
        && !of_tool
        && meaning.gap.contains([':', '-', '—'])
        && (value.is_quoted || value.written == value.lower)
    {
        reader.state(Kind::Choice, &value.lower, None);
    }
    let (mut index, mut in_example) = (0, false);
    while let Some(word) = words.get(index) {
        in_example = match word.plain() {
            "e.g" | "eg" | "example" | "examples" | "like" | "such" | "instance" | "如" | "例" => true,
            "default" | "defaults" => false,
            _ => in_example && !word.gap.contains([')', ';', '）']),
        };
        index += 1 + if in_example { 0 } else { reader.read(index, of_tool) };
    }
    reader.found
}
