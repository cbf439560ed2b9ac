"""Two published versions of @modelcontextprotocol/server-filesystem; see package.json."""

import json
import os
from pathlib import Path

import pytest
import yaml
from harness import tools_by_sdk, toolwatch

DOCS = Path(__file__).parents[2] / "docs/snapshots.md"


def server(age: str) -> list[str]:
    return ["node", f"{os.environ['TOOLWATCH_NODE_MODULES']}/filesystem-{age}/dist/index.js", "."]


@pytest.mark.parametrize(("age", "count"), [("old", 12), ("new", 14)])
def test_a_snapshot_is_whole_and_stable(age: str, count: int) -> None:
    written = toolwatch("snapshot", "--", *server(age)).stdout
    tools = yaml.safe_load(written)["tools"]
    assert len(tools) == count
    assert tools == tools_by_sdk(server(age))
    assert toolwatch("snapshot", "--", *server(age)).stdout == written


def test_the_upgrade_has_one_break() -> None:
    toolwatch("snapshot", "-o", "filesystem.yaml", "--", *server("old"))
    check = ["snapshot", "-o", "filesystem.yaml", "--check", "--format", "json"]
    assert json.loads(toolwatch(*check, "--", *server("old")).stdout)["changes"] == []

    changes = json.loads(toolwatch(*check, "--", *server("new"), status=1).stdout)["changes"]
    serious = [change for change in changes if change["severity"] in ("breaking", "risky")]
    assert {change["tool"]: (change["rule"], change["witness"]) for change in serious} == {
        "read_multiple_files": ("constraint-tightened", {"paths": []}),
    }


def test_the_docs_quote_the_real_report() -> None:
    toolwatch("snapshot", "-o", "filesystem.yaml", "--", *server("old"))
    labels = ["--before-label", "2025.7.1", "--after-label", "2026.8.31"]
    report = toolwatch(
        "snapshot", "-o", "filesystem.yaml", "--check", *labels, "--", *server("new"), status=1
    )
    excerpt = DOCS.read_text("utf-8").split("```text\n")[1].split("```")[0].splitlines()
    assert any("BREAKING" in line for line in excerpt)
    assert set(excerpt) - set(report.stdout.splitlines()) == {"…"}
