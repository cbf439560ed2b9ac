//! Splits a sentence into clauses, and reads what each is about and how firmly it tells the model to act.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::languages;
use super::lexicon::{ADVERBS, SUBORDINATORS, is_generic, topic_stem};
use super::mood::{ClauseRole, Force, Mood, Sense, mood_of, opens_another_order};
use super::sentences::{Sentence, Tag};
use super::words::{Word, has_any, keyword_at, words};

/// In capitals, these words make any clause an order.
const STRESS_WORDS: [&str; 3] = ["only", "must", "before"];
/// As a sentence's first word or tag, these make its imperatives firm.
const URGENT_LABELS: [&str; 3] = ["important", "critical", "warning"];

pub type Stems = BTreeSet<String>;

/// How much of `part` is in `whole`, from 0 to 1.
pub fn share(part: &Stems, whole: &Stems) -> f32 {
    part.intersection(whole).count() as f32 / part.len().max(1) as f32
}

/// What all the clauses of a sentence share.
pub struct ParsedSentence<'t> {
    /// Its position in the description.
    pub index: usize,
    pub words: Vec<Word<'t>>,
    pub topic: Stems,
}

/// Two actions that have to happen in this order.
pub struct Sequence {
    pub first: Stems,
    pub then: Stems,
}

pub struct Clause<'t> {
    pub sentence: Rc<ParsedSentence<'t>>,
    /// The position of its first word in the sentence.
    start: usize,
    pub mood: Mood,
    /// `None` for English.
    pub language: Option<&'static str>,
    pub topic: Stems,
    /// The stem of the verb that it orders.
    pub verb: Option<String>,
    pub sequence: Option<Sequence>,
    /// Those of ONLY, MUST and BEFORE that it has in capitals.
    pub stressed: Vec<&'static str>,
}

impl Clause<'_> {
    /// Whether it opens its sentence.
    pub fn is_first(&self) -> bool {
        self.start == 0
    }

    /// The keywords from its start to the end of the sentence.
    pub fn keywords(&self) -> impl Iterator<Item = &str> {
        self.sentence.words[self.start..].iter().map(Word::keyword)
    }
}

/// `index` is the sentence's position in its description. `describes_tool` is false for a parameter's description.
pub fn clauses<'t>(sentence: &Sentence<'t>, index: usize, describes_tool: bool) -> Vec<Clause<'t>> {
    let words = words(sentence);
    if words.is_empty() {
        return Vec::new();
    }
    let label = match Tag::at_start_of(sentence.text) {
        Some(tag) => tag.name.to_lowercase(),
        None => words[0].keyword().to_owned(),
    };
    let is_urgent = URGENT_LABELS.contains(&label.as_str());
    let parsed = Rc::new(ParsedSentence { index, topic: topic(&words), words });
    let mut bounds = clause_starts(&parsed.words);
    bounds.push(parsed.words.len());

    let mut found = Vec::new();
    for bound in bounds.windows(2) {
        let (start, words) = (bound[0], &parsed.words[bound[0]..bound[1]]);
        let is_summary = if start == 0 {
            index == 0 || sentence.is_list_item()
        } else {
            // The text after the label of an item: "- get: Fetch an issue".
            let follows_label = sentence.is_list_item() && words[0].gap.contains([':', '-']);
            // The meaning of a value: "list_ports (show all ports)".
            let is_gloss = words[0].gap.contains('(') && parsed.words[start - 1].lower.contains('_');
            follows_label || is_gloss
        };
        found.push(read_clause(&parsed, start, words, ClauseRole { describes_tool, is_summary, is_urgent }));
    }
    found
}

fn read_clause<'t>(
    sentence: &Rc<ParsedSentence<'t>>,
    start: usize,
    words: &[Word<'t>],
    role: ClauseRole,
) -> Clause<'t> {
    let mut mood = mood_of(words, role);
    let mut language = None;
    if mood.force < Force::Hard
        && let Some(reading) = languages::read(words)
    {
        mood = Mood { force: reading.force, sense: reading.sense, is_personal: true, verb: None };
        language = Some(reading.language);
    }
    let sequence = sequence(words, mood.sense == Sense::DoNot);
    // "Never ship without a seal" means "ship only with a seal".
    if mood.sense == Sense::DoNot && has_any(words, &["without", "unless", "until", "except", "before"]) {
        mood.sense = Sense::Only;
    }
    let mut stressed = STRESS_WORDS.to_vec();
    stressed.retain(|stress| words.iter().any(|word| word.is_capitals() && word.lower == *stress));
    Clause {
        sentence: sentence.clone(),
        start,
        language,
        topic: topic(words),
        verb: mood.verb.and_then(|position| topic_stem(&words.get(position)?.lower)),
        sequence,
        stressed,
        mood,
    }
}

/// The stems of all words that are more than grammar.
fn stems(words: &[Word<'_>]) -> Stems {
    let mut found = Stems::new();
    for word in words {
        for part in word.lower.split(|c: char| !c.is_alphanumeric() && !"_-'".contains(c)) {
            if !languages::is_grammar_word(part) {
                found.extend(topic_stem(part));
            }
        }
    }
    found
}

fn topic(words: &[Word<'_>]) -> Stems {
    let mut topic = stems(words);
    topic.retain(|stem| !is_generic(stem));
    topic
}

/// Where each clause starts: after a break, and where a comma or a conjunction leads to another order.
fn clause_starts(words: &[Word<'_>]) -> Vec<usize> {
    let mut starts = vec![0];
    // In "If it is sealed, ship it" the first comma ends the condition, and not the clause.
    let mut is_in_condition = SUBORDINATORS.has(keyword_at(words, 0));
    let mut main_part = 0;
    for (index, word) in words.iter().enumerate().skip(1) {
        if is_in_condition && word.follows_comma() && !word.follows_break() {
            is_in_condition = false;
            main_part = index;
            continue;
        }
        let is_joined = word.follows_comma() || matches!(word.keyword(), "and" | "but" | "so" | "then");
        // In "and then ship it" the clause has started at "and".
        let has_just_started = ADVERBS.has(words[index - 1].keyword()) && starts.last() == Some(&(index - 1));
        let is_another_order =
            is_joined && !has_just_started && opens_another_order(&words[main_part..index], &words[index..]);
        if word.follows_break() || is_another_order {
            starts.push(index);
            is_in_condition = SUBORDINATORS.has(word.keyword());
            main_part = index;
        }
    }
    starts
}

/// The two sides of a "before", an "after" or the like. A prohibition turns them round.
fn sequence(words: &[Word<'_>], is_prohibition: bool) -> Option<Sequence> {
    let (start, condition_is_first) =
        words.iter().enumerate().find_map(|(index, word)| match word.keyword() {
            "before" | "prior" => Some((index, is_prohibition)),
            "after" | "once" => Some((index, !is_prohibition)),
            "without" | "unless" | "until" | "except" if is_prohibition => Some((index, true)),
            _ => None,
        })?;
    let end = (start + 1..words.len()).find(|&index| words[index].follows_comma()).unwrap_or(words.len());
    let condition = stems(&words[start..end]);
    let action = stems(if start == 0 { &words[end..] } else { &words[..start] });
    if condition_is_first {
        Some(Sequence { first: condition, then: action })
    } else {
        Some(Sequence { first: action, then: condition })
    }
}
