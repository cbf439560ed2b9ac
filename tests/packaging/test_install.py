"""Each way to install gives a binary that works far from the sources."""

import os
import shutil
import sys
from pathlib import Path

from harness import Repo, run
from lsp_client import diagnostics


def assert_works(binary: Path, folder: Path) -> None:
    shown = run(binary, "demo", "demo", cwd=folder, env={"PATH": ""})
    assert "parameter renamed `database` → `db`" in shown
    assert "param-renamed" in [found["code"] for found in diagnostics(binary, folder / "demo/tools.yaml")]


def new_environment(folder: Path) -> Path:
    run(sys.executable, "-m", "venv", "venv", cwd=folder)
    return folder / "venv/bin"


def test_cargo_installs_the_package(published: Repo, tmp_path: Path) -> None:
    run("cargo", "package", "--locked", "--no-verify", "--target-dir", tmp_path, cwd=published.path)
    (crate,) = tmp_path.glob("package/toolwatch-*.crate")
    run("tar", "--extract", "--file", crate, cwd=tmp_path)
    run("cargo", "install", "--locked", "--path", crate.stem, "--root", "installed", cwd=tmp_path)
    shutil.rmtree(tmp_path / crate.stem)
    assert_works(tmp_path / "installed/bin/toolwatch", tmp_path)


def test_cargo_installs_from_a_git_url(published: Repo, tmp_path: Path) -> None:
    url = published.path.as_uri()
    run("cargo", "install", "--locked", "--git", url, "toolwatch", "--root", "installed", cwd=tmp_path)
    assert_works(tmp_path / "installed/bin/toolwatch", tmp_path)


def test_pip_installs_the_wheel_without_rust(wheel: Path, tmp_path: Path) -> None:
    scripts = new_environment(tmp_path)
    run(scripts / "pip", "install", "--no-index", wheel, cwd=tmp_path, env={"PATH": os.fspath(scripts)})
    assert_works(scripts / "toolwatch", tmp_path)


def test_pip_installs_from_a_git_url(published: Repo, tmp_path: Path) -> None:
    scripts = new_environment(tmp_path)
    run(scripts / "pip", "install", f"git+{published.path.as_uri()}", cwd=tmp_path)
    assert_works(scripts / "toolwatch", tmp_path)
