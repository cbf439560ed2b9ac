//! Which removed parameter is which added one.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Side;
use super::differ::SchemaDiffer;
use super::matching::Matcher;
pub(super) use super::names::Name;
use super::names::content_words;
use super::types::same_type;
use crate::contract::{Property, Schema, Types};

// A rename's confidence is the sum of these weights. "Status" is whether a parameter is required.
const SAME_TYPE_AND_STATUS: f64 = 0.6;
const SAME_TYPE_ONLY: f64 = 0.5;
const EQUAL_DESCRIPTION: f64 = 0.21;
/// In place of `EQUAL_DESCRIPTION`.
const EQUAL_FIRST_SENTENCE: f64 = 0.2;
const SIMILAR_NAME: f64 = 0.09;
const CLOSENESS_OF_NAME: f64 = 0.02;
const EQUAL_SCHEMA: f64 = 0.05;
const SAME_POSITION: f64 = 0.03;

/// A removed or an added parameter.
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
    /// Whether neither the names nor the descriptions support it.
    pub is_guess: bool,
    /// Of the two names. It breaks ties.
    closeness: f64,
}

/// What a parameter can be recognised by after a rename.
struct ParamTraits<'a> {
    candidate: Candidate<'a>,
    schema: Arc<Schema>,
    description: String,
    content_words: OnceCell<FxHashSet<String>>,
    name: Name,
    fingerprint: u64,
}

impl<'a> ParamTraits<'a> {
    fn new(candidate: Candidate<'a>, side: &Side) -> Self {
        let schema = side.schemas.get(candidate.property.schema);
        let description = side.description(&schema.notes);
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

/// How likely `new` is `old` under another name. `None` if it is ruled out.
fn weigh<'a>(old: &ParamTraits<'a>, new: &ParamTraits<'a>) -> Option<Rename<'a>> {
    let (was, is) = (old.candidate, new.candidate);
    let same_status = was.property.required == (is.property.required || was.still_listed);
    let same_description = !old.description.is_empty() && old.description == new.description;
    if !is.property.is_declared()
        || !(same_status || same_description || old.name.letters == new.name.letters)
        || !same_type(&old.schema, &new.schema)
    {
        return None;
    }
    let (similar_name, closeness) = (old.name.resembles(&new.name), old.name.closeness(&new.name));
    let mut is_guess = false;
    let opens_alike = !same_description && has_same_first_sentence(&old.description, &new.description);
    if !same_description && !opens_alike && !similar_name {
        let (old_words, new_words) = (old.content_words(), new.content_words());
        let shared = old_words.intersection(new_words).count();
        if shared == 0 && !old.description.is_empty() && !new.description.is_empty() {
            return None;
        }
        is_guess = shared == 0 || 2 * shared < old_words.len().min(new_words.len());
    }
    let weights = [
        (true, if same_status { SAME_TYPE_AND_STATUS } else { SAME_TYPE_ONLY }),
        (same_description, EQUAL_DESCRIPTION),
        (opens_alike, EQUAL_FIRST_SENTENCE),
        (similar_name, SIMILAR_NAME + CLOSENESS_OF_NAME * closeness),
        (old.fingerprint == new.fingerprint, EQUAL_SCHEMA),
        (was.position == is.position, SAME_POSITION),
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
        let old: Vec<_> =
            removed.iter().map(|&candidate| ParamTraits::new(candidate, self.old_side)).collect();
        let new: Vec<_> = added.iter().map(|&candidate| ParamTraits::new(candidate, self.new_side)).collect();
        let weigh = |old: &ParamTraits<'a>, new: &ParamTraits<'a>| {
            weigh(old, new).filter(|rename| rename.confidence >= self.rename_confidence)
        };
        let (mut unpaired, mut pairs) = (Matcher::new(&old, &new), Vec::new());
        for pass in
            [RenameKey::DescriptionAndName, RenameKey::Description, RenameKey::Name, RenameKey::Position]
        {
            if !unpaired.are_few() {
                pairs.extend(
                    unpaired.by_key_if(|traits, _| pass.key(traits), |old, new| weigh(old, new).is_some()),
                );
            }
        }
        pairs.extend(
            unpaired.by_score(|old, new| weigh(old, new).map(|rename| (rename.confidence, rename.closeness))),
        );
        *removed = unpaired.old.iter().map(|traits| traits.candidate).collect();
        *added = unpaired.new.iter().map(|traits| traits.candidate).collect();
        let mut renames: Vec<_> = pairs.into_iter().filter_map(|(old, new)| weigh(old, new)).collect();
        renames.sort_by_key(|rename| rename.old.position);
        renames
    }
}

/// What two candidates must share to be paired, while there are too many to weigh every pair.
#[derive(Clone, Copy)]
enum RenameKey {
    DescriptionAndName,
    Description,
    Name,
    Position,
}

impl RenameKey {
    fn key(self, traits: &ParamTraits<'_>) -> Option<(Types, String)> {
        let text = match self {
            Self::DescriptionAndName => format!("{}\n{}", traits.description, traits.name.letters),
            Self::Description if traits.description.is_empty() => return None,
            Self::Description => traits.description.clone(),
            Self::Name => traits.name.letters.clone(),
            Self::Position => traits.candidate.position.to_string(),
        };
        Some((traits.schema.types(), text))
    }
}
