//! The prompts, resources and instructions of Go's MCP servers: the official SDK and `mark3labs/mcp-go`.

use super::call::Call;
use super::go_tools::{MCP_GO, OFFICIAL_SDK};
use super::offers::{Frameworks, tool_object};
use super::servers::Server;
use crate::code::eval::{At, Data, Evaluator, Object, Value};
use crate::primitive::Primitive;

const MCP_GO_SERVER: &str = "github.com/mark3labs/mcp-go/server";

/// The fields of both libraries' structs, each with MCP's key.
const FIELDS: [(&str, &str); 7] = [
    ("Name", "name"),
    ("Title", "title"),
    ("Description", "description"),
    ("URI", "uri"),
    ("URITemplate", "uri"),
    ("MIMEType", "mimeType"),
    ("Required", "required"),
];

pub(super) fn call<'a>(
    frameworks: &Frameworks<'a>,
    evaluator: &mut Evaluator<'a>,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    let Some(server) = call.receiver else {
        note_instructions(frameworks, evaluator, call);
        return None;
    };
    // The field is that of the struct which holds an entry beside its handler.
    let (primitive, field) = match call.name {
        "AddPrompt" | "AddPrompts" | "SetPrompts" => (Primitive::Prompt, "Prompt"),
        "AddResource" | "AddResources" | "SetResources" => (Primitive::Resource, "Resource"),
        "AddResourceTemplate" | "AddResourceTemplates" | "SetResourceTemplates" => {
            (Primitive::Resource, "Template")
        }
        _ => return None,
    };
    let mut registered = Vec::new();
    if call.name.ends_with('s') {
        for &holder in &call.arguments.positional {
            registered.push((
                evaluator.select(holder, field, call.at),
                Some(evaluator.select(holder, "Handler", call.at)),
            ));
        }
    } else {
        registered.push((call.arguments.at(0)?, call.arguments.at(1)));
    }
    let is_server = Server::of(evaluator, server).is_some();
    for (given, handler) in registered {
        for option in given.options() {
            let entry = entry_of(evaluator, option);
            if entry.is_none() && !is_server {
                continue;
            }
            frameworks.listings.add(evaluator, primitive, Some(server), entry.unwrap_or(option), call.at);
            if let Some(handler) = handler {
                evaluator.mark_as_handler(handler);
            }
        }
    }
    None
}

fn note_instructions<'a>(frameworks: &Frameworks<'a>, evaluator: &mut Evaluator<'a>, call: &Call<'a>) {
    let (name, text) = match (call.package(), call.name, &call.arguments.positional[..]) {
        (OFFICIAL_SDK, "NewServer", &[info, options]) => {
            let text = if options.is_nullish() {
                None
            } else {
                Some(evaluator.select(options, "Instructions", call.at))
            };
            (evaluator.select(info, "Name", call.at), text)
        }
        (MCP_GO_SERVER, "NewMCPServer", [name, _, options @ ..]) => (*name, instructions_among(options)),
        _ => return,
    };
    frameworks.listings.add_instructions(evaluator, Some(name), text.filter(is_set), call.at);
}

/// An option that is not the library's own may give them.
fn instructions_among<'a>(options: &[Value<'a>]) -> Option<Value<'a>> {
    let mut unknown = None;
    for option in options.iter().rev().flat_map(|option| option.options()) {
        match option.as_external_call() {
            Some((function, arguments)) if function.name() == "WithInstructions" => return arguments.at(0),
            None if option.is_unknown() => unknown = Some(option),
            _ => {}
        }
    }
    unknown
}

/// A field that is not set holds the empty text.
fn is_set(value: &Value<'_>) -> bool {
    !value.is_nullish() && value.as_text() != Some("")
}

/// With MCP's keys. `None` unless one of the libraries made the value.
fn entry_of<'a>(evaluator: &mut Evaluator<'a>, given: Value<'a>) -> Option<Value<'a>> {
    if let Some(structure) = given.as_object() {
        let class = structure.class?.as_external()?;
        if !matches!(class.package, MCP_GO | OFFICIAL_SDK) {
            return None;
        }
        let entry = with_keys_of_mcp(evaluator, given);
        if let Some(list) = structure.get("Arguments") {
            let arguments =
                evaluator.items(list).into_iter().map(|argument| with_keys_of_mcp(evaluator, argument));
            entry.as_object()?.set("arguments", evaluator.list(arguments.collect(), list.origin));
        }
        return Some(entry);
    }
    let (function, arguments) = given.as_external_call()?;
    let (entries, options) = match (function.package, function.name(), &arguments.positional[..]) {
        (MCP_GO, "NewPrompt", [name, options @ ..]) => (vec![("name", Some(*name))], options),
        (MCP_GO, "NewResource" | "NewResourceTemplate", [uri, name, options @ ..]) => {
            (vec![("uri", Some(*uri)), ("name", Some(*name))], options)
        }
        _ => return None,
    };
    let entry = tool_object(evaluator, &entries, evaluator.origin(given.origin.literal()));
    apply_options(evaluator, entry.as_object()?, options, given.origin);
    Some(entry)
}

/// An unknown value stays as it is.
fn with_keys_of_mcp<'a>(evaluator: &Evaluator<'a>, given: Value<'a>) -> Value<'a> {
    let Some(structure) = given.as_object() else { return given };
    let entries = FIELDS.map(|(field, key)| (key, structure.get(field).filter(is_set)));
    tool_object(evaluator, &entries, given.origin)
}

/// The options of mcp-go, for a prompt or a resource.
fn apply_options<'a>(evaluator: &Evaluator<'a>, entry: &Object<'a>, options: &[Value<'a>], at: At<'a>) {
    let mut arguments = Vec::new();
    for option in options.iter().flat_map(|option| option.options()) {
        let Some((function, given)) = option.as_external_call() else {
            // It may add arguments.
            if !option.is_nullish() {
                arguments.push(option);
            }
            continue;
        };
        match (function.name(), &given.positional[..]) {
            ("WithPromptDescription" | "WithResourceDescription" | "WithTemplateDescription", &[text]) => {
                entry.set("description", text);
            }
            ("WithPromptTitle" | "WithResourceTitle" | "WithTemplateTitle", &[text]) => {
                entry.set("title", text)
            }
            ("WithMIMEType" | "WithTemplateMIMEType", &[media_type]) => entry.set("mimeType", media_type),
            ("WithArgument", [name, own @ ..]) => {
                arguments.push(argument(evaluator, *name, own, option.origin))
            }
            _ => {}
        }
    }
    entry.set("arguments", evaluator.list(arguments, at));
}

fn argument<'a>(evaluator: &Evaluator<'a>, name: Value<'a>, options: &[Value<'a>], at: At<'a>) -> Value<'a> {
    let mut entries = vec![("name", Some(name))];
    for option in options.iter().flat_map(|option| option.options()) {
        match option.as_external_call().map(|(function, given)| (function.name(), given)) {
            Some(("ArgumentDescription", given)) => entries.push(("description", given.at(0))),
            Some(("RequiredArgument", _)) => entries.push(("required", Some(option.with(Data::Bool(true))))),
            None if option.is_unknown() => entries.push(("required", Some(option))),
            _ => {}
        }
    }
    tool_object(evaluator, &entries, evaluator.origin(at.literal()))
}
