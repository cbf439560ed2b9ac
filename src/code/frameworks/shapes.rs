//! Tools that no framework's call declares: any value with a name, a description and a schema.

use super::call::Call;
use super::go_tools;
use super::offers::{Frameworks, tool_object};
use super::typescript_agents::LANGCHAIN;
use super::typescript_mcp;
use crate::code::eval::{Class, Data, Evaluator, Object, Value};
use crate::code::libraries::pydantic::Types;
use crate::code::libraries::zod::{self, Conversion};

/// Anything with a name and one of these is a tool.
const CERTAIN_KEYS: &[&str] =
    &["inputSchema", "input_schema", "parametersJsonSchema", "parameters_json_schema", "params_json_schema"];
/// These make a tool only beside a description, and only if they hold a schema.
const OTHER_KEYS: &[&str] = &[
    "parameters",
    "schema",
    "args_schema",
    "argsSchema",
    "argsShape",
    "paramsSchema",
    "params",
    "input",
    "args",
    "shape",
];
const HANDLER_KEYS: &[&str] = &["handler", "execute", "run", "func", "callback", "invoke", "_call"];

/// How a provider wants a tool written. It decides whose rules apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Mcp,
    Anthropic,
    /// `{type: "function", function: {…}}`
    OpenAiChat,
    /// `{type: "function", name, parameters}`
    OpenAiResponses,
    /// `{name, description, parameters}`
    Function,
}

/// The parts of a tool that a model is sent.
pub struct Definition<'a> {
    pub layout: Layout,
    pub name: Option<Value<'a>>,
    pub input: Option<Value<'a>>,
    pub output: Option<Value<'a>>,
    /// It has the other parts: `description`, `title`, `annotations` and `strict`.
    pub body: &'a Object<'a>,
}

fn says_function(object: &Object<'_>) -> bool {
    object.get("type").and_then(Value::as_text) == Some("function")
}

/// The object that an entry wraps, or else the entry.
fn body_of<'a>(entry: &'a Object<'a>) -> &'a Object<'a> {
    ["function", "toolSpec"].iter().find_map(|key| entry.get(key)?.as_object()).unwrap_or(entry)
}

/// Some APIs take a schema as JSON text.
fn before_serializing(value: Value<'_>) -> Value<'_> {
    match value.as_external_call() {
        Some((function, arguments)) if matches!(function.name(), "stringify" | "dumps") => {
            arguments.at(0).unwrap_or(value)
        }
        _ => value,
    }
}

fn is_schema<'a>(evaluator: &mut Evaluator<'a>, value: Value<'a>) -> bool {
    let value = before_serializing(value);
    match value.data {
        Data::Object(object) => {
            let type_name = object.get("type").and_then(|name| name.as_text().or(name.external_name()));
            type_name.is_some_and(|name| name.eq_ignore_ascii_case("object")) || zod::is_shape(object)
        }
        Data::Class(class) => Types::new(evaluator).is_model(class),
        _ => zod::is_schema(value),
    }
}

impl<'a> Definition<'a> {
    pub fn of(evaluator: &mut Evaluator<'a>, tool: Value<'a>) -> Option<Self> {
        let tool = if go_tools::is_from_go(tool) { go_tools::as_sent(evaluator, tool) } else { tool };
        let entry = evaluator.entries_of(tool)?;
        let body = body_of(entry);
        let input = CERTAIN_KEYS.iter().chain(OTHER_KEYS).find_map(|&key| Some((key, body.get(key)?)));
        let layout = match input.map(|(key, _)| key) {
            _ if entry.has("function") => Layout::OpenAiChat,
            _ if says_function(entry) => Layout::OpenAiResponses,
            Some("input_schema") if entry.class.is_none() => Layout::Anthropic,
            Some("parameters") => Layout::Function,
            _ => Layout::Mcp,
        };
        let unknown_input = body.unknown_entries.borrow().first().copied();
        let output = body.get("outputSchema").or(body.get("output_schema"));
        let [input, output] = [input.map(|(_, value)| value).or(unknown_input), output]
            .map(|value| json_schema(evaluator, value?));
        Some(Self { layout, name: body.get("name"), input, output, body })
    }
}

fn json_schema<'a>(evaluator: &mut Evaluator<'a>, value: Value<'a>) -> Option<Value<'a>> {
    // Bedrock wraps its schemas.
    let value = value
        .as_object()
        .and_then(|wrapper| wrapper.get("json"))
        .filter(|inner| !zod::is_schema(*inner))
        .unwrap_or(value);
    let value = before_serializing(value);
    if value.as_class().is_some() {
        let mut types = Types::new(evaluator);
        let schema = types.schema(value);
        return Some(types.finish(schema).value());
    }
    if zod::is_schema(value) || value.as_object().is_some_and(zod::is_shape) {
        return typescript_mcp::schema(evaluator, value, Conversion::default());
    }
    Some(value)
}

fn is_tool<'a>(evaluator: &mut Evaluator<'a>, entry: &'a Object<'a>, has_signs: bool) -> bool {
    let body = body_of(entry);
    let Some(name) = body.get("name").and_then(Value::as_text) else { return false };
    if name.is_empty() || name.contains(char::is_whitespace) {
        return false;
    }
    if CERTAIN_KEYS.iter().any(|key| body.has(key)) {
        return true;
    }
    // A call that a model made has a `function` too, with `arguments`.
    if says_function(entry) {
        return body.has("description") || body.has("parameters");
    }
    let has_handler =
        HANDLER_KEYS.iter().any(|key| body.get(key).is_some_and(|handler| handler.as_function().is_some()));
    let Some((key, schema)) = OTHER_KEYS.iter().find_map(|&key| Some((key, body.get(key)?))) else {
        return false;
    };
    // A format for a model's answer has a name, a description and a `schema`, and no handler.
    body.has("description")
        && has_signs
        && (key == "parameters" || has_handler)
        && is_schema(evaluator, schema)
}

fn is_near_tools(evaluator: &Evaluator<'_>, value: Value<'_>) -> bool {
    evaluator.project.has_signs(value.origin.range.file)
}

pub(super) fn literal<'a>(frameworks: &Frameworks<'a>, evaluator: &mut Evaluator<'a>, value: Value<'a>) {
    let Some(entry) = value.as_object() else { return };
    if is_tool(evaluator, entry, is_near_tools(evaluator, value)) {
        for handler in HANDLER_KEYS.iter().filter_map(|key| entry.get(key)) {
            evaluator.mark_as_handler(handler);
        }
        frameworks.declare(evaluator, value, None);
    }
}

/// The tool that an instance of one of the project's classes describes.
pub(super) fn instance<'a>(
    evaluator: &mut Evaluator<'a>,
    instance: Value<'a>,
    class: &'a Class<'a>,
) -> Option<Value<'a>> {
    let (object, lineage) = (instance.as_object()?, evaluator.lineage(class));
    let at = evaluator.origin(class.range);
    let mut entries = Vec::new();
    for &key in ["name", "description", "annotations", "outputSchema"]
        .iter()
        .chain(CERTAIN_KEYS)
        .chain(OTHER_KEYS)
        .chain(HANDLER_KEYS)
    {
        if object.has(key) || lineage.iter().any(|own| own.member(key).is_some()) {
            entries.push((key, Some(evaluator.attribute(instance, key, at))));
        } else if key == "name" {
            return None;
        }
    }
    let tool = tool_object(evaluator, &entries, at);
    let is_named_for_tools = lineage.iter().any(|own| own.code.name.contains("Tool"))
        || evaluator.external_base(class, &["StructuredTool"]).is_some();
    if !is_tool(evaluator, tool.as_object()?, is_named_for_tools) {
        return None;
    }
    if evaluator.external_base(class, &["StructuredTool"]).is_some()
        && let Some(stated) = tool.as_object()?.get("schema")
    {
        tool.as_object()?.set("schema", typescript_mcp::schema(evaluator, stated, LANGCHAIN)?);
    }
    for handler in HANDLER_KEYS.iter().filter_map(|key| tool.as_object()?.get(key)) {
        evaluator.mark_as_handler(handler);
    }
    Some(tool)
}

/// The providers' Python packages have a class for each of their JSON objects: `Tool(name=…)`, `Schema(type=…)`.
pub(super) fn call<'a>(
    frameworks: &Frameworks<'a>,
    evaluator: &mut Evaluator<'a>,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    let is_provider = matches!(
        call.package(),
        "mcp" | "mcp_types" | "fastmcp" | "openai" | "anthropic" | "google" | "vertexai" | "agents"
    );
    let is_record = call.name.starts_with(char::is_uppercase)
        && call.arguments.positional.is_empty()
        && call.decorated.is_none();
    if !is_provider || !is_record {
        return None;
    }
    let record = evaluator.new_instance(Some(call.callee));
    for &(keyword, entry) in &call.arguments.keywords {
        record.insert(keyword, entry);
    }
    record.unknown_entries.borrow_mut().extend(call.arguments.unknown_keywords);
    let value = Value { data: Data::Object(record), origin: call.at };
    literal(frameworks, evaluator, value);
    Some(value)
}
