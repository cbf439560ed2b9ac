"""What the packaging tests share. Run them with .ci/packaging, which sets their environment."""

import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ["TOOLWATCH_BIN"])

TOOLS = """\
tools:
  - name: track
    inputSchema:
      type: object
      properties:
        parcel_id: {type: string}
"""
RENAMED = TOOLS.replace("parcel_id", "parcelId")
EXTENDED = TOOLS + "        language: {type: string}\n"
RENAME_SUMMARY = "parameter renamed `parcel_id` → `parcelId`"


def run(*command: str | Path, cwd: Path, env: Mapping[str, str] | None = None, status: int = 0) -> str:
    """Gives standard output and error together."""
    done = subprocess.run(
        command,
        cwd=cwd,
        env={**os.environ, **(env or {})},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    assert done.returncode == status, done.stdout
    return done.stdout


def documented_yaml(containing: str, page: str = "install") -> Any:
    """A YAML example from the manual, so that what it tells users to write is what gets tried."""
    blocks = (ROOT / f"docs/{page}.md").read_text("utf-8").split("```yaml\n")[1:]
    (example,) = (block for block in (block.split("```")[0] for block in blocks) if containing in block)
    return yaml.safe_load(example)


@dataclass(frozen=True)
class Repo:
    path: Path

    @classmethod
    def create(cls, path: Path) -> "Repo":
        path.mkdir(parents=True, exist_ok=True)
        repo = cls(path)
        repo.git("init", "--initial-branch=main")
        return repo

    def git(self, *arguments: str | Path, status: int = 0) -> str:
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
        return run("git", *identity, *arguments, cwd=self.path, status=status).strip()

    def commit(self, files: Mapping[str, str], status: int = 0) -> str:
        for name, text in files.items():
            (self.path / name).write_text(text)
        self.git("add", "--all")
        return self.git("commit", "--message=Edit", status=status)

    def head(self) -> str:
        return self.git("rev-parse", "HEAD")
