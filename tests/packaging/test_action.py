"""The action's gate."""

import re

import pytest
from harness import EXTENDED, RENAME_SUMMARY, RENAMED, TOOLS, Repo
from runner import INSTALLED, pull_request, run_action

ANNOTATION = "::error file=tools.yaml,line=6,col=9,"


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


@pytest.mark.parametrize("is_in_clone", [True, False])
def test_a_rollback_is_compared_with_what_it_replaces(project: Repo, is_in_clone: bool) -> None:
    project.commit({"tools.yaml": EXTENDED})
    before = project.head()
    project.git("reset", "--hard", "HEAD~")
    checkout = project
    if not is_in_clone:
        checkout = Repo(project.path.with_name("checkout"))
        project.git("clone", project.path.as_uri(), checkout.path)
    assert "param-removed" in run_action(checkout, INSTALLED, status=1, event="push", before=before).log
    assert "cannot be fetched" in run_action(checkout, INSTALLED, status=2, event="push", before="1" * 40).log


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
