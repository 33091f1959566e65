#!/usr/bin/env python3
"""Feeds the same values to a real validation library and to testaudit's model of it, and lists where they disagree.

corpora/libraries/README.md describes the input. The exit status is 1 if they disagree on any value.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any


def calls_of(sample: dict[str, Any]) -> dict[str, str]:
    """Each call with one of its values, under the name of its test."""
    calls = [call.replace("VALUE", value) for call, values in sample["values"].items() for value in values]
    return {f"case{number:04}": call for number, call in enumerate(calls)}


def write_project(sample: dict[str, Any], calls: dict[str, str], folder: Path) -> None:
    tests = sample["tests"]
    bodies = [tests["each"].replace("NAME", name).replace("CALL", call) for name, call in calls.items()]
    test_file = "\n".join([tests["before"], *bodies, tests.get("after", "")])
    for name, text in {**sample["files"], tests["path"]: test_file}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def accepted_by_model(binary: Path, calls: dict[str, str], folder: Path) -> dict[str, bool]:
    """It leaves out each test whose values were not read."""
    command = [str(binary.resolve()), "--root", ".", "--no-cache", "--only", "coverage", "--format", "json"]
    report = json.loads(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=False).stdout)
    names = {test["id"]: name for test in report["tests"] for name in calls if name in test["name"]}
    parameters = [parameter for entry in report["entry_points"] for parameter in entry["parameters"]]
    accepted: dict[str, bool] = {}
    for value in (value for parameter in parameters for value in parameter["values"]):
        for name in (names[test] for test in value["tests"] if test in names):
            accepted[name] = accepted.get(name, True) and not value["invalid"]
    return accepted


def accepted_by_library(sample: dict[str, Any], calls: dict[str, str], folder: Path) -> dict[str, bool]:
    command = ["bash", "-c", sample["run"]]
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    accepted = {
        name: bool(re.search(sample["passed"].replace("NAME", name), done.stdout, re.MULTILINE)) for name in calls
    }
    if len(set(accepted.values())) < 2:
        sys.exit(f"{done.stdout}\nerror: the library must accept some values and reject others; did the tests run?")
    return accepted


def compare(binary: Path, path: Path) -> bool:
    sample = tomllib.loads(path.read_text())
    calls = calls_of(sample)
    with tempfile.TemporaryDirectory() as name:
        write_project(sample, calls, Path(name))
        model = accepted_by_model(binary, calls, Path(name))
        library = accepted_by_library(sample, calls, Path(name))
    words = {True: "accepts", False: "rejects", None: "does not see"}
    differing = [name for name in calls if model.get(name) != library[name]]
    for name in differing:
        print(f"{path.stem} {words[library[name]]} {calls[name]}, and the model {words[model.get(name)]} it")
    print(f"{path.stem}: the model agrees on {len(calls) - len(differing)} of {len(calls)} values")
    return not differing


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("--binary", type=Path, help="the build of testaudit to compare")
    action.add_argument("--needs", choices=["apt", "conda", "npm", "pip"], help="only list the packages to install")
    parser.add_argument("samples", type=Path, nargs="+")
    arguments = parser.parse_args()
    if arguments.needs:
        needs = [tomllib.loads(path.read_text())["needs"].get(arguments.needs, []) for path in arguments.samples]
        sys.stdout.writelines(f"{package}\n" for package in sorted(set().union(*needs)))
        return 0
    results = [compare(arguments.binary, path) for path in arguments.samples]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
