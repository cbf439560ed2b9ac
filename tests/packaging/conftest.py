import os
import shutil
from pathlib import Path

import pytest
from harness import ROOT, TOOLS, Repo, run


@pytest.fixture(scope="session")
def published() -> Repo:
    """The work tree as a repository of its own, so that edits are tried before they are committed."""
    # Always the same path, because cargo keeps a clone for each URL.
    path = Path(os.environ["TOOLWATCH_SCRATCH"]) / "published"
    if path.exists():
        shutil.rmtree(path)
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split(
        "\0"
    ):
        if (ROOT / name).is_file():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, path / name)
    repo = Repo.create(path)
    repo.commit({})
    return repo


@pytest.fixture(scope="session")
def wheel(published: Repo, tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("wheels")
    run("maturin", "build", "--release", "--out", folder, cwd=published.path)
    (built,) = folder.glob("toolwatch-*-py3-none-*.whl")
    return built


@pytest.fixture
def project(tmp_path: Path) -> Repo:
    """A user's repository, with one tool committed."""
    repo = Repo.create(tmp_path / "project")
    repo.commit({"tools.yaml": TOOLS})
    return repo
