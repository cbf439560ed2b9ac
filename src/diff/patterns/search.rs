//! The search for a string that some patterns match and others do not, over the product of their automata.

use std::collections::VecDeque;

use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;
use regex_automata::util::start;
use regex_automata::{Anchored, MatchKind};
use rustc_hash::FxHashSet;

use super::ecma;

const MAX_STATES: usize = 10_000;
const MAX_NFA_BYTES: usize = 1 << 20;

pub(in crate::diff) struct Pattern {
    automaton: DFA,
    cache: Cache,
}

impl Pattern {
    /// `None` if the pattern is not regular, or is too large.
    pub fn new(pattern: &str) -> Option<Self> {
        let translated = ecma::translate(pattern)?;
        // On its own first: a stray bracket could pair with one of those around it.
        regex_syntax::ast::parse::Parser::new().parse(&translated).ok()?;
        // A full cache is an error, since clearing it would renumber the states.
        let config = DFA::config()
            .match_kind(MatchKind::All)
            .minimum_cache_clear_count(Some(0))
            .cache_capacity(4 * MAX_NFA_BYTES);
        let automaton = DFA::builder()
            .configure(config)
            .thompson(thompson::Config::new().nfa_size_limit(Some(MAX_NFA_BYTES)))
            .build(&format!(r"(?s:.)*(?:{translated})(?s:.)*\z"))
            .ok()?;
        Some(Self { cache: automaton.create_cache(), automaton })
    }

    fn start(&mut self) -> Option<LazyStateID> {
        self.automaton.start_state(&mut self.cache, &start::Config::new().anchored(Anchored::Yes)).ok()
    }

    fn next(&mut self, state: LazyStateID, byte: u8) -> Option<LazyStateID> {
        self.automaton.next_state(&mut self.cache, state, byte).ok()
    }

    fn accepts(&mut self, state: LazyStateID) -> Option<bool> {
        Some(self.automaton.next_eoi_state(&mut self.cache, state).ok()?.is_match())
    }

    pub fn matches(&mut self, text: &str) -> Option<bool> {
        let start = self.start()?;
        let end = text.bytes().try_fold(start, |state, byte| self.next(state, byte))?;
        self.accepts(end)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Outcome {
    Found(String),
    NoSuchString,
    Undecided,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct StringQuery {
    /// The string matches all of these,
    pub matching: Vec<String>,
    /// and fails at least one of these.
    pub failing: Vec<String>,
    /// Its least and its greatest number of characters.
    pub lengths: (usize, usize),
}

impl StringQuery {
    /// Finds a shortest such string.
    pub fn answer(&self) -> Outcome {
        let (least, most) = self.lengths;
        // Counting characters multiplies the states and is seldom needed, so the first search ignores the length.
        match self.search((0, usize::MAX)) {
            Some(Outcome::Found(text)) if !(least..=most).contains(&text.chars().count()) => {
                self.search(self.lengths).unwrap_or(Outcome::Undecided)
            }
            outcome => outcome.unwrap_or(Outcome::Undecided),
        }
    }

    /// Runs all the automata side by side, breadth first. `None` if a pattern is not regular or a limit is reached.
    fn search(&self, (least, most): (usize, usize)) -> Option<Outcome> {
        // The empty pattern matches exactly the byte strings that are valid UTF-8.
        let all = self.failing.iter().chain(&self.matching).map(String::as_str).chain([""]);
        let mut patterns: Vec<Pattern> = all.map(Pattern::new).collect::<Option<_>>()?;
        let (alphabet, failing) = (alphabet(&patterns), self.failing.len());
        let first: Vec<_> = patterns.iter_mut().map(Pattern::start).collect::<Option<_>>()?;
        let mut seen = FxHashSet::from_iter([(first.clone(), 0)]);
        // For each state that was reached, the one before it and the byte between them.
        let mut steps: Vec<(usize, u8)> = vec![(0, 0)];
        let mut open = VecDeque::from([(first, 0, 0)]);
        while let Some((states, length, index)) = open.pop_front() {
            let accepted: Vec<bool> = patterns
                .iter_mut()
                .zip(&states)
                .map(|(pattern, &state)| pattern.accepts(state))
                .collect::<Option<_>>()?;
            if length >= least
                && accepted[..failing].contains(&false)
                && !accepted[failing..].contains(&false)
            {
                let back = std::iter::successors(Some(index), |&index: &usize| Some(steps[index].0));
                let mut bytes: Vec<u8> =
                    back.take_while(|&index| index > 0).map(|index| steps[index].1).collect();
                bytes.reverse();
                return String::from_utf8(bytes).ok().map(Outcome::Found);
            }
            for &byte in &alphabet {
                let next: Vec<_> = patterns
                    .iter_mut()
                    .zip(&states)
                    .map(|(pattern, &state)| pattern.next(state, byte))
                    .collect::<Option<_>>()?;
                let length = length + usize::from(!is_continuation(byte));
                // With no upper bound, all lengths from `least` on are the same state.
                let counted = if most == usize::MAX { length.min(least) } else { length };
                if length <= most
                    && !next[failing..].iter().any(LazyStateID::is_dead)
                    && seen.insert((next.clone(), counted))
                {
                    open.push_back((next, counted, steps.len()));
                    steps.push((index, byte));
                }
            }
            if steps.len() > MAX_STATES {
                return None;
            }
        }
        Some(Outcome::NoSuchString)
    }
}

fn is_continuation(byte: u8) -> bool {
    byte & 0xC0 == 0x80
}

/// One byte for each set that the patterns do not tell apart, the most readable first.
fn alphabet(patterns: &[Pattern]) -> Vec<u8> {
    let readable = (b'a'..=b'z').chain(b'0'..=b'9').chain(b'A'..=b'Z').chain(*b"-_.").chain(b' '..=b'~');
    let mut seen = FxHashSet::default();
    let classes =
        |byte: u8| Vec::from_iter(patterns.iter().map(|pattern| pattern.automaton.byte_classes().get(byte)));
    readable.chain(0..=u8::MAX).filter(|&byte| seen.insert(classes(byte))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn only_in(matching: &str, failing: &str, lengths: (usize, usize)) -> Outcome {
        StringQuery { matching: vec![matching.into()], failing: vec![failing.into()], lengths }.answer()
    }

    const ANY_LENGTH: (usize, usize) = (0, usize::MAX);

    #[test]
    fn a_shortest_string_tells_two_patterns_apart() {
        for (matching, failing, expected) in [
            ("^[a-z]{1,8}$", "^[a-z]{1,4}$", "aaaaa"),
            ("^[a-z]+", "^[a-z]+$", "a0"),
            (r"^[\w-.]$", r"^\w$", "-"),
            ("^[é-ü]$", "^é$", "ê"),
            (r"^[\s\S]$", "^.$", "\n"),
            (r"^[a&&b]$", "^[ab]$", "&"),
        ] {
            assert_eq!(only_in(matching, failing, ANY_LENGTH), Outcome::Found(expected.into()), "{matching}");
        }
    }

    #[test]
    fn spellings_of_one_language_are_equal() {
        for (a, b) in [
            (r"^\d+$", "^[0-9]+$"),
            ("^a", "^a.*"),
            (r"^\/\<$", "^/<$"),
            (r"\bx", r"(^|\W)x"),
            (r"^\u0041$", "^A$"),
        ] {
            assert_eq!(
                [only_in(a, b, ANY_LENGTH), only_in(b, a, ANY_LENGTH)],
                [Outcome::NoSuchString, Outcome::NoSuchString],
                "{a}"
            );
        }
    }

    #[test]
    fn only_strings_of_an_allowed_length_count() {
        assert_eq!(only_in("^[a-z]+$", "^[a-z]{1,4}$", (0, 4)), Outcome::NoSuchString);
        assert_eq!(only_in("^[a-z]+$", "^[b-z]+$", (3, usize::MAX)), Outcome::Found("aaa".into()));
    }

    #[test]
    fn what_is_not_regular_or_is_too_large_is_undecided() {
        for pattern in [r"(a)\1", "(?=a)", "(?<!a)b", "a)(b", "(?s).", r"a\Z", "[^]", "(a{999}){999}"] {
            assert_eq!(only_in(pattern, "^b$", ANY_LENGTH), Outcome::Undecided, "{pattern}");
        }
        assert_eq!(only_in("^[ab]*a[ab]{30}$", "^(a|b)*a(a|b){30}$", ANY_LENGTH), Outcome::Undecided);
    }
}
