"""The recipes of docs/ci.md, so that what it tells users to write is what gets tried."""

import re
from dataclasses import dataclass

from harness import ROOT, Repo, run

SERVER = (ROOT / "tests/live/parcels_server.py").read_text()


@dataclass(frozen=True)
class Recipe:
    files: list[str]
    commands: list[str]

    @classmethod
    def under(cls, heading: str) -> "Recipe":
        section = (ROOT / "docs/ci.md").read_text("utf-8").split(f"## {heading}\n")[1].split("\n## ")[0]
        files, scripts = (re.findall(f"```{kind}\n(.*?)```", section, re.DOTALL) for kind in ("yaml", "sh"))
        return cls(files, "".join(scripts).splitlines())


def shell(repo: Repo, command: str, status: int = 0) -> str:
    return run("bash", "-o", "pipefail", "-c", command, cwd=repo.path, status=status)


def start(origin: Repo, files: dict[str, str]) -> None:
    """Commits the files with their first snapshots."""
    origin.commit(files)
    shell(origin, "toolwatch snapshot --all")
    origin.commit({})


def clone(origin: Repo) -> Repo:
    repo = Repo(origin.path.with_name("clone"))
    origin.git("clone", ".", repo.path)
    repo.git("switch", "--create", "topic")
    return repo
