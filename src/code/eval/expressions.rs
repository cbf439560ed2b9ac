//! Expressions.

use super::entry_points::Pending;
use super::scope::Scope;
use super::value::{Arguments, Data, Entry, Function, TermKind, Value};
use super::{At, Evaluator};
use crate::code::ast::{Argument, Expr, ExprKind, Operator, Pattern, Property};

impl<'a> Evaluator<'a> {
    pub fn eval(&mut self, expr: &'a Expr, scope: &'a Scope<'a>) -> Value<'a> {
        let at = self.origin(scope.range(expr.span));
        match self.nested(|evaluator| evaluator.eval_at(expr, scope, at)) {
            Some(value) => value,
            None => self.unevaluated(expr, at),
        }
    }

    fn eval_at(&mut self, expr: &'a Expr, scope: &'a Scope<'a>, at: At<'a>) -> Value<'a> {
        let data = match &expr.kind {
            ExprKind::Undefined => Data::Undefined,
            ExprKind::Null => Data::Null,
            ExprKind::Bool(flag) => Data::Bool(*flag),
            ExprKind::Number(bits) => Data::Number(f64::from_bits(*bits)),
            ExprKind::Text(text) => Data::Text(text),
            ExprKind::Template(parts) => {
                let parts = self.eval_all(parts, scope);
                return self.template(&parts, scope.language(), at);
            }
            ExprKind::Name(name) => return self.look_up(name, scope, at),
            ExprKind::List(items) => {
                let items = self.eval_all(items, scope);
                for &item in &items {
                    self.note_listed(item);
                }
                return self.list(items, at);
            }
            ExprKind::Object(properties) => return self.object_literal(properties, scope, at),
            ExprKind::Spread(inner) => return self.eval(inner, scope),
            ExprKind::Attribute(of, name) => {
                let of = self.eval(of, scope);
                let value = self.attribute(of, name, at);
                return self.via(value, at);
            }
            ExprKind::Index(of, index) => {
                let (of, index) = (self.eval(of, scope), self.eval(index, scope));
                let value = self.index(of, index, scope.language(), at);
                return self.via(value, at);
            }
            ExprKind::Call(callee, arguments) => return self.call_expression(callee, arguments, scope, at),
            ExprKind::Decorate(decorator, target) => {
                let (decorator, target) = (self.eval(decorator, scope), self.eval(target, scope));
                return self.decorate(decorator, target, at);
            }
            ExprKind::Function(code) => {
                let attributes = self.new_object();
                let function = Function { code, range: at.range, scope, receiver: None, attributes };
                let function = &*self.heap.functions.alloc(function);
                // A method is run with an instance of its class.
                if function.has_signs() && scope.class.get().is_none() {
                    self.pending.push_back(Pending::Function(function));
                }
                Data::Function(function)
            }
            ExprKind::Class(code) => return self.define_class(code, scope, at),
            ExprKind::Go(form, operands) => return self.go_form(*form, operands, scope, at),
            ExprKind::Super => return self.super_of(scope, at),
            ExprKind::Require(specifier) => return self.require(scope.module, specifier, at),
            ExprKind::Binary(operator @ (Operator::And | Operator::Or | Operator::OrIfNull), left, right) => {
                return self.logical(*operator, left, right, scope, at);
            }
            ExprKind::Binary(operator, left, right) => {
                let (left, right) = (self.eval(left, scope), self.eval(right, scope));
                return self.binary(*operator, left, right, scope.language(), at);
            }
            ExprKind::Not(operand) => {
                let operand = self.eval(operand, scope);
                return match self.truth(operand) {
                    Some(holds) => Value { data: Data::Bool(!holds), origin: self.computed(at, &[operand]) },
                    None => self.operation("not", vec![operand], at),
                };
            }
            ExprKind::Conditional(parts) => return self.conditional(parts, scope, at),
            ExprKind::Assign { target, value, declares } => {
                let value = self.eval(value, scope);
                if let Pattern::Name(name) = &**target {
                    self.observer.named(name, value, at);
                }
                self.assign(target, value, scope, *declares);
                return value;
            }
            ExprKind::Operation(name, operands) => {
                let operands = self.eval_all(operands, scope);
                return self.named_operation(name, operands, at);
            }
        };
        Value { data, origin: at }
    }

    /// A spread gives its items.
    fn eval_all(&mut self, exprs: &'a [Expr], scope: &'a Scope<'a>) -> Vec<Value<'a>> {
        let mut values = Vec::with_capacity(exprs.len());
        for expr in exprs {
            self.push_items(expr, scope, &mut values);
        }
        values
    }

    fn push_items(&mut self, expr: &'a Expr, scope: &'a Scope<'a>, into: &mut Vec<Value<'a>>) {
        let value = self.eval(expr, scope);
        match expr.kind {
            ExprKind::Spread(_) => into.extend(self.items(value)),
            _ => into.push(value),
        }
    }

    fn object_literal(&mut self, properties: &'a [Property], scope: &'a Scope<'a>, at: At<'a>) -> Value<'a> {
        let object = self.new_object();
        let result = Value { data: Data::Object(object), origin: at };
        for property in properties {
            let key = property.key.as_ref().map(|key| self.eval(key, scope));
            let value = self.eval(&property.value, scope);
            match key {
                Some(key) => self.store(result, key, value),
                None => self.spread_into(object, value),
            }
        }
        self.observer.made(self, result);
        result
    }

    pub(super) fn eval_arguments(&mut self, written: &'a [Argument], scope: &'a Scope<'a>) -> Arguments<'a> {
        let mut arguments = Arguments::default();
        for argument in written {
            match argument {
                Argument::Positional(expr) => self.push_items(expr, scope, &mut arguments.positional),
                Argument::Keyword(name, expr) => {
                    let entry =
                        Entry { key: self.origin(scope.range(name.span)), value: self.eval(expr, scope) };
                    arguments.keywords.push((&name.kind, entry));
                }
                Argument::Keywords(expr) => {
                    let (value, keywords) = (self.eval(expr, scope), self.new_object());
                    self.spread_into(keywords, value);
                    arguments.keywords.extend(keywords.to_vec());
                    if keywords.has_unknown_entries() {
                        let unknown = keywords.unknown_entries.take();
                        arguments.unknown_keywords = Some(self.operation("keywords", unknown, value.origin));
                    }
                }
            }
        }
        arguments
    }

    fn call_expression(
        &mut self,
        callee: &'a Expr,
        written: &'a [Argument],
        scope: &'a Scope<'a>,
        at: At<'a>,
    ) -> Value<'a> {
        let result = match &callee.kind {
            ExprKind::Attribute(receiver, name) => {
                let receiver = self.eval(receiver, scope);
                let arguments = self.eval_arguments(written, scope);
                self.for_each_option(receiver, at, |evaluator, receiver| {
                    evaluator.call_method(receiver, name, arguments.clone(), scope.language(), at)
                })
            }
            _ => {
                let callee = self.eval(callee, scope);
                let arguments = self.eval_arguments(written, scope);
                self.call(callee, arguments, at)
            }
        };
        self.via(result, at)
    }

    /// A decorator whose result is unknown is taken to keep what it decorates, as `functools.wraps` does.
    fn decorate(&mut self, decorator: Value<'a>, target: Value<'a>, at: At<'a>) -> Value<'a> {
        let result = self.call(decorator, Arguments::of(vec![target]), at);
        let mut known = result.options();
        known.retain(|option| !option.is_unknown() && !option.is_nullish());
        if let (Data::Class(class), true) = (target.data, known.is_empty()) {
            class.decorators.borrow_mut().push(decorator);
        }
        known.first().copied().unwrap_or(target)
    }

    fn conditional(&mut self, parts: &'a [Expr; 3], scope: &'a Scope<'a>, at: At<'a>) -> Value<'a> {
        let condition = self.eval(&parts[0], scope);
        if let Some(holds) = self.truth(condition) {
            let value = self.eval(&parts[if holds { 1 } else { 2 }], scope);
            return Value { origin: self.computed(at, &[value, condition]), ..value };
        }
        let options = [&parts[1], &parts[2]]
            .map(|part| self.perhaps(condition, |evaluator| evaluator.eval(part, scope)));
        self.choice(condition, options.into(), at)
    }

    fn logical(
        &mut self,
        operator: Operator,
        left: &'a Expr,
        right: &'a Expr,
        scope: &'a Scope<'a>,
        at: At<'a>,
    ) -> Value<'a> {
        let left = self.eval(left, scope);
        // The options of the left side that may be the result, and whether the right side may be.
        let (mut kept, mut needs_right) = (Vec::new(), false);
        for option in left.options() {
            let is_result = match operator {
                Operator::And => self.truth(option).map(|holds| !holds),
                Operator::Or => self.truth(option),
                _ if option.is_unknown() && !self.observer.is_object(option) => None,
                _ => Some(!option.is_nullish()),
            };
            needs_right |= is_result != Some(true);
            match is_result {
                Some(false) => {}
                // An unknown value that is false adds nothing where it is spread or listed.
                None if operator == Operator::And => kept.push(option.with(Data::Bool(false))),
                _ => kept.push(option),
            }
        }
        if needs_right && kept.is_empty() {
            return self.eval(right, scope);
        }
        if needs_right {
            kept.push(self.perhaps(left, |evaluator| evaluator.eval(right, scope)));
        }
        self.choice(left, kept, at)
    }

    fn named_operation(&mut self, name: &'a str, operands: Vec<Value<'a>>, at: At<'a>) -> Value<'a> {
        match (name, &operands[..]) {
            ("typeof", &[operand]) => {
                let type_name = match operand.data {
                    Data::Undefined => "undefined",
                    Data::Bool(_) => "boolean",
                    Data::Number(_) => "number",
                    Data::Text(_) => "string",
                    Data::Function(_) | Data::Class(_) => "function",
                    Data::Null | Data::List(_) | Data::Object(_) | Data::Module(_) => "object",
                    _ if matches!(operand.as_term(), Some(TermKind::Template(_))) => "string",
                    _ if self.observer.is_object(operand) => "object",
                    _ => return self.operation(name, operands, at),
                };
                return operand.with(Data::Text(type_name));
            }
            ("instanceof", &[value, class]) => {
                if let Some(is) =
                    self.is_instance(value, class).or_else(|| self.observer.is_instance(self, value, class))
                {
                    return value.with(Data::Bool(is));
                }
            }
            ("delete", &[holder, key]) => {
                if let (Some(object), Some(key)) = (holder.as_object(), key.as_text()) {
                    self.remove(object, key);
                }
            }
            ("sequence_expression", &[.., last]) => return last,
            ("void", _) => return Value { data: Data::Undefined, origin: at },
            _ => {}
        }
        self.operation(name, operands, at)
    }
}
