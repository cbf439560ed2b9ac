//! Which removed parameter is which added one.

use std::sync::Arc;

use super::Side;
use super::annotations::words;
use super::differ::SchemaDiffer;
use super::pairing::pair_by;
use super::types::same_type;
use crate::contract::{Property, Schema};

/// Past this many possible pairs, exact evidence and position are tried first.
const MAX_WEIGHED_PAIRS: usize = 2500;

// Each weight exceeds all those after it together.
const SAME_TYPE_AND_STATUS: f64 = 0.6;
const SAME_TYPE_ONLY: f64 = 0.5;
const EQUAL_DESCRIPTION: f64 = 0.21;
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
        Self { candidate, schema, description, name, fingerprint }
    }
}

/// A name without its case and separators.
pub(super) struct Name {
    pub letters: String,
    parts: Vec<String>,
}

impl Name {
    pub fn new(name: &str) -> Self {
        let mut parts = vec![String::new()];
        let mut after_lower = false;
        for character in name.chars().take(100) {
            if !character.is_alphanumeric() || (after_lower && character.is_uppercase()) {
                parts.push(String::new());
            }
            if let Some(part) = parts.last_mut().filter(|_| character.is_alphanumeric()) {
                part.extend(character.to_lowercase());
            }
            after_lower = character.is_lowercase();
        }
        parts.retain(|part| !part.is_empty());
        Self { letters: parts.concat(), parts }
    }

    pub fn closeness(&self, other: &Name) -> f64 {
        let shared = self.parts.iter().filter(|part| other.parts.contains(part)).count() as f64;
        let by_parts = 2.0 * shared / (self.parts.len() + other.parts.len()).max(1) as f64;
        let by_letters = strsim::jaro_winkler(&self.letters, &other.letters);
        if self.letters == other.letters { 1.0 } else { (by_parts.min(1.0) + by_letters) / 2.0 }
    }

    /// A shared word, an abbreviation, or a slip of spelling.
    fn resembles(&self, other: &Name) -> bool {
        let abbreviates = |short: &str, long: &str| {
            let mut letters = long.chars();
            short.chars().next() == long.chars().next()
                && short.chars().all(|c| letters.any(|letter| letter == c))
        };
        self.parts.iter().any(|part| other.parts.contains(part))
            || abbreviates(&self.letters, &other.letters)
            || abbreviates(&other.letters, &self.letters)
            || strsim::jaro_winkler(&self.letters, &other.letters) >= 0.85
    }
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
    let (equal, in_place) = (old.fingerprint == new.fingerprint, was.position == is.position);
    let weights = [
        (true, if same_status { SAME_TYPE_AND_STATUS } else { SAME_TYPE_ONLY }),
        (described, EQUAL_DESCRIPTION),
        (similar, SIMILAR_NAME + CLOSENESS_OF_NAME * closeness),
        (equal, EQUAL_SCHEMA),
        (in_place, SAME_POSITION),
    ];
    let confidence: f64 = weights.iter().filter(|(holds, _)| *holds).map(|(_, weight)| weight).sum();
    let more_than_a_type = old.schema.shapes.iter().any(|shape| !shape.is_open_for(shape.types));
    let is_guess = !(described || similar || in_place || (equal && more_than_a_type));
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
        let mut taken = [vec![false; old.len()], vec![false; new.len()]];
        let mut renames = Vec::new();
        // The last pass weighs every pair that is left, if those are few.
        for pass in 0..5 {
            let [mut was, mut is] = [0, 1].map(|side| {
                (0..taken[side].len()).filter(|&i| !taken[side][i]).map(Some).collect::<Vec<_>>()
            });
            let few = was.len() * is.len() <= MAX_WEIGHED_PAIRS;
            let pairs = match few {
                true => {
                    was.iter().flatten().flat_map(|&o| is.iter().flatten().map(move |&n| (o, n))).collect()
                }
                false => {
                    pair_by(&mut was, &mut is, |o| exact_key(&old[o], pass), |n| exact_key(&new[n], pass))
                }
            };
            let weighed = pairs.into_iter().filter_map(|(o, n)| Some((weigh(&old[o], &new[n])?, o, n)));
            let mut weighed: Vec<_> =
                weighed.filter(|(rename, ..)| rename.confidence >= self.rename_confidence).collect();
            weighed.sort_by(|(a, ..), (b, ..)| {
                b.confidence.total_cmp(&a.confidence).then(b.closeness.total_cmp(&a.closeness))
            });
            for (rename, o, n) in weighed {
                if !taken[0][o] && !taken[1][n] {
                    (taken[0][o], taken[1][n]) = (true, true);
                    renames.push(rename);
                }
            }
            if few {
                break;
            }
        }
        for (candidates, taken) in [removed, added].into_iter().zip(taken) {
            let mut taken = taken.into_iter();
            candidates.retain(|_| taken.next() == Some(false));
        }
        renames.sort_by_key(|rename| rename.old.position);
        renames
    }
}

/// What two candidates must share to be paired in one pass over many.
fn exact_key(evidence: &Evidence<'_>, pass: usize) -> Option<(crate::contract::Types, String)> {
    let text = match pass {
        0 => format!("{}\n{}", evidence.description, evidence.name.letters),
        1 => Some(evidence.description.clone()).filter(|text| !text.is_empty())?,
        2 => evidence.name.letters.clone(),
        3 => evidence.candidate.position.to_string(),
        _ => return None,
    };
    Some((evidence.schema.types(), text))
}
