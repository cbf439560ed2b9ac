//! What the frameworks of Go share: a tool is a struct, which code may change until a server is given it.

use super::call::Call;
use super::offers::{Frameworks, Standing, tool_object};
use crate::code::eval::{ENCODED, Evaluator, GoType, Object, TermKind, Value};
use crate::code::libraries::go::{Library, Reflector, encode, encode_schema, without_run_time_state};
use crate::files::{Language, SourceKind};

pub(super) const MCP_GO: &str = "github.com/mark3labs/mcp-go/mcp";
pub(super) const OFFICIAL_SDK: &str = "github.com/modelcontextprotocol/go-sdk/mcp";

/// The fields that hold the schema of a tool's arguments, in any struct with a name.
const CERTAIN_FIELDS: &[&str] = &["RawInputSchema", "InputSchema", "inputSchema"];
/// These make a tool only beside a description, and only if they hold the schema of an object.
const OTHER_FIELDS: &[&str] = &["Parameters", "Schema", "ArgsSchema", "parameters", "schema"];

pub(super) fn is_from_go(value: Value<'_>) -> bool {
    SourceKind::of(value.origin.range.file.path()).language() == Some(Language::Go)
}

/// The package of a `Tool` of one of the two libraries.
pub(super) fn library_of<'a>(tool: &Object<'a>) -> Option<&'a str> {
    let class = tool.class?.as_external()?;
    let is_tool = matches!(class.package, MCP_GO | OFFICIAL_SDK) && class.path == "Tool";
    if is_tool { Some(class.package) } else { None }
}

fn field<'a>(object: &Object<'a>, names: &[&str]) -> Option<Value<'a>> {
    let is_set = |value: &Value<'a>| value.as_text() != Some("");
    names.iter().find_map(|name| object.get(name).filter(is_set))
}

/// Declares a struct that is a tool: one of a library, or any with a name, a description and a schema.
pub(super) fn declare_struct<'a>(
    frameworks: &Frameworks<'a>,
    evaluator: &mut Evaluator<'a>,
    value: Value<'a>,
) {
    let Some(object) = value.as_object() else { return };
    let Some(name) = field(object, &["Name", "name"]) else { return };
    if library_of(object).is_some() {
        // One whose name is unknown counts only once a server is given it.
        if has_known_part(name) {
            frameworks.declare(evaluator, value, Some("mcp"));
        }
        return;
    }
    if name.as_text().is_none_or(|name| name.contains(char::is_whitespace)) {
        return;
    }
    if field(object, CERTAIN_FIELDS).is_some() || has_described_schema(evaluator, value, object) {
        frameworks.declare(evaluator, value, None);
    }
}

fn has_known_part(name: Value<'_>) -> bool {
    let is_written = |option: &Value<'_>| {
        option.as_text().is_some() || matches!(option.as_term(), Some(TermKind::Template(_)))
    };
    name.options().iter().any(is_written)
}

fn has_described_schema<'a>(evaluator: &mut Evaluator<'a>, value: Value<'a>, object: &'a Object<'a>) -> bool {
    let Some(schema) = field(object, OTHER_FIELDS) else { return false };
    let type_name = match object.class.and_then(Value::as_class) {
        Some(class) => &class.code.name,
        None => object.class.and_then(Value::external_name).unwrap_or(""),
    };
    // A format for a model's answer has a name, a description and a schema too.
    let is_named_for_tools = type_name.contains("Tool") || type_name.contains("Func");
    let is_near_tools = object.class.is_some_and(|class| class.as_class().is_some())
        && evaluator.project.has_signs(value.origin.range.file);
    if field(object, &["Description", "description"]).is_none() || !(is_named_for_tools || is_near_tools) {
        return false;
    }
    let schema = encode_schema(evaluator, schema);
    schema.as_object().and_then(|schema| schema.get("type")?.as_text()) == Some("object")
}

/// A list of `ServerTool{Tool: …, Handler: …}` lists the tools in it.
pub(super) fn list_inner_tools<'a>(frameworks: &Frameworks<'a>, item: Value<'a>) {
    for option in item.options() {
        let Some(holder) = option.as_object().filter(|holder| holder.class.is_some()) else { continue };
        if let Some(tool) = field(holder, &["Tool", "tool", "Definition", "definition"]) {
            frameworks.promote(tool, Standing::Listed);
        }
    }
}

/// Whether the value is a part of what a function was given when it was run without a call.
fn comes_from_a_guess(value: Value<'_>) -> bool {
    /// An object may hold a value that is computed from itself.
    const MAX_STEPS: usize = 64;
    let mut value = value;
    for _ in 0..MAX_STEPS {
        value = match value.as_term() {
            Some(TermKind::Parameter(_)) => return true,
            Some(TermKind::Attribute(inner, _) | TermKind::Index(inner, _)) => *inner,
            Some(TermKind::Spread(inner) | TermKind::Call(inner, _)) => *inner,
            Some(TermKind::Operation("instance", _)) => return true,
            Some(TermKind::Operation("item", operands)) => match operands.first() {
                Some(&collection) => collection,
                None => return true,
            },
            _ => {
                match value.as_object().and_then(|object| object.unknown_entries.borrow().first().copied()) {
                    Some(unknown) => unknown,
                    None => return false,
                }
            }
        };
    }
    false
}

/// A server offers the tool as it is now. `complete` adds to it what the server infers.
pub(super) fn register<'a>(
    frameworks: &Frameworks<'a>,
    evaluator: &mut Evaluator<'a>,
    call: &Call<'a>,
    [server, tool]: [Value<'a>; 2],
    complete: impl Fn(&mut Evaluator<'a>, &'a Object<'a>),
) {
    for option in tool.options().into_iter().filter(|option| !option.is_nullish()) {
        let name = option.as_object().map_or(Some(option), |object| field(object, &["Name", "name"]));
        let is_whole = option.as_object().is_some_and(|object| !object.has_unknown_entries());
        if name.is_none() && is_whole {
            // The zero value, which stands beside an error.
            continue;
        }
        // The tools that the function is really given are known from where they are made.
        if comes_from_a_guess(name.unwrap_or(option)) {
            frameworks.unseen_uses.set(frameworks.unseen_uses.get() + 1);
            continue;
        }
        let mut copy = evaluator.copy_of_struct(option);
        if let Some(object) = copy.as_object() {
            complete(evaluator, object);
        }
        // Such a tool makes its file unread whenever the value changes.
        if !name.is_some_and(has_known_part) {
            copy = as_sent(evaluator, copy);
        }
        frameworks.register(evaluator, server, copy, call.at);
    }
}

/// The types of a handler's last parameter and of its result before the error.
pub(super) fn handler_types<'a>(evaluator: &mut Evaluator<'a>, handler: Value<'a>) -> [Option<Value<'a>>; 2] {
    // Middleware from outside the project keeps the types of the handler that it wraps.
    let mut handler = handler;
    while let Some(TermKind::Call(_, arguments)) = handler.as_term()
        && let Some(&inner) = arguments.positional.last()
    {
        handler = inner;
    }
    let Some(signature) = evaluator.type_of(handler) else { return [None, None] };
    let GoType::Function(parameters, results) = GoType::of(signature) else {
        return type_arguments(signature);
    };
    let input = parameters.as_items().and_then(|mut parameters| parameters.pop());
    let output = results.as_items().and_then(|results| results.into_iter().rev().nth(1));
    // Before 0.3 the official SDK wrapped both: `ServerRequest[*CallToolParamsFor[In]]`.
    [input, output].map(|stated| {
        let mut inner = stated?;
        while let [Some(argument), _] = type_arguments(GoType::pointed_to(inner)) {
            inner = argument;
        }
        Some(inner)
    })
}

/// The first two type arguments of a generic from outside the project.
pub(super) fn type_arguments(generic: Value<'_>) -> [Option<Value<'_>>; 2] {
    let Some(TermKind::Index(_, arguments)) = generic.as_term() else { return [None, None] };
    let arguments = arguments.as_items().unwrap_or_default();
    [arguments.first().copied(), arguments.get(1).copied()]
}

/// The package and the name of a function from outside the project, with or without type arguments.
pub(super) fn function_name<'a>(call: &Call<'a>) -> Option<(&'a str, &'a str)> {
    let external = match call.callee.as_term() {
        Some(TermKind::Index(generic, _)) => generic.as_external()?,
        _ => call.external?,
    };
    Some((external.package, external.path))
}

/// `jsonschema.For[T]` and `Reflector.Reflect`, which code calls to adjust an inferred schema.
pub(super) fn infer_schema<'a>(
    _: &Frameworks<'a>,
    evaluator: &mut Evaluator<'a>,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    let first = call.arguments.at(0);
    let settings = call.receiver.and_then(Value::as_object);
    let (package, name) = match settings.and_then(|settings| settings.class?.as_external()) {
        Some(class) => (class.package, call.name),
        None => function_name(call)?,
    };
    if package == "github.com/invopop/jsonschema" {
        let of_type = match name {
            "Reflect" => evaluator.type_of(first?)?,
            "ReflectFromType" => first?,
            _ => return None,
        };
        let is_set = |name| settings.and_then(|settings| settings.get(name)?.as_bool()) == Some(true);
        let mut reflector = Reflector::new(evaluator, Library::Invopop, call.at);
        reflector.allows_other_properties = is_set("AllowAdditionalProperties");
        reflector.requires_only_by_tag = is_set("RequiredFromJSONSchemaTags");
        return Some(reflector.root(of_type));
    }
    if !package.ends_with("/jsonschema") {
        return None;
    }
    let of_type = match name {
        "For" => type_arguments(call.callee)[0]?,
        "ForType" => first?,

        _ => return None,
    };
    let schema = Reflector::new(evaluator, Library::Google, call.at).root(of_type);
    Some(evaluator.without_error(schema, call.at))
}

/// `json.Marshal` follows the tags of structs, which the evaluator does not know.
pub(super) fn marshal<'a>(
    _: &Frameworks<'a>,
    evaluator: &mut Evaluator<'a>,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    if !matches!(function_name(call)?, ("encoding/json", "Marshal" | "MarshalIndent")) {
        return None;
    }
    let encoded = encode(evaluator, call.arguments.at(0)?);
    Some(evaluator.without_error(evaluator.operation(ENCODED, vec![encoded], call.at), call.at))
}

/// Whether the value is the schema of an object, as a struct, a map or JSON. Code that rewrites one may take long.
pub(super) fn is_object_schema(value: Value<'_>) -> bool {
    let value = match value.as_term() {
        Some(TermKind::Operation(ENCODED, operands)) => operands[0],
        _ => value,
    };
    value.as_object().is_some_and(|object| object.has("properties") || object.has("Properties"))
        && is_from_go(value)
}

/// A tool of Go as the object that the other languages have, with its schemas as JSON.
pub(super) fn as_sent<'a>(evaluator: &mut Evaluator<'a>, tool: Value<'a>) -> Value<'a> {
    let Some(object) = tool.as_object().filter(|object| object.class.is_some()) else {
        let encoded = encode(evaluator, tool);
        return without_run_time_state(evaluator, encoded);
    };
    let certain = field(object, CERTAIN_FIELDS);
    let mut input = certain.or(field(object, OTHER_FIELDS)).map(|input| schema_in_field(evaluator, input));
    if input.is_none() && library_of(object) == Some(OFFICIAL_SDK) {
        input =
            Some(evaluator.operation("inferred from a handler that is not seen", Vec::new(), tool.origin));
    }
    let is_function = certain.is_none() && field(object, &["Parameters", "parameters"]).is_some();
    let output =
        field(object, &["RawOutputSchema", "OutputSchema"]).map(|output| encode_schema(evaluator, output));
    let entries = [
        ("name", field(object, &["Name", "name"])),
        ("title", field(object, &["Title"])),
        ("description", field(object, &["Description", "description"])),
        (if is_function { "parameters" } else { "inputSchema" }, input),
        ("outputSchema", output),
        ("annotations", field(object, &["Annotations"]).map(|hints| encode(evaluator, hints))),
    ];
    let sent = tool_object(evaluator, &entries, tool.origin);
    without_run_time_state(evaluator, sent)
}

/// A project's own tool may hold an example of its arguments, `Arguments{}`, from which code infers the schema.
fn schema_in_field<'a>(evaluator: &mut Evaluator<'a>, value: Value<'a>) -> Value<'a> {
    if let Some(object) = value.as_object()
        && let Some(class) = object.class.filter(|class| class.as_class().is_some())
        && object.entries.borrow().is_empty()
    {
        return evaluator.operation("schema of", vec![class], value.origin);
    }
    encode_schema(evaluator, value)
}
