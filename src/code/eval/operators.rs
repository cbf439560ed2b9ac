//! Truth and binary operators.

use super::value::{Data, Value};
use super::{At, Evaluator};
use crate::code::ast::Operator;
use crate::files::Language;

impl<'a> Evaluator<'a> {
    /// `None` if it is unknown.
    pub fn truth(&self, value: Value<'a>) -> Option<bool> {
        // Only Python takes an empty collection for false.
        let is_python = || {
            crate::files::SourceKind::of(value.origin.range.file.path()).language() == Some(Language::Python)
        };
        match value.data {
            Data::Undefined | Data::Null => Some(false),
            Data::Bool(flag) => Some(flag),
            Data::Number(number) => Some(number != 0.0),
            Data::Text(text) => Some(!text.is_empty()),
            Data::List(_) | Data::Object(_) if is_python() => {
                match value.as_object().and_then(|object| object.class) {
                    Some(_) => Some(true),
                    None => self.length(value).map(|length| length.as_number() != Some(0.0)),
                }
            }
            Data::List(_) | Data::Object(_) | Data::Function(_) | Data::Class(_) | Data::Module(_) => {
                Some(true)
            }
            Data::External(_) | Data::Unknown(_) => self.observer.is_object(value).then_some(true),
            Data::Choice(choice) => {
                let first = self.truth(choice.options[0])?;
                choice.options.iter().all(|&option| self.truth(option) == Some(first)).then_some(first)
            }
        }
    }

    /// `None` if it is unknown.
    pub(super) fn equals(&self, left: Value<'a>, right: Value<'a>) -> Option<bool> {
        if left.is_same(right) {
            return Some(true);
        }
        if is_stated_hint(left, right) || is_stated_hint(right, left) {
            return Some(false);
        }
        let is_settled = |value: Value<'a>| match value.data {
            Data::Choice(_) => false,
            Data::External(external) if external.package == "inspect" => true,
            Data::External(external) => {
                external.package == super::BUILTINS && !external.path.contains(['.', '_'])
            }
            Data::Unknown(_) => self.observer.is_object(value),
            _ => true,
        };
        let are_collections = matches!(
            (left.data, right.data),
            (Data::List(_), Data::List(_)) | (Data::Object(_), Data::Object(_))
        );
        (is_settled(left) && is_settled(right) && !are_collections).then_some(false)
    }

    pub(super) fn contains(&mut self, collection: Value<'a>, item: Value<'a>) -> Option<bool> {
        match collection.data {
            Data::Text(text) => Some(text.contains(item.as_text()?)),
            Data::Object(object) => {
                let has = object.stated(self.key_text(item)?).is_some();
                (has || (object.class.is_none() && !object.has_unknown_entries())).then_some(has)
            }
            Data::List(_) => {
                let answers: Vec<_> =
                    self.items(collection).into_iter().map(|own| self.equals(own, item)).collect();
                if answers.contains(&Some(true)) {
                    Some(true)
                } else {
                    answers.into_iter().try_fold(false, |_, is| is)
                }
            }
            _ => None,
        }
    }

    pub(super) fn binary(
        &mut self,
        operator: Operator,
        left: Value<'a>,
        right: Value<'a>,
        language: Language,
        at: At<'a>,
    ) -> Value<'a> {
        let origin = self.computed(at, &[left, right]);
        let is_text = |value: Value<'a>| {
            value.options().iter().any(|option| {
                option.as_text().is_some() || matches!(option.as_term(), Some(super::TermKind::Template(_)))
            })
        };
        let is_list =
            |value: Value<'a>| value.options().iter().any(|option| matches!(option.data, Data::List(_)));
        let data = match (operator, left.data, right.data) {
            (Operator::Equal, ..) => self.equals(left, right).map(Data::Bool),
            (Operator::NotEqual, ..) => self.equals(left, right).map(|is| Data::Bool(!is)),
            (Operator::In, ..) => self.contains(right, left).map(Data::Bool),
            (_, Data::Number(left), Data::Number(right)) => arithmetic(operator, left, right),
            (Operator::Add, ..) if is_text(left) || is_text(right) => {
                return self.template(&[left, right], language, at);
            }
            (Operator::Add | Operator::BitOr, ..) if is_list(left) || is_list(right) => {
                let items = [self.items(left), self.items(right)].concat();
                return self.list(items, origin);
            }
            (Operator::Remainder, Data::Text(_), _) => return self.percent_format(left, right, at),
            (Operator::BitOr, Data::Object(_), _) | (Operator::BitOr, _, Data::Object(_)) => {
                let merged = self.new_object();
                self.spread_into(merged, left);
                self.spread_into(merged, right);
                Some(Data::Object(merged))
            }
            _ => None,
        };
        match data {
            Some(data) => Value { data, origin },
            None if operator == Operator::BitOr => self.operation("|", vec![left, right], at),
            None => self.operation(self.keep(&format!("{operator:?}")), vec![left, right], at),
        }
    }
}

/// Whether `mark` is `inspect.Parameter.empty`, and `value` is a hint or a default that the code states.
fn is_stated_hint(value: Value<'_>, mark: Value<'_>) -> bool {
    let is_empty =
        mark.as_external().is_some_and(|external| (external.package, external.path) == ("inspect", "empty"));
    is_empty
        && (value.external_name().is_some()
            || matches!(value.as_term(), Some(super::TermKind::Operation("|", _))))
}

fn arithmetic<'a>(operator: Operator, left: f64, right: f64) -> Option<Data<'a>> {
    let number = match operator {
        Operator::Add => left + right,
        Operator::Subtract => left - right,
        Operator::Multiply => left * right,
        Operator::Divide => left / right,
        Operator::FloorDivide => (left / right).floor(),
        Operator::Remainder => left % right,
        Operator::Power => left.powf(right),
        Operator::ShiftLeft => left * right.exp2(),
        Operator::Less => return Some(Data::Bool(left < right)),
        Operator::LessOrEqual => return Some(Data::Bool(left <= right)),
        Operator::Greater => return Some(Data::Bool(left > right)),
        Operator::GreaterOrEqual => return Some(Data::Bool(left >= right)),
        _ => return None,
    };
    number.is_finite().then_some(Data::Number(number))
}
