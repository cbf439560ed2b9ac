//! Calls.

use super::entry_points::{EntryPoint, address};
use super::scope::{Binding, Scope};
use super::statements::Flow;
use super::value::{Arguments, BUILTINS, Data, Function, TermKind, Value};
use super::{At, Evaluator, MAX_HELPER_STEPS};
use crate::code::ast::ParameterKind;
use crate::files::Language;

/// How often a function may be running at once. A recursive helper for nested schemas needs a few levels.
const MAX_RECURSION: usize = 6;
/// The variable of a method's scope that holds its object, whatever the method calls it.
pub(super) const RECEIVER: &str = "%receiver";
/// The attribute of a function that holds the call of `functools.partial` which made it.
pub const PARTIAL: &str = "%partial";

impl<'a> Arguments<'a> {
    /// With those that `functools.partial` was given after its function.
    pub(super) fn after_partial(&self, earlier: &Self) -> Self {
        let mut keywords = earlier.keywords.clone();
        keywords.retain(|(name, _)| self.stated(name).is_none());
        keywords.extend(&self.keywords);
        Self {
            positional: earlier.positional.iter().skip(1).chain(&self.positional).copied().collect(),
            keywords,
            unknown_keywords: self.unknown_keywords.or(earlier.unknown_keywords),
        }
    }
}

impl<'a> Evaluator<'a> {
    pub fn call(&mut self, callee: Value<'a>, arguments: Arguments<'a>, at: At<'a>) -> Value<'a> {
        match callee.data {
            Data::Function(function) => self.call_function(function, arguments, at),
            Data::Class(class) => self.instantiate(class, arguments, at),
            Data::Choice(_) => self.for_each_option(callee, at, |evaluator, option| {
                evaluator.call(option, arguments.clone(), at)
            }),
            Data::Object(object) if object.class.is_some_and(|class| class.as_class().is_some()) => {
                let method = self.attribute(callee, "__call__", at);
                self.nested(|evaluator| evaluator.call(method, arguments, at)).unwrap_or(method)
            }
            _ => self.call_outside(callee, arguments, at),
        }
    }

    fn call_outside(&mut self, callee: Value<'a>, arguments: Arguments<'a>, at: At<'a>) -> Value<'a> {
        let known = self.nested(|evaluator| {
            let built_in = evaluator.call_builtin(callee, &arguments, at);
            built_in.or_else(|| evaluator.observer.call(evaluator, callee, &arguments, at))
        });
        if let Some(result) = known.flatten() {
            return result;
        }
        for argument in arguments.values() {
            self.note_use(argument);
        }
        let mut inputs = vec![callee];
        inputs.extend(arguments.values());
        let origin = self.computed(at, &inputs);
        self.unknown(TermKind::Call(callee, arguments), origin)
    }

    /// A function that is handed on may be called by code that is not seen.
    pub(super) fn note_use(&mut self, value: Value<'a>) {
        if let Data::Function(function) = value.data
            && function.has_signs()
        {
            self.used.insert(function.entry());
        }
    }

    pub(super) fn note_listed(&mut self, value: Value<'a>) {
        self.note_use(value);
        self.observer.listed(value);
    }

    pub(super) fn call_method(
        &mut self,
        receiver: Value<'a>,
        name: &'a str,
        arguments: Arguments<'a>,
        language: Language,
        at: At<'a>,
    ) -> Value<'a> {
        if let Some(result) = self.call_builtin_method(receiver, name, &arguments, language, at) {
            return result;
        }
        let mut method = self.attribute(receiver, name, at);
        if let (Data::Object(_), Data::Function(function), Language::TypeScript) =
            (receiver.data, method.data, language)
        {
            method = method.with(Data::Function(self.bound(function, receiver)));
        }
        if method.is_nullish() {
            // A method of a built-in type that the evaluator does not know.
            method = self.unknown(TermKind::Attribute(receiver, name), at);
        }
        self.call(method, arguments, at)
    }

    pub(super) fn bound(&self, function: &'a Function<'a>, receiver: Value<'a>) -> &'a Function<'a> {
        if function.receiver.is_some() {
            return function;
        }
        self.heap.functions.alloc(Function { receiver: Some(receiver), ..*function })
    }

    pub(super) fn call_function(
        &mut self,
        function: &'a Function<'a>,
        arguments: Arguments<'a>,
        at: At<'a>,
    ) -> Value<'a> {
        let code = address(function.code);
        let has_signs = function.has_signs();
        if has_signs {
            self.called.insert(code);
            self.used.insert(function.entry());
        }
        let outer_limit = self.step_limit;
        // A server's answer to a request for a list is wanted, whatever words its function has.
        let answers_request =
            self.call_stack.is_empty() && self.runs[self.run].entry == super::EntryPoint::Handler;
        let concerns_tools =
            has_signs || answers_request || arguments.values().any(|value| self.observer.is_object(value));
        let own_limit = if concerns_tools {
            self.run_step_limit
        } else {
            outer_limit.min(self.steps.get() + MAX_HELPER_STEPS)
        };
        let mut result = None;
        // A helper that waits for something, or that was too long once, is the application and builds no tool.
        // The answer to `tools/list` is the exception.
        let is_listing = self.runs.get(self.run).is_some_and(|run| run.entry == EntryPoint::Handler);
        let waits = function.code.is_async && !is_listing;
        let is_application = !concerns_tools && (waits || self.too_long.contains(&code));
        let running = self.call_stack.iter().filter(|&&running| running == code).count();
        if !is_application && running < MAX_RECURSION {
            let start = self.steps.get();
            self.step_limit = own_limit;
            self.call_stack.push(code);
            result = self.nested(|evaluator| evaluator.run_function(function, arguments.clone(), at));
            self.call_stack.pop();
            if self.is_exhausted() {
                result = None;
                if self.steps.get() - start >= MAX_HELPER_STEPS {
                    self.too_long.insert(code);
                }
            }
            // Loading a module moves the limit on, by as much as that took.
            self.step_limit = outer_limit + (self.step_limit - own_limit);
        }
        let callee = Value { data: Data::Function(function), origin: self.origin(function.range) };
        result
            .unwrap_or_else(|| self.unknown(TermKind::Call(callee, arguments), self.computed(at, &[callee])))
    }

    fn run_function(
        &mut self,
        function: &'a Function<'a>,
        mut arguments: Arguments<'a>,
        at: At<'a>,
    ) -> Value<'a> {
        if let Some((_, earlier)) = function.attributes.get(PARTIAL).and_then(Value::as_external_call) {
            arguments = arguments.after_partial(earlier);
        }
        let scope = self.child_scope(function.scope);
        let is_python = scope.language() == Language::Python;
        if let Some(name) = &function.code.receiver {
            // Python passes the object first where a method is called on its class.
            let receiver = match function.receiver {
                Some(receiver) => receiver,
                None if is_python && !arguments.positional.is_empty() => arguments.positional.remove(0),
                None => self.external(BUILTINS, name, at),
            };
            scope.bind(name, Binding::Value(receiver));
            scope.bind(RECEIVER, Binding::Value(receiver));
        } else if let (Some(receiver), true) = (function.receiver, is_python) {
            // A decorator's wrapper that stands in for a method.
            arguments.positional.insert(0, receiver);
        }
        self.bind_parameters(function, arguments, scope, at);

        self.early_returns.push(Vec::new());
        let flow = self.run(&function.code.body, scope);
        let early = self.early_returns.pop().unwrap_or_default();
        let mut options: Vec<Value<'a>> = early.iter().map(|(_, value)| *value).collect();
        match flow {
            Flow::Return(value) => options.push(value),
            Flow::Stop if early.is_empty() => {
                let callee = Value { data: Data::Function(function), origin: at };
                return self.operation("throws", vec![callee], at);
            }
            Flow::Stop => {}
            _ => {
                options.push(Value { data: if is_python { Data::Null } else { Data::Undefined }, origin: at })
            }
        }
        if let [only] = options[..] {
            return only;
        }
        let condition =
            self.operation("returns", early.iter().map(|(condition, _)| *condition).collect(), at);
        self.choice(condition, options, at)
    }

    fn bind_parameters(
        &mut self,
        function: &'a Function<'a>,
        arguments: Arguments<'a>,
        scope: &'a Scope<'a>,
        at: At<'a>,
    ) {
        let Arguments { positional, mut keywords, unknown_keywords } = arguments;
        let mut positional = positional.into_iter().peekable();
        for parameter in function.code.parameters.iter().map(|parameter| &parameter.kind) {
            let given = match parameter.kind {
                ParameterKind::Rest => Some(self.list(positional.by_ref().collect(), at)),
                ParameterKind::KeywordRest => {
                    let rest = self.new_object();
                    for (name, entry) in keywords.drain(..) {
                        rest.insert(name, entry);
                    }
                    rest.unknown_entries.borrow_mut().extend(unknown_keywords);
                    Some(Value { data: Data::Object(rest), origin: at })
                }
                ParameterKind::Usual | ParameterKind::KeywordOnly => {
                    let named = keywords.iter().position(|(name, _)| Some(*name) == parameter.name());
                    let unknown_rest =
                        positional.peek().and_then(|next| next.as_spread()).or(unknown_keywords);
                    let is_next = positional.peek().is_some_and(|next| next.as_spread().is_none());
                    match (named, unknown_rest) {
                        (Some(position), _) => Some(keywords.remove(position).1.value),
                        _ if is_next && parameter.kind == ParameterKind::Usual => positional.next(),
                        (None, Some(all)) => {
                            Some(self.unknown(TermKind::Attribute(all, parameter.name().unwrap_or("")), at))
                        }
                        (None, None) => None,
                    }
                }
            };
            // Python refuses a call without a required argument, so a decorator such as click's supplies it.
            let is_supplied = scope.language() == Language::Python && parameter.default.is_none();
            let mut value = match given {
                Some(value) => value,
                None if is_supplied => self.unknown(TermKind::Parameter(None), at),
                None => Value { data: Data::Undefined, origin: at },
            };
            if let Some(default) = &parameter.default
                && (given.is_none() || scope.language() == Language::TypeScript)
            {
                value = self.or_default(value, default, scope);
            }
            self.assign(&parameter.pattern, value, scope, true);
        }
    }
}
