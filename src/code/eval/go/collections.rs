//! Slices, maps, and the several results of a function.

use rustc_hash::FxHashSet;

use crate::code::eval::collections::View;
use crate::code::eval::{At, Data, Evaluator, TermKind, Value};
use crate::files::Language;

/// The operation that holds the results of a function that has several.
const TUPLE: &str = "tuple";
/// The operation that stands for an iterator, as `maps.Keys` gives it. Its operand is a list.
pub(super) const SEQUENCE: &str = "sequence";
/// A longer range is a loop of the program, and no list of tools or values.
const MAX_RANGE: f64 = 1000.0;

fn as_tuple<'a>(value: Value<'a>) -> Option<&'a [Value<'a>]> {
    match value.as_term()? {
        TermKind::Operation(TUPLE, values) => Some(values),
        _ => None,
    }
}

fn as_sequence(value: Value<'_>) -> Option<Value<'_>> {
    match value.as_term()? {
        TermKind::Operation(SEQUENCE, operands) => operands.first().copied(),
        _ => None,
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn tuple(&self, values: Vec<Value<'a>>, at: At<'a>) -> Value<'a> {
        self.unknown(TermKind::Operation(TUPLE, values), at)
    }

    /// What a function gives that returns a value and an error.
    pub fn without_error(&self, value: Value<'a>, at: At<'a>) -> Value<'a> {
        self.tuple(vec![value, Value { data: Data::Null, origin: at }], at)
    }

    /// Each of a call's results. `None` if it is not known to have several.
    pub(super) fn several_results(&mut self, call: Value<'a>, at: At<'a>) -> Option<Vec<Value<'a>>> {
        let options = call.options();
        let count = options.iter().find_map(|&option| as_tuple(option))?.len();
        let mut results = Vec::new();
        for position in 0..count {
            let mut values = Vec::new();
            for &option in &options {
                let value = match as_tuple(option).and_then(|tuple| tuple.get(position)) {
                    Some(&value) => value,
                    None => {
                        let position = option.with(Data::Number(position as f64));
                        self.unknown(TermKind::Index(option, position), option.origin)
                    }
                };
                values.push(self.via(value, at));
            }
            results.push(match call.data {
                Data::Choice(choice) => self.choice(choice.condition, values, at),
                _ => values[0],
            });
        }
        Some(results)
    }

    pub(super) fn results(&mut self, call: Value<'a>, at: At<'a>) -> Value<'a> {
        match self.several_results(call, at) {
            Some(results) => self.list(results, at),
            None if call.is_unknown() => call,
            None => self.operation("results", vec![call], at),
        }
    }

    pub(super) fn go_index(&mut self, of: Value<'a>, indices: &[Value<'a>], at: At<'a>) -> Value<'a> {
        match (of.data, indices) {
            (Data::Function(generic), _) => self.with_type_arguments(generic, indices, at),
            (Data::List(_) | Data::Object(_) | Data::Choice(_) | Data::Unknown(_), &[key]) => {
                self.index(of, key, Language::Go, at)
            }
            (Data::Null | Data::Undefined, _) => of,
            _ => self.unknown(TermKind::Index(of, self.list(indices.to_vec(), at)), self.computed(at, &[of])),
        }
    }

    /// `value, ok := table[key]`
    pub(super) fn value_and_presence(&mut self, table: Value<'a>, key: Value<'a>, at: At<'a>) -> Value<'a> {
        let value = self.go_index(table, &[key], at);
        let has = if table.is_nullish() { Some(false) } else { self.contains(table, key) };
        let presence = self.answer(has, "has key", vec![table, key], at);
        self.list(vec![value, presence], at)
    }

    /// The items of a slice, or of all the slices that it may be.
    pub(super) fn slice_items(&mut self, slice: Value<'a>) -> Vec<Value<'a>> {
        let Data::Choice(choice) = slice.data else { return self.items(as_sequence(slice).unwrap_or(slice)) };
        // A slice that is appended to under many conditions has many options, which share nearly all their items.
        let (mut items, mut seen) = (Vec::new(), FxHashSet::default());
        for &option in &choice.options {
            let own = option.as_items().unwrap_or_else(|| self.items(option));
            self.spend(own.len() / 16);
            for item in own {
                if seen.insert(item.identity().unwrap_or(std::ptr::from_ref(item.origin) as usize)) {
                    items.push(item);
                }
            }
        }
        items
    }

    pub(super) fn append(&mut self, slice: Value<'a>, added: &[Value<'a>], at: At<'a>) -> Value<'a> {
        let mut items = self.slice_items(slice);
        for &item in added {
            self.note_listed(item);
        }
        items.extend(added);
        let result = self.list(items, at);
        if let Data::List(list) = result.data {
            // With these, the length of the result is unknown.
            match slice.data {
                Data::Choice(choice) => list.conditions.borrow_mut().push(choice.condition),
                Data::List(earlier) => list.conditions.borrow_mut().clone_from(&earlier.conditions.borrow()),
                _ => {}
            }
        }
        result
    }

    /// The entries of a map. `None` for any other value.
    pub(super) fn map_view(&mut self, map: Value<'a>, view: View) -> Option<Vec<Value<'a>>> {
        let entries = self.entries_of(map)?;
        Some(self.view(entries, view))
    }

    pub(super) fn range_values(&mut self, collection: Value<'a>, at: At<'a>) -> Value<'a> {
        let values = self.map_view(collection, View::Values).unwrap_or_else(|| self.slice_items(collection));
        self.list(values, at)
    }

    pub(super) fn range_pairs(&mut self, collection: Value<'a>, at: At<'a>) -> Value<'a> {
        if let Some(pairs) = self.map_view(collection, View::Pairs) {
            return self.list(pairs, at);
        }
        let items = match collection.as_number() {
            Some(count) if count <= MAX_RANGE => vec![collection; count as usize],
            _ => self.slice_items(collection),
        };
        let mut pairs = Vec::new();
        for (position, item) in items.into_iter().enumerate() {
            let key = if as_sequence(collection).is_some() {
                item
            } else {
                item.with(Data::Number(position as f64))
            };
            pairs.push(if item.as_spread().is_some() {
                item
            } else {
                self.list(vec![key, item], item.origin)
            });
        }
        self.list(pairs, at)
    }
}
