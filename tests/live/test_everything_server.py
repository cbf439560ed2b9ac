"""@modelcontextprotocol/server-everything, whose list of tools depends on the client's capabilities."""

import os
import re
from pathlib import Path

import yaml
from harness import toolwatch

PACKAGE = Path(os.environ["TOOLWATCH_NODE_MODULES"]) / "@modelcontextprotocol/server-everything/dist"
SERVER = ["node", str(PACKAGE / "index.js")]


def names_in_source(folder: str, pattern: str) -> list[str]:
    sources = (file.read_text("utf-8") for file in (PACKAGE / folder).glob("*.js"))
    return sorted(name for source in sources for name in re.findall(pattern, source, re.MULTILINE))


def test_a_snapshot_has_all_that_the_source_registers() -> None:
    written = toolwatch("snapshot", "--", *SERVER).stdout
    snapshot = yaml.safe_load(written)
    tools = [tool["name"] for tool in snapshot["tools"]]
    assert len(tools) == 19
    assert tools == names_in_source("tools", r'(?:^const name = |registerToolTask\()"(.+?)"')
    prompts = [prompt["name"] for prompt in snapshot["prompts"]]
    assert prompts == names_in_source("prompts", r'registerPrompt\("(.+?)"')
    resources = [resource["name"] for resource in snapshot["resources"]]
    assert resources == sorted(file.name for file in (PACKAGE / "docs").iterdir())
    assert len(snapshot["resourceTemplates"]) == 2
    assert toolwatch("snapshot", "--", *SERVER).stdout == written
