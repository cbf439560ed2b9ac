//! A sentence as clauses: what each is about, and how firmly it tells the model to act.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::languages;
use super::lexicon::{ADVERBS, SUBORDINATORS, is_generic, topic_of};
use super::mood::{Mood, Setting, mood_of, opens_order};
use super::sentences::{Sentence, Word, words};

/// In capitals, these count wherever they stand.
const STRESSED: [&str; 3] = ["only", "must", "before"];

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Force {
    Statement,
    /// "Prefer", "may", "need not".
    Advice,
    Should,
    /// A rule that is stated and not ordered: "is required", "cannot be empty", "only used when".
    Fact,
    /// An imperative that explains how to do something: "Pass null to clear it".
    Hint,
    /// Any other plain imperative: "Keep glass upright".
    Command,
    /// An imperative of care or of sequence: "Make sure that", "Call this before".
    Directive,
    /// "Must", "always", "never", "do not", "use only".
    Hard,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sense {
    Do,
    DoNot,
    /// "Only after asking", and also "never without asking".
    Only,
}

pub type Stems = BTreeSet<String>;

/// What all the clauses of a sentence share.
pub struct Whole<'t> {
    /// Its position in the description.
    pub index: usize,
    pub words: Vec<Word<'t>>,
    pub topic: Stems,
}

impl Whole<'_> {
    pub fn has_any(&self, wanted: &[&str]) -> bool {
        self.words.iter().any(|word| wanted.contains(&word.plain()))
    }
}

pub struct Clause<'t> {
    pub sentence: Rc<Whole<'t>>,
    pub mood: Mood,
    /// `None` for English.
    pub language: Option<&'static str>,
    pub topic: Stems,
    /// The stem of the verb that it orders.
    pub verb: Option<String>,
    /// What has to come first and what follows, where it says so.
    pub sequence: Option<[Stems; 2]>,
    /// Those of ONLY, MUST and BEFORE that it has in capitals.
    pub stressed: Vec<&'static str>,
}

fn stems(words: &[Word<'_>]) -> Stems {
    let parts =
        words.iter().flat_map(|word| word.lower.split(|c: char| !c.is_alphanumeric() && !"_-'".contains(c)));
    parts.filter(|part| !languages::is_marker(part)).filter_map(topic_of).collect()
}

pub fn topic(words: &[Word<'_>]) -> Stems {
    stems(words).into_iter().filter(|stem| !is_generic(stem)).collect()
}

/// Where each clause starts: after a break, and where a comma or a conjunction leads to another order.
fn starts(words: &[Word<'_>]) -> Vec<usize> {
    let mut starts = vec![0];
    let mut awaits_main = words.first().is_some_and(|word| SUBORDINATORS.has(word.plain()));
    for (index, word) in words.iter().enumerate().skip(1) {
        let is_joined = word.follows_comma() || matches!(word.plain(), "and" | "but" | "so" | "then");
        let follows_adverb = ADVERBS.has(words[index - 1].plain()) && starts.last() == Some(&(index - 1));
        // "Do not read, copy or send it" is one order.
        let is_new = || opens_order(&words[index..], matches!(word.plain(), "but" | "so" | "then"));
        if awaits_main && word.follows_comma() && !word.follows_break() {
            awaits_main = false;
        } else if word.follows_break() || (is_joined && !follows_adverb && is_new()) {
            starts.push(index);
            awaits_main = SUBORDINATORS.has(word.plain());
        }
    }
    starts
}

/// The two sides of a "before", an "after" or the like, in the order in which they have to happen.
fn sequence(words: &[Word<'_>], is_negative: bool) -> Option<[Stems; 2]> {
    let (at, condition_first) = words.iter().enumerate().find_map(|(at, word)| match word.plain() {
        "before" | "prior" => Some((at, is_negative)),
        "after" | "once" => Some((at, !is_negative)),
        "without" | "unless" | "until" | "except" if is_negative => Some((at, true)),
        _ => None,
    })?;
    let end = (at + 1..words.len()).find(|&index| words[index].follows_comma()).unwrap_or(words.len());
    let main = if at == 0 { &words[end..] } else { &words[..at] };
    let [condition, main] = [&words[at..end], main].map(stems);
    Some(if condition_first { [condition, main] } else { [main, condition] })
}

/// `of_tool` is false for a parameter's description.
pub fn clauses<'t>(sentence: &Sentence<'t>, index: usize, of_tool: bool) -> Vec<Clause<'t>> {
    let words = words(sentence.text);
    let whole = Rc::new(Whole { index, topic: topic(&words), words });
    let starts = starts(&whole.words);
    let is_urgent =
        whole.words.first().is_some_and(|word| matches!(word.plain(), "important" | "critical" | "warning"));
    let ends = starts.iter().skip(1).copied().chain([whole.words.len()]);
    let clause = |(&start, end): (&usize, usize)| {
        let words = &whole.words[start..end];
        let follows_label = start > 0 && words[0].gap.contains([':', '-']) && sentence.is_item();
        let setting = Setting {
            of_tool,
            is_urgent,
            describes: (index == 0 && start == 0) || follows_label || (sentence.is_item() && start == 0),
        };
        let mut mood = mood_of(words, setting);
        let foreign = (mood.force < Force::Hard).then(|| languages::read(words)).flatten();
        if let Some((force, sense, _)) = foreign {
            mood = Mood { force, sense, is_personal: true, verb: None };
        }
        let sequence = sequence(words, mood.sense == Sense::DoNot);
        let has_exception = words
            .iter()
            .any(|word| matches!(word.plain(), "without" | "unless" | "until" | "except" | "before"));
        if mood.sense == Sense::DoNot && has_exception {
            mood.sense = Sense::Only;
        }
        let is_stressed =
            |wanted: &&str| words.iter().any(|word| word.is_capitals() && word.lower == *wanted);
        Clause {
            sentence: whole.clone(),
            language: foreign.map(|(.., name)| name),
            topic: topic(words),
            verb: mood.verb.and_then(|at| topic_of(&words.get(at)?.lower)),
            sequence,
            stressed: STRESSED.into_iter().filter(is_stressed).collect(),
            mood,
        }
    };
    starts.iter().zip(ends).filter(|(start, end)| *start < end).map(clause).collect()
}
