//! Sets of JSON types.

use std::fmt;
use std::ops::{BitAnd, BitOr, Sub};

use serde_json::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Types(u8);

impl Types {
    pub const NONE: Self = Self(0);
    pub const NULL: Self = Self(1);
    pub const BOOLEAN: Self = Self(2);
    pub const INTEGER: Self = Self(4);
    /// The numbers that are not whole.
    pub const FRACTION: Self = Self(8);
    pub const NUMBER: Self = Self(4 | 8);
    pub const STRING: Self = Self(16);
    pub const ARRAY: Self = Self(32);
    pub const OBJECT: Self = Self(64);
    /// A type that JSON does not have, such as Dify's `file`.
    pub const CUSTOM: Self = Self(128);
    pub const JSON: Self = Self(127);
    pub const ANY: Self = Self(255);

    /// The groups of types that share their keywords.
    pub const KINDS: [Self; 7] =
        [Self::STRING, Self::NUMBER, Self::BOOLEAN, Self::ARRAY, Self::OBJECT, Self::CUSTOM, Self::NULL];

    const NAMES: [(&str, Self); 7] = [
        ("string", Self::STRING),
        ("number", Self::NUMBER),
        ("integer", Self::INTEGER),
        ("boolean", Self::BOOLEAN),
        ("array", Self::ARRAY),
        ("object", Self::OBJECT),
        ("null", Self::NULL),
    ];

    /// One of JSON Schema's names, in any case.
    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|(known, _)| name.eq_ignore_ascii_case(known)).map(|&(_, types)| types)
    }

    /// One of JSON Schema's names or Python's, in any case.
    pub fn written(name: &str) -> Option<Self> {
        Self::named(name).or_else(|| match &*name.to_ascii_lowercase() {
            "str" => Some(Self::STRING),
            "int" => Some(Self::INTEGER),
            "float" => Some(Self::NUMBER),
            "bool" => Some(Self::BOOLEAN),
            "list" => Some(Self::ARRAY),
            "dict" => Some(Self::OBJECT),
            _ => None,
        })
    }

    pub fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::NULL,
            Value::Bool(_) => Self::BOOLEAN,
            Value::Number(number) if number.as_f64().is_some_and(|n| n.fract() != 0.0) => Self::FRACTION,
            Value::Number(_) => Self::INTEGER,
            Value::String(_) => Self::STRING,
            Value::Array(_) => Self::ARRAY,
            Value::Object(_) => Self::OBJECT,
        }
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    /// Whether the two sets have a type in common.
    pub fn meets(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    /// Whether this set has every type of `other`.
    pub fn covers(self, other: Self) -> bool {
        (other - self).is_empty()
    }

    /// JSON Schema's names for the set.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        let shown = move |types: Self| match types {
            Self::NUMBER => self.meets(Self::FRACTION),
            Self::INTEGER => self & Self::NUMBER == Self::INTEGER,
            _ => self.meets(types),
        };
        Self::NAMES.into_iter().filter(move |&(_, types)| shown(types)).map(|(name, _)| name)
    }
}

impl fmt::Display for Types {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NONE => f.write_str("nothing"),
            Self::ANY => f.write_str("any"),
            _ => f.write_str(&self.names().collect::<Vec<_>>().join(" | ")),
        }
    }
}

impl BitOr for Types {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Types {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Types {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl FromIterator<Types> for Types {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::NONE, BitOr::bitor)
    }
}
