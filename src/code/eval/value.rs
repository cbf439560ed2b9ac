//! What the evaluator computes. Everything lives in one [`Heap`], so values are cheap to copy and may form cycles.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use typed_arena::Arena;

use super::scope::{LoadedModule, Scope};
use crate::code::ast;
use crate::text::FileRange;

#[derive(Default)]
pub struct Heap<'a> {
    pub(super) sources: Arena<Arc<ast::Module>>,
    pub(super) modules: Arena<LoadedModule<'a>>,
    pub(super) scopes: Arena<Scope<'a>>,
    pub(super) texts: Arena<u8>,
    pub(super) origins: Arena<Origin<'a>>,
    pub(super) lists: Arena<List<'a>>,
    pub(super) objects: Arena<Object<'a>>,
    pub(super) functions: Arena<Function<'a>>,
    pub(super) classes: Arena<Class<'a>>,
    pub(super) externals: Arena<External<'a>>,
    pub(super) terms: Arena<Term<'a>>,
    pub(super) choices: Arena<Choice<'a>>,
}

/// The code that gave a value, and the origins of what that code used.
pub struct Origin<'a> {
    pub range: FileRange,
    pub inputs: [Option<&'a Origin<'a>>; 2],
}

#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub data: Data<'a>,
    pub origin: &'a Origin<'a>,
}

#[derive(Clone, Copy)]
pub enum Data<'a> {
    Undefined,
    Null,
    Bool(bool),
    Number(f64),
    Text(&'a str),
    List(&'a List<'a>),
    /// A dict, an object or an instance of a class.
    Object(&'a Object<'a>),
    Function(&'a Function<'a>),
    Class(&'a Class<'a>),
    Module(&'a LoadedModule<'a>),
    /// A name from outside the repository.
    External(&'a External<'a>),
    /// A value that only running the code would give. The term says how it is computed.
    Unknown(&'a Term<'a>),
    /// One of several values, by a condition that is unknown.
    Choice(&'a Choice<'a>),
}

pub struct List<'a> {
    pub items: RefCell<Vec<Value<'a>>>,
    /// The unknown conditions under which it was filled.
    pub(super) conditions: RefCell<Vec<Value<'a>>>,
    /// How many unknown conditions were open when it was made.
    pub(super) made_under: usize,
}

pub struct Object<'a> {
    /// A class of the project or an external one. `None` for a literal.
    pub class: Option<Value<'a>>,
    pub entries: RefCell<IndexMap<&'a str, Entry<'a>, FxBuildHasher>>,
    /// Unknown values that were spread into it. With one of these, a missing key is unknown.
    pub unknown_entries: RefCell<Vec<Value<'a>>>,
    pub(super) made_under: usize,
}

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub key: &'a Origin<'a>,
    pub value: Value<'a>,
}

#[derive(Clone, Copy)]
pub struct Function<'a> {
    pub code: &'a ast::Function,
    pub range: FileRange,
    /// The variables around its definition.
    pub scope: &'a Scope<'a>,
    /// The object that it is bound to.
    pub receiver: Option<Value<'a>>,
    /// What was assigned to it, such as `__doc__`.
    pub attributes: &'a Object<'a>,
}

pub struct Class<'a> {
    pub code: &'a ast::Class,
    pub range: FileRange,
    /// It holds the members. Its parent holds the variables around the class.
    pub scope: &'a Scope<'a>,
    pub bases: Arguments<'a>,
    /// The external decorators on it, such as `dataclass`.
    pub decorators: RefCell<Vec<Value<'a>>>,
}

/// `mcp.server.fastmcp.FastMCP` has the package `mcp`. A Node package is its whole specifier: `zod/v4`.
pub struct External<'a> {
    pub package: &'a str,
    /// The attributes after the package, joined by dots.
    pub path: &'a str,
}

/// The package of the names that a language has without an import.
pub const BUILTINS: &str = "builtins";

impl<'a> External<'a> {
    pub fn name(&self) -> &'a str {
        self.path.rsplit('.').next().unwrap_or(self.path)
    }
}

pub struct Term<'a> {
    pub kind: TermKind<'a>,
    pub(super) fingerprint: Cell<Option<u64>>,
}

pub enum TermKind<'a> {
    Call(Value<'a>, Arguments<'a>),
    Attribute(Value<'a>, &'a str),
    Index(Value<'a>, Value<'a>),
    /// Text with unknown parts.
    Template(Vec<Value<'a>>),
    /// In a list: any number of items.
    Spread(Value<'a>),
    /// A parameter of a function that was run without a call, with its type if it states one.
    Parameter(Option<Value<'a>>),
    Operation(&'a str, Vec<Value<'a>>),
}

pub struct Choice<'a> {
    pub condition: Value<'a>,
    /// At least two, and none is a choice itself.
    pub options: Vec<Value<'a>>,
}

#[derive(Clone, Default)]
pub struct Arguments<'a> {
    pub positional: Vec<Value<'a>>,
    pub keywords: Vec<(&'a str, Entry<'a>)>,
    /// An unknown `**options`.
    pub unknown_keywords: Option<Value<'a>>,
}

impl<'a> Arguments<'a> {
    pub fn of(positional: Vec<Value<'a>>) -> Self {
        Self { positional, ..Self::default() }
    }

    pub fn at(&self, position: usize) -> Option<Value<'a>> {
        self.positional.get(position).copied()
    }

    /// Also a keyword that is `None`.
    pub fn stated(&self, name: &str) -> Option<Value<'a>> {
        self.keywords.iter().rev().find(|(keyword, _)| *keyword == name).map(|(_, entry)| entry.value)
    }

    /// A keyword that is `None` is absent.
    pub fn keyword(&self, name: &str) -> Option<Value<'a>> {
        self.stated(name).filter(|value| !value.is_nullish())
    }

    pub fn keyword_or_at(&self, name: &str, position: usize) -> Option<Value<'a>> {
        self.keyword(name).or(self.at(position).filter(|value| !value.is_nullish()))
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.keyword(name)?.as_bool()
    }

    pub fn values(&self) -> impl Iterator<Item = Value<'a>> {
        let keywords = self.keywords.iter().map(|(_, entry)| entry.value);
        self.positional.iter().copied().chain(keywords).chain(self.unknown_keywords)
    }
}

impl<'a> Object<'a> {
    /// Also a value that is null.
    pub fn stated(&self, key: &str) -> Option<Value<'a>> {
        self.entries.borrow().get(key).map(|entry| entry.value)
    }

    /// A null value is an absent key.
    pub fn get(&self, key: &str) -> Option<Value<'a>> {
        self.stated(key).filter(|value| !value.is_nullish())
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// The key gets the value's origin.
    pub fn set(&self, key: &'a str, value: Value<'a>) {
        self.insert(key, Entry { key: value.origin, value });
    }

    pub fn insert(&self, key: &'a str, entry: Entry<'a>) {
        self.entries.borrow_mut().insert(key, entry);
    }

    pub fn remove(&self, key: &str) -> Option<Value<'a>> {
        self.entries.borrow_mut().shift_remove(key).map(|entry| entry.value)
    }

    /// A copy of the entries, which stays as it is while the object changes.
    pub fn to_vec(&self) -> Vec<(&'a str, Entry<'a>)> {
        self.entries.borrow().iter().map(|(&key, &entry)| (key, entry)).collect()
    }

    pub fn add_unknown(&self, value: Value<'a>) {
        self.unknown_entries.borrow_mut().push(value);
    }

    pub fn has_unknown_entries(&self) -> bool {
        !self.unknown_entries.borrow().is_empty()
    }

    pub fn extend(&self, other: &Object<'a>) {
        for (key, entry) in other.to_vec() {
            self.insert(key, entry);
        }
        let unknown = other.unknown_entries.borrow().clone();
        self.unknown_entries.borrow_mut().extend(unknown);
    }
}

impl<'a> Origin<'a> {
    /// The places that gave a value, from the use to the literals. Long trails are cut.
    pub fn trail(&'a self) -> Vec<FileRange> {
        const MAX_STEPS: usize = 64;
        let (mut ranges, mut open) = (Vec::new(), vec![self]);
        for _ in 0..MAX_STEPS {
            let Some(origin) = open.pop() else { break };
            if !ranges.contains(&origin.range) {
                ranges.push(origin.range);
            }
            open.extend(origin.inputs.iter().rev().flatten());
        }
        ranges
    }

    /// Where the value was first written.
    pub fn literal(&'a self) -> FileRange {
        let mut origin = self;
        while let Some(input) = origin.inputs[0] {
            origin = input;
        }
        origin.range
    }
}

impl<'a> Value<'a> {
    /// Other data with the same origin.
    pub fn with(self, data: Data<'a>) -> Self {
        Self { data, ..self }
    }

    pub fn is_nullish(self) -> bool {
        matches!(self.data, Data::Undefined | Data::Null)
    }

    /// Whether nothing is known of it.
    pub fn is_unknown(self) -> bool {
        matches!(self.data, Data::Unknown(_) | Data::External(_))
    }

    pub fn as_bool(self) -> Option<bool> {
        if let Data::Bool(flag) = self.data { Some(flag) } else { None }
    }

    pub fn as_number(self) -> Option<f64> {
        if let Data::Number(number) = self.data { Some(number) } else { None }
    }

    pub fn as_text(self) -> Option<&'a str> {
        if let Data::Text(text) = self.data { Some(text) } else { None }
    }

    pub fn as_object(self) -> Option<&'a Object<'a>> {
        if let Data::Object(object) = self.data { Some(object) } else { None }
    }

    pub fn as_class(self) -> Option<&'a Class<'a>> {
        if let Data::Class(class) = self.data { Some(class) } else { None }
    }

    pub fn as_external(self) -> Option<&'a External<'a>> {
        if let Data::External(external) = self.data { Some(external) } else { None }
    }

    pub fn as_term(self) -> Option<&'a TermKind<'a>> {
        if let Data::Unknown(term) = self.data { Some(&term.kind) } else { None }
    }

    /// The first function that it may be.
    pub fn as_function(self) -> Option<&'a Function<'a>> {
        self.options().into_iter().find_map(|option| match option.data {
            Data::Function(function) => Some(function),
            _ => None,
        })
    }

    /// A copy of a list's items.
    pub fn as_items(self) -> Option<Vec<Value<'a>>> {
        if let Data::List(list) = self.data { Some(list.items.borrow().clone()) } else { None }
    }

    /// `Field(gt=0)` gives `Field` and its arguments.
    pub fn as_external_call(self) -> Option<(&'a External<'a>, &'a Arguments<'a>)> {
        match self.as_term()? {
            TermKind::Call(callee, arguments) => Some((callee.as_external()?, arguments)),
            _ => None,
        }
    }

    /// `receiver.name(arguments)`, where the method is unknown.
    pub fn as_method_call(self) -> Option<(Value<'a>, &'a str, &'a Arguments<'a>)> {
        let TermKind::Call(callee, arguments) = self.as_term()? else { return None };
        let TermKind::Attribute(receiver, name) = callee.as_term()? else { return None };
        Some((*receiver, name, arguments))
    }

    /// The last part of an external name, also where it is called or has type arguments: `Context[T]`.
    pub fn external_name(self) -> Option<&'a str> {
        match self.as_term() {
            Some(TermKind::Call(inner, _) | TermKind::Index(inner, _)) => Some(inner.as_external()?.name()),
            _ => Some(self.as_external()?.name()),
        }
    }

    /// The values that it may be: those of a choice, or else itself.
    pub fn options(self) -> Vec<Value<'a>> {
        match self.data {
            Data::Choice(choice) => choice.options.clone(),
            _ => vec![self],
        }
    }

    /// Equal for two copies of one thing on the heap. `None` for a scalar.
    pub fn identity(self) -> Option<usize> {
        fn address<T>(thing: &T) -> Option<usize> {
            Some(std::ptr::from_ref(thing) as usize)
        }
        match self.data {
            Data::Undefined | Data::Null | Data::Bool(_) | Data::Number(_) | Data::Text(_) => None,
            Data::List(list) => address(list),
            Data::Object(object) => address(object),
            Data::Function(function) => address(function),
            Data::Class(class) => address(class),
            Data::Module(module) => address(module),
            Data::External(external) => address(external),
            Data::Unknown(term) => address(term),
            Data::Choice(choice) => address(choice),
        }
    }

    /// Whether the two are one thing, or equal scalars.
    pub fn is_same(self, other: Value<'a>) -> bool {
        match (self.data, other.data) {
            (Data::Undefined | Data::Null, Data::Undefined | Data::Null) => true,
            (Data::Bool(left), Data::Bool(right)) => left == right,
            (Data::Number(left), Data::Number(right)) => left == right,
            (Data::Text(left), Data::Text(right)) => left == right,
            (Data::External(left), Data::External(right)) => {
                (left.package, left.path) == (right.package, right.path)
            }
            _ => self.identity().is_some() && self.identity() == other.identity(),
        }
    }
}
