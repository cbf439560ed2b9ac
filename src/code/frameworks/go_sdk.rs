//! The official MCP SDK of Go, which infers a tool's schemas from the types of its handler.

use super::call::Call;
use super::go_tools::{self, OFFICIAL_SDK, function_name, handler_types, type_arguments};
use super::offers::Frameworks;
use crate::code::eval::{At, Data, Evaluator, GoType, Object, Value};
use crate::code::libraries::Schema;
use crate::code::libraries::go::{Library, Reflector};

pub(super) fn call<'a>(
    frameworks: &Frameworks<'a>,
    evaluator: &mut Evaluator<'a>,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    if function_name(call)? != (OFFICIAL_SDK, "AddTool") && !is_wrapper_of_add_tool(call) {
        return None;
    }
    let (server, tool) = (call.arguments.at(0)?, call.arguments.at(1)?);
    let handler = call.arguments.at(2).unwrap_or(tool);
    evaluator.mark_as_handler(handler);
    let [stated_input, stated_output] = type_arguments(call.callee);
    let [input, output] = handler_types(evaluator, handler);
    let input =
        stated_input.or(input).unwrap_or_else(|| evaluator.operation("arguments of", vec![handler], call.at));
    go_tools::register(frameworks, evaluator, call, [server, tool], |evaluator, tool| {
        infer_schemas(evaluator, tool, input, stated_output.or(output), call.at);
    });
    Some(Value { data: Data::Undefined, origin: call.at })
}

/// A function of another module that takes a server, a tool of the SDK and a handler passes them on.
fn is_wrapper_of_add_tool(call: &Call<'_>) -> bool {
    let [_, tool, handler] = call.arguments.positional[..] else { return false };
    tool.as_object().and_then(go_tools::library_of) == Some(OFFICIAL_SDK) && handler.as_function().is_some()
}

/// A schema that the tool states is kept.
fn infer_schemas<'a>(
    evaluator: &mut Evaluator<'a>,
    tool: &'a Object<'a>,
    input: Value<'a>,
    output: Option<Value<'a>>,
    at: At<'a>,
) {
    let is_any = |of_type: Value<'a>| matches!(GoType::of(of_type), GoType::Interface);
    if !tool.has("InputSchema") {
        let schema = if is_any(input) {
            Schema::of_type(evaluator, "object", input.origin).value()
        } else {
            Reflector::new(evaluator, Library::Google, at).root(input)
        };
        tool.set("InputSchema", schema);
    }
    if let Some(output) = output
        && !tool.has("OutputSchema")
        && !is_any(output)
        && output.external_name() != Some("CallToolResult")
    {
        tool.set("OutputSchema", Reflector::new(evaluator, Library::Google, at).root(output));
    }
}
