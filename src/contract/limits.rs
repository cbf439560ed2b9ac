//! Bounds, lengths, counts and patterns.

use serde_json::Value;

use super::Types;

/// What a bound measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Measure {
    Number,
    Length,
    Items,
    Properties,
}

impl Measure {
    pub const ALL: [Self; 4] = [Self::Number, Self::Length, Self::Items, Self::Properties];

    pub fn types(self) -> Types {
        [Types::NUMBER, Types::STRING, Types::ARRAY, Types::OBJECT][self as usize]
    }

    /// The keywords of the lower and the upper bound.
    pub fn keywords(self) -> [&'static str; 2] {
        [
            ["minimum", "maximum"],
            ["minLength", "maxLength"],
            ["minItems", "maxItems"],
            ["minProperties", "maxProperties"],
        ][self as usize]
    }

    pub fn of(self, value: &Value) -> Option<f64> {
        match self {
            Self::Number => value.as_f64(),
            Self::Length => value.as_str().map(|text| text.chars().count() as f64),
            Self::Items => value.as_array().map(|items| items.len() as f64),
            Self::Properties => value.as_object().map(|entries| entries.len() as f64),
        }
    }
}

/// A bound, signed so that greater is stricter: an upper bound is stored negated.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Bound {
    pub signed: f64,
    pub exclusive: bool,
}

impl Bound {
    pub const NONE: Self = Self { signed: f64::NEG_INFINITY, exclusive: false };

    pub fn new(value: f64, upper: bool, exclusive: bool) -> Self {
        Self { signed: if upper { -value } else { value }, exclusive }
    }

    pub fn value(self, upper: bool) -> Option<f64> {
        // Adding zero turns -0 into 0.
        (self != Self::NONE).then_some(if upper { -self.signed } else { self.signed } + 0.0)
    }

    /// JSON Schema's keyword for the bound, and its value or null.
    pub fn stated(self, measure: Measure, upper: bool) -> (&'static str, Value) {
        let keywords =
            if self.exclusive { ["exclusiveMinimum", "exclusiveMaximum"] } else { measure.keywords() };
        (keywords[usize::from(upper)], self.value(upper).map_or(Value::Null, crate::syntax::number))
    }

    /// The same bound on whole numbers: above 0 is at least 1.
    pub fn on_integers(self) -> Self {
        let signed = if self.exclusive { self.signed.floor() + 1.0 } else { self.signed.ceil() };
        Self { signed, exclusive: false }
    }

    pub fn admits(self, value: f64, upper: bool) -> bool {
        Self::new(value, upper, false) >= self
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Limits {
    bounds: [[Bound; 2]; 4],
    pub multiple_of: Vec<f64>,
    pub unique: bool,
    pub patterns: Vec<String>,
    pub formats: Vec<String>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            bounds: [[Bound::NONE; 2]; 4],
            multiple_of: Default::default(),
            unique: false,
            patterns: Default::default(),
            formats: Default::default(),
        }
    }
}

impl Limits {
    pub fn bound(&self, measure: Measure, upper: bool) -> Bound {
        self.bounds[measure as usize][usize::from(upper)]
    }

    /// Keeps the stricter of this bound and the one already there.
    pub fn restrict(&mut self, measure: Measure, upper: bool, bound: Bound) {
        let at_default = measure != Measure::Number && !upper && bound.signed <= 0.0;
        if !at_default && bound > self.bound(measure, upper) {
            self.bounds[measure as usize][usize::from(upper)] = bound;
        }
    }

    /// Whether no limit bears on values of these types.
    pub fn are_open_for(&self, types: Types) -> bool {
        let unbounded = |measure: &Measure| {
            !types.meets(measure.types()) || self.bounds[*measure as usize] == [Bound::NONE; 2]
        };
        Measure::ALL.iter().all(unbounded)
            && (self.multiple_of.is_empty() || !types.meets(Types::NUMBER))
            && (self.patterns.is_empty() || !types.meets(Types::STRING))
            && (self.formats.is_empty() || !types.meets(Types::STRING | Types::NUMBER))
            && !(self.unique && types.meets(Types::ARRAY))
    }
}
