#!/usr/bin/env python3
"""Lists the tests, findings, axes and diagnostics that differ between two builds of testaudit.

Each folder is only read. The exit status is 1 if anything differs.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple


class Row(NamedTuple):
    """One result. Two builds agree on it if its kind, place and value are equal."""

    kind: str
    place: str
    value: str


def audit(binary: Path, folder: Path) -> dict[Row, str]:
    """Each result of a build, with the words that explain it."""
    command = [str(binary.resolve()), "--root", ".", "--no-cache", "--format", "json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if not done.stdout:
        return {Row("failure", ".", f"exit {done.returncode}"): done.stderr.strip()}
    return dict(rows(json.loads(done.stdout)))


def rows(report: dict[str, Any]) -> Iterator[tuple[Row, str]]:
    for test in report["tests"]:
        yield Row("test", f"{test['file']}:{test['line']}", test["status"]), test["name"]
    for finding in report["findings"]:
        value = f"{finding['severity']} {finding['fingerprint'][:8]}"
        yield Row(finding["rule"], finding["file"], value), f"line {finding['line']}: {finding['message']}"
    for entry in report["entry_points"]:
        for axis in ("ep", "bva", "neg"):
            yield Row(axis, f"{entry['file']} {entry['name']}", entry[axis]["result"]), entry[axis]["evidence"]
    for diagnostic in report["diagnostics"]:
        yield Row(diagnostic["code"], diagnostic["file"], str(diagnostic.get("line") or "")), diagnostic["message"]


def compare(old: Path, new: Path, folder: Path) -> Counter[str]:
    """Prints each difference, and counts them by sign and kind."""
    before, after = audit(old, folder), audit(new, folder)
    counts: Counter[str] = Counter()
    for row in sorted(before.keys() ^ after.keys()):
        sign, words = ("+", after[row]) if row in after else ("-", before[row])
        print(folder.name, sign, *row, " ".join(words.split()), sep="\t")
        counts[f"{row.kind} {sign}"] += 1
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path)
    parser.add_argument("new", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    options = parser.parse_args()
    totals: Counter[str] = Counter()
    for folder in options.folders:
        totals += compare(options.old, options.new, folder)
    for kind, count in sorted(totals.items()):
        print(f"{count:8} {kind}", file=sys.stderr)
    return 1 if totals else 0


if __name__ == "__main__":
    sys.exit(main())
