"""The release workflow, and the manual's example of a workflow."""

import shutil
import tarfile
import tomllib
from pathlib import Path

import yaml
from harness import ROOT, Repo, documented_yaml, run

VERSION = tomllib.loads((ROOT / "Cargo.toml").read_text())["package"]["version"]


def test_actionlint_accepts_the_example_and_the_action_it_uses(project: Repo) -> None:
    workflow = documented_yaml(containing="runs-on:", page="ci")
    # YAML 1.1 reads the key `on` as true.
    workflow["on"] = workflow.pop(True)
    workflow["jobs"]["toolwatch"]["steps"][-1]["uses"] = "./"
    shutil.copy(ROOT / "action.yml", project.path)
    (project.path / ".github/workflows").mkdir(parents=True)
    (project.path / ".github/workflows/tools.yml").write_text(yaml.safe_dump(workflow))
    assert run("actionlint", cwd=project.path) == ""


def unpack_for_release(wheel: Path, folder: Path, tag: str, status: int) -> str:
    steps = yaml.safe_load((ROOT / ".github/workflows/release.yml").read_text())["jobs"]["build"]["steps"]
    (script,) = (step["run"] for step in steps if step.get("id") == "binary")
    shutil.copytree(wheel.parent, folder / "wheels")
    for name in ("README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    env = {"GITHUB_OUTPUT": "outputs", "GITHUB_REF_NAME": tag, "GITHUB_REF_TYPE": "tag", "RUNNER_OS": "Linux"}
    return run(
        "bash", "-eo", "pipefail", "-c", script, cwd=folder, env=env | {"TARGET": "here"}, status=status
    )


def test_the_release_archives_the_wheels_binary(wheel: Path, tmp_path: Path) -> None:
    unpack_for_release(wheel, tmp_path, f"v{VERSION}", status=0)
    assert (tmp_path / "dist" / wheel.name).exists()
    assert (tmp_path / "outputs").read_text() == "path=staged/toolwatch\n"
    with tarfile.open(tmp_path / "dist/toolwatch-here.tar.gz") as archive:
        assert sorted(archive.getnames()) == ["LICENSE", "README.md", "toolwatch"]
        assert archive.getmember("toolwatch").mode & 0o111 == 0o111


def test_the_release_refuses_a_tag_of_another_version(wheel: Path, tmp_path: Path) -> None:
    assert "The tag is v0.0.0" in unpack_for_release(wheel, tmp_path, "v0.0.0", status=1)


def test_the_example_fills_the_cache_on_the_default_branch() -> None:
    triggers = documented_yaml(containing="runs-on:", page="ci")[True]
    assert triggers["push"] == {"branches": ["main"]}
    steps = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    # Version 4 runs on Node 20, which GitHub has deprecated.
    assert {step["uses"] for step in steps if "uses" in step} == {
        "actions/cache/restore@v5",
        "actions/cache/save@v5",
    }
