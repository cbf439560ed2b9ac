import os
import shutil
from pathlib import Path

import pytest
from harness import BINARY, ROOT, Repo


@pytest.fixture(autouse=True)
def installed(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("PATH", os.fspath(BINARY.parent), prepend=os.pathsep)
    monkeypatch.setenv("PRE_COMMIT_HOME", os.fspath(tmp_path / "cache"))
    monkeypatch.delenv("CI", raising=False)


@pytest.fixture
def hooks(tmp_path: Path) -> Repo:
    """Enough of this project for the hooks that use an installed toolwatch."""
    repo = Repo.create(tmp_path / "hooks")
    shutil.copy(ROOT / ".pre-commit-hooks.yaml", repo.path)
    repo.commit({})
    return repo


@pytest.fixture
def origin(tmp_path: Path) -> Repo:
    return Repo.create(tmp_path / "origin")
