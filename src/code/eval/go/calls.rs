//! Calls and conversions.

use super::types::GoType;
use crate::code::ast::{Expr, ExprKind};
use crate::code::eval::entry_points::address;
use crate::code::eval::{Arguments, At, Data, Evaluator, Function, Scope, TermKind, Value};
use crate::code::go_forms::GoForm;

/// How the names of the functions start that fill what their arguments point to.
const FILLERS: &[&str] = &["Unmarshal", "Decode", "Parse", "Process", "Load", "Read", "Bind", "Scan"];

impl<'a> Evaluator<'a> {
    pub(super) fn go_call(
        &mut self,
        callee: &'a Expr,
        written: &'a [Expr],
        scope: &'a Scope<'a>,
        at: At<'a>,
    ) -> Value<'a> {
        let result = match &callee.kind {
            ExprKind::Go(GoForm::Select, parts)
                if let [receiver, Expr { kind: ExprKind::Text(name), .. }] = &parts[..] =>
            {
                let receiver = self.eval(receiver, scope);
                let arguments = self.go_arguments(written, scope, at);
                let result = self.for_each_option(receiver, at, |evaluator, receiver| {
                    evaluator.call_selected(receiver, name, &arguments, at)
                });
                let is_decoded =
                    result.is_unknown() && self.fill_arguments(name, result, written, &arguments, scope);
                // Its result is the error.
                if is_decoded { result.with(Data::Null) } else { result }
            }
            _ => {
                let callee = self.eval(callee, scope);
                let arguments = self.go_arguments(written, scope, at);
                self.call_go_value(callee, &arguments, at)
            }
        };
        self.via(result, at)
    }

    fn go_arguments(&mut self, written: &'a [Expr], scope: &'a Scope<'a>, at: At<'a>) -> Vec<Value<'a>> {
        let mut arguments = Vec::new();
        for argument in written {
            let value = self.eval(argument, scope);
            match argument.kind {
                ExprKind::Spread(_) => arguments.extend(self.slice_items(value)),
                _ => arguments.push(value),
            }
        }
        // `f(g())` passes all the results of `g`.
        if let [only] = arguments[..]
            && let Some(results) = self.several_results(only, at)
        {
            return results;
        }
        arguments
    }

    fn call_selected(
        &mut self,
        receiver: Value<'a>,
        name: &'a str,
        arguments: &[Value<'a>],
        at: At<'a>,
    ) -> Value<'a> {
        if let Some(result) = self.call_standard_method(receiver, name, arguments, at) {
            return result;
        }
        let mut callee = self.select(receiver, name, at);
        if callee.is_nullish() {
            // A method from outside the project. Its result depends on all that a schema or a map holds.
            let class = receiver.as_object().and_then(|object| object.class);
            let is_data = class.is_none_or(|class| class.external_name() == Some("Schema"));
            let of = if is_data { self.operation("all of", vec![receiver], at) } else { receiver };
            callee = self.unknown(TermKind::Attribute(of, name), at);
        }
        self.call_go_value(callee, arguments, at)
    }

    pub fn call_go_value(&mut self, callee: Value<'a>, arguments: &[Value<'a>], at: At<'a>) -> Value<'a> {
        if let Data::Choice(_) = callee.data {
            return self.for_each_option(callee, at, |evaluator, option| {
                evaluator.call_go_value(option, arguments, at)
            });
        }
        if let Some(result) = self.call_standard(callee, arguments, at) {
            return result;
        }
        if let &[value] = arguments
            && let Some(converted) = self.convert(callee, value, at)
        {
            return converted;
        }
        let given = Arguments::of(arguments.to_vec());
        let result = match callee.data {
            Data::Function(function) if self.recurses_blindly(function, arguments) => {
                self.unknown(TermKind::Call(callee, given), at)
            }
            Data::Function(function) => {
                let function = self.with_inferred_types(function, arguments, at);
                self.call_function(function, given, at)
            }
            Data::External(_) | Data::Unknown(_) => self.call(callee, given, at),
            _ => self.unknown(TermKind::Call(callee, given), at),
        };
        self.default_of_translation(callee, arguments, result).unwrap_or(result)
    }

    /// A walk over an unknown value would take every branch at every level, and learn nothing.
    fn recurses_blindly(&self, function: &Function<'a>, arguments: &[Value<'a>]) -> bool {
        arguments.iter().all(|argument| argument.is_unknown())
            && self.call_stack.contains(&address(function.code))
    }

    /// `None` unless the callee is a type.
    fn convert(&mut self, callee: Value<'a>, value: Value<'a>, at: At<'a>) -> Option<Value<'a>> {
        match (GoType::of(callee), value.data) {
            (GoType::Unknown, _) => None,
            // Only a name that the project gave it shows that something from outside is a type.
            (GoType::External(_), _) if callee.as_external().is_some() => None,
            (GoType::Pointer(target), Data::Null) => {
                Some(self.unknown(TermKind::Parameter(Some(target)), at))
            }
            (GoType::Scalar(name), Data::Number(number)) if name.contains("int") => {
                Some(value.with(Data::Number(number.trunc())))
            }
            _ => Some(value),
        }
    }

    /// `translate("KEY", "text")` gives its text unless the user has set another, so that text is what is compared.
    fn default_of_translation(
        &mut self,
        callee: Value<'a>,
        arguments: &[Value<'a>],
        result: Value<'a>,
    ) -> Option<Value<'a>> {
        let &[key, default] = arguments else { return None };
        let key = key.as_text()?;
        let is_key = key.contains('_') && !key.contains(char::is_lowercase);
        if !is_key || result.as_text().is_some() || callee.as_external().is_some() {
            return None;
        }
        if let Some(signature) = self.type_of(callee)
            && let GoType::Function(_, results) = GoType::of(signature)
            && !matches!(results.as_items()?[..], [only] if matches!(GoType::of(only), GoType::Scalar("string")))
        {
            return None;
        }
        Some(default)
    }

    /// What a decoder or a flag of the command line is given the address of is no longer its zero value.
    /// Says whether that is JSON which is known.
    fn fill_arguments(
        &mut self,
        name: &str,
        call: Value<'a>,
        written: &'a [Expr],
        arguments: &[Value<'a>],
        scope: &'a Scope<'a>,
    ) -> bool {
        let is_flag = name.ends_with("Var") || name.ends_with("VarP");
        let is_outside = matches!(call.as_term(), Some(TermKind::Call(callee, _)) if callee.is_unknown());
        if !is_outside || !(is_flag || FILLERS.iter().any(|start| name.starts_with(start))) {
            return false;
        }
        let decoded = match call.as_external_call() {
            Some((external, _)) if external.package == "encoding/json" => {
                arguments.first().and_then(|&text| self.decode_json(text))
            }
            _ => None,
        };
        // The call's own term holds the target, which must not come to hold itself.
        let sources = arguments.iter().copied().filter(|argument| argument.as_object().is_none());
        let content = decoded.unwrap_or_else(|| self.operation("filled", sources.collect(), call.origin));
        for (argument, &target) in written.iter().zip(arguments) {
            if let Some(object) = target.as_object() {
                self.fill_struct(object, content);
            } else if let ExprKind::Go(GoForm::Address, operands) = &argument.kind
                && let [place] = &operands[..]
            {
                self.assign_to(place, content, scope);
            }
        }
        decoded.is_some()
    }

    fn assign_to(&mut self, place: &'a Expr, value: Value<'a>, scope: &'a Scope<'a>) {
        match &place.kind {
            ExprKind::Name(name) => self.set_variable(name, value, scope, false),
            ExprKind::Go(GoForm::Select, parts) if let [holder, name] = &parts[..] => {
                let (holder, name) = (self.eval(holder, scope), self.eval(name, scope));
                self.store(holder, name, value);
            }
            _ => {}
        }
    }
}
