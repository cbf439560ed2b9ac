"""The shell steps of action.yml, run as a GitHub runner would run them. The cache always misses."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

import pytest
import yaml
from harness import BINARY, EXTENDED, RENAME_SUMMARY, RENAMED, ROOT, TOOLS, Repo, run

ANNOTATION = "::error file=tools.yaml,line=6,col=9,"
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
) -> Job:
    """`status` is that of the last step. `before` is the revision that a push or a merge queue names."""
    action = yaml.safe_load((source / "action.yml").read_text())
    temp = Path(mkdtemp(dir=checkout.path.parent))
    summary, outputs = temp / "summary", temp / "outputs"
    summary.touch()
    outputs.touch()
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
        "GITHUB_OUTPUT": str(outputs),
        "GITHUB_STEP_SUMMARY": str(summary),
        "RUNNER_ARCH": "X64",
        "RUNNER_OS": "Linux",
        "RUNNER_TEMP": str(temp),
    }

    def expand(text: str) -> str:
        return re.sub(r"\$\{\{ (\S+) }}", lambda found: context[found[1]], text)

    log = ""
    steps = [step for step in action["runs"]["steps"] if "if" not in step or holds(step["if"], context)]
    for step in (step for step in steps if "run" in step):
        env = runner | {name: expand(value) for name, value in step.get("env", {}).items()}
        cwd = checkout.path / expand(step.get("working-directory", "."))
        expected = status if step is steps[-1] else 0
        log += run("bash", "-eo", "pipefail", "-c", step["run"], cwd=cwd, env=env, status=expected)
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


def test_it_builds_itself_annotates_and_summarises(published: Repo, project: Repo) -> None:
    job = run_action(pull_request(project, {"tools.yaml": RENAMED}), {}, status=1, source=published.path)
    assert any(line.startswith(ANNOTATION) and RENAME_SUMMARY in line for line in job.log.splitlines())
    assert "parcelId" in job.summary
    assert "<details>" in job.summary
    assert "landed_meanwhile" not in job.log
    assert re.fullmatch(r"key=toolwatch-\w+-X64-[0-9a-f]{40}\n", job.outputs)


def test_fail_on_sets_the_threshold(project: Repo) -> None:
    checkout = pull_request(project, {"tools.yaml": EXTENDED})
    assert "language" in run_action(checkout, INSTALLED, status=0).summary
    run_action(checkout, INSTALLED | {"fail-on": "additive"}, status=1)
    assert "invalid value 'all'" in run_action(checkout, INSTALLED | {"fail-on": "all"}, status=2).log


def test_paths_narrow_the_report(project: Repo) -> None:
    checkout = pull_request(
        project, {"tools.yaml": RENAMED, "new tools.yaml": TOOLS.replace("track", "ship")}
    )
    assert "ship" in run_action(checkout, INSTALLED | {"paths": "new tools.yaml"}, status=0).summary
    run_action(checkout, INSTALLED | {"paths": "new tools.yaml\ntools.yaml\n"}, status=1)


@pytest.mark.parametrize("event", ["push", "merge_group"])
def test_other_events_compare_with_what_came_before(project: Repo, event: str) -> None:
    before = project.head()
    project.commit({"tools.yaml": RENAMED})
    assert ANNOTATION in run_action(project, INSTALLED, status=1, event=event, before=before).log


def test_a_new_branch_compares_with_the_default_one(project: Repo) -> None:
    checkout = pull_request(project, {"tools.yaml": RENAMED})
    assert ANNOTATION in run_action(checkout, INSTALLED, status=1, event="push", before="0" * 40).log


def test_an_event_with_no_base_needs_the_input(project: Repo) -> None:
    project.commit({"tools.yaml": RENAMED})
    assert "set the input 'base'" in run_action(project, INSTALLED, status=2, event="schedule").log
    run_action(project, INSTALLED | {"base": "HEAD~"}, status=1, event="schedule")


def test_a_shallow_checkout_fails_and_says_what_to_do(project: Repo) -> None:
    project.git("switch", "--create", "topic")
    project.commit({"tools.yaml": RENAMED})
    checkout = Repo(project.path.with_name("checkout"))
    project.git("clone", "--depth=1", project.path.as_uri(), checkout.path)
    job = run_action(checkout, INSTALLED, status=2)
    assert "fetch-depth" in job.log
    assert "fetch-depth" in job.summary
