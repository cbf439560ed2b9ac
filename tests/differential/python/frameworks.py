"""How each framework declares a tool, and how to ask it what a model is sent."""

import asyncio
import importlib
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

Tool = dict[str, Any]


@dataclass(frozen=True)
class Framework:
    package: str
    header: str
    decorator: str
    list_tools: Callable[[ModuleType], list[Tool]]
    # Parameters that the framework fills in. They stand first.
    hidden: tuple[str, ...] = ()
    name_option: str | None = "name"
    description_option: str | None = "description"
    has_output: bool = False
    # It reads hints with code of its own, which knows no models and few types.
    has_simple_types: bool = False
    # It refuses a function unless a Google docstring describes each parameter.
    needs_google_docstring: bool = False
    # It fails on a model that holds itself, or gives it the description of another field.
    refuses_recursion: bool = False
    # It loses the defaults of the parameters after a `*`.
    mishandles_keyword_only: bool = False


def tool(name: str, description: str | None, schema: Any) -> Tool:
    return {"name": name, "description": description, "inputSchema": schema}


def list_mcp(module: ModuleType) -> list[Tool]:
    return [one.model_dump(by_alias=True, mode="json") for one in asyncio.run(module.server.list_tools())]


def list_fastmcp(module: ModuleType) -> list[Tool]:
    async def ask() -> Any:
        async with importlib.import_module("fastmcp").Client(module.server) as client:
            return await client.list_tools()

    return [one.model_dump(by_alias=True, mode="json") for one in asyncio.run(ask())]


def decorated(module: ModuleType) -> list[Any]:
    return [value for name, value in vars(module).items() if name.startswith("action_")]


def list_langchain(module: ModuleType) -> list[Tool]:
    return [
        tool(one.name, one.description, one.tool_call_schema.model_json_schema() | {"description": None})
        for one in decorated(module)
    ]


def list_openai_agents(module: ModuleType) -> list[Tool]:
    return [tool(one.name, one.description, one.params_json_schema) for one in decorated(module)]


def list_pydantic_ai(module: ModuleType) -> list[Tool]:
    definitions = [one.tool_def for one in module.toolset.tools.values()]
    return [tool(one.name, one.description, one.parameters_json_schema) for one in definitions]


def list_adk(module: ModuleType) -> list[Tool]:
    declarations = [one._get_declaration() for one in decorated(module)]
    return [tool(one.name, one.description, one.parameters_json_schema) for one in declarations]


def list_smolagents(module: ModuleType) -> list[Tool]:
    convert = importlib.import_module("smolagents.models").get_tool_json_schema
    functions = [convert(one)["function"] for one in decorated(module)]
    return [tool(one["name"], one["description"], one["parameters"]) for one in functions]


def list_strands(module: ModuleType) -> list[Tool]:
    specs = [one.tool_spec for one in decorated(module)]
    return [tool(one["name"], one["description"], one["inputSchema"]["json"]) for one in specs]


CONTEXT = ("ctx: Context", "ctx: Context | None")
LANGCHAIN_HEADER = """from langchain_core.runnables import RunnableConfig
from langchain_core.tools import InjectedToolArg, InjectedToolCallId, tool"""
LANGCHAIN_HIDDEN = (
    "config: RunnableConfig",
    "user: Annotated[str, InjectedToolArg]",
    "call_id: Annotated[str, InjectedToolCallId]",
)

FRAMEWORKS = {
    "mcp-1": Framework(
        "mcp",
        "from mcp.server.fastmcp import Context, FastMCP\nserver = FastMCP(__name__)",
        "server.tool({})",
        list_mcp,
        CONTEXT,
        has_output=True,
    ),
    "mcp": Framework(
        "mcp",
        "from mcp.server.mcpserver import Context, MCPServer\nserver = MCPServer(__name__)",
        "server.tool({})",
        list_mcp,
        CONTEXT,
        has_output=True,
    ),
    "fastmcp-2": Framework(
        "fastmcp",
        "from fastmcp import Context, FastMCP\nserver = FastMCP(__name__)",
        "server.tool({})",
        list_fastmcp,
        CONTEXT,
        has_output=True,
        refuses_recursion=True,
        mishandles_keyword_only=True,
    ),
    "fastmcp": Framework(
        "fastmcp",
        "from fastmcp import Context, FastMCP\nserver = FastMCP(__name__)",
        "server.tool({})",
        list_fastmcp,
        CONTEXT,
        has_output=True,
        refuses_recursion=True,
    ),
    "langchain": Framework(
        "langchain-core", LANGCHAIN_HEADER, "tool({})", list_langchain, LANGCHAIN_HIDDEN, name_option=None
    ),
    "langchain-parsed": Framework(
        "langchain-core",
        LANGCHAIN_HEADER,
        "tool(parse_docstring=True, {})",
        list_langchain,
        LANGCHAIN_HIDDEN,
        name_option=None,
        needs_google_docstring=True,
    ),
    "openai-agents": Framework(
        "openai-agents",
        "from agents import RunContextWrapper, function_tool",
        "function_tool({})",
        list_openai_agents,
        ("ctx: RunContextWrapper[Any]",),
        name_option="name_override",
        description_option="description_override",
    ),
    "pydantic-ai": Framework(
        "pydantic-ai-slim",
        "from pydantic_ai import FunctionToolset\ntoolset = FunctionToolset()",
        "toolset.tool_plain({})",
        list_pydantic_ai,
    ),
    "adk": Framework(
        "google-adk",
        "from google.adk.tools import FunctionTool, ToolContext",
        "FunctionTool",
        list_adk,
        ("tool_context: ToolContext",),
        name_option=None,
        description_option=None,
    ),
    "smolagents": Framework(
        "smolagents",
        "from smolagents import tool",
        "tool",
        list_smolagents,
        name_option=None,
        description_option=None,
        has_simple_types=True,
        needs_google_docstring=True,
    ),
    "strands": Framework("strands-agents", "from strands import tool", "tool({})", list_strands, ("agent",)),
}
