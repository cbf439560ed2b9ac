"""The action's comment on a pull request, against a mock of GitHub."""

from collections.abc import Iterator

import pytest
from github_mock import BOT, TOKEN, GitHub, serving
from harness import RENAMED, TOOLS, Repo
from runner import INSTALLED, Job, pull_request, run_action

VISITOR = {"login": "visitor", "type": "User"}


@pytest.fixture
def github() -> Iterator[GitHub]:
    with serving() as mock:
        yield mock


def run_with_token(checkout: Repo, github: GitHub, status: int, paths: str = "") -> Job:
    env = {"GITHUB_API_URL": github.url, "no_proxy": "127.0.0.1"}
    job = run_action(checkout, INSTALLED | {"token": TOKEN, "paths": paths}, status, env=env)
    assert TOKEN not in job.log + job.summary
    return job


@pytest.mark.parametrize("user", [BOT, {"login": "release-account", "type": "User"}])
def test_one_comment_follows_the_pull_request(project: Repo, github: GitHub, user: dict[str, str]) -> None:
    github.user = user
    for _ in range(150):
        github.add("Looks good.", VISITOR)
    checkout = pull_request(project, {"tools.yaml": RENAMED})
    job = run_with_token(checkout, github, status=1)
    assert github.comments[150]["body"].endswith(job.summary)
    assert "parcelId" in job.summary

    checkout.commit({"tools.yaml": TOOLS})
    run_with_token(checkout, github, status=0)
    (comment,) = github.comments[150:]
    assert "No contract changes" in comment["body"]


def test_no_change_starts_no_comment(project: Repo, github: GitHub) -> None:
    job = run_with_token(pull_request(project, {"notes.txt": "Hello"}), github, status=0)
    assert (github.comments, "::warning" in job.log) == ([], False)


def test_only_its_own_comment_is_edited(project: Repo, github: GitHub) -> None:
    checkout = pull_request(project, {"tools.yaml": RENAMED})
    run_with_token(checkout, github, status=1)
    github.comments[0]["user"] = VISITOR
    run_with_token(checkout, github, status=1)
    run_with_token(checkout, github, status=1, paths="tools.yaml")
    assert [comment["user"] for comment in github.comments] == [VISITOR, BOT, BOT]


def test_a_long_report_is_cut_to_fit(project: Repo, github: GitHub) -> None:
    many = "tools:\n" + "".join(f"  - {{name: zählen_{n}, inputSchema: {{}}}}\n" for n in range(3000))
    project.commit({"tools.yaml": many})
    run_with_token(pull_request(project, {"tools.yaml": TOOLS}), github, status=1)
    assert "cut short" in github.comments[0]["body"]


def test_a_token_that_cannot_write_leaves_the_verdict_alone(project: Repo, github: GitHub) -> None:
    github.can_write = False
    checkout = pull_request(project, {"more.yaml": TOOLS.replace("track", "ship")})
    assert "pull-requests: write" in run_with_token(checkout, github, status=0).log
