//! Code that no evaluated call reached, and that may register tools: it is run last, with unknown arguments.
//!
//! Most programs start their server from a place that is not seen, such as a console script or a web route.

use super::scope::Scope;
use super::value::{Arguments, Class, Data, Function, TermKind, Value};
use super::{At, Evaluator};
use crate::code::ast::{CONSTRUCTOR, ExprKind, ParameterKind, Pattern, Statement};
use crate::text::{FileId, FileRange, Span};

/// Where a run of code starts. Both sides of a comparison name it alike.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum EntryPoint {
    Module(FileId),
    /// A function or a class, by its name.
    Definition(FileId, String),
    /// A branch that known values rule out, or the body of a loop over nothing.
    SkippedCode,
    /// A function that a framework calls.
    Handler,
}

pub(super) enum Pending<'a> {
    Function(&'a Function<'a>),
    Class(&'a Class<'a>),
    /// With the pattern of its loop, if it is the body of one.
    Block(&'a [Statement], &'a Scope<'a>, Option<&'a Pattern>),
}

/// One run from an entry.
pub struct Run {
    pub entry: EntryPoint,
    /// The address of the code that was run without a call.
    pub(super) code: Option<usize>,
}

pub(super) fn address<T: ?Sized>(code: &T) -> usize {
    std::ptr::from_ref(code).cast::<()>() as usize
}

impl Function<'_> {
    pub(super) fn has_signs(&self) -> bool {
        // A decorator's words say nothing of the function under it.
        let start = self.code.name.as_ref().map_or(self.range.span.start, |name| name.span.start);
        self.scope.module.has_signs_in(Span::new(start, self.range.span.end))
    }

    pub(super) fn entry(&self) -> EntryPoint {
        let name = self.code.name.as_ref().map_or("", |name| &name.kind);
        EntryPoint::Definition(self.range.file, name.to_owned())
    }
}

impl<'a> Evaluator<'a> {
    /// Keeps statements that are not run now, if they may register tools.
    pub(super) fn skip(&mut self, block: &'a [Statement], scope: &'a Scope<'a>, item: Option<&'a Pattern>) {
        let (Some(first), Some(last)) = (block.first(), block.last()) else { return };
        let span = Span::new(first.span.start.min(last.span.start), last.span.end.max(first.span.end));
        if scope.module.has_signs_in(span) {
            self.pending.push_back(Pending::Block(block, scope, item));
        }
    }

    /// Says that a function is a tool's handler, or is called by a framework. It is no entry point.
    pub fn mark_as_handler(&mut self, value: Value<'a>) {
        if let Some(function) = value.as_function() {
            self.handlers.extend([function, self.unwrapped(function)].map(|own| address(own.code)));
        }
    }

    /// Whether a call that was evaluated later ran the same code, so that this run was a needless guess.
    pub fn is_superseded(&self, run: usize) -> bool {
        self.runs[run].code.is_some_and(|code| self.called.contains(&code) || self.handlers.contains(&code))
    }

    /// Runs each function, class and branch with signs of tools that has not run. Says whether there was any.
    pub fn run_entry_points(&mut self) -> bool {
        let was_empty = self.pending.is_empty();
        while let Some(pending) = self.pending.pop_front() {
            match pending {
                Pending::Function(function) => self.guess_function(function),
                Pending::Class(class) => self.guess_class(class),
                Pending::Block(block, scope, item) => self.guess_block(block, scope, item),
            }
        }
        !was_empty
    }

    fn guess(
        &mut self,
        code: usize,
        entry: EntryPoint,
        range: FileRange,
        run: impl FnOnce(&mut Self, At<'a>),
    ) {
        if self.called.contains(&code) || self.handlers.contains(&code) || !self.guessed.insert(code) {
            return;
        }
        let (at, was_used) = (self.origin(range), self.used.contains(&entry));
        self.enter(entry.clone(), range, |evaluator| {
            evaluator.runs[evaluator.run].code = Some(code);
            run(evaluator, at);
        });
        // The guess itself is no call.
        self.called.remove(&code);
        if !was_used {
            self.used.remove(&entry);
        }
    }

    fn guess_function(&mut self, function: &'a Function<'a>) {
        self.guess(address(function.code), function.entry(), function.range, |evaluator, at| {
            let arguments = evaluator.unknown_arguments(function);
            evaluator.call_function(function, arguments, at);
        });
    }

    fn guess_class(&mut self, class: &'a Class<'a>) {
        let entry = EntryPoint::Definition(class.range.file, class.code.name.to_string());
        // A base class runs with its subclasses, which have what it lacks.
        if !self.base_classes.contains(&address(class.code)) {
            self.guess(address(class.code), entry, class.range, |evaluator, at| {
                let constructor =
                    evaluator.class_member(class, CONSTRUCTOR).and_then(|member| member.0.as_function());
                let arguments =
                    constructor.map(|found| evaluator.unknown_arguments(found)).unwrap_or_default();
                let instance = evaluator.instantiate(class, arguments, at);
                evaluator.guess_inherited_methods(class, instance, at);
            });
        }
        let at = self.origin(class.range);
        let instance = match self.instances.get(&address(class.code)) {
            Some(&instance) => instance,
            None => self.unknown_instance(class, at),
        };
        for name in methods_with_signs(class) {
            if let Some(method) = self.attribute(instance, name, at).as_function() {
                self.pending.push_back(Pending::Function(method));
            }
        }
    }

    /// A base class often registers the tool that its subclass describes.
    fn guess_inherited_methods(&mut self, class: &'a Class<'a>, instance: Value<'a>, at: At<'a>) {
        for base in self.lineage(class).into_iter().skip(1) {
            for name in methods_with_signs(base) {
                if let Some(method) = self.attribute(instance, name, at).as_function()
                    && !self.handlers.contains(&address(method.code))
                {
                    let arguments = self.unknown_arguments(method);
                    self.call_function(method, arguments, at);
                }
            }
        }
    }

    fn guess_block(&mut self, block: &'a [Statement], outer: &'a Scope<'a>, item: Option<&'a Pattern>) {
        // Only a statement with signs is noted when it runs.
        let Some(first) = block.iter().find(|statement| outer.module.has_signs_in(statement.span)) else {
            return;
        };
        self.guess(address(first), EntryPoint::SkippedCode, outer.range(first.span), |evaluator, at| {
            let scope = evaluator.child_scope(outer);
            if let Some(item) = item {
                let unknown = evaluator.operation("item", Vec::new(), at);
                evaluator.assign(item, unknown, scope, true);
            }
            evaluator.run(block, scope);
        });
    }

    pub fn unknown_arguments(&mut self, function: &'a Function<'a>) -> Arguments<'a> {
        let mut arguments = Arguments::default();
        for parameter in &function.code.parameters {
            let (name, at) =
                (parameter.kind.name().unwrap_or(""), self.origin(function.scope.range(parameter.span)));
            let hint = parameter.kind.annotation.as_ref().map(|hint| self.eval(hint, function.scope));
            let mut value = match hint.map(|hint| hint.data) {
                Some(Data::Class(class)) => self.unknown_instance(class, at),
                _ => self.unknown(TermKind::Parameter(hint), at),
            };
            if let Some(default) = &parameter.kind.default {
                let default = self.eval(default, function.scope);
                value = self.choice(value, vec![value, default], at);
            }
            match parameter.kind.kind {
                ParameterKind::Usual => arguments.positional.push(value),
                ParameterKind::KeywordOnly => {
                    arguments.keywords.push((name, super::Entry { key: at, value }))
                }
                ParameterKind::Rest => arguments.positional.push(self.unknown(TermKind::Spread(value), at)),
                ParameterKind::KeywordRest => arguments.unknown_keywords = Some(value),
            }
        }
        arguments
    }
}

fn methods_with_signs<'a>(class: &'a Class<'a>) -> Vec<&'a str> {
    let mut names = Vec::new();
    for member in &class.code.members {
        let is_method = match member.kind.value.as_ref().map(|value| &value.kind) {
            Some(ExprKind::Function(function)) => !function.is_getter,
            Some(ExprKind::Decorate(..)) => true,
            _ => false,
        };
        if is_method && &*member.kind.name != CONSTRUCTOR && class.scope.module.has_signs_in(member.span) {
            names.push(&*member.kind.name);
        }
    }
    names
}
