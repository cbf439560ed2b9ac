//! What counts as an edit to an unknown part of a Go tool.
//!
//! A Go server is evaluated from `main`, so a value that it has only at run time depends on nearly all of its
//! start-up code. Such a value is reduced to the field or method that it is read from. What the text states around
//! it is kept.

use rustc_hash::FxHashMap;

use crate::code::eval::{Arguments, Data, Evaluator, TermKind, Value};

/// Anything that lies deeper in an unknown value is left out.
const MAX_DEPTH: usize = 40;

pub fn without_run_time_state<'a>(evaluator: &mut Evaluator<'a>, value: Value<'a>) -> Value<'a> {
    Reducer { evaluator, known: FxHashMap::default() }.reduce(value, 0)
}

/// Whether the value comes from outside the project by names and calls alone: `regions.Load("a").Names()`.
fn is_from_a_package(value: Value<'_>) -> bool {
    let mut value = value;
    while let Some(TermKind::Attribute(inner, _) | TermKind::Call(inner, _) | TermKind::Index(inner, _)) =
        value.as_term()
    {
        value = *inner;
    }
    value.as_external().is_some() || matches!(value.as_term(), Some(TermKind::Operation("all of", _)))
}

struct Reducer<'e, 'a> {
    evaluator: &'e mut Evaluator<'a>,
    /// By identity.
    known: FxHashMap<usize, Data<'a>>,
}

impl<'a> Reducer<'_, 'a> {
    fn state(&self, name: &'a str, value: Value<'a>) -> Value<'a> {
        let operands = vec![value.with(Data::Text(name))];
        self.evaluator.unknown(TermKind::Operation("run-time state", operands), value.origin)
    }

    fn all(&mut self, values: &[Value<'a>], depth: usize) -> Vec<Value<'a>> {
        values.iter().map(|&value| self.reduce(value, depth)).collect()
    }

    fn reduce(&mut self, value: Value<'a>, depth: usize) -> Value<'a> {
        let Some(identity) = value.identity() else { return value };
        if let Some(&known) = self.known.get(&identity) {
            return value.with(known);
        }
        // A value that holds itself finds this.
        let unnamed = self.state("", value);
        self.known.insert(identity, unnamed.data);
        self.evaluator.spend(1);
        if depth >= MAX_DEPTH {
            return unnamed;
        }
        let reduced = self.parts(value, depth + 1).unwrap_or(unnamed);
        self.known.insert(identity, reduced.data);
        value.with(reduced.data)
    }

    /// `None` for a function or a struct of the application.
    fn parts(&mut self, value: Value<'a>, depth: usize) -> Option<Value<'a>> {
        match value.data {
            Data::Function(_) => None,
            Data::List(_) => {
                let items = self.all(&value.as_items()?, depth);
                Some(self.evaluator.list(items, value.origin))
            }
            Data::Object(object) => {
                let is_data = object.class.is_none_or(|class| {
                    let name = class.as_class().map_or(class.external_name(), |class| Some(&class.code.name));
                    name.is_some_and(|name| name.contains("Schema") || name.ends_with("Tool"))
                });
                if !is_data {
                    return None;
                }
                let copy = self.evaluator.new_instance(object.class);
                for (key, mut entry) in object.to_vec() {
                    entry.value = self.reduce(entry.value, depth);
                    copy.insert(key, entry);
                }
                let unknown = object.unknown_entries.borrow().clone();
                copy.unknown_entries.replace(self.distinct(&unknown, depth));
                Some(value.with(Data::Object(copy)))
            }
            Data::Choice(choice) => {
                let options = self.distinct(&choice.options, depth);
                Some(self.evaluator.choice(self.state("", value), options, value.origin))
            }
            Data::Unknown(term) => Some(self.term(&term.kind, value, depth)),
            _ => Some(value),
        }
    }

    /// Several ways through the start-up code may lead to the same value.
    fn distinct(&mut self, values: &[Value<'a>], depth: usize) -> Vec<Value<'a>> {
        let (mut distinct, mut fingerprints) = (Vec::new(), Vec::new());
        for value in self.all(values, depth) {
            let fingerprint = self.evaluator.fingerprint(value);
            if !fingerprints.contains(&fingerprint) {
                fingerprints.push(fingerprint);
                distinct.push(value);
            }
        }
        distinct
    }

    fn term(&mut self, term: &TermKind<'a>, value: Value<'a>, depth: usize) -> Value<'a> {
        let reduced = match term {
            TermKind::Parameter(_) => return value,
            TermKind::Attribute(of, name) if is_from_a_package(*of) => {
                TermKind::Attribute(self.reduce(*of, depth), name)
            }
            TermKind::Attribute(_, name) => return self.state(name, value),
            TermKind::Call(callee, arguments) => {
                // A function of the project that was too long to evaluate counts by its code.
                let callee =
                    if callee.as_function().is_some() { *callee } else { self.reduce(*callee, depth) };
                TermKind::Call(callee, Arguments::of(self.all(&arguments.positional, depth)))
            }
            TermKind::Index(of, key) => TermKind::Index(self.reduce(*of, depth), self.reduce(*key, depth)),
            TermKind::Template(parts) => TermKind::Template(self.all(parts, depth)),
            TermKind::Spread(collection) => TermKind::Spread(self.reduce(*collection, depth)),
            // After the key and the value of a map's entry come the conditions under which it was set.
            TermKind::Operation("entry", operands) => {
                TermKind::Operation("entry", self.all(operands.get(..2).unwrap_or(operands), depth))
            }
            TermKind::Operation(name, operands) => TermKind::Operation(name, self.all(operands, depth)),
        };
        self.evaluator.unknown(reduced, value.origin)
    }
}
