//! Python's MCP servers: the official `mcp` SDK, at both levels, and `fastmcp`.

use super::call::Call;
use super::offers::{Frameworks, Mount, tool_object};
use super::servers::Server;
use crate::code::eval::{Arguments, Data, Evaluator, TermKind, Value};
use crate::code::libraries::Schema;
use crate::code::libraries::pydantic::{Hint, Types};
use crate::code::libraries::signature::{Description, ParameterDocs, Signature, Style};

#[derive(Clone, Copy, PartialEq)]
enum Library {
    Sdk,
    FastMcp2,
    /// Version 3 and later.
    FastMcp,
}

const SDK: Style = Style { hidden_types: &["Context"], untyped: Some("str"), ..Style::PLAIN };
const FASTMCP_2: Style = Style {
    reads_annotated_text: true,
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
    parameter_docs: ParameterDocs::Fallback,
    is_closed: true,
    ..FASTMCP_2
};

/// A function that returns one of these sends content, and has no output schema.
const CONTENT_TYPES: &[&str] = &[
    "CallToolResult",
    "ToolResult",
    "TextContent",
    "ImageContent",
    "AudioContent",
    "EmbeddedResource",
    "ResourceLink",
    "ContentBlock",
    "Image",
    "Audio",
    "File",
];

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
    let is_fastmcp =
        server.as_ref().map_or(frameworks.has_met_fastmcp.get(), |server| server.class.package == "fastmcp");
    match call.name {
        "tool" | "add_tool" => add_tool(frameworks, evaluator, call, receiver, is_fastmcp),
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
        "call_tool" | "resource" | "prompt" | "custom_route" | "list_resources" | "list_prompts"
        | "read_resource" | "get_prompt" => {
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
        let tool = function_tool(evaluator, function, &options, library(evaluator, is_fastmcp, call))?;
        return Some(frameworks.declare(evaluator, tool, Some("mcp")));
    }
    let server = evaluator.unknown(TermKind::Call(call.callee, call.arguments.clone()), call.at);
    Server::of(evaluator, server)?;
    frameworks.has_met_fastmcp.set(frameworks.has_met_fastmcp.get() || is_fastmcp);
    if let Some(handler) = call.arguments.keyword("on_list_tools") {
        frameworks.defer_list_handler(evaluator, server, handler);
    }
    if let Some(handler) = call.arguments.keyword("on_call_tool") {
        evaluator.mark_as_handler(handler);
    }
    for item in call.arguments.keyword("tools").map(|tools| evaluator.items(tools)).unwrap_or_default() {
        let tool =
            function_tool(evaluator, item, &Arguments::default(), library(evaluator, is_fastmcp, call));
        frameworks.register(evaluator, server, tool.unwrap_or(item), call.at);
    }
    Some(server)
}

fn library<'a>(evaluator: &Evaluator<'a>, is_fastmcp: bool, call: &Call<'a>) -> Library {
    if !is_fastmcp {
        return Library::Sdk;
    }
    match evaluator.project.major_version(call.at.range.file, "fastmcp") {
        Some(..=2) => Library::FastMcp2,
        _ => Library::FastMcp,
    }
}

fn add_tool<'a>(
    frameworks: &Frameworks<'a>,
    evaluator: &mut Evaluator<'a>,
    call: &Call<'a>,
    server: Value<'a>,
    is_fastmcp: bool,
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
    let library = library(evaluator, is_fastmcp, call);
    for option in function.options() {
        let tool = function_tool(evaluator, option, &options, library);
        frameworks.register(evaluator, server, tool.unwrap_or(option), call.at);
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
        Library::Sdk => SDK,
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

fn output_schema<'a>(evaluator: &mut Evaluator<'a>, hint: Value<'a>, library: Library) -> Option<Schema<'a>> {
    let members = Hint::of(hint).members();
    let is_content = |member: &Value<'a>| {
        let items = match member.as_term() {
            Some(TermKind::Index(_, items)) if library != Library::Sdk => Hint::of(*items).members(),
            _ => Vec::new(),
        };
        items
            .iter()
            .chain([member])
            .any(|one| one.external_name().is_some_and(|name| CONTENT_TYPES.contains(&name)))
    };
    let bare_name = Hint::of(hint).inner.as_external().map(|external| external.name());
    let has_none = match (library, bare_name) {
        (_, Some("Any" | "object")) => true,
        (Library::Sdk, Some("dict" | "Dict" | "list" | "List" | "tuple"))
        | (Library::FastMcp, Some("list" | "List")) => true,
        _ => library != Library::Sdk && hint.is_nullish(),
    };
    if has_none || members.iter().any(is_content) {
        return None;
    }
    let mut types = Types::new(evaluator);
    (types.is_output, types.uses_aliases) = (true, library != Library::FastMcp);
    let schema = types.schema(hint);
    // The SDK takes only the built-in `dict[str, T]` for an object, and wraps `typing.Dict`.
    let is_wrapped_dict = library == Library::Sdk && hint.external_name() == Some("Dict");
    if (schema.type_name() == Some("object") && !is_wrapped_dict)
        || (members.len() == 1 && schema.keywords.has_unknown_entries())
    {
        return Some(types.finish(schema));
    }
    let wrapper = Schema::object(types.evaluator, hint.origin);
    wrapper.add_property(hint.with(Data::Text("result")), schema, true);
    Some(types.finish(wrapper))
}
