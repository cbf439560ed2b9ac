"""A server's maintainer, with the official Python SDK and the real pre-commit."""

import re
from pathlib import Path

from harness import Repo
from recipes import SERVER, Recipe, clone, shell, start
from runner import INSTALLED, run_action

RECIPE = Recipe.under("You maintain a server")
RENAMED = SERVER.replace("parcel_id", "parcelId")


def with_argument(name: str) -> str:
    return SERVER.replace("track_v1(parcel_id: str", f'track_v1(parcel_id: str, {name}: str = "en"')


def test_the_hooks_follow_the_code_and_stop_only_a_released_break(origin: Repo, hooks: Repo) -> None:
    settings, config = RECIPE.files
    config = config.replace("REPOSITORY_URL", hooks.path.as_uri()).replace("TAG_OR_COMMIT", hooks.head())
    config = re.sub(r"id: \S+", r"\g<0>-system", config)
    start(origin, {".toolwatch.yaml": settings, ".pre-commit-config.yaml": config, "server.py": SERVER})
    repo = clone(origin)
    shell(repo, "pre-commit install")

    for name in ("language", "lang"):
        assert "files were modified" in repo.commit({"server.py": with_argument(name)}, status=1)
        assert f" {name}:" in (repo.path / "tools.yaml").read_text()
        repo.commit({})

    repo.commit({"server.py": RENAMED}, status=1)
    assert "parameter renamed `parcel_id` → `parcelId`" in repo.commit({}, status=1)
    (accept,) = RECIPE.commands
    shell(repo, accept)
    repo.commit({})
    assert "one name in every tool" in run_action(repo, INSTALLED | {"snapshots": "true"}, status=0).summary


def test_the_action_catches_a_commit_made_without_the_hooks(origin: Repo) -> None:
    start(origin, {".toolwatch.yaml": RECIPE.files[0], "server.py": SERVER})
    repo = clone(origin)
    repo.commit({"server.py": RENAMED})
    run_action(repo, INSTALLED, status=0)
    job = run_action(repo, INSTALLED | {"snapshots": "true"}, status=1)
    assert "::error title=toolwatch::A snapshot is out of date" in job.log
    assert "parcelId" in job.summary


def test_the_action_starts_the_baselines_server_without_its_token(origin: Repo, tmp_path: Path) -> None:
    start(origin, {".toolwatch.yaml": RECIPE.files[0], "server.py": SERVER})
    repo, seen = clone(origin), tmp_path / "seen"
    records = f"import os; open({str(seen)!r}, 'w').write(repr(dict(os.environ)))\n"
    other = "servers: [{command: [touch, started], snapshot: tools.yaml}]"
    repo.commit({".toolwatch.yaml": other, "server.py": records + SERVER})
    env = {"GITHUB_TOKEN": "ghs_sesame", "ACTIONS_RUNTIME_TOKEN": "ghs_sesame", "OWN_SETTING": "kept"}
    inputs = INSTALLED | {"snapshots": "true", "token": "ghs_sesame"}
    run_action(repo, inputs, status=0, event="merge_group", before=origin.head(), env=env)
    assert "'OWN_SETTING': 'kept'" in seen.read_text()
    assert "ghs_sesame" not in seen.read_text()
    assert not (repo.path / "started").exists()
