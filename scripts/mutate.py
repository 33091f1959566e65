#!/usr/bin/env python3
"""Checks coverage verdicts against execution.

Draws error-level findings, applies the mutant that each implies (moves the bound by one, or removes the rejection)
and runs the real suite: the mutants should survive. With --passing it removes rejections from entry points that PASS,
and those mutants should die. It edits FOLDER in place and restores it, so give it a copy.
"""

from __future__ import annotations

import argparse
import json
import random
import re
import shlex
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

COMPARISON = re.compile(r"(?<![<>=-])(<=|>=|<|>)(?![<>=])")
MOVED = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
# What goes before and after a statement to keep it from running. It still compiles, so nothing becomes unused.
DISABLED = {".py": ("if False: ", ""), ".go": ("if false { ", " }"), ".rb": ("false and ", "")}
DISABLED_ELSEWHERE = ("if (false) ", "")


@dataclass(frozen=True)
class Edit:
    line: int
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Mutant:
    label: str
    file: str
    edits: tuple[Edit, ...]
    test_files: tuple[str, ...]


class Project:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.root = options, Path(options.folder)
        command = [options.testaudit, str(self.root / options.path), "--root", str(self.root), "--format", "json"]
        self.report: Json = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
        self.entries = {entry["id"]: entry for entry in self.report["entry_points"]}
        self.test_files = {test["id"]: test["file"] for test in self.report["tests"]}

    def lines(self, file: str) -> list[str]:
        return (self.root / file).read_bytes().decode("utf-8", "surrogateescape").split("\n")

    def mutant(self, label: str, entry: Json, place: Json, edits: tuple[Edit, ...]) -> Mutant:
        files = tuple(sorted({self.test_files[test] for test in entry["tests"] if test in self.test_files}))
        return Mutant(f"{label} {entry['name']} {place['file']}:{place['line']}", place["file"], edits, files)

    def passes(self, command: str, mutants: list[Mutant]) -> bool:
        """Whether the command succeeds with all these mutants in place."""
        originals = {file: self.lines(file) for file in {mutant.file for mutant in mutants}}
        files = shlex.join(sorted({file for mutant in mutants for file in mutant.test_files}))
        try:
            for file, lines in originals.items():
                self.write(file, edited(lines, [edit for one in mutants if one.file == file for edit in one.edits]))
            limited = ["timeout", "--kill-after=5", str(self.options.timeout), "sh", "-c"]
            command = command.replace("{tests}", files).replace("{sources}", shlex.join(originals))
            return subprocess.run([*limited, command], cwd=self.root, capture_output=True, check=False).returncode == 0
        finally:
            for file, lines in originals.items():
                self.write(file, lines)

    def write(self, file: str, lines: list[str]) -> None:
        (self.root / file).write_bytes("\n".join(lines).encode("utf-8", "surrogateescape"))

    def failing(self, command: str, mutants: list[Mutant]) -> list[Mutant]:
        """Tries the mutants together and halves the group on failure, since few are expected to fail."""
        if not mutants or self.passes(command, mutants):
            return []
        if len(mutants) == 1:
            return mutants
        half = len(mutants) // 2
        return self.failing(command, mutants[:half]) + self.failing(command, mutants[half:])


def edited(lines: list[str], edits: list[Edit]) -> list[str]:
    result = list(lines)
    for edit in sorted(edits, key=lambda edit: (edit.line, edit.start), reverse=True):
        line = result[edit.line - 1]
        result[edit.line - 1] = line[: edit.start] + edit.text + line[edit.end :]
    return result


def without_rejection(project: Project, error: Json) -> tuple[Edit, ...]:
    """No edit where the rejection is not a statement of its own."""
    lines, suffix = project.lines(error["file"]), Path(error["file"]).suffix
    first, last = lines[error["line"] - 1], lines[error["end_line"] - 1]
    start = first.find(re.split(r"[\s(]", error["text"])[0])
    before = first[: max(start, 0)].strip()
    if start < 0 or error["text"].startswith("@") or (before and (suffix in DISABLED or before[-1] not in "){:")):
        return ()
    opening, closing = DISABLED.get(suffix, DISABLED_ELSEWHERE)
    end = len(last.split(" //")[0].rstrip())
    return (Edit(error["line"], start, start, opening), Edit(error["end_line"], end, end, closing))


def with_moved_bound(project: Project, entry: Json, finding: Json) -> tuple[Edit, ...]:
    """No edit where the comparison cannot be told from others on its lines."""
    bounds = [
        (parameter["name"], bound)
        for parameter in entry["parameters"]
        for bound in parameter["bounds"]
        if (bound["file"], bound["line"]) == (finding["file"], finding["line"])
    ]
    lines = project.lines(finding["file"])
    numbers = range(finding["line"], finding["end_line"] + 1)
    found = [(number, match) for number in numbers for match in COMPARISON.finditer(lines[number - 1])]
    wanted = [
        index for index, (name, bound) in enumerate(bounds) if f"`{name}` has {bound['side']}" in finding["message"]
    ]
    if len(found) != len(bounds) or len(wanted) != 1:
        return ()
    number, match = found[wanted[0]]
    return (Edit(number, match.start(), match.end(), MOVED[match[0]]),)


def implied_by_findings(project: Project) -> Iterator[Mutant]:
    for finding in project.report["findings"]:
        entry = project.entries.get(finding.get("entry_point"))
        if entry is None or finding["severity"] != "error":
            continue
        if finding["rule"] == "untested-boundary":
            edits = with_moved_bound(project, entry, finding)
        else:
            errors = [e for e in entry["errors"] if e["file"] == finding["file"] and e["line"] >= finding["line"]]
            is_about_rejection = finding["rule"] == "untested-error" or "an invalid" in finding["remedy"]
            nearest = min(errors, key=lambda error: error["line"], default=None)
            edits = without_rejection(project, nearest) if nearest and is_about_rejection else ()
        yield project.mutant(finding["rule"], entry, finding, edits)


def in_passing_entry_points(project: Project) -> Iterator[Mutant]:
    for entry in project.entries.values():
        for error in entry["errors"] if entry["verdict"] == "PASS" else []:
            yield project.mutant("rejection in", entry, error, without_rejection(project, error))


def draw(project: Project, candidates: list[Mutant]) -> list[Mutant]:
    """A random sample of distinct mutants that can be applied and that build."""
    random.Random(project.options.seed).shuffle(candidates)
    pool = list({(mutant.file, mutant.edits[0]): mutant for mutant in candidates if mutant.edits}.values())
    print(f"{len(candidates)} candidates, {len(pool)} distinct mutants", flush=True)
    sample: list[Mutant] = []
    while pool and len(sample) < project.options.count:
        wanted = project.options.count - len(sample)
        batch, pool = pool[:wanted], pool[wanted:]
        broken = project.failing(project.options.build, batch) if project.options.build else []
        sample += [mutant for mutant in batch if mutant not in broken]
    return sample


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("command", help="runs the whole suite, and fails if a test does")
    parser.add_argument("--path", default=".", help="audit only this part of the folder")
    parser.add_argument("--quick", help="runs only {tests}, to catch most deaths before the whole suite runs")
    parser.add_argument("--build", help="fails if the mutated {sources} do not compile; such mutants are drawn again")
    parser.add_argument("--passing", action="store_true")
    parser.add_argument("--testaudit", default="testaudit")
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--timeout", type=int, default=1800, help="seconds for one command")
    options = parser.parse_args()
    project = Project(options)
    sample = draw(project, list(in_passing_entry_points(project) if options.passing else implied_by_findings(project)))
    groups = [[mutant] for mutant in sample] if options.passing else [sample]
    dead = [mutant for group in groups if options.quick for mutant in project.failing(options.quick, group)]
    rest = [mutant for mutant in sample if mutant not in dead]
    late = project.failing(options.command, rest)
    if (late or not rest) and not project.passes(options.command, []):
        print("error: the suite fails with no mutant; leave out the failing tests", file=sys.stderr)
        return 2
    dead += late
    for mutant in sample:
        print("died    " if mutant in dead else "survived", mutant.label)
    print(f"{len(sample) - len(dead)} of {len(sample)} survive", dict(Counter(m.label.split()[0] for m in sample)))
    return 0


if __name__ == "__main__":
    sys.exit(main())
