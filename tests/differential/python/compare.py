"""Compares what `toolwatch list` reads from generated modules with what the installed frameworks list."""

import argparse
import importlib.metadata
import importlib.util
import json
import logging
import os
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

from frameworks import FRAMEWORKS, Framework, Tool
from generate import TOOLS_IN_A_MODULE, Generator
from normal_form import differences, normal_tool


def listed_by_framework(framework: Framework, path: Path) -> list[Tool]:
    spec = importlib.util.spec_from_file_location(path.stem, path)
    assert spec
    assert spec.loader
    module = importlib.util.module_from_spec(spec)
    sys.modules[path.stem] = module
    spec.loader.exec_module(module)
    return framework.list_tools(module)


def read_by_toolwatch(folder: Path) -> dict[str, Tool]:
    command = [os.environ["TOOLWATCH_BIN"], "list", "--format", "mcp"]
    output = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True).stdout
    return {tool["name"]: tool for tool in json.loads(output)["tools"]}


def faults(listed: list[Tool], read: dict[str, Tool]) -> list[str]:
    found: list[str] = []
    for tool in listed:
        name = tool["name"]
        if name in read:
            found += differences(normal_tool(tool), normal_tool(read[name]), name)
        else:
            found.append(f"{name} was not read")
    return found


def compare(name: str, seeds: range, folder: Path) -> bool:
    framework = FRAMEWORKS[name]
    version = importlib.metadata.version(framework.package)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "requirements.txt").write_text(f"{framework.package}=={version}\n")
    paths = [folder / f"{name.replace('-', '_')}_{seed}.py" for seed in seeds]
    listed = []
    for seed, path in zip(seeds, paths, strict=True):
        path.write_text(Generator(framework, seed).module(), encoding="utf-8")
        listed += listed_by_framework(framework, path)
    found = faults(listed, read_by_toolwatch(folder))
    generated = len(seeds) * TOOLS_IN_A_MODULE
    if len(listed) < generated / 2:
        found.append("the framework refused most of the tools")

    # The comparison has to notice when toolwatch reads other code than the framework ran.
    for path in paths:
        path.write_text(path.read_text(encoding="utf-8").replace(": int", ": float"), encoding="utf-8")
    if not set(faults(listed, read_by_toolwatch(folder))) - set(found):
        found.append("a changed type went unnoticed")
    for seed, path in zip(seeds, paths, strict=True):
        path.write_text(Generator(framework, seed).module(), encoding="utf-8")

    for fault in found:
        print(f"  {fault}")
    print(f"{name} {version}: {len(listed)} of {generated} tools listed, {len(found)} differences")
    return not found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("frameworks", nargs="+", choices=FRAMEWORKS)
    parser.add_argument("--seeds", type=int, default=50, help="how many modules to generate")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the modules")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.disable()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    with tempfile.TemporaryDirectory() as scratch:
        results = [
            compare(name, seeds, (arguments.keep or Path(scratch)) / name) for name in arguments.frameworks
        ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
