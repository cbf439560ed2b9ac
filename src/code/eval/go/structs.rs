//! Composite literals, fields, methods and pointers.

use super::packages::as_package;
use super::types::GoType;
use crate::code::ast::{self, Expr, ExprKind, MemberKind};
use crate::code::eval::entry_points::Pending;
use crate::code::eval::{At, Class, Data, Entry, Evaluator, Function, Object, Scope, TermKind, Value};
use crate::code::go_forms::{GoForm, types};

/// How many embedded structs deep a field or a method is looked for.
const MAX_EMBEDDING: usize = 5;

/// `InputSchema` gives `inputSchema`, which is what JSON usually calls that field.
pub fn lower_first(name: &str) -> String {
    let mut characters = name.chars();
    characters.next().into_iter().flat_map(char::to_lowercase).chain(characters).collect()
}

/// The key and the value of an element of a composite literal.
fn parts_of(element: &Expr) -> (Option<&Expr>, &Expr) {
    match &element.kind {
        ExprKind::Go(GoForm::Keyed, parts) if parts.len() == 2 => (Some(&parts[0]), &parts[1]),
        _ => (None, element),
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn composite(
        &mut self,
        of_type: Value<'a>,
        elements: &'a [Expr],
        scope: &'a Scope<'a>,
        at: At<'a>,
    ) -> Value<'a> {
        let first_key = elements.first().map(|first| parts_of(first).0);
        let not_known = of_type.with(Data::Undefined);
        match (GoType::of(of_type), first_key) {
            // `[]*Tool{{…}}` leaves out the `&`.
            (GoType::Pointer(target), _) => {
                let value = self.composite(GoType::pointed_to(target), elements, scope, at);
                self.address_of(value)
            }
            (GoType::Slice(item) | GoType::Array(item, _), _) => {
                self.slice_literal(item, elements, scope, at)
            }
            (GoType::Map(item), _) => self.map_literal(item, elements, scope, at),
            (GoType::Struct(class), _) => self.struct_literal(class.value(at), elements, scope, at),
            // The elements show what kind of type one from outside the project is.
            (_, Some(None)) => self.slice_literal(not_known, elements, scope, at),
            (_, Some(Some(key))) if !matches!(key.kind, ExprKind::Name(_)) => {
                self.map_literal(not_known, elements, scope, at)
            }
            (GoType::External(external), _) => {
                self.struct_literal(of_type.with(Data::External(external)), elements, scope, at)
            }
            _ => self.struct_literal(self.external("", "", at), elements, scope, at),
        }
    }

    /// An element that is a composite literal may leave out its type.
    fn element(&mut self, written: &'a Expr, of_type: Value<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        if let ExprKind::Go(GoForm::Composite, operands) = &written.kind
            && let [Expr { kind: ExprKind::Undefined, .. }, elements @ ..] = &operands[..]
        {
            let at = self.origin(scope.range(written.span));
            let value = self.nested(|evaluator| evaluator.composite(of_type, elements, scope, at));
            return value.unwrap_or_else(|| self.unevaluated(written, at));
        }
        self.eval(written, scope)
    }

    fn slice_literal(
        &mut self,
        item_type: Value<'a>,
        elements: &'a [Expr],
        scope: &'a Scope<'a>,
        at: At<'a>,
    ) -> Value<'a> {
        let mut items = Vec::new();
        for element in elements {
            let item = self.element(parts_of(element).1, item_type, scope);
            self.note_listed(item);
            items.push(item);
        }
        self.list(items, at)
    }

    fn map_literal(
        &mut self,
        item_type: Value<'a>,
        elements: &'a [Expr],
        scope: &'a Scope<'a>,
        at: At<'a>,
    ) -> Value<'a> {
        let map = self.object(&[], at);
        for element in elements {
            let (Some(key), value) = parts_of(element) else { continue };
            let (key, value) = (self.eval(key, scope), self.element(value, item_type, scope));
            self.note_listed(value);
            self.store(map, key, value);
        }
        self.observer.made(self, map);
        map
    }

    fn struct_literal(
        &mut self,
        class: Value<'a>,
        elements: &'a [Expr],
        scope: &'a Scope<'a>,
        at: At<'a>,
    ) -> Value<'a> {
        let object = self.new_instance(Some(class));
        let members = class.as_class().map_or(&[][..], |class| &class.code.members);
        for (position, element) in elements.iter().enumerate() {
            let (key, written) = parts_of(element);
            let name = match (key.map(|key| &key.kind), members.get(position)) {
                (Some(ExprKind::Name(name)), _) => name,
                (None, Some(member)) => &member.kind.name,
                _ => continue,
            };
            let value = self.eval(written, scope);
            self.note_use(value);
            object.insert(name, Entry { key: self.origin(scope.range(element.span)), value });
        }
        let value = Value { data: Data::Object(object), origin: at };
        self.observer.made(self, value);
        value
    }

    /// A method that no call reaches is run last, on a receiver of which only the type is known.
    pub(super) fn define_method(
        &mut self,
        receiver_type: &'a Expr,
        code: &'a ast::Function,
        scope: &'a Scope<'a>,
        at: At<'a>,
    ) -> Value<'a> {
        let function =
            Function { code, range: at.range, scope, receiver: None, attributes: self.new_object() };
        let function = &*self.heap.functions.alloc(function);
        if function.has_signs() {
            let receiver_type = self.eval(receiver_type, scope);
            let receiver = self.unknown_of_type(receiver_type, at);
            self.pending.push_back(Pending::Function(self.bound(function, receiver)));
        }
        Value { data: Data::Function(function), origin: at }
    }

    /// `of.name`
    pub fn select(&mut self, of: Value<'a>, name: &'a str, at: At<'a>) -> Value<'a> {
        let found = match of.data {
            Data::Choice(_) => {
                return self.for_each_option(of, at, |evaluator, option| evaluator.select(option, name, at));
            }
            Data::External(_) => Some(self.attribute(of, name, at)),
            Data::Object(_) => self.member_of_struct(of, name, MAX_EMBEDDING, at),
            _ => as_package(of).and_then(|folder| self.package_variable(folder, name)),
        };
        found.unwrap_or_else(|| self.unknown(TermKind::Attribute(of, name), self.computed(at, &[of])))
    }

    /// `None` if it is unknown.
    fn member_of_struct(
        &mut self,
        of: Value<'a>,
        name: &'a str,
        depth: usize,
        at: At<'a>,
    ) -> Option<Value<'a>> {
        let object = of.as_object()?;
        if let Some(value) = object.stated(name) {
            return Some(value);
        }
        let Some(class) = object.class.and_then(Value::as_class) else {
            // What was decoded from JSON, or made by a library, has the keys of its JSON.
            if let Some(value) = object.stated(&lower_first(name)) {
                return Some(value);
            }
            return if object.has_unknown_entries() {
                None
            } else {
                Some(Value { data: Data::Null, origin: at })
            };
        };
        if let Some(member) = class.member(name) {
            return self.unset_field(object, class, &member.kind, at);
        }
        if let Some(method) = self.bound_method(of, class, name, at) {
            return Some(method);
        }
        self.promoted_member(of, class, name, depth.checked_sub(1)?, at)
    }

    fn unset_field(
        &mut self,
        object: &'a Object<'a>,
        class: &'a Class<'a>,
        member: &'a ast::Member,
        at: At<'a>,
    ) -> Option<Value<'a>> {
        let of_type = self.type_of_field(class, member)?;
        let value = if object.has_unknown_entries() {
            match GoType::of(GoType::pointed_to(of_type)) {
                GoType::Struct(_) | GoType::External(_) => self.unknown_of_type(of_type, at),
                _ => return None,
            }
        } else {
            self.zero(of_type, at)
        };
        // It is kept, so that what is written into it lasts.
        if matches!(value.data, Data::Object(_) | Data::List(_)) {
            object.set(&member.name, value);
        }
        Some(value)
    }

    pub fn type_of_field(&mut self, class: &'a Class<'a>, member: &'a ast::Member) -> Option<Value<'a>> {
        Some(self.eval(member.annotation.as_ref()?, class.scope.parent?))
    }

    fn bound_method(
        &mut self,
        of: Value<'a>,
        class: &'a Class<'a>,
        name: &str,
        at: At<'a>,
    ) -> Option<Value<'a>> {
        let mut method = self.method_of_type(class.value(at), name)?;
        let type_arguments: Vec<Value<'a>> = class.bases.values().collect();
        if !type_arguments.is_empty() {
            method = self.with_type_arguments(method.as_function()?, &type_arguments, at);
        }
        Some(method.with(Data::Function(self.bound(method.as_function()?, of))))
    }

    /// A field or a method of an embedded struct. One from outside the project is taken to have any name.
    fn promoted_member(
        &mut self,
        of: Value<'a>,
        class: &'a Class<'a>,
        name: &'a str,
        depth: usize,
        at: At<'a>,
    ) -> Option<Value<'a>> {
        let mut from_outside = None;
        for member in class.code.members.iter().filter(|member| member.kind.kind == MemberKind::Embedded) {
            self.spend(1);
            let Some(embedded) = self.member_of_struct(of, &member.kind.name, depth, at) else { continue };
            let is_own = embedded.as_object().and_then(|object| object.class?.as_class()).is_some();
            if is_own && !self.is_exhausted() {
                if let Some(found) = self.member_of_struct(embedded, name, depth, at) {
                    return Some(found);
                }
            } else if from_outside.is_none() || embedded.as_object().is_none_or(|object| object.has(name)) {
                from_outside = Some(embedded);
            }
        }
        let embedded = from_outside?;
        self.nested(|evaluator| evaluator.select(embedded, name, at))
    }

    pub fn address_of(&mut self, value: Value<'a>) -> Value<'a> {
        if value.as_object().is_some() {
            self.go.pointed_to.extend(value.identity());
        }
        value
    }

    pub(super) fn dereference(&mut self, pointer: Value<'a>, at: At<'a>) -> Value<'a> {
        // In `(*T)(nil)`, the parser cannot tell that this is a type.
        if pointer.as_class().is_some() {
            return self.operation(types::POINTER, vec![pointer], at);
        }
        self.for_each_option(pointer, at, Self::declared_copy)
    }

    /// The schemas of libraries are always held by pointers.
    fn is_held_by_value(&self, value: Value<'a>) -> bool {
        let Some(class) = value.as_object().and_then(|object| object.class) else { return false };
        let is_pointed_to = value.identity().is_some_and(|identity| self.go.pointed_to.contains(&identity));
        !is_pointed_to && class.external_name() != Some("Schema")
    }

    pub(super) fn assigned_copy(&mut self, value: Value<'a>) -> Value<'a> {
        if self.is_held_by_value(value) { self.declared_copy(value) } else { value }
    }

    /// A copy that the observer is told of, since a copy of a tool may be made into another tool.
    fn declared_copy(&mut self, value: Value<'a>) -> Value<'a> {
        let copy = self.copy_of_struct(value);
        if !copy.is_same(value) {
            self.observer.made(self, copy);
        }
        copy
    }

    /// The structs inside it are copied too. Its maps, its slices and what it points to are shared.
    pub fn copy_of_struct(&mut self, value: Value<'a>) -> Value<'a> {
        let Some(object) = value.as_object().filter(|object| object.class.is_some()) else { return value };
        let copy = self.copy_of(object);
        for (name, mut entry) in object.to_vec() {
            if self.is_held_by_value(entry.value)
                && let Some(inner) = self.nested(|evaluator| evaluator.copy_of_struct(entry.value))
            {
                entry.value = inner;
                copy.insert(name, entry);
            }
        }
        value.with(Data::Object(copy))
    }

    /// `*pointer = value`. Only a struct, a map or a slice can be changed in its place.
    pub(super) fn store_through(&mut self, pointer: Value<'a>, value: Value<'a>) -> Value<'a> {
        match (pointer.data, value.as_object()) {
            (Data::List(list), _) => {
                let items = self.items(value);
                list.items.replace(items);
            }
            (Data::Object(object), Some(source)) => {
                let entries = source.entries.borrow().clone();
                object.entries.replace(entries);
            }
            (Data::Object(object), None) => object.add_unknown(value),
            _ => {}
        }
        value
    }
}
