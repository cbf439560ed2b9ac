//! `mark3labs/mcp-go`, in which a tool is built from options: `mcp.NewTool("name", mcp.WithString(…))`.
//!
//! An option stays the call that made it until it is applied, to a tool or to the schema of a parameter.

use super::call::Call;
use super::go_tools::{self, MCP_GO, function_name, type_arguments};
use super::offers::Frameworks;
use crate::code::eval::{At, Data, Entry, Evaluator, Object, TermKind, Value};
use crate::code::libraries::Schema;
use crate::code::libraries::go::{Library, Reflector};

const MODULE: &str = "github.com/mark3labs/mcp-go";

pub(super) fn call<'a>(
    frameworks: &Frameworks<'a>,
    evaluator: &mut Evaluator<'a>,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    if let Some(server) = call.receiver {
        return add_to_server(frameworks, evaluator, server, call);
    }
    let (package, name) = function_name(call)?;
    if package != MCP_GO {
        return None;
    }
    let option = evaluator.unknown(TermKind::Call(call.callee, call.arguments.clone()), call.at);
    // The project's own code applies it: `option(&tool)`.
    if let Some(target) = call.decorated {
        let object = target.as_object()?;
        match object.class {
            Some(_) => apply_to_tool(evaluator, option, target),
            None => apply_to_schema(evaluator, option, target),
        }
        return Some(target);
    }
    let tool = match (name, &call.arguments.positional[..]) {
        ("NewTool", &[name, ref options @ ..]) => new_tool(evaluator, name, options, call.at),
        ("NewToolWithRawSchema", &[name, description, schema]) => {
            let fields = [("Name", name), ("Description", description), ("RawInputSchema", schema)];
            structure(evaluator, "Tool", &fields, call.at)
        }
        // Its origin is this call alone, which is the place of the parameter that it adds.
        _ => return Some(option),
    };
    go_tools::declare_struct(frameworks, evaluator, tool);
    Some(tool)
}

/// The official SDK's `Server.AddTool` is the same call, and infers nothing either.
fn add_to_server<'a>(
    frameworks: &Frameworks<'a>,
    evaluator: &mut Evaluator<'a>,
    server: Value<'a>,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    let given = &call.arguments.positional[..];
    let mut tools = Vec::new();
    match (call.name, given) {
        ("AddTool" | "AddTaskTool", &[tool, handler]) | ("AddSessionTool", &[_, tool, handler]) => {
            evaluator.mark_as_handler(handler);
            tools.push(tool);
        }
        // The one argument is an unknown call with two results.
        ("AddTool", &[both]) if both.is_unknown() => tools.push(both),
        ("AddTools" | "AddTaskTools" | "SetTools", entries) | ("AddSessionTools", [_, entries @ ..]) => {
            for &entry in entries {
                let handler = evaluator.select(entry, "Handler", call.at);
                evaluator.mark_as_handler(handler);
                tools.push(evaluator.select(entry, "Tool", call.at));
            }
        }
        _ => return None,
    }
    for tool in tools {
        go_tools::register(frameworks, evaluator, call, [server, tool], |_, _| {});
    }
    Some(Value { data: Data::Null, origin: call.at })
}

fn structure<'a>(
    evaluator: &Evaluator<'a>,
    type_name: &'a str,
    fields: &[(&'a str, Value<'a>)],
    at: At<'a>,
) -> Value<'a> {
    let object = evaluator.new_instance(Some(evaluator.external(MCP_GO, type_name, at)));
    for &(name, value) in fields {
        object.set(name, value);
    }
    Value { data: Data::Object(object), origin: at }
}

fn new_tool<'a>(
    evaluator: &mut Evaluator<'a>,
    name: Value<'a>,
    options: &[Value<'a>],
    at: At<'a>,
) -> Value<'a> {
    let flag = |holds| Value { data: Data::Bool(holds), origin: at };
    let hints = [
        ("ReadOnlyHint", flag(false)),
        ("DestructiveHint", flag(true)),
        ("IdempotentHint", flag(false)),
        ("OpenWorldHint", flag(true)),
    ];
    let input = [("Type", evaluator.text("object", at)), ("Properties", evaluator.object(&[], at))];
    let fields = [
        ("Name", name),
        ("InputSchema", structure(evaluator, "ToolInputSchema", &input, at)),
        ("Annotations", structure(evaluator, "ToolAnnotation", &hints, at)),
    ];
    let tool = structure(evaluator, "Tool", &fields, at);
    for option in options.iter().flat_map(|option| option.options()) {
        apply_to_tool(evaluator, option, tool);
    }
    tool
}

/// An option of the library.
struct LibraryOption<'a> {
    name: &'a str,
    callee: Value<'a>,
    arguments: &'a [Value<'a>],
    /// The call that made it, and then the code that passed it on.
    at: At<'a>,
}

impl<'a> LibraryOption<'a> {
    fn of(evaluator: &Evaluator<'a>, option: Value<'a>) -> Option<Self> {
        let TermKind::Call(callee, arguments) = option.as_term()? else { return None };
        let function = match callee.as_term() {
            Some(TermKind::Index(generic, _)) => generic.as_external()?,
            _ => callee.as_external()?,
        };
        if function.package != MCP_GO {
            return None;
        }
        let at = evaluator.computed(evaluator.origin(option.origin.literal()), &[option]);
        Some(Self { name: function.path, callee: *callee, arguments: &arguments.positional, at })
    }
}

/// The struct or map in a field, which is made if the field is not set.
fn part<'a>(
    evaluator: &mut Evaluator<'a>,
    holder: &'a Object<'a>,
    name: &'a str,
    at: At<'a>,
) -> &'a Object<'a> {
    let stated = evaluator.select(Value { data: Data::Object(holder), origin: at }, name, at);
    if let Some(object) = stated.as_object() {
        return object;
    }
    let class = if name == "Properties" { None } else { Some(evaluator.external(MCP_GO, name, at)) };
    let object = evaluator.new_instance(class);
    evaluator.spread_into(object, stated);
    holder.set(name, Value { data: Data::Object(object), origin: at });
    object
}

fn apply_to_tool<'a>(evaluator: &mut Evaluator<'a>, given: Value<'a>, value: Value<'a>) {
    let Some(tool) = value.as_object() else { return };
    let Some(option) = LibraryOption::of(evaluator, given) else {
        if given.is_unknown() {
            add_unknown_parameters(evaluator, tool, given);
        } else if !given.is_nullish() {
            evaluator.call_go_value(given, &[value], given.origin);
        }
        return;
    };
    let at = option.at;
    let (holder, field) = match option.name {
        "WithDescription" => (tool, "Description"),
        "WithToolTitle" => (tool, "Title"),
        "WithToolAnnotation" => (tool, "Annotations"),
        "WithRawInputSchema" => (tool, "RawInputSchema"),
        "WithRawOutputSchema" => (tool, "RawOutputSchema"),
        "WithSchemaAdditionalProperties" => {
            (part(evaluator, tool, "InputSchema", at), "AdditionalProperties")
        }
        "WithTitleAnnotation"
        | "WithReadOnlyHintAnnotation"
        | "WithDestructiveHintAnnotation"
        | "WithIdempotentHintAnnotation"
        | "WithOpenWorldHintAnnotation" => {
            let hint = option.name.trim_start_matches("With").trim_end_matches("Annotation");
            (part(evaluator, tool, "Annotations", at), hint)
        }
        "WithInputSchema" => return set_inferred_schema(evaluator, tool, "RawInputSchema", &option),
        "WithOutputSchema" => return set_inferred_schema(evaluator, tool, "RawOutputSchema", &option),
        "WithString" | "WithNumber" | "WithInteger" | "WithBoolean" | "WithObject" | "WithArray"
        | "WithAny" => {
            return add_parameter(evaluator, tool, &option);
        }
        "WithToolIcons" | "WithTaskSupport" | "WithDeferLoading" => return,
        _ => return add_unknown_parameters(evaluator, tool, given),
    };
    if let Some(&stated) = option.arguments.first() {
        // The hints are a struct of their own for each tool, which later options write to.
        let stated = evaluator.copy_of_struct(stated);
        holder.insert(field, Entry { key: at, value: stated });
    }
}

fn add_unknown_parameters<'a>(evaluator: &mut Evaluator<'a>, tool: &'a Object<'a>, option: Value<'a>) {
    let input = part(evaluator, tool, "InputSchema", option.origin);
    part(evaluator, input, "Properties", option.origin).add_unknown(option);
}

fn set_inferred_schema<'a>(
    evaluator: &mut Evaluator<'a>,
    tool: &'a Object<'a>,
    field: &'a str,
    option: &LibraryOption<'a>,
) {
    let [Some(of_type), _] = type_arguments(option.callee) else { return };
    let library = match evaluator.project.go_version(option.at.range.file, MODULE) {
        Some(version) if version < (0, 46) => Library::Invopop,
        Some(version) if version < (0, 57) => Library::Google,
        _ => Library::GoogleWithEnums,
    };
    let mut reflector = Reflector::new(evaluator, library, option.at);
    reflector.allows_other_properties = library == Library::Invopop;
    let schema = reflector.root(of_type);
    // mcp-go goes on after that error, and the tool is sent without the schema.
    if !reflector.has_refused_tag {
        tool.set(field, schema);
    }
}

/// The schema that `WithString` or `WithStringItems` starts with, and then its options.
fn schema_from_options<'a>(
    evaluator: &mut Evaluator<'a>,
    option: &LibraryOption<'a>,
    options: &[Value<'a>],
    at: At<'a>,
) -> Schema<'a> {
    let schema = match option.name.trim_start_matches("With").trim_end_matches("Items") {
        "Any" => Schema::any(evaluator, at),
        "Object" => {
            Schema::of_type(evaluator, "object", at).with_value("properties", evaluator.object(&[], at))
        }
        name => Schema::of_type(evaluator, evaluator.keep(&name.to_lowercase()), at),
    };
    for option in options.iter().flat_map(|option| option.options()) {
        evaluator.nested(|evaluator| apply_to_schema(evaluator, option, schema.value()));
    }
    schema
}

fn add_parameter<'a>(evaluator: &mut Evaluator<'a>, tool: &'a Object<'a>, option: &LibraryOption<'a>) {
    let Some((&name, options)) = option.arguments.split_first() else { return };
    let at = evaluator.computed(option.at, &[name, Value { origin: option.at, ..name }]);
    let schema = schema_from_options(evaluator, option, options, at);
    let input = part(evaluator, tool, "InputSchema", at);
    let properties = part(evaluator, input, "Properties", at);
    let Some(key) = name.as_text() else {
        return properties.add_unknown(evaluator.operation("parameter", vec![name, schema.value()], at));
    };
    properties.insert(key, Entry { key: at, value: schema.value() });

    // An option of the project's may have set `required` to the list of an object's own properties.
    let Some(flag) = schema.keywords.get("required") else { return };
    if flag.options().iter().any(|option| option.as_bool() == Some(true)) {
        schema.keywords.remove("required");
        let earlier = evaluator.select(Value { data: Data::Object(input), origin: at }, "Required", at);
        let mut names = evaluator.items(earlier);
        if !names.iter().any(|known| known.is_same(name)) {
            names.push(Value { origin: evaluator.computed(flag.origin, &[flag, name]), ..name });
        }
        let list_at = if earlier.is_nullish() { at } else { earlier.origin };
        input.set("Required", evaluator.list(names, list_at));
    }
}

fn apply_to_schema<'a>(evaluator: &mut Evaluator<'a>, given: Value<'a>, value: Value<'a>) {
    let Some(schema) = value.as_object() else { return };
    let Some(option) = LibraryOption::of(evaluator, given) else {
        if given.is_unknown() {
            schema.add_unknown(given);
        } else if !given.is_nullish() {
            evaluator.call_go_value(given, &[value], given.origin);
        }
        return;
    };
    let at = option.at;
    let (keyword, stated) = match (option.name, option.arguments) {
        ("Required", _) => ("required", Value { data: Data::Bool(true), origin: at }),
        ("Enum", values) => ("enum", evaluator.list(values.to_vec(), at)),
        ("WithStringEnumItems", &[values]) => {
            ("items", Schema::of_type(evaluator, "string", at).with_value("enum", values).value())
        }
        ("WithStringItems" | "WithNumberItems" | "WithIntegerItems" | "WithBooleanItems", options) => {
            let items = schema_from_options(evaluator, &option, options, at);
            items.keywords.remove("required");
            ("items", items.value())
        }
        (name, &[stated]) if let Some(keyword) = keyword_of(name) => (keyword, stated),
        _ => return schema.add_unknown(given),
    };
    let origin = evaluator.computed(at, &[stated, Value { origin: at, ..stated }]);
    schema.insert(keyword, Entry { key: at, value: Value { origin, ..stated } });
}

/// The keyword that an option with one argument sets.
fn keyword_of(option: &str) -> Option<&'static str> {
    Some(match option {
        "Description" => "description",
        "Title" => "title",
        "DefaultString" | "DefaultNumber" | "DefaultBool" | "DefaultArray" => "default",
        "Min" => "minimum",
        "Max" => "maximum",
        "MultipleOf" => "multipleOf",
        "MinLength" => "minLength",
        "MaxLength" => "maxLength",
        "Pattern" => "pattern",
        "Items" => "items",
        "MinItems" => "minItems",
        "MaxItems" => "maxItems",
        "UniqueItems" => "uniqueItems",
        "Properties" => "properties",
        "AdditionalProperties" => "additionalProperties",
        "PropertyNames" => "propertyNames",
        "MinProperties" => "minProperties",
        "MaxProperties" => "maxProperties",
        _ => return None,
    })
}
