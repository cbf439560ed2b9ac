"""Runs the shell steps of action.yml as a GitHub runner would. The cache always misses."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

import yaml
from harness import BINARY, ROOT, TOOLS, Repo, run

INSTALLED = {"binary": str(BINARY)}


@dataclass
class Job:
    log: str
    summary: str
    outputs: str


def holds(condition: str, context: Mapping[str, str]) -> bool:
    comparisons = (comparison.split() for comparison in condition.split(" && "))
    return all((repr(context[name]) == value) == (operator == "==") for name, operator, value in comparisons)


def run_action(
    checkout: Repo,
    inputs: Mapping[str, str],
    status: int,
    event: str = "pull_request",
    before: str = "",
    source: Path = ROOT,
    env: Mapping[str, str] | None = None,
) -> Job:
    """`status` is that of the last step. `before` is the revision that a push or a merge queue names."""
    action = yaml.safe_load((source / "action.yml").read_text())
    temp = Path(mkdtemp(dir=checkout.path.parent))
    summary, outputs = temp / "summary", temp / "outputs"
    summary.touch()
    outputs.touch()
    (temp / "event").write_text(
        json.dumps({"pull_request": {"number": 7}} if event == "pull_request" else {})
    )
    context = {
        f"inputs.{name}": inputs.get(name, about["default"]) for name, about in action["inputs"].items()
    } | {
        "github.action_path": str(source),
        "github.event.before": before if event == "push" else "",
        "github.event.merge_group.base_sha": before if event == "merge_group" else "",
        "github.event.repository.default_branch": "main",
        "steps.cache.outputs.cache-hit": "",
    }
    runner = {
        "CI": "true",
        "GITHUB_ACTION_PATH": str(source),
        "GITHUB_BASE_REF": "main" if event.startswith("pull_request") else "",
        "GITHUB_EVENT_NAME": event,
        "GITHUB_EVENT_PATH": str(temp / "event"),
        "GITHUB_OUTPUT": str(outputs),
        "GITHUB_REPOSITORY": "shop/parcels",
        "GITHUB_STEP_SUMMARY": str(summary),
        "RUNNER_ARCH": "X64",
        "RUNNER_OS": "Linux",
        "RUNNER_TEMP": str(temp),
        **(env or {}),
    }

    def expand(text: str) -> str:
        return re.sub(r"\$\{\{ (\S+) }}", lambda found: context[found[1]], text)

    log = ""
    steps = [step for step in action["runs"]["steps"] if "if" not in step or holds(step["if"], context)]
    for step in (step for step in steps if "run" in step):
        variables = runner | {name: expand(value) for name, value in step.get("env", {}).items()}
        cwd = checkout.path / expand(step.get("working-directory", "."))
        expected = status if step is steps[-1] else 0
        log += run("bash", "-eo", "pipefail", "-c", step["run"], cwd=cwd, env=variables, status=expected)
    return Job(log, summary.read_text(), outputs.read_text())


def pull_request(project: Repo, files: Mapping[str, str]) -> Repo:
    """A checkout of the merge commit, after the target branch has moved on."""
    checkout = Repo(project.path.with_name("checkout"))
    project.git("clone", ".", checkout.path)
    checkout.commit(files)
    proposed = checkout.head()
    project.commit({"other.yaml": TOOLS.replace("track", "landed_meanwhile")})
    checkout.git("fetch")
    checkout.git("checkout", "--detach", "origin/main")
    checkout.git("merge", "--no-edit", proposed)
    return checkout
