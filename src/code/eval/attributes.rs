//! Reading and writing attributes and indices.

use super::classes::SUPER;
use super::scope::Binding;
use super::value::{Arguments, Data, Entry, Function, Object, TermKind, Value};
use super::{At, Evaluator};
use crate::files::Language;

/// The attribute of a function that holds the one which it wraps, as `functools.wraps` sets it.
pub(super) const WRAPPED: &str = "__wrapped__";

/// The operation that stands for a JavaScript `Proxy`. Its operands are the target and the `get` trap.
pub(super) const PROXY: &str = "proxy";

impl<'a> Evaluator<'a> {
    pub fn attribute(&mut self, of: Value<'a>, name: &'a str, at: At<'a>) -> Value<'a> {
        let found = match of.data {
            Data::Choice(_) => {
                return self
                    .for_each_option(of, at, |evaluator, option| evaluator.attribute(option, name, at));
            }
            Data::Undefined | Data::Null => Some(of.with(Data::Undefined)),
            Data::Object(object) => return self.object_attribute(of, object, name, at),
            Data::Class(class) => return self.class_attribute(class, name, at),
            Data::Module(module) => self.member(module, name, at),
            Data::Function(function) => self.function_attribute(function, name),
            // `inspect.Parameter.empty`, `Signature.empty` and `_empty` are one thing.
            Data::External(external)
                if external.package == "inspect" && matches!(name, "empty" | "_empty") =>
            {
                Some(self.external(external.package, "empty", at))
            }
            Data::External(external) if external.path == "Number" && name == "MAX_SAFE_INTEGER" => {
                Some(Value { data: Data::Number(9_007_199_254_740_991.0), origin: at })
            }
            Data::External(external) => {
                let path = if external.path.is_empty() {
                    name
                } else {
                    self.keep(&format!("{}.{name}", external.path))
                };
                Some(self.external(external.package, path, at))
            }
            Data::Text(_) | Data::List(_) if name == "length" => self.length(of),
            // A member of a Python enum is kept as its value.
            Data::Text(_) | Data::Number(_) if name == "value" => Some(of),
            Data::Unknown(term) => match &term.kind {
                TermKind::Operation(PROXY, operands) => {
                    let &[target, trap] = &operands[..] else { return of };
                    let arguments = Arguments::of(vec![target, of.with(Data::Text(name)), of]);
                    Some(self.call(trap, arguments, at))
                }
                TermKind::Operation(SUPER, operands) => {
                    match (operands.first(), operands.get(1).and_then(|class| class.as_class())) {
                        (Some(&instance), Some(class)) => {
                            Some(self.super_attribute(instance, class, name, at))
                        }
                        _ => None,
                    }
                }
                _ => {
                    self.package_member(of, name, at).or_else(|| self.observer.attribute(self, of, name, at))
                }
            },
            Data::Bool(_) | Data::Number(_) | Data::Text(_) | Data::List(_) => None,
        };
        found.unwrap_or_else(|| self.unknown(TermKind::Attribute(of, name), self.computed(at, &[of])))
    }

    fn object_attribute(
        &mut self,
        of: Value<'a>,
        object: &'a Object<'a>,
        name: &'a str,
        at: At<'a>,
    ) -> Value<'a> {
        if let Some(value) = object.stated(name) {
            return value;
        }
        match object.class.map(|class| class.data) {
            Some(Data::Class(class)) => self.instance_attribute(of, class, name, at),
            None if !object.has_unknown_entries() => Value { data: Data::Undefined, origin: at },
            _ => self.unknown(TermKind::Attribute(of, name), at),
        }
    }

    /// The function whose signature a wrapper shows.
    pub fn unwrapped(&self, function: &'a Function<'a>) -> &'a Function<'a> {
        const MAX_WRAPPERS: usize = 32;
        let mut inner = function;
        for _ in 0..MAX_WRAPPERS {
            let Some(wrapped) = inner.attributes.get(WRAPPED).and_then(Value::as_function) else { break };
            inner = wrapped;
        }
        inner
    }

    pub fn function_attribute(&self, function: &'a Function<'a>, name: &str) -> Option<Value<'a>> {
        if let Some(value) = function.attributes.stated(name) {
            return Some(value);
        }
        let inner = self.unwrapped(function);
        let at = self.origin(inner.range);
        match name {
            "__name__" | "__qualname__" | "name" => {
                let written = inner.code.name.as_ref()?;
                Some(Value {
                    data: Data::Text(&written.kind),
                    origin: self.origin(inner.scope.range(written.span)),
                })
            }
            "__doc__" => self
                .docstring(inner.code.docstring.as_ref(), inner.scope)
                .or(Some(Value { data: Data::Null, origin: at })),
            _ => None,
        }
    }

    pub(super) fn index(
        &mut self,
        of: Value<'a>,
        index: Value<'a>,
        language: Language,
        at: At<'a>,
    ) -> Value<'a> {
        if let Some(TermKind::Operation("slice", bounds)) = index.as_term()
            && bounds.len() <= 2
        {
            return self.slice(of, bounds.first().copied(), bounds.get(1).copied(), at);
        }
        let key = self.key_text(index);
        match (of.data, index.data, key) {
            (Data::Choice(_), ..) => {
                return self.for_each_option(of, at, |evaluator, option| {
                    evaluator.index(option, index, language, at)
                });
            }
            (Data::List(list), Data::Number(position), _) => {
                let items = list.items.borrow();
                let position = if position < 0.0 { position + items.len() as f64 } else { position };
                self.spend(items.len() / 16);
                if items.iter().all(|item| item.as_spread().is_none()) {
                    return items.get(position as usize).copied().unwrap_or(of.with(Data::Undefined));
                }
            }
            (Data::Text(text), Data::Number(position), _) if position >= 0.0 => {
                let character = text.chars().nth(position as usize).map(String::from);
                return self.text(&character.unwrap_or_default(), of.origin);
            }
            (Data::Object(_), _, Some(key)) => return self.attribute(of, key, at),
            (_, Data::Text(key), _) if language == Language::TypeScript => {
                return self.attribute(of, key, at);
            }
            // A table that is read with an unknown key gives any of its values.
            (Data::Object(object), _, None)
                if !object.has_unknown_entries() && !object.entries.borrow().is_empty() =>
            {
                let options = object.to_vec().into_iter().map(|(_, entry)| entry.value).collect();
                return self.choice(index, options, at);
            }
            _ => {}
        }
        self.unknown(TermKind::Index(of, index), self.computed(at, &[index, of]))
    }

    pub(super) fn key_text(&self, key: Value<'a>) -> Option<&'a str> {
        match key.data {
            Data::Text(text) => Some(text),
            Data::Number(number) => Some(self.keep(&number.to_string())),
            // A table from Python's types, such as `{str: "string"}`.
            Data::External(external)
                if external.package == super::BUILTINS && !external.path.contains('.') =>
            {
                Some(external.path)
            }
            _ => None,
        }
    }

    /// `holder[key] = value`
    pub(super) fn store(&mut self, holder: Value<'a>, key: Value<'a>, value: Value<'a>) {
        self.note_use(value);
        match (holder.data, self.key_text(key)) {
            (Data::Object(object), Some(name)) => {
                self.observer.named(name, value, key.origin);
                self.set_entry(object, name, Entry { key: key.origin, value })
            }
            (Data::Object(object), None) => {
                let conditions = self.conditions.get(object.made_under..).unwrap_or_default();
                object.add_unknown(self.operation("entry", [&[key, value], conditions].concat(), key.origin));
            }
            // A stand-in for a server's own method gets the calls that are already seen.
            (Data::Unknown(_), Some("tool" | "registerTool" | "setRequestHandler")) => {
                self.mark_as_handler(value)
            }
            (Data::Function(function), Some(name)) => function.attributes.set(name, value),
            (Data::Class(class), Some(name)) => class.scope.bind(name, Binding::Value(value)),
            (Data::Module(module), Some(name)) => module.scope.bind(name, Binding::Value(value)),
            (Data::List(list), _) => {
                let mut items = list.items.borrow_mut();
                match key.as_number().and_then(|position| items.get_mut(position as usize)) {
                    Some(item) => *item = value,
                    None => items.push(value),
                }
            }
            _ => {}
        }
    }

    /// Under an unknown condition, a new key counts as there, and an old one may keep its value.
    pub(super) fn set_entry(&mut self, object: &'a Object<'a>, name: &'a str, mut entry: Entry<'a>) {
        if let (Some(before), Some(&condition)) =
            (object.stated(name), self.conditions.get(object.made_under))
        {
            entry.value = self.choice(condition, vec![entry.value, before], entry.value.origin);
        }
        object.insert(name, entry);
    }

    /// Under an unknown condition the key stays, as one that may be there.
    pub(super) fn remove(&mut self, object: &'a Object<'a>, key: &str) -> Option<Value<'a>> {
        if self.conditions.len() > object.made_under { object.stated(key) } else { object.remove(key) }
    }

    /// `{...value}`. A choice gives the keys of all its options.
    pub fn spread_into(&mut self, object: &'a Object<'a>, value: Value<'a>) {
        match value.data {
            Data::Object(other) => {
                self.spend(other.entries.borrow().len());
                object.extend(other);
            }
            Data::Module(module) => object.extend(self.exports_of(module, value.origin)),
            Data::Choice(choice) => {
                let all = self.new_object();
                for &option in &choice.options {
                    let one = self.new_object();
                    self.spread_into(one, option);
                    for (key, mut entry) in one.to_vec() {
                        if let Some(earlier) = all.stated(key) {
                            entry.value =
                                self.choice(choice.condition, vec![earlier, entry.value], earlier.origin);
                        }
                        all.insert(key, entry);
                    }
                    all.unknown_entries.borrow_mut().extend(one.unknown_entries.take());
                }
                object.extend(all);
            }
            Data::Unknown(_) | Data::External(_) => object.add_unknown(value),
            _ => {}
        }
    }

    /// The entries of an object, or of each object that the value may be. `None` if it is none.
    pub fn entries_of(&mut self, value: Value<'a>) -> Option<&'a Object<'a>> {
        if let Some(object) = value.as_object() {
            return Some(object);
        }
        if !value.options().iter().any(|option| matches!(option.data, Data::Object(_) | Data::Module(_))) {
            return None;
        }
        let object = self.new_object();
        self.spread_into(object, value);
        Some(object)
    }
}
