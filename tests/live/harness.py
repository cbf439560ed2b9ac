"""Runs the binary, and the SDK's own client for a second opinion."""

import asyncio
import os
import subprocess
from pathlib import Path
from typing import Any

from mcp import ClientSession, StdioServerParameters, stdio_client


def toolwatch(*arguments: str | Path, status: int = 0) -> subprocess.CompletedProcess[str]:
    command = [os.environ["TOOLWATCH_BIN"], *arguments]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert run.returncode == status, run.stdout + run.stderr
    return run


def comparable(value: Any) -> Any:
    """A snapshot sorts `required`."""
    if isinstance(value, dict):
        return {key: sorted(item) if key == "required" else comparable(item) for key, item in value.items()}
    return [comparable(item) for item in value] if isinstance(value, list) else value


def tools_by_sdk(command: list[str]) -> Any:
    async def ask() -> list[dict[str, Any]]:
        server = StdioServerParameters(command=command[0], args=command[1:])
        async with stdio_client(server) as (read, write), ClientSession(read, write) as session:
            await session.initialize()
            tools = (await session.list_tools()).tools
            return [tool.model_dump(mode="json", by_alias=True, exclude_unset=True) for tool in tools]

    return comparable(sorted(asyncio.run(ask()), key=lambda tool: tool["name"]))
