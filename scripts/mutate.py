#!/usr/bin/env python3
"""Checks coverage verdicts against execution.

Draws error-level findings, applies the mutant that each implies (moves the bound by one, removes the rejection, or
rejects the values that no test is said to pass) and runs the real suite: the mutants should survive. With --passing it
removes rejections from entry points that PASS, and those mutants should die. It edits FOLDER in place and restores it,
so give it a copy.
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
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]

COMPARISON = re.compile(r"(?<![<>=-])(<=|>=|<|>)(?![<>=])")
MOVED = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
REJECTING_STATEMENT = re.compile(r"(throw|raise|return|assert|panic)\b")
# A precondition that returns its first argument, so that it may stand inside an expression.
NULL_CHECK = re.compile(r"[\w.]*(?:requireNonNull|[nN]otNull)\((\w+)[,)]")
# What goes before and after a statement to keep it from running. It still compiles, so nothing becomes unused.
DISABLED = {".py": ("if False: ", ""), ".go": ("if false { ", " }"), ".rb": ("false and ", "")}
DISABLED_ELSEWHERE = ("if (false) ", "")
# A statement that rejects one value, and how it reads a field. Other languages have no literal types to narrow.
NARROWED = {
    ".py": ("if {name} == {value}: raise SystemError\n", "."),
    **dict.fromkeys((".ts", ".tsx", ".js"), ("if ({name} === {value}) throw new Error();\n", "?.")),
}
LITERAL = re.compile(r'"[^"]*"|-?\d+(?:\.\d+)?')


@dataclass(frozen=True)
class Edit:
    file: str
    line: int
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Mutant:
    """Findings that imply the same edits have equal mutants."""

    kind: str
    edits: tuple[Edit, ...]
    label: str = field(compare=False)
    entry: Json = field(compare=False)


class Project:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.root = options, Path(options.folder)
        command = [options.testaudit, str(self.root / options.path), "--root", str(self.root), "--format", "json"]
        audit = subprocess.run(command, capture_output=True, text=True, check=False)
        if not audit.stdout:
            sys.exit(audit.stderr)
        self.report: Json = json.loads(audit.stdout)
        self.entries = {entry["id"]: entry for entry in self.report["entry_points"]}
        self.test_files: dict[str, str] = {test["id"]: test["file"] for test in self.report["tests"]}

    def lines(self, file: str) -> list[str]:
        return (self.root / file).read_bytes().decode("utf-8", "surrogateescape").split("\n")

    def write(self, file: str, lines: list[str]) -> None:
        (self.root / file).write_bytes("\n".join(lines).encode("utf-8", "surrogateescape"))

    def failure(self, command: str, mutants: list[Mutant], tests: Iterable[str] = ()) -> str | None:
        """What the command prints if it fails with all these mutants in place."""
        edits = [edit for mutant in mutants for edit in mutant.edits]
        originals = {edit.file: self.lines(edit.file) for edit in edits}
        command = command.replace("{tests}", shlex.join(sorted(tests))).replace("{sources}", shlex.join(originals))
        limited = ["timeout", "--kill-after=5", str(self.options.timeout), "sh", "-c", command]
        try:
            for file, lines in originals.items():
                self.write(file, edited(lines, [edit for edit in edits if edit.file == file]))
            run = subprocess.run(limited, cwd=self.root, capture_output=True, check=False)
        finally:
            for file, lines in originals.items():
                self.write(file, lines)
        return (run.stdout + run.stderr).decode(errors="replace") if run.returncode else None

    def failing(self, command: str, mutants: list[Mutant], tests: Iterable[str] = ()) -> dict[Mutant, str]:
        """Tries the mutants together and halves the group on failure, since few are expected to fail."""
        output = self.failure(command, mutants, tests) if mutants else None
        if output is None:
            return {}
        if len(mutants) == 1:
            return {mutants[0]: output}
        half = len(mutants) // 2
        return self.failing(command, mutants[:half], tests) | self.failing(command, mutants[half:], tests)

    def own_tests(self, mutants: list[Mutant]) -> set[str]:
        return {self.test_files[test] for mutant in mutants for test in mutant.entry["tests"]}

    def tests_named_in(self, output: str) -> set[str]:
        return {file for file in set(self.test_files.values()) if file in output}


def edited(lines: list[str], edits: list[Edit]) -> list[str]:
    result = list(lines)
    for edit in sorted(edits, key=lambda edit: (edit.line, edit.start), reverse=True):
        line = result[edit.line - 1]
        result[edit.line - 1] = line[: edit.start] + edit.text + line[edit.end :]
    return result


def without_rejection(project: Project, error: Json) -> tuple[Edit, ...]:
    """No edit where the rejection is neither a statement of its own nor a null check."""
    file, text = error["file"], error["text"]
    lines, suffix = project.lines(file), Path(file).suffix
    first, last = lines[error["line"] - 1], lines[error["end_line"] - 1].split(" //")[0].rstrip()
    start = first.find(text[:40] if text[:40] in first else text.split("(")[0])
    if start < 0 or text.startswith("@"):
        return ()
    before = first[:start].strip()
    if before == "assert":
        start, before = first.find(before), ""
    is_whole_line = not before and (suffix != ".java" or last.endswith(";"))
    follows_condition = suffix not in DISABLED and before.endswith((")", "{", ":")) and REJECTING_STATEMENT.match(text)
    if is_whole_line or follows_condition:
        opening, closing = DISABLED.get(suffix, DISABLED_ELSEWHERE)
        end = len(last)
        return (Edit(file, error["line"], start, start, opening), Edit(file, error["end_line"], end, end, closing))
    if (check := NULL_CHECK.match(text)) and text in first:
        return (Edit(file, error["line"], start, start + len(text), check[1]),)
    return ()


def rejection_meant_by(entry: Json, finding: Json) -> Json | None:
    """The one that the finding quotes, or else the first at or after its guard."""
    errors = [e for e in entry["errors"] if e["file"] == finding["file"] and e["line"] >= finding["line"]]
    quoted = [error for error in errors if error["line"] == finding["line"] and error["text"] in finding["message"]]
    return min(quoted or errors, key=lambda error: error["line"], default=None)


def with_moved_bound(project: Project, entry: Json, finding: Json) -> tuple[Edit, ...]:
    """No edit where no comparison on the guard's lines has the bound as an operand, and there are several."""
    lines = project.lines(finding["file"])
    numbers = range(finding["line"], finding["end_line"] + 1)
    found = [(number, match) for number in numbers for match in COMPARISON.finditer(lines[number - 1])]
    limits = [
        bound["limit"]
        for parameter in entry["parameters"]
        for bound in parameter["bounds"]
        if bound["line"] == finding["line"] and f"`{parameter['name']}` has {bound['side']}" in finding["message"]
    ]
    # An exclusive integer bound is written one away from its limit.
    for written in [limit + shift for shift in (0, -1, 1) for limit in limits]:
        if len(found) > 1 and (beside := [one for one in found if written in literal_operands(one[1])]):
            found = beside
    if len(found) != 1:
        return ()
    number, match = found[0]
    return (Edit(finding["file"], number, match.start(), match.end(), MOVED[match[0]]),)


def literal_operands(comparison: re.Match[str]) -> list[float]:
    left = re.findall(r"(?<![\w.])-?\d+(?:\.\d+)?(?=\s*$)", comparison.string[: comparison.start()])
    right = re.findall(r"^\s*(-?\d+(?:\.\d+)?)", comparison.string[comparison.end() :])
    character = re.findall(r"^\s*'(.)'", comparison.string[comparison.end() :])
    return [float(number) for number in [*left, *right, *map(ord, character)]]


def with_narrowed_type(project: Project, entry: Json, finding: Json) -> tuple[Edit, ...]:
    """A type has no check to change, so the entry point is made to reject the values that the finding asks for."""
    file = entry["file"]
    asked = re.search(r"`([\w.]+)` = (.*)", finding["remedy"])
    if not asked or Path(file).suffix not in NARROWED:
        return ()
    lines, (template, dot) = project.lines(file), NARROWED[Path(file).suffix]
    for number in range(entry["line"], entry["end_line"]):
        if re.search(r"\)[^()]*[{:]$", lines[number - 1].rstrip()):
            body = next(line for line in lines[number:] if line.strip())
            indent, name = body[: -len(body.lstrip())], asked[1].replace(".", dot)
            text = "".join(indent + template.format(name=name, value=value) for value in LITERAL.findall(asked[2]))
            return (Edit(file, number + 1, 0, 0, text),) if text else ()
    return ()


def label(subject: str, entry: Json, place: Json) -> str:
    return f"{subject} {entry['name']} {place['file']}:{place['line']}"


def implied_by_findings(project: Project) -> Iterator[Mutant]:
    for finding in project.report["findings"]:
        entry = project.entries.get(finding.get("entry_point"))
        if entry is None or finding["severity"] != "error":
            continue
        if finding["rule"] in ("untested-error", "unasserted-error"):
            error = rejection_meant_by(entry, finding)
            kind, edits = "removed", without_rejection(project, error) if error else ()
        elif finding["rule"] == "untested-boundary" and (edits := with_moved_bound(project, entry, finding)):
            kind = "moved"
        else:
            kind, edits = "narrowed", with_narrowed_type(project, entry, finding)
        yield Mutant(kind, edits, label(finding["rule"], entry, finding), entry)


def in_passing_entry_points(project: Project) -> Iterator[Mutant]:
    """Each rejection once, under the entry point that holds it if that one passes."""
    places: dict[tuple[str, int, str], Mutant] = {}
    for entry in project.entries.values():
        for error in entry["errors"] if entry["verdict"] == "PASS" else []:
            place = (error["file"], error["line"], error["text"])
            is_own = error["file"] == entry["file"] and entry["line"] <= error["line"] <= entry["end_line"]
            if is_own or place not in places:
                edits = without_rejection(project, error)
                places[place] = Mutant("removed", edits, label("rejection", entry, error), entry)
    yield from places.values()


def draw(project: Project, candidates: list[Mutant]) -> list[Mutant]:
    """A random sample of the candidates that give a mutant that builds."""
    options = project.options
    random.Random(options.seed).shuffle(candidates)
    print(f"{len(candidates)} candidates", flush=True)
    sample: list[Mutant] = []
    while candidates and len(sample) < options.count:
        wanted = options.count - len(sample)
        batch, candidates = candidates[:wanted], candidates[wanted:]
        usable = [mutant for mutant in dict.fromkeys(batch) if mutant.edits]
        broken = project.failing(options.build, usable) if options.build else {}
        for mutant in batch:
            if mutant.edits and mutant not in broken:
                sample.append(mutant)
            else:
                print("no mutant", mutant.label, flush=True)
    return sample


def rounds(mutants: list[Mutant]) -> list[list[Mutant]]:
    """Removing a rejection would hide a move of its bound, so such a pair never runs together."""
    removed = {(m.edits[0].file, m.entry["id"]) for m in mutants if m.kind == "removed"}
    hidden = [m for m in mutants if m.kind == "moved" and (m.edits[0].file, m.entry["id"]) in removed]
    return [group for group in ([m for m in mutants if m not in hidden], hidden) if group]


def killed_by(project: Project, mutants: list[Mutant], tests: set[str]) -> dict[Mutant, str]:
    """Runs the given test files, or the whole suite if there are none, and checks that a failure is a mutant's."""
    command = project.options.quick if tests else project.options.command
    dead = project.failing(command, mutants, tests)
    if dead:
        require_passing(project, command, tests)
    return dead


def require_passing(project: Project, command: str, tests: set[str]) -> None:
    if (output := project.failure(command, [], tests)) is not None:
        sys.exit(f"{output}\nerror: the tests fail with no mutant\nhelp: leave the failing tests out of the command")


def killed(project: Project, mutants: list[Mutant]) -> dict[Mutant, str]:
    options = project.options
    dead: dict[Mutant, str] = {}
    if options.quick and options.passing:
        require_passing(project, options.quick, project.own_tests(mutants))
        for mutant in mutants:
            dead |= project.failing(options.quick, [mutant], project.own_tests([mutant]))
    for group in rounds([mutant for mutant in mutants if mutant not in dead]):
        output = project.failure(options.command, group)
        if output is not None:
            found = killed_by(project, group, project.tests_named_in(output) if options.quick else set())
            if not found:
                sys.exit(f"{output}\nerror: no single mutant explains this failure\nhelp: leave out flaky tests")
            dead |= found
    return dead


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument(
        "command", help="runs the whole suite, and fails if a test does; may name the mutated {sources}"
    )
    parser.add_argument("--path", default=".", help="audit only this part of the folder")
    parser.add_argument(
        "--quick",
        help="runs only the files {tests}: with --passing first an entry point's own, and then those that the "
        "failing suite prints, so the suite must not stop at its first failure",
    )
    parser.add_argument("--build", help="fails if the mutated {sources} do not compile; such mutants are drawn again")
    parser.add_argument("--passing", action="store_true", help="remove rejections from entry points that PASS")
    parser.add_argument("--testaudit", default="testaudit", help="the binary")
    parser.add_argument("--count", type=int, default=30, help="how many to draw")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--timeout", type=int, default=1800, help="seconds for one command")
    options = parser.parse_args()
    project = Project(options)
    sample = draw(project, list(in_passing_entry_points(project) if options.passing else implied_by_findings(project)))
    distinct = list(dict.fromkeys(sample))
    dead = killed(project, distinct)
    for mutant in sample:
        killers = sorted(project.tests_named_in(dead[mutant])) if mutant in dead else []
        print("died    " if mutant in dead else "survived", mutant.kind, mutant.label, *killers)
    print(f"{sum(mutant not in dead for mutant in sample)} of {len(sample)} survive")
    print(f"{len(distinct) - len(dead)} of {len(distinct)} distinct mutants", dict(Counter(m.kind for m in distinct)))


if __name__ == "__main__":
    main()
