#!/usr/bin/env python3
"""A wrapper around rustc, through which each way to install reuses the binary that is already built.

cargo, maturin, pip and pre-commit run for real. When one of them is about to compile toolwatch, this checks
that it has every source file of that binary, unchanged. It then compiles an empty crate, and puts the binary
in place of the result.
"""

import filecmp
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[2]
STAND_INS = {"src/lib.rs": "", "src/main.rs": "fn main() {}"}


def sources_of(binary: Path) -> list[Path]:
    """What cargo read to build it, from the rule for make that cargo writes beside it."""
    _, prerequisites = binary.with_suffix(".d").read_text().split(": ", 1)
    paths = re.split(r"(?<!\\) ", prerequisites.strip())
    sources = [Path(path.replace("\\ ", " ")).resolve() for path in paths]
    # What build.rs writes is in a folder named `out`, and in no package.
    return [source.relative_to(ROOT) for source in sources if source.parent.name != "out"]


def check_sources(package: Path, binary: Path) -> None:
    for source in sources_of(binary):
        if not (package / source).is_file():
            sys.exit(f"the package lacks {source}")
        if not filecmp.cmp(package / source, ROOT / source, shallow=False):
            sys.exit(f"the package has another {source}")


def output_file(command: list[str]) -> Path:
    folder = command[command.index("--out-dir") + 1]
    (suffix,) = (
        word.removeprefix("extra-filename=") for word in command if word.startswith("extra-filename=")
    )
    return Path(folder) / f"toolwatch{suffix}"


def main(command: list[str]) -> None:
    crate_root = next((word for word in command if word in STAND_INS), None)
    if crate_root is None:
        # cargo is asking about the compiler, or compiles build.rs.
        os.execvp(command[0], command)
    binary = Path(os.environ["TOOLWATCH_BIN"])
    check_sources(Path(os.environ["CARGO_MANIFEST_DIR"]), binary)
    # Since the stand-in is deleted, cargo never takes this build to be fresh, and each install is checked.
    with TemporaryDirectory() as folder:
        stand_in = Path(folder) / "stand_in.rs"
        stand_in.write_text(STAND_INS[crate_root])
        command[command.index(crate_root)] = str(stand_in)
        subprocess.run(command, check=True, close_fds=False)
    if crate_root == "src/main.rs":
        output_file(command).unlink()
        shutil.copy(binary, output_file(command))


if __name__ == "__main__":
    main(sys.argv[1:])
