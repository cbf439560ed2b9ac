//! Statements, and branches under unknown conditions.

use super::Evaluator;
use super::entry_points::address;
use super::scope::{Assignment, Binding, Scope};
use super::value::{Data, Value};
use crate::code::ast::{Expr, ExprKind, Pattern, Statement, StatementKind};

/// A `while` loop is left after this many turns.
const MAX_TURNS: usize = 1000;

/// How a block ends.
#[derive(Clone, Copy)]
pub(super) enum Flow<'a> {
    Next,
    Return(Value<'a>),
    Break,
    Continue,
    /// It threw, or the budget is spent.
    Stop,
}

impl<'a> Evaluator<'a> {
    pub(super) fn run(&mut self, block: &'a [Statement], scope: &'a Scope<'a>) -> Flow<'a> {
        for (position, statement) in block.iter().enumerate() {
            if scope.module.has_signs_in(statement.span) {
                self.called.insert(address(statement));
            }
            let flow = self.nested(|evaluator| evaluator.statement(statement, scope)).unwrap_or(Flow::Stop);
            if !matches!(flow, Flow::Next) {
                self.skip(&block[position + 1..], scope, None);
                return flow;
            }
        }
        Flow::Next
    }

    fn statement(&mut self, statement: &'a Statement, scope: &'a Scope<'a>) -> Flow<'a> {
        match &statement.kind {
            StatementKind::Expr(expr) => _ = self.eval(expr, scope),
            StatementKind::Import { name, specifier, member } => {
                let member = member.as_deref();
                scope.bind(name, Binding::Import { specifier, member, span: statement.span });
                self.announce_import(scope.module, specifier, member);
            }
            StatementKind::ImportType { name, specifier, member } => {
                let member = member.as_deref();
                scope.bind(name, Binding::Import { specifier, member, span: statement.span });
            }
            StatementKind::Define { name, value } => scope.bind(name, Binding::Member(value)),
            StatementKind::Load(specifier) => self.announce_import(scope.module, specifier, None),
            StatementKind::ImportAll(specifier) => {
                if let Some(module) = self.modules.get(&scope.file()) {
                    module.stars.borrow_mut().push(specifier);
                }
                self.announce_import(scope.module, specifier, None);
            }
            StatementKind::Export { name, variable } => {
                if let Some(module) = self.modules.get(&scope.file()) {
                    module.exports.borrow_mut().push((name, variable));
                }
            }
            StatementKind::If { condition, then, otherwise } => {
                let condition = self.eval(condition, scope);
                return self.branch(condition, [then, otherwise], scope);
            }
            StatementKind::For { item, items, body } => return self.for_loop(item, items, body, scope),
            StatementKind::While { condition, body, step } => {
                return self.while_loop(condition, body, step.as_ref(), scope);
            }
            StatementKind::Block(block) => return self.run(block, self.child_scope(scope)),
            StatementKind::Return(value) => return Flow::Return(self.eval(value, scope)),
            StatementKind::Throw => return Flow::Stop,
            StatementKind::Break => return Flow::Break,
            StatementKind::Continue => return Flow::Continue,
        }
        Flow::Next
    }

    fn branch(
        &mut self,
        condition: Value<'a>,
        blocks: [&'a [Statement]; 2],
        scope: &'a Scope<'a>,
    ) -> Flow<'a> {
        if let Some(holds) = self.truth(condition) {
            self.skip(blocks[usize::from(holds)], scope, None);
            return self.run(blocks[usize::from(!holds)], scope);
        }
        let (then, then_set) = self.attempt(condition, |evaluator| evaluator.run(blocks[0], scope));
        let (otherwise, otherwise_set) = self.attempt(condition, |evaluator| evaluator.run(blocks[1], scope));
        let mut outcomes = Vec::new();
        for (flow, set) in [(then, then_set), (otherwise, otherwise_set)] {
            match flow {
                Flow::Return(value) => self.note_early_return(condition, value),
                Flow::Stop => {}
                Flow::Next | Flow::Break | Flow::Continue => outcomes.push(set),
            }
        }
        self.merge(condition, outcomes);
        match (then, otherwise) {
            (Flow::Next, _) | (_, Flow::Next) => Flow::Next,
            (Flow::Break, Flow::Break) => Flow::Break,
            (Flow::Break | Flow::Continue, _) | (_, Flow::Break | Flow::Continue) => Flow::Continue,
            _ => Flow::Stop,
        }
    }

    fn note_early_return(&mut self, condition: Value<'a>, value: Value<'a>) {
        if let Some(returns) = self.early_returns.last_mut() {
            returns.push((condition, value));
        }
    }

    /// Runs code under an unknown condition, and takes its assignments back. Gives the values that they left.
    fn attempt<T>(
        &mut self,
        condition: Value<'a>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> (T, Vec<Outcome<'a>>) {
        let first = self.assignments.len();
        self.conditions.push(condition);
        let result = work(self);
        self.conditions.pop();
        let mut outcomes: Vec<Outcome<'a>> = Vec::new();
        for Assignment { scope, name, before } in self.assignments.split_off(first).into_iter().rev() {
            if scope.made_under > self.conditions.len() {
                continue;
            }
            self.spend(outcomes.len() / 8);
            if let Some(Binding::Value(value)) = scope.binding(name)
                && !outcomes.iter().any(|outcome| outcome.is_for(scope, name))
            {
                outcomes.push(Outcome { scope, name, value });
            }
            match before {
                Some(binding) => scope.bind(name, binding),
                None => _ = scope.variables.borrow_mut().remove(name),
            }
        }
        (result, outcomes)
    }

    /// Runs code that may not run at all.
    pub(super) fn perhaps<T>(&mut self, condition: Value<'a>, work: impl FnOnce(&mut Self) -> T) -> T {
        let (result, outcomes) = self.attempt(condition, work);
        self.merge(condition, vec![outcomes, Vec::new()]);
        result
    }

    /// Gives each variable that a branch set the choice of what the branches leave in it.
    fn merge(&mut self, condition: Value<'a>, branches: Vec<Vec<Outcome<'a>>>) {
        let mut merged: Vec<Outcome<'a>> = Vec::new();
        for &Outcome { scope, name, value } in branches.iter().flatten() {
            if merged.iter().any(|done| done.is_for(scope, name)) {
                continue;
            }
            let mut options = Vec::new();
            for branch in &branches {
                match branch.iter().find(|outcome| outcome.is_for(scope, name)) {
                    Some(outcome) => options.push(outcome.value),
                    None => options.extend(self.variable(scope, name)),
                }
            }
            merged.push(Outcome { scope, name, value: self.choice(condition, options, value.origin) });
        }
        for Outcome { scope, name, value } in merged {
            if scope.made_under < self.conditions.len() {
                self.assignments.push(Assignment { scope, name, before: scope.binding(name) });
            }
            scope.bind(name, Binding::Value(value));
        }
    }

    fn for_loop(
        &mut self,
        item: &'a Pattern,
        items: &'a Expr,
        body: &'a [Statement],
        outer: &'a Scope<'a>,
    ) -> Flow<'a> {
        let collection = self.eval(items, outer);
        let items = self.items(collection);
        if items.is_empty() {
            self.skip(body, outer, Some(item));
        }
        for value in items {
            // Python's loop variable belongs to the function.
            let is_python = outer.language() == crate::files::Language::Python;
            let scope = if is_python { outer } else { self.child_scope(outer) };
            let flow = self.with_item(value, |evaluator, value| {
                evaluator.assign(item, value, scope, true);
                evaluator.run(body, scope)
            });
            match (flow, value.as_spread()) {
                (Flow::Return(returned), Some(_)) => self.note_early_return(value, returned),
                (_, Some(_)) | (Flow::Next | Flow::Continue, None) => {}
                (Flow::Break, None) => break,
                (Flow::Return(_) | Flow::Stop, None) => return flow,
            }
        }
        Flow::Next
    }

    fn while_loop(
        &mut self,
        condition: &'a Expr,
        body: &'a [Statement],
        step: Option<&'a Expr>,
        scope: &'a Scope<'a>,
    ) -> Flow<'a> {
        for turn in 0..MAX_TURNS {
            let value = self.eval(condition, scope);
            // Only a `break` ends `while True`, and its condition is seldom known.
            let is_endless = matches!(condition.kind, ExprKind::Bool(_) | ExprKind::Number(_));
            match self.truth(value) {
                Some(false) if turn == 0 => self.skip(body, scope, None),
                Some(false) => {}
                Some(true) if !is_endless => match self.run(body, scope) {
                    Flow::Next | Flow::Continue => {
                        step.map(|step| self.eval(step, scope));
                        continue;
                    }
                    Flow::Break => {}
                    flow => return flow,
                },
                _ => {
                    if let Flow::Return(returned) =
                        self.perhaps(value, |evaluator| evaluator.run(body, scope))
                    {
                        self.note_early_return(value, returned);
                    }
                }
            }
            break;
        }
        Flow::Next
    }

    pub(super) fn assign(
        &mut self,
        target: &'a Pattern,
        value: Value<'a>,
        scope: &'a Scope<'a>,
        declares: bool,
    ) {
        let at = value.origin;
        match target {
            Pattern::Ignored => {}
            Pattern::Name(name) => self.set_variable(name, value, scope, declares),
            Pattern::Place(place) => self.assign_to_place(place, value, scope),
            Pattern::Rest(inner) => self.assign(inner, value, scope, declares),
            Pattern::WithDefault(inner, default) => {
                let value = self.or_default(value, default, scope);
                self.assign(inner, value, scope, declares);
            }
            Pattern::List(targets) => {
                for (position, target) in targets.iter().enumerate() {
                    let position = Value { data: Data::Number(position as f64), origin: at };
                    let item = match target {
                        Pattern::Rest(_) => self.slice(value, Some(position), None, at),
                        _ => self.index(value, position, scope.language(), at),
                    };
                    self.assign(target, item, scope, declares);
                }
            }
            Pattern::Object(targets) => {
                for (key, target) in targets {
                    let part = match key {
                        Some(key) => self.attribute(value, key, at),
                        None => {
                            let rest = self.new_object();
                            self.spread_into(rest, value);
                            for taken in targets.iter().filter_map(|(key, _)| key.as_deref()) {
                                rest.remove(taken);
                            }
                            value.with(Data::Object(rest))
                        }
                    };
                    self.assign(target, part, scope, declares);
                }
            }
        }
    }

    pub(super) fn or_default(
        &mut self,
        value: Value<'a>,
        default: &'a Expr,
        scope: &'a Scope<'a>,
    ) -> Value<'a> {
        let is_absent = |option: &Value<'a>| matches!(option.data, Data::Undefined);
        let mut options = value.options();
        let is_read = matches!(value.as_term(), Some(super::TermKind::Attribute(..)));
        if !is_read && !options.iter().any(is_absent) {
            return value;
        }
        options.retain(|option| !is_absent(option));
        options.push(self.eval(default, scope));
        self.choice(value, options, value.origin)
    }

    fn assign_to_place(&mut self, place: &'a Expr, value: Value<'a>, scope: &'a Scope<'a>) {
        let at = self.origin(scope.range(place.span));
        let (holder, key) = match &place.kind {
            ExprKind::Attribute(holder, name) => {
                (self.eval(holder, scope), Value { data: Data::Text(name), origin: at })
            }
            ExprKind::Index(holder, key) => (self.eval(holder, scope), self.eval(key, scope)),
            _ => return,
        };
        for holder in holder.options() {
            self.store(holder, key, value);
        }
    }
}

/// What a branch leaves in a variable.
#[derive(Clone, Copy)]
struct Outcome<'a> {
    scope: &'a Scope<'a>,
    name: &'a str,
    value: Value<'a>,
}

impl<'a> Outcome<'a> {
    fn is_for(&self, scope: &'a Scope<'a>, name: &str) -> bool {
        std::ptr::eq(self.scope, scope) && self.name == name
    }
}
