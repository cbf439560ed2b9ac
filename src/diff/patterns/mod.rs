//! A changed `pattern`. Where the patterns are regular, it is decided which strings each takes.

mod ecma;
mod search;

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub(super) use self::search::Pattern;
use self::search::{Outcome, StringQuery};
use super::Fact;
use super::constraints::{Direction, one_or_all};
use super::differ::SchemaDiffer;
use crate::contract::{KeywordGroup, Measure, Shape};
use crate::rules::Rule;
use crate::text::clip;

/// Remembers the answer to each search, because generators write one pattern in many places.
#[derive(Default)]
pub(super) struct PatternAnswers(RefCell<FxHashMap<StringQuery, Outcome>>);

impl PatternAnswers {
    /// A string that `this` takes and that a pattern of `other` refuses.
    fn refused(&self, this: &Shape, other: &Shape) -> Outcome {
        let matching = this.limits.patterns.clone();
        let failing: Vec<String> = other
            .limits
            .patterns
            .iter()
            .filter(|pattern| matching.binary_search(pattern).is_err())
            .cloned()
            .collect();
        if failing.is_empty() {
            return Outcome::NoSuchString;
        }
        if let Some(values) = &this.values {
            let listed = values.iter().filter_map(|listed| listed.value.as_str());
            return first_refused(listed, &matching, &failing).unwrap_or(Outcome::Undecided);
        }
        let query = StringQuery { matching, failing, lengths: this.limits.count_range(Measure::Length) };
        self.0.borrow_mut().entry(query).or_insert_with_key(StringQuery::answer).clone()
    }
}

/// The first of `texts` that matches all of `matching` and not all of `failing`. `None` if that cannot be decided.
fn first_refused<'a>(
    texts: impl Iterator<Item = &'a str>,
    matching: &[String],
    failing: &[String],
) -> Option<Outcome> {
    let compile = |all: &[String]| all.iter().map(|text| Pattern::new(text)).collect::<Option<Vec<_>>>();
    let (mut matching, mut failing) = (compile(matching)?, compile(failing)?);
    let all_match = |all: &mut [Pattern], text: &str| {
        all.iter_mut().try_fold(true, |so_far, one| Some(so_far && one.matches(text)?))
    };
    for text in texts {
        if all_match(&mut matching, text)? && !all_match(&mut failing, text)? {
            return Some(Outcome::Found(text.to_owned()));
        }
    }
    Some(Outcome::NoSuchString)
}

impl SchemaDiffer<'_> {
    pub(super) fn compare_patterns(&mut self, old: &Arc<Shape>, new: &Arc<Shape>) {
        let (was, is) = (&old.limits, &new.limits);
        if was.patterns == is.patterns {
            return;
        }
        let answers = &self.old_side.patterns;
        let (lost, gained) = (answers.refused(old, new), answers.refused(new, old));
        let [before, after] = [was, is].map(|limits| one_or_all(&limits.patterns));
        let undo = Self::undo_group(old, new, KeywordGroup::Pattern);
        let is_edited = was.patterns.iter().any(|pattern| !is.patterns.contains(pattern));
        // zod 4 spells out the format that zod 3 only named.
        let spells_format = was.patterns.is_empty()
            && !was.formats.is_empty()
            && was.formats == is.formats
            && !self.pair.in_output;
        let show = |value: &serde_json::Value| clip(&value.to_string(), 60);
        let unproven = match &lost {
            Outcome::Undecided if is_edited => {
                Some(format!("pattern edited: {} → {}", show(&before), show(&after)))
            }
            Outcome::Undecided | Outcome::Found(_) if spells_format => {
                Some(format!("gained a pattern beside its format {}", show(&one_or_all(&is.formats))))
            }
            _ => None,
        };
        if let Some(predicate) = unproven {
            let fact = Fact::says(Rule::UnprovenChange, predicate).values(before, after).undone_by(undo);
            return self.report(self.located(Fact { shapes: Some([old.clone(), new.clone()]), ..fact }));
        }
        let direction =
            Direction { tighter: lost != Outcome::NoSuchString, looser: gained != Outcome::NoSuchString };
        self.limit_changed([old, new], direction, [("pattern", before), ("pattern", after)], undo);
        if let Outcome::Found(text) = lost {
            self.limits.example.get_or_insert(text.into());
        }
    }
}
