//! The functions of each language's standard library that code uses to put tools together.

use super::attributes::{PROXY, WRAPPED};
use super::calls::PARTIAL;
use super::collections::View;
use super::strings::{clean_docstring, dedent};
use super::value::{Arguments, BUILTINS, Data, Function, TermKind, Value};
use super::{At, Evaluator};
use crate::code::ast::CONSTRUCTOR;
use crate::files::Language;

impl<'a> Evaluator<'a> {
    pub(super) fn call_builtin_method(
        &mut self,
        receiver: Value<'a>,
        name: &str,
        arguments: &Arguments<'a>,
        language: Language,
        at: At<'a>,
    ) -> Option<Value<'a>> {
        match receiver.data {
            Data::Text(_) => self.call_string_method(receiver, name, arguments, language, at),
            Data::List(_) => self.call_list_method(receiver, name, arguments, language, at),
            Data::Object(object) => {
                let is_dict = match object.class {
                    None => language == Language::Python,
                    Some(class) => class.external_name() == Some("Map"),
                };
                if is_dict {
                    return self.call_dict_method(receiver, name, arguments, at);
                }
                let is_dump = matches!(name, "model_dump" | "model_copy" | "dict") && object.class.is_some();
                is_dump.then(|| receiver.with(Data::Object(self.copy_of(object))))
            }
            Data::Function(function) if language == Language::TypeScript => match name {
                "bind" => Some(receiver.with(Data::Function(self.bound(function, arguments.at(0)?)))),
                "call" => {
                    let rest = Arguments::of(arguments.positional.get(1..)?.to_vec());
                    Some(self.call_function(self.bound(function, arguments.at(0)?), rest, at))
                }
                _ => None,
            },
            Data::Unknown(term) => match (&term.kind, name) {
                (TermKind::Template(_), "strip" | "trim" | "lstrip" | "rstrip") => Some(receiver),
                // A library's method stays that of its object.
                (TermKind::Attribute(..), "bind")
                    if language == Language::TypeScript && arguments.positional.len() == 1 =>
                {
                    Some(receiver)
                }
                (TermKind::Attribute(..), "call")
                    if language == Language::TypeScript && arguments.positional.len() > 2 =>
                {
                    Some(self.call(receiver, Arguments::of(arguments.positional[1..].to_vec()), at))
                }
                // The callback may register tools.
                (_, "forEach") if language == Language::TypeScript => {
                    Some(self.visit(receiver, name, arguments.at(0)?, at))
                }
                _ => None,
            },
            _ => None,
        }
    }

    pub(super) fn call_builtin(
        &mut self,
        callee: Value<'a>,
        arguments: &Arguments<'a>,
        at: At<'a>,
    ) -> Option<Value<'a>> {
        if let Some(TermKind::Attribute(instance, CONSTRUCTOR)) = callee.as_term() {
            self.fill_fields(*instance, arguments);
            return Some(*instance);
        }
        if let Some((external, outer)) = callee.as_external_call()
            && (external.package, external.path) == ("functools", "wraps")
        {
            return self.wrap(arguments.at(0)?, outer.at(0)?);
        }
        if let Some((external, earlier)) = callee.as_external_call()
            && (external.package, external.path) == ("functools", "partial")
        {
            return Some(self.call(earlier.at(0)?, arguments.after_partial(earlier), at));
        }
        let external = callee.as_external()?;
        let first = arguments.at(0);
        match (external.package, external.path) {
            ("json", "load" | "loads") | (BUILTINS, "JSON.parse") => self.parse_json_file(first?, at),
            (BUILTINS, name) => self.call_global(name, callee, arguments, at),
            ("functools", "partial") => self.partial(callee, arguments, at),
            ("functools", "update_wrapper") => self.wrap(first?, arguments.at(1)?),
            ("typing" | "typing_extensions", "cast") => arguments.at(1),
            ("copy", "copy" | "deepcopy") => self.deep_copy(first?),
            ("types", "MappingProxyType") => first,
            ("textwrap", "dedent") | ("inspect", "cleandoc") | ("dedent" | "ts-dedent", _) => {
                let Some(text) = first?.as_text() else { return first };
                let cleaned =
                    if external.package == "inspect" { clean_docstring(text) } else { dedent(text) };
                Some(self.text(&cleaned, first?.origin))
            }
            ("inspect", "getdoc") => Some(self.attribute(first?, "__doc__", at)),
            ("itertools", "chain") => {
                let items = arguments.positional.iter().flat_map(|&part| self.items(part)).collect();
                Some(self.list(items, at))
            }
            _ => None,
        }
    }

    fn wrap(&self, wrapper: Value<'a>, wrapped: Value<'a>) -> Option<Value<'a>> {
        let function = wrapper.as_function()?;
        if let Some(inner) = wrapped.as_function() {
            for (name, entry) in inner.attributes.to_vec() {
                if name != PARTIAL {
                    function.attributes.insert(name, entry);
                }
            }
        }
        function.attributes.set(WRAPPED, wrapped);
        Some(wrapped.with(Data::Function(function)))
    }

    /// `functools.partial` of one of the project's functions is a function too, since it may become a tool.
    fn partial(&self, callee: Value<'a>, arguments: &Arguments<'a>, at: At<'a>) -> Option<Value<'a>> {
        let Data::Function(function) = arguments.at(0)?.data else { return None };
        if function.attributes.has(PARTIAL) {
            return None;
        }
        let attributes = self.copy_of(function.attributes);
        attributes.set(PARTIAL, self.unknown(TermKind::Call(callee, arguments.clone()), at));
        Some(Value {
            data: Data::Function(self.heap.functions.alloc(Function { attributes, ..*function })),
            origin: at,
        })
    }

    pub(super) fn deep_copy(&mut self, value: Value<'a>) -> Option<Value<'a>> {
        self.nested(|evaluator| match value.data {
            Data::Object(object) => {
                let copy = evaluator.copy_of(object);
                for (key, mut entry) in object.to_vec() {
                    entry.value = evaluator.deep_copy(entry.value)?;
                    copy.insert(key, entry);
                }
                Some(value.with(Data::Object(copy)))
            }
            Data::List(_) => {
                let items = value
                    .as_items()?
                    .into_iter()
                    .map(|item| evaluator.deep_copy(item))
                    .collect::<Option<_>>()?;
                Some(evaluator.list(items, value.origin))
            }
            _ => Some(value),
        })?
    }

    /// A function that needs no import, in Python or JavaScript.
    fn call_global(
        &mut self,
        name: &str,
        callee: Value<'a>,
        arguments: &Arguments<'a>,
        at: At<'a>,
    ) -> Option<Value<'a>> {
        let first = arguments.at(0);
        let flag = |holds: bool| Some(Value { data: Data::Bool(holds), origin: at });
        let known = first.filter(|first| !first.is_unknown());
        match name {
            "dict" | "Object.fromEntries" => {
                let result = Value { data: Data::Object(self.dict(arguments, at)), origin: at };
                self.observer.made(self, result);
                Some(result)
            }
            "Map" => {
                let map = self.new_instance(Some(callee));
                map.extend(self.dict(arguments, at));
                Some(Value { data: Data::Object(map), origin: at })
            }
            "list" | "tuple" | "set" | "frozenset" | "sorted" | "reversed" | "Set" | "Array.from"
            | "Promise.all" => {
                let items = first.map(|first| self.items(first)).unwrap_or_default();
                let list = self.list(items, self.computed(at, &arguments.positional));
                match arguments.at(1) {
                    Some(callback) if name == "Array.from" => Some(self.visit(list, "map", callback, at)),
                    _ => Some(list),
                }
            }
            "Object.keys" | "Object.values" | "Object.entries" => {
                let view = match name {
                    "Object.keys" => View::Keys,
                    "Object.values" => View::Values,
                    _ => View::Pairs,
                };
                let object = self.entries_of(first?)?;
                let items = self.view(object, view);
                for &item in &items {
                    self.note_listed(item);
                }
                Some(self.list(items, self.computed(at, &[first?])))
            }
            "Object.assign" => {
                let target = first?.as_object()?;
                for &source in &arguments.positional[1..] {
                    self.spread_into(target, source);
                }
                first
            }
            "Object.freeze" | "Object.seal" | "Promise.resolve" => first,
            // Around a server, its trap may add to each tool. Around a tool, it is taken to wrap the handler.
            "Proxy" if self.observer.is_object(first?) => match arguments.at(1)?.as_object()?.get("get") {
                Some(trap) if first?.is_unknown() => Some(self.operation(PROXY, vec![first?, trap], at)),
                _ => first,
            },
            "Reflect.get" => Some(self.attribute(first?, arguments.at(1)?.as_text()?, at)),
            "structuredClone" => self.deep_copy(first?),
            "enumerate" => {
                let mut pairs = Vec::new();
                for (position, item) in self.items(known?).into_iter().enumerate() {
                    let pair = self.list(vec![item.with(Data::Number(position as f64)), item], item.origin);
                    pairs.push(if item.as_spread().is_some() { item } else { pair });
                }
                Some(self.list(pairs, at))
            }
            "zip" => {
                let (left, right) = (first?.as_items()?, arguments.at(1)?.as_items()?);
                let pairs = left
                    .into_iter()
                    .zip(right)
                    .map(|(left, right)| self.list(vec![left, right], at))
                    .collect();
                Some(self.list(pairs, at))
            }
            "range" => {
                let bounds: Vec<f64> =
                    arguments.positional.iter().map(|bound| bound.as_number()).collect::<Option<_>>()?;
                let (start, end) = match bounds[..] {
                    [end] => (0, end as i64),
                    [start, end] => (start as i64, end as i64),
                    _ => return None,
                };
                /// A longer range is a loop of the program, and no list of tools or values.
                const MAX_RANGE: i64 = 1000;
                let origin = self.computed(at, &arguments.positional);
                let numbers = (start..end).map(|number| Value { data: Data::Number(number as f64), origin });
                (end.saturating_sub(start) <= MAX_RANGE).then(|| self.list(numbers.collect(), origin))
            }
            "map" => Some(self.visit(arguments.at(1)?, "map", first?, at)),
            "len" => self.length(first?),
            "str" | "String" => Some(self.template(
                &[known?],
                if name == "str" { Language::Python } else { Language::TypeScript },
                at,
            )),
            "repr" => Some(self.text(&format!("'{}'", first?.as_text()?), first?.origin)),
            "int" | "float" | "Number" => first.filter(|first| first.as_number().is_some()),
            "bool" | "Boolean" => flag(self.truth(first?)?),
            "isinstance" => flag(self.is_instance(first?, arguments.at(1)?)?),
            "callable" => flag(matches!(known?.data, Data::Function(_) | Data::Class(_) | Data::Choice(_))),
            "Array.isArray" => flag(known?.options().iter().any(|option| option.as_items().is_some())),
            "getattr" | "hasattr" => {
                let (of, attribute) = (first?, arguments.at(1)?.as_text()?);
                let value = self.attribute(of, attribute, at);
                let is_absent = matches!(value.data, Data::Undefined)
                    || (value.is_unknown() && of.as_function().is_some());
                match (name, is_absent) {
                    ("getattr", true) => arguments.at(2),
                    ("getattr", false) => Some(value),
                    _ if value.is_unknown() && !is_absent => None,
                    _ => flag(!is_absent),
                }
            }
            "setattr" => {
                self.store(first?, arguments.at(1)?, arguments.at(2)?);
                first
            }
            _ => None,
        }
    }
}
