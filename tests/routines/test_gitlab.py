"""GitLab's recipe in docs/ci.md, in both kinds of merge request pipeline."""

from harness import RENAMED, TOOLS, Repo, documented_yaml, run

SCRIPT = documented_yaml(containing="merge_request_event", page="ci")["toolwatch"]["script"]


def pipeline(repo: Repo, diff_base: str, target: str, status: int) -> None:
    variables = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": diff_base, "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": target}
    run("sh", "-c", SCRIPT, cwd=repo.path, env=variables | {"CI": "true"}, status=status)


def test_a_merge_request_answers_only_for_its_own_changes(origin: Repo) -> None:
    origin.commit({"ours.yaml": TOOLS.replace("track", "ship"), "theirs.yaml": TOOLS})
    fork = origin.head()
    origin.commit({"theirs.yaml": RENAMED})
    target = origin.head()
    origin.git("switch", "--create", "request", fork)
    origin.commit({"notes.md": "Nothing about tools."})
    pipeline(origin, diff_base=fork, target="", status=0)

    origin.git("merge", "--no-edit", "main")
    pipeline(origin, diff_base=fork, target=target, status=0)
    origin.commit({"ours.yaml": RENAMED.replace("track", "ship")})
    pipeline(origin, diff_base=fork, target=target, status=1)
