"""Writes a monorepo of varied tests for the benchmark. The same arguments give the same files.

Usage: generate_monorepo.py FOLDER TESTS PROJECTS
"""

import random
import sys
from dataclasses import dataclass
from pathlib import Path
from string import Template

TESTS_A_FILE = 50
FUNCTIONS_A_MODULE = 5
WORDS = ["order", "ledger", "parcel", "ticket", "invoice", "berth", "coupon", "route"]


@dataclass(frozen=True)
class Language:
    """Templates; each pair is a path and the text that the file starts with."""

    manifest: tuple[str, str]
    module: tuple[str, str]
    test_file: tuple[str, str]
    function: str
    test: str
    steps: tuple[str, ...]


LANGUAGES = [
    Language(
        ("package.json", '{"name": "$project"}\n'),
        ("src/$module.ts", ""),
        (
            "test/$module.test.ts",
            "import { it, expect } from 'vitest';\nimport { $functions } from '../src/$module';\n",
        ),
        "\nexport function $function(count: number, label: string): number {\n"
        "  if (count < 1 || count > $limit) throw new RangeError('count');\n"
        "  return count * label.length;\n}\n",
        "\nit('$word keeps its total in case $case', () => {\n$steps});\n",
        (
            "  expect($function($number, '$word')).toBe($result);\n",
            (
                "  const $local = { count: $number, label: '$word', tags: ['$word'] };\n"
                "  expect($function($local.count, $local.label)).toBeLessThan($limit);\n"
            ),
            "  expect(() => $function(-$number, '$word')).toThrow(RangeError);\n",
            (
                "  const $local = [$number, $limit].map((n) => $function(n, '$word'));\n"
                "  expect($local).toHaveLength(2);\n"
            ),
        ),
    ),
    Language(
        ("pyproject.toml", '[project]\nname = "$project"\n'),
        ("$project/$module.py", ""),
        (
            "tests/test_$module.py",
            "import pytest\nfrom $project.$module import $functions\n",
        ),
        "\ndef $function(count: int, label: str) -> int:\n"
        "    if count < 1 or count > $limit:\n        raise ValueError('count')\n"
        "    return count * len(label)\n",
        "\ndef test_${word}_keeps_its_total_$case():\n$steps",
        (
            "    assert $function($number, '$word') == $result\n",
            (
                "    $local = {'count': $number, 'label': '$word', 'tags': ['$word']}\n"
                "    assert $function($local['count'], $local['label']) < $limit\n"
            ),
            "    with pytest.raises(ValueError):\n        $function(-$number, '$word')\n",
            "    $local = [$function(n, '$word') for n in ($number, $limit)]\n    assert len($local) == 2\n",
        ),
    ),
    Language(
        ("go.mod", "module example.com/$project\n"),
        ("$module/$module.go", 'package $module\n\nimport "errors"\n'),
        ("$module/${module}_test.go", 'package $module\n\nimport "testing"\n'),
        "\nfunc $function(count int, label string) (int, error) {\n"
        "\tif count < 1 || count > $limit {\n"
        '\t\treturn 0, errors.New("count")\n\t}\n'
        "\treturn count * len(label), nil\n}\n",
        "\nfunc Test_${word}KeepsItsTotal$case(t *testing.T) {\n$steps}\n",
        (
            '\tif got, _ := $function($number, "$word"); got != $result {\n\t\tt.Errorf("got %d", got)\n\t}\n',
            '\tif _, err := $function(-$number, "$word"); err == nil {\n\t\tt.Fatal("want an error")\n\t}\n',
            (
                "\tfor _, n := range []int{$number, $limit} {\n"
                '\t\tif _, err := $function(n, "$word"); err != nil {\n'
                "\t\t\tt.Fatal(err)\n\t\t}\n\t}\n"
            ),
        ),
    ),
]


def generate(root: Path, tests: int, projects: int) -> None:
    """Spreads the tests evenly over projects in TypeScript, Python and Go by turns."""
    chance = random.Random(0)
    for number in range(projects):
        language = LANGUAGES[number % len(LANGUAGES)]
        names = {"project": f"service{number}"}
        folder = root / names["project"]
        write(folder, language.manifest, names, "")
        for module in range(tests // projects // TESTS_A_FILE):
            write_module(folder, language, names | {"module": f"part{module}"}, chance)


def write_module(folder: Path, language: Language, names: dict[str, str], chance: random.Random) -> None:
    functions = [
        {"function": f"Total{word.title()}", "limit": str(chance.randint(50, 500))}
        for word in chance.sample(WORDS, FUNCTIONS_A_MODULE)
    ]
    names = names | {"functions": ", ".join(one["function"] for one in functions)}
    code = "".join(Template(language.function).substitute(one) for one in functions)
    write(folder, language.module, names, code)
    tests = (test(language, functions, case, chance) for case in range(TESTS_A_FILE))
    write(folder, language.test_file, names, "".join(tests))


def test(
    language: Language,
    functions: list[dict[str, str]],
    case: int,
    chance: random.Random,
) -> str:
    function, word, steps = chance.choice(functions), chance.choice(WORDS), ""
    for step in range(chance.randint(1, 5)):
        number = chance.randint(1, 50)
        steps += Template(chance.choice(language.steps)).substitute(
            function,
            word=word,
            number=number,
            result=number * len(word),
            local=f"{word}{step}",
        )
    return Template(language.test).substitute(word=word, case=case, steps=steps)


def write(folder: Path, file: tuple[str, str], names: dict[str, str], body: str) -> None:
    path, start = (Template(part).substitute(names) for part in file)
    (folder / path).parent.mkdir(parents=True, exist_ok=True)
    (folder / path).write_text(start + body, encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    generate(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
