//! Nodes as data: numbers, JSON values and equality.

use num_bigint::BigInt;
use serde_json::{Number, Value};

use super::tree::flag;
use super::{Kind, Node};

/// The largest float below which every whole number is exact.
const EXACT_INTEGERS: f64 = 9_007_199_254_740_992.0;

/// A number of YAML 1.2's core schema. `1.0` is `1`. Infinity and NaN have no JSON form, so they stay text.
pub(super) fn parse_number(text: &str) -> Option<Number> {
    if !text.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '-' | '+' | '.')) {
        return None;
    }
    for (prefix, radix) in [("0x", 16), ("0o", 8)] {
        if let Some(digits) = text.strip_prefix(prefix) {
            return u64::from_str_radix(digits, radix).ok().map(Number::from);
        }
    }
    if let Ok(integer) = text.parse::<i128>()
        && let Some(number) = Number::from_i128(integer)
    {
        return Some(number);
    }
    number(text.parse().ok()?).as_number().cloned()
}

/// A float as JSON: a whole one without its `.0`, and null for infinity and NaN.
pub fn number(float: f64) -> Value {
    if float.fract() == 0.0 && float.abs() < EXACT_INTEGERS { (float as i64).into() } else { float.into() }
}

/// A text that is equal for equal values, whatever the order of their keys.
pub fn canonical(value: &Value) -> String {
    if !(value.is_object() || value.is_array()) {
        return value.to_string();
    }
    let mut sorted = value.clone();
    sorted.sort_all_objects();
    sorted.to_string()
}

/// A string as it is, and any other value as JSON.
pub fn scalar_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

impl Node<'_> {
    /// A boolean as people write one: `true`, `yes` or `on` and their opposites, in any case, quoted or not.
    pub fn as_flag(self) -> Option<bool> {
        const WORDS: [(&str, bool); 6] =
            [("true", true), ("yes", true), ("on", true), ("false", false), ("no", false), ("off", false)];
        WORDS.into_iter().find(|(word, _)| self.text().eq_ignore_ascii_case(word)).map(|(_, flag)| flag)
    }

    pub fn as_f64(self) -> Option<f64> {
        if self.kind() != Kind::Number {
            return None;
        }
        parse_number(self.text())?.as_f64()
    }

    /// The exact value of a number that is too large for a float to tell it from its neighbours.
    pub fn as_big_integer(self) -> Option<BigInt> {
        let float = self.as_f64().filter(|float| float.abs() >= EXACT_INTEGERS)?;
        let whole = self.text().split_once('.').filter(|(_, rest)| rest.bytes().all(|digit| digit == b'0'));
        let written = whole.map_or(self.text(), |(digits, _)| digits).parse().ok();
        written
            .or_else(|| self.to_value().as_u64().map(BigInt::from))
            .or_else(|| float.to_string().parse().ok())
    }

    pub fn to_value(self) -> Value {
        match self.kind() {
            Kind::Null => Value::Null,
            Kind::Bool => Value::Bool(self.as_bool() == Some(true)),
            Kind::Number => parse_number(self.text()).map_or_else(|| self.text().into(), Value::Number),
            Kind::String => self.text().into(),
            Kind::List | Kind::Stream => self.items().map(Node::to_value).collect(),
            Kind::Map => self.entries().map(|(key, value)| (key.to_owned(), value.to_value())).collect(),
        }
    }

    /// The quick way to know that two collections are the same: their texts are. The counts of nodes and children
    /// are compared too, because the same lines nest differently if the first one starts at another column.
    fn is_written_as(self, other: Node<'_>) -> bool {
        let (data, other_data) = (self.data(), other.data());
        (data.flags | other_data.flags) & flag::REACHES_OUT == 0
            && data.size == other_data.size
            && data.to - data.from == other_data.to - other_data.from
            && self.tree.format() == other.tree.format()
            && self.source() == other.source()
    }

    /// Whether two nodes, of any trees, hold the same data with keys in the same order.
    pub fn same_data(self, other: Node<'_>) -> bool {
        if self.kind() != other.kind() {
            return false;
        }
        match self.kind() {
            Kind::Map | Kind::List if self.is_written_as(other) => true,
            Kind::Null => true,
            Kind::Bool => self.as_bool() == other.as_bool(),
            Kind::String => self.text() == other.text(),
            Kind::Number => {
                self.text() == other.text()
                    || (self.as_f64() == other.as_f64() && self.as_big_integer() == other.as_big_integer())
            }
            Kind::List | Kind::Stream => {
                self.items().len() == other.items().len()
                    && self.items().zip(other.items()).all(|(a, b)| a.same_data(b))
            }
            Kind::Map => {
                self.entries().len() == other.entries().len()
                    && self.entries().zip(other.entries()).all(|(a, b)| a.0 == b.0 && a.1.same_data(b.1))
            }
        }
    }
}
