"""Completions in real shells, and the examples in --help."""

import os
import re
import shlex
from pathlib import Path

import pytest
from harness import BINARY, run

ON_PATH = {"PATH": f"{BINARY.parent}{os.pathsep}{os.environ['PATH']}"}
COMPLETE_A_FORMAT = {
    "bash": """
        source <(toolwatch completions bash)
        COMP_WORDS=(toolwatch snapshot --format sa) COMP_CWORD=3
        _toolwatch toolwatch sa --format
        echo "${COMPREPLY[@]}"
    """,
    "fish": "toolwatch completions fish | source; complete --do-complete 'toolwatch snapshot --format sa'",
}


@pytest.mark.parametrize("shell", COMPLETE_A_FORMAT)
def test_the_shell_completes_a_value(shell: str, tmp_path: Path) -> None:
    env = ON_PATH | {"HOME": os.fspath(tmp_path)}
    assert run(shell, "-c", COMPLETE_A_FORMAT[shell], cwd=tmp_path, env=env).split() == ["sarif"]


@pytest.mark.parametrize("command", ["", "check", "completions", "diff", "snapshot"])
def test_the_examples_use_options_that_exist(command: str, tmp_path: Path) -> None:
    examples = run(BINARY, *command.split(), "--help", cwd=tmp_path).split("Examples:")[1]
    # Each ends at a comment, a redirection or a server's command.
    calls = re.findall(r"toolwatch (.*?)(?:  | > | -- |\)|$)", examples, re.MULTILINE)
    assert calls
    for call in calls:
        # The words before --help are checked, and nothing is run.
        assert "Usage:" in run(BINARY, *shlex.split(call), "--help", cwd=tmp_path)
