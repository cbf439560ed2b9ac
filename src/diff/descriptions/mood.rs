//! Whether an English clause orders, advises or only states.

use super::clauses::{Force, Sense};
use super::lexicon::{
    ADVERBS, CALLING_VERBS, DETERMINERS, FUNCTION_WORDS, GUARDING_VERBS, STATES, SUBORDINATORS, is_base_form,
    is_known_verb,
};
use super::sentences::Word;

#[derive(Clone, Copy)]
pub struct Mood {
    pub force: Force,
    pub sense: Sense,
    /// Whether it addresses the model, and not a value: "you must", as against "the name must".
    pub is_personal: bool,
    /// The position of the verb that it orders.
    pub verb: Option<usize>,
}

/// Where a clause stands.
#[derive(Clone, Copy)]
pub struct Setting {
    pub of_tool: bool,
    /// In an opening sentence or a list, an imperative says what the tool does: "Ship a crate".
    pub describes: bool,
    /// After "Important:" or the like.
    pub is_urgent: bool,
}

#[derive(Clone, Copy)]
struct Words<'w, 't>(&'w [Word<'t>]);

impl<'w> Words<'w, '_> {
    fn at(self, index: usize) -> &'w str {
        self.0.get(index).map_or("", Word::plain)
    }

    fn back(self, index: usize, steps: usize) -> &'w str {
        index.checked_sub(steps).map_or("", |index| self.at(index))
    }

    fn find(self, wanted: &[&str]) -> Option<usize> {
        self.0.iter().position(|word| wanted.contains(&word.plain()))
    }

    fn has(self, wanted: &[&str]) -> bool {
        self.find(wanted).is_some()
    }

    /// The first word from `index` that is no adverb.
    fn skip_adverbs(self, index: usize) -> usize {
        let is_adverb = |word: &str| {
            ADVERBS.has(word) || (word.ends_with("ly") && word != "only" && !is_known_verb(word))
        };
        (index..self.0.len()).find(|&at| !is_adverb(self.at(at))).unwrap_or(self.0.len())
    }

    /// The verb after a modal: "send" in "must never be sent".
    fn verb_after(self, index: usize) -> Option<usize> {
        (index + 1..self.0.len()).find(|&at| !FUNCTION_WORDS.has(self.at(at)) && self.skip_adverbs(at) == at)
    }

    fn is_imperative(self, index: usize) -> bool {
        let (word, next) = (self.at(index), self.at(index + 1));
        // "Format is JSON" and "Limit of rows" open with a noun.
        let is_noun =
            matches!(next, "is" | "are" | "of" | "must" | "should" | "will" | "can" | "may" | "has" | "");
        // "Check runs are jobs" does too.
        let is_noun = is_noun || (self.at(index + 2) == "are" && !FUNCTION_WORDS.has(next));
        let could_be_verb = is_base_form(word) && !FUNCTION_WORDS.has(word) && !STATES.has(word);
        (is_known_verb(word) && !is_noun) || (could_be_verb && DETERMINERS.has(next))
    }

    /// "You are never allowed to".
    fn forbids_the_model(self) -> bool {
        self.find(&["allowed", "permitted", "authorized", "supposed"]).is_some_and(|at| {
            let has = |wanted: &[&str]| (1..6).any(|steps| wanted.contains(&self.back(at, steps)));
            has(&["you"]) && has(&["not", "never"]) && !self.is_embedded(at)
        })
    }

    /// "Mutually exclusive with", "cannot be combined with": a ban on sending two parameters together.
    fn forbids_a_pair(self) -> bool {
        (1..self.0.len()).any(|at| match (self.back(at, 1), self.at(at)) {
            ("mutually", "exclusive") => self.back(at, 2) != "not",
            ("be", "combined" | "used") => {
                self.back(at, 2) == "not" && matches!(self.at(at + 1), "with" | "together")
            }
            _ => false,
        })
    }

    /// Whether the modal at `index` stands in a condition or a relative clause, and so orders nothing.
    fn is_embedded(self, index: usize) -> bool {
        let start = (index.saturating_sub(8)..=index).rev().find(|&at| self.0[at].follows_comma());
        let start = start.unwrap_or(index.saturating_sub(8));
        let is_personal = self.back(index, 1) == "you";
        (start..index).any(|at| match self.at(at) {
            "whether" | "where" | "what" | "how" | "why" => true,
            "that" => at > start && !matches!(self.back(at, 1), "note" | "sure" | "ensure" | "remember"),
            "which" => at > start,
            "case" => self.back(at, 1) == "in",
            "if" | "when" | "whenever" | "unless" => index - at <= 2 || (at > start && !is_personal),
            // "The score a row must reach".
            "a" | "an" | "the" | "each" => {
                at > start
                    && index - at == 2
                    && !FUNCTION_WORDS.has(self.back(at, 1))
                    && !SUBORDINATORS.has(self.at(start))
            }
            _ => false,
        })
    }
}

/// Whether an order starts here, in the middle of a sentence. A bare verb may just as well continue a list.
pub fn opens_order(words: &[Word<'_>], takes_bare_verb: bool) -> bool {
    let words = Words(&words[..words.len().min(8)]);
    let at = words.skip_adverbs(0);
    match (words.at(at), words.at(at + 1)) {
        ("do" | "does", "not") | ("make" | "be", "sure") | ("you", "must" | "should") | ("must", _) => true,
        ("never" | "always" | "only", _) => is_known_verb(words.at(words.skip_adverbs(at + 1))),
        _ => takes_bare_verb && words.is_imperative(at),
    }
}

fn order(force: Force, sense: Sense, verb: Option<usize>) -> Mood {
    Mood { force, sense, is_personal: true, verb }
}

/// "Must", "should", "may" and their kin.
fn by_modal(words: Words<'_, '_>) -> Option<Mood> {
    let moods = (0..words.0.len()).filter_map(|at| {
        let (next, is_personal) =
            (words.at(at + 1), matches!(words.back(at, 1), "you" | "model" | "assistant" | "agent"));
        let sense = match next {
            "not" | "never" => Sense::DoNot,
            "only" => Sense::Only,
            _ => Sense::Do,
        };
        let force = match (words.at(at), next) {
            ("must" | "shall", _) => Force::Hard,
            ("need" | "have", _) if matches!(words.back(at, 1), "not" | "no" | "never") => Force::Advice,
            ("need", "not") => return Some(order(Force::Advice, Sense::Do, None)),
            ("need" | "have", "to") if is_personal => Force::Hard,
            ("required", "to") if words.back(at, 2) == "you" => Force::Hard,
            ("need" | "needs" | "has" | "have", "to") => Force::Fact,
            ("should", "not" | "never" | "only" | "always") => Force::Hard,
            ("should", _) => Force::Should,
            ("may", "not" | "never" | "only") | ("can", "never" | "only") if is_personal => Force::Hard,
            ("may" | "can", "not" | "never" | "only") => Force::Fact,
            ("may" | "can" | "could" | "might", _) => Force::Advice,
            _ => return None,
        };
        let verb = words.verb_after(at);
        // "This must be called first" is as much an order as "you must call this first".
        let is_personal =
            is_personal || verb.is_some_and(|at| matches!(words.at(at), "called" | "used" | "invoked"));
        let force = if words.is_embedded(at) { Force::Statement } else { force };
        (force != Force::Statement).then_some(Mood { force, sense, is_personal, verb })
    });
    moods.reduce(|best, mood| if mood.force > best.force { mood } else { best })
}

/// A clause that opens, at `at`, with a verb or with a word such as "never".
fn by_opening(words: Words<'_, '_>, at: usize, setting: Setting) -> Option<Mood> {
    let next = words.skip_adverbs(at + 1);
    let is_verb = is_base_form(words.at(next)) && !STATES.has(words.at(next))
        || is_known_verb(words.at(next)) && words.is_imperative(next);
    let hard = |sense| Some(order(Force::Hard, sense, words.verb_after(at)));
    match (words.at(at), words.at(at + 1)) {
        ("do", "not") if matches!(words.at(at + 2), "need" | "have" | "hesitate" | "worry") => None,
        ("do", "not") if words.at(at + 2) == "forget" => {
            Some(order(Force::Directive, Sense::Do, words.verb_after(at + 2)))
        }
        ("do", "not") | ("under", "no") | ("refrain", "from") => hard(Sense::DoNot),
        ("never", _) if is_verb || words.0[at].is_capitals() && FUNCTION_WORDS.has(words.at(next)) => {
            hard(Sense::DoNot)
        }
        ("always", _) if is_verb && !FUNCTION_WORDS.has(words.at(next)) => hard(Sense::Do),
        ("only", _)
            if words.is_imperative(next) && (words.at(next) != "set" || words.at(next + 1) != "when") =>
        {
            hard(Sense::Only)
        }
        ("only", "after" | "once" | "if" | "when")
            if setting.of_tool && words.0[at].gap.trim().is_empty() =>
        {
            hard(Sense::Only)
        }
        ("mandatory" | "required", "for" | "before" | "after" | "when" | "if")
            if setting.of_tool && at == 0 && words.0[0].gap.is_empty() =>
        {
            hard(Sense::Do)
        }
        ("avoid", _) => Some(order(Force::Command, Sense::DoNot, words.verb_after(at))),
        ("make" | "be", "sure") => Some(order(Force::Directive, Sense::Do, None)),
        ("prefer" | "consider" | "try" | "optionally" | "feel" | "see", _) => {
            Some(order(Force::Advice, Sense::Do, None))
        }
        _ => words.is_imperative(at).then(|| imperative(words, at, setting)),
    }
}

fn imperative(words: Words<'_, '_>, at: usize, setting: Setting) -> Mood {
    let verb = words.at(at);
    let names_tool = matches!(verb, "use" | "call" | "invoke");
    let is_addressed = !setting.describes || names_tool || (!setting.of_tool && CALLING_VERBS.has(verb));
    // In "Use this to list only open issues", the rest says what the tool does.
    let purpose = (at + 1..words.0.len()).find(|&to| {
        words.at(to) == "to"
            && !matches!(words.back(to, 1), "set" | "prior" | "only")
            && !DETERMINERS.has(words.at(to + 1))
    });
    let is_restricted = words.find(&["only", "solely", "exclusively"]).is_some_and(|only| {
        let has_condition = matches!(words.at(only + 1), "if" | "when" | "after" | "once");
        (has_condition && names_tool)
            || (purpose.is_none_or(|to| only < to) && (has_condition || CALLING_VERBS.has(verb)))
    });
    let orders_steps = (0..words.0.len()).any(|index| {
        let (next, is_step) = (words.at(index + 1), CALLING_VERBS.has(verb) || GUARDING_VERBS.has(verb));
        match words.at(index) {
            "first" => {
                !DETERMINERS.has(words.back(index, 1))
                    && (index < at || next.is_empty() || FUNCTION_WORDS.has(next))
            }
            "beforehand" => true,
            "before" | "prior" => {
                next.ends_with("ing")
                    || matches!(next, "you" | "to" | "every" | "any")
                    || (is_step && purpose.is_none_or(|to| index < to))
            }
            _ => false,
        }
    });
    let is_stressed = setting.is_urgent
        || (words.0[at].is_capitals()
            && is_known_verb(verb)
            && words.0.get(at + 1).is_some_and(|next| next.is_capitals() && DETERMINERS.has(next.plain())));
    let is_conditional = purpose.is_some()
        || at > 0 && SUBORDINATORS.has(words.at(0))
        || words.has(&["if", "when", "for", "or"]);
    let force = match () {
        () if is_addressed && is_restricted => return order(Force::Hard, Sense::Only, Some(at)),
        () if words.has(&["optionally", "preferably", "ideally"]) => Force::Advice,
        () if is_stressed
            || (orders_steps && (is_addressed || GUARDING_VERBS.has(verb) && words.has(&["first"]))) =>
        {
            Force::Directive
        }
        () if !is_addressed => Force::Hint,
        () if GUARDING_VERBS.has(verb) && (verb != "check" || purpose.is_none()) => Force::Directive,
        () if is_conditional || setting.describes || names_tool && !words.has(&["instead", "after"]) => {
            Force::Hint
        }
        () => Force::Command,
    };
    order(force, Sense::Do, Some(at))
}

/// A clause with no modal and no imperative.
fn by_keyword(words: Words<'_, '_>) -> Mood {
    let is_predicate = |wanted: &[&str]| {
        words.find(wanted).is_some_and(|at| {
            let is_label = at == 0 && (words.0.len() == 1 || FUNCTION_WORDS.has(words.at(1)));
            (is_label || matches!(words.back(at, 1), "is" | "are" | "strictly")) && !words.is_embedded(at)
        })
    };
    let is_stressed = |at: usize| words.0[at].is_capitals();
    let (force, sense) = match () {
        () if words.forbids_the_model() => return order(Force::Hard, Sense::DoNot, None),
        () if words.find(&["not"]).is_some_and(|at| words.back(at, 1) == "do" && is_stressed(at - 1)) => {
            (Force::Hard, Sense::DoNot)
        }
        () if is_predicate(&["mandatory"]) => (Force::Hard, Sense::Do),
        () if is_predicate(&["forbidden", "prohibited"]) && words.0.len() > 1 => (Force::Hard, Sense::DoNot),
        () if words.has(&["optional", "optionally", "recommended", "preferred", "preferably", "ideally"]) => {
            (Force::Advice, Sense::Do)
        }
        () if words
            .find(&["required", "necessary", "needed", "mandatory"])
            .is_some_and(|at| words.back(at, 1) == "not") =>
        {
            (Force::Advice, Sense::Do)
        }
        () if words.has(&["only", "solely", "exclusively"]) => (Force::Fact, Sense::Only),
        () if words.has(&["not", "never", "no"]) => (Force::Fact, Sense::DoNot),
        () if words.has(&["required", "requires", "require", "mandatory", "needs", "expects"]) => {
            (Force::Fact, Sense::Do)
        }
        () => (Force::Statement, Sense::Do),
    };
    Mood { force, sense, is_personal: false, verb: None }
}

pub fn mood_of(words: &[Word<'_>], setting: Setting) -> Mood {
    let words = Words(words);
    if !setting.of_tool && words.forbids_a_pair() {
        return Mood { force: Force::Hard, sense: Sense::DoNot, is_personal: false, verb: None };
    }
    let first = words.skip_adverbs(0);
    // The order itself follows a leading condition.
    let commas =
        (1..words.0.len()).filter(|&at| words.0[at].follows_comma() && SUBORDINATORS.has(words.at(first)));
    let starts = std::iter::once(first).chain(commas.take(4).map(|at| words.skip_adverbs(at)));
    let mut openings = starts.filter(|&at| at < words.0.len()).filter_map(|at| {
        let mood = by_opening(words, at, setting)?;
        // In "If true, skip the cache" it is the tool that acts.
        let is_effect = at > first
            && mood.force < Force::Hard
            && matches!(words.at(first + 1), "true" | "false" | "set" | "enabled");
        (!is_effect).then_some(mood)
    });
    let stated = by_keyword(words);
    match (openings.next(), by_modal(words)) {
        (Some(opening), Some(modal)) if modal.force > opening.force => modal,
        (Some(opening), _) => opening,
        (None, Some(modal)) if stated.force < Force::Hard => modal,
        (None, _) => stated,
    }
}
