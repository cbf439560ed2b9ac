//! The agent frameworks of TypeScript: Vercel's AI SDK, LangChain and OpenAI Agents.

use super::call::Call;
use super::offers::{Frameworks, tool_object};
use super::typescript_mcp::schema;
use crate::code::eval::{BUILTINS, Data, Evaluator, Value};
use crate::code::libraries::Schema;
use crate::code::libraries::strict::make_strict;
use crate::code::libraries::zod::{self, Conversion};

const TOOL_MAKERS: &[&str] = &[
    "tool",
    "dynamicTool",
    "createTool",
    "DynamicStructuredTool",
    "DynamicTool",
    "zodFunction",
    "betaZodTool",
];

pub(super) fn call<'a>(
    frameworks: &Frameworks<'a>,
    evaluator: &mut Evaluator<'a>,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    if !TOOL_MAKERS.contains(&call.name) || call.external?.package == BUILTINS {
        return None;
    }
    let package = call.package();
    let is_langchain = package.starts_with("@langchain/") || package.starts_with("langchain");
    let is_openai = package.starts_with("@openai/agents");
    // LangChain's `tool` takes its function first.
    let config = call.arguments.positional.iter().find_map(|&argument| argument.as_object())?;
    let handler = ["execute", "func"].iter().find_map(|key| config.get(key)).or(call.arguments.at(0));
    evaluator.mark_as_handler(handler?);

    let stated = ["inputSchema", "parameters", "schema"].iter().find_map(|key| config.get(key));
    let conversion = Conversion { closes_objects: true, describes_output: is_langchain || is_openai };
    let input = stated.and_then(|stated| schema(evaluator, stated, conversion));
    let mut entries =
        vec![("name", config.get("name").or(config.get("id"))), ("description", config.get("description"))];
    if package == "ai" || package.starts_with("@ai-sdk/") {
        // Its name is its key in `tools`, whatever it says itself.
        entries[0].1 = None;
    }
    if !is_openai {
        entries.push(("inputSchema", input));
        return Some(frameworks.declare(evaluator, tool_object(evaluator, &entries, call.at), None));
    }

    let name = entries[0].1.or_else(|| evaluator.function_attribute(handler?.as_function()?, "name"));
    entries[0].1 = name.map(|name| {
        name.as_text().map_or(name, |text| evaluator.text(&text.replace(['-', ' '], "_"), name.origin))
    });
    let is_strict = config.get("strict").and_then(Value::as_bool) != Some(false);
    if let (true, Some(input)) = (stated.is_some_and(zod::is_schema), input.and_then(Schema::at)) {
        make_strict(evaluator, input, true);
    }
    let at = |data| Some(Value { data, origin: call.at });
    entries.extend([
        ("type", at(Data::Text("function"))),
        ("parameters", input),
        ("strict", at(Data::Bool(is_strict))),
    ]);
    Some(frameworks.declare(evaluator, tool_object(evaluator, &entries, call.at), Some("openai")))
}
