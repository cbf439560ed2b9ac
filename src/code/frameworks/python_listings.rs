//! The prompts, resources and instructions of Python's MCP servers: the SDK, at both levels, and `fastmcp`.

use super::call::Call;
use super::listings::List;
use super::offers::{Frameworks, tool_object};
use super::servers::Server;
use crate::code::eval::{Arguments, Evaluator, TermKind, Value};
use crate::code::libraries::signature::{Description, ParameterDocs, Signature, Style};
use crate::primitive::Primitive;

const SDK: Style = Style { hidden_types: &["Context"], ..Style::PLAIN };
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
        "TokenClaim",
    ],
    ..Style::PLAIN
};
const FASTMCP: Style =
    Style { description: Description::Summary, parameter_docs: ParameterDocs::Fallback, ..FASTMCP_2 };

/// Each list of a low-level server, with its decorator and its keyword in the constructor.
const LISTS: [(List, &str, &str); 3] = [
    (List::Prompts, "list_prompts", "on_list_prompts"),
    (List::Resources, "list_resources", "on_list_resources"),
    (List::ResourceTemplates, "list_resource_templates", "on_list_resource_templates"),
];

pub(super) fn call<'a>(
    frameworks: &Frameworks<'a>,
    evaluator: &mut Evaluator<'a>,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    let Some(receiver) = call.receiver else { return function_call(frameworks, evaluator, call) };
    if let Some(&(list, ..)) = LISTS.iter().find(|(_, decorator, _)| *decorator == call.name) {
        frameworks.listings.defer_handler(evaluator, list, receiver, call.decorated?);
        return call.decorated;
    }
    let primitive = match call.name {
        "prompt" | "add_prompt" => Primitive::Prompt,
        "resource" | "add_resource" | "add_resource_fn" | "add_template" => Primitive::Resource,
        _ => return None,
    };
    let server = Server::of(evaluator, receiver);
    // Web frameworks and cloud clients have a `resource` too.
    if server.is_none() && receiver.as_external_call().is_some() {
        return None;
    }
    let is_fastmcp = match &server {
        Some(server) => server.class.package == "fastmcp",
        None => frameworks.has_met_fastmcp.get(),
    };
    let Some((function, options)) = call.function_and_options() else {
        // Without a function, `prompt(name)` only makes a decorator.
        let entry = call.arguments.values().next()?;
        let is_mcp = server.is_some() || is_entry_of_mcp(entry);
        if call.name.starts_with("add_") && is_mcp {
            frameworks.listings.add(evaluator, primitive, Some(receiver), entry, call.at);
        }
        return None;
    };
    let is_like_mcp = match primitive {
        Primitive::Resource => options.keyword_or_at("uri", 0).is_some_and(has_scheme),
        _ => function.as_function().is_some_and(|function| function.code.name.is_some()),
    };
    if server.is_none() && !is_like_mcp {
        return None;
    }
    let style = style(evaluator, is_fastmcp, call);
    if options.flag("enabled") != Some(false) {
        for option in function.options() {
            let entry = entry_of_function(evaluator, primitive, option, &options, &style);
            frameworks.listings.add(evaluator, primitive, Some(receiver), entry.unwrap_or(option), call.at);
        }
    }
    evaluator.mark_as_handler(function);
    Some(function)
}

/// Whether one of the libraries' classes or functions made the value.
fn is_entry_of_mcp(entry: Value<'_>) -> bool {
    let class = entry.as_object().and_then(|object| object.class?.as_external());
    class.is_some_and(|class| matches!(class.package, "mcp" | "fastmcp" | "framework"))
}

fn has_scheme(uri: Value<'_>) -> bool {
    let parts = match uri.as_term() {
        Some(TermKind::Template(parts)) => parts.clone(),
        _ => uri.options(),
    };
    parts.iter().filter_map(|part| part.as_text()).any(|text| text.contains("://"))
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
    let path = call.external?.path;
    let primitive = match call.name {
        "prompt" | "mcp_prompt" => Primitive::Prompt,
        "resource" | "mcp_resource" => Primitive::Resource,
        "from_function" if path.contains("Prompt") => Primitive::Prompt,
        "from_function" if path.contains("Resource") => Primitive::Resource,
        _ => {
            note_server(frameworks, evaluator, call);
            return None;
        }
    };
    let (function, options) = call.function_and_options()?;
    let style = style(evaluator, is_fastmcp, call);
    let entry = entry_of_function(evaluator, primitive, function, &options, &style)?;
    evaluator.mark_as_handler(function);
    if call.name == "from_function" {
        return Some(entry);
    }
    // A mixin or a provider that searches files registers these, unseen.
    frameworks.listings.add(evaluator, primitive, None, entry, call.at);
    Some(entry)
}

/// If the call makes a server, notes its instructions and the functions that answer its lists.
fn note_server<'a>(frameworks: &Frameworks<'a>, evaluator: &mut Evaluator<'a>, call: &Call<'a>) {
    let arguments = &call.arguments;
    let stated = match call.name {
        "FastMCP" => arguments.keyword_or_at("instructions", 1),
        "Server" => arguments.keyword_or_at("instructions", 2),
        "MCPServer" => arguments.keyword("instructions"),
        "InitializationOptions" if arguments.keyword("instructions").is_some() => {
            let (name, text) = (arguments.keyword("server_name"), arguments.keyword("instructions"));
            return frameworks.listings.add_instructions(evaluator, name, text, call.at);
        }
        _ => return,
    };
    let (name, text) = (arguments.keyword_or_at("name", 0), stated.or(arguments.unknown_keywords));
    frameworks.listings.add_instructions(evaluator, name, text, call.at);
    let server = evaluator.unknown(TermKind::Call(call.callee, arguments.clone()), call.at);
    for (list, _, keyword) in LISTS {
        if let Some(handler) = arguments.keyword(keyword) {
            frameworks.listings.defer_handler(evaluator, list, server, handler);
        }
    }
}

fn style<'a>(evaluator: &Evaluator<'a>, is_fastmcp: bool, call: &Call<'a>) -> Style {
    if !is_fastmcp {
        return SDK;
    }
    match evaluator.project.major_version(call.at.range.file, "fastmcp") {
        Some(..=2) => FASTMCP_2,
        _ => FASTMCP,
    }
}

fn entry_of_function<'a>(
    evaluator: &mut Evaluator<'a>,
    primitive: Primitive,
    function: Value<'a>,
    options: &Arguments<'a>,
    style: &Style,
) -> Option<Value<'a>> {
    let signature = Signature::of(evaluator, function.as_function()?);
    let description = options.keyword("description").or(signature.description(evaluator, style));
    let mut entries = vec![("title", options.keyword("title")), ("description", description)];
    if primitive == Primitive::Prompt {
        entries.push(("name", options.keyword_or_at("name", 0).or(signature.name)));
        entries.push(("inputSchema", Some(signature.input(evaluator, style, &[]).value())));
    } else {
        let media_type =
            options.keyword("mime_type").unwrap_or(evaluator.text("text/plain", signature.origin));
        entries.push(("uri", options.keyword("uri_template").or(options.keyword_or_at("uri", 0))));
        entries.push(("name", options.keyword("name").or(signature.name)));
        entries.push(("mimeType", Some(media_type)));
    }
    Some(tool_object(evaluator, &entries, signature.origin))
}
