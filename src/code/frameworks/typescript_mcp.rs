//! The MCP servers of TypeScript: the official SDK, at both levels, and `fastmcp`.

use super::call::Call;
use super::offers::{Frameworks, tool_object};
use super::servers::{self, Server};
use crate::code::eval::{Evaluator, Object, TermKind, Value};
use crate::code::libraries::Schema;
use crate::code::libraries::zod::{self, Closing, Conversion};

pub(super) fn call<'a>(
    frameworks: &Frameworks<'a>,
    evaluator: &mut Evaluator<'a>,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    let (server, arguments) = (outer_server(call.receiver?), &call.arguments);
    let tool = match call.name {
        "tool" if arguments.positional.len() > 1 || arguments.at(0)?.as_spread().is_some() => {
            positional_tool(evaluator, call)
        }
        "registerTool" | "registerToolTask" if arguments.positional.len() > 1 => {
            let config = evaluator.new_object();
            evaluator.spread_into(config, arguments.at(1)?);
            // VS Code's `lm.registerTool(name, tool)` takes its contract from the manifest.
            if arguments.at(1)?.as_object().is_some_and(|config| config.class.is_some())
                && !config.has("inputSchema")
            {
                return None;
            }
            drop_unlisted_schemas(evaluator, server, config, call);
            configured_tool(evaluator, arguments.at(0), config, "inputSchema", Conversion::default(), call)
        }
        "addTool" => match evaluator.entries_of(arguments.at(0)?) {
            Some(config) => {
                let conversion = Conversion { closing: Closing::All, describes_output: false };
                configured_tool(evaluator, config.get("name"), config, "parameters", conversion, call)
            }
            None => arguments.at(0)?,
        },
        "setRequestHandler" => {
            let (request, handler) = (arguments.at(0)?, *arguments.positional.last()?);
            if request.external_name() == Some("ListToolsRequestSchema")
                || request.as_text() == Some("tools/list")
            {
                frameworks.defer_list_handler(evaluator, server, handler);
            } else {
                evaluator.mark_as_handler(handler);
            }
            return None;
        }
        _ => return None,
    };
    evaluator.mark_as_handler(*arguments.positional.last()?);
    frameworks.register(evaluator, server, tool, call.at);
    Some(tool)
}

/// The server that `server.server` or `server.experimental.tasks` belongs to.
fn outer_server(receiver: Value<'_>) -> Value<'_> {
    let mut holder = receiver;
    while let Some(TermKind::Attribute(outer, "server" | "experimental" | "tasks")) = holder.as_term() {
        holder = *outer;
    }
    if servers::constructor_of(holder).is_some() { holder } else { receiver }
}

/// Version 1 of the SDK lists a schema only if it has a `shape`. Any other leaves the tool with no parameters.
fn drop_unlisted_schemas<'a>(
    evaluator: &mut Evaluator<'a>,
    server: Value<'a>,
    config: &Object<'a>,
    call: &Call<'a>,
) {
    const VERSION_1: &str = "@modelcontextprotocol/sdk";
    let is_version_1 = match Server::of(evaluator, server) {
        Some(server) => server.class.package.starts_with(VERSION_1),
        None => evaluator.project.major_version(call.at.range.file, VERSION_1).is_some(),
    };
    for key in ["inputSchema", "outputSchema"] {
        let Some(stated) = config.get(key) else { continue };
        if !is_version_1 || !zod::is_no_object(evaluator, stated) {
            continue;
        }
        config.remove(key);
        // An empty schema keeps the place of the code, so that a finding can stand there.
        if key == "inputSchema" {
            config.set(key, Schema::object(evaluator, stated.origin).value());
        }
    }
}

/// `tool(name, description?, shape?, annotations?, handler)` tells its arguments apart by their values.
fn positional_tool<'a>(evaluator: &mut Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    let given = &call.arguments.positional;
    let mut rest: Vec<Value<'a>> = given.get(1..given.len() - 1).unwrap_or_default().to_vec();
    let is_object = |evaluator: &mut Evaluator<'a>, value: Value<'a>| {
        zod::is_schema(value) || evaluator.entries_of(value).is_some()
    };
    let description = match rest.first() {
        Some(&first) if !is_object(evaluator, first) => Some(rest.remove(0)),
        _ => None,
    };
    let is_annotations = |object: &Object<'a>| {
        !zod::is_shape(object)
            && object.to_vec().iter().any(|(key, _)| key.ends_with("Hint") || *key == "title")
    };
    let shape = match rest.first() {
        Some(&first) if rest.len() > 1 || !evaluator.entries_of(first).is_some_and(is_annotations) => {
            Some(rest.remove(0))
        }
        _ => None,
    };
    let input = shape.and_then(|shape| schema(evaluator, shape, Conversion::default()));
    let entries = [
        ("name", given.first().copied()),
        ("description", description),
        ("inputSchema", input),
        ("annotations", rest.first().copied()),
    ];
    tool_object(evaluator, &entries, call.at)
}

fn configured_tool<'a>(
    evaluator: &mut Evaluator<'a>,
    name: Option<Value<'a>>,
    config: &'a Object<'a>,
    input_key: &str,
    conversion: Conversion,
    call: &Call<'a>,
) -> Value<'a> {
    if let Some(handler) = config.get("execute") {
        evaluator.mark_as_handler(handler);
    }
    let unknown_input = config.unknown_entries.borrow().first().copied();
    let input =
        config.get(input_key).or(unknown_input).and_then(|input| schema(evaluator, input, conversion));
    let output = config
        .get("outputSchema")
        .and_then(|output| schema(evaluator, output, Conversion { describes_output: true, ..conversion }));
    let entries = [
        ("name", name),
        ("title", config.get("title")),
        ("description", config.get("description")),
        ("inputSchema", input),
        ("outputSchema", output),
        ("annotations", config.get("annotations")),
        ("_meta", config.get("_meta")),
        ("execution", config.get("execution")),
    ];
    tool_object(evaluator, &entries, call.at)
}

/// The JSON Schema of a zod schema, a shape, or a JSON Schema in a wrapper such as `jsonSchema(…)`.
pub(super) fn schema<'a>(
    evaluator: &mut Evaluator<'a>,
    value: Value<'a>,
    conversion: Conversion,
) -> Option<Value<'a>> {
    if value.is_nullish() {
        return None;
    }
    let value = match value.as_external_call() {
        Some((external, arguments))
            if matches!(external.name(), "jsonSchema" | "zodSchema" | "fromJsonSchema") =>
        {
            arguments.at(0)?
        }
        _ => value,
    };
    // A shape with no keys is listed as an open object, in zod 3 too.
    if value.as_object().is_some_and(|shape| shape.to_vec().is_empty() && !shape.has_unknown_entries()) {
        return Some(Schema::object(evaluator, value.origin).value());
    }
    let is_json_schema = |object: &Object<'a>| {
        let has_keyword = ["properties", "$ref", "anyOf", "oneOf", "allOf"].iter().any(|key| object.has(key));
        object.get("type").and_then(Value::as_text).is_some() || (has_keyword && !zod::is_shape(object))
    };
    if !zod::is_schema(value) && evaluator.entries_of(value).is_some_and(is_json_schema) {
        return Some(value);
    }
    Some(zod::convert(evaluator, value, conversion).value())
}
