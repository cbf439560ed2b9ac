//! Python's MCP servers: the official `mcp` SDK, at both levels, and `fastmcp`.

use super::call::Call;
use super::offers::{Frameworks, Mount, tool_object};
use super::python_outputs::output_schema;
use super::servers::Server;
use crate::code::eval::{Arguments, Evaluator, External, TermKind, Value};
use crate::code::libraries::Schema;
use crate::code::libraries::signature::{Description, ParameterDocs, Signature, Style};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Library {
    Sdk1,
    /// Version 2 and later.
    Sdk,
    FastMcp2,
    /// Version 3 and later.
    FastMcp,
}

const SDK: Style =
    Style { hidden_types: &["Context", "Resolve"], untyped: Some("str"), shows_rest: true, ..Style::PLAIN };
const FASTMCP_2: Style = Style {
    reads_annotated_text: true,
    closes_models: false,
    hidden_types: &[
        "Context",
        "Depends",
        "CurrentContext",
        "CurrentFastMCP",
        "CurrentAccessToken",
        "CurrentHeaders",
        "CurrentRequest",
        "Progress",
        "TokenClaim",
    ],
    ..Style::PLAIN
};
const FASTMCP: Style = Style {
    description: Description::Summary,
    parameter_docs: ParameterDocs::FallbackByAlias,
    is_closed: true,
    closes_models: true,
    ..FASTMCP_2
};

pub(super) fn call<'a>(
    frameworks: &Frameworks<'a>,
    evaluator: &mut Evaluator<'a>,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    let Some(receiver) = call.receiver else { return function_call(frameworks, evaluator, call) };
    let server = Server::of(evaluator, receiver);
    // pydantic-ai's agents have a `tool` too.
    let made_by = receiver.as_external_call().map(|(external, _)| external.package);
    if server.is_none() && (made_by == Some("pydantic_ai") || super::python_agents::is_pydantic_ai(receiver))
    {
        return None;
    }
    match call.name {
        "tool" | "add_tool" => {
            let library = match &server {
                Some(server) => library(evaluator, server.class, call),
                None if frameworks.has_met_fastmcp.get() => fastmcp_version(evaluator, call),
                None => sdk_version(evaluator, call),
            };
            add_tool(frameworks, evaluator, call, receiver, library)
        }
        "remove_tool" => {
            frameworks.names.remove(evaluator, receiver, call.arguments.keyword_or_at("name", 0)?.as_text()?);
            None
        }
        "list_tools" => {
            frameworks.defer_list_handler(evaluator, receiver, call.decorated?);
            call.decorated
        }
        "mount" | "import_server" => {
            let arguments = &call.arguments;
            let child = arguments.values().find(|&argument| Server::of(evaluator, argument).is_some())?;
            let stated = arguments.keyword("prefix").or(arguments.keyword("namespace"));
            let prefix =
                stated.or(arguments.positional.iter().copied().find(|argument| argument.as_text().is_some()));
            frameworks.mounts.borrow_mut().push(Mount { parent: receiver, child, prefix });
            None
        }
        "call_tool" | "custom_route" | "read_resource" | "get_prompt" => {
            evaluator.mark_as_handler(call.decorated.or(call.arguments.at(0))?);
            None
        }
        _ => None,
    }
}

fn function_call<'a>(
    frameworks: &Frameworks<'a>,
    evaluator: &mut Evaluator<'a>,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    let is_fastmcp = call.package() == "fastmcp";
    if !is_fastmcp && call.package() != "mcp" {
        return None;
    }
    if matches!(call.name, "from_function" | "tool" | "mcp_tool")
        && !call.external?.path.contains("Prompt")
        && !call.external?.path.contains("Resource")
    {
        let (function, options) = call.function_and_options()?;
        let tool = function_tool(evaluator, function, &options, library(evaluator, call.external?, call))?;
        return Some(frameworks.declare(evaluator, tool, Some("mcp")));
    }
    let server = evaluator.unknown(TermKind::Call(call.callee, call.arguments.clone()), call.at);
    Server::of(evaluator, server)?;
    frameworks.has_met_fastmcp.set(frameworks.has_met_fastmcp.get() || is_fastmcp);
    // Its tools are the routes of an API.
    if matches!(call.name, "from_openapi" | "from_fastapi") {
        let routes = call.arguments.keyword("route_maps").into_iter().collect();
        frameworks.register(evaluator, server, evaluator.operation(call.name, routes, call.at), call.at);
    }
    if let Some(handler) = call.arguments.keyword("on_list_tools") {
        frameworks.defer_list_handler(evaluator, server, handler);
    }
    if let Some(handler) = call.arguments.keyword("on_call_tool") {
        evaluator.mark_as_handler(handler);
    }
    for item in call.arguments.keyword("tools").map(|tools| evaluator.items(tools)).unwrap_or_default() {
        let tool =
            function_tool(evaluator, item, &Arguments::default(), library(evaluator, call.external?, call));
        frameworks.register(evaluator, server, tool.unwrap_or(item), call.at);
    }
    Some(server)
}

/// The library that a name belongs to.
fn library<'a>(evaluator: &Evaluator<'a>, name: &External<'a>, call: &Call<'a>) -> Library {
    if name.package == "fastmcp" {
        fastmcp_version(evaluator, call)
    } else if name.path.contains("FastMCP") || name.path.contains("fastmcp") {
        Library::Sdk1
    } else {
        Library::Sdk
    }
}

fn fastmcp_version<'a>(evaluator: &Evaluator<'a>, call: &Call<'a>) -> Library {
    match evaluator.project.major_version(call.at.range.file, "fastmcp") {
        Some(..=2) => Library::FastMcp2,
        _ => Library::FastMcp,
    }
}

fn sdk_version<'a>(evaluator: &Evaluator<'a>, call: &Call<'a>) -> Library {
    match evaluator.project.major_version(call.at.range.file, "mcp") {
        Some(..=1) => Library::Sdk1,
        _ => Library::Sdk,
    }
}

fn add_tool<'a>(
    frameworks: &Frameworks<'a>,
    evaluator: &mut Evaluator<'a>,
    call: &Call<'a>,
    server: Value<'a>,
    library: Library,
) -> Option<Value<'a>> {
    let Some((function, options)) = call.function_and_options() else {
        // Without a function, `tool(name)` only makes a decorator.
        let first = call.arguments.keyword_or_at("tool", 0)?;
        let is_name = first.as_text().is_some() || matches!(first.as_term(), Some(TermKind::Template(_)));
        if !is_name {
            frameworks.register(evaluator, server, first, call.at);
        }
        return None;
    };
    if options.flag("enabled") == Some(false) {
        evaluator.mark_as_handler(function);
        return Some(function);
    }
    for option in function.options() {
        let tool = function_tool(evaluator, option, &options, library).unwrap_or(option);
        let position = frameworks.offers.borrow().len();
        frameworks.register(evaluator, server, tool, call.at);
        if let Some(name) = tool.as_object().and_then(|tool| tool.get("name")?.as_text()) {
            let keeps_first = matches!(library, Library::Sdk1 | Library::Sdk);
            frameworks.names.add(evaluator, server, name, position, keeps_first);
        }
    }
    Some(function)
}

fn function_tool<'a>(
    evaluator: &mut Evaluator<'a>,
    function: Value<'a>,
    options: &Arguments<'a>,
    library: Library,
) -> Option<Value<'a>> {
    let signature = Signature::of(evaluator, function.as_function()?);
    evaluator.mark_as_handler(function);
    let style = match library {
        Library::Sdk1 | Library::Sdk => SDK,
        Library::FastMcp2 => FASTMCP_2,
        Library::FastMcp => FASTMCP,
    };
    let excluded = options.keyword("exclude_args").and_then(Value::as_items).unwrap_or_default();
    let excluded: Vec<&str> = excluded.into_iter().filter_map(Value::as_text).collect();
    let output = match options.stated("output_schema") {
        _ if options.flag("structured_output") == Some(false) => None,
        Some(stated) => Some(stated).filter(|stated| stated.as_bool().is_none()),
        None => signature
            .returns(evaluator)
            .and_then(|hint| output_schema(evaluator, hint, library))
            .map(Schema::value),
    };
    let entries = [
        ("name", first_known(options.keyword_or_at("name", 0), signature.name)),
        ("title", options.keyword("title")),
        ("description", options.keyword("description").or(signature.description(evaluator, &style))),
        ("inputSchema", Some(signature.input(evaluator, &style, &excluded).value())),
        ("outputSchema", output),
        ("annotations", options.keyword("annotations")),
        ("_meta", options.keyword("meta")),
    ];
    Some(tool_object(evaluator, &entries, signature.origin))
}

/// A wrapper that was run without a call passes on a name that is unknown, and mostly absent.
fn first_known<'a>(stated: Option<Value<'a>>, own: Option<Value<'a>>) -> Option<Value<'a>> {
    let is_parameter = |value: &Value<'a>| {
        value.options().iter().any(|option| matches!(option.as_term(), Some(TermKind::Parameter(..))))
    };
    stated.filter(|stated| !is_parameter(stated)).or(own)
}
