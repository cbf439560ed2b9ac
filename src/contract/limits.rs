//! Bounds, lengths, counts and patterns.

use std::cmp::Ordering;

use num_bigint::BigInt;
use serde_json::Value;

use super::Types;

/// JavaScript's largest safe integer. zod 4 writes it and its negative on every integer.
const SAFE_INTEGER: Bound = Bound { signed: -9_007_199_254_740_991.0, exclusive: false };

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
        match self {
            Self::Number => Types::NUMBER,
            Self::Length => Types::STRING,
            Self::Items => Types::ARRAY,
            Self::Properties => Types::OBJECT,
        }
    }

    /// The keywords of the lower and the upper bound.
    pub fn keywords(self) -> [&'static str; 2] {
        match self {
            Self::Number => ["minimum", "maximum"],
            Self::Length => ["minLength", "maxLength"],
            Self::Items => ["minItems", "maxItems"],
            Self::Properties => ["minProperties", "maxProperties"],
        }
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

    /// The number that the schema states. `None` if there is no bound.
    pub fn value(self, upper: bool) -> Option<f64> {
        if self == Self::NONE {
            return None;
        }
        let value = if upper { -self.signed } else { self.signed };
        // Adding zero turns -0 into 0.
        Some(value + 0.0)
    }

    /// JSON Schema's keyword for the bound, and its value or null.
    fn stated(self, measure: Measure, upper: bool) -> (&'static str, Value) {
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
    /// The lower and the upper bound of each [`Measure`].
    bounds: [[Bound; 2]; 4],
    /// The bounds on a number that are too large for a float to hold exactly, signed like [`Bound`].
    exact: [Option<Box<BigInt>>; 2],
    pub multiple_of: Vec<f64>,
    pub unique: bool,
    pub patterns: Vec<String>,
    pub formats: Vec<String>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            bounds: [[Bound::NONE; 2]; 4],
            exact: [None, None],
            multiple_of: Vec::new(),
            unique: false,
            patterns: Vec::new(),
            formats: Vec::new(),
        }
    }
}

impl Limits {
    pub fn bound(&self, measure: Measure, upper: bool) -> Bound {
        self.bounds[measure as usize][usize::from(upper)]
    }

    /// The least and the greatest whole number that the bounds on a count allow.
    pub fn count_range(&self, measure: Measure) -> (usize, usize) {
        let bound = |upper| self.bound(measure, upper).on_integers().value(upper).map(|count| count as usize);
        (bound(false).unwrap_or(0), bound(true).unwrap_or(usize::MAX))
    }

    /// Keeps the stricter of this bound and the one already there.
    pub fn restrict(&mut self, measure: Measure, upper: bool, bound: Bound) {
        let is_zero_minimum = measure != Measure::Number && !upper && bound.signed <= 0.0;
        if !is_zero_minimum && bound > self.bound(measure, upper) {
            self.bounds[measure as usize][usize::from(upper)] = bound;
            if measure == Measure::Number {
                self.exact[usize::from(upper)] = None;
            }
        }
    }

    /// Like [`Self::restrict`], for a bound on a number with this exact value.
    pub fn restrict_exactly(&mut self, upper: bool, bound: Bound, exact: BigInt) {
        let (side, exact) = (usize::from(upper), if upper { -exact } else { exact });
        let current = self.bound(Measure::Number, upper);
        let is_stricter = match self.exact_bound(upper) {
            Some(this) => (&exact, bound.exclusive) > (this, current.exclusive),
            None => bound > current,
        };
        if is_stricter {
            (self.bounds[Measure::Number as usize][side], self.exact[side]) = (bound, Some(Box::new(exact)));
        }
    }

    fn exact_bound(&self, upper: bool) -> Option<&BigInt> {
        self.exact[usize::from(upper)].as_deref()
    }

    /// The value of a bound on a number, if a float would round it.
    pub fn big_bound(&self, upper: bool) -> Option<BigInt> {
        self.exact_bound(upper).map(|signed| if upper { -signed } else { signed.clone() })
    }

    /// JSON Schema's keyword for a bound, and its value or null. An integer past 64 bits is a string.
    pub fn stated(&self, measure: Measure, upper: bool) -> (&'static str, Value) {
        let (keyword, rounded) = self.bound(measure, upper).stated(measure, upper);
        let (Measure::Number, Some(exact)) = (measure, self.big_bound(upper)) else {
            return (keyword, rounded);
        };
        match i128::try_from(&exact).ok().and_then(serde_json::Number::from_i128) {
            Some(number) => (keyword, Value::Number(number)),
            None => (keyword, exact.to_string().into()),
        }
    }

    /// The bound in a form that is equal for equal effects. With `integers`, only whole numbers are considered.
    pub fn effective(&self, measure: Measure, upper: bool, integers: bool) -> Bound {
        match self.bound(measure, upper) {
            SAFE_INTEGER if integers && measure == Measure::Number => Bound::NONE,
            bound if integers || measure != Measure::Number => bound.on_integers(),
            bound => bound,
        }
    }

    /// Greater if this bound is stricter than `other`'s.
    pub fn compare(&self, other: &Self, measure: Measure, upper: bool, integers: bool) -> Ordering {
        let exact = |limits: &Self| {
            let (value, exclusive) = (limits.exact_bound(upper)?, limits.bound(measure, upper).exclusive);
            Some(if integers { (value + u8::from(exclusive), false) } else { (value.clone(), exclusive) })
        };
        let [this, others] = [self, other].map(|limits| limits.effective(measure, upper, integers));
        match (measure, exact(self), exact(other)) {
            (Measure::Number, Some(this), Some(others)) => this.cmp(&others),
            _ => this.partial_cmp(&others).unwrap_or(Ordering::Equal),
        }
    }

    /// For an integer, the limits of JavaScript's safe integers are no bounds.
    pub(super) fn drop_safe_integer_bounds(&mut self) {
        for bound in self.bounds[Measure::Number as usize].iter_mut().filter(|bound| **bound == SAFE_INTEGER)
        {
            *bound = Bound::NONE;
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
