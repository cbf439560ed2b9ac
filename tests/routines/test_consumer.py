"""A user of other people's servers, one of which is upgraded between two of its published versions."""

import json

from harness import Repo
from recipes import SERVER, Recipe, clone, shell, start
from runner import INSTALLED, run_action

RECIPE = Recipe.under("You use other people's servers")
WITH_SNAPSHOTS = INSTALLED | {"snapshots": "true"}


def config(age: str) -> str:
    files = {"command": "node", "args": [f"${{TOOLWATCH_NODE_MODULES}}/filesystem-{age}/dist/index.js", "."]}
    return json.dumps(
        {"mcpServers": {"files": files, "parcels": {"command": "python", "args": ["vendor.py"]}}}
    )


def test_an_upgrade_is_noticed_judged_and_accepted(origin: Repo) -> None:
    start(origin, {".toolwatch.yaml": RECIPE.files[0], ".mcp.json": config("old"), "vendor.py": SERVER})
    notice, refresh, judge, accept = RECIPE.commands
    repo = clone(origin)
    shell(repo, notice)

    (repo.path / ".mcp.json").write_text(config("new"))
    noticed = shell(repo, notice, status=1)
    assert "tools/files.yaml is out of date" in noticed
    assert "tools/parcels.yaml is up to date" in noticed
    assert "Wrote 14 tools to tools/files.yaml" in shell(repo, refresh)
    assert 'read_multiple_files({"paths":[]}) now fails' in shell(repo, judge, status=1)
    shell(repo, accept)
    shell(repo, f"{judge.split('#')[0]} --fail-on risky")
    repo.commit({})
    shell(repo, notice)
    assert "not asked until this change lands" in run_action(repo, WITH_SNAPSHOTS, status=0).log


def test_the_scheduled_action_notices_a_server_that_changed_by_itself(origin: Repo) -> None:
    start(origin, {".toolwatch.yaml": RECIPE.files[0], ".mcp.json": config("new"), "vendor.py": SERVER})
    run_action(origin, WITH_SNAPSHOTS, status=0, event="schedule")
    (origin.path / "vendor.py").write_text(SERVER.replace("default=1", "default=2"))
    assert "parcel_number" in run_action(origin, WITH_SNAPSHOTS, status=1, event="schedule").summary
