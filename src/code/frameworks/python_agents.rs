//! Python's agent frameworks: LangChain, OpenAI Agents, pydantic-ai, ADK, smolagents and Strands.

use super::call::Call;
use super::offers::{Frameworks, Standing, tool_object};
use crate::code::eval::{Arguments, Class, Data, Evaluator, TermKind, Value};
use crate::code::libraries::Schema;
use crate::code::libraries::pydantic::{Field, Hint, Types};
use crate::code::libraries::signature::{Description, Optional, ParameterDocs, Signature, Style};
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
                ..if options.flag("parse_docstring") == Some(true) { PARSED } else { Style::PLAIN }
            },
            Self::OpenAiAgents if options.flag("use_docstring_info") == Some(false) => Style {
                reads_annotated_text: true,
                hidden_types: &["RunContextWrapper", "ToolContext"],
                ..Style::PLAIN
            },
            Self::OpenAiAgents => Style {
                parameter_docs: ParameterDocs::Preferred,
                reads_annotated_text: true,
                hidden_types: &["RunContextWrapper", "ToolContext"],
                ..PARSED
            },
            Self::PydanticAi => Style {
                description: Description::SummaryAndReturns,
                hidden_types: &["RunContext"],
                optional: Optional::FieldIsDefault,
                is_closed: true,
                flattens_lone_model: true,
                ..PARSED
            },
            Self::Adk => {
                Style { hidden_types: &["ToolContext"], hidden_names: &["tool_context"], ..Style::PLAIN }
            }
            Self::Smolagents => Style { optional: Optional::EitherIsBoth, ..PARSED },
            Self::Strands => Style {
                description: Description::WithoutParameters,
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
        if matches!(call.name, "model_json_schema" | "schema") {
            let mut types = Types::new(evaluator);
            let is_model = receiver.as_class().is_some() || receiver.external_name() == Some("create_model");
            let schema = is_model.then(|| types.schema(receiver))?;
            return Some(types.finish(schema).value());
        }
        if !matches!(call.name, "tool" | "tool_plain" | "add_function") {
            return None;
        }
        let (function, options) = call.function_and_options()?;
        let tool = function_tool(evaluator, function, &options, Framework::PydanticAi)?;
        frameworks.raise(frameworks.declare(evaluator, tool, None), Standing::Registered);
        return Some(function);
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
        one_string_tool(evaluator, &options, call)
    } else {
        function_tool(evaluator, function, &options, framework)?
    };
    Some(frameworks.declare(evaluator, tool, framework.provider()))
}

/// LangChain's `Tool(name, func, description)`.
fn one_string_tool<'a>(evaluator: &Evaluator<'a>, options: &Arguments<'a>, call: &Call<'a>) -> Value<'a> {
    let input = Schema::object(evaluator, call.at);
    input.add_property(
        Value { data: Data::Text("__arg1"), origin: call.at },
        Schema::of_type(evaluator, "string", call.at),
        true,
    );
    let entries = [
        ("name", options.keyword_or_at("name", 0)),
        ("description", options.keyword_or_at("description", 1)),
        ("inputSchema", Some(input.value())),
    ];
    tool_object(evaluator, &entries, call.at)
}

/// A model class, or a JSON Schema as it is.
fn stated_input<'a>(evaluator: &mut Evaluator<'a>, stated: Value<'a>) -> Schema<'a> {
    Schema::at(stated).unwrap_or_else(|| {
        let mut types = Types::new(evaluator);
        let schema = types.schema(stated);
        types.finish(schema)
    })
}

pub(super) fn function_tool<'a>(
    evaluator: &mut Evaluator<'a>,
    function: Value<'a>,
    options: &Arguments<'a>,
    framework: Framework,
) -> Option<Value<'a>> {
    let signature = Signature::of(evaluator, function.as_function()?);
    evaluator.mark_as_handler(function);
    let style = framework.style(options);
    let first_of = |keywords: &[&str]| keywords.iter().find_map(|keyword| options.keyword(keyword));
    let mut description =
        first_of(&["description", "description_override"]).or(signature.description(evaluator, &style));
    let input = match first_of(&["args_schema", "inputSchema", "fn_schema"]) {
        Some(stated) => {
            let input = stated_input(evaluator, stated);
            description = description.or(input.keywords.remove("description"));
            input
        }
        None => signature.input(evaluator, &style, &[]),
    };
    let is_strict = framework == Framework::OpenAiAgents && options.flag("strict_mode") != Some(false);
    if is_strict {
        make_strict(evaluator, input, false);
    }
    let entries = [
        (
            "name",
            first_of(&["name", "name_override"])
                .or(options.at(0).filter(|first| first.as_text().is_some()))
                .or(signature.name),
        ),
        ("description", description),
        (
            if framework == Framework::OpenAiAgents { "parameters" } else { "inputSchema" },
            Some(input.value()),
        ),
        ("type", (framework == Framework::OpenAiAgents).then_some(function.with(Data::Text("function")))),
        ("strict", is_strict.then_some(Value { data: Data::Bool(true), origin: signature.origin })),
    ];
    Some(tool_object(evaluator, &entries, signature.origin))
}

/// The tool that an instance of a subclass of LangChain's `BaseTool` or smolagents' `Tool` is.
pub(super) fn instance<'a>(
    evaluator: &mut Evaluator<'a>,
    instance: Value<'a>,
    class: &'a Class<'a>,
) -> Option<Value<'a>> {
    let base = evaluator.external_base(class, &["BaseTool", "StructuredTool", "Tool"])?;
    let at = evaluator.origin(class.range);
    let mut member = |name: &'a str| {
        let value = evaluator.attribute(instance, name, at);
        let is_absent = matches!(value.as_term(), Some(TermKind::Attribute(of, _)) if of.is_same(instance));
        if is_absent {
            None
        } else {
            Field::of(Hint::of(value), Some(value)).default().filter(|value| !value.is_nullish())
        }
    };
    let (name, description) = (member("name")?, member("description"));
    let (inputs, stated, run) = (member("inputs"), member("args_schema"), member("_run").or(member("_arun")));
    for handler in [run, member("forward")].into_iter().flatten() {
        evaluator.mark_as_handler(handler);
    }
    let input = match (base.package, stated) {
        ("smolagents", _) => smolagents_input(evaluator, inputs?),
        (_, Some(stated)) => {
            let input = stated_input(evaluator, stated);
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
