//! Type arguments. A generic wrapper around a handler must pass on the type of the handler's arguments.

use super::types::GoType;
use crate::code::eval::scope::Binding;
use crate::code::eval::{At, Data, Evaluator, Function, Scope, TermKind, Value};

/// The operation that stands for a type parameter whose argument is not known. Its operand is the name.
const TYPE_PARAMETER: &str = "type parameter";

impl<'a> Evaluator<'a> {
    /// `generic[A, B]`. A generic type gives the type.
    pub(super) fn with_type_arguments(
        &mut self,
        generic: &'a Function<'a>,
        arguments: &[Value<'a>],
        at: At<'a>,
    ) -> Value<'a> {
        let scope = self.child_scope(generic.scope);
        for (name, &argument) in generic.code.type_parameters.iter().zip(arguments) {
            scope.bind(name, Binding::Value(argument));
        }
        let function = &*self.heap.functions.alloc(Function { scope, ..*generic });
        if function.code.is_getter {
            return self.call_function(function, Default::default(), at);
        }
        Value { data: Data::Function(function), origin: at }
    }

    /// The function, with the type arguments that a call leaves out taken from the call's arguments.
    pub(super) fn with_inferred_types(
        &mut self,
        function: &'a Function<'a>,
        arguments: &[Value<'a>],
        at: At<'a>,
    ) -> &'a Function<'a> {
        if function.code.type_parameters.is_empty() {
            return function;
        }
        let scope = self.child_scope(function.scope);
        for name in &function.code.type_parameters {
            let is_given = function.scope.parent.is_some() && function.scope.binding(name).is_some();
            if !is_given {
                let open =
                    self.operation(TYPE_PARAMETER, vec![Value { data: Data::Text(name), origin: at }], at);
                scope.bind(name, Binding::Value(open));
            }
        }
        for (parameter, &argument) in function.code.parameters.iter().zip(arguments) {
            if let Some(annotation) = &parameter.kind.annotation
                && let Some(actual) = self.type_of(argument)
            {
                let pattern = self.eval(annotation, scope);
                self.match_types(pattern, actual, scope);
            }
        }
        self.heap.functions.alloc(Function { scope, ..*function })
    }

    /// Binds each open type parameter in `pattern` to the type that `actual` has in its place.
    fn match_types(&mut self, pattern: Value<'a>, actual: Value<'a>, scope: &'a Scope<'a>) {
        if let Some(TermKind::Operation(TYPE_PARAMETER, operands)) = pattern.as_term() {
            if let Some(name) = operands[0].as_text()
                && scope.binding(name).is_some()
            {
                scope.bind(name, Binding::Value(actual));
            }
            return;
        }
        for (pattern, actual) in corresponding_parts(pattern, actual) {
            self.nested(|evaluator| evaluator.match_types(pattern, actual, scope));
        }
    }
}

fn items(list: Value<'_>) -> Vec<Value<'_>> {
    list.as_items().unwrap_or_default()
}

fn corresponding_parts<'a>(pattern: Value<'a>, actual: Value<'a>) -> Vec<(Value<'a>, Value<'a>)> {
    if let Some(TermKind::Index(_, arguments)) = pattern.as_term() {
        return items(*arguments).into_iter().zip(external_type_arguments(actual)).collect();
    }
    match (GoType::of(pattern), GoType::of(actual)) {
        (GoType::Pointer(pattern), GoType::Pointer(actual))
        | (GoType::Slice(pattern), GoType::Slice(actual))
        | (GoType::Map(pattern), GoType::Map(actual)) => vec![(pattern, actual)],
        (GoType::Function(parameters, results), GoType::Function(actual_parameters, actual_results)) => {
            let parameters = items(parameters).into_iter().zip(items(actual_parameters));
            parameters.chain(items(results).into_iter().zip(items(actual_results))).collect()
        }
        (GoType::Struct(pattern), GoType::Struct(actual)) => {
            pattern.bases.values().zip(actual.bases.values()).collect()
        }
        _ => Vec::new(),
    }
}

/// The type arguments that a generic type from outside the project would have. Its definition is not seen, so a
/// function is taken for a handler, `Handler[In, Out]`: its last parameter, and the result before its error.
fn external_type_arguments(actual: Value<'_>) -> Vec<Value<'_>> {
    if let Some(TermKind::Index(_, arguments)) = actual.as_term() {
        return items(*arguments);
    }
    let GoType::Function(parameters, results) = GoType::of(actual) else { return Vec::new() };
    let input = items(parameters).pop();
    let output = items(results).into_iter().rev().nth(1);
    input.into_iter().chain(output).collect()
}
