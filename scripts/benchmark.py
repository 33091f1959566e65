"""Measures tree-sitter's floor, jscpd and testaudit in one run, and prints a table.

Give a folder, which is only read, or --tests to generate a monorepo. Needs a Unix.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from generate_monorepo import generate

REPOSITORY = Path(__file__).resolve().parent.parent
CHANGED_FILES = 10


@dataclass(frozen=True)
class Usage:
    cpu: float
    wall: float
    mebibytes: float


def measure(command: list[str], root: Path, given: Path = Path(os.devnull)) -> Usage:
    start = time.perf_counter()
    with given.open() as stdin:
        child = subprocess.Popen(command, cwd=root, stdin=stdin, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        sys.exit(f"error: `{shlex.join(command)}` exited with {child.returncode}")
    unit = 1 << 20 if sys.platform == "darwin" else 1 << 10
    wall = time.perf_counter() - start
    return Usage(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / unit)


def list_files(report: Path) -> tuple[int, list[str], list[str]]:
    """The number of tests, the test files, and the files of their entry points.

    A process of its own reads the report: children inherit this one's peak memory.
    """
    script = (
        "import json, sys; report = json.load(sys.stdin); "
        "files = lambda key: sorted({item['file'] for item in report[key]}); "
        "print(json.dumps([len(report['tests']), files('test_files'), "
        "files('entry_points')]))"
    )
    with report.open() as stdin:
        listed = subprocess.check_output([sys.executable, "-c", script], stdin=stdin)
    tests, test_files, sources = json.loads(listed)
    return tests, test_files, sources


def commit_then_edit(root: Path, files: list[str]) -> None:
    git = ["git", "-c", "user.name=Benchmark", "-c", "user.email=none@example.com"]
    git += ["-c", "maintenance.auto=false", "-c", "gc.auto=0"]
    for arguments in ("init -q", "add --all", "commit -q -m Generate"):
        subprocess.run([*git, *arguments.split()], cwd=root, check=True)
    for file in files:
        with (root / file).open("a") as text:
            text.write("\n")


def run(options: argparse.Namespace, scratch: Path) -> None:
    root = options.folder.resolve() if options.folder else scratch / "monorepo"
    if not options.folder:
        generate(root, options.tests, options.projects)

    def audit(cache: str, *arguments: str, folder: Path = root) -> Usage:
        command = [str(options.build / "testaudit"), "--root=.", "--fail-on=never"]
        return measure([*command, f"--cache-dir={scratch / cache}", *arguments], folder)

    cold, warm = audit("warm"), audit("warm")
    audit("warm", f"--output=json={scratch / 'report.json'}")
    tests, test_files, sources = list_files(scratch / "report.json")
    files = sorted({*test_files, *sources})
    (scratch / "files").write_text("".join(f"{file}\n" for file in files))
    floor = measure([str(options.build / "examples/floor")], root, scratch / "files")
    megabytes = sum((root / file).stat().st_size for file in files) / 1e6
    print(f"{tests:,} tests; the floor reads {len(files):,} files, {megabytes:.1f} MB")
    print("\n| Run | CPU s | Of the floor | Wall s | MiB |\n|---|--:|--:|--:|--:|")

    def show(name: str, used: Usage) -> None:
        cpu = f"{used.cpu:.2f} | {used.cpu / floor.cpu:.2f}"
        print(f"| {name} | {cpu} | {used.wall:.2f} | {used.mebibytes:.0f} |", flush=True)

    show("Floor", floor)
    show("Cold", cold)
    show("Warm", warm)
    if not options.quick:
        show("Cold, 1 thread", audit("single", "--jobs=1"))
        alone = scratch / "tests"
        for file in test_files:
            (alone / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(root / file, alone / file)
        show("Cold, redundancy only, test files", audit("redundancy", "--only=redundancy", folder=alone))
        if shutil.which("jscpd"):
            show("jscpd, test files", measure(["jscpd", "-r", "silent", "."], alone))
        else:
            print("jscpd is not on PATH: npm install --global jscpd", file=sys.stderr)
    if not options.folder:
        commit_then_edit(root, test_files[:CHANGED_FILES])
        show("Warm diff", audit("warm", "--diff=HEAD", "--new-only"))
        if options.projects > 1:
            show("Cold diff", audit("diff", "--diff=HEAD", "--new-only"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    subject = parser.add_mutually_exclusive_group(required=True)
    subject.add_argument("folder", nargs="?", type=Path)
    subject.add_argument("--tests", type=int, help="generate this many tests")
    parser.add_argument("--projects", type=int, default=1, help="in this many projects")
    parser.add_argument("--quick", action="store_true", help="skip the slower runs")
    parser.add_argument("--build", type=Path, help="a target/release to use as it is")
    options = parser.parse_args()
    if options.build is None:
        build = "cargo build --release --locked -p testaudit --bins --example floor"
        subprocess.run([*build.split(), "--target-dir=target"], cwd=REPOSITORY, check=True)
        options.build = REPOSITORY / "target/release"
    options.build = options.build.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        run(options, Path(scratch))


if __name__ == "__main__":
    main()
