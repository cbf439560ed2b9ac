//! Making values.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashSet;

use super::Evaluator;
use super::value::{Choice, Data, External, List, Object, Origin, Term, TermKind, Value};
use crate::text::FileRange;

/// The place that a new value comes from.
pub type At<'a> = &'a Origin<'a>;

impl<'a> Evaluator<'a> {
    pub fn origin(&self, range: FileRange) -> At<'a> {
        self.heap.origins.alloc(Origin { range, inputs: [None; 2] })
    }

    /// The same value, as the code at `at` gives it.
    pub fn via(&self, value: Value<'a>, at: At<'a>) -> Value<'a> {
        let inputs = [Some(value.origin), at.inputs[0].map(|_| at)];
        Value { origin: self.heap.origins.alloc(Origin { range: at.range, inputs }), ..value }
    }

    /// The origin of something that the code at `at` computes from `inputs`.
    pub fn computed(&self, at: At<'a>, inputs: &[Value<'a>]) -> At<'a> {
        let mut later = None;
        for input in inputs.iter().rev() {
            later = Some(
                &*self.heap.origins.alloc(Origin { range: at.range, inputs: [Some(input.origin), later] }),
            );
        }
        later.unwrap_or(at)
    }

    /// Each byte counts against the budget, since a loop can double a text in one step.
    pub fn keep(&self, text: &str) -> &'a str {
        self.text_bytes.set(self.text_bytes.get() + text.len());
        self.heap.texts.alloc_str(text)
    }

    pub fn text(&self, text: &str, origin: At<'a>) -> Value<'a> {
        Value { data: Data::Text(self.keep(text)), origin }
    }

    pub fn list(&self, items: Vec<Value<'a>>, origin: At<'a>) -> Value<'a> {
        self.spend(items.len());
        let list = List {
            items: RefCell::new(items),
            conditions: RefCell::default(),
            made_under: self.conditions.len(),
        };
        Value { data: Data::List(self.heap.lists.alloc(list)), origin }
    }

    pub fn new_instance(&self, class: Option<Value<'a>>) -> &'a Object<'a> {
        self.heap.objects.alloc(Object {
            class,
            entries: RefCell::default(),
            unknown_entries: RefCell::default(),
            made_under: self.conditions.len(),
        })
    }

    pub fn new_object(&self) -> &'a Object<'a> {
        self.new_instance(None)
    }

    pub fn copy_of(&self, object: &Object<'a>) -> &'a Object<'a> {
        self.spend(object.entries.borrow().len());
        let copy = self.new_instance(object.class);
        copy.extend(object);
        copy
    }

    /// An object with these entries.
    pub fn object(&self, entries: &[(&'a str, Value<'a>)], origin: At<'a>) -> Value<'a> {
        let object = self.new_object();
        for &(key, value) in entries {
            object.set(key, value);
        }
        Value { data: Data::Object(object), origin }
    }

    pub fn external(&self, package: &'a str, path: &'a str, origin: At<'a>) -> Value<'a> {
        Value { data: Data::External(self.heap.externals.alloc(External { package, path })), origin }
    }

    pub fn unknown(&self, kind: TermKind<'a>, origin: At<'a>) -> Value<'a> {
        Value {
            data: Data::Unknown(self.heap.terms.alloc(Term { kind, fingerprint: Cell::new(None) })),
            origin,
        }
    }

    /// The unknown result of an operation.
    pub fn operation(&self, name: &'a str, operands: Vec<Value<'a>>, at: At<'a>) -> Value<'a> {
        let origin = self.computed(at, &operands);
        self.unknown(TermKind::Operation(name, operands), origin)
    }

    /// One of `options`, by the unknown `condition`.
    pub fn choice(&self, condition: Value<'a>, options: Vec<Value<'a>>, at: At<'a>) -> Value<'a> {
        /// More scalars than this are not told apart, which keeps repeated choices from multiplying.
        const MAX_SCALARS: usize = 16;
        let (mut distinct, mut scalars) = (Vec::new(), Vec::<Value<'a>>::new());
        let mut seen = FxHashSet::default();
        for option in options.iter().flat_map(|option| option.options()) {
            self.spend(1);
            match option.identity() {
                Some(identity) if !seen.insert(identity) => continue,
                Some(_) => {}
                None if scalars.iter().any(|known| known.is_same(option)) => continue,
                None if scalars.len() == MAX_SCALARS => return self.operation("choice", options, at),
                None => scalars.push(option),
            }
            distinct.push(option);
        }
        match distinct[..] {
            [] => Value { data: Data::Undefined, origin: at },
            [only] => only,
            _ => {
                let origin = self.computed(at, &options);
                let choice = self.heap.choices.alloc(Choice { condition, options: distinct });
                Value { data: Data::Choice(choice), origin }
            }
        }
    }

    /// Applies `operation` to a value, or to each of its options. Null options are left out, as code guards against them.
    pub fn for_each_option(
        &mut self,
        value: Value<'a>,
        at: At<'a>,
        mut operation: impl FnMut(&mut Self, Value<'a>) -> Value<'a>,
    ) -> Value<'a> {
        let Data::Choice(choice) = value.data else { return operation(self, value) };
        let mut results = Vec::new();
        for &option in &choice.options {
            if !option.is_nullish() {
                results.push(operation(self, option));
            }
        }
        self.choice(choice.condition, results, at)
    }
}
