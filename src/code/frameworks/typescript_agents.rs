//! The agent frameworks of TypeScript: Vercel's AI SDK, LangChain, OpenAI Agents and the providers' helpers.

use super::call::Call;
use super::offers::{Frameworks, tool_object};
use super::typescript_mcp::schema;
use crate::code::eval::{BUILTINS, Data, Evaluator, Object, Value};
use crate::code::libraries::Schema;
use crate::code::libraries::strict::make_strict;
use crate::code::libraries::zod::{self, Closing, Conversion};

const TOOL_MAKERS: &[&str] = &[
    "tool",
    "dynamicTool",
    "createTool",
    "DynamicStructuredTool",
    "DynamicTool",
    "ChainTool",
    "createRetrieverTool",
    "zodFunction",
    "zodResponsesFunction",
    "betaZodTool",
];

pub(super) const LANGCHAIN: Conversion =
    Conversion { closing: Closing::AllInVersion4, describes_output: true };
const VERCEL: Conversion = Conversion { closing: Closing::Plain, describes_output: false };
const OPENAI: Conversion = Conversion { closing: Closing::All, describes_output: false };

fn is_vercel(package: &str) -> bool {
    package == "ai" || package.starts_with("@ai-sdk/")
}

pub(super) fn call<'a>(
    frameworks: &Frameworks<'a>,
    evaluator: &mut Evaluator<'a>,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    let package = call.external?.package;
    if package == BUILTINS {
        return None;
    }
    if !TOOL_MAKERS.contains(&call.name) {
        if is_vercel(package) {
            declare_plain_tools(frameworks, evaluator, call);
        }
        return None;
    }
    if package.starts_with("@anthropic-ai/claude-") {
        return claude_tool(frameworks, evaluator, call);
    }
    // LangChain's `tool` takes its function first.
    let (stated, config) = call.arguments.positional.iter().find_map(|&argument| {
        let config = evaluator.entries_of(argument)?;
        Some((argument, config))
    })?;
    let handler =
        ["execute", "func", "run"].iter().find_map(|key| config.get(key)).or(call.arguments.at(0))?;
    evaluator.mark_as_handler(handler);

    let name = config.get("name").or(config.get("id"));
    let (tool, provider) = if is_vercel(package) {
        // Its name is its key in `tools`, whatever it says itself.
        (plain_tool(evaluator, None, config, VERCEL, call), None)
    } else if package.starts_with("@openai/agents") || package.starts_with("openai/") {
        let name = name.or_else(|| evaluator.function_attribute(handler.as_function()?, "name"));
        (openai_tool(evaluator, name, config, call), Some("openai"))
    } else if package.starts_with("@langchain/") || package.starts_with("langchain") {
        (langchain_tool(evaluator, name, config, call), None)
    } else {
        (plain_tool(evaluator, name, config, VERCEL, call), None)
    };
    Some(frameworks.declare_in_place_of(evaluator, stated, tool, provider))
}

fn stated_input<'a>(config: &Object<'a>) -> Option<Value<'a>> {
    let stated = ["inputSchema", "parameters", "schema"].iter().find_map(|key| config.get(key));
    stated.or(config.unknown_entries.borrow().first().copied())
}

fn plain_tool<'a>(
    evaluator: &mut Evaluator<'a>,
    name: Option<Value<'a>>,
    config: &Object<'a>,
    conversion: Conversion,
    call: &Call<'a>,
) -> Value<'a> {
    let input = stated_input(config).and_then(|stated| schema(evaluator, stated, conversion));
    let entries = [("name", name), ("description", config.get("description")), ("inputSchema", input)];
    tool_object(evaluator, &entries, call.at)
}

/// A tool with no schema takes one string.
fn langchain_tool<'a>(
    evaluator: &mut Evaluator<'a>,
    name: Option<Value<'a>>,
    config: &Object<'a>,
    call: &Call<'a>,
) -> Value<'a> {
    let tool = plain_tool(evaluator, name, config, LANGCHAIN, call);
    if let Some(entries) = tool.as_object()
        && !entries.has("inputSchema")
    {
        let is_retriever = call.name == "createRetrieverTool";
        let key = Value { data: Data::Text(if is_retriever { "query" } else { "input" }), origin: call.at };
        let input = Schema::object(evaluator, call.at).with("additionalProperties", Data::Bool(false));
        input.add_property(key, Schema::of_type(evaluator, "string", call.at), is_retriever);
        entries.set("inputSchema", input.value());
    }
    tool
}

/// Vercel's `tool()` only gives back its argument, so an entry of `tools` may do without it.
fn declare_plain_tools<'a>(frameworks: &Frameworks<'a>, evaluator: &mut Evaluator<'a>, call: &Call<'a>) {
    let Some(options) = call.arguments.at(0).and_then(Value::as_object) else { return };
    let Some(table) = options.get("tools").and_then(|tools| evaluator.entries_of(tools)) else { return };
    for (_, entry) in table.to_vec() {
        let Some(config) = entry.value.as_object() else { continue };
        if config.class.is_some() || !(config.has("inputSchema") || config.has("parameters")) {
            continue;
        }
        if let Some(handler) = config.get("execute") {
            evaluator.mark_as_handler(handler);
        }
        let tool = plain_tool(evaluator, None, config, VERCEL, call);
        frameworks.declare_in_place_of(
            evaluator,
            entry.value,
            Value { origin: entry.value.origin, ..tool },
            None,
        );
    }
}

/// `tool(name, description, shape, handler)` of the Claude Agent SDK, which serves it over MCP.
fn claude_tool<'a>(
    frameworks: &Frameworks<'a>,
    evaluator: &mut Evaluator<'a>,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    let arguments = &call.arguments;
    evaluator.mark_as_handler(arguments.at(3)?);
    let entries = [
        ("name", arguments.at(0)),
        ("description", arguments.at(1)),
        ("inputSchema", schema(evaluator, arguments.at(2)?, Conversion::default())),
        ("annotations", arguments.at(4).and_then(|extras| extras.as_object()?.get("annotations"))),
    ];
    Some(frameworks.declare(evaluator, tool_object(evaluator, &entries, call.at), None))
}

fn openai_tool<'a>(
    evaluator: &mut Evaluator<'a>,
    mut name: Option<Value<'a>>,
    config: &Object<'a>,
    call: &Call<'a>,
) -> Value<'a> {
    let is_agents = call.package().starts_with("@openai/agents");
    if is_agents
        && let Some(stated) = name
        && let Some(text) = stated.as_text()
    {
        name = Some(evaluator.text(&text.replace(['-', ' '], "_"), stated.origin));
    }
    let stated = stated_input(config);
    let input = stated.and_then(|stated| schema(evaluator, stated, OPENAI));
    if stated.is_some_and(zod::is_schema)
        && let Some(input) = input.and_then(Schema::at)
    {
        if is_agents {
            require_keys_with_defaults(evaluator, input);
        }
        make_strict(evaluator, input, is_agents);
    }
    let is_strict = config.get("strict").and_then(Value::as_bool) != Some(false);
    let entries = [
        ("name", name),
        ("description", config.get("description")),
        ("type", Some(Value { data: Data::Text("function"), origin: call.at })),
        ("parameters", input),
        ("strict", Some(Value { data: Data::Bool(is_strict), origin: call.at })),
    ];
    tool_object(evaluator, &entries, call.at)
}

/// OpenAI Agents drops each default. Its key is required, and does not take null as an optional one does.
fn require_keys_with_defaults<'a>(evaluator: &Evaluator<'a>, input: Schema<'a>) {
    for object in input.with_inner_schemas(evaluator) {
        for (name, entry) in object.properties().map(Object::to_vec).unwrap_or_default() {
            if let Some(property) = Schema::at(entry.value)
                && property.keywords.remove("default").is_some()
            {
                object.add_property(Value { data: Data::Text(name), origin: entry.key }, property, true);
            }
        }
    }
}
