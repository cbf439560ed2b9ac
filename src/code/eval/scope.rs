//! Variables.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::value::{BUILTINS, Class, Data, Value};
use super::{At, Evaluator};
use crate::code::ast::{self, Expr};
use crate::files::Language;
use crate::text::{FileId, FileRange, Span};

pub struct Scope<'a> {
    pub(super) variables: RefCell<FxHashMap<&'a str, Binding<'a>>>,
    pub parent: Option<&'a Scope<'a>>,
    pub module: &'a ast::Module,
    /// For the scope that holds a class's members.
    pub(super) class: Cell<Option<&'a Class<'a>>>,
    /// How many unknown conditions were open when it was made.
    pub(super) made_under: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Binding<'a> {
    Value(Value<'a>),
    /// The module is loaded when the name is first used.
    Import {
        specifier: &'a str,
        member: Option<&'a str>,
        span: Span,
    },
    /// A member of a class or a name of a Go package, which is evaluated when it is first used.
    Member(&'a Expr),
}

/// A file whose top level has run, or is running.
pub struct LoadedModule<'a> {
    pub scope: &'a Scope<'a>,
    /// Each exported name with its variable.
    pub(super) exports: RefCell<Vec<(&'a str, &'a str)>>,
    /// The specifiers of `import *` and `export *`.
    pub(super) stars: RefCell<Vec<&'a str>>,
}

impl<'a> Scope<'a> {
    pub fn file(&self) -> FileId {
        self.module.source.file
    }

    pub fn language(&self) -> Language {
        self.module.language
    }

    pub fn range(&self, span: Span) -> FileRange {
        self.file().range(span)
    }

    pub(super) fn binding(&self, name: &str) -> Option<Binding<'a>> {
        self.variables.borrow().get(name).copied()
    }

    pub(super) fn bind(&self, name: &'a str, binding: Binding<'a>) {
        self.variables.borrow_mut().insert(name, binding);
    }

    /// This scope and those around it.
    pub(super) fn outwards(&'a self) -> impl Iterator<Item = &'a Scope<'a>> {
        std::iter::successors(Some(self), |scope| scope.parent)
    }
}

/// What a variable was before a branch assigned to it.
pub(super) struct Assignment<'a> {
    pub scope: &'a Scope<'a>,
    pub name: &'a str,
    pub before: Option<Binding<'a>>,
}

impl<'a> Evaluator<'a> {
    pub(super) fn new_scope(&self, parent: Option<&'a Scope<'a>>, module: &'a ast::Module) -> &'a Scope<'a> {
        self.heap.scopes.alloc(Scope {
            variables: RefCell::default(),
            parent,
            module,
            class: Cell::new(None),
            made_under: self.conditions.len(),
        })
    }

    pub(super) fn child_scope(&self, parent: &'a Scope<'a>) -> &'a Scope<'a> {
        self.new_scope(Some(parent), parent.module)
    }

    /// The value of a variable of this very scope.
    pub(super) fn variable(&mut self, scope: &'a Scope<'a>, name: &'a str) -> Option<Value<'a>> {
        let binding = scope.binding(name)?;
        if let Binding::Value(value) = binding {
            return Some(value);
        }
        // While it is evaluated the name is unbound, which ends cycles and lets `name = name` see the outer one.
        scope.variables.borrow_mut().remove(name);
        let value = self.in_isolation(|evaluator| evaluator.resolve(binding, scope));
        scope.bind(name, Binding::Value(value));
        Some(value)
    }

    pub(super) fn resolve(&mut self, binding: Binding<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        match binding {
            Binding::Value(value) => value,
            Binding::Member(expr) => self.eval(expr, scope),
            Binding::Import { specifier, member, span } => {
                let at = self.origin(scope.range(span));
                let value = self.import(scope.module, specifier, member, at);
                self.via(value, at)
            }
        }
    }

    pub fn look_up(&mut self, name: &'a str, from: &'a Scope<'a>, at: At<'a>) -> Value<'a> {
        for scope in from.outwards() {
            // A method does not see its class's members as variables.
            let is_hidden = scope.class.get().is_some() && !std::ptr::eq(scope, from);
            if is_hidden {
                continue;
            }
            if let Some(value) = self.variable(scope, name) {
                return self.via(value, at);
            }
        }
        match self.implicit_variable(from.module, name, at) {
            Some(value) => self.via(value, at),
            None => self.external(BUILTINS, name, at),
        }
    }

    /// With `declares`, in `from` itself; else where the variable is.
    pub(super) fn set_variable(
        &mut self,
        name: &'a str,
        value: Value<'a>,
        from: &'a Scope<'a>,
        declares: bool,
    ) {
        let holder = from.outwards().find(|scope| scope.binding(name).is_some() || scope.parent.is_none());
        let mut scope = if declares { from } else { holder.unwrap_or(from) };
        if !declares && from.language() == Language::Go && scope.binding(name).is_none() {
            scope = self.go_holder(from, name).unwrap_or(scope);
        }
        let mut value = value;
        // A switch that some function sets may have any value by the time that it is read.
        let is_switch = matches!(value.data, Data::Undefined | Data::Null | Data::Bool(_));
        if declares
            && is_switch
            && scope.parent.is_none()
            && scope.module.reassigned.iter().any(|set| **set == *name)
        {
            value = self.operation("variable", vec![value], value.origin);
        }
        if scope.made_under < self.conditions.len() {
            self.assignments.push(Assignment { scope, name, before: scope.binding(name) });
        }
        scope.bind(name, Binding::Value(value));
    }
}
