#!/usr/bin/env python3
"""A testaudit plugin for Lua's busted: testaudit --plugin 'python3 busted_plugin.py'."""

from __future__ import annotations

import json
import sys
from typing import Any

from lua_ir import Draft, Lowering, parse

Json = dict[str, Any]

DESCRIPTION = {
    "protocol": 1,
    "language": "lua",
    "files": ["**/*.lua"],
    "test_files": ["**/*_spec.lua"],
    "support_files": ["**/spec/**"],
    "manifests": [".busted"],
    "keys_are_members": True,
    "functions": {
        "#": "length",
        "assert": "require",
        "ipairs": "same",
        "pairs": "same",
        "string.len": "length",
        "string.rep": "repeat",
        "table.insert": "push",
        "tonumber": "to_number",
        "math.random": "unknown",
        "spy.new": "opaque",
    },
    "methods": {"len": "length", "rep": "repeat"},
    "constants": {"math.maxinteger": 2**63 - 1, "math.mininteger": -(2**63)},
    "operator_methods": {"+": "__add", "==": "__eq", "<": "__lt", "<=": "__le", "()": "__call"},
    "dispatch": {"implicit_methods": ["__*"], "fallback_methods": ["__index", "__newindex"]},
    "effects": {
        "functions": {
            "table.insert": ["adds"],
            "table.remove": ["mutates", "gives_element"],
            "string.*": ["immutable"],
            "math.random": [{"advances": "random"}],
            "math.randomseed": [{"puts": "random"}],
            "os.time": [{"gets": "clock"}],
        }
    },
    "testing": {"libraries": {"print": "contained", "os.*": "outside", "io.*": "outside"}, "printers": ["print"]},
}
GROUPS = {"describe", "context"}
TESTS = {"it", "test", "spec", "pending"}
HOOKS = {"before_each": "before_each", "after_each": "after_each", "setup": "before_all", "teardown": "after_all"}
REFLECTION = {"load", "loadstring", "setfenv", "debug.getlocal", "debug.getinfo"}
# luassert chains words with dots or underscores; these only read well.
FILLERS = {"assert", "is", "are", "has", "was", "does"}
NEGATIONS = {"not", "no"}
# The check, and how many arguments come before the optional failure message.
CHECKS = {
    "equal": ("identical", 2),
    "equals": ("identical", 2),
    "same": ("equal", 2),
    "true": ("true", 1),
    "false": ("false", 1),
    "nil": ("null", 1),
    "truthy": ("truthy", 1),
    "error": ("raises", 2),
    "errors": ("raises", 2),
}


class Answer:
    def __init__(self, source: str) -> None:
        syntax = parse(source)
        self.lowering = Lowering(syntax)
        self.root = self.lowering.lower(syntax)
        self.position = {draft: position for position, draft in enumerate(self.root.walk())}
        self.groups: list[Json] = []
        self.tests: list[Json] = []

    def to_json(self) -> Json:
        if self.root.kind != "module":
            return {"error": "the file has a syntax error outside any test"}
        self.add_group(self.root.children, None, None, [])
        calls = [draft for draft in self.position if draft.kind == "call"]
        return {
            "nodes": self.nodes(),
            "comments": self.comments(),
            "imports": [self.imported(draft) for draft in self.position if draft.kind == "import"],
            "exports": {name: self.position[draft] for name, draft in self.lowering.exports.items()},
            "groups": self.groups,
            "tests": self.tests,
            "assertions": list(filter(None, map(self.assertion, calls))),
            "reflection": [self.position[call] for call in calls if called(call) in REFLECTION],
        }

    def nodes(self) -> list[Json]:
        parents = {child: position for draft, position in self.position.items() for child in draft.children}
        return [
            {"parent": parents.get(draft, 0), "start": draft.syntax.start_byte, "end": draft.syntax.end_byte}
            | {key: getattr(draft, key) for key in ("kind", "role", "text", "tag", "declares", "flags")}
            for draft in self.position
        ]

    def comments(self) -> list[tuple[int, int]]:
        found, pending = [], [self.root.syntax]
        while pending:
            node = pending.pop()
            found += [(node.start_byte, node.end_byte)] if node.type == "comment" else []
            pending += node.children
        return sorted(found)

    def imported(self, draft: Draft) -> Json:
        path = draft.text.replace(".", "/")
        candidates = [f"{folder}{path}{ending}" for folder in ("", "src/", "lua/") for ending in (".lua", "/init.lua")]
        return {"node": self.position[draft], "candidates": candidates}

    def add_group(self, statements: list[Draft], parent: int | None, title: str | None, context: list[Json]) -> None:
        group = len(self.groups)
        self.groups.append({"parent": parent, "title": title, "context": context})
        for statement in statements:
            name, arguments = called(statement), statement.all("argument")
            function = next((argument for argument in arguments if argument.kind == "function"), None)
            title = arguments[0].text if arguments else ""
            # A word after `#` in a title is a tag, by which the runner selects tests.
            tags: list[Json] = [{"token": word} for word in title.split() if word.startswith("#")]
            if name in GROUPS and function:
                self.add_group(function.all("body")[0].children, group, title, tags)
            elif name in TESTS:
                test = {"node": self.position[statement], "title": title, "group": group, "context": tags}
                self.tests.append(
                    test | {"function": function and self.position[function], "skipped": name == "pending"}
                )
            elif name in HOOKS and function:
                context.append({HOOKS[name]: self.position[function]})
            elif statement.kind in ("loop", "branch", "other") and holds_tests(statement):
                self.add_enclosed(statement, group)
            elif not is_declaration(statement):
                context.append({"set_up": self.position[statement]})

    def add_enclosed(self, statement: Draft, group: int) -> None:
        """Tests in a loop or under a condition compare only with those in the same block."""
        for block in statement.children:
            if block.kind == "block":
                self.add_group(block.children, group, None, [{"modifier": self.position[block]}])
            elif holds_tests(block):
                self.add_enclosed(block, group)

    def assertion(self, call: Draft) -> Json | None:
        words = called(call).replace("_", ".").lower().split(".")
        arguments = [self.position[argument] for argument in call.all("argument")]
        if words[0] != "assert" or not arguments:
            return None
        meaningful = [word for word in words if word not in FILLERS | NEGATIONS] or ["truthy"]
        check, count = CHECKS.get(meaningful[0], ("other", len(arguments)))
        operands = arguments[:count]
        subject = operands.pop(-1 if check in ("equal", "identical") else 0)
        negated = sum(word in NEGATIONS for word in words) % 2 == 1
        found = {"check": check, "negated": negated, "subject": subject, "expected": operands}
        return found | {"node": self.position[call], "messages": arguments[count:]}


def called(draft: Draft) -> str:
    return draft.children[0].dotted_name() if draft.kind == "call" else ""


def holds_tests(draft: Draft) -> bool:
    return any(called(inner) in TESTS for inner in draft.walk())


def is_declaration(statement: Draft) -> bool:
    """A local counts through the tests that use it, and so is no context."""
    names = [draft for target in statement.all("target") for draft in target.walk() if draft.kind == "name"]
    is_local = statement.kind == "assign" and all(name.declares != "nothing" for name in names)
    return is_local or statement.kind == "function" or (statement.kind == "import" and bool(statement.children))


def main() -> None:
    sys.setrecursionlimit(20_000)
    for line in sys.stdin.buffer:
        request = json.loads(line)
        answer = DESCRIPTION if request["request"] == "describe" else Answer(request["text"]).to_json()
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
