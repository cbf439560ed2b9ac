"""The hooks, under the real pre-commit and real commits."""

import json
import os
from pathlib import Path

import pytest
import yaml
from harness import BINARY, EXTENDED, RENAME_SUMMARY, RENAMED, ROOT, Repo, documented_yaml, run


@pytest.mark.parametrize("hook", ["toolwatch", "toolwatch-system"])
def test_the_hook_stops_only_a_breaking_commit(
    hook: str, published: Repo, project: Repo, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("PRE_COMMIT_HOME", os.fspath(tmp_path / "cache"))
    if hook == "toolwatch-system":
        monkeypatch.setenv("PATH", os.fspath(BINARY.parent), prepend=os.pathsep)
    config = documented_yaml(containing="repos:", page="ci")
    config["repos"][0].update(repo=published.path.as_uri(), rev=published.head())
    config["repos"][0]["hooks"] = [{"id": hook}]
    project.commit({".pre-commit-config.yaml": yaml.safe_dump(config)})
    run("pre-commit", "install", cwd=project.path)

    assert RENAME_SUMMARY in project.commit({"tools.yaml": RENAMED}, status=1)
    project.git("reset", "--hard")

    # `commit --all` stages into an index of its own.
    (project.path / "tools.yaml").write_text(RENAMED)
    assert RENAME_SUMMARY in project.git("commit", "--all", "--message=Rename", status=1)

    (project.path / "tools.yaml").unlink()
    assert "tool-removed" in project.commit({}, status=1)

    assert "Passed" in project.commit({"tools.yaml": EXTENDED})
    acceptance = "# toolwatch: accept param-renamed track parcel_id -- callers have moved\n"
    assert "Passed" in project.commit({"tools.yaml": acceptance + EXTENDED.replace("parcel_id", "parcelId")})

    # In the same test, because both hooks share one build. Only the user's own Python has `yaml`.
    script = "python -c 'import yaml' && answer hello && answer page"
    greeting = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "serverInfo": {"name": "a", "version": "1"},
    }
    config["repos"][0]["hooks"] = [{"id": hook.replace("toolwatch", "toolwatch-snapshot")}]
    files = {
        ".pre-commit-config.yaml": yaml.safe_dump(config),
        ".toolwatch.yaml": "servers: [{command: [sh, server.sh], snapshot: live.yaml}]",
        ".gitignore": "pids\nrequests.log\n",
        "server.sh": (ROOT / "tests/snapshot/mock.sh").read_text() + script,
        "hello.result": json.dumps(greeting),
        "page.result": json.dumps(yaml.safe_load(EXTENDED)),
    }
    assert "Add live.yaml to git" in project.commit(files, status=1)
    assert "Passed" in project.commit({})
