//! The `tools` of an agent or of a request to a model.

use super::call::Call;
use super::offers::{Frameworks, Standing};
use super::python_agents::{self, Framework};
use crate::code::eval::{Arguments, Evaluator, Value};

/// These take their tools as a positional argument.
const POSITIONAL: &[&str] = &[
    "bind_tools",
    "bindTools",
    "ToolNode",
    "create_react_agent",
    "create_agent",
    "create_tool_calling_agent",
    "FunctionToolset",
];

/// Notes the tools of any call that has some, and leaves the call's result to others.
pub(super) fn call<'a>(
    frameworks: &Frameworks<'a>,
    evaluator: &mut Evaluator<'a>,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    if matches!(call.package(), "mcp" | "fastmcp") {
        return None;
    }
    let mut lists = Vec::new();
    for keyword in ["tools", "functions", "function_declarations"] {
        lists.extend(call.arguments.keyword(keyword));
        let options = call.arguments.positional.iter().filter_map(|argument| argument.as_object());
        lists.extend(options.filter_map(|options| options.get(keyword)));
    }
    if POSITIONAL.contains(&call.name) {
        lists.extend(call.arguments.positional.iter().filter(|argument| argument.as_items().is_some()));
    }
    let framework = match call.name {
        "bind_tools" => Framework::LangChain,
        _ if python_agents::is_pydantic_ai(call.callee) => Framework::PydanticAi,
        _ => Framework::of_package(call.package()),
    };
    for list in lists {
        note_list(frameworks, evaluator, list, framework);
    }
    None
}

fn note_list<'a>(
    frameworks: &Frameworks<'a>,
    evaluator: &mut Evaluator<'a>,
    list: Value<'a>,
    framework: Framework,
) {
    if let Some(table) = evaluator.entries_of(list) {
        return frameworks.note_keys(evaluator, table, Standing::Registered);
    }
    for item in evaluator.items(list) {
        if item.as_spread().is_some() {
            frameworks.unseen_uses.set(frameworks.unseen_uses.get() + 1);
        }
        if frameworks.promote(item, Standing::Registered) || framework == Framework::Other {
            continue;
        }
        let options = Arguments::default();
        let tool = python_agents::function_tool(evaluator, item, &options, framework)
            .or_else(|| python_agents::model_tool(evaluator, item, &options, framework));
        if let Some(tool) = tool {
            frameworks
                .promote(frameworks.declare(evaluator, tool, framework.provider()), Standing::Registered);
        }
    }
}
