//! The prompts, resources and instructions of TypeScript's MCP servers: the SDK, at both levels, and `fastmcp`.

use super::call::Call;
use super::listings::List;
use super::offers::{Frameworks, tool_object};
use super::servers::Server;
use super::typescript_mcp;
use crate::code::eval::{Arguments, Evaluator, Object, Value};
use crate::code::libraries::Schema;
use crate::code::libraries::zod::{self, Conversion};
use crate::primitive::Primitive;

/// Each list of a low-level server, with its request's schema and its method.
const LISTS: [(List, &str, &str); 3] = [
    (List::Prompts, "ListPromptsRequestSchema", "prompts/list"),
    (List::Resources, "ListResourcesRequestSchema", "resources/list"),
    (List::ResourceTemplates, "ListResourceTemplatesRequestSchema", "resources/templates/list"),
];

pub(super) fn call<'a>(
    frameworks: &Frameworks<'a>,
    evaluator: &mut Evaluator<'a>,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    let Some(server) = call.receiver else { return function_call(frameworks, evaluator, call) };
    let given = &call.arguments.positional[..];
    let (primitive, entry) = match (call.name, given) {
        ("setRequestHandler", &[request, .., handler]) => {
            let (list, ..) = LISTS.into_iter().find(|&(_, schema, method)| {
                request.external_name() == Some(schema) || request.as_text() == Some(method)
            })?;
            frameworks.listings.defer_handler(evaluator, list, server, handler);
            return None;
        }
        ("addPrompt" | "addPrompts", &[entries]) => {
            add_to_fastmcp(frameworks, evaluator, Primitive::Prompt, entries, call);
            return None;
        }
        ("addResource" | "addResources" | "addResourceTemplate" | "addResourceTemplates", &[entries]) => {
            add_to_fastmcp(frameworks, evaluator, Primitive::Resource, entries, call);
            return None;
        }
        ("registerPrompt", &[name, config, _]) => {
            (Primitive::Prompt, configured_prompt(evaluator, name, config, call))
        }
        ("prompt", [name, between @ .., _]) if is_short_form(evaluator, server, call) => {
            (Primitive::Prompt, positional_prompt(evaluator, *name, between, call))
        }
        ("registerResource", [name, uri, config @ .., _]) => {
            (Primitive::Resource, resource(evaluator, *name, *uri, config.first().copied(), call))
        }
        ("resource", [name, uri, config @ .., _]) if is_short_form(evaluator, server, call) => {
            (Primitive::Resource, resource(evaluator, *name, *uri, config.first().copied(), call))
        }
        _ => return None,
    };
    evaluator.mark_as_handler(*given.last()?);
    frameworks.listings.add(evaluator, primitive, Some(server), entry, call.at);
    Some(entry)
}

/// Other libraries have a `prompt` or a `resource` too: a question in a terminal, a route of a web server.
fn is_short_form<'a>(evaluator: &Evaluator<'a>, receiver: Value<'a>, call: &Call<'a>) -> bool {
    if Server::of(evaluator, receiver).is_some() {
        return true;
    }
    let (Some(name), Some(handler)) = (call.arguments.at(0), call.arguments.positional.last()) else {
        return false;
    };
    let is_name = name.as_text().is_some_and(|name| !name.contains([' ', '/', '?']));
    receiver.as_external_call().is_none() && is_name && handler.as_function().is_some()
}

fn function_call<'a>(
    frameworks: &Frameworks<'a>,
    evaluator: &mut Evaluator<'a>,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    if call.package() != "fastmcp" && !call.package().starts_with("@modelcontextprotocol/") {
        return None;
    }
    match call.name {
        // Completion adds nothing to what a prompt's argument lists.
        "completable" => return call.arguments.at(0),
        "registerAppTool" => return call_on_server(evaluator, "registerTool", call),
        "registerAppResource" => return call_on_server(evaluator, "registerResource", call),
        "McpServer" | "Server" | "FastMCP" => {}
        _ => return None,
    }
    let info = evaluator.entries_of(call.arguments.at(0)?);
    let options = if call.name == "FastMCP" { call.arguments.at(0) } else { call.arguments.at(1) };
    let text = options.and_then(|options| {
        let options = spread(evaluator, options);
        options.get("instructions").or(first_unknown(options))
    });
    frameworks.listings.add_instructions(evaluator, info.and_then(|info| info.get("name")), text, call.at);
    None
}

/// The helpers of MCP Apps take the server, and then the arguments of its own method.
fn call_on_server<'a>(evaluator: &mut Evaluator<'a>, method: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
    let (&server, rest) = call.arguments.positional.split_first()?;
    let method = evaluator.attribute(server, method, call.at);
    Some(evaluator.call(method, Arguments::of(rest.to_vec()), call.at))
}

/// The entries of the value, with the value itself as an unknown one if it is no known object.
fn spread<'a>(evaluator: &mut Evaluator<'a>, value: Value<'a>) -> &'a Object<'a> {
    let object = evaluator.new_object();
    evaluator.spread_into(object, value);
    object
}

fn first_unknown<'a>(object: &Object<'a>) -> Option<Value<'a>> {
    object.unknown_entries.borrow().first().copied()
}

/// `fastmcp` takes entries with MCP's own keys, and a function `load`.
fn add_to_fastmcp<'a>(
    frameworks: &Frameworks<'a>,
    evaluator: &mut Evaluator<'a>,
    primitive: Primitive,
    entries: Value<'a>,
    call: &Call<'a>,
) {
    let is_server = call.receiver.is_some_and(|receiver| Server::of(evaluator, receiver).is_some());
    let entries = if call.name.ends_with('s') { evaluator.items(entries) } else { vec![entries] };
    for entry in entries {
        let load = evaluator.entries_of(entry).and_then(|entry| entry.get("load"));
        if let Some(load) = load {
            evaluator.mark_as_handler(load);
        }
        if is_server || load.is_some() {
            frameworks.listings.add(evaluator, primitive, call.receiver, entry, call.at);
        }
    }
}

fn configured_prompt<'a>(
    evaluator: &mut Evaluator<'a>,
    name: Value<'a>,
    config: Value<'a>,
    call: &Call<'a>,
) -> Value<'a> {
    let config = spread(evaluator, config);
    let shape = config.get("argsSchema").or(first_unknown(config));
    let entries = [
        ("name", Some(name)),
        ("title", config.get("title")),
        ("description", config.get("description")),
        ("inputSchema", shape.and_then(|shape| arguments_schema(evaluator, shape))),
    ];
    tool_object(evaluator, &entries, call.at)
}

/// `prompt(name, description?, shape?, handler)`. `between` is what stands between the name and the handler.
fn positional_prompt<'a>(
    evaluator: &mut Evaluator<'a>,
    name: Value<'a>,
    between: &[Value<'a>],
    call: &Call<'a>,
) -> Value<'a> {
    let (description, shape) = match *between {
        [] => (None, None),
        [shape] if zod::is_schema(shape) || evaluator.entries_of(shape).is_some() => (None, Some(shape)),
        [description] => (Some(description), None),
        [description, shape, ..] => (Some(description), Some(shape)),
    };
    let input = shape.and_then(|shape| arguments_schema(evaluator, shape));
    tool_object(
        evaluator,
        &[("name", Some(name)), ("description", description), ("inputSchema", input)],
        call.at,
    )
}

/// The SDK lists the description of an argument's outermost schema. In zod 4, `.optional()` makes one that has none.
fn arguments_schema<'a>(evaluator: &mut Evaluator<'a>, shape: Value<'a>) -> Option<Value<'a>> {
    let schema = typescript_mcp::schema(evaluator, shape, Conversion::default())?;
    let (Some(fields), Some(properties)) =
        (shape.as_object(), Schema::at(schema).and_then(Schema::properties))
    else {
        return Some(schema);
    };
    if zod::is_version_3(evaluator, shape) {
        return Some(schema);
    }
    for (name, field) in fields.to_vec() {
        if let Some((_, "optional" | "nullish" | "default", _)) = field.value.as_method_call()
            && let Some(property) = properties.get(name).and_then(Value::as_object)
        {
            property.remove("description");
        }
    }
    Some(schema)
}

/// `uri` is a text or a `ResourceTemplate`.
fn resource<'a>(
    evaluator: &mut Evaluator<'a>,
    name: Value<'a>,
    uri: Value<'a>,
    config: Option<Value<'a>>,
    call: &Call<'a>,
) -> Value<'a> {
    let config = config.and_then(|config| evaluator.entries_of(config));
    let stated = |key: &str| config?.get(key);
    let entries = [
        ("uri", Some(uri)),
        ("name", stated("name").or(Some(name))),
        ("title", stated("title")),
        ("description", stated("description")),
        ("mimeType", stated("mimeType")),
    ];
    tool_object(evaluator, &entries, call.at)
}
