//! Whether an English clause orders, advises or only states.

use super::lexicon::{
    ADVERBS, CALLING_VERBS, DETERMINERS, FUNCTION_WORDS, GUARDING_VERBS, STATES, SUBORDINATORS, is_base_form,
    is_known_verb,
};
use super::words::{Word, has_any, keyword_at, keyword_before};

/// How many words around a keyword are read to tell what it means.
const NEARBY_WORDS: usize = 8;

/// How firmly a clause tells the model to act, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Force {
    Statement,
    /// "Prefer", "may", "need not".
    Advice,
    Should,
    /// A rule that is stated and not ordered: "is required", "cannot be empty", "only used when".
    Requirement,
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

#[derive(Clone, Copy)]
pub struct Mood {
    pub force: Force,
    pub sense: Sense,
    /// Whether it addresses the model, and not a value: "you must", as against "the name must".
    pub is_personal: bool,
    /// The position in the clause of the verb that it orders.
    pub verb: Option<usize>,
}

impl Mood {
    fn personal(force: Force, sense: Sense, verb: Option<usize>) -> Self {
        Self { force, sense, is_personal: true, verb }
    }

    fn impersonal(force: Force, sense: Sense) -> Self {
        Self { force, sense, is_personal: false, verb: None }
    }
}

/// What the place of a clause says about how to read it.
#[derive(Clone, Copy)]
pub struct ClauseRole {
    /// False in a parameter's description.
    pub describes_tool: bool,
    /// In an opening sentence or a list item, an imperative says what the tool does: "Ship a crate".
    pub is_summary: bool,
    /// After "Important:" or the like.
    pub is_urgent: bool,
}

pub fn mood_of(words: &[Word<'_>], role: ClauseRole) -> Mood {
    let phrase = Phrase { words };
    if !role.describes_tool && phrase.forbids_combination() {
        return Mood::impersonal(Force::Hard, Sense::DoNot);
    }
    match (phrase.mood_by_opening(role), phrase.mood_by_modals()) {
        (Some(opening), Some(modal)) if modal.force > opening.force => modal,
        (Some(opening), _) => opening,
        (None, modal) => {
            let by_keywords = phrase.mood_by_keywords();
            if by_keywords.force == Force::Hard { by_keywords } else { modal.unwrap_or(by_keywords) }
        }
    }
}

/// Whether `rest`, which follows a comma or starts with a conjunction, is an order of its own. `so_far` is the clause
/// that it would otherwise continue.
pub fn opens_another_order(so_far: &[Word<'_>], rest: &[Word<'_>]) -> bool {
    let (so_far, rest) = (Phrase::start_of(so_far), Phrase::start_of(rest));
    // After a comma or "and", a bare verb may continue a list: "Do not read, copy and send it" is one order.
    if rest.opens_with_order_word() || (matches!(rest.at(0), "but" | "so" | "then") && rest.opens_with_verb())
    {
        return true;
    }
    // "Sorts files, and never follows links" is a statement. Only an order goes on with another.
    if !so_far.opens_with_order_word() && !so_far.opens_with_verb() {
        return false;
    }
    let first = rest.skip_adverbs(0);
    let second = rest.skip_adverbs(first + 1);
    match rest.at(first) {
        "never" | "always" => rest.could_be_verb(second),
        "only" => rest.is_imperative(second),
        // "Confirm the price, and check the licence" asks for two checks.
        verb => {
            GUARDING_VERBS.has(verb)
                && GUARDING_VERBS.has(so_far.at(so_far.skip_adverbs(0)))
                && so_far.words.len() > 1
                && rest.is_imperative(first)
        }
    }
}

/// Some words of a clause. Every `index` is a position in them.
#[derive(Clone, Copy)]
struct Phrase<'w, 't> {
    words: &'w [Word<'t>],
}

impl<'w, 't> Phrase<'w, 't> {
    fn start_of(words: &'w [Word<'t>]) -> Self {
        Self { words: &words[..words.len().min(NEARBY_WORDS)] }
    }

    fn at(self, index: usize) -> &'w str {
        keyword_at(self.words, index)
    }

    fn before(self, index: usize, steps: usize) -> &'w str {
        keyword_before(self.words, index, steps)
    }

    fn find(self, keywords: &[&str]) -> Option<usize> {
        self.words.iter().position(|word| keywords.contains(&word.keyword()))
    }

    fn has(self, keywords: &[&str]) -> bool {
        has_any(self.words, keywords)
    }

    fn is_adverb(self, index: usize) -> bool {
        let word = self.at(index);
        ADVERBS.has(word) || (word.ends_with("ly") && word != "only" && !is_known_verb(word))
    }

    /// The first word from `start` that is no adverb.
    fn skip_adverbs(self, start: usize) -> usize {
        (start..self.words.len()).find(|&index| !self.is_adverb(index)).unwrap_or(self.words.len())
    }

    /// The verb after a modal: "sent" in "must never be sent".
    fn verb_after(self, modal: usize) -> Option<usize> {
        (modal + 1..self.words.len())
            .find(|&index| !FUNCTION_WORDS.has(self.at(index)) && !self.is_adverb(index))
    }

    fn could_be_verb(self, index: usize) -> bool {
        let word = self.at(index);
        is_base_form(word) && !FUNCTION_WORDS.has(word) && !STATES.has(word)
    }

    fn is_imperative(self, index: usize) -> bool {
        let next = self.at(index + 1);
        // "Format is JSON", "Limit of rows" and "Check runs are jobs" open with a noun.
        let is_noun =
            matches!(next, "is" | "are" | "of" | "must" | "should" | "will" | "can" | "may" | "has" | "")
                || (self.at(index + 2) == "are" && !FUNCTION_WORDS.has(next));
        (is_known_verb(self.at(index)) && !is_noun) || (self.could_be_verb(index) && DETERMINERS.has(next))
    }

    fn opens_with_verb(self) -> bool {
        self.is_imperative(self.skip_adverbs(0))
    }

    /// "Do not", "make sure", "you must", "never send".
    fn opens_with_order_word(self) -> bool {
        let first = self.skip_adverbs(0);
        match (self.at(first), self.at(first + 1)) {
            ("do" | "does", "not") | ("make" | "be", "sure") | ("you", "must" | "should") | ("must", _) => {
                true
            }
            ("never" | "always" | "only", _) => is_known_verb(self.at(self.skip_adverbs(first + 1))),
            _ => false,
        }
    }

    /// "You are never allowed to".
    fn denies_permission(self) -> bool {
        let Some(index) = self.find(&["allowed", "permitted", "authorized", "supposed"]) else {
            return false;
        };
        let lead = &self.words[index.saturating_sub(5)..index];
        has_any(lead, &["you"]) && has_any(lead, &["not", "never"]) && !self.is_in_subclause(index)
    }

    /// "Mutually exclusive with", "cannot be combined with": a ban on sending two parameters together.
    fn forbids_combination(self) -> bool {
        (1..self.words.len()).any(|index| match (self.before(index, 1), self.at(index)) {
            ("mutually", "exclusive") => self.before(index, 2) != "not",
            ("be", "combined" | "used") => {
                self.before(index, 2) == "not" && matches!(self.at(index + 1), "with" | "together")
            }
            _ => false,
        })
    }

    /// Whether the word at `position` stands in a condition or a relative clause, where a modal orders nothing.
    fn is_in_subclause(self, position: usize) -> bool {
        let earliest = position.saturating_sub(NEARBY_WORDS);
        let last_comma = (earliest..=position).rev().find(|&index| self.words[index].follows_comma());
        let start = last_comma.unwrap_or(earliest);
        let is_personal = self.before(position, 1) == "you";
        (start..position).any(|index| match self.at(index) {
            "whether" | "where" | "what" | "how" | "why" => true,
            "that" => {
                index > start && !matches!(self.before(index, 1), "note" | "sure" | "ensure" | "remember")
            }
            "which" => index > start,
            "case" => self.before(index, 1) == "in",
            "if" | "when" | "whenever" | "unless" => position - index <= 2 || (index > start && !is_personal),
            // "The score a row must reach".
            "a" | "an" | "the" | "each" => {
                index > start
                    && position - index == 2
                    && !FUNCTION_WORDS.has(self.before(index, 1))
                    && !SUBORDINATORS.has(self.at(start))
            }
            _ => false,
        })
    }

    /// The mood of the firmest "must", "should", "may" or the like.
    fn mood_by_modals(self) -> Option<Mood> {
        let moods = (0..self.words.len()).filter_map(|index| self.mood_of_modal(index));
        moods.reduce(|firmest, mood| if mood.force > firmest.force { mood } else { firmest })
    }

    fn mood_of_modal(self, index: usize) -> Option<Mood> {
        let (previous, next) = (self.before(index, 1), self.at(index + 1));
        let addresses_model = matches!(previous, "you" | "model" | "assistant" | "agent");
        let force = match (self.at(index), next) {
            ("must" | "shall", _) => Force::Hard,
            ("need" | "have", _) if matches!(previous, "not" | "no" | "never") => Force::Advice,
            ("need", "not") => return Some(Mood::personal(Force::Advice, Sense::Do, None)),
            ("need" | "have", "to") if addresses_model => Force::Hard,
            ("required", "to") if self.before(index, 2) == "you" => Force::Hard,
            ("need" | "needs" | "has" | "have", "to") => Force::Requirement,
            ("should", "not" | "never" | "only" | "always") => Force::Hard,
            ("should", _) => Force::Should,
            ("may", "not" | "never" | "only") | ("can", "never" | "only") if addresses_model => Force::Hard,
            ("may" | "can", "not" | "never" | "only") => Force::Requirement,
            ("may" | "can" | "could" | "might", _) => Force::Advice,
            _ => return None,
        };
        if self.is_in_subclause(index) {
            return None;
        }
        let sense = match next {
            "not" | "never" => Sense::DoNot,
            "only" => Sense::Only,
            _ => Sense::Do,
        };
        let verb = self.verb_after(index);
        // "This must be called first" is as much an order as "you must call this first".
        let is_about_calling =
            verb.is_some_and(|verb| matches!(self.at(verb), "called" | "used" | "invoked"));
        Some(Mood { force, sense, is_personal: addresses_model || is_about_calling, verb })
    }

    /// The mood of a clause that opens with a verb or a word such as "never", perhaps after a condition.
    fn mood_by_opening(self, role: ClauseRole) -> Option<Mood> {
        let first = self.skip_adverbs(0);
        if let Some(mood) = self.mood_of_opening_at(first, role) {
            return Some(mood);
        }
        if !SUBORDINATORS.has(self.at(first)) {
            return None;
        }
        // In "If true, skip the cache" it is the tool that acts.
        let describes_effect = matches!(self.at(first + 1), "true" | "false" | "set" | "enabled");
        for comma in (1..self.words.len()).filter(|&index| self.words[index].follows_comma()).take(4) {
            if let Some(mood) = self.mood_of_opening_at(self.skip_adverbs(comma), role)
                && (mood.force == Force::Hard || !describes_effect)
            {
                return Some(mood);
            }
        }
        None
    }

    fn mood_of_opening_at(self, index: usize, role: ClauseRole) -> Option<Mood> {
        let word = self.words.get(index)?;
        let next = self.skip_adverbs(index + 1);
        let next_word = self.at(next);
        let next_is_verb = (is_base_form(next_word) && !STATES.has(next_word))
            || (is_known_verb(next_word) && self.is_imperative(next));
        // "Only set when the run failed" describes a value.
        let is_only_set_when = next_word == "set" && self.at(next + 1) == "when";
        let (force, sense) = match (self.at(index), self.at(index + 1)) {
            ("do", "not") => match self.at(index + 2) {
                "need" | "have" | "hesitate" | "worry" => return None,
                "forget" => {
                    return Some(Mood::personal(Force::Directive, Sense::Do, self.verb_after(index + 2)));
                }
                _ => (Force::Hard, Sense::DoNot),
            },
            ("under", "no") | ("refrain", "from") => (Force::Hard, Sense::DoNot),
            ("never", _) if next_is_verb || (word.is_capitals() && FUNCTION_WORDS.has(next_word)) => {
                (Force::Hard, Sense::DoNot)
            }
            ("always", _) if next_is_verb && !FUNCTION_WORDS.has(next_word) => (Force::Hard, Sense::Do),
            ("only", _) if self.is_imperative(next) && !is_only_set_when => (Force::Hard, Sense::Only),
            ("only", "after" | "once" | "if" | "when")
                if role.describes_tool && word.gap.trim().is_empty() =>
            {
                (Force::Hard, Sense::Only)
            }
            ("mandatory" | "required", "for" | "before" | "after" | "when" | "if")
                if role.describes_tool && index == 0 && word.gap.is_empty() =>
            {
                (Force::Hard, Sense::Do)
            }
            ("avoid", _) => (Force::Command, Sense::DoNot),
            ("make" | "be", "sure") => return Some(Mood::personal(Force::Directive, Sense::Do, None)),
            ("prefer" | "consider" | "try" | "optionally" | "feel" | "see", _) => {
                return Some(Mood::personal(Force::Advice, Sense::Do, None));
            }
            _ if self.is_imperative(index) => return Some(self.mood_of_imperative(index, role)),
            _ => return None,
        };
        Some(Mood::personal(force, sense, self.verb_after(index)))
    }

    /// The mood of a clause whose verb, at `index`, is an imperative with no "never" or the like before it.
    fn mood_of_imperative(self, index: usize, role: ClauseRole) -> Mood {
        let verb = self.at(index);
        let addresses_model =
            !role.is_summary || means_calling_tool(verb) || (!role.describes_tool && CALLING_VERBS.has(verb));
        let purpose = self.purpose_after(index);
        if (addresses_model && self.is_restricted(verb, purpose)) || self.has_stressed_condition() {
            return Mood::personal(Force::Hard, Sense::Only, Some(index));
        }

        let is_guard = GUARDING_VERBS.has(verb);
        let orders_steps =
            self.has_sequence_word(index, purpose) && (addresses_model || (is_guard && self.has(&["first"])));
        let is_conditional = purpose.is_some()
            || (index > 0 && SUBORDINATORS.has(self.at(0)))
            || self.has(&["if", "when", "for", "or"]);
        let says_what_tool_is_for = means_calling_tool(verb) && !self.has(&["instead", "after"]);
        let force = if self.has(&["optionally", "preferably", "ideally"]) {
            Force::Advice
        } else if role.is_urgent || self.is_shouted(index) || orders_steps {
            Force::Directive
        } else if !addresses_model {
            Force::Hint
        } else if is_guard && (verb != "check" || purpose.is_none()) {
            Force::Directive
        } else if is_conditional || role.is_summary || says_what_tool_is_for {
            Force::Hint
        } else {
            Force::Command
        };
        Mood::personal(force, Sense::Do, Some(index))
    }

    /// The "to" of "Use this to list only open issues". The words after it say what the tool does.
    fn purpose_after(self, verb: usize) -> Option<usize> {
        (verb + 1..self.words.len()).find(|&index| {
            self.at(index) == "to"
                && !matches!(self.before(index, 1), "set" | "prior" | "only")
                && !DETERMINERS.has(self.at(index + 1))
        })
    }

    /// Whether an "only" limits the imperative: "Call it only after asking", "Pass only IDs".
    fn is_restricted(self, verb: &str, purpose: Option<usize>) -> bool {
        let Some(only) = self.find(&["only", "solely", "exclusively"]) else { return false };
        let has_condition = matches!(self.at(only + 1), "if" | "when" | "after" | "once");
        if has_condition && means_calling_tool(verb) {
            return true;
        }
        let is_before_purpose = purpose.is_none_or(|purpose| only < purpose);
        is_before_purpose && (has_condition || CALLING_VERBS.has(verb))
    }

    /// "ONLY after" or "ONLY if", which makes an order even of an opening sentence.
    fn has_stressed_condition(self) -> bool {
        let Some(only) = self.find(&["only"]) else { return false };
        self.words[only].is_capitals() && matches!(self.at(only + 1), "if" | "when" | "after" | "once")
    }

    /// Whether a "first" or a "before" puts the imperative at `verb` ahead of another step.
    fn has_sequence_word(self, verb: usize, purpose: Option<usize>) -> bool {
        let is_step = CALLING_VERBS.has(self.at(verb)) || GUARDING_VERBS.has(self.at(verb));
        (0..self.words.len()).any(|index| {
            let next = self.at(index + 1);
            match self.at(index) {
                // Not "the first page" or "first name".
                "first" => {
                    !DETERMINERS.has(self.before(index, 1))
                        && (index < verb || next.is_empty() || FUNCTION_WORDS.has(next))
                }
                "beforehand" => true,
                "before" | "prior" => {
                    next.ends_with("ing")
                        || matches!(next, "you" | "to" | "every" | "any")
                        || (is_step && purpose.is_none_or(|purpose| index < purpose))
                }
                _ => false,
            }
        })
    }

    /// "READ THE manual". One word in capitals may be a name, such as GET.
    fn is_shouted(self, verb: usize) -> bool {
        let Some(next) = self.words.get(verb + 1) else { return false };
        self.words[verb].is_capitals()
            && is_known_verb(self.at(verb))
            && next.is_capitals()
            && DETERMINERS.has(next.keyword())
    }

    /// The mood of a clause with no imperative.
    fn mood_by_keywords(self) -> Mood {
        if self.denies_permission() {
            return Mood::personal(Force::Hard, Sense::DoNot, None);
        }
        let shouts_do_not = self
            .find(&["not"])
            .is_some_and(|index| self.before(index, 1) == "do" && self.words[index - 1].is_capitals());
        let is_not_needed = self
            .find(&["required", "necessary", "needed", "mandatory"])
            .is_some_and(|index| self.before(index, 1) == "not");
        let is_optional =
            self.has(&["optional", "optionally", "recommended", "preferred", "preferably", "ideally"]);
        if shouts_do_not {
            Mood::impersonal(Force::Hard, Sense::DoNot)
        } else if self.has_predicate(&["mandatory"]) {
            Mood::impersonal(Force::Hard, Sense::Do)
        } else if self.has_predicate(&["forbidden", "prohibited"]) && self.words.len() > 1 {
            Mood::impersonal(Force::Hard, Sense::DoNot)
        } else if is_optional || is_not_needed {
            Mood::impersonal(Force::Advice, Sense::Do)
        } else if self.has(&["only", "solely", "exclusively"]) {
            Mood::impersonal(Force::Requirement, Sense::Only)
        } else if self.has(&["not", "never", "no"]) {
            Mood::impersonal(Force::Requirement, Sense::DoNot)
        } else if self.has(&["required", "requires", "require", "mandatory", "needs", "expects"]) {
            Mood::impersonal(Force::Requirement, Sense::Do)
        } else {
            Mood::impersonal(Force::Statement, Sense::Do)
        }
    }

    /// True for "It is mandatory" and "Mandatory for gifts", and false for "the mandatory fields".
    fn has_predicate(self, adjectives: &[&str]) -> bool {
        let Some(index) = self.find(adjectives) else { return false };
        let is_label = index == 0 && (self.words.len() == 1 || FUNCTION_WORDS.has(self.at(1)));
        (is_label || matches!(self.before(index, 1), "is" | "are" | "strictly"))
            && !self.is_in_subclause(index)
    }
}

fn means_calling_tool(verb: &str) -> bool {
    matches!(verb, "use" | "call" | "invoke")
}
