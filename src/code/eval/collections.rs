//! Iteration, and the methods of lists and dicts.

use super::value::{Arguments, Data, Entry, List, Object, TermKind, Value};
use super::{At, Evaluator};
use crate::files::Language;

impl<'a> Value<'a> {
    /// For an item of a list that stands for any number of unknown items: the collection that they come from.
    pub fn as_spread(self) -> Option<Value<'a>> {
        match self.as_term()? {
            TermKind::Spread(collection) => Some(*collection),
            _ => None,
        }
    }
}

/// Which part of a dict's entries a view has.
#[derive(Clone, Copy)]
pub(super) enum View {
    Keys,
    Values,
    Pairs,
}

impl<'a> Evaluator<'a> {
    /// What a loop over the value meets. A choice gives the items of all its options.
    pub fn items(&mut self, collection: Value<'a>) -> Vec<Value<'a>> {
        let items = match collection.data {
            Data::Undefined | Data::Null | Data::Bool(_) => Vec::new(),
            Data::List(list) => list.items.borrow().clone(),
            Data::Object(object) if object.class.is_none() => self.view(object, View::Keys),
            // A JavaScript `Map`.
            Data::Object(object) if object.class.and_then(Value::as_external).is_some() => {
                self.view(object, View::Pairs)
            }
            Data::Choice(choice) => {
                let mut seen = rustc_hash::FxHashSet::default();
                let mut items: Vec<Value<'a>> = Vec::new();
                for &option in &choice.options {
                    let earlier = items.len();
                    for item in self.items(option) {
                        self.spend(earlier / 16);
                        let is_new = match item.identity() {
                            Some(identity) => seen.insert(identity),
                            None => !items[..earlier].iter().any(|known| known.is_same(item)),
                        };
                        if is_new {
                            items.push(item);
                        }
                    }
                }
                items
            }
            _ => match collection.as_class().and_then(|class| self.enum_values(class)) {
                Some(values) => values,
                None => vec![self.unknown(TermKind::Spread(collection), collection.origin)],
            },
        };
        self.spend(items.len());
        items
    }

    /// Runs a loop's body for one item. For a spread, the item is unknown and the body may not run.
    pub(super) fn with_item<T>(
        &mut self,
        item: Value<'a>,
        body: impl FnOnce(&mut Self, Value<'a>) -> T,
    ) -> T {
        let Some(collection) = item.as_spread() else { return body(self, item) };
        let one = self.operation("item", vec![collection], item.origin);
        self.perhaps(item, |evaluator| body(evaluator, one))
    }

    pub(super) fn view(&mut self, object: &'a Object<'a>, view: View) -> Vec<Value<'a>> {
        let mut items = Vec::new();
        for (key, entry) in object.to_vec() {
            let key = Value { data: Data::Text(key), origin: entry.key };
            items.push(match view {
                View::Keys => key,
                View::Values => entry.value,
                View::Pairs => self.list(vec![key, entry.value], entry.key),
            });
        }
        let unknown = object.unknown_entries.borrow().clone();
        items.extend(unknown.into_iter().map(|rest| self.unknown(TermKind::Spread(rest), rest.origin)));
        items
    }

    /// `None` if it is unknown.
    pub(super) fn length(&self, value: Value<'a>) -> Option<Value<'a>> {
        let length = match value.data {
            Data::Text(text) => text.chars().count(),
            Data::List(list) => {
                let items = list.items.borrow();
                self.spend(items.len() / 16);
                let is_certain = list.conditions.borrow().is_empty()
                    && items.iter().all(|item| item.as_spread().is_none());
                is_certain.then_some(items.len())?
            }
            Data::Object(object) if !object.has_unknown_entries() => object.entries.borrow().len(),
            _ => return None,
        };
        Some(value.with(Data::Number(length as f64)))
    }

    pub(super) fn slice(
        &mut self,
        of: Value<'a>,
        start: Option<Value<'a>>,
        end: Option<Value<'a>>,
        at: At<'a>,
    ) -> Value<'a> {
        let operands: Vec<Value<'a>> = [Some(of), start, end].into_iter().flatten().collect();
        let origin = self.computed(at, &operands);
        let bounds = self.length(of).and_then(Value::as_number).and_then(|length| {
            let place = |bound: Option<Value<'a>>, default: f64| {
                let position = bound.map_or(Some(default), Value::as_number)?;
                Some(if position < 0.0 { length + position } else { position }.clamp(0.0, length) as usize)
            };
            Some((place(start, 0.0)?, place(end, length)?))
        });
        match (of.data, bounds) {
            (Data::Text(text), Some((start, end))) => {
                self.text(&text.chars().take(end).skip(start).collect::<String>(), origin)
            }
            (Data::List(_), Some((start, end))) => {
                let items = self.items(of).into_iter().take(end).skip(start).collect();
                self.list(items, origin)
            }
            _ => self.operation("slice of", operands, at),
        }
    }

    fn push(&mut self, list: &'a List<'a>, mut item: Value<'a>) {
        self.note_listed(item);
        let conditions = self.conditions.get(list.made_under..).unwrap_or_default();
        // What a loop over unknown items adds is any number of items.
        if item.is_unknown()
            && item.as_spread().is_none()
            && conditions.iter().any(|condition| condition.as_spread().is_some())
        {
            let mut operands = conditions.to_vec();
            operands.push(item);
            item = self.unknown(TermKind::Spread(self.operation("each", operands, item.origin)), item.origin);
        }
        list.conditions.borrow_mut().extend(conditions);
        list.items.borrow_mut().push(item);
    }

    pub(super) fn call_list_method(
        &mut self,
        receiver: Value<'a>,
        name: &str,
        arguments: &Arguments<'a>,
        language: Language,
        at: At<'a>,
    ) -> Option<Value<'a>> {
        let Data::List(list) = receiver.data else { return None };
        let first = arguments.at(0);
        match name {
            "append" | "push" | "add" | "unshift" => {
                for &item in &arguments.positional {
                    self.push(list, item);
                }
            }
            "insert" => self.push(list, arguments.at(1)?),
            "extend" | "update" => {
                for item in self.items(first?) {
                    self.push(list, item);
                }
            }
            "remove" | "discard" | "delete" if self.conditions.len() <= list.made_under => {
                let unwanted = first?;
                list.items.borrow_mut().retain(|item| !item.is_same(unwanted));
            }
            // Order is no part of a contract.
            "sort" | "reverse" | "toSorted" | "values" => {}
            "copy" => return Some(self.slice(receiver, None, None, at)),
            "slice" => return Some(self.slice(receiver, first, arguments.at(1), at)),
            "includes" | "has" => return Some(receiver.with(Data::Bool(self.contains(receiver, first?)?))),
            "join" => {
                return Some(self.join(
                    first.unwrap_or(receiver.with(Data::Text(","))),
                    receiver,
                    language,
                    at,
                ));
            }
            "concat" => return Some(self.flatten([&[receiver], &arguments.positional[..]].concat(), at)),
            "flat" => {
                let parts = self.items(receiver);
                return Some(self.flatten(parts, at));
            }
            "map" | "flatMap" | "forEach" | "filter" | "find" => {
                return Some(self.visit(receiver, name, first?, at));
            }
            "reduce" => {
                let mut total = arguments.at(1)?;
                for item in self.items(receiver) {
                    let callback = first?;
                    total = self.with_item(item, |evaluator, item| {
                        evaluator.call(callback, Arguments::of(vec![total, item]), at)
                    });
                }
                return Some(total);
            }
            _ => return None,
        }
        Some(receiver)
    }

    fn flatten(&mut self, parts: Vec<Value<'a>>, at: At<'a>) -> Value<'a> {
        let mut items = Vec::new();
        for part in parts {
            let is_list = part.options().iter().any(|option| matches!(option.data, Data::List(_)));
            if is_list { items.extend(self.items(part)) } else { items.push(part) }
        }
        self.list(items, at)
    }

    /// `map`, `flatMap`, `forEach`, `filter` or `find`. An item that a filter may let through is kept.
    pub(super) fn visit(
        &mut self,
        collection: Value<'a>,
        method: &str,
        callback: Value<'a>,
        at: At<'a>,
    ) -> Value<'a> {
        let result = self.list(Vec::new(), self.computed(at, &[collection]));
        let Data::List(list) = result.data else { return result };
        for (position, item) in self.items(collection).into_iter().enumerate() {
            self.with_item(item, |evaluator, item| {
                let arguments = Arguments::of(vec![item, item.with(Data::Number(position as f64))]);
                let answer = evaluator.call(callback, arguments, at);
                match (method, evaluator.truth(answer)) {
                    ("filter" | "find", Some(true)) => evaluator.push(list, item),
                    ("filter" | "find", None) => {
                        evaluator.perhaps(answer, |evaluator| evaluator.push(list, item))
                    }
                    ("filter" | "find" | "forEach", _) => {}
                    _ => evaluator.push(list, answer),
                }
            });
        }
        match method {
            "flatMap" => {
                let parts = self.items(result);
                self.flatten(parts, at)
            }
            "find" => {
                let options = self.items(result);
                self.choice(result, options, at)
            }
            _ => result,
        }
    }

    /// The methods of a Python dict and of a JavaScript `Map`.
    pub(super) fn call_dict_method(
        &mut self,
        receiver: Value<'a>,
        name: &str,
        arguments: &Arguments<'a>,
        at: At<'a>,
    ) -> Option<Value<'a>> {
        let object = receiver.as_object()?;
        let key = arguments.at(0);
        let view = match name {
            "keys" => View::Keys,
            "values" => View::Values,
            "items" | "entries" => View::Pairs,
            "copy" => return Some(receiver.with(Data::Object(self.copy_of(object)))),
            "has" => return Some(receiver.with(Data::Bool(self.contains(receiver, key?)?))),
            "set" => {
                self.store(receiver, key?, arguments.at(1)?);
                return Some(receiver);
            }
            "update" => {
                let added = self.dict(arguments, at);
                for (key, entry) in added.to_vec() {
                    self.set_entry(object, key, entry);
                }
                object.unknown_entries.borrow_mut().extend(added.unknown_entries.take());
                return Some(receiver.with(Data::Null));
            }
            "get" | "pop" | "setdefault" | "delete" => {
                return self.look_up_key(receiver, name, arguments, at);
            }
            "forEach" => {
                for pair in self.view(object, View::Pairs) {
                    let mut pair = pair.as_items().unwrap_or_default();
                    pair.reverse();
                    self.call(key?, Arguments::of(pair), at);
                }
                return Some(receiver.with(Data::Undefined));
            }
            _ => return None,
        };
        let items = self.view(object, view);
        Some(self.list(items, self.computed(at, &[receiver])))
    }

    fn look_up_key(
        &mut self,
        receiver: Value<'a>,
        method: &str,
        arguments: &Arguments<'a>,
        at: At<'a>,
    ) -> Option<Value<'a>> {
        let (object, key) = (receiver.as_object()?, arguments.at(0)?);
        let default = arguments.at(1).unwrap_or(key.with(Data::Null));
        let Some(name) = self.key_text(key) else {
            let any = self.index(receiver, key, Language::Python, at);
            return Some(self.choice(key, vec![any, default], at));
        };
        let found =
            if matches!(method, "pop" | "delete") { self.remove(object, name) } else { object.stated(name) };
        if found.is_none() && method == "setdefault" {
            object.insert(name, Entry { key: key.origin, value: default });
        }
        if found.is_none() && object.has_unknown_entries() {
            let unknown = self.unknown(TermKind::Attribute(receiver, name), at);
            return Some(self.choice(unknown, vec![unknown, default], at));
        }
        found.or(Some(default))
    }

    /// `dict(other, key=value)`, where the first argument may also be a list of pairs.
    pub(super) fn dict(&mut self, arguments: &Arguments<'a>, at: At<'a>) -> &'a Object<'a> {
        let object = self.new_object();
        let result = Value { data: Data::Object(object), origin: at };
        if let Some(source) = arguments.at(0) {
            for pair in source.as_items().unwrap_or_default() {
                match pair.as_items().as_deref() {
                    Some(&[key, value]) => self.store(result, key, value),
                    _ => object.add_unknown(pair),
                }
            }
            self.spread_into(object, source);
        }
        for &(name, entry) in &arguments.keywords {
            object.insert(name, entry);
        }
        object.unknown_entries.borrow_mut().extend(arguments.unknown_keywords);
        object
    }
}
