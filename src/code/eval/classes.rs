//! Classes and their instances. A member is evaluated when it is first used.

use std::cell::RefCell;

use super::calls::RECEIVER;
use super::entry_points::{EntryPoint, Pending, address};
use super::scope::{Binding, Scope};
use super::value::{Arguments, Class, Data, Entry, External, Object, TermKind, Value};
use super::{At, Evaluator};
use crate::code::ast::{self, CONSTRUCTOR, ExprKind, MemberKind};

/// The operation that stands for `super`. Its operands are the object and the class of the method.
pub(super) const SUPER: &str = "super";
/// A class has at most this many ancestors in the project.
const MAX_LINEAGE: usize = 64;

impl<'a> Class<'a> {
    pub fn value(&'a self, origin: At<'a>) -> Value<'a> {
        Value { data: Data::Class(self), origin }
    }

    pub fn member(&self, name: &str) -> Option<&'a ast::Spanned<ast::Member>> {
        self.code.members.iter().rev().find(|member| *member.kind.name == *name)
    }

    /// Without type arguments.
    fn direct_bases(&self) -> impl Iterator<Item = Value<'a>> {
        self.bases.positional.iter().map(|&base| match base.as_term() {
            Some(TermKind::Index(generic, _)) => *generic,
            _ => base,
        })
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn define_class(
        &mut self,
        code: &'a ast::Class,
        outer: &'a Scope<'a>,
        at: At<'a>,
    ) -> Value<'a> {
        let bases = self.eval_arguments(&code.bases, outer);
        let scope = self.child_scope(outer);
        let class = &*self.heap.classes.alloc(Class {
            code,
            range: at.range,
            scope,
            bases,
            decorators: RefCell::default(),
        });
        scope.class.set(Some(class));
        for member in code.members.iter().map(|member| &member.kind) {
            if let (Some(value), MemberKind::Shared | MemberKind::Static) = (&member.value, member.kind) {
                scope.bind(&member.name, Binding::Member(value));
            }
        }
        let lineage = self.lineage(class);
        self.base_classes.extend(lineage[1..].iter().map(|base| address(base.code)));
        if lineage.iter().any(|own| own.scope.module.has_signs_in(own.range.span)) {
            self.pending.push_back(Pending::Class(class));
        }
        // A decorator on a method may register it.
        for member in &code.members {
            if let Some(value) = &member.kind.value
                && matches!(value.kind, ExprKind::Decorate(..))
                && scope.module.has_signs_in(member.span)
            {
                self.variable(scope, &member.kind.name);
            }
        }
        class.value(at)
    }

    /// The class and its ancestors in the project, nearest first.
    pub fn lineage(&self, class: &'a Class<'a>) -> Vec<&'a Class<'a>> {
        let (mut lineage, mut open) = (Vec::<&Class<'a>>::new(), vec![class]);
        for _ in 0..MAX_LINEAGE {
            let Some(next) = open.pop() else { break };
            // A base that two classes share comes after both.
            lineage.retain(|known| !std::ptr::eq(*known, next));
            lineage.push(next);
            let bases: Vec<_> = next.direct_bases().filter_map(Value::as_class).collect();
            open.extend(bases.into_iter().rev());
        }
        lineage
    }

    /// The ancestors from outside the project.
    pub fn external_bases(&self, class: &'a Class<'a>) -> Vec<Value<'a>> {
        let bases = self.lineage(class).into_iter().flat_map(Class::direct_bases);
        bases.filter(|base| base.as_class().is_none()).collect()
    }

    pub fn external_base(&self, class: &'a Class<'a>, names: &[&str]) -> Option<&'a External<'a>> {
        let mut bases = self.external_bases(class).into_iter().filter_map(Value::as_external);
        bases.find(|base| names.contains(&base.name()))
    }

    /// A member that the class or an ancestor has for all instances.
    pub fn class_member(&mut self, class: &'a Class<'a>, name: &'a str) -> Option<(Value<'a>, MemberKind)> {
        for own in self.lineage(class) {
            if let Some(value) = self.variable(own.scope, name) {
                return Some((value, own.member(name).map_or(MemberKind::Static, |member| member.kind.kind)));
            }
        }
        None
    }

    pub(super) fn class_attribute(&mut self, class: &'a Class<'a>, name: &'a str, at: At<'a>) -> Value<'a> {
        let of = class.value(at);
        match (self.class_member(class, name), name) {
            (Some((value, MemberKind::Static)), _) => self.bind_member(value, of, at),
            (Some((value, _)), _) => self.enum_value(class, name, value),
            (None, "__name__" | "name") => of.with(Data::Text(&class.code.name)),
            (None, "__doc__") => {
                self.docstring(class.code.docstring.as_ref(), class.scope).unwrap_or(of.with(Data::Null))
            }
            (None, _) => {
                let known = self.observer.attribute(self, of, name, at);
                known.unwrap_or_else(|| self.unknown(TermKind::Attribute(of, name), at))
            }
        }
    }

    pub fn docstring(
        &self,
        docstring: Option<&'a ast::Spanned<Box<str>>>,
        scope: &Scope<'a>,
    ) -> Option<Value<'a>> {
        let docstring = docstring?;
        Some(Value { data: Data::Text(&docstring.kind), origin: self.origin(scope.range(docstring.span)) })
    }

    /// `auto()` is the member's name in a `StrEnum`, and its number in other enums.
    fn enum_value(&self, class: &'a Class<'a>, name: &str, value: Value<'a>) -> Value<'a> {
        if value.external_name() != Some("auto") {
            return value;
        }
        if self.external_base(class, &["StrEnum"]).is_some() {
            return self.text(&name.to_lowercase(), value.origin);
        }
        let position = class.code.members.iter().position(|member| *member.kind.name == *name);
        value.with(Data::Number(position.unwrap_or(0) as f64 + 1.0))
    }

    /// The values of a Python enum. `None` for another class.
    pub fn enum_values(&mut self, class: &'a Class<'a>) -> Option<Vec<Value<'a>>> {
        self.external_base(class, &["Enum", "StrEnum", "IntEnum", "IntFlag", "Flag", "TextChoices"])?;
        let mut values = Vec::new();
        for member in &class.code.members {
            let is_value = member.kind.value.as_ref().is_some_and(|value| {
                !matches!(value.kind, ExprKind::Function(_) | ExprKind::Class(_) | ExprKind::Decorate(..))
            });
            if is_value && !member.kind.name.starts_with('_') {
                let at = self.origin(class.scope.range(member.span));
                let value = self.class_attribute(class, &member.kind.name, at);
                values.push(self.via(value, at));
            }
        }
        Some(values)
    }

    fn bind_member(&mut self, member: Value<'a>, receiver: Value<'a>, at: At<'a>) -> Value<'a> {
        let Data::Function(function) = member.data else { return member };
        let is_static_method = function.code.receiver.is_none() && matches!(receiver.data, Data::Class(_));
        let bound = if is_static_method { function } else { self.bound(function, receiver) };
        if function.code.is_getter {
            return self.call_function(bound, Arguments::default(), at);
        }
        member.with(Data::Function(bound))
    }

    /// A member of one of `classes`, as `instance` has it.
    fn instance_member(
        &mut self,
        instance: Value<'a>,
        classes: &[&'a Class<'a>],
        name: &'a str,
        at: At<'a>,
    ) -> Option<Value<'a>> {
        let object = instance.as_object()?;
        for class in classes {
            let member = class.member(name).map(|member| &member.kind);
            if let Some(ast::Member { kind: MemberKind::Field, value: Some(value), .. }) = member {
                let scope = self.child_scope(class.scope);
                scope.bind("this", Binding::Value(instance));
                // A field that reads itself finds this.
                object.set(name, instance.with(Data::Undefined));
                let value = self.in_isolation(|evaluator| evaluator.eval(value, scope));
                object.set(name, value);
                return Some(value);
            }
            let Some(value) = self.variable(class.scope, name) else { continue };
            let is_static = member.is_some_and(|member| member.kind == MemberKind::Static);
            let receiver = if is_static { object.class? } else { instance };
            return Some(self.bind_member(value, receiver, at));
        }
        None
    }

    pub(super) fn instance_attribute(
        &mut self,
        instance: Value<'a>,
        class: &'a Class<'a>,
        name: &'a str,
        at: At<'a>,
    ) -> Value<'a> {
        if matches!(name, "__class__" | "constructor") {
            return class.value(at);
        }
        let has_unknown_entries = instance.as_object().is_some_and(Object::has_unknown_entries);
        let unknown = self.unknown(TermKind::Attribute(instance, name), at);
        match self.instance_member(instance, &self.lineage(class), name, at) {
            // What the class states is only a default here.
            Some(value) if has_unknown_entries && value.identity().is_none() => {
                self.choice(unknown, vec![unknown, value], at)
            }
            Some(value) => value,
            None if has_unknown_entries || !self.external_bases(class).is_empty() => unknown,
            None => instance.with(Data::Undefined),
        }
    }

    pub(super) fn super_of(&mut self, scope: &'a Scope<'a>, at: At<'a>) -> Value<'a> {
        let receiver = self.look_up(RECEIVER, scope, at);
        let class = scope.outwards().find_map(|outer| outer.class.get());
        self.operation(SUPER, [receiver].into_iter().chain(class.map(|class| class.value(at))).collect(), at)
    }

    pub(super) fn super_attribute(
        &mut self,
        instance: Value<'a>,
        owner: &'a Class<'a>,
        name: &'a str,
        at: At<'a>,
    ) -> Value<'a> {
        let class = instance.as_object().and_then(|object| object.class?.as_class()).unwrap_or(owner);
        let lineage = self.lineage(class);
        let above =
            lineage.iter().position(|own| std::ptr::eq(*own, owner)).map_or(0, |position| position + 1);
        let member = self.instance_member(instance, &lineage[above..], name, at);
        member.unwrap_or_else(|| self.unknown(TermKind::Attribute(instance, name), at))
    }

    /// An instance whose constructor was not seen.
    pub(super) fn unknown_instance(&self, class: &'a Class<'a>, at: At<'a>) -> Value<'a> {
        let object = self.new_instance(Some(class.value(at)));
        object.add_unknown(self.operation("instance", Vec::new(), at));
        Value { data: Data::Object(object), origin: at }
    }

    pub(super) fn instantiate(
        &mut self,
        class: &'a Class<'a>,
        arguments: Arguments<'a>,
        at: At<'a>,
    ) -> Value<'a> {
        if self.enum_values(class).is_some() {
            return arguments.at(0).unwrap_or(class.value(at));
        }
        let object = self.new_instance(Some(class.value(at)));
        let instance = Value { data: Data::Object(object), origin: at };
        // The environment overrides the defaults of pydantic's settings.
        if self.external_base(class, &["BaseSettings"]).is_some() {
            object.add_unknown(self.operation("settings", Vec::new(), at));
        }
        self.called.insert(address(class.code));
        self.used.insert(EntryPoint::Definition(class.range.file, class.code.name.to_string()));
        let constructor = self.instance_member(instance, &self.lineage(class), CONSTRUCTOR, at);
        match constructor.and_then(Value::as_function) {
            Some(constructor) => _ = self.call_function(constructor, arguments, at),
            None => {
                self.fill_fields(instance, &arguments);
                if let Some(hook) = self.instance_member(instance, &self.lineage(class), "__post_init__", at)
                {
                    self.call(hook, Arguments::default(), at);
                }
            }
        }
        for own in self.lineage(class) {
            self.instances.insert(address(own.code), instance);
        }
        self.observer.made(self, instance);
        instance
    }

    /// What a constructor that is not the project's does: that of a dataclass, a model or an external base.
    pub(super) fn fill_fields(&mut self, instance: Value<'a>, arguments: &Arguments<'a>) {
        let Some(object) = instance.as_object() else { return };
        let lineage =
            object.class.and_then(Value::as_class).map(|class| self.lineage(class)).unwrap_or_default();
        let members = lineage.iter().rev().flat_map(|class| &class.code.members);
        let mut fields =
            members.filter(|member| member.kind.annotation.is_some()).map(|member| &*member.kind.name);
        for (position, &value) in arguments.positional.iter().enumerate() {
            match (fields.next(), value.as_object()) {
                (Some(field), _) => object.set(field, value),
                (None, Some(options)) => object.extend(options),
                (None, None) if position == 0 && value.as_text().is_some() => object.set("name", value),
                (None, None) => {}
            }
        }
        for &(name, Entry { key, value }) in &arguments.keywords {
            object.insert(name, Entry { key, value });
        }
        object.unknown_entries.borrow_mut().extend(arguments.unknown_keywords);
        for class in lineage {
            self.fill_defaults(object, class);
        }
    }

    /// Gives an instance the defaults that its class states with `field(…)` or `Field(…)`.
    fn fill_defaults(&mut self, object: &'a Object<'a>, class: &'a Class<'a>) {
        for member in class.code.members.iter().map(|member| &member.kind) {
            let is_call = member.value.as_ref().is_some_and(|value| matches!(value.kind, ExprKind::Call(..)));
            if !is_call || member.annotation.is_none() || object.stated(&member.name).is_some() {
                continue;
            }
            let Some((stated, _)) = self.class_member(class, &member.name) else { continue };
            let Some((function, options)) = stated.as_external_call() else { continue };
            if !matches!(function.name(), "field" | "Field" | "PrivateAttr") {
                continue;
            }
            if let Some(factory) = options.keyword("default_factory") {
                let made =
                    self.nested(|evaluator| evaluator.call(factory, Arguments::default(), stated.origin));
                object.set(&member.name, made.unwrap_or(stated));
            } else if let Some(default) = options.stated("default").or(options.at(0))
                // The default of a setting is not its value.
                && !object.has_unknown_entries()
            {
                object.set(&member.name, default);
            }
        }
    }

    /// `None` where that is unknown.
    pub(super) fn is_instance(&self, value: Value<'a>, class: Value<'a>) -> Option<bool> {
        if let Some(classes) = class.as_items() {
            let answers: Vec<_> =
                classes.into_iter().map(|class| self.is_instance_of_one(value, class)).collect();
            return if answers.contains(&Some(true)) {
                Some(true)
            } else {
                answers.into_iter().try_fold(false, |_, is| is)
            };
        }
        self.is_instance_of_one(value, class)
    }

    fn is_instance_of_one(&self, value: Value<'a>, class: Value<'a>) -> Option<bool> {
        let own = value.as_object().and_then(|object| object.class);
        match (value.data, class.data) {
            (Data::Unknown(_) | Data::External(_) | Data::Choice(_), _) => None,
            (_, Data::Class(class)) => {
                let lineage = own.and_then(Value::as_class).map(|own| self.lineage(own)).unwrap_or_default();
                Some(lineage.iter().any(|own| std::ptr::eq(*own, class)))
            }
            (_, Data::External(external)) if own.is_none() => Some(matches!(
                (value.data, external.name()),
                (Data::Text(_), "str")
                    | (Data::Bool(_), "bool")
                    | (Data::Number(_), "int" | "float")
                    | (Data::List(_), "list" | "tuple" | "set" | "Array" | "Sequence")
                    | (Data::Object(_), "dict" | "Mapping" | "Object" | "Map")
                    | (Data::Class(_), "type")
                    | (Data::Function(_), "Callable" | "Function" | "FunctionType")
            )),
            _ => None,
        }
    }
}
