//! Which removed parameter is which added one.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Side;
use super::annotations::words;
use super::differ::SchemaDiffer;
use super::matching::Matcher;
pub(super) use super::names::Name;
use super::names::content_words;
use super::types::same_type;
use crate::contract::{Property, Schema, Types};

// Each weight exceeds all those after it together.
const SAME_TYPE_AND_STATUS: f64 = 0.6;
const SAME_TYPE_ONLY: f64 = 0.5;
const EQUAL_DESCRIPTION: f64 = 0.21;
/// In place of `EQUAL_DESCRIPTION`.
const EQUAL_FIRST_SENTENCE: f64 = 0.2;
const SIMILAR_NAME: f64 = 0.09;
const CLOSENESS_OF_NAME: f64 = 0.02;
const EQUAL_SCHEMA: f64 = 0.05;
const SAME_POSITION: f64 = 0.03;

#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    pub property: &'a Property,
    pub position: usize,
    /// Whether the new `required` still has this old name.
    pub still_listed: bool,
}

pub(super) struct Rename<'a> {
    pub old: Candidate<'a>,
    pub new: Candidate<'a>,
    pub confidence: f64,
    pub is_guess: bool,
    closeness: f64,
}

struct Evidence<'a> {
    candidate: Candidate<'a>,
    schema: Arc<Schema>,
    description: String,
    content_words: OnceCell<FxHashSet<String>>,
    name: Name,
    fingerprint: u64,
}

impl<'a> Evidence<'a> {
    fn new(candidate: Candidate<'a>, side: &Side) -> Self {
        let schema = side.schemas.get(candidate.property.schema);
        let description =
            schema.notes.descriptions.first().map(|&id| words(side.node(id).text())).unwrap_or_default();
        let (name, fingerprint) =
            (Name::new(&candidate.property.name), side.fingerprint(candidate.property.schema));
        Self { candidate, schema, content_words: OnceCell::new(), description, name, fingerprint }
    }

    fn content_words(&self) -> &FxHashSet<String> {
        self.content_words.get_or_init(|| content_words(&self.description))
    }
}

/// A sentence of one or two words, such as "Optional.", opens the descriptions of unrelated parameters too.
fn has_same_first_sentence(old: &str, new: &str) -> bool {
    let [old, new] = [old, new].map(|text| text.split(". ").next().unwrap_or(text).trim_end_matches('.'));
    old == new && old.split(' ').count() > 2
}

fn weigh<'a>(old: &Evidence<'a>, new: &Evidence<'a>) -> Option<Rename<'a>> {
    let (was, is) = (old.candidate, new.candidate);
    let same_status = was.property.required == (is.property.required || was.still_listed);
    let described = !old.description.is_empty() && old.description == new.description;
    if !is.property.is_declared()
        || !(same_status || described || old.name.letters == new.name.letters)
        || !same_type(&old.schema, &new.schema)
    {
        return None;
    }
    let (similar, closeness) = (old.name.resembles(&new.name), old.name.closeness(&new.name));
    let mut is_guess = false;
    let opens_alike = !described && has_same_first_sentence(&old.description, &new.description);
    if !described && !opens_alike && !similar {
        let (old_words, new_words) = (old.content_words(), new.content_words());
        let shared = old_words.intersection(new_words).count();
        if shared == 0 && !old.description.is_empty() && !new.description.is_empty() {
            return None;
        }
        is_guess = shared == 0 || 2 * shared < old_words.len().min(new_words.len());
    }
    let (equal, in_place) = (old.fingerprint == new.fingerprint, was.position == is.position);
    let weights = [
        (true, if same_status { SAME_TYPE_AND_STATUS } else { SAME_TYPE_ONLY }),
        (described, EQUAL_DESCRIPTION),
        (opens_alike, EQUAL_FIRST_SENTENCE),
        (similar, SIMILAR_NAME + CLOSENESS_OF_NAME * closeness),
        (equal, EQUAL_SCHEMA),
        (in_place, SAME_POSITION),
    ];
    let confidence: f64 = weights.iter().filter(|(holds, _)| *holds).map(|(_, weight)| weight).sum();
    Some(Rename { old: was, new: is, confidence: (confidence * 100.0).round() / 100.0, is_guess, closeness })
}

impl SchemaDiffer<'_> {
    /// Takes the best pairs first, each parameter once, and leaves the rest in the two lists.
    pub(super) fn take_renames<'a>(
        &self,
        removed: &mut Vec<Candidate<'a>>,
        added: &mut Vec<Candidate<'a>>,
    ) -> Vec<Rename<'a>> {
        if removed.is_empty() || added.is_empty() {
            return Vec::new();
        }
        let old: Vec<_> = removed.iter().map(|&candidate| Evidence::new(candidate, self.old_side)).collect();
        let new: Vec<_> = added.iter().map(|&candidate| Evidence::new(candidate, self.new_side)).collect();
        let weigh = |old: &Evidence<'a>, new: &Evidence<'a>| {
            weigh(old, new).filter(|rename| rename.confidence >= self.rename_confidence)
        };
        let (mut unpaired, mut pairs) = (Matcher::new(&old, &new), Vec::new());
        for pass in [Pass::DescriptionAndName, Pass::Description, Pass::Name, Pass::Position] {
            if !unpaired.are_few() {
                pairs.extend(
                    unpaired
                        .by_key_if(|evidence, _| pass.key(evidence), |old, new| weigh(old, new).is_some()),
                );
            }
        }
        pairs.extend(
            unpaired.by_score(|old, new| weigh(old, new).map(|rename| (rename.confidence, rename.closeness))),
        );
        [*removed, *added] =
            [unpaired.old, unpaired.new].map(|left| left.iter().map(|evidence| evidence.candidate).collect());
        let mut renames: Vec<_> = pairs.into_iter().filter_map(|(old, new)| weigh(old, new)).collect();
        renames.sort_by_key(|rename| rename.old.position);
        renames
    }
}

/// What two candidates must share to be paired, while there are too many to weigh every pair.
#[derive(Clone, Copy)]
enum Pass {
    DescriptionAndName,
    Description,
    Name,
    Position,
}

impl Pass {
    fn key(self, evidence: &Evidence<'_>) -> Option<(Types, String)> {
        let text = match self {
            Self::DescriptionAndName => format!("{}\n{}", evidence.description, evidence.name.letters),
            Self::Description => Some(evidence.description.clone()).filter(|text| !text.is_empty())?,
            Self::Name => evidence.name.letters.clone(),
            Self::Position => evidence.candidate.position.to_string(),
        };
        Some((evidence.schema.types(), text))
    }
}
