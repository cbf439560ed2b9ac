//! Python's agent frameworks: LangChain, OpenAI Agents, pydantic-ai, ADK, smolagents and Strands.

use super::call::Call;
use super::offers::{Frameworks, Standing, tool_object};
use crate::code::eval::{Arguments, At, Class, Data, Evaluator, Function, TermKind, Value};
use crate::code::libraries::Schema;
use crate::code::libraries::pydantic::{Field, Hint, Types};
use crate::code::libraries::signature::{
    Description, Optional, ParameterDocs, Signature, Style, input_of_fields,
};
use crate::code::libraries::strict::make_strict;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Framework {
    LangChain,
    OpenAiAgents,
    PydanticAi,
    Adk,
    Smolagents,
    Strands,
    /// Another package with a `tool` decorator. Most of them follow LangChain.
    Other,
}

const PARSED: Style =
    Style { description: Description::Summary, parameter_docs: ParameterDocs::Fallback, ..Style::PLAIN };
const LANGCHAIN_PARSED: Style = Style {
    description: Description::Before(&["Args:", "Returns:", "Example:"]),
    parameter_docs: ParameterDocs::Preferred,
    ..Style::PLAIN
};

impl Framework {
    pub(super) fn of_package(package: &str) -> Self {
        match package {
            _ if package.starts_with("langchain") || package == "langgraph" => Self::LangChain,
            "agents" => Self::OpenAiAgents,
            "pydantic_ai" => Self::PydanticAi,
            "google" => Self::Adk,
            "smolagents" => Self::Smolagents,
            "strands" => Self::Strands,
            _ => Self::Other,
        }
    }

    fn style(self, options: &Arguments<'_>) -> Style {
        match self {
            Self::LangChain | Self::Other => Style {
                reads_annotated_text: true,
                hidden_types: &[
                    "InjectedToolArg",
                    "InjectedState",
                    "InjectedStore",
                    "InjectedToolCallId",
                    "ToolRuntime",
                    "RunnableConfig",
                    "RunContext",
                ],
                hidden_names: &["run_manager", "callbacks"],
                uses_aliases: false,
                ..if options.flag("parse_docstring") == Some(true) { LANGCHAIN_PARSED } else { Style::PLAIN }
            },
            Self::OpenAiAgents if options.flag("use_docstring_info") == Some(false) => Style {
                description: Description::Absent,
                reads_annotated_text: true,
                hidden_types: &["RunContextWrapper", "ToolContext"],
                ..Style::PLAIN
            },
            Self::OpenAiAgents => Style {
                description: Description::FirstText,
                parameter_docs: ParameterDocs::Preferred,
                reads_annotated_text: true,
                hidden_types: &["RunContextWrapper", "ToolContext"],
                ..PARSED
            },
            Self::PydanticAi => Style {
                description: Description::NotesAndReturns,
                hidden_types: &["RunContext"],
                optional: Optional::FieldIsDefault,
                is_closed: true,
                flattens_lone_model: true,
                ..PARSED
            },
            Self::Adk => Style {
                hidden_types: &["ToolContext"],
                hidden_names: &["tool_context"],
                uses_aliases: false,
                ..Style::PLAIN
            },
            Self::Smolagents => Style {
                description: Description::Before(&["Args:", "Returns:", "Raises:"]),
                optional: Optional::EitherIsBoth,
                ..PARSED
            },
            Self::Strands => Style {
                description: Description::WithoutArgs,
                parameter_docs: ParameterDocs::FallbackOrName,
                hidden_types: &["ToolContext"],
                reads_annotated_text: true,
                hidden_names: if options.keyword("context").is_some() {
                    &["agent", "tool_context"]
                } else {
                    &["agent"]
                },
                optional: Optional::DefaultDropsNull,
                ..PARSED
            },
        }
    }

    pub(super) fn provider(self) -> Option<&'static str> {
        match self {
            Self::OpenAiAgents => Some("openai"),
            Self::Adk => Some("gemini"),
            _ => None,
        }
    }
}

/// An agent or a toolset of pydantic-ai, also with type arguments or as a parameter's type.
pub(super) fn is_pydantic_ai(mut value: Value<'_>) -> bool {
    while let Some(TermKind::Call(inner, _) | TermKind::Index(inner, _) | TermKind::Parameter(Some(inner))) =
        value.as_term()
    {
        value = *inner;
    }
    value.as_external().is_some_and(|external| external.package == "pydantic_ai")
}

pub(super) fn call<'a>(
    frameworks: &Frameworks<'a>,
    evaluator: &mut Evaluator<'a>,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    if let Some(receiver) = call.receiver {
        return method_call(frameworks, evaluator, call, receiver);
    }
    if (call.package(), call.name) == ("openai", "pydantic_function_tool") {
        let tool = model_tool(
            evaluator,
            call.arguments.keyword_or_at("model", 0)?,
            &call.arguments,
            Framework::OpenAiAgents,
        )?;
        return Some(frameworks.declare(evaluator, tool, Some("openai")));
    }
    if (call.package(), call.name) == ("claude_agent_sdk", "tool") {
        evaluator.mark_as_handler(call.decorated?);
        let tool = claude_tool(evaluator, call)?;
        return Some(frameworks.declare(evaluator, tool, None));
    }
    if (call.package(), call.name) == ("google", "AgentTool") {
        let agent = call.arguments.keyword_or_at("agent", 0)?.as_object()?;
        // An agent with a schema is taken for a tool where it is made.
        if agent.has("input_schema") {
            return call.arguments.keyword_or_at("agent", 0);
        }
        let name = agent.get("name").filter(|name| name.as_text().is_some())?;
        let tool = one_string_tool(evaluator, Some(name), agent.get("description"), "request", call.at);
        return Some(frameworks.declare(evaluator, tool, Framework::Adk.provider()));
    }
    let makes_tool = matches!(
        call.name,
        "tool"
            | "function_tool"
            | "Tool"
            | "StructuredTool"
            | "FunctionTool"
            | "LongRunningFunctionTool"
            | "from_function"
            | "from_defaults"
            | "beta_tool"
    );
    let path = call.external?.path;
    if !makes_tool
        || (call.name.starts_with("from_") && !path.contains("Tool"))
        || call.package() == crate::code::eval::BUILTINS
    {
        return None;
    }
    let framework = Framework::of_package(call.package());
    let (function, options) = call.function_and_options()?;
    let takes_one_string = framework == Framework::LangChain
        && path.split('.').any(|part| part == "Tool")
        && options.keyword("args_schema").is_none();
    let tool = if takes_one_string {
        let (name, description) = (options.keyword_or_at("name", 0), options.keyword_or_at("description", 1));
        one_string_tool(evaluator, name, description, "__arg1", call.at)
    } else {
        function_tool(evaluator, function, &options, framework)?
    };
    Some(frameworks.declare(evaluator, tool, framework.provider()))
}

fn method_call<'a>(
    frameworks: &Frameworks<'a>,
    evaluator: &mut Evaluator<'a>,
    call: &Call<'a>,
    receiver: Value<'a>,
) -> Option<Value<'a>> {
    match call.name {
        "model_json_schema" | "schema" => {
            let is_model = receiver.as_class().is_some() || receiver.external_name() == Some("create_model");
            is_model.then(|| schema_of_type(evaluator, receiver).value())
        }
        "json_schema" if receiver.external_name() == Some("TypeAdapter") => {
            Some(schema_of_type(evaluator, receiver.as_external_call()?.1.at(0)?).value())
        }
        "tool" | "tool_plain" | "add_function" => {
            let (function, options) = call.function_and_options()?;
            let tool = function_tool(evaluator, function, &options, Framework::PydanticAi)?;
            frameworks.promote(frameworks.declare(evaluator, tool, None), Standing::Registered);
            Some(function)
        }
        // An agent of OpenAI's that another agent calls.
        "as_tool" if call.arguments.keyword("parameters").is_none() => {
            let name = call.arguments.keyword("tool_name")?;
            let description = call.arguments.keyword("tool_description");
            let tool = one_string_tool(evaluator, Some(name), description, "input", call.at);
            Some(frameworks.declare(evaluator, tool, None))
        }
        _ => None,
    }
}

fn one_string_tool<'a>(
    evaluator: &Evaluator<'a>,
    name: Option<Value<'a>>,
    description: Option<Value<'a>>,
    parameter: &'a str,
    at: At<'a>,
) -> Value<'a> {
    let input = Schema::object(evaluator, at);
    input.add_property(
        Value { data: Data::Text(parameter), origin: at },
        Schema::of_type(evaluator, "string", at),
        true,
    );
    tool_object(
        evaluator,
        &[("name", name), ("description", description), ("inputSchema", Some(input.value()))],
        at,
    )
}

/// The Claude Agent SDK's `@tool(name, description, schema)`, whose schema may be a dict of Python types.
fn claude_tool<'a>(evaluator: &mut Evaluator<'a>, call: &Call<'a>) -> Option<Value<'a>> {
    let stated = call.arguments.keyword_or_at("input_schema", 2)?;
    let input = match stated.as_object() {
        Some(hints) if !(hints.has("type") && hints.has("properties")) => {
            let input = Schema::object(evaluator, stated.origin);
            for (name, entry) in hints.to_vec() {
                let name = Value { data: Data::Text(name), origin: entry.key };
                input.add_property(name, schema_of_type(evaluator, entry.value), true);
            }
            for &unknown in hints.unknown_entries.borrow().iter() {
                input.add_unknown_properties(unknown);
            }
            input
        }
        _ => stated_input(evaluator, stated, Framework::Other),
    };
    let entries = [
        ("name", call.arguments.keyword_or_at("name", 0)),
        ("description", call.arguments.keyword_or_at("description", 1)),
        ("inputSchema", Some(input.value())),
    ];
    Some(tool_object(evaluator, &entries, call.at))
}

fn schema_of_type<'a>(evaluator: &mut Evaluator<'a>, hint: Value<'a>) -> Schema<'a> {
    let mut types = Types::new(evaluator);
    let schema = types.schema(hint);
    types.finish(schema)
}

/// A model class, or a JSON Schema as it is.
fn stated_input<'a>(evaluator: &mut Evaluator<'a>, stated: Value<'a>, framework: Framework) -> Schema<'a> {
    match stated.data {
        Data::Object(object) => {
            // Strands wraps a schema as Bedrock does.
            let schema = object.get("json").and_then(Value::as_object).unwrap_or(object);
            Schema { keywords: evaluator.copy_of(schema), origin: stated.origin }
        }
        Data::Class(class) if framework == Framework::LangChain => {
            input_of_fields(evaluator, class, &framework.style(&Arguments::default()), stated.origin)
        }
        _ => schema_of_type(evaluator, stated),
    }
}

/// A model class that is given to a model as a tool, with the class's name and docstring.
pub(super) fn model_tool<'a>(
    evaluator: &mut Evaluator<'a>,
    model: Value<'a>,
    options: &Arguments<'a>,
    framework: Framework,
) -> Option<Value<'a>> {
    let class = model.as_class()?;
    if !Types::new(evaluator).is_model(class) {
        return None;
    }
    let at = evaluator.origin(class.range);
    let input = schema_of_type(evaluator, model);
    let description = options.keyword("description").or(input.keywords.remove("description"));
    let name = options.keyword("name").unwrap_or(Value { data: Data::Text(&class.code.name), origin: at });
    let is_strict = framework == Framework::OpenAiAgents;
    Some(finish_tool(evaluator, [Some(name), description], input, framework, is_strict, at))
}

fn finish_tool<'a>(
    evaluator: &mut Evaluator<'a>,
    [name, description]: [Option<Value<'a>>; 2],
    input: Schema<'a>,
    framework: Framework,
    is_strict: bool,
    at: At<'a>,
) -> Value<'a> {
    let mut entries = vec![("name", name), ("description", description)];
    if is_strict {
        let optional_becomes_nullable = false;
        make_strict(evaluator, input, optional_becomes_nullable);
        entries.push(("strict", Some(Value { data: Data::Bool(true), origin: at })));
    }
    if framework == Framework::OpenAiAgents {
        entries.push(("type", Some(Value { data: Data::Text("function"), origin: at })));
        entries.push(("parameters", Some(input.value())));
    } else {
        entries.push(("inputSchema", Some(input.value())));
    }
    tool_object(evaluator, &entries, at)
}

fn mentions_tools(function: &Function<'_>) -> bool {
    function.code.body.iter().any(|statement| function.scope.module.has_signs_in(statement.span))
}

pub(super) fn function_tool<'a>(
    evaluator: &mut Evaluator<'a>,
    function: Value<'a>,
    options: &Arguments<'a>,
    framework: Framework,
) -> Option<Value<'a>> {
    let signature = Signature::of(evaluator, function.as_function()?);
    // A tool often starts an agent that has tools of its own, and is then run to find those.
    if !mentions_tools(evaluator.unwrapped(function.as_function()?)) {
        evaluator.mark_as_handler(function);
    }
    let style = framework.style(options);
    let first_of = |keywords: &[&str]| keywords.iter().find_map(|keyword| options.keyword(keyword));
    let input = match first_of(&["args_schema", "inputSchema", "fn_schema"]) {
        Some(stated) => stated_input(evaluator, stated, framework),
        None => signature.input(evaluator, &style, &[]),
    };
    let description = first_of(&["description", "description_override"])
        .or(signature.description(evaluator, &style))
        .or(input.keywords.get("description"));
    if framework != Framework::PydanticAi {
        input.keywords.remove("description");
    }
    let positional_name =
        options.at(0).filter(|first| first.as_text().is_some() || first.as_term().is_some());
    let name = first_of(&["name", "name_override"]).or(positional_name).or(signature.name);
    let is_strict = framework == Framework::OpenAiAgents && options.flag("strict_mode") != Some(false);
    Some(finish_tool(evaluator, [name, description], input, framework, is_strict, signature.origin))
}

/// The tool that an instance of a subclass of LangChain's `BaseTool` or smolagents' `Tool` is.
pub(super) fn instance<'a>(
    evaluator: &mut Evaluator<'a>,
    instance: Value<'a>,
    class: &'a Class<'a>,
) -> Option<Value<'a>> {
    if let Some(base) = evaluator.external_base(class, &["FunctionTool"])
        && Framework::of_package(base.package) == Framework::Adk
    {
        return function_tool(
            evaluator,
            instance.as_object()?.get("func")?,
            &Arguments::default(),
            Framework::Adk,
        );
    }
    let base = evaluator.external_base(class, &["BaseTool", "StructuredTool", "Tool"])?;
    let at = evaluator.origin(class.range);
    let [name, description, inputs, stated, run, run_async, forward] =
        ["name", "description", "inputs", "args_schema", "_run", "_arun", "forward"]
            .map(|name| stated_member(evaluator, instance, name, at));
    let (name, run) = (name?, run.or(run_async));
    for handler in [run, forward].into_iter().flatten() {
        evaluator.mark_as_handler(handler);
    }
    let input = match (base.package, stated) {
        ("smolagents", _) => smolagents_input(evaluator, inputs?),
        (_, Some(stated)) => {
            let input = stated_input(evaluator, stated, Framework::of_package(base.package));
            input.keywords.remove("description");
            input
        }
        (_, None) => Signature::of(evaluator, run?.as_function()?).input(
            evaluator,
            &Framework::LangChain.style(&Arguments::default()),
            &[],
        ),
    };
    Some(tool_object(
        evaluator,
        &[("name", Some(name)), ("description", description), ("inputSchema", Some(input.value()))],
        at,
    ))
}

/// What the project's class or constructor gives an attribute. Unknown `**kwargs` are taken to leave it as it is.
fn stated_member<'a>(
    evaluator: &mut Evaluator<'a>,
    instance: Value<'a>,
    name: &'a str,
    at: At<'a>,
) -> Option<Value<'a>> {
    let mut value = evaluator.attribute(instance, name, at);
    let mut options = value.options();
    options.retain(
        |option| !matches!(option.as_term(), Some(TermKind::Attribute(of, _)) if of.is_same(instance)),
    );
    match options[..] {
        [] => return None,
        [only] => value = only,
        _ => {}
    }
    Field::of(Hint::of(value), Some(value)).default().filter(|value| !value.is_nullish())
}

fn smolagents_input<'a>(evaluator: &mut Evaluator<'a>, inputs: Value<'a>) -> Schema<'a> {
    let (root, entries) = (Schema::object(evaluator, inputs.origin), evaluator.new_object());
    evaluator.spread_into(entries, inputs);
    for (name, entry) in entries.to_vec() {
        let mut schema = Schema::any(evaluator, entry.value.origin);
        evaluator.spread_into(schema.keywords, entry.value);
        if schema.type_name() == Some("any") {
            schema.keywords.remove("type");
        }
        let nullable = schema.keywords.remove("nullable").filter(|flag| flag.as_bool() == Some(true));
        if let Some(flag) = nullable {
            schema = schema.or_null(evaluator, flag.origin);
        }
        root.add_property(Value { data: Data::Text(name), origin: entry.key }, schema, nullable.is_none());
    }
    for unknown in entries.unknown_entries.take() {
        root.add_unknown_properties(unknown);
    }
    root
}
