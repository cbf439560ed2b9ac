//! A call that proves a break. Candidates are guessed freely, and an independent validator has the
//! last word: no witness is better than a false one.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::sampler::Sampler;
use super::validator::{Blame, CallValidator};
use super::variety;
use crate::contract::SchemaId;
use crate::diff::{Comparison, Difference, Step};
use crate::rules::Proof;
use crate::syntax::NodeId;

/// How many ways of filling in the rest of the call are tried.
const ATTEMPTS: u64 = 12;
const MAX_WITNESS_BYTES: usize = 8192;
/// The nodes that may be handed to the validator for one file, so that its cost stays bounded.
const BUDGET: usize = 1_000_000;
/// A schema's *width* is its branches plus its required names, and each candidate is checked against them all.
/// Up to this width a search is free. Beyond it, the searches of one file share `WIDTH_BUDGET`.
const FREE_WIDTH: usize = 64;
const WIDTH_BUDGET: usize = 50_000;

pub struct Witnesses<'c> {
    comparison: &'c Comparison,
    /// For the tools that were last asked about: findings mostly come tool by tool.
    validators: FxHashMap<(NodeId, NodeId), Option<Rc<CallValidator>>>,
    last: Option<Rc<CallValidator>>,
    samplers: Vec<Sampler<'c>>,
    budget: usize,
    widths: FxHashMap<SchemaId, usize>,
    width_left: usize,
}

impl<'c> Witnesses<'c> {
    pub fn new(comparison: &'c Comparison) -> Self {
        let samplers = (0..ATTEMPTS).map(|attempt| Sampler::new(&comparison.old, attempt)).collect();
        Self {
            comparison,
            validators: FxHashMap::default(),
            last: None,
            samplers,
            budget: BUDGET,
            widths: FxHashMap::default(),
            width_left: WIDTH_BUDGET,
        }
    }

    /// Arguments that the old input accepts, and that fail now because of this difference.
    pub fn find(&mut self, difference: &Difference) -> Option<Value> {
        if difference.in_output {
            return None;
        }
        let blame = self.blame(difference)?;
        let width = difference.path.iter().map(|segment| self.excess_width(segment.new)).sum();
        self.width_left = self.width_left.checked_sub(width)?;
        let validator = self.validator(difference)?;
        let mut attempts_with_valid_calls = 0;
        for sampler in &self.samplers {
            let mut made_valid_call = false;
            let known = difference.fact.example.clone().into_iter();
            for candidate in known.chain(variety::candidates(sampler, self.comparison, difference)) {
                let Some((call, pointer)) = self.whole_call(sampler, difference, candidate) else { continue };
                if !validator.accepted(&call) {
                    continue;
                }
                made_valid_call = true;
                if validator.fails_now(&call, &pointer, blame) && call.to_string().len() <= MAX_WITNESS_BYTES
                {
                    return Some(call);
                }
            }
            // Further attempts mostly help to find a call that was valid at all.
            attempts_with_valid_calls += usize::from(made_valid_call);
            if attempts_with_valid_calls > 3 {
                break;
            }
        }
        None
    }

    /// How a witness of this difference must fail. `None` if no call can show it.
    fn blame<'d>(&self, difference: &'d Difference) -> Option<Blame<'d>> {
        let innermost = difference.path.last()?;
        let name = match &difference.fact.step {
            Some(Step::Name(name)) => name.as_str(),
            _ => "",
        };
        match difference.fact.rule.entry().proof {
            Proof::Undeclared => {
                // If another branch still declares the name, sending it proves nothing unless the call is refused.
                let shapes = &self.comparison.new.schemas.get(innermost.new).shapes;
                let mut namesakes = shapes.iter().filter_map(|shape| shape.property(name));
                let is_still_declared = shapes.len() > 1 && namesakes.any(|property| property.is_declared());
                Some(if is_still_declared { Blame::Inside } else { Blame::Undeclared })
            }
            Proof::Missing => Some(Blame::Missing(name)),
            Proof::Value => Some(Blame::Value),
            Proof::Inside => Some(Blame::Inside),
            Proof::None => None,
        }
    }

    fn excess_width(&mut self, id: SchemaId) -> usize {
        let shapes = &self.comparison.new.schemas.get(id).shapes;
        let required =
            || shapes.iter().flat_map(|shape| &shape.properties).filter(|property| property.required).count();
        self.widths.entry(id).or_insert_with(|| shapes.len() + required()).saturating_sub(FREE_WIDTH)
    }

    fn validator(&mut self, difference: &Difference) -> Option<Rc<CallValidator>> {
        let (old, new) = (difference.old_tool?, difference.new_tool?);
        if self.validators.len() > 64 {
            self.validators.clear();
        }
        let mut build =
            || CallValidator::new(self.comparison, [&old, &new], self.last.as_deref(), &mut self.budget);
        self.last =
            self.validators.entry((old.body, new.body)).or_insert_with(|| build().map(Rc::new)).clone();
        self.last.clone()
    }

    /// The smallest call that has `value` at the difference's path, and the JSON pointer to that value.
    fn whole_call(
        &self,
        sampler: &Sampler<'_>,
        difference: &Difference,
        value: Value,
    ) -> Option<(Value, String)> {
        let (mut call, mut pointer) = (value, String::new());
        for (outer, segment) in difference.path.iter().zip(&difference.path[1..]).rev() {
            let (step, within) = segment.step.as_ref()?;
            let new_shapes = &self.comparison.new.schemas.get(outer.new).shapes;
            let key = match step {
                Step::Name(name) => name.clone(),
                Step::Rest => sampler.undeclared_key(within, 0),
                Step::Index(index) => index.to_string(),
                Step::Items => new_shapes.iter().chain([within]).map(|s| s.prefix.len()).max()?.to_string(),
            };
            call = match step {
                Step::Name(_) | Step::Rest => sampler.object(within, vec![(key.clone(), call)], "", 0)?,
                Step::Index(_) | Step::Items => sampler.array_with(within, key.parse().ok()?, call)?,
            };
            pointer.insert_str(0, &format!("/{}", key.replace('~', "~0").replace('/', "~1")));
        }
        call.is_object().then_some((call, pointer))
    }
}
